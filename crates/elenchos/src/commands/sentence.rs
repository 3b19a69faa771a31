//! `elenchos run "A sentence"`: has the test drafted and confirmed, so that the run can take it for its task.

use std::path::{Path, PathBuf};

use elenchos_authoring::{new_test_path, save_test};
use elenchos_base::{Code, Problem};
use elenchos_evidence::interrupted;
use elenchos_project::Project;
use elenchos_report::style::{STRONG, paint, plain, short_path};

use crate::context::Context;
use crate::drafting::DraftingArgs;
use crate::variables::VariableArgs;

/// A mistyped path must not be taken for one, and cost a model's time.
pub fn is_sentence(argument: &Path, context: &Context) -> bool {
    let is_of_a_file =
        argument.extension().is_some_and(|it| ["json", "md"].iter().any(|known| it.eq_ignore_ascii_case(known)));
    let has_words = |text: &str| text.trim().contains(char::is_whitespace) || (!text.is_ascii() && !text.contains('/'));
    argument.to_str().is_some_and(has_words) && !is_of_a_file && !context.path(argument).exists()
}

/// Fails now if nobody could confirm the test later.
pub fn require_someone_to_ask(is_confirmed: bool, context: &Context) -> Result<(), Problem> {
    if is_confirmed || context.can_ask() {
        return Ok(());
    }
    Err(Problem::new(
        Code::NotConfirmed,
        "the drafted test needs your confirmation, and there is no terminal",
        "pass --yes",
    ))
}

/// Returns where the test was saved.
pub async fn write_test(
    sentence: &str,
    project: &Project,
    is_confirmed: bool,
    context: &Context,
) -> Result<PathBuf, Problem> {
    let (path, variables) = (new_test_path(project, sentence), VariableArgs::default().load(context, &project.root)?);
    let drafting = DraftingArgs::default();
    let draft = drafting.authoring(context, project, &variables, async |it| it.draft_for(sentence, &path).await);
    let text = context.cancel.run_until_cancelled(draft).await.unwrap_or_else(|| Err(interrupted()))?;
    let name = plain(short_path(&path, &context.cwd).display());
    let lines: String = text.lines().map(|line| format!("  {}\n", plain(line))).collect();
    context.console.progress(&format!("\n{}\n\n{lines}", paint(STRONG, &name)));
    if !is_confirmed && !context.confirm("The work will be judged by this test. Go on?").await? {
        let hint = "say more in the sentence, or write the test yourself and give its file to `elenchos run`";
        return Err(Problem::new(Code::NotConfirmed, "the test was not accepted, so nothing was saved", hint));
    }
    save_test(&path, &text).map(|()| path)
}
