//! The settings that could make a pass cheaper. Every struct is taken apart whole, so that whoever adds a key has to
//! decide here whether an approval covers it.

use serde_json::{Value, json};

use crate::{
    AppUrl, ApplicationSettings, CommandLine, IsolationSettings, Service, Settings, VerificationSettings, VerifierKind,
    WorkspaceSettings,
};

impl Settings {
    /// Each by its key. Those at their default are left out, so that a new key does not undo old approvals.
    pub fn deciding(&self) -> Vec<(&'static str, Value)> {
        let pairs = all_deciding(self).into_iter().zip(all_deciding(&Self::default()));
        pairs.filter(|(given, default)| given != default).map(|(given, _)| given).collect()
    }
}

fn all_deciding(settings: &Settings) -> Vec<(&'static str, Value)> {
    // `repository` moves the project's root, by which an approval is found.
    let Settings {
        application,
        verification,
        isolation,
        repository: _,
        agent: _,
        agents: _,
        model: _,
        workspace,
        mcp: _,
    } = settings;
    of_application(application)
        .into_iter()
        .chain(of_verification(verification))
        .chain(of_isolation(isolation))
        .chain(of_workspace(workspace))
        .collect()
}

fn of_application(settings: &ApplicationSettings) -> Vec<(&'static str, Value)> {
    let ApplicationSettings { start, reset, url, allow_remote_url, external, services, readiness_timeout, writes, env } =
        settings;
    vec![
        ("application.start", words(start.as_ref())),
        ("application.reset", words(reset.as_ref())),
        ("application.url", json!(url.as_ref().map(AppUrl::as_str))),
        ("application.allowRemoteUrl", json!(allow_remote_url)),
        ("application.external", json!(external)),
        ("application.services", services.iter().map(service).collect()),
        ("application.readinessTimeoutMs", json!(readiness_timeout.as_millis() as u64)),
        ("application.writes", json!(writes.patterns())),
        ("application.env", json!(env)),
    ]
}

fn of_verification(settings: &VerificationSettings) -> Vec<(&'static str, Value)> {
    let VerificationSettings {
        verifier,
        browser,
        command,
        timeout,
        protect,
        setup_test,
        env,
        // The tests that these select are part of the contract.
        test_file: _,
        hidden_tests: _,
        prove_budget: _,
        max_repair_attempts: _,
        verify_before_implement: _,
        repair_startup_failures: _,
        headless: _,
        allow_unsandboxed_browser: _,
        retain_workspace: _,
        max_output_bytes: _,
        authoring_timeout: _,
    } = settings;
    let verifier = match verifier {
        VerifierKind::Builtin => "builtin",
        VerifierKind::Kane => "kane",
        VerifierKind::Auto => "auto",
    };
    vec![
        ("verification.verifier", json!(verifier)),
        ("verification.browser", json!(browser.as_ref().map(|path| path.to_string_lossy()))),
        ("verification.command", json!(command)),
        ("verification.timeoutSeconds", json!(timeout.as_secs_f64())),
        ("verification.protect", json!(protect.patterns())),
        ("verification.setupTest", json!(setup_test.as_ref().map(|path| path.to_string_lossy()))),
        ("verification.env", json!(env)),
    ]
}

fn of_workspace(settings: &WorkspaceSettings) -> Vec<(&'static str, Value)> {
    let WorkspaceSettings { carry, setup, prepare, databases, setup_timeout: _, reuse: _ } = settings;
    let lines = |lines: &[CommandLine]| lines.iter().map(|line| words(Some(line))).collect();
    vec![
        ("workspace.carry", json!(carry.patterns())),
        ("workspace.setup", lines(setup)),
        ("workspace.prepare", lines(prepare)),
        ("workspace.databases", json!(databases)),
    ]
}

fn of_isolation(settings: &IsolationSettings) -> Vec<(&'static str, Value)> {
    let IsolationSettings { mode, image, engine, engine_args, writable, readable, hidden, agent_state, pass_env } =
        settings;
    let paths = |paths: &[std::path::PathBuf]| paths.iter().map(|path| json!(path.to_string_lossy())).collect();
    vec![
        ("isolation.mode", json!(mode.name())),
        ("isolation.image", json!(image)),
        ("isolation.engine", words(engine.as_ref())),
        ("isolation.engineArgs", json!(engine_args)),
        ("isolation.writable", paths(writable)),
        ("isolation.readable", paths(readable)),
        ("isolation.hidden", paths(hidden)),
        ("isolation.agentState", paths(agent_state)),
        ("isolation.passEnv", json!(pass_env)),
    ]
}

fn service(Service { name, start, url, env, cwd, external }: &Service) -> Value {
    json!({
        "name": name,
        "start": words(start.as_ref()),
        "url": url.as_ref().map(AppUrl::as_str),
        "env": env,
        "cwd": cwd.to_string_lossy(),
        "external": external,
    })
}

fn words(command: Option<&CommandLine>) -> Value {
    json!(command.map(CommandLine::words))
}
