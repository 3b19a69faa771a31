//! Many tasks in one command: which they are, and what is to be done for each.

mod list;
mod plan;

pub use list::{ListedTask, TaskList};
pub use plan::{AgentChoice, Batch, Job, Plan, PlanningHost};
