//! The application under test and its services: starting them, knowing that it is they that answer, and ending them.

mod endpoint;
mod error;
mod log;
mod ports;
mod server;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use elenchos_evidence::{ApplicationRecord, Journal, Outcome, ServiceRecord};
use elenchos_host::Launcher;
use elenchos_host::ports::{Claim, Holder, Owner};
use elenchos_probes::output::Output;
use elenchos_project::{APPLICATION_NAME, AppUrl, ApplicationSettings, desktop_cannot_be_isolated};
use elenchos_ui::Surface;
use elenchos_ui::desktop::{self, Display, Program};
pub(crate) use endpoint::local_addresses;
pub use error::StartError;
pub(crate) use log::LabelledLog;
use ports::Ports;
use server::Server;
use tokio_util::sync::CancellationToken;

/// How to start an application.
#[derive(Clone)]
pub(crate) struct ApplicationSpec {
    pub launcher: Launcher,
    pub settings: ApplicationSettings,
    /// The project's root, or its copy in a worktree.
    pub folder: PathBuf,
    /// Gets `NAME.stdout.log` and `NAME.stderr.log` of each server.
    pub log_folder: PathBuf,
    pub journal: Journal,
    pub cancel: CancellationToken,
    /// Set for a desktop program.
    pub desktop: Option<Visibility>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// On a private display, where the platform has such.
    Headless,
    /// On the user's own, if there is one.
    Headed,
}

impl Visibility {
    pub(crate) fn of(is_headless: bool) -> Self {
        if is_headless { Self::Headless } else { Self::Headed }
    }
}

/// An application that has answered. Dropping it ends the processes that we started, and frees its ports.
pub struct Application {
    services: Vec<Arc<Server>>,
    main: Arc<Server>,
    /// After the servers, so that it is dropped after them.
    display: Option<Display>,
    ports: Ports,
    has_free_port: bool,
    /// Held through a restart or a stop, so that two never overlap.
    changing: tokio::sync::Mutex<()>,
    is_unused: AtomicBool,
    /// The first listener that a test came upon and that is not ours.
    stranger: OnceLock<(u16, Owner)>,
    /// The log as it was when the first hidden test began.
    open_log: OnceLock<String>,
}

impl Application {
    /// Waits for its turn at the ports, then starts each service and the application, and waits until each answers.
    pub(crate) async fn start(spec: ApplicationSpec) -> Result<Self, StartError> {
        if spec.desktop.is_some() && spec.launcher.confinement().is_some() {
            return Err(StartError::Display(desktop_cannot_be_isolated()));
        }
        let ports = Ports::claim(&spec).await?;
        let spec = Arc::new(spec);
        let display = match spec.desktop.map(|visibility| visibility == Visibility::Headless) {
            Some(headless) => Some(Display::open(&spec.launcher, headless).await.map_err(StartError::Display)?),
            None => None,
        };
        let services = spec.settings.services.iter().map(|service| Server::new(&spec, service, &ports).map(Arc::new));
        let application = Self {
            services: services.collect::<Result<_, _>>()?,
            main: Arc::new(Server::new(&spec, &spec.settings.main_server(), &ports)?.on(display.as_ref())),
            display,
            ports,
            has_free_port: spec.settings.url.as_ref().is_some_and(AppUrl::wants_free_port),
            changing: tokio::sync::Mutex::new(()),
            is_unused: AtomicBool::new(true),
            stranger: OnceLock::new(),
            open_log: OnceLock::new(),
        };
        application.launch().await?;
        Ok(application)
    }

    /// Fails if a stranger listens at one of the fixed ports, as [`Self::start`] would. Another run is no stranger.
    pub async fn confirm_vacant(settings: &ApplicationSettings) -> Result<(), StartError> {
        for server in settings.servers().iter().filter(|server| server.start.is_some() && !server.is_external()) {
            if let Some(url) = server.url.as_ref().filter(|url| !url.wants_free_port())
                && let Some(_claim) = Claim::try_take(url.port()).map_err(StartError::NoPort)?
            {
                endpoint::require_vacant(url).await?;
            }
        }
        Ok(())
    }

    /// In the order in which they start.
    fn servers(&self) -> impl DoubleEndedIterator<Item = &Server> {
        self.services.iter().chain([&self.main]).map(Arc::as_ref)
    }

    pub(crate) fn is_confined(&self) -> bool {
        self.main.is_confined()
    }

    pub fn url(&self) -> Option<&AppUrl> {
        self.main.url()
    }

    pub fn record(&self) -> ApplicationRecord {
        let services = self.services.iter().map(|it| it.record()).collect();
        let ServiceRecord { pid, url, external, .. } = self.main.record();
        ApplicationRecord { pid, url, external, services }
    }

    /// `text` with its `{{port}}` and `{{port.NAME}}` filled in.
    pub(crate) fn fill(&self, text: &str) -> String {
        self.ports.fill(APPLICATION_NAME, text)
    }

    /// What all have printed, across restarts, redacted. A very long log loses its middle.
    pub fn log(&self) -> String {
        self.log_by(|server| server.log().map(|log| log.text()))
    }

    /// As much of [`Self::log`] as an agent may see: a server logs what a hidden test asks of it.
    pub fn open_log(&self) -> String {
        self.open_log.get().cloned().unwrap_or_else(|| self.log())
    }

    pub(crate) fn close_open_log(&self) {
        self.open_log.get_or_init(|| self.log());
    }

    /// What each server that we started has printed, redacted, with the label of its lines.
    pub(crate) fn labelled_logs(&self) -> Vec<LabelledLog> {
        let label =
            |server: &Server| if self.services.is_empty() { String::new() } else { format!("[{}] ", server.name()) };
        self.servers().filter_map(|server| Some(server.log()?.labelled(label(server)))).collect()
    }

    fn log_by(&self, text_of: impl Fn(&Server) -> Option<String>) -> String {
        let texts = self.servers().filter_map(|server| Some((server.name(), text_of(server)?)));
        if self.services.is_empty() {
            return texts.map(|(_, text)| text).collect();
        }
        // Readers keep only the end, where a talkative application would crowd its services out.
        let mut texts: Vec<_> = texts.collect();
        texts.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));
        texts.iter().flat_map(|(name, text)| text.lines().map(move |line| format!("[{name}] {line}\n"))).collect()
    }

    /// Whether the application's own output can be read. That of one which we did not start cannot.
    pub(crate) fn has_log(&self) -> bool {
        self.main.log().is_some()
    }

    /// Every stream with its secrets still in it, so that a check can find one that leaks. Never to be stored.
    pub(crate) fn unredacted_log(&self) -> Vec<Output> {
        self.servers().filter_map(Server::log).flat_map(|log| log.unredacted()).collect()
    }

    /// True for the first test that asks: all that is in the log until then comes from starting.
    pub(crate) fn take_first_use(&self) -> bool {
        self.is_unused.swap(false, Ordering::Relaxed)
    }

    /// Which server ended although it should not have, and how.
    pub(crate) fn crash(&self) -> Option<Outcome> {
        let (who, ending) = self.servers().find_map(|server| Some((server.title(), server.crash()?)))?;
        Some(Outcome::violated(format!("{who} to keep running"), format!("that it {ending}")))
    }

    /// As [`Self::crash`], for an onlooker who might catch it in the middle of a restart.
    pub(crate) fn crash_at_rest(&self) -> Option<Outcome> {
        let _changing = self.changing.try_lock().ok()?;
        self.crash()
    }

    /// Sends a request of our own, so it is only for when no check can follow.
    pub(crate) async fn hang(&self, limit: Duration) -> Option<Outcome> {
        let is_silent = !self.main.is_external() && self.main.is_silent_for(limit).await;
        is_silent.then(|| Outcome::violated("the application to answer", format!("no reply in {} s", limit.as_secs())))
    }

    /// Each server, with how it ended if it has.
    pub(crate) fn processes(&self) -> Vec<(ServiceRecord, Option<elenchos_host::Outcome>)> {
        self.servers().rev().map(|server| (server.record(), server.ending())).collect()
    }

    /// The addresses of the application and its services.
    pub(crate) fn urls(&self) -> impl Iterator<Item = &AppUrl> {
        self.servers().filter_map(Server::url)
    }

    pub(crate) fn includes(&self, address: &AppUrl) -> bool {
        self.urls().any(|url| url.url().origin() == address.url().origin())
    }

    /// Where an address in a test leads. No test can know a free port, so any port that is not ours stands for it.
    pub(crate) fn follow(&self, address: AppUrl) -> AppUrl {
        let Some(own) = self.url().filter(|_| self.has_free_port && address.is_loopback()) else { return address };
        let is_service = self.services.iter().filter_map(|it| it.url()).any(|url| url.port() == address.port());
        if is_service || (address.port() != own.port() && self.holder(&address) == Holder::Tree) {
            return address;
        }
        address.moved_to(own)
    }

    /// Whether `address` is on one of the servers that were started, all of which [`Self::finish`] vouches for.
    pub(crate) fn serves(&self, address: &AppUrl) -> bool {
        let started = self.servers().filter(|server| !server.is_external()).filter_map(Server::url);
        started.into_iter().any(|url| url.url().origin() == address.url().origin())
    }

    /// Fails, now and in [`Self::finish`], if a process that we did not start answers at `address` on this machine.
    pub(crate) fn admit(&self, address: &AppUrl) -> Result<(), StartError> {
        let mut external = self.services.iter().filter(|it| it.is_external()).filter_map(|it| it.url());
        let is_declared = external.any(|url| url.is_loopback() && url.port() == address.port());
        if self.main.is_external() || is_declared || self.serves(address) {
            return Ok(());
        }
        let Holder::Other(owner) = self.holder(address) else { return Ok(()) };
        let _ = self.stranger.set((address.port(), owner.clone()));
        Err(StartError::Stranger { port: address.port(), owner })
    }

    fn holder(&self, address: &AppUrl) -> Holder {
        endpoint::holder(address, &self.servers().filter_map(Server::tree).collect::<Vec<_>>())
    }

    pub async fn restart(&self) -> Result<(), StartError> {
        if self.main.is_external() {
            return Err(StartError::NotOurs);
        }
        let _changing = self.changing.lock().await;
        self.end().await;
        self.launch().await
    }

    /// Restarts it if it has crashed: once, however many tests ask at the same time.
    pub(crate) async fn revive(&self) -> Result<(), StartError> {
        let _changing = self.changing.lock().await;
        if self.crash().is_none() {
            return Ok(());
        }
        self.end().await;
        self.launch().await
    }

    /// Stops it, and fails if it was not the one that answered.
    pub async fn finish(&self) -> Result<(), StartError> {
        let _changing = self.changing.lock().await;
        let vouched = self.vouch();
        self.end().await;
        if let Some(display) = &self.display {
            display.close().await;
        }
        vouched
    }

    pub(crate) fn display(&self) -> Option<&Display> {
        self.display.as_ref()
    }

    /// Gives the roots of the servers' processes as they are then, since a restart changes them.
    pub(crate) fn tree_roots(&self) -> impl Fn() -> Vec<u32> + Send + Sync + use<> {
        let servers: Vec<_> = self.services.iter().chain([&self.main]).map(Arc::downgrade).collect();
        move || servers.iter().filter_map(|server| server.upgrade()?.tree()).collect()
    }

    /// Its own windows.
    pub(crate) async fn windows(&self, hang_limit: Duration) -> Result<Box<dyn Surface>, Outcome> {
        let display = self.display().filter(|_| self.has_log()).ok_or_else(no_program)?;
        let main = Arc::downgrade(&self.main);
        let tree_root = Arc::new(move || main.upgrade()?.tree());
        desktop::open(display, Program { tree_root, readiness: self.main.readiness(), hang_limit }).await
    }

    /// Fails if it is not the one that answers.
    pub(crate) fn vouch(&self) -> Result<(), StartError> {
        self.servers().try_for_each(Server::confirm_listener)?;
        self.stranger.get().cloned().map_or(Ok(()), |(port, owner)| Err(StartError::Stranger { port, owner }))
    }

    async fn launch(&self) -> Result<(), StartError> {
        for server in self.servers() {
            if let Err(mut error) = server.launch().await {
                self.end().await;
                if let StartError::Exited { log, .. } | StartError::NotReady { log, .. } = &mut error {
                    *log = self.log_by(|server| server.log().map(|log| log.tail()));
                }
                return Err(error);
            }
        }
        Ok(())
    }

    /// Ends every process, and completes the log files.
    async fn end(&self) {
        for server in self.servers().rev() {
            server.end().await;
        }
    }
}

pub(crate) fn no_program() -> Outcome {
    Outcome::undecided(
        "Elenchos can drive only a desktop program that it started; pass --start, or set `application.start`",
    )
}
