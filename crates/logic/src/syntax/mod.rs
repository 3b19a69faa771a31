//! One file's text to its statements, or to all of its errors.

mod forms;
mod line;
mod parser;
mod statement;

pub use forms::{form_of, is_statement_keyword};
pub use line::lone_atom;
pub use parser::{declares_domain, parse};
use serde::Serialize;

use crate::comparison::Comparison;
use crate::names::Name;

/// Whether a program has domains. In one that has none, `.` is a letter and fewer words are reserved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Domains,
    Flat,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SyntaxError {
    /// The keyword concerned, `statement` or `other`.
    #[serde(skip)]
    pub class: &'static str,
    pub line: u32,
    /// From 1, in characters.
    pub column: usize,
    #[serde(skip)]
    pub width: usize,
    pub message: String,
    pub text: String,
    /// What was probably meant.
    pub corrected: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub prefix: Name,
    /// Subject, predicate and object, as far as there are any.
    pub words: [Name; 3],
    /// With one, the words name a quantity.
    pub comparison: Option<Comparison>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub atom: Atom,
    pub is_true: bool,
}

#[derive(Debug)]
pub struct Statement {
    pub line: u32,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Domain(Name),
    Import { path: String, alias: Name },
    Fact { atom: Atom, because: Option<Atom> },
    Not(Atom),
    Assume(Literal),
    Var { name: Name, default: Option<bool> },
    Provide(Atom, bool),
    Set { name: Name, elements: Vec<Name> },
    Close { relation: Name, closure: Closure },
    Principle(Box<Principle>),
    Check { is_bidirectional: bool },
    Prefers { winner: Name, loser: Name },
    Total { relation: Name, set: Name },
    Knows { agent: Name, claim: Literal },
    Believes { agent: Name, claim: Literal },
    Prove(Literal),
    Try { hypothesis: Literal, goal: Option<Literal> },
    Hence { conclusion: Literal, from: Vec<Literal> },
}

impl Body {
    /// Whether it only prepares for other statements, and says nothing that could be checked.
    pub fn is_declaration(&self) -> bool {
        use Body::{Check, Close, Domain, Import, Set, Var};
        matches!(self, Domain(_) | Import { .. } | Var { .. } | Set { .. } | Close { .. } | Check { .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Closure {
    Transitive,
    Symmetric,
    Reflexive,
    Equivalence,
    Scc,
}

/// A premise or a rule.
#[derive(Debug, Clone, PartialEq)]
pub struct Principle {
    pub label: Name,
    pub each: Each,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Each {
    Once,
    Element { binder: Name, set: Name },
    Pair { left: Name, relation: Name, right: Name },
    Mentioned { binder: Name },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    List(ListKind, Vec<Atom>),
    Exists { binder: Name, range: Range, atom: Atom },
    Implication { when: Side, then: Side },
    Rule { when: Side, then: Side, unless: Vec<Literal> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListKind {
    Exclusive,
    Forbids,
    OneOf,
    AtLeast,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Range {
    Set(Name),
    Witness(Name),
    Unstated,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Side {
    /// Joined by OR. A side of one literal is not.
    pub is_any: bool,
    pub literals: Vec<Literal>,
}

impl Principle {
    /// Returns a copy with its items sorted, so that two which differ only in order are equal.
    pub fn sorted(&self) -> Self {
        let mut sorted = self.clone();
        match &mut sorted.shape {
            Shape::List(_, atoms) => atoms.sort(),
            Shape::Exists { .. } => {}
            Shape::Implication { when, then } => [when, then].into_iter().for_each(|side| side.literals.sort()),
            Shape::Rule { when, then, unless } => {
                [&mut when.literals, &mut then.literals, unless].into_iter().for_each(|literals| literals.sort());
            }
        }
        sorted
    }
}
