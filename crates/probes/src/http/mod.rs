//! A direct HTTP call. It shares no cookies with the browser, uses no proxy, and follows no redirect.

mod observe;

use std::time::Duration;

use elenchos_contract::sentence::HttpCall;
use elenchos_evidence::Outcome;
use elenchos_host::http::{LOCALHOST, is_loopback, root_cause};
pub use observe::{Observation, observe};
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue, SET_COOKIE};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Map, Value, json};
use url::Url;

use crate::auth::Credential;
use crate::scope::Route;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const LARGEST_BODY: usize = 16 * 1024 * 1024;

/// What the calls of one test share.
#[derive(Default)]
pub struct Cookies(Jar);

/// The reply as sentences see it: `status`, `headers` and `response_body`, which is JSON where it parses as that.
///
/// With a route it connects to that route's addresses only. An echo of the credential is masked before any check can
/// see it, since checks could otherwise guess it letter by letter.
pub async fn call(
    HttpCall { method, headers: own_headers, body, .. }: &HttpCall,
    url: &Url,
    cookies: &Cookies,
    route: Option<&Route>,
    credential: Option<&Credential>,
) -> Result<Value, Outcome> {
    let verb =
        Method::from_bytes(method.as_bytes()).map_err(|_| Outcome::undecided(format!("{method} is no HTTP method")))?;
    let mut request = request(verb, url, route, credential).map_err(Outcome::fault)?;
    if let Some(body) = body {
        let is_json = serde_json::from_str::<Value>(body).is_ok();
        let is_form = body.contains('=') && !body.contains(char::is_whitespace);
        let media_type = match (is_json, is_form) {
            (true, _) => "application/json",
            (_, true) => "application/x-www-form-urlencoded",
            _ => "text/plain; charset=utf-8",
        };
        request = request.header(CONTENT_TYPE, media_type).body(body.to_owned());
    }
    let mut given = HeaderMap::new();
    for (name, value) in own_headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, value) = header
            .ok_or_else(|| Outcome::undecided(format!("the header {name} has a character that no header may have")))?;
        given.append(name, value);
    }
    if let Some(kept) = cookies.0.cookies(url).filter(|_| !given.contains_key(COOKIE)) {
        given.insert(COOKIE, kept);
    }
    let request = request.headers(given);
    let failure = |error: reqwest::Error| {
        if error.is_timeout() {
            return Outcome::undecided(format!("{method} {url} had not ended after {} s", TIME_LIMIT.as_secs()));
        }
        Outcome::violated(format!("a reply to {method} {url}"), root_cause(&error))
    };
    let mut response = request.send().await.map_err(failure)?;
    // A cookie that a credential earned is as secret as that.
    if credential.is_none() || route.is_none() {
        cookies.0.set_cookies(&mut response.headers().get_all(SET_COOKIE).iter(), url);
    }
    let headers: Map<String, Value> =
        headers(&response, credential).map(|(name, value)| (name, value.into())).collect();
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failure)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > LARGEST_BODY {
            return Err(Outcome::undecided(format!("the reply to {method} {url} is over {} MB", LARGEST_BODY >> 20)));
        }
    }
    // Any word is absent from packed bytes.
    if headers.get("content-encoding").is_some_and(|it| it != "identity") {
        return Ok(json!({ "status": response.status().as_u16(), "headers": headers }));
    }
    let text = text_of(&bytes, credential);
    let body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text));
    Ok(json!({ "status": response.status().as_u16(), "headers": headers, "response_body": body }))
}

fn request(
    method: Method,
    url: &Url,
    route: Option<&Route>,
    credential: Option<&Credential>,
) -> Result<RequestBuilder, String> {
    // A development server signs its own certificate, and nobody can come between us and this machine.
    let mut client = elenchos_host::http::builder(url).tls_danger_accept_invalid_certs(is_loopback(url));
    match (route, url.domain()) {
        (Some(route), _) if route.url != *url => return Err("the route was checked for another address".to_owned()),
        (_, Some(name)) if is_loopback(url) => client = client.resolve_to_addrs(name, &LOCALHOST),
        (Some(route), Some(name)) => client = client.resolve_to_addrs(name, &route.addresses),
        _ => {}
    }
    let client = client.build().map_err(|error| format!("no HTTP client: {error}"))?;
    let request = client.request(method, url.clone()).timeout(TIME_LIMIT);
    let Some(credential) = credential else { return Ok(request) };
    let (name, value) = credential.header_for(url).ok_or("the credential is for another address")?;
    Ok(request.header(name, value))
}

fn headers(response: &Response, credential: Option<&Credential>) -> impl Iterator<Item = (String, String)> {
    let plain = move |bytes: &[u8]| text_of(bytes, credential);
    response.headers().iter().map(move |(name, value)| (plain(name.as_ref()), plain(value.as_bytes())))
}

fn text_of(bytes: &[u8], credential: Option<&Credential>) -> String {
    let text = String::from_utf8_lossy(bytes);
    credential.map_or_else(|| text.to_string(), |credential| credential.without_echo(&text))
}
