//! Keeps a context on the addresses that it may visit. `intercept` holds every request until it is judged here.
//!
//! A document, in a tab or a frame, and whatever a script can read, such as a `fetch`, must lie inside the fence.
//! Scripts, styles, fonts, pictures and media may be fetched from anywhere, or a page that uses a CDN would look
//! broken. WebSockets are held by `socket_gate`. The browser looks names up by itself.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use elenchos_evidence::Outcome;
use elenchos_host::UrlPrefix;
use elenchos_host::ports::{self, Holder};
use tokio::time::timeout;
use url::Url;

use super::BrowserError;
use super::devtools::commands::{Navigate, PING_PAGE};
use super::devtools::types::Request;
use super::devtools::{Connection, Event};
use super::intercept::{self, Answer};
use super::navigation::NAVIGATION_LIMIT;
use super::state::State;
use super::tabs::{LONGEST_SILENCE, Tabs, Trouble};

const ASSETS: &[&str] = &["Script", "Stylesheet", "Font", "Image", "Media", "TextTrack", "Manifest"];

/// Refused too, but a page shows the same without them.
const REPORTS: &[&str] = &["Ping", "CSPViolationReport", "Prefetch"];

/// How long an action waits to see where a tab that it opened is going.
const POPUP_LIMIT: Duration = Duration::from_secs(10);

/// The page's own process refuses a `file:` address, and says so only in its log.
const LOCAL_REFUSAL: &str = "Not allowed to load local resource: ";

/// The addresses on which a browser must stay.
#[derive(Clone)]
pub struct Fence {
    prefixes: Arc<[UrlPrefix]>,
    trees: Arc<dyn Fn() -> Vec<u32> + Send + Sync>,
}

impl fmt::Debug for Fence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefixes.fmt(f)
    }
}

impl Fence {
    pub fn new(allowed: impl IntoIterator<Item = UrlPrefix>) -> Self {
        Self { prefixes: allowed.into_iter().collect(), trees: Arc::new(Vec::new) }
    }

    /// Lets a WebSocket reach any port on which these trees of processes listen: hot reload often has one of its own.
    pub fn with_sockets_of(self, trees: impl Fn() -> Vec<u32> + Send + Sync + 'static) -> Self {
        Self { trees: Arc::new(trees), ..self }
    }

    pub(super) fn prefixes(&self) -> impl Iterator<Item = &Url> {
        self.prefixes.iter().map(UrlPrefix::url)
    }

    /// Who listens at these addresses of this machine.
    pub(super) async fn holder(&self, addresses: Vec<SocketAddr>) -> Holder {
        let trees = (self.trees)();
        let look = move || if addresses.is_empty() { Holder::Unknown } else { ports::holder(&addresses, &trees) };
        tokio::task::spawn_blocking(look).await.unwrap_or(Holder::Unknown)
    }

    pub fn covers(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.prefixes.iter().any(|prefix| prefix.covers(&url)))
    }

    /// Other schemes make no request, or are refused by the browser.
    fn is_crossed_by(&self, url: &str) -> bool {
        (url.starts_with("http") || url.starts_with("file:")) && !self.covers(url)
    }
}

/// A fence, and what it has stopped.
pub struct Guard {
    fence: Fence,
    /// Where a tab was kept from going, until that is reported.
    stray: Option<String>,
    /// Each tab whose document was refused something, and the first such address.
    withheld: Vec<(String, String)>,
    /// When a tab was opened that has not yet arrived.
    popup_since: Option<Instant>,
    /// There has been input whose navigation nobody has waited for.
    pub has_input: bool,
}

impl State {
    /// For what was refused with no word of who asked.
    pub(super) fn withhold_from_all(&mut self, what: &str) {
        let Some(guard) = &mut self.guard else { return };
        self.tabs.iter().for_each(|tab| guard.note_withheld(&tab.target, what.to_owned()));
    }
}

/// Takes an event of `tab` or of one of its frames or workers.
pub fn hear(connection: &Connection, state: &mut State, session: &str, event: &Event, tab: &str) {
    let Some(guard) = &mut state.guard else { return };
    match event {
        Event::WindowOpen { url } if url.starts_with("http") => guard.popup_since = Some(Instant::now()),
        Event::LogEntryAdded { entry } => {
            if let Some(url) = entry.text.strip_prefix(LOCAL_REFUSAL) {
                // The log does not say whether it was a link or a picture.
                if guard.has_input {
                    guard.stray = Some(url.to_owned());
                } else {
                    guard.withhold(tab, url);
                }
            }
        }
        Event::FrameDownloads { .. } => guard.popup_since = None,
        Event::FrameNavigated { frame } => {
            if frame.id == tab && frame.url != "about:blank" {
                guard.withheld.retain(|(owner, _)| owner != tab);
                (guard.popup_since, guard.has_input) = (None, false);
            }
            // A service worker or a prefetch can supply a document with no request for us to hold.
            if guard.fence.is_crossed_by(&frame.url) {
                connection.tell(session, Navigate { url: "about:blank".into(), frame_id: Some(frame.id.clone()) });
                guard.stop_document(frame.id == tab, tab, frame.url.clone());
            }
        }
        _ => {}
    }
}

impl Guard {
    /// What becomes of a request of this `kind`, which a `frame` of `tab` makes.
    pub(super) fn judge(
        &mut self,
        Request { method, url, .. }: &Request,
        kind: &str,
        frame: &str,
        tab: &str,
    ) -> Answer {
        let is_asset = ASSETS.contains(&kind) && method == "GET" && url.starts_with("http");
        if is_asset || !self.fence.is_crossed_by(url) {
            return Answer::Continue;
        }
        if kind == "Document" {
            self.stop_document(frame == tab, tab, url.clone());
            return Answer::Abort;
        }
        if !REPORTS.contains(&kind) {
            self.withhold(tab, url);
        }
        Answer::Block
    }

    fn stop_document(&mut self, is_top: bool, tab: &str, url: String) {
        if is_top {
            (self.stray, self.popup_since) = (Some(url), None);
        } else {
            self.withhold(tab, &url);
        }
    }

    fn withhold(&mut self, tab: &str, url: &str) {
        self.note_withheld(tab, shown(url));
    }

    fn note_withheld(&mut self, tab: &str, what: String) {
        if !self.withheld.iter().any(|(owner, _)| owner == tab) {
            self.withheld.push((tab.to_owned(), what));
        }
    }
}

/// Without a query or login, which may hold a token.
fn shown(url: &str) -> String {
    match Url::parse(url) {
        Ok(url) if url.scheme().starts_with("http") => url.origin().ascii_serialization() + url.path(),
        Ok(url) => format!("a {}: address", url.scheme()),
        Err(_) => "a malformed address".to_owned(),
    }
}

fn out_of_scope(url: &str) -> Outcome {
    Outcome::out_of_scope(format!("the browser was kept from going to {}", shown(url)))
}

impl Tabs {
    /// For a context that has one blank tab.
    pub(super) async fn raise_fence(&self, fence: Fence) -> Result<(), BrowserError> {
        let session = {
            let mut state = self.watcher.state();
            state.guard = Some(Guard { fence, stray: None, withheld: Vec::new(), popup_since: None, has_input: false });
            state.tab().map(|tab| tab.session.clone())
        };
        let session = session.ok_or_else(|| BrowserError("the tab has closed".to_owned()))?;
        Ok(intercept::update(&self.connection, &self.watcher, &session).await?)
    }

    /// An address that we type is not a page's request: `file:`, `data:` and `javascript:` would all be obeyed.
    pub(super) fn may_go_to(&self, url: &str) -> Result<(), Trouble> {
        match &self.watcher.state().guard {
            Some(guard) if !guard.fence.covers(url) => Err(Trouble::Stop(out_of_scope(url))),
            _ => Ok(()),
        }
    }

    pub(super) async fn report_stray(&self) -> Result<(), Outcome> {
        let is_due = self.watcher.state().guard.as_ref().map(|guard| guard.has_input || guard.popup_since.is_some());
        if is_due == Some(true) {
            let _ = timeout(NAVIGATION_LIMIT, self.follow_input()).await;
        }
        let mut state = self.watcher.state();
        let Some(guard) = &mut state.guard else { return Ok(()) };
        (guard.has_input, guard.popup_since) = (false, None);
        guard.stray.take().map_or(Ok(()), |url| Err(out_of_scope(&url)))
    }

    /// Waits until each navigation that an input began has arrived or has been stopped.
    async fn follow_input(&self) {
        // Its reply comes after every event of the input. Whatever goes wrong with it, the next read reports.
        if let Ok(tab) = self.tab() {
            let _ = self.call(&tab.session, PING_PAGE).await;
        }
        let is_over = |state: &mut State| {
            let guard = state.guard.as_ref()?;
            let is_moving = state.tab().is_some_and(|tab| state.network.is_leaving(&tab.target))
                || guard.popup_since.is_some_and(|since| since.elapsed() < POPUP_LIMIT);
            let is_held_up = state.dialog.is_some() || state.breakdown.is_some();
            (guard.stray.is_some() || is_held_up || !is_moving).then_some(())
        };
        while timeout(LONGEST_SILENCE, self.watcher.until(is_over)).await.is_err() && !self.connection.is_closed() {}
    }

    pub(super) fn first_withheld(&self) -> Option<String> {
        let state = self.watcher.state();
        let current = &state.tab()?.target;
        // A shared or service worker belongs to no tab, and may serve any.
        let bears = |owner: &String| owner == current || state.is_lone_worker(owner);
        state.guard.as_ref()?.withheld.iter().find(|(owner, _)| bears(owner)).map(|(_, url)| url.clone())
    }
}
