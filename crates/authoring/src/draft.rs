//! A test that has been written for a task, and found fit to be saved.

use std::fs;
use std::path::Path;

use elenchos_base::paths::{Canonical, write_atomically};
use elenchos_base::text::single_spaced;
use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_contract::{Contract, LoadOptions, Task, TestFile};
use elenchos_evidence::storage_problem;
use elenchos_host::scratch::Scratch;

use crate::surroundings::Surroundings;
use crate::{Dialogue, Request, answer, prompt};

/// A test in which every clause has a reading and every criterion a check.
#[derive(Debug)]
pub struct Draft {
    pub text: String,
    pub test: TestFile,
}

/// Where a draft is going to be saved, which decides what it can import and which phrases it has.
pub struct DraftPlace<'a> {
    pub path: &'a Path,
    pub options: LoadOptions,
}

pub enum Drafted {
    Test(Box<Draft>),
    /// The model needs an answer first.
    Question(String),
}

impl Draft {
    /// Checks a test's text against its task. The error lists all that is wrong, a line each.
    pub fn check(text: &str, task: &Task, place: &DraftPlace) -> Result<Self, String> {
        let text = format!("{}\n", text.trim());
        let test = TestFile::of_draft(place.path, &text, &place.options).map_err(|problems| listed(&problems))?;
        let obstacles = test.obstacles();
        if !obstacles.is_empty() {
            return Err(listed(&obstacles));
        }
        let contract = Contract { task: task.clone(), test, hidden: Vec::new(), sources: Vec::new() };
        let lacks = |id: &String| format!("no required step both names {id} in its heading and has a Verify sentence");
        let uncovered: Vec<String> = contract.uncovered().iter().map(|criterion| lacks(&criterion.id)).collect();
        if uncovered.is_empty() { Ok(Self { text, test: contract.test }) } else { Err(uncovered.join("\n")) }
    }

    /// A step for each criterion, if all of them are written as step sentences already.
    pub fn from_criteria(task: &Task, place: &DraftPlace) -> Option<Self> {
        let steps = task
            .acceptance_criteria
            .iter()
            .map(|it| format!("\n## {}\n{}\n", single_spaced(&it.id), it.description.trim()));
        let draft =
            Self::check(&format!("# {}\n{}", single_spaced(&task.title), steps.collect::<String>()), task, place)
                .ok()?;
        // A criterion that says "Do not …" would be a note, and so would go untested.
        let mut clauses = draft.test.steps.iter().flat_map(|step| &step.clauses);
        let is_whole = clauses.all(|clause| !clause.sentences().is_empty());
        is_whole.then_some(draft)
    }

    /// A test that is its own task has the user's words for its title.
    fn titled(self, task: &Task, place: &DraftPlace) -> Self {
        let is_title = |line: &str| line.starts_with("# ") && self.test.title.is_some();
        let body =
            self.text.split_once('\n').filter(|(first, _)| is_title(first)).map_or(&*self.text, |(_, rest)| rest);
        let titled = Self::check(&format!("# {}\n\n{}", task.title, body.trim_start()), task, place).ok();
        // Above frontmatter, or among steps that are `#` headings themselves, a title would change the test.
        let is_same = |other: &Self| other.test.settings == self.test.settings && other.test.title.is_some();
        titled.filter(is_same).unwrap_or(self)
    }

    /// Commands that the draft would run, and that the user did not write in the task.
    pub fn unasked_commands(&self, task: &Task) -> Vec<&str> {
        let brief = task.brief();
        let sentences = self.test.steps.iter().flat_map(|step| &step.clauses).flat_map(|clause| clause.sentences());
        let commands = sentences.filter_map(|sentence| match sentence {
            Sentence::Action(Action::Run(run)) => Some(run.command.as_str()),
            _ => None,
        });
        commands.filter(|command| !brief.contains(command)).collect()
    }
}

/// Reads a test that is in no file yet, and so may import nothing.
pub fn read_alone(text: &str, options: &LoadOptions) -> Result<TestFile, String> {
    let folder = Scratch::new().map_err(|error| error.to_string())?;
    let options = LoadOptions { within: folder.path().canonical().ok(), ..options.clone() };
    TestFile::of_draft(&folder.path().join("draft_test.md"), text, &options).map_err(|problems| listed(&problems))
}

/// Writes a test, making its folder if need be.
pub fn save_test(path: &Path, text: &str) -> Result<(), Problem> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| write_atomically(path, text)).map_err(|error| storage_problem(path, error))
}

fn listed(problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        let place = problem.place.as_ref().filter(|place| place.line > 0).map(|place| format!("line {}: ", place.line));
        format!("{}{} ({})", place.unwrap_or_default(), problem.message, problem.hint)
    };
    problems.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `objections` finds what only the verifier knows to be wrong, such as an address that is not allowed.
pub async fn draft_with_model(
    dialogue: Dialogue<'_>,
    task: &Task,
    surroundings: &Surroundings,
    request: &Request,
    place: &DraftPlace<'_>,
    objections: impl Fn(&TestFile) -> Vec<Problem>,
) -> Result<Drafted, Problem> {
    let accept = async |answer: &str| match answer::marked(answer, prompt::QUESTION) {
        Some(question) if !question.is_empty() => Ok(Drafted::Question(question.to_owned())),
        _ => {
            let draft = Draft::check(answer, task, place)?;
            let draft = if task.acceptance_criteria.is_empty() { draft.titled(task, place) } else { draft };
            let problems = objections(&draft.test);
            if problems.is_empty() { Ok(Drafted::Test(Box::new(draft))) } else { Err(listed(&problems)) }
        }
    };
    dialogue.settle(&prompt::for_test(task, surroundings, request), accept).await?.map_err(|why| {
        let hint = "make the criteria more concrete, guide the model with --refine, or write the test by hand";
        Problem::new(
            Code::DraftRefused,
            format!("no draft could be accepted, so nothing was saved. The last one:\n{why}"),
            hint,
        )
    })
}
