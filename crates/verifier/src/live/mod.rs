//! A session that an agent keeps open and drives one call at a time.
//!
//! Sentences go through the same [`Session`] as those of a test. Every method writes what it saw to the journal before
//! it returns it. An `Err` is a refusal: nothing was done.

mod criterion;
mod explore;
mod export;
mod launch;
mod merged_log;
mod observe;
mod pool;
mod reading;
mod repair;
mod sentences;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_contract::TestTarget;
use elenchos_contract::sentence::Sentence;
use elenchos_evidence::{Event, Happening, Journal, Outcome, SessionEvent, Stamp, storage_problem};
use elenchos_host::Launcher;
use elenchos_project::{ApplicationSettings, CommandLine, Isolation, Project};
use elenchos_ui::Refs;
pub use explore::{RefAction, Sight};
pub use launch::{Launch, LaunchPlan, Receipt, TargetKind};
use merged_log::MergedLog;
pub use observe::Observation;
pub use pool::Pool;
pub use sentences::{Acted, ActionStatus, Checked, Tried};
use tokio_util::sync::CancellationToken;
use watch::Watch;

use crate::session::{Baseline, Session, SessionPlan};
use crate::{Application, Bounds, TestEnvironment, TestOptions, Verifier};

pub struct Live {
    /// The session's environment has the workspace as its folder, and the target as its application. Its launcher
    /// is made once, from the settings that the session began with.
    session: Session,
    bounds: Arc<Bounds>,
    project: Project,
    /// Whether the target, if there is one, is just what the user's settings describe.
    is_configured: bool,
    pool: Pool,
    watch: Watch,
    refs: Refs,
    /// What has been done and checked since the last launch, for a test that replays it.
    script: Vec<Sentence>,
    /// The most that a wait in the script was allowed.
    longest_wait: Duration,
    log: MergedLog,
    /// What the files were when a check last did not hold, until they are seen to have changed.
    sources_at_failure: Option<u64>,
    /// Numbers the folders of launches and criteria.
    folders: usize,
}

/// The bounds decide which addresses may be used, and only a launch gives one to start at.
fn agent_verifier(launcher: &Launcher, project: &Project, reset: Option<CommandLine>) -> Verifier {
    let mut options = TestOptions::from(&project.settings);
    options.application = ApplicationSettings { url: None, allow_remote_url: true, reset, ..options.application };
    Verifier::builtin(launcher, options)
}

async fn begin_session(env: TestEnvironment, target: TestTarget, bounds: &Bounds) -> Result<Session, Problem> {
    let unable = |why: String| Problem::new(Code::VerifierError, why, "see whether `elenchos doctor` finds a cause");
    let mut plan = SessionPlan::of(None, &env)?;
    plan.target = target;
    let mut session = Session::begin(env, plan).await.map_err(|why| unable(why.summary()))?;
    let roots = bounds.paths.granted().to_vec();
    let baseline = tokio::task::spawn_blocking(move || Baseline::of(&roots)).await;
    session.remember_files(baseline.map_err(|error| unable(error.to_string()))?);
    Ok(session)
}

impl Live {
    /// The paths in sentences start at `workspace`.
    pub async fn begin(
        launcher: Launcher,
        isolation: &Isolation,
        project: Project,
        workspace: PathBuf,
        bounds: Bounds,
        journal: Journal,
        pool: Pool,
    ) -> Result<Self, Problem> {
        let (verifier, bounds) = (agent_verifier(&launcher, &project, None), Arc::new(bounds));
        // Calls are cancelled one by one, never the session as a whole.
        let (artifacts, never) = (journal.folder().to_owned(), CancellationToken::new());
        let mut env = TestEnvironment::new(&verifier, isolation.in_checkout()?, workspace, &journal, artifacts, &never);
        env.bounds = Some(Arc::clone(&bounds));
        let watch = Watch::new(journal);
        Ok(Self {
            session: begin_session(env, TestTarget::Web, &bounds).await?,
            bounds,
            project,
            is_configured: true,
            pool,
            watch,
            refs: Refs::default(),
            script: Vec::new(),
            longest_wait: Duration::ZERO,
            log: MergedLog::default(),
            sources_at_failure: None,
            folders: 0,
        })
    }

    fn application(&self) -> Option<&Application> {
        self.session.env.application()
    }

    fn journal(&self) -> &Journal {
        &self.session.env.journal
    }

    fn record(&self, event: SessionEvent) -> Result<Stamp, Problem> {
        self.journal().stamp(Event::Session(event)).map_err(|error| storage_problem(self.journal().folder(), error))
    }

    fn require_same_isolation(&self, project: &Project) -> Result<(), Problem> {
        if project.settings.isolation == self.project.settings.isolation {
            return Ok(());
        }
        let message = "`isolation` has changed since the session began";
        Err(Problem::new(Code::IsolationUnavailable, message, "begin a new one"))
    }

    pub fn has_target(&self) -> bool {
        self.application().is_some()
    }

    pub fn is_desktop(&self) -> bool {
        self.application().is_some_and(|application| application.display().is_some())
    }

    /// The crashes and hangs that have been recorded.
    pub fn defects(&self) -> Vec<String> {
        self.application().into_iter().for_each(|application| self.watch.glance_at(application));
        self.watch.defects()
    }

    fn next_folder(&mut self, kind: &str) -> PathBuf {
        self.folders += 1;
        self.journal().folder().join(format!("{:02}-{kind}", self.folders))
    }

    /// Records what the page did of its own accord, and sees to it that the page is watched.
    fn catch_up(&mut self) -> Vec<Happening> {
        let Some(driver) = self.session.driver() else { return Vec::new() };
        self.watch.follow_page(driver);
        let happenings = driver.take_happenings();
        for happening in happenings.iter().cloned() {
            self.journal().record(Event::Session(SessionEvent::Noticed { happening }));
        }
        happenings
    }

    /// A read of the screen fails as a violation only through a crash or a hang.
    fn note_unreadable(&self, outcome: &Outcome) {
        if matches!(outcome, Outcome::Violated { .. }) {
            self.watch.page_broke(outcome.clone());
        }
    }
}
