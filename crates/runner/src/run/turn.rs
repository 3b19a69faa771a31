//! Attempts of one process that would disturb each other take turns, although each has its own files and ports.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::interrupted;
use elenchos_verifier::{Application, Visibility};
use tokio::sync::{Mutex, MutexGuard};

use super::Runner;

const POLL: Duration = Duration::from_millis(200);

static TURN: Mutex<()> = Mutex::const_new(());
static AGENTS_AT_WORK: AtomicUsize = AtomicUsize::new(0);

/// Lives for as long as an agent may have processes.
pub(super) struct AgentAtWork(());

impl AgentAtWork {
    pub fn begin() -> Self {
        AGENTS_AT_WORK.fetch_add(1, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for AgentAtWork {
    fn drop(&mut self) {
        AGENTS_AT_WORK.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Fails if a stranger listens at a fixed port. It may be a server of another run's agent, so those are waited for.
pub(super) async fn await_vacancy(runner: Runner<'_>) -> Result<(), Problem> {
    loop {
        let may_be_agents = AGENTS_AT_WORK.load(Ordering::SeqCst) > 0;
        match Application::confirm_vacant(&runner.project.settings.application).await.map_err(Problem::from) {
            Err(problem) if may_be_agents && problem.code == Code::PortInUse => {
                tracing::debug!("waiting for the other agents, since {problem}");
                tokio::time::sleep(POLL).await;
            }
            result => return result,
        }
        runner.go_on()?;
    }
}

/// Waits, if the attempt uses something that is not its own. The turn lasts until the result is dropped.
pub(super) async fn take(runner: Runner<'_>) -> Result<Option<MutexGuard<'static, ()>>, Problem> {
    if AGENTS_AT_WORK.load(Ordering::SeqCst) > 0 {
        await_vacancy(runner).await?;
    }
    if !shares_something(runner) {
        return Ok(None);
    }
    runner.cancel.run_until_cancelled(TURN.lock()).await.map(Some).ok_or_else(interrupted)
}

/// Whether the project's checks can run while its application is being tested, and neither disturb the other.
pub(super) fn has_room_beside(runner: Runner<'_>) -> bool {
    let settings = &runner.project.settings;
    // A unit test may start a server at the project's usual port.
    let has_fixed_port = settings.application.servers().iter().flat_map(|it| &it.url).any(|it| !it.wants_free_port());
    let has_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    has_cores && !has_fixed_port && settings.workspace.databases.is_empty() && !shares_something(runner)
}

fn shares_something(runner: Runner<'_>) -> bool {
    let settings = &runner.project.settings;
    let shares_server = settings.application.servers().iter().any(|server| server.is_external());
    // Nothing says that the data which it resets lies in the worktree.
    let shares_data = settings.application.reset.is_some();
    let desktop = runner.verifier.options().desktop_for(runner.tests());
    let shares_screen = desktop.is_some_and(|it| it == Visibility::Headed || !cfg!(target_os = "linux"));
    shares_server || shares_data || shares_screen || !runner.verifier.is_builtin()
}
