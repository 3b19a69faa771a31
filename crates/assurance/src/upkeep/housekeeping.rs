//! `context retire`, `revert`, `rebuild` and `name`. None of them removes a record.

use elenchos_base::Code;
use serde::Serialize;

use super::find;
use crate::CommandEnv;
use crate::graph::{Draft, Freshness, Graph, Kind, Op};
use crate::store::{Store, Writer};
use crate::stream::{Done, Event, Next, Status, Stop};

const LONGEST_SLUG: usize = 64;

#[derive(Serialize)]
struct Housekeeping {
    action: &'static str,
    /// The record that was appended, if one was needed.
    seq: Option<u64>,
    message: String,
    /// The nodes that have lost their support by it.
    orphaned: Vec<String>,
}

impl Event for Housekeeping {
    const TYPE: &'static str = "housekeeping";
    const IS_RESULT: bool = true;

    fn text(&self) -> Option<String> {
        let record = self.seq.map(|seq| format!(" (record {seq})")).unwrap_or_default();
        Some(format!("{}{record}.{}", self.message, orphans_text("Now orphaned", &self.orphaned)))
    }
}

fn orphans_text(label: &str, ids: &[String]) -> String {
    if ids.is_empty() { String::new() } else { format!(" {label}: {}.", ids.join(", ")) }
}

/// A draft, and what is said of it before and after.
struct Change<'a> {
    action: &'static str,
    draft: Draft,
    /// `None` if the user has agreed already.
    question: Option<String>,
    note: &'a str,
    message: String,
}

impl Change<'_> {
    async fn commit(self, env: &CommandEnv<'_>, mut writer: Writer) -> Result<Done, Stop> {
        let Self { action, draft, question, note, message } = self;
        let (before, after) = (writer.freshness(writer.graph())?, writer.freshness(draft.graph())?);
        let orphaned: Vec<String> = (draft.graph().entries().iter())
            .filter(|it| it.is_live() && it.node.kind() != Kind::Source)
            .filter(|it| after.get(&it.cid) == Freshness::Orphaned && before.get(&it.cid) != Freshness::Orphaned)
            .map(|it| it.id.clone())
            .collect();
        if let Some(question) = question.filter(|_| !draft.ops().is_empty()) {
            if env.person.is_none() {
                let message = format!("`context {action}` asks first, and there is no terminal");
                return Err(Stop::refusal(Code::TtyRequired, message, "pass --yes"));
            }
            if !env.confirm(&format!("{question}{}", orphans_text("This orphans", &orphaned))).await {
                super::say(env, "Nothing was changed.");
                return Ok(Done::new(Status::Aborted, 2));
            }
        }
        let seq = writer.commit(draft, action, note)?;
        env.stream.emit(&Housekeeping { action, seq, message, orphaned });
        Ok(Done::complete())
    }
}

pub async fn retire(env: &CommandEnv<'_>, source_id: &str, reason: Option<&str>, yes: bool) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let source = writer.graph().resolve(source_id).filter(|it| it.node.kind() == Kind::Source).ok_or_else(|| {
        let hint = "`elenchos context list --type source` shows the sources";
        Stop::refusal(Code::SourceMissing, format!("there is no source `{source_id}`"), hint)
    })?;
    let (id, mut draft) = (source.id.clone(), writer.draft());
    if !writer.graph().is_retired(&id) {
        draft.push(Op::Retire { source_id: id.clone(), retired: true })?;
    }
    let (question, message) = ((!yes).then(|| format!("Retire {id}?")), format!("{id} is retired"));
    Change { action: "retire", draft, question, note: reason.unwrap_or_default(), message }.commit(env, writer).await
}

pub async fn revert(env: &CommandEnv<'_>, seq: u64, reason: Option<&str>, yes: bool) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let hint = "`elenchos context explain REF` shows the records of a node";
    if !(1..=writer.head().seq).contains(&seq) {
        return Err(Stop::refusal(
            Code::Usage,
            format!("there is no record {seq}; the last is {}", writer.head().seq),
            hint,
        ));
    }
    let conflict = |why: String| {
        let message = format!("record {seq} cannot be reverted: {why}");
        Stop::refusal(Code::StaleBasis, message, format!("revert the later record first; {hint}"))
    };
    let mut then = Graph::default();
    for earlier in 1..seq {
        writer.link(earlier)?.record.ops.iter().try_for_each(|op| then.apply(earlier, op)).map_err(conflict)?;
    }
    let (record, mut inverses) = (writer.link(seq)?.record, Vec::new());
    for op in &record.ops {
        inverses.extend(then.inverse(op));
        then.apply(seq, op).map_err(conflict)?;
    }
    // An inverse tells the state that it would restore, so where two differ a later record has set that state.
    if record.ops.iter().any(|op| then.inverse(op) != writer.graph().inverse(op)) {
        return Err(conflict("a later record has changed the same thing".into()));
    }
    let mut draft = writer.draft();
    for op in inverses.into_iter().rev() {
        draft.push(op).map_err(|stop| conflict(stop.problem.map(|it| it.message).unwrap_or_default()))?;
    }
    let note = format!("reverts record {seq}{}", reason.map(|reason| format!(": {reason}")).unwrap_or_default());
    let question = (!yes).then(|| format!("Revert record {seq}, a `{}` of {:.0}?", record.verb, record.at));
    let message = format!("Record {seq} is reverted");
    Change { action: "revert", draft, question, note: &note, message }.commit(env, writer).await
}

pub fn rebuild(env: &CommandEnv) -> Result<Done, Stop> {
    let writer = Store::unread(&env.project.root)?.into_writer(env.stream)?;
    let last = writer.head().seq;
    if let Some((head, _)) = writer.cached().filter(|(head, _)| head.seq > last) {
        env.stream.warn(format!("the old cache went up to record {}, and the records end at {last}", head.seq));
    }
    writer.save_cache()?;
    let message = format!("The cache is rebuilt, up to record {last}");
    env.stream.emit(&Housekeeping { action: "rebuild", seq: None, message, orphaned: Vec::new() });
    Ok(Done::complete().then([Next::new(["context", "fsck"], "check the snapshots and quotes too")]))
}

pub async fn name(env: &CommandEnv<'_>, reference: &str, slug: &str) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let entry = find(writer.graph(), reference)?;
    if slug.is_empty() || slug_from(slug) != slug || is_like_an_id(slug) {
        let hint = "use up to 64 small letters, digits and single dashes, and nothing like an id such as uc-1";
        return Err(Stop::refusal(Code::Usage, format!("`{slug}` cannot be a name"), hint));
    }
    if let Some(owner) = writer.graph().resolve(slug).filter(|owner| owner.id != entry.id) {
        return Err(Stop::refusal(Code::Usage, format!("`{slug}` is the name of {}", owner.id), "choose another"));
    }
    let mut draft = writer.draft();
    if writer.graph().slug_of(&entry.id) != Some(slug) {
        draft.push(Op::Name { cid: entry.cid.clone(), slug: Some(slug.into()) })?;
    }
    let message = format!("{} is named {slug}", entry.id);
    Change { action: "name", draft, question: None, note: "", message }.commit(env, writer).await
}

/// Names each live use-case, scenario and test that has no name, from its title.
pub async fn backfill_names(env: &CommandEnv<'_>, yes: bool) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let (graph, mut draft) = (writer.graph(), writer.draft());
    let titled = [Kind::Usecase, Kind::Scenario, Kind::Test].into_iter().flat_map(|kind| graph.live(kind));
    for entry in titled.filter(|entry| graph.slug_of(&entry.id).is_none()) {
        let stem = slug_from(entry.node.title());
        let is_free = |slug: &String| !stem.is_empty() && !is_like_an_id(slug) && draft.graph().resolve(slug).is_none();
        if let Some(slug) = [stem.clone(), format!("{stem}-{}", entry.id)].into_iter().find(is_free) {
            draft.push(Op::Name { cid: entry.cid.clone(), slug: Some(slug) })?;
        }
    }
    let count = draft.ops().len();
    let (question, message) = ((!yes).then(|| format!("Name {count} nodes?")), format!("Nodes named: {count}"));
    Change { action: "name", draft, question, note: "from titles", message }.commit(env, writer).await
}

fn slug_from(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(LONGEST_SLUG).collect::<String>().trim_end_matches('-').to_owned()
}

/// Whether a name looks like an id, which another clone might give to another node.
fn is_like_an_id(slug: &str) -> bool {
    let kinds = [Kind::Usecase, Kind::Ac, Kind::Scenario, Kind::Test, Kind::Gap];
    slug.split_once('-')
        .is_some_and(|(prefix, number)| kinds.iter().any(|it| it.prefix() == prefix) && number.parse::<u64>().is_ok())
}
