//! What the commands that take a task share: sealing it, and making a run with live progress.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use elenchos_agents::Agent;
use elenchos_base::Problem;
use elenchos_evidence::{Journal, RunRecord};
use elenchos_host::Locked;
use elenchos_project::Project;
use elenchos_report::style::{FAINT, duration, paint};
use elenchos_report::{RunProgress, warning_text};
use elenchos_runner::{RunOptions, Sealed};
use tokio::task::JoinHandle;

use crate::console::Console;
use crate::context::Context;

/// How long the terminal may stay silent.
const HEARTBEAT: Duration = Duration::from_secs(20);

pub fn seal(context: &Context, task: &Path, project: &Project) -> Result<Sealed, Problem> {
    let sealed = Sealed::load(project, task)?;
    sealed.warnings().iter().for_each(|warning| context.console.progress(&warning_text(warning)));
    Ok(sealed)
}

/// Makes the run, with live progress.
pub async fn execute(
    context: &Context,
    sealed: &Sealed,
    agent: Option<(&dyn Agent, RunOptions<'_>)>,
) -> Result<RunRecord, Problem> {
    let progress = Progress::begin(context);
    sealed.execute(&context.launcher, &context.cancel, &|journal| progress.watch(journal), agent).await
}

/// Shows a run as it goes on, and that it does go on, until this is dropped.
pub struct Progress {
    console: Console,
    last_shown: Arc<Mutex<Instant>>,
    heartbeat: JoinHandle<()>,
}

impl Progress {
    pub fn begin(context: &Context) -> Self {
        let (console, last_shown) = (context.console.clone(), Arc::new(Mutex::new(Instant::now())));
        Self { heartbeat: tokio::spawn(heartbeat(console.clone(), Arc::clone(&last_shown))), console, last_shown }
    }

    pub fn watch(&self, journal: &Journal) {
        let (console, last_shown, mut progress) =
            (self.console.clone(), Arc::clone(&self.last_shown), RunProgress::default());
        journal.listen(move |entry| {
            if let Some(line) = progress.line(entry) {
                console.progress(&line);
                *last_shown.locked() = Instant::now();
            }
        });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.heartbeat.abort();
    }
}

async fn heartbeat(console: Console, last_shown: Arc<Mutex<Instant>>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let quiet = last_shown.locked().elapsed();
        if quiet >= HEARTBEAT / 2 {
            console.progress(&paint(FAINT, format!("  still working ({})", duration(quiet.as_millis() as u64))));
        }
    }
}
