//! Running a server's client programs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_host::{Command, Finished, LaunchError, Launcher, Outcome};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Failure, Throwaway, mysql, postgres};
use crate::database::{Engine, Hosted};

const DEADLINE: Duration = Duration::from_secs(600);
const OUTPUT_BYTES: usize = 16 << 20;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub engine: Engine,
    /// A host on loopback or the path of a socket. `None` is the client's default socket.
    pub host: Option<String>,
    pub port: u16,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The database that PostgreSQL sessions connect to in order to make and drop others.
    pub entrance: Option<String>,
}

impl Login {
    pub fn candidates(spellings: &[&Hosted]) -> Vec<Self> {
        let known = spellings.iter().find_map(|hosted| hosted.engine());
        let mut logins = Vec::new();
        for hosted in spellings {
            for engine in known.map_or(Engine::ALL.to_vec(), |engine| vec![engine]) {
                let port = hosted.port.unwrap_or(engine.default_port());
                // Drivers differ on whether no host, or MySQL's `localhost`, means the default socket.
                let hosts = match hosted.host.as_deref() {
                    None if engine == Engine::MySql && port != engine.default_port() => vec![Some("localhost")],
                    None => vec![None, Some("localhost")],
                    Some("localhost") if engine == Engine::MySql && port == engine.default_port() => {
                        vec![Some("localhost"), None]
                    }
                    Some(host) if host.ends_with(".localhost") => vec![Some("localhost")],
                    host => vec![host],
                };
                for host in hosts.into_iter().map(|host| host.map(String::from)) {
                    let (user, password) = (hosted.user.clone(), hosted.password.clone());
                    let login = Self { engine, host, port, user, password, entrance: None };
                    if !logins.contains(&login) {
                        logins.push(login);
                    }
                }
            }
        }
        logins
    }

    /// Where the server should be, if it is not there.
    async fn absence(&self) -> Option<String> {
        let host = self.host.as_deref()?;
        if !host.starts_with('/') {
            let connecting =
                tokio::time::timeout(Duration::from_secs(5), tokio::net::TcpStream::connect((host, self.port)));
            return connecting.await.ok()?.err().map(|_| format!("{host}:{}", self.port));
        }
        let socket = match self.engine {
            Engine::Postgres => format!("{host}/.s.PGSQL.{}", self.port),
            Engine::MySql => host.into(),
        };
        Some(socket).filter(|socket| !Path::new(socket).exists())
    }
}

pub struct Client<'a> {
    pub login: &'a Login,
    pub launcher: &'a Launcher,
    pub cancel: &'a CancellationToken,
}

impl Client<'_> {
    /// Runs the first of `names` that is installed, and gives whatever came of it.
    pub(super) async fn attempt(
        &self,
        names: &[&str],
        build: impl FnOnce(Command) -> Command,
    ) -> Result<Finished, Failure> {
        let program = names.iter().find_map(|name| locate(name)).unwrap_or(names[0].into());
        // Messages are read, so they must be in English.
        let command = build(Command::new([program])).env("LC_ALL", "C").env_remove("LANGUAGE");
        let command = command.timeout(DEADLINE).capture(OUTPUT_BYTES).cancel_on(self.cancel.clone());
        let finished = self.launcher.run(command).await;
        if self.cancel.is_cancelled() {
            return Err(Failure::Interrupted);
        }
        if !finished.as_ref().is_ok_and(|it| it.outcome.is_success())
            && let Some(place) = self.login.absence().await
        {
            return Err(Failure::NotListening(place));
        }
        finished.map_err(|error| match error {
            LaunchError::NotFound { .. } => {
                Failure::Other(format!("`{}` is not installed; it comes with the server's client programs", names[0]))
            }
            error => Failure::Other(error.to_string()),
        })
    }

    /// Gives the output of a program that succeeds.
    pub(super) async fn run(&self, names: &[&str], build: impl FnOnce(Command) -> Command) -> Result<String, Failure> {
        let finished = self.attempt(names, build).await?;
        if finished.outcome.is_success() {
            return Ok(finished.stdout.text());
        }
        Err(complaint(names[0], finished.outcome, &finished.stderr.text()))
    }

    pub async fn drop_database(&self, name: &Throwaway) -> Result<(), Failure> {
        match self.login.engine {
            Engine::Postgres => postgres::drop_database(self, name).await,
            Engine::MySql => mysql::drop_database(self, name).await,
        }
    }
}

/// Only the line of the error, since those around it may quote the user's data.
pub(super) fn complaint(program: &str, outcome: Outcome, errors: &str) -> Failure {
    let is_error = pattern!(r"^(?:ERROR|psql:|pg_[a-z]+: error|[^ ]*(?:dump|mysql|mariadb)(?:\.exe)?: )");
    let line = errors.lines().find(|line| is_error.is_match(line) && !line.to_lowercase().contains("warning"));
    let line = line.filter(|_| outcome.code().is_some()).map(|line| line.chars().take(300).collect::<String>());
    Failure::Other(
        line.map_or(format!("`{program}` {outcome}"), |line| format!("`{program}` says \"{}\"", line.trim())),
    )
}

/// On the `PATH`, or where installers put client programs without adding them to it.
fn locate(name: &str) -> Option<PathBuf> {
    const UNLISTED: [&str; 5] = [
        "/opt/homebrew/opt/libpq/bin",
        "/usr/local/opt/libpq/bin",
        "/Applications/Postgres.app/Contents/Versions/latest/bin",
        "/opt/homebrew/opt/mysql-client/bin",
        "/usr/local/mysql/bin",
    ];
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(UNLISTED.map(PathBuf::from));
    folders
        .map(|folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
        .find(|program| program.is_file())
}
