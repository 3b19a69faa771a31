//! `design tests`: promises that clash only in some situation.

use serde_json::json;

use super::design::{approved, design, listed, scenario, with_model};
use super::event;

const PAGE: &str = "## Inviting\nAn admin must be able to invite. A member must not invite.\n\n\
                    ## Plans\nA Free plan with three seats shall refuse invitations.\n";

#[test]
fn promises_that_clash_in_a_situation_become_a_question_that_shows_it() {
    let sandbox = approved(PAGE);
    let answer = |admins: &str| {
        json!({
            "scenarios": [scenario("Admin", "Verify \"Invite\" is visible", "ac-1"), scenario("Member", "Verify \"Ask\" is visible", "ac-2")],
            "logic": {
                "ac-1": format!("PREMISE admins:\r\nWHEN user is admin\r\nTHEN user may invite\r\n{admins}"),
                "ac-2": "PREMISE members:\nWHEN user is member\nTHEN NOT user may invite\nPREMISE role:\nEXCLUSIVE\nuser is admin\nuser is member",
                "uc-2.1": "PREMISE full:\nWHEN plan is free\nAND seats >= 3\nTHEN NOT user may invite",
            },
        })
    };
    let model = with_model(&sandbox, &[answer("AND NOT user may invite"), answer("")]);
    let paused = design(&sandbox, &["--use-case", "uc-1", "--max", "9"], 3);
    assert!(model.prompts()[1].contains("the logic of ac-1 contradicts itself when user is admin"));
    let pause = event(&paused, "session_paused");
    assert_eq!(pause["pending_questions"].as_array().unwrap().len(), 1);
    let text = pause["pending_questions"][0]["text"].as_str().unwrap();
    for part in ["able to invite.", "refuse invitations.", "when user is admin and plan is free and seats >= 3"] {
        assert!(text.contains(part), "{text}");
    }
    design(&sandbox, &["--resume", pause["sid"].as_str().unwrap(), "--answer", "conflict:ac-1+uc-2.1=1"], 0);
    assert_eq!(listed(&sandbox, "test", "title"), [json!("Member")]);
}
