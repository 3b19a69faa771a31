//! `elenchos connect`, as far as it can be seen without the agents themselves.

use std::fs;

use serde_json::{Value, json};

use crate::support::task::TaskProject;
use crate::support::{BINARY, Done, Sandbox};

const CODEX: &str = "../home/codex/config.toml";
const CLIENTS: [(&str, &str, &str); 5] = [
    ("claude", ".mcp.json", ".claude"),
    ("codex", CODEX, ".agents"),
    ("cursor", ".cursor/mcp.json", ".cursor"),
    ("gemini", ".gemini/settings.json", ".gemini"),
    ("opencode", "opencode.json", ".opencode"),
];

fn connect(sandbox: &Sandbox, args: &[&str]) -> Done {
    let mut command = sandbox.command(&["connect"]);
    command.args(args).env("CODEX_HOME", sandbox.home.join("codex")).output().unwrap().into()
}

fn json_in(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn each_client_gets_the_server_and_the_skill_once_and_loses_them_again() {
    let sandbox = Sandbox::new();
    for (client, settings, folder) in CLIENTS {
        assert!(connect(&sandbox, &[client]).expect_code(0).stdout.contains("\"allowVerify\": true"));
        let (written, skill) = (sandbox.read(settings), format!("{folder}/skills/elenchos/SKILL.md"));
        assert!(written.contains("elenchos\"") && written.contains("\"mcp\"]"), "{written}");
        assert!(sandbox.read(&skill).starts_with("---\nname: elenchos\n"));

        let again = connect(&sandbox, &[client, "--json"]).expect_code(0).json();
        assert!(again["files"].as_array().unwrap().iter().all(|file| file["change"] == "unchanged"), "{again}");
        assert_eq!(sandbox.read(settings), written);

        connect(&sandbox, &[client, "--remove"]).expect_code(0);
        assert!(!sandbox.read(settings).contains("elenchos") && !sandbox.root.join(skill).exists());
    }
    assert!(!sandbox.root.join(".elenchos").exists(), "consent is the user's to give");
}

#[test]
fn comments_order_and_line_endings_stay() {
    let json = "{\n\t// Mine\n\t\"z\": 1.50,\n\t\"mcpServers\": {\n\t\t\"b\": { \"command\": \"é\" }, /* b */\n\t},\n\t\"a\": [],\n}\n";
    let toml = "# Mine\nmodel = 'x'  # why\n\n[mcp_servers.b]\ncommand = \"é\"\n\n[z]\nb = 1.50\n";
    let inline = "mcp_servers = { b = { command = \"b\" } } # Mine\n";
    let sandbox = Sandbox::new();
    for (client, path, text) in [("gemini", ".gemini/settings.json", json), ("codex", CODEX, toml)] {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            connect(sandbox.write(path, &saved), &[client]).expect_code(0);
            let after = sandbox.read(path);
            let mut lines = after.split_inclusive('\n');
            assert!(saved.split_inclusive('\n').all(|line| lines.any(|kept| kept == line)), "{after}");
            assert!(after.contains("elenchos"));
            connect(&sandbox, &[client, "--remove"]).expect_code(0);
            assert_eq!(sandbox.read(path), saved);
        }
    }
    connect(sandbox.write(CODEX, inline), &["codex"]).expect_code(0);
    let after: toml_edit::DocumentMut = sandbox.read(CODEX).parse().unwrap();
    assert_eq!(after["mcp_servers"]["b"]["command"].as_str(), Some("b"));
    assert_eq!(after["mcp_servers"]["elenchos"]["args"][0].as_str(), Some("mcp"));
}

#[test]
fn what_the_user_added_to_the_entry_or_the_skill_stays() {
    let sandbox = Sandbox::new();
    let skill = ".claude/skills/elenchos/SKILL.md";
    let entry = json!({ "command": "/gone/elenchos", "args": ["mcp", "--repo", "web"], "env": { "A": "1" } });
    sandbox.write("linked.json", json!({ "mcpServers": { "elenchos": entry } }).to_string()).write(skill, "Mine");
    #[cfg(unix)]
    std::os::unix::fs::symlink("linked.json", sandbox.root.join(".mcp.json")).unwrap();
    let on_path = std::path::Path::new(BINARY).parent().unwrap();
    Done::from(sandbox.command(&["connect", "claude"]).env("PATH", on_path).output().unwrap()).expect_code(0);
    let expected = json!({ "command": "elenchos", "args": entry["args"], "env": entry["env"], "type": "stdio" });
    assert_eq!(json_in(&sandbox, "linked.json")["mcpServers"]["elenchos"], expected);
    connect(&sandbox, &["claude", "--remove"]).expect_code(0);
    assert_eq!(sandbox.read(skill), "Mine");
}

#[test]
fn settings_that_cannot_be_read_are_refused_and_nothing_is_written() {
    for (client, path, content) in [
        ("claude", ".mcp.json", "{\n\"a\": 1 \"b\": 2}"),
        ("claude", ".mcp.json", "[]"),
        ("claude", ".mcp.json", r#"{"mcpServers": {}, "mcpServers": {}}"#),
        ("claude", ".claude/settings.json", r#"{"hooks": {"Stop": "mine"}}"#),
        ("opencode", "opencode.jsonc", r#"{"mcp": 3}"#),
        ("codex", CODEX, "[broken"),
        ("codex", CODEX, "mcp_servers = 3"),
    ] {
        let project = TaskProject::new("");
        let status = || project.git(&["status", "--porcelain", "-uall"]);
        project.write(path, content);
        let before = status();
        let task: &[&str] = if client == "claude" { &["--task", "task.json"] } else { &[] };
        let done = connect(&project, &[&[client, "--json"], task].concat()).expect_code(2);
        assert_eq!(done.json()["error"]["code"], "CLIENT_CONFIG_INVALID", "{content}");
        assert_eq!((project.read(path), status()), (content.to_owned(), before));
        assert!(!project.home.join("approvals").exists());
    }
}

#[test]
fn a_task_adds_one_hook_beside_the_users_own() {
    let (project, path) = (TaskProject::new(""), ".claude/settings.json");
    let own =
        json!({ "model": "m", "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] } });
    project.write(path, format!("{own:#}"));
    connect(&project, &["opencode", "--task", "task.json"]).expect_code(2);
    connect(&project, &["claude", "--task", "missing.json"]).expect_code(2);
    assert!(fs::metadata(project.root.join(".mcp.json")).is_err());
    for _ in 0..2 {
        assert!(connect(&project, &["claude", "--task", "task.json"]).expect_code(0).stdout.contains("Open today"));
    }
    let groups = json_in(&project, path)["hooks"]["Stop"].take();
    assert_eq!((groups.as_array().unwrap().len(), &groups[0]), (2, &own["hooks"]["Stop"][0]));
    assert!(groups[1]["hooks"][0]["command"].as_str().unwrap().ends_with(" hook stop"));
    connect(&project, &["claude", "--remove"]).expect_code(0);
    assert_eq!(json_in(&project, path), own);
}

#[test]
fn each_client_gets_the_hook_in_its_own_form_and_the_task_stays_while_one_has_it() {
    let project = TaskProject::new("");
    let clients = [
        ("codex", ".codex/hooks.json", "/hooks/Stop/0/hooks/0", 1.0),
        ("gemini", ".gemini/settings.json", "/hooks/AfterAgent/0/hooks/0", 1000.0),
        ("cursor", ".cursor/hooks.json", "/hooks/stop/0", 1.0),
    ];
    for (client, path, place, units) in clients {
        for _ in 0..2 {
            connect(&project, &[client, "--task", "task.json"]).expect_code(0);
        }
        let hook = json_in(&project, path).pointer(place).unwrap().clone();
        assert_eq!(project.read(path).matches(" hook stop").count(), 1);
        assert!((900.0..90_000.0).contains(&(hook["timeout"].as_f64().unwrap() / units)), "{hook}");
    }
    assert!(json_in(&project, ".gemini/settings.json")["mcpServers"]["elenchos"].is_object());
    for (client, path, ..) in clients {
        assert_eq!(
            fs::read_dir(project.home.join("hooks"))
                .unwrap()
                .flatten()
                .filter(|it| it.path().extension().unwrap() == "json")
                .count(),
            1
        );
        connect(&project, &[client, "--remove"]).expect_code(0);
        assert!(!project.read(path).contains("elenchos"));
    }
    assert!(project.run(&["hook", "stop"]).stdout.contains("connected no task"));
}

#[test]
fn every_sentence_of_the_skill_has_a_reading() {
    let sandbox = Sandbox::new();
    connect(&sandbox, &["claude"]).expect_code(0);
    let skill = sandbox.read(".claude/skills/elenchos/SKILL.md");
    let sentences: Vec<&str> = skill.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    sandbox.write("skill_test.md", format!("## All\n{}\n", sentences.join(".\n")));
    let linted = sandbox.run(&["lint", "--json"]).expect_code(0).json();
    let clauses = linted["files"][0]["steps"][0]["clauses"].as_array().unwrap();
    assert_eq!(clauses.iter().filter(|clause| clause["reading"].is_string()).count(), sentences.len());
    assert!(sentences.len() > 10);
}
