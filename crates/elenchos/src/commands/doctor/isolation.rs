//! The isolation that the settings ask for, tried for real.

use elenchos_base::{Code, Problem};
use elenchos_evidence::IsolationRecord;
use elenchos_project::{Isolation, IsolationMode, Project, desktop_cannot_be_isolated};
use serde_json::json;

use super::finding::Finding;

pub async fn examine(project: &Project, is_desktop: bool) -> Finding {
    let mode = project.settings.isolation.mode;
    if mode == IsolationMode::None {
        let summary = "none: the agent and the application run as you (see `isolation.mode`)";
        return Finding::new(
            "isolation",
            summary,
            Vec::new(),
            json!({ "mode": mode.to_string(), "status": "not_checked" }),
        );
    }
    let isolation = match Isolation::open(project).await {
        Ok(isolation) => isolation,
        Err(problem) => return Finding::new("isolation", "", vec![problem], json!({ "mode": mode.to_string() })),
    };
    let record = isolation.record();
    if let IsolationRecord::None { reason: Some(reason) } = &record {
        let message = format!("there is no guard, since {reason}: an agent can change your checkout and read your key");
        let hint = "review what agents do, or run Elenchos on a Linux that allows user namespaces";
        let problems = vec![Problem::new(Code::IsolationUnavailable, message, hint)];
        return Finding::new("isolation", "", problems, json!(record)).required(false);
    }
    let problems = (is_desktop && isolation.confines()).then(desktop_cannot_be_isolated).into_iter().collect();
    Finding::new("isolation", record.summary().unwrap_or_default(), problems, json!(record))
}
