//! The one place where the browser's requests are held and answered. The fence, and the import of storage, say how.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::devtools::commands::{ContinueRequest, DisableFetch, EnableFetch, FailRequest, FulfillRequest};
use super::devtools::types::Header;
use super::devtools::{CallError, Connection, Event};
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
    EmptyPage,
}

impl State {
    pub fn holds_requests(&self) -> bool {
        self.is_importing || self.guard.is_some()
    }
}

/// Holds the requests of a tab, frame or worker, or lets them go, as the state now demands.
pub async fn update(connection: &Connection, watcher: &Watcher, session: &str) -> Result<(), CallError> {
    let holds_requests = watcher.state().holds_requests();
    if holds_requests {
        connection.call(session, EnableFetch {}).await.map(drop)
    } else {
        connection.call(session, DisableFetch {}).await.map(drop)
    }
}

/// As [`update`], for a target that has just been attached and answers nothing yet.
pub fn attach(connection: &Connection, state: &State, session: &str) {
    if state.holds_requests() {
        connection.tell(session, EnableFetch {});
    }
}

/// Answers a request that `session`, which belongs to `tab`, has held.
pub fn hear(connection: &Connection, state: &mut State, session: &str, event: &Event, tab: &str) {
    let Event::RequestPaused { request_id, request, resource_type, frame_id } = event else { return };
    let answer = match &mut state.guard {
        _ if state.is_importing => Answer::EmptyPage,
        Some(guard) => guard.judge(request, resource_type, frame_id, tab),
        None => Answer::Continue,
    };
    let request_id = request_id.clone();
    match answer {
        Answer::Continue => connection.tell(session, ContinueRequest { request_id }),
        Answer::Block => connection.tell(session, FailRequest { request_id, error_reason: "BlockedByClient" }),
        Answer::Abort => {
            connection.tell(session, FailRequest { request_id, error_reason: "Aborted" });
            state.network.arrive(frame_id);
        }
        Answer::EmptyPage => {
            let response_headers = vec![Header { name: "Content-Type".into(), value: "text/html".into() }];
            let body = BASE64_STANDARD.encode(EMPTY_PAGE);
            connection.tell(session, FulfillRequest { request_id, response_code: 200, response_headers, body });
        }
    }
}
