//! Where Kane is, and how it is called. It is never fetched: `npx` would run whatever version the registry has today.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_host::{Command, Finished, Launcher};
use serde::Serialize;

const NAME: &str = "kane-cli";
pub const INSTALL_HINT: &str = "run `npm install -g @testmuai/kane-cli`, then `kane-cli login`";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Config,
    Environment,
    GlobalPackage,
    Path,
    ProjectPackage,
}

#[derive(Debug, Clone)]
pub struct Kane {
    launcher: Launcher,
    pub program: PathBuf,
    pub source: Source,
    folder: PathBuf,
    env: BTreeMap<String, String>,
}

impl Kane {
    /// `folder` is where it will run. A path that the user named is never passed over for another copy.
    pub fn find(
        launcher: &Launcher,
        configured: Option<&str>,
        folder: &Path,
        env: &BTreeMap<String, String>,
    ) -> Result<Self, Problem> {
        let from_environment = env::var_os("KANE_CLI_PATH").filter(|path| !path.is_empty());
        let named = configured.map(|path| (OsString::from(path), Source::Config, "verification.command"));
        let (program, source) = match named.or(from_environment.map(|it| (it, Source::Environment, "KANE_CLI_PATH"))) {
            Some((path, source, setting)) => {
                let program = runnable(Path::new(&path), folder).ok_or_else(|| {
                    let message = format!("`{}`, which {setting} names as Kane, is not a program", path.display());
                    Problem::new(Code::KaneNotFound, message, format!("correct {setting}, or unset it"))
                })?;
                (program, source)
            }
            None => installed(folder)
                .ok_or_else(|| Problem::new(Code::KaneNotFound, "Kane is not installed", INSTALL_HINT))?,
        };
        Ok(Self { launcher: launcher.clone(), program, source, folder: folder.into(), env: env.clone() })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The whole command line for `args`.
    pub fn words(&self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Vec<OsString> {
        let node = is_script(&self.program).then(|| OsString::from("node"));
        node.into_iter().chain([self.program.clone().into()]).chain(args.into_iter().map(Into::into)).collect()
    }

    pub fn command(&self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Command {
        Command::new(self.words(args)).cwd(&self.folder).envs(&self.env).env("KANE_CLI_USER_AGENT", "elenchos")
    }

    pub async fn run(&self, command: Command) -> Result<Finished, Problem> {
        self.launcher.run(command).await.map_err(|error| {
            Problem::new(Code::KaneFailed, format!("Kane cannot be run: {error}"), "run `elenchos doctor`")
        })
    }
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["js", "cjs", "mjs"].iter().any(|known| extension == *known))
}

fn runnable(path: &Path, folder: &Path) -> Option<PathBuf> {
    let script = Some(folder.join(path)).filter(|path| is_script(path) && path.is_file());
    script.or_else(|| which::which_in(path, env::var_os("PATH"), folder).ok())
}

fn installed(folder: &Path) -> Option<(PathBuf, Source)> {
    let configured = ["npm_config_prefix", "NPM_CONFIG_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let of_node = which::which("node").ok().and_then(|node| Some(node.parent()?.parent()?.to_owned()));
    let global = configured.chain(of_node).map(|prefix| (prefix.join("bin").join(NAME), Source::GlobalPackage));
    let others = [(NAME.into(), Source::Path), (folder.join("node_modules/.bin").join(NAME), Source::ProjectPackage)];
    global.chain(others).find_map(|(path, source)| Some((runnable(&path, folder)?, source)))
}
