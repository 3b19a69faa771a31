//! The runs that a report is about: the project's own, and those of packs, which are audited first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem};
use elenchos_evidence::{Audit, Gap, Pack, PackError, PublicKey, RunRecord, RunStore, Standing, Trust, gaps};
use elenchos_project::Project;
use elenchos_report::warning_text;

use crate::commands::audit::Subject;
use crate::context::Context;

pub struct Inputs {
    /// Each with the folder where it lies now.
    pub runs: Vec<(RunRecord, PathBuf)>,
    /// Their folders last as long as these do.
    packs: Vec<Pack>,
}

impl Inputs {
    /// With `keys`, every run is audited and has to be signed by one of them. A run that is named twice counts once.
    pub fn open(
        names: &[String],
        keys: Option<Vec<PublicKey>>,
        project: &Project,
        context: &Context,
    ) -> Result<Self, Problem> {
        let trust = keys.map_or(Trust::Anyone, Trust::Keys);
        let mut inputs = Self { runs: Vec::new(), packs: Vec::new() };
        for name in names {
            let stored = match Subject::of(name, context)? {
                Subject::Pack(path) => {
                    inputs.add_pack(&path, &trust, context).map_err(|problem| problem.at(Place::file(&path)))?;
                    continue;
                }
                Subject::Folder(folder) => {
                    let name = folder.file_name().unwrap_or_default().to_string_lossy();
                    load(folder.parent().unwrap_or(&folder), &name)?
                }
                Subject::Name => load(&project.runs_folder(), name)?,
            };
            if let Trust::Keys(_) = trust {
                audited(&stored.directory, &trust, context)?;
            }
            let folder = stored.directory.clone();
            inputs.add(stored, folder);
        }
        Ok(inputs)
    }

    /// None unless this is a merge: one shard's own runs are not expected to be the whole.
    pub fn gaps(&self) -> Vec<Gap> {
        let records = || self.runs.iter().map(|(record, _)| record);
        let parts: BTreeSet<_> = records().filter_map(|record| Some(record.shard.as_ref()?.part)).collect();
        if self.packs.is_empty() && parts.len() < 2 { Vec::new() } else { gaps(records()) }
    }

    /// The run of an empty shard says nothing either way, unless it is all that there is.
    pub fn with_results(&self) -> impl Iterator<Item = &(RunRecord, PathBuf)> {
        let are_all_empty = self.runs.iter().all(|(record, _)| record.is_empty_shard());
        self.runs.iter().filter(move |(record, _)| are_all_empty || !record.is_empty_shard())
    }

    fn add_pack(&mut self, path: &Path, trust: &Trust, context: &Context) -> Result<(), Problem> {
        let pack = Pack::open(path).map_err(|error| match error {
            PackError::Unreadable(problem) => problem,
            PackError::Altered(why) => refusal(format!("the pack is not as Elenchos wrote it: {why}")),
        })?;
        let (own, mut has_stranger) = (PublicKey::own(), false);
        for folder in pack.folders() {
            let (record, signer) = audited(&folder, trust, context)?;
            has_stranger |= signer.is_some() && signer != own;
            self.add(record, folder);
        }
        if has_stranger && matches!(trust, Trust::Anyone) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            context.console.progress(&warning_text(&format!("who signed {name} was not checked; --key does that")));
        }
        self.packs.push(pack);
        Ok(())
    }

    fn add(&mut self, record: RunRecord, folder: PathBuf) {
        if !self.runs.iter().any(|(known, _)| known.id == record.id && known.journal_head == record.journal_head) {
            self.runs.push((record, folder));
        }
    }
}

fn load(runs_folder: &Path, name: &str) -> Result<RunRecord, Problem> {
    let store = RunStore::new(runs_folder);
    store.load(&store.find(name)?)
}

fn audited(folder: &Path, trust: &Trust, context: &Context) -> Result<(RunRecord, Option<PublicKey>), Problem> {
    let audit = Audit::of(folder, trust)?;
    let doubt = format!("{}: {}", audit.name, audit.worst().map_or("", |check| &check.detail));
    let lacks_only_a_signer =
        audit.checks.len() > 1 && audit.checks.iter().all(|it| it.status == Standing::Intact || it.name == "signature");
    match (audit.standing(), trust, audit.record) {
        (Standing::Intact, _, Some(record)) => Ok((record, audit.signer)),
        // Where any signature would do, that of a machine which could make no key is not missed.
        (Standing::Unknown, Trust::Anyone, Some(record)) if lacks_only_a_signer && audit.signer.is_none() => {
            context.console.progress(&warning_text(&doubt));
            Ok((record, None))
        }
        _ => Err(refusal(doubt)),
    }
}

fn refusal(message: String) -> Problem {
    Problem::new(Code::RunAltered, message, "`elenchos audit` shows every check")
}
