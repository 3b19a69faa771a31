//! Copies of databases on a server, made with the server's own client programs.

mod client;
mod mysql;
mod mysql_dump;
mod postgres;
mod throwaway;

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub use client::{Client, Login};
use elenchos_host::Launcher;
pub use throwaway::Throwaway;
use tokio_util::sync::CancellationToken;

use crate::MAX_BYTES;
use crate::database::{Engine, Hosted};
use crate::ledger::Ledger;

/// Why a database was not copied or dropped.
#[derive(Debug)]
pub enum Failure {
    Interrupted,
    /// Where the server was looked for.
    NotListening(String),
    Other(String),
}

impl Failure {
    pub fn check_size(bytes: u64) -> Result<(), Self> {
        if bytes > MAX_BYTES {
            return Err(Self::Other(format!(
                "it holds {} MB, and the limit is {} MB",
                bytes.div_ceil(1 << 20),
                MAX_BYTES >> 20
            )));
        }
        Ok(())
    }

    fn advised(self, advice: &str) -> Self {
        match self {
            Self::Other(why) => Self::Other(format!("{why}; {advice}")),
            other => other,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Interrupted => f.write_str("it was interrupted"),
            Self::NotListening(place) => write!(f, "no server listens at {place}; start it first"),
            Self::Other(why) => f.write_str(why),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

/// What a server says of a database.
enum Survey {
    Missing,
    Postgres(postgres::Facts),
    MySql(mysql::Facts),
}

enum Content {
    /// The original does not exist yet.
    Empty,
    /// A database that nothing connects to.
    Template(Throwaway),
    Dump(PathBuf, mysql::Facts),
}

/// A database as it was at one moment.
pub struct Seed {
    login: Login,
    original: String,
    content: Content,
}

impl Seed {
    /// Tries each way of logging in that the spellings give, since often only one of them may create databases.
    pub async fn make(
        spellings: Vec<&Hosted>,
        folder: &Path,
        ledger: &mut Ledger,
        launcher: &Launcher,
        cancel: &CancellationToken,
    ) -> Result<Self, Failure> {
        let original = spellings.iter().find_map(|it| it.name.clone()).unwrap_or_default();
        let (mut surveys, mut failures) = (Vec::new(), Vec::new());
        for mut login in Login::candidates(&spellings) {
            match survey(&mut login, &original, launcher, cancel).await {
                Ok(survey) => surveys.push((login, survey)),
                Err(failure) => failures.push(failure),
            }
        }
        // To a user without rights, and on a server of the other kind, a database looks missing.
        if surveys.iter().any(|(_, survey)| !matches!(survey, Survey::Missing)) {
            surveys.retain(|(_, survey)| !matches!(survey, Survey::Missing));
        }
        if !surveys.is_empty() {
            failures.clear();
        }
        for (login, survey) in surveys {
            match Self::freeze(Client { login: &login, launcher, cancel }, &original, survey, folder, ledger).await {
                Ok(seed) => return Ok(seed),
                Err(failure) => failures.push(failure),
            }
        }
        failures.sort_by_key(|failure| matches!(failure, Failure::NotListening(_)));
        Err(failures.into_iter().next().filter(|_| !cancel.is_cancelled()).unwrap_or(Failure::Interrupted))
    }

    async fn freeze(
        client: Client<'_>,
        original: &str,
        survey: Survey,
        folder: &Path,
        ledger: &mut Ledger,
    ) -> Result<Self, Failure> {
        let dump = folder.join("dump");
        let content = match survey {
            Survey::Missing => Content::Empty,
            Survey::Postgres(facts) => {
                let template = ledger.reserve(client.login, original)?;
                postgres::freeze(&client, original, &facts, &template, &dump).await?;
                Content::Template(template)
            }
            Survey::MySql(facts) => {
                // The right that is most often missing is tried before the long work.
                let trial = ledger.reserve(client.login, original)?;
                mysql::create(&client, &trial, "").await?;
                client.drop_database(&trial).await?;
                mysql::dump(&client, original, &facts, &dump).await?;
                Content::Dump(dump, facts)
            }
        };
        let seed = Self { login: client.login.clone(), original: original.into(), content };
        if !matches!(seed.content, Content::Template(_)) {
            // Only a trial shows that the user has every right that a copy takes.
            client.drop_database(&seed.copy(ledger, client.launcher, client.cancel).await?).await?;
        }
        Ok(seed)
    }

    pub async fn copy(
        &self,
        ledger: &mut Ledger,
        launcher: &Launcher,
        cancel: &CancellationToken,
    ) -> Result<Throwaway, Failure> {
        let client = Client { login: &self.login, launcher, cancel };
        let copy = ledger.reserve(&self.login, &self.original)?;
        match (&self.content, self.login.engine) {
            (Content::Empty, Engine::Postgres) => postgres::create(&client, &copy, "").await?,
            (Content::Empty, Engine::MySql) => mysql::create(&client, &copy, "").await?,
            (Content::Template(template), _) => postgres::clone(&client, &template.to_string(), &copy).await?,
            (Content::Dump(dump, facts), _) => mysql::restore(&client, &self.original, facts, dump, &copy).await?,
        }
        Ok(copy)
    }
}

async fn survey(
    login: &mut Login,
    name: &str,
    launcher: &Launcher,
    cancel: &CancellationToken,
) -> Result<Survey, Failure> {
    if login.engine == Engine::MySql {
        let facts = mysql::survey(&Client { login, launcher, cancel }, name).await?;
        return Ok(facts.map_or(Survey::Missing, Survey::MySql));
    }
    // A session needs some database, and a role may be let into its own alone.
    let mut result = Err(Failure::Interrupted);
    for entrance in ["postgres", "template1", name] {
        login.entrance = Some(entrance.into());
        result = postgres::survey(&Client { login, launcher, cancel }, name).await;
        if !matches!(result, Err(Failure::Other(_))) {
            break;
        }
    }
    Ok(result?.map_or(Survey::Missing, Survey::Postgres))
}
