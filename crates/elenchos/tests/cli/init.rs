//! `elenchos init`.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use elenchos_project::Project;
use serde_json::{Value, json};

use crate::support::{BINARY, Done, Sandbox};

const VITE: &str = r#"{"scripts": {"dev": "vite", "preview": "vite preview"}, "devDependencies": {"vite": "7"}}"#;

/// Runs with a PATH of git, elenchos and stand-ins for these agents, whatever the machine has installed.
fn init(sandbox: &Sandbox, agents: &[&str], args: &[&str]) -> Done {
    let bin = tempfile::tempdir().unwrap();
    symlink(which::which("git").unwrap(), bin.path().join("git")).unwrap();
    symlink(BINARY, bin.path().join("elenchos")).unwrap();
    for agent in agents {
        std::fs::write(bin.path().join(agent), "").unwrap();
        std::fs::set_permissions(bin.path().join(agent), PermissionsExt::from_mode(0o755)).unwrap();
    }
    sandbox.command(&["init"]).args(args).env("PATH", bin.path()).output().unwrap().into()
}

fn written(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(".elenchos/config.json")).unwrap()
}

#[test]
fn with_one_candidate_each_the_settings_are_complete_and_out_of_git() {
    let sandbox = Sandbox::new();
    sandbox.write("index.html", "");
    assert!(sandbox.program("git").args(["init", "-q"]).status().unwrap().success());
    sandbox.write(".git/info/exclude", "mine");
    init(&sandbox, &["codex"], &[]).expect_code(0);
    init(&sandbox, &["codex"], &["--force"]).expect_code(0);

    let settings = Project::locate(&sandbox.root, None, None).unwrap().settings;
    assert_eq!(settings.application.start.unwrap().to_string(), "elenchos serve . --port {{port}}");
    assert_eq!(settings.application.url.unwrap().as_str(), "http://localhost:{{port}}");
    assert_eq!(settings.agent.unwrap().command, "codex");
    assert_eq!(sandbox.read(".git/info/exclude"), "mine\n.elenchos/\n.testmuai/\n");
}

#[test]
fn a_choice_is_listed_and_never_guessed() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", VITE);
    let done = init(&sandbox, &["claude", "gemini"], &[]).expect_code(0);
    for offer in [
        "--start \"npm run dev -- --port {{port}}\"",
        "--start \"npm run preview",
        "localhost:{{port}}",
        "--agent \"gemini\"",
    ] {
        assert!(done.stdout.contains(offer), "{done}");
    }
    let config = written(&sandbox);
    assert_eq!(config["detected"]["needsSetup"], json!(["application.start", "agent"]));
    assert!(config["application"]["start"].is_null() && config["agent"].is_null());
}

#[test]
fn flags_decide_and_the_url_follows_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", VITE);
    let config = init(&sandbox, &[], &["--json", "--start=npm run preview", "--agent", "claude"]).expect_code(0).json();
    assert_eq!(config["application"]["start"], "npm run preview -- --port {{port}}");
    assert_eq!(config["application"]["url"], "http://localhost:{{port}}");
    assert_eq!(config["detected"]["needsSetup"], json!([]));
    assert!(Path::new(config["configPath"].as_str().unwrap()).is_file());
    assert!(config.get("isolation").is_none());

    let fixed = ["--json", "--force", "--start=npm run preview", "--url=localhost:4173"];
    assert_eq!(init(&sandbox, &[], &fixed).expect_code(0).json()["application"]["start"], "npm run preview");
}

#[test]
fn a_migration_that_would_reach_the_users_database_is_named_and_not_written() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bin/rails", "")
        .write("config/database.yml", "development:\n  adapter: postgresql\n  database: shop");
    let said = init(&sandbox, &[], &[]).expect_code(0).stdout;
    assert!(said.contains("is not in `workspace.prepare`: config/database.yml names the database"), "{said}");
    assert_eq!(written(&sandbox)["workspace"]["prepare"], json!([]));
}

#[test]
fn old_settings_are_replaced_only_by_force_and_then_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(".elenchos/config.json", "{broken");
    assert_eq!(init(&sandbox, &[], &["--json"]).expect_code(2).json()["error"]["code"], "CONFIG_EXISTS");
    init(&sandbox, &[], &["--force"]).expect_code(0);
    assert_eq!(sandbox.read(".elenchos/config.json.bak"), "{broken");
}

#[test]
fn bad_flags_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    for (flag, code) in
        [("--start=a && b", "COMMAND_INVALID"), ("--url=example.com", "REMOTE_URL"), ("--agent=x", "USAGE")]
    {
        assert_eq!(init(&sandbox, &[], &["--json", flag]).expect_code(2).json()["error"]["code"], code);
    }
    assert!(!sandbox.root.join(".elenchos").exists());
}

#[test]
fn what_the_team_has_set_stays_in_force() {
    let sandbox = Sandbox::new();
    let team = r#"{"application": {"start": "./go --port 9000"}, "verification": {"maxRepairAttempts": 5}}"#;
    sandbox.write("index.html", "").write("elenchos.json", team);
    init(&sandbox, &[], &[]).expect_code(0);
    let settings = Project::locate(&sandbox.root, None, None).unwrap().settings;
    assert_eq!(settings.application.start.unwrap().program(), "./go");
    assert_eq!(settings.application.url.unwrap().as_str(), "http://localhost:9000");
    assert_eq!(settings.verification.max_repair_attempts, 5);
}

#[test]
fn a_package_of_a_monorepo_gets_settings_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("web/package.json", r#"{"scripts": {"dev": "next dev"}}"#).write("pnpm-lock.yaml", "");
    assert!(sandbox.program("git").args(["init", "-q"]).status().unwrap().success());
    let config = init(&sandbox, &[], &["--json", "--repo", "web"]).expect_code(0).json();
    assert_eq!(config["application"]["start"], "pnpm run dev --port {{port}}");
    assert!(sandbox.root.join("web/.elenchos/config.json").is_file());
}

#[test]
fn the_projects_checks_are_written_and_dependencies_get_a_setup_command() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", VITE).write("package-lock.json", "{}").write(".gitignore", "node_modules");
    sandbox.write("go.mod", "");
    assert!(sandbox.program("git").args(["init", "-q"]).status().unwrap().success());
    init(&sandbox, &[], &[]).expect_code(0);
    let config = written(&sandbox);
    assert_eq!(config["verification"]["checks"], json!(["go vet ./...", "go test ./..."]));
    assert_eq!(config["verification"]["verifier"], "builtin");
    assert_eq!(config["workspace"]["setup"], json!(["npm ci"]));
    assert!(Project::locate(&sandbox.root, None, None).unwrap().settings.verification.repair_startup_failures);
}
