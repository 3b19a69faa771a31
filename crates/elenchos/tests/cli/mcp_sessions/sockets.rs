//! WebSockets are held to the scope, whoever opens them.

use std::process::Child;

use serde_json::json;

use super::Agent;
use crate::support::Sandbox;
use crate::support::task::{eventually, unused_port};

const SERVER: &str = include_str!("../fixtures/sockets.py");

const ASK: &str = "const ask = (url) => new Promise((resolve) => Object.assign(new WebSocket(url), {
    onmessage: (event) => resolve(event.data), onerror: () => resolve('refused') }));";

const PAGE: &str = "<!doctype html><h1>Home</h1><script src=port.js></script><script src=ask.js></script><script>
    const show = (who) => (how) => document.body.append(Object.assign(document.createElement('p'), { textContent: `${who} ${how}` }));
    ask(`ws://${location.host}/own`).then(show('Own'));
    ask(`ws://localhost:${RELOAD_PORT}/reload`).then(show('Reload'));
    function stray() {
        ask('AWAY/api/live').then(show('Live'));
        ask('AWAY/page').then(show('Page'));
        ask('AWAY/tls'.replace('ws:', 'wss:')).then(show('Secure'));
        onmessage = (event) => show('Frame')(event.data);
        document.body.append(Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', src: 'frame.html' }));
        new Worker('worker.js').onmessage = (event) => show('Worker')(event.data);
        new SharedWorker('shared.js').port.onmessage = (event) => show('Shared')(event.data);
        navigator.serviceWorker.onmessage = (event) => show('Service')(event.data);
        navigator.serviceWorker.register('service.js');
        navigator.serviceWorker.ready.then((it) => it.active.postMessage(1));
    }
    </script><button onclick='stray()'>Stray</button>";

/// A server that is not the application's.
struct Stranger(Child);

impl Drop for Stranger {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_socket_reaches_the_application_and_the_declared_endpoints_and_nothing_else() {
    let (other, port) = (Sandbox::new(), unused_port());
    let mut command = other.write("sockets.py", SERVER).write("sockets.log", "").program("python3");
    let _stranger =
        Stranger(command.args(["sockets.py", &port.to_string()]).stderr(std::process::Stdio::null()).spawn().unwrap());
    eventually("the other server listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());

    let site = Sandbox::new();
    let application = json!({ "start": "python3 sockets.py {{port}}", "url": "http://127.0.0.1:{{port}}" });
    site.write("sockets.py", SERVER).write("elenchos.json", json!({ "application": application }).to_string());
    for (name, text) in [
        ("index.html", PAGE),
        ("ask.js", ASK),
        ("frame.html", "<script>ASK ask('AWAY/frame').then((how) => parent.postMessage(how, '*'))</script>"),
        ("worker.js", "ASK ask('AWAY/worker').then((how) => postMessage(how))"),
        ("shared.js", "ASK onconnect = (event) => ask('AWAY/shared').then((how) => event.ports[0].postMessage(how))"),
        ("service.js", "ASK onmessage = (event) => ask('AWAY/service').then((how) => event.source.postMessage(how))"),
    ] {
        site.write(name, text.replace("ASK", ASK).replace("AWAY", &format!("ws://127.0.0.1:{port}")));
    }

    let away = format!("http://127.0.0.1:{port}");
    for (endpoints, live, rest, reached) in [
        (vec![], "refused", "refused", 0),
        (vec![format!("{away}/api")], "heard", "refused", 1),
        (vec![away], "heard", "heard", 7),
    ] {
        let mut agent = Agent::begin(&site, json!({ "declared_endpoints": endpoints }));
        agent.launch();
        agent.check("\"Own heard\" is visible", "PASS");
        agent.check("\"Reload heard\" is visible", "PASS");
        agent.check("\"Error\" is not visible", "PASS");
        agent.act("Click \"Stray\"");
        agent.check(&format!("\"Live {live}\" is visible"), "PASS");
        agent.check("\"Secure refused\" is visible", "PASS");
        for who in ["Page", "Frame", "Worker", "Shared", "Service"] {
            agent.check(&format!("\"{who} {rest}\" is visible"), "PASS");
        }
        let checked = agent.check("\"Error\" is not visible", "INCONCLUSIVE").to_string();
        assert!(checked.contains(&format!("a WebSocket to 127.0.0.1:{port}")), "{checked}");
        assert_eq!(other.read("sockets.log").lines().count(), reached, "{}", other.read("sockets.log"));
    }
}
