//! The servers that a session may ask, and the addresses to which their names are pinned.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_host::http::is_loopback;
use elenchos_host::{Locked, UrlPrefix};
use serde::Serialize;
use url::{Host, Url};

use super::Resolver;

const LOOKUP_LIMIT: Duration = Duration::from_secs(10);

type Addresses = BTreeSet<IpAddr>;

/// Clones share their pins and moves.
#[derive(Clone)]
pub struct Endpoints {
    granted: Vec<String>,
    prefixes: Vec<UrlPrefix>,
    resolver: Arc<dyn Resolver>,
    allow_repin: bool,
    pins: Arc<Mutex<Pins>>,
}

#[derive(Default)]
struct Pins {
    by_name: BTreeMap<String, Addresses>,
    moves: Vec<Move>,
}

/// A name was found at other addresses than those to which it was pinned.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Move {
    pub host: String,
    pub from: Vec<IpAddr>,
    pub to: Vec<IpAddr>,
    /// Otherwise the request was refused, and the pin stays.
    pub repinned: bool,
}

/// Permission to request one URL, at the addresses that were checked.
#[derive(Debug, Clone)]
pub struct Route {
    pub(crate) url: Url,
    /// Empty if the URL itself says where it is.
    pub(crate) addresses: Vec<SocketAddr>,
}

impl Endpoints {
    /// Takes URLs, whose paths are prefixes, and `host:port`, which stands for both `http` and `https`. An entry of
    /// `allow_hosts` is a host, for all of its ports, or `host:port`.
    pub async fn grant(
        declared: &[String],
        allow_hosts: &[String],
        resolver: Arc<dyn Resolver>,
        allow_repin: bool,
    ) -> Result<Self, Problem> {
        let (mut granted, mut prefixes) = (Vec::new(), Vec::new());
        for written in declared {
            prefixes.extend(grantable(written.trim(), allow_hosts)?);
            granted.push(written.trim().to_owned());
        }
        let mut pins = Pins::default();
        for name in prefixes.iter().filter_map(|prefix| name_to_pin(prefix.url())).collect::<BTreeSet<_>>() {
            pins.by_name.insert(name.to_owned(), look_up(resolver.as_ref(), name).await?);
        }
        Ok(Self { granted, prefixes, resolver, allow_repin, pins: Arc::new(Mutex::new(pins)) })
    }

    /// Looks the name up again, and refuses if it has moved.
    pub async fn admit(&self, url: &Url) -> Result<Route, Problem> {
        if !self.covers(url) {
            let place = format!("{}{}", url.origin().ascii_serialization(), url.path());
            let shown = if url.has_host() { place } else { format!("a {}: address", url.scheme()) };
            let hint = "begin a session whose `declared_endpoints` hold it, and put no login in the address";
            return Err(Problem::new(Code::OutOfScope, format!("{shown} is outside the session's scope"), hint));
        }
        let Some(name) = name_to_pin(url) else { return Ok(Route { url: url.clone(), addresses: Vec::new() }) };
        let found = look_up(self.resolver.as_ref(), name).await?;
        let mut pins = self.pins.locked();
        let pinned = pins.by_name.get(name).cloned().unwrap_or_default();
        if pinned != found {
            let (from, to) = (pinned.into_iter().collect(), found.iter().copied().collect());
            pins.moves.push(Move { host: name.to_owned(), from, to, repinned: self.allow_repin });
            if !self.allow_repin {
                return Err(Problem::new(
                    Code::EndpointMoved,
                    format!("{name} no longer has the addresses that it had when scope was granted"),
                    "begin a new session; for a name that moves often, the user can set ELENCHOS_ALLOW_ENDPOINT_REPIN=1",
                ));
            }
            pins.by_name.insert(name.to_owned(), found.clone());
        }
        Ok(Route { url: url.clone(), addresses: found.into_iter().map(|ip| SocketAddr::new(ip, 0)).collect() })
    }

    /// Whether the URL is in scope by its spelling alone. Only [`Self::admit`] permits a request.
    pub fn covers(&self, url: &Url) -> bool {
        self.prefixes.iter().any(|prefix| prefix.covers(url))
    }

    /// The moves since the last call, refused ones too.
    pub fn take_moves(&self) -> Vec<Move> {
        std::mem::take(&mut self.pins.locked().moves)
    }

    /// The endpoints as they were declared.
    pub fn granted(&self) -> &[String] {
        &self.granted
    }

    pub fn prefixes(&self) -> &[UrlPrefix] {
        &self.prefixes
    }

    /// Such as `http://localhost:3000`. An origin is wider than an endpoint that has a path.
    pub fn origins(&self) -> Vec<String> {
        let origins = self.prefixes.iter().map(|prefix| prefix.url().origin().ascii_serialization());
        origins.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn grantable(written: &str, allow_hosts: &[String]) -> Result<Vec<UrlPrefix>, Problem> {
    let refuse = |why: &str, hint: &str| {
        // What stands before an `@` may be a password.
        let shown = written.rsplit_once('@').map_or(written.to_owned(), |(_, rest)| format!("…@{rest}"));
        Problem::new(Code::ScopeRefused, format!("the endpoint \"{shown}\" {why}"), hint)
    };
    let mut prefixes = prefixes_of(written)
        .map_err(|why| refuse(why, "name one server, as in `localhost:3000` or `http://127.0.0.1:3000/api`"))?;
    prefixes.retain(|prefix| is_loopback(prefix.url()) || allow_hosts.iter().any(|host| lists(host, prefix.url())));
    if prefixes.is_empty() {
        let hint = "ask the user to add its host to `mcp.allowHosts` in .elenchos/config.json";
        return Err(refuse("is neither on loopback nor listed in `mcp.allowHosts`", hint));
    }
    Ok(prefixes)
}

fn prefixes_of(written: &str) -> Result<Vec<UrlPrefix>, &'static str> {
    if written.contains('*') {
        return Err("has a wildcard");
    }
    let spellings = match written.contains("://") {
        true => vec![written.to_owned()],
        false if written.starts_with(['/', '\\']) => return Err("names no host"),
        false => vec![format!("http://{written}"), format!("https://{written}")],
    };
    let prefix = |spelling: &String| {
        let url = Url::parse(spelling).map_err(|_| "is neither a URL nor `host:port`")?;
        match url.host() {
            Some(Host::Ipv4(ip)) if ip.is_unspecified() => Err("is a wildcard address"),
            Some(Host::Ipv6(ip)) if ip.to_canonical().is_unspecified() => Err("is a wildcard address"),
            _ => UrlPrefix::new(url),
        }
    };
    spellings.iter().map(prefix).collect()
}

/// Whether an entry of `mcp.allowHosts` allows `url`. One that cannot be read allows nothing.
fn lists(entry: &str, url: &Url) -> bool {
    match Host::parse(entry.trim()) {
        Ok(host) => url.host().is_some_and(|own| own.to_owned() == host),
        Err(_) => prefixes_of(entry.trim()).is_ok_and(|prefixes| prefixes.iter().any(|prefix| prefix.covers(url))),
    }
}

fn name_to_pin(url: &Url) -> Option<&str> {
    url.domain().filter(|_| !is_loopback(url))
}

async fn look_up(resolver: &dyn Resolver, name: &str) -> Result<Addresses, Problem> {
    let why = match tokio::time::timeout(LOOKUP_LIMIT, resolver.resolve(name)).await {
        Ok(Ok(found)) if !found.is_empty() => return Ok(found.iter().map(IpAddr::to_canonical).collect()),
        Ok(Ok(_)) => "it has no address".to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer in {} s", LOOKUP_LIMIT.as_secs()),
    };
    Err(Problem::new(
        Code::EndpointUnresolved,
        format!("{name} cannot be looked up: {why}"),
        "check the name and the network",
    ))
}
