//! What writing and resolving a test share: the project, the model, and the application to look at.

use elenchos_agents::{Endpoint, Model, ReadOnlyAgent};
use elenchos_base::{Code, Problem};
use elenchos_contract::{LoadOptions, TestFile};
use elenchos_host::Launcher;
use elenchos_project::{AppUrl, Project};
use elenchos_verifier::{Rehearsal, TestInput, TestOptions, Verifier, redactor_for};
use tokio_util::sync::CancellationToken;

use crate::{Dialogue, Resolution, resolve};

#[derive(Clone, Copy)]
pub struct Authoring<'a> {
    pub launcher: &'a Launcher,
    pub cancel: &'a CancellationToken,
    pub project: &'a Project,
    /// The address of an application that is running already.
    pub url: Option<&'a AppUrl>,
    pub variables: &'a LoadOptions,
    /// Shows a line of progress.
    pub progress: &'a (dyn Fn(&str) + Sync),
    pub warn: &'a (dyn Fn(&str) + Sync),
}

impl Authoring<'_> {
    /// Has the model propose readings for the clauses of `test` that have none.
    pub async fn resolve(self, test: &TestFile) -> Result<Resolution, Problem> {
        let (model, verifier) = (configured_model(self.launcher, self.project)?, self.verifier());
        verifier.require_browser(test)?;
        let setup = self.setup_test().filter(|setup| setup.file().is_none_or(|setup| setup.sources != test.sources));
        let redactor = redactor_for(setup.iter().filter_map(TestInput::file).chain([test]), self.project);
        let opening =
            Rehearsal::open(&verifier, self.project, Some(test), setup.as_ref(), redactor.clone(), self.cancel);
        let mut rehearsal = opening.await?;
        let progress = |line: &str| (self.progress)(&redactor.scrub(line));
        let dialogue = Dialogue { model: &*model, redactor: &redactor, progress: &progress };
        let resolution = resolve::walk(dialogue, test, &mut rehearsal).await;
        rehearsal.close().await;
        Ok(resolution)
    }

    pub(crate) fn verifier(self) -> Verifier {
        Verifier::builtin(self.launcher, TestOptions { url: self.url.cloned(), ..(&self.project.settings).into() })
    }

    pub(crate) fn setup_test(self) -> Option<TestInput> {
        let path = self.project.settings.verification.setup_test.as_ref()?;
        Some(TestInput::load(&self.project.root.join(path), self.variables))
    }
}

/// The endpoint if one is configured, else the agent.
pub fn configured_model(launcher: &Launcher, project: &Project) -> Result<Box<dyn Model>, Problem> {
    let settings = &project.settings;
    if let Some(model) = &settings.model {
        let timeout = settings.verification.authoring_timeout;
        return Ok(Box::new(Endpoint::new(&model.url, &model.name, model.key_env.as_deref(), timeout)?));
    }
    if settings.agent.is_some() {
        return Ok(Box::new(ReadOnlyAgent::find(launcher, project, redactor_for([], project))?));
    }
    let hint = "set `agent`, or `model.url` and `model.name`, in the settings";
    Err(Problem::new(Code::NoModel, "this needs a model, and none is configured", hint))
}
