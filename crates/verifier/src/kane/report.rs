//! Keeps what Kane printed, and gathers its links, credits and files for the record.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use elenchos_base::text;
use elenchos_contract::TEST_SUFFIX;
use elenchos_evidence::{ArtifactKind, EvidencePaths, Invocation, KaneDetails, KaneReport, RawEvidence, Redactor};
use elenchos_host::{Finished, Outcome};
use elenchos_kane::{StepReport, Transcript};
use serde_json::Value;

use crate::TestEnvironment;

const MOST_EVENTS: usize = 200;
/// File times are coarser than the clock.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

pub(super) struct Call<'a> {
    pub words: Vec<OsString>,
    pub began: SystemTime,
    pub finished: &'a Finished,
    pub transcript: &'a Transcript,
}

impl Call<'_> {
    pub fn report(&self, env: &TestEnvironment, index: usize, test: &Path) -> KaneReport {
        let Self { finished, transcript, .. } = *self;
        let redactor = env.journal.redactor();
        let [stdout, stderr] = [&finished.stdout, &finished.stderr].map(|output| redactor.scrub(&output.text()));
        let keep = |name: &str, text: &str| {
            let path =
                env.artifacts.join(if index == 0 { name.to_owned() } else { format!("{:02}-{name}", index + 1) });
            env.journal.save_artifact(index, ArtifactKind::VerifierOutput, &path, text.as_bytes());
            env.journal.folder().join(path)
        };
        let evidence_paths = EvidencePaths {
            stdout_path: keep("kane.stdout.ndjson", &stdout),
            stderr_path: keep("kane.stderr.log", &stderr),
        };
        let result = self.result_file(test);
        let result_markdown = result.as_ref().and_then(|path| text::read(path, "result").ok()).map(|file| file.text);
        let last = transcript.last_step();
        let end = last.and_then(|step| step.ends.last()).unwrap_or(&Value::Null);
        let mut words = self.words.iter().map(|word| word.to_string_lossy().into_owned());
        let events = transcript.events.iter().skip(transcript.events.len().saturating_sub(MOST_EVENTS));
        KaneReport {
            exit_code: finished.outcome.code(),
            timed_out: finished.outcome == Outcome::TimedOut,
            screenshot_path: end["screenshot_path"].as_str().filter(|path| !path.is_empty()).map(PathBuf::from),
            pack_path: transcript.last_text(&["pack"]).map(PathBuf::from),
            details: KaneDetails {
                healed: transcript.healed,
                session_id: transcript.last_text(&["session_id"]),
                credits: transcript.credits,
                test_url: transcript.last_text(&["share_url", "test_url"]),
                final_state: scrubbed(redactor, &end["final_state"]),
                bug_verdict: scrubbed(redactor, last.and_then(StepReport::verdict).unwrap_or(&Value::Null)),
                events: events.map(|event| scrubbed(redactor, event)).collect(),
                result_markdown_path: result,
                raw_evidence: RawEvidence { stdout, stderr, result_markdown },
                invocation: Invocation { command: words.next().unwrap_or_default(), args: words.collect() },
                evidence_paths,
            },
        }
    }

    /// One that an earlier run left says nothing of this one.
    fn result_file(&self, test: &Path) -> Option<PathBuf> {
        let stem = test.file_name()?.to_str()?.strip_suffix(TEST_SUFFIX)?;
        let path = std::path::absolute(test.with_file_name(format!("output-{stem}")).join("Result.md")).ok()?;
        (path.metadata().ok()?.modified().ok()? + CLOCK_SLACK >= self.began).then_some(path)
    }
}

/// The journal spares fields with names such as `code` and `id`. In Kane's objects those can hold anything.
fn scrubbed(redactor: &Redactor, value: &Value) -> Value {
    match value {
        Value::String(text) => redactor.scrub(text).into(),
        Value::Array(items) => items.iter().map(|item| scrubbed(redactor, item)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, item)| (redactor.scrub(key), scrubbed(redactor, item))).collect()
        }
        Value::Number(number) if redactor.scrub(&number.to_string()) != number.to_string() => Value::Null,
        other => other.clone(),
    }
}
