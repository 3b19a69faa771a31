//! What an exploration comes to: its findings with their pictures, and how much it covered.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use elenchos_base::paths::create_private_folder;
use elenchos_base::text::count;
use elenchos_evidence::{Coverage, FileDigest, FindingKind, Journal, PageComparison, PageFinding, Severity};

use super::compare::{Difference, Version};
use super::reading::{Reading, Record};
use super::{Exploration, saved};

const MOST_FINDINGS: usize = 50;
/// In one finding.
const MOST_LINES: usize = 6;
const NO_DATA: &str = "if a database or an ignored file is missing, see `workspace.prepare` and `workspace.carry`";

impl Exploration {
    /// Tests are written to `folder`, which lies within that of the run's `journal`.
    pub fn conclude(&self, journal: &Journal, folder: &Path) -> io::Result<PageComparison> {
        create_private_folder(folder)?;
        if let Some(why) = &self.failed_entry {
            let findings = vec![PageFinding::of_application(FindingKind::SignIn, why.clone())];
            return Ok(PageComparison { coverage: Coverage::default(), findings });
        }
        let (mut shown, mut unconfirmed, mut groups) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut broken_pages = HashSet::new();
        for record in &self.records {
            let mut differences = self.differences(record);
            broken_pages
                .extend(differences.iter().any(|it| it.severity == Severity::Broke).then_some(&record.visit.address));
            if !(record.was_read(Version::Base, 2) && record.was_read(Version::Change, 2)) {
                unconfirmed.extend(differences.into_iter().map(|it| it.subject));
                continue;
            }
            differences.retain(|it| shown.insert(it.subject.clone()));
            groups.extend(grouped(differences).into_iter().map(|difference| (record, difference)));
        }
        groups.sort_by_key(|(_, difference)| difference.severity);
        let mut coverage = self.coverage(unconfirmed.difference(&shown).count());
        let more = groups.len().saturating_sub(MOST_FINDINGS);
        coverage
            .left
            .extend((more > 0).then(|| format!("{} beyond the first {MOST_FINDINGS}", count(more, "finding"))));
        let finding = |(record, difference): (&Record, Difference)| {
            let Difference { severity, kind, message, .. } = difference;
            let steps = record.change.last().map(|reading| reading.steps.clone()).unwrap_or_default();
            let (before, after) = (keep(&record.base, journal), keep(&record.change, journal));
            let trace = record.change.last().into_iter().flat_map(|it| &it.takes).map(|it| it.saved(journal)).collect();
            PageFinding { severity, kind, url: record.visit.address.clone(), message, steps, before, after, trace }
        };
        let findings = groups.into_iter().take(MOST_FINDINGS).map(finding).collect();
        if self.options.saves_tests {
            let sound = self.records.iter().filter(|record| !broken_pages.contains(&record.visit.address));
            saved::write(sound, journal.redactor(), &folder.join(saved::SAVED_TESTS))?;
        }
        Ok(PageComparison { coverage, findings })
    }

    fn coverage(&self, unconfirmed: usize) -> Coverage {
        let (compared, open): (Vec<&Record>, Vec<&Record>) = self.records.iter().partition(|it| it.is_compared());
        let pages = |is_on_phone| {
            let is_there =
                |it: &Record| it.change.iter().any(|it| it.is_a_page() && !it.is_missing()) && !it.always_fails();
            compared
                .iter()
                .filter(move |it| it.visit.moves.is_empty() && it.visit.is_on_phone == is_on_phone && is_there(it))
        };
        let held: HashSet<&String> = compared.iter().flat_map(|it| &it.change).flat_map(|it| &it.held).collect();
        let (unread, unsettled): (Vec<&Record>, _) =
            open.into_iter().partition(|it| it.base.is_empty() || it.change.is_empty());
        let late: Vec<_> = self.frontier.left().chain(unread.iter().map(|it| &it.visit)).collect();
        let late_pages = late.iter().filter(|it| it.is_plain()).count();
        let late_actions = late.len() - late_pages;
        let addresses = |is_such: fn(&Record) -> bool| {
            Vec::from_iter(compared.iter().filter(|it| it.visit.is_plain() && is_such(it)).map(|it| &*it.visit.address))
        };
        let failing = addresses(Record::always_meets_a_server_error);
        let locked = if self.setup.is_none() { addresses(Record::is_always_locked) } else { Vec::new() };
        let left = [
            (late_pages, format!("{}, because time ran out", count(late_pages, "page"))),
            (
                late_actions,
                format!(
                    "{} at a phone's width or through controls, because time ran out",
                    count(late_actions, "visit")
                ),
            ),
            (unconfirmed, format!("{} that there was no time to replay", count(unconfirmed, "difference"))),
            (
                unsettled.len(),
                format!("{} with no result, as when a page never settles", count(unsettled.len(), "visit")),
            ),
            (self.frontier.skipped, format!("{} like others that were opened", count(self.frontier.skipped, "page"))),
            (
                self.frontier.avoided.len(),
                format!("{} that may sign out or delete", count(self.frontier.avoided.len(), "control")),
            ),
            (
                held.len(),
                format!("the results of {}; `check --submit` sends writes", count(held.len(), "blocked write")),
            ),
            (failing.len(), format!("{}, already broken with a 5xx reply; {NO_DATA}", some_of(&failing))),
            (locked.len(), format!("{}, behind a sign-in; `verification.setupTest` can sign in", some_of(&locked))),
        ];
        Coverage {
            pages: pages(false).count(),
            phone_pages: pages(true).count(),
            actions: compared
                .iter()
                .filter(|it| !it.visit.moves.is_empty() && it.change.iter().any(Reading::is_reached))
                .count(),
            held_writes: held.len(),
            signed_in: self.setup.is_some(),
            visited: pages(false).map(|it| it.visit.address.clone()).collect(),
            left: left.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect(),
            duration_ms: self.spent.as_millis() as u64,
        }
    }

    /// Says why not, if nothing was tried on both versions that could have shown a fault.
    pub fn require_comparison(&self) -> Result<(), String> {
        let compared = || self.records.iter().filter(|it| it.is_compared());
        let shows_nothing = |it: &Record| it.always_fails() || it.is_always(Reading::is_missing);
        match compared().find(|it| it.always_fails()) {
            _ if self.failed_entry.is_some() => Ok(()),
            None if compared().next().is_none() => Err("no page finished loading in both versions".to_owned()),
            Some(first) if compared().filter(|it| it.visit.is_plain()).all(shows_nothing) => Err(format!(
                "no page works with or without the change, and {} gets a 5xx reply; {NO_DATA}",
                first.visit.address
            )),
            _ => Ok(()),
        }
    }
}

impl Record {
    fn is_compared(&self) -> bool {
        self.was_read(Version::Base, 1) && self.was_read(Version::Change, 1)
    }

    /// In every reading of both versions.
    fn is_always(&self, holds: impl Fn(&Reading) -> bool) -> bool {
        self.base.iter().chain(&self.change).all(holds)
    }

    fn always_fails(&self) -> bool {
        self.is_always(Reading::is_a_server_error)
    }

    /// The page itself may load, and only a request of its own fail.
    fn always_meets_a_server_error(&self) -> bool {
        self.always_fails() || self.is_always(|it| it.errors.iter().any(|(kind, _)| *kind == FindingKind::ServerError))
    }

    /// The page for signing in is itself open to all.
    fn is_always_locked(&self) -> bool {
        self.is_always(|it| it.is_shut_out() && (it.status.is_some() || it.sketch.url != self.visit.address))
    }
}

fn some_of(addresses: &[&str]) -> String {
    match addresses {
        [first, _, ..] => format!("{first} and {}", count(addresses.len() - 1, "other page")),
        _ => addresses.concat(),
    }
}

/// What has changed in one visit is a finding for each kind, with a line for each difference.
fn grouped(mut differences: Vec<Difference>) -> Vec<Difference> {
    differences.sort_by_key(|it| it.kind as usize);
    let groups = differences.chunk_by(|a, b| a.kind == b.kind && [a.severity, b.severity] == [Severity::Changed; 2]);
    groups
        .map(|group| {
            let more = (group.len() > MOST_LINES).then(|| format!("and {} more", group.len() - MOST_LINES));
            let lines: Vec<String> = group.iter().take(MOST_LINES).map(|it| it.message.clone()).chain(more).collect();
            Difference { message: lines.join("\n"), ..group[0].clone() }
        })
        .collect()
}

/// Saves the last picture among `readings`.
fn keep(readings: &[Reading], journal: &Journal) -> Option<FileDigest> {
    journal.save_picture(readings.iter().rev().find_map(|reading| reading.picture.as_ref())?)
}
