//! The reply to a GET or HEAD, as a record for an agent to read.

use std::collections::BTreeMap;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{REDACTED, Redactor};
use reqwest::{Method, Response};
use serde::Serialize;
use tokio::time::timeout;

use super::{TIME_LIMIT, headers, request, root_cause, text_of};
use crate::auth::Credential;
use crate::excerpt::Excerpt;
use crate::scope::Route;

const LONGEST_BODY: usize = 8000;
const LONGEST_HEADER: usize = 1000;
const BYTES_READ: usize = 1024 * 1024;

/// An event stream never ends, and what it has sent by then is the answer.
const BODY_LIMIT: Duration = Duration::from_secs(10);

/// A header whose name holds one of these gives a login to whoever reads it.
const SECRET_NAMES: &[&str] =
    &["cookie", "authorization", "token", "secret", "session", "api-key", "apikey", "password"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    pub status: u16,
    /// Names are in lower case, and the values of a repeated one are joined by commas.
    pub headers: BTreeMap<String, String>,
    /// The start of the body. `None` if the body is binary.
    pub body: Option<String>,
    /// The body has more than is shown.
    pub truncated: bool,
}

/// Asks the route's URL. Any status is an answer. The credential is added to `redactor` before anything is sent.
pub async fn observe(
    method: &str,
    route: &Route,
    credential: Option<&Credential>,
    redactor: &Redactor,
) -> Result<Observation, Problem> {
    let verb = [Method::GET, Method::HEAD].into_iter().find(|verb| verb.as_str().eq_ignore_ascii_case(method));
    let verb = verb.ok_or_else(|| {
        Problem::new(Code::MethodRefused, "only GET and HEAD can be observed", "change data through the application")
    })?;
    redactor.add(credential.iter().flat_map(|credential| credential.spellings()));
    let failed = |why: String| {
        let message = redactor.scrub(&format!("{verb} {} got no reply: {why}", route.url));
        Problem::new(Code::HttpFailed, message, "check that the server is running at that address")
    };
    let request = request(verb.clone(), &route.url, Some(route), credential).map_err(failed)?;
    let mut response = request.send().await.map_err(|error| {
        failed(if error.is_timeout() { format!("none came in {} s", TIME_LIMIT.as_secs()) } else { root_cause(&error) })
    })?;
    let headers = shown_headers(&response, credential, redactor);
    let mut bytes = Vec::new();
    let is_whole = timeout(BODY_LIMIT, read_body(&mut response, &mut bytes)).await.unwrap_or(false);
    let excerpt = if is_whole { Excerpt::of } else { Excerpt::of_start };
    let body = (!bytes.contains(&0)).then(|| excerpt(&text_of(&bytes, credential), LONGEST_BODY, redactor));
    let truncated = body.as_ref().is_none_or(|body| body.is_cut);
    Ok(Observation { status: response.status().as_u16(), headers, body: body.map(|body| body.text), truncated })
}

/// Returns whether it reached the end.
async fn read_body(response: &mut Response, bytes: &mut Vec<u8>) -> bool {
    while bytes.len() < BYTES_READ {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            end => return end.is_ok(),
        }
    }
    false
}

fn shown_headers(
    response: &Response,
    credential: Option<&Credential>,
    redactor: &Redactor,
) -> BTreeMap<String, String> {
    let mut values = BTreeMap::<String, Vec<String>>::new();
    headers(response, credential).for_each(|(name, value)| values.entry(name).or_default().push(value));
    let shown = |(name, values): (String, Vec<String>)| {
        let is_secret = SECRET_NAMES.iter().any(|word| name.contains(word));
        let value = if is_secret { REDACTED.to_owned() } else { values.join(", ") };
        let Excerpt { text, is_cut } = Excerpt::of(&value, LONGEST_HEADER, redactor);
        (redactor.scrub(&name), if is_cut { text + "…" } else { text })
    };
    values.into_iter().map(shown).collect()
}
