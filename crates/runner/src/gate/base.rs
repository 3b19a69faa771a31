//! Which commit the hook compares an agent's work with, so that committing a fault does not hide it.

use elenchos_base::Problem;

use super::State;
use crate::workspace::{Checkout, Fork};

/// `None` leaves it to the usual baseline.
pub(super) async fn choose(checkout: &Checkout, state: &State) -> Result<Option<String>, Problem> {
    let history = checkout.history();
    let Some((head, commit)) = checkout.head.as_ref().zip(state.start.as_ref()) else { return Ok(None) };
    let Some(start) = history.lookup(commit).await? else { return Ok(None) };
    let is_wanted = match Fork::of(checkout).await? {
        // VERIFIED speaks for the whole branch, and a check only for what the agent did.
        Fork::At { snapshot, .. } => state.task.is_none() && history.descends(&start, &snapshot).await?,
        Fork::None | Fork::Unknown => true,
    };
    Ok((is_wanted && history.descends(head, &start).await?).then_some(start.commit))
}
