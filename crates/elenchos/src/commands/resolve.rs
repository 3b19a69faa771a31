//! `elenchos resolve`: pins readings for the clauses that the grammar cannot read.

use std::path::PathBuf;

use elenchos_authoring::Resolution;
use elenchos_base::paths::write_atomically;
use elenchos_base::{Code, Problem};
use elenchos_contract::{Lock, TestFile};
use elenchos_evidence::{interrupted, storage_problem};
use elenchos_report::style::{plain, short_path};
use elenchos_report::{pin_text, problem_json, problem_text};
use serde_json::json;

use crate::context::Context;
use crate::drafting::DraftingArgs;
use crate::exit::Exit;
use crate::variables::VariableArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The test file
    test: PathBuf,
    /// Save the wording without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    drafting: DraftingArgs,
    #[command(flatten)]
    variables: VariableArgs,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let project = args.drafting.project(context).await?;
    let options = args.variables.load(context, &context.cwd)?;
    let path = context.path(&args.test);
    let test = TestFile::load(short_path(&path, &context.cwd), &options).map_err(Problem::first_of)?;
    let old = Lock::load(&path)?.map(|(lock, _)| lock).unwrap_or_default();
    let mut resolution = Resolution::default();
    if test.steps.iter().flat_map(|step| &step.clauses).any(|clause| clause.problem().is_some()) {
        if !args.yes && !context.can_ask() {
            return Err(Problem::new(
                Code::NotConfirmed,
                "readings need your confirmation, and there is no terminal",
                "pass --yes",
            ));
        }
        let walk = args.drafting.authoring(context, &project, &options, async |it| it.resolve(&test).await);
        resolution = context.cancel.run_until_cancelled(walk).await.unwrap_or_else(|| Err(interrupted()))?;
    }

    let mut declined = 0;
    for (place, pin, outcome) in std::mem::take(&mut resolution.proposed) {
        context.console.progress(&format!("\n{}", pin_text(&place, &pin, &outcome, &context.cwd)));
        if args.yes || context.confirm("Pin this reading?").await? {
            resolution.proposed.push((place, pin, outcome));
        } else {
            declined += 1;
        }
    }
    let (lock, lock_path) = (resolution.lock(&test, &old), Lock::path_for(&test.path));
    if lock != old {
        write_atomically(&Lock::path_for(&path), lock.to_string())
            .map_err(|error| storage_problem(&lock_path, error))?;
    }

    let is_whole = resolution.unresolved.is_empty() && resolution.problem.is_none() && declined == 0;
    let pinned = resolution.proposed.iter().map(|(place, pin, outcome)| {
        let readings: Vec<String> = pin.sentences().iter().map(ToString::to_string).collect();
        json!({ "place": place, "clause": pin.clause(), "readings": readings, "holdsNow": outcome.is_held() })
    });
    let unresolved =
        resolution.unresolved.iter().map(|it| json!({ "place": it.place, "clause": it.clause, "reason": it.why }));
    let mut document = resolution.problem.as_ref().map_or_else(|| json!({}), problem_json);
    document["status"] = json!(if is_whole { "COMPLETED" } else { "FAILED" });
    document["lockFile"] = json!(lock_path.exists().then_some(&lock_path));
    document["pinned"] = pinned.collect();
    document["unresolved"] = unresolved.collect();
    context.console.result(&document, || text(&resolution, &lock_path, declined, context));
    Ok(if is_whole { Exit::Success } else { Exit::NoResult })
}

fn text(resolution: &Resolution, lock_path: &std::path::Path, declined: usize, context: &Context) -> String {
    let unresolved = resolution.unresolved.iter().map(|it| {
        let message = format!("no reading for `{}`: {}", it.clause, it.why);
        Problem::new(Code::ClauseUnread, message, "reword the clause, or write its entry in the lock file")
            .at(it.place.clone())
    });
    let mut lines: Vec<String> =
        unresolved.chain(resolution.problem.clone()).map(|it| problem_text(&it, &context.cwd)).collect();
    lines.push(match resolution.proposed.len() {
        0 if lines.is_empty() && declined == 0 => "Every clause has a reading.".to_owned(),
        0 => "Nothing was pinned.".to_owned(),
        count => plain(format!("Pinned {count} in {}. Commit it with the test.", lock_path.display())),
    });
    lines.join("\n")
}
