//! Pictures, marks in the tree, going on after a repair, and joining the user's server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Agent, ref_of, site};
use crate::support::serve_in_background;

fn picture(agent: &mut Agent, mut arguments: Value) -> Vec<u8> {
    arguments["run_id"] = "latest".into();
    let reply = agent.client.request("tools/call", json!({ "name": "ui_screenshot", "arguments": arguments }));
    let content = &reply["result"]["content"][0];
    assert_eq!([&content["type"], &content["mimeType"]], ["image", "image/png"], "{reply}");
    STANDARD.decode(content["data"].as_str().unwrap()).unwrap()
}

/// The PNG's width and height.
fn screenshot(agent: &mut Agent, arguments: Value) -> [u32; 2] {
    let png = picture(agent, arguments);
    [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
}

#[test]
fn the_tree_marks_what_is_out_of_reach_and_a_picture_shows_the_page_or_an_element() {
    let sandbox = site(
        "<nav><a href=/a>Home</a></nav><form style='position: absolute; inset: 0 0 auto; height: 90px; background: #eee'>
        <button style='margin: 40px'>Send</button></form>
        <button style='margin-top: 3000px; width: 200px; height: 50px; margin-inline: 99px'>Far</button><p style='height: 99px'>",
    );
    let mut agent = Agent::begin(&sandbox, json!({}));
    let tree = agent.launch()["view"]["tree"].take();
    let line = |text| tree.as_str().unwrap().lines().find(|line| line.contains(text)).unwrap();
    assert!(
        line("Home").contains("(covered)") && line("Far").contains("(off screen)") && !line("Send").contains('('),
        "{tree}"
    );
    assert_eq!(screenshot(&mut agent, json!({}))[0], 1024);
    assert_eq!(screenshot(&mut agent, json!({ "ref": ref_of(&tree, "Far") })), [224, 74]);
    agent.call("ui_screenshot", json!({ "ref": "e99" })).refused("NO_TARGET");
    assert!(agent.client.request("tools/list", Value::Null).to_string().len() < 12_000);
}

#[test]
fn a_picture_has_its_secrets_covered() {
    let red_in = |text: String| {
        let sandbox = site(&format!("<h1 style='color: red'>{text}</h1>"));
        let mut agent = Agent::begin(&sandbox, json!({}));
        agent.launch();
        crate::covered::colours_in(picture(&mut agent, json!({})))[0]
    };
    assert!(red_in(format!("abc_{}", "a1".repeat(12))) > 500);
    assert_eq!(red_in(format!("ghp_{}", "a1".repeat(12))), 0);
}

#[test]
fn a_failure_stands_until_the_files_have_changed_and_the_same_check_holds() {
    let sandbox = site("<h1>Closed</h1>");
    let mut agent = Agent::begin(&sandbox, json!({}));
    agent.launch();
    agent.check("\"Open\" is visible", "FAIL");
    sandbox.write("index.html", "<h1>Open</h1>");
    agent.act("Reload the page");
    agent.check("\"Open\" is visible", "PASS");
    assert_eq!(agent.finalize("UNATTESTED")["checks"], 2);
    sandbox.run(&["audit", "latest"]).expect_code(0);
}

#[test]
fn the_address_of_the_users_running_server_joins_it() {
    let page = axum::routing::get(|| async { axum::response::Html("<h1>Already running</h1>") });
    let (url, _server) = serve_in_background(axum::Router::new().route("/", page));
    let sandbox = site("");
    sandbox.write("elenchos.json", json!({ "application": { "start": "sleep 60", "url": url } }).to_string());
    let mut agent = Agent::begin(&sandbox, json!({}));
    assert_ne!(agent.call("target_launch", json!({})).ok()["status"], "EXECUTED");
    let joined = agent.call("target_launch", json!({ "url": url })).ok();
    assert_eq!((&joined["status"], &joined["configured"]), (&json!("EXECUTED"), &json!(false)), "{joined}");
    agent.check("\"Already running\" is visible", "PASS");
}
