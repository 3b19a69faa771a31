//! Writes a task's test: from its criteria, by a model, or by Kane. Then tries it once.

use std::path::{Path, PathBuf};

use elenchos_agents::Model;
use elenchos_base::paths::relative_within;
use elenchos_base::text::single_spaced;
use elenchos_base::{Code, Place, Problem, text};
use elenchos_contract::{LoadOptions, TEST_SUFFIX, Task, TestFile, find_tests, is_test};
use elenchos_evidence::{CriterionVerdict, Redactor};
use elenchos_project::Project;
use elenchos_verifier::{KaneAuthor, KaneDraft, Suite, TestInput, redactor_for};

use crate::draft::{Draft, DraftPlace, Drafted, draft_with_model, save_test};
use crate::request::{Request, RequestStore};
use crate::{Authoring, Dialogue, configured_model};

const WORDS_IN_A_NAME: usize = 6;
/// In characters.
const LONGEST_NAME: usize = 50;

/// What the user asks for.
#[derive(Clone, Copy)]
pub struct TestOrder<'a> {
    pub task: &'a Task,
    pub output: &'a Path,
    /// An answer to the model's question, or what to change in the test.
    pub remark: Option<&'a str>,
    /// The earlier request that the remark is about.
    pub request: Option<&'a str>,
}

pub enum Authored {
    Test(WrittenTest),
    Question { question: String, request: String },
}

pub struct WrittenTest {
    pub author: String,
    pub request: Option<String>,
    /// How the criteria fared in one run of the test, or why it was not run.
    pub trial: Result<Vec<CriterionVerdict>, String>,
}

/// The test that the task or the settings name.
pub fn named_test(project: &Project, task: &Task) -> Option<PathBuf> {
    let name = task.test_file().or_else(|| project.settings.verification.test_file.clone())?;
    Some(project.root.join(name).components().collect())
}

/// Where the task's test is to be written: at `given`, else where it is named, else beside the task.
pub fn output_path(project: &Project, task: &Task, given: Option<PathBuf>, force: bool) -> Result<PathBuf, Problem> {
    let beside_task =
        || task.source.with_file_name(format!("{}_test.md", task.source.file_stem().unwrap_or_default().display()));
    let path = given.or_else(|| named_test(project, task)).unwrap_or_else(beside_task);
    let (code, message, hint) = if !is_test(&path) {
        (Code::NotATest, "a test's name must end in _test.md", "change --output")
    } else if relative_within(project.git_root.as_ref().unwrap_or(&project.root), &path).is_none() {
        (Code::OutsideRepository, "the test would be outside the repository", "change --output")
    } else if path.exists() && !force {
        (Code::TestExists, "the test exists already", "pass --force to replace it, or name another with --output")
    } else {
        return Ok(path);
    };
    Err(Problem::new(code, message, hint).at(Place::file(&path)))
}

/// A free name for the test of a sentence, beside the project's other tests.
pub fn new_test_path(project: &Project, sentence: &str) -> PathBuf {
    let (root, hidden) = (&project.root, &project.settings.verification.hidden_tests);
    let is_usual = |test: &PathBuf| {
        let is_designed = test.components().any(|part| part.as_os_str() == elenchos_contract::DESIGN_FOLDER);
        !is_designed && !hidden.iter().any(|it| test.starts_with(root.join(it)))
    };
    let tests = find_tests(std::slice::from_ref(root)).unwrap_or_default().into_iter().filter(is_usual);
    let folder = tests.min_by_key(|test| test.components().count()).and_then(|it| Some(it.parent()?.to_owned()));
    let words = sentence.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).take(WORDS_IN_A_NAME);
    let name: String = Vec::from_iter(words).join("-").to_lowercase().chars().take(LONGEST_NAME).collect();
    let (folder, name) = (folder.unwrap_or_else(|| root.clone()), if name.is_empty() { "task" } else { &name });
    let numbered = |number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") };
    let paths = (1..).map(|number| folder.join(numbered(number) + TEST_SUFFIX));
    paths.into_iter().find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

impl Authoring<'_> {
    pub async fn write(self, order: TestOrder<'_>) -> Result<Authored, Problem> {
        let may_be_plain = order.remark.is_none() && !KaneAuthor::is_demanded(self.project);
        if let Some(draft) = Draft::from_criteria(order.task, &self.place(order.output)).filter(|_| may_be_plain) {
            return self.save_and_try(order, &draft, "criteria", None).await;
        }
        let Some(kane) = KaneAuthor::choose(self.launcher, self.project)? else {
            return self.write_with_model(order).await;
        };
        (self.progress)("asking Kane for a test");
        match kane.ask(order.task, order.remark, order.request).await? {
            KaneDraft::Question { question, request } => Ok(Authored::Question { question, request }),
            KaneDraft::Test { text, request } => {
                (self.warn)("Kane's draft is unchecked: run `elenchos doctor` on the task");
                save_test(order.output, &text)?;
                let trial = Err("that would spend credits; `elenchos verify` runs it".into());
                Ok(Authored::Test(WrittenTest { author: "kane".into(), request: Some(request), trial }))
            }
        }
    }

    /// The text of a test for a task that is only a sentence. Nothing is saved.
    pub async fn draft_for(self, sentence: &str, output: &Path) -> Result<String, Problem> {
        let task = Task { title: single_spaced(sentence), ..Task::default() };
        let model = configured_model(self.launcher, self.project)?;
        match self.draft(&*model, &task, output, &Request::new(""), &self.redactor()).await? {
            Drafted::Test(draft) => Ok(draft.text),
            Drafted::Question(question) => {
                let message = format!("{} needs to know more: {question}", model.name());
                Err(Problem::new(Code::DraftRefused, message, "run it again, with the answer in the sentence"))
            }
        }
    }

    fn place<'p>(self, path: &'p Path) -> DraftPlace<'p> {
        let within = Some(self.project.git_root.as_ref().unwrap_or(&self.project.root).clone());
        DraftPlace { path, options: LoadOptions { within, ..self.variables.clone() } }
    }

    fn redactor(self) -> Redactor {
        let redactor = redactor_for(self.setup_test().iter().filter_map(TestInput::file), self.project);
        redactor
            .add(self.variables.variables.values().filter(|variable| variable.secret).map(|variable| &variable.value));
        redactor
    }

    async fn draft(
        self,
        model: &dyn Model,
        task: &Task,
        output: &Path,
        request: &Request,
        redactor: &Redactor,
    ) -> Result<Drafted, Problem> {
        let (setup, verifier, place) = (self.setup_test(), self.verifier(), self.place(output));
        let surroundings = self.surroundings(task, &place, (&verifier, setup.as_ref()), redactor).await;
        let dialogue = Dialogue { model, redactor, progress: self.progress };
        // With no address set, the test is still worth having.
        let objections =
            |test: &TestFile| verifier.obstacles(test).into_iter().filter(|it| it.code != Code::NoUrl).collect();
        draft_with_model(dialogue, task, &surroundings, request, &place, objections).await
    }

    async fn write_with_model(self, order: TestOrder<'_>) -> Result<Authored, Problem> {
        let (project, task) = (self.project, order.task);
        let requests = RequestStore { folder: project.runs_folder().with_file_name("authoring") };
        let mut request = order.request.map_or_else(|| Ok(Request::new(&task.id)), |id| requests.load(id, &task.id))?;
        let (model, redactor) = (configured_model(self.launcher, project).map_err(with_other_ways)?, self.redactor());
        if let Some(remark) = order.remark {
            request.remarks.push(redactor.scrub(remark));
            let current = text::read(order.output, "test file").ok().map(|file| redactor.scrub(&file.text));
            request.test = current.or(request.test);
        }
        match self.draft(&*model, task, order.output, &request, &redactor).await? {
            Drafted::Question(question) => {
                request.remarks.push(format!("(You asked: {question})"));
                requests.save(&request)?;
                Ok(Authored::Question { question, request: request.id })
            }
            Drafted::Test(draft) => {
                request.test = Some(draft.text.clone());
                requests.save(&request)?;
                self.save_and_try(order, &draft, model.name(), Some(request.id)).await
            }
        }
    }

    async fn save_and_try(
        self,
        order: TestOrder<'_>,
        draft: &Draft,
        author: &str,
        request: Option<String>,
    ) -> Result<Authored, Problem> {
        save_test(order.output, &draft.text)?;
        // Without a request no model took part, and every command is the user's own.
        let trial = match draft.unasked_commands(order.task).first().filter(|_| request.is_some()) {
            Some(command) => Err(format!("it runs `{command}`, which the task does not mention; read it first")),
            None => self.try_out(order).await.map_err(|problem| problem.message),
        };
        Ok(Authored::Test(WrittenTest { author: author.into(), request, trial }))
    }

    async fn try_out(self, order: TestOrder<'_>) -> Result<Vec<CriterionVerdict>, Problem> {
        (self.progress)("running the test once");
        let suite = Suite {
            project: self.project,
            verifier: self.verifier(),
            setup: self.setup_test(),
            tests: vec![TestInput::load(order.output, self.variables)],
            criteria: &order.task.acceptance_criteria,
            shard: None,
            cancel: self.cancel,
        };
        let result = suite.run(|_, _| {}).await?;
        let refusal = result.judgement.tests.iter().flat_map(|test| &test.problems).next().cloned();
        result.problem.or(refusal).map_or(Ok(result.judgement.criteria), Err)
    }
}

fn with_other_ways(mut problem: Problem) -> Problem {
    if problem.code == Code::NoModel {
        problem.hint += "; or write the test yourself, or word each criterion as steps that end in `Verify …`";
    }
    problem
}
