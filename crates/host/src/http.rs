//! The one way to make an HTTP client, and to tell which addresses are on this machine.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use reqwest::redirect::Policy;
use url::{Host, Url};

/// As in a browser, whatever the hosts file says. A URL's own port replaces the 0.
pub const LOCALHOST: [SocketAddr; 2] =
    [SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0), SocketAddr::new(IpAddr::V6(Ipv6Addr::LOCALHOST), 0)];

/// A client that talks to exactly the address it is given: no proxy, and no following of redirects.
pub fn client(url: &Url) -> reqwest::Result<reqwest::Client> {
    builder(url).build()
}

/// The settings of [`client`], for callers that add their own.
pub fn builder(url: &Url) -> reqwest::ClientBuilder {
    let builder = usual_builder().resolve_to_addrs("localhost", &LOCALHOST).no_proxy().redirect(Policy::none());
    // A machine may have no certificates of authorities, which is an error only where they are needed.
    if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }
}

/// A client for a large public file. It follows redirects, and uses the proxy that the environment names.
pub fn for_downloads() -> reqwest::Result<reqwest::Client> {
    usual_builder().connect_timeout(Duration::from_secs(20)).read_timeout(Duration::from_secs(30)).build()
}

fn usual_builder() -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the alternative is a large C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder()
}

/// `None` for a body of more than `limit` bytes, whose rest is not fetched.
pub async fn body_up_to(limit: usize, mut response: reqwest::Response) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// By its spelling alone. What a resolver says of a name can change.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// What went wrong underneath, such as "Connection refused". A client's own error says only that a request failed.
pub fn root_cause(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
