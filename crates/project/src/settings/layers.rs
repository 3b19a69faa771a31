//! Lays settings files over the defaults, key by key. A key that is null counts as left out.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Json, Problem};
use serde_json::Value;

use super::format::{Format, positive, whole_number_schema};
use super::section::Keys;
use crate::{McpSettings, Settings};

pub(crate) const FORMAT_VERSION: u32 = 1;

#[derive(Default)]
pub(crate) struct Layers {
    settings: Settings,
    /// The texts so far, for saying where a value stands that is found wrong only at the end.
    files: Vec<(String, PathBuf)>,
}

impl Layers {
    pub(crate) fn add(&mut self, text: &str, path: &Path) -> Result<(), Problem> {
        let root = Json::parse(text, path, Code::ConfigInvalid)?;
        // First, since a newer format would otherwise be reported as unknown keys.
        if let Some((_, version)) = root.members()?.iter().find(|(key, _)| key == "formatVersion") {
            refuse_newer(version)?;
        }
        self.files.push((text.into(), path.into()));
        Keys::lay_over(&mut self.settings, &root)
    }

    /// Forgets what the files so far allow an agent.
    pub(crate) fn drop_consent(&mut self) {
        self.settings.mcp = McpSettings::default();
    }

    pub(crate) fn finish(self) -> Result<Settings, Problem> {
        let roots = || self.files.iter().rev().flat_map(|(text, path)| Json::parse(text, path, Code::ConfigInvalid));
        self.settings.application.validate(|name| Some(roots().find_map(|root| find(root, name))?.place()))?;
        Ok(self.settings)
    }
}

fn find<'a>(json: Json<'a>, name: &str) -> Option<Json<'a>> {
    if json.name == name {
        return Some(json);
    }
    let members = json.members().into_iter().flatten().map(|(_, member)| member);
    let mut children = members.chain(json.items().into_iter().flatten()).filter(|it| name.starts_with(&it.name));
    children.find_map(|child| find(child, name))
}

pub(super) struct Version;

format_of!(() as Version, schema: whole_number_schema(1, FORMAT_VERSION), read: refuse_newer, write: |()| FORMAT_VERSION.into());

fn refuse_newer(version: &Json) -> Result<(), Problem> {
    match positive(version)? {
        ..=FORMAT_VERSION => Ok(()),
        newer => Err(version.problem(format!("these settings are in the newer format {newer}"), "upgrade Elenchos")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::section::Section;
    use crate::{AgentSettings, Service};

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
        let settings = load(&[include_str!("../../../../config.example.json")]).unwrap();
        assert!(settings.agent.is_some() && settings.application.start.is_some() && settings.application.url.is_some());
    }

    #[test]
    fn the_manual_names_every_key() {
        let manual = include_str!("../../../../docs/configuration.md");
        let of_sections = super::super::keys_by_section().into_iter().flat_map(|(_, keys)| keys);
        for key in of_sections.chain(Settings::names()).chain(Service::names()) {
            assert!(manual.contains(&format!("`{key}`")), "{key}");
        }
    }

    #[test]
    fn local_settings_win_key_by_key_but_an_agent_is_replaced_whole() {
        let team = r#"{"agent": {"command": "a", "args": ["-x"]},
            "application": {"start": ["node", "a b.js"], "url": "https://example.com", "env": {"A": 1, "B": "2"}}}"#;
        let local =
            r#"{"agent": {"command": "b"}, "application": {"start": null, "allowRemoteUrl": true, "env": {"B": "3"}}}"#;
        assert_eq!(load(&[team]).unwrap_err().code, Code::RemoteUrl);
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
