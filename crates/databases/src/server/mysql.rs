//! MySQL and MariaDB, through their command-line client and dump program.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use elenchos_host::Command;

use super::mysql_dump::Renaming;
use super::{Client, Failure, Throwaway};

const CLIENT: [&str; 2] = ["mysql", "mariadb"];
const DUMP: [&str; 2] = ["mysqldump", "mariadb-dump"];

pub struct Facts {
    bytes: u64,
    /// The clause of `CREATE DATABASE` that gives the same encoding and order of text.
    collation: String,
    /// Its tables, views, sequences and routines.
    objects: Vec<String>,
}

fn connected(client: &Client, command: Command) -> Command {
    let login = client.login;
    let place = match &login.host {
        Some(socket) if socket.starts_with('/') => vec!["--protocol=socket".into(), format!("--socket={socket}")],
        Some(host) => vec!["--protocol=tcp".into(), format!("--host={host}"), format!("--port={}", login.port)],
        None => Vec::new(),
    };
    // An option file could name another host, or have the dump select the original database.
    command
        .args(["--no-defaults", "--default-character-set=utf8mb4", "--max-allowed-packet=1G"])
        .args(place)
        .args(login.user.iter().map(|user| format!("--user={user}")))
        .env_remove("MYSQL_HOST")
        .env("MYSQL_PWD", login.password.as_deref().unwrap_or_default())
}

async fn sql(client: &Client<'_>, database: Option<&Throwaway>, script: impl Into<Vec<u8>>) -> Result<String, Failure> {
    let options = ["--batch", "--raw", "--skip-column-names", "--binary-mode", "--comments", "--connect-timeout=10"];
    let database = database.map(|name| format!("--database={name}"));
    client.run(&CLIENT, |it| connected(client, it).args(options).args(database).stdin(script)).await
}

pub async fn survey(client: &Client<'_>, name: &str) -> Result<Option<Facts>, Failure> {
    // In hexadecimal, a name needs no escaping under any `sql_mode`.
    let name = format!("_utf8mb4 X'{}'", String::from_iter(name.bytes().map(|byte| format!("{byte:02x}"))));
    let script = format!(
        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = {name};
         SELECT COALESCE(SUM(data_length + index_length), 0) FROM information_schema.tables WHERE table_schema = {name};
         SELECT table_name FROM information_schema.tables WHERE table_schema = {name};
         SELECT routine_name FROM information_schema.routines WHERE routine_schema = {name};
         SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = {name};"
    );
    let rows = sql(client, None, script).await?;
    let mut rows = rows.lines();
    let Some((collation, bytes)) = rows.next().zip(rows.next()) else { return Ok(None) };
    let (collation, bytes) = (format!("COLLATE `{collation}`"), bytes.parse().unwrap_or_default());
    Ok(Some(Facts { bytes, collation, objects: rows.map(String::from).collect() }))
}

pub async fn create(client: &Client<'_>, name: &Throwaway, clauses: &str) -> Result<(), Failure> {
    let created = sql(client, None, format!("CREATE DATABASE `{name}` {clauses};")).await;
    created.map(drop).map_err(|it| it.advised("the user needs ``GRANT ALL ON `%\\_elenchos\\_%`.*``"))
}

pub async fn dump(client: &Client<'_>, original: &str, facts: &Facts, file: &Path) -> Result<(), Failure> {
    Failure::check_size(facts.bytes)?;
    // `--loose-` marks what only MySQL's own program knows.
    let options = [
        "--single-transaction",
        "--skip-lock-tables",
        "--skip-add-locks",
        "--skip-add-drop-table",
        "--skip-comments",
        "--routines",
        "--hex-blob",
        "--no-tablespaces",
        "--loose-set-gtid-purged=OFF",
        "--loose-column-statistics=0",
    ];
    let to = format!("--result-file={}", file.display());
    client.run(&DUMP, |it| connected(client, it).args(options).args([&to, "--", original])).await?;
    // The server's figure is only an estimate.
    Failure::check_size(file.metadata()?.len())
}

pub async fn restore(
    client: &Client<'_>,
    original: &str,
    facts: &Facts,
    dump: &Path,
    copy: &Throwaway,
) -> Result<(), Failure> {
    create(client, copy, &facts.collation).await?;
    let renaming = Renaming::new(original, &facts.objects, &copy.to_string()).map_err(io::Error::other)?;
    let dump = BufReader::new(File::open(dump)?);
    let script = tokio::task::spawn_blocking(move || renaming.apply(dump)).await.map_err(io::Error::other)??;
    sql(client, Some(copy), script).await.map(drop)
}

pub async fn drop_database(client: &Client<'_>, name: &Throwaway) -> Result<(), Failure> {
    let listing = format!(
        "SELECT 'exists' FROM information_schema.schemata WHERE schema_name = '{name}';
         SELECT id FROM information_schema.processlist WHERE db = '{name}';"
    );
    let rows = sql(client, None, listing).await?;
    // A user who was not allowed to create it is not allowed to drop it either.
    if !rows.starts_with("exists") {
        return Ok(());
    }
    for id in rows.lines().filter_map(|row| row.parse::<u64>().ok()) {
        // An open transaction would hold up the `DROP`. The connection may have ended by itself meanwhile.
        let _ = sql(client, None, format!("KILL {id};")).await;
    }
    let script = format!("SET lock_wait_timeout = 20, foreign_key_checks = 0; DROP DATABASE IF EXISTS `{name}`;");
    sql(client, None, script).await.map(drop)
}
