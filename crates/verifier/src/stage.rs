//! The running application, for looking at and trying sentences on. Nothing that happens here is kept or judged.

use std::path::Path;
use std::time::Duration;

use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Problem, Step, TestFile};
use elenchos_evidence::{Journal, Outcome, Redactor, Status, judge, storage_problem};
use elenchos_host::Launcher;
use elenchos_host::scratch::Scratch;
use elenchos_project::{Isolation, Project};
use elenchos_ui::web::Storage;
use tokio_util::sync::CancellationToken;

use crate::session::{Session, Setting, State};
use crate::{Application, ApplicationSpec, Builtin, Job, TestInput};

/// How much of a page is shown, in bytes.
const PAGE_BUDGET: usize = 11_000;

pub struct Stage<'a> {
    verifier: &'a Builtin,
    launcher: Launcher,
    folder: &'a Path,
    cancel: &'a CancellationToken,
    application: Option<Application>,
    journal: Journal,
    /// What the set-up test left.
    inherited: Storage,
    scratch: Scratch,
}

impl<'a> Stage<'a> {
    /// Starts the application, unless the verifier was given the address of a running one, and runs the set-up test.
    /// `subject` is the test that will be tried, if it exists yet.
    pub async fn open(
        verifier: &'a Builtin,
        project: &'a Project,
        subject: Option<&TestFile>,
        setup: Option<&TestInput>,
        redactor: Redactor,
        cancel: &'a CancellationToken,
    ) -> Result<Self, Problem> {
        let scratch = Scratch::new().map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
        let journal =
            Journal::create(scratch.path(), redactor).map_err(|error| storage_problem(scratch.path(), error))?;
        let settings = project.settings.application.clone();
        let launcher = Isolation::open_for_tests(project).await?.in_checkout()?;
        let mut application = None;
        if verifier.options.url.is_none() && (settings.start.is_some() || !settings.services.is_empty()) {
            let (launcher, folder, log_folder) = (launcher.clone(), project.root.clone(), scratch.path().into());
            let spec = ApplicationSpec {
                launcher,
                settings,
                folder,
                log_folder,
                journal: journal.clone(),
                cancel: cancel.clone(),
                desktop: verifier.options.desktop_for(subject),
            };
            application = Some(Application::start(spec).await?);
        }
        let mut stage = Self {
            verifier,
            launcher,
            folder: &project.root,
            cancel,
            application,
            journal,
            inherited: Storage::default(),
            scratch,
        };
        if setup.is_some() {
            stage.inherited = verifier.run_setup(Job { setup, ..stage.job() }).await;
            let judgement = judge(&stage.journal.entries().unwrap_or_default());
            if judgement.status != Status::Pass {
                stage.close().await;
                let message = format!("the set-up test did not pass: {}", judgement.reason.unwrap_or_default());
                return Err(Problem::new("SETUP_TEST_FAILED", message, "run it with `elenchos test` to see why"));
            }
        }
        Ok(stage)
    }

    fn job(&self) -> Job<'_> {
        Job {
            setup: None,
            tests: &[],
            criteria: &[],
            application: self.application.as_ref(),
            folder: self.folder,
            launcher: &self.launcher,
            journal: &self.journal,
            artifacts: self.scratch.path(),
            cancel: self.cancel,
            bounds: None,
        }
    }

    /// A fresh session with the test's settings, in which nothing has been done yet.
    pub async fn rehearse<'s>(&'s self, test: &'s TestFile) -> Result<Rehearsal<'s>, Problem> {
        let setting = Setting { verifier: self.verifier, job: self.job(), test, inherited: &self.inherited };
        let state = State::begin(setting)
            .await
            .map_err(|why| Problem::new("VERIFIER_ERROR", why.summary(), "see whether `elenchos test` works"))?;
        Ok(Rehearsal { setting, state, limit: self.verifier.options.timeout })
    }

    pub async fn close(self) {
        self.verifier.browsers.close().await;
        if let Some(application) = self.application {
            let _ = application.finish().await;
        }
    }
}

pub struct Rehearsal<'a> {
    setting: Setting<'a>,
    state: State,
    limit: Duration,
}

impl Rehearsal<'_> {
    pub async fn perform(&mut self, step: &Step, sentence: &Sentence) -> Outcome {
        let mut session = Session::new(self.setting, &mut self.state);
        let performed = tokio::time::timeout(self.limit, session.perform(step, sentence)).await;
        performed.unwrap_or_else(|_| Outcome::undecided(format!("`{sentence}` did not end")))
    }

    /// The settled page as a compact tree; the start page, if no sentence has gone anywhere.
    pub async fn page(&mut self) -> Result<String, Outcome> {
        Session::new(self.setting, &mut self.state).inspect(PAGE_BUDGET).await
    }
}
