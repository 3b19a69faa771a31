//! The compilers' caches that one verification leaves to the next.
//!
//! Only caches are kept whose tool checks each source file before it relies on them, and none that holds an
//! application's data. What such a tool takes on trust, its packages and its settings, is a part of the cache's name.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use elenchos_base::paths::{cache_folder, create_private_folder, remove_tree, resolve};
use elenchos_project::Globs;

use super::Listing;

/// From a folder with a `package.json`, and whether the cache serves in a worktree at another path too.
const PLACES: [(&str, bool); 5] = [
    (".next/dev/cache/turbopack", true),
    (".next/cache/turbopack", true),
    (".next/dev/cache/webpack", false),
    (".next/cache/webpack", false),
    (VITE, false),
];
const VITE: &str = "node_modules/.vite/deps";

const TAKEN_ON_TRUST: [&str; 2] = [
    "{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,*.lock,*.patch}",
    "{*.config.*,tsconfig*.json,jsconfig.json,.babelrc*,.swcrc,.postcssrc*,.browserslistrc,.env*}",
];
const MOST_PACKAGES: usize = 200;
/// Of one checkout. A cache may have hundreds of megabytes.
const MOST_KEPT: usize = 8;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// Those of one checkout. Each is lent and taken back by one rename, so runs at the same time need no lock.
pub(crate) struct BuildCaches {
    folder: PathBuf,
    lent: Vec<Loan>,
    /// Those that are of no use once the worktree has gone.
    bound: Vec<PathBuf>,
}

struct Loan {
    stored: PathBuf,
    place: PathBuf,
}

impl BuildCaches {
    pub fn of(checkout: &Path) -> Option<Self> {
        let folder = cache_folder()?.join("builds").join(name_of(resolve(checkout).ok()?));
        Some(Self { folder, lent: Vec::new(), bound: Vec::new() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// For a worktree that holds just the files of `listing` and the user's `dependencies`.
    pub(super) fn lend(&mut self, top: &Path, listing: &Listing, dependencies: u64) {
        let packages = listing.files().filter(|file| file.ends_with("package.json")).take(MOST_PACKAGES);
        let packages: Vec<PathBuf> = packages.map(|file| file.with_file_name("")).collect();
        self.lent.clear();
        if packages.is_empty() {
            return;
        }
        let trusted = Globs::lenient(TAKEN_ON_TRUST);
        let settings = listing.entries().filter(|entry| trusted.matches(Path::new(""), &entry.path()));
        let terms = name_of((dependencies, Vec::from_iter(settings.map(|entry| (entry.name, entry.object())))));
        for (package, (name, is_portable)) in packages.iter().flat_map(|it| PLACES.map(|place| (it, place))) {
            let place = top.join(package).join(name);
            // What is there already is the snapshot's or the user's, and a link may lead anywhere.
            if fs::symlink_metadata(&place).is_ok() || !is_its_real_path(&place) {
                continue;
            }
            let stored = self.folder.join(name_of((&terms, package, name, (!is_portable).then_some(top))));
            if stored.exists() {
                // Without it the build is only slower.
                let _ = fs::create_dir_all(place.with_file_name("")).and_then(|()| fs::rename(&stored, &place));
            }
            self.bound.extend((!is_portable && !self.bound.contains(&stored)).then(|| stored.clone()));
            self.lent.push(Loan { stored, place });
        }
    }

    /// For when the application has ended, and before anything else runs in the worktree.
    pub(super) fn take_back(&mut self) {
        for Loan { stored, place } in std::mem::take(&mut self.lent) {
            if place.is_dir() && is_its_real_path(&place) && !(place.ends_with(VITE) && bundles_own_code(&place)) {
                let _ = self.store(&place, &stored);
            }
        }
    }

    fn store(&self, place: &Path, stored: &Path) -> io::Result<()> {
        create_private_folder(&self.folder)?;
        remove_tree(stored)?;
        let mut kept = by_age(&self.folder);
        kept.drain((MOST_KEPT - 1).min(kept.len())..).try_for_each(|(_, old)| remove_tree(&old))?;
        fs::rename(place, stored)?;
        let of_all_checkouts = by_age(&self.folder.with_file_name(""));
        of_all_checkouts.iter().filter(|(age, _)| *age > KEPT_FOR).try_for_each(|(_, old)| remove_tree(old))
    }

    pub(super) fn remove_bound(&self) -> io::Result<()> {
        self.bound.iter().try_for_each(|stored| remove_tree(stored))
    }
}

fn name_of(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn is_its_real_path(path: &Path) -> bool {
    resolve(path).is_ok_and(|real| real == path)
}

/// The youngest first.
fn by_age(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let age = |entry: &fs::DirEntry| SystemTime::now().duration_since(entry.metadata().ok()?.modified().ok()?).ok();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> = entries.map(|entry| (age(&entry).unwrap_or_default(), entry.path())).collect();
    entries.sort();
    entries
}

/// Vite can be told to bundle the project's own code with its packages, and does not notice when that changes.
fn bundles_own_code(cache: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct SourceMap {
        sources: Vec<PathBuf>,
    }
    let is_own = |source: &PathBuf| {
        !resolve(&cache.join(source)).is_ok_and(|real| real.components().any(|it| it.as_os_str() == "node_modules"))
    };
    let names_own_code = |map: &Path| {
        let read = fs::read(map).ok().and_then(|bytes| serde_json::from_slice::<SourceMap>(&bytes).ok());
        read.is_none_or(|map| map.sources.iter().any(is_own))
    };
    let files = fs::read_dir(cache).into_iter().flatten().flatten().map(|entry| entry.path());
    let maps: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|it| it == "map")).collect();
    maps.is_empty() || maps.iter().any(|map| names_own_code(map))
}
