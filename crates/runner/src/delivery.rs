//! `workspace-evidence/`: a run's change in forms that need no git objects.

use std::path::Path;

use elenchos_base::Problem;
use elenchos_base::paths::{create_private_folder, write_atomically};
use elenchos_evidence::{Revision, WorkspaceEvidence, storage_problem};
use serde_json::json;

use crate::leaks::Secrets;
use crate::workspace::{ChangeKind, Checkout, OrProblem, ScratchIndex, Snapshot, nul_separated};

const MANIFEST_VERSION: u32 = 1;

/// Writes the patch from `base` to `result`, a copy of each changed file, and a list of them. `index` holds
/// the files of `result`. These forms are passed around, so `secrets` are masked in them.
pub(crate) async fn write_evidence(
    checkout: &Checkout,
    base: &Snapshot,
    result: &Revision,
    mut index: ScratchIndex,
    secrets: &Secrets,
    run_folder: &Path,
) -> Result<WorkspaceEvidence, Problem> {
    let directory = run_folder.join("workspace-evidence");
    let (patch_path, manifest_path) = (directory.join("changes.patch"), directory.join("manifest.json"));
    let copies = directory.join("files/");
    let unwritable = |error| storage_problem(&directory, error);
    create_private_folder(&copies).map_err(unwritable)?;

    let (history, mut tree) = (checkout.history(), result.tree.clone());
    let snapshot = Snapshot { commit: result.commit.clone(), tree: tree.clone() };
    let (leaks, changes) =
        tokio::try_join!(secrets.find(&history, Some(base), &snapshot), history.changes(&base.tree, &tree))?;
    if let leaking @ [_, ..] = &leaks.among(&changes)[..] {
        index = history.index_with(&tree, leaking, |content| leaks.mask(content)).await?;
        tree = index.write_tree().await?;
    }
    write_atomically(&patch_path, history.patch(&base.tree, &tree).await?).map_err(unwritable)?;

    let files = changes.iter().filter(|change| change.kind == ChangeKind::File).map(|change| &change.path);
    let copy = index.git.call(["checkout-index", "--force", "-z", "--stdin", "--prefix"]).arg(&copies);
    copy.stdin(nul_separated(files)).run().await.or_problem()?;

    let mut listed = Vec::new();
    for change in &changes {
        let path = change.path.to_string_lossy();
        listed.push(match change.kind {
            ChangeKind::File => json!({ "path": path, "kind": "file" }),
            ChangeKind::Deleted => json!({ "path": path, "kind": "deleted" }),
            ChangeKind::Submodule => json!({ "path": path, "kind": "submodule", "target": change.object }),
            ChangeKind::Symlink => {
                let target = history.link_target(change).await?;
                json!({ "path": path, "kind": "symlink", "target": target.to_string_lossy() })
            }
        });
    }
    let manifest =
        json!({ "formatVersion": MANIFEST_VERSION, "baselineHead": base.commit, "state": result, "files": listed });
    write_atomically(&manifest_path, format!("{manifest:#}\n")).map_err(unwritable)?;
    Ok(WorkspaceEvidence { directory, patch_path, manifest_path })
}
