//! Which of the things that happen during a test show that the application is unhealthy.

use std::collections::{HashMap, HashSet};

use elenchos_contract::sentence::{Action, Check, Comparison, PageCheck, Sentence};
use elenchos_contract::{TestFile, placeholders};
use elenchos_evidence::{Defect, Happening};
use url::Url;

use crate::plan::all_sentences;

/// The errors that a test, or the settings, ask for.
#[derive(Default)]
pub(crate) struct Tolerance {
    /// In lower case.
    texts: Vec<String>,
    /// A method, an address and a status that a check names.
    requests: Vec<(String, String, u16)>,
    /// Checks of a value, which may be the status of a call.
    values: Vec<(String, Comparison)>,
}

impl Tolerance {
    pub fn of<'a>(tests: impl IntoIterator<Item = &'a TestFile> + Clone, of_settings: &[String]) -> Self {
        let texts = tests.clone().into_iter().flat_map(|test| test.settings.allowed_errors.clone());
        let texts = texts.chain(of_settings.iter().cloned());
        let mut tolerance = Self { texts: texts.map(|text| text.to_lowercase()).collect(), ..Self::default() };
        for (_, sentence) in tests.into_iter().flat_map(all_sentences) {
            let (Sentence::Check(check) | Sentence::Action(Action::WaitUntil(check, _))) = sentence else { continue };
            match check.clone() {
                Check::Page(PageCheck::Request { method, url, status }) => {
                    tolerance.requests.push((method, url, status))
                }
                Check::Value { value, comparison } => tolerance.values.push((value, comparison)),
                _ => {}
            }
        }
        tolerance
    }

    /// Whether the test checks that the call which it stores as `name` has this very status.
    pub fn expects_of_call(&self, name: &str, status: u16) -> bool {
        let of_status = |value: &str| placeholders::names(value).any(|it| it.strip_prefix(name) == Some(".status"));
        let asks_for = |comparison: &Comparison| comparison.holds(&status.to_string()) && !comparison.holds("200");
        self.values.iter().any(|(value, comparison)| of_status(value) && asks_for(comparison))
    }

    /// `is_own` says whether an address is the application's, and `folder` is where its files are.
    pub fn symptom(&self, happening: &Happening, is_own: impl Fn(&Url) -> bool, folder: &str) -> Option<Defect> {
        let (identity, name, detail) = match happening {
            Happening::UncaughtException { text } | Happening::ErrorOverlay { text } => {
                let summary = happening.summary().replace(folder, "");
                let headline = summary.lines().next().unwrap_or_default().to_owned();
                let rest = text.replace(folder, "").split_once('\n').map(|(_, rest)| rest.to_owned());
                (without_ids(&headline), headline, rest.unwrap_or_default())
            }
            Happening::FailedRequest { method, url, .. } => {
                let status = happening.status().filter(|status| *status >= 500)?;
                let url = Url::parse(url).ok().filter(|url| is_own(url) && !self.expects(method, url, status))?;
                let is_id = |part: &&str| part.contains(|c: char| c.is_ascii_digit()) && !part.starts_with('v');
                let route: Vec<&str> = url.path().split('/').filter(|part| !is_id(part)).collect();
                let name = format!("{method} {} returned {status}", url.path());
                (format!("{method} {} {status}", route.join("/")), name, String::new())
            }
            Happening::ConsoleError { .. } | Happening::DialogDismissed { .. } | Happening::Download { .. } => {
                return None;
            }
        };
        (!self.allows(&format!("{name}\n{detail}"))).then(|| Defect::new(&identity, name, detail))
    }

    pub fn allows(&self, message: &str) -> bool {
        let message = message.to_lowercase();
        self.texts.iter().any(|text| message.contains(text))
    }

    fn expects(&self, method: &str, url: &Url, status: u16) -> bool {
        let is_to = |address: &str| {
            let path = Url::parse(address).map_or_else(|_| address.to_owned(), |url| url.path().to_owned());
            let wanted = path.split('?').next().unwrap_or_default().trim_matches('/').split('/');
            let parts: Vec<&str> = url.path().trim_matches('/').split('/').collect();
            wanted.clone().count() == parts.len() && wanted.zip(parts).all(|(it, part)| it == part || it.contains("{{"))
        };
        self.requests.iter().any(|it| it.0.eq_ignore_ascii_case(method) && it.2 == status && is_to(&it.1))
    }
}

/// For the digest of each symptom so far, the places in the code that it came from.
#[derive(Default)]
pub(crate) struct Symptoms(HashMap<String, HashSet<String>>);

impl Symptoms {
    /// Places move with every build, so the same error from another place is told apart by its number.
    pub fn first_sight_of(&mut self, symptom: Defect) -> Option<Defect> {
        let frame = symptom.detail.lines().find(|line| line.trim_start().starts_with("at ")).unwrap_or_default();
        let (place, position) = (frame.split('?').next().unwrap_or_default(), frame.rsplit(':').nth(1));
        let places = self.0.entry(symptom.digest.clone()).or_default();
        places.insert(format!("{place} {position:?}")).then(|| match places.len() {
            1 => symptom.clone(),
            number => Defect { digest: format!("{}-{number}", symptom.digest), ..symptom.clone() },
        })
    }
}

/// A minifier renames variables with every build, and a message may hold the number of a record.
fn without_ids(message: &str) -> String {
    let is_lasting = |word: &&str| word.len() > 2 && word.bytes().filter(u8::is_ascii_digit).count() <= 3;
    message.split(|c: char| !c.is_alphanumeric()).filter(is_lasting).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(tolerance: &Tolerance, happening: &Happening) -> Option<String> {
        tolerance.symptom(happening, |url| url.host_str() == Some("localhost"), "/work").map(|it| it.digest)
    }

    #[test]
    fn one_error_is_known_across_ports_builds_and_records() {
        let tolerance = Tolerance::default();
        let thrown = |text: &str| digest(&tolerance, &Happening::UncaughtException { text: text.into() });
        let reply = |url, status| digest(&tolerance, &Happening::reply("GET", url, status));
        assert_eq!(
            thrown("TypeError: e.map is not a function\n at a.js:1"),
            thrown("TypeError: t.map is not a function")
        );
        assert_ne!(thrown("TypeError: e.map is not a function"), thrown("TypeError: e.sort is not a function"));
        assert_eq!(reply("http://localhost:1/orders/7?t=1", 500), reply("http://localhost:2/orders/81", 500));
        assert_ne!(reply("http://localhost:1/orders/7", 500), reply("http://localhost:1/users/7", 500));
        assert_eq!([reply("http://localhost:1/a", 404), reply("https://ads.test/a", 500)], [None, None]);
    }

    #[test]
    fn the_same_message_from_another_place_is_another_error() {
        let mut symptoms = Symptoms::default();
        let mut digest = |place| symptoms.first_sight_of(Defect::new("boom", "boom", place)).map(|it| it.digest);
        let [first, again, other] = ["  at a.js:1:5", "  at a.js:1:5", "  at cart.js:3:1"].map(&mut digest);
        assert!(first.is_some() && again.is_none() && other.is_some() && first != other);
    }

    #[test]
    fn only_the_error_that_is_asked_for_is_tolerated() {
        let requests = vec![("post".into(), "/orders/{{id}}".into(), 503)];
        let tolerance = Tolerance { requests, ..Tolerance::of(None, &["ResizeObserver".into()]) };
        let is_symptom = |happening| digest(&tolerance, &happening).is_some();
        assert!(!is_symptom(Happening::reply("POST", "http://localhost/orders/4", 503)));
        assert!(is_symptom(Happening::reply("POST", "http://localhost/orders/4", 500)));
        assert!(is_symptom(Happening::reply("POST", "http://localhost/orders", 503)));
        assert!(!is_symptom(Happening::UncaughtException { text: "resizeobserver loop".into() }));
    }
}
