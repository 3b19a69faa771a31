//! The sets, relations and subjects of each domain, gathered from all files before anything is expanded.

use std::rc::Rc;
use std::sync::Arc;

use elenchos_base::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::closure::{Pair, close};
use super::{Compiler, Scope};
use crate::budget::Budget;
use crate::names::{Name, Names};
use crate::program::StatementId;
use crate::syntax::{Body, Literal, Statement};
use crate::{Failure, Invalid, Kind};

/// A domain and a name in it.
type Qualified = (Name, Name);

#[derive(Default)]
pub struct Tables {
    /// For each domain and name, the set that was loaded last.
    sets: FxHashMap<Qualified, Rc<[Name]>>,
    sets_by_file: FxHashMap<(usize, Name), Rc<[Name]>>,
    relations: FxHashMap<Qualified, Rc<Vec<Pair>>>,
    subjects: FxHashMap<Name, Vec<Name>>,
    /// The last CLOSE of each relation that has one.
    closed: FxHashMap<Qualified, (Arc<str>, u32)>,
    /// The relations over which something ranges.
    consumed: FxHashSet<Qualified>,
}

fn distinct<T: Copy + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(*item)).collect()
}

impl Tables {
    pub fn gather(scopes: &[Scope], names: &Names, budget: &Budget) -> Result<Self, Failure> {
        let statements = || scopes.iter().flat_map(|scope| scope.file.statements.iter().map(move |it| (scope, it)));
        let mut tables = Self::default();
        let mut relations: FxHashMap<Qualified, Vec<Pair>> = FxHashMap::default();
        for (scope, Statement { line, body }) in statements() {
            match body {
                Body::Set { name, elements } => tables.add_set(scope, *line, *name, elements, names)?,
                Body::Fact { atom, .. } | Body::Not(atom) | Body::Assume(Literal { atom, .. }) => {
                    let (domain, [subject, predicate, object]) = (scope.key(*atom, *line, names)?.domain, atom.words);
                    tables.subjects.entry(domain).or_default().extend((predicate != Name::NONE).then_some(subject));
                    if matches!(body, Body::Fact { .. }) && object != Name::NONE && atom.comparison.is_none() {
                        relations.entry((domain, predicate)).or_default().push([subject, object]);
                    }
                }
                _ => {}
            }
        }
        tables.relations = relations.into_iter().map(|(name, pairs)| (name, distinct(pairs).into())).collect();
        tables.subjects.values_mut().for_each(|subjects| *subjects = distinct(subjects.drain(..)));
        for (scope, Statement { line, body }) in statements() {
            let Body::Close { relation, closure } = body else { continue };
            let pairs = close(&tables.pairs(scope, *relation), *closure, budget)?.map_err(|node| {
                let message = format!(
                    "`{}` has a cycle through `{}`, so it has no TRANSITIVE closure",
                    &names[*relation], &names[node]
                );
                Invalid::new(
                    Code::RelationCircular,
                    message,
                    "remove a pair of the cycle, or close it by SCC or EQUIVALENCE",
                )
                .at(&scope.file.name, *line)
            })?;
            tables.relations.insert((scope.file.domain, *relation), pairs.into());
            // To close a relation is not yet to use it.
            tables.consumed.remove(&(scope.file.domain, *relation));
            tables.closed.insert((scope.file.domain, *relation), (Arc::clone(&scope.source), *line));
        }
        Ok(tables)
    }

    fn add_set(
        &mut self,
        scope: &Scope,
        line: u32,
        name: Name,
        elements: &[Name],
        names: &Names,
    ) -> Result<(), Invalid> {
        let elements: Rc<[Name]> = distinct(elements.iter().copied()).into();
        let unordered = |elements: &[Name]| elements.iter().copied().collect::<FxHashSet<_>>();
        let earlier = self.sets_by_file.insert((scope.index, name), Rc::clone(&elements));
        if earlier.is_some_and(|earlier| unordered(&earlier) != unordered(&elements)) {
            let message = format!("the set `{}` is written twice, with different elements", &names[name]);
            return Err(
                Invalid::new(Code::SetRedefined, message, "merge the two, or rename one").at(&scope.file.name, line)
            );
        }
        self.sets.insert((scope.file.domain, name), elements);
        Ok(())
    }

    /// A relation's pairs in the file's own domain; if that has none, in the domains that it imports.
    fn pairs(&mut self, scope: &Scope, relation: Name) -> Rc<Vec<Pair>> {
        let own = (scope.file.domain, relation);
        self.consumed.insert(own);
        if let Some(pairs) = self.relations.get(&own) {
            return Rc::clone(pairs);
        }
        let mut pairs = Vec::new();
        for domain in scope.imported_domains().into_iter().rev() {
            if let Some(theirs) = self.relations.get(&(domain, relation)) {
                scope.note_use(domain);
                self.consumed.insert((domain, relation));
                pairs.extend_from_slice(theirs);
            }
        }
        distinct(pairs).into()
    }

    pub fn subjects(&self, domain: Name) -> &[Name] {
        self.subjects.get(&domain).map_or(&[], Vec::as_slice)
    }
}

impl Compiler<'_> {
    /// Finds a set in the file, else in its domain, else in a domain that it imports.
    pub(super) fn set(&self, scope: &Scope, statement: StatementId, name: Name) -> Result<Rc<[Name]>, Failure> {
        let Tables { sets, sets_by_file, .. } = &self.tables;
        let imported = || {
            let found = |domain| sets.get(&(domain, name)).inspect(|_| scope.note_use(domain));
            scope.imported_domains().into_iter().find_map(found)
        };
        let set =
            sets_by_file.get(&(scope.index, name)).or_else(|| sets.get(&(scope.file.domain, name))).or_else(imported);
        set.cloned().ok_or_else(|| {
            let names = &self.program.names;
            let hint = names.suggestion(
                name,
                sets.keys().map(|(_, name)| *name),
                "write it as `SET <name>`, with an element a line",
            );
            self.invalid(statement, Code::SetUnknown, format!("there is no set `{}`", &names[name]), hint)
        })
    }

    pub(super) fn pairs(&mut self, scope: &Scope, statement: StatementId, relation: Name) -> Rc<Vec<Pair>> {
        let pairs = self.tables.pairs(scope, relation);
        if pairs.is_empty() && self.program.statement(statement).kind != Kind::Total {
            let names = &self.program.names;
            let known = self.tables.relations.keys().map(|(_, name)| *name);
            let hint = names.suggestion(relation, known, "only a three-word FACT makes a pair");
            self.advise(
                statement,
                format!("the relation `{}` has no pairs, so this checks nothing; {hint}", &names[relation]),
            );
        }
        pairs
    }

    /// Marks the atoms that stand for pairs. A CLOSE asserts none of those that it adds, but none may be denied.
    pub(super) fn add_closed_pairs(&mut self) {
        let mut closed: Vec<_> = std::mem::take(&mut self.tables.closed).into_iter().collect();
        closed.sort();
        let stated: FxHashSet<_> = (self.program.assertions.iter())
            .filter(|(statement, _)| self.program.statement(*statement).kind == Kind::Fact)
            .map(|(_, literal)| literal.atom())
            .collect();
        for ((domain, relation), (source, line)) in closed {
            let statement = self.add_statement(&source, line, Kind::Close, relation);
            let keys = self.tables.relations[&(domain, relation)].iter().map(|[left, right]| crate::program::Key {
                domain,
                words: [*left, relation, *right],
                comparison: None,
            });
            let named = keys.filter_map(|key| self.program.ids.get(&key)).filter(|atom| !stated.contains(atom));
            for atom in named {
                self.program.closed_pairs.push((statement, *atom));
                self.tables.consumed.insert((domain, relation));
            }
        }
        for atom in &mut self.program.atoms {
            let [_, predicate, object] = atom.key.words;
            atom.is_pair = object != Name::NONE
                && atom.key.comparison.is_none()
                && self.tables.consumed.contains(&(atom.key.domain, predicate));
        }
    }
}
