//! A report for a person.

use std::fmt::{self, Write};

use crate::{
    Conflict, Culprit, How, MOST_SCENARIOS, Origin, Proof, Remedy, Report, Scenario, ScenarioSearch, Scenarios, Supply,
    Trial, Valued,
};

#[derive(Debug, Clone, Copy, Default)]
pub struct HumanOptions {
    pub hides_ports: bool,
}

/// `RULE thank (shop.vrf:7)`.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.premise.as_ref().map(|label| format!(" {label}")).unwrap_or_default();
        match self.line {
            0 => write!(f, "{}{label} ({})", self.kind, self.source),
            line => write!(f, "{}{label} ({}:{line})", self.kind, self.source),
        }
    }
}

fn literal(atom: &str, value: bool) -> String {
    format!("{}{atom}", if value { "" } else { "NOT " })
}

fn valued(it: &Valued) -> String {
    format!("{}  by {}", literal(&it.atom, it.value), it.origin)
}

fn conflict(it: &Conflict) -> String {
    let mut text = format!("{}: {}", it.origin, it.atoms.join(", "));
    for step in &it.trace {
        let from = if step.how == How::Derived { format!(", from {}", step.from.join(", ")) } else { String::new() };
        let _ = write!(text, "\n    {}  by {}{from}", literal(&step.atom, step.value), step.origin);
    }
    text
}

fn culprit(it: &Culprit) -> String {
    let flip = it.fixes.iter().find(|fix| fix.action == Remedy::Flip).map(|fix| {
        format!(
            "  (drop it, or make it {}{})",
            fix.target,
            if fix.leaves_conflict { "; another clash would remain" } else { "" }
        )
    });
    let what = if it.origin.premise.is_some() { String::new() } else { format!(": {}", it.label) };
    format!("{}{what}{}", it.origin, flip.unwrap_or_default())
}

fn scenario(it: &Scenario) -> String {
    let mut text = format!("WHEN {}", it.situation.join(" AND "));
    for rule in &it.rules {
        let claim = if rule.origin.premise.is_some() { String::new() } else { format!(": {}", rule.label) };
        let _ = write!(text, "\n    {}{claim}", rule.origin);
    }
    text
}

fn search_ending(it: &Scenarios) -> String {
    let cut_short = |limit: &str| format!("cut short at {limit}; there may be other situations, and smaller ones");
    match it.search {
        ScenarioSearch::Complete if it.findings.is_empty() => "complete: the rules clash in no situation".to_owned(),
        ScenarioSearch::Complete => "complete".to_owned(),
        ScenarioSearch::Skipped => "not begun, since the program conflicts as it stands; fix that first".to_owned(),
        ScenarioSearch::FindingLimit => cut_short(&format!("the limit of {MOST_SCENARIOS} situations")),
        ScenarioSearch::TimeLimit => cut_short("the time limit"),
        ScenarioSearch::ConflictLimit => cut_short("the limit on the solver's conflicts"),
    }
}

fn section<T>(text: &mut String, heading: &str, entries: &[T], line: impl Fn(&T) -> String) {
    if !entries.is_empty() {
        let _ = writeln!(text, "\n{heading}");
        entries.iter().for_each(|entry| text.extend(["  ", &line(entry), "\n"]));
    }
}

impl Report {
    /// The statements that clash, and nothing else.
    pub fn clashes(&self) -> String {
        let mut text = String::new();
        section(&mut text, "CONFLICTS", &self.conflicts, conflict);
        section(&mut text, "CORE: these cannot all hold, and any fewer can", &self.unsat_core, culprit);
        section(&mut text, "RETRACT: these assumptions cannot all hold", &self.retract, culprit);
        if self.retract_all.len() > 1 {
            section(
                &mut text,
                "RETRACT ALL: there is more than one clash; without these, none is left",
                &self.retract_all,
                culprit,
            );
        }
        let findings = self.scenarios.as_ref().map_or(&[][..], |it| &it.findings);
        section(&mut text, "SCENARIOS: in each situation, the statements under it cannot all hold", findings, scenario);
        text
    }

    /// What keeps the program from being CONSISTENT.
    pub fn objections(&self) -> String {
        let mut text = self.clashes();
        section(&mut text, "UNDERDETERMINED", self.underdetermined.as_slice(), |atom| {
            format!("there is more than one model: {atom} may be true or false")
        });
        section(&mut text, "WARNINGS", &self.warnings, |it| {
            let hint = it.hint.as_ref().map(|hint| format!("\n    hint: {hint}")).unwrap_or_default();
            format!("{}: waits for {}{hint}", it.origin, it.blocked_by.join(", "))
        });
        text
    }

    pub fn human(&self, options: HumanOptions) -> String {
        let mut text = format!("RESULT: {}\n{}", self.status, self.objections());
        section(&mut text, "SEARCH OF SITUATIONS", self.scenarios.as_slice(), search_ending);
        section(&mut text, "DERIVED", &self.derived, valued);
        section(&mut text, "DEFEATED", &self.defeated, |it| {
            format!("{}: not {}, because of {}", it.origin, it.consequent, it.blocked_by.join(", "))
        });
        self.answers(&mut text);
        let ports = if options.hides_ports { &[] } else { &self.placeholders[..] };
        section(&mut text, "PORTS", ports, |it| match (it.status, it.value) {
            (Supply::Supplied, Some(value)) => {
                format!("{} = {value}, from {}", it.key, it.origin.as_deref().unwrap_or_default())
            }
            (_, Some(value)) => format!("{} = {value}, by default", it.key),
            (_, None) => format!("{} is not set", it.key),
        });
        section(&mut text, "ADVICE", &self.advice, |it| format!("{}: {}", it.origin, it.message));
        section(&mut text, "POSSIBLE TYPOS", &self.hints, |it| format!("`{}` and `{}` {}", it.a, it.b, it.reason));
        section(&mut text, "ORPHANS: no premise or rule uses these", &self.orphans, valued);
        section(&mut text, "IMPORTS whose domain is never named", &self.unused_imports, |it| {
            format!("{} ({}:{})", it.domain, it.file, it.line)
        });
        let omitted: Vec<_> = self.omitted.iter().collect();
        section(&mut text, "LEFT OUT", &omitted, |(list, count)| format!("{count} more of {list}"));
        let count = |list, shown: usize| shown + self.omitted.get(list).unwrap_or(&0);
        let scenarios =
            self.scenarios.as_ref().map(|it| format!(", {} scenarios", count("scenarios", it.findings.len())));
        let _ = write!(
            text,
            "\nSUMMARY: {} conflicts, {} warnings, {} derived{}\nEXIT_CODE: {}",
            count("conflicts", self.conflicts.len()),
            count("warnings", self.warnings.len()),
            count("derived", self.derived.len()),
            scenarios.unwrap_or_default(),
            self.exit_code
        );
        text
    }

    fn answers(&self, text: &mut String) {
        section(text, "GOALS", &self.goals, |it| {
            let outcome = match it.outcome {
                Proof::Proved => "proved",
                Proof::Refuted => "refuted",
                Proof::Open => "open",
                Proof::Vacuous => "vacuous, since the program has no model",
            };
            format!("{}: {}: {outcome}", it.origin, it.label)
        });
        section(text, "TRIED", &self.tried, |it| {
            let goal = it.goal.as_deref().unwrap_or_default();
            let outcome = match it.outcome {
                Trial::Conflicts => "conflicts".to_owned(),
                Trial::Closes => "closes the program".to_owned(),
                Trial::StillOpen => "does not narrow it to one model".to_owned(),
                Trial::Explains => format!("explains {goal}"),
                Trial::NotExplaining => format!("does not explain {goal}"),
            };
            format!("{}: {} {outcome}", it.origin, it.label)
        });
        section(text, "DERIVATION", &self.derivation, |it| {
            let verb = if it.holds { "follows" } else { "DOES NOT follow" };
            format!("{}: {} {verb} from {}", it.origin, it.conclusion, it.from.join(", "))
        });
        section(text, "FALSE BELIEFS", &self.beliefs, |it| {
            format!("{}: {} believes {}", it.origin, it.agent, it.claim)
        });
    }
}
