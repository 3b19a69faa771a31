//! The user's auth profiles. An agent names one, and never sees its secret.

mod credential;
mod profile;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use credential::Credential;
use elenchos_base::{Code, Problem};
use elenchos_host::http::is_loopback;
use elenchos_host::{Command, Launcher};
use profile::{Profile, Source};
use tokio::sync::Mutex;
use url::Url;

const FILE_NAME: &str = "http-auth.json";

/// What the file holds, for a person.
pub const SHAPE: &str = r#"{"<name>": {"header", "secret" | "secret_command", "ttl_seconds"?, "endpoint"}}"#;

const COMMAND_LIMIT: Duration = Duration::from_secs(30);
const LONGEST_SECRET: usize = 16 * 1024;

/// The file is read at each use, so an edit needs no restart. Clones share what commands have printed.
#[derive(Clone)]
pub struct Profiles {
    path: Option<PathBuf>,
    launcher: Launcher,
    printed: Arc<Mutex<HashMap<String, Printed>>>,
}

struct Printed {
    by: Vec<String>,
    at: Instant,
    secret: String,
}

impl Profiles {
    /// Uses the profiles in the user's data folder.
    pub fn new(launcher: Launcher) -> Self {
        let path = elenchos_base::paths::data_folder().map(|folder| folder.join(FILE_NAME));
        Self { path, launcher, printed: Arc::default() }
    }

    pub fn in_folder(folder: &Path, launcher: Launcher) -> Self {
        Self { path: Some(folder.join(FILE_NAME)), launcher, printed: Arc::default() }
    }

    /// `None` for a user with no home folder.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The header that profile `name` gives to a request for `url`. A refusal comes before any command is run.
    pub async fn credential(&self, name: &str, url: &Url) -> Result<Credential, Problem> {
        let all = profile::read_all(self.path())?;
        let written = all.get(name).ok_or_else(|| {
            // What was passed as a name may be a secret, so it is not repeated.
            let hint = format!("pass a profile's name, never a value; `elenchos doctor` shows where {FILE_NAME} is");
            Problem::new(Code::AuthUnknown, format!("{FILE_NAME} has no profile of that name"), hint)
        })?;
        let Profile { header, source, endpoint } = Profile::parse(name, written)?;
        let refuse =
            |why: &str, hint: &str| Problem::new(Code::AuthRefused, format!("the profile \"{name}\" {why}"), hint);
        if !endpoint.covers(url) {
            return Err(refuse(
                &format!("goes only to {endpoint}"),
                "ask an address below that, or use another profile",
            ));
        }
        if url.scheme() != "https" && !is_loopback(url) {
            return Err(refuse("would cross the network in cleartext", "give it an https endpoint"));
        }
        let secret = match source {
            Source::Secret(secret) => secret,
            Source::Command { words, ttl } => self.printed_by(name, words, ttl).await?,
        };
        Credential::new(header, &secret, endpoint)
            .ok_or_else(|| command_failed(name, "printed what no header can hold"))
    }

    async fn printed_by(&self, name: &str, words: Vec<String>, ttl: Duration) -> Result<String, Problem> {
        // Held while the command runs, so that two requests do not both ask the user to unlock something.
        let mut printed = self.printed.lock().await;
        if let Some(known) = printed.get(name).filter(|known| known.by == words && known.at.elapsed() < ttl) {
            return Ok(known.secret.clone());
        }
        // Not in the workspace, where a relative path would name a file that the agent can write.
        let folder = self.path().and_then(Path::parent).unwrap_or(Path::new("/"));
        let command = Command::new(&words).cwd(folder).timeout(COMMAND_LIMIT).capture(LONGEST_SECRET);
        let finished = self.launcher.run(command).await.map_err(|_| command_failed(name, "could not be started"))?;
        if !finished.outcome.is_success() {
            return Err(command_failed(name, &finished.outcome.to_string()));
        }
        let output = (!finished.stdout.is_cut()).then(|| finished.stdout.into_bytes());
        let output = output.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let secret = output.trim_start_matches('\u{feff}').trim().to_owned();
        if !credential::fits_a_header(&secret) {
            return Err(command_failed(name, "did not print one line that a header can hold"));
        }
        printed.insert(name.to_owned(), Printed { by: words, at: Instant::now(), secret: secret.clone() });
        Ok(secret)
    }
}

fn command_failed(name: &str, how: &str) -> Problem {
    let hint = "the user can run it in a terminal to see why";
    Problem::new(Code::AuthCommandFailed, format!("the `secret_command` of the profile \"{name}\" {how}"), hint)
}
