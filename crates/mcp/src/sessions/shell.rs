//! A session as `elenchos try` uses it: it begins when it is needed, and answers in a few lines.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_evidence::{Happening, Status, storage_problem};
use elenchos_verifier::live::{Acted, ActionStatus, Checked, Launch, Live, Sight, TargetKind, Tried};
use serde::{Deserialize, Serialize};

use super::{begin, driving, finalize};
use crate::{Call, Server};

const EVENTS_SHOWN: usize = 5;
const LOOK_GAP: Duration = Duration::from_millis(20);

/// Its parts are done in this order. Paths are absolute.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub opening: Opening,
    pub sentences: Option<String>,
    pub look: bool,
    pub shot: Option<PathBuf>,
    pub export: Option<PathBuf>,
    pub end: bool,
}

/// What a session is begun with. A request that names another begins a new one.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub url: Option<String>,
    pub scope: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub status: Status,
    pub lines: Vec<String>,
}

pub(crate) struct Shell {
    pub server: Arc<Server>,
    /// That of the open session.
    opening: Option<Opening>,
}

impl Shell {
    pub fn new(server: Server) -> Self {
        Self { server: Arc::new(server), opening: None }
    }

    pub fn is_open(&self) -> bool {
        self.opening.is_some()
    }

    pub async fn close(&mut self) {
        self.opening = None;
        self.server.sessions.close_all().await;
    }

    /// With no secret in what it returns.
    pub async fn answer(&mut self, request: &Request, call: &Call) -> Result<Answer, Problem> {
        let answered = self.carry_out(request, call).await;
        let scrubber = self.server.scrubber();
        match answered {
            Ok(it) => Ok(Answer { lines: it.lines.iter().map(|line| scrubber.text(line)).collect(), ..it }),
            Err(it) => Err(Problem { message: scrubber.text(&it.message), hint: scrubber.text(&it.hint), ..it }),
        }
    }

    async fn carry_out(&mut self, request: &Request, call: &Call) -> Result<Answer, Problem> {
        let mut answer = Answer { status: Status::Pass, lines: Vec::new() };
        let is_other = |open: &Opening| *open != request.opening && request.opening != Opening::default();
        if self.opening.as_ref().is_some_and(is_other) && request.export.is_some() && request.sentences.is_none() {
            let message = "the open session has another address or scope, and a new one would have nothing to export";
            return Err(Problem::new(Code::ExportRefused, message, "leave --url and --scope out"));
        }
        if self.opening.as_ref().is_none_or(is_other) {
            self.close().await;
            answer.lines = self.open(&request.opening, call).await?;
        }
        let mut turn = self.server.sessions.turn("latest", "try").await?;
        let live = turn.live()?;
        if let Some(sentences) = &request.sentences {
            for tried in live.attempt(sentences, &call.cancel).await? {
                answer.status = tried.status();
                answer.lines.extend(match tried {
                    Tried::Acted(acted) => lines_of_actions(acted),
                    Tried::Checked(checked) => lines_of_checks(checked),
                });
            }
        }
        if request.look {
            answer.lines.extend(view(live, call).await?);
        }
        if let Some(path) = &request.shot {
            let png = live.screenshot(None, &call.cancel).await?;
            std::fs::write(path, png).map_err(|error| storage_problem(path, error))?;
        }
        if let Some(path) = &request.export {
            let path = finalize::export_path(&self.server, &path.to_string_lossy())?;
            finalize::write_new(&path, &live.as_test(&path)?).map_err(|error| storage_problem(&path, error))?;
            answer.lines.push(format!("saved {}", path.display()));
        }
        for defect in live.defects() {
            answer.status = Status::Fail;
            answer.lines.push(format!("FAIL {defect}; run `elenchos try --end` to start over"));
        }
        if request.end {
            drop(turn);
            self.close().await;
        }
        Ok(answer)
    }

    async fn open(&mut self, opening: &Opening, call: &Call) -> Result<Vec<String>, Problem> {
        let origin = |url: &String| url.split_inclusive('/').take(3).collect::<String>();
        let declared_endpoints = opening.url.iter().filter(|url| url.contains("://")).map(origin).collect();
        let args = begin::Args { scope_paths: opening.scope.clone(), declared_endpoints, ..Default::default() };
        begin::begin(Arc::clone(&self.server), args, call.clone()).await?;
        let mut turn = self.server.sessions.turn("latest", "try").await?;
        let launch = Launch { url: opening.url.clone(), ..Launch::default() };
        let receipt = driving::start(&self.server, turn.live()?, launch, call).await?;
        if receipt.status != ActionStatus::Executed {
            let hint = "fix that, or give the address of a running server with --url";
            return Err(Problem::new(Code::AppStartFailed, receipt.reason.unwrap_or_default(), hint));
        }
        self.opening = Some(opening.clone());
        if receipt.kind != TargetKind::Process {
            // The first action's changes are told against this.
            turn.live()?.inspect(None, Duration::ZERO, &call.cancel).await?;
        }
        Ok(receipt.url.map(|url| format!("opened {url}")).into_iter().chain(receipt.notes).collect())
    }
}

async fn view(live: &mut Live, call: &Call) -> Result<Vec<String>, Problem> {
    Ok(match live.inspect(None, LOOK_GAP, &call.cancel).await? {
        Sight::Seen((tree, _)) => {
            let more = (tree.truncated_nodes > 0).then(|| format!("({} more are left out)", tree.truncated_nodes));
            [format!("{} \"{}\"", tree.url, tree.title), tree.tree].into_iter().chain(more).collect()
        }
        Sight::Dialog(message) => vec![line_of_dialog(&message)],
        Sight::Unreadable(why) => vec![why],
    })
}

fn line_of_dialog(message: &str) -> String {
    format!("a dialog asks \"{message}\"; say `Accept the dialog` or `Dismiss the dialog`")
}

fn lines_of_actions(acted: Acted) -> Vec<String> {
    let mut lines: Vec<String> = acted.executed.iter().map(|sentence| format!("ok   {sentence}")).collect();
    lines.extend(acted.reason.map(|reason| format!("{} {reason}", acted.status.word())));
    let changes = acted.changes.unwrap_or_default();
    let details = (changes.url.map(|url| format!("now at {url}")).into_iter())
        .chain(changes.removed.iter().map(|line| format!("- {line}")))
        .chain(changes.added.iter().map(|line| format!("+ {line}")))
        .chain(changes.more_lines.map(|more| format!("and {more} more; --look shows the page")))
        .chain(acted.dialog.as_deref().map(line_of_dialog))
        .chain(acted.happenings.iter().map(Happening::summary).take(EVENTS_SHOWN))
        .chain(acted.notes);
    lines.extend(details.map(|detail| format!("     {detail}")));
    lines
}

fn lines_of_checks(checked: Checked) -> Vec<String> {
    let results = checked.findings.into_iter().map(|it| match it.result {
        Status::Pass => format!("PASS {}", it.text),
        other => format!("{other} {}: {}", it.text, it.observed),
    });
    results.chain(checked.notes.iter().map(|note| format!("     {note}"))).collect()
}
