//! Key names, as in `Press Control+A`.

use super::parser::Parser;
use super::tables::{KEYS, MODIFIERS, Table};
use super::tokens::Kind;
use super::words::Word;
use crate::sentence::Keys;

pub(super) fn keys(p: &mut Parser) -> Option<Keys> {
    // `Press a` names a key, not an article.
    p.attempt(|p| p.expect(Word::Article).and_then(|()| named(p))).or_else(|| named(p))
}

fn named(p: &mut Parser) -> Option<Keys> {
    if let Some(text) = p.quoted() {
        let keys = parse(&text)?;
        // A quoted "Delete" or "7" is as likely to be a button.
        let only_a_key = !keys.modifiers.is_empty()
            || keys.key.starts_with("Arrow")
            || matches!(&*keys.key, "Enter" | "Escape" | "Tab" | "Space" | "Backspace");
        return (p.eat(Word::Key) || only_a_key).then_some(keys);
    }
    let words: Vec<&str> =
        p.rest().iter().take(7).take_while(|token| token.kind == Kind::Word).map(|token| &*token.text).collect();
    let (length, keys) =
        (1..=words.len()).rev().find_map(|length| Some((length, parse(&words[..length].concat())?)))?;
    p.advance(length);
    p.eat(Word::Key);
    Some(keys)
}

pub(super) fn parse(text: &str) -> Option<Keys> {
    let text = text.to_lowercase().replace(' ', "");
    let mut rest = text.as_str();
    let mut modifiers = Vec::new();
    while let Some((modifier, after)) =
        rest.split_once(['+', '-']).and_then(|(name, after)| Some((look_up(MODIFIERS, name)?, after)))
    {
        modifiers.push(modifier);
        rest = after;
    }
    modifiers.sort();
    modifiers.dedup();
    let function_key = rest.strip_prefix('f').and_then(|number| number.parse().ok()).filter(|n| (1..=12).contains(n));
    let key = match (look_up(KEYS, rest), function_key) {
        (Some(name), _) => name.to_owned(),
        (None, Some::<u8>(number)) => format!("F{number}"),
        (None, None) => (rest.chars().count() == 1).then(|| rest.to_owned())?,
    };
    Some(Keys { modifiers, key })
}

fn look_up<T: Copy>(table: Table<T>, name: &str) -> Option<T> {
    table.iter().find(|(names, _)| names.split('|').any(|known| known == name)).map(|(_, value)| *value)
}
