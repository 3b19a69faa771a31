//! `context review`: a person's word on what was proposed. Nothing else makes a node trusted.

mod edit;
mod prompt;
mod queue;
mod verdict;

use std::path::PathBuf;

use elenchos_base::Code;
pub use queue::Queue;
use verdict::{Archiving, Resolution, Verdict};

use crate::store::Store;
use crate::stream::{Done, Stop};
use crate::upkeep::Row;
use crate::{CommandEnv, Mode};

#[derive(Default)]
pub struct Options {
    pub queue: Option<Queue>,
    pub verdicts: Option<PathBuf>,
    pub approve: Vec<String>,
    pub skip: Vec<String>,
    pub defer: Vec<String>,
    pub allow_archive: bool,
    pub because: Option<String>,
    /// `--json`, which with no verdicts asks for the queue.
    pub is_json: bool,
}

/// Runs a review. Once it has begun, it prints bare rows and no `done` event.
pub async fn review(env: &CommandEnv<'_>, options: Options) -> Result<Done, Stop> {
    let store = env.store()?;
    let flagged = options.flagged();
    let ended = if options.verdicts.is_some() || !flagged.is_empty() {
        let mut writer = store.into_writer(env.stream)?;
        options.batch(env, flagged).and_then(|(verdicts, archiving)| {
            verdict::settle(env, &mut writer, &verdicts, archiving, options.because.as_deref())
        })
    } else if env.person.is_some() {
        prompt::walk(env, &store, options.queue.unwrap_or_default()).await
    } else if options.queue.is_some() || options.is_json {
        print_queue(env, &store, options.queue.unwrap_or_default())
    } else {
        let hint = "list what waits with --queue derived, and decide with --approve or --verdicts";
        return Err(Stop::refusal(Code::TtyRequired, "a review with no verdicts needs a terminal", hint));
    };
    let bare = |done| Done { is_bare: true, ..done };
    ended.map(|()| bare(Done::complete())).map_err(|Stop { problem, done }| Stop { problem, done: bare(done) })
}

fn misused(message: impl Into<String>, hint: impl Into<String>) -> Stop {
    Stop::refusal(Code::StructuredFlagsUsage, message, hint)
}

impl Options {
    fn flagged(&self) -> Vec<Verdict> {
        [(&self.approve, Resolution::Approved), (&self.skip, Resolution::Skipped), (&self.defer, Resolution::Deferred)]
            .into_iter()
            .flat_map(|(references, resolution)| references.iter().map(move |it| Verdict::new(it, resolution)))
            .map(|verdict| Verdict { leaves_no_trace: true, ..verdict })
            .collect()
    }

    fn batch(&self, env: &CommandEnv, flagged: Vec<Verdict>) -> Result<(Vec<Verdict>, Archiving), Stop> {
        if self.allow_archive && self.because.as_deref().is_none_or(|because| because.trim().is_empty()) {
            return Err(misused("--allow-archive needs a reason", "add --because TEXT"));
        }
        let may_archive = self.allow_archive && env.mode != Some(Mode::Ci);
        let verdicts = match &self.verdicts {
            Some(_) if !flagged.is_empty() => {
                let message = "--verdicts cannot be used with --approve, --skip or --defer";
                return Err(misused(message, "put all verdicts in the file"));
            }
            Some(path) => verdict::read(&env.cwd.join(path))?,
            None => flagged,
        };
        Ok((verdicts, if may_archive { Archiving::Allowed } else { Archiving::AwaitsPerson }))
    }
}

fn print_queue(env: &CommandEnv, store: &Store, queue: Queue) -> Result<(), Stop> {
    let freshness = store.freshness(store.graph())?;
    for entry in queue.entries(env, store, &freshness) {
        let row = Row::of(entry, store.graph(), &freshness);
        env.stream.bare(&row, &row.card());
    }
    Ok(())
}
