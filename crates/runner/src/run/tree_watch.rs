//! Makes sure that the files under test, and HEAD, stay as they are while an attempt runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use elenchos_base::{Code, Problem};

use super::Run;
use super::attempt::Subject;
use crate::workspace::{Ledger, ScratchIndex, Stamps, Submodule, name_some};

pub(super) struct TreeWatch {
    files: Ledger,
    index: ScratchIndex,
    /// What was there besides the snapshot's files.
    others: BTreeSet<PathBuf>,
    in_submodules: Stamps,
    head: Stamps,
}

impl TreeWatch {
    pub async fn begin(run: &Run<'_>, subject: &Subject<'_>) -> Result<Self, Problem> {
        let (root, tree) = (&subject.revision.root, &subject.revision.tree);
        let others = async {
            let index = subject.files.index_of(tree).await?;
            Ok((subject.files.besides(&index).await?, index))
        };
        let ((others, index), files, head) =
            tokio::try_join!(others, subject.files.ledger_of(tree), subject.history.head_files())?;
        let mut in_submodules = Vec::new();
        for submodule in Submodule::all_in(&run.checkout, &files.listing).await? {
            in_submodules.extend(submodule.files().await?);
        }
        let head = head.into_iter().chain(subject.more_head_files.iter().cloned());
        let (in_submodules, head) = (Stamps::take(root, in_submodules), Stamps::take(root, head));
        Ok(Self { files, index, others, in_submodules, head })
    }

    pub async fn new_files(&self, subject: &Subject<'_>) -> Result<Vec<PathBuf>, Problem> {
        Ok(subject.files.besides(&self.index).await?.difference(&self.others).cloned().collect())
    }

    /// Returns the files that were written and may be.
    pub async fn end(self, run: &Run<'_>, subject: &Subject<'_>) -> Result<Vec<PathBuf>, Problem> {
        let of_snapshot = subject.files.changed_since(&self.files).await?;
        let touched: BTreeSet<PathBuf> = of_snapshot.into_iter().chain(self.in_submodules.touched()).collect();
        let writes = &run.runner.project.settings.application.writes;
        let may_change = |path: &PathBuf| {
            writes.matches(&run.checkout.project, path)
                || subject.outputs.contains(path)
                || subject.files.is_verifier_output(path)
        };
        let (written, changed): (Vec<_>, Vec<_>) = touched.into_iter().partition(may_change);
        if !changed.is_empty() {
            return Err(Problem::new(
                Code::TreeChanged,
                format!("files changed while they were being verified: {}", name_some(&changed)),
                "if the application writes these files, list them under `application.writes`",
            ));
        }
        if subject.history.lookup("HEAD").await? != subject.head || !self.head.touched().is_empty() {
            let hint = "do not commit or switch branches until the run has ended";
            return Err(Problem::new(Code::TreeChanged, "HEAD moved during verification", hint));
        }
        Ok(written)
    }
}
