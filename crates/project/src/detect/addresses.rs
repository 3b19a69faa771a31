//! Whether a project's source fixes the address of its database.
//!
//! A run redirects the addresses in variables to a throwaway copy. One in the source stays the user's own database, so
//! doubt counts as fixed.

use super::variables::{Variable, Variables};
use super::{code_lines, words};

/// As they begin an address, or name a driver or an adapter.
const SERVERS: [&str; 18] = [
    "postgres",
    "postgresql",
    "postgresql_psycopg2",
    "postgis",
    "pg",
    "psycopg",
    "psycopg2",
    "asyncpg",
    "cockroachdb",
    "mysql",
    "mysql2",
    "pymysql",
    "trilogy",
    "mariadb",
    "mssql",
    "sqlserver",
    "oracle",
    "mongodb",
];
/// What shows that a program reads `.env` files.
const LOADERS: [&str; 6] = ["dotenv", "read_env", "decouple", "env-file", "env_file", "loadEnv"];
/// These take `DATABASE_URL` without naming it.
const IMPLICIT_READERS: [&str; 3] = ["dj_database_url.config(", "env.db(", "env.db_url("];
const SQLITE_ENDINGS: [&str; 3] = [".db", ".sqlite", ".sqlite3"];

/// The text of a file that has a say in which database a command uses.
pub(super) struct Source {
    pub file: String,
    pub text: String,
}

/// The variables that hold the address of a database outside the project, and that `sources` read.
pub(super) fn read_by<'a>(sources: &[Source], variables: &'a Variables) -> Vec<&'a Variable> {
    let is_read = |variable: &&Variable| {
        lines(sources).flat_map(words).any(|word| word.eq_ignore_ascii_case(&variable.name))
            || (variable.name == "DATABASE_URL" && contains_any(sources, &IMPLICIT_READERS))
    };
    variables.0.iter().filter(|it| is_outside_project(&it.value)).filter(is_read).collect()
}

/// The file that fixes the address, if one does.
pub(super) fn fixed_by(sources: &[Source], variables: &Variables) -> Option<String> {
    let loads_files = contains_any(sources, &LOADERS);
    let arrives = |variable: &Variable| variable.file.is_none() || loads_files;
    let is_given = |line: &str| {
        variables.0.iter().any(|it| is_name_of_database(it) && arrives(it) && words(line).any(|word| word == it.name))
    };
    let uses_server = lines(sources).flat_map(words).any(|word| SERVERS.contains(&word));
    let fixes = |line: &&str| {
        is_outside_project(line)
            || is_foreign_django_file(line)
            || (uses_server && names_a_database(line) && !is_given(line))
    };
    let mut fixed = sources.iter().flat_map(|source| code_lines(&source.text).filter(fixes).map(|_| &source.file));
    // A variable replaces one address, which is then only a fallback.
    let is_overridden = read_by(sources, variables).into_iter().any(arrives);
    fixed.nth(usize::from(is_overridden)).cloned()
}

fn lines(sources: &[Source]) -> impl Iterator<Item = &str> {
    sources.iter().flat_map(|source| code_lines(&source.text))
}

fn contains_any(sources: &[Source], parts: &[&str]) -> bool {
    lines(sources).any(|line| parts.iter().any(|part| line.contains(part)))
}

fn is_name_of_database(variable: &Variable) -> bool {
    let names = ["DB_NAME", "DB_DATABASE", "DATABASE_NAME", "POSTGRES_DB", "PGDATABASE", "MYSQL_DATABASE"];
    names.contains(&&*variable.name) && !variable.value.is_empty()
}

/// Whether the text holds the address of a database server, or of a SQLite file that is not relative to the project.
fn is_outside_project(text: &str) -> bool {
    let is_server = |(at, _): (usize, &str)| {
        let scheme = text[..at].rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '+').next().unwrap_or_default();
        // A bare scheme, as in `url.replace("postgres://", "postgresql://")`, is no address.
        !text[at + "://".len()..].starts_with(['"', '\'', '`'])
            && scheme.split('+').next().is_some_and(|name| SERVERS.contains(&name) || name == "libsql")
    };
    let is_sqlite =
        |word: &str| SQLITE_ENDINGS.iter().any(|ending| word.split('?').next().is_some_and(|it| it.ends_with(ending)));
    let is_absolute = |word: &str| {
        let path = word.strip_prefix("file:").or_else(|| Some(word.split_once(":///")?.1)).unwrap_or(word);
        path.starts_with(['/', '~']) || path.get(1..2) == Some(":")
    };
    let is_in_home = ["home(", "homedir(", "expanduser("].iter().any(|call| text.contains(call));
    text.match_indices("://").any(is_server)
        || text.split(['"', '\'', '`', ' ', '=']).any(|word| is_sqlite(word) && (is_absolute(word) || is_in_home))
}

/// `database: shop`, `"NAME": os.getenv("DB_NAME")`, `dbname=shop`: a connection that is given in parts.
fn names_a_database(line: &str) -> bool {
    let keys = ["database:", "database=", "dbname:", "dbname=", "NAME:", "NAME]="];
    // Django names its password validators with the same key.
    let is_other = |value: &str| value.starts_with(['{', '[']) || value.contains("alidat") || value.contains("sqlite");
    keys.into_iter().filter_map(|key| value_of(key, line)).any(|value| !is_other(&value))
}

/// `"NAME": DATA_DIR / "db.sqlite3"`: a path that does not plainly begin in the project.
fn is_foreign_django_file(line: &str) -> bool {
    value_of("NAME:", line).map(|value| value.to_lowercase()).is_some_and(|value| {
        let is_in_project = ["base_dir", "basedir", "root", "project_dir"].iter().any(|name| value.contains(name));
        (value.contains('/') || value.contains("join(")) && (!is_in_project || value.starts_with('/'))
    })
}

/// What follows `key` on the line, with no quotes and no spaces.
fn value_of(key: &str, line: &str) -> Option<String> {
    let bare: String = line.chars().filter(|c| !c.is_whitespace() && !"\"'".contains(*c)).collect();
    let is_whole = |(at, _): &(usize, &str)| !bare[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let (at, _) = bare.match_indices(key).find(is_whole)?;
    Some(bare[at + key.len()..].to_owned()).filter(|value| !value.is_empty())
}
