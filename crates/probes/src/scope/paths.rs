//! The files and folders that a session may read.

use std::path::{Component, Path, PathBuf, Prefix};

use elenchos_base::paths::{data_folder, resolve};
use elenchos_base::{Code, Problem};

#[derive(Debug, Clone)]
pub struct PathScope {
    workspace: PathBuf,
    home: Option<PathBuf>,
    data: Option<PathBuf>,
    /// Canonical as they were at the grant, so that a link put in the place of one leads out of scope.
    granted: Vec<PathBuf>,
}

impl PathScope {
    /// Relative paths start at the workspace. None has to exist yet.
    pub fn grant(workspace: &Path, paths: &[String]) -> Result<Self, Problem> {
        Self::grant_for_user(workspace, paths, dirs::home_dir(), data_folder())
    }

    fn grant_for_user(
        workspace: &Path,
        paths: &[String],
        home: Option<PathBuf>,
        data: Option<PathBuf>,
    ) -> Result<Self, Problem> {
        let workspace = resolve(workspace).map_err(|error| {
            Problem::new(Code::ScopeRefused, format!("the workspace cannot be found: {error}"), "check its path")
        })?;
        let [home, data] = [home, data].map(|folder| resolve(&folder?).ok());
        let mut scope = Self { workspace, home, data, granted: Vec::new() };
        for written in paths {
            let path = scope.grantable(written).map_err(|why| {
                let hint = "name the files or folders that the application writes, such as `data` or `data/app.db`";
                Problem::new(Code::ScopeRefused, format!("the scope path \"{written}\" {why}"), hint)
            })?;
            if !scope.granted.contains(&path) {
                scope.granted.push(path);
            }
        }
        Ok(scope)
    }

    fn grantable(&self, written: &str) -> Result<PathBuf, &'static str> {
        if written.trim_start_matches(r"\\?\").contains(['*', '?']) {
            return Err("has a wildcard");
        }
        let path = self.locate(Path::new(written.trim())).ok_or("cannot be followed to its end")?;
        if path.parent().is_none() {
            Err("is the root of a drive")
        } else if self.home.as_ref().is_some_and(|home| home.starts_with(&path)) {
            Err("is the home folder or lies above it")
        } else if self.workspace.starts_with(&path) {
            Err("is the workspace's root or lies above it")
        } else {
            self.reserved(&path).map_or(Ok(path), Err)
        }
    }

    /// Where `path` leads at this moment, if that is in scope. Use the answer, not `path`.
    pub fn admit(&self, path: &Path) -> Result<PathBuf, Problem> {
        let refuse = |why: &str| {
            let shown = path.strip_prefix(&self.workspace).unwrap_or(path).display();
            let hint = "begin a session whose `scope_paths` hold it; a link counts as the place that it leads to";
            Problem::new(Code::OutOfScope, format!("\"{shown}\" {why}"), hint)
        };
        let is_granted = |real: &PathBuf| self.granted.iter().any(|granted| real.starts_with(granted));
        let real = self.locate(path).filter(is_granted).ok_or_else(|| refuse("is outside the session's scope"))?;
        self.reserved(&real).map_or(Ok(real), |why| Err(refuse(why)))
    }

    /// Absolute and canonical.
    pub fn granted(&self) -> &[PathBuf] {
        &self.granted
    }

    fn locate(&self, path: &Path) -> Option<PathBuf> {
        if path.as_os_str().as_encoded_bytes().contains(&0) {
            return None;
        }
        let whole = match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => self.workspace.join(path),
        };
        // Merely to resolve a share's path would log in to its host, and a share can be a second name for any folder.
        let is_share = |path: &Path| matches!(path.components().next(), Some(Component::Prefix(it)) if !matches!(it.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_)));
        if is_share(&whole) && whole.components().next() != self.workspace.components().next() {
            return None;
        }
        resolve(&whole).ok()
    }

    /// Why no scope can hold this place, whatever lies around it.
    fn reserved(&self, path: &Path) -> Option<&'static str> {
        // Worktrees may be kept in the data folder, and are the project's files.
        let in_worktree = self.data.as_ref().and_then(|data| path.strip_prefix(data.join("workspaces")).ok());
        let is_data = in_worktree.is_none() && self.data.as_ref().is_some_and(|data| path.starts_with(data));
        if is_data || in_worktree.unwrap_or(path).iter().any(|name| name.eq_ignore_ascii_case(".elenchos")) {
            return Some("is among Elenchos's own files");
        }
        path.starts_with("/proc").then_some("would show the memory and environment of processes")
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use elenchos_base::paths::Canonical;

    use super::*;

    struct Machine {
        root: PathBuf,
        workspace: PathBuf,
        _folder: tempfile::TempDir,
    }

    impl Machine {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path().canonical().unwrap();
            let workspace = root.join("code/shop");
            fs::create_dir_all(workspace.join("data")).unwrap();
            Self { root, workspace, _folder: folder }
        }

        fn grant(&self, path: &str) -> Result<PathScope, Problem> {
            let (home, data) = (self.root.join("users/me"), self.root.join("users/me/share/elenchos"));
            PathScope::grant_for_user(&self.workspace, &[path.to_owned()], Some(home), Some(data))
        }
    }

    #[test]
    fn what_is_too_wide_or_our_own_is_not_granted() {
        let machine = Machine::new();
        symlink("..", machine.workspace.join("up")).unwrap();
        let wide = ["/", "", ".", "..", "data/..", "new/..", "up", "~", "~/", "../../users", "data/*", "a?.db", "a\0"];
        let own = [".elenchos", "web/.Elenchos/runs", "~/share/elenchos", "~/share/elenchos/http-auth.json", "/proc/1"];
        for path in wide.into_iter().chain(own) {
            assert_eq!(machine.grant(path).unwrap_err().code, Code::ScopeRefused, "{path}");
        }
        for path in ["data", "not/yet.db", "pages/[id]", "../other", "~/share/elenchos/workspaces/one/data"] {
            assert!(machine.grant(path).is_ok(), "{path}");
        }
    }

    #[test]
    fn neither_dots_nor_links_lead_out() {
        let machine = Machine::new();
        let (scope, data) = (machine.grant("data").unwrap(), machine.workspace.join("data"));
        symlink("..", data.join("up")).unwrap();
        symlink("../missing", data.join("dangling")).unwrap();
        symlink("loop", data.join("loop")).unwrap();
        for inside in ["data/a", "data/new/../a", "data/up/data/a"] {
            assert_eq!(scope.admit(Path::new(inside)).unwrap(), data.join("a"));
        }
        for outside in ["data2", "data/../a", "data/up/a", "data/dangling", "data/loop", "data/.elenchos/a"] {
            assert_eq!(scope.admit(Path::new(outside)).unwrap_err().code, Code::OutOfScope, "{outside}");
        }
        assert_eq!(
            scope.admit(&machine.workspace.join("a")).unwrap_err().message,
            "\"a\" is outside the session's scope"
        );
    }

    #[test]
    fn a_granted_path_that_becomes_a_link_is_out_of_scope() {
        let machine = Machine::new();
        let scope = machine.grant("out").unwrap();
        assert!(scope.admit(Path::new("out/a")).is_ok());
        symlink("data", machine.workspace.join("out")).unwrap();
        assert!(scope.admit(Path::new("out/a")).is_err());
    }

    #[test]
    fn a_folder_above_the_data_folder_does_not_open_it() {
        let scope = Machine::new().grant("~/share").unwrap();
        assert!(scope.admit(Path::new("~/share/shop/app.db")).is_ok());
        assert!(scope.admit(Path::new("~/share/elenchos/http-auth.json")).is_err());
    }
}
