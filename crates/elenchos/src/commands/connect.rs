//! `elenchos connect`: registers the MCP server with a coding agent, and gives the agent a skill.

use std::path::PathBuf;

use elenchos_agents::connect::{self, Client, Connection, Edit};
use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};
use elenchos_project::Project;
use elenchos_report::style::{plain, short_path};
use elenchos_runner::Gate;
use serde_json::{Value, json};

use super::approve::Proposal;
use super::init::Need;
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    client: Client,
    /// Approve this task, and verify it whenever the agent wants to finish
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// With no task, run `check` whenever the agent wants to finish
    #[arg(long)]
    hook: bool,
    /// Remove the server, the skill and the hook
    #[arg(long, conflicts_with_all = ["task", "hook"])]
    remove: bool,
    /// Has no effect: naming a task approves it
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let Args { client, remove, .. } = args;
    let has_hook = args.hook || args.task.is_some();
    if has_hook && !client.can_have_stop_hook() {
        let hint = "leave it out, and approve a task with `elenchos approve`";
        return Err(Problem::new(Code::Usage, "--task and --hook add a Stop hook, and this agent has none", hint));
    }
    let project =
        if has_hook { context.set_up_project(None, Need::Application).await? } else { context.project(None)? };
    let start = context.start_folder();
    // Where the settings are, since `repository` may put the project's root elsewhere.
    let folder = Project::root_from(&start.canonical().unwrap_or(start));
    let connection = match (remove, has_hook) {
        (true, _) => Connection::Remove,
        (false, true) => Connection::AddWithStopHook,
        (false, false) => Connection::Add,
    };
    // Everything that can be refused is refused before anything is written.
    let edits = connect::plan(client, connection, &folder, &project.settings)?;
    let (mut approval, mut lines) = (Value::Null, Vec::new());
    if let Some(task) = args.task.map(|task| context.path(&task)) {
        let proposal = Proposal::of(context, &project, &task).await?;
        approval = proposal.grant()?;
        let task = elenchos_base::paths::resolve(&task).unwrap_or(task);
        Gate::at(&folder)?.set_task(&project, Some(&task), &context.launcher).await?;
        lines
            .push(proposal.text() + "\n\nThis task is approved, and is verified whenever the agent wants to finish.\n");
    } else if has_hook {
        Gate::at(&folder)?.set_task(&project, None, &context.launcher).await?;
        lines.push(
            "The agent's change is checked whenever it wants to finish, and what it broke goes back to it.\n".into(),
        );
    }
    edits.iter().try_for_each(Edit::apply)?;
    if remove && !connect::has_stop_hook(&folder) {
        Gate::at(&folder)?.remove()?;
    }

    let next_steps = if remove { Vec::new() } else { next_steps(client, has_hook, &project) };
    let file =
        |edit: &Edit| json!({ "what": edit.what, "path": edit.path.to_string_lossy(), "change": edit.change.word() });
    let document = json!({
        "client": client,
        "files": edits.iter().map(file).collect::<Vec<_>>(),
        "approval": approval,
        "allowVerify": project.settings.mcp.allow_verify,
        "nextSteps": next_steps,
    });
    lines.extend(edits.iter().map(|edit| {
        format!("{:11}{} ({})", edit.what, plain(short_path(&edit.path, &context.cwd).display()), edit.change.word())
    }));
    lines.extend(next_steps.iter().map(|step| format!("\n{step}")));
    context.console.result(&document, || lines.join("\n"));
    Ok(Exit::Success)
}

fn next_steps(client: Client, has_hook: bool, project: &Project) -> Vec<&'static str> {
    let consent = "The agent can only read until you consent. To let it start your application and verify tasks, add\n\
                   \"mcp\": { \"allowVerify\": true } to .elenchos/config.json.";
    let trust = (has_hook && client == Client::Codex)
        .then_some("Codex runs the hook once you trust the project, and the hook with /hooks.");
    [client.first_start()]
        .into_iter()
        .chain(trust)
        .chain((!project.settings.mcp.allow_verify).then_some(consent))
        .collect()
}
