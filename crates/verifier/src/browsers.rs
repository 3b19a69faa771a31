//! Which browser a test gets, and the browsers that tests share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{BrowserSettings, HttpCredentials, TestFile, Viewport, expand_variables};
use elenchos_evidence::Outcome;
use elenchos_project::AppUrl;
use elenchos_ui::web::{BasicAuth, Browser, Emulation, Sandbox, locate_browsers};
use tokio::sync::Mutex;
use url::{Origin, Url};

use crate::{TestOptions, Verifier};

pub(crate) fn viewport_of(test: Option<&TestFile>) -> Viewport {
    let of_device = || test.and_then(|test| test.settings.browser.device).unwrap_or_default().viewport();
    test.and_then(|test| test.settings.viewport).unwrap_or_else(of_device)
}

/// The test beats the settings. Credentials go only to the application's `origins`.
pub(crate) fn emulation_of(
    test: Option<&TestFile>,
    options: &TestOptions,
    origins: Vec<Origin>,
) -> Result<Emulation, Problem> {
    let own = test.map(|test| test.settings.browser.clone()).unwrap_or_default();
    let BrowserSettings { timezone, locale, device, color_scheme, permissions, http_credentials } =
        own.or(options.verification.browser_settings());
    let variables = test.and_then(|test| Some(test.steps.first()?.variables.clone())).unwrap_or_default();
    let expand = |text: &str| expand_variables(&variables, text, &mut |_| None);
    let basic_auth = match http_credentials {
        Some(HttpCredentials { username, password }) => {
            let credentials = HttpCredentials { username: expand(&username)?, password: expand(&password)? };
            Some(BasicAuth { credentials, origins })
        }
        None => None,
    };
    let (timezone, locale) = (timezone.unwrap_or_default(), locale.unwrap_or_default());
    let (device, color_scheme) = (device.unwrap_or_default(), color_scheme.unwrap_or_default());
    Ok(Emulation {
        timezone,
        locale,
        device,
        color_scheme,
        permissions: permissions.unwrap_or_default(),
        basic_auth,
        ..Emulation::default()
    })
}

/// The address of a running browser, in its `http` form.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CdpEndpoint(Url);

impl CdpEndpoint {
    pub fn parse(text: &str, allow_remote: bool) -> Result<Self, Problem> {
        let Some(("http" | "ws", rest)) = text.trim().split_once("://") else {
            let hint = "give the browser's debugging port, as in http://127.0.0.1:9222";
            return Err(Problem::new(Code::UrlInvalid, "a DevTools endpoint must start with http:// or ws://", hint));
        };
        Ok(Self(AppUrl::parse(&format!("http://{rest}"), allow_remote)?.url().clone()))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    Own { headless: bool },
    Running(CdpEndpoint),
}

impl Choice {
    /// The command line beats the test, which beats the settings.
    pub fn of(test: Option<&TestFile>, options: &TestOptions) -> Result<Self, Problem> {
        let own = test.and_then(|test| Some((test, test.settings.cdp_endpoint.as_ref()?, test.steps.first()?)));
        match (&options.cdp_endpoint, own) {
            (Some(endpoint), _) => Ok(Self::Running(endpoint.clone())),
            (None, Some((test, own, step))) => expand_variables(&step.variables, own, &mut |_| None)
                .and_then(|own| CdpEndpoint::parse(&own, options.application.allow_remote_url))
                .map(Self::Running)
                .map_err(|problem| problem.at(Place::file(&test.path))),
            (None, None) => Ok(Self::Own { headless: options.is_headless(test) }),
        }
    }
}

/// Only in this browser does a tab that waits disturb nobody.
pub(crate) const UNSEEN: Choice = Choice::Own { headless: true };

/// Each browser is started or joined when the first test needs it.
#[derive(Default)]
pub(crate) struct Browsers {
    running: Mutex<HashMap<Choice, Arc<Browser>>>,
    /// How many tests are still to open a tab in the headless one.
    awaited: AtomicUsize,
    /// Whether the browsers outlast a verification.
    is_kept: bool,
}

impl Browsers {
    pub fn kept() -> Self {
        Self { is_kept: true, ..Self::default() }
    }

    /// Starts the headless browser and a first tab. A test finds out for itself if that fails.
    pub async fn warm_up(&self, verifier: &Verifier, tests: &[&TestFile]) {
        let is_served = |test: &&&TestFile| {
            verifier.needs(test).browser && Choice::of(Some(test), &verifier.options).is_ok_and(|it| it == UNSEEN)
        };
        self.awaited.store(tests.iter().filter(is_served).count() * verifier.options.rounds, Ordering::Relaxed);
        if let Some(first) = tests.iter().find(is_served)
            && let Ok(browser) = self.get(verifier, &UNSEEN).await
        {
            browser.prepare(viewport_of(Some(first)));
        }
    }

    /// Says that a test has its tab. The next test's is opened while this one runs.
    pub fn look_ahead(&self, choice: &Choice, viewport: Viewport, browser: &Browser) {
        let count_down = || self.awaited.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1));
        if *choice == UNSEEN && count_down().is_ok_and(|before| before > 1) {
            browser.prepare(viewport);
        }
    }

    /// A browser that has died is replaced, so that it takes no later test with it.
    pub async fn get(&self, verifier: &Verifier, choice: &Choice) -> Result<Arc<Browser>, Outcome> {
        let settings = &verifier.options.verification;
        let mut browsers = self.running.lock().await;
        if let Some(browser) = browsers.get(choice).filter(|browser| browser.is_alive()) {
            return Ok(Arc::clone(browser));
        }
        let browser = match choice {
            Choice::Running(CdpEndpoint(url)) => Browser::connect(url).await,
            Choice::Own { headless } => {
                let programs = locate_browsers(settings.browser.as_deref(), *headless)
                    .map_err(|problem| Outcome::fault(problem.message))?;
                let sandbox = Sandbox::chosen(settings.allow_unsandboxed_browser);
                Browser::launch_any(&verifier.launcher, &programs, *headless, sandbox).await.map(|(browser, _)| browser)
            }
        };
        let browser = Arc::new(browser.map_err(|error| Outcome::fault(error.to_string()))?);
        browsers.insert(choice.clone(), Arc::clone(&browser));
        Ok(browser)
    }

    /// Ends the browsers at the end of a verification, unless they are kept.
    pub async fn release(&self) {
        if !self.is_kept {
            self.close().await;
        }
    }

    pub async fn close(&self) {
        for browser in std::mem::take(&mut *self.running.lock().await).into_values() {
            browser.close().await;
        }
    }
}
