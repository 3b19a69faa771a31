//! Sums and order: `the Total equals the Subtotal plus the Tax`, `{{before}} + 1`, `the "Price" column is ascending`.

use super::names::{bare, is_identified, joined, label, name_length};
use super::parser::{Parser, whole_number};
use super::quantities::{is_figure, next_to_label, quantity, stored_name};
use super::tables::{BOUNDS, OPERATIONS, ORDERS};
use super::targets::{scope, scope_after, target};
use super::words::Word;
use crate::placeholders;
use crate::sentence::{Formula, Operation, Operator, PageCheck, Quantity, Role, Target, Term};

fn number(p: &mut Parser) -> Option<Term> {
    let is_amount = |word: &str| placeholders::is_one(word) || (is_figure(word) && !word.contains(char::is_alphabetic));
    (stored_name(p).or_else(|| p.word(is_amount)).or_else(|| whole_number(p).map(|it| it.to_string())))
        .map(Term::Number)
}

/// Something on the page that has a number: a quantity, a field, or a label.
fn figure_on_page(p: &mut Parser) -> Option<Quantity> {
    let is_a_number =
        |it: &Quantity| !matches!(it, Quantity::Url | Quantity::Title | Quantity::Clipboard | Quantity::Download);
    p.attempt(|p| quantity(p).filter(is_a_number)).or_else(|| {
        // `equals "Tea"` and `is Paid` are about those very letters.
        let target = p.at(Word::Article).then(|| target(p))??;
        match target.role {
            Some(role) if role.holds_a_value() => Some(Quantity::Value(target)),
            Some(_) => None,
            None if label(&target).is_none() && is_identified(&target) => Some(Quantity::Text(target)),
            None => next_to_label(&target),
        }
    })
}

fn formula(p: &mut Parser, term: fn(&mut Parser) -> Option<Term>) -> Option<Formula> {
    let factor = |p: &mut Parser| {
        let is_double = p.either(Word::Double, Word::Half);
        let factor = is_double.map(|is_double| {
            (if is_double { Operation::Times } else { Operation::DividedBy }, Term::Number("2".into()))
        });
        Some((p.attempt(term)?, factor))
    };
    let (mut terms, mut operation) = (Vec::new(), Operation::Plus);
    // `the sum of the Subtotal and the Tax`.
    let is_listed = quantity(&mut p.clone()).is_none() && p.eat(Word::SumOf);
    loop {
        let (term, factor) = factor(p)?;
        terms.extend([(operation, term)].into_iter().chain(factor));
        let listed = |p: &mut Parser| p.expect(Word::And).filter(|()| is_listed).map(|()| Operation::Plus);
        match p.choose(OPERATIONS).or_else(|| p.attempt(listed)) {
            Some(next) => operation = next,
            None => return Some(Formula(terms)).filter(|it| !is_listed || it.0.len() > 1),
        }
    }
}

/// A formula of figures and stored values, as the placeholder that works it out.
pub(super) fn of_numbers(p: &mut Parser) -> Option<String> {
    let Formula(terms) = formula(p, number).filter(|it| it.0.len() > 1)?;
    let mut words = Vec::new();
    for (operation, term) in &terms {
        let Term::Number(written) = term else { return None };
        let name = placeholders::names(written).next().unwrap_or(written);
        words.extend([operation.to_string(), name.to_owned()]);
    }
    let name = words[1..].join(" ");
    Some(format!("{{{{{name}}}}}"))
        .filter(|it| placeholders::is_one(it) && placeholders::terms(&name).is_some_and(|it| it.len() == terms.len()))
}

pub(super) fn calculated(p: &mut Parser) -> Option<PageCheck> {
    let quantity = p.attempt(figure_on_page).or_else(|| next_to_label(&target(p)?))?;
    let operator = match p.either(Word::Equals, Word::EqualsNot).or_else(|| p.either(Word::Is, Word::IsNot))? {
        true => p.choose(BOUNDS).unwrap_or(Operator::Equals),
        false => Operator::Differs,
    };
    let term = |p: &mut Parser| p.attempt(number).or_else(|| p.attempt(figure_on_page).map(Term::Read));
    let formula = formula(p, term).filter(|it| it.0.iter().any(|(_, term)| matches!(term, Term::Read(_))))?;
    let is_itself = matches!(&formula.0[..], [(_, Term::Read(only))] if *only == quantity);
    // `The Status is the default` describes a value.
    let is_a_relation = formula.0.len() > 1
        || !p.has_taken("is")
        || operator != Operator::Equals
        || p.has_taken_any(&[Word::As, Word::To, Word::Of]);
    (!is_itself && is_a_relation).then_some(PageCheck::Calculated { quantity, operator, formula })
}

/// `the "Price" column of the "Orders" table`.
pub(super) fn column(p: &mut Parser) -> Option<(String, Option<Target>)> {
    p.eat(Word::Article);
    let name = p.name().or_else(|| {
        let (_, words) = p.rest()[..name_length(p.rest())].split_last()?;
        p.advance(words.len());
        bare(words).map(|_| joined(words))
    })?;
    p.expect(Word::Column).filter(|()| p.has_taken("column"))?;
    Some((name, p.attempt(scope).or_else(|| p.attempt(|p| scope_after(p, Word::Of)))))
}

pub(super) fn sorted(p: &mut Parser) -> Option<PageCheck> {
    let (mut column, scope) = p.attempt(column).map(|(name, scope)| (Some(name), scope)).or_else(|| {
        let series = target(p)
            .filter(|it| is_identified(it) && matches!(it.role, Some(Role::List | Role::Table | Role::Section)))?;
        Some((None, Some(series)))
    })?;
    p.expect(Word::Is)?;
    if p.eat(Word::Sorted) && column.is_none() && p.eat(Word::By) {
        p.eat(Word::Article);
        column = Some(p.name().or_else(|| p.word(|_| true))?);
        p.eat(Word::Column);
        p.eat(Word::Comma);
    }
    let is_a_whole_table = column.is_none() && scope.as_ref().is_some_and(|it| it.role == Some(Role::Table));
    let order = p.choose(ORDERS).filter(|_| !is_a_whole_table)?;
    Some(PageCheck::Sorted { column, scope, order })
}
