//! Reads a file or a URL, and lays its text out as Markdown.

mod data;
mod docx;
mod fetch;
mod html;
mod layout;
pub mod pdf;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use elenchos_base::Code;
use elenchos_base::paths::relative_within;
use elenchos_base::text::{NOT_TEXT, decode};

use crate::CommandEnv;
use crate::stream::Stop;

pub const LONGEST_ID: usize = 80;
const TEXT_LIMIT: usize = 2 << 20;
const DOCUMENT_LIMIT: usize = 25 << 20;
const IMAGE_MARKS: [&[u8]; 4] = [b"\x89PNG", b"\xFF\xD8\xFF", b"GIF87a", b"GIF89a"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Gherkin,
    Html,
    Json,
    Yaml,
    Pdf,
    Docx,
}

pub struct Reading {
    pub bytes: Vec<u8>,
    pub text: String,
    pub format: Format,
    pub location: String,
}

/// Why a source cannot be read. `cause` completes a sentence that starts with the source's name.
#[derive(Debug)]
struct ReadError {
    code: Code,
    cause: String,
    hint: &'static str,
}

impl ReadError {
    fn new(code: Code, cause: impl Into<String>, hint: &'static str) -> Self {
        Self { code, cause: cause.into(), hint }
    }

    fn too_large(limit: usize) -> Self {
        Self::new(Code::FileTooLarge, format!("is larger than {} MB", limit >> 20), "split it into several sources")
    }

    fn image() -> Self {
        let hint = "write what it shows as text, and ingest that";
        Self::new(Code::UnsupportedMedia, "is an image, which has no text to quote", hint)
    }

    fn of(self, name: &str) -> Stop {
        Stop::refusal(self.code, format!("{name} {}", self.cause), self.hint)
    }
}

impl Format {
    fn limit(self) -> usize {
        if matches!(self, Self::Pdf | Self::Docx) { DOCUMENT_LIMIT } else { TEXT_LIMIT }
    }

    /// Tells the format by the first bytes if it can, and else by the extension.
    fn of(extension: &str, bytes: &[u8]) -> Result<Self, ReadError> {
        let is_webp = bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP");
        Ok(match extension.to_lowercase().as_str() {
            _ if is_webp || IMAGE_MARKS.iter().any(|mark| bytes.starts_with(mark)) => return Err(ReadError::image()),
            _ if bytes.starts_with(b"%PDF-") => Self::Pdf,
            "png" | "jpg" | "jpeg" | "webp" | "gif" | "svg" | "bmp" | "tif" | "tiff" | "heic" => {
                return Err(ReadError::image());
            }
            "md" | "markdown" | "mdx" => Self::Markdown,
            "" | "txt" | "text" | "toml" | "xml" | "log" | "rst" | "adoc" => Self::Text,
            "feature" | "gherkin" => Self::Gherkin,
            "html" | "htm" | "xhtml" => Self::Html,
            "json" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "pdf" => Self::Pdf,
            "docx" | "doc" => Self::Docx,
            other => {
                let hint = "save it as Markdown, text, Gherkin, HTML, JSON, YAML, PDF or DOCX";
                return Err(ReadError::new(
                    Code::UnsupportedMedia,
                    format!("is of a kind that is not read ({other})"),
                    hint,
                ));
            }
        })
    }
}

fn is_url(reference: &str) -> bool {
    reference.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|it| it.is_ascii_alphanumeric()))
}

/// A source's id unless the user gives one: the file's name, or a URL's host and path.
pub fn slug(reference: &str) -> String {
    let stem = |path: &str| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = match reqwest::Url::parse(reference).ok().filter(|_| is_url(reference)) {
        Some(url) if Path::new(url.path()).extension().is_some() && stem(url.path()) != "index" => stem(url.path()),
        Some(url) => format!("{}{}", url.host_str().unwrap_or_default(), url.path()),
        None => stem(reference),
    };
    slug_of_words(&name).unwrap_or_else(|| "source".into())
}

/// `None` if the text has no word.
pub(crate) fn slug_of_words(text: &str) -> Option<String> {
    let name = text.to_lowercase();
    let words: Vec<&str> = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (!words.is_empty()).then(|| words.join("-").chars().take(LONGEST_ID).collect())
}

/// `reference` has to come from the user: nothing that a source or a model names is ever read.
pub async fn read(env: &CommandEnv<'_>, reference: &str) -> Result<Reading, Stop> {
    let (location, extension, bytes) = if is_url(reference) {
        fetch::fetch(reference).await?
    } else {
        let path = env.cwd.join(reference);
        let bytes = read_file(&path).map_err(|error| error.of(reference))?;
        let extension = path.extension().unwrap_or_default().to_string_lossy().into_owned();
        (location_of(env, &path), extension, bytes)
    };
    let format = Format::of(&extension, &bytes).map_err(|error| error.of(&location))?;
    let text = convert(env, format, &bytes).await.map_err(|error| error.of(&location))?;
    if is_url(reference) && format == Format::Html && html::is_login_page(&bytes, &text) {
        return Err(fetch::needs_login().of(&location));
    }
    Ok(Reading { bytes, text, format, location })
}

/// A file's path as a source records it.
pub fn location_of(env: &CommandEnv, path: &Path) -> String {
    let shown = relative_within(&env.project.root, path).unwrap_or_else(|| path.to_owned());
    shown.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Reads a file, up to one byte more than any format allows.
fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let unreadable = |error| ReadError::new(Code::IngestFailed, format!("cannot be read: {error}"), "check the path");
    // Asked before opening, since opening a named pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(ReadError::new(
            Code::IngestFailed,
            "is not a regular file",
            "name files, not a folder or a device",
        ));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(DOCUMENT_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

async fn convert(env: &CommandEnv<'_>, format: Format, bytes: &[u8]) -> Result<String, ReadError> {
    if bytes.len() > format.limit() {
        return Err(ReadError::too_large(format.limit()));
    }
    let text = match format {
        Format::Markdown | Format::Text | Format::Gherkin => return decoded(bytes),
        Format::Html => html::convert(&decoded(bytes)?),
        Format::Json => data::from_json(&decoded(bytes)?)?,
        Format::Yaml => data::from_yaml(&decoded(bytes)?)?,
        Format::Docx => docx::convert(bytes)?,
        Format::Pdf => pdf::convert(env.launcher, bytes).await?,
    };
    if text.len() > DOCUMENT_LIMIT { Err(ReadError::too_large(DOCUMENT_LIMIT)) } else { Ok(text) }
}

fn decoded(bytes: &[u8]) -> Result<String, ReadError> {
    decode(bytes).map_err(|line| {
        ReadError::new(Code::EncodingUnsupported, format!("{NOT_TEXT} (line {line})"), "save it again as UTF-8")
    })
}
