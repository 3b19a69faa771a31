//! `elenchos test --watch`: a round of tests after each save.

use std::collections::BTreeSet;
use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use elenchos_base::paths::{create_private_folder, resolve};
use elenchos_base::{Code, Problem};
use elenchos_host::watch::{FileWatch, WatchError};
use elenchos_project::{Globs, LOCAL_SETTINGS, Project};
use elenchos_report::style::{FAINT, paint, plain, short_path};
use elenchos_verifier::{Echoes, Reaction, Rerun, Standby, SuiteResult};
use tokio::sync::mpsc;

use super::output::Output;
use super::{Args, load_suite, places, warn_of_reset};
use crate::context::Context;
use crate::exit::Exit;

/// Left out even where nothing says to ignore them.
const SKIPPED: &[&str] = &[".git", ".elenchos", "node_modules", ".venv", "venv", "__pycache__"];
/// Git ignores these, and yet they change what the application does.
const ENV_FILES: [&str; 4] = [".env", ".env.local", ".env.development", ".env.test"];

type Changed = BTreeSet<PathBuf>;

/// Why a round is run.
enum Cause {
    Asked,
    Changed(Changed),
}

struct Watching<'a> {
    args: &'a Args,
    context: &'a Context,
    root: PathBuf,
    /// `application.writes`, as last read.
    writes: Globs,
    files: FileWatch,
    /// A message for each press of Enter.
    presses: mpsc::UnboundedReceiver<()>,
    echoes: Echoes,
    standby: Standby,
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let project = context.project(args.config.as_deref())?;
    // A mistake on the command line cannot be fixed by saving a file.
    load_suite(args, context, &project)?;
    warn_of_reset(args, context, &project);
    let context = &Context { console: context.console.with_json_lines(), ..context.clone() };
    let mut watching = Watching {
        args,
        context,
        files: watch_files(args, context, &project).map_err(unwatchable)?,
        root: project.root,
        writes: project.settings.application.writes,
        presses: presses_of_enter(),
        echoes: Echoes::default(),
        standby: Standby::default(),
    };
    let result = watching.go_on().await;
    watching.standby.close().await;
    result.map(|()| Exit::Interrupted)
}

impl Watching<'_> {
    async fn go_on(&mut self) -> Result<(), Problem> {
        let mut cause = Cause::Asked;
        loop {
            let has_run = self.round(&cause).await?;
            match self.next_cause(has_run).await.map_err(unwatchable)? {
                Some(next) => cause = next,
                None => return Ok(()),
            }
        }
    }

    /// Returns whether there was anything to run. All is read anew, since the settings may be what was saved.
    async fn round(&mut self, cause: &Cause) -> Result<bool, Problem> {
        let Self { args, context, .. } = *self;
        let project = context.project(args.config.as_deref());
        let mut suite = project.as_ref().map_err(Problem::clone).and_then(|it| load_suite(args, context, it));
        match (cause, &mut suite) {
            (Cause::Changed(changed), Ok(suite)) => match Rerun::after(changed, suite.setup.as_ref(), &suite.tests) {
                Rerun::Tests(chosen) if chosen.is_empty() => return Ok(false),
                Rerun::Tests(chosen) => suite.tests = chosen.into_iter().map(|at| suite.tests[at].clone()).collect(),
                Rerun::All => self.standby.end_application().await,
            },
            _ => self.standby.end_application().await,
        }
        if let Cause::Changed(changed) = cause {
            context.console.progress(&format!("\n{} changed", self.name(changed)));
        }
        let output = Output::begin(context, args.ndjson, args.junit.as_deref())?;
        let result: Result<SuiteResult, Problem> = match suite {
            Ok(suite) => self.standby.run(suite, |journal, command| output.watch(journal, command)).await,
            Err(problem) => Err(problem),
        };
        output.finish(result).err().iter().for_each(|problem| context.console.problem(problem));
        Ok(true)
    }

    /// `None` once the user has had enough.
    async fn next_cause(&mut self, has_run: bool) -> Result<Option<Cause>, WatchError> {
        let Self { args, context, .. } = *self;
        let mut meanwhile = Changed::new();
        if has_run && !context.cancel.is_cancelled() {
            if let Ok(project) = context.project(args.config.as_deref())
                && let Ok(suite) = load_suite(args, context, &project)
            {
                self.writes = project.settings.application.writes.clone();
                self.standby.prepare(suite).await;
            }
            meanwhile = self.files.so_far().await.map(|changed| self.without_outputs(changed))?;
        }
        if context.cancel.is_cancelled() {
            return Ok(None);
        }
        if !meanwhile.is_empty() {
            if self.echoes.judge(&meanwhile) == Reaction::Run {
                return Ok(Some(Cause::Changed(meanwhile)));
            }
            let name = self.name(&meanwhile);
            self.say(&format!(
                "{name} changed too. If the application writes that, list it under `application.writes`"
            ));
        }
        if has_run {
            let enter = if stdin().is_terminal() { "Enter runs all tests, and " } else { "" };
            self.say(&format!("Waiting for a file to be saved. {enter}Ctrl-C ends."));
        }
        loop {
            let changed = tokio::select! {
                () = context.cancel.cancelled() => return Ok(None),
                Some(()) = self.presses.recv() => return Ok(Some(Cause::Asked)),
                changed = self.files.next() => self.without_outputs(changed?),
            };
            if !changed.is_empty() {
                self.echoes.note_saved(&changed);
                return Ok(Some(Cause::Changed(changed)));
            }
        }
    }

    fn without_outputs(&self, mut changed: Changed) -> Changed {
        let junit = self.args.junit.as_ref().and_then(|file| resolve(&self.context.cwd.join(file)).ok());
        let is_written =
            |file: &Path| file.strip_prefix(&self.root).is_ok_and(|it| self.writes.matches(Path::new(""), it));
        changed.retain(|file| Some(file) != junit.as_ref() && !is_written(file));
        changed
    }

    fn name(&self, changed: &Changed) -> String {
        let first = changed.first().map(|file| plain(short_path(file, &self.context.cwd).display()).to_string());
        match changed.len() {
            0 | 1 => first.unwrap_or_default(),
            count => format!("{} and {} more", first.unwrap_or_default(), count - 1),
        }
    }

    fn say(&self, text: &str) {
        self.context.console.progress(&paint(FAINT, text));
    }
}

fn watch_files(args: &Args, context: &Context, project: &Project) -> Result<FileWatch, WatchError> {
    let folders = places(args, context).into_iter().filter_map(|place| resolve(&place).ok());
    let folders =
        folders.filter_map(|place| if place.is_dir() { Some(place) } else { place.parent().map(Path::to_owned) });
    // Tests that were named are watched even where git ignores them.
    let roots: BTreeSet<PathBuf> = folders.chain([project.root.clone()]).collect();
    let local = project.root.join(LOCAL_SETTINGS);
    local.parent().map_or(Ok(()), create_private_folder).map_err(WatchError::io)?;
    let settings = project.sources.iter().map(|source| source.path.clone()).chain([local]);
    let pinned = settings.chain(ENV_FILES.map(|name| project.root.join(name))).filter_map(|file| resolve(&file).ok());
    FileWatch::new(roots.into_iter().collect(), SKIPPED, pinned.collect())
}

/// On a thread of its own, since the runtime would wait for a blocked read when it shuts down.
fn presses_of_enter() -> mpsc::UnboundedReceiver<()> {
    let (sender, presses) = mpsc::unbounded_channel();
    if stdin().is_terminal() {
        std::thread::spawn(move || stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(())));
    }
    presses
}

fn unwatchable(error: WatchError) -> Problem {
    let hint = "list large folders in .gitignore; on Linux, `sysctl fs.inotify.max_user_watches` is the limit";
    Problem::new(Code::WatchFailed, format!("the project's files cannot be watched: {error}"), hint)
}
