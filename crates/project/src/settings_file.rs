//! Lays settings files over the defaults, key by key. A key that is null counts as left out.

mod agents;
mod isolation;
mod mcp;
mod schema;
mod services;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_contract::{Json, Place, Problem, text};

use self::agents::AGENT;
use self::mcp::MCP;
pub use self::schema::settings_schema;
use crate::{AppUrl, CommandLine, Environment, Globs, ModelSettings, SHARE_DATABASE, Settings, VerifierKind};

pub(crate) const FORMAT_VERSION: u64 = 1;
const MOST_REPAIRS: u32 = 10;

/// One key of a section, and how its value is stored.
type Key<T> = (&'static str, fn(&mut T, &Json) -> Result<(), Problem>);

const TOP: &[Key<Layers>] = &[
    ("$schema", |_, _| Ok(())),
    ("detected", |_, _| Ok(())),
    ("formatVersion", |_, value| format_version(value)),
    ("repository", |to, value| set(&mut to.settings.repository, Some(value.text()?.into()))),
    ("agent", |to, value| {
        let agent = agents::read(to.settings.agent.take(), value)?;
        set(&mut to.settings.agent, Some(agent))
    }),
    ("agents", |to, value| agents::read_named(&mut to.settings.agents, value)),
    ("model", |to, value| set(&mut to.settings.model, Some(model(value)?))),
    ("application", |to, value| section(to, value, APPLICATION)),
    ("verification", |to, value| section(&mut to.settings.verification, value, VERIFICATION)),
    ("workspace", |to, value| section(&mut to.settings.workspace, value, WORKSPACE)),
    ("isolation", |to, value| isolation::read(&mut to.settings.isolation, value)),
    ("mcp", |to, value| section(&mut to.settings.mcp, value, MCP)),
];

const APPLICATION: &[Key<Layers>] = &[
    ("start", |to, value| set(&mut to.settings.application.start, Some(command_line(value)?))),
    ("reset", |to, value| set(&mut to.settings.application.reset, Some(command_line(value)?))),
    ("url", |to, value| set(&mut to.url, Some((value.text()?, value.place())))),
    ("external", |to, value| set(&mut to.settings.application.external, flag(value)?)),
    ("services", |to, value| set(&mut to.services, services::read(value)?)),
    ("allowRemoteUrl", |to, value| set(&mut to.settings.application.allow_remote_url, flag(value)?)),
    ("writes", |to, value| set(&mut to.settings.application.writes, globs(value)?)),
    ("readinessTimeoutMs", |to, value| set(&mut to.settings.application.readiness_timeout, milliseconds(value)?)),
    ("env", |to, value| environment(&mut to.settings.application.env, value)),
];

const VERIFICATION: &[Key<crate::VerificationSettings>] = &[
    ("verifier", |to, value| set(&mut to.verifier, verifier(value)?)),
    ("browser", |to, value| set(&mut to.browser, Some(value.text()?.into()))),
    ("command", |to, value| set(&mut to.command, Some(value.text()?))),
    ("maxRepairAttempts", |to, value| set(&mut to.max_repair_attempts, repairs(value)?)),
    ("repairStartupFailures", |to, value| set(&mut to.repair_startup_failures, flag(value)?)),
    ("verifyBeforeImplement", |to, value| set(&mut to.verify_before_implement, flag(value)?)),
    ("timeoutSeconds", |to, value| set(&mut to.timeout, Duration::from_secs(positive(value)?.into()))),
    ("headless", |to, value| set(&mut to.headless, flag(value)?)),
    ("allowUnsandboxedBrowser", |to, value| set(&mut to.allow_unsandboxed_browser, flag(value)?)),
    ("retainWorkspace", |to, value| set(&mut to.retain_workspace, flag(value)?)),
    ("protect", |to, value| set(&mut to.protect, globs(value)?)),
    ("setupTest", |to, value| set(&mut to.setup_test, Some(value.text()?.into()))),
    ("hiddenTests", |to, value| set(&mut to.hidden_tests, paths(value)?)),
    ("proveBudgetSeconds", |to, value| set(&mut to.prove_budget, Duration::from_secs(positive(value)?.into()))),
    ("testFile", |to, value| set(&mut to.test_file, Some(value.text()?.into()))),
    ("env", |to, value| environment(&mut to.env, value)),
    ("maxOutputBytes", |to, value| set(&mut to.max_output_bytes, positive(value)? as usize)),
    ("authoringTimeoutMs", |to, value| set(&mut to.authoring_timeout, milliseconds(value)?)),
];

const WORKSPACE: &[Key<crate::WorkspaceSettings>] = &[
    ("carry", |to, value| set(&mut to.carry, globs(value)?)),
    ("setup", |to, value| set(&mut to.setup, command_lines(value)?)),
    ("prepare", |to, value| set(&mut to.prepare, command_lines(value)?)),
    ("setupTimeoutMs", |to, value| set(&mut to.setup_timeout, milliseconds(value)?)),
    ("reuse", |to, value| set(&mut to.reuse, flag(value)?)),
    ("databases", |to, value| databases(&mut to.databases, value)),
];

const MODEL: &[Key<[Option<String>; 3]>] = &[
    ("url", |to, value| set(&mut to[0], Some(value.text()?))),
    ("name", |to, value| set(&mut to[1], Some(value.text()?))),
    ("keyEnv", |to, value| set(&mut to[2], Some(value.text()?))),
];

#[derive(Default)]
pub(crate) struct Layers {
    settings: Settings,
    /// Judged last, since another file may be the one that allows remote addresses.
    url: Option<(String, Place)>,
    services: Vec<services::Draft>,
}

impl Layers {
    pub(crate) fn add(&mut self, text: &str, path: &Path) -> Result<(), Problem> {
        let root = Json::parse(text, path, "CONFIG_INVALID")?;
        // First, since a newer format would otherwise be reported as unknown keys.
        if let Some((_, version)) = root.members()?.iter().find(|(key, _)| key == "formatVersion") {
            format_version(version)?;
        }
        section(self, &root, TOP)
    }

    /// Forgets what the files so far allow an agent.
    pub(crate) fn drop_consent(&mut self) {
        self.settings.mcp = crate::McpSettings::default();
    }

    pub(crate) fn finish(mut self) -> Result<Settings, Problem> {
        if let Some((url, place)) = self.url {
            let application = &mut self.settings.application;
            application.url = Some(AppUrl::parse(&url, application.allow_remote_url).map_err(|p| p.at(place))?);
        }
        services::finish(self.services, &mut self.settings.application)?;
        Ok(self.settings)
    }
}

fn section<T>(to: &mut T, object: &Json, keys: &[Key<T>]) -> Result<(), Problem> {
    object.members()?.iter().try_for_each(|(key, value)| match keys.iter().find(|(name, _)| name == key) {
        Some((_, store)) => store(to, value),
        None => Err(unknown_key(key, value, &names(keys))),
    })
}

fn names<T>(keys: &[Key<T>]) -> Vec<&'static str> {
    keys.iter().map(|(name, _)| *name).collect()
}

fn unknown_key(key: &str, value: &Json, known: &[&str]) -> Problem {
    let mut problem = value.unknown_key(key, known);
    let sections = [
        ("application", names(APPLICATION)),
        ("verification", names(VERIFICATION)),
        ("agent", names(AGENT)),
        ("workspace", names(WORKSPACE)),
        ("mcp", names(MCP)),
        ("isolation", names(isolation::ISOLATION)),
    ];
    if text::nearest(key, known.iter().copied()).is_none()
        && let Some((home, _)) = sections.iter().find(|(_, keys)| keys.contains(&key))
    {
        problem.hint = format!("did you mean `{home}.{key}`?");
    }
    problem
}

fn set<T>(slot: &mut T, value: T) -> Result<(), Problem> {
    *slot = value;
    Ok(())
}

/// Replaces any before it whole, so that one file's key never goes to another's address.
fn model(object: &Json) -> Result<ModelSettings, Problem> {
    let mut fields = Default::default();
    section(&mut fields, object, MODEL)?;
    let [Some(url), Some(name), key_env] = fields else {
        return Err(object.problem(
            "`model` needs a `url` and a `name`",
            r#"as in {"url": "http://localhost:11434/v1", "name": "qwen3"}"#,
        ));
    };
    let url = AppUrl::parse(&url, true).map_err(|problem| problem.at(object.place()))?.url().clone();
    Ok(ModelSettings { url, name, key_env })
}

fn format_version(value: &Json) -> Result<(), Problem> {
    match u64::from(positive(value)?) {
        ..=FORMAT_VERSION => Ok(()),
        newer => Err(value.problem(format!("these settings are in the newer format {newer}"), "upgrade Elenchos")),
    }
}

fn verifier(value: &Json) -> Result<VerifierKind, Problem> {
    match value.text()?.as_str() {
        "builtin" => Ok(VerifierKind::Builtin),
        "kane" => Ok(VerifierKind::Kane),
        "auto" => Ok(VerifierKind::Auto),
        _ => Err(value.must_be("\"builtin\", \"kane\" or \"auto\"")),
    }
}

fn command_lines(value: &Json) -> Result<Vec<CommandLine>, Problem> {
    one_or_more(value)?.iter().map(command_line).collect()
}

fn command_line(value: &Json) -> Result<CommandLine, Problem> {
    let parsed = if value.is_array() {
        CommandLine::from_words(words(value)?)
    } else {
        CommandLine::parse(&value.get::<String>("a command, as text or as a list of words")?)
    };
    parsed.map_err(|problem| problem.at(value.place()))
}

fn one_or_more<'a>(value: &Json<'a>) -> Result<Vec<Json<'a>>, Problem> {
    if value.is_array() { value.items() } else { Ok(vec![value.clone()]) }
}

fn globs(value: &Json) -> Result<Globs, Problem> {
    let mut globs = Globs::default();
    for item in one_or_more(value)? {
        let hint = "write a path, or a pattern such as tests/**/*.js";
        globs.push(&item.text()?).map_err(|why| item.problem(format!("`{}` is no pattern: {why}", item.name), hint))?;
    }
    Ok(globs)
}

fn paths(value: &Json) -> Result<Vec<PathBuf>, Problem> {
    one_or_more(value)?.iter().map(|item| Ok(item.text()?.replace('\\', "/").into())).collect()
}

fn words(value: &Json) -> Result<Vec<String>, Problem> {
    value.items()?.iter().map(Json::scalar).collect()
}

fn environment(to: &mut Environment, object: &Json) -> Result<(), Problem> {
    for (name, value) in object.members()? {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(value.problem(format!("`{name}` cannot name an environment variable"), "use a name like PORT"));
        }
        to.insert(name, value.scalar()?);
    }
    Ok(())
}

fn databases(to: &mut BTreeMap<String, String>, object: &Json) -> Result<(), Problem> {
    for (name, value) in object.members()? {
        let choice = value.text()?;
        if choice != SHARE_DATABASE && !choice.contains([':', '=', '/', '\\']) {
            let hint = format!("write \"{SHARE_DATABASE}\", or the address of the database to use instead");
            return Err(value.problem(format!("the choice for `{name}` is not understood"), &hint));
        }
        to.insert(name, choice);
    }
    Ok(())
}

fn flag(value: &Json) -> Result<bool, Problem> {
    value.get("true or false")
}

fn whole_number(value: &Json) -> Option<u32> {
    let number: f64 = value.scalar().ok()?.trim().parse().ok()?;
    (number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number)).then_some(number as u32)
}

fn positive(value: &Json) -> Result<u32, Problem> {
    whole_number(value).filter(|number| *number > 0).ok_or_else(|| value.must_be("a whole number from 1 to 4294967295"))
}

fn repairs(value: &Json) -> Result<u32, Problem> {
    let repairs = whole_number(value).filter(|number| *number <= MOST_REPAIRS);
    repairs.ok_or_else(|| value.must_be(&format!("a whole number from 0 to {MOST_REPAIRS}")))
}

fn milliseconds(value: &Json) -> Result<Duration, Problem> {
    positive(value).map(|number| Duration::from_millis(number.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AgentSettings;

    fn load(files: &[&str]) -> Result<Settings, Problem> {
        let mut layers = Layers::default();
        files.iter().try_for_each(|text| layers.add(text, Path::new("config.json")))?;
        layers.finish()
    }

    #[test]
    fn a_file_of_the_node_tool_loads() {
        let file = r#"{"repository": ".", "agent": null, "mcp": {"allowVerify": false},
            "application": {"start": null, "url": null, "allowRemoteUrl": false, "readinessTimeoutMs": 60000, "env": {}},
            "verification": {"command": "/opt/kane.js", "maxRepairAttempts": 0, "timeoutSeconds": 300, "headless": true},
            "detected": {"projectType": "node", "kaneReady": false, "needsSetup": ["application.start"]}}"#;
        let settings = load(&[file]).unwrap();
        assert_eq!((settings.agent, settings.application.start), (None, None));
        assert_eq!((settings.verification.max_repair_attempts, settings.verification.timeout.as_secs()), (0, 300));
    }

    #[test]
    fn the_example_loads() {
        let settings = load(&[include_str!("../../../config.example.json")]).unwrap();
        assert!(settings.agent.is_some() && settings.application.start.is_some() && settings.application.url.is_some());
    }

    #[test]
    fn the_manual_names_every_key() {
        let manual = include_str!("../../../docs/configuration.md");
        for key in [
            names(TOP),
            names(AGENT),
            names(APPLICATION),
            names(VERIFICATION),
            names(services::SERVICE),
            names(WORKSPACE),
            names(MCP),
            names(isolation::ISOLATION),
        ]
        .concat()
        {
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }

    #[test]
    fn local_settings_win_key_by_key_but_an_agent_is_replaced_whole() {
        let team = r#"{"agent": {"command": "a", "args": ["-x"]},
            "application": {"start": ["node", "a b.js"], "url": "https://example.com", "env": {"A": 1, "B": "2"}}}"#;
        let local =
            r#"{"agent": {"command": "b"}, "application": {"start": null, "allowRemoteUrl": true, "env": {"B": "3"}}}"#;
        assert_eq!(load(&[team]).unwrap_err().code, "REMOTE_URL");
        let settings = load(&[team, local]).unwrap();
        assert_eq!(settings.agent, Some(AgentSettings::new("b", "b")));
        assert_eq!(settings.application.start.unwrap().args(), ["a b.js"]);
        assert_eq!(settings.application.env.into_values().collect::<Vec<_>>(), ["1", "3"]);
    }

    #[test]
    fn a_provider_without_arguments_is_a_preset() {
        let minutes = |agent: &str| {
            let agent = load(&[&format!(r#"{{"agent": {agent}}}"#)]).unwrap().agent.unwrap();
            (agent.preset().map(|it| it.name), agent.timeout().as_secs() / 60)
        };
        assert_eq!(minutes(r#""claude""#), (Some("claude"), 20));
        assert_eq!(minutes(r#"{"provider": "codex", "command": "/opt/x", "timeoutMs": 60000}"#), (Some("codex"), 1));
        assert_eq!(minutes(r#"{"provider": "codex", "args": []}"#), (None, 5));
        assert_eq!(minutes(r#"{"command": "claude"}"#), (None, 5));
    }

    #[test]
    fn mistakes_have_a_place_and_a_hint() {
        for (file, column, hint) in [
            (r#"{"application": {"strat": "a"}}"#, 18, "did you mean `start`?"),
            (r#"{"url": "a"}"#, 2, "did you mean `application.url`?"),
            (r#"{"verification": {"maxRepairAttempts": 11}}"#, 40, "from 0 to 10"),
            (r#"{"application": {"start": "a && b"}}"#, 27, "script"),
            (r#"{"application": {"services": [{"url": "localhost:1"}]}}"#, 39, "external"),
            (r#"{"application": {"services": [{"name": "application"}]}}"#, 31, "of its own"),
            (r#"{"mcp": {"allowHosts": ["::1", "*.example.com"]}}"#, 32, "wildcard"),
            (r#"{"mcp": {"capabilities": ["net"]}}"#, 27, "net_read"),
            (r#"{"new": 1, "formatVersion": 2}"#, 29, "upgrade"),
        ] {
            let problem = load(&[file]).unwrap_err();
            assert!(problem.hint.contains(hint), "{file}: {}", problem.hint);
            assert_eq!(problem.place.unwrap().column, column, "{file}");
        }
    }
}
