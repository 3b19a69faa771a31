//! The one place where the browser's requests are held and answered. The fence, the restraint, the import of storage
//! and the test's faults say how.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::devtools::commands::{
    ContinueWithAuth, DisableFetch, DivertRequest, EnableFetch, FailRequest, FulfillRequest,
};
use super::devtools::types::Header;
use super::devtools::{CallError, Connection, Event};
use super::faults::Paused;
use super::network::Stage;
use super::state::{State, Watcher};

/// Its icon keeps the browser from asking the application for one.
const EMPTY_PAGE: &str = "<!doctype html><link rel=icon href=data:,>";

/// What becomes of a request that is held.
pub enum Answer {
    Continue,
    /// The request fails, and the page is told so.
    Block,
    /// The navigation is called off. Unlike any other failure, this leaves the old document in place.
    Abort,
    /// It goes to this address instead, and the page is not waited for.
    Divert(String),
    EmptyPage,
}

impl State {
    pub fn holds_requests(&self) -> bool {
        let blocks_writes = self.emulation.writes.as_ref().is_some_and(super::WriteWatch::blocks);
        let is_bounded = self.guard.is_some() || self.emulation.restraint.is_some() || blocks_writes;
        self.is_importing || is_bounded || self.answers_challenges() || !self.faults.is_empty()
    }

    fn answers_challenges(&self) -> bool {
        self.emulation.basic_auth.is_some() || self.emulation.cancels_challenges
    }

    /// The command that holds them, if they are to be held.
    fn interception(&self) -> Option<EnableFetch> {
        self.holds_requests().then(|| EnableFetch { handle_auth_requests: self.answers_challenges() })
    }
}

/// Holds the requests of a tab, frame or worker, or lets them go, as the state now demands.
pub async fn update(connection: &Connection, watcher: &Watcher, session: &str) -> Result<(), CallError> {
    let interception = watcher.state().interception();
    match interception {
        Some(enable) => connection.call(session, enable).await.map(drop),
        None => connection.call(session, DisableFetch {}).await.map(drop),
    }
}

/// As [`update`], for a target that has just been attached and answers nothing yet.
pub fn attach(connection: &Connection, state: &State, session: &str) {
    if let Some(enable) = state.interception() {
        connection.tell(session, enable);
    }
}

/// Answers a request that `session`, which belongs to `tab`, has held.
pub fn hear(connection: &Arc<Connection>, state: &mut State, session: &str, event: &Event, tab: &str) {
    if let Event::AuthRequired { request_id, auth_challenge } = event {
        // A request that is challenged twice has had the wrong password.
        let is_first = state.challenged.insert(request_id.clone());
        let auth = state.emulation.basic_auth.as_ref().filter(|auth| is_first && auth.answers(auth_challenge));
        let auth_challenge_response = match auth.map(|auth| &auth.credentials) {
            Some(it) => json!({ "response": "ProvideCredentials", "username": it.username, "password": it.password }),
            None => json!({ "response": "CancelAuth" }),
        };
        return connection.tell(session, ContinueWithAuth { request_id: request_id.clone(), auth_challenge_response });
    }
    let is_blocked_write = state.watch_writes(event);
    let Event::RequestPaused { request_id, request, resource_type, frame_id, network_id } = event else { return };
    let answer = match &mut state.guard {
        _ if state.is_importing => Answer::EmptyPage,
        _ if is_blocked_write => Answer::Block,
        Some(guard) => guard.judge(request, resource_type, frame_id, tab),
        None => state.restrain(request, resource_type, frame_id == tab),
    };
    let request_id = request_id.clone();
    match answer {
        Answer::Continue => {
            let paused = Paused { session: session.to_owned(), request_id, network_id: network_id.clone() };
            state.faults.treat(connection, &mut state.network, paused, request);
        }
        Answer::Block => connection.tell(session, FailRequest { request_id, error_reason: "BlockedByClient" }),
        Answer::Abort => {
            connection.tell(session, FailRequest { request_id, error_reason: "Aborted" });
            state.network.arrive(frame_id);
        }
        Answer::Divert(url) => {
            state.network.stage(network_id, Stage::Held);
            connection.tell(session, DivertRequest { request_id, url });
        }
        Answer::EmptyPage => {
            let response_headers = vec![Header { name: "Content-Type".into(), value: "text/html".into() }];
            let body = BASE64_STANDARD.encode(EMPTY_PAGE);
            connection.tell(session, FulfillRequest { request_id, response_code: 200, response_headers, body });
        }
    }
}
