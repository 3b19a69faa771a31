//! Keeps a browser that explores by itself from changing anything, from signing out and from leaving the application.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use serde_json::{Value, json};
use url::{Origin, Url};

use super::devtools::Connection;
use super::devtools::commands::AddStatement;
use super::devtools::types::Request;
use super::intercept::Answer;
use super::state::State;
use crate::surface::Sent;
use crate::view::words_of;

const MOST_NOTED: usize = 500;
/// In characters.
const LONGEST_BODY: usize = 20_000;

/// The kinds of request that a page makes for its data, and not for how it looks.
const DATA_KINDS: &[&str] = &["Document", "XHR", "Fetch", "Ping", "EventSource", "Prefetch"];

/// With one of these in its address, even a GET is taken to write.
const WRITING_WORDS: &str = "delete destroy remove purge wipe truncate unsubscribe revoke deactivate shutdown";

/// Each may be written as several words.
const SIGNING_OUT: &str = "logout logoff signout signoff logmeout signmeout endsession abmelden ausloggen uitloggen \
    deconnexion déconnexion deconnecter déconnecter cerrarsesion cerrarsesión salir sair esci wyloguj loggaut выйти \
    выход ログアウト 退出 退出登录 注销 登出 로그아웃";

#[derive(Debug, Clone)]
pub struct Restraint {
    /// Those of the application.
    origins: Vec<Origin>,
    may_write: bool,
    /// It never accepts, so a request that is sent here stays open. One that DevTools held would go on to the server
    /// as soon as we let go of the browser.
    sink: Arc<TcpListener>,
}

#[derive(Debug, PartialEq, Eq)]
enum Ruling {
    Pass,
    Hold,
    /// It would take the tab out of the application.
    Stop,
}

impl Restraint {
    /// If it `may_write`, it may do so to these `origins` only.
    pub fn new(origins: Vec<Origin>, may_write: bool) -> io::Result<Self> {
        Ok(Self { origins, may_write, sink: Arc::new(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?) })
    }

    fn rule(&self, request: &Request, kind: &str, is_top: bool) -> Ruling {
        let Some(url) = Url::parse(&request.url).ok().filter(|url| url.scheme().starts_with("http")) else {
            return Ruling::Pass;
        };
        let (is_own, is_data) = (self.origins.contains(&url.origin()), DATA_KINDS.contains(&kind));
        let address = &url[url::Position::BeforePath..url::Position::AfterQuery];
        let only_reads = match request.method.as_str() {
            "GET" | "HEAD" => !(is_data && names_a_write(address)),
            "OPTIONS" => true,
            _ => is_own && is_graphql_query(&request.post_data),
        };
        match () {
            () if kind == "Document" && is_top && !is_own => Ruling::Stop,
            () if is_data && names_signing_out(address) => Ruling::Hold,
            () if only_reads || (self.may_write && is_own) => Ruling::Pass,
            () => Ruling::Hold,
        }
    }

    /// For a tab, or a frame with a process of its own.
    pub(super) fn apply(&self, connection: &Connection, session: &str) {
        let open: Vec<String> =
            self.origins.iter().filter(|_| self.may_write).map(Origin::ascii_serialization).collect();
        let source = format!("{{ {}\nholdMessages({}); }}", include_str!("js/held-messages.js"), json!(open));
        connection.tell(session, AddStatement { source });
    }
}

impl State {
    /// Notes a request, and says what becomes of it.
    pub(super) fn restrain(&mut self, request: &Request, kind: &str, is_top: bool) -> Answer {
        let Some(restraint) = &self.emulation.restraint else { return Answer::Continue };
        let (ruling, sink) = (restraint.rule(request, kind, is_top), restraint.sink.local_addr());
        if DATA_KINDS.contains(&kind) || ruling != Ruling::Pass {
            self.note_sent(Sent {
                method: request.method.clone(),
                url: request.url.clone(),
                body: request.post_data.chars().take(LONGEST_BODY).collect(),
                is_navigation: kind == "Document" && is_top,
                is_held: ruling == Ruling::Hold,
            });
        }
        match (ruling, sink) {
            (Ruling::Pass, _) => Answer::Continue,
            (Ruling::Hold, Ok(sink)) if kind != "Document" => Answer::Divert(format!("http://{sink}/")),
            (Ruling::Hold | Ruling::Stop, _) => Answer::Abort,
        }
    }

    pub(super) fn note_sent(&mut self, sent: Sent) {
        if self.sent.len() < MOST_NOTED {
            self.sent.push(sent);
        }
    }
}

/// Whether an address or a control's name is that of signing out.
pub fn names_signing_out(text: &str) -> bool {
    let words = words_of(text);
    let is_it = |run: &[String]| SIGNING_OUT.split(' ').any(|it| it == run.concat());
    (1..=3).any(|length| words.windows(length).any(is_it))
}

pub fn names_a_write(address: &str) -> bool {
    words_of(address).iter().any(|word| WRITING_WORDS.split(' ').any(|it| it == word))
}

/// GraphQL reads by POST. A query that is named only by its hash could be anything.
fn is_graphql_query(body: &str) -> bool {
    let only_reads = |operation: &Value| {
        let text = operation["query"].as_str().unwrap_or_default().trim_start();
        let begins_as_one = text.starts_with('{') || text.starts_with("query") || text.starts_with("fragment");
        let is_known = |key: &String| ["query", "variables", "operationName", "extensions"].contains(&key.as_str());
        let has_only_its_parts = operation.as_object().is_some_and(|parts| parts.keys().all(is_known));
        has_only_its_parts && begins_as_one && text.contains('{') && !text.contains("mutation")
    };
    match serde_json::from_str(body) {
        Ok(Value::Array(batch)) => !batch.is_empty() && batch.iter().all(only_reads),
        Ok(operation) => only_reads(&operation),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::Ruling::{Hold, Pass, Stop};
    use super::*;

    #[test]
    fn only_reads_pass_unless_writes_to_the_application_are_allowed() {
        let own = Url::parse("http://localhost:1").unwrap().origin();
        let [careful, bold] = [false, true].map(|may_write| Restraint::new(vec![own.clone()], may_write).unwrap());
        for (method, url, kind, body, rulings) in [
            ("GET", "http://localhost:1/items", "Document", "", [Pass, Pass]),
            ("GET", "http://localhost:1/icons/delete.svg", "Image", "", [Pass, Pass]),
            ("GET", "http://localhost:1/items?action=delete", "Fetch", "", [Hold, Pass]),
            ("GET", "http://localhost:1/users/sign_out", "Document", "", [Hold, Hold]),
            ("POST", "http://localhost:1/api/logOut", "Fetch", "", [Hold, Hold]),
            ("DELETE", "http://localhost:1/items/1", "XHR", "", [Hold, Pass]),
            ("POST", "http://localhost:2/pay", "Fetch", "", [Hold, Hold]),
            ("POST", "http://localhost:1/graphql", "Fetch", r#"{"query": "query A { a }"}"#, [Pass, Pass]),
            ("POST", "http://localhost:1/graphql", "Fetch", r#"[{"query": "{ a } mutation { b }"}]"#, [Hold, Pass]),
            ("POST", "http://localhost:1/searches", "Fetch", r#"{"query": "query tea"}"#, [Hold, Pass]),
            ("POST", "http://localhost:1/searches", "Fetch", r#"{"query": "{a}", "save": true}"#, [Hold, Pass]),
            ("GET", "http://localhost:1/cerrar-sesion", "Document", "", [Hold, Hold]),
            ("GET", "http://localhost:2/", "Document", "", [Stop, Stop]),
        ] {
            let request =
                Request { method: method.into(), url: url.into(), post_data: body.into(), ..Request::default() };
            assert_eq!([&careful, &bold].map(|it| it.rule(&request, kind, true)), rulings, "{method} {url} {body}");
        }
    }
}
