//! What the readings of a visit say of the change, as a pure function. A difference counts only if every reading of the
//! change has it, and no reading of the base.

mod broke;
mod changed;
mod refused;

use std::collections::{HashMap, HashSet};

use elenchos_evidence::{FindingKind, Severity};

use super::addresses::template_of;
use super::frontier::ChangedFile;
use super::noise::{Hunk, Noise};
use super::reading::{Ending, Reading, Record, texts_of};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Difference {
    pub severity: Severity,
    pub kind: FindingKind,
    /// The same wherever this difference shows, so that it is reported once.
    pub subject: String,
    pub message: String,
}

/// What the readings so far have taught.
#[derive(Default)]
pub(super) struct Knowledge {
    noise: Noise,
    /// By page, the digests of the errors that the base has there.
    old_errors: HashMap<String, HashSet<String>>,
    old_links: HashSet<String>,
    /// For each address that the change links to, the first page that does, and the link's name.
    pub links: HashMap<String, (String, String)>,
    pub start_page: String,
    pub is_signed_in: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    Base,
    Change,
}

/// The readings of one visit that say anything. Neither list is empty.
struct Readings<'a> {
    record: &'a Record,
    old: Vec<&'a Reading>,
    new: Vec<&'a Reading>,
    knowledge: &'a Knowledge,
    changed: &'a [ChangedFile],
}

impl Knowledge {
    pub fn new(is_signed_in: bool) -> Self {
        Self { is_signed_in, ..Self::default() }
    }

    /// Takes in the readings of one version.
    pub fn learn(&mut self, record: &Record, version: Version) {
        let (address, readings) = (&record.visit.address, record.of(version));
        for reading in readings {
            let links = reading.sketch.links.iter();
            if version == Version::Base {
                let digests = reading.errors.iter().map(|(_, defect)| defect.digest.clone());
                self.old_errors.entry(address.clone()).or_default().extend(digests);
                self.old_links.extend(links.map(|(_, target)| target.clone()));
            } else if record.visit.moves.is_empty() && !reading.is_missing() {
                for (name, target) in links {
                    self.links.entry(target.clone()).or_insert_with(|| (address.clone(), name.clone()));
                }
            }
        }
        let reached: Vec<&Reading> = readings.iter().filter(|reading| reading.is_reached()).collect();
        let Some((first, others)) = reached.split_first() else { return };
        for other in others {
            let page = page_of(first);
            self.noise.learn(&page, &first.lines(), &other.lines());
            self.noise.learn(&page, &first.requests, &other.requests);
            if let Some((first, other)) = first.before.as_ref().zip(other.before.as_ref()) {
                self.noise.learn(&page, &Vec::from_iter(texts_of(first)), &Vec::from_iter(texts_of(other)));
            }
        }
    }

    pub fn differences(&self, record: &Record, changed: &[ChangedFile]) -> Vec<Difference> {
        let known = |version| record.of(version).iter().filter(|it| it.ending != Ending::Unknown).collect::<Vec<_>>();
        let readings =
            Readings { record, old: known(Version::Base), new: known(Version::Change), knowledge: self, changed };
        if readings.old.is_empty() || readings.new.is_empty() {
            return Vec::new();
        }
        // All else on a broken page differs too, and would only hide the cause.
        Some(readings.broke()).filter(|found| !found.is_empty()).unwrap_or_else(|| readings.changed())
    }
}

impl Record {
    pub fn of(&self, version: Version) -> &[Reading] {
        match version {
            Version::Base => &self.base,
            Version::Change => &self.change,
        }
    }

    pub fn add(&mut self, version: Version, reading: Reading) {
        match version {
            Version::Base => self.base.push(reading),
            Version::Change => self.change.push(reading),
        }
    }

    /// Whether the version has been read with a result at least so often.
    pub fn was_read(&self, version: Version, times: usize) -> bool {
        self.of(version).iter().filter(|it| it.ending != Ending::Unknown).count() >= times
    }
}

fn page_of(reading: &Reading) -> String {
    template_of(&reading.sketch.url)
}

impl Difference {
    fn new(severity: Severity, kind: FindingKind, message: String) -> Self {
        Self { severity, kind, subject: message.clone(), message }
    }

    /// For a message that is another difference at each place.
    fn at(self, place: &str) -> Self {
        Self { subject: format!("{} {}", template_of(place), self.subject), ..self }
    }
}

impl Readings<'_> {
    fn is_now(&self, holds: impl Fn(&Reading) -> bool) -> bool {
        self.new.iter().all(|it| holds(it))
    }

    fn was(&self, holds: impl Fn(&Reading) -> bool) -> bool {
        self.old.iter().all(|it| holds(it))
    }

    fn has_come_to(&self, holds: impl Fn(&Reading) -> bool) -> bool {
        self.is_now(&holds) && self.was(|it| !holds(it))
    }

    fn address(&self) -> &str {
        &self.record.visit.address
    }

    fn hunks(&self, page: &Reading, old: &[String], new: &[String]) -> Vec<Hunk> {
        self.knowledge.noise.differences(&page_of(page), old, new)
    }
}
