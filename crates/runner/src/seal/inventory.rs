//! Finds all that a verdict rests on besides the files that were read as the contract.

use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_base::paths::resolve;
use elenchos_contract::sentence::{Action, PageAction, Sentence};
use elenchos_contract::{Lock, Meaning, Step, Task, TestFile, placeholders};
use elenchos_project::{CommandLine, Globs, LOCAL_SETTINGS, Project, TEAM_SETTINGS};

use super::scripts::{self, Script};
use super::{Ground, Part, Seal};
use crate::workspace::Checkout;

impl Seal {
    /// Adds the settings files that are not there yet.
    pub fn watch_settings(&mut self, project: &Project) {
        for folder in [&project.root, &Project::root_from(&project.root)] {
            for name in [TEAM_SETTINGS, LOCAL_SETTINGS] {
                self.watch(folder.join(name), Part::Whole, Ground::Contract);
            }
        }
    }

    /// Adds lock files, fixtures, package scripts and protected files.
    pub async fn widen(
        &mut self,
        checkout: &Checkout,
        project: &Project,
        task: &Task,
        tests: &[&TestFile],
    ) -> Result<(), Problem> {
        for path in tests.iter().flat_map(|test| companions(test)) {
            self.watch(path, Part::Whole, Ground::Contract);
        }

        let files = checkout.files().list().await?;
        let allowed = Globs::lenient(task.allowed_changes());
        let is_allowed = |path: &Path| allowed.matches(&checkout.project, path);
        let of_settings =
            project.settings.commands().map(|(folder, line)| (checkout.project.join(folder), line.words().to_vec()));
        let of_tests = tests.iter().flat_map(|test| commands(test)).map(|words| (checkout.project.clone(), words));
        for Script { manifest, name } in scripts::run_by(of_settings.chain(of_tests), checkout.top(), &files) {
            let is_named = |entry: &str| name.strip_suffix(entry).is_some_and(|it| ["", "pre", "post"].contains(&it));
            if is_allowed(&manifest) || task.allowed_changes().any(is_named) {
                continue;
            }
            let npmrc = manifest.with_file_name(".npmrc");
            self.watch(checkout.top().join(manifest), Part::Script(name), Ground::Protected);
            if !is_allowed(&npmrc) {
                self.watch(checkout.top().join(npmrc), Part::ScriptShell, Ground::Protected);
            }
        }

        let (protect, writes) = (&project.settings.verification.protect, &project.settings.application.writes);
        for file in files.iter().filter(|file| protect.matches(&checkout.project, file) && !is_allowed(file)) {
            let is_written = writes.matches(&checkout.project, file);
            let ground = if is_written { Ground::ProtectedButWritten } else { Ground::Protected };
            self.watch(checkout.top().join(file), Part::Whole, ground);
        }
        Ok(())
    }
}

/// The test under the name that it was given, which may be a link; its lock files; and the files that it uploads.
fn companions(test: &TestFile) -> Vec<PathBuf> {
    let texts = || test.sources.iter().map(|source| &source.path).chain([&test.path]);
    let mut found: Vec<PathBuf> = texts().flat_map(|path| [path.clone(), Lock::path_for(path)]).collect();
    let may_make_files = !commands(test).is_empty();
    for (step, action) in actions(test) {
        let on_page = match action {
            Action::Page(action) => std::slice::from_ref(action),
            Action::If { then, .. } => then,
            _ => &[],
        };
        for action in on_page {
            let PageAction::Upload { path, .. } = action else { continue };
            let file = step.place.file.with_file_name(filled(step, path));
            found.extend(resolve(&file).ok().filter(|file| file.exists() || !may_make_files));
        }
    }
    found
}

fn commands(test: &TestFile) -> Vec<Vec<String>> {
    let words = |(step, action): (&Step, &Action)| {
        let Action::Run { command } = action else { return None };
        Some(CommandLine::parse(command).ok()?.words().iter().map(|word| filled(step, word)).collect())
    };
    actions(test).filter_map(words).collect()
}

fn actions(test: &TestFile) -> impl Iterator<Item = (&Step, &Action)> {
    test.steps.iter().flat_map(|step| {
        let sentences = step.clauses.iter().flat_map(|clause| match &clause.meaning {
            Meaning::Read(sentences) => &sentences[..],
            _ => &[],
        });
        sentences.filter_map(move |sentence| match sentence {
            Sentence::Action(action) => Some((step, action)),
            Sentence::Check(_) => None,
        })
    })
}

/// As far as is known before the test runs.
fn filled(step: &Step, text: &str) -> String {
    let value = |name: &str| step.variables.get(name).map(|variable| variable.value.clone());
    placeholders::expand(text, value).unwrap_or_else(|_| text.to_owned())
}
