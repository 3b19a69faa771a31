//! What a verifier is given, and what it promises.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use elenchos_contract::{Criterion, LoadOptions, Problem, Step, TestFile, sha256_hex};
use elenchos_evidence::{Event, Journal};
use elenchos_host::Launcher;
use elenchos_project::Environment;
use tokio_util::sync::CancellationToken;

use crate::plan::Turn;
use crate::{Application, Bounds, Needs};

/// Something that runs tests. It returns no result: it writes to the journal, and the judge reads that.
#[async_trait]
pub trait Verifier: Send + Sync {
    /// Finds what would make [`Self::verify`] pointless, such as a missing browser or a clause with no reading,
    /// before any work is done or anything is stored.
    fn preflight(&self, test: &TestFile) -> Result<(), Problem>;

    fn needs(&self, test: &TestFile) -> Needs {
        Needs::of(test)
    }

    /// Whether two of its verifications at once would disturb each other, even in different folders.
    fn works_alone(&self) -> bool {
        false
    }

    /// The steps that can prove a criterion.
    fn checking_steps<'a>(&self, test: &'a TestFile) -> Vec<&'a Step> {
        test.checking_steps()
    }

    /// Starts what `tests` will need. It runs while the application starts.
    async fn warm_up(&self, _tests: &[&TestFile]) {}

    /// Ends that again, for when no verification follows.
    async fn cool_down(&self) {}

    /// Records one verification, from `VerificationStarted` on. Returns early, with its children ended, on cancellation.
    async fn verify(&self, job: Job<'_>);
}

impl dyn Verifier + '_ {
    /// Warms up while `starting` goes on.
    pub async fn warm_up_during<T, E>(
        &self,
        tests: &[&TestFile],
        cancel: &CancellationToken,
        starting: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let needless = cancel.child_token();
        let starting = async { starting.await.inspect_err(|_| needless.cancel()) };
        let (_, started) = tokio::join!(needless.run_until_cancelled(self.warm_up(tests)), starting);
        if started.is_err() {
            self.cool_down().await;
        }
        started
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Runs before the tests, which need it to pass and inherit its cookies and storage.
    pub setup: Option<&'a TestInput>,
    pub tests: &'a [TestInput],
    pub criteria: &'a [Criterion],
    pub application: Option<&'a Application>,
    /// The application's folder, where the paths and commands of sentences start.
    pub folder: &'a Path,
    /// For those commands. It is the application's, and so is confined if that is.
    pub launcher: &'a Launcher,
    pub journal: &'a Journal,
    /// Where screenshots and the like go, within the journal's folder.
    pub artifacts: &'a Path,
    pub cancel: &'a CancellationToken,
    /// What sentences may reach, where they stand on an agent's word.
    pub bounds: Option<&'a Bounds>,
}

impl Job<'_> {
    pub(crate) fn note_start(&self, turn: Turn<'_>) {
        self.application.filter(|_| turn.input.is_hidden()).into_iter().for_each(Application::close_open_log);
        self.journal.record(Event::TestStarted { test: turn.index });
    }

    /// Where a path in a sentence leads.
    pub(crate) fn locate(&self, path: &Path) -> Result<PathBuf, Problem> {
        let path = self.launcher.redirected(self.folder.join(path));
        self.bounds.map_or_else(|| Ok(path.clone()), |bounds| bounds.paths.admit(&path))
    }

    /// `text` from the settings, with the ports of this start of the application filled in.
    pub(crate) fn fill(&self, text: &str) -> String {
        self.application.map_or_else(|| text.to_owned(), |application| application.fill(text))
    }

    pub(crate) fn fill_env(&self, env: &Environment) -> Environment {
        env.iter().map(|(name, value)| (name.clone(), self.fill(value))).collect()
    }
}

/// A file that cannot be read still has its place in the results.
#[derive(Debug, Clone)]
pub enum TestInput {
    Read(TestFile),
    /// One that no agent may see.
    Hidden(TestFile),
    Unreadable {
        path: PathBuf,
        problems: Vec<Problem>,
    },
}

impl TestInput {
    pub fn load(path: &Path, options: &LoadOptions) -> Self {
        TestFile::load(path, options)
            .map_or_else(|problems| Self::Unreadable { path: path.into(), problems }, Self::Read)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Read(TestFile { path, .. }) | Self::Hidden(TestFile { path, .. }) | Self::Unreadable { path, .. } => {
                path
            }
        }
    }

    /// The same wherever the command was given. It is a digest because masking a secret can alter a stored path.
    pub fn id(&self) -> String {
        let real = elenchos_host::paths::resolve(self.path()).unwrap_or_else(|_| self.path().into());
        sha256_hex(real.as_os_str().as_encoded_bytes())
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Hidden(_))
    }

    pub fn file(&self) -> Option<&TestFile> {
        match self {
            Self::Read(test) | Self::Hidden(test) => Some(test),
            Self::Unreadable { .. } => None,
        }
    }
}
