//! The first line of each statement.

use super::forms::{class_of, is_keyword, is_statement_keyword};
use super::line::{Cursor, Parsed};
use super::{Body, Each, SyntaxError};
use crate::names::Name;

const BOOLEAN: &str = "`true` or `false`";

pub enum Head {
    Whole(Body),
    Set(Name),
    Principle { is_rule: bool, label: Name, each: Each },
}

pub fn head(line: &mut Cursor) -> Parsed<Head> {
    let keyword = line.peek().unwrap_or_default();
    if !is_statement_keyword(keyword) {
        return Err(unknown(line));
    }
    line.take();
    line.class = class_of(keyword).filter(|_| keyword != "CHECK").unwrap_or("statement");
    let head = match keyword {
        "SET" => Head::Set(line.name("the set's name")?),
        "PREMISE" | "RULE" => return principle(line, keyword == "RULE"),
        _ => Head::Whole(whole(keyword, line)?),
    };
    line.end().map(|()| head)
}

fn unknown(line: &mut Cursor) -> Box<SyntaxError> {
    match line.peek().and_then(class_of) {
        Some(part) => line.error(format!("`{part}` cannot stand here")),
        None => line.expected("a statement"),
    }
}

fn whole(keyword: &str, line: &mut Cursor) -> Parsed<Body> {
    Ok(match keyword {
        "DOMAIN" => Body::Domain(line.name("the domain's name")?),
        "IMPORT" => {
            let quoted = line.peek().and_then(|word| word.strip_prefix('"')?.strip_suffix('"'));
            let path = quoted.ok_or_else(|| line.expected("a path in double quotes"))?.to_owned();
            line.take();
            Body::Import { path, alias: if line.accept("AS") { line.name("an alias")? } else { Name::NONE } }
        }
        "FACT" => {
            let atom = line.atom("BECAUSE")?;
            Body::Fact { atom, because: line.accept("BECAUSE").then(|| line.atom("")).transpose()? }
        }
        "NOT" => Body::Not(line.atom("")?),
        "ASSUME" => Body::Assume(line.literal("")?),
        "VAR" => {
            let name = line.name("the port's name")?;
            Body::Var { name, default: line.accept("DEFAULT").then(|| line.parse(BOOLEAN)).transpose()? }
        }
        "PROVIDE" => {
            let key = line.atom("")?;
            line.expect(":")?;
            Body::Provide(key, line.parse(BOOLEAN)?)
        }
        "CLOSE" => Body::Close { relation: line.name("a relation")?, closure: line.parse("a kind of closure")? },
        "PREFERS" => {
            let winner = line.name("a rule's label")?;
            line.expect("OVER")?;
            Body::Prefers { winner, loser: line.name("a rule's label")? }
        }
        "TOTAL" => {
            let relation = line.name("a relation")?;
            line.expect("ON")?;
            Body::Total { relation, set: line.name("a set")? }
        }
        "KNOWS" => Body::Knows { agent: line.name("an agent")?, claim: line.literal("")? },
        "BELIEVES" => Body::Believes { agent: line.name("an agent")?, claim: line.literal("")? },
        "PROVE" => Body::Prove(line.literal("")?),
        "TRY" => {
            let hypothesis = line.literal("FOR")?;
            Body::Try { hypothesis, goal: line.accept("FOR").then(|| line.literal("")).transpose()? }
        }
        "HENCE" => {
            let conclusion = line.literal("FROM")?;
            line.expect("FROM")?;
            let mut from = vec![line.literal("")?];
            while line.accept(",") {
                from.push(line.literal("")?);
            }
            Body::Hence { conclusion, from }
        }
        _ => {
            if line.peek().is_some_and(|word| word != "BIDIRECTIONAL") {
                line.name("a subject")?;
            }
            Body::Check { is_bidirectional: line.accept("BIDIRECTIONAL") }
        }
    })
}

fn principle(line: &mut Cursor, is_rule: bool) -> Parsed<Head> {
    let label = line.name("a label")?;
    let each = if line.accept("FOR") { each(line)? } else { Each::Once };
    line.expect(":")?;
    if line.peek().is_some() {
        let mut error = line.error("the body starts on the next line, with a keyword or an item a line");
        error.corrected = Some(unfolded(line));
        return Err(error);
    }
    Ok(Head::Principle { is_rule, label, each })
}

fn each(line: &mut Cursor) -> Parsed<Each> {
    let class = std::mem::replace(&mut line.class, "FOR");
    line.expect("EACH")?;
    let binder = line.name("a name to bind")?;
    let each = match line.rest().take(2).collect::<Vec<_>>()[..] {
        ["MENTIONED"] | ["MENTIONED", ":"] => {
            line.take();
            Each::Mentioned { binder }
        }
        _ if line.accept("IN") => Each::Element { binder, set: line.name("a set")? },
        _ => Each::Pair {
            left: binder,
            relation: line.name("IN, MENTIONED or a relation")?,
            right: line.name("a second name")?,
        },
    };
    line.class = class;
    Ok(each)
}

/// A premise that was written on one line, as it should be.
fn unfolded(line: &Cursor) -> String {
    let mut text = line.text.split_inclusive(':').next().unwrap_or_default().trim().to_owned();
    let mut starts_item = false;
    for word in line.rest() {
        match word {
            "," => {}
            _ if is_keyword(word) && !matches!(word, "NOT" | "IN" | "WITNESS") => text += &format!("\n  {word}"),
            _ if starts_item => text += &format!("\n    {word}"),
            _ => text += &format!(" {word}"),
        }
        starts_item = matches!(word, "," | "EXCLUSIVE" | "FORBIDS" | "ONEOF" | "ATLEAST");
    }
    text
}
