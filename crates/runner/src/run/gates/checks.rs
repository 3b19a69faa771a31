//! Runs one of the project's own checks as CI would.

use std::fs;
use std::path::Path;
use std::time::{Instant, SystemTime};

use elenchos_base::Problem;
use elenchos_base::text::{decode_lossy, without_escapes};
use elenchos_evidence::{Defect, Journal, Observation, Status, TrialResult, interrupted, storage_problem};
use elenchos_host::{Command, LaunchError, Outcome};
use elenchos_probes::results;
use elenchos_project::CommandLine;

use super::chains;
use crate::run::side_worktree::Stage;
use crate::run::{Runner, setup};

const OUTPUT_KEPT: usize = 16 * 1024 * 1024;
/// In characters.
const LONGEST_EXPLANATION: usize = 1500;
/// No runner writes its report into these.
const NOT_SEARCHED: [&str; 6] = ["node_modules", ".git", ".venv", "venv", ".next", "vendor"];

/// One check on one set of files.
pub(super) struct CheckRun<'a> {
    pub runner: Runner<'a>,
    pub stage: &'a Stage,
    /// The run's own.
    pub journal: &'a Journal,
    /// Files that are to be called by their second name, as the change calls them.
    pub renames: &'a [[String; 2]],
}

/// What a command printed, and what is wrong by that.
struct Findings {
    output: String,
    defects: Vec<Defect>,
}

impl CheckRun<'_> {
    /// Its whole output goes to the file `log`, within the run's folder.
    pub async fn run(&self, line: &CommandLine, log: &Path) -> Result<TrialResult, Problem> {
        let (began, began_at) = (Instant::now(), file_time_now(log));
        let mut found = match self.command(line.words(), began_at).await? {
            Ok(found) => found,
            Err(not_tried) => return Ok(not_tried),
        };
        if !found.defects.is_empty() {
            found = self.part_by_part(line, began_at).await?.unwrap_or(found);
        }
        let Findings { output, defects } = found;
        fs::write(log, &output).map_err(|error| storage_problem(log, error))?;
        Ok(TrialResult::Ran(Observation {
            trace: Vec::new(),
            status: if defects.is_empty() { Status::Pass } else { Status::Fail },
            defects,
            passed: results::passed(&output),
            has_skips: results::has_skips(&output),
            duration_ms: began.elapsed().as_millis() as u64,
            path: log.strip_prefix(self.journal.folder()).ok().map(Into::into),
        }))
    }

    /// `None` unless the check is a chain, and one of its parts fails by itself too.
    async fn part_by_part(&self, line: &CommandLine, began_at: SystemTime) -> Result<Option<Findings>, Problem> {
        let mut all = Findings { output: String::new(), defects: Vec::new() };
        for words in chains::parts(line.words(), &self.stage.env.folder) {
            let Ok(found) = self.command(&words, began_at).await? else { return Ok(None) };
            all.output += &found.output;
            all.defects.extend(found.defects);
        }
        Ok((!all.defects.is_empty()).then_some(all))
    }

    async fn command(&self, words: &[String], began_at: SystemTime) -> Result<Result<Findings, TrialResult>, Problem> {
        let (settings, env) = (&self.runner.project.settings, &self.stage.env);
        let mut variables = setup::variables_without_ports(&settings.application.env);
        // The server's mode is not that of a test runner or a build, which each set their own.
        variables.remove("NODE_ENV");
        variables.extend(setup::variables_without_ports(&settings.verification.env));
        let command = Command::new(words).cwd(&env.folder).env("CI", "true").env("NO_COLOR", "1");
        // Stopping at an old failure would hide a new one.
        let command = command.env("PYTEST_ADDOPTS", "--maxfail=0");
        let command = command.env_remove("FORCE_COLOR").envs(variables).capture(OUTPUT_KEPT);
        let command = command.timeout(settings.verification.check_timeout).cancel_on(self.runner.cancel.clone());
        let done = match env.launcher.run(command).await {
            Ok(done) if done.outcome == Outcome::Cancelled => return Err(interrupted()),
            Ok(done) => done,
            // A path is the project's to provide; a program on the PATH is the machine's.
            Err(error @ LaunchError::NotFound { .. }) if !words.iter().take(1).any(|it| it.contains(['/', '\\'])) => {
                return Ok(Err(TrialResult::NotRun { reason: error.to_string() }));
            }
            Err(error @ (LaunchError::NotFound { .. } | LaunchError::Failed { .. })) => {
                let defects = vec![Defect::new("not started", self.readable(&error.to_string()), "")];
                return Ok(Ok(Findings { output: String::new(), defects }));
            }
            Err(error) => return Ok(Err(TrialResult::Unavailable { reason: error.to_string() })),
        };
        let output = self.readable(&format!("{}\n{}", done.stdout.text(), done.stderr.text()));
        let mut defects = Vec::new();
        if !done.outcome.is_success() {
            let reports = reports_since(&self.stage.top, began_at);
            defects = defects_of(done.outcome, &output, &Vec::from_iter(reports.iter().map(|it| self.readable(it))));
        }
        Ok(Ok(Findings { output, defects }))
    }

    fn readable(&self, text: &str) -> String {
        let text = self.journal.redactor().scrub(&without_escapes(text));
        let folders = [&self.stage.env.folder, &self.stage.top];
        let text = folders.iter().fold(text, |text, it| text.replace(&*it.join("").to_string_lossy(), ""));
        self.renames.iter().fold(text, |text, [old, new]| renamed(&text, old, new))
    }
}

fn renamed(text: &str, old: &str, new: &str) -> String {
    let is_of_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let (mut result, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let (before, after) = (text[..at].trim_end_matches("./"), &text[at + old.len()..]);
        if !before.ends_with(is_of_name) && !before.ends_with('/') && !after.starts_with(is_of_name) {
            result.extend([&text[from..at], new]);
            from = at + old.len();
        }
    }
    result + &text[from..]
}

fn defects_of(ending: Outcome, output: &str, reports: &[String]) -> Vec<Defect> {
    let mut defects = results::defects(output, reports);
    if defects.is_empty() && ending.code().is_some() {
        defects = results::each_line(output);
    }
    // A command that was cut off may not have got to what is wrong.
    if defects.is_empty() || ending.code().is_none() {
        let name = format!("it {ending}");
        defects.push(Defect::new(&name, &name, results::explanation(output, LONGEST_EXPLANATION)));
    }
    defects
}

/// Files are stamped by a coarser clock than the one that a program reads.
fn file_time_now(file: &Path) -> SystemTime {
    fs::File::create(file).and_then(|file| file.metadata()?.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The XML files that were written since `began`, some of which may be JUnit reports.
fn reports_since(top: &Path, began: SystemTime) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.standard_filters(false).filter_entry(|entry| !NOT_SEARCHED.iter().any(|name| entry.file_name() == *name));
    let is_new =
        |it: fs::Metadata| it.is_file() && it.len() <= OUTPUT_KEPT as u64 && it.modified().is_ok_and(|at| at >= began);
    let files = walk.sort_by_file_name(Ord::cmp).build().flatten();
    let reports =
        files.filter(|it| it.path().extension().is_some_and(|it| it == "xml") && it.metadata().is_ok_and(is_new));
    reports.flat_map(|file| fs::read(file.path())).map(|bytes| decode_lossy(&bytes).into_owned()).collect()
}
