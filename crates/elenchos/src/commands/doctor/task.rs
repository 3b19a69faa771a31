//! Whether a task's contract could ever be proved, by the verifier that would get it.

use std::path::Path;

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::Task;
use elenchos_project::Project;
use elenchos_runner::Sealed;
use elenchos_verifier::{Needs, Verifier, redactor_for};
use serde_json::json;

use super::finding::{Finding, located};
use crate::context::Context;
use crate::running::seal;

pub struct Examined {
    pub finding: Finding,
    pub uses_kane: bool,
    pub needs: Option<Needs>,
}

pub fn examine(context: &Context, project: &Project, task: Option<&Path>) -> Examined {
    let alone = |finding| Examined { finding, uses_kane: false, needs: None };
    let Some(path) = task.map(|task| context.path(task)) else {
        let details = json!({ "status": "not_checked", "path": null, "testFile": null, "task": null, "missing": [] });
        return alone(Finding::new("task", "none named; `elenchos doctor TASK` checks one", Vec::new(), details));
    };
    match seal(context, &path, project) {
        Ok(sealed) => contract(context, project, &path, &sealed),
        Err(problem) => alone(unsealed(project, &path, problem)),
    }
}

fn unsealed(project: &Project, path: &Path, mut problem: Problem) -> Finding {
    let task = Task::load(path).ok();
    let lacks_test = task.is_some() && matches!(problem.code, Code::NoTestFile | Code::FileNotFound);
    if lacks_test && problem.code == Code::NoTestFile {
        problem.hint += "; `elenchos author` writes a test";
    }
    let status = match (lacks_test, path.exists()) {
        (true, _) => "needs_setup",
        (false, true) => "invalid",
        (false, false) => "missing",
    };
    let details = json!({
        "status": status,
        "error": located(&problem),
        "path": path.to_string_lossy(),
        "testFile": task.as_ref().and_then(Task::test_file),
        "task": redactor_for([], project).scrub_fields(&task).ok(),
        "missing": Vec::from_iter(lacks_test.then_some("verification.testFile")),
    });
    Finding::new("task", "", vec![problem], details)
}

fn contract(context: &Context, project: &Project, path: &Path, sealed: &Sealed) -> Examined {
    let (contract, task, test) = (sealed.contract(), sealed.task(), sealed.test());
    let tests = || sealed.tests();
    let (mut problems, verifier) = match sealed.verifier(&context.launcher) {
        Ok(verifier) => (tests().flat_map(|test| verifier.obstacles(test)).collect(), verifier),
        Err(refusal) => (vec![refusal], Verifier::builtin(&context.launcher, (&project.settings).into())),
    };
    let uncovered = contract.uncovered_by(|test| verifier.checking_steps(test));
    problems.extend(uncovered.iter().map(|criterion| {
        let hint = format!("name it in a step that verifies something, as in `## Save a note ({})`", criterion.id);
        Problem::new(Code::CriterionUncovered, format!("no required step checks {}", criterion.id), hint)
            .at(Place::file(&test.path))
    }));
    problems.extend(sealed.check_logic(&context.cancel).map_or_else(Some, |finding| finding?.impossibility()));
    let unread = test.steps.iter().flat_map(|step| &step.clauses).filter(|clause| clause.problem().is_some());
    let details = json!({
        "path": path.to_string_lossy(),
        "testFile": test.path.to_string_lossy(),
        "task": redactor_for(tests(), project).scrub_fields(task).ok(),
        "missing": [],
        "unreadClauses": unread.map(|clause| json!({ "text": clause.text, "line": clause.place.line })).collect::<Vec<_>>(),
        "uncoveredCriteria": uncovered.iter().map(|criterion| &criterion.id).collect::<Vec<_>>(),
    });
    let judge = if !verifier.is_builtin() { ", to be judged by Kane" } else { "" };
    Examined {
        finding: Finding::new("task", format!("{}: {}{judge}", task.id, task.title), problems, details),
        uses_kane: !verifier.is_builtin(),
        needs: Some(tests().map(|test| verifier.needs(test)).fold(Needs::default(), Needs::and)),
    }
}
