//! A session on the running application, for looking at it and trying sentences. Nothing in it is kept or judged.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, PageAction, Sentence};
use elenchos_contract::{DEFAULT_WAIT, Step, TestFile};
use elenchos_evidence::{Journal, Outcome, Redactor, storage_problem};
use elenchos_host::scratch::Scratch;
use elenchos_project::{Isolation, Project, Route};
use elenchos_ui::Recording;
use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

use crate::explore::addresses_about;
use crate::session::{Entry, Session, SessionPlan};
use crate::{TestEnvironment, TestInput, Verifier};

/// How much of a page is shown, in bytes.
const PAGE_BUDGET: usize = 11_000;

pub enum Progress<'a> {
    SoFar(&'a Recording),
    /// Something was done to this element, which no sentence can name.
    Unnamed(String),
}

pub struct Rehearsal {
    session: Session,
    /// Holds the journal and the logs.
    _scratch: Scratch,
}

impl Rehearsal {
    /// Starts the application, unless the verifier was given the address of a running one, and runs the set-up test.
    /// `test` is the one that will be tried, if it exists yet.
    pub async fn open(
        verifier: &Verifier,
        project: &Project,
        test: Option<&TestFile>,
        setup: Option<&TestInput>,
        redactor: Redactor,
        cancel: &CancellationToken,
    ) -> Result<Self, Problem> {
        let scratch = Scratch::new().map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
        let folder = scratch.path();
        let journal = Journal::create(folder, redactor).map_err(|error| storage_problem(folder, error))?;
        let launcher = Isolation::open_for_tests(project).await?.in_checkout()?;
        let mut env = TestEnvironment::new(verifier, launcher, project.root.clone(), &journal, folder.into(), cancel);
        env.start(verifier.options.application_to_start(test.as_slice())?, test.as_slice()).await?;
        let session = first_session(&mut env, test, setup).await;
        if session.is_err() {
            let _ = env.finish().await;
        }
        Ok(Self { session: session?, _scratch: scratch })
    }

    pub async fn perform(&mut self, step: &Step, sentence: &Sentence) -> Outcome {
        let limit = tokio::time::sleep(self.session.env.verifier.options.verification.timeout);
        let stop = limit.map(|()| Outcome::undecided(format!("`{sentence}` did not end")));
        let performed = self.session.perform(sentence, step.into(), Entry::Action(&step.heading), stop).await;
        performed.map_or_else(|refusal| Outcome::undecided(refusal.message), |recorded| recorded.result.outcome)
    }

    /// The settled page as a compact tree; the start page, if no sentence has gone anywhere.
    pub async fn page(&mut self, step: Option<&Step>) -> Result<String, Outcome> {
        let wait = step.map_or(2 * DEFAULT_WAIT, |step| step.wait);
        self.session.page(wait).await?.inspect(PAGE_BUDGET, wait).await
    }

    /// At most so many other pages that `text` names, by their addresses or by the words of links and `routes`.
    pub async fn pages_about(&mut self, text: &str, routes: &[Route], most: usize) -> Vec<String> {
        let Some(driver) = self.session.driver() else { return Vec::new() };
        let sketch = driver.last_screen().map(|screen| screen.sketch()).unwrap_or_default();
        let Ok(here) = Url::parse(&sketch.url) else { return Vec::new() };
        let known = sketch.links.into_iter().chain(routes.iter().map(|route| (String::new(), route.address.clone())));
        let mut pages = Vec::new();
        for url in addresses_about(text, &here, known).iter().take(most).flat_map(|address| here.join(address)) {
            if driver.act(&PageAction::GoTo(url.into()), DEFAULT_WAIT).await.is_held() {
                pages.extend(driver.inspect(PAGE_BUDGET / 2, DEFAULT_WAIT).await);
            }
        }
        pages
    }

    /// Opens the start page, and notes what a person does until they finish, close the window or interrupt.
    pub async fn record(&mut self, mut tell: impl FnMut(Progress<'_>)) -> Result<Recording, Problem> {
        let cancel = self.session.env.cancel.clone();
        let unable = |why: Outcome| {
            Problem::new(
                Code::VerifierError,
                why.summary(),
                "recording needs a display, and a browser that can open a window",
            )
        };
        let driver = self.session.page(DEFAULT_WAIT).await.map_err(unable)?;
        driver.settle(DEFAULT_WAIT).await.map_err(unable)?;
        let mut recording = Recording::default();
        while let Some(gestures) = cancel.run_until_cancelled(driver.gestures()).await.flatten() {
            for gesture in gestures {
                recording.add(gesture).unwrap_or_else(|element| tell(Progress::Unnamed(element)));
            }
            tell(Progress::SoFar(&recording));
        }
        Ok(recording)
    }

    /// With no port in it that the next start may not get.
    pub fn portable(&self, sentence: Sentence) -> Sentence {
        let own = self.session.plan.start.as_ref().map(|start| start.url().origin());
        match &sentence {
            Sentence::Action(Action::Page(PageAction::GoTo(address))) => match Url::parse(address) {
                Ok(url) if Some(url.origin()) == own => {
                    Sentence::Action(Action::Page(PageAction::GoTo(url[Position::BeforePath..].to_owned())))
                }
                _ => sentence,
            },
            _ => sentence,
        }
    }

    pub async fn close(self) {
        let _ = self.session.env.finish().await;
    }
}

async fn first_session(
    env: &mut TestEnvironment,
    test: Option<&TestFile>,
    setup: Option<&TestInput>,
) -> Result<Session, Problem> {
    if let Some(setup) = setup {
        let failed = |why| Problem::new(Code::SetupTestFailed, why, "run it with `elenchos test` to see why");
        env.sign_in(setup).await.map_err(failed)?;
    }
    let unable = |why: Outcome| Problem::new(Code::VerifierError, why.summary(), "see whether `elenchos test` works");
    Session::begin(env.clone(), SessionPlan::of(test, env)?).await.map_err(unable)
}
