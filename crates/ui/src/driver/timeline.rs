//! What the test did, and what the screen showed meanwhile. All that depends on time is decided here, from views alone.

use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{PageCheck, Presence, Qualifier};
use elenchos_evidence::{Happening, Outcome};
use tokio::time::Instant;

use super::needs;
use super::settle::LONGEST_WORK;
use super::standing::{Fate, Retraction, Standing};
use crate::check::{self, Observed, Subject, Typed, wording};
use crate::surface::{History, Input};
use crate::view::{ChoreKind, Flash, Handle, Kind, View};
use crate::widget::{editor, popup};

/// How many views from before earlier actions are kept for "no longer", and how many since the last for "never".
const MOST_VIEWS: usize = 30;

/// The longest timer that is waited for between a check and the next action, and that always counts as an action's.
pub const SHORT_WORK: Duration = Duration::from_millis(1500);
/// How long one action's timers are waited for in all.
pub const LINGER_BUDGET: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// Skipping less at a time would cost a reading for every tick of a clock.
const SHORTEST_SKIP: Duration = Duration::from_millis(250);

pub struct Timeline {
    actions: usize,
    last: LastAction,
    latest: Option<Arc<View>>,
    earlier: Vec<Arc<View>>,
    typed: Vec<Typed>,
    /// The field in which typing with no target goes on at the caret.
    caret: Option<Handle>,
    /// Each request that a check has used, and the number of actions before that check.
    proofs: Vec<(u64, usize)>,
    checks: usize,
    standing: Vec<Standing>,
}

struct LastAction {
    at: Instant,
    before: Option<Arc<View>>,
    /// How many happenings came before it.
    happenings: usize,
    is_navigation: bool,
    /// How long the page took to handle the input, until a check has counted that.
    handling: Duration,
    views: Vec<Arc<View>>,
    /// The checks and waits that have held since.
    held: Vec<(PageCheck, Arc<View>)>,
    /// The most text that the screen has had since, and when it came to have that much.
    most_text: usize,
    grew_at: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Proof,
    /// It proves nothing, and only says what the test expects to come next.
    Wait,
}

/// How the work that checks still depend on is seen through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// The test goes on with this page, so only what is short is waited for.
    Real,
    /// The test is done with this page, so its clock may be run forward.
    Skipping,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Wait(Duration),
    Skip(Duration),
}

/// A sign that the page has not finished.
pub struct Busyness {
    pub sign: String,
    /// It is in or beside the part that is asked about.
    pub is_telling: bool,
    /// Text is still arriving, which is waited for longer.
    pub is_streaming: bool,
}

impl LastAction {
    fn new(before: Option<Arc<View>>, happenings: usize, is_navigation: bool) -> Self {
        let (at, views, held) = (Instant::now(), Vec::new(), Vec::new());
        Self { at, handling: Duration::ZERO, before, happenings, is_navigation, views, held, most_text: 0, grew_at: at }
    }
}

impl Timeline {
    pub fn new() -> Self {
        let (actions, latest, earlier, typed, caret, proofs, checks, standing) = Default::default();
        Self { actions, last: LastAction::new(None, 0, true), latest, earlier, typed, caret, proofs, checks, standing }
    }

    pub fn actions(&self) -> usize {
        self.actions
    }

    pub fn checks(&self) -> usize {
        self.checks
    }

    pub fn latest(&self) -> Option<&Arc<View>> {
        self.latest.as_ref()
    }

    pub fn caret(&self) -> Option<Handle> {
        self.caret
    }

    /// What has been opened in a view that is about to be seen.
    pub fn popups_in(&self, view: &View) -> Vec<Handle> {
        popup::open_ones(view, self.latest.as_deref(), self.last.before.as_deref().filter(|_| !self.last.is_navigation))
    }

    /// A later check may say that it has gone.
    pub fn saw_dialog(&mut self, view: Arc<View>) {
        keep(&mut self.earlier, view);
    }

    pub fn since_action(&self) -> Duration {
        self.last.at.elapsed()
    }

    pub fn handling_time(&self) -> Duration {
        if self.last.held.is_empty() { self.last.handling } else { Duration::ZERO }
    }

    pub fn handled_in(&mut self, time: Duration) {
        self.last.handling = time;
    }

    /// Whether what is going on now is the loading of a page, and not the answer to an input.
    pub fn follows_navigation(&self) -> bool {
        self.last.is_navigation
    }

    /// `happenings` is how many there were before the input.
    pub fn acted(&mut self, input: &Input<'_>, happenings: usize) {
        if let Input::Type(text, field) | Input::Insert { text, field: Some(field), .. } = input {
            self.typed.push(Typed { field: *field, text: (*text).to_owned() });
        }
        self.caret = self.latest.as_ref().and_then(|view| editor::caret_after(input, view, self.caret));
        self.actions += 1;
        self.latest.clone().into_iter().for_each(|view| keep(&mut self.earlier, view));
        self.last = LastAction::new(self.latest.clone(), happenings, input.is_navigation());
        self.standing.retain_mut(|claim| !input.is_navigation() && claim.is_overtaken());
    }

    pub fn saw(&mut self, view: &Arc<View>) {
        let length = view.text_in(&view.all()).len();
        // A clock gains a digit now and then.
        if length > self.last.most_text + 2 {
            (self.last.most_text, self.last.grew_at) = (length, Instant::now());
        }
        keep(&mut self.last.views, Arc::clone(view));
        self.latest = Some(Arc::clone(view));
    }

    /// For a view during which no request was open.
    pub fn saw_settled(&mut self, view: &View, history: &History) {
        let mut standing = std::mem::take(&mut self.standing);
        standing.retain_mut(|claim| claim.outlives_action(self.observed(view, history), self.last.happenings));
        self.standing = standing;
    }

    fn observed<'a>(&'a self, view: &'a View, history: &'a History) -> Observed<'a> {
        Observed { view, earlier: &self.earlier, since: &self.last.views, typed: &self.typed, history }
    }

    pub fn evaluate(&self, check: &PageCheck, view: &View, mut history: History) -> Outcome {
        // A request that proved an earlier action cannot prove a later one as well.
        let has_proved = |number: u64| self.proofs.iter().any(|(last, at)| number <= *last && *at < self.actions);
        history.exchanges.retain(|it| !has_proved(it.number));
        check::evaluate(check, self.observed(view, &history))
    }

    /// What stands against a claim of absence in this view, if anything does.
    pub fn sighting(&self, check: &PageCheck, view: &View) -> Option<String> {
        check::sighting(check, view, &self.typed)
    }

    /// A failure that no waiting can fix: what is denied has appeared since the action, however briefly.
    pub fn intrusion(&self, check: &PageCheck, view: &View, history: &History) -> Option<Outcome> {
        let seen = if check.has(Qualifier::Never) {
            let mut breaches = self.last.views.iter().filter_map(|view| self.breach(check, view));
            breaches.next().or_else(|| self.flash(check, view, history, |_| true))
        } else {
            let is_expected_to_go = || {
                let was_there = self.last.before.as_ref().is_some_and(|before| self.sighting(check, before).is_some());
                let subject = Subject::of_check(check);
                let is_work = subject.as_ref().is_some_and(|it| it.words().iter().any(|it| wording::names_work(it)));
                let was_seen = |(held, view): &(PageCheck, Arc<View>)| {
                    !is_denial_of_sight(held) && share_a_place(held, check, view)
                };
                // An earlier view knows only the selectors that were asked for then.
                was_there
                    || is_work
                    || self.last.held.iter().any(was_seen)
                    || !needs::of_check(check).selectors.is_empty()
            };
            if presence_of(check) != Some(Presence::NotVisible) || is_expected_to_go() {
                return None;
            }
            let shown = self.sighting(check, view).filter(|_| is_at_ease(view));
            shown.or_else(|| self.flash(check, view, history, was_meant_to_be_read))
        };
        Some(Outcome::violated(check::expectation(check), seen?))
    }

    /// How a view goes against a check that must hold at every moment.
    pub fn breach(&self, check: &PageCheck, view: &View) -> Option<String> {
        self.sighting(check, view).or_else(|| check::contrary_state(check, self.observed(view, &History::default())))
    }

    fn flash(&self, check: &PageCheck, view: &View, history: &History, counts: fn(&Flash) -> bool) -> Option<String> {
        let is_old =
            |flash: &Flash| self.last.before.iter().flat_map(|it| &it.page.flashes).any(|it| it.id == flash.id);
        let dialogs = history.happenings.iter().skip(self.last.happenings).filter_map(|happening| match happening {
            Happening::DialogDismissed { message } => {
                Some(Flash { text: message.clone(), is_native: true, ..Flash::default() })
            }
            _ => None,
        });
        let gone = view.page.flashes.iter().filter(|it| it.is_gone && !is_old(it)).cloned();
        let flash = gone.chain(dialogs).find(|it| counts(it) && check::is_flash_of(check, view, it))?;
        Some(format!(
            "\"{}\", {}",
            flash.text,
            if flash.is_native { "in a message of the browser's" } else { "for a moment" }
        ))
    }

    /// Why the view cannot prove that something is absent, empty or counted yet.
    pub fn busyness(&self, check: &PageCheck, view: &View) -> Option<Busyness> {
        if self.is_streaming(view) {
            return Some(Busyness { sign: "a reply is still arriving".into(), is_telling: true, is_streaming: true });
        }
        let part = Subject::of_check(check).and_then(|subject| subject.scope_in(view)).unwrap_or_else(|| view.all());
        let before = self.last.before.as_ref();
        let is_fixture = |it: usize| before.is_some_and(|before| check::has_sign(before, view.node(it).handle));
        let signs = check::signs_of_work(view).filter(|sign| !is_fixture(*sign));
        let is_in_part = |sign: &usize| {
            let region = view.closest(*sign, |kind| kind.is_region() || kind == Kind::Header);
            part.contains(sign) || region.is_none_or(|region| view.subtree(region).contains(&part.start))
        };
        let sign = signs.max_by_key(is_in_part)?;
        let shown = if view.text(sign).is_empty() { "a spinner".to_owned() } else { view.excerpt(&view.subtree(sign)) };
        Some(Busyness { sign: format!("it shows {shown}"), is_telling: is_in_part(&sign), is_streaming: false })
    }

    fn is_streaming(&self, view: &View) -> bool {
        view.page.has(ChoreKind::Stream) && self.last.grew_at.elapsed() < SHORT_WORK
    }

    /// Notes that a check or a wait has held on `view`. A check stands or falls with the work that is still to come.
    pub fn held(&mut self, check: &PageCheck, view: &Arc<View>, purpose: Purpose, wait: Duration, history: &History) {
        let mut standing = std::mem::take(&mut self.standing);
        standing.retain(|claim| !claim.gives_way_to(check, purpose, self.observed(view, history)));
        self.standing = standing;
        keep(&mut self.earlier, Arc::clone(view));
        self.last.held.push((check.clone(), Arc::clone(view)));
        if let PageCheck::Request { method, url, .. } = check {
            self.proofs.extend(check::latest_exchange(history, method, url).map(|it| (it.number, self.actions)));
        } else if purpose == Purpose::Proof
            && !needs::is_measured(check)
            && view.page.chores.iter().any(|it| it.delay <= wait.max(SHORT_WORK))
        {
            let (before, view) = (self.last.before.clone(), Arc::clone(view));
            let claim = Standing::new(self.checks, check.clone(), (before, view), wait, self.last.happenings, history);
            self.standing.push(claim);
        }
    }

    /// Counts a check, whatever comes of it.
    pub fn begin_check(&mut self) {
        self.checks += 1;
    }

    /// For a check that no single view can decide again.
    pub fn drop_last_claim(&mut self) {
        self.standing.pop_if(|claim| claim.number == self.checks);
    }

    pub fn drop_claims(&mut self) {
        self.standing.clear();
    }

    pub fn standing_checks(&self) -> impl Iterator<Item = &PageCheck> {
        self.standing.iter().map(|claim| &claim.check)
    }

    /// The longest that any standing check is willing to wait.
    pub fn horizon(&self) -> Duration {
        self.standing.iter().map(|claim| claim.wait).fold(SHORT_WORK, Duration::max)
    }

    /// What to do next about the work in `view`, after so much waiting and skipping. `None` once all is seen through.
    pub fn next_pause(&self, view: &View, pace: Pace, waited: Duration, skipped: Duration) -> Option<Pause> {
        let horizon = self.horizon();
        let (longest, budget) = if pace == Pace::Real { (SHORT_WORK, LINGER_BUDGET) } else { (horizon, horizon) };
        let any_claim = |passes: fn(&Standing) -> bool| self.standing.iter().any(passes);
        let is_awaited = |kind| match kind {
            ChoreKind::Job => waited < LINGER_BUDGET,
            ChoreKind::Answer => waited < horizon,
            ChoreKind::Stream => {
                let needs_its_end = any_claim(|claim| needs::whole_page(&claim.check));
                waited < if needs_its_end { LONGEST_WORK } else { horizon } && self.is_streaming(view)
            }
            ChoreKind::Frames => self.since_action() < SHORT_WORK && any_claim(Standing::is_about_a_value),
            ChoreKind::Refresh => waited < longest + SHORT_WORK,
            ChoreKind::Timer | ChoreKind::Interval | ChoreKind::Animation | ChoreKind::Ornament => false,
        };
        let chores = || view.page.chores.iter().filter(|chore| chore.delay <= longest && !self.standing.is_empty());
        if chores().any(|chore| is_awaited(chore.kind)) {
            return Some(Pause::Wait(LOOK_AGAIN));
        }
        let had_interval = self.last.before.as_ref().is_some_and(|before| before.page.has(ChoreKind::Interval));
        let is_run = |kind| match (kind, pace) {
            (ChoreKind::Timer, _)
            | (ChoreKind::Interval | ChoreKind::Animation | ChoreKind::Ornament, Pace::Skipping) => true,
            (ChoreKind::Interval, Pace::Real) => !had_interval && self.since_action() < SHORT_WORK,
            (ChoreKind::Animation, Pace::Real) => any_claim(|claim| !claim.is_about_a_sight()),
            _ => false,
        };
        let due_in = chores().filter(|chore| is_run(chore.kind)).map(|chore| chore.due_in).min()?;
        match pace {
            Pace::Real => (waited < budget).then_some(Pause::Wait(due_in)),
            Pace::Skipping => (skipped < budget).then_some(Pause::Skip(due_in.max(SHORTEST_SKIP))),
        }
    }

    /// Holds the standing checks against a later view. After the `last`, only those that the test can go on watching stay.
    pub fn review(&mut self, view: &View, history: &History, last: Option<Pace>) -> Vec<Retraction> {
        let mut retractions = Vec::new();
        for claim in std::mem::take(&mut self.standing) {
            let flashed = || self.flash(&claim.check, view, history, was_meant_to_be_read);
            let flashed = if presence_of(&claim.check) == Some(Presence::NotVisible) && claim.is_fresh() {
                self.intrusion(&claim.check, view, history).and_then(|_| flashed())
            } else {
                None
            };
            match claim.fate(self.observed(view, history), flashed, last.is_some()) {
                Fate::TakenBack(outcome) => retractions.push(Retraction { check: claim.number, outcome }),
                Fate::Holds if last == Some(Pace::Real) => self.standing.extend(claim.carried_on(view)),
                Fate::Holds | Fate::Lapsed if last.is_none() => self.standing.push(claim),
                Fate::Holds | Fate::Lapsed => {}
            }
        }
        retractions
    }

    /// The short-lived texts since the last action that the screen no longer has.
    pub fn messages_gone(&self) -> Vec<&str> {
        let Some(view) = &self.latest else { return Vec::new() };
        let gone = view.page.flashes.iter().filter(|it| it.is_gone && !view.text_in(&view.all()).contains(&it.text));
        let mut texts: Vec<&str> =
            gone.filter(|it| it.is_native || !it.calm.is_zero()).map(|it| it.text.as_str()).collect();
        texts.dedup();
        texts
    }
}

/// Keeps the first views and the latest.
fn keep(views: &mut Vec<Arc<View>>, view: Arc<View>) {
    if views.last().is_some_and(|last| Arc::ptr_eq(last, &view)) {
        return;
    }
    if views.len() == MOST_VIEWS {
        views.remove(MOST_VIEWS / 6);
    }
    views.push(view);
}

pub(super) fn presence_of(check: &PageCheck) -> Option<Presence> {
    match check.plain() {
        PageCheck::Text { presence, .. } | PageCheck::Element { presence, .. } => Some(*presence),
        _ => None,
    }
}

pub(super) fn is_denial_of_sight(check: &PageCheck) -> bool {
    presence_of(check).is_some_and(|presence| presence.polarity().rests_on_absence())
}

pub(super) fn is_about_the_same(one: &PageCheck, other: &PageCheck) -> bool {
    match (one.plain(), other.plain()) {
        (PageCheck::Compare { quantity: a, .. }, PageCheck::Compare { quantity: b, .. }) if a == b => true,
        _ => Subject::of_check(one).zip(Subject::of_check(other)).is_some_and(|(a, b)| a.overlaps(&b)),
    }
}

fn share_a_place(one: &PageCheck, other: &PageCheck, view: &View) -> bool {
    let [ones, others] = [one, other].map(|it| Subject::of_check(it).map(|it| it.places(view)).unwrap_or_default());
    ones.iter().any(|a| others.iter().any(|b| a.start < b.end && b.start < a.end))
}

/// Whether what the view shows is a result, and not a placeholder for one that is on its way.
pub(super) fn is_at_ease(view: &View) -> bool {
    let is_imminent = |kind, delay| match kind {
        ChoreKind::Job | ChoreKind::Answer => true,
        ChoreKind::Timer => delay <= 2 * LOOK_AGAIN,
        _ => false,
    };
    !view.page.chores.iter().any(|it| is_imminent(it.kind, it.delay)) && check::signs_of_work(view).next().is_none()
}

/// A placeholder is there while its content loads, or for a frame or two before that begins.
fn was_meant_to_be_read(flash: &Flash) -> bool {
    let least = match (flash.follows_input, flash.met_request) {
        (_, false) if wording::is_alarming(&flash.text) => 0,
        (true, false) => 100,
        (true, true) => 500,
        (false, _) => 1000,
    };
    flash.is_native || flash.calm >= Duration::from_millis(least)
}
