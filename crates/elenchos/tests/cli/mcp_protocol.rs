//! `elenchos mcp`, as terse and careless clients speak to it.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::mcp::Client;

#[test]
fn a_terse_client_is_understood() {
    let sandbox = Sandbox::new();
    let mut client = Client::spawn(&sandbox, &[]);
    assert_eq!(client.request("server/discover", json!({}))["error"]["code"], -32601);
    let greeting = &client.request("initialize", json!({}))["result"];
    assert_eq!([&greeting["protocolVersion"], &greeting["serverInfo"]["name"]], ["2024-11-05", "elenchos"]);
    assert!(greeting["instructions"].as_str().unwrap().len() < 600);
    assert!(client.request("tools/list", Value::Null)["result"]["tools"].is_array());
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!((client.disconnect(), &client.unread[..]), (Some(0), &[][..]));
}

#[test]
fn a_version_is_agreed_after_discovery() {
    let sandbox = Sandbox::new();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for (asked, agreed) in [("2025-06-18", "2025-06-18"), ("2999-01-01", "2025-11-25")] {
        let mut client = Client::spawn(&sandbox, &[]);
        let discovered = client.request("server/discover", json!({ "_meta": meta }));
        assert!(discovered["result"]["supportedVersions"].as_array().unwrap().contains(&json!(agreed)));
        assert_eq!(
            client.request("initialize", json!({ "protocolVersion": asked }))["result"]["protocolVersion"],
            agreed
        );
        assert_eq!(client.request("ping", json!({}))["result"], json!({}));
    }
}

#[test]
fn a_bad_line_gets_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &[]);
    let ping =
        |padding| format!(r#"{{"jsonrpc":"2.0","id":"x","method":"ping","params":{{"a":"{}"}}}}"#, "a".repeat(padding));
    let (too_long, too_deep) = (ping(16 << 20), "[".repeat(100_000));
    let cases: [(&[u8], Value, i32); 10] = [
        (b"{not json", Value::Null, -32700),
        (b"{\"id\":\"x\",\"method\":\"\xff\"}", Value::Null, -32700),
        (too_deep.as_bytes(), Value::Null, -32700),
        (too_long.as_bytes(), Value::Null, -32600),
        (b"[]", Value::Null, -32600),
        (br#"{"id":"x"}"#, json!("x"), -32600),
        (br#"{"id":{},"method":"ping"}"#, Value::Null, -32600),
        (br#"{"id":"x","method":"initialize","params":7}"#, json!("x"), -32602),
        (br#"{"id":"x","method":"tools/call","params":{}}"#, json!("x"), -32602),
        (br#"{"id":"x","method":"tools/call","params":{"name":"no_such_tool"}}"#, json!("x"), -32602),
    ];
    for (line, id, code) in cases {
        client.send_line(line);
        let answer = client.receive(|_| true);
        assert_eq!(
            (answer.get("id"), &answer["error"]["code"]),
            (Some(&id).filter(|id| !id.is_null()), &json!(code)),
            "{answer}"
        );
    }
    for unanswered in ["", "\r", r#"{"method":"notifications/new"}"#, r#"{"id":9,"result":{}}"#] {
        client.send_line(unanswered);
    }
    client.send_line(format!("\u{feff}{}\r", ping(1 << 20)));
    assert_eq!(client.receive(|_| true), json!({ "jsonrpc": "2.0", "id": "x", "result": {} }));
}
