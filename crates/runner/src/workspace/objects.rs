//! Reading and searching many of a repository's objects at once.

use std::collections::HashSet;

use elenchos_base::{Code, Problem};

use super::{Change, History, OrProblem, ScratchIndex, Snapshot, nul_separated};

/// How many objects are in memory at one time.
const BATCH: usize = 256;

impl History {
    /// Shows `visit` the id and bytes of each commit, folder and file that `snapshot` and its history add to `base`.
    pub async fn each_new_object(
        &self,
        base: Option<&Snapshot>,
        snapshot: &Snapshot,
        mut visit: impl FnMut(&str, &[u8]),
    ) -> Result<(), Problem> {
        let list = ["rev-list", "--objects", "--no-object-names", &snapshot.commit].map(str::to_owned);
        let list = self.git.call(list.into_iter().chain(base.map(|base| format!("^{}", base.commit))));
        let ids = list.text().await.or_problem()?;
        for batch in ids.lines().collect::<Vec<_>>().chunks(BATCH) {
            let read = self.git.call(["cat-file", "--batch=%(objectsize)"]).stdin(batch.join("\n") + "\n");
            let printed = read.bytes().await.or_problem()?;
            let mut rest = &printed[..];
            for id in batch {
                let cut_short =
                    || Problem::new(Code::GitFailed, format!("git cannot read the object {id}"), "run `git fsck`");
                let (content, after) = next_object(rest).ok_or_else(cut_short)?;
                visit(id, content);
                rest = after;
            }
        }
        Ok(())
    }

    /// Those of `texts` that stand in a file of `tree`. A text of several lines is known by its longest.
    pub async fn texts_in<'t>(&self, tree: &str, texts: &[&'t str]) -> Result<HashSet<&'t str>, Problem> {
        let longest_line = |text: &'t str| text.split(['\n', '\r', '\0']).max_by_key(|it| it.len()).unwrap_or(text);
        let patterns: Vec<&str> = texts.iter().map(|text| longest_line(text)).filter(|it| !it.is_empty()).collect();
        if patterns.is_empty() {
            return Ok(HashSet::new());
        }
        // They may be secrets, so they are in no argument.
        let search = self.git.clone().with_env("LC_ALL", "C");
        let search = search.call(["grep", "--no-color", "-F", "-o", "-h", "-I", "-f", "-", tree]);
        let found = search.stdin(patterns.join("\n")).optional_text().await.or_problem()?.unwrap_or_default();
        let found: HashSet<&str> = found.lines().collect();
        Ok(texts.iter().copied().filter(|text| found.iter().any(|line| line.contains(longest_line(text)))).collect())
    }

    /// An index of `tree` in which each of `files` has been put through `edit`.
    pub async fn index_with(
        &self,
        tree: &str,
        files: &[&Change],
        edit: impl Fn(&[u8]) -> Vec<u8>,
    ) -> Result<ScratchIndex, Problem> {
        let index = ScratchIndex::holding(&self.git, tree).await?;
        for file in files {
            let object = self.store(edit(&self.blob(&file.object).await?)).await?;
            put(&index, file, &file.mode, &object).await?;
        }
        Ok(index)
    }

    pub(super) async fn store(&self, content: Vec<u8>) -> Result<String, Problem> {
        self.git.call(["hash-object", "-w", "--no-filters", "--stdin"]).stdin(content).text().await.or_problem()
    }
}

/// Makes `object` the content of the path of `file`.
pub(super) async fn put(index: &ScratchIndex, file: &Change, mode: &str, object: &str) -> Result<(), Problem> {
    let entry = [format!("{mode} {object}\t").into_bytes(), nul_separated([&file.path])].concat();
    index.git.call(["update-index", "--replace", "-z", "--index-info"]).stdin(entry).run().await.or_problem()
}

/// Each is its size on a line, its bytes, and a line break.
fn next_object(printed: &[u8]) -> Option<(&[u8], &[u8])> {
    let (size, rest) = printed.split_at(memchr::memchr(b'\n', printed)?);
    let (content, rest) = rest[1..].split_at_checked(std::str::from_utf8(size).ok()?.parse().ok()?)?;
    Some((content, rest.get(1..)?))
}
