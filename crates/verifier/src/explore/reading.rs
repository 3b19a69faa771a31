//! One way into the application, and what one version of it showed there.

use std::sync::{LazyLock, OnceLock};

use elenchos_evidence::{Defect, FindingKind};
use elenchos_probes::pictures::Mosaic;
use elenchos_ui::{Layout, Move, MoveKind, Sketch};
use regex::Regex;

/// What differs between any two builds or replies: digests, ids, timings and how long ago something was.
static INCIDENTAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let kinds = [
        r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}",
        r"\b[0-9a-f]{7,}\b",
        r"\b\d+(\.\d+)? ?(ms|µs)\b",
        r"\b(\d+|an?|a few|less than a) (second|minute)s? ago\b|\bjust now\b",
    ];
    Regex::new(&kinds.join("|")).ok()
});

/// What Django and Rails show at `/` only until a project has a page of its own.
const PLACEHOLDER_TITLES: [&str; 2] = ["The install worked successfully", "Ruby on Rails "];

/// The statuses with which a server says that it has nothing at an address, or nothing for that method.
pub(super) const NO_SUCH_ROUTE: [u16; 3] = [404, 405, 410];

/// It begins in a context of its own, so that it can be made again by itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Visit {
    pub address: String,
    pub is_on_phone: bool,
    pub moves: Vec<Move>,
}

impl Visit {
    pub fn last_kind(&self) -> Option<MoveKind> {
        self.moves.last().map(|last| last.kind)
    }

    /// Whether it only opens a page, at the desktop's width.
    pub fn is_plain(&self) -> bool {
        self.moves.is_empty() && !self.is_on_phone
    }
}

/// A visit, with each reading of it.
#[derive(Default)]
pub(super) struct Record {
    pub visit: Visit,
    pub base: Vec<Reading>,
    pub change: Vec<Reading>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Ending {
    Reached,
    /// A control that the visit needs is not there.
    NoControl,
    /// The last control took no input, for this reason.
    Blocked(String),
    /// The page or the server crashed or hung.
    Crashed(String),
    /// Nothing can be said.
    #[default]
    Unknown,
}

/// No text in it holds the application's origin.
#[derive(Default)]
pub(super) struct Reading {
    pub ending: Ending,
    pub steps: Vec<String>,
    pub takes: Vec<elenchos_ui::Take>,
    /// Where it ended.
    pub sketch: Sketch,
    /// Before the last control was used, and after its form was filled in.
    pub before: Option<Sketch>,
    /// What could be tried next.
    pub moves: Vec<Move>,
    /// That of the last document, if it is an error.
    pub status: Option<u16>,
    pub errors: Vec<(FindingKind, Defect)>,
    /// Scripts and styles that did not load.
    pub dead_files: Vec<String>,
    /// A line for each request since the last control was used, and for each value in it.
    pub requests: Vec<String>,
    /// Those of the requests whose address the server does not know, each with its status.
    pub unknown_requests: Vec<(String, u16)>,
    /// Those of the requests that no server got.
    pub held: Vec<String>,
    /// What the browser itself showed: questions, and the names of downloads.
    pub notices: Vec<String>,
    pub layout: Option<Layout>,
    pub picture: Option<Vec<u8>>,
    pub mosaic: OnceLock<Option<Mosaic>>,
}

impl Reading {
    pub fn is_reached(&self) -> bool {
        self.ending == Ending::Reached
    }

    pub fn is_missing(&self) -> bool {
        let is_placeholder = PLACEHOLDER_TITLES.iter().any(|title| self.sketch.title.starts_with(title));
        matches!(self.status, Some(404 | 410))
            || is_placeholder
            || (self.status.is_none() && self.sketch.says_not_found)
    }

    pub fn is_a_server_error(&self) -> bool {
        self.status.is_some_and(|status| status >= 500)
    }

    /// Whether it was refused, or was asked to sign in.
    pub fn is_shut_out(&self) -> bool {
        let path = self.sketch.url.split('?').next().unwrap_or_default().to_lowercase().replace(['-', '_'], "");
        let is_at_the_door = path.split(['/', '.']).any(|part| ["login", "signin"].contains(&part));
        matches!(self.status, Some(401 | 403)) || self.sketch.asks_for_password || is_at_the_door
    }

    /// A download, or a redirect out of the application, leaves the tab as it was.
    pub fn is_a_page(&self) -> bool {
        self.is_reached() && self.sketch.url.starts_with('/')
    }

    pub fn lines(&self) -> Vec<String> {
        let title = Some(&self.sketch.title).filter(|it| !it.is_empty()).map(|it| format!("the title \"{it}\""));
        title.into_iter().chain(texts_of(&self.sketch)).chain(self.notices.iter().cloned()).collect()
    }

    pub fn mosaic(&self) -> Option<&Mosaic> {
        self.mosaic.get_or_init(|| Mosaic::of(self.picture.as_ref()?).ok()).as_ref()
    }
}

/// Text is quoted, and a control has its own words.
pub(super) fn texts_of(sketch: &Sketch) -> impl Iterator<Item = String> {
    sketch.lines.iter().map(|line| match line.is_control {
        true => without_incidentals(&line.text),
        false => format!("\"{}\"", without_incidentals(&line.text)),
    })
}

pub(super) fn without_incidentals(text: &str) -> String {
    let mask = |found: &regex::Captures| {
        // A long amount is no digest, and neither is a word such as `defaced`.
        let is_plain = [char::is_numeric, char::is_alphabetic].iter().any(|kind| found[0].chars().all(kind));
        if is_plain { found[0].to_owned() } else { "…".to_owned() }
    };
    INCIDENTAL.as_ref().map_or_else(|| text.to_owned(), |it| it.replace_all(text, mask).into_owned())
}
