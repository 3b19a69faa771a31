//! PostgreSQL, through `psql`, `pg_dump` and `pg_restore`.

use std::path::Path;

use elenchos_host::Command;
use serde::Deserialize;

use super::client::complaint;
use super::{Client, Failure, Throwaway};

/// The first version with `DROP DATABASE … WITH (FORCE)`.
const OLDEST_VERSION: u32 = 13_0000;

#[derive(Deserialize)]
pub struct Facts {
    version: u32,
    /// Unknown to a role that may not connect.
    bytes: Option<u64>,
    is_superuser: bool,
    /// The role owns it, and nobody else is connected.
    can_be_template: bool,
    /// The clauses of `CREATE DATABASE` that give the same encoding and order of text.
    locale: String,
}

const SURVEY: &str = "
    SELECT json_build_object(
        'version', current_setting('server_version_num')::int,
        'bytes', CASE WHEN has_database_privilege(d.oid, 'CONNECT') THEN pg_database_size(d.oid) END,
        'is_superuser', current_setting('is_superuser')::bool,
        'can_be_template', pg_has_role(datdba, 'USAGE') AND NOT EXISTS (
            SELECT FROM pg_stat_activity WHERE datid = d.oid AND pid <> pg_backend_pid()),
        'locale', format('ENCODING %L LC_COLLATE %L LC_CTYPE %L', pg_encoding_to_char(encoding), datcollate, datctype)
            || CASE j->>'datlocprovider'
                WHEN 'i' THEN format(' LOCALE_PROVIDER icu ICU_LOCALE %L', coalesce(j->>'datlocale', j->>'daticulocale'))
                WHEN 'b' THEN format(' LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', j->>'datlocale')
                WHEN 'c' THEN ' LOCALE_PROVIDER libc'
                ELSE '' END)
    FROM pg_database d, to_jsonb(d) j WHERE datname = :'from';";

/// Neither a template nor a dump brings the owner, or what `ALTER DATABASE … SET` stored, such as `search_path`.
const ADOPT_SETTINGS: &str = r"
    SELECT format('DO %L', format(
        'BEGIN PERFORM set_config(%L, %L, true); ALTER %s DATABASE %I SET %I FROM CURRENT;
         EXCEPTION WHEN insufficient_privilege THEN NULL; END',
        name, substr(setting, length(name) + 2),
        CASE WHEN setrole <> 0 THEN format('ROLE %I IN', pg_get_userbyid(setrole)) END, :'to', name))
    FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting,
        split_part(setting, '=', 1) name
    WHERE datname = :'from' \gexec
    SELECT format('ALTER DATABASE %I OWNER TO %I', :'to', pg_get_userbyid(datdba))
    FROM pg_database WHERE datname = :'from' AND current_setting('is_superuser')::bool \gexec
";

/// The server finishes a `CREATE DATABASE` whose client was killed, so a `DROP` has to wait for it.
const TAKE_TURN: &str = "SELECT pg_advisory_lock(hashtextextended(:'to', 0));";

/// Everything goes by variables: a password stays off the command line, and a name is never read as an address.
fn connected(client: &Client, command: Command, database: &str) -> Command {
    let login = client.login;
    let command = ["PGSERVICE", "PGHOSTADDR", "PGOPTIONS", "PGHOST", "PGUSER", "PGPASSWORD"]
        .iter()
        .fold(command, Command::env_remove);
    let given = [("PGHOST", &login.host), ("PGUSER", &login.user), ("PGPASSWORD", &login.password)];
    command
        .envs(given.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?))))
        .envs([("PGPORT", login.port.to_string().as_str()), ("PGDATABASE", database), ("PGCONNECT_TIMEOUT", "10")])
        .args(["--no-password"])
}

/// Runs a script in which `:'from'` and `:'to'` are names of databases.
async fn psql(client: &Client<'_>, from: &str, to: &str, script: &str) -> Result<String, Failure> {
    let script = format!(
        "SET statement_timeout = 0; SET default_transaction_read_only = off; SET client_min_messages = error;\n{script}\n"
    );
    let build = |command| {
        connected(client, command, client.login.entrance.as_deref().unwrap_or("postgres"))
            .args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"])
            .args([format!("--set=from={from}"), format!("--set=to={to}")])
            .env("PGCLIENTENCODING", "UTF8")
            .stdin(script)
    };
    client.run(&["psql"], build).await
}

pub async fn survey(client: &Client<'_>, name: &str) -> Result<Option<Facts>, Failure> {
    let row = psql(client, name, "", SURVEY).await?;
    let facts = Some(row.trim()).filter(|row| !row.is_empty()).map(serde_json::from_str).transpose();
    facts.map_err(|error| Failure::Other(format!("the server's answer cannot be read: {error}")))
}

fn advise_right(failure: Failure) -> Failure {
    match &failure {
        Failure::Other(why) if why.contains("permission denied to create database") => {
            failure.advised("`ALTER ROLE <the role> CREATEDB` gives that right")
        }
        _ => failure,
    }
}

pub async fn create(client: &Client<'_>, name: &Throwaway, clauses: &str) -> Result<(), Failure> {
    let script = format!("{TAKE_TURN} CREATE DATABASE :\"to\" {clauses};");
    psql(client, "", &name.to_string(), &script).await.map(drop).map_err(advise_right)
}

/// Fails, after five seconds, while anyone is connected to `from`.
pub async fn clone(client: &Client<'_>, from: &str, to: &Throwaway) -> Result<(), Failure> {
    let script = format!("{TAKE_TURN} CREATE DATABASE :\"to\" TEMPLATE :\"from\"; {ADOPT_SETTINGS}");
    psql(client, from, &to.to_string(), &script).await.map(drop).map_err(advise_right)
}

pub async fn freeze(
    client: &Client<'_>,
    original: &str,
    facts: &Facts,
    seed: &Throwaway,
    dump: &Path,
) -> Result<(), Failure> {
    if facts.version < OLDEST_VERSION {
        return Err(Failure::Other("the server is older than PostgreSQL 13".into()));
    }
    Failure::check_size(facts.bytes.unwrap_or_default())?;
    // A template is faster, and brings extensions that the role could not create. Someone may connect just now, though.
    if facts.can_be_template {
        match clone(client, original, seed).await {
            Err(Failure::Other(_)) => drop_database(client, seed).await?,
            done => return done,
        }
    }
    create(client, seed, &format!("TEMPLATE template0 {}", facts.locale)).await?;
    let options = ["--format=custom", "--compress=0", "--no-subscriptions", "--lock-wait-timeout=30s", "--file"];
    client.run(&["pg_dump"], |it| connected(client, it, original).args(options).args([dump])).await?;
    restore(client, facts, dump, seed).await?;
    std::fs::remove_file(dump)?;
    psql(client, original, &seed.to_string(), ADOPT_SETTINGS).await.map(drop)
}

async fn restore(client: &Client<'_>, facts: &Facts, dump: &Path, seed: &Throwaway) -> Result<(), Failure> {
    let name = seed.to_string();
    let owners = Some("--no-owner").filter(|_| !facts.is_superuser);
    let build =
        |it| connected(client, it, &name).args(["--no-tablespaces", "--dbname", &name]).args(owners).args([dump]);
    let finished = client.attempt(&["pg_restore"], build).await?;
    let errors = finished.stderr.text();
    let went_on =
        finished.outcome.code() == Some(1) && errors.contains("errors ignored on restore") && !finished.stderr.is_cut();
    let failure = match first_loss(&errors) {
        None if went_on || finished.outcome.is_success() => return Ok(()),
        loss => complaint("pg_restore", finished.outcome, &format!("pg_restore: error: {}", loss.unwrap_or(&errors))),
    };
    match &failure {
        Failure::Other(why) if why.contains("to create extension") => {
            Err(failure.advised("a role that owns the database can copy it while nothing else is connected to it"))
        }
        _ => Err(failure),
    }
}

/// The first error of `pg_restore` that leaves something out of the copy.
///
/// A newer client sets options that an older server lacks, and a role may not speak for other roles.
fn first_loss(errors: &str) -> Option<&str> {
    let harmless = pattern!(r"(?m)^Command was: (?:SET |COMMENT ON |GRANT |REVOKE |ALTER DEFAULT PRIVILEGES )");
    errors.split("pg_restore: error: ").skip(1).find(|error| !harmless.is_match(error))
}

pub async fn drop_database(client: &Client<'_>, name: &Throwaway) -> Result<(), Failure> {
    let name = name.to_string();
    match psql(client, "", &name, &format!("{TAKE_TURN} DROP DATABASE IF EXISTS :\"to\" WITH (FORCE);")).await {
        // A role may not end the server's own workers by force, but a plain `DROP` asks them to leave.
        Err(Failure::Other(_)) => psql(client, "", &name, "DROP DATABASE IF EXISTS :\"to\";").await.map(drop),
        done => done.map(drop),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_that_the_server_lacks_is_no_loss_but_a_table_is() {
        let option = "pg_restore: error: could not execute query: ERROR:  unrecognized configuration parameter\n\
                      Command was: SET transaction_timeout = 0;\n";
        let table = "pg_restore: error: COPY failed for table \"notes\": ERROR:  no room\n";
        assert_eq!(first_loss(option), None);
        assert!(first_loss(&format!("{option}{table}")).unwrap().starts_with("COPY failed"));
    }
}
