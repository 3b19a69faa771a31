//! What a check finds. The JSON form is public: add to it, and rename nothing.

use std::sync::Arc;

use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Status {
    #[default]
    Consistent,
    Warning,
    Underdetermined,
    Conflict,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Consistent => 0,
            Self::Warning | Self::Underdetermined => 1,
            Self::Conflict => 2,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Kind {
    Fact,
    Not,
    Assume,
    Var,
    Provide,
    Rule,
    /// A premise with WHEN and THEN.
    Premise,
    Exclusive,
    Forbids,
    OneOf,
    AtLeast,
    Exists,
    Unsat,
    Because,
    Total,
    Knows,
    Believes,
    Try,
    Prove,
    Hence,
    Close,
    /// One comparison follows from others of the same quantity.
    Arithmetic,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Origin {
    pub premise: Option<String>,
    pub kind: Kind,
    pub source: Arc<str>,
    pub line: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Report {
    pub status: Status,
    pub exit_code: u8,
    pub conflicts: Vec<Conflict>,
    pub warnings: Vec<Warning>,
    /// In firing order.
    pub derived: Vec<Valued>,
    pub defeated: Vec<Defeated>,
    /// An atom on which two models differ.
    pub underdetermined: Option<String>,
    pub unsat_core: Vec<Culprit>,
    pub retract: Vec<Culprit>,
    pub hints: Vec<Lookalike>,
    pub orphans: Vec<Valued>,
    pub unused_imports: Vec<UnusedImport>,
    pub placeholders: Vec<Placeholder>,
    pub tried: Vec<Tried>,
    pub goals: Vec<Goal>,
    pub derivation: Vec<Inference>,
    pub beliefs: Vec<Belief>,
    /// Assumptions without which the program can hold. `retract` shows one clash, and there may be others.
    pub retract_all: Vec<Culprit>,
    pub advice: Vec<Advice>,
    /// Only if the situations were to be searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenarios: Option<Scenarios>,
    /// For each list that was cut short, how many entries were left out.
    #[serde(skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub omitted: std::collections::BTreeMap<&'static str, usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Conflict {
    #[serde(flatten)]
    pub origin: Origin,
    pub atoms: Vec<String>,
    /// Supports come before what they support.
    pub trace: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    pub atom: String,
    pub value: bool,
    pub how: How,
    #[serde(flatten)]
    pub origin: Origin,
    pub from: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Asserted,
    Derived,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Warning {
    #[serde(flatten)]
    pub origin: Origin,
    pub blocked_by: Vec<String>,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Valued {
    #[serde(flatten)]
    pub origin: Origin,
    pub atom: String,
    pub value: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Defeated {
    #[serde(flatten)]
    pub origin: Origin,
    pub consequent: String,
    pub blocked_by: Vec<String>,
}

/// One of the statements that cannot all hold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Culprit {
    #[serde(flatten)]
    pub origin: Origin,
    pub label: String,
    pub fixes: Vec<Fix>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fix {
    pub action: Remedy,
    pub target: String,
    /// It resolves this clash, and another is left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub leaves_conflict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    Drop,
    Flip,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Lookalike {
    pub a: String,
    pub b: String,
    pub reason: &'static str,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct UnusedImport {
    pub file: String,
    pub domain: String,
    pub alias: Option<String>,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Placeholder {
    pub key: String,
    pub status: Supply,
    pub value: Option<bool>,
    pub origin: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Supply {
    Supplied,
    Default,
    Unset,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Tried {
    #[serde(flatten)]
    pub origin: Origin,
    pub label: String,
    #[serde(rename = "for")]
    pub goal: Option<String>,
    pub outcome: Trial,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trial {
    Conflicts,
    Closes,
    StillOpen,
    Explains,
    NotExplaining,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Goal {
    #[serde(flatten)]
    pub origin: Origin,
    pub label: String,
    pub outcome: Proof,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    Proved,
    Refuted,
    Open,
    Vacuous,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inference {
    #[serde(flatten)]
    pub origin: Origin,
    pub conclusion: String,
    pub from: Vec<String>,
    pub holds: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Belief {
    #[serde(flatten)]
    pub origin: Origin,
    pub agent: String,
    pub claim: String,
}

/// Something that is probably not what was meant. It never changes the verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Advice {
    #[serde(flatten)]
    pub origin: Origin,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scenarios {
    pub search: ScenarioSearch,
    /// The shortest situations come first.
    pub findings: Vec<Scenario>,
}

/// How the search of the situations ended. It ends at a limit only with findings, or else there is no report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ScenarioSearch {
    Complete,
    /// The program conflicts as it stands.
    Skipped,
    FindingLimit,
    TimeLimit,
    ConflictLimit,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scenario {
    /// Conditions, each as it would be written after WHEN.
    pub situation: Vec<String>,
    /// Statements that cannot all hold in the situation, while any fewer can.
    pub rules: Vec<Clashing>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clashing {
    #[serde(flatten)]
    pub origin: Origin,
    /// The statement's label, or what a fact says.
    pub label: String,
}

impl Report {
    pub(crate) fn has_conflict(&self) -> bool {
        !self.conflicts.is_empty() || self.scenarios.as_ref().is_some_and(|it| !it.findings.is_empty())
    }

    /// Sorts the findings, and gives the verdict that they come to.
    pub(crate) fn finished(mut self) -> Self {
        fn sort<T>(findings: &mut [T], origin: fn(&T) -> &Origin) {
            findings.sort_by(|a, b| (&origin(a).source, origin(a).line).cmp(&(&origin(b).source, origin(b).line)));
        }
        sort(&mut self.conflicts, |it| &it.origin);
        sort(&mut self.warnings, |it| &it.origin);
        sort(&mut self.defeated, |it| &it.origin);
        sort(&mut self.orphans, |it| &it.origin);
        sort(&mut self.advice, |it| &it.origin);
        [&mut self.unsat_core, &mut self.retract, &mut self.retract_all]
            .into_iter()
            .for_each(|it| sort(it, |it| &it.origin));
        self.status = match () {
            () if self.has_conflict() => Status::Conflict,
            () if self.underdetermined.is_some() => Status::Underdetermined,
            () if !self.warnings.is_empty() => Status::Warning,
            () => Status::Consistent,
        };
        self.exit_code = self.status.exit_code();
        self
    }

    /// Cuts every list to `most` entries, and counts the rest in `omitted`. A trace keeps its start and its end.
    pub fn cap(&mut self, most: usize) {
        let omitted = &mut self.omitted;
        let mut count = |list, excess: usize| {
            if excess > 0 {
                *omitted.entry(list).or_default() += excess;
            }
        };
        fn cut<T>(list: &mut Vec<T>, most: usize) -> usize {
            list.drain(most.min(list.len())..).len()
        }
        macro_rules! cut {
            ($($list:ident),*) => { $(count(stringify!($list), cut(&mut self.$list, most));)* };
        }
        cut!(conflicts, warnings, derived, defeated, unsat_core, retract, hints, orphans, unused_imports, placeholders);
        cut!(tried, goals, derivation, beliefs, retract_all, advice);
        if let Some(Scenarios { findings, .. }) = &mut self.scenarios {
            count("scenarios", cut(findings, most));
            for Scenario { situation, rules } in findings {
                count("situation", cut(situation, most));
                count("rules", cut(rules, most));
            }
        }
        for Conflict { atoms, trace, .. } in &mut self.conflicts {
            count("atoms", cut(atoms, most));
            let excess = trace.len().saturating_sub(most);
            let start = (most / 2).min(trace.len());
            count("trace", trace.drain(start..start + excess).len());
            trace.iter_mut().for_each(|step| count("from", cut(&mut step.from, most)));
        }
        let blockers = self
            .warnings
            .iter_mut()
            .map(|it| &mut it.blocked_by)
            .chain(self.defeated.iter_mut().map(|it| &mut it.blocked_by));
        blockers.for_each(|atoms| count("blocked_by", cut(atoms, most)));
    }
}
