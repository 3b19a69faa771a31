//! Has Kane write a test: one call of `generate`, and a second that saves the result.

use std::time::Duration;

use elenchos_base::{Code, Problem, text};
use elenchos_contract::{Task, find_tests};
use elenchos_host::scratch::Scratch;
use serde_json::Value;

use crate::Kane;
use crate::stream::{self, objects};

const STDERR_SHOWN: usize = 600;

pub struct Generation<'a> {
    pub kane: &'a Kane,
    /// The time limit on each of the two calls.
    pub timeout: Duration,
    pub max_output_bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Generated {
    Test { text: String, request: String },
    Question { question: String, request: String },
}

impl Generation<'_> {
    /// What to ask for. The test has to name the criteria, or no run could prove them.
    pub fn objective(task: &Task, url: Option<&str>) -> String {
        let mut lines = vec![format!("Write exactly one Functional test case for: {}", task.title)];
        lines.extend([task.description.clone()].into_iter().filter(|text| !text.is_empty()));
        lines.extend(url.map(|url| format!("The application is at {url}")));
        for (name, value) in [("Set-up", &task.setup), ("Preconditions", &task.preconditions)] {
            lines.extend((!value.is_null()).then(|| format!("{name}: {value}")));
        }
        lines.push("Verify each criterion in a step that names its id exactly:".to_owned());
        lines.extend(task.acceptance_criteria.iter().map(|it| format!("{}: {}", it.id, it.description)));
        lines.join("\n")
    }

    /// With an `earlier` request, `words` refine it.
    pub async fn ask(&self, words: &str, earlier: Option<&str>) -> Result<Generated, Problem> {
        // A leading dash would be taken for a flag.
        let words = if words.starts_with('-') { format!(" {words}") } else { words.to_owned() };
        let refining = earlier.into_iter().flat_map(|id| ["--refine", "--req", id]);
        let events = self.turn([words.as_str()].into_iter().chain(refining).collect()).await?;
        let request = events.iter().rev().find_map(|event| match &event["request_id"] {
            Value::Number(id) => Some(id.to_string()),
            id => stream::text(id).map(str::to_owned),
        });
        let request = request.or(earlier.map(str::to_owned)).ok_or_else(|| failed("it named no request"))?;
        if let Some(asked) = last(&events, "generate_clarification") {
            let question = stream::text(&asked["text"]).unwrap_or("Kane needs to know more.").to_owned();
            return Ok(Generated::Question { question, request });
        }
        Ok(Generated::Test { text: self.save(&request).await?, request })
    }

    /// Has Kane save the test into an empty folder, so that an earlier turn's test is not taken for this one's.
    async fn save(&self, request: &str) -> Result<String, Problem> {
        let folder = Scratch::new().map_err(|error| failed(&format!("no folder for its output: {error}")))?;
        let events = self.turn(vec!["--save", "--req", request, "--out", &folder.path().to_string_lossy()]).await?;
        let named = events.iter().rev().find_map(|event| stream::text(&event["suite_dir"]));
        let suite = named.map_or_else(|| folder.path().to_owned(), |path| self.kane.folder().join(path));
        match &find_tests(&[suite]).unwrap_or_default()[..] {
            [test] => Ok(text::read(test, "test file")?.text),
            tests => Err(Problem::new(
                Code::KaneTestCount,
                format!("Kane saved {} Functional tests, and a task takes exactly one", tests.len()),
                format!("run again with --request-id {request} --refine \"one Functional test case for all criteria\""),
            )),
        }
    }

    async fn turn(&self, args: Vec<&str>) -> Result<Vec<Value>, Problem> {
        let command = self.kane.command(["generate"].into_iter().chain(args).chain(["--agent"]));
        let finished = self.kane.run(command.timeout(self.timeout).capture(self.max_output_bytes)).await?;
        let (events, is_damaged) = objects(&finished.stdout.text());
        if let Some(error) = last(&events, "error") {
            return Err(failed(stream::text(&error["message"]).unwrap_or("it reported an error")));
        }
        if !finished.outcome.is_success() {
            let said: String = finished.stderr.text().trim().chars().take(STDERR_SHOWN).collect();
            return Err(failed(format!("it {}\n{said}", finished.outcome).trim_end()));
        }
        let is_complete = last(&events, "generate_done").is_some_and(|done| done["status"] == "completed")
            || last(&events, "generate_clarification").is_some();
        if is_complete && !is_damaged { Ok(events) } else { Err(failed("its stream does not end as completed")) }
    }
}

fn last<'a>(events: &'a [Value], kind: &str) -> Option<&'a Value> {
    events.iter().rfind(|event| event["type"] == kind)
}

fn failed(why: &str) -> Problem {
    Problem::new(Code::KaneFailed, format!("Kane wrote no test: {why}"), "run `elenchos doctor` to check Kane")
}
