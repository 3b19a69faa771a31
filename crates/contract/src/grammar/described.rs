//! Sentences that describe a value and do not give it, as manual test cases do: `Enter a valid password`.
//!
//! No value is made up. The description is the name of a variable, and without that variable there is no reading.

use std::collections::BTreeSet;

use super::entry::field;
use super::memory::LastAction;
use super::names::{self, is_identified, joined, name_length};
use super::parser::{Parser, Rule};
use super::tokens::Token;
use super::words::Word;
use crate::placeholders;
use crate::sentence::{Name, PageAction, Role, Sentence, Target};

pub(super) const RULES: &[Rule<Vec<PageAction>>] = &[enter, fill_by_label, sign_in];

/// What starts the name of a placeholder until its variable has been looked up.
const DESCRIBED: &str = "described:";

/// `an invalid email` has the quality `invalid` and the noun `email`.
struct Description {
    /// Whether anything stands before the noun, even a word that changes nothing, such as `a` or `valid`.
    is_qualified: bool,
    qualities: Vec<String>,
    noun: String,
}

fn placeholder(qualities: &[String], noun: &str) -> String {
    let words = qualities.iter().map(String::as_str).chain(noun.split([' ', '-']));
    format!("{{{{{DESCRIBED}{}}}}}", Vec::from_iter(words).join("_").to_lowercase())
}

fn taking<'a>(p: &mut Parser<'a>, word: Word) -> Option<&'a [Token]> {
    let rest = p.rest();
    p.eat(word).then(|| &rest[..rest.len() - p.rest().len()])
}

fn qualities(p: &mut Parser) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        match taking(p, Word::Quality).and_then(<[Token]>::last) {
            Some(word) if word.folded == "incorrect" => all.push("wrong".to_owned()),
            Some(word) => all.push(word.folded.replace('-', "")),
            None if p.eat(Word::Fitting) || p.eat(Word::Article) => {}
            None => return all,
        }
    }
}

fn descriptions(p: &mut Parser) -> Option<Vec<Description>> {
    let before = p.taken().len();
    let qualities = qualities(p);
    let is_qualified = p.taken().len() > before;
    let of = |noun: &str| Description { is_qualified, qualities: qualities.clone(), noun: noun.to_lowercase() };
    if p.eat(Word::Credentials) {
        return Some(vec![of("username"), of("password")]);
    }
    let modified = |p: &mut Parser| {
        let modifier =
            taking(p, Word::DataModifier).or_else(|| taking(p, Word::Thing)).or_else(|| taking(p, Word::DataNoun))?;
        Some(format!("{} {}", joined(modifier), joined(taking(p, Word::DataNoun)?)))
    };
    Some(vec![of(&p.attempt(modified).or_else(|| taking(p, Word::DataNoun).map(joined))?)])
}

/// `Enter a valid username and a wrong password`, `Type a job title into the search field`.
fn enter(p: &mut Parser) -> Option<Vec<PageAction>> {
    let is_filling = p.eat(Word::Fill);
    (is_filling || p.eat(Word::Type)).then_some(())?;
    // `Type New Title into the Title field` gives its value, by the capitals.
    let may_be_given = p.rest().first().is_some_and(Token::is_capitalised) && !p.at_any(&[Word::Fitting, Word::Vague]);
    let mut all = descriptions(p)?;
    while let Some(more) = p.attempt(|p| p.expect(Word::AndAlso).and_then(|()| descriptions(p))) {
        all.extend(more);
    }
    // In `an invalid email and password`, the password may or may not be invalid too.
    let is_unclear = |pair: &[Description]| !pair[0].qualities.is_empty() && !pair[1].is_qualified;
    (!all.windows(2).any(is_unclear)).then_some(())?;
    p.eat(Word::FromTestData);
    let place = match &all[..] {
        [only] if !may_be_given && p.eat(Word::Into) => Some(field(p).filter(|place| is_meant_for(only, place))?),
        _ => None,
    };
    let typing = |it: &Description| {
        // A page may have one field for each password.
        let is_label = it.noun == "password" && matches!(&it.qualities[..], [one] if one == "new" || one == "old");
        let name = if is_label { format!("{} password", it.qualities[0]) } else { it.noun.clone() };
        let own = Target { name: Some(Name::Bare(name)), role: Some(Role::Field), ..Target::default() };
        PageAction::Type { text: placeholder(&it.qualities, &it.noun), target: Some(place.clone().unwrap_or(own)) }
    };
    Some(all.iter().map(typing).collect())
}

/// `a valid address` for the field "Email" is not what a variable called `address` holds.
fn is_meant_for(description: &Description, place: &Target) -> bool {
    let Some(Name::Quoted(name) | Name::Bare(name)) = &place.name else { return false };
    let (name, noun) = (letters(name), letters(&description.noun));
    name.contains(&noun) || noun.contains(&name) || (name == "search" && description.is_qualified)
}

/// `Fill in the "Name" field`.
fn fill_by_label(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Fill).filter(|()| !p.has_taken("replace"))?;
    p.series(|p| {
        let target = field(p).filter(|it| is_identified(it) && it.role.is_none_or(|role| role == Role::Field))?;
        let Some(Name::Quoted(name) | Name::Bare(name)) = &target.name else { return None };
        name.chars().all(|it| it.is_alphanumeric() || it == ' ').then_some(())?;
        Some(PageAction::Type { text: placeholder(&[], name), target: Some(target) })
    })
}

/// `Log in with valid credentials`, `Log in as a broker`.
fn sign_in(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::SignIn)?;
    let who = if p.eat(Word::As) || p.eat(Word::With) {
        let mut who = qualities(p);
        if !(p.eat(Word::Credentials) || p.eat(Word::Account)) {
            let words = &p.rest()[..name_length(p.rest())];
            let is_word = |it: &Token| it.text.chars().all(char::is_alphabetic);
            names::bare(words).filter(|_| words.len() <= 3 && words.iter().all(is_word) && !p.has_taken("with"))?;
            who.extend(words.iter().map(|it| it.folded.clone()).filter(|it| it != "user"));
            p.advance(words.len());
        }
        who
    } else {
        // Right after filling in a form, `Log in` is about the button.
        (p.memory().last_action != Some(LastAction::Filling)).then(Vec::new)?
    };
    Some(vec![PageAction::SignIn { user: placeholder(&who, "username"), password: placeholder(&who, "password") }])
}

/// So that `first_name`, `firstName` and `First name` are one name.
fn letters(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Puts in the variables that the sentences describe. The error says which one is lacking.
pub(super) fn look_up(sentences: &mut [Sentence], defined: [&BTreeSet<String>; 2]) -> Result<(), String> {
    let mut result = Ok(());
    for sentence in sentences {
        sentence.fill(&mut |text| {
            let Some(wanted) = placeholders::names(text).find_map(|name| name.strip_prefix(DESCRIBED)) else { return };
            let names = defined.iter().copied().flatten();
            match Vec::from_iter(BTreeSet::from_iter(names.filter(|name| letters(name) == letters(wanted))))[..] {
                [name] => *text = format!("{{{{{name}}}}}"),
                _ if result.is_err() => {}
                [] => {
                    result = Err(format!("it gives no value; write one in quotes, or define the variable `{wanted}`"))
                }
                [one, other, ..] => result = Err(format!("it may mean the variable `{one}` or `{other}`")),
            }
        });
    }
    result
}
