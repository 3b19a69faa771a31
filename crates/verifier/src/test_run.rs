//! Runs one test step by step, and writes all that happens to the journal.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use elenchos_contract::sentence::{Check, Sentence};
use elenchos_contract::{Step, TestFile};
use elenchos_evidence::{ArtifactKind, Event, ImageFormat, ImageHeader, Mark, Outcome, clip};
use elenchos_ui::web::{Storage, WriteWatch};
use elenchos_ui::{Interests, Pace};
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio::sync::SemaphorePermit;
use tokio::time::{sleep_until, timeout_at};

use crate::browsers::UNSEEN;
use crate::plan::{Turn, all_sentences, sentences_of};
use crate::session::{Entry, Origin, Session, SessionPlan, pace_before};
use crate::{TestEnvironment, TestInput};

const MOST_REQUESTS: usize = 500;
const LONGEST_REQUEST: usize = 400;

/// Returns what a set-up test leaves to the others. The test gives up `slot` before its last screenshot, so that the
/// next test need not wait for that.
pub(crate) async fn run_test(env: &TestEnvironment, turn: Turn<'_>, slot: Option<SemaphorePermit<'_>>) -> Storage {
    let mut storage = Storage::default();
    let left = &mut storage;
    record_test(env, turn, |test| async move {
        let mut plan = SessionPlan::of(Some(test), env).map_err(|problem| Outcome::undecided(problem.message))?;
        let options = &env.verifier.options;
        // At the debugger's prompt, anything may be asked.
        plan.interests = Interests::of(all_sentences(test).map(|it| it.1)).filter(|_| options.debugger.is_none());
        plan.emulation.writes.clone_from(&env.writes);
        let session = Session::begin(env.clone(), plan).await?;
        let limit = Limit::after(options.verification.timeout, "the test", "verification.timeoutSeconds");
        let mut run = TestRun { env, index: turn.index, test, session, limit, focus: None };
        let trial = env.writes.as_ref().filter(|watch| watch.blocks());
        let has_ended = tokio::select! {
            has_ended = run.run(slot) => has_ended,
            Some(()) = OptionFuture::from(trial.map(WriteWatch::until_seen)) => false,
        };
        if has_ended && turn.is_setup() {
            match run.session.storage().await {
                Ok(storage) => *left = storage,
                Err(outcome) => env.journal.record(Event::TestHalted { test: turn.index, outcome }),
            }
        }
        // Ending our own browser is quicker than closing the last tab first. Sessions may yet follow a set-up test.
        let is_alone = options.jobs_at_once() == 1 && trial.is_none();
        if turn.is_last && !turn.is_setup() && is_alone && run.session.plan.browser == UNSEEN {
            env.verifier.cool_down().await;
        }
        Ok(run.session.close().await)
    })
    .await;
    storage
}

/// Records a test's start and end round `run`, which gives the last address or what halted the test.
pub(crate) async fn record_test<'a, Run: Future<Output = Result<Option<String>, Outcome>>>(
    env: &TestEnvironment,
    turn: Turn<'a>,
    run: impl FnOnce(&'a TestFile) -> Run,
) {
    let (began, index, journal) = (Instant::now(), turn.index, &env.journal);
    if let Some(application) = env.application().filter(|_| turn.input.is_hidden()) {
        application.close_open_log();
    }
    journal.record(Event::TestStarted { test: index });
    let problems = match turn.input {
        TestInput::Read(test) | TestInput::Hidden(test) => env.verifier.obstacles(test),
        TestInput::Unreadable { problems, .. } => problems.clone(),
    };
    let mut final_url = None;
    match turn.input.file().filter(|_| problems.is_empty()) {
        None => journal.record(Event::TestRefused { test: index, problems }),
        Some(test) => match run(test).await {
            Ok(address) => final_url = address,
            Err(outcome) => journal.record(Event::TestHalted { test: index, outcome }),
        },
    }
    journal.record(Event::TestEnded { test: index, duration_ms: milliseconds(began.elapsed()), final_url });
}

pub(crate) fn skip_test(env: &TestEnvironment, turn: Turn<'_>, why: &Outcome) {
    env.journal.record(Event::TestHalted { test: turn.index, outcome: why.clone() });
    env.journal.record(Event::TestEnded { test: turn.index, duration_ms: 0, final_url: None });
}

pub(crate) fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

fn is_of_page(sentence: &Sentence) -> bool {
    matches!(sentence, Sentence::Check(Check::Page(_)))
}

#[derive(Clone)]
struct Limit {
    at: tokio::time::Instant,
    outcome: Outcome,
}

impl Limit {
    fn after(duration: Duration, what: &str, setting: &str) -> Self {
        let outcome = Outcome::undecided(format!(
            "{what} ran for over {} s, the limit that `{setting}` sets",
            duration.as_secs_f32()
        ));
        Self { at: tokio::time::Instant::now() + duration.min(Duration::from_secs(u32::MAX.into())), outcome }
    }
}

enum StepEnd {
    Held,
    Failed,
    /// An earlier check has been taken back, or the page was lost while that was being seen to.
    Stopped,
}

struct TestRun<'a> {
    env: &'a TestEnvironment,
    index: usize,
    test: &'a TestFile,
    session: Session,
    limit: Limit,
    /// The step and sentence that a screenshot would illustrate: one that failed, or a check that no action followed.
    focus: Option<(usize, usize)>,
}

impl TestRun<'_> {
    /// Returns whether the test came to its end.
    async fn run(&mut self, slot: Option<SemaphorePermit<'_>>) -> bool {
        let mut has_failed = false;
        for (number, step) in self.test.steps.iter().enumerate() {
            match self.run_step(number, step).await {
                StepEnd::Held => {}
                StepEnd::Failed => {
                    self.keep_evidence(&format!("step-{}", number + 1), true).await;
                    self.focus = None;
                    has_failed = !step.optional;
                }
                StepEnd::Stopped => has_failed = true,
            }
            if has_failed {
                break;
            }
        }
        if !has_failed {
            // The last action may yet crash or hang the page.
            let wait = self.test.steps.last().map(|step| step.wait).unwrap_or_default();
            let ending =
                timeout_at(self.limit.at, self.session.finish(wait)).await.unwrap_or(Err(self.limit.outcome.clone()));
            self.session.record_happenings(self.index);
            self.focus = self.focus.filter(|_| ending.is_ok());
            // Following up may ask the server, which must not disturb the next test.
            let _slot = slot.filter(|_| self.session.has_open_checks());
            self.keep_evidence("end", ending.is_err()).await;
            has_failed = match ending {
                Ok(()) => !self.follow_up(Pace::Skipping).await,
                Err(outcome) => {
                    self.env.journal.record(Event::TestHalted { test: self.index, outcome });
                    true
                }
            };
        }
        self.keep_requests();
        self.session.record_trace(self.index);
        if let Some(debugger) = self.env.verifier.options.debugger.as_ref().filter(|_| has_failed) {
            debugger.attend(&mut self.session, self.test, self.index).await;
        }
        !has_failed
    }

    /// Judges again the checks that later work could take back, and returns whether the test can go on.
    async fn follow_up(&mut self, pace: Pace) -> bool {
        if !self.session.has_open_checks() {
            return true;
        }
        let followed = timeout_at(self.limit.at, Box::pin(self.session.follow_up(pace))).await;
        self.session.record_happenings(self.index);
        let taken_back = match followed.unwrap_or(Err(self.limit.outcome.clone())) {
            Ok(taken_back) => taken_back,
            Err(outcome) => {
                self.env.journal.record(Event::TestHalted { test: self.index, outcome });
                return false;
            }
        };
        let is_required = |step: usize| self.test.steps.get(step).is_some_and(|step| !step.optional);
        let failed = taken_back.iter().find_map(|it| match it.origin {
            Origin::Planned { step, sentence, .. } if is_required(step) => Some((step, sentence)),
            _ => None,
        });
        if let Some((step, _)) = failed {
            self.focus = failed;
            self.keep_evidence(&format!("step-{}", step + 1), true).await;
        }
        failed.is_none()
    }

    async fn run_step(&mut self, number: usize, step: &Step) -> StepEnd {
        if let Some(pace) = sentences_of(step).next().and_then(pace_before)
            && !self.follow_up(pace).await
        {
            return StepEnd::Stopped;
        }
        self.env.journal.record(Event::StepStarted { test: self.index, step: number });
        let own_limit = step.timeout.map(|timeout| Limit::after(timeout, "the step", "timeout"));
        let limit = own_limit.filter(|own| own.at < self.limit.at).unwrap_or_else(|| self.limit.clone());
        for (position, sentence) in sentences_of(step).enumerate() {
            if let Some(pace) = pace_before(sentence).filter(|_| position > 0)
                && !self.follow_up(pace).await
            {
                return StepEnd::Stopped;
            }
            let is_last = number + 1 == self.test.steps.len() && position + 1 == sentences_of(step).count();
            if let (true, Sentence::Check(Check::Page(_)), Some(driver)) = (is_last, sentence, self.session.driver()) {
                let _ = timeout_at(limit.at, driver.expect_screenshot(driver.fitting_format())).await;
            }
            self.session.trace_at(Some([number, position]));
            let entry = Entry::Planned { test: self.index, step: number, sentence: position };
            let stop = sleep_until(limit.at).map(|()| limit.outcome.clone());
            let recorded = self.session.perform(sentence, step.into(), entry, stop).await;
            if let Some(output) = self.session.take_command_output() {
                let path = self.artifact_path(&format!("step-{}-output-{}", number + 1, position + 1), "log");
                let output = self.env.journal.redactor().scrub(&output);
                self.env.journal.save_artifact(self.index, ArtifactKind::CommandOutput, &path, output.as_bytes());
            }
            if let Some(picture) = self.session.take_difference() {
                let path = self.artifact_path(&format!("step-{}-difference", number + 1), "png");
                self.env.journal.save_artifact(self.index, ArtifactKind::Difference, &path, &picture);
            }
            let is_held = recorded.is_ok_and(|recorded| recorded.result.outcome.is_held());
            self.focus = match sentence {
                Sentence::Action(_) if is_held => None,
                Sentence::Check(Check::Value { .. } | Check::Json { .. } | Check::Effect(_)) if is_held => self.focus,
                _ => Some((number, position)),
            };
            if !is_held {
                return StepEnd::Failed;
            }
            let next = sentences_of(step).nth(position + 1);
            if self.env.traces && is_of_page(sentence) && !is_last && !next.is_some_and(is_of_page) {
                let sentence = self.session.filled(step, sentence);
                if let Some(driver) = self.session.driver() {
                    let _ = timeout_at(limit.at, driver.trace_check(&sentence)).await;
                }
            }
        }
        StepEnd::Held
    }

    async fn keep_evidence(&mut self, moment: &str, is_failure: bool) {
        let text_path = self.artifact_path(moment, "txt");
        let Some(driver) = self.session.driver() else { return };
        let journal = &self.env.journal;
        if let Some(outline) = driver.outline().filter(|_| is_failure) {
            let outline = journal.redactor().scrub(&outline);
            journal.save_artifact(self.index, ArtifactKind::PageText, &text_path, outline.as_bytes());
        }
        let wanted = if is_failure { ImageFormat::Png } else { driver.fitting_format() };
        if let Some(picture) = driver.screenshot(wanted, journal.redactor()).await
            && let Some(header) = ImageHeader::of(&picture)
        {
            let (path, sentence) = (self.artifact_path(moment, header.format.extension()), self.sentence_in_focus());
            self.session.trace_at(Some(self.focus.map_or([self.test.steps.len(), 0], Into::into)));
            let Some(driver) = self.session.driver() else { return };
            let spot = match &sentence {
                Some(sentence) => driver.spot(sentence, header).await,
                None => None,
            };
            let mark = self.focus.zip(spot.clone()).map(|((step, sentence), spot)| Mark { step, sentence, spot });
            journal.save_marked(self.index, ArtifactKind::Screenshot, &path, &picture, mark);
            driver.trace_picture(sentence.map_or_else(|| "The end".to_owned(), |it| it.to_string()), picture, spot);
        }
    }

    fn sentence_in_focus(&mut self) -> Option<Sentence> {
        let (number, position) = self.focus?;
        let step = self.test.steps.get(number)?;
        Some(self.session.filled(step, sentences_of(step).nth(position)?))
    }

    fn keep_requests(&mut self) {
        let requests = self.session.driver().map(|driver| driver.requests()).unwrap_or_default();
        let journal = &self.env.journal;
        let latest = &requests[requests.len().saturating_sub(MOST_REQUESTS)..];
        let text: String =
            latest.iter().map(|it| clip(&journal.redactor().scrub(it), LONGEST_REQUEST) + "\n").collect();
        if !text.is_empty() {
            let path = self.artifact_path("requests", "log");
            journal.save_artifact(self.index, ArtifactKind::Requests, &path, text.as_bytes());
        }
    }

    fn artifact_path(&self, moment: &str, extension: &str) -> PathBuf {
        let stem = self.test.path.file_stem().unwrap_or_default().to_string_lossy();
        let stem: String = stem.trim_end_matches("_test").chars().take(50).collect();
        self.env.artifacts.join(format!("{:02}-{stem}-{moment}.{extension}", self.index + 1))
    }
}
