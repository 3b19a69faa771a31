//! Runs one test step by step, and writes all that happens to the journal.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use elenchos_contract::sentence::{Check, Sentence};
use elenchos_contract::{Step, TestFile};
use elenchos_evidence::{ArtifactKind, Event, ImageFormat, ImageHeader, Mark, Outcome, clip};
use elenchos_ui::web::Storage;
use tokio::sync::SemaphorePermit;
use tokio::time::timeout_at;

use crate::plan::{Turn, sentences_of};
use crate::session::{Session, Setting, State};
use crate::{Builtin, Job, TestInput};

const MOST_REQUESTS: usize = 500;
const LONGEST_REQUEST: usize = 400;

/// The test's browser context begins with `inherited`. Returns what a set-up test leaves to the others.
pub(crate) async fn run_test(verifier: &Builtin, job: Job<'_>, turn: Turn<'_>, inherited: &Storage) -> Storage {
    run_test_in(None, verifier, job, turn, inherited).await
}

/// As [`run_test`]. It gives up `slot` before its last screenshot, so the next test need not wait for that.
pub(crate) async fn run_test_in(
    slot: Option<SemaphorePermit<'_>>,
    verifier: &Builtin,
    job: Job<'_>,
    turn: Turn<'_>,
    inherited: &Storage,
) -> Storage {
    let (began, index) = (Instant::now(), turn.index);
    job.note_start(turn);
    let (test, problems) = match turn.input {
        TestInput::Read(test) | TestInput::Hidden(test) => (Some(test), verifier.obstacles(test)),
        TestInput::Unreadable { problems, .. } => (None, problems.clone()),
    };
    let (mut final_url, mut storage) = (None, Storage::default());
    match test.filter(|_| problems.is_empty()).map(|test| Setting { verifier, job, test, inherited }) {
        None => job.journal.record(Event::TestRefused { test: index, problems }),
        Some(setting @ Setting { test, .. }) => match State::begin(setting).await {
            Ok(mut state) => {
                let session = Session::new(setting, &mut state);
                let limit = Limit::after(verifier.options.timeout, "the test", "verification.timeoutSeconds");
                let mut run = TestRun { job, index, test, session, limit, focus: None };
                if run.run(slot).await && turn.is_setup() {
                    match run.session.storage().await {
                        Ok(left) => storage = left,
                        Err(outcome) => job.journal.record(Event::TestHalted { test: index, outcome }),
                    }
                }
                // Tests may yet follow a set-up test, in a job of their own.
                if turn.is_last && !turn.is_setup() && verifier.options.jobs_at_once() == 1 {
                    verifier.browsers.release_with_last_tab(verifier, test).await;
                }
                final_url = state.close().await;
            }
            Err(outcome) => job.journal.record(Event::TestHalted { test: index, outcome }),
        },
    }
    job.journal.record(Event::TestEnded { test: index, duration_ms: milliseconds(began.elapsed()), final_url });
    storage
}

pub(crate) fn skip_test(job: Job<'_>, turn: Turn<'_>, why: &Outcome) {
    job.journal.record(Event::TestHalted { test: turn.index, outcome: why.clone() });
    job.journal.record(Event::TestEnded { test: turn.index, duration_ms: 0, final_url: None });
}

pub(crate) fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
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

struct TestRun<'a> {
    job: Job<'a>,
    index: usize,
    test: &'a TestFile,
    session: Session<'a>,
    limit: Limit,
    /// The step and sentence that a screenshot would illustrate: one that failed, or a check that no action followed.
    focus: Option<(usize, usize)>,
}

impl TestRun<'_> {
    /// Returns whether it came to its end.
    async fn run(&mut self, slot: Option<SemaphorePermit<'_>>) -> bool {
        let mut has_failed = false;
        for (number, step) in self.test.steps.iter().enumerate() {
            if !self.run_step(number, step).await {
                self.keep_evidence(&format!("step-{}", number + 1), true).await;
                self.focus = None;
                has_failed = !step.optional;
            }
            if has_failed {
                break;
            }
        }
        if !has_failed {
            // The last action may yet crash or hang the page.
            let ending =
                timeout_at(self.limit.at, self.session.finish()).await.unwrap_or(Err(self.limit.outcome.clone()));
            self.record_happenings();
            self.focus = self.focus.filter(|_| ending.is_ok());
            drop(slot);
            self.keep_evidence("end", ending.is_err()).await;
            if let Err(outcome) = ending {
                self.job.journal.record(Event::TestHalted { test: self.index, outcome });
                has_failed = true;
            }
        }
        self.keep_requests();
        !has_failed
    }

    /// Returns whether every sentence held.
    async fn run_step(&mut self, number: usize, step: &Step) -> bool {
        self.job.journal.record(Event::StepStarted { test: self.index, step: number });
        let own_limit = step.timeout.map(|timeout| Limit::after(timeout, "the step", "timeout"));
        let limit = own_limit.filter(|own| own.at < self.limit.at).unwrap_or_else(|| self.limit.clone());
        for (position, sentence) in sentences_of(step).enumerate() {
            let began = Instant::now();
            let is_last = number + 1 == self.test.steps.len() && position + 1 == sentences_of(step).count();
            let performing = async {
                if let (true, Sentence::Check(Check::Page(_)), Some(driver)) =
                    (is_last, sentence, self.session.driver())
                {
                    driver.expect_screenshot(driver.fitting_format()).await;
                }
                self.session.perform(step, sentence).await
            };
            let outcome = timeout_at(limit.at, performing).await.unwrap_or_else(|_| limit.outcome.clone());
            let is_held = outcome.is_held();
            self.focus = match sentence {
                Sentence::Action(_) if is_held => None,
                Sentence::Check(Check::Value { .. } | Check::Effect(_)) if is_held => self.focus,
                _ => Some((number, position)),
            };
            let performance = self.session.performance(outcome, began);
            self.record_happenings();
            self.job.journal.record(Event::Performed {
                test: self.index,
                step: number,
                sentence: position,
                performance,
            });
            if !is_held {
                return false;
            }
        }
        true
    }

    fn record_happenings(&mut self) {
        for happening in self.session.driver().map(|driver| driver.take_happenings()).unwrap_or_default() {
            self.job.journal.record(Event::Noticed { test: self.index, happening });
        }
    }

    async fn keep_evidence(&mut self, moment: &str, is_failure: bool) {
        let text_path = self.artifact_path(moment, "txt");
        let Some(driver) = self.session.driver() else { return };
        let journal = self.job.journal;
        if let Some(outline) = driver.outline().filter(|_| is_failure) {
            let outline = journal.redactor().scrub(&outline);
            journal.save_artifact(self.index, ArtifactKind::PageText, &text_path, outline.as_bytes());
        }
        let wanted = if is_failure { ImageFormat::Png } else { driver.fitting_format() };
        if let Some(picture) = driver.screenshot(wanted, journal.redactor()).await
            && let Some(header) = ImageHeader::of(&picture)
        {
            let (path, mark) = (self.artifact_path(moment, header.format.extension()), self.mark(header).await);
            journal.save_marked(self.index, ArtifactKind::Screenshot, &path, &picture, mark);
        }
    }

    async fn mark(&mut self, picture: ImageHeader) -> Option<Mark> {
        let (number, position) = self.focus?;
        let step = self.test.steps.get(number)?;
        let spot = self.session.spot(step, sentences_of(step).nth(position)?, picture).await?;
        Some(Mark { step: number, sentence: position, spot })
    }

    fn keep_requests(&mut self) {
        let requests = self.session.driver().map(|driver| driver.requests()).unwrap_or_default();
        let journal = self.job.journal;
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
        self.job.artifacts.join(format!("{:02}-{stem}-{moment}.{extension}", self.index + 1))
    }
}
