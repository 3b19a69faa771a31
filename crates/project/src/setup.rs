//! The files that `init` writes.

use std::io;
use std::path::{Path, PathBuf};

use elenchos_base::paths::write_atomically;
use elenchos_base::{Code, Json, Place, Problem, text};
use elenchos_contract::task_schema;
use elenchos_host::git::Git;
use serde_json::{Value, json};

use crate::detect::checks;
use crate::detect::upkeep::Upkeep;
use crate::settings::{FORMAT_VERSION, settings_schema};
use crate::{
    AGENT_PRESETS, AgentPreset, AppUrl, CommandLine, Detection, LOCAL_SETTINGS, Project, Settings, TEAM_SETTINGS,
};

const EXCLUDES: [&str; 2] = [".elenchos/", ".testmuai/"];

/// For editors, from the project root.
pub const TASK_SCHEMA: &str = ".elenchos/schemas/task.schema.json";
/// From the folder of the local settings, which name it.
const SETTINGS_SCHEMA: &str = "schemas/config.schema.json";

/// Local settings in the making. What is `None` stays open, or is left to the team's file.
pub struct Setup {
    pub root: PathBuf,
    pub start: Option<CommandLine>,
    pub url: Option<AppUrl>,
    pub agent: Option<AgentPreset>,
    /// From `elenchos.json` alone.
    pub team: Settings,
    team_keys: Value,
}

impl Setup {
    /// For the project that holds `folder`, or for `folder` itself if it is an application, as in a monorepo.
    pub fn begin(folder: &Path) -> Result<Self, Problem> {
        let folder = crate::project::folder(folder)?;
        let above = Project::root_from(&folder);
        let kind = |folder| Detection::of(folder, "elenchos").project_type;
        let stands_alone = match kind(&folder) {
            "unknown" => false,
            "static" => kind(&above) == "unknown",
            _ => true,
        };
        let root = if stands_alone { folder } else { above };
        let team_file = root.join(TEAM_SETTINGS);
        let (mut team, mut team_keys) = (Settings::default(), Value::Null);
        if team_file.exists() {
            team = Project::locate(&root, None, Some(&team_file))?.settings;
            let file = text::read(&team_file, "settings file")?;
            team_keys = Json::parse(&file.text, &team_file, Code::ConfigInvalid)?.get("an object in { }")?;
        }
        Ok(Self { root, start: None, url: None, agent: None, team, team_keys })
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join(LOCAL_SETTINGS)
    }

    /// The keys that `run` needs and that have no value yet.
    pub fn missing(&self) -> Vec<&'static str> {
        let keys = [
            ("application.start", self.start.is_none() && self.team.application.start.is_none()),
            ("application.url", self.url.is_none() && self.team.application.url.is_none()),
            ("agent", self.agent.is_none() && self.team.agent.is_none()),
        ];
        keys.into_iter().filter_map(|(key, missing)| missing.then_some(key)).collect()
    }

    /// The settings file. `excludes` is what [`exclude_from_git`] returned, and `files` are the project's own.
    pub fn document(&self, detection: &Detection, excludes: &[&str], files: &[PathBuf]) -> Value {
        let installed: Vec<_> =
            AGENT_PRESETS.iter().filter(|agent| agent.is_installed()).map(|agent| agent.name).collect();
        let start = self.start.as_ref().or(self.team.application.start.as_ref());
        let upkeep = Upkeep::of(&self.root, detection, start, &self.team.application.env, files);
        let has_free_port =
            self.url.as_ref().or(self.team.application.url.as_ref()).is_some_and(AppUrl::wants_free_port);
        let env: Value = upkeep.own_addresses.into_iter().filter(|_| has_free_port).collect();
        let mut document = json!({
            "$schema": format!("./{SETTINGS_SCHEMA}"),
            "formatVersion": FORMAT_VERSION,
            "repository": ".",
            "agent": self.agent.map(|agent| agent.settings()),
            "application": {
                "start": self.start.as_ref().map(CommandLine::to_string),
                "url": self.url.as_ref().map(AppUrl::as_str),
                "allowRemoteUrl": false,
                "readinessTimeoutMs": 60_000,
                "env": env,
            },
            "verification": {
                "verifier": "builtin",
                "maxRepairAttempts": 2,
                "repairStartupFailures": true,
                "verifyBeforeImplement": false,
                "timeoutSeconds": 300,
                "headless": true,
            },
            "workspace": { "setup": upkeep.setup, "prepare": upkeep.prepare },
            "mcp": { "allowVerify": false },
            "detected": {
                "projectType": detection.project_type,
                "agent": self.agent.map(|agent| agent.name),
                "agentCandidates": installed,
                "startCandidates": detection.starts(),
                "urlCandidates": detection.urls(None),
                "needsSetup": self.missing(),
                "localGitExcludes": excludes,
                "withheldMigration": upkeep.withheld,
            },
        });
        // An empty list would turn off the checks that the project gets later.
        if let checks @ [_, ..] = &checks::commands(&self.root)[..] {
            document["verification"]["checks"] = json!(checks);
        }
        if let Some(carry) = upkeep.carry {
            document["workspace"]["carry"] = json!(carry);
        }
        leave_to_team(&mut document, &self.team_keys);
        document
    }

    /// Writes the settings, and the schemas for editors. Returns where the settings before them were kept, if any.
    pub fn write(&self, document: &Value) -> Result<Option<PathBuf>, Problem> {
        let path = self.config_path();
        let schemas =
            [(path.with_file_name(SETTINGS_SCHEMA), settings_schema()), (self.root.join(TASK_SCHEMA), task_schema())];
        for (path, schema) in schemas {
            write(&path, format!("{schema:#}\n").as_bytes()).map_err(|error| unwritable(&path, &error))?;
        }
        let backup = path.exists().then(|| path.with_extension("json.bak"));
        let written = backup.iter().try_for_each(|backup| std::fs::copy(&path, backup).map(drop));
        written
            .and_then(|()| write(&path, format!("{document:#}\n").as_bytes()))
            .map_err(|error| unwritable(&path, &error))?;
        Ok(backup)
    }
}

/// Local settings win, so a default written there would undo what the team has set.
fn leave_to_team(local: &mut Value, team: &Value) {
    let Some(local) = local.as_object_mut() else { return };
    local.retain(|key, value| match &team[key] {
        Value::Null => true,
        _ if matches!(key.as_str(), "$schema" | "formatVersion" | "agent" | "start" | "url" | "detected") => true,
        team => {
            leave_to_team(value, team);
            value.is_object()
        }
    });
}

/// Keeps Elenchos's local files out of `git status` without touching a tracked file. Returns the patterns in force:
/// none outside a repository.
pub async fn exclude_from_git(git: &Git) -> Result<&'static [&'static str], Problem> {
    let Ok(path) = git.call(["rev-parse", "--git-path", "info/exclude"]).path().await else { return Ok(&[]) };
    let path = git.folder().join(path);
    let mut content = match std::fs::read(&path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(&path, &error)),
        read => read.unwrap_or_default(),
    };
    for pattern in EXCLUDES {
        if !content.split(|byte| *byte == b'\n').any(|line| line.trim_ascii() == pattern.as_bytes()) {
            let gap = if content.is_empty() || content.ends_with(b"\n") { "" } else { "\n" };
            content.extend(format!("{gap}{pattern}\n").bytes());
        }
    }
    write(&path, &content).map_err(|error| unwritable(&path, &error))?;
    Ok(&EXCLUDES)
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    write_atomically(path, content)
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::new(Code::FileUnwritable, format!("the file cannot be written: {error}"), "check the folder's permissions")
        .at(Place::file(path))
}
