//! An agent that is a program: a preset, or any command called as the settings say.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Redactor, Usage, interrupted};
use elenchos_host::{Command, LaunchError, Locked, Outcome};
use elenchos_project::{AgentKind, AgentSettings, IsolationMode, Project};
use tokio::sync::mpsc;

use crate::delivery::{CWD, deliver, fill};
use crate::failure::FailureKind;
use crate::listener::{Listener, scrubbed_line};
use crate::presets::{self, Access, PresetOptions};
use crate::transcript::Transcript;
use crate::{Agent, Assignment, Conversation, Work, codex_log};

/// How much of the agent's own words a problem quotes, in characters.
const QUOTED: usize = 300;
const CLAUDE_RETRIES: &str = "CLAUDE_CODE_MAX_RETRIES";

pub struct CommandAgent {
    program: PathBuf,
    pub(crate) settings: AgentSettings,
    pub(crate) access: Access,
    pub(crate) timeout: Duration,
}

impl CommandAgent {
    /// The agent called `name`, or else the project's own.
    pub fn configured(project: &Project, name: Option<&str>) -> Result<Self, Problem> {
        let settings = match name {
            Some(name) => project.settings.agent_named(name)?,
            None => project.settings.required_agent()?.clone(),
        };
        Self::find(settings, project)
    }

    /// Finds the program now, so that a missing one is reported before a run begins.
    pub fn find(settings: AgentSettings, project: &Project) -> Result<Self, Problem> {
        let is_in_image = project.settings.isolation.mode == IsolationMode::Container
            && (settings.command.starts_with('/') || !settings.command.contains('/'));
        let path = settings.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let program = match is_in_image {
            true => settings.command.clone().into(),
            false => which::which_in(&settings.command, path, &project.root).map_err(|_| not_found(&settings, ""))?,
        };
        Ok(Self { program, access: Access::Edit, timeout: settings.timeout(), settings })
    }

    fn command(&self, assignment: &Assignment<'_>) -> std::io::Result<Command> {
        let Self { settings, access, timeout, .. } = self;
        let folder = assignment.folder;
        let launch_cwd = settings.launch_cwd.as_ref();
        let launch_cwd = launch_cwd.map(|path| fill(&path.to_string_lossy(), &[(CWD, &folder.to_string_lossy())]));
        let mut command = Command::new([&self.program])
            .cwd(launch_cwd.map_or_else(|| folder.to_owned(), |path| folder.join(path)))
            .capture(settings.max_output_bytes)
            .timeout(*timeout)
            .cancel_on(assignment.cancel.clone());
        let args = if let Some(preset) = settings.preset() {
            let resume = assignment.conversation.map(|conversation| conversation.id.as_str());
            let (max_cost, extra) = (settings.max_cost, &settings.extra_args);
            let is_isolated = assignment.launcher.confinement().is_some();
            presets::arguments(
                preset.kind,
                &PresetOptions { access: *access, resume, is_isolated, timeout: *timeout, max_cost, extra },
            )
        } else {
            settings.args.iter().flatten().chain(&settings.extra_args).cloned().collect()
        };
        // Without the stream its retries cannot be seen, and a wrong key takes three minutes to show.
        let is_silent_claude = self.kind() == Some(AgentKind::Claude) && !args.iter().any(|it| it == "stream-json");
        if is_silent_claude && std::env::var_os(CLAUDE_RETRIES).is_none() {
            command = command.env(CLAUDE_RETRIES, "3");
        }
        command = command.envs(&settings.env).envs(self.kind().and_then(|kind| presets::variable(kind, *access)));
        deliver(command, &args, assignment.prompt, folder)
    }

    /// Runs the agent once, and also returns whether it did anything at all.
    async fn call(&self, assignment: &Assignment<'_>) -> Result<(Work, bool), Problem> {
        let not_started = |error: String| {
            Problem::new(
                Code::AgentFailed,
                format!("the agent did not start: {error}"),
                "check `agent` in the settings",
            )
        };
        let listener = Arc::new(Mutex::new(Listener::new(self.kind(), assignment.redactor, assignment.folder)));
        let (sender, mut activity) = mpsc::unbounded_channel();
        let (heard, give_up) = (Arc::clone(&listener), assignment.cancel.child_token());
        let (stop, limit, spent) = (give_up.clone(), self.settings.max_cost, assignment.spent);
        let command = self.command(assignment).map_err(|error| not_started(error.to_string()))?;
        let command = command.cancel_on(give_up).sink(Arc::new(move |stream, bytes| {
            let mut listener = heard.locked();
            listener.hear(stream, bytes).into_iter().for_each(|line| _ = sender.send(line));
            if listener.transcript.hopeless().is_some() || overspent(spent + listener.transcript.usage, limit).is_some()
            {
                stop.cancel();
            }
        }));
        let mut running = std::pin::pin!(assignment.launcher.run(command));
        let finished = loop {
            tokio::select! {
                biased;
                Some(line) = activity.recv() => (assignment.on_activity)(line),
                finished = &mut running => break finished.map_err(|error| match error {
                    LaunchError::NotFound { .. } if assignment.launcher.confinement().is_some() => {
                        not_found(&self.settings, " inside the isolation")
                    }
                    error => not_started(error.to_string()),
                })?,
            }
        };
        // Its last lines can arrive together with its end.
        while let Ok(line) = activity.try_recv() {
            (assignment.on_activity)(line);
        }
        let (outcome, stdout, stderr) = (finished.outcome, finished.stdout.text(), finished.stderr.text());
        let transcript = listener.locked().finish(&stdout, &stderr);

        let earlier = assignment.conversation.map(|it| it.running_totals).unwrap_or_default();
        let usage = transcript.usage + transcript.running_totals.since(earlier);
        let problem = if assignment.cancel.is_cancelled() {
            Some(interrupted())
        } else {
            overspent(spent + usage, limit)
                .or_else(|| self.failure(outcome, &transcript, [&stdout, &stderr], assignment))
        };
        let Transcript { session, running_totals, answer, refused_edit, has_acted, .. } = transcript;
        let codex_session = session.as_deref().filter(|_| self.kind() == Some(AgentKind::Codex));
        let refused_edit = refused_edit.or_else(|| codex_log::refused_edit(&self.settings, codex_session?));
        let can_resume = self.settings.preset().is_some_and(|preset| preset.kind != AgentKind::Agy);
        let work = Work {
            exit_code: outcome.code(),
            stdout,
            stderr,
            usage,
            answer,
            problem,
            refusal: refused_edit.map(|edit| self.refusal(&edit, assignment.redactor)),
            resumed: assignment.conversation.is_some(),
            conversation: session.filter(|_| can_resume).map(|id| Conversation { id, running_totals }),
        };
        Ok((work, has_acted))
    }

    fn failure(
        &self,
        outcome: Outcome,
        transcript: &Transcript,
        output: [&str; 2],
        assignment: &Assignment<'_>,
    ) -> Option<Problem> {
        let [stdout, stderr] = output.map(|text| assignment.redactor.scrub(text));
        let last_line = stdout.lines().chain(stderr.lines()).rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        let (kind, said) = match (outcome, transcript.failure.clone()) {
            (Outcome::Exited(0), None) => return None,
            (Outcome::Cancelled, failure) => {
                transcript.hopeless().or(failure).unwrap_or((FailureKind::Other, String::new()))
            }
            (Outcome::TimedOut, _) if transcript.has_events => (FailureKind::TimedOut, String::new()),
            (Outcome::TimedOut, _) => (FailureKind::TimedOut, last_line.to_owned()),
            // A shell's code for a missing program, as when a wrapper's agent or an agent's Node.js is not there.
            (Outcome::Exited(127), None) => (FailureKind::NotInstalled, last_line.to_owned()),
            (_, Some(failure)) => failure,
            (_, None) => {
                let last_words = stderr.lines().rev().take(10).chain((!transcript.has_events).then_some(last_line));
                let mut named = last_words.map(|line| (FailureKind::of_message(line), line.to_owned()));
                named
                    .find(|(kind, _)| *kind != FailureKind::Other)
                    .unwrap_or((FailureKind::Other, last_line.to_owned()))
            }
        };
        let ending = if outcome.is_success() { "reported an error".to_owned() } else { outcome.to_string() };
        Some(kind.problem(&self.settings, &ending, &scrubbed_line(assignment.redactor, &said, QUOTED)))
    }

    fn refusal(&self, edit: &str, redactor: &Redactor) -> Problem {
        let message =
            format!("the agent's edit was refused, and nothing changed: {}", scrubbed_line(redactor, edit, QUOTED));
        let hint = "allow edits in the agent's own settings; if `agent.args` is set, it must allow them too";
        Problem::new(Code::AgentEditRefused, message, self.settings.outdated().unwrap_or_else(|| hint.into()))
    }
}

#[async_trait]
impl Agent for CommandAgent {
    fn provider(&self) -> &str {
        &self.settings.provider
    }

    fn name(&self) -> Option<&str> {
        self.settings.name.as_deref()
    }

    fn kind(&self) -> Option<AgentKind> {
        self.settings.known().map(|preset| preset.kind)
    }

    fn max_cost(&self) -> Option<f64> {
        self.settings.max_cost
    }

    async fn work(&self, assignment: Assignment<'_>) -> Result<Work, Problem> {
        let (work, has_acted) = self.call(&assignment).await?;
        let is_unexplained = work.problem.as_ref().is_some_and(|problem| problem.code == Code::AgentFailed);
        if !(work.resumed && is_unexplained && !has_acted) {
            return Ok(work);
        }
        // Every prompt stands alone, so a conversation that the agent has lost need not end the run.
        (assignment.on_activity)("the conversation could not be resumed; starting a new one".into());
        Ok(self.call(&Assignment { conversation: None, ..assignment }).await?.0)
    }
}

fn not_found(settings: &AgentSettings, place: &str) -> Problem {
    FailureKind::NotInstalled.problem(
        settings,
        "",
        &format!("`{}` was not found{place}, or is not executable", settings.command),
    )
}

fn overspent(spent: Usage, limit: Option<f64>) -> Option<Problem> {
    let (cost, limit) = spent.cost_usd.zip(limit).filter(|(cost, limit)| cost > limit)?;
    let message = format!("the agent has spent ${cost}, and `agent.maxCost` is ${limit}");
    Some(Problem::new(
        Code::AgentCostExceeded,
        message,
        "raise the limit; `run --continue` resumes from the work so far",
    ))
}
