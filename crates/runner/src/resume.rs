//! `--resume`: finds the earlier run that makes a new one needless. A record only points to it; its journal decides.

use std::collections::HashMap;

use elenchos_base::Problem;
use elenchos_evidence::{
    Entry, Event, Proof, RunEvent, RunId, RunKind, RunRecord, RunState, RunStore, RunVerdict, WorkspaceKind, judge,
    judge_run, read_journal,
};
use elenchos_host::Launcher;

use crate::workspace::Checkout;
use crate::{Base, Sealed, VerifiedChange};

/// A project's earlier runs, and what a new one would start from.
pub struct Precedents {
    checkout: Checkout,
    store: RunStore,
    /// Newest first.
    by_digest: HashMap<String, Vec<RunId>>,
    subject: Subject,
    needs_proof: bool,
}

enum Subject {
    /// Of `run`.
    Base(Base),
    /// Of `verify`. `None` if no tree holds all of the user's edits.
    Tree(Option<String>),
}

impl Precedents {
    /// Those of `run` on `base`, or else of `verify` on the files as they are, for every task of the project of `sealed`.
    pub async fn read(launcher: &Launcher, sealed: &Sealed, base: Option<&Base>) -> Result<Self, Problem> {
        let checkout = sealed.checkout(launcher).await?;
        let subject = match base {
            Some(base) => Subject::Base(base.clone()),
            None => Subject::Tree(checkout.whole_tree().await?),
        };
        let store = RunStore::new(sealed.project().runs_folder());
        let mut by_digest: HashMap<String, Vec<RunId>> = HashMap::new();
        for id in store.ids() {
            if let Some(contract) = store.load(&id).ok().and_then(|record| record.contract) {
                by_digest.entry(contract.contract_digest).or_default().push(id);
            }
        }
        Ok(Self { checkout, store, by_digest, subject, needs_proof: false })
    }

    /// A run that was made without `--prove` cannot stand for one with it.
    #[must_use]
    pub fn needing_proof(self, needs_proof: bool) -> Self {
        Self { needs_proof, ..self }
    }

    /// The newest run that was VERIFIED on the same contract and from the same files.
    pub async fn verified(&self, sealed: &Sealed) -> Result<Option<RunRecord>, Problem> {
        let digest = sealed.digest();
        for id in self.by_digest.get(&digest).into_iter().flatten() {
            let Ok(record) = self.store.load(id) else { continue };
            let Ok(entries) = read_journal(&record.directory) else { continue };
            let Some(outline) = Outline::of(&entries).filter(|it| it.id == id.as_str() && it.digest == digest) else {
                continue;
            };
            if self.needs_proof && Proof::of(&entries).is_none() {
                continue;
            }
            // A pass of an older release says nothing of the gates, and one on another baseline may have excused more.
            if judge(&entries).gates.is_none() || sealed.verify_options().base.is_some() {
                continue;
            }
            // A pass in the user's folder may rest on files that git ignores.
            if outline.base.is_none() && sealed.place_of_verify() == WorkspaceKind::GitWorktree {
                continue;
            }
            match (&self.subject, outline.kind, judge_run(&entries)) {
                // Work that can no longer be applied has to be done again.
                (Subject::Base(base), RunKind::Run, RunVerdict::Verified { .. })
                    if base.is(&self.checkout, outline.base.unwrap_or_default()).await?
                        && VerifiedChange::of(&self.checkout.launcher, &sealed.project().root, &record)
                            .await
                            .is_ok() =>
                {
                    return Ok(Some(record));
                }
                (Subject::Tree(Some(tree)), RunKind::Verify, verdict) if outline.tree == Some(tree) => match verdict {
                    RunVerdict::Verified { .. } if record.status == RunState::Verified => return Ok(Some(record)),
                    // An older pass does not outweigh this.
                    RunVerdict::Failed { .. } => return Ok(None),
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(None)
    }
}

/// What a journal says that its run was about.
struct Outline<'a> {
    id: &'a str,
    kind: RunKind,
    digest: &'a str,
    /// The commit of its worktree.
    base: Option<&'a str>,
    /// Of its last snapshot.
    tree: Option<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(entries: &'a [Entry]) -> Option<Self> {
        let Event::Run(RunEvent::Started { id, kind, .. }) = &entries.first()?.event else { return None };
        let (mut sealed, mut base, mut last_tree) = (None, None, None);
        for entry in entries {
            match &entry.event {
                Event::Run(RunEvent::ContractSealed { digest, .. }) => sealed = sealed.or(Some(digest.as_str())),
                Event::Run(RunEvent::WorkspaceReady { commit, .. }) => base = base.or(Some(commit.as_str())),
                Event::Run(RunEvent::SnapshotTaken { tree, .. }) => last_tree = Some(tree.as_str()),
                _ => {}
            }
        }
        Some(Self { id, kind: *kind, digest: sealed?, base, tree: last_tree })
    }
}
