//! A contract as the user is shown it before they approve: all that the approval covers, and no secret.

use std::collections::{BTreeMap, BTreeSet};

use elenchos_contract::{Criterion, Meaning, Step, TestFile};
use elenchos_evidence::Redactor;
use elenchos_project::Terms;
use elenchos_report::style::{FAINT, STRONG, hanging, paint, plain, short_path};
use elenchos_report::warning_text;
use elenchos_runner::Sealed;
use elenchos_verifier::redactor_for;
use serde::Serialize;
use serde_json::Value;

const FILES_SHOWN: usize = 20;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    task_id: String,
    title: String,
    criteria: Vec<Criterion>,
    tests: Vec<ShownTest>,
    /// The text of each file of the task's logic.
    logic: BTreeMap<String, String>,
    variables: BTreeMap<String, BTreeSet<String>>,
    /// Those that are not at their default.
    settings: serde_json::Map<String, Value>,
    /// Files and package scripts.
    sealed: Vec<String>,
    allow_changes: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct ShownTest {
    path: String,
    url: Option<String>,
    steps: Vec<ShownStep>,
}

#[derive(Serialize)]
struct ShownStep {
    heading: String,
    optional: bool,
    clauses: Vec<ShownClause>,
}

#[derive(Serialize)]
struct ShownClause {
    text: String,
    reading: Option<String>,
    note: bool,
    pinned: bool,
}

impl Shown {
    pub fn of(sealed: &Sealed, terms: &Terms) -> Self {
        let (project, task) = (sealed.project(), sealed.task());
        let redactor = redactor_for(sealed.tests(), project);
        let test = |test: &TestFile| ShownTest {
            path: short_path(&test.path, &project.root).display().to_string(),
            url: test.settings.url.as_deref().map(|url| redactor.scrub(url)),
            steps: test.steps.iter().map(|step| ShownStep::of(step, &redactor)).collect(),
        };
        let mut variables: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (name, variable) in sealed.tests().flat_map(|test| &test.steps).flat_map(|step| &step.variables) {
            let value = if variable.secret { "(secret)".to_owned() } else { redactor.scrub(&variable.value) };
            variables.entry(name.clone()).or_default().insert(value);
        }
        let settings = project.settings.covered_by_approval().into_iter();
        let settings = settings.map(|(key, value)| (key, redactor.scrub_fields(&value).unwrap_or_default()));
        let obstacles = sealed.tests().flat_map(TestFile::obstacles).map(|problem| problem.message);
        let uncovered = sealed.contract().uncovered().into_iter();
        let warnings = obstacles.chain(uncovered.map(|it| format!("no required step checks {}", it.id)));
        Self {
            task_id: task.id.clone(),
            title: redactor.scrub(&task.title),
            criteria: redactor.scrub_fields(&task.acceptance_criteria).unwrap_or_default(),
            tests: sealed.tests().map(test).collect(),
            logic: sealed.logic_files().map(|file| (file.name.clone(), redactor.scrub(&file.text))).collect(),
            variables,
            settings: settings.collect(),
            sealed: terms.files.iter().filter(|(_, state)| state.is_some()).map(|(name, _)| name.clone()).collect(),
            allow_changes: task.allowed_changes().map(str::to_owned).collect(),
            warnings: warnings.map(|warning| redactor.scrub(&warning)).collect(),
        }
    }

    pub fn text(&self) -> String {
        let criteria = self.criteria.iter().map(|it| plain(format!("{}  {}", it.id, it.description)));
        let mut sections = vec![section(&format!("Task {}: {}", self.task_id, self.title), criteria)];
        for test in &self.tests {
            let url = test.url.iter().map(|url| plain(format!("Starts at {url}")));
            sections.push(section(&test.path, url.chain(test.steps.iter().map(ShownStep::text))));
        }
        sections.extend(self.logic.iter().map(|(name, text)| section(name, text.lines().map(plain))));
        let variables = self.variables.iter().flat_map(|(name, values)| values.iter().map(move |it| (name, it)));
        let more = self.sealed.len().checked_sub(FILES_SHOWN + 1).map(|more| format!("and {} more", more + 1));
        sections.extend([
            section("Variables", variables.map(|(name, value)| plain(format!("{name} = {value}")))),
            section("Settings", self.settings.iter().map(|(key, value)| plain(format!("{key} = {}", setting(value))))),
            section("May not change", self.sealed.iter().take(FILES_SHOWN).map(plain).chain(more)),
            section("May change, by the task's leave", self.allow_changes.iter().map(plain)),
            self.warnings.iter().map(|warning| warning_text(warning)).collect::<Vec<_>>().join("\n"),
        ]);
        sections.retain(|section| !section.is_empty());
        sections.join("\n\n")
    }
}

impl ShownStep {
    fn of(step: &Step, redactor: &Redactor) -> Self {
        let clauses = step.clauses.iter().map(|clause| ShownClause {
            text: redactor.scrub(&clause.text),
            reading: clause.meaning.reading().map(|reading| redactor.scrub(&reading)),
            note: clause.meaning == Meaning::Note,
            pinned: clause.pinned,
        });
        Self { heading: redactor.scrub(&step.heading), optional: step.optional, clauses: clauses.collect() }
    }

    fn text(&self) -> String {
        let mut text = plain(&self.heading) + if self.optional { " (optional)" } else { "" };
        for clause in &self.clauses {
            text += &format!("\n  {}", plain(&clause.text));
            let reading = match &clause.reading {
                Some(reading) if clause.pinned => format!("{} {}", plain(reading), paint(FAINT, "(pinned)")),
                Some(reading) if *reading == clause.text => continue,
                Some(reading) => plain(reading),
                None if clause.note => paint(FAINT, "a note: nothing runs"),
                None => paint(STRONG, "no reading"),
            };
            text += &format!("\n    = {reading}");
        }
        text
    }
}

/// Empty if it has no lines.
fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| format!("\n  {}", hanging(&line, 2))).collect();
    if body.is_empty() { body } else { paint(STRONG, heading) + &body }
}

/// A list of words reads as one would type it.
fn setting(value: &Value) -> String {
    let words: Option<Vec<&str>> = value.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
    let typed = words.and_then(|words| shlex::try_join(words).ok());
    typed.or(value.as_str().map(str::to_owned)).unwrap_or_else(|| value.to_string())
}
