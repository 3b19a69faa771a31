//! Where a run starts from: HEAD, the user's uncommitted work, or what an earlier run left.

use elenchos_base::{Code, Problem};
use elenchos_contract::Task;
use elenchos_evidence::{RunKind, RunRecord, RunState};

use crate::Base;
use crate::apply::merged_tree;
use crate::workspace::{Checkout, Snapshot};

/// What the user asks of a run, beyond its task.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunOptions<'a> {
    /// Start from the working tree as it is, instead of refusing uncommitted changes.
    pub include_dirty: bool,
    /// Start from these files, which other runs share, and not from the working tree.
    pub base: Option<&'a Base>,
    /// An unverified run of the same task, whose work this one goes on from.
    pub earlier: Option<&'a RunRecord>,
    /// Advice for the agent. It is no part of the contract.
    pub hint: Option<&'a str>,
    /// Also find out how much a pass says about the change.
    pub prove: bool,
    /// Stop before the agent's work if the test passes without it.
    pub must_fail_first: bool,
}

pub(super) struct Outset {
    /// The user's files. The run's change is its difference from these.
    pub base: Snapshot,
    /// The base with the contract, if that is not committed yet. The agent starts from here.
    pub start: Snapshot,
    /// The base with an earlier run's work on it.
    pub resumed: Option<Snapshot>,
}

impl Outset {
    pub async fn of(checkout: &Checkout, task: &Task, options: RunOptions<'_>) -> Result<Self, Problem> {
        let base = match options.base {
            Some(base) => base.snapshot.clone(),
            None => Base::of(checkout, options.include_dirty).await?.snapshot,
        };
        let resumed = match options.earlier {
            Some(earlier) => Some(resume(checkout, task, &base, earlier).await?),
            None => None,
        };
        let start = match checkout.has_uncommitted_contract().await? {
            true => checkout.with_contract(&base, &contract_message(task)).await?,
            false => base.clone(),
        };
        Ok(Self { base, start, resumed })
    }
}

fn contract_message(task: &Task) -> String {
    format!("Add the test of {}\n", task.id)
}

/// The earlier work is carried over to the new base, so that the user may fix the test or the project in between.
async fn resume(checkout: &Checkout, task: &Task, base: &Snapshot, earlier: &RunRecord) -> Result<Snapshot, Problem> {
    let id = &earlier.id;
    let refusal =
        |why: String, hint: &str| Problem::new(Code::CannotContinue, format!("{id} cannot be continued: {why}"), hint);
    if earlier.kind != RunKind::Run || !matches!(earlier.status, RunState::Failed | RunState::Error) {
        let why = if earlier.kind == RunKind::Run {
            format!("it is {}", earlier.status)
        } else {
            "no agent worked in it".into()
        };
        return Err(refusal(why, "name a FAILED or ERROR run that `elenchos run` made"));
    }
    if let Some(other) = earlier.task_id.as_ref().filter(|other| **other != task.id) {
        return Err(refusal(
            format!("its task is {other}, not {}", task.id),
            "leave the task out, or name a run of it",
        ));
    }
    let history = checkout.history();
    let (Some(work), Some(repository)) = (history.lookup(&id.git_ref()).await?, &earlier.repository) else {
        return Err(refusal("it left no snapshot".into(), "start a new run of the task"));
    };
    // The work may hold the test as it was before the user fixed it. An edit of the agent's has to stay in sight.
    let was_tampered_with = earlier.error.as_ref().is_some_and(|error| error.code == Code::ContractChanged);
    let work = if was_tampered_with { work } else { checkout.with_contract(&work, &contract_message(task)).await? };
    if repository.baseline.commit == base.commit {
        return Ok(work);
    }
    let tree =
        merged_tree(checkout, &base.tree, &repository.baseline.tree, &work.tree).await.map_err(
            |problem| match problem.code {
                Code::ApplyConflict => {
                    refusal(problem.message, "undo your changes to those files, or start a new run of the task")
                }
                _ => problem,
            },
        )?;
    history.commit(tree, Some(base), &format!("{} (work of {id})\n", task.title)).await
}
