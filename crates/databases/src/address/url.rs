//! Addresses written as URLs, and the similar notation of Go's MySQL driver.

use std::ops::Range;

use super::{Address, DEAD_HOST, DEAD_NAME, decoded, given, host_and_port};
use crate::database::{Database, Engine, Hosted, Kind};

pub fn urls(text: &str) -> Vec<Address> {
    let url = pattern!(
        r#"(?-u:\b)((?:jdbc:|r2dbc:(?:pool:)?)?([A-Za-z][A-Za-z0-9]*)(?:\+[A-Za-z0-9_]+|:thin|:loadbalance|:replication)*(?:://|:@/?/?))((?:[^\s@/"]*@)?[^\s"'`<>\\]*)"#
    );
    let read = |found: regex::Captures| {
        let kind = Kind::named(&found[2]).filter(|kind| *kind != Kind::Sqlite)?;
        let (whole, rest) = (found.get(0)?, found.get(3)?);
        let dead = format!("{}{DEAD_HOST}/{DEAD_NAME}", &found[1]);
        let (database, name, end) = match (take_apart(kind, rest.as_str()), kind) {
            (Some((hosted, name, end)), Kind::Server(_)) => (Database::Hosted(hosted), name, end),
            (Some((hosted, name, _)), _) => (Database::Hosted(hosted), name, rest.len()),
            (None, Kind::Other(_)) if !rest.as_str().contains("{{") => {
                // Its hosts are never shown, and serve only to tell it from other stores.
                let hosted = Hosted { kind: Some(kind), host: given(rest.as_str()), ..Hosted::default() };
                (Database::Hosted(hosted), 0..0, rest.len())
            }
            (None, _) => (Database::Unreadable(whole.as_str().into()), 0..0, rest.len()),
        };
        let start = rest.start();
        Some(Address { database, span: whole.start()..start + end, name: start + name.start..start + name.end, dead })
    };
    url.captures_iter(text).filter_map(read).collect()
}

/// Reads what follows `://`. Gives where the name stands and where the URL ends.
fn take_apart(kind: Kind, text: &str) -> Option<(Hosted, Range<usize>, usize)> {
    // People leave `@`, `/`, `#` and `?` in passwords unescaped, and many drivers put up with it.
    let before_query = text.split('?').next()?;
    let is_password_cut = !before_query.contains('/') && host_and_port(before_query).is_none();
    let at = before_query.rfind('@').or_else(|| text.rfind('@').filter(|_| is_password_cut));
    let (login, start) = at.map_or(("", 0), |at| (&text[..at], at + 1));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let parts = pattern!(r"^([^/?#;&|)]*)(?:/([^?#;&|,)]*))?(?:\?([^#;|)]*))?").captures(&text[start..])?;
    let (host, port) = host_and_port(&parts[1])?;
    let mut name = parts.get(2).map_or(parts[1].len()..parts[1].len(), |name| name.range());
    let mut hosted =
        Hosted { kind: Some(kind), host, port, user: decoded(user), password: decoded(password), name: None };
    let query = parts.get(3).map_or(0..0, |query| query.range());
    for option in pattern!(r"([A-Za-z_]+)=([^&]*)").captures_iter(&text[start..][query.clone()]) {
        let value = option.get(2)?;
        match option[1].to_ascii_lowercase().as_str() {
            "host" | "hostaddr" | "socket" | "unix_socket" | "socketpath" => hosted.host = decoded(value.as_str()),
            "port" => hosted.port = Some(value.as_str().parse().ok()?),
            "user" | "username" => hosted.user = decoded(value.as_str()),
            "password" => hosted.password = decoded(value.as_str()),
            "dbname" | "database" => name = query.start + value.start()..query.start + value.end(),
            // A service file may name any host.
            "service" => return None,
            _ => {}
        }
    }
    let name = start + name.start..start + name.end;
    hosted.name = decoded(&text[name.clone()]);
    Some((hosted, name, start + parts[0].len()))
}

pub fn go_dsns(text: &str) -> Vec<Address> {
    // The pattern below stops at every slash, which is slow in a long text.
    if !["tcp(", "tcp6(", "unix(", "@/"].iter().any(|mark| text.contains(mark)) {
        return Vec::new();
    }
    let dsn = pattern!(
        r#"(mysql://)?(?:([A-Za-z0-9_.-]+)(?::([^\s"]*))?@)?(?:(?-u:\b)(?:tcp6?|unix)\(([^()\s]*)\)|(?-u:\B))/([A-Za-z0-9_$-]*)(?:\?[^\s"'`;]*)?"#
    );
    let read = |found: regex::Captures| {
        let (whole, name) = (found.get(0)?, found.get(5)?);
        // Without `tcp(…)` the notation is too plain to be told from other text, unless it is all of it.
        let is_bare_dsn = whole.len() == text.len() && found.get(2).is_some() && !text.contains("://");
        let place = found.get(4).map(|place| place.as_str()).or(is_bare_dsn.then_some(""))?;
        let place = if place.starts_with('/') { Some((given(place), None)) } else { host_and_port(place) };
        let part = |index| found.get(index).and_then(|part| given(part.as_str()));
        let database = place.map_or(Database::Unreadable(whole.as_str().into()), |(host, port)| {
            let (kind, host) = (Some(Kind::Server(Engine::MySql)), host.or(given("127.0.0.1")));
            Database::Hosted(Hosted { kind, host, port, user: part(2), password: part(3), name: part(5) })
        });
        let dead = format!("{}tcp({DEAD_HOST})/{DEAD_NAME}", part(1).unwrap_or_default());
        Some(Address { database, span: whole.range(), name: name.range(), dead })
    };
    dsn.captures_iter(text).filter_map(read).collect()
}
