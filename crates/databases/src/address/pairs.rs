//! Addresses written as `key=value` pairs: ADO.NET's and PDO's with semicolons, and libpq's with spaces.

use std::ops::Range;

use regex::{Match, Regex};

use super::{Address, DEAD_HOST, DEAD_NAME, given, host_and_port};
use crate::database::{Database, Engine, Hosted, Kind};

const SQL_SERVER_KEYS: [&str; 5] =
    ["initialcatalog", "trusted_connection", "integratedsecurity", "multipleactiveresultsets", "encrypt"];

pub fn with_semicolons(text: &str) -> Vec<Address> {
    let run = pattern!(
        r#"(?i-u:\b(?:(pgsql|mysql|sqlsrv):)?(?:host|server|data source|database|dbname|unix_socket|port|user ?id|user(?:name)?|uid)) *=(?:'[^'\n]*'|[^;"'\n]*)(?:; *[A-Za-z][A-Za-z _]*=(?:'[^'\n]*'|"[^"\n;][^"\n]*";|[^;"'\n]*))+;?"#
    );
    let pair = pattern!(r#"([A-Za-z][A-Za-z _]*)= *(?:'([^']*)'|"([^"]*)"|([^;]*[^;\s])?)"#);
    let read = |found: regex::Captures| {
        let pairs = Pairs::new(text, found.get(0)?, pair);
        let driver = found.get(1).map(|driver| driver.as_str());
        let host = pairs.value(&["unix_socket", "host", "server", "datasource"]);
        let is_sql_server = pairs.has(&SQL_SERVER_KEYS)
            || host.as_ref().is_some_and(|host| host.contains(['\\', '(']) || host.ends_with(",1433") || host == ".");
        let kind = match driver {
            Some(driver) => Kind::named(driver),
            None if host.is_none() => return None,
            None if is_sql_server => Kind::named("mssql"),
            None => pairs.value(&["port"]).and_then(|port| Kind::at_port(port.parse().ok()?)),
        };
        let dead = match driver {
            Some(driver) => format!("{driver}:host={DEAD_HOST};dbname={DEAD_NAME}"),
            None => format!("Server={DEAD_HOST};Database={DEAD_NAME}"),
        };
        pairs.address(kind, host, dead)
    };
    run.captures_iter(text).filter_map(read).collect()
}

pub fn with_spaces(text: &str) -> Vec<Address> {
    let run = pattern!(
        r#"(?:^|[\s"'=(])((?:host|hostaddr|port|user|password|dbname|sslmode) *= *(?:'(?:\\.|[^'\\])*'|[^\s"']+)(?: +[A-Za-z_]+ *= *(?:'(?:\\.|[^'\\])*'|[^\s"']+))*)"#
    );
    let pair = pattern!(r"([A-Za-z_]+) *= *(?:'((?:\\.|[^'\\])*)'|(\S+))");
    let read = |found: regex::Captures| {
        let pairs = Pairs::new(text, found.get(1)?, pair);
        // A lone `dbname = x` with spaces is more likely a line of a program.
        if !pairs.has(&["dbname"]) || (pairs.pairs.len() == 1 && found[1].contains([' ', ','])) {
            return None;
        }
        let dead = format!("host={DEAD_HOST} dbname={DEAD_NAME}");
        pairs.address(Some(Kind::Server(Engine::Postgres)), pairs.value(&["hostaddr", "host"]), dead)
    };
    run.captures_iter(text).filter_map(read).collect()
}

struct Pairs<'a> {
    text: &'a str,
    span: Range<usize>,
    /// Each key in lower case without spaces, and where its value stands.
    pairs: Vec<(String, Range<usize>)>,
}

impl<'a> Pairs<'a> {
    fn new(text: &'a str, run: Match, pair: &Regex) -> Self {
        let read = |found: regex::Captures| {
            let value = found.iter().skip(2).flatten().next()?;
            Some((
                found[1].to_ascii_lowercase().replace(' ', ""),
                run.start() + value.start()..run.start() + value.end(),
            ))
        };
        Self { text, span: run.range(), pairs: pair.captures_iter(run.as_str()).filter_map(read).collect() }
    }

    fn place(&self, keys: &[&str]) -> Option<Range<usize>> {
        keys.iter().find_map(|key| self.pairs.iter().rfind(|(name, _)| name == key)).map(|(_, place)| place.clone())
    }

    fn has(&self, keys: &[&str]) -> bool {
        self.place(keys).is_some()
    }

    fn value(&self, keys: &[&str]) -> Option<String> {
        given(&self.text[self.place(keys)?].replace("\\'", "'").replace("\\\\", "\\"))
    }

    fn address(&self, kind: Option<Kind>, host: Option<String>, dead: String) -> Option<Address> {
        let name = self.place(&["dbname", "database", "initialcatalog"])?;
        let (host, port) = host.as_deref().and_then(host_and_port).unwrap_or((host, None));
        let database = match self.value(&["port"]).map(|port| port.parse()).transpose() {
            Ok(own_port) => Database::Hosted(Hosted {
                kind,
                host,
                port: own_port.or(port),
                user: self.value(&["user", "username", "userid", "uid"]),
                password: self.value(&["password", "pwd"]),
                name: given(&self.text[name.clone()]),
            }),
            Err(_) => Database::Unreadable(self.text[self.span.clone()].into()),
        };
        Some(Address { database, span: self.span.clone(), name, dead })
    }
}
