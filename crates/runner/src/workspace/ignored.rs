//! Source files that git ignores. No snapshot holds them, which is easily overlooked.

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_host::git::Git;

use super::OrProblem;

const SOURCE_EXTENSIONS: &str = "astro c cc cjs cpp cs css cts dart erb ex exs go graphql h hpp htm html java jinja js \
    json jsx kt less lua mjs mts php prisma py rb rs sass scss sh sql svelte swift toml ts tsx vue yaml yml";
/// Tools fill these, and folders whose names start with a dot.
const TOOL_FOLDERS: &str = "__pycache__ coverage htmlcov node_modules playwright-report site-packages staticfiles \
    target test-results tmp vendor venv";
/// A build fills these, but people put source there too.
const OUTPUT_FOLDERS: [&str; 4] = ["build", "dist", "generated", "out"];
/// An ignored folder may hold any amount of data.
const MOST_VISITED: usize = 5_000;

/// Those below the top of `git`, but for the paths that are `left_out`. The likeliest to be missed come first.
pub(super) async fn ignored_sources(git: &Git, left_out: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
    let list = git.call(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]);
    let listed = list.paths().await.or_problem()?;
    let mut pending: std::collections::VecDeque<PathBuf> = listed.iter().map(|it| it.components().collect()).collect();
    let mut found = Vec::new();
    for _ in 0..MOST_VISITED {
        let Some(path) = pending.pop_front() else { break };
        let full = git.folder().join(&path);
        if left_out.iter().any(|it| path.starts_with(it)) || is_of_a_tool(&path) || full.is_symlink() {
            continue;
        }
        match fs::read_dir(full) {
            Ok(entries) => pending.extend(entries.flatten().map(|entry| path.join(entry.file_name()))),
            Err(_) if is_source(&path) => found.push(path),
            Err(_) => {}
        }
    }
    found.sort_by_cached_key(|path| (may_be_built(path), path.clone()));
    found.dedup();
    Ok(found)
}

pub(crate) fn may_be_built(path: &Path) -> bool {
    path.iter().any(|name| OUTPUT_FOLDERS.iter().any(|folder| name == *folder))
}

pub(super) fn is_of_a_tool(path: &Path) -> bool {
    let is_tools = |name: &str| name.starts_with('.') || TOOL_FOLDERS.split_whitespace().any(|folder| name == folder);
    path.iter().any(|name| is_tools(&name.to_string_lossy()))
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_derived = name.ends_with(".d.ts") || name.contains(".min.") || name.contains("-lock.");
    !is_derived && SOURCE_EXTENSIONS.split_whitespace().any(|it| path.extension().is_some_and(|own| own == it))
}
