//! Carries cookies, localStorage and sessionStorage from one context to another. They are never written to disk.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::BrowserError;
use super::devtools::commands::{
    GetCookies, GetFrameTree, GetStorageItems, Navigate, ResetNavigationHistory, SetCookies, SetStorageItem,
};
use super::devtools::types::{Cookie, StorageId};
use super::devtools::{BROWSER, Connection};
use super::intercept;
use super::state::Watcher;
use super::tabs::Tabs;

const EXPORT_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone, Default)]
pub struct Storage {
    cookies: Vec<Cookie>,
    /// By origin.
    items: BTreeMap<String, Vec<Item>>,
}

#[derive(Clone)]
struct Item {
    is_local: bool,
    key: String,
    value: String,
}

/// The cookies and storage of one context.
pub struct Stores {
    connection: Arc<Connection>,
    context: String,
    watcher: Arc<Watcher>,
}

impl Stores {
    pub(super) fn of(tabs: &Tabs) -> Self {
        Self {
            connection: Arc::clone(&tabs.connection),
            context: tabs.context.clone(),
            watcher: Arc::clone(&tabs.watcher),
        }
    }

    /// Every cookie, and the storage of the origins that the tabs show now.
    pub async fn export(&self) -> Result<Storage, BrowserError> {
        let read = tokio::time::timeout(EXPORT_LIMIT, self.read()).await;
        read.map_err(|_| BrowserError("the page does not answer".to_owned()))?
    }

    async fn read(&self) -> Result<Storage, BrowserError> {
        let cookies =
            self.connection.call(BROWSER, GetCookies { browser_context_id: self.context.clone() }).await?.cookies;
        let mut storage = Storage { cookies, items: BTreeMap::new() };
        // The current tab comes last, so that its sessionStorage is the one that is kept.
        let sessions: Vec<String> = {
            let state = self.watcher.state();
            state.tabs.iter().chain(state.tab()).map(|tab| tab.session.clone()).collect()
        };
        for session in sessions {
            let origin = self.connection.call(&session, GetFrameTree {}).await?.frame_tree.frame.security_origin;
            if origin.starts_with("http") {
                let items = [self.items(&session, &origin, true).await?, self.items(&session, &origin, false).await?];
                storage.items.insert(origin, items.concat());
            }
        }
        storage.items.retain(|_, items| !items.is_empty());
        Ok(storage)
    }

    async fn items(&self, session: &str, origin: &str, is_local: bool) -> Result<Vec<Item>, BrowserError> {
        let reply = self.connection.call(session, GetStorageItems { storage_id: storage_id(origin, is_local) }).await?;
        Ok(reply.entries.into_iter().map(|(key, value)| Item { is_local, key, value }).collect())
    }

    /// Storage is written once, on an empty stand-in for each origin. A script on every page would undo a sign-out.
    pub(super) async fn import(&self, storage: &Storage) -> Result<(), BrowserError> {
        let Self { connection, context, watcher } = self;
        if !storage.cookies.is_empty() {
            connection
                .call(BROWSER, SetCookies { browser_context_id: context.clone(), cookies: storage.cookies.clone() })
                .await?;
        }
        if storage.items.is_empty() {
            return Ok(());
        }
        let session = &watcher.state().tab().map(|tab| tab.session.clone()).unwrap_or_default();
        let go_to = |url: &str| connection.call(session, Navigate { url: url.into(), frame_id: None });
        watcher.state().is_importing = true;
        intercept::update(connection, watcher, session).await?;
        for (origin, items) in &storage.items {
            go_to(origin).await?;
            for Item { is_local, key, value } in items.iter().cloned() {
                connection
                    .call(session, SetStorageItem { storage_id: storage_id(origin, is_local), key, value })
                    .await?;
            }
        }
        go_to("about:blank").await?;
        connection.call(session, GetFrameTree {}).await?;
        watcher.state().is_importing = false;
        intercept::update(connection, watcher, session).await?;
        connection.call(session, ResetNavigationHistory {}).await?;
        Ok(())
    }
}

fn storage_id(origin: &str, is_local_storage: bool) -> StorageId {
    StorageId { storage_key: format!("{origin}/"), is_local_storage }
}
