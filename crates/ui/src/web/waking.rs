//! A page that was drawn by its server, and comes to life only later. Input before that would be lost.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::Value;
use tokio::time::sleep;

use super::devtools::commands::GetEventListeners;
use super::tabs::{Tabs, Trouble};
use crate::view::Handle;

const LOOK_AGAIN: Duration = Duration::from_millis(50);
const MOST_LOOKS: usize = 80;

const INPUT_EVENTS: &[&str] =
    &["click", "dblclick", "mousedown", "pointerdown", "keydown", "keyup", "input", "change", "submit", "drop"];

impl Tabs {
    /// Waits while nothing listens to the node and a timer may yet change that. After a wait the page is read again.
    pub(super) async fn let_page_wake(&self, node: Handle) -> Result<(), Trouble> {
        for looks in 0..MOST_LOOKS {
            if !self.is_asleep(node).await? {
                return if looks == 0 { Ok(()) } else { Err(Trouble::Blocked("the page was still starting".into())) };
            }
            sleep(LOOK_AGAIN).await;
        }
        Ok(())
    }

    async fn is_asleep(&self, node: Handle) -> Result<bool, Trouble> {
        let document = self.document_of(node)?;
        let holders: Vec<(Handle, bool)> = self.ask("possibleListeners", node, Value::Null).await?;
        let listens = async |&(holder, is_deep): &(Handle, bool)| {
            let (session, object_id) = self.remote_object(document.handle(holder)).await?;
            // Without `pierce`, only the listeners of our own world would be listed.
            let command = GetEventListeners { object_id, depth: if is_deep { -1 } else { 1 }, pierce: true };
            let listeners = self.call(&session, command).await?.listeners;
            Ok::<_, Trouble>(listeners.iter().any(|listener| INPUT_EVENTS.contains(&listener.r#type.as_str())))
        };
        Ok(!holders.is_empty() && !try_join_all(holders.iter().map(listens)).await?.contains(&true))
    }
}
