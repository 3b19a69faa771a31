//! The built-in verifier: it runs every test of a job, and owns the browser that they share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use elenchos_contract::sentence::{Action, HttpCall, PageAction, Sentence};
use elenchos_contract::{Problem, TestFile};
use elenchos_evidence::{CriterionPlan, Event, Outcome, Status, judge};
use elenchos_host::Launcher;
use elenchos_project::{AppUrl, CommandLine, Environment, Settings};
use elenchos_ui::desktop::{Display, unservable};
use elenchos_ui::web::{Storage, locate_browser};
use futures_util::StreamExt;
use tokio::sync::Semaphore;

use crate::browsers::{Browsers, Choice};
use crate::plan::{Turn, all_sentences};
use crate::test_run::{run_test, run_test_in, skip_test};
use crate::{CdpEndpoint, Job, Needs, Verifier, Visibility};

#[derive(Debug, Clone)]
pub struct BuiltinOptions {
    pub browser: Option<PathBuf>,
    /// For tests that do not say.
    pub headless: bool,
    pub allow_unsandboxed_browser: bool,
    /// Shows the window, whatever tests say.
    pub headed: bool,
    /// A running browser to use, whatever tests say.
    pub cdp_endpoint: Option<CdpEndpoint>,
    /// The start address from the command line, which beats that of a test.
    pub url: Option<AppUrl>,
    /// For tests that give none.
    pub default_url: Option<AppUrl>,
    pub allow_remote_url: bool,
    /// A limit on each test.
    pub timeout: Duration,
    /// For `reset`, and the commands of `Run` sentences.
    pub env: Environment,
    /// How many tests may run at once.
    pub jobs: usize,
    /// How often each test is run.
    pub rounds: usize,
    /// Run before each test.
    pub reset: Option<CommandLine>,
}

impl BuiltinOptions {
    /// A reset would take the data away from under any test that is running.
    pub fn jobs_at_once(&self) -> usize {
        if self.reset.is_some() { 1 } else { self.jobs }
    }

    /// Where the application's windows go, if any of the tests is about them. All share one display.
    pub fn desktop_for<'a>(&self, tests: impl IntoIterator<Item = &'a TestFile>) -> Option<Visibility> {
        let desktop = tests.into_iter().filter(|test| test.settings.is_desktop);
        let is_headless = desktop.map(|test| !self.headed && test.settings.headless.unwrap_or(self.headless)).min()?;
        Some(if is_headless { Visibility::Headless } else { Visibility::Headed })
    }
}

/// Fails for a sentence that only a browser can serve.
pub(crate) fn require_servable(sentence: &Sentence) -> Result<(), Problem> {
    let refusal = |why| {
        Problem::new(
            "NEEDS_BROWSER",
            format!("a desktop program cannot serve `{sentence}`: {why}"),
            "take the sentence out, or test a web page",
        )
    };
    unservable(sentence).map(refusal).map_or(Ok(()), Err)
}

impl From<&Settings> for BuiltinOptions {
    fn from(Settings { application, verification, .. }: &Settings) -> Self {
        Self {
            browser: verification.browser.clone(),
            headless: verification.headless,
            allow_unsandboxed_browser: verification.allow_unsandboxed_browser,
            headed: false,
            url: None,
            default_url: application.url.clone(),
            allow_remote_url: application.allow_remote_url,
            timeout: verification.timeout,
            env: application.env.clone().into_iter().chain(verification.env.clone()).collect(),
            jobs: 1,
            rounds: 1,
            cdp_endpoint: None,
            reset: application.reset.clone(),
        }
    }
}

pub struct Builtin {
    pub(crate) launcher: Launcher,
    pub(crate) options: BuiltinOptions,
    pub(crate) browsers: Arc<Browsers>,
}

impl Builtin {
    pub fn new(launcher: Launcher, options: BuiltinOptions) -> Self {
        Self { launcher, options, browsers: Arc::default() }
    }

    /// Fails if the test needs a browser or a display, and this machine has none.
    pub fn require_browser(&self, test: &TestFile) -> Result<(), Problem> {
        if let Some(visibility) = self.options.desktop_for([test]) {
            return Display::require(visibility == Visibility::Headless);
        }
        if Needs::of(test).browser
            && let Choice::Own { headless } = Choice::of(test, &self.options)?
        {
            locate_browser(self.options.browser.as_deref(), headless)?;
        }
        Ok(())
    }

    /// All that is wrong with the test as it is written.
    pub fn obstacles(&self, test: &TestFile) -> Vec<Problem> {
        let mut problems = test.obstacles();
        if test.settings.is_desktop {
            let beyond = all_sentences(test)
                .filter_map(|(step, sentence)| Some(require_servable(sentence).err()?.at(step.place.clone())));
            return problems.into_iter().chain(beyond).collect();
        }
        problems.extend(Choice::of(test, &self.options).err());
        let start = match self.start_address(test, self.options.default_url.as_ref()) {
            Ok(start) => start,
            Err(problem) => return [problems, vec![problem]].concat(),
        };
        let mut is_on_a_page = false;
        for (step, sentence) in all_sentences(test) {
            let address = match sentence {
                Sentence::Action(Action::Page(PageAction::GoTo(url)) | Action::Call(HttpCall { url, .. })) => {
                    url.as_str()
                }
                // A test that does not begin by going somewhere begins at the start address.
                _ if !is_on_a_page && Needs::of_sentence(sentence).browser => "",
                _ => continue,
            };
            is_on_a_page |= Needs::of_sentence(sentence).browser;
            // An address with a value that is only known later is checked then.
            if let Ok(address) = step.expand(address, &mut |_| None)
                && let Err(problem) = self.resolve(start.as_ref(), &address)
                && !problems.iter().any(|known| known.message == problem.message)
            {
                problems.push(problem.at(step.place.clone()));
            }
        }
        problems
    }

    /// The command line's address, else the test's, else the application's. A test's path applies to either.
    pub(crate) fn start_address(
        &self,
        test: &TestFile,
        application: Option<&AppUrl>,
    ) -> Result<Option<AppUrl>, Problem> {
        let base = self.options.url.as_ref().or(application);
        let own = test.settings.url.as_deref().filter(|url| url.starts_with('/') || self.options.url.is_none());
        let Some((own, step)) = own.zip(test.steps.first()) else { return Ok(base.cloned()) };
        let at_file = |problem: Problem| problem.at(elenchos_contract::Place::file(&test.path));
        let own = step.expand(own, &mut |_| None).map_err(at_file)?;
        self.resolve(base.filter(|_| own.starts_with('/')), &own).map(Some).map_err(at_file)
    }

    /// Where an address in a sentence leads.
    pub(crate) fn resolve(&self, start: Option<&AppUrl>, address: &str) -> Result<AppUrl, Problem> {
        match start {
            Some(start) => start.join(address, self.options.allow_remote_url),
            None if address.is_empty() || address.starts_with(['/', '.', '?', '#']) => Err(Problem::new(
                "NO_URL",
                "the test uses the application's address, and none is set",
                "pass --url, set `url:` in the test's frontmatter, or run `elenchos init`",
            )),
            None => AppUrl::parse(address, self.options.allow_remote_url),
        }
    }

    /// Records a verification in which nothing could run, with `why` as the end of every test.
    pub(crate) fn abandon(&self, job: Job<'_>, why: &Outcome) {
        self.announce(job).into_iter().for_each(|turn| skip_test(job, turn, why));
    }

    fn announce<'a>(&self, job: Job<'a>) -> Vec<Turn<'a>> {
        let turns = Turn::all(job, self.options.rounds);
        let criteria =
            job.criteria.iter().map(|it| CriterionPlan { id: it.id.clone(), description: it.description.clone() });
        job.journal.record(Event::VerificationStarted {
            verifier: "builtin".to_owned(),
            criteria: criteria.collect(),
            tests: turns.iter().map(|turn| turn.plan(job.criteria)).collect(),
        });
        turns
    }

    /// Runs a job's set-up test alone, and returns what it leaves to others.
    pub(crate) async fn run_setup(&self, job: Job<'_>) -> Storage {
        let Some(turn) = self.announce(job).into_iter().find(|turn| turn.is_setup()) else { return Storage::default() };
        run_test(self, job, turn, &Storage::default()).await
    }

    async fn run_all(&self, job: Job<'_>, turns: &[Turn<'_>]) {
        let mut storage = Storage::default();
        let mut turns = turns;
        if let Some((setup, rest)) = turns.split_first().filter(|(first, _)| first.is_setup()) {
            storage = run_test(self, job, *setup, &storage).await;
            let tests = judge(&job.journal.entries().unwrap_or_default()).tests;
            if !tests.iter().any(|test| test.setup && test.status == Status::Pass) {
                let why = Outcome::undecided("not run, since the set-up test did not pass");
                return rest.iter().for_each(|turn| skip_test(job, *turn, &why));
            }
            turns = rest;
        }
        // Two rounds of one test would work on the same data, so they never overlap.
        for round in turns.chunk_by(|a, b| a.round == b.round) {
            self.run_round(job, round, &storage).await;
        }
    }

    async fn run_round(&self, job: Job<'_>, turns: &[Turn<'_>], storage: &Storage) {
        let jobs = self.options.jobs_at_once();
        let is_solitary = |turn: &Turn| jobs > 1 && turn.input.file().is_some_and(|test| Needs::of(test).solitude);
        let (alone, together): (Vec<usize>, Vec<usize>) = (0..turns.len()).partition(|at| is_solitary(&turns[*at]));
        let slots = &Semaphore::new(jobs);
        let run = |at: usize| async move {
            run_test_in(slots.acquire().await.ok(), self, job, turns[at], storage).await;
        };
        // With one job, a test is promised that no other test's page is open.
        futures_util::stream::iter(together).for_each_concurrent(if jobs > 1 { 2 * jobs } else { 1 }, run).await;
        futures_util::stream::iter(alone).for_each(run).await;
    }
}

#[async_trait]
impl Verifier for Builtin {
    fn preflight(&self, test: &TestFile) -> Result<(), Problem> {
        self.obstacles(test).into_iter().next().map_or_else(|| self.require_browser(test), Err)
    }

    async fn warm_up(&self, tests: &[&TestFile]) {
        self.browsers.warm_up(self, tests).await;
    }

    async fn cool_down(&self) {
        self.browsers.release().await;
    }

    async fn verify(&self, job: Job<'_>) {
        let turns = self.announce(job);
        job.cancel.run_until_cancelled(self.run_all(job, &turns)).await;
        self.cool_down().await;
    }
}
