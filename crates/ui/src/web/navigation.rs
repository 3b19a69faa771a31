//! Moves between addresses and between tabs.

use std::time::Duration;

use elenchos_contract::sentence::TabChoice;
use elenchos_evidence::Outcome;
use tokio::time::timeout;

use super::devtools::commands::{BringToFront, GetNavigationHistory, Navigate, NavigateToHistoryEntry};
use super::devtools::{CallError, Command};
use super::tabs::{Tabs, Trouble};

pub(super) const NAVIGATION_LIMIT: Duration = Duration::from_secs(30);

/// These say that nothing listens at an address, or that the browser will not go there.
const UNREACHABLE: &[&str] =
    &["CONNECTION_REFUSED", "NAME_NOT_RESOLVED", "UNREACHABLE", "DISCONNECTED", "UNSAFE_PORT", "CERT_", "PROXY"];

impl Tabs {
    pub(super) fn switch_tab(&self, choice: TabChoice) -> Result<(), Trouble> {
        let current = self.tab()?.target;
        let mut state = self.watcher.state();
        // A pop-up that has closed itself has left the test in the previous tab already.
        if choice == TabChoice::Previous && state.trail.last() != Some(&current) {
            state.trail.push(current);
            return Ok(());
        }
        let is_open = |target: &&String| **target != current && state.tabs.iter().any(|tab| tab.target == **target);
        let previous = state.trail.iter().rfind(is_open).cloned();
        let (tab, lack) = match choice {
            TabChoice::New => (state.tabs.iter_mut().rfind(|tab| !tab.was_visited), "no new tab has opened"),
            TabChoice::Previous => {
                (state.tabs.iter_mut().find(|tab| Some(&tab.target) == previous.as_ref()), "there is no other tab")
            }
        };
        let tab = tab.ok_or_else(|| Trouble::Blocked(lack.to_owned()))?;
        tab.was_visited = true;
        self.connection.tell(&tab.session, BringToFront {});
        let target = tab.target.clone();
        state.trail.push(target);
        Ok(())
    }

    /// Marks the navigation before asking for it, so that no check can see the old document. There is no reply while the
    /// page warns against leaving it.
    pub(super) async fn navigate<C: Command>(&self, command: C) -> Result<Option<C::Reply>, Trouble> {
        let tab = self.tab()?;
        self.watcher.state().network.navigate(&tab.target, &tab.target, true);
        let replied = tokio::select! {
            replied = timeout(NAVIGATION_LIMIT, self.connection.call(&tab.session, command)) => replied,
            () = self.watcher.until(|state| state.dialog.as_ref()?.holds_navigation.then_some(())) => return Ok(None),
        };
        let stop = match replied {
            Ok(Ok(reply)) => return Ok(Some(reply)),
            Ok(Err(CallError::Refused(why))) => Outcome::undecided(format!("the browser would not go there: {why}")),
            Ok(Err(CallError::Closed(why))) => Outcome::fault(why),
            Err(_) => Outcome::undecided(format!("the page had not arrived after {} s", NAVIGATION_LIMIT.as_secs())),
        };
        self.watcher.state().network.arrive(&tab.target);
        Err(Trouble::Stop(stop))
    }

    pub(super) async fn go_to(&self, url: &str) -> Result<(), Trouble> {
        self.may_go_to(url)?;
        let error = self.navigate(Navigate { url: url.into(), frame_id: None }).await?.unwrap_or_default().error_text;
        // An error status with no body is still the application's answer, and a download leaves the page as it is.
        if error.is_empty() || error.contains("HTTP_RESPONSE_CODE_FAILURE") || error.contains("ABORTED") {
            return Ok(());
        }
        let was_reached = self.watcher.state().network.exchanges().iter().any(|exchange| exchange.status.is_some());
        Err(Trouble::Stop(if !was_reached && UNREACHABLE.iter().any(|cause| error.contains(cause)) {
            Outcome::fault(format!("{url} cannot be reached: {error}"))
        } else {
            Outcome::violated(format!("a page at {url}"), error)
        }))
    }

    pub(super) async fn travel(&self, step: isize) -> Result<(), Trouble> {
        let history = self.call(&self.tab()?.session, GetNavigationHistory {}).await?;
        let index = usize::try_from(history.current_index.saturating_add(step)).ok();
        let entry = index.and_then(|index| history.entries.get(index)).filter(|entry| entry.url != "about:blank");
        let entry = entry.ok_or_else(|| Trouble::Blocked("the tab's history has no such page".to_owned()))?;
        self.navigate(NavigateToHistoryEntry { entry_id: entry.id }).await.map(drop)
    }
}
