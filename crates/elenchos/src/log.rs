//! The diagnostic log on stderr, which `--verbose` and `ELENCHOS_LOG` turn on. Secrets in it are masked.

use std::io::{self, Write};

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Redactor, clip};
use elenchos_report::style::plain;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::prelude::*;

use crate::console::Console;

const VARIABLE: &str = "ELENCHOS_LOG";
/// An agent's prompt is an argument, and so part of an entry.
const LONGEST_ENTRY: usize = 2000;

/// The variable beats the flag.
pub fn start(verbose: bool, console: &Console) -> Result<(), Problem> {
    let asked = std::env::var(VARIABLE).ok().filter(|filter| !filter.trim().is_empty());
    let Some(filter) = asked.or_else(|| verbose.then(|| "debug".into())) else { return Ok(()) };
    let (redactor, console) = (Redactor::of_process(), console.clone());
    let entry = move || Entry { bytes: Vec::new(), redactor: redactor.clone(), console: console.clone() };
    let output = tracing_subscriber::fmt::layer().with_timer(Uptime::default()).with_writer(entry);
    let _ = tracing_subscriber::registry().with(output.with_filter(targets(&filter)?)).try_init();
    Ok(())
}

/// Only our own crates are heard: a library could log a secret in a spelling that is not masked.
fn targets(filter: &str) -> Result<Targets, Problem> {
    let directive = |directive: &str| {
        let (target, level) = match directive.trim().split_once('=') {
            Some((part, level)) => (format!("elenchos_{part}"), level),
            None => ("elenchos".into(), directive.trim()),
        };
        let level: tracing::level_filters::LevelFilter = level.parse().map_err(|_| {
            let message = format!("`{level}` in {VARIABLE} is no level");
            Problem::new(Code::Usage, message, "write `debug` or `trace`, or a list such as `debug,ui=trace`")
        })?;
        Ok((target, level))
    };
    filter.split(',').map(directive).collect()
}

/// An entry is printed once it is whole, so that no secret is split.
struct Entry {
    bytes: Vec<u8>,
    redactor: Redactor,
    console: Console,
}

impl Write for Entry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let text = self.redactor.scrub(String::from_utf8_lossy(&self.bytes).trim());
        self.console.progress(&plain(clip(&text, LONGEST_ENTRY)).replace('\n', "\\n"));
    }
}
