//! A running browser, in which each test gets a context of its own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use elenchos_contract::Viewport;
use elenchos_host::{Child, Command, Launcher, Locked, Stream};
use tokio::task::JoinHandle;
use url::Url;

use super::devtools::commands::{GetVersion, HOLD_NEW_TARGETS};
use super::devtools::{BROWSER, CallError, Connection};
use super::emulation::Emulation;
use super::fence::Fence;
use super::sandbox::{self, NO_SANDBOX, Sandbox};
use super::socket::Socket;
use super::storage::{Storage, Stores};
use super::tabs::{TabOptions, Tabs};
use crate::Surface;

const START_LIMIT: Duration = Duration::from_secs(60);

/// The page's scripts rely on features that older ones lack.
const OLDEST_VERSION: u32 = 120;

/// As in an everyday window, and unlike in the private ones that tests get, another site's cookies are allowed.
const PREFERENCES: &str = r#"{"profile":{"cookie_controls_mode":0}}"#;

/// The browser puts a socket 45 bytes deep in its temporary folder, and a socket's path has at most 104.
const LONGEST_TEMPORARY_FOLDER: usize = 55;

/// Room for the usual viewport under the browser's own bars.
const WINDOW_SIZE: &str = "--window-size=1296,820";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    // Nothing but the page may use the network.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--no-pings",
    // What a test does not need only slows the start.
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--password-store=basic",
    "--use-mock-keychain",
    // The last feature holds a page's tasks back until the frame after an input, so that it settles a frame later.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,\
     PreloadTopChromeWebUI,SpareRendererForSitePerProcess,Translate,OptimizationHints,MediaRouter,PaintHolding,\
     BackForwardCache,RenderDocument,AutofillServerCommunication,HttpsUpgrades,NetworkTimeServiceQuerying,\
     MacAppCodeSignClone,AlwaysBlock3pcsIncognito,msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion,\
     DeferRendererTasksAfterInput",
    // On Windows the browser would start itself again without our pipes.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    "--disable-updater-scheduler",
    // Pages in parallel contexts must all behave as if they were in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
    "--disable-prompt-on-repost",
    "--disable-hang-monitor",
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
    // A development server signs its own certificate.
    "--allow-insecure-localhost",
    // A page that is allowed the camera or the microphone never gets the user's.
    "--use-fake-device-for-media-stream",
];

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    // Without a display Chromium reports that there is no mouse, and pages turn their hover styles off.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Three processes fewer to start and to talk to, and no profile to write. Pages keep their own processes.
const LEAN_FLAGS: &[&str] = &[
    "--in-process-gpu",
    "--no-unsandboxed-zygote",
    "--enable-features=NetworkServiceInProcess2",
    "--incognito",
    // A screenshot must not leave a large picture for a later frame.
    "--disable-checker-imaging",
];

#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct BrowserError(pub(super) String);

impl From<CallError> for BrowserError {
    fn from(error: CallError) -> Self {
        let (CallError::Refused(why) | CallError::Closed(why)) = error;
        Self(why)
    }
}

pub struct Browser {
    connection: Arc<Connection>,
    link: Link,
    /// For downloads. In a browser of our own it is the profile, which goes even if we are killed.
    scratch: PathBuf,
    spare: Mutex<Option<Spare>>,
    /// Unlike the headless shell, a whole browser asks its user for a password, and waits.
    asks_for_passwords: bool,
}

/// A blank context that is opened before anyone waits for it.
struct Spare {
    viewport: Viewport,
    opening: JoinHandle<Result<Tabs, BrowserError>>,
}

enum Link {
    Child(Child),
    /// To a browser that someone else runs.
    Socket(Socket),
    /// The caller carries the messages.
    Carried,
}

impl Browser {
    /// Starts the first of `programs` that will start. If none does, the error is that of the first.
    pub async fn launch_any<'a>(
        launcher: &Launcher,
        programs: &'a [PathBuf],
        headless: bool,
        sandbox: Sandbox,
    ) -> Result<(Self, &'a Path), BrowserError> {
        let mut first_error = None;
        for program in programs {
            match Self::launch(launcher, program, headless, sandbox).await {
                Ok(browser) => return Ok((browser, program)),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(first_error.unwrap_or_else(|| BrowserError("there is no browser".to_owned())))
    }

    pub async fn launch(
        launcher: &Launcher,
        program: &Path,
        headless: bool,
        sandbox: Sandbox,
    ) -> Result<Self, BrowserError> {
        // Chromium refuses to run as root with its sandbox on.
        match Self::start(launcher, program, headless, is_root().then_some(NO_SANDBOX)).await {
            Err(BrowserError(why)) if sandbox::was_denied(&why) => match sandbox {
                Sandbox::Required => Err(BrowserError(sandbox::advice(program))),
                Sandbox::WherePossible => Self::start(launcher, program, headless, Some(NO_SANDBOX)).await,
            },
            started => started,
        }
    }

    async fn start(
        launcher: &Launcher,
        program: &Path,
        headless: bool,
        flag: Option<&str>,
    ) -> Result<Self, BrowserError> {
        let failure = |why: String| BrowserError(format!("the browser {} did not start: {why}", program.display()));
        let profile = tempfile::Builder::new().prefix("elenchos-browser-").tempdir();
        let profile = profile.map_err(|error| failure(format!("it has no folder for its profile: {error}")))?;
        let scratch = profile.path().to_owned();
        let settings = scratch.join("Default");
        let written =
            std::fs::create_dir(&settings).and_then(|()| std::fs::write(settings.join("Preferences"), PREFERENCES));
        written.map_err(|error| failure(format!("its profile cannot be written: {error}")))?;
        // It is always killed, and so removes none of its temporary files.
        let temporary = Some(("TMPDIR", &scratch)).filter(|_| scratch.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER);
        // Only Linux is tested with these savings.
        let is_lean = headless && cfg!(target_os = "linux");
        let command = Command::new([program])
            .args(FLAGS)
            .args(HEADLESS_FLAGS.iter().filter(|_| headless))
            .args((!headless).then_some(WINDOW_SIZE))
            .args(LEAN_FLAGS.iter().filter(|_| is_lean))
            .args(flag)
            .args([format!("--user-data-dir={}", profile.path().display())])
            .envs(temporary)
            .batched(is_lean)
            .extra_pipes()
            .pipes_option("--remote-debugging-io-pipes")
            .grace(Duration::ZERO)
            .capture(2048)
            .scratch(profile);
        let mut child = launcher.spawn(command).await.map_err(|error| failure(error.to_string()))?;
        let pipes = child.take_pipes().ok_or_else(|| failure("it has no pipes".to_owned()))?;
        let connection = Connection::over_pipes(pipes);
        match greet(&connection).await {
            Ok(asks_for_passwords) => {
                Ok(Self { link: Link::Child(child), scratch, asks_for_passwords, ..Self::over(connection) })
            }
            Err(BrowserError(why)) => {
                child.kill().await;
                Err(failure(format!("{why}\n{}", child.output(Stream::Stderr).text().trim())))
            }
        }
    }

    /// Joins a running browser. `endpoint` is the `http` form of its debugging address or of its WebSocket's.
    pub async fn connect(endpoint: &Url) -> Result<Self, BrowserError> {
        // The rest of the address may hold a token.
        let origin = endpoint.origin().ascii_serialization();
        let failure = |why: String| BrowserError(format!("the browser at {origin} cannot be reached: {why}"));
        let opened = tokio::time::timeout(START_LIMIT, Socket::open(endpoint)).await;
        let (socket, connection) = opened.unwrap_or_else(|_| Err("it does not answer".to_owned())).map_err(failure)?;
        let asks_for_passwords = greet(&connection).await.map_err(|BrowserError(why)| failure(why))?;
        Ok(Self { link: Link::Socket(socket), asks_for_passwords, ..Self::over(connection) })
    }

    /// For a caller that plays the browser's part itself, as a fuzzer does.
    pub fn over(connection: Arc<Connection>) -> Self {
        Self {
            connection,
            link: Link::Carried,
            scratch: std::env::temp_dir(),
            spare: Mutex::default(),
            asks_for_passwords: false,
        }
    }

    /// A surface with no history, and no cookies or storage but those of `storage`.
    pub async fn open(
        &self,
        options: TabOptions,
        storage: &Storage,
    ) -> Result<(Box<dyn Surface>, Stores), BrowserError> {
        let opening = async {
            // A context gets its fence for WebSockets when it is made.
            let spare = if options.fence.is_none() { self.take_spare(options.viewport).await } else { None };
            let mut tabs = match spare {
                Some(tabs) => tabs,
                None => self.open_tabs(options.viewport, options.fence.clone()).await?,
            };
            tabs.set_hang_limit(options.hang_limit);
            tabs.emulate(Emulation { cancels_challenges: self.asks_for_passwords, ..options.emulation }).await?;
            let stores = Stores::of(&tabs);
            stores.import(storage).await?;
            if let Some(fence) = options.fence {
                tabs.raise_fence(fence).await?;
            }
            Ok((Box::new(tabs) as Box<dyn Surface>, stores))
        };
        let opened = tokio::time::timeout(START_LIMIT, opening).await;
        opened.map_err(|_| BrowserError("the browser did not open a tab".to_owned()))?
    }

    /// Starts on the context of the next [`Self::open`].
    pub fn prepare(&self, viewport: Viewport) {
        let mut spare = self.spare.locked();
        spare.get_or_insert_with(|| Spare { viewport, opening: tokio::spawn(self.open_tabs(viewport, None)) });
    }

    fn open_tabs(
        &self,
        viewport: Viewport,
        fence: Option<Fence>,
    ) -> impl Future<Output = Result<Tabs, BrowserError>> + use<> {
        Tabs::open(Arc::clone(&self.connection), viewport, self.scratch.clone(), fence)
    }

    async fn take_spare(&self, viewport: Viewport) -> Option<Tabs> {
        let spare = self.spare.locked().take()?;
        let tabs = spare.opening.await.ok()?.ok()?;
        if spare.viewport == viewport && tabs.is_sound() {
            return Some(tabs);
        }
        tabs.close().await;
        None
    }

    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    pub async fn close(&self) {
        if let Some(spare) = self.spare.locked().take() {
            spare.opening.abort();
        }
        self.connection.close("the browser was closed".to_owned());
        match &self.link {
            Link::Child(child) => drop(child.kill().await),
            // The browser then disposes of our contexts, and of nothing else.
            Link::Socket(socket) => socket.close(),
            Link::Carried => {}
        }
    }
}

/// Checks the browser's version and begins to watch its targets. Returns whether it is a whole browser.
async fn greet(connection: &Connection) -> Result<bool, BrowserError> {
    let calls =
        async { tokio::try_join!(connection.call(BROWSER, HOLD_NEW_TARGETS), connection.call(BROWSER, GetVersion {})) };
    let reply = tokio::time::timeout(START_LIMIT, calls).await;
    let (_, about) =
        reply.map_err(|_| BrowserError(format!("it did not answer within {} s", START_LIMIT.as_secs())))??;
    match about.product.split(['/', '.']).nth(1).and_then(|major| major.parse::<u32>().ok()) {
        Some(major) if major < OLDEST_VERSION => Err(BrowserError(format!(
            "it is version {major}, and the oldest that works is {OLDEST_VERSION}; update it"
        ))),
        _ => Ok(!about.product.starts_with("Headless")),
    }
}

#[cfg(unix)]
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[cfg(not(unix))]
fn is_root() -> bool {
    false
}
