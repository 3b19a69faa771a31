//! A branch of its own on a git remote, reached through a bare repository in the user's cache. No push is forced, so
//! the remote itself refuses one that would replace a record.

use std::collections::BTreeSet;

use async_trait::async_trait;
use elenchos_base::{Code, paths, sha256_hex};
use elenchos_host::Launcher;
use elenchos_host::git::{Git, GitError};

use super::{Access, Location, Object};
use crate::store::unwritable;
use crate::stream::Stop;
use crate::sync::fault::fault;

const BRANCH: &str = "refs/heads/elenchos-context";
/// Keeps the token off every command line.
const TOKEN_HELPER: &str =
    r#"credential.helper=!f() { echo username=x-access-token; echo "password=$ELENCHOS_GIT_TOKEN"; }; f"#;
const DENIALS: &[&str] =
    &["Authentication failed", "ermission denied", "denied to", "could not read Username", ": 403"];

pub struct Remote {
    git: Git,
    url: String,
    /// The branch as it was when this was opened.
    tip: Option<String>,
}

fn says(error: &GitError, phrases: &[&str]) -> bool {
    matches!(error, GitError::Failed { stderr, .. } if phrases.iter().any(|phrase| stderr.contains(phrase)))
}

fn failed(error: GitError) -> Stop {
    let code = match error {
        GitError::NotInstalled => Code::SyncGitRequired,
        _ if says(&error, DENIALS) => Code::SyncLocationDenied,
        _ => Code::SyncLocationUnreachable,
    };
    fault(code, error.to_string())
}

impl Remote {
    pub async fn open(launcher: &Launcher, url: &str, token: Option<String>) -> Result<Self, Stop> {
        let cache =
            paths::cache_folder().ok_or_else(|| fault(Code::SyncLocationUnreachable, "there is no home folder"))?;
        let folder = cache.join("sync").join(&sha256_hex(url)[..16]);
        std::fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
        let mut git = Git::new(launcher, &folder).with_env("GIT_DIR", &folder).with_env("LC_ALL", "C");
        if let Some(token) = token {
            git =
                git.with_setting("credential.helper=").with_setting(TOKEN_HELPER).with_env("ELENCHOS_GIT_TOKEN", token);
        }
        if !folder.join("objects").exists() {
            git.call(["init", "--bare", "--quiet", "--template="]).run().await.map_err(failed)?;
        }
        let listed = git.call(["ls-remote", "--", url, BRANCH]).text().await.map_err(failed)?;
        let tip = listed.lines().find_map(|line| line.strip_suffix(BRANCH)?.strip_suffix('\t')).map(str::to_owned);
        if let Some(tip) = &tip {
            let seen = format!("refs/seen/{tip}");
            if git.call(["show-ref", "--verify", "--quiet", &seen]).run().await.is_err() {
                let fetch = git.call(["fetch", "--quiet", "--no-tags", "--", url, &format!("{BRANCH}:{seen}")]);
                fetch.run().await.map_err(failed)?;
            }
        }
        Ok(Self { git, url: url.into(), tip })
    }

    /// Pushes one commit that adds `objects`. The inner error is the push's own.
    async fn push(&self, objects: Vec<Object>, flags: &[&str]) -> Result<Result<(), GitError>, Stop> {
        let outgoing = format!("refs/outgoing/{:016x}", fastrand::u64(..));
        let message = "Add records of the requirements store\n";
        let parent = self.tip.as_ref().map(|tip| format!("from {tip}\n")).unwrap_or_default();
        let mut script =
            format!("commit {outgoing}\ncommitter Elenchos <> now\ndata {}\n{message}{parent}", message.len())
                .into_bytes();
        for Object { key, bytes } in objects {
            script.extend(format!("M 100644 inline {key}\ndata {}\n", bytes.len()).bytes().chain(bytes).chain(*b"\n"));
        }
        self.git.call(["fast-import", "--quiet", "--date-format=now"]).stdin(script).run().await.map_err(failed)?;
        let refspec = format!("{outgoing}:{BRANCH}");
        let pushed = self.git.call([&["push"], flags, &["--", &self.url, &refspec]].concat()).run().await;
        let _ = self.git.call(["update-ref", "-d", &outgoing]).run().await;
        Ok(pushed)
    }
}

/// What `git cat-file --batch` prints for one name, and the rest.
fn next_object(output: &[u8]) -> Option<(Option<Vec<u8>>, &[u8])> {
    let end = output.iter().position(|byte| *byte == b'\n')?;
    let (header, rest) = (std::str::from_utf8(&output[..end]).ok()?, &output[end + 1..]);
    if header.ends_with(" missing") {
        return Some((None, rest));
    }
    let (bytes, rest) = rest.split_at_checked(header.rsplit(' ').next()?.parse().ok()?)?;
    Some((Some(bytes.to_vec()), rest.get(1..)?))
}

#[async_trait]
impl Location for Remote {
    async fn names(&self, folder: &str) -> Result<BTreeSet<String>, Stop> {
        let Some(tip) = &self.tip else { return Ok(BTreeSet::new()) };
        let folder = format!("{folder}/");
        let listed = self.git.call(["ls-tree", "--name-only", tip, &folder]).text().await.map_err(failed)?;
        Ok(listed.lines().filter_map(|key| key.strip_prefix(&folder)).map(Into::into).collect())
    }

    async fn read(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, Stop> {
        let Some(tip) = self.tip.as_ref().filter(|_| !keys.is_empty()) else { return Ok(vec![None; keys.len()]) };
        let names: String = keys.iter().map(|key| format!("{tip}:{key}\n")).collect();
        let output = self.git.call(["cat-file", "--batch"]).stdin(names).bytes().await.map_err(failed)?;
        let mut rest = &output[..];
        let next = |key| {
            let object;
            (object, rest) =
                next_object(rest).ok_or_else(|| fault(Code::SyncObjectCorrupt, format!("{key} is cut off")))?;
            Ok(object)
        };
        keys.iter().map(next).collect()
    }

    async fn create(&self, objects: Vec<Object>) -> Result<(), Stop> {
        self.push(objects, &[]).await?.map_err(|error| {
            let code = match () {
                () if says(&error, &["[rejected]", "cannot lock ref", "incorrect old value"]) => {
                    Code::SyncPositionTaken
                }
                () if says(&error, &["[remote rejected]"]) => Code::SyncLocationRefusedWrite,
                () if says(&error, DENIALS) => Code::SyncLocationDenied,
                () => Code::SyncPublicationUnknown,
            };
            fault(code, error.to_string())
        })
    }

    async fn access(&self) -> Result<Access, Stop> {
        match self.push(Vec::new(), &["--dry-run"]).await? {
            Err(error) if says(&error, DENIALS) || says(&error, &["not exported", "not enabled"]) => {
                Ok(Access::ReadOnly(error.to_string()))
            }
            Err(error) if !says(&error, &["[rejected]"]) => Err(failed(error)),
            _ => Ok(Access::Writable),
        }
    }
}
