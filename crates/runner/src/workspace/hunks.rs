//! A change cut into its hunks, and the tree that it makes without one of them.

use std::collections::HashMap;
use std::ops::Range;

use elenchos_base::Problem;
use elenchos_evidence::clip;

use super::objects::put;
use super::{Change, ChangeKind, History, OrProblem, ScratchIndex};

/// In characters.
const DIFF_KEPT: usize = 600;
const LFS_POINTER: &str = "oid sha256:";

/// The least part of a change that can be taken back alone.
pub(crate) struct Piece {
    before: Change,
    after: Change,
    /// `None` for a file that is new, deleted, binary, a link, or changed only in its mode.
    lines: Option<Lines>,
}

/// Lines are counted from 0.
#[derive(Debug, Clone, PartialEq)]
struct Lines {
    old: Range<usize>,
    new: Range<usize>,
    diff: String,
}

impl Piece {
    pub fn file(&self) -> String {
        self.after.path.to_string_lossy().into_owned()
    }

    pub fn line(&self) -> Option<usize> {
        self.lines.as_ref().map(|lines| lines.new.start + 1)
    }

    /// `scrub` sees it whole, since a secret that was cut short could not be found.
    pub fn diff(&self, scrub: impl Fn(&str) -> String) -> String {
        match (&self.lines, self.before.kind, self.after.kind) {
            (Some(lines), ..) => clip(&scrub(lines.diff.trim_end()), DIFF_KEPT),
            (None, ChangeKind::Deleted, _) => "the file was added".to_owned(),
            (None, _, ChangeKind::Deleted) => "the file was deleted".to_owned(),
            (None, ..) => "the file was changed".to_owned(),
        }
    }
}

impl History {
    /// Every file's first hunk comes before any file's second, so that a short budget reaches as many as it can.
    pub async fn pieces(&self, from: &str, to: &str) -> Result<Vec<Piece>, Problem> {
        let patch = self.diff(from, to).arg("--unified=0").arg("--full-index").bytes().await.or_problem()?;
        let hunks = hunks_by_objects(&String::from_utf8_lossy(&patch));
        let mut earlier: HashMap<_, _> =
            self.changes(to, from).await?.into_iter().map(|it| (it.path.clone(), it)).collect();
        let mut ranked = Vec::new();
        for after in self.changes(from, to).await? {
            let Some(before) = earlier.remove(&after.path) else { continue };
            let is_edit = before.kind == ChangeKind::File && after.kind == ChangeKind::File;
            let lines = hunks
                .get(&format!("{}..{}", before.object, after.object))
                .filter(|all| is_edit && !all.is_empty() && !all.iter().any(|lines| lines.diff.contains(LFS_POINTER)));
            let lines = lines.map_or_else(|| vec![None], |all| all.iter().cloned().map(Some).collect());
            let piece = |lines| Piece { before: before.clone(), after: after.clone(), lines };
            ranked.extend(lines.into_iter().map(piece).enumerate());
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, piece)| piece).collect())
    }

    /// `tree`, which `piece` is part of, with that piece taken back.
    pub async fn tree_without(&self, tree: &str, Piece { before, after, lines }: &Piece) -> Result<String, Problem> {
        let (mode, object) = match lines {
            Some(lines) => {
                let content = taken_back(&self.blob(&before.object).await?, &self.blob(&after.object).await?, lines);
                (&after.mode, self.store(content).await?)
            }
            None => (&before.mode, before.object.clone()),
        };
        let index = ScratchIndex::holding(&self.git, tree).await?;
        put(&index, after, mode, &object).await?;
        index.write_tree().await
    }
}

/// The hunks of each file of a patch without context, by the `<old id>..<new id>` of its `index` line.
fn hunks_by_objects(patch: &str) -> HashMap<String, Vec<Lines>> {
    let of_file = |section: &str| {
        let mut parts = section.split("\n@@ ");
        let objects = parts.next()?.lines().find_map(|line| line.strip_prefix("index "))?.split(' ').next()?;
        Some((objects.to_owned(), parts.map(parse_hunk).collect::<Option<_>>()?))
    };
    // A line of content begins with its sign, so it cannot be taken for a header.
    patch.split("\ndiff --git ").filter_map(of_file).collect()
}

/// From `-3,2 +3 @@ …` on.
fn parse_hunk(text: &str) -> Option<Lines> {
    let (header, diff) = text.split_once('\n')?;
    let mut ranges = header.split(' ').map(|word| {
        let (start, count) = word.get(1..)?.split_once(',').unwrap_or((word.get(1..)?, "1"));
        let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
        // An empty range is named by the line before it.
        let start = if count == 0 { start } else { start.checked_sub(1)? };
        Some(start..start + count)
    });
    Some(Lines { old: ranges.next()??, new: ranges.next()??, diff: diff.to_owned() })
}

fn taken_back(old: &[u8], new: &[u8], lines: &Lines) -> Vec<u8> {
    let [old, new] = [old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let parts = [new.get(..lines.new.start), old.get(lines.old.clone()), new.get(lines.new.end..)];
    parts.into_iter().flatten().flat_map(|lines| lines.concat()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_insertion_a_deletion_and_a_last_line_are_each_taken_back_alone() {
        let patch = "diff --git a/f b/f\nindex aa..bb 100644\n--- a/f\n+++ b/f\n\
                     @@ -0,0 +1 @@\n+@@ new\n@@ -2 +2,0 @@ a\n-b\n@@ -4 +4 @@ c\n-d\n+e\n\\ No newline at end of file\n";
        let hunks = &hunks_by_objects(patch)["aa..bb"];
        let without = |lines| String::from_utf8(taken_back(b"a\nb\nc\nd\n", b"@@ new\na\nc\ne", lines)).unwrap();
        assert_eq!(
            hunks.iter().map(without).collect::<Vec<_>>(),
            ["a\nc\ne", "@@ new\na\nb\nc\ne", "@@ new\na\nc\nd\n"]
        );
    }
}
