//! The settings by which tests run, and what the command line changes about them.

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{LoadOptions, TestFile, TestTarget, expand_variables};
use elenchos_project::{AppUrl, ApplicationSettings, CommandLine, Environment, Settings, VerificationSettings};

use crate::{CdpEndpoint, Debugger, Visibility};

#[derive(Debug, Clone)]
pub struct TestOptions {
    pub application: ApplicationSettings,
    pub verification: VerificationSettings,
    /// The start address from the command line, which beats that of a test.
    pub url: Option<AppUrl>,
    /// The start command from the command line, which beats that of the settings.
    pub start: Option<CommandLine>,
    /// Shows the window, whatever tests say.
    pub headed: bool,
    /// A running browser to use, whatever tests say.
    pub cdp_endpoint: Option<CdpEndpoint>,
    /// The variables, if the command line gave any that a verifier would not find by reading the test.
    pub variables: Option<LoadOptions>,
    /// How many tests run at once, whatever they do. With `None`, those overlap that only read from the server.
    pub jobs: Option<usize>,
    /// How often each test is run.
    pub rounds: usize,
    /// Whether an uncaught exception, a 5xx reply or an error overlay fails a test.
    pub strict: bool,
    /// Whether a picture that is missing or differs is taken anew.
    pub update_pictures: bool,
    /// Whether to keep a picture of every action.
    pub trace: bool,
    /// Where a test that has failed asks what to do next, with its page still open.
    pub debugger: Option<Debugger>,
}

impl From<&Settings> for TestOptions {
    fn from(settings: &Settings) -> Self {
        Self {
            application: settings.application.clone(),
            verification: settings.verification.clone(),
            url: None,
            start: None,
            headed: false,
            cdp_endpoint: None,
            variables: None,
            jobs: None,
            rounds: 1,
            strict: false,
            update_pictures: false,
            trace: false,
            debugger: None,
        }
    }
}

impl TestOptions {
    /// A reset would take the data away from under any test that is running.
    pub fn jobs_at_once(&self) -> usize {
        if self.application.reset.is_some() { 1 } else { self.jobs.unwrap_or(1) }
    }

    pub(crate) fn may_overlap(&self) -> bool {
        let is_watched = !self.is_headless(None) || self.debugger.is_some();
        self.jobs.is_none() && self.application.reset.is_none() && !is_watched && !self.update_pictures
    }

    pub(crate) fn is_headless(&self, test: Option<&TestFile>) -> bool {
        !self.headed && test.and_then(|test| test.settings.headless).unwrap_or(self.verification.headless)
    }

    /// Where the application's windows go, if any of the tests is about them. All share one display.
    pub fn desktop_for<'a>(&self, tests: impl IntoIterator<Item = &'a TestFile>) -> Option<Visibility> {
        let desktop = tests.into_iter().filter(|test| test.settings.target == TestTarget::Desktop);
        desktop.map(|test| self.is_headless(Some(test))).min().map(Visibility::of)
    }

    /// The variables for `reset`, and for the commands of `Run` sentences.
    pub(crate) fn command_env(&self) -> Environment {
        self.application.env.clone().into_iter().chain(self.verification.env.clone()).collect()
    }

    /// The application's address: that of the command line, else of the settings, else of the first test with one.
    pub(crate) fn application_url(&self, tests: &[&TestFile]) -> Option<AppUrl> {
        let of_a_test = || tests.iter().find_map(|test| self.start_address(test, None).ok().flatten());
        self.url.clone().or_else(|| self.application.url.clone()).or_else(of_a_test)
    }

    /// What to start in the user's own folder. With a fixed address on the command line, the user runs it.
    pub(crate) fn application_to_start(&self, tests: &[&TestFile]) -> Result<Option<ApplicationSettings>, Problem> {
        if self.start.is_none() && self.url.as_ref().is_some_and(|url| !url.wants_free_port()) {
            return Ok(None);
        }
        let start = self.start.clone().or_else(|| self.application.start.clone());
        let settings = ApplicationSettings { start, url: self.application_url(tests), ..self.application.clone() };
        if settings.url.as_ref().is_some_and(AppUrl::wants_free_port) {
            settings.require_server()?;
        }
        Ok(Some(settings).filter(|settings| settings.start.is_some() || !settings.services.is_empty()))
    }

    /// The command line's address, else the test's, else the application's. A test's path applies to either.
    pub(crate) fn start_address(
        &self,
        test: &TestFile,
        application: Option<&AppUrl>,
    ) -> Result<Option<AppUrl>, Problem> {
        let base = self.url.as_ref().or(application);
        let own = test.settings.url.as_deref().filter(|url| url.starts_with('/') || self.url.is_none());
        let Some((own, step)) = own.zip(test.steps.first()) else { return Ok(base.cloned()) };
        let at_file = |problem: Problem| problem.at(Place::file(&test.path));
        let own = expand_variables(&step.variables, own, &mut |_| None).map_err(at_file)?;
        self.resolve(base.filter(|_| own.starts_with('/')), &own).map(Some).map_err(at_file)
    }

    /// Where an address in a sentence leads.
    pub(crate) fn resolve(&self, start: Option<&AppUrl>, address: &str) -> Result<AppUrl, Problem> {
        match start {
            Some(start) => start.join(address, self.application.allow_remote_url),
            None if address.is_empty() || address.starts_with(['/', '.', '?', '#']) => Err(Problem::new(
                Code::NoUrl,
                "the test uses the application's address, and none is set",
                "pass --url, set `url:` in the test's frontmatter, or run `elenchos init`",
            )),
            None => AppUrl::parse(address, self.application.allow_remote_url),
        }
    }
}
