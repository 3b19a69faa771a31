//! Runs as one zip file to share: `pack.json`, and the folder of each run under its id.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem};
use elenchos_host::scratch::Scratch;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::attest::ATTESTATION_FILE;
use crate::attest::files::{is_artifact, regular_files};
use crate::record::{LOCK_FILE, RECORD_FILE};
use crate::{JOURNAL_FILE, RunId, RunRecord, storage_problem};

const MANIFEST_FILE: &str = "pack.json";
const FORMAT_VERSION: u64 = 1;
const MOST_FILES: usize = 200_000;
/// A pack may unpack to this much, and to `MOST_GROWTH` times its own size on top.
const FREE_BYTES: u64 = 256 << 20;
const MOST_GROWTH: u64 = 100;
/// Larger files are not compressed, so that a run which holds a file of zeros does not make a bomb.
const LARGEST_COMPRESSED: u64 = 32 << 20;
const LARGEST_MANIFEST: u64 = 16 << 20;
/// An audit holds these in memory.
const READ_WHOLE: [&str; 3] = [RECORD_FILE, JOURNAL_FILE, ATTESTATION_FILE];
const LARGEST_READ_WHOLE: u64 = 128 << 20;

/// A stored format: add to it, and rename nothing.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    format_version: u64,
    runs: BTreeSet<RunId>,
}

/// Of each record, with the folder where it lies. The same runs always give the same bytes.
pub fn write_pack(runs: &[(RunRecord, PathBuf)]) -> Result<Vec<u8>, Problem> {
    let unpacked = |error: io::Error| {
        Problem::new(Code::RunUnreadable, format!("the runs cannot be packed: {error}"), "check their permissions")
    };
    if let Some((record, _)) = runs.iter().find(|(record, _)| !record.status.is_final()) {
        return Err(Problem::new(Code::RunUnfinished, format!("{} is still going on", record.id), "wait for its end"));
    }
    zip_of(runs).map_err(unpacked)
}

fn zip_of(records: &[(RunRecord, PathBuf)]) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let runs = records.iter().map(|(record, _)| record.id.clone()).collect();
    zip.start_file(MANIFEST_FILE, SimpleFileOptions::default())?;
    zip.write_all(&serde_json::to_vec_pretty(&Manifest { format_version: FORMAT_VERSION, runs })?)?;
    for (record, folder) in records {
        let files = regular_files(folder)?;
        // The lock tells a run that is yet to be signed from one whose signature was removed.
        let excuse = (!files.contains_key(ATTESTATION_FILE)).then_some(LOCK_FILE);
        for (name, path) in files.into_iter().filter(|(name, _)| is_packed(name) || excuse == Some(name)) {
            let mut file = File::open(path)?;
            let size = file.metadata()?.len();
            let method =
                if size > LARGEST_COMPRESSED { CompressionMethod::Stored } else { CompressionMethod::Deflated };
            let options = SimpleFileOptions::default().compression_method(method).large_file(size >= u32::MAX.into());
            zip.start_file(format!("{}/{name}", record.id), options)?;
            io::copy(&mut file, &mut zip)?;
        }
    }
    Ok(zip.finish()?.into_inner())
}

/// What a signature covers. Reports that were kept in the folder are left out.
fn is_packed(name: &str) -> bool {
    is_artifact(name) || [RECORD_FILE, JOURNAL_FILE, ATTESTATION_FILE, "verdict.json", "report.md"].contains(&name)
}

/// A pack's runs, in a temporary folder that lasts as long as this does. They have yet to be audited.
pub struct Pack {
    folder: Scratch,
    runs: BTreeSet<RunId>,
}

#[derive(Debug)]
pub enum PackError {
    /// It is a zip file, but not as Elenchos wrote it.
    Altered(String),
    Unreadable(Problem),
}

impl Pack {
    pub fn open(path: &Path) -> Result<Self, PackError> {
        let unreadable = |why: &dyn Display, hint| {
            let problem = Problem::new(Code::PackUnreadable, format!("the pack cannot be read: {why}"), hint);
            PackError::Unreadable(problem.at(Place::file(path)))
        };
        let no_pack = |why: &dyn Display| unreadable(why, "`elenchos report RUN --format pack` makes one");
        let mut file = File::open(path).map_err(|error| no_pack(&error))?;
        let size = file.metadata().map_err(|error| no_pack(&error))?.len();
        let mut magic = [0; 2];
        if file.read_exact(&mut magic).is_err() || magic != *b"PK" {
            return Err(no_pack(&"it is not a zip file"));
        }
        let mut zip = ZipArchive::new(file).map_err(damaged)?;
        if zip.index_for_name(MANIFEST_FILE).is_none() {
            return Err(no_pack(&format!("it has no {MANIFEST_FILE}")));
        }
        let manifest = zip.by_name(MANIFEST_FILE).map_err(damaged)?.take(LARGEST_MANIFEST);
        let manifest: serde_json::Value = serde_json::from_reader(manifest).map_err(damaged)?;
        if manifest["formatVersion"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(unreadable(&"it comes from a newer release", "upgrade Elenchos"));
        }
        let Manifest { runs, .. } = serde_json::from_value(manifest).map_err(damaged)?;
        if runs.is_empty() || runs.len() > zip.len() {
            return Err(PackError::Altered(format!("{MANIFEST_FILE} does not name its runs")));
        }
        let limit = size.saturating_mul(MOST_GROWTH).saturating_add(FREE_BYTES);
        if zip.len() > MOST_FILES || declared_size(&mut zip)? > limit {
            return Err(unreadable(&"it would unpack to far more than its size", "ask for the runs in several packs"));
        }
        let folder = Scratch::new().map_err(|error| no_room(&std::env::temp_dir(), &error))?;
        let pack = Self { folder, runs };
        pack.folders().try_for_each(|folder| fs::create_dir(&folder).map_err(|error| no_room(&folder, &error)))?;
        (0..zip.len()).try_for_each(|index| pack.unpack(&mut zip, index))?;
        Ok(pack)
    }

    /// That of each run, oldest first.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.runs.iter().map(|id| self.folder.path().join(id.as_str()))
    }

    /// Only regular files are made, and only new ones, so nothing can lead out of the folder.
    fn unpack(&self, zip: &mut ZipArchive<File>, index: usize) -> Result<(), PackError> {
        let mut entry = zip.by_index(index).map_err(damaged)?;
        let (name, size) = (entry.name().to_owned(), entry.size());
        if name == MANIFEST_FILE || name.ends_with('/') {
            return Ok(());
        }
        let is_of_a_run =
            name.split_once('/').is_some_and(|(first, _)| self.runs.iter().any(|id| id.as_str() == first));
        if !is_of_a_run || !name.split('/').all(is_plain_name) || entry.is_symlink() {
            return Err(PackError::Altered(format!("it holds {name}, which is not a file of its runs")));
        }
        if size > LARGEST_READ_WHOLE && name.split_once('/').is_some_and(|(_, file)| READ_WHOLE.contains(&file)) {
            let message = format!("the pack cannot be read: {name} is larger than {} MB", LARGEST_READ_WHOLE >> 20);
            let hint = "if you trust the pack, unzip it and audit the folder of that run";
            return Err(PackError::Unreadable(Problem::new(Code::PackUnreadable, message, hint)));
        }
        let path = self.folder.path().join(&name);
        let created = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&path));
        let mut file = created.map_err(|error| no_room(&path, &error))?;
        // One byte more shows a size that was understated, and makes the reader compare its checksum.
        match io::copy(&mut entry.by_ref().take(size + 1), &mut file) {
            Ok(length) if length == size => Ok(()),
            Ok(_) => Err(damaged(format!("{name} is not of the size that it declares"))),
            Err(error) if error.raw_os_error().is_some() => Err(no_room(&path, &error)),
            Err(error) => Err(damaged(format!("{name}: {error}"))),
        }
    }
}

fn declared_size(zip: &mut ZipArchive<File>) -> Result<u64, PackError> {
    (0..zip.len()).try_fold(0u64, |sum, index| Ok(sum.saturating_add(zip.by_index_raw(index).map_err(damaged)?.size())))
}

fn is_plain_name(part: &str) -> bool {
    let leads_elsewhere = cfg!(windows) && (part.contains(['\\', ':']) || part.trim_end_matches(['.', ' ']).is_empty());
    !matches!(part, "" | "." | "..") && !part.contains('\0') && !leads_elsewhere
}

fn damaged(why: impl Display) -> PackError {
    PackError::Altered(format!("it is damaged: {why}"))
}

fn no_room(path: &Path, error: &io::Error) -> PackError {
    PackError::Unreadable(storage_problem(path, error))
}
