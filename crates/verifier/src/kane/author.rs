//! Kane as the writer of a task's test.

use elenchos_base::Problem;
use elenchos_contract::Task;
use elenchos_host::Launcher;
use elenchos_kane::{Generated, Generation, Kane};
use elenchos_project::{AppUrl, Project, VerifierKind};

use super::find_kane;
use crate::redactor_for;

pub struct KaneAuthor<'a> {
    kane: Kane,
    project: &'a Project,
}

impl<'a> KaneAuthor<'a> {
    pub fn is_demanded(project: &Project) -> bool {
        project.settings.verification.verifier == VerifierKind::Kane
    }

    /// Kane, if it is the one to write.
    pub fn choose(launcher: &Launcher, project: &'a Project) -> Result<Option<Self>, Problem> {
        let settings = &project.settings;
        let find = || find_kane(launcher, project, &project.root).map(|kane| Self { kane, project });
        match settings.verification.verifier {
            VerifierKind::Kane => find().map(Some),
            VerifierKind::Auto if settings.agent.is_none() && settings.model.is_none() => Ok(find().ok()),
            VerifierKind::Auto | VerifierKind::Builtin => Ok(None),
        }
    }

    /// With an earlier `request`, the `remark` answers Kane's question.
    pub async fn ask(&self, task: &Task, remark: Option<&str>, request: Option<&str>) -> Result<Generated, Problem> {
        let Self { kane, project } = self;
        let (settings, redactor) = (&project.settings.verification, redactor_for([], project));
        let url = project.settings.application.url.as_ref().filter(|url| !url.wants_free_port());
        let objective = Generation::objective(task, url.map(AppUrl::as_str));
        let words = match (remark, request) {
            (Some(answer), Some(_)) => answer.to_owned(),
            (Some(remark), None) => format!("{objective}\n{remark}"),
            (None, _) => objective,
        };
        let generation =
            Generation { kane, timeout: settings.authoring_timeout, max_output_bytes: settings.max_output_bytes };
        let generated = generation.ask(&redactor.scrub(&words), request).await;
        generated.map_err(|problem| Problem { message: redactor.scrub(&problem.message), ..problem })
    }
}
