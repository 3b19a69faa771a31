//! Edits a coding agent's own settings, so that it finds the MCP server, a skill and the Stop hook.

mod client;
mod edit;
mod json_file;
mod toml_file;

use std::path::Path;

use clap::ValueEnum;
pub use client::Client;
pub use edit::{Change, Edit};
use elenchos_base::{Code, Problem};
use elenchos_project::Settings;

/// The server's name in every client, and the program's on the PATH.
const NAME: &str = "elenchos";
const SKILL: &str = include_str!("skill.md");
/// A skill without this is the user's own.
const SKILL_MARK: &str = "<!-- Written by `elenchos connect`";

/// How a client starts Elenchos.
struct Server {
    program: String,
    /// Enough for a whole verification.
    timeout_seconds: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connection {
    Add,
    AddWithStopHook,
    Remove,
}

/// Works out every edit to the client's settings in `folder`, and writes nothing.
pub fn plan(client: Client, connection: Connection, folder: &Path, settings: &Settings) -> Result<Vec<Edit>, Problem> {
    let server = Server { program: program()?, timeout_seconds: longest_verification(settings) };
    let remove = connection == Connection::Remove;
    let server = (!remove).then_some(&server);
    let mut edits = vec![client.registration(folder, server)?, skill(&client.skill_file(folder), remove)?];
    if let Some(format) = client.hook_format().filter(|_| connection != Connection::Add) {
        let hook =
            edits[0].then("Stop hook", &folder.join(format.file), |it| json_file::set_stop_hook(it, format, server));
        edits.push(hook?);
    }
    Ok(edits)
}

/// Whether any client in `folder` has the hook. They all share one choice of task.
pub fn has_stop_hook(folder: &Path) -> bool {
    let mut formats = Client::value_variants().iter().filter_map(|client| client.hook_format());
    formats.any(|format| {
        let removal =
            Edit::plan("Stop hook", &folder.join(format.file), |it| json_file::set_stop_hook(it, format, None));
        removal.is_ok_and(|edit| !matches!(edit.change, Change::None))
    })
}

fn skill(path: &Path, remove: bool) -> Result<Edit, Problem> {
    Edit::plan("Skill", path, |file| {
        Ok(match &file.text {
            Some(text) if !text.contains(SKILL_MARK) => Change::KeptAsTheUsers,
            Some(_) if remove => Change::Delete,
            None if remove => Change::None,
            _ => file.becomes(SKILL.replace("\r\n", "\n")),
        })
    })
}

/// How a client is to call us.
fn program() -> Result<String, Problem> {
    let unusable = |why: String| Problem::new(Code::System, why, "put `elenchos` on the PATH, and run it from there");
    let own =
        elenchos_host::own_command().map_err(|error| unusable(format!("this program cannot be found: {error}")))?;
    own.into_os_string().into_string().map_err(|_| unusable("this program's path is not UTF-8".into()))
}

/// The longest that a verification may take, in seconds. It is generous, since a hook that times out checks nothing.
fn longest_verification(settings: &Settings) -> u32 {
    const LEAST: u32 = 900;
    // The reset command and the test, for the set-up test and for the task's own.
    const TIMED_PARTS: u32 = 4;
    let servers = settings.application.servers().len() as u32;
    let starting = settings.application.readiness_timeout.saturating_mul(servers);
    let all = starting.saturating_add(settings.verification.timeout.saturating_mul(TIMED_PARTS));
    // The gates take as long as the project's tests do, and may be tried three times.
    let all = all.saturating_add(settings.verification.check_timeout.saturating_mul(3));
    // So does exploring, for which the application is started three times more.
    let all = all.saturating_add(starting.saturating_mul(3)).saturating_add(settings.verification.explore_budget);
    LEAST.max(all.as_secs().min(24 * 60 * 60) as u32)
}
