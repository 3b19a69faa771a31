//! Requests that the server used to answer, and now refuses.

use elenchos_evidence::FindingKind;
use elenchos_ui::MoveKind;

use super::broke::broke;
use super::{Difference, Readings};
use crate::explore::reading::{NO_SUCH_ROUTE, Reading};

impl Readings<'_> {
    /// A button or a form that now ends on the server's error page. Links are judged by the pages that they name.
    pub(super) fn refused_move(&self) -> Option<Difference> {
        let last = self.record.visit.moves.last().filter(|last| last.kind != MoveKind::Follow)?;
        let (status, page) = (self.new[0].status?, self.new[0].sketch.url.split('?').next()?);
        // A form that was made stricter, or a search with no result, is shown again with its message.
        let is_bare = self.new[0].sketch.lines.iter().all(|line| !line.is_control);
        let is_elsewhere = self.was(|it| it.sketch.url.split('?').next() != Some(page));
        let is_refusal = (status == 400 && is_bare) || (NO_SUCH_ROUTE.contains(&status) && (is_bare || is_elsewhere));
        let worked = self.was(|it| it.is_a_page() && it.status.is_none() && it.held.is_empty());
        (is_refusal && worked && self.is_now(|it| it.status == Some(status))).then(|| {
            let kind = if last.kind == MoveKind::Send { FindingKind::FormNotSent } else { FindingKind::DeadControl };
            broke(kind, format!("{} now leads to {page}, which answers {status}", last.control))
        })
    }

    /// A request of the page's that finds no route, in place of one that did. One that is only new may be a probe.
    pub(super) fn dead_request(&self) -> Option<Difference> {
        let (old, new) = (self.old[0], self.new[0]);
        let is_lost =
            |label: &&String| self.was(|it| gets_reply(it, label)) && self.is_now(|it| !gets_reply(it, label));
        let lost: Vec<&String> = old.requests.iter().filter(is_lost).collect();
        let has_typed = new.steps.iter().any(|step| step.starts_with("Type "));
        let (label, status) = new.unknown_requests.iter().find(|unknown @ (label, _)| {
            // A search may rightly find nothing for our sample.
            let may_be_a_search = has_typed && label.starts_with("GET ");
            let takes_the_place =
                lost.iter().any(|it| it.split(' ').next() == label.split(' ').next() || path(it) == path(label));
            !may_be_a_search && takes_the_place && self.has_come_to(|it| it.unknown_requests.contains(unknown))
        })?;
        Some(broke(FindingKind::DeadLink, format!("the page's request {label} now gets {status}")))
    }
}

/// `label` is a line such as `GET /api/items`. The lines of its values and of its status have more words.
fn gets_reply(reading: &Reading, label: &String) -> bool {
    let refusal = format!("{label} returning ");
    label.split(' ').count() == 2
        && reading.requests.contains(label)
        && !reading.held.contains(label)
        && !reading.requests.iter().any(|line| line.starts_with(&refusal))
}

fn path(label: &str) -> Option<&str> {
    label.split(' ').nth(1)
}
