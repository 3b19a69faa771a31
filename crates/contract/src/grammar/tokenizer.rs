//! Text to tokens. Quotes are found first, so nothing inside them is ever a keyword or a separator.

use std::sync::LazyLock;

use elenchos_base::text::straighten_quotes;
use regex::Regex;

use super::parser::Parser;
use super::tables::CRITERION_PREFIXES;
use super::tokens::{Kind, Token};
use crate::placeholders;

const PUNCTUATION: [char; 6] = ['.', ',', ';', ':', '!', '?'];

/// In characters.
const LONGEST_ITALIC: usize = 80;

/// Their full stop ends no sentence.
const ABBREVIATIONS: [&str; 6] = ["e.g", "i.e", "Dr", "Mr", "Mrs", "Ms"];

/// A code block that gives a sentence its value is put on the sentence's line, with these characters, which are in no text.
const BLOCK_EDGE: char = '\u{fdd0}';
const BLOCK_LINE: &str = "\u{fdd1}";

pub(crate) fn as_block(lines: &[&str]) -> String {
    format!("{BLOCK_EDGE}{}{BLOCK_EDGE}", lines.join(BLOCK_LINE))
}

/// A text for people, with its blocks in quotes.
pub(crate) fn without_blocks(text: &str) -> String {
    text.replace(BLOCK_EDGE, "\"").replace(BLOCK_LINE, "\\n")
}

pub(super) fn tokenize(text: &str) -> Vec<Token> {
    let mut lexer = Lexer { text, at: 0, tokens: Vec::new(), starts_line: true, in_bold: false, unclosed: Vec::new() };
    while let Some(c) = text[lexer.at..].chars().next() {
        if c.is_whitespace() {
            lexer.starts_line |= c == '\n';
            lexer.at += c.len_utf8();
        } else {
            lexer.token(c);
        }
    }
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    starts_line: bool,
    /// Inside bold that is emphasis, not a name.
    in_bold: bool,
    /// Opening marks that the rest of the text does not close, so that it is searched once for each.
    unclosed: Vec<char>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn push(&mut self, kind: Kind, text: &str, length: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        let mut token = Token { starts_line, ..Token::new(kind, text, self.at..self.at + length) };
        token.is_article |= text == "A" && self.tokens.last().is_some_and(|last| last.kind == Kind::Stop);
        self.tokens.push(token);
        self.at += length;
    }

    fn token(&mut self, first: char) {
        if self.bold() || self.italic() || self.link() || self.html_code() || self.criterion_tag() || self.block() {
            return;
        }
        if !self.unclosed.contains(&first) {
            let after_body = self.tokens.last().is_some_and(|last| {
                matches!(&*last.folded, "body" | "json" | "payload" | "return" | "returns" | "with" | ":")
            });
            let (kind, found) = match closers(first) {
                Some(closers) => (Kind::Quoted, quoted(self.rest(), first, closers)),
                None if after_body && matches!(first, '{' | '[') && placeholders::at_start(self.rest()).is_none() => {
                    (Kind::Json, json_length(self.rest()).map(|length| (json_text(&self.rest()[..length]), length)))
                }
                None => return self.word(),
            };
            match found {
                Some((text, length)) => return self.push(kind, &text, length),
                None => self.unclosed.push(first),
            }
        }
        self.word();
    }

    fn block(&mut self) -> bool {
        let Some((text, _)) = self.rest().strip_prefix(BLOCK_EDGE).and_then(|rest| rest.split_once(BLOCK_EDGE)) else {
            return false;
        };
        self.push(Kind::Quoted, &text.replace(BLOCK_LINE, "\n"), text.len() + 2 * BLOCK_EDGE.len_utf8());
        self.tokens.last_mut().into_iter().for_each(|token| token.is_block = true);
        true
    }

    /// Bold round a name quotes it. Bold round a quote, or at the start of an instruction, is only emphasis.
    fn bold(&mut self) -> bool {
        let Some(inside) = self.rest().strip_prefix("**") else { return false };
        if !std::mem::take(&mut self.in_bold) {
            let Some(name) = inside.split_once("**").map(|(name, _)| name).filter(|name| !name.is_empty()) else {
                return false;
            };
            let leads = self.starts_line
                || self.tokens.last().is_none_or(|last| {
                    !matches!(last.kind, Kind::Word | Kind::Quoted) || matches!(&*last.folded, "and" | "then")
                });
            let tokens = tokenize(name);
            let is_emphasis = tokens.iter().any(|token| matches!(token.kind, Kind::Quoted | Kind::CriterionTag))
                || (leads && (name.ends_with(':') || Parser::new(&tokens).at_verb()));
            if !is_emphasis {
                self.push(Kind::Quoted, &unwrap_lines(name), name.len() + 4);
                return true;
            }
            self.in_bold = true;
        }
        self.at += 2;
        true
    }

    /// Italics quote a name that starts with a capital. Round other words they are emphasis, which may change a claim.
    fn italic(&mut self) -> bool {
        let inside = self.rest().strip_prefix('*').filter(|inside| inside.starts_with(char::is_uppercase));
        let end = inside.and_then(|it| it.char_indices().take(LONGEST_ITALIC).find(|(_, c)| matches!(c, '*' | '\n')));
        let Some((inside, (end, '*'))) = inside.zip(end) else { return false };
        let is_name = ends_word(&inside[end + 1..]) && inside[..end].contains(char::is_lowercase);
        if is_name {
            self.push(Kind::Quoted, &inside[..end], end + 2);
        }
        is_name
    }

    /// In a Markdown table, people write code with its HTML tag.
    fn html_code(&mut self) -> bool {
        static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^<code>([^<&\n]{0,200})</code>").ok());
        let found = Some(self.rest()).filter(|rest| rest.starts_with('<')).and_then(|it| CODE.as_ref()?.captures(it));
        found.map(|code| self.push(Kind::Quoted, &code[1], code[0].len())).is_some()
    }

    /// A link of Markdown stands for its address.
    fn link(&mut self) -> bool {
        static LINK: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"^\[[^\]\n]{1,200}\]\((https?://[^\s()]{1,2000})\)").ok());
        let found = Some(self.rest()).filter(|rest| rest.starts_with('[')).and_then(|it| LINK.as_ref()?.captures(it));
        found.map(|link| self.push(Kind::Word, &link[1], link[0].len())).is_some()
    }

    fn criterion_tag(&mut self) -> bool {
        let rest = self.rest();
        let bracketed = rest.starts_with(['(', '[']);
        let start = usize::from(bracketed);
        let in_tag = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c) || (bracketed && ", ".contains(c));
        let end = start + rest[start..].chars().take(200).take_while(|c| in_tag(*c)).count();
        let leads = self.starts_line || self.tokens.last().is_some_and(|last| last.kind == Kind::Stop);
        let closed =
            if bracketed { rest[end..].starts_with([')', ']']) } else { leads && rest[end..].starts_with(':') };
        let mut ids = rest[start..end].split([',', ' ']).filter(|id| !id.is_empty()).peekable();
        let found = closed && ids.peek().is_some() && ids.all(is_criterion_id);
        if found {
            self.push(Kind::CriterionTag, &rest[..=end], end + 1);
        }
        found
    }

    /// A run of anything but white space, then the punctuation that ends it. URLs and decimals stay whole.
    fn word(&mut self) {
        let rest = self.rest();
        let mut end = 0;
        while let Some(c) = rest[end..].chars().next().filter(|c| !c.is_whitespace()) {
            if self.in_bold && end > 0 && rest[end..].starts_with("**") {
                break;
            }
            // A comma right after a quote, with the next quote right after it: "a","b".
            if end == 1 && rest.starts_with(',') && closers(c).is_some() {
                break;
            }
            end += placeholders::at_start(&rest[end..]).map_or(c.len_utf8(), |(_, length)| length);
        }
        let word = rest[..end].trim_end_matches(PUNCTUATION);
        let is_abbreviation =
            ABBREVIATIONS.contains(&word.trim_start_matches('(')) && rest[word.len()..].starts_with('.');
        // The mark in `Secret1!` belongs to the password.
        let is_secret = (word.contains(char::is_alphabetic) && word.contains(char::is_numeric) && !word.contains('/'))
            || self.tokens.iter().rev().find(|it| it.folded != ":").is_some_and(|it| it.folded == "password");
        let marks = rest[word.len()..end].chars().take_while(|it| is_secret && matches!(it, '!' | '?')).count();
        let word = &rest[..word.len() + usize::from(is_abbreviation) + marks];
        if !word.is_empty() {
            // A placeholder may be wrapped.
            self.push(Kind::Word, &unwrap_lines(word), word.len());
        }
        for index in word.len()..end {
            let mark = &rest[index..=index];
            self.push(if matches!(mark, "," | ":") { Kind::Mark } else { Kind::Stop }, mark, 1);
        }
    }
}

pub(super) fn is_criterion_id(word: &str) -> bool {
    word.split_once('-').is_some_and(|(prefix, rest)| {
        !rest.is_empty() && CRITERION_PREFIXES.iter().any(|known| known.eq_ignore_ascii_case(prefix))
    })
}

fn closers(open: char) -> Option<&'static [char]> {
    match open {
        '"' => Some(&['"', '”']),
        '“' | '”' => Some(&['”', '"']),
        '„' => Some(&['“', '”']),
        '\'' | '‘' | '’' => Some(&['\'', '’']),
        '«' => Some(&['»']),
        '「' => Some(&['」']),
        '`' => Some(&['`']),
        _ => None,
    }
}

/// The text and length of the quote that `rest` starts with. Only a mark that ends a word closes it, which leaves
/// apostrophes alone.
fn quoted(rest: &str, open: char, closers: &[char]) -> Option<(String, usize)> {
    let start = open.len_utf8();
    let mut nested = false;
    for (index, c) in rest.char_indices().skip(1) {
        if c == '“' && open != '„' {
            nested = true;
        } else if c == '”' && std::mem::take(&mut nested) {
            continue;
        }
        let escaped = c == '"' && rest[..index].ends_with('\\');
        let end = index + c.len_utf8();
        if closers.contains(&c) && !escaped && ends_word(&rest[end..]) {
            let text = unwrap_lines(&rest[start..index]);
            let text = if closers.contains(&'"') { text.replace("\\\"", "\"") } else { text };
            return Some((if open == '`' { text } else { without_markup(&text) }, end));
        }
    }
    None
}

/// Editors that save Markdown escape an underscore within a word, and make a link of an address.
fn without_markup(text: &str) -> String {
    static MARKUP: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^\[https?://\S+\]\((https?://\S+)\)$|^([\w@.-]+(\\_[\w@.-]+)+)$").ok());
    let found = MARKUP.as_ref().filter(|_| text.contains(['[', '\\'])).and_then(|markup| markup.captures(text));
    found.and_then(|it| it.get(1).or(it.get(2))).map_or_else(|| text.to_owned(), |it| it.as_str().replace("\\_", "_"))
}

fn ends_word(after: &str) -> bool {
    let next = after.trim_start_matches(|c| PUNCTUATION.contains(&c) || c == '*' || c == ')');
    next.chars().next().is_none_or(char::is_whitespace) || after.starts_with(",\"")
}

fn unwrap_lines(text: &str) -> String {
    text.replace('\n', " ")
}

/// The length of the balanced object or array that `text` starts with.
pub(crate) fn json_length(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (index, c) in text.char_indices() {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '"' | '“' | '”' => in_string = !in_string,
            '{' | '[' if !in_string => depth += 1,
            '}' | ']' if !in_string => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return (index > 0).then_some(index + 1);
        }
    }
    None
}

/// Straightens the curly quotes of JSON that has no straight one, since those are an editor's doing.
fn json_text(text: &str) -> String {
    unwrap_lines(&if text.contains('"') { text.to_owned() } else { straighten_quotes(text) })
}
