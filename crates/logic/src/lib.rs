//! The `.vrf` logic language, from text to a verdict. It does no I/O, and nothing in it recurses on its input.
//!
//! `syntax` reads each file, `load` follows imports, and `compile` expands them into one ground `program`. Then `derive`
//! fires the rules, `inspect` holds each statement against the three-valued result, and `search` asks a SAT solver
//! what that cannot tell. On request, `scenarios` looks for situations in which the rules would clash.
//!
//! Internal to Elenchos: this API may change in any release.

mod advice;
mod budget;
mod comparison;
mod compile;
mod derive;
mod failure;
mod human;
mod inspect;
mod load;
mod names;
mod program;
mod report;
mod sat;
mod scenarios;
mod search;
mod syntax;

pub use budget::{Limits, MOST_LITERALS};
pub use failure::{ErrorCaps, Exhausted, Failure, Invalid};
pub use human::HumanOptions;
pub use load::{Files, Source, fold_path};
pub use report::*;
pub use scenarios::MOST_SCENARIOS;
pub use syntax::SyntaxError;

/// A value from outside the program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Binding {
    /// A port or an atom, with or without its domain.
    pub key: String,
    /// `None` keeps a port unknown, whatever its DEFAULT.
    pub value: Option<bool>,
    /// Who gave it, such as `CLI`.
    pub origin: String,
}

/// All that a check is given.
pub struct Input<'a> {
    pub program: Source,
    pub files: &'a dyn Files,
    pub bindings: Vec<Binding>,
    /// Files of PROVIDE lines.
    pub data: Vec<Source>,
}

/// Which situations a check covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Situations {
    /// The one that the facts state.
    Stated,
    /// Also every other that the facts and premises allow.
    All,
}

pub fn check(input: Input<'_>, limits: &Limits) -> Result<Report, Failure> {
    check_in(Situations::Stated, input, limits)
}

pub fn check_in(situations: Situations, input: Input<'_>, limits: &Limits) -> Result<Report, Failure> {
    let budget = budget::Budget::new(limits);
    let mut names = names::Names::default();
    let files = load::load(input.program, input.files, &mut names, &budget)?;
    let program = compile::compile(&files, &input.bindings, &input.data, names, &budget)?;
    drop(files);
    let state = derive::derive(&program, &budget)?;
    let mut report = search::search(&program, &state, inspect::inspect(&program, &state), &budget)?;
    report.scenarios = match situations {
        Situations::Stated => None,
        Situations::All if report.conflicts.is_empty() => Some(scenarios::search(&program, &state, &budget)?),
        Situations::All => Some(Scenarios { search: ScenarioSearch::Skipped, findings: Vec::new() }),
    };
    advice::advise(&program, &state, &mut report);
    Ok(report.finished())
}

/// Reads a program and all that it imports, and returns each port's name with a key that means that port alone.
pub fn ports(program: Source, files: &dyn Files) -> Result<Vec<(String, String)>, Failure> {
    let (mut names, limits) = (names::Names::default(), Limits::default());
    let files = load::load(program, files, &mut names, &budget::Budget::new(&limits))?;
    let statements = files.iter().flat_map(|file| file.statements.iter().map(move |it| (file.domain, &it.body)));
    let ports = statements.filter_map(|(domain, body)| match *body {
        syntax::Body::Var { name, .. } => Some((&names[domain], &names[name])),
        _ => None,
    });
    let key = |domain: &str, name: &str| if domain.is_empty() { name.to_owned() } else { format!("{domain}.{name}") };
    Ok(ports.map(|(domain, name)| (name.to_owned(), key(domain, name))).collect())
}
