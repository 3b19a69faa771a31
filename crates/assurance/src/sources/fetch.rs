//! Fetches the one URL that the user has named, with no credentials.

use std::path::Path;
use std::time::Duration;

use elenchos_base::Code;
use elenchos_host::http::root_cause;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Response, Url};

use super::{DOCUMENT_LIMIT, ReadError};
use crate::stream::Stop;

const DEADLINE: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 5;
/// Hosts whose pages are empty without an account, whatever status they answer with.
const LOGIN_HOSTS: [&str; 4] = ["atlassian.net", "linear.app", "notion.so", "sharepoint.com"];
const LOGIN_WORDS: [&str; 9] = ["login", "signin", "sign-in", "sign_in", "sso", "saml", "oauth", "oauth2", "authorize"];

pub fn needs_login() -> ReadError {
    ReadError::new(
        Code::UnsupportedUrl,
        "needs a login",
        "export the page as Markdown, HTML, PDF or DOCX, and ingest that",
    )
}

/// Writes a URL without the parts that may hold a secret.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// Fetches a URL, and returns its location, the extension that stands for its type, and its bytes.
pub async fn fetch(reference: &str) -> Result<(String, String, Vec<u8>), Stop> {
    let url = Url::parse(reference).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        Stop::refusal(Code::UnsupportedUrl, "only a valid http or https URL can be fetched", "save it as a file first")
    })?;
    let (location, host) = (shown(&url), format!(".{}", url.host_str().unwrap_or_default()));
    let has_user = !url.username().is_empty() || url.password().is_some();
    if has_user || LOGIN_HOSTS.iter().any(|it| host.ends_with(&format!(".{it}"))) {
        return Err(needs_login().of(&location));
    }
    let failed = |cause: String| {
        Stop::failure(
            Code::IngestFailed,
            format!("{location} cannot be fetched: {cause}"),
            "check the URL, and try again",
        )
    };
    let broken = |error: reqwest::Error| failed(root_cause(&error.without_url()));
    for _ in 0..=MOST_REDIRECTS {
        let client =
            elenchos_host::http::builder(&url).timeout(DEADLINE).user_agent("elenchos").build().map_err(broken)?;
        let mut response = client.get(url.clone()).send().await.map_err(broken)?;
        let target = response.headers().get(LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
        match (response.status().as_u16(), target) {
            (401 | 403 | 407, _) => return Err(needs_login().of(&location)),
            (300..=399, Some(target)) => url = follow(&url, target).map_err(|error| error.of(&location))?,
            (200..=299, _) => {
                let (extension, mut bytes) = (extension(&url, &response), Vec::new());
                while bytes.len() <= DOCUMENT_LIMIT
                    && let Some(chunk) = response.chunk().await.map_err(broken)?
                {
                    bytes.extend(chunk);
                }
                return Ok((location, extension, bytes));
            }
            _ => return Err(failed(format!("the server answered {}", response.status()))),
        }
    }
    Err(failed("it redirects too often".into()))
}

/// Allows a redirect only within the site that the user has named.
fn follow(from: &Url, to: Url) -> Result<Url, ReadError> {
    let is_upgrade = to.scheme() == "https" && to.host() == from.host() && to.port().is_none();
    let is_login = |url: &Url| shown(url).to_lowercase().split(['/', '.']).any(|word| LOGIN_WORDS.contains(&word));
    if is_login(&to) && !is_login(from) {
        Err(needs_login())
    } else if to.origin() == from.origin() || is_upgrade {
        Ok(to)
    } else {
        let cause = format!("leads to {}, which you did not name", shown(&to));
        Err(ReadError::new(Code::IngestUnauthorizedRef, cause, "ingest that URL, if it is the one that you mean"))
    }
}

fn extension(url: &Url, response: &Response) -> String {
    let media = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default().to_lowercase();
    let media = media.split(';').next().unwrap_or_default().trim();
    let by_media = ["html", "markdown", "json", "yaml", "pdf"].into_iter().find(|kind| media.contains(kind));
    match by_media {
        _ if media.starts_with("image/") => "png".into(),
        _ if media.contains("wordprocessingml") => "docx".into(),
        Some(kind) => kind.into(),
        None => Path::new(url.path()).extension().unwrap_or_default().to_string_lossy().into_owned(),
    }
}
