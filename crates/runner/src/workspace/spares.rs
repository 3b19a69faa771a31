//! The files of finished worktrees, kept so that the next run of the same checkout writes only what differs.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths::{cache_folder, create_private_folder, remove_tree, resolve};
use elenchos_base::sha256_hex;
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::ledger::Ledger;
use super::listing::Listing;
use super::stamp::Stamp;

/// Fewer files are written anew in a moment.
pub(super) const FEWEST_FILES: usize = 500;
/// For each checkout.
const MOST_SPARES: usize = 2;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const FORMAT_VERSION: u32 = 1;

pub(super) const FILES: &str = "repository";
const NOTES: &str = "stamps.json";
const LISTING: &str = "listing";
const INDEX: &str = "index";

/// All that is known of a worktree's files.
pub(super) struct Knowledge {
    pub contents: Contents,
    /// The stamps of carried files: each original's, and its copy's.
    pub copies: Vec<(Stamp, Stamp)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Notes {
    format_version: u32,
    terms: String,
    stamps: Vec<Option<Stamp>>,
    copies: Vec<(Stamp, Stamp)>,
}

/// Those of one checkout. Each is taken and left by one rename, so runs at the same time need no lock.
pub(crate) struct Spares {
    folder: PathBuf,
    prefix: String,
}

impl Spares {
    pub fn of(checkout: &Path) -> Option<Self> {
        let digest = sha256_hex(resolve(checkout).ok()?.as_os_str().as_encoded_bytes());
        Some(Self { folder: cache_folder()?.join("spares"), prefix: format!("{}-", &digest[..16]) })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Moves a spare to `place`, where its files are then under [`FILES`]. `terms` is all else that shaped them.
    pub(super) fn take(&self, place: &Path, terms: &str) -> Option<Knowledge> {
        self.own().find(|spare| fs::rename(spare, place).is_ok())?;
        let notes: Notes = serde_json::from_reader(BufReader::new(File::open(place.join(NOTES)).ok()?)).ok()?;
        let (listing, index) = (Listing::new(fs::read(place.join(LISTING)).ok()?), fs::read(place.join(INDEX)).ok()?);
        let is_usable = notes.format_version == FORMAT_VERSION
            && notes.terms == terms
            && notes.stamps.len() == listing.entries().count()
            && fs::symlink_metadata(place.join(FILES)).is_ok_and(|it| it.is_dir());
        let contents = Contents { tree: None, ledger: Ledger { listing, stamps: notes.stamps }, index };
        is_usable.then_some(Knowledge { contents, copies: notes.copies })
    }

    /// Takes `holder` away, unless there are spares enough.
    pub(super) fn leave(&self, holder: &Path, knowledge: Knowledge, terms: String) -> io::Result<()> {
        self.remove_old();
        let Some(name) = holder.file_name().filter(|_| self.own().count() < MOST_SPARES) else { return Ok(()) };
        let Knowledge { contents: Contents { ledger: Ledger { listing, stamps }, index, .. }, copies } = knowledge;
        fs::write(holder.join(LISTING), listing.bytes())?;
        fs::write(holder.join(INDEX), index)?;
        let mut file = BufWriter::new(File::create(holder.join(NOTES))?);
        serde_json::to_writer(&mut file, &Notes { format_version: FORMAT_VERSION, terms, stamps, copies })?;
        file.flush()?;
        drop(file);
        create_private_folder(&self.folder)?;
        fs::rename(holder, self.folder.join(format!("{}{}", self.prefix, name.display())))
    }

    pub fn remove(&self) -> io::Result<()> {
        self.remove_old();
        self.own().try_for_each(|spare| remove_tree(&spare))
    }

    /// Of any checkout, since that may be gone.
    fn remove_old(&self) {
        let is_old = |spare: &PathBuf| {
            let age = fs::metadata(spare).and_then(|it| it.modified()).map(|at| at.elapsed());
            matches!(age, Ok(Ok(age)) if age > KEPT_FOR)
        };
        self.all().filter(is_old).for_each(|spare| drop(remove_tree(&spare)));
    }

    fn own(&self) -> impl Iterator<Item = PathBuf> {
        self.all().filter(|spare| spare.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&self.prefix)))
    }

    fn all(&self) -> impl Iterator<Item = PathBuf> + use<> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }
}
