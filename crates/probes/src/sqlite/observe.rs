//! The rows of a query, as a record for an agent to read.

use std::path::Path;

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};
use elenchos_evidence::Redactor;
use rusqlite::Statement;
use rusqlite::types::ValueRef;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Failure, ONLY_READS, is_refusal, read};
use crate::excerpt::Excerpt;

const MOST_ROWS: usize = 200;
const LONGEST_CELL: usize = 2000;
const MOST_BYTES: usize = 48 * 1024;
const BLOB_BYTES_SHOWN: usize = 16;

/// A statement that starts so is refused even if it also has a mistake.
const WRITING_WORDS: &[&str] =
    &["insert", "update", "delete", "replace", "create", "drop", "alter", "attach", "detach", "vacuum", "reindex"];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Observation {
    pub columns: Vec<String>,
    /// Values in the order of `columns`. A blob is `{"bytes", "hex"}`, with only a short one spelt out.
    pub rows: Vec<Vec<Value>>,
    /// The query has more rows.
    pub truncated: bool,
    /// How many texts were cut short. Each ends in `…`.
    pub truncated_cells: usize,
}

/// Blocks for up to the time limit. What would do more than read is `SQL_REFUSED`, and a mistake `SQL_FAILED`.
pub fn observe(database: &Path, sql: &str, redactor: &Redactor) -> Result<Observation, Problem> {
    let Some(real) = database.canonical().ok().filter(|path| path.is_file()) else {
        let name = database.file_name().unwrap_or_default().display();
        let hint = "check the path, and that the application has made its database";
        return Err(Problem::new(Code::FileNotFound, format!("there is no database \"{name}\""), hint));
    };
    read(&real, sql, &|statement| collect(statement, redactor)).map_err(|failure| match &failure {
        Failure::Sql(error) if is_refusal(error) || starts_as_write(sql) => {
            Problem::new(Code::SqlRefused, ONLY_READS, "send one SELECT; change data through the application")
        }
        Failure::SideFile(_) => {
            Problem::new(Code::OutOfScope, failure.to_string(), "remove it, or make it a plain file")
        }
        Failure::Sql(_) | Failure::Unreadable(_) => Problem::new(
            Code::SqlFailed,
            redactor.scrub(&failure.to_string().replace(&*real.to_string_lossy(), "the database")),
            "`SELECT sql FROM sqlite_master` shows the tables and their columns",
        ),
    })
}

fn starts_as_write(sql: &str) -> bool {
    let first = sql.trim_start().split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
    WRITING_WORDS.iter().any(|word| word.eq_ignore_ascii_case(first))
}

fn collect(statement: &mut Statement<'_>, redactor: &Redactor) -> rusqlite::Result<Observation> {
    let columns: Vec<String> = statement.column_names().map(|name| redactor.scrub(name)).collect();
    let mut seen = Observation { columns, ..Observation::default() };
    let mut bytes = 0;
    let mut cursor = statement.query([])?;
    while let Some(row) = cursor.next()? {
        if seen.rows.len() == MOST_ROWS || bytes >= MOST_BYTES {
            seen.truncated = true;
            break;
        }
        let mut cells = Vec::new();
        for column in 0..seen.columns.len() {
            let room = MOST_BYTES.saturating_sub(bytes).min(LONGEST_CELL);
            let (cell, is_cut) = as_json(row.get_ref(column)?, room, redactor);
            bytes += cell.to_string().len();
            seen.truncated_cells += usize::from(is_cut);
            cells.push(cell);
        }
        seen.rows.push(cells);
    }
    Ok(seen)
}

/// Converts a value to JSON, and also returns whether it was cut.
fn as_json(value: ValueRef<'_>, room: usize, redactor: &Redactor) -> (Value, bool) {
    let whole = match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) if number.is_finite() => number.into(),
        ValueRef::Real(number) => number.to_string().into(),
        ValueRef::Blob(bytes) if bytes.len() > BLOB_BYTES_SHOWN => json!({ "bytes": bytes.len() }),
        ValueRef::Blob(bytes) => json!({ "bytes": bytes.len(), "hex": hex::encode(bytes) }),
        ValueRef::Text(bytes) => {
            let Excerpt { text, is_cut } = Excerpt::of(&String::from_utf8_lossy(bytes), room, redactor);
            return (Value::from(if is_cut { text + "…" } else { text }), is_cut);
        }
    };
    (whole, false)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use std::path::PathBuf;

    use super::*;

    fn shop() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shop.db");
        let orders = "CREATE TABLE orders (item, price); INSERT INTO orders VALUES ('Tea', 2.5)";
        rusqlite::Connection::open(&path).unwrap().execute_batch(orders).unwrap();
        (folder, path)
    }

    fn ask(path: &Path, sql: &str) -> Result<Observation, Problem> {
        observe(path, sql, &Redactor::default())
    }

    #[test]
    fn values_keep_their_types() {
        let (_folder, path) = shop();
        let seen = ask(&path, "SELECT *, 1 AS n, NULL AS n, x'00ff' AS b FROM orders; -- all").unwrap();
        assert_eq!(seen.columns, ["item", "price", "n", "n", "b"]);
        assert_eq!(json!(seen.rows), json!([["Tea", 2.5, 1, null, { "bytes": 2, "hex": "00ff" }]]));
        assert!(!seen.truncated);
    }

    #[test]
    fn rows_cells_and_the_whole_are_capped() {
        let (_folder, path) = shop();
        let endless =
            |cell| format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {cell} FROM n");
        let narrow = ask(&path, &endless("i")).unwrap();
        assert!(narrow.truncated && narrow.rows.len() == MOST_ROWS);
        assert!(!ask(&path, &format!("{} LIMIT {MOST_ROWS}", endless("i"))).unwrap().truncated);
        let wide = ask(&path, &endless("hex(zeroblob(2000))")).unwrap();
        assert!(wide.truncated && wide.truncated_cells == wide.rows.len());
        assert!(json!(wide).to_string().len() < MOST_BYTES + LONGEST_CELL);
        assert_eq!(ask(&path, "SELECT zeroblob(1e9)").unwrap_err().code, Code::SqlFailed);
    }

    #[test]
    fn a_refusal_is_not_a_mistake() {
        let (folder, path) = shop();
        let (before, other) = (fs::read(&path).unwrap(), folder.path().join("other.db"));
        let refused = [
            "DELETE FROM orders",
            "drop table missing",
            "WITH a AS (SELECT 1) INSERT INTO orders SELECT 1, 2",
            "SELECT 1; SELECT 2",
            "SELECT 1; DROP TABLE orders",
            "PRAGMA journal_mode = WAL",
            "BEGIN EXCLUSIVE",
            "SELECT load_extension('missing')",
            &format!("/**/ ATTACH '{}' AS other", other.display()),
            &format!("/**/ VACUUM INTO '{}'", other.display()),
        ];
        for sql in refused {
            assert_eq!(ask(&path, sql).unwrap_err().code, Code::SqlRefused, "{sql}");
        }
        for sql in ["SELEKT 1", "SELECT * FROM missing"] {
            assert_eq!(ask(&path, sql).unwrap_err().code, Code::SqlFailed, "{sql}");
        }
        assert_eq!(ask(&other, "SELECT 1").unwrap_err().code, Code::FileNotFound);
        assert!(fs::read(&path).unwrap() == before && !other.exists());
    }

    #[test]
    #[cfg(unix)]
    fn a_side_file_that_is_a_link_is_not_followed() {
        for suffix in ["-wal", "-shm", "-journal"] {
            let (folder, path) = shop();
            std::os::unix::fs::symlink("elsewhere", folder.path().join(format!("shop.db{suffix}"))).unwrap();
            assert_eq!(ask(&path, "SELECT 1").unwrap_err().code, Code::OutOfScope);
            let query = elenchos_contract::sentence::Query { sql: "SELECT 1".into(), ..Default::default() };
            assert!(crate::sqlite::query(&path, &query, crate::files::Siblings::Named).is_err());
        }
    }
}
