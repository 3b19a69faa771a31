//! The settings, and the agents that they name.

use elenchos_agents::CommandAgent;
use elenchos_base::{Code, Problem};
use elenchos_contract::{LoadOptions, TestFile, find_tests};
use elenchos_project::{AGENT_PRESETS, AgentSettings, AppUrl, CommandLine, Detection, Project, Settings};
use elenchos_verifier::{Needs, redactor_for};
use serde_json::json;

use super::finding::{Finding, located, status_word};

/// What its tests need, if neither its settings nor its files suggest a server, as those of a library do not.
pub fn needs_without_a_page(project: &Project) -> Option<Needs> {
    let has_server =
        project.settings.application.url.is_some() || !Detection::of(&project.root, "elenchos").urls(None).is_empty();
    let tests = || find_tests(std::slice::from_ref(&project.root)).unwrap_or_default();
    let loaded = || TestFile::load_all(&tests(), &LoadOptions::default());
    (!has_server).then(|| loaded().iter().flatten().map(Needs::of).fold(Needs::default(), Needs::and))
}

/// With no `needs`, the application is taken to be needed.
pub fn settings(project: &Project, invalid: Option<&Problem>, needs: Option<Needs>) -> Finding {
    let Settings { application, verification, agent, .. } = &project.settings;
    let lacking = [
        ("application.start", application.require_server().err().filter(|_| needs.is_none_or(|it| it.application))),
        ("application.url", application.required_url().err().filter(|_| needs.is_none_or(|it| it.address))),
    ];
    let (missing, lacks): (Vec<_>, Vec<_>) = lacking.into_iter().filter_map(|(key, it)| Some((key, it?))).unzip();
    let (status, problems) = match invalid {
        Some(problem) if problem.code == Code::FileNotFound => ("missing", vec![problem.clone()]),
        Some(problem) => ("invalid", vec![problem.clone()]),
        None if project.sources.is_empty() => (
            "missing",
            vec![Problem::new(Code::ConfigIncomplete, "the project has no settings", "run `elenchos init`")],
        ),
        None => (status_word(lacks.is_empty()), lacks),
    };
    let detection = Detection::of(&project.root, "elenchos");
    let redactor = redactor_for([], project);
    let details = json!({
        "status": status,
        "error": invalid.map(located),
        "path": project.config_path.to_string_lossy(),
        "repository": project.root.to_string_lossy(),
        "projectType": detection.project_type,
        "detected": {
            "startCandidates": detection.starts(),
            "urlCandidates": detection.urls(None),
            "agentCandidates": installed_presets(),
        },
        "application": {
            "start": application.start.as_ref().map(CommandLine::to_string).map(|start| redactor.scrub(&start)),
            "url": application.url.as_ref().map(AppUrl::as_str),
            "readinessTimeoutMs": application.readiness_timeout.as_millis() as u64,
        },
        "agent": agent.as_ref().map(|agent| json!({ "provider": agent.provider, "command": agent.command })),
        "verification": { "timeoutSeconds": verification.timeout.as_secs(), "headless": verification.headless },
        "missing": missing,
    });
    let files: Vec<String> = project.sources.iter().map(|source| source.path.display().to_string()).collect();
    Finding::new("settings", files.join(", "), problems, details)
}

/// Only `run` needs an agent, so none of this keeps verification from being ready.
pub fn agents(project: &Project) -> Finding {
    let settings = &project.settings;
    let named = settings.agents.iter().map(|(name, agent)| (format!("agents.{name}"), agent));
    let all: Vec<(String, &AgentSettings)> =
        settings.agent.iter().map(|it| ("agent".into(), it)).chain(named).collect();
    let installed = installed_presets();
    let (mut problems, mut configured) = (Vec::new(), Vec::new());
    for (key, agent) in &all {
        let missing = CommandAgent::find((*agent).clone(), project).err();
        let fix = agent.outdated();
        configured.push(json!({
            "key": key, "provider": agent.provider, "command": agent.command,
            "installed": missing.is_none(), "outdated": fix,
        }));
        problems.extend(missing);
        problems
            .extend(fix.map(|fix| Problem::new(Code::AgentOutdated, format!("`{key}` has outdated arguments"), fix)));
    }
    if all.is_empty() {
        let hint = format!("set \"agent\": \"{}\" in the settings", installed.first().unwrap_or(&"claude"));
        problems.push(Problem::new(
            Code::ConfigIncomplete,
            "no agent is configured, and `elenchos run` needs one",
            hint,
        ));
    }
    let providers: Vec<&str> = all.iter().map(|(_, agent)| agent.provider.as_str()).collect();
    let list = |names: &[&str]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let summary = format!("configured: {}; presets installed: {}", list(&providers), list(&installed));
    Finding::new("agents", summary, problems, json!({ "configured": configured, "installed": installed }))
        .required(false)
}

fn installed_presets() -> Vec<&'static str> {
    AGENT_PRESETS.iter().filter(|preset| preset.is_installed()).map(|preset| preset.name).collect()
}
