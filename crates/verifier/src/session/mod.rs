//! One test's state while it runs, and the one place where a sentence is performed.

mod addresses;
mod baseline;
mod calls;
mod effects;
pub(crate) mod preparation;
mod values;

use std::path::Path;
use std::time::{Duration, Instant};

pub(crate) use baseline::Baseline;
use effects::Effects;
use elenchos_contract::sentence::{Action, Check, PageAction, Sentence};
use elenchos_contract::{Problem, Step, TestFile};
use elenchos_evidence::{ImageHeader, Outcome, Performance, Spot};
use elenchos_host::paths::Canonical;
use elenchos_project::{AppUrl, CommandLine};
use elenchos_ui::Driver;
use elenchos_ui::web::{Storage, Stores, TabOptions};
use values::Values;

use crate::application::no_program;
use crate::browsers::viewport_of;
use crate::plan::all_sentences;
use crate::test_run::milliseconds;
use crate::{Application, Builtin, Job, StartError};

/// A page that answers nothing for this long, or for the test's longest `wait` if that is more, has hung.
const HANG_LIMIT: Duration = Duration::from_secs(10);

/// What a session works with.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub verifier: &'a Builtin,
    pub job: Job<'a>,
    pub test: &'a TestFile,
    /// What the set-up test left.
    pub inherited: &'a Storage,
}

/// What a session remembers from one sentence to the next. It borrows nothing, so an agent can keep one open.
pub(crate) struct State {
    start: Option<AppUrl>,
    /// Opened by the first sentence that needs a page.
    driver: Option<Driver>,
    stores: Option<Stores>,
    /// The servers that the test has been to.
    visited: Vec<url::Origin>,
    values: Values,
    effects: Effects,
    has_acted: bool,
    /// Whether the page has been seen at rest since the last action on it.
    is_at_rest: bool,
    notes: Vec<String>,
    /// The auth profile for HTTP calls.
    pub auth: Option<String>,
    /// Why the last sentence was not even tried, if it left the job's bounds.
    pub refusal: Option<Problem>,
}

pub(crate) struct Session<'a> {
    verifier: &'a Builtin,
    job: Job<'a>,
    test: &'a TestFile,
    inherited: &'a Storage,
    state: &'a mut State,
}

impl State {
    pub async fn begin(Setting { verifier, job, test, .. }: Setting<'_>) -> Result<Self, Outcome> {
        let application_url = job.application.and_then(Application::url).or(verifier.options.default_url.as_ref());
        let start =
            verifier.start_address(test, application_url).map_err(|problem| Outcome::undecided(problem.message))?;
        preparation::prepare(verifier, job).await?;
        let is_first = job.application.is_none_or(Application::take_first_use);
        // A program keeps in memory what a browser keeps in a context, and may have read its files before the reset.
        let is_used = !is_first || verifier.options.reset.is_some();
        if let Some(application) = job.application.filter(|_| test.settings.is_desktop && is_used) {
            application.restart().await.map_err(|error| Outcome::fault(error.to_string()))?;
        }
        let values = Values::new();
        let effect_checks = all_sentences(test).filter_map(|(step, sentence)| match values.fill(step, sentence) {
            Ok(Sentence::Check(Check::Effect(check)) | Sentence::Action(Action::WaitUntil(Check::Effect(check)))) => {
                Some(check)
            }
            _ => None,
        });
        let effects = Effects::begin(job, effect_checks.collect(), is_first).await;
        Ok(Self {
            start,
            driver: None,
            stores: None,
            visited: Vec::new(),
            values,
            effects,
            has_acted: false,
            is_at_rest: true,
            notes: Vec::new(),
            auth: None,
            refusal: None,
        })
    }

    /// For when nobody knows yet which files will be asked about.
    pub fn remember_files(&mut self, baseline: Baseline) {
        self.effects.baseline = Some(baseline);
    }

    pub fn driver(&mut self) -> Option<&mut Driver> {
        self.driver.as_mut()
    }

    /// Closes the tab, and returns its last address.
    pub async fn close(&mut self) -> Option<String> {
        self.start = None;
        let driver = self.driver.take()?;
        let url = driver.url().map(str::to_owned);
        driver.close().await;
        url
    }
}

impl<'a> Session<'a> {
    pub fn new(Setting { verifier, job, test, inherited }: Setting<'a>, state: &'a mut State) -> Self {
        Self { verifier, job, test, inherited, state }
    }

    pub async fn perform(&mut self, step: &Step, sentence: &Sentence) -> Outcome {
        let outcome = match self.state.values.fill(step, sentence).map(|sentence| self.follow_in_check(sentence)) {
            Ok(Sentence::Check(check)) => self.check(&check, step.wait).await,
            Ok(Sentence::Action(action)) => self.act(step, action).await,
            Err(outcome) => Err(outcome),
        };
        self.require_application().and(self.admit_page()).and(outcome).unwrap_or_else(|unmet| unmet)
    }

    async fn check(&mut self, check: &Check, wait: Duration) -> Result<Outcome, Outcome> {
        Ok(match check {
            Check::Page(check) => {
                let outcome = self.page(wait).await?.check(check, wait).await;
                self.state.is_at_rest = true;
                outcome
            }
            Check::Value { value, comparison } => {
                Outcome::decided(comparison.holds(value), comparison.expectation(), format!("\"{value}\""))
            }
            Check::Effect(check) => {
                if let Some(path) = check.path() {
                    self.job.locate(Path::new(path)).map_err(|problem| self.refuse(problem))?;
                }
                self.leave_page(wait).await?;
                let outcome = self.state.effects.check(self.job, check, wait).await;
                if outcome.is_held() && self.state.has_acted && self.state.effects.held_at_first(check) {
                    self.state.notes.push(
                        "this held already before the test's first action, so it does not show what the test did"
                            .into(),
                    );
                }
                outcome
            }
        })
    }

    async fn act(&mut self, step: &Step, action: Action) -> Result<Outcome, Outcome> {
        let wait = step.wait;
        self.state.has_acted = true;
        Ok(match action {
            Action::Page(action) => self.act_on_page(step, action).await?,
            Action::If { condition, then } => match self.page(wait).await?.holds_now(&condition, wait).await? {
                Outcome::Held { .. } => {
                    let mut outcome = Outcome::held("nothing to do");
                    for action in then {
                        outcome = self.act_on_page(step, action).await?;
                        if !outcome.is_held() {
                            break;
                        }
                    }
                    outcome
                }
                Outcome::Violated { .. } => Outcome::held("that the condition does not hold, so nothing was done"),
                unknown => unknown,
            },
            Action::WaitUntil(Check::Page(check)) => self.page(wait).await?.wait_until(&check, wait).await,
            Action::WaitUntil(check) => self.check(&check, wait).await?,
            Action::Wait(duration) => {
                tokio::time::sleep(duration).await;
                self.state.driver.iter_mut().for_each(Driver::forget_view);
                Outcome::held(format!("{} s", duration.as_secs_f32()))
            }
            Action::Store { quantity, name } => {
                let value = self.page(wait).await?.read(&quantity, wait).await?;
                self.state.values.store(&name, value.as_str().into());
                Outcome::held(format!("\"{value}\""))
            }
            Action::Call(call) => {
                self.leave_page(wait).await?;
                self.call(call).await?
            }
            Action::Run { command } => {
                self.leave_page(wait).await?;
                let split = |line: &str| {
                    CommandLine::parse(line).map(|it| it.words().to_vec()).map_err(|it| Outcome::undecided(it.message))
                };
                let words = self.state.values.fill_words(step, &command, split)?;
                let ending = self.state.effects.run(self.verifier, self.job, &words).await?;
                Outcome::held(format!("the command {ending}"))
            }
            Action::Restart => {
                self.leave_page(wait).await?;
                let application = self.job.application.ok_or_else(|| restart_failure(StartError::NotOurs))?;
                application.restart().await.map_err(restart_failure)?;
                Outcome::held("the application answers again")
            }
            Action::StartAfresh => {
                self.leave_page(wait).await?;
                self.require_application().and(self.admit_page())?;
                self.state.close().await;
                let Self { verifier, job, test, inherited, .. } = *self;
                *self.state = State::begin(Setting { verifier, job, test, inherited }).await?;
                Outcome::held("a new beginning")
            }
        })
    }

    async fn act_on_page(&mut self, step: &Step, mut action: PageAction) -> Result<Outcome, Outcome> {
        self.state.is_at_rest = false;
        match &mut action {
            PageAction::GoTo(address) if !self.test.settings.is_desktop => {
                *address = self.resolve(address).await?.url().to_string();
                return Ok(self.tab().await?.act(&action, step.wait).await);
            }
            PageAction::Upload { path, .. } => {
                let file = step.place.file.parent().unwrap_or(Path::new("")).join(&*path);
                let file = match self.job.bounds {
                    Some(_) => self.job.locate(&file).map_err(|problem| self.refuse(problem))?,
                    None => file,
                };
                let found = file.canonical().ok().filter(|found| found.is_file());
                let found = found
                    .ok_or_else(|| Outcome::undecided(format!("there is no file {} to upload", file.display())))?;
                *path = found.to_string_lossy().into_owned();
            }
            _ => {}
        }
        Ok(self.page(step.wait).await?.act(&action, step.wait).await)
    }

    /// The test's tab, which may still be blank.
    async fn tab(&mut self) -> Result<&mut Driver, Outcome> {
        let hang_limit = self.test.steps.iter().map(|step| step.wait).fold(HANG_LIMIT, Duration::max);
        let driver = match self.state.driver.take() {
            Some(driver) => driver,
            None if self.test.settings.is_desktop => {
                Driver::new(self.job.application.ok_or_else(no_program)?.windows(hang_limit).await?)
            }
            None => {
                let options = TabOptions {
                    viewport: viewport_of(self.test),
                    hang_limit,
                    fence: self.job.bounds.map(|bounds| bounds.fence(self.job.application)),
                };
                let browser = self.verifier.browsers.get(self.verifier, self.test).await?;
                let opened = browser.open(options, self.inherited).await;
                self.verifier.browsers.look_ahead(self.verifier, self.test, &browser);
                let (surface, stores) = opened.map_err(|error| Outcome::fault(error.to_string()))?;
                self.state.stores = Some(stores);
                Driver::new(surface)
            }
        };
        Ok(self.state.driver.insert(driver))
    }

    /// The test's page. A test that has gone nowhere yet goes to the start address.
    pub async fn page(&mut self, wait: Duration) -> Result<&mut Driver, Outcome> {
        if self.state.driver.is_none() && !self.test.settings.is_desktop {
            let start = PageAction::GoTo(self.resolve("").await?.url().to_string());
            let outcome = self.tab().await?.act(&start, wait).await;
            if !outcome.is_held() {
                return Err(outcome);
            }
        }
        self.tab().await
    }

    /// Lets the page finish what it began, before anything outside it is done or looked at.
    pub async fn leave_page(&mut self, wait: Duration) -> Result<(), Outcome> {
        // A desktop program has not started until it shows a window.
        if self.test.settings.is_desktop && self.state.driver.is_none() {
            self.tab().await?.settle(wait).await?;
        }
        let Some(driver) = &mut self.state.driver else { return Ok(()) };
        driver.forget_view();
        if !std::mem::replace(&mut self.state.is_at_rest, true) {
            driver.settle(wait).await?;
        }
        Ok(())
    }

    fn refuse(&mut self, problem: Problem) -> Outcome {
        Outcome::undecided(&self.state.refusal.insert(problem).message)
    }

    fn require_application(&self) -> Result<(), Outcome> {
        self.job.application.and_then(Application::crash).map_or(Ok(()), Err)
    }

    /// Sees the last action out.
    pub async fn finish(&mut self) -> Result<(), Outcome> {
        let settled = self.leave_page(self.test.steps.last().map(|step| step.wait).unwrap_or_default()).await;
        self.require_application().and(self.admit_page()).and(settled)
    }

    pub async fn inspect(&mut self, budget: usize) -> Result<String, Outcome> {
        let wait = self.test.steps.first().map_or(HANG_LIMIT, |step| step.wait);
        self.page(wait).await?.inspect(budget, wait).await
    }

    /// The cookies and storage as they are now.
    pub async fn storage(&mut self) -> Result<Storage, Outcome> {
        let Some(stores) = &self.state.stores else { return Ok(Storage::default()) };
        stores.export().await.map_err(|error| Outcome::fault(format!("the browser's storage cannot be read: {error}")))
    }

    pub fn driver(&mut self) -> Option<&mut Driver> {
        self.state.driver()
    }

    /// Where the sentence's target is in a picture that has just been taken.
    pub async fn spot(&mut self, step: &Step, sentence: &Sentence, picture: ImageHeader) -> Option<Spot> {
        let sentence = self.state.values.fill(step, sentence).ok()?;
        self.driver()?.spot(&sentence, picture).await
    }

    /// How the sentence went that began at `began`.
    pub fn performance(&mut self, outcome: Outcome, began: Instant) -> Performance {
        let tier = self.state.driver.as_ref().and_then(Driver::take_tier);
        Performance { outcome, duration_ms: milliseconds(began.elapsed()), notes: self.take_notes(), tier }
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        let of_page = self.state.driver.as_mut().map(Driver::take_notes).unwrap_or_default();
        [std::mem::take(&mut self.state.notes), of_page].concat()
    }
}

fn restart_failure(error: StartError) -> Outcome {
    match error {
        StartError::Exited { .. } | StartError::NotReady { .. } => {
            Outcome::violated("the application to start again", format!("that {error}"))
        }
        StartError::NotOurs => Outcome::undecided(error.to_string()),
        _ => Outcome::fault(error.to_string()),
    }
}
