//! Loaded files to one ground program.

mod arithmetic;
mod closure;
mod expand;
mod ports;
mod prefers;
mod scope;
mod tables;

use std::sync::Arc;

use elenchos_base::Code;
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use tables::Tables;

use crate::budget::Budget;
use crate::load::File;
use crate::names::{Name, Names};
use crate::program::{Atom, AtomId, Citation, Key, Lit, Program, Query, Span, Statement, StatementId};
use crate::syntax::{self, Body, Literal, Principle};
use crate::{Advice, Binding, Failure, Invalid, Kind, Source};

struct Compiler<'a> {
    program: Program,
    budget: &'a Budget<'a>,
    tables: Tables,
    /// In order of declaration.
    ports: Vec<ports::Port>,
    provided: Vec<ports::Given>,
    /// The atoms that ONEOF lists name.
    listed_values: FxHashSet<AtomId>,
    /// What a HENCE may cite besides labels: written assertions, and earlier conclusions.
    citable: FxHashSet<Lit>,
}

/// A file's premise or rule, once expanded.
struct Labelled<'a> {
    principle: &'a Principle,
    statement: StatementId,
    /// Its copies among the program's rules, and what each is a copy for.
    first_rule: usize,
    bindings: Vec<[Name; 2]>,
}

type Labels<'a> = FxHashMap<Name, Labelled<'a>>;

pub fn compile(
    files: &[File],
    bindings: &[Binding],
    data: &[Source],
    names: Names,
    budget: &Budget,
) -> Result<Program, Failure> {
    let mut scopes = (0..files.len()).map(|index| Scope::of(files, index, &names)).collect::<Result<Vec<_>, _>>()?;
    let tables = Tables::gather(&scopes, &names, budget)?;
    let mut compiler = Compiler {
        program: Program { names, ..Program::default() },
        budget,
        tables,
        ports: Vec::new(),
        provided: Vec::new(),
        listed_values: FxHashSet::default(),
        citable: FxHashSet::default(),
    };
    let labels = scopes.iter().map(|scope| compiler.add_file(scope)).collect::<Result<Vec<_>, _>>()?;
    // These refer to what may be written later, or in another file.
    for (scope, labels) in scopes.iter().zip(&labels) {
        compiler.add_preferences(scope, labels)?;
        compiler.add_inferences(scope, labels)?;
    }
    compiler.require_declared_ports()?;
    compiler.require_listed_values()?;
    compiler.bind(&scopes, bindings, data)?;
    require_content(files)?;
    compiler.add_closed_pairs();
    compiler.add_arithmetic()?;
    let unused = scopes.iter_mut().flat_map(|scope| scope.unused_imports(&compiler.program.names)).collect();
    Ok(Program { unused_imports: unused, ..compiler.program })
}

/// A program that says nothing would pass, and that would be taken for a result.
fn require_content(files: &[File]) -> Result<(), Invalid> {
    if files.iter().flat_map(|file| &file.statements).any(|it| !it.body.is_declaration()) {
        return Ok(());
    }
    let name = files.last().map_or("", |file| &file.name);
    let message = format!("there is nothing to check: {name} has only comments, blank lines or declarations");
    Err(Invalid::new(Code::LogicEmpty, message, "add a FACT, a PREMISE or a RULE").at(name, 1))
}

impl Compiler<'_> {
    fn add_file<'f>(&mut self, scope: &Scope<'f>) -> Result<Labels<'f>, Failure> {
        let mut labels = Labels::default();
        for syntax::Statement { line, body } in &scope.file.statements {
            self.budget.step()?;
            let line = *line;
            match body {
                Body::Principle(principle) => self.add_principle(scope, line, principle, &mut labels)?,
                Body::Fact { atom, because } => {
                    let fact = self.add_assertion(scope, line, Kind::Fact, Literal { atom: *atom, is_true: true })?;
                    if let Some(ground) = because {
                        let (statement, ground) =
                            self.add_remark(scope, line, Kind::Because, Literal { atom: *ground, is_true: true })?;
                        [fact, ground].into_iter().for_each(|literal| self.cite(literal));
                        self.program.grounds.push((statement, fact.atom(), ground.atom()));
                    }
                }
                Body::Not(atom) => {
                    _ = self.add_assertion(scope, line, Kind::Not, Literal { atom: *atom, is_true: false })?
                }
                Body::Assume(literal) => _ = self.add_assertion(scope, line, Kind::Assume, *literal)?,
                Body::Var { name, default } => self.declare_port(scope, line, *name, *default),
                Body::Provide(atom, value) => self.provide(scope, line, *atom, *value)?,
                Body::Check { is_bidirectional } => self.program.is_bidirectional |= is_bidirectional,
                Body::Total { relation, set } => self.add_total(scope, line, *relation, *set)?,
                Body::Knows { agent, claim } => {
                    let (statement, claim) = self.add_remark(scope, line, Kind::Knows, *claim)?;
                    self.cite(claim);
                    self.program.knowledge.push((statement, *agent, claim));
                }
                Body::Believes { agent, claim } => {
                    let (statement, claim) = self.add_remark(scope, line, Kind::Believes, *claim)?;
                    self.cite(claim);
                    self.program.queries.push((statement, Query::Believes { agent: *agent, claim }));
                }
                Body::Prove(goal) => {
                    let (statement, goal) = self.add_remark(scope, line, Kind::Prove, *goal)?;
                    self.program.queries.push((statement, Query::Prove(goal)));
                }
                Body::Try { hypothesis, goal } => {
                    let (statement, hypothesis) = self.add_remark(scope, line, Kind::Try, *hypothesis)?;
                    let goal = goal.map(|goal| self.literal(scope, statement, goal)).transpose()?;
                    self.program.queries.push((statement, Query::Try { hypothesis, goal }));
                }
                Body::Domain(_)
                | Body::Import { .. }
                | Body::Set { .. }
                | Body::Close { .. }
                | Body::Prefers { .. }
                | Body::Hence { .. } => {}
            }
        }
        Ok(labels)
    }

    fn add_statement(&mut self, source: &Arc<str>, line: u32, kind: Kind, label: Name) -> StatementId {
        self.program.statements.push(Statement { source: Arc::clone(source), line, kind, label });
        self.program.statements.len() as StatementId - 1
    }

    /// A statement about one literal.
    fn add_remark(
        &mut self,
        scope: &Scope,
        line: u32,
        kind: Kind,
        literal: Literal,
    ) -> Result<(StatementId, Lit), Failure> {
        let statement = self.add_statement(&scope.source, line, kind, Name::NONE);
        Ok((statement, self.literal(scope, statement, literal)?))
    }

    fn add_assertion(&mut self, scope: &Scope, line: u32, kind: Kind, literal: Literal) -> Result<Lit, Failure> {
        let (statement, literal) = self.add_remark(scope, line, kind, literal)?;
        self.program.assertions.push((statement, literal));
        self.citable.insert(literal);
        Ok(literal)
    }

    fn add_total(&mut self, scope: &Scope, line: u32, relation: Name, set: Name) -> Result<(), Failure> {
        let statement = self.add_statement(&scope.source, line, Kind::Total, Name::NONE);
        let elements = self.set(scope, statement, set)?;
        let served: FxHashSet<Name> = self.pairs(scope, statement, relation).iter().map(|[left, _]| *left).collect();
        let (names, relation) = (&self.program.names, &self.program.names[relation]);
        let unserved = elements.iter().filter(|element| !served.contains(element));
        let missing: Vec<String> =
            unserved.map(|it| format!("{} (no `{relation}` pair starts with it)", &names[*it])).collect();
        if !missing.is_empty() {
            let hint = format!("give each a `FACT <element> {relation} <something>`");
            self.program.gaps.push((statement, missing, hint));
        }
        Ok(())
    }

    fn add_inferences(&mut self, scope: &Scope, labels: &Labels) -> Result<(), Failure> {
        for syntax::Statement { line, body } in &scope.file.statements {
            let Body::Hence { conclusion, from } = body else { continue };
            let (statement, conclusion) = self.add_remark(scope, *line, Kind::Hence, *conclusion)?;
            let from =
                from.iter().map(|cited| self.citation(scope, labels, statement, *cited)).collect::<Result<_, _>>()?;
            self.citable.insert(conclusion);
            self.program.queries.push((statement, Query::Hence { conclusion, from }));
        }
        Ok(())
    }

    fn citation(
        &mut self,
        scope: &Scope,
        labels: &Labels,
        statement: StatementId,
        cited: Literal,
    ) -> Result<Citation, Failure> {
        let [word, second, _] = cited.atom.words;
        let is_one_word =
            cited.is_true && cited.atom.prefix == Name::NONE && second == Name::NONE && cited.atom.comparison.is_none();
        if let Some(labelled) = labels.get(&word).filter(|_| is_one_word) {
            return Ok(Citation::Statement(labelled.statement));
        }
        let literal = self.literal(scope, statement, cited)?;
        if self.citable.contains(&literal) {
            self.cite(literal);
            return Ok(Citation::Literal(literal));
        }
        let rule = "cite a label of this file, a written FACT, NOT or ASSUME, or an earlier HENCE's conclusion";
        let hint = self.program.names.suggestion(word, labels.keys().copied().filter(|_| is_one_word), rule);
        let shown = if is_one_word { self.program.names[word].to_owned() } else { self.program.literal_text(literal) };
        Err(self.invalid(statement, Code::ReferenceUnknown, format!("`{shown}` cannot be cited"), hint))
    }

    fn literal(
        &mut self,
        scope: &Scope,
        statement: StatementId,
        Literal { atom, is_true }: Literal,
    ) -> Result<Lit, Failure> {
        let key = scope.key(atom, self.program.statement(statement).line, &self.program.names)?;
        Ok(Lit::new(self.intern(key, statement), is_true))
    }

    fn intern(&mut self, key: Key, first_use: StatementId) -> AtomId {
        let Program { ids, atoms, .. } = &mut self.program;
        *ids.entry(key).or_insert_with(|| {
            atoms.push(Atom::new(key, first_use));
            atoms.len() - 1
        })
    }

    fn cite(&mut self, literal: Lit) {
        self.program.atoms[literal.atom()].is_cited = true;
    }

    fn span(&mut self, literals: impl IntoIterator<Item = Lit>) -> Span {
        let start = self.program.literals.len() as u32;
        self.program.literals.extend(literals);
        Span(start, self.program.literals.len() as u32)
    }

    /// A ONEOF names all the objects that its subject and predicate can have.
    fn require_listed_values(&self) -> Result<(), Failure> {
        let head = |atom: &Atom| (atom.key.domain, atom.key.words[0], atom.key.words[1]);
        let has_object = |atom: &&Atom| {
            atom.key.words[2] != Name::NONE && atom.key.domain != Name::NONE && atom.key.comparison.is_none()
        };
        let listed = || self.listed_values.iter().map(|id| &self.program.atoms[*id]).filter(has_object);
        let closed: FxHashSet<_> = listed().map(head).collect();
        let unlisted = self.program.atoms.iter().enumerate().filter(|(id, _)| !self.listed_values.contains(id));
        let Some(stray) = unlisted.map(|(_, atom)| atom).filter(has_object).find(|atom| closed.contains(&head(atom)))
        else {
            return Ok(());
        };
        let values = listed().filter(|atom| head(atom) == head(stray)).map(|atom| atom.key.words[2]);
        let hint =
            self.program.names.suggestion(stray.key.words[2], values, "add it to that list, or use a listed value");
        let message = format!("`{}` has a value that its ONEOF does not list", self.program.key_text(stray.key));
        Err(self.invalid(stray.first_use, Code::ValueUnlisted, message, hint))
    }

    fn advise(&mut self, statement: StatementId, message: String) {
        self.program.advice.push(Advice { origin: self.program.origin(statement), message });
    }

    fn invalid(&self, statement: StatementId, code: Code, message: String, hint: impl Into<String>) -> Failure {
        let Statement { source, line, .. } = self.program.statement(statement);
        Invalid::new(code, message, hint).at(source, *line).into()
    }
}
