//! Sockets and event streams: whether the page is waiting for one, or is being told something.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::view::{Chore, ChoreKind};

/// A channel that has left a message unanswered for this long is not waited for again.
const LONGEST_ANSWER: Duration = Duration::from_secs(5);
/// The pause after which an answer counts as complete.
const SOCKET_PAUSE: Duration = Duration::from_millis(400);
const STREAM_PAUSE: Duration = Duration::from_millis(1500);
const MOST_CHANNELS: usize = 200;

/// Parts of the addresses at which development servers announce changes to the source.
const HOT_RELOAD: &[&str] =
    &["hmr", "/?token=", "livereload", "live-reload", "sockjs-node", "browser-sync", "ng-cli-ws"];

#[derive(Default)]
pub struct Channels(HashMap<String, Channel>);

struct Channel {
    url: String,
    tab: String,
    pause: Duration,
    asked_at: Option<Instant>,
    /// When the last part of an answer came. What nobody asked for is the page's own business.
    told_at: Option<Instant>,
}

impl Channels {
    pub fn open_socket(&mut self, id: &str, url: &str, tab: &str) {
        if !is_hot_reload(url) {
            self.open(id, url, tab, SOCKET_PAUSE);
        }
    }

    /// For a stream that an input has opened, which is its question too.
    pub fn open_stream(&mut self, id: &str, url: &str, tab: &str) {
        self.open(id, url, tab, STREAM_PAUSE);
        self.send(id, url);
    }

    fn open(&mut self, id: &str, url: &str, tab: &str, pause: Duration) {
        if self.0.len() < MOST_CHANNELS {
            let channel = Channel { url: url.into(), tab: tab.into(), pause, asked_at: None, told_at: None };
            self.0.insert(id.into(), channel);
        }
    }

    pub fn send(&mut self, id: &str, message: &str) {
        if let Some(channel) = self.0.get_mut(id).filter(|_| !is_heartbeat(message)) {
            channel.asked_at.get_or_insert_with(Instant::now);
        }
    }

    pub fn receive(&mut self, id: &str, message: &str) {
        if let Some(channel) = self.0.get_mut(id).filter(|it| !is_heartbeat(message) || it.asked_at.is_some()) {
            let is_answer = channel.asked_at.take().is_some() || channel.is_telling();
            channel.told_at = is_answer.then(Instant::now);
        }
    }

    /// Returns its address.
    pub fn close(&mut self, id: &str) -> Option<String> {
        self.0.remove(id).map(|channel| channel.url)
    }

    pub fn close_all_of(&mut self, tab: &str) {
        self.0.retain(|_, channel| channel.tab != tab);
    }

    pub fn chores(&self, tab: &str) -> impl Iterator<Item = Chore> {
        let kind = |channel: &Channel| match channel.asked_at {
            Some(at) if at.elapsed() < LONGEST_ANSWER => Some(ChoreKind::Answer),
            _ => channel.is_telling().then_some(ChoreKind::Stream),
        };
        self.0.values().filter(move |it| it.tab == tab).filter_map(kind).map(|kind| Chore::new(kind, Duration::ZERO))
    }
}

impl Channel {
    fn is_telling(&self) -> bool {
        self.told_at.is_some_and(|at| at.elapsed() < self.pause)
    }
}

pub fn is_hot_reload(url: &str) -> bool {
    HOT_RELOAD.iter().any(|part| url.contains(part))
}

fn is_heartbeat(message: &str) -> bool {
    let mut words = message.split(|it: char| !it.is_alphabetic());
    matches!(message, "2" | "3") || (message.len() < 200 && words.any(|it| matches!(it, "ping" | "pong" | "heartbeat")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_is_awaited_but_not_a_heartbeat_a_push_or_a_hot_reload() {
        let mut channels = Channels::default();
        let kinds = |channels: &Channels| Vec::from_iter(channels.chores("tab").map(|chore| chore.kind));
        channels.open_socket("app", "ws://localhost/live", "tab");
        channels.open_socket("dev", "ws://localhost/_next/webpack-hmr", "tab");
        channels.send("dev", "client-success");
        channels.send("app", r#"{"type":"ping"}"#);
        channels.receive("app", "price 7");
        assert_eq!(kinds(&channels), []);
        channels.send("app", "save");
        assert_eq!(kinds(&channels), [ChoreKind::Answer]);
        channels.receive("app", "saved");
        assert_eq!(kinds(&channels), [ChoreKind::Stream]);
    }
}
