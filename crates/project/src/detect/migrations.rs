//! The command that brings a project's database up to date, in a form that asks no questions.

use serde::Serialize;
use serde_json::Value;

use super::addresses::{self, Source};
use super::variables::Variables;
use super::{Folder, imports, node, python, words};

const SCRIPTS: [&str; 7] =
    ["migrate:deploy", "db:deploy", "db:migrate", "migrate", "migrate:up", "migrate:latest", "migration:run"];
/// A script with one of these words asks questions, writes migrations, drops data or aims at a deployment.
const UNFIT_WORDS: [&str; 7] = ["reset", "create", "make", "makemigrations", "prod", "production", "remote"];
/// Where the tools that a script may call keep the address of the database.
const TOOL_SETTINGS: [(&str, &[&str]); 5] = [
    ("knex", &["knexfile.js", "knexfile.ts", "knexfile.cjs", "knexfile.mjs"]),
    ("sequelize", &[".sequelizerc", "config/config.json", "config/config.js", "config/database.js"]),
    ("typeorm", &["ormconfig.json", "data-source.ts", "src/data-source.ts"]),
    ("db-migrate", &["database.json"]),
    ("node-pg-migrate", &["config/default.json"]),
];

struct Migration {
    command: String,
    /// What decides which database it reaches. Empty if that was not found.
    sources: Vec<Source>,
}

/// A migration that could reach the user's own database.
#[derive(Debug, Serialize)]
pub(crate) struct Withheld {
    pub command: String,
    pub reason: String,
}

/// The project's migration command, if it has one.
pub(super) fn command(folder: Folder, variables: &Variables) -> Result<Option<String>, Withheld> {
    let of_python = django(folder).or_else(|| flask_migrate(folder)).or_else(|| alembic(folder));
    let of_framework = rails(folder).or(of_python);
    // Beside such a framework, a `migrate` script only calls it.
    let migration = of_framework.or_else(|| of_package(folder, &node::package(folder)?, variables));
    let Some(Migration { command, sources }) = migration else { return Ok(None) };
    let reason = match addresses::fixed_by(&sources, variables) {
        Some(file) => format!("{file} names the database in a way that cannot be redirected to a copy"),
        None if sources.is_empty() => "the file that names its database was not found".to_owned(),
        None => return Ok(Some(command)),
    };
    Err(Withheld { command, reason })
}

/// Prisma's client is ignored by git, and a carried one is that of the schema before the change.
pub(super) fn client_generation(folder: Folder, variables: &Variables) -> Option<String> {
    let package = node::package(folder)?;
    let files = prisma_files(folder, &package);
    let has_generator = files.iter().any(|file| folder.read(file).contains("generator "));
    let prisma = || PRISMA.command(folder, &package, &prisma_sources(folder, &files), variables);
    has_generator.then(|| format!("{} generate", prisma()))
}

/// A dependency's program.
struct Tool {
    name: &'static str,
    /// The file in its package that Node runs.
    entry: &'static str,
}

const PRISMA: Tool = Tool { name: "prisma", entry: "build/index.js" };
const DRIZZLE: Tool = Tool { name: "drizzle-kit", entry: "bin.cjs" };

impl Tool {
    /// These tools load only `.env`, so Node has to load an address that is in a file such as `.env.local`.
    fn command(&self, folder: Folder, package: &Value, sources: &[Source], variables: &Variables) -> String {
        let mut files = addresses::read_by(sources, variables).into_iter().filter_map(|variable| variable.file);
        let Some(file) = files.find(|file| !file.ends_with(".env")) else {
            return format!("{} {}", node::exec_command(folder, package), self.name);
        };
        let entry = |depth: usize| format!("{}node_modules/{}/{}", "../".repeat(depth), self.name, self.entry);
        // A workspace may keep its packages' dependencies above them.
        let entry = (0..=3).map(entry).find(|entry| folder.has(entry)).unwrap_or_else(|| entry(0));
        format!("node --env-file={file} {entry}")
    }
}

fn read(folder: Folder, files: impl IntoIterator<Item = String>) -> Vec<Source> {
    imports::reached_from(folder, files).into_iter().map(|file| Source { text: folder.read(&file), file }).collect()
}

fn django(folder: Folder) -> Option<Migration> {
    folder.read("manage.py").contains("django").then(|| Migration {
        command: format!("{} manage.py migrate --noinput", python::interpreter(folder)),
        sources: read(folder, python::django_settings(folder)),
    })
}

fn flask_migrate(folder: Folder) -> Option<Migration> {
    let is_used = folder.read("migrations/env.py").contains("current_app");
    let launch = python::launches(folder).into_iter().find(|launch| is_used && launch.project_type == "flask")?;
    let settings = ["config.py", "instance/config.py"].map(str::to_owned);
    Some(Migration {
        command: format!("{} db upgrade", launch.plain.value.strip_suffix(" run")?),
        sources: read(folder, [launch.plain.source].into_iter().chain(settings)),
    })
}

fn alembic(folder: Folder) -> Option<Migration> {
    let settings = Some(folder.read("alembic.ini")).filter(|_| folder.has("alembic.ini"))?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let location = pairs.find(|(key, _)| key.trim() == "script_location").map_or("alembic", |(_, value)| value.trim());
    let script = format!("{}/env.py", location.trim_start_matches("%(here)s/").replace(':', "/"));
    Some(Migration {
        command: format!("{} -m alembic upgrade head", python::interpreter(folder)),
        sources: read(folder, ["alembic.ini".to_owned(), script]),
    })
}

fn rails(folder: Folder) -> Option<Migration> {
    let file = "config/database.yml";
    if !folder.has("bin/rails") || !folder.has(file) {
        return None;
    }
    // Rails itself reads `DATABASE_URL`, and `.env` files only with this gem.
    let mut text = format!("DATABASE_URL {}\n", if folder.read("Gemfile").contains("dotenv") { "dotenv" } else { "" });
    let mut is_elsewhere = false;
    for line in folder.read(file).lines() {
        if line.starts_with(char::is_alphabetic) {
            is_elsewhere = ["test:", "staging:", "production:"].iter().any(|name| line.starts_with(name));
        }
        if !is_elsewhere {
            text += &format!("{line}\n");
        }
    }
    // It would otherwise write the tracked schema afresh, which no command of `prepare` may do.
    let command = "bin/rails db:migrate SCHEMA=tmp/schema.rb".to_owned();
    Some(Migration { command, sources: vec![Source { file: file.into(), text }] })
}

/// The project's own script comes first, since it may load variables that the tool needs.
fn of_package(folder: Folder, package: &Value, variables: &Variables) -> Option<Migration> {
    let tool = prisma(folder, package, variables).or_else(|| drizzle(folder, package, variables));
    let is_fit = |text: &&str| {
        let asks = ["migrate dev", "drizzle-kit generate", "drizzle-kit push"].iter().any(|it| text.contains(it));
        !asks && !words(text).any(|word| UNFIT_WORDS.contains(&word))
    };
    let script = SCRIPTS.iter().find_map(|name| Some((name, package["scripts"][name].as_str().filter(is_fit)?)));
    let only_calls_tool = |text: &str| [PRISMA, DRIZZLE].iter().any(|tool| text.starts_with(tool.name));
    let loads_file = tool.as_ref().is_some_and(|tool| tool.command.contains("--env-file"));
    let Some((name, text)) = script.filter(|(_, text)| !(loads_file && only_calls_tool(text))) else { return tool };
    let of_tools =
        TOOL_SETTINGS.iter().filter(|(tool, _)| text.contains(tool)).flat_map(|(_, files)| files.iter().copied());
    let named =
        text.split([' ', '=', '"', '\'']).filter(|word| !word.contains("node_modules") && !word.contains(".env"));
    let mut sources = vec![Source { file: "package.json".into(), text: text.to_owned() }];
    sources.extend(read(folder, named.chain(of_tools).map(str::to_owned)));
    for source in tool.into_iter().flat_map(|tool| tool.sources) {
        if sources.iter().all(|known| known.file != source.file) {
            sources.push(source);
        }
    }
    Some(Migration { command: format!("{} run {name}", node::package_manager(folder, package)), sources })
}

/// The files of the schema, the main one first.
fn prisma_files(folder: Folder, package: &Value) -> Vec<String> {
    let named = package["prisma"]["schema"].as_str().map(str::to_owned);
    let usual = ["prisma/schema.prisma", "schema.prisma"].map(str::to_owned);
    let parts = folder.list("prisma/schema").into_iter().map(|name| format!("prisma/schema/{name}"));
    named.into_iter().chain(usual).chain(parts).filter(|file| file.ends_with(".prisma") && folder.has(file)).collect()
}

fn prisma(folder: Folder, package: &Value, variables: &Variables) -> Option<Migration> {
    let files = prisma_files(folder, package);
    let schema = std::path::Path::new(files.first()?);
    let has_history = folder.0.join(schema.with_file_name("migrations")).is_dir() || folder.has("prisma/migrations");
    let action = if has_history { "migrate deploy" } else { "db push" };
    let sources = prisma_sources(folder, &files);
    Some(Migration { command: format!("{} {action}", PRISMA.command(folder, package, &sources, variables)), sources })
}

fn prisma_sources(folder: Folder, schema: &[String]) -> Vec<Source> {
    // The rest of a schema holds models, whose defaults may look like addresses.
    let datasource = |file: &String| {
        let text = folder.read(file);
        let block = text.split_once("datasource ").and_then(|(_, rest)| rest.split('}').next()).unwrap_or_default();
        Source { text: block.to_owned(), file: file.clone() }
    };
    schema.iter().map(datasource).chain(settings_of(folder, "prisma")).collect()
}

fn drizzle(folder: Folder, package: &Value, variables: &Variables) -> Option<Migration> {
    let sources = settings_of(folder, "drizzle");
    let text = &sources.first()?.text;
    let out = text.split_once("out:").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1)).unwrap_or("drizzle");
    let action = if folder.0.join(out).is_dir() { "migrate" } else { "push" };
    Some(Migration { command: format!("{} {action}", DRIZZLE.command(folder, package, &sources, variables)), sources })
}

fn settings_of(folder: Folder, tool: &str) -> Vec<Source> {
    read(folder, ["ts", "js", "mjs", "cjs", "json"].map(|extension| format!("{tool}.config.{extension}")))
}
