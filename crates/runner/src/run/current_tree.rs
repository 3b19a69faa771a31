//! `verify` and `check`: one attempt on the user's files as they are, uncommitted ones included.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Repository, Revision, RunKind, RunState, RunStore, Status, WorkspaceKind};
use elenchos_project::Globs;

use super::Run;
use super::attempt::{self, Subject};
use super::gates::Baseline;
use crate::workspace::{Change, Snapshot, Submodule, Worktree, name_some, refuse_links_out};

/// What an application writes, even if no run has seen it do so.
const LOGS_AND_DATABASES: [&str; 2] = ["*.{log,pid,db,sqlite,sqlite3}", "*.{db,sqlite,sqlite3}-{wal,shm,journal}"];
const RUNS_REMEMBERED: usize = 100;

/// The user's files, as a commit.
struct Current {
    snapshot: Snapshot,
    revision: Revision,
    changes: Vec<Change>,
    /// Those that the application may rewrite.
    outputs: Vec<PathBuf>,
}

pub(super) async fn verify(run: &mut Run<'_>, place: WorkspaceKind, named: Option<Baseline>) -> Result<(), Problem> {
    run.require_possible_logic()?;
    run.widen_seal().await?;
    let current = begin(run, place, named).await?;
    let status = match place {
        WorkspaceKind::Current => Box::pin(in_place(run, current)).await?,
        WorkspaceKind::GitWorktree => Box::pin(in_new_worktree(run, current)).await?,
    };
    // Asked last, because the criteria that are covered are still worth a result.
    if status == Status::Fail { Ok(()) } else { run.require_coverage() }
}

pub(super) async fn check(run: &mut Run<'_>, named: Option<Baseline>) -> Result<(), Problem> {
    let current = begin(run, WorkspaceKind::GitWorktree, named).await?;
    if run.baseline.snapshot().is_none() {
        let hint = if matches!(run.baseline, Baseline::Empty) { "commit the project" } else { Baseline::WHY_UNKNOWN };
        return Err(Problem::new(Code::NoCommits, "there is no commit to compare the files with", hint));
    }
    let settings = &run.runner.project.settings.workspace;
    let mut worktree =
        Worktree::create(&run.checkout, run.open.record.id.as_str(), &current.snapshot, settings).await?;
    match prepare(run, &mut worktree, &current).await {
        Ok(Some(revision)) => attempt::make_alone(run, worktree, &revision, &current.outputs).await,
        refused => {
            run.leave_worktree(worktree, refused.as_ref().err(), false);
            refused.map(drop)
        }
    }
}

async fn begin(run: &mut Run<'_>, place: WorkspaceKind, named: Option<Baseline>) -> Result<Current, Problem> {
    let current = take_snapshot(run).await?;
    run.baseline = match named {
        Some(named) => named,
        None => Baseline::of_verify(&run.checkout, &current.changes).await?,
    };
    let (workspace, baseline) = (run.checkout.top().to_owned(), current.revision.clone());
    run.open.record.repository = Some(Repository { kind: place, workspace, baseline, cleaned_up: None });
    run.open.enter(RunState::StartingApp, "verifying the current tree")?;
    Ok(current)
}

async fn take_snapshot(run: &mut Run<'_>) -> Result<Current, Problem> {
    let (tree, top) = (run.checkout.files().capture().await?, run.checkout.top().to_owned());
    let snapshot = run.checkout.history().commit(tree, run.checkout.head.as_ref(), &run.commit_message("")).await?;
    let (revision, changes) = run.keep(&top, &snapshot).await?;
    refuse_links_out(&top, &changes)?;
    if let nested @ [_, ..] = &run.checkout.files().nested_repositories().await?[..] {
        let names = name_some(nested);
        run.open.warn(&format!(
            "these folders have a `.git` of their own, so your next commit and the snapshot lack their files: {names}"
        ));
    }
    refuse_hidden_edits(run, &snapshot.tree).await?;
    Ok(Current { snapshot, revision, changes, outputs: earlier_outputs(run).await? })
}

async fn in_place(run: &mut Run<'_>, current: Current) -> Result<Status, Problem> {
    if refuse_secrets(run, &current).await? {
        return Ok(Status::Fail);
    }
    let Current { revision, outputs, .. } = current;
    let (files, history, head) = (run.checkout.files(), run.checkout.history(), run.checkout.head.clone());
    let env = run.environment(run.checkout.top(), run.runner.isolation.in_checkout()?);
    let subject = Subject { revision: &revision, files, history, head, more_head_files: Vec::new(), outputs };
    Ok(attempt::make(run, env, subject).await?.status)
}

async fn in_new_worktree(run: &mut Run<'_>, current: Current) -> Result<Status, Problem> {
    let settings = &run.runner.project.settings.workspace;
    let mut worktree =
        Worktree::create(&run.checkout, run.open.record.id.as_str(), &current.snapshot, settings).await?;
    let result = in_worktree(run, &mut worktree, current).await;
    if !matches!(result, Ok(Status::Pass)) {
        // Whatever went wrong first is the problem to report.
        let ignored = run.checkout.ignored_sources(worktree.carried()).await.unwrap_or_default();
        run.warn_of_ignored(&ignored);
    }
    run.leave_worktree(worktree, result.as_ref().err(), false);
    result
}

async fn in_worktree(run: &mut Run<'_>, worktree: &mut Worktree, current: Current) -> Result<Status, Problem> {
    let Some(revision) = prepare(run, worktree, &current).await? else { return Ok(Status::Fail) };
    Ok(attempt::make_in(run, worktree, &revision, current.outputs).await?.status)
}

/// Puts the files and copies of the databases in place. `None` if the attempt has failed already, for a secret.
async fn prepare(run: &mut Run<'_>, worktree: &mut Worktree, current: &Current) -> Result<Option<Revision>, Problem> {
    run.move_into(worktree, [&current.snapshot; 2]).await?;
    if refuse_secrets(run, current).await? {
        return Ok(None);
    }
    run.seed_databases(worktree).await?;
    Ok(Some(Revision { root: worktree.top().to_owned(), ..current.revision.clone() }))
}

/// Says whether the attempt has failed already, for a secret among the uncommitted files.
async fn refuse_secrets(run: &mut Run<'_>, current: &Current) -> Result<bool, Problem> {
    let changed: Vec<PathBuf> = current.changes.iter().map(|change| run.checkout.top().join(&change.path)).collect();
    let contract: Vec<&Path> = run.runner.tests().flat_map(|test| &test.sources).map(|it| &*it.path).collect();
    run.secrets.forget_declared(&changed, &contract);
    let leaks = run.secrets.find(&run.checkout.history(), run.base.as_ref(), &current.snapshot).await?;
    let Some(reason) = leaks.reason(&current.changes) else { return Ok(false) };
    attempt::fail_for_secret(run, &current.revision, &reason).map(|_| true)
}

/// Edits that the user's next commit would leave out.
async fn refuse_hidden_edits(run: &Run<'_>, tree: &str) -> Result<(), Problem> {
    let writes = &run.runner.project.settings.application.writes;
    let refuse = |mut edits: Vec<PathBuf>, what: &str, hint: &str| {
        edits.retain(|path| !writes.matches(&run.checkout.project, path));
        if edits.is_empty() {
            Ok(())
        } else {
            Err(Problem::new(Code::HiddenEdit, format!("{what}: {}", name_some(&edits)), hint))
        }
    };
    refuse(
        run.checkout.files().hidden_edits(tree).await?,
        "skip-worktree or assume-unchanged hides edits from git",
        "undo them, or show them with `git update-index --no-skip-worktree` or `--no-assume-unchanged`",
    )?;
    for submodule in Submodule::all_of(&run.checkout, tree).await? {
        refuse(submodule.edits().await?, "a submodule has uncommitted edits", "commit them in the submodule")?;
    }
    Ok(())
}

/// Untracked files that the application made before this run.
async fn earlier_outputs(run: &Run<'_>) -> Result<Vec<PathBuf>, Problem> {
    let mut untracked = run.checkout.files().untracked().await?;
    if !untracked.is_empty() {
        let store = RunStore::new(run.runner.project.runs_folder());
        let records = store.ids().into_iter().take(RUNS_REMEMBERED).filter_map(|id| store.load(&id).ok());
        let attempts = records.filter(|record| record.kind == RunKind::Verify).flat_map(|record| record.attempts);
        let effects: HashSet<PathBuf> = attempts.flat_map(|attempt| attempt.effects).collect();
        let usual = Globs::lenient(LOGS_AND_DATABASES);
        untracked.retain(|path| effects.contains(path) || usual.matches(Path::new(""), path));
    }
    Ok(untracked)
}
