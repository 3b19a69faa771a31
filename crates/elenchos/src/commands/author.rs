//! `elenchos author`: writes a task's test.

use std::path::PathBuf;

use elenchos_authoring::{Authored, TestOrder, WrittenTest, named_test, output_path};
use elenchos_base::Problem;
use elenchos_contract::Task;
use elenchos_evidence::interrupted;
use elenchos_project::Project;
use elenchos_report::style::{plain, short_path};
use elenchos_report::{problem_json, trial_text};
use serde_json::json;

use crate::context::Context;
use crate::drafting::DraftingArgs;
use crate::exit::Exit;
use crate::variables::VariableArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The task's JSON file
    task: PathBuf,
    /// Where to write the test [default: the task's testFile, else <task>_test.md beside it]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a test that is there already
    #[arg(long)]
    force: bool,
    /// An answer to the model's question, or what to change in the test
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    refine: Option<String>,
    /// The earlier request that --refine is about
    #[arg(long, value_name = "ID", requires = "refine")]
    request_id: Option<String>,
    #[command(flatten)]
    drafting: DraftingArgs,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let result = context.cancel.run_until_cancelled(author(&args, context)).await.unwrap_or_else(|| Err(interrupted()));
    match result {
        Err(problem) if context.console.is_json() => {
            let is_cancelled = context.cancel.is_cancelled();
            let status = if is_cancelled { "CANCELLED" } else { "FAILED" };
            context.console.result(&json!({ "status": status, "error": problem_json(&problem)["error"] }), String::new);
            Ok(if is_cancelled { Exit::Interrupted } else { Exit::NoResult })
        }
        result => result,
    }
}

async fn author(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let task = Task::load(&context.path(&args.task))?;
    let project = args.drafting.project(context).await?;
    let options = VariableArgs::default().load(context, &project.root)?;
    let given = args.output.as_ref().map(|path| context.start_folder().join(path).components().collect());
    let output = output_path(&project, &task, given, args.force)?;
    let order =
        TestOrder { task: &task, output: &output, remark: args.refine.as_deref(), request: args.request_id.as_deref() };
    match args.drafting.authoring(context, &project, &options, async |it| it.write(order).await).await? {
        Authored::Question { question, request } => {
            let document =
                json!({ "status": "CLARIFICATION", "taskId": task.id, "requestId": request, "question": question });
            let next = format!("elenchos author {} --request-id {request} --refine \"…\"", args.task.display());
            context.console.result(&document, || plain(format!("{question}\n\nAnswer with: {next}")));
            Ok(Exit::NoResult)
        }
        Authored::Test(written) => {
            report(context, &project, order, &written);
            Ok(Exit::Success)
        }
    }
}

fn report(context: &Context, project: &Project, TestOrder { task, output, .. }: TestOrder, written: &WrittenTest) {
    let WrittenTest { author, request, trial } = written;
    let document = json!({
        "status": "COMPLETED",
        "taskId": task.id,
        "testFile": output,
        "author": author,
        "requestId": request,
        "criteria": trial.as_deref().unwrap_or_default(),
        "notRun": trial.as_ref().err(),
    });
    context.console.result(&document, || {
        let mut lines = vec![plain(format!("Wrote {}", short_path(output, &context.cwd).display()))];
        lines.push(trial.as_ref().map_or_else(|why| plain(format!("It was not run: {why}")), |it| trial_text(it)));
        if named_test(project, task).as_deref() != Some(output) {
            let path = short_path(output, &project.root).display();
            lines.push(plain(format!("To use it, add to the task: \"verification\": {{\"testFile\": \"{path}\"}}")));
        }
        lines.push("Read it and commit it: it is what the work will be judged by.".to_owned());
        lines.join("\n")
    });
}
