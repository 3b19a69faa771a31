//! Conditions that a test makes for the page: faults, made-up replies, the clock and the window.

use std::fmt::{Display, Formatter, Result};
use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::Shade;
use super::print::{address, body, quote, seconds};
use crate::Viewport;

#[derive(Debug, Clone, PartialEq)]
pub enum Simulation {
    /// Lasts until the test ends, or says something else of the same requests.
    Answer(Requests, Treatment),
    /// Lets what is held go on, and holds no more.
    Release(Requests),
    Offline(bool),
    /// A date and a time in the browser's zone. The clock runs on from there.
    SetClock(String),
    AdvanceClock(Duration),
    Resize(Viewport),
    ColorScheme(Shade),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Requests {
    /// In upper case. With none, any.
    pub method: Option<String>,
    pub url: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Treatment {
    Reply {
        status: u16,
        body: Option<String>,
    },
    /// As if the connection had broken.
    Break,
    Delay(Duration),
    Hold,
    /// The server answers again.
    Pass,
}

impl Requests {
    /// Of a query, only the parts that the sentence has count, and `*` stands for anything.
    pub fn include(&self, method: &str, url: &str) -> bool {
        let ((wanted_path, wanted_query), (path, query)) = (parts_of(&self.url), self.parts_like_own(url));
        let has = |wanted: &str| query.split('&').any(|part| fits(wanted, part));
        self.method.as_deref().is_none_or(|own| own == method)
            && fits(&wanted_path, &path)
            && wanted_query.split('&').filter(|it| !it.is_empty()).all(has)
    }

    /// Whether a request is so like these that the sentence was probably meant for it.
    pub fn resemble(&self, method: &str, url: &str) -> bool {
        let ((wanted, _), (path, _)) = (parts_of(&self.url), self.parts_like_own(url));
        let is_near = path.starts_with(&wanted) || (!path.is_empty() && wanted.starts_with(&path));
        is_near && !self.include(method, url)
    }

    /// With the origin only if the sentence has one.
    fn parts_like_own(&self, url: &str) -> (String, String) {
        let path = || url.split_once("://").and_then(|(_, rest)| rest.split_once('/')).map_or("", |(_, path)| path);
        parts_of(if self.url.contains("://") { url } else { path() })
    }
}

/// The path and the query, decoded.
fn parts_of(address: &str) -> (String, String) {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    (decoded(path.trim_matches('/')), decoded(query))
}

fn fits(wanted: &str, text: &str) -> bool {
    let parts: Vec<String> = wanted.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", parts.join(".*"))).is_ok_and(|pattern| pattern.is_match(text))
}

impl Display for Requests {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} {}", self.method.as_deref().unwrap_or("requests to"), address(&self.url))
    }
}

impl Display for Simulation {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Answer(to, Treatment::Reply { status, body: text }) => {
                write!(f, "Make {to} {} {status}", if *status < 400 { "return status" } else { "fail with" })?;
                text.iter().try_for_each(|text| write!(f, " with body {}", body(text)))
            }
            Self::Answer(to, Treatment::Break) => write!(f, "Make {to} fail"),
            Self::Answer(to, Treatment::Delay(time)) => write!(f, "Delay {to} by {}", seconds(*time)),
            Self::Answer(to, Treatment::Hold) => write!(f, "Hold {to}"),
            Self::Answer(to, Treatment::Pass) => write!(f, "Make {to} work again"),
            Self::Release(to) => write!(f, "Release {to}"),
            Self::Offline(is_offline) => f.write_str(if *is_offline { "Go offline" } else { "Go online" }),
            Self::SetClock(time) => write!(f, "Set the clock to {}", quote(time)),
            Self::AdvanceClock(time) => write!(f, "Advance the clock by {}", seconds(*time)),
            Self::Resize(Viewport { width, height }) => write!(f, "Resize the window to {width}x{height}"),
            Self::ColorScheme(Shade::Dark) => f.write_str("Prefer the dark scheme"),
            Self::ColorScheme(Shade::Light) => f.write_str("Prefer the light scheme"),
        }
    }
}
