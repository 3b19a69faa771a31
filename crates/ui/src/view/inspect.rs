//! A view as a compact tree, for a model that has to write sentences about it.

use super::{Kind, Sight, View, Widget};

/// Of a long series of rows, items or options, this many are shown.
const SERIES_SHOWN: usize = 6;
const LONGEST_LINE: usize = 400;
const DEEPEST_INDENT: usize = 12;

/// One line of the tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// `None` for the line that counts what a series leaves out.
    pub node: Option<usize>,
    pub depth: usize,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Series {
    Whole,
    /// A long one stands as its first few members and a count.
    Folded,
}

enum Entry {
    Node(usize, usize),
    More(Line),
}

impl Line {
    /// A long text is left out rather than cut, since a cut could halve a secret and hide it from the redactor.
    pub fn indented(&self) -> String {
        let indent = " ".repeat(2 * self.depth.min(DEEPEST_INDENT));
        match self.text.len() {
            0..=LONGEST_LINE => indent + &self.text,
            _ => format!("{indent}(a text of {} characters)", self.text.chars().count()),
        }
    }
}

impl View {
    /// At most about `budget` bytes, with a last line that counts what did not fit.
    pub fn inspect(&self, budget: usize) -> String {
        let mut text = format!("URL: {}\nTitle: {}\n", self.page.url, self.page.title);
        let lines = self.lines(Series::Folded);
        for (shown, line) in lines.iter().map(Line::indented).enumerate() {
            if text.len() + line.len() > budget {
                return text + &format!("({} more lines did not fit)\n", lines.len() - shown);
            }
            text += &(line + "\n");
        }
        text
    }

    pub fn lines(&self, series: Series) -> Vec<Line> {
        let mut lines = Vec::new();
        // An explicit stack, since a page can nest its elements without limit.
        let mut pending: Vec<Entry> = self.all().take(1).map(|root| Entry::Node(root, 0)).collect();
        while let Some(entry) = pending.pop() {
            match entry {
                Entry::More(line) => lines.push(line),
                Entry::Node(index, depth) => {
                    let (text, goes_on) = self.own_line(index);
                    let inner = depth + usize::from(text.is_some());
                    lines.extend(text.map(|text| Line { node: Some(index), depth, text }));
                    if goes_on {
                        pending.extend(self.entries_under(index, inner, series).into_iter().rev());
                    }
                }
            }
        }
        lines
    }

    /// The node's line, if it has one, and whether that leaves out what is under it.
    fn own_line(&self, index: usize) -> (Option<String>, bool) {
        let node = self.node(index);
        let test_id = node.test_id.as_ref().map(|id| format!(" [test id \"{id}\"]")).unwrap_or_default();
        let is_plain =
            |it: usize| self.node(it).word() == "text" || matches!(self.node(it).kind, Kind::Cell | Kind::ColumnHeader);
        let holds_control = || self.subtree(index).skip(1).any(|it| self.node(it).kind.is_control());
        if node.kind.is_control() && node.sight > Sight::Offered || node.kind == Kind::Heading || node.is(Widget::Meter)
        {
            let goes_on = matches!(node.kind, Kind::Heading | Kind::MenuItem | Kind::Tab) && holds_control();
            return (Some(format!("{}{test_id}", self.describe_state(index))), goes_on);
        }
        let text = self.text(index);
        let is_all_text = (text.len() <= LONGEST_LINE || node.kind == Kind::Text)
            && self.subtree(index).skip(1).all(|it| is_plain(it) && self.node(it).test_id.is_none());
        let is_wrapper = is_plain(index) && test_id.is_empty() && (text.is_empty() || !is_all_text);
        if is_wrapper || node.kind == Kind::Image && node.names.is_empty() {
            return (None, true);
        }
        let word = if is_plain(index) { String::new() } else { format!("{} ", node.word()) };
        let name = node.names.first().map(|name| format!("named \"{name}\" ")).unwrap_or_default();
        let line = match text {
            text if is_all_text && !text.is_empty() => {
                format!("{word}{name}\"{}\"{test_id}", text.replace('\n', " | "))
            }
            _ => format!("{word}{name}{}", test_id.trim_start()),
        };
        (Some(line.trim_end().to_owned()), !is_all_text)
    }

    fn entries_under(&self, index: usize, depth: usize, series: Series) -> Vec<Entry> {
        let children: Vec<usize> = self.children(index).collect();
        let is_record = |it: usize| self.node(it).kind.is_record() || self.node(it).classes.is_some();
        let runs = children.chunk_by(|a, b| is_record(*a) && self.node(*a).is_like(self.node(*b)));
        let entries = runs.flat_map(|run| {
            let shown = if series == Series::Folded && run.len() > 3 * SERIES_SHOWN { SERIES_SHOWN } else { run.len() };
            let word = Some(self.node(run[0]).kind.word()).filter(|word| *word != "text").unwrap_or("box like these");
            let more = (shown < run.len()).then(|| {
                Entry::More(Line { node: None, depth, text: format!("({} more, each a {word})", run.len() - shown) })
            });
            run[..shown].iter().map(move |child| Entry::Node(*child, depth)).chain(more)
        });
        entries.collect()
    }
}
