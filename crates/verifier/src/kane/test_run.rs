//! One call of `testmd run`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use elenchos_contract::TestFile;
use elenchos_evidence::{Event, Journal, Outcome, clip};
use elenchos_host::scratch::Scratch;
use elenchos_host::{Locked, Sink, Stream};
use elenchos_kane::{Finding, Transcript, classify};
use elenchos_project::AppUrl;

use super::KaneVerifier;
use super::report::Call;
use super::steps::Layout;
use crate::Job;
use crate::plan::Turn;
use crate::session::preparation::prepare;

const VARIABLES: &str = "variables.json";
/// Kane gets the time limit itself, and this much longer to report that it ran out.
const GRACE: Duration = Duration::from_secs(30);
const STDERR_SHOWN: usize = 600;
const LONGEST_STEP_LINE: usize = 16 * 1024;

pub(super) async fn run(verifier: &KaneVerifier, job: Job<'_>, turn: Turn<'_>, test: &TestFile) {
    let (began, index) = (Instant::now(), turn.index);
    job.note_start(turn);
    let problems = verifier.obstacles(test);
    let mut final_url = None;
    if problems.is_empty() {
        match call(verifier, job, index, test).await {
            Ok(address) => final_url = address,
            Err(outcome) => job.journal.record(Event::TestHalted { test: index, outcome }),
        }
    } else {
        job.journal.record(Event::TestRefused { test: index, problems });
    }
    job.journal.record(Event::TestEnded { test: index, duration_ms: began.elapsed().as_millis() as u64, final_url });
}

/// Returns the address at which the test ended.
async fn call(verifier: &KaneVerifier, job: Job<'_>, index: usize, test: &TestFile) -> Result<Option<String>, Outcome> {
    let KaneVerifier { kane, builtin, settings, variables } = verifier;
    let prepared = job.cancel.run_until_cancelled(prepare(builtin, job)).await;
    prepared.unwrap_or_else(|| Err(Outcome::fault("the test was interrupted")))?;
    let variables = variables.as_deref().map(private_file).transpose();
    let variables = variables.map_err(|error| Outcome::fault(format!("the variables cannot be written: {error}")))?;
    let mut args = arguments(verifier, job, test);
    args.extend(variables.iter().flat_map(|folder| ["--variables-file".into(), folder.path().join(VARIABLES).into()]));

    let command = kane.command(&args).envs(job.fill_env(&settings.env)).capture(settings.max_output_bytes);
    let command = command.timeout(settings.timeout + GRACE).cancel_on(job.cancel.clone());
    let began = SystemTime::now();
    let finished = kane.run(command.sink(progress(job.journal.clone(), index))).await;
    let finished = finished.map_err(|problem| Outcome::fault(problem.message))?;

    let transcript = Transcript::read(&finished.stdout.text());
    let layout = Layout::of(test, &transcript);
    let finding = match classify(&transcript, finished.outcome, &layout.optional()) {
        _ if finished.stdout.is_cut() => Finding::Broken("Kane printed more than `verification.maxOutputBytes`".into()),
        Finding::Broken(why) => {
            let said = clip(job.journal.redactor().scrub(&finished.stderr.text()).trim(), STDERR_SHOWN);
            Finding::Broken(format!("{why}\n{said}").trim_end().to_owned())
        }
        finding => finding,
    };
    let call = Call { words: kane.words(args), began, finished: &finished, transcript: &transcript };
    job.journal.record(Event::KaneReported { test: index, report: Box::new(call.report(job, index, &test.path)) });
    layout.events(index, &transcript, &finding).into_iter().for_each(|event| job.journal.record(event));

    let addresses = transcript.addresses();
    if let Some(application) = job.application {
        for address in addresses.iter().filter_map(|address| AppUrl::parse(address, false).ok()) {
            application.admit(&address).map_err(|error| Outcome::fault(error.to_string()))?;
        }
        if let Some(crash) = application.crash().filter(|_| finding == Finding::Passed) {
            return Err(crash);
        }
    }
    Ok(addresses.last().map(|address| (*address).to_owned()))
}

fn arguments(verifier: &KaneVerifier, job: Job<'_>, test: &TestFile) -> Vec<OsString> {
    let options = &verifier.builtin.options;
    let file = std::path::absolute(&test.path).unwrap_or_else(|_| test.path.clone());
    let mut args = vec!["testmd".into(), "run".into(), file.into(), "--agent".into()];
    if !options.headed && test.settings.headless.unwrap_or(options.headless) {
        args.push("--headless".into());
    }
    args.extend(["--timeout".into(), options.timeout.as_secs().to_string().into()]);
    args.extend(start_address(verifier, job, test).into_iter().flat_map(|url| ["--url".into(), url.as_str().into()]));
    args
}

/// Given only where the file alone would not lead Kane to the application.
fn start_address(verifier: &KaneVerifier, job: Job<'_>, test: &TestFile) -> Option<AppUrl> {
    let options = &verifier.builtin.options;
    let is_moved = options.url.is_some() || options.default_url.as_ref().is_some_and(AppUrl::wants_free_port);
    let has_own = match &test.settings.url {
        Some(url) => !url.starts_with('/'),
        None => test.steps.iter().any(|step| step.body.contains("://")),
    };
    if test.settings.needs_kane.is_some() || (has_own && !is_moved) {
        return None;
    }
    let running = job.application.and_then(|application| application.url());
    let start = verifier.builtin.start_address(test, running.or(options.default_url.as_ref())).ok()??;
    Some(job.application.map_or_else(|| start.clone(), |application| application.follow(start.clone())))
}

/// Secrets on a command line would be there for every process to read.
fn private_file(text: &str) -> std::io::Result<Scratch> {
    let folder = Scratch::new()?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(folder.path().join(VARIABLES))?.write_all(text.as_bytes())?;
    Ok(folder)
}

fn progress(journal: Journal, test: usize) -> Sink {
    let line = Mutex::new(Vec::new());
    Arc::new(move |stream, bytes| {
        let mut line = line.locked();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n').filter(|_| stream == Stream::Stdout) {
            if line.len() < LONGEST_STEP_LINE {
                line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n")
                && let Some(heading) = Transcript::step_started(&std::mem::take(&mut *line))
            {
                journal.record(Event::KaneAtStep { test, heading });
            }
        }
    })
}
