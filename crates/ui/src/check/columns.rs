//! The values of a column or a list: their sum, and whether they are in order.

use std::cmp::Ordering;

use elenchos_contract::matching::{Claim, Notation, calculate, fold_case, steps_as_amounts};
use elenchos_contract::sentence::{Operation, Order, Role, Target};
use elenchos_evidence::Outcome;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::calendar;
use super::next_to::{cells_under, content};
use super::series::undrawn_series;
use crate::find::{Tier, Wanted, find_among, find_scope};
use crate::view::{Kind, View};

const NAMES_OF_SUMS: [&str; 4] = ["total", "subtotal", "grand total", "sum"];

pub fn header(view: &View, column: &str, scope: Option<&Target>) -> Result<usize, Outcome> {
    let (wanted, nodes) = (Wanted::new(column, true), find_scope(view, scope)?);
    let headers = || view.of_kind(nodes.clone(), Kind::ColumnHeader).filter(|it| view.is_in_sight(*it));
    let called = |tier| headers().filter(|it| wanted.reads(view, *it, tier)).collect::<Vec<_>>();
    match [Tier::Plain, Tier::Words].map(called).into_iter().find(|found| !found.is_empty()).as_deref() {
        Some([only]) => Ok(*only),
        Some(_) => Err(Outcome::undecided(format!("several columns are called \"{column}\"; name the table"))),
        None => {
            let all: Vec<&str> = headers().take(12).map(|it| view.text(it)).collect();
            let seen =
                if all.is_empty() { "no table with headers".to_owned() } else { format!("only {}", all.join(", ")) };
            Err(Outcome::violated(format!("a column \"{column}\""), seen))
        }
    }
}

/// From top to bottom, without totals and empty cells.
fn values(view: &View, column: Option<&str>, scope: Option<&Target>) -> Result<Vec<String>, Outcome> {
    let mut nodes = find_scope(view, scope)?;
    let mut places: Vec<usize> = match column {
        Some(column) => {
            let header = header(view, column, scope)?;
            nodes = view.closest(header, |kind| kind == Kind::Table).map_or(nodes, |table| view.subtree(table));
            let is_furniture = |cell: &usize| {
                view.closest(*cell, |kind| kind == Kind::Row)
                    .is_some_and(|row| view.node(row).furniture || is_sum(view, row))
            };
            cells_under(view, header).filter(|cell| !is_furniture(cell)).collect()
        }
        None => find_among(
            view,
            &Target { role: Some(Role::Item), scope: scope.cloned().map(Box::new), ..Target::default() },
            nodes.clone(),
            Claim::Present,
        )?
        .iter()
        .map(|it| it.node)
        .collect(),
    };
    if undrawn_series(view, &nodes).is_some() {
        return Err(Outcome::undecided("the page draws only some of the rows at a time"));
    }
    places.sort_by(|a, b| view.node(*a).rect.y.total_cmp(&view.node(*b).rect.y));
    Ok(places
        .iter()
        .map(|it| content(view, &view.subtree(*it)).replace('\n', " "))
        .filter(|it| !it.is_empty())
        .collect())
}

fn is_sum(view: &View, row: usize) -> bool {
    let label = view.of_kind(view.subtree(row), Kind::Text).next().map(|it| fold_case(view.text(it)));
    label.is_some_and(|label| NAMES_OF_SUMS.contains(&label.trim().trim_end_matches(':')))
}

pub fn sum(view: &View, column: &str, scope: Option<&Target>) -> Result<String, Outcome> {
    let terms: Vec<_> = values(view, Some(column), scope)?.into_iter().map(|it| (Operation::Plus, it)).collect();
    calculate(&terms, view.page.notation)
        .map_err(|why| Outcome::undecided(format!("the \"{column}\" column has no sum: {why}")))
}

pub fn is_sorted(view: &View, column: Option<&str>, scope: Option<&Target>, order: Order) -> Result<String, Outcome> {
    let values = values(view, column, scope)?;
    let texts: Vec<&str> = values.iter().map(String::as_str).collect();
    let expected = format!(
        "{} in {order} order",
        column.map_or_else(|| "the items".to_owned(), |it| format!("the \"{it}\" column"))
    );
    let wrong = if order == Order::Ascending { Ordering::Greater } else { Ordering::Less };
    let breaches: Vec<Option<usize>> =
        readings(&texts, view.page.notation).iter().map(|steps| steps.iter().position(|it| *it == wrong)).collect();
    match (&texts[..], &breaches[..]) {
        ([], _) => Err(Outcome::violated(expected, "no values")),
        ([only], _) => Err(Outcome::undecided(format!("there is only \"{only}\", which is in any order"))),
        (_, [Some(at), ..]) if breaches.iter().all(Option::is_some) => {
            Err(Outcome::violated(expected, format!("\"{}\" before \"{}\"", texts[*at], texts[at + 1])))
        }
        (_, [None, ..]) if breaches.iter().all(Option::is_none) => Ok(texts[..texts.len().min(8)].join(", ")),
        _ => Err(Outcome::undecided(format!(
            "the order of values like \"{}\" and \"{}\" can be read in several ways",
            texts[0], texts[1]
        ))),
    }
}

/// For each way of understanding the texts, how each compares with the next.
fn readings(texts: &[&str], notation: Notation) -> Vec<Vec<Ordering>> {
    fn steps<T: Ord>(values: Vec<T>) -> Vec<Ordering> {
        values.windows(2).map(|pair| pair[0].cmp(&pair[1])).collect()
    }
    let dates: Vec<_> = calendar::readings(texts).into_iter().map(steps).collect();
    if !dates.is_empty() {
        return dates;
    }
    if let Some(amounts) = steps_as_amounts(texts, notation) {
        return vec![amounts];
    }
    // `900 KB` and `1.2 MB`, or `2 hours ago` and `1 day ago`, are in no order of their letters.
    let is_figure = |it: &str| it.trim_start_matches(|it: char| !it.is_alphanumeric()).starts_with(char::is_numeric);
    if texts.iter().all(|it| is_figure(it) || calendar::may_be_a_date(it)) {
        return Vec::new();
    }
    let plain: Vec<String> =
        texts.iter().map(|it| fold_case(it).nfd().filter(|it| !is_combining_mark(*it)).collect()).collect();
    vec![steps(plain.iter().map(|it| padded(it)).collect()), steps(plain)]
}

/// So that `Room 9` comes before `Room 10`.
fn padded(text: &str) -> String {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_utf8_lossy);
    runs.map(|run| if run.starts_with(char::is_numeric) { format!("{run:0>20}") } else { run.into_owned() }).collect()
}
