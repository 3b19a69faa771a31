//! How the files stand when no task is connected: only whether the change broke anything.

use elenchos_base::{Problem, sha256_hex};
use elenchos_evidence::RunState;
use elenchos_host::Launcher;
use elenchos_project::Project;
use elenchos_verifier::redactor_for;
use tokio_util::sync::CancellationToken;

use super::State;
use super::finding::{Finding, Pass, no_result};
use crate::prompt::{self, Setback};
use crate::{Check, Sealed, Watcher, recover_quietly};

/// Of the settings that decide what is run and what counts.
pub(super) fn digest_of(project: &Project) -> String {
    sha256_hex(serde_json::json!(project.settings.covered_by_approval()).to_string())
}

pub(super) async fn examine(
    project: Result<Project, Problem>,
    state: &State,
    base: Option<String>,
    launcher: &Launcher,
    cancel: &CancellationToken,
    watcher: Watcher<'_>,
) -> Finding {
    let is_as_connected = |it: &Project| it.root == state.root && Some(digest_of(it)) == state.settings;
    let Some(project) = project.ok().filter(is_as_connected) else {
        let fact = "Elenchos's settings have changed since the hook was connected.";
        return Finding::Wanting {
            summary: format!("{fact} If you want that change, run `elenchos connect claude --hook`."),
            account: format!("{fact} If you made that change, undo it. If not, leave it and tell the user."),
        };
    };
    check(&project, base, state.last_pass.as_ref(), launcher, cancel, watcher).await.unwrap_or_else(|problem| {
        no_result(&problem.code, &redactor_for([], &project).scrub(&problem.message), &problem.hint)
    })
}

async fn check(
    project: &Project,
    base: Option<String>,
    last_pass: Option<&Pass>,
    launcher: &Launcher,
    cancel: &CancellationToken,
    watcher: Watcher<'_>,
) -> Result<Finding, Problem> {
    recover_quietly(launcher, project).await;
    let tree = Sealed::without_task(project)?.checkout(launcher).await?.whole_tree().await?;
    if let Some(pass) = last_pass.filter(|pass| Some(&pass.tree) == tree.as_ref()) {
        let summary = format!("The files are unchanged since run {} found nothing broken.", pass.run);
        return Ok(Finding::Passed { summary, pass: Some(pass.clone()) });
    }
    let record = Check { base, ..Check::default() }.run(project, launcher, cancel, watcher).await?;
    let ending = record.events.last().map(|last| last.detail.as_str()).unwrap_or_default();
    let summary = format!("Found: {ending} (run {}).", record.id);
    Ok(match (record.status, &record.error) {
        (RunState::Checked, _) => {
            let (run, terms) = (record.id.to_string(), digest_of(project));
            Finding::Passed {
                summary,
                pass: record.snapshot.as_ref().map(|it| Pass { run, tree: it.tree.clone(), terms }),
            }
        }
        (_, Some(error)) => no_result(&error.code, &error.message, &error.hint),
        (_, None) => {
            let failure = Setback::last_of(&record, "").map(|it| prompt::failure(&it)).unwrap_or_default();
            let account = format!("Elenchos ran the project with and without your change.\n\n{failure}");
            Finding::Wanting { summary, account }
        }
    })
}
