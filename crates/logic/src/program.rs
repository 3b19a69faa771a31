//! A program after expansion: numbered atoms, and statements with no variables in them.

use std::ops::{Index, Not};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::comparison::Comparison;
use crate::names::{Name, Names};
use crate::{Advice, Kind, Origin, Placeholder, UnusedImport};

/// An index into [`Program::atoms`].
pub type AtomId = usize;
/// An index into [`Program::statements`].
pub type StatementId = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub fn new(atom: AtomId, is_true: bool) -> Self {
        Self((atom as u32) << 1 | u32::from(!is_true))
    }

    pub fn atom(self) -> AtomId {
        self.index() >> 1
    }

    pub fn is_true(self) -> bool {
        self.0 & 1 == 0
    }

    /// The literal as an index, which is below twice the number of atoms.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub domain: Name,
    pub words: [Name; 3],
    /// With one, the words name a quantity.
    pub comparison: Option<Comparison>,
}

impl Key {
    /// What all comparisons of one quantity have in common.
    pub fn quantity(self) -> Self {
        Self { comparison: None, ..self }
    }
}

pub struct Atom {
    /// The default for a hidden atom, which no program can name: a bound of a quantity, or one of [`Rule::raises`].
    pub key: Key,
    pub first_use: StatementId,
    /// It occurs in a premise or a rule, so models are told apart by it.
    pub is_constrained: bool,
    /// Something else draws on it, such as a BECAUSE.
    pub is_cited: bool,
    /// It is a pair of a relation that something ranges over.
    pub is_pair: bool,
}

impl Atom {
    pub fn new(key: Key, first_use: StatementId) -> Self {
        Self { key, first_use, is_constrained: false, is_cited: false, is_pair: false }
    }
}

pub struct Statement {
    pub source: Arc<str>,
    pub line: u32,
    pub kind: Kind,
    pub label: Name,
}

/// A stretch of [`Program::literals`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Span(pub u32, pub u32);

#[derive(Debug, Clone, Copy)]
pub struct Side {
    pub is_any: bool,
    pub literals: Span,
}

#[derive(Debug, Clone, Copy)]
pub enum Constraint {
    AtMostOne(Span),
    AtLeastOne(Span),
    Implication { when: Side, then: Side },
}

pub struct Rule {
    pub statement: StatementId,
    pub when: Side,
    pub then: Span,
    pub unless: Span,
    /// Signals that are true just when it fires. PREFERS makes a winner's signal an exception of the loser.
    pub raises: Span,
}

pub enum Query {
    Prove(Lit),
    Try { hypothesis: Lit, goal: Option<Lit> },
    Hence { conclusion: Lit, from: Vec<Citation> },
    Believes { agent: Name, claim: Lit },
}

#[derive(Clone, Copy)]
pub enum Citation {
    Statement(StatementId),
    Literal(Lit),
}

#[derive(Default)]
pub struct Program {
    pub names: Names,
    pub atoms: Vec<Atom>,
    pub ids: FxHashMap<Key, AtomId>,
    pub statements: Vec<Statement>,
    pub literals: Vec<Lit>,
    pub assertions: Vec<(StatementId, Lit)>,
    pub constraints: Vec<(StatementId, Constraint)>,
    pub rules: Vec<Rule>,
    /// A fact and its ground.
    pub grounds: Vec<(StatementId, AtomId, AtomId)>,
    pub knowledge: Vec<(StatementId, Name, Lit)>,
    /// Atoms that name a pair which a CLOSE added.
    pub closed_pairs: Vec<(StatementId, AtomId)>,
    pub queries: Vec<(StatementId, Query)>,
    /// What is open whatever the values are: the things missing, and a hint.
    pub gaps: Vec<(StatementId, Vec<String>, String)>,
    pub is_bidirectional: bool,
    pub placeholders: Vec<Placeholder>,
    pub unused_imports: Vec<UnusedImport>,
    pub advice: Vec<Advice>,
}

impl Index<Span> for Program {
    type Output = [Lit];

    fn index(&self, Span(start, end): Span) -> &[Lit] {
        &self.literals[start as usize..end as usize]
    }
}

impl Program {
    pub fn statement(&self, id: StatementId) -> &Statement {
        &self.statements[id as usize]
    }

    pub fn origin(&self, id: StatementId) -> Origin {
        let Statement { source, line, kind, label } = self.statement(id);
        let premise = (*label != Name::NONE).then(|| self.names[*label].to_owned());
        Origin { premise, kind: *kind, source: Arc::clone(source), line: *line }
    }

    pub fn is_hidden(&self, atom: AtomId) -> bool {
        self.atoms[atom].key.words[0] == Name::NONE
    }

    pub fn is_port(&self, atom: AtomId) -> bool {
        let Key { words, comparison, .. } = self.atoms[atom].key;
        words[1] == Name::NONE && comparison.is_none()
    }

    pub fn is_arithmetic(&self, rule: &Rule) -> bool {
        self.statement(rule.statement).kind == Kind::Arithmetic
    }

    /// If the literal is a comparison: its quantity, and what it says of that.
    pub fn comparison(&self, literal: Lit) -> Option<(Key, Comparison)> {
        let key = self.atoms[literal.atom()].key;
        Some((key.quantity(), key.comparison?.being(literal.is_true())))
    }

    /// `garden.north wet`.
    pub fn key_text(&self, key: Key) -> String {
        let mut text = self.names[key.domain].to_owned();
        for (word, gap) in key.words.into_iter().zip([".", " ", " "]).filter(|(word, _)| *word != Name::NONE) {
            text.push_str(if text.is_empty() { "" } else { gap });
            text.push_str(&self.names[word]);
        }
        text.extend(key.comparison.map(|comparison| format!(" {comparison}")));
        text
    }

    pub fn atom_text(&self, atom: AtomId) -> String {
        self.key_text(self.atoms[atom].key)
    }

    pub fn literal_text(&self, literal: Lit) -> String {
        let atom = self.atom_text(literal.atom());
        if literal.is_true() { atom } else { format!("NOT {atom}") }
    }
}

/// For each number below some bound, a list of numbers, all in one allocation.
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// Each list keeps the order of `pairs`.
    pub fn new(bound: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let mut starts = vec![0u32; bound + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![0; starts[bound + 1] as usize];
        for (key, item) in pairs {
            items[starts[key + 1] as usize] = item as u32;
            starts[key + 1] += 1;
        }
        Self { starts, items }
    }

    pub fn of(&self, key: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.items[self.starts[key] as usize..self.starts[key + 1] as usize].iter().map(|item| *item as usize)
    }
}
