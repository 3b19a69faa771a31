//! One test's context in the browser, with the tabs that it opens.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use elenchos_base::text;
use elenchos_contract::Viewport;
use elenchos_evidence::{ImageFormat, Outcome, Redactor};
use elenchos_host::Locked;
use tempfile::TempDir;
use tokio::time::timeout;

use super::BrowserError;
use super::devtools::commands::{CreateContext, CreateTarget, DisposeContext, GetFrameTree, SetDownloadBehavior};
use super::devtools::{BROWSER, CallError, Command, Connection, Listener};
use super::documents::{Documents, local_id};
use super::emulation::Emulation;
use super::fence::Fence;
use super::picture::{Early, Order};
use super::socket_gate::{OpenGate, SocketGate};
use super::state::{Tab, Watcher};
use super::vitals::PageVitals;
use crate::explore::Gesture;
use crate::surface::{
    Delivery, Gauge, History, Input, Pulse, ReadRequest, Reading, Reloads, Sent, Shot, Surface, Traffic, Work,
};
use crate::view::Handle;

/// In bytes, of one whose text is read.
const LARGEST_DOWNLOAD: u64 = 16 << 20;

/// How long the browser itself, as opposed to a page, may take over anything.
pub(super) const BROWSER_LIMIT: Duration = Duration::from_secs(20);

/// Some waits end with no event, as when the browser dies.
pub(super) const LONGEST_SILENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone)]
pub struct TabOptions {
    pub viewport: Viewport,
    /// A page that answers nothing for this long has hung.
    pub hang_limit: Duration,
    pub emulation: Emulation,
    /// With none, the browser may go anywhere.
    pub fence: Option<Fence>,
}

/// Why a command to a page has no result.
pub(super) enum Trouble {
    /// A native dialog opened, and holds the page's reply back.
    Dialog,
    /// The document changed under the command.
    Changed(String),
    /// Something is in the way of an input.
    Blocked(String),
    Stop(Outcome),
}

pub(super) struct Tabs {
    pub connection: Arc<Connection>,
    pub context: String,
    pub watcher: Arc<Watcher>,
    pub documents: Mutex<Documents>,
    pub early: Mutex<Option<Early>>,
    pub order: Mutex<Order>,
    vitals: PageVitals,
    downloads: TempDir,
    _gate: Option<OpenGate>,
}

impl Tabs {
    pub async fn open(
        connection: Arc<Connection>,
        viewport: Viewport,
        scratch: PathBuf,
        fence: Option<Fence>,
    ) -> Result<Self, BrowserError> {
        let downloads = tempfile::Builder::new().prefix("elenchos-downloads-").tempdir_in(scratch);
        let downloads =
            downloads.map_err(|error| BrowserError(format!("there is no folder for downloads: {error}")))?;
        let (mut create, mut gate) = (CreateContext { dispose_on_detach: true, ..CreateContext::default() }, None);
        if let Some(fence) = fence {
            let bound = SocketGate::bind(fence, &mut create).await;
            gate = Some(bound.map_err(|error| BrowserError(format!("there is no port for its WebSockets: {error}")))?);
        }
        let context = connection.call(BROWSER, create).await?.browser_context_id;
        let watcher = Arc::new(Watcher::new(Arc::clone(&connection), context.clone(), viewport));
        connection.listen(Arc::downgrade(&watcher) as Weak<dyn Listener>);
        let behaviour = SetDownloadBehavior {
            behavior: "allowAndName",
            browser_context_id: context.clone(),
            download_path: downloads.path().to_string_lossy().into(),
            events_enabled: true,
        };
        connection.tell(BROWSER, behaviour);
        connection.call(BROWSER, CreateTarget { url: "about:blank", browser_context_id: context.clone() }).await?;
        let session = watcher.until(|state| Some(state.tab()?.session.clone())).await;
        // Its reply means that the tab has taken in its whole set-up, and will miss no event of the first page.
        connection.call(&session, GetFrameTree {}).await?;
        let vitals = PageVitals {
            connection: Arc::clone(&connection),
            watcher: Arc::clone(&watcher),
            hang_limit: BROWSER_LIMIT,
        };
        Ok(Self {
            connection,
            context,
            _gate: gate.map(|gate| gate.open(&watcher)),
            watcher,
            documents: Mutex::default(),
            early: Mutex::default(),
            order: Mutex::default(),
            vitals,
            downloads,
        })
    }

    /// `None` while one is under way, which may be the one that is meant.
    pub fn last_download(&self) -> Option<Result<String, String>> {
        let file = self.downloads.path().join(self.watcher.state().last_download.as_ref()?);
        Some(text::read_up_to(LARGEST_DOWNLOAD, &file, "downloaded file").map(|it| it.text).map_err(|it| it.message))
    }

    pub fn set_hang_limit(&mut self, limit: Duration) {
        self.vitals.hang_limit = limit;
    }

    /// One that has waited may have been killed meanwhile, which is not the application's fault.
    pub fn is_sound(&self) -> bool {
        let state = self.watcher.state();
        state.breakdown.is_none() && state.tab().is_some()
    }

    pub fn tab(&self) -> Result<Tab, Trouble> {
        let closed = || Trouble::Stop(Outcome::violated("a page", "that it closed itself"));
        self.watcher.state().tab().cloned().ok_or_else(closed)
    }

    pub async fn call<C: Command>(&self, session: &str, command: C) -> Result<C::Reply, Trouble> {
        self.reply_to(self.connection.call(session, command)).await
    }

    pub async fn reply_to<T>(&self, call: impl Future<Output = Result<T, CallError>>) -> Result<T, Trouble> {
        self.vitals.reply_to(call).await
    }
}

#[async_trait]
impl Surface for Tabs {
    async fn read(&self, request: &ReadRequest) -> Result<Reading, Outcome> {
        match self.read_view(request).await {
            Ok(view) => Ok(Reading::View(Box::new(view))),
            Err(Trouble::Dialog) => Ok(Reading::Dialog),
            Err(Trouble::Changed(_) | Trouble::Blocked(_)) => {
                self.traffic_change(self.traffic().generation, Duration::from_millis(10)).await;
                Ok(Reading::Loading)
            }
            Err(Trouble::Stop(outcome)) => Err(outcome),
        }
    }

    async fn prepare_to_read(&self) {
        self.enter_new_document().await;
    }

    async fn is_still(&self) -> bool {
        self.affirms("isStill").await
    }

    async fn is_inert(&self, quiet: Duration, span: Duration) -> bool {
        let is_alone_and_idle = || {
            let state = self.watcher.state();
            state.tabs.len() == 1 && state.network.is_idle()
        };
        let spans =
            serde_json::json!({ "quietMs": quiet.as_secs_f64() * 1000.0, "spanMs": span.as_secs_f64() * 1000.0 });
        is_alone_and_idle() && matches!(self.run_about(None, "isInert", spans).await, Ok(true)) && is_alone_and_idle()
    }

    async fn skip(&self, span: Duration) {
        self.run_in_every_document("skipTime", (span.as_secs_f64() * 1000.0).into()).await;
    }

    async fn is_legible(&self, text: Handle, may_scroll: bool) -> Option<bool> {
        self.shows_text(text, may_scroll).await
    }

    async fn sweep_on(&self, within: Option<Handle>) -> bool {
        self.run_about(within, "sweepOn", within.map(local_id).into()).await.unwrap_or(false)
    }

    async fn end_sweep(&self, within: Option<Handle>, stays: bool) {
        let _ = self.run_about::<()>(within, "endSweep", stays.into()).await;
    }

    async fn deliver(&self, input: Input<'_>) -> Result<Delivery, Outcome> {
        *self.early.locked() = None;
        if let Some(guard) = &mut self.watcher.state().guard {
            guard.has_input = true;
        }
        match self.perform(input).await {
            Ok(delivery) => Ok(delivery),
            Err(Trouble::Dialog) => Ok(Delivery::Blocked("a dialog opened first".to_owned())),
            Err(Trouble::Changed(why)) => Ok(Delivery::Blocked(format!("the page changed meanwhile ({why})"))),
            Err(Trouble::Blocked(why)) => Ok(Delivery::Blocked(why)),
            Err(Trouble::Stop(outcome)) => Err(outcome),
        }
    }

    async fn deliver_pictured(
        &self,
        input: Input<'_>,
        format: ImageFormat,
        redactor: &Redactor,
    ) -> (Result<Delivery, Outcome>, Option<Shot>) {
        *self.order.locked() = Order { wanted: Some((format, redactor.clone())), taken: None };
        let delivery = self.deliver(input).await;
        (delivery, std::mem::take(&mut *self.order.locked()).taken)
    }

    async fn gestures(&self) -> Option<Vec<Gesture>> {
        self.next_gestures().await
    }

    fn traffic(&self) -> Traffic {
        let state = self.watcher.state();
        // With nothing pending, the next read reports what is wrong.
        let tab = state.tab().filter(|_| state.breakdown.is_none() && !self.connection.is_closed());
        Traffic { has_delays: state.faults.has_delay(), ..state.network.traffic(tab.map_or("", |tab| &tab.target)) }
    }

    async fn traffic_change(&self, generation: u64, limit: Duration) {
        let change = self
            .watcher
            .until(|state| (state.network.generation() != generation || state.dialog.is_some()).then_some(()));
        let _ = timeout(limit.min(LONGEST_SILENCE), change).await;
    }

    fn dialog(&self) -> Option<String> {
        self.watcher.state().dialog.as_ref().map(|dialog| dialog.message.clone())
    }

    fn abandon(&self, work: &Work) {
        self.watcher.state().network.abandon(&work.id);
    }

    fn history(&self) -> History {
        let state = self.watcher.state();
        let (happenings, exchanges) = (state.happenings.clone(), state.network.exchanges().to_vec());
        History {
            happenings,
            exchanges,
            has_forgotten: state.network.has_forgotten(),
            unmet: state.faults.unused().cloned().collect(),
        }
    }

    fn reloads(&self) -> Reloads {
        self.watcher.state().reloads.seen
    }

    fn servers(&self) -> Vec<String> {
        self.watcher.state().network.servers()
    }

    fn sent(&self) -> Vec<Sent> {
        self.watcher.state().sent.clone()
    }

    async fn screenshot(&self, wanted: ImageFormat, redactor: &Redactor) -> Option<Vec<u8>> {
        self.picture(wanted, redactor).await
    }

    async fn expect_screenshot(&self, wanted: ImageFormat) {
        self.begin_picture(wanted).await;
    }

    fn gauge(&self) -> Option<&dyn Gauge> {
        Some(self)
    }

    fn pulse(&self) -> Pulse {
        Pulse::new(self.vitals.clone())
    }

    async fn stayed_in_scope(&self) -> Result<(), Outcome> {
        self.report_stray().await
    }

    fn blind_spot(&self) -> Option<Outcome> {
        self.first_withheld().map(|address| Outcome::out_of_scope(format!("the page was kept from loading {address}")))
    }

    async fn close(&self) {
        self.watcher.state().is_closed = true;
        let dispose = self.connection.call(BROWSER, DisposeContext { browser_context_id: self.context.clone() });
        let _ = timeout(BROWSER_LIMIT, dispose).await;
    }
}
