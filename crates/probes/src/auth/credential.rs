//! One secret header, and the ways in which a server may say it back.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use elenchos_evidence::{REDACTED, Redactor};
use elenchos_host::UrlPrefix;
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderName, HeaderValue};
use serde_json::Value;
use url::Url;

/// A shorter cookie value is a setting, and masking it would spoil the reply.
const SHORTEST_COOKIE: usize = 8;

/// A secret header for one endpoint. It is masked when printed.
#[derive(Clone)]
pub struct Credential {
    header: HeaderName,
    value: HeaderValue,
    endpoint: UrlPrefix,
    spellings: Vec<String>,
    redactor: Redactor,
}

pub(super) fn fits_a_header(secret: &str) -> bool {
    !secret.is_empty() && HeaderValue::from_str(secret).is_ok()
}

impl Credential {
    pub(super) fn new(header: HeaderName, secret: &str, endpoint: UrlPrefix) -> Option<Self> {
        let mut value = HeaderValue::from_str(secret).ok()?;
        value.set_sensitive(true);
        let (spellings, redactor) = (spellings(&header, secret), Redactor::default());
        redactor.add(&spellings);
        Some(Self { header, value, endpoint, spellings, redactor })
    }

    /// For Basic authentication at the server of `url`.
    pub fn basic(username: &str, password: &str, url: &Url) -> Option<Self> {
        let secret = format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")));
        Self::new(AUTHORIZATION, &secret, UrlPrefix::origin_of(url)?)
    }

    /// For [`Redactor::add`]: the secret with and without a scheme such as `Bearer`.
    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// `None` for an address that this credential does not go to.
    pub(crate) fn header_for(&self, url: &Url) -> Option<(HeaderName, HeaderValue)> {
        self.endpoint.covers(url).then(|| (self.header.clone(), self.value.clone()))
    }

    /// Masks this secret and nothing else, so that a check still sees the rest as it was sent.
    pub(crate) fn without_echo(&self, text: &str) -> String {
        let text = self.redactor.scrub_known(text);
        // JSON may spell any character as an escape. Written again, it has only the usual ones.
        let Ok(plain) = serde_json::from_str::<Value>(&text).map(|json| json.to_string()) else { return text };
        let scrubbed = self.redactor.scrub_known(&plain);
        if scrubbed == plain { text } else { scrubbed }
    }
}

fn spellings(header: &HeaderName, secret: &str) -> Vec<String> {
    let mut parts = vec![secret];
    if header == COOKIE {
        let values = secret.split(';').filter_map(|pair| Some(pair.split_once('=')?.1.trim()));
        parts.extend(values.filter(|value| value.len() >= SHORTEST_COOKIE));
    } else {
        parts.extend(secret.split_once([' ', '\t']).map(|(_, token)| token.trim()));
    }
    // As the JSON writers of PHP, Java and .NET have them.
    let escapes = [("/", r"\/"), ("=", r"\u003d"), ("+", r"\u002b")];
    let escaped = parts.iter().flat_map(|part| escapes.map(|(mark, escape)| part.replace(mark, escape)));
    let mut all: Vec<String> = parts.iter().map(|part| (*part).to_owned()).chain(escaped).collect();
    all.sort();
    all.dedup();
    all
}

impl fmt::Display for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {REDACTED}", self.header)
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
