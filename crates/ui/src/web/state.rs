//! What the browser's events have told us of one context.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};

use elenchos_contract::Viewport;
use elenchos_evidence::{Happening, Outcome};
use elenchos_host::Locked;
use serde_json::Value;
use tokio::sync::Notify;

use super::devtools::commands::{
    AddScript, EnableLog, EnableNetwork, EnablePage, EnableRuntime, HOLD_NEW_TARGETS, RunIfWaiting,
    SetAsyncCallStackDepth, SetFocusEmulation, SetInterceptDrags, SetInterceptFileChooser,
};
use super::devtools::types::{RemoteObject, TargetInfo};
use super::devtools::{Connection, Event, Listener};
use super::documents::WORLD;
use super::emulation::{Emulation, set_offline};
use super::faults::Faults;
use super::fence::{self, Guard};
use super::intercept;
use super::network::Network;
use super::recorder::{self, Recorder};
use super::reloads::ReloadWatch;
use crate::surface::Sent;

/// So that a page which logs without end cannot fill the journal.
const MOST_HAPPENINGS_OF_A_KIND: usize = 100;

/// What the reader cannot learn from its isolated world.
const IN_PAGE_WORLD: &str = concat!(
    include_str!("js/clock.js"),
    include_str!("js/pending.js"),
    include_str!("js/activity.js"),
    include_str!("js/closed-roots.js"),
    include_str!("js/canvas-text.js"),
    include_str!("js/clipboard.js"),
    include_str!("js/file-picker.js")
);

/// Browsers do not show a page's own words here.
const LEAVE_WARNING: &str = "Leave site? Changes you made may not be saved.";

pub struct Watcher {
    connection: Arc<Connection>,
    context: String,
    pub viewport: Viewport,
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
    kind: String,
}

pub struct Dialog {
    pub session: String,
    pub message: String,
    /// `None` for one that has no field.
    pub default_answer: Option<String>,
    /// It is the warning on leaving the page.
    pub holds_navigation: bool,
}

/// A file field that wants files.
pub struct FileChooser {
    pub session: String,
    pub field: Option<i64>,
    pub takes_several: bool,
}

#[derive(Default)]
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
    /// Storage is being written, on pages that the application must not be asked for.
    pub is_importing: bool,
    /// How often the reader has said that it is still at work.
    pub heartbeats: u64,
    /// The data of a drag that the browser has begun and handed to us.
    pub drag: Option<Value>,
    pub file_chooser: Option<FileChooser>,
    /// What a page has copied last.
    pub clipboard: String,
    pub emulation: Emulation,
    pub faults: Faults,
    /// Kept only under a restraint.
    pub sent: Vec<Sent>,
    /// The requests that have been asked for a password.
    pub challenged: HashSet<String>,
    pub reloads: ReloadWatch,
    /// Only while a person is at the controls.
    pub recorder: Option<Recorder>,
    /// Suggested names of the downloads under way.
    downloads: HashMap<String, String>,
    /// The name under which the browser has stored it.
    pub last_download: Option<String>,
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

    pub fn all_sessions(&self) -> impl Iterator<Item = &String> {
        self.sessions.keys()
    }

    /// A dedicated worker's requests are held with those of its page.
    pub fn sessions_with_requests(&self) -> Vec<String> {
        self.sessions.iter().filter(|(_, it)| it.kind != "worker").map(|(session, _)| session.clone()).collect()
    }

    pub fn sessions_with_documents(&self) -> Vec<String> {
        self.sessions
            .iter()
            .filter(|(_, it)| !it.kind.ends_with("worker"))
            .map(|(session, _)| session.clone())
            .collect()
    }

    pub fn note(&mut self, happening: Happening) {
        let kind = |it: &Happening| (std::mem::discriminant(it), it.status().is_some_and(|status| status >= 500));
        let alike = self.happenings.iter().filter(|other| kind(other) == kind(&happening)).count();
        // One error that repeats must not crowd out another.
        let is_news = || alike < 3 * MOST_HAPPENINGS_OF_A_KIND && !self.happenings.contains(&happening);
        if alike < MOST_HAPPENINGS_OF_A_KIND || is_news() {
            self.happenings.push(happening);
        }
    }
}

impl Watcher {
    pub fn new(connection: Arc<Connection>, context: String, viewport: Viewport) -> Self {
        Self { connection, context, viewport, state: Mutex::default(), changed: Notify::new() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.locked()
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

    fn attach(&self, state: &mut State, parent: &str, session: String, info: &TargetInfo) -> bool {
        let (connection, target, kind) = (&self.connection, info.target_id.clone(), info.r#type.as_str());
        let is_in_context = info.browser_context_id == self.context;
        let is_lone_worker = kind == "shared_worker" || kind == "service_worker";
        let tab = match state.sessions.get(parent) {
            Some(parent) => parent.tab.clone(),
            None if is_in_context && (kind == "page" || is_lone_worker) => target.clone(),
            None => return false,
        };
        // No reply is waited for: a target that is held for us answers nothing until it is told to run.
        if kind != "worker" {
            intercept::attach(connection, state, &session);
        }
        if kind == "page" {
            state.emulation.size(connection, &session, state.emulation.viewport.unwrap_or(self.viewport));
            connection.tell(&session, SetFocusEmulation { enabled: true });
            connection.tell(&session, SetInterceptDrags { enabled: true });
            state.tabs.push(Tab {
                target: target.clone(),
                session: session.clone(),
                was_visited: state.tabs.is_empty(),
                arrivals: 0,
            });
            state.trail.extend(state.trail.is_empty().then(|| target.clone()));
        }
        if kind == "page" || kind == "iframe" {
            connection.tell(&session, EnablePage {});
            connection.tell(&session, AddScript { source: IN_PAGE_WORLD, world_name: None });
            connection.tell(&session, AddScript { source: include_str!("js/flashes.js"), world_name: Some(WORLD) });
            connection.tell(&session, SetInterceptFileChooser { enabled: true });
            connection.tell(&session, EnableLog {});
            // The first tab is opened before it is known which test will get it.
            if !state.frames.is_empty() {
                state.emulation.apply(connection, &session);
            }
            state.frames.push(target.clone());
        }
        if is_lone_worker && tab == target {
            state.network.add_worker(&target);
        }
        // A service worker is attached by itself and through each tab, and is heard only once.
        if !is_lone_worker || tab == target {
            let no_bodies =
                EnableNetwork { max_total_buffer_size: 0, max_resource_buffer_size: 0, max_post_data_size: 1 };
            connection.tell(&session, no_bodies);
            if state.emulation.is_offline {
                set_offline(connection, &session, true);
            }
            connection.tell(&session, EnableRuntime {});
            connection.tell(&session, SetAsyncCallStackDepth { max_depth: 12 });
        }
        if !is_lone_worker {
            connection.tell(&session, HOLD_NEW_TARGETS);
        }
        if kind == "shared_worker" {
            // The request for its script has the worker's id, and the page is never told of its end.
            state.network.abandon(&target);
        }
        connection.tell(&session, RunIfWaiting {});
        state.sessions.insert(session, Attached { target, tab, kind: kind.to_owned() });
        true
    }

    fn hear_of_page(&self, state: &mut State, session: &str, event: &Event, tab: &str) {
        let happening = match event {
            Event::ConsoleCalled { r#type, args } if r#type == "error" || r#type == "assert" => {
                Some(Happening::ConsoleError { text: Vec::from_iter(args.iter().map(RemoteObject::printed)).join(" ") })
            }
            Event::ExceptionThrown { exception_details: details } => Some(Happening::UncaughtException {
                text: details.exception.as_ref().map_or_else(|| details.text.clone(), RemoteObject::printed),
            }),
            // Failed requests are reported by the network's events, and workers by their own sessions.
            Event::LogEntryAdded { entry }
                if entry.level == "error" && !["network", "worker"].contains(&&*entry.source) =>
            {
                Some(Happening::ConsoleError { text: entry.text.clone() })
            }
            Event::RequestWillBeSent { .. } if state.is_importing => None,
            _ => state.network.hear(event, tab),
        };
        recorder::hear(state, event);
        state.reloads.hear(event, tab);
        if let Some(happening) = happening.filter(|it| !state.reloads.excuses(it)) {
            state.note(happening);
        }
        intercept::hear(&self.connection, state, session, event, tab);
        fence::hear(&self.connection, state, session, event, tab);
        match event {
            Event::DialogOpening { r#type, message, default_prompt } => {
                let holds_navigation = r#type == "beforeunload";
                let message = if holds_navigation { LEAVE_WARNING } else { message }.to_owned();
                let default_answer = (r#type == "prompt").then(|| default_prompt.clone());
                state.dialog = Some(Dialog { session: session.to_owned(), message, default_answer, holds_navigation });
            }
            Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:copied") => {
                state.clipboard = args.get(1).and_then(|text| text.value.as_str()).unwrap_or_default().to_owned();
            }
            Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:reading") => {
                state.heartbeats += 1;
            }
            Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:unread") => {
                state.network.leave_unread(args.get(1).and_then(|url| url.value.as_str()).unwrap_or_default());
            }
            Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:held") => {
                let url = args.get(1).and_then(|url| url.value.as_str()).unwrap_or_default().to_owned();
                state.note_sent(Sent { method: "MESSAGE".to_owned(), url, is_held: true, ..Sent::default() });
            }
            // The worker may be attached before or after its script is asked for.
            Event::RequestWillBeSent { request_id, .. }
                if state.sessions.values().any(|it| it.target == it.tab && it.target == *request_id) =>
            {
                state.network.abandon(request_id);
            }
            Event::DialogClosed { .. } => state.dialog = None,
            Event::FileChooserOpened { backend_node_id: field, mode } => {
                let takes_several = mode == "selectMultiple";
                state.file_chooser = Some(FileChooser { session: session.into(), field: *field, takes_several });
            }
            Event::FrameNavigated { frame } => {
                state.tabs.iter_mut().filter(|tab| tab.target == frame.id).for_each(|tab| tab.arrivals += 1);
            }
            Event::FrameAttached { frame_id } => state.frames.push(frame_id.clone()),
            Event::DragIntercepted { data } => state.drag = Some(data.clone()),
            Event::TargetCrashed {} if state.tab().is_some_and(|current| current.session == session) => {
                state.breakdown = Some(Outcome::violated("a working page", "that it crashed"));
            }
            _ => {}
        }
    }
}

impl Listener for Watcher {
    fn hear(&self, session: &str, event: &Event) -> bool {
        let mut state = self.state();
        let is_ours = match event {
            Event::Attached { session_id, target_info } => {
                self.attach(&mut state, session, session_id.clone(), target_info)
            }
            Event::Detached { session_id } => detach(&mut state, session_id),
            Event::DownloadWillBegin { frame_id, guid, suggested_filename } if state.frames.contains(frame_id) => {
                state.downloads.insert(guid.clone(), suggested_filename.clone());
                state.last_download = None;
                true
            }
            Event::DownloadProgress { guid, state: progress } if progress == "completed" => {
                let name = state.downloads.remove(guid);
                if name.is_some() {
                    state.last_download = Some(guid.clone());
                }
                name.map(|name| state.note(Happening::Download { name })).is_some()
            }
            _ => {
                let tab = state.sessions.get(session).map(|attached| attached.tab.clone());
                tab.map(|tab| self.hear_of_page(&mut state, session, event, &tab)).is_some()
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
