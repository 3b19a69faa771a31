//! Phrases, faults, looks and queries in a session.

use serde_json::json;

use super::{Agent, site};

#[test]
fn a_session_knows_the_projects_phrases_and_can_make_a_request_fail() {
    let sandbox = site(
        "<button onclick=\"fetch('/api').then(it => o.textContent = 'Got ' + it.status)\">Load</button>\
         <p id=o style=color:red>",
    );
    let phrases =
        "## Load the data\nClick \"Load\".\n\n## The reply is {{code}}\nVerify \"Got {{code}}\" is visible.\n";
    sandbox.write("tests/shop_phrases.md", phrases);
    let mut agent = Agent::begin(&sandbox, json!({}));
    agent.launch();
    agent.act("Make GET /api fail with 503. Make GET /tips fail");
    agent.act("Load the data");
    let checked = agent.check("The reply is 503. Verify \"Got 503\" is red", "PASS");
    assert!(checked.to_string().contains("never sent GET /tips"), "{checked}");
    agent.check("The reply is 200", "FAIL");
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_queries_only_the_database_of_the_application_that_it_started() {
    let server = crate::databases::servers::Server::postgres();
    server.create("shop", "CREATE TABLE orders (who text); INSERT INTO orders VALUES ('Tea')");
    let sandbox = site("<h1>Shop</h1>");
    sandbox.write(".env", format!("DATABASE_URL={}\n", server.url("shop")));
    let query =
        |place: &str, result: &str| format!("Verify the query \"SELECT who FROM orders\" on {place} returns {result}");
    let mut agent = Agent::begin(&sandbox, json!({}));
    let assert_refused = |agent: &mut Agent, place: &str| {
        agent.call("assert_evaluate", json!({ "check": query(place, "1 row") })).refused("OUT_OF_SCOPE");
    };
    assert_refused(&mut agent, "the database");
    agent.launch();
    agent.check(&query("the database", "\"Tea\""), "PASS");
    agent.check(&query("the database", "2 rows"), "FAIL");
    assert_refused(&mut agent, &format!("\"{}\"", server.url("shop")));
}
