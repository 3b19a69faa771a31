//! Checks of what has happened since the test began: errors, requests and downloads.

use elenchos_evidence::{Happening, Outcome};
use url::{Position, Url};

use super::condition::require_working_page;
use crate::surface::{Exchange, History};
use crate::view::View;

/// A browser's console lists failed requests among its errors, so they count here too.
pub fn no_console_errors(view: &View, history: &History) -> Result<String, Outcome> {
    none_of(view, history, "no console errors", Happening::is_error)
}

pub fn no_failed_requests(view: &View, history: &History) -> Result<String, Outcome> {
    none_of(view, history, "no failed requests", |happening| matches!(happening, Happening::FailedRequest { .. }))
}

fn none_of(view: &View, history: &History, expected: &str, is_one: fn(&Happening) -> bool) -> Result<String, Outcome> {
    let found: Vec<String> = history.happenings.iter().filter(|it| is_one(it)).map(Happening::summary).collect();
    match found.len() {
        0 => require_working_page(view, expected).map(|()| expected.into()),
        1 => Err(Outcome::violated(expected, found.concat())),
        count => Err(Outcome::violated(expected, format!("{count}, the first being {}", found[0]))),
    }
}

/// The last request of that method to that path or URL. A query counts only where the sentence has one.
pub fn latest_exchange<'a>(history: &'a History, method: &str, address: &str) -> Option<&'a Exchange> {
    let is_to = |exchange: &Exchange| {
        let Ok(url) = Url::parse(&exchange.url) else { return false };
        let start = if address.contains("://") { Position::BeforeScheme } else { Position::BeforePath };
        let end = if address.contains('?') { Position::AfterQuery } else { Position::AfterPath };
        url[start..end].trim_matches('/') == address.trim_matches('/')
    };
    history.exchanges.iter().rfind(|exchange| exchange.method.eq_ignore_ascii_case(method) && is_to(exchange))
}

pub fn request_returned(history: &History, method: &str, address: &str, wanted: u16) -> Outcome {
    let expected = format!("{method} {address} to return {wanted}");
    match latest_exchange(history, method, address) {
        Some(Exchange { status: Some(status), .. }) => {
            Outcome::decided(*status == wanted, expected, format!("status {status}"))
        }
        Some(_) => Outcome::violated(expected, "no reply to it"),
        None if history.has_forgotten => Outcome::undecided(format!(
            "no {method} {address} is among the latest requests, and the earlier are not kept"
        )),
        None => {
            let recent = history.exchanges.iter().rev().take(4).map(|it| format!("{} {}", it.method, it.url));
            Outcome::violated(
                expected,
                format!("no such request; the last were {}", recent.collect::<Vec<_>>().join(", ")),
            )
        }
    }
}

pub fn was_downloaded(history: &History, wanted: &str) -> Outcome {
    let names = history.happenings.iter().filter_map(|happening| match happening {
        Happening::Download { name } => Some(name.as_str()),
        _ => None,
    });
    let names: Vec<&str> = names.collect();
    let seen =
        if names.is_empty() { "no download".to_owned() } else { format!("the download of {}", names.join(", ")) };
    Outcome::decided(names.contains(&wanted), format!("\"{wanted}\" to be downloaded"), seen)
}
