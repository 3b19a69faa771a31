//! Reads a value off the page, and compares it.

use elenchos_base::Truth;
use elenchos_contract::matching::{Claim, calculate, rounded_like};
use elenchos_contract::sentence::{
    Comparison, Formula, Operation, Operator, Polarity, Quantity, Role, StorageArea, Target, Term,
};
use elenchos_evidence::Outcome;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::condition::{loading_notice, require_working_page};
use super::next_to::value_next_to;
use super::series::{Length, declared_length};
use crate::find::{find_all, find_one, find_scope};
use crate::view::{Kind, Sight, View};
use crate::widget::dropdown;

/// In bytes, of a downloaded file.
const LONGEST_EXCERPT: usize = 600;

/// The value, or why the page has none.
pub fn read_quantity(view: &View, quantity: &Quantity) -> Result<String, Outcome> {
    look_up(view, quantity)?.ok_or_else(|| Outcome::violated(format!("{quantity} to exist"), "none"))
}

pub fn exists(view: &View, quantity: &Quantity, wanted: bool) -> Result<String, Outcome> {
    let expected = format!("{quantity} {}", if wanted { "to exist" } else { "not to exist" });
    if !wanted {
        require_working_page(view, &expected)?;
    }
    let exists =
        (*quantity == Quantity::Download && view.page.download.is_some()) || look_up(view, quantity)?.is_some();
    Outcome::decided(exists == wanted, expected, if exists { "that it exists" } else { "that it does not exist" })
        .into_result()
}

pub fn compare(view: &View, quantity: &Quantity, comparison: &Comparison) -> Result<String, Outcome> {
    let expected = format!("{quantity} to be {}", comparison.expectation());
    let polarity = comparison.polarity();
    if polarity.rests_on_absence() {
        require_working_page(view, &expected)?;
    }
    if let Quantity::Count(target) = quantity
        && !matches!(comparison.operator, Operator::Greater | Operator::AtLeast)
    {
        if let Some(notice) = loading_notice(view, target.scope.as_deref()) {
            return Err(Outcome::violated(format!("{expected}, once all is loaded"), notice));
        }
        if declared_count(view, target) == Some(Length::Endless) {
            return Err(Outcome::undecided(format!("the page says that it does not know {quantity}")));
        }
    }
    let value = match quantity {
        Quantity::Count(target) if comparison.holds("0") && target.containing.is_some() => {
            count(view, target, Claim::Absent)?
        }
        _ => read_quantity(view, quantity)?,
    };
    if let Quantity::Count(Target { name: None, role: None, containing: Some(text), scope, .. }) = quantity {
        let times = view.search(text, &find_scope(view, scope.as_deref())?, Claim::Present).len();
        if times > 0 && comparison.holds(&value) && !comparison.holds(&times.to_string()) {
            return Err(Outcome::undecided(format!("\"{text}\" is shown {times} times, and {quantity} is {value}")));
        }
    }
    let forms = other_forms(view, quantity, &value, comparison);
    let forms = forms.iter().chain((forms.is_empty() || *quantity != Quantity::Url).then_some(&value));
    let truths = forms.map(|it| comparison.judge_in(it, view.page.notation));
    let holds = match polarity {
        Polarity::Denial => truths.fold(Truth::True, Truth::and),
        _ => truths.fold(Truth::False, Truth::or),
    };
    let is_partial = |target| find_one(view, target).is_ok_and(|it| view.node(it.node).partial);
    let is_found_in_part = comparison.operator == Operator::Contains && holds == Truth::True;
    if matches!(quantity, Quantity::Value(target) | Quantity::Text(target) if is_partial(target) && !is_found_in_part) {
        return Err(Outcome::undecided(format!("the editor draws only some of its lines, so {quantity} is not known")));
    }
    // In a field, spaces at the ends are part of the value.
    let is_padded = matches!(quantity, Quantity::Value(_))
        && comparison.operator == Operator::Equals
        && (value.trim() == value) != (comparison.value.trim() == comparison.value);
    let is_secret =
        |target| find_one(view, target).is_ok_and(|it| view.node(it.node).input_type.as_deref() == Some("password"));
    let seen = match quantity {
        Quantity::Count(_) | Quantity::Things { .. } => value.clone(),
        Quantity::Value(target) if is_secret(target) => format!("{} hidden characters", value.chars().count()),
        Quantity::Download => format!("\"{}\"", first_lines(&value)),
        _ => format!("\"{}\"", value.replace('\n', " ")),
    };
    Outcome::decided(holds.and((!is_padded).into()), expected, seen).into_result()
}

/// Whole lines, since half of a secret would not be masked.
fn first_lines(text: &str) -> String {
    let mut room = LONGEST_EXCERPT;
    let fits = |line: &&str| room.checked_sub(line.len() + 1).inspect(|left| room = *left).is_some();
    let shown: Vec<&str> = text.lines().take_while(fits).collect();
    shown.join(" ") + if shown.len() < text.lines().count() { " …" } else { "" }
}

pub fn calculated(view: &View, quantity: &Quantity, operator: Operator, formula: &Formula) -> Result<String, Outcome> {
    let value_of = |(operation, term): &(Operation, Term)| match term {
        Term::Number(number) => Ok((*operation, number.clone())),
        Term::Read(quantity) => Ok((*operation, read_quantity(view, quantity)?)),
    };
    let (shown, terms) =
        (read_quantity(view, quantity)?, formula.0.iter().map(value_of).collect::<Result<Vec<_>, Outcome>>()?);
    let working: Vec<String> =
        terms.iter().flat_map(|(operation, term)| [operation.to_string(), term.clone()]).skip(1).collect();
    let has_no_figure = terms.iter().map(|(_, term)| term).chain([&shown]).find(|it| !it.contains(char::is_numeric));
    let value = match (&terms[..], has_no_figure) {
        ([(_, only)], _) if !only.trim().is_empty() => only.clone(),
        (_, Some(broken)) => {
            return Err(Outcome::violated(
                format!("a number in each part of the sum for {quantity}"),
                format!("\"{broken}\""),
            ));
        }
        _ => rounded_like(&calculate(&terms, view.page.notation).map_err(Outcome::undecided)?, &shown),
    };
    let comparison = Comparison { operator, value, bare: true };
    let expected = format!("{quantity} to be {} ({})", comparison.expectation(), working.join(" "));
    Outcome::decided(comparison.judge_in(&shown, view.page.notation), expected, format!("\"{shown}\"")).into_result()
}

/// `None` for a cookie, key or attribute that is not set.
fn look_up(view: &View, quantity: &Quantity) -> Result<Option<String>, Outcome> {
    let page = &view.page;
    let (store, key) = match quantity {
        Quantity::Text(target) => return text_of(view, target).map(Some),
        Quantity::Value(target) => return value_of(view, target).map(Some),
        Quantity::NextTo { label, scope } => return value_next_to(view, label, scope.as_ref()).map(Some),
        Quantity::Count(target) => return count(view, target, Claim::Present).map(Some),
        Quantity::Things { noun, scope } => return super::things::count(view, noun, scope.as_ref()).map(Some),
        Quantity::Sum { column, scope } => return super::columns::sum(view, column, scope.as_ref()).map(Some),
        Quantity::Url => return Ok(Some(page.url.clone())),
        Quantity::Title => return Ok(Some(page.title.clone())),
        Quantity::Download => return page.download.clone().transpose().map_err(Outcome::undecided),
        Quantity::Clipboard => return Ok(page.clipboard.clone()),
        Quantity::Attribute { name, target } => (Some(&view.node(find_one(view, target)?.node).attributes), name),
        Quantity::Cookie(name) => (page.cookies.as_ref(), name),
        Quantity::Storage(StorageArea::Local, key) => (page.local_storage.as_ref(), key),
        Quantity::Storage(StorageArea::Session, key) => (page.session_storage.as_ref(), key),
    };
    let store = store.ok_or_else(|| Outcome::undecided(format!("{quantity} cannot be read at {}", page.url)))?;
    Ok(store.get(key).cloned())
}

fn text_of(view: &View, target: &Target) -> Result<String, Outcome> {
    let found = find_one(view, target)?;
    if let Some(value) = &view.node(found.node).value {
        return Ok(value.clone());
    }
    if view.of_kind(found.nodes.clone(), Kind::Text).any(|text| view.node(text).sight < Sight::Visible) {
        return Err(Outcome::violated(format!("{target} to be readable"), "that it is covered or out of reach"));
    }
    if let Some(lack) = view.blind_spot(found.nodes.clone()) {
        return Err(Outcome::undecided(format!("{lack}, so not all of {target} is known")));
    }
    Ok(view.text_in(&found.nodes).replace('\n', " "))
}

fn value_of(view: &View, target: &Target) -> Result<String, Outcome> {
    let found = find_one(view, target)?;
    if let Some(value) = dropdown::shown_choice(view, found.node).or_else(|| view.node(found.node).value.clone()) {
        return Ok(value);
    }
    let mut values = found.nodes.clone().filter_map(|index| view.node(index).value.as_ref());
    match (values.next(), values.next()) {
        (Some(value), None) => Ok(value.clone()),
        (Some(_), Some(_)) => Err(Outcome::undecided(format!("{target} holds several fields; name one"))),
        (None, _) if matches!(view.node(found.node).kind, Kind::Checkbox | Kind::Radio) => {
            Err(Outcome::undecided(format!("{target} is checked or unchecked, and has no value to read")))
        }
        (None, _) => text_of(view, target),
    }
}

/// The length that markup gives the series, if the target is all of one that is not drawn whole.
pub fn declared_count(view: &View, target: &Target) -> Option<Length> {
    let is_all = target.name.is_none() && target.containing.is_none() && target.position.is_none();
    let found = find_all(view, target, Claim::Present).ok().filter(|_| is_all)?;
    let holder = |record: usize| view.closest(record, |kind| matches!(kind, Kind::Table | Kind::List));
    let (first, last) = (found.first()?.node, found.last()?.node);
    declared_length(view, first).filter(|_| holder(first) == holder(last))
}

fn count(view: &View, target: &Target, claim: Claim) -> Result<String, Outcome> {
    if let Some(Length::Known(length)) = declared_count(view, target) {
        return Ok(length.to_string());
    }
    let found = find_all(view, target, claim)?;
    let is_counted = |node: usize| !matches!(view.node(node).sight, Sight::Empty);
    Ok(found.iter().filter(|it| is_counted(it.node)).count().to_string())
}

/// Other ways to write the same value, which a sentence may use. For a URL, these are all the ways.
fn other_forms(view: &View, quantity: &Quantity, value: &str, comparison: &Comparison) -> Vec<String> {
    match quantity {
        Quantity::Text(target) => {
            let nodes = find_one(view, target).map(|found| found.nodes).unwrap_or_default();
            // The button that closes an alert is no part of what it says.
            let button = view.of_kind(nodes.clone(), Kind::Button).next().filter(|_| target.role == Some(Role::Alert));
            let message = button.map(|button| view.text_in(&(nodes.start..button)));
            view.spellings(&nodes).skip(1).chain(message).filter(|text| !text.is_empty()).map(str::to_owned).collect()
        }
        Quantity::Value(target) => {
            let Ok(node) = find_one(view, target).map(|found| view.node(found.node)) else { return Vec::new() };
            let is_percent = comparison.value.ends_with('%');
            let shown = node.shown.clone().filter(|shown| shown.ends_with('%') == is_percent);
            shown.into_iter().chain(node.amount.filter(|_| !is_percent).map(|amount| amount.to_string())).collect()
        }
        Quantity::Url => {
            let Ok(url) = Url::parse(value) else { return Vec::new() };
            // `/login` is about the path, and must not be found in `//login.example`.
            let is_path = comparison.value.starts_with('/');
            let whole = if is_path { &url[Position::BeforePath..] } else { value };
            let mut forms = vec![whole.to_owned(), percent_decode_str(whole).decode_utf8_lossy().into_owned()];
            if !is_path && &url[Position::BeforePath..] == "/" {
                forms.push(whole.trim_end_matches('/').to_owned());
            }
            forms
        }
        Quantity::Cookie(_) => vec![percent_decode_str(value).decode_utf8_lossy().into_owned()],
        // Applications often keep a string as JSON.
        Quantity::Storage(..) => serde_json::from_str::<String>(value).into_iter().collect(),
        _ => Vec::new(),
    }
}
