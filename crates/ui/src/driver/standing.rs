//! A check that held while work was still to come, and whether that work takes it back.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{PageCheck, Polarity, Qualifier, Quantity};
use elenchos_evidence::{Happening, Outcome};
use elenchos_host::http::is_loopback;
use url::Url;

use super::timeline::{Purpose, SHORT_WORK, is_about_the_same, is_at_ease, is_denial_of_sight, presence_of};
use crate::check::{self, Observed, Subject, wording};
use crate::surface::History;
use crate::view::{ChoreKind, Handle, Kind, View};

/// A check that held at first, and has failed after all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Retraction {
    /// Its number, as [`super::Driver::checks_made`] was just after it.
    pub check: usize,
    pub outcome: Outcome,
}

pub(super) struct Standing {
    pub number: usize,
    pub check: PageCheck,
    pub wait: Duration,
    /// The view on which it held, and the one from before the action.
    view: Arc<View>,
    before: Option<Arc<View>>,
    /// How many happenings there were at the action, and at the check.
    happenings: [usize; 2],
    watch: Watch,
}

/// Whether a change can still be put down to the action that the check was about.
enum Watch {
    Fresh,
    /// The test has gone on, and these timers of that action have not fired yet.
    Carried(Vec<Handle>),
    /// Another action has been done, and its result not seen yet.
    Overtaken(Vec<Handle>),
}

pub(super) enum Fate {
    Holds,
    /// It no longer holds, for a reason that is no fault, or not known to be one yet.
    Lapsed,
    TakenBack(Outcome),
}

impl Standing {
    /// `happenings` is how many there were at the action.
    pub fn new(
        number: usize,
        check: PageCheck,
        (before, view): (Option<Arc<View>>, Arc<View>),
        wait: Duration,
        happenings: usize,
        history: &History,
    ) -> Self {
        let happenings = [happenings, history.happenings.len()];
        Self { number, check, wait, view, before, happenings, watch: Watch::Fresh }
    }

    pub fn is_fresh(&self) -> bool {
        matches!(self.watch, Watch::Fresh)
    }

    pub fn is_about_a_value(&self) -> bool {
        matches!(&self.check, PageCheck::Compare { quantity: Quantity::NextTo { .. } | Quantity::Text(_), .. })
    }

    /// Whether it only says that something is shown, as a message is.
    pub fn is_about_a_sight(&self) -> bool {
        let is_reading = matches!(self.check, PageCheck::Compare { quantity: Quantity::Text(_), .. });
        (is_reading || presence_of(&self.check).is_some()) && self.check.polarity() == Polarity::Presence
    }

    /// Keeps it past the next action, if timers that it may depend on are still to fire.
    pub fn carried_on(mut self, view: &View) -> Option<Self> {
        let own = match &self.watch {
            Watch::Fresh => timers_of(view, self.wait),
            Watch::Carried(own) | Watch::Overtaken(own) => {
                timers_of(view, self.wait).into_iter().filter(|it| own.contains(it)).collect()
            }
        };
        let is_pending = !own.is_empty();
        self.watch = Watch::Carried(own);
        is_pending.then_some(self)
    }

    /// Hears of another action, and says whether it may still be watched.
    pub fn is_overtaken(&mut self) -> bool {
        let (Watch::Carried(own) | Watch::Overtaken(own)) = &self.watch else { return false };
        self.watch = Watch::Overtaken(own.clone());
        true
    }

    /// Whether the later action has left it standing, and has left no work of its own that could be mistaken for the
    /// earlier one's.
    pub fn outlives_action(&mut self, now: Observed<'_>, happenings: usize) -> bool {
        let Watch::Overtaken(own) = &self.watch else { return true };
        let timers = timers_of(now.view, self.wait);
        let is_all_its_own = !timers.is_empty() && timers.iter().all(|timer| own.contains(timer));
        let has_failed = self.failures(now.history, happenings) > 0;
        self.watch = Watch::Carried(timers);
        is_all_its_own && !has_failed && self.loss(now).is_none()
    }

    /// Whether a later check shows that the test expects the page to move on from what this one saw.
    pub fn gives_way_to(&self, later: &PageCheck, purpose: Purpose, now: Observed<'_>) -> bool {
        let is_news = || !check::evaluate(later, Observed { view: &self.view, ..now }).is_held();
        let is_next_stage = || (purpose == Purpose::Wait || self.is_about_a_sight()) && !self.is_troubled(now);
        let is_asked_for =
            || is_about_the_same(&self.check, later) || self.is_trouble_named_by(later) || is_next_stage();
        self.loss(now).is_some() && is_news() && is_asked_for()
    }

    /// `flashed` is what has come and gone against a claim of absence.
    pub fn fate(&self, now: Observed<'_>, flashed: Option<String>, is_last: bool) -> Fate {
        let Some(seen) = flashed.clone().or_else(|| self.loss(now)) else { return Fate::Holds };
        let is_taken_back = match () {
            () if is_denial_of_sight(&self.check) => {
                let has_moved_on = now.view.page.url != self.view.page.url && self.announces_a_move();
                !has_moved_on && (is_last || flashed.is_some() || is_at_ease(now.view))
            }
            () if self.is_about_work() => false,
            () if self.is_troubled(now) => true,
            () => is_last && !self.may_pass_by_itself(now.view),
        };
        let expected = format!("it to stay true that {}", self.check);
        let seen = format!("{seen} once the action's work had ended");
        if is_taken_back { Fate::TakenBack(Outcome::violated(expected, seen)) } else { Fate::Lapsed }
    }

    /// What the view shows instead, if the check does not hold on it.
    fn loss(&self, now: Observed<'_>) -> Option<String> {
        if is_denial_of_sight(&self.check) {
            return check::sighting(&self.check, now.view, now.typed);
        }
        if self.check.has(Qualifier::Never) {
            return check::contrary_state(&self.check, now);
        }
        let Outcome::Violated { seen, .. } = check::evaluate(&self.check, now) else { return None };
        Some(seen)
    }

    /// The nodes that it was about.
    fn places(&self) -> Vec<usize> {
        let places = Subject::of_check(&self.check).map(|subject| subject.places(&self.view)).unwrap_or_default();
        places.into_iter().map(|place| place.start).collect()
    }

    fn texts(&self) -> Vec<&str> {
        self.places().into_iter().map(|place| self.view.text(place)).collect()
    }

    /// A spinner, `Saving…` and a button that is disabled beside them are meant to go.
    fn is_about_work(&self) -> bool {
        let is_sign = |place: &usize| self.view.lineage(*place).any(|it| self.view.node(it).busy);
        match self.check {
            PageCheck::State { .. } => check::signs_of_work(&self.view).next().is_some(),
            _ if !self.is_about_a_sight() => false,
            _ => {
                let is_named = |text: &&str| wording::names_work(text) && !self.was_there_before();
                self.texts().iter().any(|text| wording::is_working(text) || is_named(text))
                    || self.places().iter().any(is_sign)
            }
        }
    }

    fn announces_a_move(&self) -> bool {
        wording::announces_a_move(self.view.text_in(&self.view.all()))
    }

    fn is_trouble_named_by(&self, later: &PageCheck) -> bool {
        let words = Subject::of_check(later).map(|it| it.words()).unwrap_or_default();
        !later.polarity().rests_on_absence() && words.iter().any(|it| wording::is_alarming(it))
    }

    /// How many requests of the application itself have failed since so many happenings.
    fn failures(&self, history: &History, since: usize) -> usize {
        let page = Url::parse(&self.view.page.url).ok();
        let is_own = |url: Url| is_loopback(&url) || page.as_ref().is_some_and(|page| page.host() == url.host());
        let is_failure =
            |it: &&Happening| matches!(it, Happening::FailedRequest { url, .. } if Url::parse(url).is_ok_and(is_own));
        history.happenings.iter().skip(since).filter(is_failure).count()
    }

    /// Whether something has gone wrong that the check's subject was not itself the report of.
    fn is_troubled(&self, now: Observed<'_>) -> bool {
        let texts = self.texts();
        let [since_action, since_check] = self.happenings.map(|since| self.failures(now.history, since));
        let is_its_flash = |text: &str| texts.iter().any(|own| text.contains(own) || own.contains(text));
        let reports_failure = self.view.page.flashes.iter().any(|it| it.follows_failure && is_its_flash(&it.text));
        let has_failed = since_check > 0 || (since_action > 0 && !reports_failure);
        let is_alarm_itself = self.is_about_a_sight() && texts.iter().any(|text| wording::is_alarming(text));
        let is_same_page = now.view.page.url == self.view.page.url;
        !is_alarm_itself && (has_failed || (is_same_page && self.new_lines(now.view).any(wording::is_alarming)))
    }

    /// The lines that neither the check nor the action saw.
    fn new_lines<'a>(&'a self, now: &'a View) -> impl Iterator<Item = &'a str> {
        let known: HashSet<&str> =
            self.before.iter().chain([&self.view]).flat_map(|it| it.text_in(&it.all()).lines()).collect();
        now.text_in(&now.all()).lines().filter(move |line| !known.contains(line))
    }

    fn was_there_before(&self) -> bool {
        let handles: Vec<Handle> = self.places().into_iter().map(|it| self.view.node(it).handle).collect();
        let has_it = |before: &Arc<View>| {
            let places = Subject::of_check(&self.check).map(|subject| subject.places(before)).unwrap_or_default();
            places.iter().any(|place| handles.contains(&before.node(place.start).handle))
        };
        self.before.as_ref().is_some_and(has_it)
    }

    /// Whether it was a reading of a clock, a page that said that it would move on, or a message that has simply left.
    fn may_pass_by_itself(&self, now: &View) -> bool {
        let (view, places) = (&self.view, self.places());
        let is_ticking =
            now.page.has(ChoreKind::Interval) && self.check.to_string().contains(|it: char| it.is_ascii_digit());
        let has_moved = now.page.url != view.page.url;
        let is_about_address = matches!(self.check, PageCheck::Compare { quantity: Quantity::Url, .. });
        if is_ticking || (has_moved && !is_about_address && self.announces_a_move()) {
            return true;
        }
        let is_message = |place: &usize| {
            let is_within = |passes: fn(Kind) -> bool| view.closest(*place, passes).is_some();
            let is_notice = is_within(|it| it == Kind::Alert)
                || view.node(*place).pinned
                || view.lineage(*place).any(|it| view.node(it).is_called(NOTICES));
            let is_content = is_within(|it| it.is_record() || it == Kind::Heading)
                && !is_notice
                && !wording::is_alarming(view.text(*place));
            let is_in_popup = is_within(|it| matches!(it, Kind::Dialog | Kind::Menu | Kind::Dropdown | Kind::Option));
            // A message of an earlier action has a timer from before this one.
            let has_old_timer = self.before.as_ref().is_some_and(|before| before.page.has(ChoreKind::Timer));
            !is_content && (!self.was_there_before() || (has_old_timer && !is_in_popup))
        };
        let has_left = if has_moved { !self.is_turned_away(now) } else { !self.is_replaced(now, &places) };
        self.is_about_a_sight() && places.iter().all(is_message) && has_left
    }

    fn is_replaced(&self, now: &View, places: &[usize]) -> bool {
        let holder = |place: &usize| self.view.lineage(*place).find(|it| self.view.node(*it).kind != Kind::Text);
        let holders: Vec<Handle> = places.iter().filter_map(holder).map(|it| self.view.node(it).handle).collect();
        let new: Vec<&str> = self.new_lines(now).collect();
        let old = |text: &str| self.before.as_ref().is_some_and(|before| before.text_in(&before.all()).contains(text));
        let is_new = |text: &str| !text.is_empty() && !old(text) && new.iter().any(|line| line.contains(text));
        now.all()
            .any(|it| now.node(it).kind != Kind::Text && holders.contains(&now.node(it).handle) && is_new(now.text(it)))
    }

    /// Back to where the action began, or on to a form for signing in that the check's own words did not lead up to.
    fn is_turned_away(&self, now: &View) -> bool {
        let asks_password = |view: &View| view.all().any(|it| view.node(it).input_type.as_deref() == Some("password"));
        let began_at = self.before.as_ref().map(|before| &before.page.url);
        began_at == Some(&now.page.url)
            || (asks_password(now) && !asks_password(&self.view) && began_at != Some(&self.view.page.url))
    }
}

/// What code calls a message that comes and goes.
const NOTICES: &[&str] = &["toast", "snackbar", "notification", "notice", "flash", "alert", "message"];

fn timers_of(view: &View, wait: Duration) -> Vec<Handle> {
    let timers = view.page.chores.iter().filter(|it| it.kind == ChoreKind::Timer && it.delay <= wait.max(SHORT_WORK));
    timers.map(|timer| timer.id).collect()
}
