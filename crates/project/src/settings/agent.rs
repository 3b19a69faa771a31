//! One agent as the settings describe it: a preset, or any command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::schema::{either, map};
use elenchos_base::{Code, Json, Problem};
use serde_json::{Value, json};

use super::MAX_OUTPUT_BYTES;
use super::format::{Format, Milliseconds, Words};
use super::section::Keys;
use crate::{AGENT_PRESETS, AgentKind, AgentPreset, Environment, Settings};

const PRESET_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(5 * 60);

section! {
    /// A preset has no `args`, since they differ from call to call.
    pub struct AgentSettings {
        /// Without `args`, a preset's name chooses that preset. Anything else is a label.
        "provider" free pub provider: String,
        /// A program on the PATH, or a path from the project root.
        "command" free pub command: String,
        /// Its arguments. {{prompt}}, {{promptFile}} and {{cwd}} are filled in.
        "args" free pub args: Option<Vec<String>> as Words,
        /// Added to the arguments.
        "extraArgs" free pub extra_args: Vec<String> as Words,
        /// The limit on one call of the agent.
        "timeoutMs" free pub(crate) timeout: Option<Duration> as Milliseconds,
        /// Ends a run whose agent has spent more US dollars than this.
        "maxCost" free pub max_cost: Option<f64> as Dollars,
        /// Where its process starts, if not in the worktree.
        "launchCwd" free pub launch_cwd: Option<PathBuf>,
        /// Added to its environment.
        "env" free pub env: Environment,
        /// How much of its output is captured.
        "maxOutputBytes" free pub max_output_bytes: usize = MAX_OUTPUT_BYTES,
    }
    not_in_files {
        /// Its key in `agents`, if it was chosen by that.
        pub name: Option<String>,
    }
}

impl AgentSettings {
    /// A command whose only argument is the prompt.
    pub fn new(provider: impl Into<String>, command: impl Into<String>) -> Self {
        let args = Some(vec!["{{prompt}}".into()]);
        Self { provider: provider.into(), command: command.into(), args, ..Self::default() }
    }

    /// The agent that this is, even if the settings give arguments of their own.
    pub fn known(&self) -> Option<AgentPreset> {
        let by_program = Path::new(&self.command).file_stem().and_then(|stem| AgentPreset::named(stem.to_str()?));
        // Settings for agy have long named `gemini` as its provider.
        by_program.filter(|it| it.kind == AgentKind::Agy).or(AgentPreset::named(&self.provider)).or(by_program)
    }

    /// The preset that chooses the arguments.
    pub fn preset(&self) -> Option<AgentPreset> {
        self.known().filter(|_| self.args.is_none())
    }

    /// The limit on one call.
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(if self.preset().is_some() { PRESET_TIMEOUT } else { COMMAND_TIMEOUT })
    }

    /// What is wrong and how to fix it, if the arguments are ones with which the agent can no longer work.
    pub fn outdated(&self) -> Option<String> {
        let (preset, args) = (self.known()?, self.args.as_ref()?);
        let has = |flag: &str| args.iter().chain(&self.extra_args).any(|arg| arg.split('=').next() == Some(flag));
        let (why, instead) = match preset.kind {
            AgentKind::Codex if has("--full-auto") => {
                ("Codex no longer accepts `--full-auto`", "replace that with `--sandbox workspace-write`")
            }
            AgentKind::Gemini if !["--approval-mode", "--yolo", "-y"].into_iter().any(has) => (
                "with these arguments Gemini CLI refuses a new worktree, and cannot edit files",
                "add `--skip-trust --approval-mode yolo`",
            ),
            _ => return None,
        };
        Some(format!("{why}: set \"agent\": \"{}\" in the settings, or in `agent.args` {instead}", preset.name))
    }
}

impl From<AgentPreset> for AgentSettings {
    fn from(preset: AgentPreset) -> Self {
        Self { args: None, ..Self::new(preset.name, preset.name) }
    }
}

impl Settings {
    /// An entry of `agents`, else a preset. Choosing another agent does not lift `agent.maxCost`.
    pub fn agent_named(&self, name: &str) -> Result<AgentSettings, Problem> {
        let entry = self.agents.get(name).map(|entry| AgentSettings { name: Some(name.into()), ..entry.clone() });
        let found = entry.or_else(|| AgentPreset::named(name).map(Into::into));
        let agent = found.ok_or_else(|| {
            let presets = AGENT_PRESETS.iter().map(|it| it.name).filter(|it| !self.agents.contains_key(*it));
            let names: Vec<&str> = self.agents.keys().map(String::as_str).chain(presets).collect();
            let hint = format!("choose one of {}, or add it to `agents` in the settings", names.join(", "));
            Problem::new(Code::AgentUnknown, format!("there is no agent named `{name}`"), hint)
        })?;
        Ok(AgentSettings { max_cost: agent.max_cost.or(self.agent.as_ref().and_then(|it| it.max_cost)), ..agent })
    }
}

struct Dollars;

format_of! {
    f64 as Dollars,
    schema: json!({ "type": ["number", "string"], "exclusiveMinimum": 0, "pattern": r"^\s*[0-9.]+\s*$" }),
    read: |json| {
        let amount = json.scalar().ok().and_then(|text| text.trim().parse::<f64>().ok());
        amount.filter(|it| it.is_finite() && *it > 0.0).ok_or_else(|| json.must_be("a number of US dollars above 0"))
    },
    write: |it| json!(it),
}

/// The format of `agent` and of `agents`.
pub(super) struct Agents;

impl Format<Option<AgentSettings>> for Agents {
    fn read(json: &Json) -> Result<Option<AgentSettings>, Problem> {
        agent_over(None, json).map(Some)
    }

    fn lay_over(to: &mut Option<AgentSettings>, json: &Json) -> Result<(), Problem> {
        agent_over(to.take(), json).map(|agent| *to = Some(agent))
    }

    fn schema() -> Value {
        either(json!({ "enum": AGENT_PRESETS.map(|preset| preset.name) }), json!({ "$ref": "#/definitions/agent" }))
    }

    fn write(agent: &Option<AgentSettings>) -> Value {
        Keys::write(agent)
    }
}

impl Format<BTreeMap<String, AgentSettings>> for Agents {
    fn read(json: &Json) -> Result<BTreeMap<String, AgentSettings>, Problem> {
        let mut agents = BTreeMap::new();
        Self::lay_over(&mut agents, json).map(|()| agents)
    }

    /// An entry with a preset's name starts from that preset.
    fn lay_over(to: &mut BTreeMap<String, AgentSettings>, json: &Json) -> Result<(), Problem> {
        for (name, value) in json.members()? {
            let earlier = to.remove(&name).or_else(|| AgentPreset::named(&name).map(Into::into));
            to.insert(name, agent_over(earlier, &value)?);
        }
        Ok(())
    }

    fn schema() -> Value {
        map(<Self as Format<Option<AgentSettings>>>::schema())
    }

    fn write(agents: &BTreeMap<String, AgentSettings>) -> Value {
        agents.iter().map(|(name, agent)| (name, Keys::write(agent))).collect()
    }
}

/// A file that names an agent replaces the one before it whole: one agent's arguments mean nothing to another.
fn agent_over(earlier: Option<AgentSettings>, json: &Json) -> Result<AgentSettings, Problem> {
    let presets = AGENT_PRESETS.map(|preset| preset.name).join(", ");
    let hint = format!("name a preset ({presets}), or a program, as in {{\"command\": \"my-agent\"}}");
    if let Ok(name) = json.get::<String>("text") {
        let preset = AgentPreset::named(name.trim());
        return preset.map(Into::into).ok_or_else(|| json.problem(format!("`{name}` is no agent's preset"), hint));
    }
    let names_one = json.members()?.iter().any(|(key, _)| key == "command" || key == "provider");
    let mut agent = earlier.filter(|_| !names_one).unwrap_or_default();
    Keys::lay_over(&mut agent, json)?;
    match AgentPreset::named(&agent.provider) {
        Some(preset) if agent.command.is_empty() => agent.command = preset.name.into(),
        Some(_) => {}
        None if agent.command.is_empty() => return Err(json.problem(format!("`{}` has no `command`", json.name), hint)),
        None => agent.args = agent.args.or_else(|| Some(vec!["{{prompt}}".into()])),
    }
    if agent.provider.is_empty() {
        agent.provider.clone_from(&agent.command);
    }
    Ok(agent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outdated(provider: &str, command: &str, args: &str) -> Option<String> {
        let args = Some(args.split(' ').map(Into::into).collect());
        AgentSettings { args, ..AgentSettings::new(provider, command) }.outdated()
    }

    #[test]
    fn only_arguments_that_no_longer_work_are_outdated() {
        assert!(outdated("codex", "codex", "exec --full-auto {{prompt}}").unwrap().contains("workspace-write"));
        assert!(outdated("mine", "/bin/gemini", "-p {{prompt}}").unwrap().contains("--skip-trust"));
        assert_eq!(outdated("codex", "codex", "exec --sandbox workspace-write {{prompt}}"), None);
        assert_eq!(outdated("gemini", "gemini", "--skip-trust --approval-mode=yolo"), None);
        assert_eq!(outdated("gemini", "agy", "--print {{prompt}} --mode accept-edits"), None);
        assert!(AGENT_PRESETS.into_iter().all(|preset| AgentSettings::from(preset).outdated().is_none()));
    }
}
