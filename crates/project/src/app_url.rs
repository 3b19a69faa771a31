//! Addresses that Elenchos may visit.

use std::fmt;

use elenchos_base::{Code, Problem};
use elenchos_host::http::is_loopback;
use url::Url;

/// What `{{port}}` is until a run has chosen one.
const FREE_PORT: u16 = 0;

/// An http or https address that is on this machine, unless the user allowed remote ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AppUrl {
    written: String,
    url: Url,
}

impl AppUrl {
    /// With no scheme, a loopback address gains `http://` and any other `https://`.
    pub fn parse(text: &str, allow_remote: bool) -> Result<Self, Problem> {
        let mut written = text.trim().to_owned();
        let numeric = |text: &str| crate::fill_ports(text, |service| service.is_none().then_some(FREE_PORT));
        if !has_scheme(&numeric(&written)) && !written.starts_with(['/', '\\']) {
            let local = Url::parse(&numeric(&format!("http://{written}"))).is_ok_and(|url| is_loopback(&url));
            written = format!("{}://{written}", if local { "http" } else { "https" });
        }
        let url = Url::parse(&numeric(&written)).map_err(|error| invalid(text, &error.to_string()))?;
        Self { written, url }.checked(allow_remote)
    }

    /// Where `reference` leads from here: a path, a whole URL, `localhost:3000/a`, or nothing for this address.
    pub fn join(&self, reference: &str, allow_remote: bool) -> Result<Self, Problem> {
        let reference = reference.trim();
        if reference.is_empty() {
            return Ok(self.clone());
        }
        if has_scheme(reference) || starts_with_host(reference) {
            return Self::parse(reference, allow_remote);
        }
        let url = self.url.join(reference).map_err(|error| invalid(reference, &error.to_string()))?;
        Self { written: url.to_string(), url }.checked(allow_remote)
    }

    /// As the user wrote it.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or(FREE_PORT)
    }

    /// Whether its port is `{{port}}`.
    pub fn wants_free_port(&self) -> bool {
        self.port() == FREE_PORT
    }

    #[must_use]
    pub fn with_port(&self, port: u16) -> Self {
        let mut url = self.url.clone();
        // Every http address can have a port.
        let _ = url.set_port(Some(port));
        let filled = crate::fill_ports(&self.written, |_| Some(port));
        Self { written: if Url::parse(&filled).as_ref() == Ok(&url) { filled } else { url.to_string() }, url }
    }

    /// The same page on `server`. A name such as `shop.localhost` may choose a site there, so it stays.
    #[must_use]
    pub fn moved_to(&self, server: &Self) -> Self {
        let mut url = self.with_port(server.port()).url;
        if !url.domain().is_some_and(|name| name.ends_with(".localhost")) {
            let _ = url.set_host(server.url.host_str());
        }
        Self { written: url.to_string(), url }
    }

    fn checked(self, allow_remote: bool) -> Result<Self, Problem> {
        if !matches!(self.url.scheme(), "http" | "https") {
            return Err(invalid(&self.written, "only http and https are supported"));
        }
        if self.wants_free_port() && !self.is_loopback() {
            return Err(invalid(&self.written, "a free port can be found only on this machine"));
        }
        if allow_remote || self.is_loopback() {
            return Ok(self);
        }
        Err(Problem::new(
            Code::RemoteUrl,
            format!("`{}` is not a loopback address", self.url.host_str().unwrap_or_default()),
            "use localhost or 127.0.0.1, or set `application.allowRemoteUrl` to true in the settings",
        ))
    }
}

impl fmt::Display for AppUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

fn invalid(text: &str, cause: &str) -> Problem {
    let hint = "write a whole address, such as http://localhost:3000";
    Problem::new(Code::UrlInvalid, format!("`{text}` is not a usable URL: {cause}"), hint)
}

/// `localhost:3000` has none, although it looks like one to a URL parser.
fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        !scheme.is_empty()
            && scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '-')
            && !rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Tells `example.com/a` and `localhost:3000` from `about.html` and `docs/a`.
fn starts_with_host(reference: &str) -> bool {
    const DOMAINS: [&str; 9] = [".localhost", ".com", ".org", ".net", ".io", ".dev", ".app", ".ai", ".test"];
    let first = reference.split(['/', '?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    first == "localhost"
        || first.contains(':')
        || first.starts_with("www.")
        || first.parse::<std::net::Ipv4Addr>().is_ok()
        || DOMAINS.iter().any(|domain| first.ends_with(domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_stay_on_loopback() {
        let base = AppUrl::parse("localhost:3000/app/", false).unwrap();
        for (reference, expected) in [
            ("", "http://localhost:3000/app/"),
            ("/a?at=1:2", "http://localhost:3000/a?at=1:2"),
            ("about.html", "http://localhost:3000/app/about.html"),
            ("#/active", "http://localhost:3000/app/#/active"),
            ("127.0.0.1:8080/a", "http://127.0.0.1:8080/a"),
            ("http://[::1]:1", "http://[::1]:1"),
            ("example.com/a", "REMOTE_URL"),
            ("//example.com", "REMOTE_URL"),
            ("http://localhost.example.com", "REMOTE_URL"),
            ("http://localhost@example.com", "REMOTE_URL"),
            ("file:///notes.txt", "URL_INVALID"),
            ("javascript:void(0)", "URL_INVALID"),
        ] {
            assert_eq!(
                base.join(reference, false).map_or_else(|problem| problem.code.to_string(), |url| url.written),
                expected
            );
        }
        assert_eq!(base.join("example.com", true).unwrap().as_str(), "https://example.com");
    }
}
