//! Settles the runs of an Elenchos that was killed or ran out of disk: their work, their worktrees and their records.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Entry, Event, OpenRun, RunEvent, RunId, RunKind, RunStore, SnapshotRecord, WorkspaceKind};
use elenchos_host::{Launcher, leftovers, scratch};
use elenchos_project::{Isolation, Project, Role};
use elenchos_verifier::{redactor_for, secrets_in, secrets_of};

use crate::delivery::write_evidence;
use crate::leaks::Secrets;
use crate::workspace::{Checkout, Remains, Snapshot, private_folder};

/// What became of one such run.
pub struct Recovery {
    pub id: RunId,
    /// The patch of its work, if there was any. After an error all is still there, and the next command tries again.
    pub result: Result<Option<PathBuf>, Problem>,
}

/// For a caller with nobody to tell: what cannot be settled now is met again by the user's next command.
pub async fn recover_quietly(launcher: &Launcher, project: &Project) {
    let _ = crate::recover_apply(launcher, project).await;
    recover(launcher, project).await;
}

pub async fn recover(launcher: &Launcher, project: &Project) -> Vec<Recovery> {
    scratch::remove_abandoned();
    let store = RunStore::new(project.runs_folder());
    let mut recoveries = Vec::new();
    for id in store.unsettled() {
        let result = match store.adopt(&id, redactor_for([], project)) {
            Ok(None) => continue,
            Ok(Some(open)) => settle(launcher, project, open).await,
            Err(problem) => Err(problem),
        };
        recoveries.push(Recovery { id, result });
    }
    // What cannot be dropped now, as on a server that is down, stays on record for the next command.
    elenchos_databases::sweep().await;
    recoveries
}

async fn settle(launcher: &Launcher, project: &Project, mut open: OpenRun) -> Result<Option<PathBuf>, Problem> {
    open.interrupt();
    let may_have_worktree = matches!(open.record.kind, RunKind::Run | RunKind::Verify | RunKind::Check);
    let rescued = if may_have_worktree { rescue(launcher, project, &mut open).await } else { Ok(()) };
    open.save_signed().and(rescued)?;
    let has_work = open.record.snapshot.as_ref().is_some_and(|snapshot| !snapshot.changed_files.is_empty());
    let patch = open.record.workspace_evidence.as_ref().filter(|_| has_work).map(|it| it.patch_path.clone());
    open.settle();
    Ok(patch)
}

async fn rescue(launcher: &Launcher, project: &Project, open: &mut OpenRun) -> Result<(), Problem> {
    let checkout = Checkout::open(launcher, &project.root).await?;
    Remains::remove_side_worktrees(Some(&checkout), &open.record.id).await?;
    if open.record.repository.as_ref().is_some_and(|it| it.kind == WorkspaceKind::Current) {
        return Ok(());
    }
    if let Some(holder) = Remains::find(Some(&checkout), open.record.id.as_str()).await?.holder {
        leftovers::await_folder(&holder).await;
    }
    // Looked for again, since a git that was left running may only now have registered it.
    let remains = Remains::find(Some(&checkout), open.record.id.as_str()).await?;
    if let Some(trail) = Trail::of(&open.entries()?).filter(|_| open.record.kind == RunKind::Run) {
        save_work(project, &checkout, &remains, &trail, open).await?;
    }
    let retain = project.settings.verification.retain_workspace;
    if retain {
        remains.hand_over()?;
    } else {
        // The record must name the snapshot before the only other copy goes.
        open.save()?;
        remains.remove()?;
    }
    open.record.repository.iter_mut().for_each(|repository| repository.cleaned_up = Some(!retain));
    Ok(())
}

/// What a journal says of its worktree.
struct Trail {
    top: PathBuf,
    base: String,
    carried: Vec<PathBuf>,
    last_snapshot: Option<String>,
}

impl Trail {
    /// `None` if the worktree was never ready.
    fn of(entries: &[Entry]) -> Option<Self> {
        let mut trail = None;
        for entry in entries {
            match (&entry.event, &mut trail) {
                (Event::Run(RunEvent::WorkspaceReady { folder, commit, carried }), _) => {
                    let (top, base, carried) = (folder.clone(), commit.clone(), carried.clone());
                    trail = Some(Self { top, base, carried, last_snapshot: None });
                }
                (Event::Run(RunEvent::SnapshotTaken { commit, .. }), Some(trail)) => {
                    trail.last_snapshot = Some(commit.clone());
                }
                _ => {}
            }
        }
        trail
    }
}

async fn save_work(
    project: &Project,
    checkout: &Checkout,
    remains: &Remains,
    trail: &Trail,
    open: &mut OpenRun,
) -> Result<(), Problem> {
    let (history, reference) = (checkout.history(), open.record.id.git_ref());
    let base = history.lookup(&trail.base).await?.ok_or_else(|| forgotten(&trail.top))?;
    let mut last = history.lookup(&reference).await?;
    // At any other time the worktree may be half emptied, or hold what the application wrote.
    let is_agents = open.has_unsaved_work() && last.as_ref().map(|it| &it.commit) == trail.last_snapshot.as_ref();
    if is_agents && trail.top.is_dir() {
        let previous = last.as_ref().unwrap_or(&base);
        if let Err(problem) = adopt_commits(project, checkout, remains, &trail.top, previous).await {
            open.warn(&format!("the agent's files are kept, but not its commits: {}", problem.message));
        }
        let snapshot = remains.snapshot(checkout, &trail.carried, [&base, previous], &commit_message(open)).await?;
        let snapshot = snapshot.ok_or_else(|| forgotten(&trail.top))?;
        history.set_ref(&reference, &snapshot).await?;
        last = Some(snapshot);
    }
    let Some(snapshot) = last else { return Ok(()) };
    let (revision, changes) = history.revision(&trail.top, Some(&base), &snapshot).await?;
    let Snapshot { commit, tree } = snapshot;
    if trail.last_snapshot.as_ref() != Some(&commit) {
        open.note(RunEvent::SnapshotTaken { commit: commit.clone(), tree: tree.clone(), files_changed: changes.len() });
    }
    let changed_files = revision.changed_files.clone();
    open.record.snapshot = Some(SnapshotRecord { reference, commit, tree, changed_files });
    let index = checkout.files().index_of(&revision.tree).await?;
    let carried = trail.carried.iter().flat_map(|path| secrets_in(&checkout.top().join(path)));
    let mut secrets = Secrets::default();
    secrets.add(carried.chain(secrets_of([], project)).collect(), checkout).await?;
    let evidence = write_evidence(checkout, &base, &revision, index, &secrets, open.folder()).await?;
    open.record.workspace_evidence = Some(evidence);
    Ok(())
}

async fn adopt_commits(
    project: &Project,
    checkout: &Checkout,
    remains: &Remains,
    top: &Path,
    start: &Snapshot,
) -> Result<(), Problem> {
    let launcher = Isolation::open(project).await?.launcher(top, &[&private_folder(top)], Role::Agent(None))?;
    remains.adopt_commits(checkout, &launcher, start).await
}

fn commit_message(open: &OpenRun) -> String {
    let title = open.record.task.as_ref().map_or("Work", |task| &task.title);
    format!("{title} (interrupted)\n\nElenchos-Run: {}\n", open.record.id)
}

fn forgotten(top: &Path) -> Problem {
    let hint = "copy what you need from there; `elenchos clean --all` removes it";
    Problem::new(Code::GitFailed, format!("the repository no longer knows the worktree {}", top.display()), hint)
}
