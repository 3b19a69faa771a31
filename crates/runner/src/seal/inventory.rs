//! Finds all that a verdict rests on besides the files that were read as the contract.

use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_base::paths::resolve;
use elenchos_contract::sentence::{Action, Check, EffectCheck, Run, Sentence};
use elenchos_contract::{Clause, Lock, Step, Task, TestFile, placeholders};
use elenchos_project::{CommandLine, Globs, LOCAL_SETTINGS, Project, TEAM_SETTINGS};
use elenchos_verifier::TestInput;

use super::script_files::{self, Use};
use super::scripts::{self, Script};
use super::{Ground, Part, Seal};
use crate::other_tests::OtherTests;
use crate::workspace::Checkout;

/// Files that may hold a test runner's settings among others.
const MANIFESTS: [&str; 3] = ["package.json", "pyproject.toml", "setup.cfg"];

/// What a verdict rests on.
pub(crate) struct Grounds<'a> {
    pub project: &'a Project,
    pub task: &'a Task,
    /// Those of the contract.
    pub tests: Vec<&'a TestFile>,
    pub others: &'a OtherTests,
    pub checks: &'a [CommandLine],
}

impl Seal {
    /// Adds the settings files that are not there yet.
    pub fn watch_settings(&mut self, project: &Project) {
        for folder in [&project.root, &Project::root_from(&project.root)] {
            for name in [TEAM_SETTINGS, LOCAL_SETTINGS] {
                self.watch(folder.join(name), Part::Whole, Ground::Contract);
            }
        }
    }

    /// Adds lock files, fixtures, scripts and protected files.
    pub async fn widen(&mut self, checkout: &Checkout, grounds: Grounds<'_>) -> Result<(), Problem> {
        let Grounds { project, task, tests, others, checks } = grounds;
        for path in tests.iter().flat_map(|test| companions(test, &project.root)) {
            self.watch(path, Part::Whole, Ground::Contract);
        }

        let (top, files) = (checkout.top(), checkout.files().list().await?);
        let (allowed, protected) = (Globs::lenient(task.allowed_changes()), project.settings.verification.protected());
        let is_allowed = |path: &Path| allowed.matches(&checkout.project, path);
        let is_protected = |path: &Path| protected.matches(&checkout.project, path) && !is_allowed(path);
        // A folder that cannot be read is reported with the gates.
        let mut other_tests = others.find(&project.root).unwrap_or_default();
        other_tests.retain(|path| is_protected(&checkout.project.join(path)));
        let other_tests = others.load_all(&project.root, &other_tests, top);
        let other_tests = || other_tests.iter().filter_map(TestInput::file);

        let mut judging: Vec<_> = tests.iter().copied().chain(other_tests()).flat_map(commands).collect();
        judging.extend(checks.iter().map(|line| (line.words().to_vec(), Use::Check)));
        let of_settings =
            project.settings.commands().map(|(folder, line)| (checkout.project.join(folder), line.words().to_vec()));
        let of_judging = judging.iter().map(|(words, _)| (checkout.project.clone(), words.clone()));
        for Script { manifest, name } in scripts::run_by(of_settings.chain(of_judging), top, &files) {
            let is_named = |entry: &str| name.strip_suffix(entry).is_some_and(|it| ["", "pre", "post"].contains(&it));
            if is_allowed(&manifest) || task.allowed_changes().any(is_named) {
                continue;
            }
            let npmrc = manifest.with_file_name(".npmrc");
            self.watch(top.join(manifest), Part::Script(name), Ground::Protected);
            if !is_allowed(&npmrc) {
                self.watch(top.join(npmrc), Part::ScriptShell, Ground::Protected);
            }
        }
        let is_manifest = |file: &&PathBuf| MANIFESTS.iter().any(|name| file.ends_with(name)) && !is_allowed(file);
        for manifest in files.iter().filter(is_manifest).filter(|_| !checks.is_empty()) {
            self.watch(top.join(manifest), Part::RunnerSettings, Ground::Protected);
        }

        let of_others = other_tests()
            .flat_map(|test| companions(test, &project.root))
            .filter_map(|it| Some(it.strip_prefix(top).ok()?.to_owned()));
        let scripts = script_files::relied_on(&judging, &checkout.project, top, &files, &task.brief());
        let by_pattern = files.iter().filter(|file| is_protected(file)).cloned();
        for file in scripts.into_iter().chain(by_pattern).chain(of_others).filter(|file| !is_allowed(file)) {
            let is_written = project.settings.application.writes.matches(&checkout.project, &file);
            let ground = if is_written { Ground::ProtectedButWritten } else { Ground::Protected };
            self.watch(top.join(file), Part::Whole, ground);
        }
        Ok(())
    }
}

/// The test under the name that it was given, which may be a link; its lock files; and the files that it uploads or
/// compares with.
pub(crate) fn companions(test: &TestFile, root: &Path) -> Vec<PathBuf> {
    let texts = || test.sources.iter().map(|source| &source.path).chain([&test.path]);
    let mut found: Vec<PathBuf> = texts().flat_map(|path| [path.clone(), Lock::path_for(path)]).collect();
    let may_make_files = !commands(test).is_empty();
    for (step, sentence) in sentences(test) {
        for path in sentence.companions().into_iter().map(|path| filled(step, path)) {
            // Expected output may also lie in the project's root.
            let in_root = matches!(sentence.check(), Some(Check::Effect(_))).then(|| root.join(&path));
            let files = [step.place.file.with_file_name(&path)].into_iter().chain(in_root).flat_map(|it| resolve(&it));
            found.extend(files.filter(|file| file.exists() || !may_make_files || sentence.check().is_some()));
        }
    }
    found
}

fn commands(test: &TestFile) -> Vec<(Vec<String>, Use)> {
    let all: Vec<_> = sentences(test).collect();
    let command = |at: usize| {
        let (step, Sentence::Action(Action::Run(Run { command, .. }))) = all[at] else { return None };
        let words = CommandLine::parse(command).ok()?.words().iter().map(|word| filled(step, word)).collect();
        let mut checks =
            all[at + 1..].iter().map_while(|(_, it)| if let Sentence::Check(it) = it { Some(it) } else { None });
        let is_subject = checks.any(|check| match check {
            Check::Effect(EffectCheck::ExitCode(comparison)) => !comparison.holds("0"),
            other => matches!(other, Check::Effect(_)),
        });
        Some((words, if is_subject { Use::Subject } else { Use::Helper }))
    };
    (0..all.len()).filter_map(command).collect()
}

fn sentences(test: &TestFile) -> impl Iterator<Item = (&Step, &Sentence)> {
    test.steps.iter().flat_map(|step| step.clauses.iter().flat_map(Clause::sentences).map(move |it| (step, it)))
}

/// As far as is known before the test runs.
fn filled(step: &Step, text: &str) -> String {
    let value = |name: &str| step.variables.get(name).map(|variable| variable.value.clone());
    placeholders::expand(text, value).unwrap_or_else(|_| text.to_owned())
}
