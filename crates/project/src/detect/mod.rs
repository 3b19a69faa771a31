//! Looks at a folder's files for ways to start its application. Nothing is run, and nothing is chosen.

mod addresses;
pub(crate) mod checks;
mod compiled;
mod imports;
mod migrations;
mod node;
mod ports;
mod python;
mod scripts;
pub(crate) mod upkeep;
mod variables;

use std::path::Path;

use elenchos_base::text;
use serde::Serialize;

use crate::CommandLine;

/// The port of `elenchos serve` when none is given.
pub const SERVE_PORT: u16 = 8080;
const FREE_PORT: &str = "{{port}}";

/// A value that a setting could have, and what suggests it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Candidate {
    pub value: String,
    pub source: String,
}

/// One way to start the application.
#[derive(Debug, Clone)]
struct Launch {
    project_type: &'static str,
    /// The command as people type it, with no port.
    plain: Candidate,
    /// Where it then answers, and what says so.
    usual_ports: Vec<u16>,
    evidence: String,
    port_choice: PortChoice,
    /// The command that makes the files which this one serves.
    build: Option<String>,
}

/// How a server can be given another port than its usual one.
#[derive(Debug, Clone, PartialEq, Eq)]
enum PortChoice {
    None,
    /// By these words after the command, and then the port.
    Arguments(String),
    /// By `PORT`, which the file of this name reads.
    Variable(String),
}

impl Launch {
    fn new(project_type: &'static str, command: impl Into<String>, source: impl Into<String>) -> Self {
        let plain = Candidate { value: command.into(), source: source.into() };
        let (usual_ports, evidence) = Default::default();
        Self { project_type, plain, usual_ports, evidence, port_choice: PortChoice::None, build: None }
    }

    fn on(self, ports: impl IntoIterator<Item = u16>, evidence: &str) -> Self {
        Self { usual_ports: ports.into_iter().collect(), evidence: evidence.to_owned(), ..self }
    }

    /// For a program that chooses its port by itself, in `source`.
    fn with_ports_in(self, source: &str, file: &str) -> Self {
        let port_choice =
            if ports::is_from_variable(source) { PortChoice::Variable(file.into()) } else { PortChoice::None };
        Self { port_choice, ..self.on(ports::in_source(source), file) }
    }

    fn with_port_after(self, words: &str) -> Self {
        Self { port_choice: PortChoice::Arguments(words.to_owned()), ..self }
    }

    /// `command` with the arguments that give it a free port, if it takes any.
    fn completed(&self, command: &str) -> String {
        match &self.port_choice {
            PortChoice::Arguments(words) => format!("{} {FREE_PORT}", format!("{command} {words}").trim_end()),
            PortChoice::Variable(_) | PortChoice::None => command.to_owned(),
        }
    }

    fn start(&self) -> Candidate {
        Candidate { value: self.completed(&self.plain.value), ..self.plain.clone() }
    }

    /// Where it answers after [`Self::start`].
    fn urls(&self) -> Vec<Candidate> {
        match &self.port_choice {
            PortChoice::Arguments(_) => vec![local_url(FREE_PORT, "a free port, given in the start command")],
            PortChoice::Variable(file) => vec![local_url(FREE_PORT, &format!("a free port; {file} reads PORT"))],
            PortChoice::None => self.usual_urls(),
        }
    }

    fn usual_urls(&self) -> Vec<Candidate> {
        self.usual_ports.iter().map(|port| local_url(port, &self.evidence)).collect()
    }
}

fn local_url(port: impl std::fmt::Display, source: &str) -> Candidate {
    Candidate { value: format!("http://localhost:{port}"), source: source.to_owned() }
}

#[derive(Debug, Clone)]
pub struct Detection {
    /// Such as `vite`, `django`, `static` or `unknown`.
    pub project_type: &'static str,
    launches: Vec<Launch>,
}

impl Detection {
    /// `elenchos` is how to call this program, which serves static files.
    pub fn of(root: &Path, elenchos: &str) -> Self {
        let folder = Folder(root);
        let detectors = [rails, python::launches, node::launches, compiled::go, compiled::cargo];
        let mut launches: Vec<Launch> = detectors.iter().flat_map(|detect| detect(folder)).collect();
        if launches.is_empty() {
            launches = static_sites(folder, elenchos);
        }
        let manifests =
            [("package.json", "node"), ("pyproject.toml", "python"), ("go.mod", "go"), ("Cargo.toml", "cargo")];
        let by_manifest =
            || manifests.into_iter().find(|(file, _)| folder.has(file)).map_or("unknown", |(_, name)| name);
        Self { project_type: launches.first().map_or_else(by_manifest, |launch| launch.project_type), launches }
    }

    pub fn starts(&self) -> Vec<Candidate> {
        self.launches.iter().map(Launch::start).collect()
    }

    /// Without those that serve a build, if there are others: both show the same application.
    pub fn starts_from_source(&self) -> Vec<Candidate> {
        let direct: Vec<Candidate> = self.launches.iter().filter(|it| it.build.is_none()).map(Launch::start).collect();
        if direct.is_empty() { self.starts() } else { direct }
    }

    /// `start` with `{{port}}` added, if it is a command that was found here and that takes a port.
    pub fn with_free_port(&self, start: CommandLine) -> CommandLine {
        let launch = self.launches.iter().find(|launch| is_same(&launch.plain.value, &start));
        launch.and_then(|launch| CommandLine::parse(&launch.completed(&start.to_string())).ok()).unwrap_or(start)
    }

    /// Where the application may answer once `start` runs; with no start, after any of [`Self::starts`].
    pub fn urls(&self, start: Option<&CommandLine>) -> Vec<Candidate> {
        let urls_of = |launch: &Launch| match start {
            Some(start) if is_same(&launch.start().value, start) => launch.urls(),
            Some(start) if is_same(&launch.plain.value, start) => launch.usual_urls(),
            Some(_) => Vec::new(),
            None => launch.urls(),
        };
        let mut urls: Vec<Candidate> = Vec::new();
        for url in self.launches.iter().flat_map(urls_of) {
            if urls.iter().all(|known| known.value != url.value) {
                urls.push(url);
            }
        }
        match start.map(CommandLine::to_string).filter(|_| urls.is_empty()) {
            Some(start) if start.contains(FREE_PORT) => vec![local_url(FREE_PORT, "the start command")],
            Some(start) => Vec::from_iter(ports::in_command(&start).map(|port| local_url(port, "the start command"))),
            None => urls,
        }
    }

    fn launch_of(&self, start: &CommandLine) -> Option<&Launch> {
        self.launches.iter().find(|launch| is_same(&launch.start().value, start) || is_same(&launch.plain.value, start))
    }
}

/// `npm start` is `npm run start`.
fn is_same(candidate: &str, start: &CommandLine) -> bool {
    let words =
        |command: &CommandLine| command.words().iter().filter(|word| *word != "run").cloned().collect::<Vec<_>>();
    CommandLine::parse(candidate).is_ok_and(|candidate| words(&candidate) == words(start))
}

fn rails(folder: Folder) -> Vec<Launch> {
    let launch = Launch::new("rails", "bin/rails server", "bin/rails").on([3000], "the default of Rails");
    Vec::from_iter(folder.has("bin/rails").then(|| launch.with_port_after("--port")))
}

fn static_sites(folder: Folder, elenchos: &str) -> Vec<Launch> {
    let site = |name: &str| {
        let command = CommandLine::from_words([elenchos, "serve", name].map(Into::into).into());
        let index = format!("{name}/index.html");
        let launch = Launch::new("static", command.ok()?.to_string(), index.trim_start_matches("./"));
        folder.has(&index).then(|| launch.on([SERVE_PORT], "the default of `serve`").with_port_after("--port"))
    };
    [".", "public", "www", "site", "static", "src", "docs", "dist"].into_iter().filter_map(site).collect()
}

/// The project's files. One that cannot be read suggests nothing.
#[derive(Clone, Copy)]
struct Folder<'a>(&'a Path);

impl Folder<'_> {
    fn has(self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    fn read(self, name: &str) -> String {
        text::read(&self.0.join(name), "file").map(|file| file.text).unwrap_or_default()
    }

    /// The plain names in a folder, sorted: those that need no quotes in a command.
    fn list(self, name: &str) -> Vec<String> {
        let entries = self.0.join(name).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)));
        names.sort();
        names
    }
}

/// The names in a text, as most languages spell them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The lines that are not comments, trimmed.
fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    source.lines().map(str::trim).filter(|line| !line.starts_with(['/', '#', '*', ';']))
}

#[cfg(test)]
mod tests;
