//! Writes the blocks of a converted document as Markdown, each on one line.

use elenchos_base::text::single_spaced;

const DEEPEST_ITEM: usize = 8;

#[derive(Default)]
pub struct Layout {
    text: String,
    last: Last,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Last {
    #[default]
    Other,
    Item,
    Row,
}

impl Layout {
    fn line(&mut self, kind: Last, mark: &str, text: &str) {
        let text = single_spaced(text);
        if text.is_empty() {
            return;
        }
        if !self.text.is_empty() && (kind == Last::Other || kind != self.last) {
            self.text.push('\n');
        }
        self.text.extend([mark, &text, "\n"]);
        self.last = kind;
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.line(Last::Other, &format!("{} ", "#".repeat(level.clamp(1, 6))), text);
    }

    pub fn paragraph(&mut self, text: &str) {
        // Escaped, or it would become a heading or hide all that follows it.
        let is_markup = ["#", "```", "~~~", "<!--"].iter().any(|mark| text.trim_start().starts_with(mark));
        self.line(Last::Other, if is_markup { "\\" } else { "" }, text);
    }

    /// `depth` is 0 in an outermost list.
    pub fn item(&mut self, depth: usize, text: &str) {
        self.line(Last::Item, &format!("{}- ", "  ".repeat(depth.min(DEEPEST_ITEM))), text);
    }

    /// The first row of a table is its header.
    pub fn row(&mut self, cells: &[String]) {
        if cells.is_empty() {
            return;
        }
        let is_first = self.last != Last::Row;
        let cells: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
        self.line(Last::Row, "", &format!("| {} |", cells.join(" | ")));
        if is_first {
            self.text.extend(["|", &" --- |".repeat(cells.len()), "\n"]);
        }
    }

    pub fn end_table(&mut self) {
        self.last = Last::Other;
    }

    /// Text whose lines matter: fenced as code, unless it is Gherkin.
    pub fn preformatted(&mut self, text: &str) {
        let has_step = |word: &str| text.lines().any(|line| line.trim_start().starts_with(word));
        let is_gherkin = has_step("Then ") && (has_step("Given ") || has_step("When "));
        self.line(Last::Other, "", if is_gherkin { "````gherkin" } else { "````" });
        self.text.extend([&text.trim_matches('\n').replace("````", "```"), "\n````\n"]);
    }

    /// Text that is laid out already.
    pub fn lines(&mut self, text: &str) {
        self.text.extend(["\n", text.trim(), "\n"]);
        self.last = Last::Other;
    }

    pub fn finish(self) -> String {
        self.text
    }
}
