//! A run's record with its folder, which may lie anywhere, and outside which nothing is read.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use elenchos_base::paths::relative_within;
use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_evidence::{
    Artifact, Entry, Frame, JOURNAL_FILE, Redactor, RunRecord, RunState, RunVerdict, judge_run, read_journal,
};

use super::diff::Diff;

const PATCH_FILE: &str = "workspace-evidence/changes.patch";
const LARGEST_FILE: u64 = 64 << 20;

pub struct ReportedRun {
    pub record: RunRecord,
    pub folder: PathBuf,
    /// Empty if the journal cannot be read.
    pub(super) entries: Vec<Entry>,
    pub(super) diff: Option<Diff>,
    /// How many names its page has given out.
    names: AtomicUsize,
}

impl ReportedRun {
    /// A pass that the journal does not bear out becomes an ERROR. `redactor` is for the patch, which is the one thing
    /// that is stored with its secrets.
    pub fn open(record: RunRecord, folder: PathBuf, redactor: &Redactor) -> Self {
        let mut run = Self { record, folder, entries: Vec::new(), diff: None, names: AtomicUsize::new(0) };
        run.diff = run.read(Path::new(PATCH_FILE)).map(|patch| Diff::parse(&String::from_utf8_lossy(&patch), redactor));
        if run.diff.is_none() && run.record.workspace_evidence.is_some() {
            run.record.warnings.push("the patch is missing or too large, so the change is not shown".to_owned());
        }
        // Records of Elenchos 0.1 have no journal.
        if run.record.format_version > 0 {
            let doubt = run.load_journal().err();
            run.doubt(doubt);
        }
        run
    }

    /// Says why the journal is no ground for a pass, if it is none and the record claims one.
    fn load_journal(&mut self) -> Result<(), String> {
        self.locate(Path::new(JOURNAL_FILE)).ok_or("the journal is missing")?;
        self.entries = read_journal(&self.folder).map_err(|error| error.to_string())?;
        let is_borne_out = || match judge_run(&self.entries) {
            RunVerdict::Verified { .. } => self.record.status == RunState::Verified,
            verdict => verdict == RunVerdict::Checked && self.record.status == RunState::Checked,
        };
        if self.record.status.is_success() && !is_borne_out() {
            return Err("its journal has no such result".to_owned());
        }
        Ok(())
    }

    fn doubt(&mut self, why: Option<String>) {
        let (Some(why), record) = (why, &mut self.record) else { return };
        if !record.status.is_success() {
            return record.warnings.push(why);
        }
        let message = format!("the record claims a pass, but {why}");
        record.error = Some(Problem::new(Code::RunAltered, message, "`elenchos audit` checks the whole run").into());
        (record.status, record.verified_tree, record.session) = (RunState::Error, None, None);
    }

    fn locate(&self, relative: &Path) -> Option<PathBuf> {
        let path = self.folder.join(relative_within(&self.folder, &self.folder.join(relative))?);
        path.is_file().then_some(path)
    }

    pub(super) fn read(&self, relative: &Path) -> Option<Vec<u8>> {
        let path = self.locate(relative)?;
        (fs::metadata(&path).ok()?.len() <= LARGEST_FILE).then(|| fs::read(path).ok())?
    }

    /// The file, if it is still the one that was recorded.
    pub(super) fn artifact(&self, artifact: &Artifact) -> Option<Vec<u8>> {
        self.read_as_recorded(&artifact.path, &artifact.sha256)
    }

    pub(super) fn read_as_recorded(&self, relative: &Path, sha256: &str) -> Option<Vec<u8>> {
        self.read(relative).filter(|bytes| sha256_hex(bytes) == sha256)
    }

    pub(super) fn picture(&self, frame: &Frame) -> Option<Vec<u8>> {
        frame.picture.as_ref().and_then(|file| self.read_as_recorded(file.path.as_ref(), &file.sha256))
    }

    /// For an element of the page.
    pub(super) fn new_name(&self) -> String {
        format!("{}-n{}", self.record.id, self.names.fetch_add(1, Ordering::Relaxed))
    }

    /// The names of the files in one of the run's folders, in order.
    pub(super) fn list(&self, relative: &Path) -> Vec<String> {
        let files = fs::read_dir(self.folder.join(relative)).into_iter().flatten().flatten();
        let mut names: Vec<String> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    /// A recorded path without the part that only means something on the machine that ran it.
    pub(super) fn short_path<'a>(&self, path: &'a Path) -> &'a Path {
        let roots = self.record.repository.iter().flat_map(|it| [&it.workspace, &it.baseline.root]);
        let inside = roots.filter_map(|root| path.strip_prefix(root).ok()).next();
        inside.or_else(|| path.file_name().filter(|_| path.has_root()).map(Path::new)).unwrap_or(path)
    }
}
