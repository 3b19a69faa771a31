//! `elenchos init`: writes the local settings from what the project's files show. It never guesses.

use std::path::Path;

use clap::builder::PossibleValuesParser;
use elenchos_base::{Code, Place, Problem};
use elenchos_evidence::interrupted;
use elenchos_host::git::Git;
use elenchos_project::{
    AGENT_PRESETS, AgentPreset, AppUrl, Candidate, CommandLine, Detection, Setup, TASK_SCHEMA, exclude_from_git,
};
use elenchos_report::style::{STRONG, UNSURE, paint, plain, short_path};
use serde_json::Value;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Replace existing settings; the old file is kept as config.json.bak
    #[arg(long)]
    force: bool,
    /// The command that starts the application, run without a shell
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// Where the application answers
    #[arg(long)]
    url: Option<String>,
    /// The coding agent to use
    #[arg(long, value_parser = PossibleValuesParser::new(AGENT_PRESETS.map(|agent| agent.name)))]
    agent: Option<String>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let mut setup = Setup::begin(&context.start_folder())?;
    if setup.config_path().exists() && !args.force {
        let hint = "edit the file, or add `--force` to overwrite it";
        return Err(
            Problem::new(Code::ConfigExists, "there are settings already", hint).at(Place::file(setup.config_path()))
        );
    }
    let allow_remote = setup.team.application.allow_remote_url;
    setup.start = args.start.as_deref().map(CommandLine::parse).transpose()?;
    setup.url = args.url.map(|url| AppUrl::parse(&url, allow_remote)).transpose()?;
    setup.agent = args.agent.as_deref().and_then(AgentPreset::named);

    let detection = Detection::of(&setup.root, &own_name());
    if setup.url.as_ref().or(setup.team.application.url.as_ref()).is_none_or(AppUrl::wants_free_port) {
        setup.start = setup.start.take().map(|start| detection.with_free_port(start));
    }
    fill_in(&mut setup, &detection, &detection.starts(), Need::Agent, context).await?;
    let (mut document, in_git) = write(&setup, &detection, context).await?;
    document["configPath"] = setup.config_path().to_string_lossy().into();
    context.console.result(&document, || summary(&setup, &detection, &document, in_git, &context.cwd));
    Ok(Exit::Success)
}

/// What a command has to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Application,
    /// And the application too.
    Agent,
}

impl Need {
    pub fn of_run(named_agent: Option<&str>) -> Self {
        if named_agent.is_some() { Self::Application } else { Self::Agent }
    }
}

/// Does what `init` does, for a command that has found no settings. It writes nothing while a choice is open.
pub async fn on_first_use(need: Need, context: &Context) -> Result<(), Problem> {
    let mut setup = Setup::begin(&context.start_folder())?;
    let detection = Detection::of(&setup.root, &own_name());
    let starts = detection.starts_from_source();
    fill_in(&mut setup, &detection, &starts, need, context).await?;
    let urls = detection.urls(setup.start.as_ref());
    let open = match (&setup.start, &setup.url) {
        (None, _) if !starts.is_empty() => Some(("--start", "which command starts the application", starts)),
        (Some(_), None) if !urls.is_empty() => Some(("--url", "where the application answers", urls)),
        _ => None,
    };
    if let Some((flag, what, candidates)) = open {
        let choices: Vec<String> =
            candidates.iter().map(|it| format!("`elenchos init {flag} \"{}\"`", it.value)).collect();
        let message = format!("the project has no settings, and its files do not show {what}");
        return Err(Problem::new(Code::ConfigIncomplete, message, format!("run {}", choices.join(" or "))));
    }
    // Settings that say nothing would only stand in the way of `init`.
    if setup.start.is_none() && (need == Need::Application || setup.agent.is_none()) {
        return Ok(());
    }
    let (document, _) = write(&setup, &detection, context).await?;
    context.console.progress(&settings_lines(&setup, &detection, &document, &context.cwd).join("\n"));
    Ok(())
}

/// Takes what the project leaves no choice about, and asks for the rest.
async fn fill_in(
    setup: &mut Setup,
    detection: &Detection,
    starts: &[Candidate],
    need: Need,
    context: &Context,
) -> Result<(), Problem> {
    if setup.missing().contains(&"application.start") {
        let chosen = choose("Which command starts the application?", starts, context).await;
        setup.start = chosen.as_deref().map(CommandLine::parse).transpose()?;
    }
    let urls = detection.urls(setup.start.as_ref().or(setup.team.application.start.as_ref()));
    if setup.missing().contains(&"application.url") {
        let chosen = choose("Where does it answer?", &urls, context).await;
        setup.url = chosen.map(|url| AppUrl::parse(&url, setup.team.application.allow_remote_url)).transpose()?;
    }
    let agents = installed_agents();
    if setup.missing().contains(&"agent") && (need == Need::Agent || agents.len() == 1) {
        let chosen = choose("Which coding agent should do the work?", &agents, context).await;
        setup.agent = chosen.as_deref().and_then(AgentPreset::named);
    }
    if context.cancel.is_cancelled() { Err(interrupted()) } else { Ok(()) }
}

/// Returns the settings, and whether the project is in git.
async fn write(setup: &Setup, detection: &Detection, context: &Context) -> Result<(Value, bool), Problem> {
    let git = Git::new(&context.launcher, &setup.root);
    let excludes = exclude_from_git(&git).await?;
    let files = git.call(["ls-files", "--cached", "--others", "--exclude-standard", "-z"]).paths().await;
    let document = setup.document(detection, excludes, &files.unwrap_or_default());
    if let Some(backup) = setup.write(&document)? {
        context
            .console
            .progress(&format!("The old settings are in {}", plain(short_path(&backup, &context.cwd).display())));
    }
    Ok((document, !excludes.is_empty()))
}

/// How a start command can call this program.
fn own_name() -> String {
    elenchos_host::own_command().map_or_else(|_| "elenchos".to_owned(), |it| it.to_string_lossy().into_owned())
}

fn installed_agents() -> Vec<Candidate> {
    let installed = AGENT_PRESETS.iter().filter(|agent| agent.is_installed());
    installed.map(|agent| Candidate { value: agent.name.into(), source: "on the PATH".into() }).collect()
}

/// The only candidate, or the one that a person at the terminal picks.
async fn choose(question: &str, candidates: &[Candidate], context: &Context) -> Option<String> {
    if candidates.len() < 2 || !context.can_ask() || context.cancel.is_cancelled() {
        return candidates.first().filter(|_| candidates.len() == 1).map(|only| only.value.clone());
    }
    context.console.progress(&paint(STRONG, question));
    for (index, Candidate { value, source }) in candidates.iter().enumerate() {
        context.console.progress(&plain(format!("  {}. {value}  ({source})", index + 1)));
    }
    loop {
        context
            .console
            .progress(&format!("Type a number from 1 to {}, or just Enter to decide later:", candidates.len()));
        let answer = context.answer().await?;
        if answer.trim().is_empty() {
            return None;
        }
        if let Some(chosen) =
            answer.trim().parse::<usize>().ok().and_then(|number| candidates.get(number.checked_sub(1)?))
        {
            return Some(chosen.value.clone());
        }
    }
}

fn settings_lines(setup: &Setup, detection: &Detection, document: &Value, cwd: &Path) -> Vec<String> {
    let team = &setup.team;
    let start = setup.start.as_ref().or(team.application.start.as_ref());
    let url = setup.url.as_ref().or(team.application.url.as_ref());
    let agent = match setup.agent {
        Some(agent) if !agent.is_installed() => Some(format!("{} (not on the PATH yet)", agent.name)),
        Some(agent) => Some(agent.name.to_owned()),
        None => team.agent.as_ref().map(|agent| agent.command.clone()),
    };
    let rows = [
        ("start", start.map(ToString::to_string), detection.starts()),
        ("url", url.map(ToString::to_string), detection.urls(start)),
        ("agent", agent, installed_agents()),
    ];
    let mut lines = vec![
        format!("Wrote {}", plain(short_path(&setup.config_path(), cwd).display())),
        format!("  project  {}", detection.project_type),
    ];
    for (flag, value, candidates) in rows {
        let open = if candidates.is_empty() { "not set: none was found" } else { "not set: choose one" };
        lines.push(format!("  {flag:7}  {}", value.as_ref().map_or_else(|| paint(UNSURE, open), plain)));
        let offer =
            |Candidate { value, source }: &Candidate| plain(format!("             --{flag} \"{value}\"  ({source})"));
        lines.extend(candidates.iter().filter(|_| value.is_none()).map(offer));
    }
    lines.extend(worktree_summary(document));
    lines
}

fn summary(setup: &Setup, detection: &Detection, document: &Value, in_git: bool, cwd: &Path) -> String {
    let start = setup.start.as_ref().or(setup.team.application.start.as_ref());
    let url = setup.url.as_ref().or(setup.team.application.url.as_ref());
    let mut lines = settings_lines(setup, detection, document, cwd);
    if !setup.missing().is_empty() {
        let keys = setup.missing().join(", ");
        lines.push(format!("Still to set: {keys}. Edit the file, or run `elenchos init --force` with the flags."));
    }
    if let Some(first) =
        detection.starts().first().filter(|_| start.is_none() && url.is_none() && !detection.urls(None).is_empty())
    {
        lines.push(plain(format!(
            "The URL follows from the command, as in: elenchos init --force --start \"{}\"",
            first.value
        )));
    }
    if !in_git {
        lines.push(
            "This is not a git repository, or git is missing: `test` works, but `run` and `verify` need one.".into(),
        );
    }
    lines.push(format!("For help from your editor, begin a task with \"$schema\": \"./{TASK_SCHEMA}\"."));
    lines.push(
        "Next: `elenchos check` finds what a change broke, and `elenchos run \"A sentence\"` has one made.".into(),
    );
    lines.join("\n")
}

/// What will happen in a worktree, and what will not.
fn worktree_summary(document: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, when) in [("setup", "when dependencies change"), ("prepare", "before each attempt")] {
        let commands = document["workspace"][key].as_array().into_iter().flatten().filter_map(Value::as_str);
        lines.extend(commands.map(|command| plain(format!("  {key:7}  {command}  (in the worktree, {when})"))));
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let carried: Vec<String> = document["workspace"]["carry"].as_array().into_iter().flatten().map(text).collect();
    if !carried.is_empty() {
        lines.push(plain(format!("  carry    {}  (ignored files, copied into the worktree)", carried.join(" "))));
    }
    for (name, value) in document["application"]["env"].as_object().into_iter().flatten() {
        lines.push(plain(format!("  env      {name}={}", text(value))));
    }
    lines.push(String::new());
    if let Some(withheld) = document["detected"]["withheldMigration"].as_object() {
        let [command, reason] = ["command", "reason"].map(|key| text(&withheld[key]));
        lines.push(paint(UNSURE, plain(format!("`{command}` is not in `workspace.prepare`: {reason}."))));
        lines.push(
            "The agent and the tests may reach your own database too. To give them a copy, read its address from \
             DATABASE_URL, set that in an ignored .env file, and run `elenchos init --force`."
                .into(),
        );
    }
    lines
}
