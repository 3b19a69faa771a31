//! Which files of a worktree are still just as git wrote them, so that they need be neither written nor hashed again.
//!
//! It only saves work. Every attempt still ends by hashing each file of its snapshot.

use std::fs::{self, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use elenchos_host::git::path_from_bytes;
use elenchos_host::parallel;

use super::listing::{Entry, Listing};
use super::stamp::Stamp;

#[derive(Default, Clone)]
pub(crate) struct Ledger {
    pub listing: Listing,
    /// One for each entry. `None` for a file that cannot be vouched for.
    pub(super) stamps: Vec<Option<Stamp>>,
}

/// A worktree's files, as far as a ledger is concerned with them.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub top: &'a Path,
    /// Those that git gives a new folder.
    pub permissions: &'a Permissions,
    /// Whole paths that are someone else's business.
    pub spared: &'a [PathBuf],
}

/// How far a ledger's stamps can be relied on.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    #[default]
    MayBeStale,
    /// Nothing has run in the worktree since they were compared with the files.
    JustCompared,
}

/// What a walk through the worktree found. It follows no link.
struct Survey<'a> {
    ground: Ground<'a>,
    /// Each entry's name, and whether its file is there.
    files: Vec<(&'a [u8], bool)>,
    /// All else, of a folder only the outermost.
    strays: Vec<PathBuf>,
}

impl Ledger {
    /// It vouches for no file yet.
    pub(super) fn of(listing: Listing) -> Self {
        Self { stamps: vec![None; listing.entries().count()], listing }
    }

    /// For another tree. A file that is the same in both keeps its stamp.
    pub(super) fn moved_to(self, listing: Listing) -> Self {
        // Attributes decide what git writes for a file.
        let is_alike = attributes_in(&self.listing).eq(attributes_in(&listing));
        let mut known = self.listing.entries().zip(&self.stamps).filter(|_| is_alike).peekable();
        let inherit = |entry: Entry| {
            while known.next_if(|(old, _)| old.name < entry.name).is_some() {}
            *known.next_if(|(old, _)| *old == entry)?.1
        };
        let stamps = listing.entries().map(inherit).collect();
        Self { listing, stamps }
    }

    /// How many files it vouches for.
    pub(super) fn count(&self) -> usize {
        self.stamps.iter().flatten().count()
    }

    pub(super) fn has_attributes(&self) -> bool {
        attributes_in(&self.listing).next().is_some()
    }

    /// The files that would hash to what the listing says. `others` is what [`Self::survey`] has just found.
    pub(super) fn intact(&self, others: &[PathBuf]) -> Vec<Entry<'_>> {
        let has_other_attributes = others.iter().any(|path| path.ends_with(ATTRIBUTES))
            || self.files().any(|(entry, stamp)| is_attributes(&entry) && stamp.is_none());
        self.files().filter(|(_, stamp)| stamp.is_some() && !has_other_attributes).map(|(entry, _)| entry).collect()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (Entry<'_>, Option<&Stamp>)> {
        self.listing.entries().zip(self.stamps.iter().map(Option::as_ref))
    }

    /// Removes all that is not intact.
    pub(super) fn sweep(&mut self, ground: Ground<'_>, trust: Trust) -> io::Result<()> {
        self.survey(ground, trust)?.iter().try_for_each(|path| super::carry::remove(path))
    }

    /// Takes the files that have no stamp as they are now. Returns their places in the listing.
    pub(super) fn stamp_the_rest(&mut self, top: &Path) -> Vec<usize> {
        let entries = self.listing.entries().enumerate();
        let fresh = entries.filter(|(at, entry)| self.stamps[*at].is_none() && !entry.is_submodule());
        let (places, names): (Vec<usize>, Vec<&[u8]>) = fresh.map(|(at, entry)| (at, entry.name)).unzip();
        for (at, stamp) in places.iter().zip(parallel::map(&names, |name| stamp_of(top, name))) {
            self.stamps[*at] = stamp;
        }
        places
    }

    pub(super) fn forget(&mut self, is_doubtful: impl Fn(Entry<'_>, Stamp) -> bool) {
        for (entry, stamp) in self.listing.entries().zip(&mut self.stamps) {
            stamp.take_if(|stamp| is_doubtful(entry, *stamp));
        }
    }

    /// Forgets the files that are not intact. Returns those, and all else that is there.
    pub(super) fn survey(&mut self, ground: Ground<'_>, trust: Trust) -> io::Result<Vec<PathBuf>> {
        if !fs::symlink_metadata(ground.top)?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let files = self.listing.entries().map(|entry| (entry.name, false)).collect();
        let mut survey = Survey { ground, files, strays: Vec::new() };
        let stamped: Vec<_> = self.listing.entries().map(|entry| entry.name).zip(&self.stamps).collect();
        let fits = |(name, stamp): &(&[u8], &Option<Stamp>)| {
            stamp.is_some() && (trust == Trust::JustCompared || stamp_of(ground.top, name) == **stamp)
        };
        let (walked, fitting) = parallel::both(|| survey.walk(ground.top, &[]), || parallel::map(&stamped, fits));
        walked?;
        let Survey { files, mut strays, .. } = survey;
        for (((name, is_there), fits), stamp) in files.into_iter().zip(fitting).zip(&mut self.stamps) {
            // A stamp that was read through a link counts for nothing, since the walk did not find that file.
            stamp.take_if(|_| !(is_there && fits));
            strays.extend((is_there && !fits).then(|| ground.top.join(path_from_bytes(name))));
        }
        Ok(strays)
    }
}

impl Survey<'_> {
    fn walk(&mut self, folder: &Path, prefix: &[u8]) -> io::Result<()> {
        let spared: Vec<&PathBuf> = self.ground.spared.iter().filter(|it| it.starts_with(folder)).collect();
        for found in fs::read_dir(folder)? {
            let found = found?;
            let mut name = [prefix, found.file_name().as_encoded_bytes()].concat();
            if !spared.is_empty() && spared.contains(&&found.path()) {
                continue;
            }
            if found.file_type()?.is_dir() {
                name.push(b'/');
                let first_inside = self.files.get(self.files.partition_point(|(file, _)| *file < &name[..]));
                let is_ours = first_inside.is_some_and(|(file, _)| file.starts_with(&name))
                    && found.metadata()?.permissions() == *self.ground.permissions;
                if is_ours || spared.iter().any(|it| it.starts_with(found.path())) {
                    self.walk(&found.path(), &name)?;
                    continue;
                }
            } else if let Ok(at) = self.files.binary_search_by_key(&&name[..], |(file, _)| file) {
                self.files[at].1 = true;
                continue;
            }
            self.strays.push(found.path());
        }
        Ok(())
    }
}

fn stamp_of(top: &Path, name: &[u8]) -> Option<Stamp> {
    Stamp::of(&top.join(path_from_bytes(name)))
}

const ATTRIBUTES: &str = ".gitattributes";

fn is_attributes(entry: &Entry<'_>) -> bool {
    entry.name.ends_with(ATTRIBUTES.as_bytes())
}

fn attributes_in(listing: &Listing) -> impl Iterator<Item = Entry<'_>> {
    listing.entries().filter(is_attributes)
}
