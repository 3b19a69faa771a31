//! The shapes of sentences about what lies outside the page: calls, commands, files, databases and stored values.

use elenchos_base::text::straighten_quotes;

use super::actions::variable_name;
use super::memory::It;
use super::parser::{Parser, Rule};
use super::quantities::{bounded_value, comparison, how_many, is_figure, request, stored_name};
use super::tables::{JSON_TYPES, STREAMS};
use super::tokens::Kind;
use super::words::Word;
use crate::placeholders;
use crate::sentence::{
    Action, Check, Comparison, EffectCheck, FileTest, HttpCall, JsonTest, Operator, OutputTest, PageCheck, Query, Run,
};

pub(super) const ABOUT_EFFECTS: &[Rule<EffectCheck>] = &[file, query, stored_row, exit_code, log, output];

pub(super) fn body(p: &mut Parser) -> Option<String> {
    p.eat(Word::Colon);
    p.take(Kind::Json, |token| Some(token.text.clone())).or_else(|| p.quoted()).or_else(|| p.word(placeholders::is_one))
}

/// Any number of `with …`, of which the later may begin with "and" instead.
fn additions(p: &mut Parser, mut addition: impl FnMut(&mut Parser) -> Option<()>) {
    let mut is_first = true;
    while p.attempt(|p| ((!is_first && p.eat(Word::And)) | p.eat(Word::With)).then(|| addition(p))?).is_some() {
        is_first = false;
    }
}

fn text(p: &mut Parser) -> Option<String> {
    p.quoted().or_else(|| p.word(placeholders::is_one))
}

pub(super) fn call(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Call)?;
    let (method, url) = request(p)?;
    let mut call = HttpCall { method, url, ..HttpCall::default() };
    additions(p, |p| {
        if p.eat(Word::JsonBody) {
            call.body = Some(body(p).filter(|_| call.body.is_none())?);
        } else if p.eat(Word::Token) {
            call.headers.push(("Authorization".to_owned(), format!("Bearer {}", text(p)?)));
        } else if p.eat(Word::Cookie) {
            call.headers.push(("Cookie".to_owned(), p.name().filter(|cookie| cookie.contains('='))?));
        } else {
            call.headers.extend(p.expect(Word::Header).and_then(|()| p.series(header))?);
        }
        Some(())
    });
    call.save_as = p.attempt(|p| {
        let _ = p.eat(Word::Then) || p.eat(Word::And);
        p.expect(Word::SaveResponse)?;
        variable_name(p)
    });
    Some(Action::Call(call))
}

/// `"X-Team: 7"`, `"X-Team" set to "7"`.
fn header(p: &mut Parser) -> Option<(String, String)> {
    let written = p.name()?;
    let (name, value) = match written.split_once(':') {
        Some((name, value)) => (name.to_owned(), value.trim().to_owned()),
        None => (written, p.expect(Word::Assigned).and_then(|()| text(p))?),
    };
    let is_a_name = !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    is_a_name.then_some((name, value))
}

pub(super) fn run(p: &mut Parser) -> Option<Action> {
    p.expect(Word::Run)?;
    let mut run = Run { command: straighten_quotes(&p.name()?), ..Run::default() };
    additions(p, |p| {
        if p.eat(Word::Input) {
            p.eat(Word::Colon);
            let is_block = p.rest().first().is_some_and(|it| it.is_block);
            let lines = p.series(text).filter(|_| run.input.is_none())?.join("\n");
            run.input = Some(if is_block { lines } else { lines.replace("\\n", "\n") });
        } else {
            p.eat(Word::EnvironmentVariable);
            run.variables.push(environment_variable(p)?);
        }
        Some(())
    });
    Some(Action::Run(run))
}

/// `TZ set to "UTC"`, `TZ=UTC`.
fn environment_variable(p: &mut Parser) -> Option<(String, String)> {
    let written = p.name().or_else(|| p.word(|_| true))?;
    let (name, value) = match written.split_once('=') {
        Some((name, value)) => (name.to_owned(), value.to_owned()),
        None => (written, p.expect(Word::Assigned).and_then(|()| p.quoted().or_else(|| p.word(|_| true)))?),
    };
    let is_a_name = name.starts_with(|it: char| !it.is_ascii_digit())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    (is_a_name && (name.contains('_') || !name.contains(char::is_lowercase))).then_some((name, value))
}

fn file(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::File)?;
    let path = p.name()?;
    let test = (p.either(Word::Exists, Word::ExistsNot).map(FileTest::Exists))
        .or_else(|| p.either(Word::Changed, Word::Unchanged).map(FileTest::Changed))
        .or_else(|| comparison(p).map(FileTest::Content))?;
    Some(EffectCheck::File { path, test })
}

fn query(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::Query)?;
    p.eat(Word::Colon);
    let sql = straighten_quotes(&p.name()?);
    let database =
        if p.eat(Word::On) && !(p.eat(Word::Database) && p.at(Word::Returns)) { Some(text(p)?) } else { None };
    p.expect(Word::Returns)?;
    let query = Query { sql, database, values: Vec::new() };
    Some(match p.attempt(|p| how_many(p).filter(|_| p.eat(Word::Rows))) {
        Some(comparison) => EffectCheck::QueryRows(query, comparison),
        None => EffectCheck::QueryValue(query, bounded_value(p)?),
    })
}

/// `the database table "orders" has a row where name is "Tea" and qty is 2`.
fn stored_row(p: &mut Parser) -> Option<EffectCheck> {
    let identifier = |p: &mut Parser| {
        let is_plain = |name: &String| name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it));
        p.eat(Word::Article);
        p.name().or_else(|| p.word(|_| true)).filter(is_plain)
    };
    let equation = |p: &mut Parser| {
        let column = identifier(p)?;
        let _ = p.eat(Word::Is) || p.eat(Word::Equals);
        // Databases differ on what a backslash means.
        let value = p.quoted().or_else(|| p.word(is_figure)).filter(|value| !value.contains('\\'))?;
        Some(format!("{column} = '{}'", value.replace('\'', "''")))
    };
    let table = p.expect(Word::DatabaseTable).and_then(|()| identifier(p))?;
    (p.eat(Word::Has) || p.eat(Word::Contains)).then_some(())?;
    let at_least_one = || Comparison { operator: Operator::AtLeast, value: "1".to_owned(), bare: true };
    let comparison = if p.eat(Word::Indefinite) { at_least_one() } else { how_many(p)? };
    (p.eat(Word::Rows) || p.eat(Word::Records)).then_some(())?;
    let equations = if p.eat(Word::Where) { Some(p.series(equation)?.join(" AND ")) } else { None };
    let sql = format!("SELECT 1 FROM {table}{}", equations.map(|it| format!(" WHERE {it}")).unwrap_or_default());
    Some(EffectCheck::QueryRows(Query { sql, ..Query::default() }, comparison))
}

fn exit_code(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::ExitCode).and_then(|()| comparison(p)).map(EffectCheck::ExitCode)
}

fn log(p: &mut Parser) -> Option<EffectCheck> {
    p.expect(Word::Log).and_then(|()| comparison(p)).map(EffectCheck::Log)
}

fn output(p: &mut Parser) -> Option<EffectCheck> {
    let stream = p.choose(STREAMS)?;
    let lines = |p: &mut Parser| p.expect(Word::Has).and_then(|()| how_many(p)).filter(|_| p.eat(Word::Lines));
    let test = (p.attempt(|p| p.expect(Word::SameAsFile).and_then(|()| p.name())).map(OutputTest::SameAs))
        .or_else(|| p.attempt(lines).map(OutputTest::Lines))
        .or_else(|| comparison(p).map(OutputTest::Text))?;
    Some(EffectCheck::Output(stream, test))
}

pub(super) fn variable(p: &mut Parser) -> Option<Check> {
    let value = match &p.memory().it {
        Some(It::Value { name, .. }) if p.eat(Word::It) || p.eat(Word::ThatValue) => format!("{{{{{name}}}}}"),
        _ => stored_name(p).or_else(|| {
            p.quoted().or_else(|| p.word(|_| true)).filter(|text| placeholders::names(text).next().is_some())
        })?,
    };
    // A stored value cannot change, so "still" would be a claim about the page.
    (!p.holds(Word::Still) && !p.holds(Word::Remains)).then_some(())?;
    if let Some(name) = placeholders::names(&value).next().filter(|_| placeholders::is_one(&value))
        && let Some(test) = p.complete(json_test, Parser::at_end_of_claim)
    {
        return Some(Check::Json { name: name.to_owned(), test });
    }
    let comparison = comparison(p).filter(|comparison| comparison.value != value)?;
    if let (Some(url), Operator::Equals, Ok(status @ 100..600)) =
        (&p.memory().visited, comparison.operator, comparison.value.parse())
        && value == format!("{{{{{}.status}}}}", HttpCall::LAST_RESPONSE)
    {
        return Some(Check::Page(PageCheck::Request { method: "GET".to_owned(), url: url.clone(), status }));
    }
    Some(Check::Value { value, comparison })
}

fn json_test(p: &mut Parser) -> Option<JsonTest> {
    if let Some(exists) = p.either(Word::Exists, Word::ExistsNot) {
        return Some(JsonTest::Exists(exists));
    }
    match p.either(Word::Is, Word::IsNot) {
        Some(true) if let Some(wanted) = p.choose(JSON_TYPES) => Some(JsonTest::Type(wanted)),
        Some(holds) => {
            Some(if p.either(Word::Null, Word::Empty)? { JsonTest::Null(holds) } else { JsonTest::Empty(holds) })
        }
        None => (p.eat(Word::Has) || p.eat(Word::Contains))
            .then(|| how_many(p))?
            .filter(|_| p.eat(Word::Elements))
            .map(JsonTest::Length),
    }
}
