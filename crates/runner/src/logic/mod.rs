//! Logic files: reading them from disk, and a task's own, which is sealed with its contract.

mod sealed;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use elenchos_base::paths::resolve;
use elenchos_base::{Code, Place, Problem, text};
use elenchos_contract as contract;
use elenchos_logic::{Failure, Files, Invalid, Limits, Source};
pub(crate) use sealed::TaskLogic;
use tokio_util::sync::CancellationToken;

pub const LARGEST_FILE: u64 = 64 * 1024 * 1024;

/// Logic files on disk.
pub struct Disk<'a> {
    /// Where relative paths start.
    folder: &'a Path,
    /// Canonical. No file may lie outside it.
    within: Option<&'a Path>,
    /// Each file that has been read, with its digest.
    read: RefCell<Vec<(Source, contract::Source)>>,
    remembers: bool,
}

impl<'a> Disk<'a> {
    pub fn new(folder: &'a Path, within: Option<&'a Path>) -> Self {
        Self { folder, within, read: RefCell::default(), remembers: false }
    }

    /// `name` is the path as it was written, and as reports will show it.
    pub fn open(&self, name: &str) -> Result<Source, Problem> {
        let path = self.folder.join(name);
        let real = resolve(&path).unwrap_or(path);
        if self.within.is_some_and(|within| !real.starts_with(within)) {
            let hint = "give a path inside the repository; links are followed";
            return Err(Problem::new(Code::OutsideRepository, "the logic file is outside the repository", hint));
        }
        let text::TextFile { text, sha256 } = text::read_up_to(LARGEST_FILE, &real, "logic file")?;
        let source = Source { name: name.to_owned(), identity: real.to_string_lossy().into_owned(), text };
        if self.remembers {
            self.read.borrow_mut().push((source.clone(), contract::Source { path: real, sha256 }));
        }
        Ok(source)
    }
}

impl Files for Disk<'_> {
    fn read(&self, path: &str) -> Result<Source, String> {
        self.open(path).map_err(|problem| problem.message)
    }
}

/// Runs a check, which does not yield, so that `cancel` can still stop it.
pub fn cancellably<T>(limits: Limits, cancel: &CancellationToken, check: impl FnOnce(&Limits) -> T) -> T {
    let (cancel, cancelled) = (cancel.clone(), Arc::clone(&limits.cancelled));
    let relay = tokio::spawn(async move {
        cancel.cancelled().await;
        cancelled.store(true, Ordering::Relaxed);
    });
    let result = tokio::task::block_in_place(|| check(&limits));
    relay.abort();
    result
}

/// `folder` is where the names of sources start.
fn problem_of(failure: &Failure, folder: &Path) -> Problem {
    let Invalid { code, message, hint, place } = failure.summary();
    let problem = Problem::new(if code == Code::LogicLimit { code } else { Code::LogicInvalid }, message, hint);
    match place {
        Some((source, line)) => problem.at(Place { line: line as usize, ..Place::file(folder.join(source)) }),
        None => problem,
    }
}
