//! Lines, their words, and the names, atoms and literals in them.

use unicode_normalization::char::is_combining_mark;

use super::forms::{is_keyword, is_reserved};
use super::{Atom, Dialect, Literal, SyntaxError};
use crate::comparison::{Comparison, MOST_DIGITS};
use crate::names::{Name, Names};

/// The lines that hold something, with their numbers. LF, CRLF and a lone CR each end one.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    (1..).zip(lines).filter(|(_, line)| first_word(line).is_some())
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{2060}')
}

fn is_sign(character: char) -> bool {
    matches!(character, '<' | '>' | '=' | '!' | '≤' | '≥' | '≠')
}

/// A word, a quoted path, the sign of a comparison, `:` or `,`. `None` at the end of the line, and at a comment.
pub fn first_word(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(is_space);
    let length = match text.chars().next()? {
        ':' | ',' => 1,
        '"' => text[1..].find('"').map_or(text.len(), |end| end + 2),
        first if is_sign(first) => text.find(|it| !is_sign(it)).unwrap_or(text.len()),
        _ => {
            let is_end = |(at, it): &(usize, char)| {
                is_space(*it) || is_sign(*it) || matches!(it, ':' | ',') || text[*at..].starts_with("//")
            };
            text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)
        }
    };
    (length > 0).then(|| &text[..length])
}

fn is_name(word: &str, dialect: Dialect) -> bool {
    let goes_on = |it: char| {
        it.is_alphanumeric()
            || it == '_'
            || (it == '.' && dialect == Dialect::Flat)
            || is_combining_mark(it)
            || matches!(it, '\u{200c}' | '\u{200d}')
    };
    word.starts_with(char::is_alphabetic) && word.chars().all(goes_on) && !is_reserved(word, dialect)
}

/// The atom that is the whole of the text, which has no comment.
pub fn lone_atom(text: &str, dialect: Dialect, names: &mut Names) -> Option<Atom> {
    Cursor::new((0, text), dialect, names).last_atom().ok().filter(|_| !text.contains("//"))
}

/// A place in one line.
pub struct Cursor<'a, 'n> {
    pub number: u32,
    pub text: &'a str,
    /// In bytes.
    at: usize,
    /// The class of any error from here on.
    pub class: &'static str,
    dialect: Dialect,
    names: &'n mut Names,
}

pub type Parsed<T> = Result<T, Box<SyntaxError>>;

impl<'a, 'n> Cursor<'a, 'n> {
    pub fn new((number, text): (u32, &'a str), dialect: Dialect, names: &'n mut Names) -> Self {
        Self { number, text, at: 0, class: "statement", dialect, names }
    }

    pub fn peek(&self) -> Option<&'a str> {
        first_word(&self.text[self.at..])
    }

    /// The words from here on.
    pub fn rest(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = &self.text[self.at..];
        std::iter::from_fn(move || {
            let word = first_word(rest)?;
            rest = &rest.trim_start_matches(is_space)[word.len()..];
            Some(word)
        })
    }

    pub fn take(&mut self) -> Option<&'a str> {
        let word = self.peek()?;
        self.at = self.next_start() + word.len();
        Some(word)
    }

    fn next_start(&self) -> usize {
        self.text.len() - self.text[self.at..].trim_start_matches(is_space).len()
    }

    pub fn accept(&mut self, word: &str) -> bool {
        self.peek() == Some(word) && self.take().is_some()
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.accept(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn end(&self) -> Parsed<()> {
        self.peek().map_or(Ok(()), |_| Err(self.expected("the end of the line")))
    }

    /// Makes an error that points at the next word.
    pub fn error(&self, message: impl Into<String>) -> Box<SyntaxError> {
        let start = if self.peek().is_some() { self.next_start() } else { self.at };
        Box::new(SyntaxError {
            class: self.class,
            line: self.number,
            column: self.text[..start].chars().count() + 1,
            width: self.peek().map_or(1, |word| word.chars().count()),
            message: message.into(),
            text: self.text.to_owned(),
            corrected: None,
        })
    }

    pub fn expected(&self, what: &str) -> Box<SyntaxError> {
        let Some(word) = self.peek() else { return self.error(format!("expected {what}, but the line ends")) };
        let shown: String = word.chars().take(60).collect();
        let capitals = word.to_uppercase();
        let error = self.error(format!("expected {what}, but found `{shown}`"));
        if capitals != word && is_keyword(&capitals) { self.replacing(error, &capitals) } else { error }
    }

    /// Adds to the error a corrected line, in which `better` replaces the next word.
    pub fn replacing(&self, mut error: Box<SyntaxError>, better: &str) -> Box<SyntaxError> {
        let start = self.next_start();
        let after = &self.text[start + self.peek().map_or(0, str::len)..];
        error.corrected = Some(format!("{}{better}{after}", &self.text[..start]).trim().to_owned());
        error
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek() {
            Some(word) if is_name(word, self.dialect) => {
                self.take();
                Ok(self.names.intern(word))
            }
            _ => Err(self.no_name(what)),
        }
    }

    fn no_name(&self, what: &str) -> Box<SyntaxError> {
        let Some(word) = self.peek().filter(|word| word.contains(char::is_alphanumeric)) else {
            return self.expected(what);
        };
        if is_reserved(word, self.dialect) {
            return self
                .replacing(self.error(format!("`{word}` is a keyword, and cannot be a name")), &word.to_lowercase());
        }
        let plain: String = word.chars().map(|it| if it.is_alphanumeric() { it } else { '_' }).collect();
        let plain = plain.trim_matches('_');
        let better = if plain.starts_with(char::is_alphabetic) { plain.to_owned() } else { format!("n{plain}") };
        self.replacing(self.error("a name is a letter, and then letters, digits or `_`"), &better)
    }

    /// Takes the next word as a `T`. `what` says what was expected, for the error.
    pub fn parse<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        let value = self.peek().and_then(|word| word.parse().ok()).ok_or_else(|| self.expected(what))?;
        self.take();
        Ok(value)
    }

    /// Reads an atom, up to the end of the line, punctuation or the word `until`.
    pub fn atom(&mut self, until: &str) -> Parsed<Atom> {
        let mut atom = Atom { prefix: Name::NONE, words: [Name::NONE; 3], comparison: None };
        let dotted = self.peek().and_then(|word| word.split_once('.')).filter(|_| self.dialect == Dialect::Domains);
        match dotted.filter(|(prefix, subject)| is_name(prefix, self.dialect) && is_name(subject, self.dialect)) {
            Some((prefix, subject)) => {
                self.take();
                (atom.prefix, atom.words[0]) = (self.names.intern(prefix), self.names.intern(subject));
            }
            None => atom.words[0] = self.name("an atom")?,
        }
        let goes_on = |cursor: &Self| cursor.peek().is_some_and(|word| word != until && word != ":" && word != ",");
        let is_at_sign = |cursor: &Self| cursor.peek().is_some_and(|word| word.starts_with(is_sign));
        for index in 1..3 {
            if goes_on(self) && !is_at_sign(self) {
                atom.words[index] = self.name("a name")?;
            }
        }
        if is_at_sign(self) {
            atom.comparison = Some(self.comparison()?);
        }
        match atom.comparison {
            _ if !goes_on(self) => Ok(atom),
            Some(_) => Err(self.error("a comparison ends with its number; put a second one on a line of its own")),
            None => Err(self.error("an atom has at most three words; join words with `_`")),
        }
    }

    fn comparison(&mut self) -> Parsed<Comparison> {
        let meant = match self.peek() {
            Some("==" | "===") => Some("="),
            Some("<>" | "!==" | "≠") => Some("!="),
            Some("=<" | "≤") => Some("<="),
            Some("=>" | "≥") => Some(">="),
            _ => None,
        };
        let operator = self.parse("one of < <= = != >= >").map_err(|error| match meant {
            Some(sign) => self.replacing(error, sign),
            None => error,
        })?;
        let digits = self.peek().unwrap_or_default().trim_start_matches(['-', '+']);
        if digits.len() > MOST_DIGITS && digits.bytes().all(|it| it.is_ascii_digit()) {
            return Err(self.error(format!("a number has at most {MOST_DIGITS} digits; count in a larger unit")));
        }
        Ok(Comparison { operator, constant: self.parse("a whole number, such as 3 or -20")? })
    }

    pub fn literal(&mut self, until: &str) -> Parsed<Literal> {
        let is_true = !self.accept("NOT");
        Ok(Literal { atom: self.atom(until)?, is_true })
    }

    /// An atom that is the rest of the line.
    pub fn last_atom(&mut self) -> Parsed<Atom> {
        self.atom("").and_then(|atom| self.end().map(|()| atom))
    }

    pub fn last_literal(&mut self) -> Parsed<Literal> {
        self.literal("").and_then(|literal| self.end().map(|()| literal))
    }
}
