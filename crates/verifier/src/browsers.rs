//! Which browser a test gets, and the browsers that tests share.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use elenchos_contract::{Place, Problem, TestFile, Viewport};
use elenchos_evidence::Outcome;
use elenchos_project::AppUrl;
use elenchos_ui::web::{Browser, Sandbox, locate_browser};
use tokio::sync::Mutex;
use url::Url;

use crate::{Builtin, BuiltinOptions, Needs};

const DEFAULT_VIEWPORT: Viewport = Viewport { width: 1280, height: 720 };

pub(crate) fn viewport_of(test: &TestFile) -> Viewport {
    test.settings.viewport.unwrap_or(DEFAULT_VIEWPORT)
}

/// The address of a running browser, in its `http` form.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CdpEndpoint(Url);

impl CdpEndpoint {
    pub fn parse(text: &str, allow_remote: bool) -> Result<Self, Problem> {
        let Some(("http" | "ws", rest)) = text.trim().split_once("://") else {
            let hint = "give the browser's debugging port, as in http://127.0.0.1:9222";
            return Err(Problem::new("URL_INVALID", "a DevTools endpoint must start with http:// or ws://", hint));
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
    pub fn of(test: &TestFile, options: &BuiltinOptions) -> Result<Self, Problem> {
        match (&options.cdp_endpoint, test.settings.cdp_endpoint.as_ref().zip(test.steps.first())) {
            (Some(endpoint), _) => Ok(Self::Running(endpoint.clone())),
            (None, Some((own, step))) => step
                .expand(own, &mut |_| None)
                .and_then(|own| CdpEndpoint::parse(&own, options.allow_remote_url))
                .map(Self::Running)
                .map_err(|problem| problem.at(Place::file(&test.path))),
            (None, None) => {
                Ok(Self::Own { headless: !options.headed && test.settings.headless.unwrap_or(options.headless) })
            }
        }
    }
}

/// Each is started or joined when the first test needs it.
#[derive(Default)]
pub(crate) struct Browsers {
    running: Mutex<HashMap<Choice, Arc<Browser>>>,
    /// How many tests are still to open a tab in the headless one.
    awaited: AtomicUsize,
    /// They outlast a verification.
    is_kept: bool,
}

impl Browsers {
    pub fn kept() -> Self {
        Self { is_kept: true, ..Self::default() }
    }

    /// Starts the headless browser and a first tab. A test finds out for itself if that fails.
    pub async fn warm_up(&self, verifier: &Builtin, tests: &[&TestFile]) {
        let is_served = |test: &&&TestFile| Needs::of(test).browser && is_unseen(verifier, test);
        self.awaited.store(tests.iter().filter(is_served).count() * verifier.options.rounds, Ordering::Relaxed);
        if let Some(first) = tests.iter().find(is_served)
            && let Ok(browser) = self.get(verifier, first).await
        {
            browser.prepare(viewport_of(first));
        }
    }

    /// Says that `test` has its tab. The next test's is opened while this one runs.
    pub fn look_ahead(&self, verifier: &Builtin, test: &TestFile, browser: &Browser) {
        let count_down = || self.awaited.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1));
        if is_unseen(verifier, test) && count_down().is_ok_and(|before| before > 1) {
            browser.prepare(viewport_of(test));
        }
    }

    /// One that has died is replaced, so that it takes no later test with it.
    pub async fn get(&self, verifier: &Builtin, test: &TestFile) -> Result<Arc<Browser>, Outcome> {
        let fault = |problem: Problem| Outcome::fault(problem.message);
        let choice = Choice::of(test, &verifier.options).map_err(fault)?;
        let mut browsers = self.running.lock().await;
        if let Some(browser) = browsers.get(&choice).filter(|browser| browser.is_alive()) {
            return Ok(Arc::clone(browser));
        }
        let browser = match &choice {
            Choice::Running(CdpEndpoint(url)) => Browser::connect(url).await,
            Choice::Own { headless } => {
                let program = locate_browser(verifier.options.browser.as_deref(), *headless).map_err(fault)?;
                let sandbox = Sandbox::chosen(verifier.options.allow_unsandboxed_browser);
                Browser::launch(&verifier.launcher, &program, *headless, sandbox).await
            }
        };
        let browser = Arc::new(browser.map_err(|error| Outcome::fault(error.to_string()))?);
        browsers.insert(choice, Arc::clone(&browser));
        Ok(browser)
    }

    /// For the end of a verification.
    pub async fn release(&self) {
        if !self.is_kept {
            self.close().await;
        }
    }

    /// For the last test's end. Ending our own browser is quicker than closing that test's tab first.
    pub async fn release_with_last_tab(&self, verifier: &Builtin, test: &TestFile) {
        if is_unseen(verifier, test) {
            self.release().await;
        }
    }

    pub async fn close(&self) {
        for browser in std::mem::take(&mut *self.running.lock().await).into_values() {
            browser.close().await;
        }
    }
}

/// Only there does a tab that waits disturb nobody.
fn is_unseen(verifier: &Builtin, test: &TestFile) -> bool {
    matches!(Choice::of(test, &verifier.options), Ok(Choice::Own { headless: true }))
}
