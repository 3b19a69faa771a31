//! Where sentences run: the application, the browsers and the sign-in. Tests, watching, agents' sessions,
//! rehearsals and proving all work in one of these.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_contract::TestFile;
use elenchos_evidence::Journal;
use elenchos_host::Launcher;
use elenchos_project::{ApplicationSettings, Environment};
use elenchos_ui::web::{Storage, WriteWatch};
use futures_util::future::OptionFuture;
use tokio_util::sync::CancellationToken;

use crate::application::ApplicationSpec;
use crate::{Application, Bounds, StartError, Verifier, Visibility};

/// Clones share the application and the browsers.
#[derive(Clone)]
pub struct TestEnvironment {
    pub(crate) verifier: Verifier,
    /// For the application and the commands of sentences, and so confined if those are.
    pub launcher: Launcher,
    /// The project's root or its copy in a worktree, where the paths and commands of sentences start.
    pub folder: PathBuf,
    pub journal: Journal,
    /// Gets logs and screenshots. It lies within the journal's folder.
    pub artifacts: PathBuf,
    pub(crate) cancel: CancellationToken,
    /// What sentences may reach, where they stand on an agent's word.
    pub(crate) bounds: Option<Arc<Bounds>>,
    pub(crate) application: Option<Arc<Application>>,
    /// The cookies and storage that the set-up test left. Every new tab begins with them.
    pub(crate) sign_in: Arc<Storage>,
    /// Whether tests keep a picture of every action.
    pub(crate) traces: bool,
    /// Set while it matters whether a test writes to the server.
    pub(crate) writes: Option<WriteWatch>,
}

impl TestEnvironment {
    /// Nothing runs in it yet.
    pub fn new(
        verifier: &Verifier,
        launcher: Launcher,
        folder: PathBuf,
        journal: &Journal,
        artifacts: PathBuf,
        cancel: &CancellationToken,
    ) -> Self {
        let (verifier, journal, cancel) = (verifier.clone(), journal.clone(), cancel.clone());
        let (bounds, application, sign_in) = Default::default();
        let traces = verifier.options.trace;
        Self {
            verifier,
            launcher,
            folder,
            journal,
            artifacts,
            cancel,
            bounds,
            application,
            sign_in,
            traces,
            writes: None,
        }
    }

    #[must_use]
    pub fn traced(self) -> Self {
        Self { traces: true, ..self }
    }

    /// Starts the application, if there is one, and meanwhile the browser that `tests` will need.
    pub async fn start(
        &mut self,
        application: Option<ApplicationSettings>,
        tests: &[&TestFile],
    ) -> Result<(), StartError> {
        let desktop = self.verifier.options.desktop_for(tests.iter().copied());
        let spec = application.map(|settings| self.application_spec(settings, desktop));
        let starting = async { OptionFuture::from(spec.map(Application::start)).await.transpose() };
        if let Some(started) = self.verifier.warm_up_during(tests, &self.cancel, starting).await? {
            self.application = Some(Arc::new(started));
        }
        Ok(())
    }

    pub(crate) fn application_spec(
        &self,
        settings: ApplicationSettings,
        desktop: Option<Visibility>,
    ) -> ApplicationSpec {
        let Self { launcher, folder, journal, artifacts, cancel, .. } = self.clone();
        ApplicationSpec { launcher, settings, folder, log_folder: artifacts, journal, cancel, desktop }
    }

    pub fn application(&self) -> Option<&Application> {
        self.application.as_deref()
    }

    /// The same application, for further tests that have a journal of their own and are all run by Elenchos itself.
    #[must_use]
    pub fn recording_to(&self, journal: &Journal) -> Self {
        let (verifier, artifacts) = (self.verifier.alone(), journal.folder().to_owned());
        Self { verifier, journal: journal.clone(), artifacts, ..self.clone() }
    }

    /// Fails if the application was not the one that has answered so far.
    pub fn vouch(&self) -> Result<(), StartError> {
        self.application().map_or(Ok(()), Application::vouch)
    }

    /// Ends the browser and the application. Fails if the application was not the one that answered.
    pub async fn finish(&self) -> Result<(), StartError> {
        self.verifier.cool_down().await;
        let Some(application) = self.application() else { return Ok(()) };
        application.finish().await
    }

    /// Where a path in a sentence leads.
    pub(crate) fn locate(&self, path: &Path) -> Result<PathBuf, Problem> {
        let path = self.launcher.redirected(self.folder.join(path));
        self.bounds.as_ref().map_or_else(|| Ok(path.clone()), |bounds| bounds.paths.admit(&path))
    }

    /// `text` from the settings, with the ports of this start of the application filled in.
    pub(crate) fn fill(&self, text: &str) -> String {
        self.application().map_or_else(|| text.to_owned(), |application| application.fill(text))
    }

    pub(crate) fn fill_env(&self, env: &Environment) -> Environment {
        env.iter().map(|(name, value)| (name.clone(), self.fill(value))).collect()
    }
}
