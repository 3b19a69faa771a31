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

use crate::run::side_worktree::Stage;
use crate::run::{Runner, setup};

const OUTPUT_KEPT: usize = 16 * 1024 * 1024;
/// In characters.
const LONGEST_EXPLANATION: usize = 1500;
/// No runner writes its report into these.
const NOT_SEARCHED: [&str; 6] = ["node_modules", ".git", ".venv", "venv", ".next", "vendor"];

/// Its whole output goes to the file `log`, within the folder of the `run`.
pub(super) async fn run(
    runner: Runner<'_>,
    stage: &Stage,
    line: &CommandLine,
    log: &Path,
    run: &Journal,
) -> Result<TrialResult, Problem> {
    let settings = &runner.project.settings;
    let mut variables = setup::variables_without_ports(&settings.application.env);
    // The server's mode is not that of a test runner or a build, which each set their own.
    variables.remove("NODE_ENV");
    variables.extend(setup::variables_without_ports(&settings.verification.env));
    let command = Command::new(line.words()).cwd(&stage.env.folder).env("CI", "true").env("NO_COLOR", "1");
    let command = command.env_remove("FORCE_COLOR").envs(variables).capture(OUTPUT_KEPT);
    let command = command.timeout(settings.verification.check_timeout).cancel_on(runner.cancel.clone());

    let (began, began_at) = (Instant::now(), file_time_now(log));
    let (ending, printed) = match stage.env.launcher.run(command).await {
        Ok(done) if done.outcome == Outcome::Cancelled => return Err(interrupted()),
        Ok(done) => (Ok(done.outcome), format!("{}\n{}", done.stdout.text(), done.stderr.text())),
        // A path is the project's to provide; a program on the PATH is the machine's.
        Err(error @ LaunchError::NotFound { .. }) if !line.program().contains(['/', '\\']) => {
            return Ok(TrialResult::NotRun { reason: error.to_string() });
        }
        Err(error @ (LaunchError::NotFound { .. } | LaunchError::Failed { .. })) => (Err(error), String::new()),
        Err(error) => return Ok(TrialResult::Unavailable { reason: error.to_string() }),
    };
    let duration_ms = began.elapsed().as_millis() as u64;
    let readable = |text: &str| {
        let text = run.redactor().scrub(&without_escapes(text));
        [&stage.env.folder, &stage.top].iter().fold(text, |text, it| text.replace(&*it.join("").to_string_lossy(), ""))
    };
    let output = readable(&printed);
    fs::write(log, &output).map_err(|error| storage_problem(log, error))?;

    let defects = match ending {
        Ok(ending) if ending.is_success() => Vec::new(),
        Ok(ending) => {
            let reports: Vec<String> = reports_since(&stage.top, began_at).iter().map(|it| readable(it)).collect();
            defects_of(ending, &output, &reports)
        }
        Err(error) => vec![Defect::new("not started", readable(&error.to_string()), "")],
    };
    let status = if defects.is_empty() { Status::Pass } else { Status::Fail };
    let path = log.strip_prefix(run.folder()).ok().map(Into::into);
    Ok(TrialResult::Ran(Observation { status, defects, passed: results::passed(&output), duration_ms, path }))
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
