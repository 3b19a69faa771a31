//! A review on a terminal. Each verdict is recorded at once, so leaving loses none.

use serde_json::Map;

use super::Queue;
use super::edit::{headline_field, is_edited_on_disk};
use super::verdict::{Archiving, Resolution, Verdict, settle};
use crate::graph::{Entry, Kind};
use crate::store::Store;
use crate::stream::Stop;
use crate::upkeep::{Row, say};
use crate::{CommandEnv, Person};

const CHOICES: &str = "[a]pprove, [e]dit, [r]eject, [s]kip or [q]uit?";

pub async fn walk(env: &CommandEnv<'_>, store: &Store, queue: Queue) -> Result<(), Stop> {
    let Some(person) = env.person else { return Ok(()) };
    let freshness = store.freshness(store.graph())?;
    let entries = queue.entries(env, store, &freshness);
    if entries.is_empty() {
        say(env, "Nothing waits in this queue.");
    }
    for (index, entry) in entries.iter().enumerate() {
        let mut card = Row::of(entry, store.graph(), &freshness).card();
        if is_edited_on_disk(&env.project.root, &entry.node) {
            card += "\n  Its file has changed; `edit` adopts it as it is now.";
        }
        let mut prompt = format!("\n{} of {}\n{card}", index + 1, entries.len());
        loop {
            let Some(verdict) = ask(person, entry, &prompt).await else { return Ok(()) };
            match settle(env, &mut env.writer()?, &[verdict], Archiving::Allowed, None) {
                Ok(()) => break,
                Err(Stop { problem: Some(problem), done }) if done.exit_code == 2 => prompt = problem.message,
                Err(stop) => return Err(stop),
            }
        }
    }
    Ok(())
}

/// `None` if the person leaves. An empty line decides nothing.
async fn ask(person: &dyn Person, entry: &Entry, card: &str) -> Option<Verdict> {
    let verdict = |resolution| Verdict::new(entry.cid.as_str(), resolution);
    let mut prompt = format!("{card}\n{CHOICES}");
    loop {
        return Some(match &*person.reply(&prompt).await?.trim().to_lowercase() {
            "a" | "approve" => verdict(Resolution::Approved),
            "s" | "skip" => verdict(Resolution::Skipped),
            "r" | "reject" => {
                let reason = Some(person.reply("Why?").await?).filter(|reason| !reason.trim().is_empty());
                Verdict { reason, ..verdict(Resolution::Rejected) }
            }
            "e" | "edit" if entry.node.kind() == Kind::Test => verdict(Resolution::Edited),
            "e" | "edit" => {
                let field = headline_field(entry.node.kind());
                let text = person.reply(&format!("Its new {field}:")).await?;
                let edit = Some(Map::from_iter([(field.into(), text.trim().into())]));
                Verdict { edit, ..verdict(Resolution::Edited) }
            }
            "q" | "quit" => return None,
            _ => {
                prompt = CHOICES.into();
                continue;
            }
        });
    }
}
