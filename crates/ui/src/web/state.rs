//! What the browser's events have told us of one context.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use elenchos_evidence::{Happening, Outcome};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::cdp::{Connection, Listener, Message, text};
use super::fence::{self, Guard};
use super::network::Network;
use super::screen::Screen;

/// So that a page which logs without end cannot fill the journal.
const MOST_HAPPENINGS_OF_A_KIND: usize = 100;

/// What the reader cannot learn from its isolated world.
const IN_PAGE_WORLD: &str = concat!(include_str!("js/pending.js"), include_str!("js/closed-roots.js"));

pub struct Watcher {
    connection: Arc<Connection>,
    context: String,
    screen: Screen,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Debug, Clone)]
pub struct Tab {
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub was_visited: bool,
    /// How many documents have arrived in it.
    pub arrivals: u64,
}

/// A tab, a cross-site frame or a worker.
struct Attached {
    target: String,
    tab: String,
}

pub struct Dialog {
    pub session: String,
    pub message: String,
    pub default_answer: String,
}

pub struct State {
    /// In the order in which they were opened.
    pub tabs: Vec<Tab>,
    /// The tabs that were switched to, the current one last.
    pub trail: Vec<String>,
    sessions: HashMap<String, Attached>,
    pub network: Network,
    pub happenings: Vec<Happening>,
    pub dialog: Option<Dialog>,
    /// Set once the page has crashed or hung.
    pub breakdown: Option<Outcome>,
    /// We have closed the context, so its silence means nothing.
    pub is_closed: bool,
    pub guard: Option<Guard>,
    /// How often the reader has said that it is still at work.
    pub heartbeats: u64,
    /// The data of a drag that the browser has begun and handed to us.
    pub drag: Option<Value>,
    /// The session and node of a file field that wants files.
    pub file_chooser: Option<(String, Value)>,
    /// Suggested names of the downloads under way.
    downloads: HashMap<String, String>,
    /// Frames that this context has loaded. Download events name nothing else that is ours.
    frames: Vec<String>,
}

impl State {
    pub fn tab(&self) -> Option<&Tab> {
        self.trail.iter().rev().find_map(|target| self.tabs.iter().find(|tab| tab.target == *target))
    }

    /// The session of a frame that has a process of its own.
    pub fn session_of(&self, frame: &str) -> Option<&str> {
        self.sessions.iter().find(|(_, attached)| attached.target == frame).map(|(session, _)| session.as_str())
    }

    /// Whether `target` is a worker that is attached by itself, not through a tab.
    pub fn is_lone_worker(&self, target: &str) -> bool {
        self.session_of(target).is_some() && !self.tabs.iter().any(|tab| tab.target == target)
    }

    pub fn note(&mut self, happening: Happening) {
        let is_alike = |other: &&Happening| std::mem::discriminant(*other) == std::mem::discriminant(&happening);
        if self.happenings.iter().filter(is_alike).count() < MOST_HAPPENINGS_OF_A_KIND {
            self.happenings.push(happening);
        }
    }
}

impl Watcher {
    pub fn new(connection: Arc<Connection>, context: String, screen: Screen) -> Self {
        let state = State {
            tabs: Vec::new(),
            trail: Vec::new(),
            sessions: HashMap::new(),
            network: Network::default(),
            happenings: Vec::new(),
            dialog: None,
            breakdown: None,
            is_closed: false,
            guard: None,
            heartbeats: 0,
            drag: None,
            file_chooser: None,
            downloads: HashMap::new(),
            frames: Vec::new(),
        };
        Self { connection, context, screen, state: Mutex::new(state), changed: Notify::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the first event after which `find` has an answer.
    pub async fn until<T>(&self, mut find: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = find(&mut self.state()) {
                return found;
            }
            changed.await;
        }
    }

    fn attach(&self, state: &mut State, event: &Message) -> bool {
        let (info, session) = (&event.params["targetInfo"], text(&event.params["sessionId"]));
        let (target, kind) = (text(&info["targetId"]), text(&info["type"]));
        let is_in_context = info["browserContextId"] == *self.context;
        // A shared worker never starts if we let go of it at once.
        let is_lone_worker = kind == "shared_worker" || (kind == "service_worker" && state.guard.is_some());
        let tab = match state.sessions.get(&event.session_id) {
            Some(parent) => parent.tab.clone(),
            None if is_in_context && (kind == "page" || is_lone_worker) => target.clone(),
            None => return false,
        };
        // Sent without waiting: a target that is held for us answers nothing until the last of these.
        let tell = |method, params| self.connection.tell(&session, method, params);
        // A dedicated worker's requests are held with those of its page.
        if state.guard.is_some() && kind != "worker" {
            fence::hold_requests(&self.connection, &session);
        }
        if kind == "page" {
            if state.trail.is_empty() {
                self.screen.fit_blank_tab(&self.connection, &session);
            } else {
                self.screen.draw_in_full(&self.connection, &session);
            }
            tell("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
            tell("Input.setInterceptDrags", json!({ "enabled": true }));
            state.tabs.push(Tab {
                target: target.clone(),
                session: session.clone(),
                was_visited: state.tabs.is_empty(),
                arrivals: 0,
            });
            state.trail.extend(state.trail.is_empty().then(|| target.clone()));
        }
        // The pointer finds a cross-site frame by what is drawn, and a worker's canvas stops while it is not.
        if state.tabs.iter().any(|tab| tab.session == event.session_id) {
            self.screen.draw_in_full(&self.connection, &event.session_id);
        }
        if kind == "page" || kind == "iframe" {
            tell("Page.enable", json!({}));
            tell("Page.addScriptToEvaluateOnNewDocument", json!({ "source": IN_PAGE_WORLD }));
            tell("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
            tell("Log.enable", json!({}));
            state.frames.push(target.clone());
        }
        // The page's own events already cover what a service worker answers for it.
        if kind != "service_worker" && !is_lone_worker {
            tell(
                "Network.enable",
                json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1 }),
            );
            tell("Runtime.enable", json!({}));
            tell("Runtime.setAsyncCallStackDepth", json!({ "maxDepth": 12 }));
            tell(
                "Target.setAutoAttach",
                json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
            );
        }
        if kind == "shared_worker" {
            // The request for its script has the worker's id, and the page is never told of its end.
            state.network.abandon(&target);
        }
        tell("Runtime.runIfWaitingForDebugger", json!({}));
        state.sessions.insert(session, Attached { target, tab });
        true
    }

    fn hear_of_page(&self, state: &mut State, event: &Message, tab: &str) {
        let (params, session) = (&event.params, &event.session_id);
        let happening = match event.method.as_str() {
            "Runtime.consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let parts: Vec<String> = params["args"].as_array().into_iter().flatten().map(describe).collect();
                Some(Happening::ConsoleError { text: parts.join(" ") })
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                Some(Happening::UncaughtException {
                    text: details.get("exception").map_or_else(|| text(&details["text"]), describe),
                })
            }
            // Failed requests are reported by the network's events, and workers by their own sessions.
            "Log.entryAdded" if params["entry"]["level"] == "error" => {
                let is_new = !matches!(params["entry"]["source"].as_str(), Some("network" | "worker"));
                is_new.then(|| Happening::ConsoleError { text: text(&params["entry"]["text"]) })
            }
            method => state.network.hear(method, params, tab),
        };
        if let Some(happening) = happening {
            state.note(happening);
        }
        fence::hear(&self.connection, state, event, tab);
        match event.method.as_str() {
            "Page.javascriptDialogOpening" if params["type"] == "beforeunload" => {
                self.connection.tell(session, "Page.handleJavaScriptDialog", json!({ "accept": true }));
            }
            "Page.javascriptDialogOpening" => {
                let (message, default_answer) = (text(&params["message"]), text(&params["defaultPrompt"]));
                state.dialog = Some(Dialog { session: session.clone(), message, default_answer });
            }
            "Runtime.consoleAPICalled" if params["args"][0]["value"] == "elenchos:reading" => state.heartbeats += 1,
            // The worker may be attached before or after its script is asked for.
            "Network.requestWillBeSent"
                if state.sessions.values().any(|it| it.target == it.tab && params["requestId"] == *it.target) =>
            {
                state.network.abandon(&text(&params["requestId"]));
            }
            "Page.javascriptDialogClosed" => state.dialog = None,
            "Page.fileChooserOpened" => state.file_chooser = Some((session.clone(), params["backendNodeId"].clone())),
            "Page.frameNavigated" => {
                let tab = state.tabs.iter_mut().find(|tab| params["frame"]["id"] == *tab.target);
                tab.into_iter().for_each(|tab| tab.arrivals += 1);
            }
            "Page.frameAttached" => state.frames.push(text(&params["frameId"])),
            "Input.dragIntercepted" => state.drag = Some(params["data"].clone()),
            "Inspector.targetCrashed" if state.tab().is_some_and(|current| current.session == *session) => {
                state.breakdown = Some(Outcome::violated("a working page", "that it crashed"));
            }
            _ => {}
        }
    }
}

impl Listener for Watcher {
    fn hear(&self, event: &Message) -> bool {
        let mut state = self.state();
        let params = &event.params;
        let is_ours = match event.method.as_str() {
            "Target.attachedToTarget" => self.attach(&mut state, event),
            "Target.detachedFromTarget" => detach(&mut state, &text(&params["sessionId"])),
            "Browser.downloadWillBegin" if state.frames.contains(&text(&params["frameId"])) => {
                state.downloads.insert(text(&params["guid"]), text(&params["suggestedFilename"]));
                true
            }
            "Browser.downloadProgress" if params["state"] == "completed" => {
                let name = state.downloads.remove(&text(&params["guid"]));
                name.map(|name| state.note(Happening::Download { name })).is_some()
            }
            _ => {
                let tab = state.sessions.get(&event.session_id).map(|attached| attached.tab.clone());
                tab.map(|tab| self.hear_of_page(&mut state, event, &tab)).is_some()
            }
        };
        drop(state);
        if is_ours {
            self.changed.notify_waiters();
        }
        is_ours
    }
}

fn detach(state: &mut State, session: &str) -> bool {
    let Some(Attached { target, .. }) = state.sessions.remove(session) else { return false };
    state.tabs.retain(|tab| tab.session != session);
    state.dialog.take_if(|dialog| dialog.session == session);
    state.network.close(&target);
    true
}

/// A value of the page's, as a console would print it.
fn describe(object: &Value) -> String {
    match (&object["value"], &object["description"]) {
        (Value::String(text), _) | (_, Value::String(text)) => text.lines().take(4).collect::<Vec<_>>().join("\n"),
        (value, _) => value.to_string(),
    }
}
