//! Key events as a US keyboard sends them.

use elenchos_contract::sentence::{Keys, Modifier};

use super::devtools::commands::DispatchKey;

/// The unshifted and shifted character of a key, its code, and its number.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";
const NAMED: &[(&str, u32)] = &[
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
];
const SHIFT: u32 = 8;

struct Key {
    key: String,
    code: String,
    number: u32,
    text: String,
    needs_shift: bool,
}

impl Key {
    fn of_character(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let punctuation = PUNCTUATION.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
        let (code, number, needs_shift) = match (SHIFTED_DIGITS.find(character), punctuation) {
            _ if character.is_ascii_alphabetic() => (format!("Key{upper}"), upper.into(), character == upper),
            _ if character.is_ascii_digit() => (format!("Digit{character}"), character.into(), false),
            (Some(digit), _) => (format!("Digit{digit}"), 48 + digit as u32, true),
            (_, Some((plain, _, code, number))) => ((*code).to_owned(), *number, character != *plain),
            _ => (String::new(), 0, false),
        };
        Self { key: character.into(), code, number, text: character.into(), needs_shift }
    }

    fn named(name: &str) -> Self {
        let function_key = || Some(111 + name.strip_prefix('F')?.parse::<u32>().ok()?);
        let number = NAMED.iter().find(|(named, _)| *named == name).map(|(_, number)| *number).or_else(function_key);
        let text = if name == "Enter" { "\r" } else { "" };
        Self {
            key: name.into(),
            code: name.into(),
            number: number.unwrap_or_default(),
            text: text.into(),
            needs_shift: false,
        }
    }

    fn of_modifier(modifier: Modifier) -> (Self, u32) {
        let (name, number, bit) = match modifier {
            Modifier::Alt => ("Alt", 18, 1),
            Modifier::Control => ("Control", 17, 2),
            Modifier::Meta => ("Meta", 91, 4),
            Modifier::Shift => ("Shift", 16, SHIFT),
        };
        (Self { code: format!("{name}Left"), number, ..Self::named(name) }, bit)
    }

    fn event(&self, is_down: bool, held: u32) -> DispatchKey {
        // With Control, Alt or Meta a key is a command, and types nothing.
        let text = if is_down && held & !SHIFT == 0 { self.text.as_str() } else { "" };
        DispatchKey {
            r#type: if !is_down {
                "keyUp"
            } else if text.is_empty() {
                "rawKeyDown"
            } else {
                "keyDown"
            },
            key: self.key.clone(),
            code: self.code.clone(),
            windows_virtual_key_code: self.number,
            modifiers: held | if self.needs_shift { SHIFT } else { 0 },
            text: text.into(),
            unmodified_text: text.into(),
            commands: Vec::new(),
        }
    }
}

/// The events that hold a modifier down and let it go, and its bit for the pointer's events in between.
pub fn holding(modifier: Modifier) -> (DispatchKey, DispatchKey, u32) {
    let (key, bit) = Key::of_modifier(modifier);
    (key.event(true, bit), key.event(false, 0), bit)
}

/// The events that type one character.
pub fn typing(character: char) -> [DispatchKey; 2] {
    let key = Key::of_character(character);
    [key.event(true, 0), key.event(false, 0)]
}

/// The events of a key with its modifiers, down and then up.
pub fn pressing(keys: &Keys) -> Vec<DispatchKey> {
    if cfg!(target_os = "macos") { pressing_on_a_mac(keys) } else { pressing_as_given(keys) }
}

/// There the system, and not the browser, turns a shortcut into its command. Control stands for Command in those, so
/// that one test serves everywhere.
fn pressing_on_a_mac(keys: &Keys) -> Vec<DispatchKey> {
    let has = |modifier| keys.modifiers.contains(&modifier);
    let is_shortcut = has(Modifier::Control) != has(Modifier::Meta) && !has(Modifier::Alt);
    let command = match (keys.key.to_ascii_lowercase().as_str(), has(Modifier::Shift)) {
        ("a", false) if is_shortcut => "selectAll",
        ("c", false) if is_shortcut => "copy",
        ("x", false) if is_shortcut => "cut",
        ("v", false) if is_shortcut => "paste",
        ("z", false) if is_shortcut => "undo",
        ("z", true) if is_shortcut => "redo",
        _ => return pressing_as_given(keys),
    };
    let modifiers = keys.modifiers.iter().map(|it| if *it == Modifier::Control { Modifier::Meta } else { *it });
    let mut events = pressing_as_given(&Keys { modifiers: modifiers.collect(), key: keys.key.clone() });
    events[keys.modifiers.len()].commands.push(command);
    events
}

fn pressing_as_given(keys: &Keys) -> Vec<DispatchKey> {
    let is_shifted = keys.modifiers.contains(&Modifier::Shift);
    let key = match (keys.key.as_str(), keys.key.parse::<char>()) {
        ("Space", _) => Key::of_character(' '),
        (_, Ok(character)) => Key::of_character(if is_shifted { character.to_ascii_uppercase() } else { character }),
        (name, Err(_)) => Key::named(name),
    };
    let modifiers: Vec<(Key, u32)> = keys.modifiers.iter().map(|modifier| Key::of_modifier(*modifier)).collect();
    let mut events = Vec::new();
    let mut held = 0;
    for (modifier, bit) in &modifiers {
        held |= bit;
        events.push(modifier.event(true, held));
    }
    events.extend([key.event(true, held), key.event(false, held)]);
    for (modifier, bit) in modifiers.iter().rev() {
        held &= !bit;
        events.push(modifier.event(false, held));
    }
    events
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_mac_a_shortcut_carries_its_command() {
        let downs = |modifiers: &[Modifier], key: &str| {
            let events = pressing_on_a_mac(&Keys { modifiers: modifiers.to_vec(), key: key.into() });
            let downs = events.into_iter().filter(|it| it.r#type != "keyUp");
            downs.map(|it| it.key + &it.commands.concat()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(downs(&[Modifier::Control], "a"), "Meta aselectAll");
        assert_eq!(downs(&[Modifier::Meta, Modifier::Shift], "z"), "Meta Shift Zredo");
        assert_eq!(downs(&[Modifier::Control], "k"), "Control k");
        assert_eq!(downs(&[], "a"), "a");
    }
}
