//! One criterion of a task, by its own steps and in a browser of its own.

use elenchos_base::{Code, Problem};
use elenchos_contract::{Contract, TestFile};
use elenchos_evidence::{Authority, SessionEvent, Status, judge_criterion_run, storage_problem};
use elenchos_project::Project;
use tokio_util::sync::CancellationToken;

use super::{Checked, Live};
use crate::{TestEnvironment, TestInput, TestOptions, TestSet, Verifier};

impl Live {
    /// Runs the task's test from its start to the last step that names the criterion, since a step builds on those
    /// before it. `authority` is that of the contract with the settings of `project`.
    pub async fn evaluate(
        &mut self,
        id: &str,
        (contract, setup): (&Contract, Option<&TestFile>),
        authority: Authority,
        project: &Project,
        cancel: &CancellationToken,
    ) -> Result<Checked, Problem> {
        self.require_same_isolation(project)?;
        let criteria = &contract.task.acceptance_criteria;
        let criterion = criteria.iter().find(|it| it.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| {
            let ids: Vec<&str> = criteria.iter().map(|it| it.id.as_str()).collect();
            Problem::new(
                Code::CriterionUnknown,
                format!("the task has no criterion `{id}`"),
                format!("it has {}", ids.join(", ")),
            )
        })?;
        let mut test = contract.test.clone();
        let last = test.steps.iter().rposition(|step| step.names(&criterion.id)).ok_or_else(|| {
            let hint = "name it in the heading of the step that checks it";
            Problem::new(Code::CriterionUncovered, format!("no step of the task's test names {}", criterion.id), hint)
        })?;
        test.steps.truncate(last + 1);

        let mut notes = Vec::new();
        let is_users = self.is_configured && self.project.settings.application == project.settings.application;
        let authority = if authority == Authority::User && self.has_target() && !is_users {
            notes.push("the target is not the application that the user approved".to_owned());
            Authority::Agent
        } else {
            authority
        };
        self.defects();
        self.notice_repair()?;
        let artifacts = self.next_folder("criterion");
        let started = self.record(SessionEvent::CriterionStarted { id: criterion.id.clone(), authority })?;
        let setup = setup.cloned().map(TestInput::Read);
        let mut options = TestOptions::from(&project.settings);
        options.application.reset.take_if(|_| !self.is_configured);
        options.application.url = self.application().and_then(|it| it.url()).cloned();
        let own = self.session.env.clone();
        let env = TestEnvironment {
            verifier: Verifier::builtin(&own.verifier.launcher, options),
            folder: project.root.clone(),
            artifacts,
            cancel: cancel.clone(),
            bounds: own.bounds.filter(|_| authority == Authority::Agent),
            ..own
        };
        let (tests, criteria) = (&[TestInput::Read(test)], std::slice::from_ref(criterion));
        env.verify(TestSet { setup: setup.as_ref(), tests, criteria }).await;
        self.record(SessionEvent::CriterionEnded)?;

        let entries = self.journal().entries().map_err(|error| storage_problem(self.journal().folder(), error))?;
        let findings = judge_criterion_run(&entries[started.seq - 1..]);
        let result = findings.first().map_or(Status::Inconclusive, |own| own.result);
        self.note_result(result);
        Ok(Checked { result, authority, findings, notes })
    }
}
