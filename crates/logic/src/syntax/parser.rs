//! Statements that run over several lines, and going on after an error.

use super::forms::{class_of, is_reserved, is_statement_keyword};
use super::line::{Cursor, Parsed, first_word, lines};
use super::statement::{Head, head};
use super::{Body, Dialect, ListKind, Principle, Range, Shape, Side, Statement, SyntaxError};
use crate::names::Names;

pub fn declares_domain(text: &str) -> bool {
    text.contains("DOMAIN") && lines(text).any(|(_, line)| first_word(line) == Some("DOMAIN"))
}

/// After an error it goes on at the next line that opens a statement, so that one pass finds them all.
pub fn parse(text: &str, dialect: Dialect, names: &mut Names) -> Result<Vec<Statement>, Vec<SyntaxError>> {
    let mut parser = Parser { lines: lines(text).collect(), next: 0, dialect, names };
    let (mut statements, mut errors) = (Vec::new(), Vec::new());
    while parser.next < parser.lines.len() {
        let first = parser.next;
        match parser.statement() {
            Ok(statement) => statements.push(statement),
            Err(error) => {
                errors.push(*error);
                parser.next = parser.next.max(first + 1);
                while parser.upcoming().is_some_and(|word| !is_statement_keyword(&word.to_uppercase())) {
                    parser.next += 1;
                }
            }
        }
    }
    if errors.is_empty() { Ok(statements) } else { Err(errors) }
}

struct Parser<'a, 'n> {
    lines: Vec<(u32, &'a str)>,
    next: usize,
    dialect: Dialect,
    names: &'n mut Names,
}

impl<'a> Parser<'a, '_> {
    /// The first word of the next line.
    fn upcoming(&self) -> Option<&'a str> {
        first_word(self.lines.get(self.next)?.1)
    }

    fn cursor(&mut self, index: usize, class: &'static str) -> Cursor<'a, '_> {
        let mut cursor = Cursor::new(self.lines[index], self.dialect, self.names);
        cursor.class = class;
        cursor
    }

    fn take(&mut self, class: &'static str) -> Cursor<'a, '_> {
        self.next += 1;
        self.cursor(self.next - 1, class)
    }

    /// The next line after its first word, if that is `keyword`.
    fn accept(&mut self, keyword: &'static str) -> Option<Cursor<'a, '_>> {
        (self.upcoming() == Some(keyword)).then(|| {
            let mut line = self.take(keyword);
            line.take();
            line
        })
    }

    /// Makes the error for a missing line. The line that came instead is left for the next statement.
    fn missing(&mut self, class: &'static str, what: &str) -> Box<SyntaxError> {
        if self.next < self.lines.len() {
            return self.cursor(self.next, class).expected(what);
        }
        let mut last = self.cursor(self.next - 1, class);
        while last.take().is_some() {}
        last.error(format!("expected {what}, but the text ends"))
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let line = self.lines[self.next].0;
        let body = match head(&mut self.take("statement"))? {
            Head::Whole(body) => body,
            Head::Set(name) => {
                let mut elements = Vec::new();
                while self.is_at_item() {
                    let mut item = self.take("SET");
                    elements.push(item.name("an element")?);
                    item.end()?;
                }
                if elements.is_empty() {
                    return Err(self.missing("SET", "an element"));
                }
                Body::Set { name, elements }
            }
            Head::Principle { is_rule, label, each } => {
                let shape = if is_rule { self.rule()? } else { self.premise()? };
                Body::Principle(Box::new(Principle { label, each, shape }))
            }
        };
        Ok(Statement { line, body })
    }

    /// A word that may be a name as well as a keyword starts an item only on an indented line that is no statement.
    fn is_at_item(&mut self) -> bool {
        match self.upcoming() {
            None | Some("UNLESS") => false,
            Some(word) if is_reserved(word, self.dialect) => false,
            Some(word) if is_statement_keyword(word) => {
                self.lines[self.next].1.starts_with(char::is_whitespace)
                    && head(&mut self.cursor(self.next, "other")).is_err()
            }
            Some(_) => true,
        }
    }

    fn premise(&mut self) -> Parsed<Shape> {
        let kind = match self.upcoming() {
            Some("EXCLUSIVE") => ListKind::Exclusive,
            Some("FORBIDS") => ListKind::Forbids,
            Some("ONEOF") => ListKind::OneOf,
            Some("ATLEAST") => ListKind::AtLeast,
            Some("EXISTS") => return self.exists(),
            Some("WHEN") => {
                let (when, then) = (self.side("WHEN")?, self.side("THEN")?);
                return match self.upcoming() {
                    Some("UNLESS") => Err(self.take("UNLESS").error("only a RULE can have an exception")),
                    _ => Ok(Shape::Implication { when, then }),
                };
            }
            _ => return Err(self.missing("PREMISE", "WHEN, EXCLUSIVE, FORBIDS, ONEOF, ATLEAST or EXISTS")),
        };
        let (opening, class) = (self.next, self.upcoming().and_then(class_of).unwrap_or("other"));
        self.accept(class).map_or(Ok(()), |line| line.end())?;
        let mut atoms = Vec::new();
        while self.is_at_item() {
            atoms.push(self.take(class).last_atom()?);
        }
        if atoms.len() < 2 {
            return Err(self
                .cursor(opening, "other")
                .error("a list needs at least two atoms, and none may start with NOT"));
        }
        Ok(Shape::List(kind, atoms))
    }

    fn exists(&mut self) -> Parsed<Shape> {
        let mut line = self.take("EXISTS");
        line.take();
        let binder = line.name("a name to bind")?;
        let range = if line.accept("IN") {
            Range::Set(line.name("a set")?)
        } else if line.accept("WITNESS") {
            Range::Witness(line.name("a name")?)
        } else {
            Range::Unstated
        };
        line.end()?;
        if !self.is_at_item() {
            return Err(self.missing("EXISTS", "an atom"));
        }
        Ok(Shape::Exists { binder, range, atom: self.take("EXISTS").last_atom()? })
    }

    fn rule(&mut self) -> Parsed<Shape> {
        if self.upcoming() != Some("WHEN") {
            return Err(self.missing("RULE", "WHEN"));
        }
        let (when, then, mut unless) = (self.side("WHEN")?, self.side("THEN")?, Vec::new());
        while let Some(mut line) = self.accept("UNLESS") {
            unless.push(line.last_literal()?);
        }
        Ok(Shape::Rule { when, then, unless })
    }

    fn side(&mut self, keyword: &'static str) -> Parsed<Side> {
        let Some(mut first) = self.accept(keyword) else { return Err(self.missing(keyword, keyword)) };
        let mut literals = vec![first.last_literal()?];
        let is_any = self.upcoming() == Some("OR");
        let (joiner, other) = if is_any { ("OR", "AND") } else { ("AND", "OR") };
        while let Some(mut line) = self.accept(joiner) {
            literals.push(line.last_literal()?);
        }
        if self.upcoming() == Some(other) {
            return Err(self.take(other).error("one side cannot mix AND with OR; split the statement"));
        }
        Ok(Side { is_any, literals })
    }
}
