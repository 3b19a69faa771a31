//! A run's files against the digests in its journal.

use std::collections::BTreeMap;

use elenchos_base::sha256_of_file;

use super::{Files, Found, Standing, worst_of};
use crate::attest::{FileDigest, files};
use crate::trace::PICTURES;
use crate::{Entry, Event, RunEvent};

/// What a file manager leaves in a folder that it has shown.
const LITTER: [&str; 3] = ["/.DS_Store", "/Thumbs.db", "/desktop.ini"];

/// The last list counts, since recovery may add a patch to a run that had ended.
pub(crate) fn listed_artifacts(entries: &[Entry]) -> Option<&[FileDigest]> {
    entries.iter().rev().find_map(|entry| match &entry.event {
        Event::Run(RunEvent::ArtifactsListed { files }) => Some(&files[..]),
        _ => None,
    })
}

pub(super) fn check(present: &Files, entries: &[Entry]) -> Found {
    let Some(listed) = listed_artifacts(entries) else {
        return (Standing::Unknown, "the journal has no list of them".to_owned());
    };
    let mut faults: Vec<Found> = listed.iter().filter_map(|file| fault_of(present, file)).collect();
    let digests: BTreeMap<&str, &str> = listed.iter().map(|file| (&*file.path, &*file.sha256)).collect();
    for (name, sha256) in as_first_saved(entries) {
        if digests.get(&*name) != Some(&sha256) {
            faults.push((Standing::Altered, format!("{name} was changed or removed before the run ended")));
        }
    }
    let is_evidence = |name: &&String| files::is_artifact(name) && !LITTER.iter().any(|it| name.ends_with(it));
    let added = present.keys().filter(is_evidence).filter(|name| !digests.contains_key(name.as_str()));
    faults.extend(added.map(|name| (Standing::Altered, format!("{name} was added"))));
    worst_of(&faults).unwrap_or_else(|| (Standing::Intact, format!("{} as the journal has them", listed.len())))
}

pub(super) fn fault_of(present: &Files, FileDigest { path, sha256 }: &FileDigest) -> Option<Found> {
    match present.get(path).map(|file| sha256_of_file(file)) {
        Some(Ok(found)) if found == *sha256 => None,
        Some(Ok(_)) => Some((Standing::Altered, format!("{path} was changed"))),
        Some(Err(error)) => Some((Standing::Unknown, format!("{path} cannot be read: {error}"))),
        None => Some((Standing::Altered, format!("{path} is missing"))),
    }
}

/// Screenshots and page texts have a digest from the moment they were taken, before any repair could touch them.
fn as_first_saved(entries: &[Entry]) -> BTreeMap<String, &str> {
    let saved = entries.iter().filter_map(|entry| match &entry.event {
        Event::ArtifactSaved { artifact, .. } => Some(artifact),
        _ => None,
    });
    let frames = entries.iter().flat_map(|entry| match &entry.event {
        Event::Traced { frames, .. } => &frames[..],
        _ => &[],
    });
    let pictures = frames.flat_map(|frame| &frame.picture).filter(|it| it.path.starts_with(PICTURES));
    (saved.map(|artifact| (artifact.path.to_string_lossy().replace('\\', "/"), &*artifact.sha256)))
        .chain(pictures.map(|picture| (picture.path.clone(), &*picture.sha256)))
        .collect()
}
