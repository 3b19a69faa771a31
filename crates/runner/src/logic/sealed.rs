//! A task's logic as it was when the contract was sealed, with the task's criteria as its ports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_base::paths::resolve;
use elenchos_contract::{self as contract, Criterion};
use elenchos_evidence::{CriterionStatus, LogicFinding};
use elenchos_logic::{Binding, Input, Limits, Source, check, fold_path, ports};
use tokio_util::sync::CancellationToken;

use super::{Disk, cancellably, problem_of};

/// Entries of each list in a finding.
const SHOWN: usize = 20;

#[derive(Debug, Clone)]
pub(crate) struct TaskLogic {
    root: PathBuf,
    program: Source,
    /// By name, the program among them.
    files: HashMap<String, Source>,
    /// A criterion's id, and the key of a port that is named after it.
    ports: Vec<(String, String)>,
}

impl TaskLogic {
    /// `name` starts at `root`. Returns the digests of all that was read, too.
    pub fn read(
        name: &str,
        root: &Path,
        repository: &Path,
        criteria: &[Criterion],
    ) -> Result<(Self, Vec<contract::Source>), Problem> {
        let repository = resolve(repository).unwrap_or_else(|_| repository.into());
        let disk = Disk { remembers: true, ..Disk::new(root, Some(&repository)) };
        let program = disk.open(&fold_path(name))?;
        let declared = ports(program.clone(), &disk).map_err(|failure| problem_of(&failure, root))?;
        let ports = criteria.iter().flat_map(|criterion| {
            let port = port_name(&criterion.id);
            declared
                .iter()
                .filter(move |(name, _)| name.to_lowercase() == port)
                .map(|(_, key)| (criterion.id.clone(), key.clone()))
        });
        let ports = ports.collect();
        let (files, digests) =
            disk.read.take().into_iter().map(|(source, digest)| ((source.name.clone(), source), digest)).unzip();
        Ok((Self { root: root.into(), program, files, ports }, digests))
    }

    pub fn files(&self) -> impl Iterator<Item = &Source> {
        self.files.values()
    }

    /// A criterion with no result among `results` is unknown.
    pub fn check(
        &self,
        results: &[(String, CriterionStatus)],
        cancel: &CancellationToken,
    ) -> Result<LogicFinding, Problem> {
        let value = |id: &String| match results.iter().find(|(own, _)| own == id)?.1 {
            CriterionStatus::Pass => Some(true),
            CriterionStatus::Fail => Some(false),
            CriterionStatus::Unverified => None,
        };
        let bindings = self.ports.iter().map(|(id, key)| Binding {
            key: key.clone(),
            value: value(id),
            origin: format!("the criterion {id}"),
        });
        let files = |path: &str| self.files.get(path).cloned().ok_or_else(|| "it was not sealed".to_owned());
        let input =
            Input { program: self.program.clone(), files: &files, bindings: bindings.collect(), data: Vec::new() };
        let checked = cancellably(Limits::default(), cancel, |limits| check(input, limits));
        let mut report = checked.map_err(|failure| problem_of(&failure, &self.root))?;
        report.cap(SHOWN);
        let details = if report.conflicts.is_empty() { report.objections() } else { report.clashes() };
        Ok(LogicFinding {
            file: self.program.name.clone(),
            status: report.status.to_string(),
            details: details.trim().to_owned(),
        })
    }
}

/// In lower case, since steps name a criterion in either.
fn port_name(id: &str) -> String {
    id.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_")
}
