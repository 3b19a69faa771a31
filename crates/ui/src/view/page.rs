//! What is known of the screen as a whole: where it is, what is still to happen on it, and what has come and gone.

use std::collections::BTreeMap;
use std::time::Duration;

use elenchos_contract::matching::Notation;
use serde::{Deserialize, Deserializer};

use super::{Handle, Kind, Rect};

#[derive(Debug, Clone, Default)]
pub struct Page {
    pub url: String,
    pub title: String,
    /// Why this is an error page, if the surface knows that it is one.
    pub error: Option<String>,
    pub notation: Notation,
    /// The part that is shown without scrolling, if that is known.
    pub window: Option<Rect>,
    /// The background's lightness from 0 to 1 at points over the window; `None` where it is a picture.
    pub lightness: Vec<Option<f64>>,
    /// Stores that were not asked for, or cannot be read, are `None`.
    pub cookies: Option<BTreeMap<String, String>>,
    pub local_storage: Option<BTreeMap<String, String>>,
    pub session_storage: Option<BTreeMap<String, String>>,
    pub clipboard: Option<String>,
    /// The text of the last download, or why it has none.
    pub download: Option<Result<String, String>>,
    /// Keys would go into a field, be it one that is not shown.
    pub focus_takes_text: bool,
    /// The menus, lists and dialogs that have been opened, and are still there.
    pub popups: Vec<Handle>,
    /// The test holds a request back, so that the page is meant to look busy.
    pub awaits_release: bool,
    pub chores: Vec<Chore>,
    pub flashes: Vec<Flash>,
}

impl Page {
    /// Whether nothing is going to happen in the next two seconds.
    pub fn is_calm(&self) -> bool {
        self.chores.iter().all(|chore| chore.kind == ChoreKind::Ornament || chore.due_in > Duration::from_secs(2))
    }

    pub fn has(&self, kind: ChoreKind) -> bool {
        self.chores.iter().any(|chore| chore.kind == kind)
    }
}

/// Work that is still to come, other than a request. The page's own clocks and polls are none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Chore {
    pub kind: ChoreKind,
    /// The same in every view, for a timer.
    pub id: Handle,
    #[serde(rename = "delayMs", deserialize_with = "milliseconds")]
    pub delay: Duration,
    /// Zero where only waiting can tell.
    #[serde(rename = "dueInMs", deserialize_with = "milliseconds")]
    pub due_in: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChoreKind {
    Timer,
    /// A timer that repeats, and began after an input.
    Interval,
    /// Work of the browser's own, such as reading a database.
    Job,
    /// A worker, a socket or a poll has been asked something.
    Answer,
    /// Messages are arriving.
    Stream,
    /// One that can show or hide something, or that a script waits for.
    Animation,
    /// Any other animation, such as that of a colour.
    Ornament,
    /// A script changes the page in every frame.
    Frames,
    /// The page will load another by itself.
    Refresh,
}

impl Chore {
    pub fn new(kind: ChoreKind, due_in: Duration) -> Self {
        Self { kind, id: Handle::default(), delay: due_in, due_in }
    }
}

/// A short text that appeared after the last input, and may have gone before anyone read the page.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Flash {
    pub id: Handle,
    pub text: String,
    pub is_gone: bool,
    /// The browser drew it, as it does a validation message.
    pub is_native: bool,
    /// How long it was there while no request was open.
    #[serde(rename = "calmMs", deserialize_with = "milliseconds")]
    pub calm: Duration,
    pub met_request: bool,
    /// Otherwise it is part of the page's loading.
    pub follows_input: bool,
    /// It appeared after the last request that failed.
    pub follows_failure: bool,
    /// The elements round it, and their kinds.
    pub within: Vec<Handle>,
    pub kinds: Vec<Kind>,
}

fn milliseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    u32::deserialize(deserializer).map(|it| Duration::from_millis(it.into()))
}
