//! PDF to Markdown, in a child process: a parser that panics, hangs or runs out of memory takes only that with it.

mod runs;
mod shape;

use std::time::Duration;

use elenchos_base::Code;
use elenchos_host::{Command, Launcher};
use lopdf::{Document, Error, LoadOptions};
use serde::{Deserialize, Serialize};

use super::{DOCUMENT_LIMIT, ReadError};

/// The hidden subcommand that calls [`answer`] on its input.
const SUBCOMMAND: &str = "read-pdf";
const DEADLINE: Duration = Duration::from_secs(120);
const STREAM_LIMIT: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
enum Parsed {
    Text(String),
    Encrypted,
    Damaged(String),
}

/// What the child prints.
pub fn answer(bytes: &[u8]) -> serde_json::Value {
    let options = LoadOptions { max_decompressed_size: Some(STREAM_LIMIT), ..LoadOptions::default() };
    serde_json::json!(match Document::load_mem_with_options(bytes, options) {
        Ok(document) if document.is_encrypted() => Parsed::Encrypted,
        Err(Error::Decryption(_) | Error::InvalidPassword) => Parsed::Encrypted,
        Ok(document) if document.get_pages().is_empty() => Parsed::Damaged("it has no pages".into()),
        loaded => match loaded.and_then(|document| runs::of(&document)) {
            Ok(pages) => Parsed::Text(shape::markdown(pages)),
            Err(error) => Parsed::Damaged(error.to_string()),
        },
    })
}

pub(super) async fn convert(launcher: &Launcher, bytes: &[u8]) -> Result<String, ReadError> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        ReadError::new(Code::PdfUnreadable, format!("cannot be read as a PDF: {cause}"), "export it again, or as DOCX")
    };
    let program = std::env::current_exe().map_err(|error| unreadable(&error))?;
    let command = Command::new([program])
        .args([SUBCOMMAND])
        .stdin(bytes)
        .capture(DOCUMENT_LIMIT)
        .timeout(DEADLINE)
        .grace(Duration::ZERO);
    let finished = launcher.run(command).await.map_err(|error| unreadable(&error))?;
    if finished.stdout.is_cut() {
        return Err(ReadError::too_large(DOCUMENT_LIMIT));
    }
    match serde_json::from_slice(&finished.stdout.into_bytes()) {
        Ok(Parsed::Text(text)) if text.contains(char::is_alphanumeric) => Ok(text),
        Ok(Parsed::Text(_)) => {
            Err(ReadError::new(Code::PdfNoTextLayer, "has no text, as is usual for a scan", "run it through OCR first"))
        }
        Ok(Parsed::Encrypted) => Err(ReadError::new(Code::PdfEncrypted, "needs a password", "save a copy without one")),
        Ok(Parsed::Damaged(why)) => Err(unreadable(&why)),
        Err(_) => Err(unreadable(&format!("the parser {}", finished.outcome))),
    }
}
