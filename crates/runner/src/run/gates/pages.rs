//! The last gate: starts the application with and without the change, and has it explored.

use std::path::{Path, PathBuf};

use elenchos_base::{Problem, text};
use elenchos_contract::TestFile;
use elenchos_evidence::{Event, FindingKind, PageComparison, PageFinding, RunEvent, RunKind, Trial, TrialResult};
use elenchos_project::{Route, routes_in};
use elenchos_verifier::{ChangedFile, Exploration, ExploreOptions};

use super::Baseline;
use super::trials::{EXTERNAL, Trials, record};
use crate::run::is_start_failure;
use crate::run::side_worktree::{SideWorktree, Stage, first_line};
use crate::workspace::Snapshot;

/// Within the folder of an attempt's gates.
pub(in crate::run) const FOLDER: &str = "pages";
const MOST_CHANGED_FILES: usize = 200;
const LARGEST_CHANGED_FILE: u64 = 200_000;

/// Why the pages were not compared.
enum Lack {
    /// These files do not start.
    Start(Trial, Problem),
    Other(String),
}

impl From<Problem> for Lack {
    fn from(problem: Problem) -> Self {
        Self::Other(first_line(&problem))
    }
}

impl Trials<'_> {
    pub async fn compare_pages(&self, side: &mut SideWorktree<'_>) -> Result<(), Problem> {
        let Some(options) = self.planned.pages.and(self.runner.exploring) else { return Ok(()) };
        let compared = match (self.reason_to_skip()?, self.baseline.snapshot()) {
            (None, Some(base)) => Box::pin(self.compare(side, base, options)).await,
            (reason, _) => Err(Lack::Other(reason.unwrap_or(Baseline::WHY_UNKNOWN).to_owned())),
        };
        self.runner.go_on()?;
        let reason = match compared {
            Ok(comparison) => {
                self.journal.record(Event::Run(RunEvent::PagesCompared { comparison }));
                return Ok(());
            }
            Err(Lack::Start(Trial::Baseline, problem)) => format!("the base does not start: {}", first_line(&problem)),
            Err(Lack::Start(_, problem)) => first_line(&problem),
            Err(Lack::Other(reason)) => reason,
        };
        self.skip_pages(&reason);
        Ok(())
    }

    pub fn skip_pages(&self, reason: &str) {
        let reason = reason.to_owned();
        // A task has its own test to stand on, and `check` has nothing else.
        let found = if self.kind == RunKind::Check {
            TrialResult::Unavailable { reason }
        } else {
            TrialResult::NotRun { reason }
        };
        if let Some(item) = self.planned.pages {
            record(&self.journal, item, Trial::First, found);
        }
    }

    fn reason_to_skip(&self) -> Result<Option<&'static str>, Problem> {
        Ok(match () {
            () if self.runner.project.settings.application.is_external() => Some(EXTERNAL),
            () if matches!(self.baseline, Baseline::Empty) => Some("there is no commit to compare with"),
            () if self.kind == RunKind::Check => None,
            () if self.planned.plan.baseline.is_same => Some("the baseline has these very files"),
            () if self.tally()?.gates().is_some_and(|gates| gates.has_obstacle()) => {
                Some("an earlier gate did not pass")
            }
            () => None,
        })
    }

    async fn compare(
        &self,
        side: &mut SideWorktree<'_>,
        base: &Snapshot,
        options: ExploreOptions,
    ) -> Result<PageComparison, Lack> {
        let mut stage = match self.start(side, Trial::First).await {
            Err(Lack::Start(..)) => return self.confirm_failure_to_start(side).await,
            started => started?,
        };
        let explored = async {
            let mut exploration = self.exploration(side, &stage.env.folder, base, options).await?;
            let routes = routes_of(side, &stage.env.folder, &self.change).await?;
            exploration.explore_change(&mut stage.env, &routes).await.map_err(Lack::Other).map(|()| exploration)
        };
        let explored = explored.await;
        let mut exploration = stop(side, stage, explored).await?;

        let mut stage = self.start(side, Trial::Baseline).await?;
        let routes = routes_of(side, &stage.env.folder, base).await.unwrap_or_default();
        let followed = exploration.follow_on_base(&mut stage.env, &routes).await.map_err(Lack::Other);
        stop(side, stage, followed).await?;

        if exploration.needs_replay() {
            let mut stage = self.start(side, Trial::Second).await?;
            let replayed = exploration.replay_change(&mut stage.env).await.map_err(Lack::Other);
            stop(side, stage, replayed).await?;
        }
        exploration.require_comparison().map_err(Lack::Other)?;
        let folder = self.folder.join(FOLDER);
        exploration
            .conclude(&self.journal, &folder)
            .map_err(|error| elenchos_evidence::storage_problem(&folder, error).into())
    }

    /// It is the change's fault if the base starts, and the change then fails again.
    async fn confirm_failure_to_start(&self, side: &mut SideWorktree<'_>) -> Result<PageComparison, Lack> {
        let stage = self.start(side, Trial::Baseline).await?;
        stop(side, stage, Ok(())).await?;
        match self.start(side, Trial::Second).await {
            Err(Lack::Start(_, problem)) => {
                let finding = PageFinding::of_application(FindingKind::Start, problem.message);
                Ok(PageComparison { findings: vec![finding], ..PageComparison::default() })
            }
            started => {
                stop(side, started?, Err(Lack::Other("the application does not start reliably".to_owned()))).await
            }
        }
    }

    async fn start(&self, side: &mut SideWorktree<'_>, trial: Trial) -> Result<Stage, Lack> {
        self.runner.go_on()?;
        self.journal.record(Event::Run(RunEvent::ExploringStarted { trial }));
        let (mut stage, mut started) = self.stage(side, trial, FOLDER).await?;
        if started.is_ok() {
            stage.env = stage.env.recording_to(&stage.env.journal);
            started = stage
                .env
                .start(Some(self.runner.project.settings.application.clone()), &[])
                .await
                .map_err(Problem::from);
        }
        let Err(problem) = started else { return Ok(stage) };
        side.clear(stage).await;
        Err(if is_start_failure(&problem.code) { Lack::Start(trial, problem) } else { problem.into() })
    }

    /// The changed files are in `root`.
    async fn exploration(
        &self,
        side: &SideWorktree<'_>,
        root: &Path,
        base: &Snapshot,
        options: ExploreOptions,
    ) -> Result<Exploration, Problem> {
        let changes = side.checkout.history().changes(&base.tree, &self.change.tree).await?;
        let changed = |path: PathBuf| {
            let read = text::read_up_to(LARGEST_CHANGED_FILE, &root.join(&path), "file");
            ChangedFile { path, text: read.map(|file| file.text).unwrap_or_default() }
        };
        let paths = in_project(side, changes.into_iter().map(|change| change.path));
        let changed = paths.into_iter().take(MOST_CHANGED_FILES).map(changed).collect();
        let inputs = self.planned.own.iter().chain(&self.planned.others).map(|test| &test.input);
        let tests: Vec<&TestFile> =
            inputs.filter(|input| !input.is_hidden()).filter_map(|input| input.file()).collect();
        let allowed_errors = &self.runner.project.settings.verification.allowed_errors;
        let mut exploration = Exploration::new(options, changed, (self.runner.setup, &tests), allowed_errors);
        exploration.defer_to(&self.runner.contract.test);
        Ok(exploration)
    }
}

/// Ends the application, and hands on the `result` of the work on it, unless a stranger has answered in its place.
async fn stop<T>(side: &mut SideWorktree<'_>, stage: Stage, result: Result<T, Lack>) -> Result<T, Lack> {
    let finished = stage.env.finish().await;
    side.clear(stage).await;
    finished.map_err(Problem::from)?;
    result
}

/// The files of `snapshot` are in `root`.
async fn routes_of(side: &SideWorktree<'_>, root: &Path, snapshot: &Snapshot) -> Result<Vec<Route>, Problem> {
    let listing = side.checkout.history().listing(&snapshot.tree).await?;
    Ok(routes_in(root, &in_project(side, listing.files())))
}

fn in_project(side: &SideWorktree<'_>, paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.filter_map(|path| Some(path.strip_prefix(&side.checkout.project).ok()?.to_owned())).collect()
}
