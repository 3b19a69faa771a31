//! `elenchos doctor`: what is ready, what is not, and what to do about it. It changes nothing.

mod finding;
mod isolation;
mod machine;
mod mcp;
mod project;
mod task;

use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_base::paths::Canonical;
use elenchos_evidence::interrupted;
use elenchos_project::{LOCAL_SETTINGS, Project, Settings, VerifierKind};
use finding::{Finding, status_word};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Also check this task and its test
    task: Option<PathBuf>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Exit with 1 unless verification is ready
    #[arg(long)]
    strict: bool,
}

pub async fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    context.cancel.run_until_cancelled(examine(args, context)).await.unwrap_or_else(|| Err(interrupted()))
}

async fn examine(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let (project, invalid) = match context.project(args.config.as_deref()) {
        Ok(project) => (project, None),
        Err(problem) => (with_defaults(context).ok_or_else(|| problem.clone())?, Some(problem)),
    };
    let contract = task::examine(context, &project, args.task.as_deref());
    let uses_kane = contract.uses_kane || project.settings.verification.verifier == VerifierKind::Kane;
    let needs = contract.needs.or_else(|| project::needs_without_a_page(&project));
    let is_desktop = needs.is_some_and(|needs| needs.desktop);
    let wants_browser = !uses_kane && needs.is_none_or(|needs| needs.browser);
    let desktop = machine::desktop(&project, is_desktop);
    let (isolation, git, browser, kane, mcp) = tokio::join!(
        isolation::examine(&project, is_desktop),
        machine::git(context, &project),
        machine::browser(context, &project, wants_browser),
        machine::kane(context, &project, uses_kane),
        mcp::server(context)
    );
    let settings = project::settings(&project, invalid.as_ref(), needs);
    let agents = project::agents(&project);

    let is_basic_ready = git.is_ready() && invalid.is_none() && !project.sources.is_empty();
    let findings = [&git, &browser, &desktop, &settings, &agents, &isolation, &kane, &mcp, &contract.finding];
    let is_ready = !findings.iter().any(|finding| finding.blocks());
    let next_steps = Finding::next_steps(findings);
    let document = json!({
        "status": status_word(is_basic_ready),
        "basic": { "status": status_word(is_basic_ready) },
        "verification": { "status": status_word(is_ready), "verifier": if uses_kane { "kane" } else { "builtin" } },
        "git": git.details,
        "browser": browser.details,
        "desktop": desktop.details,
        "project": settings.details,
        "agents": agents.details,
        "isolation": isolation.details,
        "kane": kane.details,
        "mcp": mcp.details,
        "task": contract.finding.details,
        "nextSteps": next_steps,
    });
    context.console.result(&document, || {
        let lines = findings.map(Finding::text).join("\n");
        format!("{lines}\n\n{}", if is_ready { "Ready to verify." } else { "Not ready to verify yet." })
    });
    Ok(if args.strict && !is_ready { Exit::Failed } else { Exit::Success })
}

/// Stands in when the settings cannot be read, so that all else is still checked. `None` if there is no such folder.
fn with_defaults(context: &Context) -> Option<Project> {
    let start = context.start_folder();
    let root = Project::root_from(&start.canonical().ok().filter(|start| start.is_dir())?);
    let config_path = root.join(LOCAL_SETTINGS);
    let git_root = root.ancestors().find(|folder| folder.join(".git").exists()).map(Into::into);
    Some(Project { root, git_root, config_path, sources: Vec::new(), settings: Settings::default() })
}
