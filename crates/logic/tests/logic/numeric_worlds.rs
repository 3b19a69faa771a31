//! Comparisons and the search of situations, in random programs, against a list of all worlds.

use std::ops::RangeInclusive;

use elenchos_logic::{Kind, Proof, Scenario, ScenarioSearch, Status};
use fastrand::Rng;

use crate::report;
use crate::scenarios::search;

const SEED: u64 = 8;
const OPERATORS: [&str; 6] = ["<", "<=", "=", "!=", ">=", ">"];
const CONSTANTS: RangeInclusive<i64> = -1..=1;
/// Wide enough to show all that the constants can tell apart.
const NUMBERS: RangeInclusive<i64> = -2..=2;

/// Two variables are numbers and the rest are 0 or 1.
type World = [i64; 7];
const INPUTS: [usize; 4] = [0, 1, 2, 3];
const OUTPUTS: [usize; 3] = [4, 5, 6];
const ALL: [usize; 7] = [0, 1, 2, 3, 4, 5, 6];
const QUANTITIES: [usize; 2] = [0, 4];

#[derive(Debug, Clone, Copy, PartialEq)]
struct Literal {
    variable: usize,
    operator: &'static str,
    constant: i64,
    is_true: bool,
}

#[derive(Debug, Clone)]
enum Claim {
    Fact(Literal),
    Exclusive(Literal, Literal),
    AtLeast(Literal, Literal),
    Rule { when: Vec<Literal>, is_any: bool, then: Literal, unless: Option<Literal> },
    Choice { when: Literal, then: [Literal; 2] },
}

impl Literal {
    fn random(random: &mut Rng, variables: &[usize]) -> Self {
        let (variable, is_true) = (*random.choice(variables).unwrap(), random.bool());
        match QUANTITIES.contains(&variable) {
            true => {
                Self { variable, operator: random.choice(OPERATORS).unwrap(), constant: random.i64(CONSTANTS), is_true }
            }
            false => Self { variable, operator: "=", constant: 1, is_true },
        }
    }

    fn read(text: &str) -> Self {
        let words: Vec<&str> = text.trim_start_matches("NOT v").trim_start_matches('v').split(' ').collect();
        let operator = OPERATORS.into_iter().find(|it| *it == words[1]).unwrap_or("=");
        let constant = words.get(2).map_or(1, |it| it.parse().unwrap());
        Self { variable: words[0].parse().unwrap(), operator, constant, is_true: !text.starts_with("NOT") }
    }

    fn text(self) -> String {
        let Self { variable, operator, constant, is_true } = self;
        let rest = if QUANTITIES.contains(&variable) { format!("{operator} {constant}") } else { "on".into() };
        format!("{}v{variable} {rest}", if is_true { "" } else { "NOT " })
    }

    fn holds(self, world: &World) -> bool {
        let order = world[self.variable].cmp(&self.constant);
        let results = [order.is_lt(), order.is_le(), order.is_eq(), order.is_ne(), order.is_ge(), order.is_gt()];
        results[OPERATORS.iter().position(|it| *it == self.operator).unwrap()] == self.is_true
    }
}

impl Claim {
    fn list(random: &mut Rng, variables: &[usize]) -> Self {
        let [a, b] = [0, 1].map(|_| Literal { is_true: true, ..Literal::random(random, variables) });
        if a != b && random.bool() { Self::Exclusive(a, b) } else { Self::AtLeast(a, b) }
    }

    /// Any variable may have any role.
    fn random(random: &mut Rng) -> Self {
        let [a, b, c] = [0; 3].map(|_| Literal::random(random, &ALL));
        match random.usize(..8) {
            0 => Self::Fact(a),
            1 => Self::list(random, &ALL),
            2 => Self::Choice { when: a, then: [b, c] },
            3 => Self::Rule { when: vec![a], is_any: false, then: b, unless: Some(c) },
            4 => Self::Rule { when: vec![a, b], is_any: random.bool(), then: c, unless: None },
            _ => Self::Rule { when: vec![a], is_any: false, then: b, unless: None },
        }
    }

    fn text(&self, label: usize) -> String {
        match self {
            Self::Fact(it) => format!("{}{}", if it.is_true { "FACT " } else { "" }, it.text()),
            Self::Exclusive(a, b) => format!("PREMISE p{label}:|EXCLUSIVE|{}|{}", a.text(), b.text()),
            Self::AtLeast(a, b) => format!("PREMISE p{label}:|ATLEAST|{}|{}", a.text(), b.text()),
            Self::Choice { when, then: [a, b] } => {
                format!("PREMISE p{label}:|WHEN {}|THEN {}|OR {}", when.text(), a.text(), b.text())
            }
            Self::Rule { when, is_any, then, unless } => {
                let when =
                    when.iter().map(|it| it.text()).collect::<Vec<_>>().join(if *is_any { "|OR " } else { "|AND " });
                let unless = unless.map(|it| format!("|UNLESS {}", it.text())).unwrap_or_default();
                format!("RULE p{label}:|WHEN {when}|THEN {}{unless}", then.text())
            }
        }
    }

    fn holds(&self, world: &World) -> bool {
        match self {
            Self::Fact(it) => it.holds(world),
            Self::Exclusive(a, b) => !(a.holds(world) && b.holds(world)),
            Self::AtLeast(a, b) => a.holds(world) || b.holds(world),
            Self::Choice { when, then } => !when.holds(world) || then.iter().any(|it| it.holds(world)),
            Self::Rule { when, is_any, then, unless } => {
                let is_met =
                    if *is_any { when.iter().any(|it| it.holds(world)) } else { when.iter().all(|it| it.holds(world)) };
                !is_met || then.holds(world) || unless.is_some_and(|it| it.holds(world))
            }
        }
    }

    fn has_conditions(&self) -> bool {
        matches!(self, Self::Rule { .. } | Self::Choice { .. })
    }
}

fn all_worlds() -> Vec<World> {
    ALL.into_iter().fold(vec![[0; 7]], |worlds, variable| {
        let values = if QUANTITIES.contains(&variable) { NUMBERS } else { 0..=1 };
        let with = |value| {
            worlds.iter().map(move |world| std::array::from_fn(|at| if at == variable { value } else { world[at] }))
        };
        values.flat_map(with).collect()
    })
}

fn models<'a>(worlds: &[World], claims: impl Iterator<Item = &'a Claim> + Clone) -> Vec<World> {
    worlds.iter().copied().filter(|world| claims.clone().all(|it| it.holds(world))).collect()
}

/// The program, and the line on which each claim starts.
fn written(claims: &[Claim]) -> (String, Vec<u32>) {
    let (mut text, mut lines) = (String::new(), Vec::new());
    for (label, claim) in claims.iter().enumerate() {
        lines.push(text.matches('|').count() as u32 + 1);
        text += &(claim.text(label) + "|");
    }
    (text, lines)
}

fn is_in(situation: &[String], world: &World) -> bool {
    situation.iter().all(|it| Literal::read(it).holds(world))
}

#[test]
fn verdicts_goals_and_derived_comparisons_agree_with_all_worlds() {
    let (mut random, worlds, mut counts) = (Rng::with_seed(SEED), all_worlds(), [0; 2]);
    for _ in 0..1_000 {
        let facts: Vec<Claim> =
            (0..random.usize(1..=3)).map(|_| Claim::Fact(Literal::random(&mut random, &QUANTITIES))).collect();
        let goal = Literal { is_true: true, ..Literal::random(&mut random, &QUANTITIES) };
        let can_be = |models: &[World]| [true, false].map(|value| models.iter().any(|it| goal.holds(it) == value));

        // From facts alone, a rule fires just when its condition holds for every number that fits them.
        let text = format!("{}RULE r:|WHEN {}|THEN goal met", written(&facts).0, goal.text());
        let (found, fitting) = (report(&text), models(&worlds, facts.iter()));
        assert_eq!(found.status == Status::Conflict, fitting.is_empty(), "{text}");
        assert!(found.unsat_core.is_empty(), "{text}");
        if !fitting.is_empty() {
            assert_eq!(found.derived.iter().any(|it| it.origin.kind == Kind::Rule), !can_be(&fitting)[1], "{text}");
        }

        let others =
            (0..6).map(|_| Claim::random(&mut random)).filter(|it| !matches!(it, Claim::Rule { unless: Some(_), .. }));
        let claims: Vec<Claim> = facts.into_iter().chain(others).collect();
        let text = format!("{}PROVE {}", written(&claims).0, goal.text());
        let (found, models) = (report(&text), models(&worlds, claims.iter()));
        let expected = match can_be(&models) {
            [true, true] => Proof::Open,
            [true, false] => Proof::Proved,
            [false, true] => Proof::Refuted,
            [false, false] => Proof::Vacuous,
        };
        assert_eq!((found.status == Status::Conflict, found.goals[0].outcome), (models.is_empty(), expected), "{text}");
        assert!(
            found.derived.iter().all(|it| models.iter().all(|world| Literal::read(&it.atom).holds(world) == it.value)),
            "{text}"
        );
        counts[usize::from(models.is_empty())] += 1;
    }
    assert!(counts.iter().all(|count| *count > 200), "{counts:?}");
}

/// Searches, and holds each finding to be allowed, impossible and smallest, with rules of which none is spare.
fn checked_findings(claims: &[Claim], worlds: &[World]) -> Option<Vec<Scenario>> {
    let (text, lines) = written(claims);
    let scenarios = search(&text).scenarios.filter(|it| it.search != ScenarioSearch::Skipped)?;
    assert_eq!(scenarios.search, ScenarioSearch::Complete, "{text}");
    let (allowed, possible) =
        (models(worlds, claims.iter().filter(|it| !it.has_conditions())), models(worlds, claims.iter()));
    for Scenario { situation, rules } in &scenarios.findings {
        assert!(allowed.iter().any(|it| is_in(situation, it)), "{text}: {situation:?}");
        for at in 0..situation.len() {
            let smaller = [&situation[..at], &situation[at + 1..]].concat();
            assert!(possible.iter().any(|it| is_in(&smaller, it)), "{text}: {situation:?}");
        }
        let inside: Vec<World> = worlds.iter().copied().filter(|it| is_in(situation, it)).collect();
        let blamed: Vec<&Claim> =
            rules.iter().map(|it| &claims[lines.binary_search(&it.origin.line).unwrap()]).collect();
        assert!(models(&inside, blamed.iter().copied()).is_empty(), "{text}: {situation:?}");
        for at in 0..blamed.len() {
            let fewer = blamed[..at].iter().chain(&blamed[at + 1..]).copied();
            assert!(!models(&inside, fewer).is_empty(), "{text}: {situation:?}");
        }
    }
    Some(scenarios.findings)
}

#[test]
fn every_finding_in_any_program_is_a_smallest_impossible_situation() {
    let (mut random, worlds, mut findings) = (Rng::with_seed(SEED), all_worlds(), 0);
    for _ in 0..600 {
        let claims: Vec<Claim> = (0..random.usize(2..=8)).map(|_| Claim::random(&mut random)).collect();
        findings += checked_findings(&claims, &worlds).map_or(0, |it| it.len());
    }
    assert!(findings > 100, "{findings}");
}

#[test]
fn the_findings_cover_just_the_inputs_for_which_no_outputs_fit() {
    let (mut random, worlds, mut counts) = (Rng::with_seed(SEED), all_worlds(), [0; 2]);
    for _ in 0..600 {
        let mut restrictions = Vec::new();
        restrictions.extend(random.bool().then(|| Claim::list(&mut random, &INPUTS)));
        restrictions.extend(random.bool().then(|| Claim::Fact(Literal::random(&mut random, &INPUTS))));
        let (mut claims, mut concluded) = (restrictions.clone(), Vec::new());
        claims.extend(random.bool().then(|| Claim::list(&mut random, &OUTPUTS)));
        for _ in 0..random.usize(2..=5) {
            let [a, b, c] = [0; 3].map(|_| Literal::random(&mut random, &INPUTS));
            let [then, other] = [0; 2].map(|_| Literal::random(&mut random, &OUTPUTS));
            let chained = random.choice(&concluded).copied().unwrap_or(b);
            let when = [vec![a], vec![a, b], vec![chained], vec![a, chained]][random.usize(..4)].clone();
            if random.usize(..6) == 0 {
                claims.push(Claim::Choice { when: a, then: [then, other] });
                continue;
            }
            claims.push(Claim::Rule {
                when,
                is_any: random.usize(..4) == 0,
                then,
                unless: (random.usize(..4) == 0).then_some(c),
            });
            concluded.push(then);
        }
        let Some(findings) = checked_findings(&claims, &worlds) else { continue };
        let possible = models(&worlds, claims.iter());
        let inputs = models(&worlds, restrictions.iter()).into_iter().filter(|it| it[INPUTS.len()..] == [0; 3]);
        for world in inputs {
            let clashes = !possible.iter().any(|it| it[..INPUTS.len()] == world[..INPUTS.len()]);
            let mut about_inputs =
                findings.iter().filter(|it| it.situation.iter().all(|it| INPUTS.contains(&Literal::read(it).variable)));
            let is_reported = about_inputs.any(|it| is_in(&it.situation, &world));
            assert_eq!(is_reported, clashes, "{}: {world:?} {findings:?}", written(&claims).0);
        }
        counts[usize::from(findings.is_empty())] += 1;
    }
    assert!(counts.iter().all(|count| *count > 100), "{counts:?}");
}
