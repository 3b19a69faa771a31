//! A git patch as files and numbered lines.

use elenchos_base::text::count;
use elenchos_evidence::{Redactor, clip};

const HEADER: &str = "diff --git ";
const MOST_LINES_OF_A_FILE: usize = 2_000;
const MOST_LINES: usize = 20_000;
const LONGEST_LINE: usize = 1_000;

pub(crate) struct Diff {
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Default)]
pub(crate) struct FileDiff {
    pub path: String,
    /// Such as `new` or `binary`.
    pub remarks: Vec<&'static str>,
    pub added: usize,
    pub removed: usize,
    pub lines: Vec<Line>,
    /// How many more lines it has.
    pub omitted: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Line {
    /// `added`, `removed`, `kept` or `aside`.
    pub kind: &'static str,
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// With its sign.
    pub text: String,
}

impl Diff {
    /// The patch must be made without renames, as ours are.
    pub fn parse(patch: &str, redactor: &Redactor) -> Self {
        let mut left = MOST_LINES;
        let sections = patch.strip_prefix(HEADER).into_iter().flat_map(|rest| rest.split("\ndiff --git "));
        let files = sections.map(|section| {
            let file = FileDiff::parse(section, redactor, left.min(MOST_LINES_OF_A_FILE));
            left -= file.lines.len();
            file
        });
        Self { files: files.collect() }
    }

    /// `2 files, +10 −3`
    pub fn size(&self) -> String {
        if self.files.is_empty() {
            return "none".to_owned();
        }
        let (added, removed) = self.files.iter().fold((0, 0), |sum, it| (sum.0 + it.added, sum.1 + it.removed));
        format!("{}, +{added} −{removed}", count(self.files.len(), "file"))
    }
}

impl FileDiff {
    fn parse(section: &str, redactor: &Redactor, most_lines: usize) -> Self {
        let (head, body) = section.split_at(section.find("\n@@ ").unwrap_or(section.len()));
        let body = body.trim_matches('\n');
        let scrubbed = redactor.scrub(body);
        let says = |words: &str| head.contains(words);
        let remarks = [
            (says("\nnew file mode"), "new"),
            (says("\ndeleted file mode"), "deleted"),
            (says("\nnew mode"), "mode changed"),
            (says(" 120000\n"), "link"),
            (says(" 160000\n"), "submodule"),
            (says("\nGIT binary patch"), "binary"),
            (scrubbed != body, "secrets masked"),
        ];
        let lines_with = |sign| body.split('\n').filter(|line| line.starts_with(sign)).count();
        Self {
            path: path_of(head.lines().next().unwrap_or_default()),
            remarks: remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect(),
            added: lines_with('+'),
            removed: lines_with('-'),
            lines: numbered(&scrubbed).take(most_lines).collect(),
            omitted: scrubbed.lines().count().saturating_sub(most_lines),
        }
    }
}

pub(super) fn numbered(hunks: &str) -> impl Iterator<Item = Line> {
    let (mut old, mut new) = (None, None);
    hunks.split_terminator('\n').map(move |text| {
        let next = |number: &mut Option<usize>| std::mem::replace(number, number.map(|it| it.saturating_add(1)));
        let (kind, old, new) = match text.as_bytes().first() {
            Some(b'+') => ("added", None, next(&mut new)),
            Some(b'-') => ("removed", next(&mut old), None),
            Some(b' ') => ("kept", next(&mut old), next(&mut new)),
            Some(b'@') => {
                let start = |sign| text.split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
                (old, new) = (start('-'), start('+'));
                ("aside", None, None)
            }
            _ => ("aside", None, None),
        };
        // A change of line endings must not look like no change.
        Line { kind, old, new, text: clip(text, LONGEST_LINE).replace('\r', "␍") }
    })
}

/// From `a/NAME b/NAME`, where git may have quoted both.
fn path_of(names: &str) -> String {
    let second = names.get(names.len() / 2 + 1..).unwrap_or(names);
    let Some(quoted) = second.strip_prefix("\"b/").and_then(|it| it.strip_suffix('"')) else {
        return second.strip_prefix("b/").unwrap_or(second).to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, after) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                (((a - b'0') << 6) | ((b - b'0') << 3) | (c - b'0'), after)
            }
            [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] => (*byte, after),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_is_read_into_files_and_numbered_lines() {
        let patch = "diff --git a/a b.txt b/a b.txt\n--- a/a b.txt\n+++ b/a b.txt\n@@ -7,2 +9,2 @@ fn a()\n same\n\
            --- x\n+diff --git hunter22\r\n\\ No newline at end of file\n\
            diff --git \"a/\\303\\251\\\".png\" \"b/\\303\\251\\\".png\"\nnew file mode 100644\nGIT binary patch\nliteral 1\n";
        let redactor = Redactor::default();
        redactor.add(["hunter22"]);
        let diff = Diff::parse(patch, &redactor);
        assert_eq!(diff.size(), "2 files, +1 −1");
        let [text, picture] = &diff.files[..] else { panic!("not two files") };
        assert_eq!((&*text.path, &text.remarks[..]), ("a b.txt", &["secrets masked"][..]));
        assert_eq!((&*picture.path, &picture.remarks[..]), ("é\".png", &["new", "binary"][..]));
        let numbers: Vec<_> = text.lines.iter().map(|line| (line.old, line.new)).collect();
        assert_eq!(numbers, [(None, None), (Some(7), Some(9)), (Some(8), None), (None, Some(10)), (None, None)]);
        assert_eq!(text.lines[3].text, "+diff --git [REDACTED]␍");
    }
}
