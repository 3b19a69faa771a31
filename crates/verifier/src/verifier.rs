//! Who runs tests, and what it knows of a test before running it. Tests that are Kane's go to Kane.

use std::path::Path;
use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_contract::{Step, TestFile};
use elenchos_host::Launcher;
use elenchos_project::Project;
use elenchos_ui::desktop::Display;
use elenchos_ui::web::locate_browser;
use tokio_util::sync::CancellationToken;

use crate::browsers::{Browsers, Choice};
use crate::kane::KaneVerifier;
use crate::obstacles::builtin_obstacles;
use crate::{Needs, TestOptions, Visibility};

/// Clones share their browsers.
#[derive(Clone)]
pub struct Verifier {
    /// For the browser and for Kane, which are never confined.
    pub(crate) launcher: Launcher,
    pub(crate) options: Arc<TestOptions>,
    pub(crate) browsers: Arc<Browsers>,
    pub(crate) kane: Option<Arc<KaneVerifier>>,
}

impl Verifier {
    /// A verifier that runs every test itself, whatever the settings say.
    pub fn builtin(launcher: &Launcher, options: TestOptions) -> Self {
        Self { launcher: launcher.clone(), options: Arc::new(options), browsers: Arc::default(), kane: None }
    }

    /// This verifier, handing on those of `tests` that the settings give to another program. That program runs in
    /// `folder`, which is never a worktree: an agent could leave variables or recordings there.
    pub fn chosen_for<'a>(
        self,
        tests: impl IntoIterator<Item = &'a TestFile>,
        project: &Project,
        folder: &Path,
    ) -> Result<Self, Problem> {
        Ok(Self { kane: KaneVerifier::choose(&self.launcher, project, folder, tests)?.map(Arc::new), ..self })
    }

    /// This verifier, handing on no test.
    #[must_use]
    pub fn alone(&self) -> Self {
        Self { kane: None, ..self.clone() }
    }

    pub fn options(&self) -> &TestOptions {
        &self.options
    }

    /// Whether no other program takes part. Two verifications by another program at once would disturb each other.
    pub fn is_builtin(&self) -> bool {
        self.kane.is_none()
    }

    pub fn runs_itself(&self, test: &TestFile) -> bool {
        self.kane_for(test).is_none()
    }

    pub(crate) fn kane_for(&self, test: &TestFile) -> Option<&KaneVerifier> {
        self.kane.as_deref().filter(|kane| kane.takes(test))
    }

    /// Fails if a sign-in or credits are missing, which is worth knowing before an agent spends its time.
    pub async fn require_ready(&self) -> Result<(), Problem> {
        let Some(kane) = &self.kane else { return Ok(()) };
        kane.require_ready().await
    }

    /// Finds what would make running the test pointless, such as a missing browser or a clause with no reading.
    pub fn preflight(&self, test: &TestFile) -> Result<(), Problem> {
        self.obstacles(test).into_iter().next().map_or_else(|| self.require_browser(test), Err)
    }

    pub fn needs(&self, test: &TestFile) -> Needs {
        self.kane_for(test).map_or_else(|| Needs::of(test), |_| KaneVerifier::needs(test))
    }

    /// The steps that can prove a criterion.
    pub fn checking_steps<'a>(&self, test: &'a TestFile) -> Vec<&'a Step> {
        if self.is_builtin() { test.checking_steps() } else { KaneVerifier::checking_steps(test) }
    }

    /// Fails if the test needs a browser or a display, and this machine has none.
    pub fn require_browser(&self, test: &TestFile) -> Result<(), Problem> {
        if let Some(visibility) = self.options.desktop_for([test]) {
            return Display::require(visibility == Visibility::Headless);
        }
        if self.needs(test).browser
            && let Choice::Own { headless } = Choice::of(Some(test), &self.options)?
        {
            locate_browser(self.options.verification.browser.as_deref(), headless)?;
        }
        Ok(())
    }

    /// All that is wrong with the test as it is written.
    pub fn obstacles(&self, test: &TestFile) -> Vec<Problem> {
        let problems = builtin_obstacles(test, &self.options);
        if self.kane_for(test).is_some() { KaneVerifier::obstacles(test, problems) } else { problems }
    }

    /// Starts the browser that `tests` will need while `work` goes on, and ends it again if that fails.
    pub async fn warm_up_during<T, E>(
        &self,
        tests: &[&TestFile],
        cancel: &CancellationToken,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let needless = cancel.child_token();
        let work = async { work.await.inspect_err(|_| needless.cancel()) };
        let (_, done) = tokio::join!(needless.run_until_cancelled(self.browsers.warm_up(self, tests)), work);
        if done.is_err() {
            self.cool_down().await;
        }
        done
    }

    /// Ends the browser, unless it is kept for later suites.
    pub async fn cool_down(&self) {
        self.browsers.release().await;
    }
}
