//! The git settings outside the tree that make a checkout differ from its commit.
//!
//! With a new filter, files could run that no one else would get from the verified commit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_host::git::Git;

use super::OrProblem;

const KEYS: &str = r"^(filter\.|lfs\.extension\.|attr\.|core\.(autocrlf|eol|symlinks|attributesfile)$)";

/// Each setting or attributes file, with its value or digest.
pub(super) struct Conversions(BTreeMap<String, String>);

impl Conversions {
    pub async fn read(git: &Git) -> Result<Self, Problem> {
        let (listed, local, named) = tokio::try_join!(
            git.call(["config", "-z", "--get-regexp", KEYS]).optional_text(),
            git.call(["rev-parse", "--git-path", "info/attributes"]).path(),
            git.call(["config", "--path", "core.attributesFile"]).optional_text(),
        )
        .or_problem()?;
        let pairs = listed.iter().flat_map(|text| text.split_terminator('\0'));
        let pairs = pairs.map(|pair| pair.split_once('\n').unwrap_or((pair, "true")));
        let mut found: BTreeMap<String, String> = pairs.map(|(key, value)| (key.into(), value.into())).collect();

        let settings_folder = std::env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let settings_folder = settings_folder.or_else(|| Some(std::env::home_dir()?.join(".config")));
        let global = named.map(PathBuf::from).or_else(|| Some(settings_folder?.join("git/attributes")));
        for file in global.into_iter().chain([local]).map(|file| git.folder().join(file)).filter(|it| it.is_file()) {
            found.insert(file.display().to_string(), sha256_hex(std::fs::read(&file).unwrap_or_default()));
        }
        Ok(Self(found))
    }

    /// Whether git may convert files even in a tree that has no attributes. A filter needs one to name it.
    pub fn apply_to_any_tree(&self) -> bool {
        self.0.keys().any(|key| !key.starts_with("filter."))
    }

    pub fn digest(&self) -> String {
        sha256_hex(format!("{:?}", self.0))
    }

    pub async fn require_unchanged(&self, git: &Git) -> Result<(), Problem> {
        let now = Self::read(git).await?;
        let Some(name) = self.0.keys().chain(now.0.keys()).find(|name| self.0.get(*name) != now.0.get(*name)) else {
            return Ok(());
        };
        Err(Problem::new(
            Code::ContractChanged,
            format!("a git setting that alters checked-out files changed during the run: {name}"),
            "your checkout shares this setting with the worktree; undo the change if it is not yours, then run again",
        ))
    }
}
