//! HTML to Markdown: headings, lists, tables and prose, without scripts and navigation.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::layout::Layout;

const UNREAD: [&str; 12] =
    ["script", "style", "title", "template", "noscript", "nav", "footer", "svg", "select", "iframe", "del", "s"];
const BLOCKS: [&str; 17] = [
    "p",
    "div",
    "br",
    "hr",
    "section",
    "article",
    "main",
    "header",
    "aside",
    "blockquote",
    "dl",
    "dt",
    "dd",
    "details",
    "summary",
    "figcaption",
    "caption",
];
/// A page that asks for a password and says more than this is a document with a login box.
const LONGEST_LOGIN_PAGE: usize = 1500;

#[derive(Default)]
struct Page {
    layout: Layout,
    text: String,
    heading: Option<usize>,
    lists: usize,
    is_item: bool,
    is_preformatted: bool,
    tables: usize,
    /// How many articles and sections are open.
    content: usize,
    /// The cells of the row that is open.
    cells: Vec<String>,
    is_cell: bool,
    /// The element that is being skipped, and how many of that name are open.
    unread: Option<(String, usize)>,
}

fn tokens(html: &str) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn is_input(tag: &StartTag<()>, kind: &str) -> bool {
    let is_kind = |value: &[u8]| value.eq_ignore_ascii_case(kind.as_bytes());
    tag.name.as_slice() == b"input" && tag.attributes.get(b"type".as_slice()).is_some_and(|it| is_kind(&it.value))
}

pub fn is_login_page(bytes: &[u8], text: &str) -> bool {
    text.len() < LONGEST_LOGIN_PAGE
        && !text.lines().any(crate::extract::is_promise)
        && tokens(&String::from_utf8_lossy(bytes))
            .any(|it| matches!(&it, Token::StartTag(tag) if is_input(tag, "password")))
}

pub fn convert(html: &str) -> String {
    let mut page = Page::default();
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) if page.unread.is_none() && is_input(&tag, "checkbox") => page.text.push_str("[ ] "),
            Token::StartTag(tag) if tag.self_closing && tag.name.as_slice() == b"svg" => {}
            Token::StartTag(tag) => page.tag(&String::from_utf8_lossy(&tag.name), true),
            Token::EndTag(tag) => page.tag(&String::from_utf8_lossy(&tag.name), false),
            Token::String(text) if page.unread.is_none() => page.text.push_str(&String::from_utf8_lossy(&text.value)),
            _ => {}
        }
    }
    page.end_row();
    page.layout.finish()
}

impl Page {
    fn tag(&mut self, name: &str, opens: bool) {
        let step = |depth: usize| if opens { depth + 1 } else { depth.saturating_sub(1) };
        if let Some((skipped, depth)) = self.unread.take() {
            let depth = if skipped == name { step(depth) } else { depth };
            self.unread = (depth > 0).then_some((skipped, depth));
            return;
        }
        let level = name.strip_prefix('h').and_then(|digit| digit.parse::<usize>().ok());
        let is_block = level.is_some() || BLOCKS.contains(&name) || matches!(name, "li" | "ul" | "ol" | "pre");
        match name {
            "article" | "main" | "section" => {
                self.content = step(self.content);
                self.flush();
            }
            // Only that of the whole page is no content.
            "footer" if self.content > 0 => self.flush(),
            _ if opens && UNREAD.contains(&name) => self.unread = Some((name.to_owned(), 1)),
            "table" => {
                if self.tables == usize::from(!opens) {
                    self.end_row();
                    self.layout.end_table();
                }
                self.tables = step(self.tables);
            }
            "tr" if self.tables == 1 => self.end_row(),
            "td" | "th" if self.tables == 1 => {
                self.flush();
                self.is_cell = opens;
            }
            "td" | "th" => self.text.push(' '),
            "br" if self.is_preformatted => self.text.push('\n'),
            _ if is_block && self.is_cell => self.text.push(' '),
            "pre" => {
                self.flush();
                self.is_preformatted = opens;
            }
            "ul" | "ol" => {
                self.flush();
                self.lists = step(self.lists);
                self.is_item &= self.lists > 0;
            }
            "li" => {
                self.flush();
                self.is_item = opens;
            }
            _ if level.is_some() => {
                self.flush();
                self.heading = level.filter(|_| opens);
            }
            _ if is_block && (self.heading.is_some() || self.is_item && name != "br") => self.text.push(' '),
            _ if is_block && !self.is_preformatted => self.flush(),
            _ => {}
        }
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        match self.heading {
            _ if self.is_cell => self.cells.push(text),
            _ if self.is_preformatted => self.layout.preformatted(&text),
            Some(level) => self.layout.heading(level, &text),
            None if self.is_item => self.layout.item(self.lists.saturating_sub(1), &text),
            None => self.layout.paragraph(&text),
        }
    }

    fn end_row(&mut self) {
        self.flush();
        self.is_cell = false;
        self.layout.row(&std::mem::take(&mut self.cells));
    }
}
