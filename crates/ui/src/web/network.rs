//! Follows a context's requests and navigations, and decides which of them the page has to wait for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use elenchos_evidence::Happening;
use elenchos_host::http::is_loopback;
use tokio::time::Instant;
use url::Url;

use super::devtools::Event;
use super::devtools::types::Response;
use super::habits::{Habit, Origin};
use super::talk::{Channels, is_hot_reload};
use crate::surface::{Exchange, Traffic, Work};
use crate::view::Chore;

/// These never end, or do not bear on what the page shows.
const BACKGROUND_TYPES: &[&str] =
    &["EventSource", "WebSocket", "Media", "Ping", "Prefetch", "Manifest", "CSPViolationReport"];

/// Words in the path of a GET that is meant to stay open.
const LONG_POLL_WORDS: &str = "poll longpoll polling subscribe listen stream events sse socket sockjs signalr watch \
                               wait comet cometd updates changes hmr livereload bus";

/// A navigation that was asked for and has not begun by now was called off, or went to another program.
const NAVIGATION_INTENT: Duration = Duration::from_secs(2);

const MOST_EXCHANGES: usize = 5000;

#[derive(Default)]
pub struct Network {
    generation: u64,
    requests: HashMap<String, Request>,
    navigations: HashMap<String, Navigation>,
    habits: HashMap<String, Habit>,
    exchanges: Vec<Exchange>,
    started: u64,
    servers: BTreeSet<String>,
    channels: Channels,
    /// The shared and service workers, which belong to no tab.
    workers: HashSet<String>,
    svg_pictures: HashSet<String>,
    /// The `Refresh` header of each frame's document.
    refreshes: HashMap<String, String>,
    /// Whether the current document has had an input, so that what begins now is not the page's own.
    has_had_input: bool,
    /// Whether the last action was an input, as opposed to going to an address.
    follows_input: bool,
    stages: HashMap<String, Stage>,
    pub has_been_offline: bool,
}

struct Request {
    number: u64,
    method: String,
    url: String,
    tab: String,
    frame: String,
    loader: String,
    habit: String,
    since: Instant,
    kind: String,
    is_document: bool,
    is_awaited: bool,
    status: Option<u16>,
}

struct Navigation {
    tab: String,
    since: Instant,
    has_begun: bool,
}

impl Navigation {
    fn is_live(&self) -> bool {
        self.has_begun || self.since.elapsed() < NAVIGATION_INTENT
    }
}

/// What a test has done to a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    MadeUp,
    Held,
    Released,
    Delayed(Duration),
}

impl Network {
    /// Takes an event of `tab` or of one of its frames or workers.
    pub fn hear(&mut self, event: &Event, tab: &str) -> Option<Happening> {
        match event {
            Event::RequestWillBeSent { .. } => self.start(event, tab),
            Event::ResponseReceived { request_id, response } => return self.answer(request_id, response),
            Event::SocketCreated { request_id, url } => {
                self.note_server(&url.replacen("ws", "http", 1));
                self.channels.open_socket(request_id, url, tab);
            }
            Event::SocketSent { request_id, response } => self.channels.send(request_id, &response.payload_data),
            Event::SocketReceived { request_id, response } => self.channels.receive(request_id, &response.payload_data),
            Event::DataReceived { request_id } => self.channels.receive(request_id, ""),
            Event::SocketClosed { request_id } => drop(self.channels.close(request_id)),
            // The page itself may close a socket before it is open.
            Event::SocketFailed { request_id, error_message }
                if !error_message.contains("closed before") && !self.has_been_offline =>
            {
                let url = self.channels.close(request_id)?;
                return Some(Happening::FailedRequest { method: "GET".into(), url, failure: error_message.clone() });
            }
            Event::LoadingFinished { request_id } => drop(self.end(request_id)),
            Event::LoadingFailed { request_id, error_text, canceled } => {
                let is_made_up = self.is_at(request_id, Stage::MadeUp)
                    || (self.has_been_offline && error_text.contains("DISCONNECTED"));
                let request = self.end(request_id)?;
                self.habits.get_mut(&request.habit)?.last_failed |= is_made_up;
                let is_reported = request.status.is_some_and(|status| status >= 400);
                if !canceled && !is_reported && !is_made_up {
                    let Request { habit, method, url, .. } = request;
                    let failed = Happening::FailedRequest { method, url: url.clone(), failure: error_text.clone() };
                    return self.failure(&habit, &url, failed);
                }
            }
            Event::FrameRequestedNavigation { frame_id, url, disposition, .. }
                if disposition == "currentTab" && url.starts_with("http") =>
            {
                self.navigate(frame_id, tab, false);
            }
            Event::FrameStartedLoading { frame_id } => self.navigate(frame_id, tab, true),
            Event::FrameStoppedLoading { frame_id } | Event::FrameDownloads { frame_id } => self.arrive(frame_id),
            // A page may change its address while it is on its way to another.
            Event::NavigatedWithinDocument { frame_id, .. }
                if !self.requests.values().any(|request| request.is_document && request.frame == *frame_id) =>
            {
                self.arrive(frame_id);
            }
            Event::FrameNavigated { frame } => {
                self.arrive(&frame.id);
                if frame.id == tab {
                    self.has_had_input = false;
                    self.channels.close_all_of(tab);
                }
                // No event ends the old document's requests. That the new one is still arriving, its reader says.
                let is_within = |it: &Request| it.frame == frame.id || (frame.id == tab && it.tab == tab);
                self.forget(|request| is_within(request) && (request.loader != frame.loader_id || request.is_document));
            }
            Event::FrameDetached { frame_id, reason } => {
                self.arrive(frame_id);
                self.forget(|request| request.frame == *frame_id && !(reason == "swap" && request.is_document));
            }
            _ => {}
        }
        None
    }

    fn start(&mut self, event: &Event, tab: &str) {
        let Event::RequestWillBeSent {
            request_id: id,
            request,
            r#type,
            frame_id,
            loader_id,
            initiator,
            redirect_response,
        } = event
        else {
            return;
        };
        let (method, url, kind) = (request.method.clone(), request.url.clone(), r#type.as_str());
        if !url.starts_with("http") || kind == "Preflight" {
            return;
        }
        self.note_server(&url);
        // A redirect keeps the id.
        let redirected = redirect_response.as_ref().and_then(|response| {
            self.answer(id, response);
            self.end(id)
        });
        let origin = Origin::of(initiator);
        let key = format!("{method} {} {}", url.split('?').next().unwrap_or_default(), origin.code);
        let is_of_input = self.has_had_input;
        let habit = self.habits.entry(key.clone()).or_insert_with(|| Habit::new(&origin, is_of_input));
        habit.open_round(&method, kind);
        let is_own_beacon = kind == "Ping" && Url::parse(&url).is_ok_and(|url| is_loopback(&url));
        let is_prefetch = self.workers.contains(tab) && method == "GET";
        let is_background =
            (BACKGROUND_TYPES.contains(&kind) && !is_own_beacon) || habit.is_poll || is_prefetch || is_icon(&url);
        if kind == "EventSource" && is_of_input && habit.is_of_input {
            self.channels.open_stream(id, &url, tab);
        }
        let is_awaited = redirected.as_ref().map_or(!is_background, |request| request.is_awaited);
        self.generation += u64::from(is_awaited);
        self.started += 1;
        if self.exchanges.len() == MOST_EXCHANGES {
            self.exchanges.drain(..MOST_EXCHANGES / 2);
        }
        self.exchanges.push(Exchange {
            number: self.started,
            method: method.clone(),
            url: url.clone(),
            status: None,
            is_made_up: false,
        });
        let request = Request {
            number: self.started,
            method,
            url,
            tab: tab.to_owned(),
            frame: frame_id.clone(),
            loader: loader_id.clone(),
            habit: key,
            since: Instant::now(),
            kind: kind.to_owned(),
            is_document: kind == "Document",
            is_awaited,
            status: None,
        };
        self.requests.insert(id.to_owned(), request);
    }

    fn note_server(&mut self, url: &str) {
        if self.servers.len() < MOST_EXCHANGES {
            self.servers.extend(Url::parse(url).map(|url| url.origin().ascii_serialization()));
        }
    }

    /// The origins of all that was asked, sockets included.
    pub fn servers(&self) -> Vec<String> {
        self.servers.iter().cloned().collect()
    }

    fn answer(&mut self, id: &str, response: &Response) -> Option<Happening> {
        let is_made_up = self.is_at(id, Stage::MadeUp);
        let request = self.requests.get_mut(id)?;
        let status = u16::try_from(response.status?).ok()?;
        // The page may well ask again before it has read the body.
        if request.status.replace(status).is_none() {
            self.habits.entry(request.habit.clone()).or_default().close_round(
                &request.method,
                request.status,
                request.since,
            );
        }
        if let Some(exchange) = self.exchanges.iter_mut().rfind(|exchange| exchange.number == request.number) {
            (exchange.status, exchange.is_made_up) = (Some(status), is_made_up);
        }
        let is_stream = response.mime_type == "text/event-stream";
        if request.is_awaited && (is_stream || request.kind == "Ping") {
            request.is_awaited = false;
            self.generation += 1;
            if is_stream && self.has_had_input {
                self.channels.open_stream(id, &request.url, &request.tab);
            }
        }
        if response.mime_type == "image/svg+xml" && self.svg_pictures.len() < MOST_EXCHANGES {
            self.svg_pictures.insert(request.url.clone());
        }
        if request.is_document {
            let refresh = response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("refresh"));
            let refresh = refresh.and_then(|(_, value)| value.as_str()).unwrap_or_default();
            self.refreshes.insert(request.frame.clone(), refresh.to_owned());
        }
        let (habit, method, url) = (request.habit.clone(), request.method.clone(), request.url.clone());
        if status >= 400 {
            return self.failure(&habit, &url, Happening::reply(&method, &url, status)).filter(|_| !is_made_up);
        }
        self.habits.get_mut(&habit)?.last_failed = false;
        None
    }

    fn failure(&mut self, habit: &str, url: &str, failed: Happening) -> Option<Happening> {
        self.habits.get_mut(habit)?.last_failed = true;
        (!is_icon(url)).then_some(failed)
    }

    fn end(&mut self, id: &str) -> Option<Request> {
        let request = self.requests.remove(id)?;
        self.channels.close(id);
        self.stages.remove(id);
        self.generation += u64::from(request.is_awaited);
        if request.status.is_none() {
            self.habits.entry(request.habit.clone()).or_default().close_round(&request.method, None, request.since);
        }
        Some(request)
    }

    fn forget(&mut self, is_gone: impl Fn(&Request) -> bool) {
        let gone: Vec<String> =
            self.requests.iter().filter(|(_, request)| is_gone(request)).map(|(id, _)| id.clone()).collect();
        gone.iter().for_each(|id| drop(self.end(id)));
    }

    /// Notes that a frame is about to load another document.
    pub fn navigate(&mut self, frame: &str, tab: &str, has_begun: bool) {
        self.generation += 1;
        self.navigations.insert(frame.to_owned(), Navigation { tab: tab.to_owned(), since: Instant::now(), has_begun });
    }

    pub fn arrive(&mut self, frame: &str) {
        self.generation += u64::from(self.navigations.remove(frame).is_some());
    }

    /// Drops the work of a tab, or of a frame that had a process of its own.
    pub fn close(&mut self, target: &str) {
        self.navigations.retain(|frame, navigation| frame != target && navigation.tab != target);
        self.forget(|request| request.tab == target || request.frame == target);
        self.generation += 1;
    }

    pub fn has_had_input(&self) -> bool {
        self.has_had_input
    }

    pub fn follows_input(&self) -> bool {
        self.follows_input
    }

    /// Whether no request is open, awaited or not, and no worker runs on its own.
    pub fn is_idle(&self) -> bool {
        let is_hot_reload = |request: &Request| request.kind == "EventSource" && is_hot_reload(&request.url);
        self.workers.is_empty()
            && self.requests.values().all(is_hot_reload)
            && !self.navigations.values().any(Navigation::is_live)
    }

    pub fn begin_action(&mut self, is_input: bool) {
        self.has_had_input |= is_input;
        self.follows_input = is_input;
        self.habits.values_mut().for_each(Habit::begin_action);
    }

    /// The request itself may be heard of later.
    pub fn stage(&mut self, id: &str, stage: Stage) {
        self.stages.insert(id.to_owned(), stage);
        self.generation += 1;
        self.requests.get_mut(id).into_iter().for_each(|request| request.since = Instant::now());
    }

    fn is_at(&self, id: &str, stage: Stage) -> bool {
        self.stages.get(id) == Some(&stage)
    }

    pub fn holds_a_request(&self) -> bool {
        self.requests.keys().any(|id| self.is_at(id, Stage::Held))
    }

    pub fn add_worker(&mut self, target: &str) {
        self.workers.insert(target.to_owned());
    }

    /// Stops waiting for the body of a reply that the page has not begun to read.
    pub fn leave_unread(&mut self, url: &str) {
        let is_it = |it: &&mut Request| it.is_awaited && it.status.is_some() && it.kind == "Fetch" && it.url == url;
        if let Some(request) = self.requests.values_mut().filter(is_it).min_by_key(|it| it.number) {
            request.is_awaited = false;
            self.generation += 1;
        }
    }

    pub fn chores(&self, tab: &str) -> Vec<Chore> {
        self.channels.chores(tab).collect()
    }

    pub fn is_svg(&self, url: &str) -> bool {
        self.svg_pictures.contains(url)
    }

    pub fn refresh_of(&self, frame: &str) -> Option<String> {
        self.refreshes.get(frame).cloned()
    }

    pub fn has_forgotten(&self) -> bool {
        self.exchanges.first().is_some_and(|first| first.number > 1)
    }

    /// Stops waiting for a request or a navigation.
    pub fn abandon(&mut self, id: &str) {
        self.arrive(id);
        if let Some(request) = self.requests.get_mut(id) {
            request.is_awaited = false;
            self.generation += 1;
        }
    }

    pub fn is_navigating(&self, tab: &str) -> bool {
        self.navigations.values().any(|navigation| navigation.tab == tab && navigation.has_begun)
    }

    /// Whether the tab's top document is about to be replaced.
    pub fn is_leaving(&self, tab: &str) -> bool {
        self.navigations.get(tab).is_some_and(Navigation::is_live)
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn traffic(&self, tab: &str) -> Traffic {
        let bears = |it: &Request| it.tab == tab || (!tab.is_empty() && self.workers.contains(&it.tab));
        let requests = self
            .requests
            .iter()
            .filter(|(id, request)| request.is_awaited && bears(request) && !self.is_at(id, Stage::Held))
            .map(|(id, request)| Work {
                id: id.clone(),
                label: format!("{} {}", request.method, request.url),
                since: request.since,
                delay: if let Some(Stage::Delayed(span)) = self.stages.get(id) { *span } else { Duration::ZERO },
                only_reads: (request.method == "GET" && !request.is_document) || request.kind == "Ping",
                brings_content: matches!(&*request.kind, "XHR" | "Fetch" | "Script") && !is_long_poll(&request.url),
                is_navigation: request.is_document,
                is_own_code: request.kind == "Script"
                    && Url::parse(&request.url).is_ok_and(|url| is_loopback(&url))
                    && !is_long_poll(&request.url),
            });
        let is_live = |it: &Navigation| it.tab == tab && it.is_live();
        let navigations = self.navigations.iter().filter(|(_, it)| is_live(it)).map(|(frame, navigation)| Work {
            id: frame.clone(),
            label: "a navigation".to_owned(),
            since: navigation.since,
            delay: Duration::ZERO,
            only_reads: false,
            brings_content: true,
            is_navigation: true,
            is_own_code: false,
        });
        Traffic { generation: self.generation, pending: requests.chain(navigations).collect(), has_delays: false }
    }

    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }
}

fn is_long_poll(url: &str) -> bool {
    let path = url.split('?').next().unwrap_or_default().to_lowercase();
    path.split(|it: char| !it.is_alphabetic()).any(|word| LONG_POLL_WORDS.split(' ').any(|it| it == word))
}

/// The browser asks for this by itself.
fn is_icon(url: &str) -> bool {
    url.ends_with("/favicon.ico")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::web::habits::MOST_REPEATS;

    /// Runs one request to its end, and says whether the page had to wait for it.
    fn is_awaited(network: &mut Network, scheduled_by: &str, status: u16) -> bool {
        let initiator =
            json!({ "stack": { "callFrames": [], "parent": { "description": scheduled_by, "callFrames": [] } } });
        let request = json!({ "method": "GET", "url": "http://localhost/items" });
        let started = json!({ "requestId": "1", "type": "Fetch", "request": request, "initiator": initiator });
        let event = |method, params| Event::read(method, params).unwrap();
        network.hear(&event("Network.requestWillBeSent", started), "tab");
        let is_awaited = !network.traffic("tab").pending.is_empty();
        network.hear(
            &event("Network.responseReceived", json!({ "requestId": "1", "response": { "status": status } })),
            "tab",
        );
        network.hear(&event("Network.loadingFinished", json!({ "requestId": "1" })), "tab");
        is_awaited
    }

    #[test]
    fn a_poll_is_known_by_its_second_round_and_a_button_that_asks_the_same_is_not() {
        let mut network = Network::default();
        let rounds = ["setInterval", "setInterval", "await"].map(|by| is_awaited(&mut network, by, 200));
        assert_eq!(rounds, [true, false, true]);
    }

    #[test]
    fn retries_are_awaited_until_they_are_plainly_endless() {
        let mut network = Network::default();
        let awaited = (0..20).filter(|_| is_awaited(&mut network, "setInterval", 500)).count();
        assert_eq!(awaited, MOST_REPEATS as usize);
    }

    #[test]
    fn the_same_request_after_each_of_many_actions_is_no_poll() {
        let mut network = Network::default();
        for _ in 0..20 {
            network.begin_action(true);
            assert!(is_awaited(&mut network, "await", 200));
        }
    }
}
