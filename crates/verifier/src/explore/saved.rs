//! What was explored, as ordinary tests: a file for each page.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::{fs, io};

use elenchos_base::paths::create_private_folder;
use elenchos_contract::TEST_SUFFIX;
use elenchos_evidence::Redactor;
use elenchos_ui::{MoveKind, Sketch};

use super::reading::{Reading, Record, without_incidentals};

/// The folder of the tests, within that of the exploration.
pub const SAVED_TESTS: &str = "saved";
/// In bytes.
const LONGEST_TEXT: usize = 100;
const LONGEST_NAME: usize = 60;

/// A test runs on the user's own data, so it must do nothing that writes.
pub(super) fn is_worth_saving(record: &Record) -> bool {
    let only_reads = |it: &Reading| it.held.is_empty() && it.requests.iter().all(|line| line.starts_with("GET "));
    let is_sound = |it: &Reading| it.is_a_page() && it.status.is_none() && !it.is_missing() && it.errors.is_empty();
    !record.change.is_empty()
        && record.visit.last_kind() != Some(MoveKind::Follow)
        && record.change.iter().all(|it| is_sound(it) && (record.visit.moves.is_empty() || only_reads(it)))
}

pub(super) fn write<'a>(
    records: impl Iterator<Item = &'a Record>,
    redactor: &Redactor,
    folder: &Path,
) -> io::Result<()> {
    let mut pages: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for record in records.filter(|record| is_worth_saving(record) && record.change.len() > 1) {
        pages
            .entry(&record.visit.address)
            .or_default()
            .extend(step_of(record).filter(|it| redactor.find(it).is_empty()));
    }
    create_private_folder(folder)?;
    let mut names = HashSet::new();
    for (address, steps) in pages.into_iter().filter(|(_, steps)| !steps.is_empty()) {
        let words = address.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name =
            Some(Vec::from_iter(words).join("-")).filter(|it| !it.is_empty()).unwrap_or_else(|| "start".to_owned());
        let name = format!("{:.LONGEST_NAME$}", name.to_lowercase());
        let free = (1..)
            .map(|it| if it == 1 { name.clone() } else { format!("{name}-{it}") })
            .find(|it| names.insert(it.clone()));
        let steps = steps
            .iter()
            .enumerate()
            .map(|(index, it)| it.replacen('\n', if index == 0 { "\n" } else { "\nStart afresh.\n" }, 1));
        let text = format!("# The page {address}\n\n{}", Vec::from_iter(steps).join("\n"));
        fs::write(folder.join(free.unwrap_or_default() + TEST_SUFFIX), text)?;
    }
    Ok(())
}

/// A heading and its sentences, if there is anything to check.
fn step_of(record: &Record) -> Option<String> {
    let (visit, first) = (&record.visit, record.change.first()?);
    let has = |sketch: &Sketch, text: &str| sketch.lines.iter().any(|line| line.text.contains(text));
    let is_telling = |text: &&String| {
        let is_sayable =
            text.len() <= LONGEST_TEXT && !text.contains(['"', '\\', '<', '`', '*']) && !text.contains("{{");
        let is_lasting = !text.contains(char::is_numeric) && without_incidentals(text) == **text;
        let is_result =
            |it: &Reading| has(&it.sketch, text) && !it.before.as_ref().is_some_and(|before| has(before, text));
        is_sayable && is_lasting && text.contains(char::is_alphabetic) && record.change.iter().all(is_result)
    };
    let texts =
        first.sketch.heading.iter().chain(first.sketch.lines.iter().filter(|it| !it.is_control).map(|it| &it.text));
    let mut checks =
        Vec::from_iter(texts.into_iter().find(is_telling).map(|text| format!("Verify \"{text}\" is visible")));
    let heading = match (visit.moves.last(), &first.layout) {
        (Some(last), _) => format!("Use {}", last.control),
        (None, layout) if visit.is_on_phone => {
            checks = vec![
                layout
                    .as_ref()
                    .filter(|it| it.overflow <= 1.0)
                    .map(|_| "Verify the page does not scroll sideways")?
                    .to_owned(),
            ];
            "It fits a phone".to_owned()
        }
        (None, layout) => {
            checks.extend(
                layout
                    .iter()
                    .filter(|it| it.broken_pictures.is_empty())
                    .map(|_| "Verify no images are broken".to_owned()),
            );
            "It opens".to_owned()
        }
    };
    let sentences: String = first.steps.iter().chain(&checks).flat_map(|sentence| [sentence, ".\n"]).collect();
    (!checks.is_empty()).then(|| format!("## {heading}\n{sentences}"))
}
