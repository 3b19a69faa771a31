//! An agent's actions, waits and checks.

use std::time::{Duration, Instant};

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_contract::{DEFAULT_WAIT, Phrases};
use elenchos_evidence::{Authority, Finding, Happening, Outcome, SessionEvent, Status, Tier};
use elenchos_ui::desktop::{INJECTION_IS_OFF, may_inject};
use elenchos_ui::{Changes, Look, Pace};
use tokio_util::sync::CancellationToken;

use super::Live;
use super::reading::{self, Said};
use crate::obstacles::require_servable;
use crate::session::{Entry, Origin, Recorded, SentenceContext, TakenBack};
use crate::{Application, Needs};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionStatus {
    Executed,
    /// What it names is missing, disabled or covered, or the action had no effect.
    Failed,
    /// It may mean several things, or did not end.
    Undecided,
    OutOfScope,
    StaleRef,
    VerifierError,
}

impl ActionStatus {
    pub(super) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Held { .. } => Self::Executed,
            Outcome::Violated { .. } => Self::Failed,
            Outcome::Undecided { is_out_of_scope: true, .. } => Self::OutOfScope,
            Outcome::Undecided { .. } => Self::Undecided,
            Outcome::VerifierFault { .. } => Self::VerifierError,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Executed => "EXECUTED",
            Self::Failed => "FAILED",
            Self::Undecided => "UNDECIDED",
            Self::OutOfScope => "OUT_OF_SCOPE",
            Self::StaleRef => "STALE_REF",
            Self::VerifierError => "VERIFIER_ERROR",
        }
    }
}

pub struct Acted {
    pub status: ActionStatus,
    /// The sentence at which it stopped, and why.
    pub reason: Option<String>,
    /// The core sentences that were executed.
    pub executed: Vec<String>,
    /// The most intrusive that was used.
    pub tier: Option<Tier>,
    pub changes: Option<Changes>,
    /// The message of a native dialog that is now open.
    pub dialog: Option<String>,
    pub happenings: Vec<Happening>,
    pub notes: Vec<String>,
}

pub struct Checked {
    pub result: Status,
    pub authority: Authority,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

/// A run of actions, or of checks.
pub enum Tried {
    Acted(Acted),
    Checked(Checked),
}

impl Tried {
    pub fn status(&self) -> Status {
        match self {
            Self::Checked(checked) => checked.result,
            Self::Acted(Acted { status: ActionStatus::Executed, .. }) => Status::Pass,
            Self::Acted(Acted { status: ActionStatus::Failed, .. }) => Status::Fail,
            Self::Acted(Acted { status: ActionStatus::VerifierError, .. }) => Status::VerifierError,
            Self::Acted(_) => Status::Inconclusive,
        }
    }
}

impl Acted {
    pub(super) fn new(status: ActionStatus, reason: Option<String>) -> Self {
        Self {
            status,
            reason,
            executed: Vec::new(),
            tier: None,
            changes: None,
            dialog: None,
            happenings: Vec::new(),
            notes: Vec::new(),
        }
    }
}

impl Live {
    /// Makes the next actions use only this tier, or with `None` whichever serves.
    pub fn keep_to_tier(&mut self, tier: Option<Tier>) -> Result<(), Problem> {
        match (tier, self.application().and_then(Application::display)) {
            (Some(Tier::B | Tier::C), None) => {
                return Err(Problem::new(
                    Code::InvalidArguments,
                    "tiers B and C are only for a desktop target",
                    "leave `tier` out",
                ));
            }
            (Some(Tier::C), Some(display)) if !may_inject(display) => {
                let refusal = Problem::new(Code::ConsentRequired, INJECTION_IS_OFF, "use tier A, or ask the user");
                return Err(self.record_undone("an action by tier C", refusal));
            }
            _ => {}
        }
        self.session.driver().into_iter().for_each(|driver| driver.keep_to_tier(tier));
        Ok(())
    }

    /// Those that a test in the project's folder for tests would have.
    fn phrases(&self) -> Result<Phrases, Problem> {
        Phrases::of_project(&self.session.env.folder)
    }

    /// Stops at the first sentence that is not executed.
    pub async fn act(&mut self, text: &str, cancel: &CancellationToken) -> Result<Acted, Problem> {
        match self.phrases().and_then(|phrases| reading::actions(text, &phrases)) {
            Ok(said) => self.act_and_look(said, cancel).await,
            Err(problem) => Err(self.record_undone(text, problem)),
        }
    }

    /// Takes actions and checks in any order, as a test does, and stops at the first that does not hold.
    pub async fn attempt(&mut self, text: &str, cancel: &CancellationToken) -> Result<Vec<Tried>, Problem> {
        let mut all: Vec<Tried> = Vec::new();
        for run in reading::read(text, &self.phrases()?)?.chunk_by(|a, b| a.is_check() == b.is_check()) {
            if all.last().is_some_and(|last| last.status() != Status::Pass) {
                break;
            }
            all.push(match run[0].is_check() {
                true => Tried::Checked(self.perform_checks(run.to_vec(), cancel).await?),
                false => Tried::Acted(self.act_and_look(run.to_vec(), cancel).await?),
            });
        }
        Ok(all)
    }

    /// A check that fails after a refused action says as little as one after an action that failed.
    pub(super) fn record_undone(&self, text: &str, problem: Problem) -> Problem {
        self.record_not_executed(text, &problem.message).err().unwrap_or(problem)
    }

    pub(super) fn record_not_executed(&self, text: &str, why: &str) -> Result<(), Problem> {
        self.record(SessionEvent::Acted { text: text.to_owned(), result: Outcome::undecided(why).into() }).map(drop)
    }

    pub(super) async fn act_and_look(&mut self, said: Vec<Said>, cancel: &CancellationToken) -> Result<Acted, Problem> {
        let before = self.session.driver().and_then(|driver| driver.last_screen());
        let mut acted = self.perform_actions(said, cancel).await?;
        if let Some(driver) = self.session.driver().filter(|_| !self.watch.is_target_broken()) {
            // A navigation may come only after the action's request or timer.
            let looking = async {
                let look = driver.look(DEFAULT_WAIT).await?;
                driver.stayed_in_scope().await.map(|()| look)
            };
            match cancel.run_until_cancelled(looking).await {
                Some(Ok(Look::Screen(now))) => acted.changes = before.map(|it| now.changes_since(&it, &mut self.refs)),
                Some(Ok(Look::Dialog(message))) => acted.dialog = Some(message),
                Some(Err(outcome))
                    if acted.status == ActionStatus::Executed
                        && ActionStatus::of(&outcome) == ActionStatus::OutOfScope =>
                {
                    self.record_not_executed(&acted.executed.pop().unwrap_or_default(), &outcome.summary())?;
                    self.script.pop();
                    (acted.status, acted.reason) = (ActionStatus::OutOfScope, Some(outcome.summary()));
                }
                Some(Err(outcome)) => {
                    self.note_unreadable(&outcome);
                    acted.notes.push(outcome.summary());
                }
                None => {}
            }
        }
        acted.notes.extend(self.session.take_notes());
        acted.happenings.extend(self.catch_up());
        Ok(acted)
    }

    pub(super) async fn perform_actions(
        &mut self,
        said: Vec<Said>,
        cancel: &CancellationToken,
    ) -> Result<Acted, Problem> {
        let mut acted = Acted::new(ActionStatus::Executed, None);
        for Said { text, sentence, .. } in said {
            let performed = self.perform(&sentence, DEFAULT_WAIT, Entry::Action(&text), cancel).await;
            let result = performed.map_err(|problem| self.record_undone(&text, problem))?.result;
            // Input to a tab goes straight to its page.
            let is_on_page = !self.is_desktop() && matches!(sentence, Sentence::Action(Action::Page(_)));
            acted.tier = acted.tier.max(result.tier.or(is_on_page.then_some(Tier::A)));
            acted.notes.extend(result.notes);
            acted.happenings.extend(self.catch_up());
            if !result.outcome.is_held() {
                acted.status = ActionStatus::of(&result.outcome);
                acted.reason = Some(format!("{text}: {}", result.outcome.summary()));
                break;
            }
            acted.executed.push(sentence.to_string());
            self.script.push(sentence);
        }
        Ok(acted)
    }

    /// Proves nothing, whichever way it goes.
    pub async fn wait_until(
        &mut self,
        text: &str,
        limit: Duration,
        cancel: &CancellationToken,
    ) -> Result<Outcome, Problem> {
        let (began, mut outcome) = (Instant::now(), Outcome::undecided("there is no condition"));
        for Said { text, sentence, .. } in reading::conditions(text, &self.phrases()?)? {
            let wait = limit.saturating_sub(began.elapsed());
            outcome = self.perform(&sentence, wait, Entry::Wait(&text), cancel).await?.result.outcome;
            self.catch_up();
            if !outcome.is_held() {
                break;
            }
            self.script.push(sentence);
            self.longest_wait = self.longest_wait.max(limit);
        }
        Ok(outcome)
    }

    /// `auth` names the profile for the HTTP calls among the sentences.
    pub async fn check(
        &mut self,
        text: &str,
        auth: Option<String>,
        cancel: &CancellationToken,
    ) -> Result<Checked, Problem> {
        let said = reading::checks(text, &self.phrases()?)?;
        if auth.is_some() && !said.iter().any(|it| matches!(it.sentence, Sentence::Action(Action::Call(_)))) {
            let hint = "write `Call GET /path and save the response as r. Verify {{r.status}} is 200`";
            return Err(Problem::new(
                Code::InvalidArguments,
                "`auth` is only for a check that makes an HTTP call",
                hint,
            ));
        }
        // A test has no profiles, so such a check cannot be replayed.
        let replayable = self.script.len();
        self.session.auth = auth;
        let checked = self.perform_checks(said, cancel).await;
        if self.session.auth.take().is_some() {
            self.script.truncate(replayable);
        }
        checked
    }

    async fn perform_checks(&mut self, said: Vec<Said>, cancel: &CancellationToken) -> Result<Checked, Problem> {
        self.notice_repair()?;
        let mut checked =
            Checked { result: Status::Pass, authority: Authority::Agent, findings: Vec::new(), notes: Vec::new() };
        for Said { text, sentence, .. } in said {
            let Recorded { result, stamp } = self.perform(&sentence, DEFAULT_WAIT, Entry::Check(&text), cancel).await?;
            let outcome = result.outcome;
            checked.notes.extend(result.notes);
            if matches!(sentence, Sentence::Check(_)) || !outcome.is_held() {
                let finding = Finding::of(stamp.seq, &text, Authority::Agent, &outcome);
                checked.result = finding.result;
                checked.findings.push(finding);
            }
            self.catch_up();
            self.script.extend((checked.result != Status::Inconclusive).then_some(sentence));
            if !outcome.is_held() {
                break;
            }
        }
        // An answer must be right when it is given, so nothing is left to be taken back later.
        match cancel.run_until_cancelled(Box::pin(self.session.follow_up(Pace::Skipping))).await {
            Some(Ok(taken_back)) => {
                for TakenBack { origin, outcome, stamp } in taken_back {
                    let (Origin::Said(text), Some(stamp)) = (origin, stamp) else { continue };
                    checked.findings.retain(|it| it.text != text);
                    checked.findings.push(Finding::of(stamp.seq, &text, Authority::Agent, &outcome));
                    checked.result = Status::Fail;
                }
            }
            Some(Err(outcome)) => {
                self.note_unreadable(&outcome);
                checked.notes.push(outcome.summary());
            }
            None => {}
        }
        self.catch_up();
        self.note_result(checked.result);
        Ok(checked)
    }

    async fn perform(
        &mut self,
        sentence: &Sentence,
        wait: Duration,
        entry: Entry<'_>,
        cancel: &CancellationToken,
    ) -> Result<Recorded, Problem> {
        if Needs::of_sentence(sentence).browser {
            self.require_screen()?;
        }
        if self.is_desktop() {
            require_servable(sentence)?;
        }
        if *sentence == Sentence::Action(Action::StartAfresh) {
            return Err(Problem::new(Code::Usage, "`Start afresh` is for test files", "begin a new session"));
        }
        // A restart would wipe out a crash or a hang that the watcher has not seen yet.
        if *sentence == Sentence::Action(Action::Restart) {
            cancel.run_until_cancelled(self.take_last_look()).await;
        }
        let (folder, variables) = (self.session.env.folder.clone(), crate::secrets::variables_of(&self.project, None));
        let limit = self.session.env.verifier.options.verification.timeout + wait;
        let stop = async {
            match cancel.run_until_cancelled(tokio::time::sleep(limit)).await {
                Some(()) => Outcome::undecided(format!("it had not ended after {} s", limit.as_secs())),
                None => Outcome::undecided("the call was cancelled"),
            }
        };
        self.session
            .perform(sentence, SentenceContext { variables: &variables, folder: &folder, wait }, entry, stop)
            .await
    }

    pub(super) fn require_screen(&self) -> Result<(), Problem> {
        let message = match self.application() {
            Some(application) if application.url().is_some() || self.is_desktop() => return Ok(()),
            Some(_) => "the target is a process with no page",
            None => "nothing has been launched in this session",
        };
        Err(Problem::new(Code::NoTarget, message, "call target_launch first"))
    }
}
