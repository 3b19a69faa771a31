//! One call of `testmd run`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use elenchos_contract::{LoadOptions, TestFile};
use elenchos_evidence::{Event, Journal, Outcome, clip};
use elenchos_host::scratch::Scratch;
use elenchos_host::{Locked, Sink, Stream};
use elenchos_kane::{Finding, Transcript, classify};
use elenchos_project::AppUrl;
use serde_json::{Value, json};

use super::report::Call;
use super::steps::Layout;
use super::{KaneVerifier, is_mobile};
use crate::TestEnvironment;
use crate::session::preparation::prepare;

const VARIABLES: &str = "variables.json";
/// Kane gets the time limit itself, and this much longer to report that it ran out.
const GRACE: Duration = Duration::from_secs(30);
const STDERR_SHOWN: usize = 600;
const LONGEST_STEP_LINE: usize = 16 * 1024;

impl KaneVerifier {
    /// Returns the address at which the test ended. `index` is its place in the journal's plan.
    pub async fn run(&self, env: &TestEnvironment, index: usize, test: &TestFile) -> Result<Option<String>, Outcome> {
        let (kane, options) = (&self.kane, &env.verifier.options);
        let settings = &options.verification;
        let prepared = env.cancel.run_until_cancelled(prepare(env)).await;
        prepared.unwrap_or_else(|| Err(Outcome::fault("the test was interrupted")))?;
        let variables = options.variables.as_ref().map(variables_file).transpose();
        let variables =
            variables.map_err(|error| Outcome::fault(format!("the variables cannot be written: {error}")))?;
        let mut args = arguments(env, test);
        args.extend(
            variables.iter().flat_map(|folder| ["--variables-file".into(), folder.path().join(VARIABLES).into()]),
        );

        let command = kane.command(&args).envs(env.fill_env(&settings.env)).capture(settings.max_output_bytes);
        let command = command.timeout(settings.timeout + GRACE).cancel_on(env.cancel.clone());
        let began = SystemTime::now();
        let finished = kane.run(command.sink(progress(env.journal.clone(), index))).await;
        let finished = finished.map_err(|problem| Outcome::fault(problem.message))?;

        let transcript = Transcript::read(&finished.stdout.text());
        let layout = Layout::of(test, &transcript);
        let finding = match classify(&transcript, finished.outcome, &layout.optional()) {
            _ if finished.stdout.is_cut() => {
                Finding::Broken("Kane printed more than `verification.maxOutputBytes`".into())
            }
            Finding::Broken(why) => {
                let said = clip(env.journal.redactor().scrub(&finished.stderr.text()).trim(), STDERR_SHOWN);
                Finding::Broken(format!("{why}\n{said}").trim_end().to_owned())
            }
            finding => finding,
        };
        let call = Call { words: kane.words(args), began, finished: &finished, transcript: &transcript };
        env.journal.record(Event::KaneReported { test: index, report: Box::new(call.report(env, index, &test.path)) });
        layout.events(index, &transcript, &finding).into_iter().for_each(|event| env.journal.record(event));

        let addresses = transcript.addresses();
        if let Some(application) = env.application() {
            for address in addresses.iter().filter_map(|address| AppUrl::parse(address, false).ok()) {
                application.admit(&address).map_err(|error| Outcome::fault(error.to_string()))?;
            }
            if let Some(crash) = application.crash().filter(|_| finding == Finding::Passed) {
                return Err(crash);
            }
        }
        Ok(addresses.last().map(|address| (*address).to_owned()))
    }
}

fn arguments(env: &TestEnvironment, test: &TestFile) -> Vec<OsString> {
    let options = &env.verifier.options;
    let file = std::path::absolute(&test.path).unwrap_or_else(|_| test.path.clone());
    let mut args = vec!["testmd".into(), "run".into(), file.into(), "--agent".into()];
    if options.is_headless(Some(test)) {
        args.push("--headless".into());
    }
    args.extend(["--timeout".into(), options.verification.timeout.as_secs().to_string().into()]);
    args.extend(start_address(env, test).into_iter().flat_map(|url| ["--url".into(), url.as_str().into()]));
    args
}

/// Given only where the file alone would not lead Kane to the application.
fn start_address(env: &TestEnvironment, test: &TestFile) -> Option<AppUrl> {
    let options = &env.verifier.options;
    let is_moved = options.url.is_some() || options.application.url.as_ref().is_some_and(AppUrl::wants_free_port);
    let has_own = match &test.settings.url {
        Some(url) => !url.starts_with('/'),
        None => test.steps.iter().any(|step| step.body.contains("://")),
    };
    if is_mobile(test) || (has_own && !is_moved) {
        return None;
    }
    let running = env.application().and_then(|application| application.url());
    let start = options.start_address(test, running.or(options.application.url.as_ref())).ok()??;
    Some(env.application().map_or_else(|| start.clone(), |application| application.follow(start.clone())))
}

/// Secrets on a command line would be there for every process to read.
fn variables_file(loaded: &LoadOptions) -> std::io::Result<Scratch> {
    let definitions = loaded.variables.iter().map(|(name, variable)| {
        let mut definition = json!({ "value": variable.value, "secret": variable.secret });
        if let Some((syntax, _)) = loaded.syntaxes.iter().find(|(_, meant)| *meant == name) {
            definition["syntax"] = json!(syntax);
        }
        (name.clone(), definition)
    });
    let text = definitions.collect::<Value>().to_string();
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
