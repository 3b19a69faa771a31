//! What a test does and checks outside the page: commands, files, databases and the log.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use elenchos_base::text::without_escapes;
use elenchos_contract::sentence::{EffectCheck, FileTest, OutputTest, Run, Stream};
use elenchos_evidence::Outcome;
use elenchos_host::{Command, LaunchError};
use elenchos_probes::files::{self, Fingerprint, Siblings};
use elenchos_probes::output::Output;
use elenchos_probes::results;

use super::Baseline;
use super::queries::query;
use crate::{Application, TestEnvironment};

/// Files and databases announce no change, so they are looked at again this often.
const POLL: Duration = Duration::from_millis(50);
/// A server often logs a request after it has answered, and the line has then still to reach us.
const LOG_LAG: Duration = Duration::from_millis(250);
/// How long what a command has started may go on printing after the command's end.
const LATE_OUTPUT: Duration = Duration::from_secs(2);
/// The clock that stamps files may be this far behind the system's.
const FILE_CLOCK_LAG: Duration = Duration::from_millis(16);
const OUTPUT_KEPT: usize = 8 * 1024 * 1024;
/// In characters.
const LONGEST_EXPLANATION: usize = 2000;

#[derive(Default)]
pub struct Effects {
    pub baseline: Option<Baseline>,
    /// Files as they were when the test began.
    fingerprints: HashMap<PathBuf, Fingerprint>,
    /// Checks that held before the test had done anything.
    held_at_first: Vec<EffectCheck>,
    /// The log as it was when the test began. What earlier tests caused is no evidence for this one.
    earlier_log: Vec<Output>,
    /// With its standard output and its error output.
    last_command: Option<(elenchos_host::Outcome, [Output; 2])>,
    last_command_began: Option<SystemTime>,
    pub unsaved_output: Option<String>,
}

impl Effects {
    /// Looks at the world before the first action. `is_first` says that the application has served no test yet.
    pub async fn begin(env: &TestEnvironment, checks: Vec<EffectCheck>, is_first: bool) -> Self {
        let reads_log = checks.iter().any(|check| matches!(check, EffectCheck::Log(_)));
        let mut earlier_log =
            env.application().filter(|_| reads_log && !is_first).map(Application::unredacted_log).unwrap_or_default();
        for Output { text, .. } in &mut earlier_log {
            text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
        }
        let mut effects = Self { earlier_log, ..Self::default() };
        for check in checks {
            match &check {
                EffectCheck::File { path, test: FileTest::Changed(_) } => {
                    let Ok(path) = locate(env, path) else { continue };
                    effects.fingerprints.extend(files::fingerprint(&path).ok().map(|before| (path, before)));
                }
                _ if check.is_about_a_command() => {}
                _ if effects.look(env, &check).await.is_ok() => effects.held_at_first.push(check),
                _ => {}
            }
        }
        effects
    }

    pub fn held_at_first(&self, check: &EffectCheck) -> bool {
        self.held_at_first.contains(check)
    }

    pub async fn check(&self, env: &TestEnvironment, check: &EffectCheck, wait: Duration) -> Result<String, Outcome> {
        let denies_line = matches!(check, EffectCheck::Log(_)) && check.polarity().rests_on_absence();
        if denies_line {
            tokio::time::sleep(LOG_LAG).await;
        }
        // A log that has lost its middle cannot say that a line is missing, but the line may still come.
        let awaits_line =
            matches!(check, EffectCheck::Log(_)) && !denies_line && env.application().is_some_and(Application::has_log);
        let deadline = Instant::now() + wait;
        let can_change = !check.is_about_a_command();
        loop {
            let is_last = !can_change || Instant::now() >= deadline;
            match self.look(env, check).await {
                Err(Outcome::Violated { .. }) if !is_last => tokio::time::sleep(POLL).await,
                Err(Outcome::Undecided { .. }) if awaits_line && !is_last => tokio::time::sleep(POLL).await,
                result => return result,
            }
        }
    }

    pub async fn look(&self, env: &TestEnvironment, check: &EffectCheck) -> Result<String, Outcome> {
        let outcome = match check {
            EffectCheck::File { path: name, test } => {
                let path = locate(env, name)?;
                let before =
                    self.fingerprints.get(&path).cloned().or_else(|| self.baseline.as_ref()?.fingerprint(&path));
                return files::check(&path, name, test, before.as_ref(), siblings(env, &path));
            }
            EffectCheck::QueryValue(asked, comparison) => query(env, asked).await?.check_value(comparison),
            EffectCheck::QueryRows(asked, comparison) => query(env, asked).await?.check_count(comparison),
            EffectCheck::Log(comparison) => self.log(env)?.check("the application log", comparison),
            EffectCheck::Output(stream, OutputTest::Text(comparison)) => {
                self.output(*stream)?.check(&stream.to_string(), comparison)
            }
            EffectCheck::Output(stream, OutputTest::Lines(comparison)) => {
                self.output(*stream)?.check_lines(&stream.to_string(), comparison)
            }
            EffectCheck::Output(_, OutputTest::SameAs(_)) => {
                Outcome::fault("only a session knows where a test's files are")
            }
            EffectCheck::ExitCode(comparison) => {
                let (ending, output) = (self.command()?.0, self.output(Stream::Both)?);
                let holds = ending.code().is_some_and(|code| comparison.holds(&code.to_string()));
                // Masked first, since half of a secret would not be.
                let plain = || without_escapes(&env.journal.redactor().scrub(&output.text));
                let why = if holds { String::new() } else { results::explanation(&plain(), LONGEST_EXPLANATION) };
                let seen = format!("that the command {ending}\n{why}").trim_end().to_owned();
                Outcome::decided(holds, format!("the exit code to be {}", comparison.expectation()), seen)
            }
        };
        outcome.into_result()
    }

    fn log(&self, env: &TestEnvironment) -> Result<Output, Outcome> {
        let application = env.application().filter(|application| application.has_log()).ok_or_else(|| {
            Outcome::undecided("the log of an application that Elenchos did not start cannot be read; pass --start")
        })?;
        let streams = application.unredacted_log();
        let earlier = self.earlier_log.iter().map(|then| then.text.as_str()).chain(std::iter::repeat(""));
        let fresh: Vec<&str> = streams.iter().zip(earlier).map(|(now, then)| since(&now.text, then)).collect();
        Ok(Output { text: fresh.join("\n"), is_cut: streams.iter().any(|stream| stream.is_cut) })
    }

    /// Runs a command to its end. Only a check of its exit code makes a failure count.
    pub async fn run(
        &mut self,
        env: &TestEnvironment,
        words: &[String],
        run: &Run,
    ) -> Result<elenchos_host::Outcome, Outcome> {
        (self.last_command, self.last_command_began) = (None, Some(SystemTime::now()));
        tokio::time::sleep(FILE_CLOCK_LAG).await;
        let command = Command::new(words)
            .cwd(&env.folder)
            .envs(env.fill_env(&env.verifier.options.command_env()))
            .envs(run.variables.iter().cloned())
            .linger(LATE_OUTPUT)
            .capture(OUTPUT_KEPT);
        // A person ends the last line too.
        let ended = |input: &String| {
            if input.is_empty() || input.ends_with('\n') { input.clone() } else { format!("{input}\n") }
        };
        let command = run.input.iter().map(ended).fold(command, Command::stdin);
        let finished = env.launcher.run(command).await.map_err(|error| match &error {
            // A path is the product's to provide; a program on the PATH is the machine's.
            LaunchError::NotFound { program } | LaunchError::Failed { program, .. }
                if program.contains(['/', '\\']) =>
            {
                Outcome::violated(format!("`{program}` to run"), format!("that {error}"))
            }
            _ => Outcome::fault(error.to_string()),
        })?;
        let printed =
            [&finished.stdout, &finished.stderr].map(|it| Output { text: it.text().to_string(), is_cut: it.is_cut() });
        self.last_command = Some((finished.outcome, printed));
        self.unsaved_output = Some(self.output(Stream::Both)?.text).filter(|text| !text.trim().is_empty());
        Ok(finished.outcome)
    }

    pub fn is_written_since_command(&self, file: &Path) -> bool {
        let written = file.metadata().and_then(|it| it.modified()).ok();
        self.last_command_began.zip(written).is_some_and(|(began, at)| (began..=SystemTime::now()).contains(&at))
    }

    fn command(&self) -> Result<&(elenchos_host::Outcome, [Output; 2]), Outcome> {
        self.last_command.as_ref().ok_or_else(|| Outcome::undecided("no command has been run"))
    }

    pub fn output(&self, stream: Stream) -> Result<Output, Outcome> {
        let (_, [standard, error]) = self.command()?;
        let joint = if standard.text.is_empty() || standard.text.ends_with('\n') { "" } else { "\n" };
        Ok(match stream {
            Stream::Standard => standard.clone(),
            Stream::Error => error.clone(),
            Stream::Both => Output {
                text: format!("{}{joint}{}", standard.text, error.text),
                is_cut: standard.is_cut || error.is_cut,
            },
        })
    }
}

/// A log that has lost its middle no longer starts as it did, but may still hold the last line seen before.
fn since<'a>(log: &'a str, earlier: &str) -> &'a str {
    let after_last_line = || log.rsplit_once(earlier.lines().next_back()?).map(|(_, rest)| rest);
    log.strip_prefix(earlier).or_else(after_last_line).unwrap_or_default()
}

pub(super) fn siblings(env: &TestEnvironment, file: &Path) -> Siblings {
    if file.parent().is_some_and(|folder| env.locate(folder).is_ok()) { Siblings::Named } else { Siblings::Withheld }
}

/// Asked at every look, since a link may have taken the file's place meanwhile.
pub(super) fn locate(env: &TestEnvironment, name: &str) -> Result<PathBuf, Outcome> {
    env.locate(Path::new(name)).map_err(|problem| Outcome::undecided(problem.message))
}
