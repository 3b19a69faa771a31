//! The differences that may well be what the change is for.

use elenchos_evidence::{FindingKind, Severity};
use elenchos_ui::{MoveKind, SketchLine};

use super::{Difference, Readings, page_of};
use crate::explore::noise::Hunk;
use crate::explore::reading::{Reading, without_incidentals};

/// In characters. A longer line is named by its length, since a cut could halve a secret.
const LONGEST_LINE: usize = 300;
/// In pixels, round a line that is noise.
const MARGIN: f64 = 8.0;

fn changed(kind: FindingKind, message: String) -> Difference {
    Difference::new(Severity::Changed, kind, message)
}

impl Readings<'_> {
    pub(super) fn changed(&self) -> Vec<Difference> {
        let (visit, address) = (&self.record.visit, self.address());
        let (old, new) = (self.old[0], self.new[0]);
        if !self.is_now(Reading::is_reached) || !self.was(Reading::is_reached) {
            return Vec::new();
        }
        if self.old.iter().chain(&self.new).any(|it| it.is_missing()) && visit.moves.is_empty() {
            let message = match () {
                () if self.has_come_to(Reading::is_missing) => format!("the page {address} has gone"),
                () if self.has_come_to(|it| !it.is_missing()) => format!("the page {address} is new"),
                () => return Vec::new(),
            };
            return vec![changed(FindingKind::Page, message)];
        }
        if self.has_come_to(|it| page_of(it) == page_of(new)) {
            let what = visit.moves.last().map_or(address, |last| &last.control);
            let [was, is] = [old, new].map(|it| if it.is_a_page() { &it.sketch.url } else { "no page" });
            return vec![changed(FindingKind::Page, format!("{what} now leads to {is}, and not to {was}"))];
        }
        // The page that a link leads to has a visit of its own.
        if visit.last_kind() == Some(MoveKind::Follow) {
            return Vec::new();
        }
        let mut found = told(self.hunks(new, &old.lines(), &new.lines()), kind_of_line);
        found.extend(told(self.hunks(new, &old.requests, &new.requests), |_| FindingKind::Request));
        if found.is_empty() && visit.moves.is_empty() {
            found.extend(self.looks());
        }
        found
    }

    fn looks(&self) -> Option<Difference> {
        let (old, new) = (self.old[0], self.new[0]);
        let height = |line: &SketchLine| line.band[1] - line.band[0];
        let pairs = || old.sketch.lines.iter().zip(&new.sketch.lines);
        let noisy = || pairs().filter(|(a, b)| a.text != b.text || without_incidentals(&a.text) != a.text);
        // Noise of another length moves all that is below it.
        let is_shifted =
            old.sketch.lines.len() != new.sketch.lines.len() || noisy().any(|(a, b)| height(a) != height(b));
        if old.picture == new.picture || is_shifted {
            return None;
        }
        let mut restless: Vec<[f64; 2]> = noisy().flat_map(|(a, b)| [a.band, b.band]).collect();
        for (first, readings) in [(old, &self.old), (new, &self.new)] {
            for other in readings.iter().filter(|other| other.picture != first.picture) {
                restless
                    .extend(first.mosaic()?.differing_bands(other.mosaic()?).into_iter().map(|it| it.map(f64::from)));
            }
        }
        let is_calm = |band: &[u32; 2]| {
            restless
                .iter()
                .all(|[top, bottom]| f64::from(band[1]) <= top - MARGIN || f64::from(band[0]) >= bottom + MARGIN)
        };
        let [top, _] = old.mosaic()?.differing_bands(new.mosaic()?).into_iter().find(is_calm)?;
        let width = if self.record.visit.is_on_phone { " on a phone" } else { "" };
        let found = changed(FindingKind::Looks, format!("the page looks different{width}, from {top} px down"));
        // A change of style shows on every page, and one picture of it is enough.
        Some(Difference { subject: format!("looks from {top}"), ..found })
    }
}

/// Text is in quotes, and a control is named in words.
fn kind_of_line(line: &str) -> FindingKind {
    let is_text = ["\"", "the title ", "the question "].iter().any(|start| line.starts_with(start));
    if is_text { FindingKind::Text } else { FindingKind::Control }
}

fn told(hunks: Vec<Hunk>, kind_of: impl Fn(&str) -> FindingKind) -> Vec<Difference> {
    let all_of = |pick: fn(&Hunk) -> &Vec<String>| hunks.iter().flat_map(pick).collect::<Vec<_>>();
    let (all_went, all_came) = (all_of(|it| &it.went), all_of(|it| &it.came));
    let shown = |line: &str| match line.chars().count() {
        0..=LONGEST_LINE => line.to_owned(),
        length => format!("a text of {length} characters"),
    };
    let without_figures = |line: &str| line.replace(|it: char| it.is_ascii_digit() || ".,-".contains(it), "");
    let mut found = Vec::new();
    for Hunk { went, came } in &hunks {
        let is_pair =
            |(a, b): (&String, &String)| kind_of(a) == kind_of(b) && !all_came.contains(&a) && !all_went.contains(&b);
        if went.len() == came.len() && went.iter().zip(came).all(is_pair) {
            found.extend(went.iter().zip(came).map(|(old, new)| {
                let is_amount = kind_of(new) == FindingKind::Text && without_figures(old) == without_figures(new);
                changed(
                    if is_amount { FindingKind::Amount } else { kind_of(new) },
                    format!("{} became {}", shown(old), shown(new)),
                )
            }));
            continue;
        }
        let fate = |line: &String| if all_came.contains(&line) { "has moved" } else { "has gone" };
        found.extend(went.iter().map(|line| changed(kind_of(line), format!("{} {}", shown(line), fate(line)))));
        let fresh = came.iter().filter(|line| !all_went.contains(line));
        found.extend(fresh.map(|line| changed(kind_of(line), format!("{} is new", shown(line)))));
    }
    found
}
