//! Cuts one Markdown file into its frontmatter and sections.

use std::path::Path;

use super::keys::{Keys, Level};
use super::{prose, yaml};
use crate::grammar::as_block;
use elenchos_base::text::single_spaced;
use elenchos_base::{Code, Place, Problem};

#[derive(Debug, Default)]
pub(super) struct Document {
    pub keys: Keys,
    pub preamble: Vec<Line>,
    pub sections: Vec<Section>,
}

#[derive(Debug)]
pub(super) struct Section {
    pub heading: String,
    pub line: usize,
    pub keys: Keys,
    /// Without comments and the fence of settings.
    pub body: Vec<Line>,
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    /// The path after `@import`, if this is such a line.
    pub(super) fn import(&self) -> Option<&str> {
        let rest = prose::without_marker(&self.text).0.strip_prefix("@import")?;
        let path = rest.trim().trim_matches(['"', '\'', '`', '“', '”', '‘', '’', '<', '>']);
        (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some(path)
    }
}

pub(super) fn invalid(file: &Path, line: usize, message: impl Into<String>, hint: &str) -> Problem {
    Problem::new(Code::TestInvalid, message, hint).at(Place { file: file.into(), line, column: 1 })
}

impl Document {
    pub(super) fn parse(text: &str, file: &Path, problems: &mut Vec<Problem>) -> Self {
        let text = prose::plain_spaces(text);
        let lines: Vec<&str> = text.lines().collect();
        let cut = |level, problems: &mut Vec<Problem>| {
            let mut cutter = Cutter { lines: &lines, at: 0, level, file, problems, document: Self::default() };
            if let Err(problem) = cutter.frontmatter().and_then(|()| cutter.sections()) {
                cutter.problems.push(problem);
            }
            cutter.document
        };
        // Steps are headed by `##`. A file that has none has those of the next level that it uses, or is one step.
        let has_steps = |level: &Option<usize>| !cut(*level, &mut Vec::new()).sections.is_empty();
        let level = [Some(2), Some(3), Some(1)].into_iter().find(has_steps).flatten();
        let mut document = cut(level, problems);
        // A title with no text under it is no step, and nor is an empty file.
        document.sections.retain(|it| {
            level.is_some_and(|level| level > 1) || it.body.iter().any(|line| !line.text.trim().is_empty())
        });
        document
    }
}

struct Cutter<'a> {
    lines: &'a [&'a str],
    /// The index of the next line, which is also the number of the last one.
    at: usize,
    /// How many `#` the heading of a step has. With none, the file is one step.
    level: Option<usize>,
    file: &'a Path,
    problems: &'a mut Vec<Problem>,
    document: Document,
}

impl Cutter<'_> {
    fn frontmatter(&mut self) -> Result<(), Problem> {
        let Some(open) = self.lines.iter().position(|line| !line.trim().is_empty()) else { return Ok(()) };
        if self.lines[open].trim() == "---" {
            self.at = open + 1;
            let end = self.closing_line(|line| matches!(line.trim_end(), "---" | "...")).ok_or_else(|| {
                invalid(self.file, self.at, "the frontmatter is never closed", "end it with a line of `---`")
            })?;
            self.document.keys = self.keys(end, Level::File);
        }
        Ok(())
    }

    fn sections(&mut self) -> Result<(), Problem> {
        if self.level.is_none() {
            let heading = "Steps".to_owned();
            self.document.sections.push(Section {
                heading,
                line: self.at + 1,
                keys: Keys::default(),
                body: Vec::new(),
            });
        }
        while let Some(&raw) = self.lines.get(self.at) {
            self.at += 1;
            let number = self.at;
            if let Some((fence, language)) = opens_fence(raw) {
                self.fence(fence, language)?;
                continue;
            }
            let text = self.without_comments(raw)?;
            match self.level.and_then(|level| heading(&text, level)) {
                Some(heading) => {
                    let section = Section { heading, line: number, keys: Keys::default(), body: Vec::new() };
                    self.document.sections.push(section);
                }
                // A line that held only a comment does not end a paragraph.
                None if text.trim().is_empty() && !raw.trim().is_empty() => {}
                None => self.body().push(Line { number, text }),
            }
        }
        Ok(())
    }

    fn body(&mut self) -> &mut Vec<Line> {
        self.document.sections.last_mut().map_or(&mut self.document.preamble, |section| &mut section.body)
    }

    fn closing_line(&self, closes: impl Fn(&str) -> bool) -> Option<usize> {
        (self.at..self.lines.len()).find(|index| closes(self.lines[*index]))
    }

    /// Reads the YAML from here to the line before `end`, and moves past `end`.
    fn keys(&mut self, end: usize, level: Level) -> Keys {
        let parsed = yaml::parse(&self.lines[self.at..end], self.at + 1, self.file);
        self.at = end + 1;
        match parsed {
            Ok(root) => Keys::read(&root, level, self.file, self.problems),
            Err(problem) => {
                self.problems.push(problem);
                Keys::default()
            }
        }
    }

    fn fence(&mut self, fence: &str, language: &str) -> Result<(), Problem> {
        let opened = self.at;
        let closes =
            |line: &str| opens_fence(line).is_some_and(|(marks, rest)| marks.starts_with(fence) && rest.is_empty());
        let end = self.closing_line(closes).ok_or_else(|| {
            invalid(self.file, opened, "this fence is never closed", &format!("end it with a line of {fence}"))
        })?;
        let Some(mut section) = self.document.sections.pop() else {
            self.at = end + 1;
            return Ok(());
        };
        let is_first = section.keys.given.is_empty() && section.body.iter().all(|line| line.text.trim().is_empty());
        if is_first && matches!(&*language.to_lowercase(), "yaml" | "yml") {
            section.keys = self.keys(end, Level::Step);
        } else if let Some(at) = section
            .body
            .iter()
            .rposition(|it| !it.text.trim().is_empty())
            .filter(|at| section.body[*at].text.trim_end().ends_with(':'))
        {
            let indent = self.lines[opened - 1].len() - self.lines[opened - 1].trim_start().len();
            let unindented = self.lines[self.at..end]
                .iter()
                .map(|line| line.strip_prefix(&self.lines[opened - 1][..indent]).unwrap_or(line));
            section.body[at].text += &format!(" {}.", as_block(&unindented.collect::<Vec<_>>()));
            self.at = end + 1;
        } else {
            let hint = "settings go in one ```yaml fence directly under the heading, and a value after a sentence that ends in a colon";
            self.problems.push(invalid(self.file, opened, "a step cannot hold this code block", hint));
            self.at = end + 1;
        }
        self.document.sections.push(section);
        Ok(())
    }

    /// Takes comments out of a line, and with them any further lines that they cover.
    fn without_comments(&mut self, line: &str) -> Result<String, Problem> {
        let (mut kept, mut rest, mut quote) = (String::new(), line, None);
        while let Some(c) = rest.chars().next() {
            if quote.is_none() && rest.starts_with("<!--") {
                let opened = self.at;
                while !rest.contains("-->") {
                    let unclosed = || invalid(self.file, opened, "this comment is never closed", "end it with `-->`");
                    rest = self.lines.get(self.at).ok_or_else(unclosed)?;
                    self.at += 1;
                }
                rest = rest.split_once("-->").map_or("", |(_, after)| after);
                continue;
            }
            let starts_word = kept.chars().next_back().is_none_or(char::is_whitespace);
            quote = match (quote, c) {
                (None, '"' | '\'' | '`') if starts_word => Some(c),
                (None, '“') => Some('”'),
                (Some(close), _) if close == c => None,
                _ => quote,
            };
            kept.push(c);
            rest = &rest[c.len_utf8()..];
        }
        Ok(kept)
    }
}

/// The fence's marks, and what follows them.
fn opens_fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some((fence, rest.trim()))
}

fn heading(line: &str, level: usize) -> Option<String> {
    let title = line
        .trim()
        .strip_prefix(&"#".repeat(level))
        .filter(|title| !title.starts_with('#') && (level > 1 || title.starts_with(' ')))?;
    let unclosed = title.trim_end_matches('#');
    let title = if unclosed.ends_with(' ') { unclosed } else { title };
    Some(single_spaced(title))
}
