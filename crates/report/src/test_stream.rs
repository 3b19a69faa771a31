//! The journal as the events of Kane's `testmd run --agent`, for programs that read those already.

use std::collections::BTreeSet;

use elenchos_base::Problem;
use elenchos_evidence::{
    Entry, Event, Outcome, SentenceKind, SentenceResult, Status, StepStatus, StepVerdict, Tally, TestVerdict,
    record_time,
};
use serde_json::{Value, json};

#[derive(Default)]
pub struct TestStream {
    tally: Tally,
    run_id: Option<String>,
    /// The ids of the tests that have had their terminal event.
    done: BTreeSet<String>,
}

impl TestStream {
    pub fn start(version: &str) -> Value {
        stamped(
            json!({ "type": "stream_start", "cli_version": version, "surface": "testmd", "pid": std::process::id() }),
        )
    }

    pub fn set_run_id(&mut self, id: String) {
        self.run_id = Some(id);
    }

    pub fn update(&mut self, entry: &Entry) -> Vec<Value> {
        self.tally.add(entry);
        let Some((index, test)) = entry.event.test().and_then(|index| Some((index, self.tally.test(index)?))) else {
            return Vec::new();
        };
        let events = match &entry.event {
            Event::StepStarted { step: number, .. } => test.steps.get(*number).map(|step| {
                let objective: Vec<&str> = step.sentences.iter().map(|it| it.plan.reading.as_str()).collect();
                let mut events = vec![
                    json!({ "type": "test_md_step_start", "step_index": number + 1, "heading": step.heading, "ref": null }),
                    json!({ "type": "run_start", "objective": objective.join(". "), "timestamp": entry.at }),
                ];
                if step.sentences.is_empty() {
                    events.extend(step_end(*number, step, None));
                }
                events
            }),
            Event::Performed { step: number, sentence, result, .. } => test.steps.get(*number).map(|step| {
                let mut events = sentence_events(step, *sentence, result);
                if !result.outcome.is_held() || sentence + 1 == step.sentences.len() {
                    events.extend(step_end(*number, step, Some(&result.outcome)));
                }
                events
            }),
            Event::TestEnded { .. } => self.tally.concluded(index).map(|test| {
                self.done.insert(test.id.clone());
                ending(&test, self.run_id.as_deref())
            }),
            _ => None,
        };
        events.into_iter().flatten().map(|event| about(test, event)).collect()
    }

    /// The error, if there was one, and the terminal events that are still owed.
    pub fn finish(&mut self, problem: Option<&Problem>) -> Vec<Value> {
        let mut events: Vec<Value> = problem.map(|problem| stamped(error(problem))).into_iter().collect();
        for test in self.tally.judgement().tests.iter().filter(|test| self.done.insert(test.id.clone())) {
            events.extend(ending(test, self.run_id.as_deref()).into_iter().map(|event| about(test, event)));
        }
        // A reader waits for one, even if no test was found.
        if self.done.is_empty() {
            events.push(stamped(done(Status::VerifierError, 0, self.run_id.as_deref())));
        }
        events
    }

    /// The one ending of a shard that got no test. It is no pass.
    pub fn empty_shard(run_id: &str) -> Value {
        let mut event = done(Status::Inconclusive, 0, Some(run_id));
        event["result"] = "EMPTY".into();
        stamped(event)
    }
}

fn sentence_events(step: &StepVerdict, index: usize, result: &SentenceResult) -> Vec<Value> {
    let Some(plan) = step.sentences.get(index).map(|sentence| &sentence.plan) else { return Vec::new() };
    let (index, outcome) = (index + 1, &result.outcome);
    // To readers a false assertion is the product's failure, so only a check that was decided is one.
    let is_decided = matches!(outcome, Outcome::Held { .. } | Outcome::Violated { .. });
    let event = if plan.kind == SentenceKind::Check && is_decided {
        json!({ "type": "step_event", "index": index, "event": "assertion", "detail": plan.reading, "passed": outcome.is_held() })
    } else {
        json!({ "type": "step_event", "index": index, "event": "action", "detail": plan.reading })
    };
    let end = json!({
        "type": "step_end", "index": index, "status": word(outcome.is_held()),
        "duration": seconds(result.duration_ms), "summary": outcome.summary(), "kind": plan.kind,
    });
    vec![json!({ "type": "step_start", "index": index }), event, end]
}

fn step_end(number: usize, step: &StepVerdict, last: Option<&Outcome>) -> [Value; 2] {
    let results = || step.sentences.iter().filter_map(|sentence| sentence.result.as_ref());
    let duration = seconds(results().map(|it| it.duration_ms).sum());
    let status = word(step.status == StepStatus::Pass);
    let (code, reason) = match last {
        None | Some(Outcome::Held { .. }) => (100, "success".to_owned()),
        Some(outcome @ Outcome::Violated { .. }) => (740, format!("assertion_failed: {}", outcome.summary())),
        Some(Outcome::Undecided { reason, .. }) => (300, reason.clone()),
        Some(Outcome::VerifierFault { reason }) => (500, reason.clone()),
    };
    [
        json!({
            "type": "run_end", "status": status, "summary": "", "reason": reason, "result_code": code,
            "duration": duration, "actions_executed": results().count(),
        }),
        json!({
            "type": "test_md_step_end", "step_index": number + 1, "status": status, "duration_s": duration,
            "optional": step.optional,
        }),
    ]
}

fn ending(test: &TestVerdict, run_id: Option<&str>) -> Vec<Value> {
    let count = |status| test.steps.iter().filter(|step| step.status == status).count();
    let (total, passed, skipped) = (test.steps.len(), count(StepStatus::Pass), count(StepStatus::Skipped));
    let summary = json!({
        "type": "test_md_summary", "overall_status": word(test.status == Status::Pass),
        "duration_s": seconds(test.duration_ms),
        "steps": {
            "total": total, "passed": passed, "failed": total - passed - skipped, "skipped": skipped,
            "replay_decisions": total - skipped, "author_decisions": 0,
        },
        "reason": test.reason, "flaky": test.flaky,
    });
    test.problems.iter().map(error).chain([summary, done(test.status, test.duration_ms, run_id)]).collect()
}

fn done(status: Status, duration_ms: u64, run_id: Option<&str>) -> Value {
    json!({
        "type": "test_md_done", "overall_status": word(status == Status::Pass), "duration_s": seconds(duration_ms),
        "session_id": run_id, "result": status,
    })
}

fn error(problem: &Problem) -> Value {
    json!({ "type": "error", "code": problem.code, "message": problem.message, "hint": problem.hint })
}

fn about(test: &TestVerdict, mut event: Value) -> Value {
    event["test"] = test.path.to_string_lossy().into();
    stamped(event)
}

fn stamped(mut event: Value) -> Value {
    event["v"] = 1.into();
    event["ts"] = record_time().to_string().into();
    event
}

fn word(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}
