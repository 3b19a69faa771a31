//! Whether a page still answers. Commands and the pulse go by this one rule.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use elenchos_evidence::Outcome;
use tokio::time::timeout;

use super::devtools::commands::{GetVersion, PING_PAGE};
use super::devtools::{BROWSER, CallError, Connection};
use super::state::Watcher;
use super::tabs::{BROWSER_LIMIT, Trouble};
use crate::surface::Vitals;

const PULSE_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct PageVitals {
    pub connection: Arc<Connection>,
    pub watcher: Arc<Watcher>,
    pub hang_limit: Duration,
}

impl PageVitals {
    /// Waits for a page's reply, or for the reason why none will come.
    pub async fn reply_to<T>(&self, call: impl Future<Output = Result<T, CallError>>) -> Result<T, Trouble> {
        let interruption = self.watcher.until(|state| {
            state.breakdown.clone().map(Trouble::Stop).or_else(|| state.dialog.is_some().then_some(Trouble::Dialog))
        });
        tokio::select! {
            biased;
            reply = call => reply.map_err(|error| match error {
                CallError::Refused(why) => self.watcher.state().breakdown.clone().map_or(Trouble::Changed(why), Trouble::Stop),
                CallError::Closed(why) => Trouble::Stop(Outcome::fault(why)),
            }),
            trouble = interruption => Err(trouble),
            () = self.silence() => Err(self.explain_silence().await),
        }
    }

    /// Returns once the hang limit has passed with no sign of life from our reader.
    async fn silence(&self) {
        loop {
            let before = self.watcher.state().heartbeats;
            if timeout(self.hang_limit, self.watcher.until(|state| (state.heartbeats != before).then_some(())))
                .await
                .is_err()
            {
                return;
            }
        }
    }

    async fn explain_silence(&self) -> Trouble {
        let ping = timeout(BROWSER_LIMIT, self.connection.call(BROWSER, GetVersion {})).await;
        if !matches!(ping, Ok(Ok(_))) {
            return Trouble::Stop(Outcome::fault("the browser has stopped answering"));
        }
        let mut state = self.watcher.state();
        // The browser holds commands back while a document is on its way.
        if state.tab().is_some_and(|tab| state.network.is_navigating(&tab.target)) {
            return Trouble::Changed("the page is still loading".to_owned());
        }
        let hang =
            Outcome::violated("a working page", format!("that it hung: no answer in {} s", self.hang_limit.as_secs()));
        Trouble::Stop(state.breakdown.insert(hang).clone())
    }

    /// Asks the current tab something that only its main thread can answer.
    async fn ping(&self) -> Option<Outcome> {
        if self.connection.is_closed() {
            return Some(Outcome::fault("the browser has ended"));
        }
        let session = {
            let state = self.watcher.state();
            if state.breakdown.is_some() || state.dialog.is_some() {
                return state.breakdown.clone();
            }
            state.tab()?.session.clone()
        };
        let call = self.connection.call(&session, PING_PAGE);
        match self.reply_to(call).await {
            Err(Trouble::Stop(outcome)) => Some(outcome),
            _ => None,
        }
    }
}

#[async_trait]
impl Vitals for PageVitals {
    async fn until_defect(&self) -> Outcome {
        loop {
            let defect = self.ping().await;
            if self.watcher.state().is_closed {
                return std::future::pending().await;
            }
            if let Some(defect) = defect {
                return defect;
            }
            let _ = timeout(PULSE_INTERVAL, self.watcher.until(|state| state.breakdown.clone())).await;
        }
    }
}
