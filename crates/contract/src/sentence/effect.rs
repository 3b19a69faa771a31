//! What a test does and claims outside the page: calls, commands, files, databases and the log.

use std::fmt::{Display, Formatter, Result};

use super::Comparison;
use super::print::{address, body, existence, quote};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct HttpCall {
    /// In upper case.
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// JSON as it was written, or other text.
    pub body: Option<String>,
    pub save_as: Option<String>,
}

impl HttpCall {
    /// Every call stores its reply under this name too.
    pub const LAST_RESPONSE: &str = "last_response";
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub command: String,
    pub input: Option<String>,
    pub variables: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum EffectCheck {
    File {
        path: String,
        test: FileTest,
    },
    /// The query's single value.
    QueryValue(Query, Comparison),
    QueryRows(Query, Comparison),
    Log(Comparison),
    ExitCode(Comparison),
    Output(Stream, OutputTest),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// Once it is filled, it has [`Self::SLOT`] in the place of each of the `values`.
    pub sql: String,
    pub values: Vec<String>,
    /// A file or a server's address. With none, it is the application's.
    pub database: Option<String>,
}

impl Query {
    /// No test file can hold it.
    pub const SLOT: char = '\u{fffe}';
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Stream {
    #[strum(to_string = "the output")]
    Both,
    #[strum(to_string = "the standard output")]
    Standard,
    #[strum(to_string = "the error output")]
    Error,
}

#[derive(Debug, Clone, PartialEq)]
pub enum OutputTest {
    Text(Comparison),
    Lines(Comparison),
    /// The path of a file that holds what is expected.
    SameAs(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum FileTest {
    Exists(bool),
    /// Whether the file differs from what it was when the test began.
    Changed(bool),
    Content(Comparison),
}

/// What can be asked of a part of a reply, besides its text.
#[derive(Debug, Clone, PartialEq)]
pub enum JsonTest {
    Exists(bool),
    Null(bool),
    Empty(bool),
    Length(Comparison),
    Type(JsonType),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum JsonType {
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a string")]
    String,
    #[strum(to_string = "a boolean")]
    Boolean,
    #[strum(to_string = "an array")]
    Array,
    #[strum(to_string = "an object")]
    Object,
}

impl EffectCheck {
    /// The file that it reads, if it names one.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::File { path, .. } => Some(path),
            _ => self.query()?.database.as_deref().filter(|database| !database.contains("://")),
        }
    }

    pub fn query(&self) -> Option<&Query> {
        if let Self::QueryValue(query, _) | Self::QueryRows(query, _) = self { Some(query) } else { None }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match self {
            Self::File { test: FileTest::Content(comparison), .. }
            | Self::QueryValue(_, comparison)
            | Self::QueryRows(_, comparison)
            | Self::Log(comparison)
            | Self::ExitCode(comparison)
            | Self::Output(_, OutputTest::Text(comparison) | OutputTest::Lines(comparison)) => Some(comparison),
            Self::File { .. } | Self::Output(_, OutputTest::SameAs(_)) => None,
        }
    }

    /// Whether it is about the last command, which has ended, so that asking again would change nothing.
    pub fn is_about_a_command(&self) -> bool {
        matches!(self, Self::ExitCode(_) | Self::Output(..))
    }
}

impl Display for HttpCall {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "Call {} {}", self.method, address(&self.url))?;
        self.headers
            .iter()
            .try_for_each(|(name, value)| write!(f, " with header {}", quote(&format!("{name}: {value}"))))?;
        self.body.iter().try_for_each(|text| write!(f, " with body {}", body(text)))?;
        self.save_as.iter().try_for_each(|name| write!(f, " and save the response as {name}"))
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "Run {}", quote(&self.command))?;
        self.variables.iter().try_for_each(|(name, value)| write!(f, " with {name} set to {}", quote(value)))?;
        self.input.iter().try_for_each(|input| write!(f, " with input {}", quote(input)))
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let database = self.database.as_deref().map_or_else(|| "the database".to_owned(), quote);
        write!(f, "the query {} on {database}", quote(&self.sql.replace(Self::SLOT, "?")))
    }
}

impl Display for EffectCheck {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::File { path, test } => {
                write!(f, "the file {} ", quote(path))?;
                match test {
                    FileTest::Exists(exists) => f.write_str(existence(*exists)),
                    FileTest::Changed(changed) => f.write_str(if *changed { "has changed" } else { "is unchanged" }),
                    FileTest::Content(comparison) => comparison.fmt(f),
                }
            }
            Self::QueryValue(query, comparison) => write!(f, "{query} returns {}", comparison.amount()),
            Self::QueryRows(query, comparison) => write!(f, "{query} returns {}", comparison.of("row")),
            Self::Log(comparison) => write!(f, "the application log {comparison}"),
            Self::ExitCode(comparison) => write!(f, "the exit code {comparison}"),
            Self::Output(stream, OutputTest::Text(comparison)) => write!(f, "{stream} {comparison}"),
            Self::Output(stream, OutputTest::Lines(comparison)) => write!(f, "{stream} has {}", comparison.of("line")),
            Self::Output(stream, OutputTest::SameAs(path)) => {
                write!(f, "{stream} is the same as the file {}", quote(path))
            }
        }
    }
}

impl Display for JsonTest {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let not = |holds: &bool| if *holds { "" } else { "not " };
        match self {
            Self::Exists(exists) => f.write_str(existence(*exists)),
            Self::Null(holds) => write!(f, "is {}null", not(holds)),
            Self::Empty(holds) => write!(f, "is {}empty", not(holds)),
            Self::Length(comparison) => write!(f, "has {}", comparison.of("item")),
            Self::Type(wanted) => write!(f, "is {wanted}"),
        }
    }
}
