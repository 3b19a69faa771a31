//! A premise or rule to its ground copies.

use std::collections::hash_map::Entry;

use elenchos_base::Code;
use rustc_hash::FxHashSet;

use super::{Compiler, Labelled, Labels, Scope};
use crate::names::Name;
use crate::program::{Constraint, Key, Lit, Rule, Side, Span, StatementId};
use crate::syntax::{self, Atom, Each, ListKind, Literal, Principle, Range, Shape, is_statement_keyword};
use crate::{Failure, Invalid, Kind};

/// One copy of one statement.
#[derive(Clone, Copy)]
struct Instance<'a> {
    scope: &'a Scope<'a>,
    statement: StatementId,
    binders: [Name; 2],
    values: [Name; 2],
}

impl Instance<'_> {
    fn fill(&self, word: Name) -> Name {
        let position = self.binders.iter().position(|binder| *binder == word && word != Name::NONE);
        position.map_or(word, |at| self.values[at])
    }
}

fn kind_of(shape: &Shape) -> Kind {
    match shape {
        Shape::List(ListKind::Exclusive, _) => Kind::Exclusive,
        Shape::List(ListKind::Forbids, _) => Kind::Forbids,
        Shape::List(ListKind::OneOf, _) => Kind::OneOf,
        Shape::List(ListKind::AtLeast, _) => Kind::AtLeast,
        Shape::Exists { .. } => Kind::Exists,
        Shape::Implication { .. } => Kind::Premise,
        Shape::Rule { .. } => Kind::Rule,
    }
}

impl Compiler<'_> {
    pub(super) fn add_principle<'f>(
        &mut self,
        scope: &Scope,
        line: u32,
        principle: &'f Principle,
        labels: &mut Labels<'f>,
    ) -> Result<(), Failure> {
        let slot = match labels.entry(principle.label) {
            Entry::Vacant(slot) => slot,
            Entry::Occupied(known) if known.get().principle.sorted() == principle.sorted() => return Ok(()),
            Entry::Occupied(known) => {
                let (label, first) =
                    (&self.program.names[principle.label], self.program.statement(known.get().statement).line);
                let message = format!("the label `{label}` stands for something else on line {first}");
                return Err(Invalid::new(Code::LabelRedefined, message, "rename one of the two")
                    .at(&scope.file.name, line)
                    .into());
            }
        };
        let statement = self.add_statement(&scope.source, line, kind_of(&principle.shape), principle.label);
        let single = |elements: &[Name]| elements.iter().map(|element| [*element, Name::NONE]).collect();
        let (binders, bindings): (_, Vec<[Name; 2]>) = match principle.each {
            Each::Once => (Default::default(), vec![Default::default()]),
            Each::Element { binder, set } => ([binder, Name::NONE], single(&self.set(scope, statement, set)?)),
            Each::Mentioned { binder } => ([binder, Name::NONE], single(self.tables.subjects(scope.file.domain))),
            Each::Pair { left, relation, right } => ([left, right], self.pairs(scope, statement, relation).to_vec()),
        };
        let listed = match &principle.shape {
            Shape::List(_, atoms) => self.distinct_items(scope, statement, atoms)?,
            _ => Vec::new(),
        };
        let first_rule = self.program.rules.len();
        for values in &bindings {
            self.add_copy(Instance { scope, statement, binders, values: *values }, &principle.shape, &listed)?;
        }
        slot.insert(Labelled { principle, statement, first_rule, bindings });
        Ok(())
    }

    /// An atom that is written twice counts once. Two that only substitution makes equal stay two.
    fn distinct_items(
        &mut self,
        scope: &Scope,
        statement: StatementId,
        atoms: &[Atom],
    ) -> Result<Vec<Literal>, Failure> {
        let (mut seen, mut items) = (FxHashSet::default(), Vec::new());
        for atom in atoms {
            let names = &self.program.names;
            let key = scope.key(*atom, self.program.statement(statement).line, names)?;
            items.extend(seen.insert(key).then_some(Literal { atom: *atom, is_true: true }));
            let first = &names[atom.words[0]];
            if (3..=8).contains(&first.len()) && is_statement_keyword(&first.to_uppercase()) && seen.len() > 2 {
                let written = self.program.key_text(Key { domain: Name::NONE, ..key });
                let message = format!(
                    "`{written}` is taken for an item of this list; a statement would start with {}",
                    first.to_uppercase()
                );
                self.advise(statement, message);
            }
        }
        Ok(items)
    }

    fn add_copy(&mut self, copy: Instance, shape: &Shape, listed: &[Literal]) -> Result<(), Failure> {
        let statement = copy.statement;
        match shape {
            Shape::List(kind, _) => {
                let items = self.ground(copy, listed)?;
                if *kind != ListKind::AtLeast {
                    self.program.constraints.push((statement, Constraint::AtMostOne(items)));
                }
                if matches!(kind, ListKind::AtLeast | ListKind::OneOf) {
                    self.program.constraints.push((statement, Constraint::AtLeastOne(items)));
                }
                if *kind == ListKind::OneOf {
                    self.listed_values.extend(self.program[items].iter().map(|item| item.atom()));
                }
            }
            Shape::Exists { binder, range, atom } => self.add_exists(copy, *binder, *range, *atom)?,
            Shape::Implication { when, then } => {
                let implication =
                    Constraint::Implication { when: self.side(copy, when)?, then: self.side(copy, then)? };
                self.program.constraints.push((statement, implication));
            }
            Shape::Rule { then, .. } if then.is_any => {
                let hint = "a rule has to know what to derive; write a PREMISE instead";
                return Err(self.invalid(
                    statement,
                    Code::RuleUndecided,
                    "the THEN of a RULE cannot have OR".into(),
                    hint,
                ));
            }
            Shape::Rule { when, then, unless } => {
                let (when, then, unless) =
                    (self.side(copy, when)?, self.ground(copy, &then.literals)?, self.ground(copy, unless)?);
                self.program.rules.push(Rule { statement, when, then, unless, raises: Span::default() });
            }
        }
        Ok(())
    }

    fn add_exists(&mut self, copy: Instance, binder: Name, range: Range, atom: Atom) -> Result<(), Failure> {
        let atom = Atom { words: atom.words.map(|word| copy.fill(word)), ..atom };
        let candidates = match range {
            Range::Set(set) => self.set(copy.scope, copy.statement, copy.fill(set))?,
            Range::Witness(witness) => [copy.fill(witness)].into(),
            Range::Unstated => {
                let key = copy.scope.key(atom, self.program.statement(copy.statement).line, &self.program.names)?;
                let (claim, binder) = (self.program.key_text(key), &self.program.names[binder]);
                let hint =
                    format!("name the candidates: `EXISTS {binder} IN <set>` or `EXISTS {binder} WITNESS <name>`");
                self.program.gaps.push((copy.statement, vec![format!("{claim} (for some {binder})")], hint));
                return Ok(self.budget.expand(1)?);
            }
        };
        let start = self.program.literals.len() as u32;
        for candidate in candidates.iter() {
            let inner = Instance { binders: [binder, Name::NONE], values: [*candidate, Name::NONE], ..copy };
            self.ground(inner, &[Literal { atom, is_true: true }])?;
        }
        let items = Span(start, self.program.literals.len() as u32);
        self.program.constraints.push((copy.statement, Constraint::AtLeastOne(items)));
        Ok(())
    }

    fn side(&mut self, copy: Instance, side: &syntax::Side) -> Result<Side, Failure> {
        Ok(Side { is_any: side.is_any, literals: self.ground(copy, &side.literals)? })
    }

    fn ground(&mut self, copy: Instance, literals: &[Literal]) -> Result<Span, Failure> {
        self.budget.expand(literals.len())?;
        let start = self.program.literals.len() as u32;
        for Literal { atom, is_true } in literals {
            let atom = Atom { words: atom.words.map(|word| copy.fill(word)), ..*atom };
            let literal: Lit = self.literal(copy.scope, copy.statement, Literal { atom, is_true: *is_true })?;
            self.program.atoms[literal.atom()].is_constrained = true;
            self.program.literals.push(literal);
        }
        Ok(Span(start, self.program.literals.len() as u32))
    }
}
