//! The address at which an application answers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use elenchos_host::http::root_cause;
use elenchos_host::ports::{self, Holder};
use elenchos_host::{http, leftovers};
use elenchos_project::AppUrl;
use tokio::time::Instant;
use url::Host;

use super::StartError;

const FASTEST_POLL: Duration = Duration::from_millis(5);
const SLOWEST_POLL: Duration = Duration::from_millis(100);
/// A server can accept a connection before it is able to serve, and then never answer it.
const REQUEST_PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Endpoint {
    url: AppUrl,
    client: reqwest::Client,
}

impl Endpoint {
    pub(super) fn new(url: AppUrl) -> Result<Self, StartError> {
        let local_addresses = local_addresses(&url);
        // The only question is whether something answers. The browser judges the certificate.
        let mut client = http::builder(url.url()).tls_danger_accept_invalid_certs(true).pool_max_idle_per_host(0);
        if let Some(name) = url.url().domain().filter(|_| url.is_loopback()) {
            client = client.resolve_to_addrs(name, &local_addresses);
        }
        let unusable = |error| StartError::Unreachable { url: url.to_string(), cause: root_cause(&error) };
        let client = client.build().map_err(unusable)?;
        Ok(Self { url, client })
    }

    pub(super) fn url(&self) -> &AppUrl {
        &self.url
    }

    /// Any reply will do, since an error page is for the tests to judge, except those that mean "not yet".
    pub(super) async fn ask(&self, patience: Duration) -> Result<(), String> {
        let request = self.client.get(self.url.url().clone()).timeout(patience);
        match request.send().await.map_err(|error| root_cause(&error))?.status() {
            status if matches!(status.as_u16(), 502..=504) => Err(format!("it answered {status}")),
            _ => Ok(()),
        }
    }

    /// Asks until there is an answer. The error is what the last try met.
    pub(super) async fn wait(&self, limit: Duration) -> Result<(), String> {
        let began = Instant::now();
        loop {
            let Err(cause) = self.ask(limit.saturating_sub(began.elapsed()).min(REQUEST_PATIENCE)).await else {
                return Ok(());
            };
            tokio::time::sleep((began.elapsed() / 20).clamp(FASTEST_POLL, SLOWEST_POLL)).await;
            if began.elapsed() >= limit {
                return Err(cause);
            }
        }
    }
}

/// Who listens at `url`. The processes of a remote host cannot be seen from here.
pub(super) fn holder(url: &AppUrl, trees: &[u32]) -> Holder {
    let addresses = local_addresses(url);
    if addresses.is_empty() {
        return Holder::Unknown;
    }
    match ports::holder(&addresses, trees) {
        // A socket that closed, or a worker that was forked, during the search seems to be a stranger's.
        Holder::Other(_) => ports::holder(&addresses, trees),
        holder => holder,
    }
}

/// Fails if a process outside `trees` listens at `url`.
pub(super) fn refuse_strangers(url: &AppUrl, trees: &[u32]) -> Result<(), StartError> {
    match holder(url, trees) {
        Holder::Other(owner) => Err(StartError::PortInUse { port: url.port(), owner }),
        Holder::Nobody | Holder::Tree | Holder::Unknown => Ok(()),
    }
}

/// Fails if anything listens at `url`, but for the server of a killed run that is just being ended.
pub(super) async fn require_vacant(url: &AppUrl) -> Result<(), StartError> {
    let Holder::Other(owner) = holder(url, &[]) else { return Ok(()) };
    if let Some(pid) = owner.pid {
        leftovers::await_process(pid).await;
    }
    refuse_strangers(url, &[])
}

/// A browser takes `localhost` and its subdomains to mean both loopback addresses, whatever the hosts file says.
pub(crate) fn local_addresses(url: &AppUrl) -> Vec<SocketAddr> {
    let addresses: Vec<IpAddr> = match url.url().host().filter(|_| url.is_loopback()) {
        Some(Host::Domain(_)) => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        None => Vec::new(),
    };
    addresses.into_iter().map(|address| SocketAddr::new(address, url.port())).collect()
}
