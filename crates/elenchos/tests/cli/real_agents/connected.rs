//! The agents in their own loop, after `elenchos connect`.

use serde_json::json;

use super::provider::Reply::{Inspect, Say, Write};
use super::{RIGHT, Trial, WRONG};
use crate::support::Done;
use crate::support::shop::in_repository;

impl Trial {
    /// Starts the agent itself in the project, as a user would.
    #[track_caller]
    fn start(&self, agent: &str, args: &str) -> Done {
        let mut command = self.isolated(in_repository("target/agents/node_modules/.bin").join(agent));
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        Done::from(command.args(args.split(' ')).output().unwrap()).expect_code(0)
    }
}

fn finds_the_skill_and_calls_a_tool(agent: &str, args: &str) {
    let trial = Trial::new(agent, &[Inspect, Say("Done")]);
    trial.run(&["connect", agent]).expect_code(0);
    let done = trial.start(agent, args);
    let requests = trial.provider.requests();
    assert_eq!(requests.len(), 2, "{done}");
    // Codex names only the server at first, and refuses to call a tool that the server did not list.
    let [tools, skill] = match agent {
        "codex" => ["mcp__elenchos", "elenchos/SKILL.md"],
        _ => ["elenchos_load_task", "Check that a change really works"],
    };
    assert!(requests[0].contains(tools), "the tools were not listed\n{done}");
    assert!(requests[0].contains(skill), "the skill was not offered\n{done}");
    let port = format!("127.0.0.1:{}", trial.project.port);
    assert!(!requests[0].contains(&port) && requests[1].contains(&port), "the result did not arrive\n{done}");
}

#[test]
fn claude_calls_a_tool() {
    finds_the_skill_and_calls_a_tool("claude", "-p Look --allowedTools mcp__elenchos");
}

#[test]
fn codex_calls_a_tool() {
    finds_the_skill_and_calls_a_tool("codex", "exec Look");
}

#[test]
fn gemini_calls_a_tool() {
    finds_the_skill_and_calls_a_tool("gemini", "--approval-mode yolo -m gemini-2.5-flash -p Look");
}

#[test]
fn opencode_calls_a_tool() {
    finds_the_skill_and_calls_a_tool("opencode", "run Look");
}

const WORK: &str = "-p Work --permission-mode acceptEdits --output-format stream-json --verbose";

fn is_sent_back_until_the_task_passes(agent: &str, args: &str) -> Done {
    let trial = Trial::new(agent, &[Write(WRONG), Say("Done"), Write(RIGHT), Say("Repaired")]);
    trial.run(&["connect", agent, "--task", "task.json"]).expect_code(0);
    let done = trial.start(agent, args);
    let requests = trial.provider.requests();
    assert_eq!(requests.len(), 4, "{done}");
    assert!(!requests[1].contains("Failed: AC-2") && requests[2].contains("Failed: AC-2"));
    assert_eq!(trial.run(&["status", "latest"]).json()["status"], json!("VERIFIED"));
    done
}

#[test]
fn claude_is_sent_back_until_the_task_passes() {
    let done = is_sent_back_until_the_task_passes("claude", WORK);
    assert!(done.stdout.contains("Elenchos: VERIFIED"), "{done}");
}

#[test]
fn codex_is_sent_back_until_the_task_passes() {
    is_sent_back_until_the_task_passes(
        "codex",
        "exec --trust --sandbox workspace-write --dangerously-bypass-hook-trust Work",
    );
}

#[test]
fn gemini_is_sent_back_until_the_task_passes() {
    is_sent_back_until_the_task_passes("gemini", "--approval-mode yolo -m gemini-2.5-flash -p Work");
}

#[test]
fn claude_that_never_repairs_is_let_go_and_the_user_is_told() {
    let trial = Trial::new("claude", &[Say("Done")]);
    trial.run(&["connect", "claude", "--task", "task.json"]).expect_code(0);
    let done = trial.start("claude", WORK);
    assert_eq!(trial.provider.requests().len(), 3, "{done}");
    assert!(done.stdout.contains("No repairs are left"), "{done}");
}
