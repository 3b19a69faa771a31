//! A `_test.md` file after reading: its settings, and its steps with imports spliced in.

use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::{Place, Problem};

use crate::sentence::Sentence;
use crate::{BrowserSettings, Variables};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestFile {
    pub path: PathBuf,
    /// The `# ` heading above its steps.
    pub title: Option<String>,
    pub settings: TestSettings,
    pub steps: Vec<Step>,
    /// The file itself, then everything that it imports, then its files of phrases, then its lock file.
    pub sources: Vec<Source>,
    /// Things to tell the user that change no result, such as keys that have no effect.
    pub notices: Vec<String>,
}

/// A file that a contract was read from, with the digest of exactly the bytes that were read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub sha256: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TestSettings {
    pub url: Option<String>,
    pub tags: Vec<String>,
    pub headless: Option<bool>,
    pub viewport: Option<Viewport>,
    pub browser: BrowserSettings,
    pub cdp_endpoint: Option<String>,
    /// Parts of the errors that the application is meant to show.
    pub allowed_errors: Vec<String>,
    pub target: TestTarget,
}

/// What a test's sentences are about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TestTarget {
    #[default]
    Web,
    /// The application's own windows.
    Desktop,
    /// An emulator or a simulator, with the reason why the built-in verifier cannot run the test.
    Mobile(Box<Problem>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

impl Viewport {
    pub(crate) fn of(width: &str, height: &str) -> Option<Self> {
        let pixels = |text: &str| text.trim().parse().ok().filter(|pixels| (100..=10_000).contains(pixels));
        Some(Self { width: pixels(width)?, height: pixels(height)? })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub heading: String,
    /// The prose under the heading, without the fence and comments.
    pub body: String,
    /// Headings of the import steps that brought this one in, outermost first.
    pub imported_by: Vec<String>,
    pub place: Place,
    pub optional: bool,
    /// How long a check is retried: the step's own setting, else the file's, else 5 s.
    pub wait: Duration,
    /// A limit on the whole step.
    pub timeout: Option<Duration>,
    /// Every definition in force for this step, with precedence applied.
    pub variables: Variables,
    pub clauses: Vec<Clause>,
    /// The id of the criterion that its heading is, where the test is its own task.
    pub criterion: Option<String>,
}

/// One instruction, as the user wrote it and as it was understood.
#[derive(Debug, Clone, PartialEq)]
pub struct Clause {
    pub text: String,
    pub place: Place,
    pub meaning: Meaning,
    /// The meaning comes from the test's lock file, not from the grammar.
    pub pinned: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Meaning {
    /// One or more core sentences, to be run in order.
    Read(Vec<Sentence>),
    /// Commentary or a prohibition: nothing runs.
    Note,
    Unread {
        why: String,
        nearest: Vec<String>,
    },
}
