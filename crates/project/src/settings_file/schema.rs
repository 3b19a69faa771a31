//! The JSON Schema of a settings file. Any file may leave a key to the other, so little is required.

use elenchos_contract::schema::{anything, document, either, list, map, matching, object, scalar, text, with};
use serde_json::{Value, json};

use super::mcp::CAPABILITIES;
use super::{FORMAT_VERSION, MOST_REPAIRS};
use crate::{AGENT_PRESETS, IsolationMode};

pub fn settings_schema() -> Value {
    let an_agent = || either(choice(AGENT_PRESETS.map(|preset| preset.name)), json!({ "$ref": "#/definitions/agent" }));
    let members = [
        ("$schema", anything(), "Where an editor finds this schema. Elenchos does not read it."),
        ("detected", anything(), "What `elenchos init` found. Elenchos does not read it."),
        ("formatVersion", whole_number(1, FORMAT_VERSION), "A file in a newer format is refused."),
        ("repository", text(), "Moves the project root."),
        ("agent", an_agent(), "The coding agent: a preset's name, or an object."),
        ("agents", map(an_agent()), "Further agents by name, for `run --agent NAME`."),
        ("model", model(), "An OpenAI-compatible endpoint for writing tests."),
        ("application", application(), "How the application starts, and where it answers."),
        ("verification", verification(), "How work is verified and repaired."),
        ("workspace", workspace(), "How the agent's worktree is prepared."),
        ("isolation", isolation(), "Confines the agent and the application."),
        ("mcp", mcp(), "What you allow an agent over MCP. Counts only in .elenchos/config.json."),
    ];
    document("Elenchos settings", with(object(&[], members), json!({ "definitions": { "agent": agent() } })))
}

fn agent() -> Value {
    let dollars = json!({ "type": ["number", "string"], "exclusiveMinimum": 0, "pattern": r"^\s*[0-9.]+\s*$" });
    let members = [
        ("provider", text(), "Without `args`, a preset's name chooses that preset. Anything else is a label."),
        ("command", text(), "A program on the PATH, or a path from the project root."),
        ("args", list(scalar()), "Its arguments. {{prompt}}, {{promptFile}} and {{cwd}} are filled in."),
        ("extraArgs", list(scalar()), "Added to the arguments."),
        ("timeoutMs", positive(), "The limit on one call of the agent."),
        ("maxCost", dollars, "Ends a run whose agent has spent more US dollars than this."),
        ("launchCwd", text(), "Where its process starts, if not in the worktree."),
        ("env", environment(), "Added to its environment."),
        ("maxOutputBytes", positive(), "How much of its output is captured."),
    ];
    object(&[], members)
}

fn model() -> Value {
    let members = [
        ("url", text(), "The endpoint, such as http://localhost:11434/v1."),
        ("name", text(), "The model's name there."),
        ("keyEnv", text(), "The environment variable that holds the key."),
    ];
    object(&["url", "name"], members)
}

fn application() -> Value {
    let members = [
        ("start", command_line(), "The command that starts it, run without a shell."),
        ("reset", command_line(), "A command that runs before each test."),
        ("url", text(), "Where it answers. {{port}} stands for a free port."),
        ("external", flag(), "You or a container run the server, so its listener is not checked."),
        ("services", list(service()), "Other servers that it needs. They start in order, before it."),
        ("allowRemoteUrl", flag(), "Allows hosts beyond loopback."),
        ("writes", texts(), "Patterns of tracked files that it may change while it is verified."),
        ("readinessTimeoutMs", positive(), "How long to wait for `url` to answer."),
        ("env", environment(), "Added to its environment."),
    ];
    object(&[], members)
}

fn service() -> Value {
    let members = [
        ("name", matching(r"^\s*[A-Za-z0-9_-]{1,64}\s*$"), "Names its log files. {{port.NAME}} is its port."),
        ("start", command_line(), "The command that starts it. Needed unless it is external."),
        ("url", text(), "Where it answers. {{port}} stands for a free port."),
        ("env", environment(), "Added to its environment."),
        ("cwd", text(), "Where it starts, from the project root."),
        ("external", flag(), "You or a container run the server, so its listener is not checked."),
    ];
    object(&["url"], members)
}

fn verification() -> Value {
    let members = [
        ("verifier", choice(["builtin", "kane", "auto"]), "Who judges."),
        ("browser", text(), "A headless shell, Chromium, Chrome or Edge."),
        ("command", text(), "Kane's path."),
        ("maxRepairAttempts", whole_number(0, MOST_REPAIRS.into()), "How often a FAIL goes back to the agent."),
        ("repairStartupFailures", flag(), "Sends an application that does not start back to the agent."),
        ("verifyBeforeImplement", flag(), "Checks the baseline first, and gives the agent its failure."),
        ("timeoutSeconds", positive(), "The limit on one run of a test."),
        ("headless", flag(), "false shows the browser's window."),
        ("allowUnsandboxedBrowser", flag(), "Where the system denies the browser its sandbox, starts it without."),
        ("retainWorkspace", flag(), "Keeps the worktree after the run."),
        ("protect", texts(), "Patterns of files that may not change during a run."),
        ("setupTest", text(), "A test that signs in once for all others, from the project root."),
        ("hiddenTests", texts(), "Files or folders of tests that the agent never sees."),
        ("proveBudgetSeconds", positive(), "How long `run --prove` may spend on reverting hunks."),
        ("testFile", text(), "The test for tasks that name none, from the project root."),
        ("env", environment(), "Added to the environment of `reset` and of `Run` sentences."),
        ("maxOutputBytes", positive(), "The most that Kane may print."),
        ("authoringTimeoutMs", positive(), "The limit on each call that writes or resolves a test."),
    ];
    object(&[], members)
}

fn workspace() -> Value {
    let members = [
        ("carry", texts(), "Patterns of ignored files and folders that are copied into the worktree."),
        ("setup", either(text(), list(command_line())), "Commands that install dependencies in the worktree."),
        ("prepare", either(text(), list(command_line())), "Commands that follow those before every attempt."),
        ("setupTimeoutMs", positive(), "The limit on each command of `setup` and `prepare`."),
        ("reuse", flag(), "Keeps the files of a large worktree for the next run."),
        ("databases", map(text()), "For a database that is not to be copied: `share`, or the address of another."),
    ];
    object(&[], members)
}

fn isolation() -> Value {
    let members = [
        ("mode", choice(IsolationMode::ALL.map(|mode| mode.name())), "What confines them."),
        ("image", text(), "The container's image."),
        ("engine", command_line(), "The container engine's command."),
        ("engineArgs", list(scalar()), "Added to the engine's arguments."),
        ("writable", texts(), "Further paths that may be written."),
        ("readable", texts(), "Further paths that may be read."),
        ("hidden", texts(), "Paths that cannot be seen."),
        ("agentState", texts(), "Where the agent keeps its login and its sessions."),
        ("passEnv", texts(), "Names of environment variables that are passed in."),
    ];
    object(&[], members)
}

fn mcp() -> Value {
    let capability = || choice(CAPABILITIES.iter().copied());
    let members = [
        ("allowVerify", flag(), "Lets an agent start the configured application and run contracts."),
        ("allowLaunch", flag(), "With that, lets it launch any command."),
        ("allowHosts", texts(), "Hosts beyond loopback that it may declare, with no port or wildcard."),
        ("capabilities", either(capability(), list(capability())), "What it may ask for."),
    ];
    object(&[], members)
}

fn choice(names: impl IntoIterator<Item = &'static str>) -> Value {
    json!({ "enum": Vec::from_iter(names) })
}

fn flag() -> Value {
    json!({ "type": "boolean" })
}

/// It may be written in quotes.
fn whole_number(least: u64, most: u64) -> Value {
    json!({ "type": ["integer", "string"], "minimum": least, "maximum": most, "pattern": r"^\s*[0-9]+\s*$" })
}

fn positive() -> Value {
    whole_number(1, u32::MAX.into())
}

fn texts() -> Value {
    either(text(), list(text()))
}

fn command_line() -> Value {
    either(text(), with(list(scalar()), json!({ "minItems": 1 })))
}

fn environment() -> Value {
    with(map(scalar()), json!({ "propertyNames": { "pattern": "^[^=]+$" } }))
}

#[cfg(test)]
mod tests {
    use super::super::isolation::ISOLATION;
    use super::super::services::SERVICE;
    use super::super::{AGENT, APPLICATION, MCP, MODEL, TOP, VERIFICATION, WORKSPACE, names};
    use super::*;

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        for (schema, read) in [
            (settings_schema(), names(TOP)),
            (agent(), names(AGENT)),
            (model(), names(MODEL)),
            (application(), names(APPLICATION)),
            (service(), names(SERVICE)),
            (verification(), names(VERIFICATION)),
            (workspace(), names(WORKSPACE)),
            (isolation(), names(ISOLATION)),
            (mcp(), names(MCP)),
        ] {
            assert_eq!(Vec::from_iter(schema["properties"].as_object().unwrap().keys()), read);
        }
    }
}
