//! Which commit the hook compares an agent's work with, so that committing a fault does not hide it.

use elenchos_base::Problem;

use super::State;
use crate::workspace::{Checkout, Fork};

/// `None` leaves it to the usual baseline.
pub(super) async fn choose(checkout: &Checkout, state: &State) -> Result<Option<String>, Problem> {
    let history = checkout.history();
    let Some((head, commit)) = checkout.head.as_ref().zip(state.start.as_ref()) else { return Ok(None) };
    let Some(start) = history.lookup(commit).await? else { return Ok(None) };
    Ok(match Fork::of(checkout).await? {
        // VERIFIED speaks for the whole branch, and a check only for what the agent did.
        Fork::At { snapshot, .. } => {
            let is_wanted = state.task.is_none()
                && history.descends(&start, &snapshot).await?
                && history.descends(head, &start).await?;
            is_wanted.then_some(start.commit)
        }
        // The usual baseline is HEAD here, which would excuse whatever an amended commit holds.
        Fork::None | Fork::Unknown => Some(history.merge_base(head, &start).await?.unwrap_or(start.commit)),
    })
}
