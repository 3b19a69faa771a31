//! What a stream of `testmd run --agent` says, before anything is concluded from it.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transcript {
    /// The steps of the last pass through the test, by their number from 1. Healing starts a new pass.
    pub steps: BTreeMap<usize, StepReport>,
    pub healed: bool,
    /// The credits that were spent over all passes.
    pub credits: Option<f64>,
    pub errors: Vec<String>,
    pub summary: Option<Value>,
    /// The terminal event.
    pub done: Option<Value>,
    /// Every event except those about single actions.
    pub events: Vec<Value>,
    /// A line is broken off, or the test goes on after its terminal event.
    pub is_damaged: bool,
    current: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepReport {
    /// Missing for a step that did not end.
    pub status: Option<String>,
    pub seconds: f64,
    pub is_replay: bool,
    /// The assertions that were false when last made.
    pub false_assertions: Vec<String>,
    /// Its `run_end` events. An import has one for each of its own steps.
    pub ends: Vec<Value>,
    pub bug_verdict: Option<Value>,
}

/// The objects of a stream, and whether a line that began as one is none. Banners are passed over.
pub(crate) fn objects(stream: &str) -> (Vec<Value>, bool) {
    let lines = stream.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| line.starts_with('{'));
    let parsed: Vec<Option<Value>> = lines.map(|line| serde_json::from_str(line).ok()).collect();
    let is_damaged = parsed.contains(&None);
    (parsed.into_iter().flatten().collect(), is_damaged)
}

pub(crate) fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// Kane writes some numbers as strings.
pub(crate) fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

impl Transcript {
    pub fn read(stream: &str) -> Self {
        let (events, is_damaged) = objects(stream);
        let mut transcript = Self { is_damaged, ..Self::default() };
        events.into_iter().for_each(|event| transcript.add(event));
        transcript
    }

    /// The heading, if this line of a stream starts a step.
    pub fn step_started(line: &[u8]) -> Option<String> {
        let event: Value = serde_json::from_slice(line).ok()?;
        text(&event["heading"]).filter(|_| event["type"] == "test_md_step_start").map(str::to_owned)
    }

    fn add(&mut self, event: Value) {
        let kind = event["type"].as_str().unwrap_or_default();
        let index = number(&event["step_index"]).and_then(|index| index.try_into().ok()).unwrap_or(self.current);
        self.is_damaged |= self.done.is_some()
            && matches!(kind, "test_md_step_start" | "test_md_step_end" | "run_end" | "test_md_done");
        match kind {
            "test_md_step_start" => {
                self.healed |= !self.steps.split_off(&index).is_empty();
                self.current = index;
                self.steps.insert(index, StepReport::default());
            }
            "test_md_step_end" => {
                let step = self.steps.entry(index).or_default();
                self.is_damaged |= step.status.is_some();
                step.status = Some(text(&event["status"]).unwrap_or_default().to_owned());
                step.seconds = event["duration_s"].as_f64().unwrap_or_default();
            }
            "step_event" => return self.steps.entry(index).or_default().note(&event),
            "step_start" | "step_end" => return,
            "run_end" => {
                if let Some(spent) = event["credits_consumed"].as_f64().or(event["credits"].as_f64()) {
                    *self.credits.get_or_insert(0.0) += spent;
                }
                self.steps.entry(index).or_default().ends.push(event.clone());
            }
            "test_md_bug_verdict" => self.steps.entry(index).or_default().bug_verdict = Some(event.clone()),
            "test_md_adaptive_heal" => self.healed = true,
            "test_md_summary" => {
                self.healed |= ["retries", "adaptive_heal"].iter().any(|key| event[key]["triggered"] == true);
                self.summary = Some(event.clone());
            }
            "test_md_done" => self.done = Some(event.clone()),
            "error" => self.errors.push(text(&event["message"]).map_or_else(|| event.to_string(), str::to_owned)),
            // Kane then types the placeholder itself, so the test that ran is not the one that was written.
            "warning" if event["code"] == "unresolved_variables" => {
                self.errors.push(text(&event["message"]).unwrap_or("a variable has no value").to_owned());
            }
            _ => {}
        }
        self.events.push(event);
    }

    /// The last text that any event gives for one of `keys`.
    pub fn last_text(&self, keys: &[&str]) -> Option<String> {
        self.events.iter().rev().find_map(|event| keys.iter().find_map(|key| text(&event[key]))).map(str::to_owned)
    }

    /// The address at which each step ended.
    pub fn addresses(&self) -> Vec<&str> {
        let ends = self.steps.values().flat_map(|step| &step.ends);
        ends.filter_map(|end| text(&end["final_url"]).or(text(&end["final_state"]["url"]))).collect()
    }

    pub fn last_step(&self) -> Option<&StepReport> {
        self.steps.values().next_back()
    }

    pub(crate) fn count(&self, of: &str) -> Option<u64> {
        number(&self.summary.as_ref()?["steps"][of])
    }

    /// How many steps Kane found in the file.
    pub fn total(&self) -> Option<usize> {
        self.count("total")?.try_into().ok()
    }
}

impl StepReport {
    fn note(&mut self, event: &Value) {
        self.is_replay |= event["event"] == "replay_started";
        if event["event"] == "assertion" {
            let claim = text(&event["detail"]).unwrap_or("its assertion holds");
            self.false_assertions.retain(|known| known != claim);
            self.false_assertions.extend((event["passed"] == false).then(|| claim.to_owned()));
        }
    }

    pub(crate) fn codes(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.ends.iter().filter_map(|end| number(&end["result_code"]))
    }

    /// Kane's opinion of a failure.
    pub fn verdict(&self) -> Option<&Value> {
        self.bug_verdict.as_ref().or(self.ends.last().map(|end| &end["verdict"]).filter(|it| it.is_object()))
    }

    /// Whether Kane calls it passed, and says nothing else against that.
    pub fn passed(&self) -> bool {
        self.status.as_deref() == Some("passed")
            && self.false_assertions.is_empty()
            && self.ends.iter().all(|end| end["status"].is_null() || end["status"] == "passed")
            && self.codes().all(|code| code < 200)
            && self.verdict().is_none_or(|verdict| verdict["confirmed"] != true)
    }

    /// What Kane says happened.
    pub fn account(&self) -> String {
        let end = self.ends.last().unwrap_or(&Value::Null);
        let opinion = self.verdict().and_then(|verdict| text(&verdict["one_liner"]));
        let parts: Vec<&str> = opinion.or(text(&end["one_liner"])).into_iter().chain(text(&end["reason"])).collect();
        if parts.is_empty() { self.status.clone().unwrap_or_default() } else { parts.join("; ") }
    }
}
