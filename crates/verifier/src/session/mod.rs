//! One test's or one agent's way through the application, and what each sentence does there.

mod addresses;
mod baseline;
mod calls;
mod effects;
mod expected;
mod follow_up;
mod plan;
pub(crate) mod preparation;
pub(crate) mod queries;
mod record;
mod reload;
mod trace;
mod values;

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

pub(crate) use baseline::Baseline;
use effects::Effects;
use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};
use elenchos_contract::TestTarget;
use elenchos_contract::sentence::{Action, Check, EffectCheck, OutputTest, PageAction, PageCheck, Sentence};
use elenchos_evidence::{Happening, Outcome};
use elenchos_probes::http::Cookies;
use elenchos_project::CommandLine;
use elenchos_ui::web::{Storage, Stores, TabOptions};
use elenchos_ui::{Driver, Take};
use follow_up::OpenChecks;
pub(crate) use follow_up::{Origin, TakenBack, pace_before};
pub(crate) use plan::{HANG_LIMIT, SentenceContext, SessionPlan};
pub(crate) use record::{Entry, Recorded};
use reload::Done;
use values::Values;

use crate::application::no_program;
use crate::health::Symptoms;
use crate::{Application, StartError, TestEnvironment};

/// It borrows nothing, so an agent can keep one open. A method that returns `Result<String, Outcome>` gives what it
/// saw when its sentence held.
pub(crate) struct Session {
    pub env: TestEnvironment,
    pub plan: SessionPlan,
    /// The auth profile for HTTP calls.
    pub auth: Option<String>,
    state: State,
    /// The sentences of a test that have held since it began, or began afresh.
    done: Vec<Done>,
    /// What happened outside the open tab, and is not recorded yet.
    unrecorded: Vec<Happening>,
    symptoms: Symptoms,
    /// The place in its test of the sentence that is being performed, if the test is traced.
    traced_place: Option<[usize; 2]>,
    /// Of the tabs that have been closed.
    takes: Vec<Take>,
}

/// What a session remembers from one sentence to the next, and forgets when it starts afresh.
#[derive(Default)]
struct State {
    /// Opened by the first sentence that needs a page.
    driver: Option<Driver>,
    stores: Option<Stores>,
    /// The servers that the test has been to.
    visited: Vec<url::Origin>,
    /// The servers that the page has asked, and that are no strangers.
    admitted: HashSet<String>,
    values: Values,
    effects: Effects,
    cookies: Cookies,
    /// A picture of how the page differed from what the last check expected.
    unsaved_difference: Option<Vec<u8>>,
    open: OpenChecks,
    has_acted: bool,
    /// Whether the page has not been seen at rest since the last action on it.
    may_be_busy: bool,
    notes: Vec<String>,
    /// Why the last sentence was not even tried, if it left the environment's bounds.
    refusal: Option<Problem>,
}

impl Session {
    pub async fn begin(env: TestEnvironment, plan: SessionPlan) -> Result<Self, Outcome> {
        let (auth, state, done, unrecorded, symptoms, traced_place, takes) = Default::default();
        let mut session = Self { env, plan, auth, state, done, unrecorded, symptoms, traced_place, takes };
        session.start_afresh().await?;
        Ok(session)
    }

    /// Closes the tab, resets the application and forgets every value.
    pub async fn start_afresh(&mut self) -> Result<(), Outcome> {
        self.close().await;
        self.state = State::default();
        preparation::prepare(&self.env).await?;
        let is_first = self.env.application().is_none_or(Application::take_first_use);
        // A program keeps in memory what a browser keeps in a context, and may have read its files before the reset.
        let is_used = !is_first || self.env.verifier.options.application.reset.is_some();
        if let Some(application) = self.env.application().filter(|_| self.plan.target == TestTarget::Desktop && is_used)
        {
            application.restart().await.map_err(|error| Outcome::fault(error.to_string()))?;
        }
        let filled = self.plan.effect_checks.iter().flat_map(|(variables, it)| self.state.values.fill(variables, it));
        let checks = filled.filter_map(|sentence| match sentence {
            Sentence::Check(Check::Effect(check)) | Sentence::Action(Action::WaitUntil(Check::Effect(check), _)) => {
                Some(check)
            }
            _ => None,
        });
        let checks = checks.collect();
        self.state.effects = Effects::begin(&self.env, checks, is_first).await;
        Ok(())
    }

    /// For when nobody knows yet which files will be asked about.
    pub fn remember_files(&mut self, baseline: Baseline) {
        self.state.effects.baseline = Some(baseline);
    }

    pub fn driver(&mut self) -> Option<&mut Driver> {
        self.state.driver.as_mut()
    }

    /// Closes the tab, and returns its last address.
    pub async fn close(&mut self) -> Option<String> {
        let mut driver = self.state.driver.take()?;
        self.unrecorded.extend(driver.take_happenings());
        self.takes.extend(driver.end_trace());
        let url = driver.url().map(str::to_owned);
        driver.close().await;
        url
    }

    /// Nothing of it is recorded.
    pub async fn carry_out(
        &mut self,
        sentence: &Sentence,
        context: SentenceContext<'_>,
        origin: Option<Origin>,
    ) -> Outcome {
        let seen = match self.state.values.fill(context.variables, sentence).map(|it| self.follow_in_check(it)) {
            Ok(Sentence::Check(check)) => self.check(&check, context, origin).await,
            Ok(Sentence::Action(action)) => self.act(action, context).await,
            Err(outcome) => Err(outcome),
        };
        if pace_before(sentence).is_some() || matches!(sentence, Sentence::Action(Action::Page(_))) {
            self.state.open.last_action = Some(Instant::now());
        }
        self.require_application().and(self.admit_page()).and(seen).into()
    }

    async fn check(
        &mut self,
        check: &Check,
        context: SentenceContext<'_>,
        origin: Option<Origin>,
    ) -> Result<String, Outcome> {
        let wait = context.wait;
        match check {
            Check::Page(PageCheck::LooksLike { target, picture }) => {
                self.looks_like(target.as_ref(), picture, context).await
            }
            Check::Effect(EffectCheck::Output(stream, OutputTest::SameAs(name))) => {
                self.is_same_as(*stream, name, context.folder)
            }
            Check::Json { name, test } => self.state.values.check(context.variables, name, test),
            Check::Page(check) => {
                let driver = self.page(wait).await?;
                let (outcome, number) = (driver.check(check, wait).await, driver.checks_made());
                // What is still to come is seen through for the check's sake, but a look outside cannot wait for that.
                self.state.may_be_busy = driver.has_standing_checks();
                self.state.open.last_check = Some(Instant::now());
                self.state.open.of_page.extend(origin.map(|origin| (number, origin)));
                outcome.into_result()
            }
            Check::Value { value, comparison } => {
                Outcome::decided(comparison.judge(value), comparison.expectation(), format!("\"{value}\""))
                    .into_result()
            }
            Check::Effect(check) => {
                if let Some(path) = check.path() {
                    self.env.locate(Path::new(path)).map_err(|problem| self.refuse(problem))?;
                }
                if let Some(query) = check.query().filter(|_| check.path().is_none()) {
                    self.admit_query(query.database.is_some()).map_err(|problem| self.refuse(problem))?;
                }
                self.leave_page(wait).await?;
                let seen = self.state.effects.check(&self.env, check, wait).await?;
                self.state.open.held(check.clone(), origin);
                if self.state.has_acted && self.state.effects.held_at_first(check) {
                    let note =
                        "this held already before the test's first action, so it does not show what the test did";
                    self.state.notes.push(note.into());
                }
                Ok(seen)
            }
        }
    }

    async fn act(&mut self, action: Action, context: SentenceContext<'_>) -> Result<String, Outcome> {
        let wait = context.wait;
        self.state.has_acted = true;
        match action {
            Action::Page(action) => self.act_on_page(action, context).await,
            Action::If { condition, then } => {
                if !self.page(wait).await?.holds_now(&condition, wait).await? {
                    return Ok("that the condition does not hold, so nothing was done".into());
                }
                let mut seen = "nothing to do".into();
                for action in then {
                    seen = self.act_on_page(action, context).await?;
                }
                Ok(seen)
            }
            Action::WaitUntil(check @ Check::Page(PageCheck::LooksLike { .. }), limit)
            | Action::WaitUntil(check @ (Check::Value { .. } | Check::Json { .. } | Check::Effect(_)), limit) => {
                self.check(&check, SentenceContext { wait: limit.unwrap_or(wait), ..context }, None).await
            }
            Action::WaitUntil(Check::Page(check), None) => {
                self.page(wait).await?.wait_until(&check, wait).await.into_result()
            }
            Action::WaitUntil(Check::Page(check), Some(limit)) => {
                self.page(wait).await?.wait_within(&check, limit).await.into_result()
            }
            Action::Simulate(simulation) => {
                // What the last action still has to ask is not meant.
                self.leave_page(wait).await?;
                self.state.may_be_busy = !self.tab().await?.is_blank();
                self.tab().await?.simulate(&simulation, wait).await
            }
            Action::Wait(duration) => {
                match &mut self.state.driver {
                    Some(driver) => driver.pause(duration).await,
                    None => tokio::time::sleep(duration).await,
                }
                Ok(format!("{} s", duration.as_secs_f32()))
            }
            Action::Store { quantity, name } => {
                let value = self.page(wait).await?.read(&quantity, wait).await?;
                self.state.values.store(&name, value.as_str().into());
                Ok(format!("\"{value}\""))
            }
            Action::Keep { value, name } => {
                self.state.values.store(&name, value.as_str().into());
                Ok(format!("\"{value}\""))
            }
            Action::Call(call) => {
                self.leave_page(wait).await?;
                self.call(call).await
            }
            Action::Run(run) => {
                self.leave_page(wait).await?;
                let split = |line: &str| {
                    CommandLine::parse(line).map(|it| it.words().to_vec()).map_err(|it| Outcome::undecided(it.message))
                };
                let words = self.state.values.fill_words(context.variables, &run.command, split)?;
                Ok(format!("the command {}", self.state.effects.run(&self.env, &words, &run).await?))
            }
            Action::Restart => {
                self.leave_page(wait).await?;
                let application = self.env.application().ok_or_else(|| restart_failure(StartError::NotOurs))?;
                application.restart().await.map_err(restart_failure)?;
                Ok("the application answers again".into())
            }
            Action::StartAfresh => {
                self.leave_page(wait).await?;
                self.require_application().and(self.admit_page())?;
                self.start_afresh().await?;
                Ok("a new beginning".into())
            }
        }
    }

    async fn act_on_page(&mut self, mut action: PageAction, context: SentenceContext<'_>) -> Result<String, Outcome> {
        self.state.may_be_busy = true;
        match &mut action {
            PageAction::GoTo(address) if self.plan.target != TestTarget::Desktop => {
                *address = self.resolve(address).await?.url().to_string();
                return self.tab().await?.act(&action, context.wait).await.into_result();
            }
            PageAction::Upload { paths, .. } => {
                for path in paths {
                    *path = self.file_to_upload(&context.folder.join(&*path))?;
                }
            }
            _ => {}
        }
        self.page(context.wait).await?.act(&action, context.wait).await.into_result()
    }

    fn file_to_upload(&mut self, file: &Path) -> Result<String, Outcome> {
        let file = self.within_bounds(file)?;
        let found = file.canonical().ok().filter(|found| found.is_file());
        let found =
            found.ok_or_else(|| Outcome::undecided(format!("there is no file {} to upload", file.display())))?;
        Ok(found.to_string_lossy().into_owned())
    }

    /// The session's tab, which may still be blank.
    async fn tab(&mut self) -> Result<&mut Driver, Outcome> {
        let SessionPlan { viewport, hang_limit, .. } = self.plan;
        let driver = match self.state.driver.take() {
            Some(driver) => driver,
            None if self.plan.target == TestTarget::Desktop => {
                Driver::new(self.env.application().ok_or_else(no_program)?.windows(hang_limit).await?)
            }
            None => {
                let TestEnvironment { verifier, bounds, sign_in, .. } = &self.env;
                let emulation = self.plan.emulation.clone();
                let fence = bounds.as_ref().map(|bounds| bounds.fence(self.env.application()));
                let browser = verifier.browsers.get(verifier, &self.plan.browser).await?;
                let opened = browser.open(TabOptions { viewport, hang_limit, emulation, fence }, sign_in).await;
                verifier.browsers.look_ahead(&self.plan.browser, viewport, &browser);
                let (surface, stores) = opened.map_err(|error| Outcome::fault(error.to_string()))?;
                self.state.stores = Some(stores);
                Driver::new(surface).with_interests(self.plan.interests.clone())
            }
        };
        self.state.driver = Some(driver);
        self.trace_at(self.traced_place);
        self.driver().ok_or_else(|| Outcome::fault("the tab has gone"))
    }

    /// The session's page. One that has gone nowhere yet goes to the start address.
    pub async fn page(&mut self, wait: Duration) -> Result<&mut Driver, Outcome> {
        if self.state.driver.as_ref().is_none_or(Driver::is_blank) && self.plan.target != TestTarget::Desktop {
            let start = PageAction::GoTo(self.resolve("").await?.url().to_string());
            self.tab().await?.act(&start, wait).await.into_result()?;
        }
        self.tab().await
    }

    /// Lets the page finish what it began, before anything outside it is done or looked at.
    async fn leave_page(&mut self, wait: Duration) -> Result<(), Outcome> {
        // A desktop program has not started until it shows a window.
        if self.plan.target == TestTarget::Desktop && self.state.driver.is_none() {
            self.tab().await?.settle(wait).await?;
        }
        let Some(driver) = &mut self.state.driver else { return Ok(()) };
        driver.forget_view();
        if std::mem::take(&mut self.state.may_be_busy) {
            driver.settle(wait).await?;
        }
        Ok(())
    }

    /// On an agent's word, the only server that is asked is that of the application which the session has launched.
    pub fn admit_query(&self, names_server: bool) -> Result<(), Problem> {
        let is_own = !names_server && self.env.application().is_some_and(Application::has_log);
        let hint = "launch the application with target_launch, and write `on the database`";
        let refusal = || {
            Problem::new(
                Code::OutOfScope,
                "a session may query only the database of the application that it has started",
                hint,
            )
        };
        (is_own || self.env.bounds.is_none() || self.plan.is_from_file).then_some(()).ok_or_else(refusal)
    }

    fn refuse(&mut self, problem: Problem) -> Outcome {
        Outcome::undecided(&self.state.refusal.insert(problem).message)
    }

    fn require_application(&self) -> Result<(), Outcome> {
        self.env.application().and_then(Application::crash).map_or(Ok(()), Err)
    }

    /// Waits until the last action's requests have ended, and fails if they broke the page or the application.
    pub async fn finish(&mut self, wait: Duration) -> Result<(), Outcome> {
        // The clock is run forward for the checks that stand, so their timers need no waiting for.
        self.state.may_be_busy &=
            self.state.open.last_action.is_some_and(|at| self.state.open.last_check.is_none_or(|it| it < at));
        let settled = self.leave_page(wait).await;
        let faults = self.state.driver.as_ref().map_or(Ok(()), Driver::require_faults_met);
        self.require_application().and(self.admit_page()).and(settled).and(faults)
    }

    /// The cookies and storage as they are now.
    pub async fn storage(&mut self) -> Result<Storage, Outcome> {
        let Some(stores) = &self.state.stores else { return Ok(Storage::default()) };
        stores.export().await.map_err(|error| Outcome::fault(format!("the browser's storage cannot be read: {error}")))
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
