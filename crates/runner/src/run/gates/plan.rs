//! Works out what the gates of one attempt consist of.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use elenchos_base::paths::relative_within;
use elenchos_base::{Problem, sha256_hex};
use elenchos_contract::{Task, TestFile, find_tasks};
use elenchos_evidence::{Counting, GateItem, GateKind, GatePlan, RunKind, TestEdit, clip};
use elenchos_project::{CommandLine, Globs, checker_settings, test_selectors};
use elenchos_verifier::{TestInput, redactor_for};

use super::Baseline;
use crate::run::Run;
use crate::workspace::{Change, ChangeKind, Snapshot};

const MOST_EDITS: usize = 200;
/// In characters.
const LONGEST_DIFF: usize = 4000;
/// A test that shuts the others out, or one that lives in the file that it tests.
const MAY_LOSE_TESTS: &str = r"(it|test|describe|suite|context)\.only\(|(^|[ \t])f(it|describe)\(|#\[([a-z_]+::)?test";

/// The items of the plan that one test gives a result.
#[derive(Clone, Copy)]
pub(super) struct TestItems {
    /// The task's own tests have none.
    pub result: Option<usize>,
    pub health: usize,
}

impl TestItems {
    pub fn all(self) -> impl Iterator<Item = usize> {
        self.result.into_iter().chain([self.health])
    }
}

#[derive(Clone)]
pub(super) struct GateTest {
    pub input: TestInput,
    pub items: TestItems,
    /// Its path from the project's root, if the baseline has another version of it.
    pub edited: Option<PathBuf>,
    /// Names its result on the baseline, which the tests before it may bear on.
    pub cache_key: String,
}

pub(super) struct GateCheck {
    pub line: CommandLine,
    pub item: usize,
    pub cache_key: String,
}

#[derive(Default)]
pub(super) struct Planned {
    pub plan: GatePlan,
    /// The set-up test, if there is one, then the task's own and the hidden ones.
    pub own: Vec<GateTest>,
    pub others: Vec<GateTest>,
    pub checks: Vec<GateCheck>,
    /// The item of the gate for pages.
    pub pages: Option<usize>,
    /// Items with the reason why they cannot be run.
    pub not_run: Vec<(usize, String)>,
    /// The old and the new name of each file that the change moves, from the project's root.
    pub renames: Vec<[String; 2]>,
}

struct Planner<'r, 'a> {
    run: &'r Run<'a>,
    baseline: &'r Baseline,
    /// The top of the files under test.
    top: &'r Path,
    /// Since the baseline, by their paths from the top.
    changes: HashMap<&'r Path, &'r Change>,
    planned: Planned,
}

impl Planned {
    /// The files of `change` are at `top`.
    pub async fn of(run: &Run<'_>, baseline: &Baseline, change: &Snapshot, top: &Path) -> Result<Self, Problem> {
        let history = run.checkout.history();
        let (changes, renames, may_lose_tests) = match baseline.snapshot().filter(|it| it.tree != change.tree) {
            Some(Snapshot { tree, .. }) if !run.runner.checks.is_empty() => tokio::try_join!(
                history.changes(tree, &change.tree),
                history.renames(tree, &change.tree),
                history.touches(tree, &change.tree, MAY_LOSE_TESTS),
            )?,
            Some(Snapshot { tree, .. }) => (history.changes(tree, &change.tree).await?, Vec::new(), false),
            None => Default::default(),
        };
        let by_path = changes.iter().map(|change| (change.path.as_path(), change)).collect();
        let mut planner = Planner { run, baseline, top, changes: by_path, planned: Self::default() };
        planner.planned.plan.is_alone = run.open.record.kind == RunKind::Check;
        if !planner.planned.plan.is_alone {
            planner.add_own_tests();
        }
        planner.add_other_tests()?;
        let in_project = |path: &PathBuf| name_of(path.strip_prefix(&run.checkout.project).unwrap_or(path));
        planner.planned.renames = renames.iter().map(|paths| paths.each_ref().map(in_project)).collect();
        planner.add_checks(may_lose_tests);
        planner.add_pages();
        let (project, protected) = (&run.checkout.project, run.runner.project.settings.verification.protected());
        let is_of_tests = |path: &Path| protected.matches(project, path) || checker_settings().matches(project, path);
        let edits = changes.iter().filter(|it| !it.is_new && is_of_tests(&it.path)).take(MOST_EDITS);
        let mut planned = planner.planned;
        for (Change { path, .. }, before) in edits.zip(baseline.snapshot().into_iter().cycle()) {
            let diff = history.hunks_of(&before.tree, &change.tree, path).await?;
            let diff = clip(&run.redactor().scrub(&diff), LONGEST_DIFF);
            planned.plan.edits.push(TestEdit { path: path.to_string_lossy().into_owned(), diff });
        }
        planned.plan.baseline = baseline.record(change);
        Ok(planned)
    }
}

impl Planner<'_, '_> {
    fn add_item(&mut self, kind: GateKind, name: &str, is_new: bool, counting: Counting) -> usize {
        let is_new = is_new || matches!(self.baseline, Baseline::Empty);
        self.planned.plan.items.push(GateItem { kind, name: name.to_owned(), is_new, counting });
        self.planned.plan.items.len() - 1
    }

    fn add_own_tests(&mut self) {
        let runner = self.run.runner;
        let mut cache_key = "own".to_owned();
        for input in runner.setup.cloned().map(TestInput::Read).into_iter().chain(runner.inputs()) {
            let path = relative_within(&runner.project.root, input.path()).unwrap_or_else(|| input.path().to_owned());
            let name = if input.is_hidden() { "a hidden test".to_owned() } else { name_of(&path) };
            let health = self.add_item(GateKind::Health, &name, false, Counting::Never);
            if input.file().is_some_and(|test| !runner.verifier.runs_itself(test)) {
                self.planned.not_run.push((health, "Kane ran the test, and does not report errors".to_owned()));
                continue;
            }
            cache_key = chained(&cache_key, &input);
            let items = TestItems { result: None, health };
            self.planned.own.push(GateTest { input, items, edited: None, cache_key: cache_key.clone() });
        }
    }

    fn add_other_tests(&mut self) -> Result<(), Problem> {
        let (runner, checkout) = (self.run.runner, &self.run.checkout);
        let root = checkout.project_in(self.top);
        let in_snapshot = runner.others.find(&root)?;
        let loaded = runner.others.load_all(&root, &in_snapshot, self.top);
        let mut all: BTreeMap<PathBuf, TestInput> = in_snapshot.into_iter().zip(loaded).collect();
        // Git may ignore a test, which is then only in the user's folder.
        let mut of_user = runner.others.find(&runner.project.root).unwrap_or_else(|problem| {
            let item = self.add_item(GateKind::Tests, "tests that git ignores", false, Counting::Never);
            self.planned.not_run.push((item, problem.to_string()));
            Vec::new()
        });
        let is_deleted = |path: &PathBuf| self.change_to(path).is_some_and(|it| it.kind == ChangeKind::Deleted);
        of_user.retain(|path| !is_deleted(path) && !all.contains_key(path));
        let loaded = runner.others.load_all(&runner.project.root, &of_user, checkout.top());
        all.extend(of_user.into_iter().zip(loaded));
        self.run.redactor().absorb(&redactor_for(all.values().filter_map(TestInput::file), runner.project));
        let mut cache_key = runner.setup.map(TestFile::digest).unwrap_or_default();
        for (path, input) in all {
            let sources = input.file().into_iter().flat_map(|test| &test.sources);
            let is_touched =
                sources.filter_map(|it| it.path.strip_prefix(self.top).ok()).any(|it| self.changes.contains_key(it));
            let is_added = self.change_to(&path).is_some_and(|change| change.is_new);
            let is_new = is_added && !self.is_of_another_task(&path);
            let counting = if is_touched { Counting::Never } else { Counting::OnFailure };
            let result = self.add_item(GateKind::Tests, &name_of(&path), is_new, counting);
            if let Some(reason) = self.obstacle(&input, is_touched) {
                self.planned.not_run.push((result, reason));
                continue;
            }
            let health = self.add_item(GateKind::Health, &name_of(&path), false, Counting::Never);
            cache_key = chained(&cache_key, &input);
            let (items, edited) =
                (TestItems { result: Some(result), health }, (is_touched && !is_added).then_some(path));
            self.planned.others.push(GateTest { input, items, edited, cache_key: cache_key.clone() });
        }
        Ok(())
    }

    /// `path` starts at the project's root.
    fn change_to(&self, path: &Path) -> Option<&Change> {
        self.changes.get(self.run.checkout.project.join(path).as_path()).copied()
    }

    /// A user may write the tests of several tasks before any is done. An agent has only its own.
    fn is_of_another_task(&self, test: &Path) -> bool {
        let root = &self.run.runner.project.root;
        let names_it = |task: &PathBuf| {
            let named = Task::load(task).ok().and_then(|task| task.test_file());
            named.is_some_and(|named| {
                [root.join(&named), task.with_file_name(&named)]
                    .iter()
                    .any(|it| relative_within(root, it).as_deref() == Some(test))
            })
        };
        self.run.open.record.kind != RunKind::Run && find_tasks(root).is_ok_and(|it| it.tasks.iter().any(names_it))
    }

    /// Why the test cannot be run, whatever the application does.
    fn obstacle(&self, input: &TestInput, is_touched: bool) -> Option<String> {
        let test = match input {
            TestInput::Read(test) | TestInput::Hidden(test) => test,
            TestInput::Unreadable { problems, .. } => return problems.first().map(|it| it.message.clone()),
        };
        if is_touched && test.settings.cdp_endpoint.is_some() {
            return Some("a test that the change wrote may not use a browser of yours".to_owned());
        }
        let verifier = self.run.runner.verifier.alone();
        let can_run = self.run.runner.require_means(verifier.needs(test)).and_then(|()| verifier.preflight(test));
        can_run.err().map(|problem| problem.message)
    }

    fn add_pages(&mut self) {
        let runner = self.run.runner;
        let is_desktop = runner.verifier.options().desktop_for(runner.tests()).is_some();
        if runner.exploring.is_some() && runner.project.settings.application.url.is_some() && !is_desktop {
            self.planned.pages =
                Some(self.add_item(GateKind::Pages, "the application's pages", false, Counting::Never));
        }
    }

    fn add_checks(&mut self, may_lose_tests: bool) {
        let (runner, project) = (self.run.runner, &self.run.checkout.project);
        let (allowed, selectors) = (Globs::lenient(runner.contract.task.allowed_changes()), test_selectors());
        let protected = runner.project.settings.verification.protected();
        let is_old_test = |it: &Change| !it.is_new && protected.matches(project, &it.path);
        let hides_tests =
            |it: &Change| selectors.matches(project, &it.path) || (is_old_test(it) && it.kind == ChangeKind::Deleted);
        let counting = match () {
            () if self.changes.keys().any(|path| allowed.matches(project, path)) => Counting::Never,
            () if may_lose_tests || self.changes.values().any(|it| hides_tests(it)) => Counting::Always,
            () if self.changes.values().any(|it| is_old_test(it)) => Counting::Never,
            () => Counting::OnFailure,
        };
        let mut cache_key = format!("checks {:?}", self.planned.renames);
        for line in runner.checks {
            let item = self.add_item(GateKind::Checks, &line.to_string(), false, counting);
            cache_key = sha256_hex(format!("{cache_key}\n{line}"));
            self.planned.checks.push(GateCheck { line: line.clone(), item, cache_key: cache_key.clone() });
        }
    }
}

fn chained(before: &str, input: &TestInput) -> String {
    let variables = input.file().map(|test| Vec::from_iter(test.steps.iter().map(|step| &step.variables)));
    let values = variables.iter().flatten().flat_map(|it| it.iter()).map(|(name, it)| format!("{name}={}\n", it.value));
    let digest = input.file().map(TestFile::digest).unwrap_or_default();
    sha256_hex(format!("{before}\n{digest}\n{}", values.collect::<String>()))
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
