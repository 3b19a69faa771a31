//! Ports, and the values that PROVIDE, data files and the caller give to them and to other atoms.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use elenchos_base::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Compiler, Scope};
use crate::load::{composed, statements};
use crate::names::Name;
use crate::program::{AtomId, Key, Lit, StatementId};
use crate::syntax::{Atom, Body, Dialect, Statement, lone_atom};
use crate::{Binding, Failure, Invalid, Kind, Placeholder, Source, Supply};

pub struct Port {
    atom: AtomId,
    statement: StatementId,
    default: Option<bool>,
}

pub struct Given {
    /// The atom that gets the value. With no domain, it is looked for in every domain.
    key: Key,
    value: Option<bool>,
    origin: String,
    source: Arc<str>,
    /// Zero for a value from the caller.
    line: u32,
}

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} by {}", self.value.map_or("left unknown".to_owned(), |value| value.to_string()), self.origin)
    }
}

impl Given {
    fn invalid(&self, code: Code, message: String, hint: impl Into<String>) -> Failure {
        let invalid = Invalid::new(code, message, hint);
        if self.line == 0 { invalid } else { invalid.at(&self.source, self.line) }.into()
    }
}

impl Compiler<'_> {
    pub(super) fn declare_port(&mut self, scope: &Scope, line: u32, name: Name, default: Option<bool>) {
        let statement = self.add_statement(&scope.source, line, Kind::Var, Name::NONE);
        let atom = self.intern(
            Key { domain: scope.file.domain, words: [name, Name::NONE, Name::NONE], comparison: None },
            statement,
        );
        self.ports.push(Port { atom, statement, default });
    }

    pub(super) fn provide(&mut self, scope: &Scope, line: u32, atom: Atom, value: bool) -> Result<(), Failure> {
        let domain =
            if atom.prefix == Name::NONE { Name::NONE } else { scope.key(atom, line, &self.program.names)?.domain };
        let (key, source) = (Key { domain, words: atom.words, comparison: atom.comparison }, Arc::clone(&scope.source));
        self.provided.push(Given { key, value: Some(value), origin: format!("PROVIDE {source}"), source, line });
        Ok(())
    }

    /// The first declaration of a port wins.
    pub(super) fn require_declared_ports(&mut self) -> Result<(), Failure> {
        let mut declared = FxHashSet::default();
        self.ports.retain(|port| declared.insert(port.atom));
        let program = &self.program;
        let is_undeclared =
            |atom: &AtomId| program.is_port(*atom) && !program.is_hidden(*atom) && !declared.contains(atom);
        let Some(atom) = (0..program.atoms.len()).find(is_undeclared).map(|id| &program.atoms[id]) else {
            return Ok(());
        };
        let name = &program.names[atom.key.words[0]];
        let hint =
            self.port_suggestion(atom.key.words[0], &format!("add a predicate, or declare it with `VAR {name}`"));
        Err(self.invalid(
            atom.first_use,
            Code::PortUnknown,
            format!("`{name}` is one word, and no VAR declares it"),
            hint,
        ))
    }

    fn port_suggestion(&self, name: Name, otherwise: &str) -> String {
        let ports = self.ports.iter().map(|port| self.program.atoms[port.atom].key.words[0]);
        self.program.names.suggestion(name, ports, otherwise)
    }

    pub(super) fn bind(&mut self, scopes: &[Scope], bindings: &[Binding], data: &[Source]) -> Result<(), Failure> {
        let domains: BTreeSet<Name> = scopes.iter().map(|scope| scope.file.domain).collect();
        let dialect = if domains.contains(&Name::NONE) { Dialect::Flat } else { Dialect::Domains };
        let mut given = std::mem::take(&mut self.provided);
        for source in data {
            given.extend(self.read_data(source, dialect)?);
        }
        for binding in bindings {
            given.push(self.read_binding(binding, dialect)?);
        }
        let mut values: FxHashMap<AtomId, &Given> = FxHashMap::default();
        let compared = self.program.atoms.iter().filter(|atom| atom.key.comparison.is_some());
        let quantities: FxHashMap<Key, StatementId> = compared.map(|it| (it.key.quantity(), it.first_use)).collect();
        for it in &given {
            // A quantity may be given any value, not only those that the program compares it with.
            for domain in domains.iter().filter(|domain| [Name::NONE, **domain].contains(&it.key.domain)) {
                let key = Key { domain: *domain, ..it.key };
                if let Some(first_use) = quantities.get(&key.quantity()).filter(|_| key.comparison.is_some()) {
                    self.intern(key, *first_use);
                }
            }
            let atom = self.locate(it, &domains)?;
            match values.get(&atom) {
                Some(other) if other.value != it.value => {
                    let atom = self.program.atom_text(atom);
                    let message = format!("`{atom}` is {other} and {it}");
                    return Err(it.invalid(
                        Code::BindingDisputed,
                        message,
                        "no source of values wins over another; remove one",
                    ));
                }
                Some(_) => continue,
                None => drop(values.insert(atom, it)),
            }
            if let Some(value) = it.value.filter(|_| !self.program.is_port(atom)) {
                let statement = self.add_statement(&it.source, it.line, Kind::Provide, Name::NONE);
                self.program.assertions.push((statement, Lit::new(atom, value)));
            }
        }
        self.set_ports(&values);
        Ok(())
    }

    fn set_ports(&mut self, values: &FxHashMap<AtomId, &Given>) {
        let mut namesakes: FxHashMap<Name, usize> = FxHashMap::default();
        self.ports
            .iter()
            .for_each(|port| *namesakes.entry(self.program.atoms[port.atom].key.words[0]).or_default() += 1);
        for Port { atom, statement, default } in &self.ports {
            let (name, given) = (self.program.atoms[*atom].key.words[0], values.get(atom));
            let value = given.map_or(*default, |it| it.value);
            self.program.assertions.extend(value.map(|value| (*statement, Lit::new(*atom, value))));
            let key =
                if namesakes[&name] > 1 { self.program.atom_text(*atom) } else { self.program.names[name].to_owned() };
            let status = match (given, value) {
                (_, None) => Supply::Unset,
                (Some(_), _) => Supply::Supplied,
                (None, _) => Supply::Default,
            };
            self.program.placeholders.push(Placeholder {
                key,
                status,
                value,
                origin: given.map(|it| it.origin.clone()),
            });
        }
    }

    fn locate(&self, given: &Given, domains: &BTreeSet<Name>) -> Result<AtomId, Failure> {
        let Key { domain, words, comparison } = given.key;
        let searched = domains.iter().filter(|it| domain == Name::NONE || **it == domain);
        let found: Vec<AtomId> =
            searched.filter_map(|it| self.program.ids.get(&Key { domain: *it, ..given.key })).copied().collect();
        let key = self.program.key_text(given.key);
        match found[..] {
            [atom] => Ok(atom),
            [] if words[1] == Name::NONE && comparison.is_none() => {
                let hint = self.port_suggestion(words[0], "declare it with VAR");
                Err(given.invalid(
                    Code::PortUnknown,
                    format!("a value is given for `{key}`, and there is no such port"),
                    hint,
                ))
            }
            [] => Err(given.invalid(
                Code::AtomUnknown,
                format!("a value is given for `{key}`, which the program never names"),
                "check its spelling",
            )),
            _ => {
                let all: Vec<String> = found.iter().map(|atom| self.program.atom_text(*atom)).collect();
                Err(given.invalid(
                    Code::BindingAmbiguous,
                    format!("`{key}` is in several domains"),
                    format!("write one of {}", all.join(", ")),
                ))
            }
        }
    }

    fn read_data(&mut self, source: &Source, dialect: Dialect) -> Result<Vec<Given>, Failure> {
        let mut given = Vec::new();
        let name: Arc<str> = source.name.as_str().into();
        for Statement { line, body } in statements(source, dialect, &mut self.program.names)? {
            match body {
                Body::Domain(_) => {}
                Body::Provide(Atom { prefix, words, comparison }, value) => {
                    let (key, origin) = (Key { domain: prefix, words, comparison }, format!("data:{name}"));
                    given.push(Given { key, value: Some(value), origin, source: Arc::clone(&name), line });
                }
                _ => {
                    return Err(Invalid::new(
                        Code::DataInvalid,
                        "a data file holds only PROVIDE lines",
                        "move this to the program",
                    )
                    .at(&name, line)
                    .into());
                }
            }
        }
        Ok(given)
    }

    fn read_binding(&mut self, Binding { key, value, origin }: &Binding, dialect: Dialect) -> Result<Given, Failure> {
        let Some(Atom { prefix, words, comparison }) = lone_atom(&composed(key), dialect, &mut self.program.names)
        else {
            let hint =
                "a key is a port, an atom of two or three words or a comparison, with or without `domain.` before it";
            return Err(Invalid::new(Code::BindingInvalid, format!("`{key}` is no key"), hint).into());
        };
        let key = Key { domain: prefix, words, comparison };
        Ok(Given { key, value: *value, origin: origin.clone(), source: origin.as_str().into(), line: 0 })
    }
}
