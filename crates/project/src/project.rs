//! Finds the project that a command is about, and reads its settings.

use std::path::{Path, PathBuf};

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Place, Problem, text};
use elenchos_contract::Source;

use crate::detect::checks;
use crate::settings::Layers;
use crate::{CommandLine, Settings};

/// Holds the local settings and the runs.
pub(crate) const LOCAL_FOLDER: &str = ".elenchos";
/// Shared through git.
pub const TEAM_SETTINGS: &str = "elenchos.json";
/// Kept out of git; wins over the team's.
pub const LOCAL_SETTINGS: &str = ".elenchos/config.json";

#[derive(Debug, Clone)]
pub struct Project {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    /// The top of the checkout that holds the root, if there is one.
    pub git_root: Option<PathBuf>,
    /// The strongest settings file that was read; with none, where `init` would write one.
    pub config_path: PathBuf,
    /// The settings files that were read, weakest first.
    pub sources: Vec<Source>,
    pub settings: Settings,
}

impl Project {
    /// `verification.checks`, or else those that its files suggest.
    pub fn checks(&self) -> Vec<CommandLine> {
        let detected = || checks::commands(&self.root).iter().flat_map(|it| CommandLine::parse(it)).collect();
        self.settings.verification.checks.clone().unwrap_or_else(detected)
    }

    /// `repo` stands in for the working directory, and `config` for both settings files. Needs no settings or git.
    pub fn locate(cwd: &Path, repo: Option<&Path>, config: Option<&Path>) -> Result<Self, Problem> {
        let start = folder(&repo.map_or_else(|| cwd.to_owned(), |repo| cwd.join(repo)))?;
        let home = Self::root_from(&start);
        let files: Vec<PathBuf> = match config {
            Some(config) if cwd.join(config).exists() => vec![cwd.join(config)],
            Some(config) => vec![start.join(config)],
            None => settings_in(&home).collect(),
        };
        let mut layers = Layers::default();
        let mut sources = Vec::new();
        for path in files {
            let file = text::read(&path, "settings file")?;
            tracing::debug!("reading the settings in {}", path.display());
            layers.add(&file.text, &path)?;
            if config.is_some() || !path.ends_with(LOCAL_SETTINGS) {
                layers.drop_consent();
            }
            sources.push(Source { path: path.canonical().unwrap_or(path), sha256: file.sha256 });
        }
        let settings = layers.finish()?;
        let config_path = sources.last().map_or_else(|| home.join(LOCAL_SETTINGS), |source| source.path.clone());
        let root = match &settings.repository {
            Some(repository) => folder(&home.join(repository)).map_err(|problem| {
                Problem { hint: "correct `repository` in the settings".into(), ..problem }.at(Place::file(&config_path))
            })?,
            None => home,
        };
        Ok(Self { git_root: git_root(&root).map(Path::to_owned), root, config_path, sources, settings })
    }

    /// The nearest folder upwards that has settings, else the git root, else `start`. Settings above the git root
    /// belong to some other project.
    pub fn root_from(start: &Path) -> PathBuf {
        let git_root = git_root(start);
        let mut folders = start.ancestors().take_while(|folder| git_root.is_none_or(|top| folder.starts_with(top)));
        folders.find(|folder| settings_in(folder).next().is_some()).or(git_root).unwrap_or(start).to_owned()
    }

    /// `.elenchos/runs`, which may not exist yet.
    pub fn runs_folder(&self) -> PathBuf {
        self.root.join(LOCAL_FOLDER).join("runs")
    }
}

fn settings_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    [TEAM_SETTINGS, LOCAL_SETTINGS].into_iter().map(|name| folder.join(name)).filter(|path| path.exists())
}

pub(crate) fn git_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists())
}

pub(crate) fn folder(path: &Path) -> Result<PathBuf, Problem> {
    path.canonical().ok().filter(|path| path.is_dir()).ok_or_else(|| {
        let message = format!("there is no folder at {}", path.display());
        Problem::new(Code::FolderNotFound, message, "give `--repo` the folder of the project")
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_root_is_the_nearest_settings_then_git_then_the_start() {
        let temp = tempfile::tempdir().unwrap();
        let top = temp.path().canonical().unwrap();
        let deep = top.join("repo/web/src");
        fs::create_dir_all(&deep).unwrap();
        let root = || Project::locate(&top, Some(Path::new("repo/web/src")), None).unwrap().root;
        assert_eq!(root(), deep);
        fs::write(top.join(TEAM_SETTINGS), "{}").unwrap();
        assert_eq!(root(), top);
        fs::create_dir(top.join("repo/.git")).unwrap();
        assert_eq!(root(), top.join("repo"));
        fs::write(top.join("repo/web").join(TEAM_SETTINGS), "{}").unwrap();
        assert_eq!(root(), top.join("repo/web"));
    }
}
