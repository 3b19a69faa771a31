//! One attempt: start the application, verify it, and make sure that nothing changed meanwhile.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_evidence::{ApplicationRecord, Revision, RunEvent, RunState, Status};
use elenchos_project::Role;
use elenchos_verifier::{Application, StartError, TestEnvironment};

use super::gates::Gates;
use super::tree_watch::TreeWatch;
use super::{Run, Runner, setup};
use crate::workspace::{Files, History, Snapshot, Worktree};

const MOST_EFFECTS: usize = 500;
const EXTERNAL: &str = "the application is external, so nothing shows that the server which answered ran these files";

/// The files to verify, which are in place already.
pub(super) struct Subject<'a> {
    pub revision: &'a Revision,
    pub files: Files,
    pub history: History,
    /// What HEAD is, and has to remain.
    pub head: Option<Snapshot>,
    /// Further files that show a move of HEAD.
    pub more_head_files: Vec<PathBuf>,
    /// Files of the snapshot that are the application's own earlier output, which it may rewrite.
    pub outputs: Vec<PathBuf>,
}

pub(super) struct Tried {
    pub status: Status,
    pub application_log: String,
}

/// Sets up `worktree`, which has just been restored to `revision`, and makes the attempt there.
pub(super) async fn make_in(
    run: &mut Run<'_>,
    worktree: &mut Worktree,
    revision: &Revision,
    outputs: Vec<PathBuf>,
) -> Result<Tried, Problem> {
    let lease = run.databases.lease(run.runner, worktree, Role::Application).await?;
    let env = run.environment(worktree.top(), lease.launcher.clone());
    let attempt = async {
        run.runner.warm_up_during(setup::run_if_needed(run.runner, &env, worktree, revision, &outputs)).await?;
        let head = Some(Snapshot { commit: revision.commit.clone(), tree: revision.tree.clone() });
        let (files, history, more_head_files) = (worktree.files(), worktree.history(), worktree.private_head_files());
        make(run, env, Subject { revision, files, history, head, more_head_files, outputs }).await
    };
    let tried = Box::pin(attempt).await;
    worktree.return_build_caches();
    run.warn_of(&lease.end().await);
    tried
}

/// Records an attempt that has failed before anything ran.
pub(super) fn fail_for_secret(run: &mut Run<'_>, revision: &Revision, reason: &str) -> Result<Tried, Problem> {
    let (number, reason) = (run.open.record.attempts.len() as u32 + 1, run.redactor().scrub(reason));
    run.open.enter(RunState::Verifying, &format!("attempt {number}"))?;
    run.open.add_attempt(None, Some(revision.clone()))?.verification.fail_for_secret(&reason);
    run.open.note(RunEvent::SecretFound { number, reason });
    Ok(Tried { status: Status::Fail, application_log: String::new() })
}

pub(super) async fn make(run: &mut Run<'_>, env: TestEnvironment, subject: Subject<'_>) -> Result<Tried, Problem> {
    let (number, tree) = (run.open.record.attempts.len() as u32 + 1, subject.revision.tree.clone());
    let _turn = super::turn::take(run.runner).await?;
    run.go_on()?;
    run.seal.check()?;
    let watch = TreeWatch::begin(run, &subject).await?;
    run.open.note(RunEvent::AttemptStarted { number, tree: tree.clone() });
    let mut gates = Gates::plan(run, subject.revision, &subject.outputs, &env.artifacts).await?;
    let tested = Box::pin(test(run, env, &subject, watch, &mut gates)).await;
    let completed = match &tested {
        Ok(Tested { soundness: Ok(()), .. }) => Box::pin(gates.complete(run)).await,
        _ => Ok(()),
    };
    gates.clean_up();
    let Tested { application, application_log, effects, soundness } = tested?;

    let Runner { project, cancel, .. } = run.runner;
    let attempt = run.open.add_attempt(application, Some(subject.revision.clone()))?;
    attempt.verification.cancelled = cancel.is_cancelled();
    let limit = project.settings.verification.timeout;
    let overran = attempt.verification.tests.iter().any(|test| u128::from(test.duration_ms) >= limit.as_millis());
    *attempt.verification.timed_out.get_or_insert(false) |= overran && attempt.verification.error.is_some();
    attempt.effects.clone_from(&effects);
    let status = attempt.verification.status;
    let results: Vec<_> = attempt.verification.criteria.iter().map(|it| (it.id.clone(), it.status)).collect();

    soundness.and(completed)?;
    run.check_logic(&results)?;
    run.open.note(RunEvent::AttemptEnded { number, digest: run.runner.digest(), tree, effects });
    Ok(Tried { status, application_log })
}

/// The one attempt of `check`, which has only the gates. They take over the `worktree`, which holds `revision`.
pub(super) async fn make_alone(
    run: &mut Run<'_>,
    worktree: Worktree,
    revision: &Revision,
    outputs: &[PathBuf],
) -> Result<(), Problem> {
    let (number, tree) = (1, revision.tree.clone());
    let _turn = super::turn::take(run.runner).await?;
    run.open.note(RunEvent::AttemptStarted { number, tree: tree.clone() });
    run.open.enter(RunState::Verifying, "checking the current files")?;
    let mut gates = Gates::plan(run, revision, outputs, &run.open.attempt_folder(number)).await?;
    let completed = async {
        gates.begin_alone(worktree).await?;
        gates.complete(run).await
    };
    let completed = Box::pin(completed).await;
    gates.clean_up();
    run.open.add_attempt(None, Some(revision.clone()))?;
    completed?;
    run.open.note(RunEvent::AttemptEnded { number, digest: run.runner.digest(), tree, effects: Vec::new() });
    Ok(())
}

/// What is known once the application has been stopped.
struct Tested {
    application: Option<ApplicationRecord>,
    application_log: String,
    effects: Vec<PathBuf>,
    /// Fails if something else than the snapshot may have been tested.
    soundness: Result<(), Problem>,
}

/// Runs the task's tests, and those of the gates that share their application.
async fn test(
    run: &mut Run<'_>,
    mut env: TestEnvironment,
    subject: &Subject<'_>,
    watch: TreeWatch,
    gates: &mut Gates<'_>,
) -> Result<Tested, Problem> {
    run.runner.start_application(&mut env, gates.other_tests()).await?;
    let application = env.application().map(Application::record);
    if let Some(ApplicationRecord { pid, url, external, .. }) = application.clone() {
        run.open.note(RunEvent::ApplicationReady { pid, url });
        if external && !run.open.record.warnings.iter().any(|it| it == EXTERNAL) {
            run.open.warn(EXTERNAL);
        }
    }
    run.open.enter(RunState::Verifying, &format!("attempt {}", run.open.record.attempts.len() + 1))?;
    run.runner.run_tests(&env).await;
    let gated = match env.vouch() {
        Ok(()) => gates.begin(&env).await,
        Err(error) => Err(error.into()),
    };
    let listener = match env.finish().await {
        // One of the other tests met it, and has that as its own result.
        Err(StartError::Stranger { .. }) => Ok(()),
        finished => finished.map_err(Problem::from),
    };

    let mut effects: Vec<PathBuf> = watch.new_files(subject).await?.iter().take(MOST_EFFECTS).map(printable).collect();
    let soundness = async {
        run.go_on().and(gated).and(listener)?;
        run.seal.check_allowing_writes()?;
        effects.extend(watch.end(run, subject).await?.iter().take(MOST_EFFECTS).map(printable));
        Ok(())
    };
    let soundness = soundness.await;
    let application_log = env.application().map(Application::open_log).unwrap_or_default();
    Ok(Tested { application, application_log, effects, soundness })
}

/// Whether the files themselves are the likely reason that no test could run.
pub(crate) fn is_start_failure(code: &Code) -> bool {
    matches!(code, Code::AppExited | Code::AppNotReady | Code::AppStartFailed | Code::SetupFailed)
}

/// JSON cannot hold a name that is not UTF-8.
fn printable(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().to_string_lossy().into_owned().into()
}
