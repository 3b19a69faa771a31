//! What an address names, however it was spelt.

use std::net::IpAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Postgres,
    MySql,
}

impl Engine {
    pub const ALL: [Self; 2] = [Self::Postgres, Self::MySql];

    pub fn default_port(self) -> u16 {
        match self {
            Self::Postgres => 5432,
            Self::MySql => 3306,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Server(Engine),
    Sqlite,
    /// A store that cannot be copied, by its usual name.
    Other(&'static str),
}

impl Kind {
    /// Of a URL's scheme, a driver, or a word in a variable's name.
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "postgres" | "postgresql" | "postgis" | "pg" | "pgsql" | "psql" | "pgx" | "pgx5" | "ecto" | "asyncpg"
            | "timescale" | "timescaledb" => Self::Server(Engine::Postgres),
            "mysql" | "mysql2" | "mysqli" | "mysqlgis" | "mariadb" | "trilogy" => Self::Server(Engine::MySql),
            "sqlite" | "sqlite3" | "spatialite" => Self::Sqlite,
            "mongo" | "mongodb" => Self::Other("MongoDB"),
            "redis" | "rediss" | "valkey" | "valkeys" => Self::Other("Redis"),
            "mssql" | "sqlserver" | "sqlsrv" => Self::Other("SQL Server"),
            "oracle" | "oracledb" => Self::Other("Oracle"),
            "cockroach" | "cockroachdb" => Self::Other("CockroachDB"),
            "clickhouse" => Self::Other("ClickHouse"),
            "cassandra" => Self::Other("Cassandra"),
            "couchbase" | "couchbases" => Self::Other("Couchbase"),
            "neo4j" | "bolt" => Self::Other("Neo4j"),
            "libsql" => Self::Other("libSQL"),
            "prisma" => Self::Other("Prisma's proxy"),
            _ => return None,
        })
    }

    pub fn at_port(port: u16) -> Option<Self> {
        Self::named(match port {
            5432 => "postgres",
            3306 => "mysql",
            1433 => "mssql",
            1521 => "oracle",
            6379 => "redis",
            27017 => "mongodb",
            _ => return None,
        })
    }
}

/// A database on a server. What the address leaves out is `None`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Hosted {
    pub kind: Option<Kind>,
    /// A host, or the path of a socket.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub name: Option<String>,
}

impl Hosted {
    /// By its spelling alone, since what a resolver says of a name can change.
    pub fn is_local(&self) -> bool {
        let Some(host) = self.host.as_deref().map(str::to_ascii_lowercase) else { return true };
        let is_ours = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
        // libpq takes a list of hosts.
        !host.contains(',')
            && (host.starts_with('/')
                || host == "localhost"
                || host.ends_with(".localhost")
                || host.parse().is_ok_and(is_ours))
    }

    pub fn engine(&self) -> Option<Engine> {
        match self.kind {
            Some(Kind::Server(engine)) => Some(engine),
            _ => None,
        }
    }

    pub fn port_or_default(&self) -> Option<u16> {
        self.port.or(self.engine().map(Engine::default_port))
    }

    /// Fills in what PostgreSQL's clients take from their `PG…` variables.
    pub fn complete(&mut self, variable: impl Fn(&str) -> Option<String>) {
        if self.engine() == Some(Engine::Postgres) {
            self.host = self.host.take().or_else(|| variable("PGHOST"));
            self.port = self.port.or_else(|| variable("PGPORT")?.parse().ok());
            self.user = self.user.take().or_else(|| variable("PGUSER"));
            self.password = self.password.take().or_else(|| variable("PGPASSWORD"));
            self.name = self.name.take().or_else(|| variable("PGDATABASE")).or_else(|| self.user.clone());
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Database {
    Hosted(Hosted),
    /// A SQLite file, with every link followed.
    File(PathBuf),
    /// The text of an address that cannot be taken apart. It may hold a password.
    Unreadable(String),
}

/// Equal for all the spellings of one database.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    Hosted { remote: Option<String>, port: Option<u16>, other_kind: Option<&'static str>, name: Option<String> },
    File(PathBuf),
    Unreadable(String),
}

impl Database {
    pub fn identity(&self) -> Identity {
        match self {
            Self::Hosted(it) => Identity::Hosted {
                remote: it.host.clone().filter(|_| !it.is_local()),
                port: it.port_or_default(),
                other_kind: if let Some(Kind::Other(kind)) = it.kind { Some(kind) } else { None },
                name: it.name.clone(),
            },
            Self::File(path) => Identity::File(path.clone()),
            Self::Unreadable(text) => Identity::Unreadable(text.clone()),
        }
    }

    pub fn hosted(&self) -> Option<&Hosted> {
        if let Self::Hosted(hosted) = self { Some(hosted) } else { None }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Hosted(hosted) => hosted.kind,
            Self::File(_) => Some(Kind::Sqlite),
            Self::Unreadable(_) => None,
        }
    }

    /// Its key in `workspace.databases`.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::Hosted(hosted) => hosted.name.clone(),
            Self::File(path) => path.file_name().map(|name| name.to_string_lossy().into_owned()),
            Self::Unreadable(_) => None,
        }
    }

    /// For messages, so it holds no password.
    pub fn describe(&self) -> String {
        let kind = match self.kind() {
            Some(Kind::Server(Engine::Postgres)) => "PostgreSQL ",
            Some(Kind::Server(Engine::MySql)) => "MySQL ",
            Some(Kind::Other(kind)) => return format!("a store in {kind}"),
            Some(Kind::Sqlite) | None => "",
        };
        match (self, self.name()) {
            (Self::File(path), _) => format!("the SQLite file {}", path.display()),
            (_, Some(name)) => format!("the {kind}database `{name}`"),
            (_, None) => format!("a {kind}database"),
        }
    }

    /// Why no copy can be made, as far as the address alone tells.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Self::File(_) => None,
            Self::Unreadable(_) => Some("its address cannot be read as one host, one port and a name".into()),
            Self::Hosted(Hosted { kind: Some(Kind::Other(_)), .. }) => {
                Some("only PostgreSQL, MySQL, MariaDB and SQLite can be copied".into())
            }
            Self::Hosted(hosted @ Hosted { host: Some(host), .. }) if !hosted.is_local() => {
                Some(format!("its host `{host}` is not this machine"))
            }
            Self::Hosted(Hosted { name: None, .. }) => {
                Some("the database's own name is not given there, so it cannot be changed".into())
            }
            Self::Hosted(_) => None,
        }
    }
}
