//! Terminal styling. Colour only repeats what the words say, and the printer drops it where it is not wanted.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use elenchos_base::text::single_spaced;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Styles a text, which is made [`plain`] first.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Whether a terminal, a bidirectional layout or an XML reader would do something else with it than show it.
fn is_command(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Makes text from a page, a file or a child safe to print: it cannot move the cursor, recolour or reorder a line.
pub fn plain(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().replace("\r\n", "\n").chars() {
        if is_command(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe
}

/// As [`plain`], and it cannot begin a line that would pass for one of ours.
pub fn one_line(text: impl Display) -> String {
    single_spaced(&plain(text))
}

/// The last guard before a terminal. It lets through only the styles that Elenchos itself uses, and spells any other
/// command as JSON would, so that a JSON document keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    const STYLES: [&str; 7] = ["[0m", "[1m", "[2m", "[4m", "[31m", "[32m", "[33m"];
    let is_style = |after: &str| STYLES.iter().any(|style| after.starts_with(style));
    let (mut safe, mut copied) = (String::new(), 0);
    for (at, character) in text.char_indices().filter(|(_, character)| is_command(*character)) {
        let end = at + character.len_utf8();
        if character != '\u{1b}' || !is_style(&text[end..]) {
            let _ = write!(safe, "{}\\u{:04x}", &text[copied..at], u32::from(character));
            copied = end;
        }
    }
    if copied == 0 { text.into() } else { (safe + &text[copied..]).into() }
}

/// Indents every line but the first, to stand under a label of that width.
pub fn hanging(text: &str, width: usize) -> String {
    text.trim_end().replace('\n', &format!("\n{:width$}", ""))
}

/// A path as the user would type it from `cwd`.
pub fn short_path<'a>(path: &'a Path, cwd: &Path) -> &'a Path {
    path.strip_prefix(cwd).ok().filter(|short| !short.as_os_str().is_empty()).unwrap_or(path)
}

/// `340 ms`, `2.5 s` or `3 min 20 s`.
pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..60_000 => format!("{}.{} s", milliseconds / 1000, milliseconds % 1000 / 100),
        _ => format!("{} min {} s", milliseconds / 60_000, milliseconds % 60_000 / 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_commands_in_text_are_shown_and_not_obeyed() {
        assert_eq!(plain("a\u{1b}[2J\rb\r\n\u{202e}c"), "a\\u{1b}[2J\\rb\n\\u{202e}c");
    }

    #[test]
    fn only_our_own_styles_reach_the_terminal() {
        let ours = [GOOD, BAD, UNSURE, STRONG, FAINT].map(|style| paint(style, "é")).concat();
        assert_eq!(printable(&ours), ours);
        assert_eq!(printable("\u{1b}[8m\u{1b}]0;x\u{7}\r"), r"\u001b[8m\u001b]0;x\u0007\u000d");
        let text = "\\\u{9b}2J\u{7f}\u{202e}\u{1b}[31m";
        let json = serde_json::to_string(text).unwrap();
        assert!(printable(&json).is_ascii());
        assert_eq!(serde_json::from_str::<String>(&printable(&json)).unwrap(), text);
    }
}
