//! `maintain evolve`: designs again what has gone stale, once that is confirmed, and says what changed.

mod diff;

use std::time::Instant;

use diff::Diff;
use elenchos_base::Code;

use serde_json::json;

use crate::design::{self, Pair, Target};
use crate::graph::{Freshness, Freshnesses, Graph, Kind, Relation, Risk, Trust};
use crate::questions::{Answer, Choice, Question, ask, read_answers};
use crate::stream::{Done, Error, Next, Status, Stop};
use crate::upkeep::find;
use crate::{CommandEnv, Mode};

const PROCEED: Answer = Answer::Chosen(0);

pub struct Options {
    /// `None` for every use-case that has something stale.
    pub reference: Option<String>,
    pub because: Option<String>,
    pub answers: Vec<String>,
}

/// A use-case that might be designed again, and how much of its design is stale.
struct Candidate {
    target: Target,
    stale_nodes: usize,
    stale_pairs: usize,
    state: DesignState,
}

#[derive(PartialEq)]
enum DesignState {
    Fresh,
    Outdated,
    /// The use-case itself has not been reconciled with its source.
    SourceChanged,
    NoDesign,
}

impl Candidate {
    fn of(target: Target, graph: &Graph, freshness: &Freshnesses) -> Self {
        let is_stale = |cid| freshness.get(cid) == Freshness::Stale;
        let pairs = Pair::all(graph, &target.id);
        let parts = graph.linking(&target.id, Relation::ScopedTo).chain(pairs.iter().flat_map(Pair::entries));
        let stale_parts = parts.filter(|it| it.is_live() && is_stale(&it.cid)).count();
        let state = match () {
            () if !target.is_designed(graph) => DesignState::NoDesign,
            () if is_stale(&target.cid) => DesignState::SourceChanged,
            () if stale_parts > 0 || !design::are_up_to_date(graph, &target) => DesignState::Outdated,
            () => DesignState::Fresh,
        };
        let stale_pairs = pairs.iter().filter(|pair| !pair.is_rejected() && !pair.is_fresh(freshness)).count();
        Self { stale_nodes: stale_parts + usize::from(is_stale(&target.cid)), stale_pairs, state, target }
    }

    fn question(&self) -> Question {
        let Target { id, use_case, .. } = &self.target;
        Question {
            id: format!("evolve:{id}"),
            text: format!("Design {id} “{}” again?", use_case.title),
            risk: Risk::Med,
            rationale: format!("Stale tests: {}. What is replaced stays in the store's history.", self.stale_pairs),
            options: vec![
                Choice::new("proceed", "replace what is out of date"),
                Choice::new("decline", "change nothing"),
            ],
            recommended_index: 0,
            allow_free_text: false,
        }
    }

    /// Says why the use-case cannot be evolved, and what to do instead.
    fn obstacle(&self, graph: &Graph) -> Option<(Code, &'static str, &'static str, Option<Next>)> {
        let design = Next::new(["design", "tests", "--use-case", &self.target.id], "design it");
        match self.state {
            DesignState::NoDesign => Some((Code::NoDesign, "no-design", "has never been designed", Some(design))),
            DesignState::SourceChanged => Some((
                Code::SourceChanged,
                "source_changed",
                "has not been reconciled with its source",
                self.target.reconciliation(graph),
            )),
            DesignState::Fresh | DesignState::Outdated => None,
        }
    }
}

pub async fn run(env: &CommandEnv<'_>, options: &Options) -> Result<Done, Stop> {
    if matches!(env.require_mode()?, Mode::Ci | Mode::Override) {
        return Err(Stop::refusal(
            Code::ModeUsage,
            "evolve needs a confirmation",
            "run it on a terminal, or with --mode agent",
        ));
    }
    let (ready, mut next) = candidates(env, options)?;
    let questions: Vec<Question> = ready.iter().map(Candidate::question).collect();
    let answers = confirm(env, options, &questions).await?;
    let mut codes = Vec::new();
    for (Candidate { target, .. }, answer) in ready.iter().zip(answers) {
        if answer == PROCEED {
            let done = redesign(env, &target.id, options.because.as_deref()).await?;
            codes.push(done.exit_code);
            next.extend(done.next.into_iter().filter(|it| !next.contains(it)).collect::<Vec<_>>());
        } else {
            let skipped = json!({ "use_case": target.id, "reason": "declined" });
            env.stream.progress("evolve_skipped", skipped, format!("{}: declined", target.id));
        }
    }
    let done = match codes.iter().find(|code| !matches!(code, 0 | 3)) {
        Some(2) => Done::new(Status::Refused, 2),
        Some(code) => Done::new(Status::Error, *code),
        None if codes.contains(&3) => Done::new(Status::Paused, 3),
        None => Done::complete(),
    };
    Ok(done.then(next))
}

/// Returns the use-cases that can be evolved, and the commands to run for the others.
fn candidates(env: &CommandEnv, options: &Options) -> Result<(Vec<Candidate>, Vec<Next>), Stop> {
    // As a writer, so that a lock or an open rebase refuses it before any question.
    let (store, stream) = (env.writer()?, env.stream);
    let (graph, freshness) = (store.graph(), store.freshness(store.graph())?);
    let all = match &options.reference {
        Some(reference) => vec![named(graph, &freshness, reference, options.because.is_some())?],
        None => {
            let live = graph.live(Kind::Usecase).filter(|it| freshness.get(&it.cid) != Freshness::Orphaned);
            let all = live.filter_map(Target::of).map(|target| Candidate::of(target, graph, &freshness));
            let all: Vec<_> = all.filter(|it| it.stale_nodes > 0 || it.state == DesignState::Outdated).collect();
            let stale_nodes: usize = all.iter().map(|it| it.stale_nodes).sum();
            let text = all.is_empty().then(|| "Nothing is stale.".to_owned());
            stream.relay("evolve_batch", json!({ "stale_nodes": stale_nodes, "use_cases": all.len() }), text);
            all
        }
    };
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    for candidate in all {
        let id = &candidate.target.id;
        if let Some((_, reason, why, remedy)) = candidate.obstacle(graph) {
            let skipped = json!({ "use_case": id, "reason": reason, "next": remedy.as_slice(), "remedy": remedy.as_ref().map(|it| &it.cmd) });
            stream.progress("evolve_skipped", skipped, format!("{id} {why}"));
            next.extend(remedy.filter(|it| !next.contains(it)));
            continue;
        }
        let mut target = json!({ "ref": options.reference, "use_case": id, "pairs": candidate.stale_pairs, "because": options.because });
        target.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        stream.signal("evolve_target", target);
        ready.push(candidate);
    }
    Ok((ready, next))
}

fn named(graph: &Graph, freshness: &Freshnesses, reference: &str, has_reason: bool) -> Result<Candidate, Stop> {
    let target = Target::owning(graph, find(graph, reference)?).ok_or_else(|| {
        Stop::refusal(
            Code::StructuredTargetUnknown,
            format!("`{reference}` is part of no use-case"),
            "name a use-case, or pass --from-stale",
        )
    })?;
    let candidate = Candidate::of(target, graph, freshness);
    let id = &candidate.target.id;
    match candidate.obstacle(graph) {
        _ if candidate.target.trust == Trust::Held => {
            Err(Stop::refusal(Code::UcUnreviewed, format!("{id} is held for a review"), "review it first"))
        }
        Some((code, _, why, next)) => Err(Stop::refusal(code, format!("{id} {why}"), "do that first").then(next)),
        None if candidate.state == DesignState::Fresh && !has_reason => Err(Stop::refusal(
            Code::NothingStale,
            format!("the design of {id} is up to date"),
            "pass --because TEXT to design it again",
        )),
        None => Ok(candidate),
    }
}

/// An answer to each question. A pause stores nothing: the same command with answers goes on.
async fn confirm(env: &CommandEnv<'_>, options: &Options, questions: &[Question]) -> Result<Vec<Answer>, Stop> {
    let mut answers = read_answers(questions, &options.answers)?;
    let mut pending = Vec::new();
    for question in questions.iter().filter(|it| !answers.contains_key(&it.id)).collect::<Vec<_>>() {
        match env.person {
            Some(_) => _ = answers.insert(question.id.clone(), ask(env, question).await.unwrap_or(Answer::Chosen(1))),
            None => pending.push(question.clone()),
        }
    }
    if pending.is_empty() {
        return Ok(questions.iter().filter_map(|it| answers.remove(&it.id)).collect());
    }
    let command = |reply: Option<&str>, why: &str| {
        let mut words =
            vec!["maintain".to_owned(), "evolve".into(), options.reference.clone().unwrap_or("--from-stale".into())];
        words.extend(options.because.iter().flat_map(|it| ["--because".into(), it.clone()]));
        let replies = reply.into_iter().flat_map(|reply| pending.iter().map(move |it| format!("{}={reply}", it.id)));
        words.extend(["--mode".into(), "agent".into()]);
        words.extend(options.answers.iter().cloned().chain(replies).flat_map(|it| ["--answer".into(), it]));
        Next::new(words, why)
    };
    let next = [command(Some("proceed"), "design them all again"), command(Some("decline"), "leave them all")];
    let resume = command(None, "").cmd;
    env.stream.signal("evolve_paused", json!({ "pending_questions": pending, "resume": resume, "next": next }));
    Err(Stop::with(Done::new(Status::Paused, 3).then(next)))
}

/// Returns how the design ended. Its events are stamped `design`, and it has no `done` of its own.
async fn redesign(env: &CommandEnv<'_>, use_case: &str, because: Option<&str>) -> Result<Done, Stop> {
    let (stream, before, began) = (env.stream, env.store()?, Instant::now());
    stream.signal("child_start", json!({ "child": "design", "subject": use_case }));
    let verb = stream.set_verb("design");
    let done = design::redesign(env, use_case, because).await.unwrap_or_else(|Stop { problem, done }| {
        problem.into_iter().for_each(|problem| stream.emit(&Error::from(*problem)));
        done
    });
    stream.set_verb(verb);
    let (ok, dur_s) = (done.exit_code == 0, began.elapsed().as_secs_f64());
    stream.signal("child_end", json!({ "ok": ok, "dur_s": dur_s, "exit_code": done.exit_code }));
    if ok {
        stream.emit(&Diff::between(before.graph(), env.store()?.graph(), use_case));
    }
    Ok(done)
}
