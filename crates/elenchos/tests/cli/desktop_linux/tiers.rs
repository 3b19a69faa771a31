use serde_json::{Value, json};

use super::{GTK3, program};
use crate::mcp_sessions::Agent;
use crate::support::Sandbox;
use crate::support::display::UsersDisplay;
use crate::support::mcp::{CONSENT, Client, Reply};
use crate::support::shop::assert_mentions;

impl UsersDisplay {
    fn launch(&self, form: &Sandbox, variables: &[(&str, &str)]) -> Agent {
        form.settings(&json!({ "verification": { "headless": false } }));
        let apart = [
            ("DISPLAY", &*self.name),
            ("DBUS_SESSION_BUS_ADDRESS", ""),
            ("XDG_RUNTIME_DIR", form.root.to_str().unwrap()),
            CONSENT,
        ];
        launched(Agent::on(Client::start(form, &[&apart, variables].concat()), json!({})))
    }
}

fn launched(mut agent: Agent) -> Agent {
    let receipt = agent.call("target_launch", json!({ "kind": "desktop" })).ok();
    assert_eq!(receipt["status"], "EXECUTED", "{receipt}");
    agent
}

fn type_by(agent: &mut Agent, tier: &str, text: &str) -> Reply {
    agent.call("ui_act", json!({ "step": format!("Type \"{text}\" into the \"Name\" field"), "tier": tier }))
}

#[track_caller]
fn assert_receipt(receipt: &Value, status: &str, tier: &str) {
    assert_eq!([&receipt["status"], &receipt["tier"]], [status, tier], "{receipt}");
}

#[test]
fn each_tier_is_in_its_receipt_and_one_with_no_effect_is_not_executed() {
    let form = program(GTK3);
    let mut agent = launched(Agent::begin(&form, json!({})));
    assert_receipt(&type_by(&mut agent, "A", "Ann").ok(), "EXECUTED", "A");
    assert_receipt(&type_by(&mut agent, "C", "Zoë 茶").ok(), "EXECUTED", "C");
    agent.check("The \"Name\" field has value \"Zoë 茶\"", "PASS");
    let ignored = agent.call("ui_act", json!({ "step": "Press F9", "tier": "B" })).ok();
    assert_receipt(&ignored, "UNDECIDED", "B");
    assert_mentions(&ignored["reason"], "no effect");
    assert_eq!(agent.call("ui_act", json!({ "step": "Click \"Send\"", "tier": "B" })).ok()["status"], "UNDECIDED");
    agent.check("\"Ready\" is visible", "PASS");
    // At a `!` the form gives up the focus.
    assert_mentions(&type_by(&mut agent, "C", &format!("!{}", "x".repeat(200))).ok()["reason"], "focus");
    assert!(form.read(agent.file("journal.ndjson")).contains(r#""tier":"C""#));
    agent.client.disconnect();
}

#[test]
fn on_the_users_display_system_wide_input_needs_their_leave() {
    let (form, display) = (program(GTK3), UsersDisplay::start());
    let mut agent = display.launch(&form, &[]);
    assert!(type_by(&mut agent, "C", "Ann").refused("CONSENT_REQUIRED").contains("ELENCHOS_ALLOW_INPUT_INJECTION"));
    assert_mentions(&agent.call("ui_act", json!({ "step": "Hover over \"Send\"" })).ok()["reason"], "tier C");
    assert_receipt(&type_by(&mut agent, "A", "Ann").ok(), "EXECUTED", "A");
    agent.client.disconnect();
    for variable in ["ELENCHOS_ALLOW_INPUT_INJECTION", "VERIRUN_ALLOW_INPUT_INJECTION"] {
        let mut agent = display.launch(&form, &[(variable, "1")]);
        assert_receipt(&type_by(&mut agent, "C", "Bo").ok(), "EXECUTED", "C");
        agent.client.disconnect();
    }
}
