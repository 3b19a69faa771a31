//! Which database a query is of.

use std::path::{Path, PathBuf};

use elenchos_base::env_file::is_env_file;
use elenchos_contract::sentence::Query;
use elenchos_databases::{Database, Mentions, Variable, is_sqlite};
use elenchos_evidence::Outcome;
use elenchos_probes::sql::{self, Rows};
use elenchos_probes::sqlite;

use super::effects::{locate, siblings};
use crate::TestEnvironment;

/// How far down a SQLite file is looked for, where no setting names a database.
const DEEPEST: usize = 3;

pub(crate) async fn query(env: &TestEnvironment, query: &Query) -> Result<Rows, Outcome> {
    let database = match query.database.as_deref() {
        None => of_application(env)?,
        Some(address) if address.contains("://") => {
            // In a run, the user's own database stands for its copy.
            let address = env.launcher.redirected(env.fill(address).into());
            let unknown = || {
                Outcome::undecided("the database's address is not like postgres://user:password@localhost:5432/name")
            };
            Database::at(&address.to_string_lossy()).ok_or_else(unknown)?
        }
        Some(path) => Database::File(path.into()),
    };
    match database {
        Database::File(path) => {
            let (file, query) = (locate(env, &path.to_string_lossy())?, query.clone());
            let siblings = siblings(env, &file);
            let rows = tokio::task::spawn_blocking(move || sqlite::query(&file, &query, siblings)).await;
            rows.map_err(|error| Outcome::fault(format!("the query was cut short: {error}")))?
        }
        Database::Hosted(server) if server.is_local() => sql::query(&server, query).await,
        Database::Hosted(_) => {
            Err(Outcome::undecided("the database is on another machine, and only those on this one are queried"))
        }
        Database::Unreadable(_) => Err(Outcome::undecided("the database's address cannot be read")),
    }
}

/// By the variables, commands and `.env` files that the application has now.
fn of_application(env: &TestEnvironment) -> Result<Database, Outcome> {
    let settings = &env.verifier.options.application;
    let servers = settings.servers();
    let inherited = std::env::vars_os().filter_map(|(name, it)| name.into_string().ok().zip(it.into_string().ok()));
    let own = settings.services.iter().map(|it| &it.env).chain([&settings.env]).flat_map(|it| env.fill_env(it));
    let own: elenchos_project::Environment = own.collect();
    let variable = |(name, value): (String, String)| {
        let is_inherited = !own.contains_key(&name) && std::env::var_os(&name).is_some();
        Variable {
            origin: if is_inherited { Variable::ENVIRONMENT } else { "`application.env`" }.to_owned(),
            name,
            value,
        }
    };
    let variables =
        env.launcher.redirected_env(inherited.chain(own.clone()).collect()).into_iter().map(variable).collect();
    let words = settings.start.iter().chain(&env.verifier.options.start).flat_map(|line| line.words());
    let commands = words.map(|word| env.launcher.redirected(word.into()).to_string_lossy().into_owned()).collect();
    let folders = servers.iter().map(|server| env.folder.join(&server.cwd)).chain([env.folder.clone()]);
    let mut carried_files: Vec<PathBuf> =
        folders.flat_map(|it| entries(&it)).filter(|it| is_env_file(it)).map(|it| it.components().collect()).collect();
    carried_files.sort();
    carried_files.dedup();
    let mentions = Mentions { variables, commands, carried_files, tracked_env_files: Vec::new() };
    let mut databases = mentions.in_use().map_err(|problem| Outcome::undecided(problem.message))?;
    if databases.is_empty() {
        databases = sqlite_files(&env.folder, DEEPEST).into_iter().map(Database::File).collect();
    }
    let hint = "name one after `on`, by its file or its address";
    match &databases[..] {
        [only] => Ok(only.clone()),
        [] => Err(Outcome::undecided(format!(
            "no variable, `.env` file or SQLite file says which is the database; {hint}"
        ))),
        several => {
            let names: Vec<String> = several.iter().take(4).map(Database::describe).collect();
            Err(Outcome::undecided(format!("the database may be {}; {hint}", names.join(" or "))))
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn sqlite_files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let found = |path: PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_foreign =
            name.starts_with('.') || ["node_modules", "venv", "target", "vendor", "fixtures"].contains(&&*name);
        let is_named_so = [".db", ".sqlite", ".sqlite3"].iter().any(|end| name.ends_with(end));
        match path.symlink_metadata() {
            Ok(it) if it.is_dir() && !is_foreign && depth > 1 => sqlite_files(&path, depth - 1),
            Ok(it) if it.is_file() && is_named_so && is_sqlite(&path) => vec![path],
            _ => Vec::new(),
        }
    };
    entries(folder).into_iter().flat_map(found).collect()
}
