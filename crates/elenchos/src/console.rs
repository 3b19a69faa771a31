//! All printing: results to stdout, progress to stderr. A reader that has gone away is no error.
//!
//! Everything passes [`printable`], so text that its writer forgot to make plain still cannot command the terminal.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_report::style::printable;
use elenchos_report::{problem_json, problem_text};
use serde::Serialize;

#[derive(Debug, Clone)]
pub struct Console {
    json: bool,
    /// Each document is one line, since more will follow.
    json_lines: bool,
    cwd: PathBuf,
    /// Starts every line of progress.
    prefix: String,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, json_lines: false, cwd: std::env::current_dir().unwrap_or_default(), prefix: String::new() }
    }

    /// For one of several things that go on at once.
    pub fn labelled(&self, label: &str) -> Self {
        Self { prefix: format!("[{}] ", elenchos_report::style::plain(label).replace('\n', " ")), ..self.clone() }
    }

    pub fn with_json_lines(&self) -> Self {
        Self { json_lines: true, ..self.clone() }
    }

    /// How many characters fit on a line of a result.
    pub fn width(&self) -> usize {
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<u16>().ok());
        let measured = || terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0);
        asked.filter(|columns| *columns > 0).or_else(measured).map_or(132, usize::from)
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// The folder from which paths are shown.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// Prints a command's result: the document under `--json`, else the text.
    pub fn result(&self, document: &impl Serialize, text: impl FnOnce() -> String) {
        if !self.json {
            return self.print(&text());
        }
        if self.json_lines {
            return self.print_json_line(document);
        }
        match serde_json::to_string_pretty(document) {
            Ok(json) => self.print(&json),
            Err(error) => self.problem(&Problem::new(
                Code::Output,
                format!("the result cannot be written as JSON: {error}"),
                "use only UTF-8 in file names",
            )),
        }
    }

    pub fn print(&self, text: &str) {
        let _ = writeln!(anstream::stdout().lock(), "{}", printable(text));
    }

    /// Unlike text, half of a file is no use, so a failure counts.
    pub fn print_bytes(&self, bytes: &[u8]) -> std::io::Result<()> {
        let mut output = std::io::stdout().lock();
        output.write_all(bytes).and_then(|()| output.flush())
    }

    /// One line, however large the document.
    pub fn print_json_line(&self, document: &impl Serialize) {
        let mut output = BufWriter::with_capacity(64 * 1024, std::io::stdout().lock());
        let _ = document.serialize(&mut serde_json::Serializer::with_formatter(&mut output, PrintableJson));
        let _ = writeln!(output);
    }

    pub fn progress(&self, text: &str) {
        let text = self.prefix.clone() + &text.replace('\n', &format!("\n{}", self.prefix));
        let _ = writeln!(anstream::stderr().lock(), "{}", printable(&text));
    }

    pub fn prompt(&self) {
        let _ = write!(anstream::stderr().lock(), "> ");
    }

    pub fn problem(&self, problem: &Problem) {
        if self.json {
            self.result(&problem_json(problem), String::new);
        } else {
            self.progress(&problem_text(problem, self.cwd()));
        }
    }
}

struct PrintableJson;

impl serde_json::ser::Formatter for PrintableJson {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, writer: &mut W, fragment: &str) -> std::io::Result<()> {
        writer.write_all(printable(fragment).as_bytes())
    }
}
