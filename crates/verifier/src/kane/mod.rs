//! Kane as a verifier: which tests go to it, and whether it can take them.

mod author;
mod report;
mod status;
mod steps;
mod test_run;

use std::path::Path;

pub use author::KaneAuthor;
use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{Step, TestFile, TestTarget};
use elenchos_evidence::TestPlan;
use elenchos_host::Launcher;
use elenchos_kane::Kane;
use elenchos_project::{Project, VerifierKind};
pub use status::KaneStatus;

use crate::Needs;
use crate::plan::all_sentences;

pub(crate) struct KaneVerifier {
    kane: Kane,
    /// Otherwise it takes only those that the built-in verifier cannot read.
    takes_every_test: bool,
}

/// Kane as the project's settings name it, to be run in `folder`.
pub fn find_kane(launcher: &Launcher, project: &Project, folder: &Path) -> Result<Kane, Problem> {
    let settings = &project.settings.verification;
    // A relative path in the settings starts at the project's root, wherever Kane runs.
    let in_project = settings.command.as_ref().map(|path| project.root.join(path)).filter(|path| path.is_file());
    let command = in_project.as_deref().and_then(Path::to_str).or(settings.command.as_deref());
    Kane::find(launcher, command, folder, &settings.env)
}

impl KaneVerifier {
    /// `None` when the built-in verifier is to judge all of `tests`.
    pub fn choose<'a>(
        launcher: &Launcher,
        project: &Project,
        folder: &Path,
        tests: impl IntoIterator<Item = &'a TestFile>,
    ) -> Result<Option<Self>, Problem> {
        let settings = &project.settings.verification;
        let find = || find_kane(launcher, project, folder);
        let kane = match settings.verifier {
            VerifierKind::Kane if settings.setup_test.is_some() => {
                let hint = "use `@import` for the steps of `verification.setupTest`, or the built-in verifier";
                return Err(Problem::new(Code::NeedsBuiltin, "Kane cannot take over from a set-up test", hint));
            }
            VerifierKind::Kane => Some(find()?),
            VerifierKind::Auto if settings.setup_test.is_none() && tests.into_iter().any(is_for_kane) => find().ok(),
            VerifierKind::Auto | VerifierKind::Builtin => None,
        };
        Ok(kane.map(|kane| Self { kane, takes_every_test: settings.verifier == VerifierKind::Kane }))
    }

    pub async fn require_ready(&self) -> Result<(), Problem> {
        self.kane.readiness().await.obstacle().map_or(Ok(()), Err)
    }

    pub fn takes(&self, test: &TestFile) -> bool {
        self.takes_every_test || is_for_kane(test)
    }

    /// What the record calls the verifier of these tests.
    pub fn name_for<'a>(&self, mut tests: impl Iterator<Item = &'a TestFile>) -> &'static str {
        if tests.all(|test| self.takes(test)) { "kane" } else { "builtin+kane" }
    }

    /// All that is wrong with a test that Kane takes. `problems` are those that the built-in verifier would have.
    pub fn obstacles(test: &TestFile, mut problems: Vec<Problem>) -> Vec<Problem> {
        // Kane reads the clauses, and a clause that we cannot read may store a variable or lead to the start page.
        let for_kane =
            [Code::ClauseUnread, Code::NeedsKane, Code::VariableUndefined, Code::NoUrl, Code::NothingChecked];
        problems.retain(|problem| !for_kane.contains(&problem.code));
        problems.extend(beyond_kane(test));
        if problems.is_empty() && Self::checking_steps(test).is_empty() {
            let (message, hint) = ("the test checks nothing, so it cannot pass", "add a step that verifies something");
            problems.push(Problem::new(Code::NothingChecked, message, hint).at(Place::file(&test.path)));
        }
        problems
    }

    pub fn needs(test: &TestFile) -> Needs {
        let is_web = !is_mobile(test);
        Needs { application: is_web, address: is_web, ..Needs::default() }
    }

    /// A clause that we cannot read may well be a check. A step of plain actions still proves nothing.
    pub fn checking_steps(test: &TestFile) -> Vec<&Step> {
        let unread = test.steps.iter().filter(|step| !step.optional && steps::has_unread_clause(step));
        test.checking_steps().into_iter().chain(unread).collect()
    }

    /// The built-in verifier's plan, with steps as Kane reports them.
    pub fn plan(plan: TestPlan, test: &TestFile) -> TestPlan {
        steps::plan(plan, test, &Self::checking_steps(test))
    }
}

fn is_mobile(test: &TestFile) -> bool {
    matches!(test.settings.target, TestTarget::Mobile(_))
}

/// What `auto` sends to Kane.
fn is_for_kane(test: &TestFile) -> bool {
    (is_mobile(test) || test.steps.iter().any(steps::has_unread_clause)) && beyond_kane(test).is_none()
}

/// Kane sees only the page, so its model could do no more than guess at a file, a log or a command.
fn beyond_kane(test: &TestFile) -> Option<Problem> {
    if test.settings.target == TestTarget::Desktop {
        let hint = "set `verification.verifier` to \"builtin\"";
        return Some(Problem::new(Code::NeedsBuiltin, "Kane cannot drive a desktop program", hint));
    }
    let (step, sentence) = all_sentences(test).find(|(_, sentence)| Needs::of_sentence(sentence).solitude)?;
    let hint = "set `verification.verifier` to \"builtin\", or take the sentence out";
    Some(Problem::new(Code::NeedsBuiltin, format!("Kane cannot carry out `{sentence}`"), hint).at(step.place.clone()))
}
