//! Queries a SQLite database that an application may have open, without changing a byte of it.

mod observe;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use elenchos_base::paths::Canonical;
use elenchos_contract::sentence::Query;
use elenchos_evidence::Outcome;
use elenchos_host::scratch::Scratch;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Statement};
use url::Url;

pub use observe::{Observation, observe};

use crate::files::{Siblings, lack};
use crate::sql::{MOST_ROWS, ONLY_READS, Parameter, Rows, TIME_LIMIT, bound};

const LONGEST_VALUE: i32 = 16 * 1024 * 1024;
/// The most memory that SQLite may use in this process. One row of many long values could otherwise take it all.
const MOST_MEMORY: i64 = 512 * 1024 * 1024;
const READING_PRAGMAS: &[&str] =
    &["table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list"];

pub fn query(database: &Path, query: &Query, siblings: Siblings) -> Result<Rows, Outcome> {
    // The log lies beside the file that a link leads to.
    let Some(database) = database.canonical().ok().filter(|path| path.is_file()) else {
        let name = database.file_name().unwrap_or_default().display();
        return Err(Outcome::violated(format!("the database \"{name}\""), lack(database, siblings)));
    };
    let (sql, parameters) = bound(query, |number| format!("?{number}"));
    read(&database, &sql, &|statement| count_and_keep(statement, &parameters)).map_err(|failure| match failure {
        Failure::Sql(error) => explain(&error),
        Failure::SideFile(_) => Outcome::undecided(failure.to_string()),
        Failure::Unreadable(why) => Outcome::undecided(why),
    })
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{}", message_of(.0))]
    Sql(rusqlite::Error),
    #[error("the database's {0} file is a link or a device, which is not followed")]
    SideFile(&'static str),
    #[error("{0}")]
    Unreadable(String),
}

/// Takes what is wanted from a statement that is known only to read.
type Collect<'a, T> = &'a dyn Fn(&mut Statement<'_>) -> rusqlite::Result<T>;

/// `database` is canonical.
fn read<T>(database: &Path, sql: &str, collect: Collect<'_, T>) -> Result<T, Failure> {
    let is_odd = |suffix: &&str| fs::symlink_metadata(sibling(database, suffix)).is_ok_and(|found| !found.is_file());
    if let Some(suffix) = ["-wal", "-shm", "-journal"].into_iter().find(is_odd) {
        return Err(Failure::SideFile(suffix));
    }
    let log = sibling(database, "-wal");
    let stamp = || [database, &log].map(|path| fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok())));
    let began = Instant::now();
    loop {
        let before = stamp();
        // A plain read-only connection to a closed WAL database would leave two new files. An immutable one to an
        // open database would silently miss all that is still in its log.
        let (result, is_locked) = match (uses_log(database), log.exists()) {
            (false, _) => (run(database, "mode=ro", sql, collect), true),
            (true, false) => (run(database, "immutable=1", sql, collect), false),
            (true, true) => match run(database, "mode=ro&readonly_shm=1", sql, collect) {
                Err(error) if is_access_trouble(&error) => (run_on_copy(database, sql, collect)?, false),
                result => (result, true),
            },
        };
        if is_locked || stamp() == before {
            return result.map_err(Failure::Sql);
        }
        if began.elapsed() > TIME_LIMIT {
            return Err(Failure::Unreadable("the database changed during every attempt to read it".to_owned()));
        }
    }
}

fn sibling(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The header's 19th byte is 2 in WAL mode.
fn uses_log(database: &Path) -> bool {
    let mut header = [0; 19];
    File::open(database).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header[18] == 2
}

fn is_access_trouble(error: &rusqlite::Error) -> bool {
    use ErrorCode::*;
    matches!(
        error.sqlite_error_code(),
        Some(CannotOpen | ReadOnly | DatabaseBusy | SystemIoFailure | FileLockingProtocolFailed)
    )
}

/// Runs the query on a copy, for a write-ahead log whose index no program maintains, as after a crash.
fn run_on_copy<T>(database: &Path, sql: &str, collect: Collect<'_, T>) -> Result<rusqlite::Result<T>, Failure> {
    let trouble = |error| Failure::Unreadable(format!("the database could not be copied for reading: {error}"));
    let folder = Scratch::new().map_err(trouble)?;
    let copy = folder.path().join("copy");
    fs::copy(database, &copy).map_err(trouble)?;
    // If the log has gone meanwhile, the caller sees that and reads again.
    match fs::copy(sibling(database, "-wal"), sibling(&copy, "-wal")) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(trouble(error)),
        _ => Ok(run(&copy, "mode=ro", sql, collect)),
    }
}

fn run<T>(database: &Path, parameters: &str, sql: &str, collect: Collect<'_, T>) -> rusqlite::Result<T> {
    let uri = Url::from_file_path(database).map_err(|()| rusqlite::Error::InvalidPath(database.to_owned()))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let mut connection = Connection::open_with_flags(format!("{uri}?{parameters}"), flags)?;
    connection.busy_timeout(Duration::from_secs(2))?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
    connection.pragma_update(None, "hard_heap_limit", MOST_MEMORY)?;
    // Otherwise a misspelt "column" is read as a string, and compared as one.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.authorizer(Some(authorize))?;
    let began = Instant::now();
    connection.progress_handler(10_000, Some(move || began.elapsed() > TIME_LIMIT))?;

    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() || statement.column_count() == 0 {
        return Err(rusqlite::Error::InvalidQuery);
    }
    collect(&mut statement)
}

fn count_and_keep(statement: &mut Statement<'_>, parameters: &[Parameter]) -> rusqlite::Result<Rows> {
    let columns = statement.column_count();
    let mut rows = Rows::default();
    let value = |parameter: &Parameter| match parameter.clone() {
        Parameter::Whole(number) => Value::Integer(number),
        Parameter::Fraction(number) => Value::Real(number),
        Parameter::Text(text) => Value::Text(text),
    };
    let mut cursor = statement.query(rusqlite::params_from_iter(parameters.iter().map(value)))?;
    while let Some(row) = cursor.next()? {
        if !rows.add(|| (0..columns).flat_map(|column| row.get_ref(column).map(as_text)).collect()) {
            return Err(rusqlite::Error::QueryReturnedMoreThanOneRow);
        }
    }
    Ok(rows)
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive | AuthAction::Function { .. } => {
            Authorization::Allow
        }
        AuthAction::Pragma { pragma_name, .. } if READING_PRAGMAS.contains(&pragma_name) => Authorization::Allow,
        AuthAction::Pragma { pragma_name: "user_version" | "data_version", pragma_value: None } => Authorization::Allow,
        // Setting up a table-valued function such as `json_each` asks for this. The connection still cannot write.
        AuthAction::Update { table_name: "sqlite_master", .. } => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn as_text(value: ValueRef<'_>) -> String {
    match value {
        ValueRef::Null => "NULL".to_owned(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn message_of(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        _ if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
            format!("the query ran for over {} s", TIME_LIMIT.as_secs())
        }
        other => other.to_string(),
    }
}

fn is_refusal(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::InvalidQuery | rusqlite::Error::MultipleStatement)
        || error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied)
        || message_of(error).starts_with("not authorized")
}

/// A missing table is the product's failing; a query that cannot be run is the contract's.
fn explain(error: &rusqlite::Error) -> Outcome {
    let message = message_of(error);
    match (error, error.sqlite_error_code()) {
        _ if message.starts_with("no such table") || message.starts_with("no such column") => {
            Outcome::violated("a database that can answer the query", message)
        }
        (_, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) => {
            Outcome::violated("a SQLite database", message)
        }
        (_, Some(ErrorCode::OperationInterrupted)) => Outcome::undecided(message),
        (rusqlite::Error::QueryReturnedMoreThanOneRow, _) => {
            Outcome::undecided(format!("the query returns over {MOST_ROWS} rows"))
        }
        _ if is_refusal(error) => Outcome::undecided(ONLY_READS),
        _ => Outcome::undecided(format!("the query cannot be run: {message}")),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn query(path: &Path, sql: &str, siblings: Siblings) -> Result<Rows, Outcome> {
        super::query(path, &Query { sql: sql.into(), ..Query::default() }, siblings)
    }

    fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    fn shop(folder: &Path, journal_mode: &str) -> (PathBuf, Connection) {
        let path = folder.join("shop ?#%é.db");
        let writer = Connection::open(&path).unwrap();
        writer.pragma_update(None, "journal_mode", journal_mode).unwrap();
        writer.execute_batch("CREATE TABLE orders (item); INSERT INTO orders VALUES ('Tea')").unwrap();
        (path, writer)
    }

    fn assert_reads_tea_and_changes_nothing(path: &Path) {
        let before = contents(path.parent().unwrap());
        assert_eq!(query(path, "SELECT item FROM orders", Siblings::Named).unwrap().kept, [["Tea"]]);
        assert!(contents(path.parent().unwrap()) == before);
    }

    #[test]
    fn a_closed_database_is_read_without_a_trace() {
        for mode in ["WAL", "DELETE"] {
            let folder = tempfile::tempdir().unwrap();
            let (path, writer) = shop(folder.path(), mode);
            drop(writer);
            assert_reads_tea_and_changes_nothing(&path);
        }
    }

    #[test]
    fn rows_that_are_only_in_the_log_of_a_crashed_writer_are_seen() {
        let (folder, wreck) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (path, _writer) = shop(folder.path(), "WAL");
        let copy = wreck.path().join("shop.db");
        fs::copy(&path, &copy).unwrap();
        fs::copy(sibling(&path, "-wal"), sibling(&copy, "-wal")).unwrap();
        assert_reads_tea_and_changes_nothing(&copy);
    }

    #[test]
    fn a_query_without_end_is_given_up() {
        let folder = tempfile::tempdir().unwrap();
        let (path, _writer) = shop(folder.path(), "DELETE");
        let endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT max(x) FROM n";
        assert_eq!(
            query(&path, endless, Siblings::Named).err(),
            Some(Outcome::undecided("the query ran for over 10 s"))
        );
    }

    #[test]
    fn only_one_reading_statement_is_run() {
        let folder = tempfile::tempdir().unwrap();
        let (path, writer) = shop(folder.path(), "DELETE");
        drop(writer);
        let before = contents(folder.path());
        let other = folder.path().join("other.db").display().to_string();
        let refused = [
            "DELETE FROM orders RETURNING item".to_owned(),
            "SELECT 1; SELECT 2".to_owned(),
            "PRAGMA user_version = 3".to_owned(),
            "SELEKT 1".to_owned(),
            format!("ATTACH '{other}' AS other"),
            format!("VACUUM INTO '{other}'"),
        ];
        for sql in refused {
            assert!(matches!(query(&path, &sql, Siblings::Named), Err(Outcome::Undecided { .. })), "{sql}");
        }
        assert!(contents(folder.path()) == before);
        assert_eq!(query(&path, "SELECT value FROM json_each('[1, 2]');", Siblings::Named).unwrap().count, 2);
        assert!(matches!(query(&path, "SELECT \"price\" FROM orders", Siblings::Named), Err(Outcome::Violated { .. })));
    }
}
