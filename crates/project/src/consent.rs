//! Whose word the `mcp` settings are. A repository that was cloned must not consent for the user.

use std::path::Path;

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;
use elenchos_host::git::{Git, GitError};

use crate::project::{LOCAL_FOLDER, git_root};
use crate::{LOCAL_SETTINGS, McpSettings, Project};

impl Project {
    /// What the local settings of the project around `start` allow. Fails if they may have come with the repository.
    pub async fn mcp_grants(launcher: &Launcher, start: &Path) -> Result<McpSettings, Problem> {
        let grants = Self::locate(start, None, None)?.settings.mcp;
        let home = Self::root_from(&crate::project::folder(start)?);
        if grants == McpSettings::default() || git_root(&home).is_none() {
            return Ok(grants);
        }
        let (reason, hint) = match is_tracked(launcher, &home).await {
            Ok(false) => return Ok(grants),
            Ok(true) => ("git tracks that file".into(), format!("untrack it: `git rm --cached {LOCAL_SETTINGS}`")),
            Err(error) => (format!("git cannot say whether it tracks that file: {error}"), "fix git".into()),
        };
        let message = format!("the `mcp` settings in {LOCAL_SETTINGS} do not count, since {reason}");
        Err(Problem::new(Code::ConsentRequired, message, hint))
    }
}

/// The folder may itself be a tracked link or a submodule, and the file system may ignore case.
async fn is_tracked(launcher: &Launcher, home: &Path) -> Result<bool, GitError> {
    let git = Git::new(launcher, home).with_env("GIT_LITERAL_PATHSPECS", "0");
    let tracked = git.call(["ls-files", "-z", "--", &format!(":(icase){LOCAL_FOLDER}")]).paths().await?;
    Ok(tracked
        .iter()
        .any(|path| [LOCAL_FOLDER, LOCAL_SETTINGS].iter().any(|it| path.as_os_str().eq_ignore_ascii_case(it))))
}
