//! The guard: children run as the user and see the machine as it is, but for a few paths. It needs nothing installed.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod namespace;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths;
use tokio::sync::OnceCell;

use super::{Access, Command, LaunchError, Launcher};

/// Only an error's number gets from a child that is starting to its parent. The guard's own are moved up by this much.
const OWN_ERRORS: i32 = 1 << 16;

/// What Linux enforces a guard with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GuardMeans {
    /// Mounts that only the child sees.
    Namespace,
    /// It also forbids mounting, and new entries in the folders above a guarded path.
    Landlock,
}

impl GuardMeans {
    /// The best that works on this machine, or why none does.
    pub async fn find() -> Result<Self, String> {
        static FOUND: OnceCell<Result<GuardMeans, String>> = OnceCell::const_new();
        let search = async || {
            if !cfg!(target_os = "linux") {
                return Err("it needs Linux".to_owned());
            }
            let Err(of_namespace) = Self::Namespace.try_out().await else { return Ok(Self::Namespace) };
            let Err(of_landlock) = Self::Landlock.try_out().await else { return Ok(Self::Landlock) };
            Err(format!("this system allows neither a mount namespace ({of_namespace}) nor Landlock ({of_landlock})"))
        };
        FOUND.get_or_init(search).await.clone()
    }

    async fn try_out(self) -> Result<(), String> {
        let mut guard = Guard::new(self);
        guard.set(Path::new("/usr"), Access::Read);
        guard.set(Path::new("/sys"), Access::Hidden);
        let command = Command::new(["/bin/sh", "-c", ":"]).cwd("/").timeout(Duration::from_secs(30)).short_lived();
        match Launcher::guarded(guard).run(command).await {
            Ok(finished) if finished.outcome.is_success() => Ok(()),
            Ok(finished) => Err(format!("a trial {}", finished.outcome)),
            Err(LaunchError::Guard(cause)) => Err(cause.to_string()),
            Err(other) => Err(other.to_string()),
        }
    }
}

/// The paths that some children may not write, or not read.
#[derive(Debug)]
pub struct Guard {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has the means"))]
    means: GuardMeans,
    rules: Vec<(PathBuf, Access)>,
    /// Stands in for a temporary folder in which Landlock would allow no new file.
    #[cfg(target_os = "linux")]
    temporary: std::sync::OnceLock<io::Result<crate::scratch::Scratch>>,
}

impl Guard {
    pub fn new(means: GuardMeans) -> Self {
        Self {
            means,
            rules: Vec::new(),
            #[cfg(target_os = "linux")]
            temporary: std::sync::OnceLock::new(),
        }
    }

    /// Holds for all below `path` that has no rule of its own, except that nothing opens what lies in a hidden folder.
    pub fn set(&mut self, path: &Path, access: Access) {
        self.rules.push((paths::resolve(path).unwrap_or_else(|_| path.to_owned()), access));
    }

    /// Has `process` enter the guard just before its program starts in `folder`.
    #[cfg(target_os = "linux")]
    pub(super) fn impose(&self, process: &mut tokio::process::Command, folder: Option<&Path>) -> io::Result<()> {
        let rules = arrange(self.rules.iter().filter(|(path, _)| path.exists()).cloned().collect());
        match self.means {
            GuardMeans::Namespace => namespace::impose(process, &rules, folder),
            GuardMeans::Landlock => {
                self.give_temporary_folder(process, &rules);
                landlock::impose(process, &rules)
            }
        }
        .map_err(own_error)
    }

    #[cfg(target_os = "linux")]
    fn give_temporary_folder(&self, process: &mut tokio::process::Command, rules: &[(PathBuf, Access)]) {
        let has_own = process.as_std().get_envs().any(|(name, _)| name == "TMPDIR");
        let is_above_a_rule = |folder: PathBuf| rules.iter().any(|(path, _)| path.starts_with(&folder));
        if !has_own
            && paths::resolve(&std::env::temp_dir()).is_ok_and(is_above_a_rule)
            && let Ok(folder) = self.temporary.get_or_init(crate::scratch::Scratch::new)
        {
            process.env("TMPDIR", folder.path());
        }
    }
}

#[cfg(target_os = "linux")]
fn own_error(error: io::Error) -> io::Error {
    io::Error::from_raw_os_error(OWN_ERRORS + error.raw_os_error().unwrap_or(libc::EINVAL))
}

/// Why the guard could not be set, if that is why a child did not start.
pub(super) fn cause_of(error: &io::Error) -> Option<io::Error> {
    let number = error.raw_os_error().filter(|number| cfg!(target_os = "linux") && *number > OWN_ERRORS)?;
    Some(io::Error::from_raw_os_error(number - OWN_ERRORS))
}

/// The rules that change anything, each after those around it. Of two for one path, the stricter holds.
#[cfg(any(target_os = "linux", test))]
fn arrange(mut rules: Vec<(PathBuf, Access)>) -> Vec<(PathBuf, Access)> {
    rules.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.cmp(&one.1)));
    rules.dedup_by(|later, first| later.0 == first.0);
    let mut arranged: Vec<(PathBuf, Access)> = Vec::new();
    for (path, access) in rules {
        let around = arranged.iter().rfind(|(outer, _)| path.starts_with(outer)).map_or(Access::Write, |rule| rule.1);
        if around != access && around != Access::Hidden {
            arranged.push((path, access));
        }
    }
    arranged
}

#[cfg(test)]
mod tests {
    use super::Access::{Hidden, Read, Write};
    use super::*;

    #[test]
    fn only_rules_that_change_something_are_kept() {
        let rules = |list: &[(&str, Access)]| list.iter().map(|(path, it)| (PathBuf::from(path), *it)).collect();
        let needed = [("/app", Read), ("/app/cache", Write), ("/app/runs", Hidden)];
        let needless = [("/work", Write), ("/app/.git", Read), ("/app/runs/a", Write), ("/app", Write)];
        assert_eq!(arrange(rules(&[&needless[..], &needed].concat())), rules(&needed));
    }
}
