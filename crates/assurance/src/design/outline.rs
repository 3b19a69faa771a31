//! What is proposed for some criteria, by rules or by a model, before any of it is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use elenchos_authoring::read_alone;
use elenchos_base::text::single_spaced;
use elenchos_contract::sentence::Sentence;
use elenchos_contract::{LoadOptions, placeholders};

use crate::graph::{Cid, Scenario};

#[derive(Default)]
pub struct Outline {
    pub cases: Vec<Case>,
    /// By a criterion's id, why it has no test.
    pub lacks: BTreeMap<String, GapReason>,
    /// By a criterion's id, the words of the set-up that is all it lacks.
    pub wanted_phrases: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct GapReason {
    /// A gap's kind.
    pub kind: &'static str,
    pub why: String,
}

/// A scenario and its test.
pub struct Case {
    pub scenario: Scenario,
    pub steps: Vec<Step>,
    pub rationale: String,
}

pub struct Step {
    pub sentences: Vec<Sentence>,
    /// Ids of criteria.
    pub verifies: Vec<String>,
}

impl Outline {
    /// Takes the cases out that `is_unwanted` picks, and says so for their criteria.
    pub fn evict(&mut self, lack: &GapReason, mut is_unwanted: impl FnMut(&Case) -> bool) {
        for case in self.cases.extract_if(.., |case| is_unwanted(case)) {
            for id in case.verifies() {
                self.lacks.entry(id.clone()).or_insert_with(|| lack.clone());
            }
        }
    }
}

impl Case {
    /// The ids of the criteria that the case verifies, each once, in the order of the steps.
    pub fn verifies(&self) -> Vec<&String> {
        let mut seen = BTreeSet::new();
        self.steps.iter().flat_map(|step| &step.verifies).filter(|id| seen.insert(*id)).collect()
    }

    fn sentences(&self) -> impl Iterator<Item = &Sentence> {
        self.steps.iter().flat_map(|step| &step.sentences)
    }

    /// The variables that it uses, and that neither it nor `defined` gives a value.
    pub fn open_variables(&self, defined: &LoadOptions) -> BTreeSet<String> {
        let stored: BTreeSet<&str> = self.sentences().filter_map(Sentence::defines).collect();
        let texts: Vec<String> = self.sentences().flat_map(Sentence::texts).collect();
        let is_open = |name: &&str| {
            !placeholders::RANDOM.contains(name)
                && !defined.variables.contains_key(*name)
                && !stored.contains(name.split(['.', '[']).next().unwrap_or(name))
        };
        texts.iter().flat_map(|text| placeholders::names(text)).filter(is_open).map(String::from).collect()
    }

    /// The `_test.md` file. Its headings hold none of the source's words, which might name a criterion.
    pub fn file(&self, test_id: &str, scenario: &Cid) -> String {
        let title = single_spaced(&self.scenario.title).replace("<!--", "<!-");
        let mut text = format!("---\nassurance:\n  id: {test_id}\n  base: {scenario}\n---\n# {title}\n");
        for (at, Step { sentences, verifies }) in self.steps.iter().enumerate() {
            let tag = if verifies.is_empty() { String::new() } else { format!(" @verifies {}", verifies.join(", ")) };
            let _ = writeln!(text, "\n## Step {}{tag}", at + 1);
            sentences.iter().for_each(|sentence| _ = writeln!(text, "- {sentence}"));
        }
        text
    }

    /// Reads its file back as a run would: it has to mean the same, with every `@verifies` on a step that checks.
    pub fn check(&self) -> Result<(), String> {
        let test = read_alone(&self.file("t-0", &Cid::of("")), &LoadOptions::default())?;
        let read = test.steps.iter().flat_map(|step| &step.clauses).flat_map(|clause| clause.sentences());
        if !read.eq(self.sentences()) || test.steps.len() != self.steps.len() {
            return Err("its sentences mean something else in a file".into());
        }
        let checking = test.checking_steps();
        match self
            .steps
            .iter()
            .zip(&test.steps)
            .find(|(own, read)| !own.verifies.is_empty() && !checking.contains(read))
        {
            Some((step, _)) => {
                Err(format!("the step that verifies {} checks nothing of the product", step.verifies[0]))
            }
            None if self.verifies().is_empty() => Err("no step verifies a criterion".into()),
            None => Ok(()),
        }
    }
}
