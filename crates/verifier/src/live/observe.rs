//! Stamped observations of files, databases, the log, processes and endpoints. They inform, and decide nothing.

use std::path::Path;

use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_contract::sentence::Query;
use elenchos_evidence::{Outcome, SessionEvent, Stamp, clip};
use elenchos_probes::{files, http, sqlite};
use elenchos_project::AppUrl;
use serde_json::{Value, json};

use super::Live;
use crate::Application;
use crate::session::queries;

const THE_DATABASE: &str = "the database";

/// In bytes.
const LOG_SHOWN: usize = 10_000;
const LONGEST_LOG_LINE: usize = 1_000;

pub struct Observation {
    pub stamp: Stamp,
    /// An object, scrubbed.
    pub data: Value,
}

impl Live {
    pub async fn observe_file(&self, name: &str) -> Result<Observation, Problem> {
        let (path, redactor) = (self.session.env.locate(Path::new(name))?, self.journal().redactor().clone());
        let seen = blocking(move || files::observe(&path, &redactor)).await?;
        self.stamp(format!("the file {name}"), json!(seen))
    }

    pub async fn observe_sqlite(&self, name: &str, query: &str) -> Result<Observation, Problem> {
        if name == THE_DATABASE || name.contains("://") {
            self.session.admit_query(name != THE_DATABASE)?;
            let failed = |why: Outcome| Problem::new(Code::SqlFailed, why.summary(), "send one SELECT");
            let mut rows = queries::query(&self.session.env, &Query { sql: query.to_owned(), ..Query::default() })
                .await
                .map_err(failed)?;
            let mut room = LOG_SHOWN;
            let fitting = rows
                .kept
                .iter()
                .take_while(|row| room.checked_sub(row.concat().len() + 8).map(|left| room = left).is_some())
                .count();
            rows.kept.truncate(fitting);
            return self.stamp(
                format!("`{query}` on {name}"),
                json!({ "rows": rows.kept, "truncated": fitting < rows.count }),
            );
        }
        let (path, redactor) = (self.session.env.locate(Path::new(name))?, self.journal().redactor().clone());
        let sql = query.to_owned();
        let seen = blocking(move || sqlite::observe(&path, &sql, &redactor)).await?;
        self.stamp(format!("`{query}` on {name}"), json!(seen))
    }

    /// The last lines after the first `since`. The search is of scrubbed text, so it cannot find a secret out.
    pub fn observe_logs(&mut self, since: usize, contains: Option<&str>) -> Result<Observation, Problem> {
        let logs = self.target()?.labelled_logs();
        if logs.is_empty() {
            let message = "the log of a server that Elenchos did not start cannot be read";
            return Err(Problem::new(Code::NoTarget, message, "let target_launch start it"));
        }
        let mut fresh = self.log.read(&logs, since);
        fresh.retain(|line| contains.is_none_or(|text| line.contains(text)));
        let mut room = LOG_SHOWN;
        let fits = |line: &String| room.checked_sub(line.len() + 4).map(|left| room = left).is_some();
        let mut lines: Vec<String> =
            fresh.iter().rev().map(|line| clip(line, LONGEST_LOG_LINE)).take_while(fits).collect();
        lines.reverse();
        let data = json!({ "lines": lines, "truncatedLines": fresh.len() - lines.len(), "next": self.log.next() });
        self.stamp("the log".to_owned(), data)
    }

    pub fn observe_process(&self) -> Result<Observation, Problem> {
        let mut processes = self.target()?.processes().into_iter().map(|(server, ending)| {
            json!({
                "name": server.name,
                "pid": server.pid,
                "url": server.url,
                "running": server.pid.map(|_| ending.is_none()),
                "exitCode": ending.and_then(|ending| ending.code()),
                "ending": ending.map(|ending| ending.to_string()),
            })
        });
        let mut data = processes.next().unwrap_or_default();
        data["services"] = processes.collect();
        self.stamp("the processes".to_owned(), data)
    }

    /// `address` is a URL, or a path on the target.
    pub async fn observe_http(&self, address: &str, method: &str, auth: Option<&str>) -> Result<Observation, Problem> {
        let url = match self.application().and_then(Application::url) {
            Some(start) => start.join(address, true)?,
            None => AppUrl::parse(address, true)?,
        };
        let (route, credential) = self.bounds.permit(method, url.url(), auth, self.journal()).await?;
        let seen = http::observe(method, &route, credential.as_ref(), self.journal().redactor()).await?;
        let profile = auth.map(|name| format!(" as {name}")).unwrap_or_default();
        self.stamp(format!("{} {url}{profile}", method.to_uppercase()), json!(seen))
    }

    fn target(&self) -> Result<&Application, Problem> {
        let missing =
            || Problem::new(Code::NoTarget, "nothing has been launched in this session", "call target_launch first");
        self.application().ok_or_else(missing)
    }

    fn stamp(&self, what: String, data: Value) -> Result<Observation, Problem> {
        let data = self.journal().redactor().scrub_data(data);
        let excerpt = data.to_string();
        let stamp = self.record(SessionEvent::Observed { what, sha256: sha256_hex(&excerpt), excerpt })?;
        Ok(Observation { stamp, data })
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Problem> + Send + 'static) -> Result<T, Problem> {
    let broke = |error: tokio::task::JoinError| {
        Problem::new(Code::Internal, error.to_string(), "this is a bug in Elenchos; please report it")
    };
    tokio::task::spawn_blocking(work).await.map_err(broke)?
}
