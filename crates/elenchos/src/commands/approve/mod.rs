//! `elenchos approve`: shows a contract, and records that the user stands behind it.

mod shown;

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use elenchos_project::{Approval, ApprovalSlot, Project, Terms};
use elenchos_report::style::{GOOD, paint, plain};
use serde_json::{Value, json};
use shown::Shown;

use crate::context::Context;
use crate::exit::Exit;
use crate::running::seal;

#[derive(clap::Args)]
pub struct Args {
    /// The task's JSON file
    task: PathBuf,
    /// Approve without being asked
    #[arg(long, short)]
    yes: bool,
    /// Withdraw the approval
    #[arg(long)]
    revoke: bool,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// A contract as it was when it was shown. That is what gets approved, whatever happens to the files meanwhile.
pub(super) struct Proposal {
    slot: ApprovalSlot,
    terms: Terms,
    shown: Shown,
    before: Approval,
}

impl Proposal {
    pub async fn of(context: &Context, project: &Project, task: &Path) -> Result<Self, Problem> {
        let sealed = seal(context, task, project)?;
        let (slot, terms) = (ApprovalSlot::of(project, task)?, sealed.terms(&context.launcher).await?);
        Ok(Self { shown: Shown::of(&sealed, &terms), before: slot.compare(&terms), slot, terms })
    }

    pub fn text(&self) -> String {
        let history = match &self.before {
            Approval::Missing => String::new(),
            Approval::Approved => "\n\nYou have approved this already.".to_owned(),
            Approval::Changed(names) => format!("\n\nChanged since you approved it: {}", plain(names.join(", "))),
        };
        self.shown.text() + &history
    }

    /// Returns what `--json` says of it.
    pub fn grant(&self) -> Result<Value, Problem> {
        self.slot.grant(self.terms.clone())?;
        Ok(json!({
            "approved": true,
            "contractDigest": self.terms.contract_digest,
            "approvalPath": self.slot.path().to_string_lossy(),
            "changed": if let Approval::Changed(names) = &self.before { &names[..] } else { &[] },
            "contract": self.shown,
        }))
    }
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let project = context.project(args.config.as_deref())?;
    let task = context.path(&args.task);
    if args.revoke {
        // A task that has been deleted is not found from `--repo`.
        let from_repo = context.cwd.join(context.repo.clone().unwrap_or_default()).join(&args.task);
        let revoked = ApprovalSlot::of(&project, if task.exists() { &task } else { &from_repo })?.revoke()?;
        let said = if revoked { "is no longer approved" } else { "was not approved" };
        let document = json!({ "approved": false, "revoked": revoked });
        context.console.result(&document, || format!("{} {said}.", plain(args.task.display())));
        return Ok(Exit::Success);
    }

    let proposal = Proposal::of(context, &project, &task).await?;
    let refusal = |message, hint| Err(Problem::new(Code::NotConfirmed, message, hint));
    if !args.yes && context.can_ask() {
        // Beside the question, even if stdout goes elsewhere.
        context.console.progress(&(proposal.text() + "\n"));
        if !context.confirm("Approve this contract?").await? {
            return refusal("you did not approve the contract", "change the task or its test, then try again");
        }
    } else if !context.console.is_json() {
        context.console.print(&(proposal.text() + "\n"));
    }
    if !args.yes && !context.can_ask() {
        return refusal(
            "an approval needs the user's confirmation, and there is no terminal",
            "run this in a terminal of your own; in a script, pass --yes",
        );
    }
    context.console.result(&proposal.grant()?, || {
        format!("{} {}, until any of this changes.", paint(GOOD, "Approved"), plain(args.task.display()))
    });
    Ok(Exit::Success)
}
