//! What an approval covers: all that a run seals, except that settings count by their values and not by their files.

use std::collections::BTreeMap;

use elenchos_base::{Problem, sha256_hex};
use elenchos_host::Launcher;
use elenchos_project::{Approval, ApprovalSlot, Terms};
use serde_json::{Value, json};

use super::Sealed;
use crate::seal::{Grounds, Seal};

impl Sealed {
    /// Whether the user approved this very contract. Package scripts, uploads and protected files are read now, so
    /// ask again after a verification that is to carry the user's authority.
    pub async fn approval(&self, launcher: &Launcher) -> Approval {
        let slot = ApprovalSlot::of(&self.project, &self.task().source);
        let Some(slot) = slot.ok().filter(ApprovalSlot::is_given) else { return Approval::Missing };
        match self.terms(launcher).await {
            Ok(terms) => slot.compare(&terms),
            Err(_) => Approval::Changed(vec!["the repository, which git cannot read".into()]),
        }
    }

    pub async fn terms(&self, launcher: &Launcher) -> Result<Terms, Problem> {
        let checkout = self.checkout(launcher).await?;
        let Self { project, others, checks, .. } = self;
        let of_setup = self.setup.iter().flat_map(|setup| &setup.sources);
        let mut seal = Seal::new(self.contract.sources.iter().chain(of_setup), checkout.top());
        seal.widen(&checkout, Grounds { project, task: self.task(), tests: self.tests().collect(), others, checks })
            .await?;
        Ok(Terms { contract_digest: self.digest(), values: self.values(), files: seal.states() })
    }

    fn values(&self) -> BTreeMap<String, String> {
        let steps = || self.tests().flat_map(|test| &test.steps);
        let mut variables: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, variable) in steps().flat_map(|step| &step.variables) {
            variables.entry(name).or_default().push(&variable.value);
        }
        let variables = variables.into_iter().map(|(name, mut values)| {
            values.dedup();
            (format!("the variable `{name}`"), json!(values))
        });
        let settings =
            self.project.settings.covered_by_approval().into_iter().map(|(key, value)| (format!("`{key}`"), value));
        // The same bytes can be read differently: a variable may bring a placeholder syntax of its own.
        let clauses = steps().flat_map(|step| &step.clauses).map(|it| json!([it.text, it.meaning.reading()]));
        let readings: Value = clauses.chain(self.tests().map(|test| json!(test.settings.url))).collect();
        let all = settings.chain(variables).chain([("the test's sentences".to_owned(), readings)]);
        all.map(|(name, value)| (name, sha256_hex(value.to_string()))).collect()
    }
}
