//! Explores an application with and without a change, with no test to follow, and says what differs.
//!
//! The change is explored first, and the base is then taken the same ways. Where they differ, the base is read again,
//! and so is the change, on a new start. A clock, or whatever a start makes up, therefore differs within one version,
//! and is known for noise. Only one version runs at a time, so a fixed port will do.

mod addresses;
mod compare;
mod frontier;
mod noise;
mod reading;
mod report;
mod requests;
mod saved;
mod visitor;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use addresses::addresses_about;
use addresses::page_address;
use compare::{Difference, Knowledge, Version};
use elenchos_contract::TestFile;
use elenchos_contract::sentence::{Action, Name, PageAction, Sentence};
use elenchos_evidence::{FindingKind, Severity};
use elenchos_project::Route;
pub use frontier::ChangedFile;
use frontier::Frontier;
use futures_util::stream::{FuturesUnordered, StreamExt};
use reading::{Reading, Record, Visit};
pub use saved::SAVED_TESTS;
use visitor::Visitor;

use crate::health::Tolerance;
use crate::plan::all_sentences;
use crate::session::preparation;
use crate::{TestEnvironment, TestInput};

/// Shares of the budget: for the change, for the base, and for the second readings of each.
const FOR_CHANGE: f64 = 0.36;
const FOR_BASE: f64 = 0.42;
const FOR_REPLAYS: f64 = 0.11;
/// What seems broken is replayed even when the budget has run out, but only so many visits.
const MOST_LATE_REPLAYS: usize = 10;
const MOST_TABS: usize = 8;
const PAGES_TO_PROVE_SESSION: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct ExploreOptions {
    /// Starting the application does not count.
    pub budget: Duration,
    /// Lets writes through to the application.
    pub may_write: bool,
    /// Also writes what was explored as tests.
    pub saves_tests: bool,
}

pub struct Exploration {
    options: ExploreOptions,
    frontier: Frontier,
    records: Vec<Record>,
    knowledge: Knowledge,
    tolerance: Arc<Tolerance>,
    setup: Option<TestInput>,
    /// As the tests write them.
    visited_by_tests: Vec<String>,
    /// In lower case and in quotes, the names of what the task's own test uses.
    used_by_task: Vec<String>,
    /// Why the set-up test or the reset did not work with the change, if it did not.
    failed_entry: Option<String>,
    spent: Duration,
}

impl Exploration {
    /// `tests` say which addresses matter and which errors are expected. None is run but `setup`.
    pub fn new(
        options: ExploreOptions,
        changed: Vec<ChangedFile>,
        (setup, tests): (Option<&TestFile>, &[&TestFile]),
        allowed_errors: &[String],
    ) -> Self {
        let sentences = tests.iter().flat_map(|test| all_sentences(test));
        let addresses = sentences.filter_map(|(_, sentence)| match sentence {
            Sentence::Action(Action::Page(PageAction::GoTo(address))) => Some(address.clone()),
            _ => None,
        });
        let addresses = addresses.chain(tests.iter().filter_map(|test| test.settings.url.clone()));
        Self {
            options,
            frontier: Frontier::new(changed, options.may_write),
            records: Vec::new(),
            knowledge: Knowledge::new(setup.is_some()),
            tolerance: Arc::new(Tolerance::of(tests.iter().copied(), allowed_errors)),
            setup: setup.cloned().map(TestInput::Read),
            visited_by_tests: addresses.filter(|address| !address.contains("{{")).collect(),
            used_by_task: Vec::new(),
            failed_entry: None,
            spent: Duration::ZERO,
        }
    }

    /// A task may be to make a control do nothing at times, as a minus at zero. Its `test`, which has passed, knows best.
    pub fn defer_to(&mut self, test: &TestFile) {
        let names = all_sentences(test).filter_map(|(_, sentence)| match sentence {
            Sentence::Action(Action::Page(action)) => match action.target()?.name.as_ref()? {
                Name::Quoted(name) | Name::Bare(name) => Some(format!("\"{}\"", name.to_lowercase())),
                Name::TestId(_) | Name::Selector(_) => None,
            },
            _ => None,
        });
        self.used_by_task.extend(names);
    }

    /// Each of the three stages gets a new start of the application in `env`. An error says why it has no result.
    pub async fn explore_change(&mut self, env: &mut TestEnvironment, routes: &[Route]) -> Result<(), String> {
        // The base will show whose fault it is.
        if let Err(why) = self.enter(env).await {
            self.failed_entry = Some(why);
            return Ok(());
        }
        let (began, tabs, limit) = (Instant::now(), self.tabs(), self.share(FOR_CHANGE));
        let Self { frontier, records, knowledge, tolerance, visited_by_tests, options, .. } = self;
        let visitor = Visitor::new(env, options.may_write, tolerance)?;
        knowledge.start_page = page_address(&visitor.start, "").unwrap_or_default();
        frontier.add_page(&knowledge.start_page, true);
        // The first visit has the server to itself, since it may have to compile everything.
        let mut running = FuturesUnordered::from_iter(frontier.next().map(|visit| read(&visitor, visit)));
        let mut clock = None;
        while let Some(done) = running.next().await {
            let record = done?;
            record.change.iter().for_each(|reading| frontier.extend(&record.visit, reading));
            knowledge.learn(&record, Version::Change);
            // The start page's links go before the guesses, which may spell the same addresses otherwise.
            if records.is_empty() {
                let of_tests = visited_by_tests.iter().filter_map(|address| page_address(&visitor.start, address));
                of_tests.for_each(|address| frontier.add_page(&address, false));
                routes.iter().for_each(|route| frontier.add_route(route));
            }
            records.push(record);
            let has_time = clock.get_or_insert_with(Instant::now).elapsed() < limit && !env.cancel.is_cancelled();
            let room = if has_time { tabs - running.len() } else { 0 };
            running.extend(std::iter::from_fn(|| frontier.next()).take(room).map(|visit| read(&visitor, visit)));
        }
        drop(running);
        if knowledge.is_signed_in {
            require_session(&visitor, records).await?;
        }
        self.spent += began.elapsed();
        Ok(())
    }

    pub async fn follow_on_base(&mut self, env: &mut TestEnvironment, routes: &[Route]) -> Result<(), String> {
        self.enter(env).await.map_err(|why| format!("on the base, {why}"))?;
        if self.failed_entry.is_some() {
            return Ok(());
        }
        let (began, visitor) = (Instant::now(), Visitor::new(env, self.options.may_write, &self.tolerance)?);
        let explored = self.records.len();
        self.read_each(&visitor, Version::Base, 0..explored.min(1), None).await?;
        let deadline = Some(Instant::now() + self.share(FOR_BASE));
        self.read_each(&visitor, Version::Base, 1..explored, deadline).await?;

        // A page that the change has lost is known only to the base.
        let pages = self.records.iter().filter(|it| it.visit.moves.is_empty()).flat_map(|it| &it.base);
        let links =
            pages.flat_map(|it| &it.sketch.links).filter(|(name, _)| !elenchos_ui::web::names_signing_out(name));
        let addresses = links.map(|it| &it.1).chain(routes.iter().map(|it| &it.address));
        let addresses: Vec<String> = addresses.filter(|it| !self.frontier.has_one_like(it)).cloned().collect();
        for address in addresses.into_iter().filter(|address| self.frontier.admits(address)).take(MOST_LATE_REPLAYS) {
            self.records.push(Record { visit: Visit { address, ..Visit::default() }, ..Record::default() });
        }
        for _ in 0..2 {
            self.read_each(&visitor, Version::Base, explored..self.records.len(), deadline).await?;
        }
        self.replay(&visitor, Version::Base, began).await?;
        self.spent += began.elapsed();
        Ok(())
    }

    /// Whether the change has to be started again.
    pub fn needs_replay(&self) -> bool {
        let is_open = |record: &Record| {
            record.was_read(Version::Base, 2) && (record.change.is_empty() || !self.differences(record).is_empty())
        };
        self.options.saves_tests || self.failed_entry.is_some() || self.records.iter().any(is_open)
    }

    pub async fn replay_change(&mut self, env: &mut TestEnvironment) -> Result<(), String> {
        match (self.enter(env).await, &self.failed_entry) {
            (Err(_), Some(_)) => return Ok(()),
            (Ok(()), None) => {}
            _ => return Err("signing in or resetting does not work reliably".to_owned()),
        }
        env.traces = true;
        let (began, visitor) = (Instant::now(), Visitor::new(env, self.options.may_write, &self.tolerance)?);
        let unread = self.indices(|record| record.change.is_empty() && record.was_read(Version::Base, 2));
        self.read_each(&visitor, Version::Change, unread, None).await?;
        self.replay(&visitor, Version::Change, began).await?;
        // A test may rest only on what two readings agree on.
        let to_save = self
            .indices(|record| self.options.saves_tests && saved::is_worth_saving(record) && record.change.len() == 1);
        self.read_each(&visitor, Version::Change, to_save, None).await?;
        self.spent += began.elapsed();
        Ok(())
    }

    /// Resets the application, or signs in, as a test would.
    async fn enter(&self, env: &mut TestEnvironment) -> Result<(), String> {
        match &self.setup {
            Some(setup) => env.sign_in(setup).await,
            None => preparation::prepare(env).await.map_err(|fault| fault.summary()),
        }
    }

    /// Reads each of these records' visits once more, in their order, and begins none after the `deadline`.
    async fn read_each(
        &mut self,
        visitor: &Visitor<'_>,
        version: Version,
        indices: impl IntoIterator<Item = usize>,
        deadline: Option<Instant>,
    ) -> Result<(), String> {
        let mut waiting = Vec::from_iter(indices).into_iter();
        let mut running = FuturesUnordered::new();
        loop {
            let has_time = deadline.is_none_or(|deadline| Instant::now() < deadline) && !visitor.is_cancelled();
            for index in waiting.by_ref().take(if has_time { self.tabs() - running.len() } else { 0 }) {
                let (visit, is_replay) =
                    (self.records[index].visit.clone(), !self.records[index].of(version).is_empty());
                running.push(async move { (index, visitor.read(&visit, is_replay).await) });
            }
            let Some((index, reading)) = running.next().await else { return Ok(()) };
            self.records[index].add(version, reading?);
            self.knowledge.learn(&self.records[index], version);
        }
    }

    /// Reads twice more each visit that shows a difference which no earlier one does.
    async fn replay(&mut self, visitor: &Visitor<'_>, version: Version, began: Instant) -> Result<(), String> {
        // Time that the first readings have left is shared between the two versions.
        let spare = self.options.budget.saturating_sub(self.spent + began.elapsed());
        let spare = if version == Version::Base { spare / 2 } else { spare };
        let (deadline, mut late_replays) = (Instant::now() + self.share(FOR_REPLAYS).max(spare), 0);
        let mut shown = HashSet::new();
        for severity in [Severity::Broke, Severity::Changed] {
            for index in 0..self.records.len() {
                let record = &self.records[index];
                let is_due =
                    record.of(version).len() <= 2 && (version == Version::Base || record.was_read(Version::Base, 2));
                let is_late = Instant::now() > deadline;
                if !is_due || (is_late && (severity == Severity::Changed || late_replays == MOST_LATE_REPLAYS)) {
                    continue;
                }
                if self.differences(record).iter().any(|it| it.severity == severity && !shown.contains(&it.subject)) {
                    late_replays += usize::from(is_late);
                    self.read_each(visitor, version, [index, index], None).await?;
                    shown.extend(self.differences(&self.records[index]).into_iter().map(|it| it.subject));
                }
            }
        }
        Ok(())
    }

    /// What the user allows or the task asks for is still worth showing.
    fn differences(&self, record: &Record) -> Vec<Difference> {
        let mut found = self.knowledge.differences(record, &self.frontier.changed);
        let is_meant = |it: &&mut Difference| {
            let is_idle = matches!(it.kind, FindingKind::DeadControl | FindingKind::FormNotSent);
            let message = it.message.to_lowercase();
            self.tolerance.allows(&message) || (is_idle && self.used_by_task.iter().any(|name| message.contains(name)))
        };
        found.iter_mut().filter(is_meant).for_each(|it| it.severity = Severity::Changed);
        found
    }

    fn indices(&self, is_wanted: impl Fn(&Record) -> bool) -> Vec<usize> {
        (0..self.records.len()).filter(|index| is_wanted(&self.records[*index])).collect()
    }

    fn share(&self, share: f64) -> Duration {
        self.options.budget.mul_f64(share)
    }

    /// Visits that write have to come in the same order in both versions.
    fn tabs(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if self.options.may_write { 1 } else { (cores + 2).min(MOST_TABS) }
    }
}

/// Once the session has ended, both versions show the same sign-in page everywhere, and nothing would differ.
async fn require_session(visitor: &Visitor<'_>, records: &[Record]) -> Result<(), String> {
    let was_let_in =
        |it: &&Record| it.visit.is_plain() && it.change.iter().all(|it| it.is_a_page() && !it.is_shut_out());
    let again = records.iter().filter(was_let_in).take(PAGES_TO_PROVE_SESSION).map(|it| visitor.read(&it.visit, false));
    if !futures_util::future::try_join_all(again).await?.iter().any(Reading::is_shut_out) {
        return Ok(());
    }
    let first = records.iter().flat_map(|it| &it.change).find(|it| it.is_shut_out());
    let when = first.map(|it| format!(", at about `{}`", it.steps.join(". "))).unwrap_or_default();
    Err(format!(
        "the user was signed out while the pages were explored{when}; \
         a link that signs out is left alone if its name or address says so, as /logout does"
    ))
}

async fn read(visitor: &Visitor<'_>, visit: Visit) -> Result<Record, String> {
    let reading = visitor.read(&visit, false).await?;
    Ok(Record { visit, base: Vec::new(), change: vec![reading] })
}
