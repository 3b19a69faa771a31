//! Queries a database of any kind, with values bound as parameters, and without changing it.

mod mysql;
mod postgres;

use std::time::Duration;

use elenchos_contract::sentence::{Comparison, Operator, Query};
use elenchos_databases::{Engine, Hosted};
use elenchos_evidence::Outcome;

/// Why a query was refused.
pub const ONLY_READS: &str = "a query must be one statement that only reads";

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(10);
pub(crate) const MOST_ROWS: usize = 1_000_000;
const ROWS_KEPT: usize = 1000;

const READING_WORDS: &[&str] = &["select", "with", "values", "table"];
/// A transaction that only reads still allows these, which reach files, other servers or other sessions.
const BEYOND_DATA: &[&str] = &[
    "pg_read_",
    "pg_ls_",
    "pg_stat_file",
    "pg_stat_reset",
    "pg_file_",
    "pg_terminate_",
    "pg_cancel_",
    "pg_reload_",
    "pg_rotate_",
    "pg_create_",
    "pg_drop_",
    "pg_switch_",
    "pg_promote",
    "pg_backup_",
    "pg_logical_",
    "pg_replication_",
    "lo_import",
    "lo_export",
    "dblink",
    "set_config",
    "query_to_xml",
    "ts_stat",
    "ts_rewrite",
    "load_file",
    "outfile",
    "dumpfile",
    "sys_exec",
    "sys_eval",
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Parameter {
    Whole(i64),
    Fraction(f64),
    Text(String),
}

/// The statement with a `marker` for each value, and the values. One that stood in quotes is a text, whatever it looks like.
pub(crate) fn bound(query: &Query, marker: impl Fn(usize) -> String) -> (String, Vec<Parameter>) {
    let (mut pieces, mut parameters) = (query.sql.split(Query::SLOT), Vec::new());
    let mut sql = pieces.next().unwrap_or_default().to_owned();
    for (piece, value) in pieces.zip(&query.values) {
        let after_quote = piece.strip_prefix('\'').filter(|_| sql.ends_with('\''));
        let number = serde_json::from_str::<serde_json::Number>(value).ok().filter(|_| after_quote.is_none());
        let number = number.and_then(|it| it.as_i64().map(Parameter::Whole).or(it.as_f64().map(Parameter::Fraction)));
        parameters.push(number.unwrap_or_else(|| Parameter::Text(value.clone())));
        sql.truncate(sql.len() - usize::from(after_quote.is_some()));
        sql += &format!(" {} {}", marker(parameters.len()), after_quote.unwrap_or(piece));
    }
    (sql, parameters)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rows {
    pub count: usize,
    /// The first rows, as text.
    pub kept: Vec<Vec<String>>,
}

impl Rows {
    /// Says whether there is room for more.
    pub(crate) fn add(&mut self, row: impl FnOnce() -> Vec<String>) -> bool {
        self.count += 1;
        self.kept.extend((self.kept.len() < ROWS_KEPT).then(row));
        self.count <= MOST_ROWS
    }

    pub fn check_count(&self, comparison: &Comparison) -> Outcome {
        let expected = format!("the number of rows to be {}", comparison.expectation());
        Outcome::decided(comparison.judge(&self.count.to_string()), expected, self.count.to_string())
    }

    /// Most comparisons are of the one value that the query returns; "contains" may find its text in any.
    pub fn check_value(&self, comparison: &Comparison) -> Outcome {
        let expected = format!("the query to return {}", comparison.expectation());
        let shown: Vec<String> = self.kept.iter().take(5).map(|row| format!("\"{}\"", row.join("\", \""))).collect();
        let mut values = self.kept.iter().flatten();
        match (&self.kept[..], comparison.operator) {
            ([], _) => Outcome::violated(expected, "no rows"),
            ([row], _) if row.len() == 1 => Outcome::decided(comparison.judge(&row[0]), expected, shown.concat()),
            (_, Operator::Contains) => {
                Outcome::decided(values.any(|value| comparison.holds(value)), expected, shown.join("; "))
            }
            ([row], _) => {
                Outcome::undecided(format!("the query returns {} columns; select the one to compare", row.len()))
            }
            _ => Outcome::violated(expected, format!("{} rows: {}", self.count, shown.join("; "))),
        }
    }
}

enum Failure {
    /// The server could not be reached, or would not let us in.
    Unreachable(String),
    /// A table or a column is not there, which is the product's failing.
    Lacking(String),
    Writes,
    TooManyRows,
    Mistaken(String),
}

fn only_reads(sql: &str) -> bool {
    let sql = sql.to_lowercase();
    let mut words = sql.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
    // An escape could spell any name.
    words.next().is_some_and(|first| READING_WORDS.contains(&first))
        && !sql.contains("u&\"")
        && !words.any(|word| BEYOND_DATA.iter().any(|it| word.starts_with(it)))
}

/// Asks a PostgreSQL, MySQL or MariaDB server.
pub async fn query(server: &Hosted, query: &Query) -> Result<Rows, Outcome> {
    let asking = async {
        match server.engine() {
            _ if !only_reads(&query.sql) => Err(Failure::Writes),
            Some(Engine::Postgres) => postgres::query(server, query).await,
            Some(Engine::MySql) => mysql::query(server, query).await,
            None => Err(Failure::Unreachable("it is not PostgreSQL, MySQL or MariaDB".to_owned())),
        }
    };
    let late = || Outcome::undecided(format!("the query ran for over {} s", TIME_LIMIT.as_secs()));
    tokio::time::timeout(TIME_LIMIT, asking).await.map_err(|_| late())?.map_err(|failure| match failure {
        Failure::Unreachable(why) => {
            let (host, port) =
                (server.host.as_deref().unwrap_or("localhost"), server.port_or_default().unwrap_or_default());
            Outcome::undecided(format!("the database at {host}:{port} cannot be used: {why}"))
        }
        Failure::Lacking(what) => Outcome::violated("a database that can answer the query", what),
        Failure::Writes => Outcome::undecided(ONLY_READS),
        Failure::TooManyRows => Outcome::undecided(format!("the query returns over {MOST_ROWS} rows")),
        Failure::Mistaken(why) => Outcome::undecided(format!("the query cannot be run: {why}")),
    })
}
