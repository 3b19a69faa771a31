//! The shapes of sentences that state a goal, where only one way of reaching it is usual.

use super::names::{self, capitalised, containing, is_identified, is_record, joined, label, name_length};
use super::parser::{Parser, Rule, whole_number};
use super::quantities::is_figure;
use super::tables::ORDERS;
use super::targets::{control, scope, target};
use super::words::Word;
use crate::sentence::{ClickKind, Keys, Name, PageAction, Role, Target};

pub(super) const RULES: &[Rule<Vec<PageAction>>] =
    &[add, add_as, add_to_cart, remove, submit, toggle, turn, mark, search, open, sign_in, sort];

/// `Add a task named "Tea"`, `Add two tasks: "Tea" and "Milk"`.
fn add(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Add)?;
    let count = p.attempt(whole_number);
    let noun = noun(p)?;
    let is_stem = |stem: &&str| stem.ends_with(|last| last != 's' && last != ' ');
    let singular = noun.strip_suffix('s').filter(is_stem).filter(|_| !p.has_taken("a"));
    p.eat(Word::InOrder);
    let _ = p.eat(Word::Labelled) || p.eat(Word::Entitled) || p.eat(Word::Colon);
    let texts = p.series(text)?;
    let fits = count.is_none_or(|count| count == texts.len()) && singular.is_some() == (texts.len() > 1);
    let noun = singular.unwrap_or(&noun);
    fits.then(|| texts.into_iter().map(|text| PageAction::Add { noun: noun.to_owned(), text }).collect())
}

/// `Add "Tea" as a task`.
fn add_as(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Add)?;
    let text = text(p)?;
    p.expect(Word::As)?;
    let noun = noun(p).filter(|_| Parser::new(&p.taken()[p.taken().len() - 1..]).at(Word::Record))?;
    Some(vec![PageAction::Add { noun, text }])
}

fn noun(p: &mut Parser) -> Option<String> {
    let _ = p.eat(Word::Another) || p.eat(Word::Article);
    p.eat(Word::New);
    let is_plain = |word: &&super::tokens::Token| !is_figure(&word.text);
    let words = &p.rest()[..p.rest()[..name_length(p.rest())].iter().take_while(is_plain).count()];
    names::bare(words).filter(|_| words.len() <= 2 && !p.at(Word::New))?;
    p.advance(words.len());
    Some(joined(words))
}

fn text(p: &mut Parser) -> Option<String> {
    p.name().or_else(|| p.word(crate::placeholders::is_one))
}

fn add_to_cart(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Add)?;
    p.eat(Word::Article);
    let product = text(p).or_else(|| capitalised(p))?;
    p.expect(Word::To)?;
    p.expect(Word::Cart)?;
    let name = Name::Bare(format!("Add to {}", p.taken().last()?.folded));
    let scope = Some(Box::new(containing(Role::Card, product)));
    Some(vec![PageAction::Click(ClickKind::Single, Target { name: Some(name), scope, ..Target::default() })])
}

/// A row, item or card, or the text that one shows.
fn record(p: &mut Parser) -> Option<Target> {
    let target = target(p)?;
    match label(&target) {
        Some(text) if is_identified(&target) && !p.has_taken("text") => {
            Some(Target { scope: target.scope.clone(), ..containing(Role::Item, text.to_owned()) })
        }
        _ => is_record(&target).then_some(target),
    }
}

fn remove(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Delete)?;
    let mut target = record(p)?;
    if let Some(outer) = p.attempt(|p| super::targets::scope_after(p, Word::From)) {
        target.narrow_to(&outer);
    }
    let is_in_a_field = target.scope.as_ref().is_some_and(|scope| scope.role == Some(Role::Field));
    (!is_in_a_field).then(|| vec![PageAction::Remove(target)])
}

fn submit(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Submit)?;
    let any_form = Target { role: Some(Role::Form), ..Target::default() };
    let form = p.attempt(|p| target(p).filter(|form| form.role == Some(Role::Form)));
    Some(vec![PageAction::Submit(form.filter(|form| *form != any_form))])
}

fn sign_in(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::LogIn)?;
    let user = p.name().or_else(|| p.word(|word| word.contains('@') || is_figure(word)))?;
    p.expect(Word::WithPassword)?;
    Some(vec![PageAction::SignIn { user, password: p.quoted().or_else(|| p.word(is_figure))? }])
}

fn sort(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::SortBy)?;
    p.eat(Word::Article);
    let by = p.name().or_else(|| capitalised(p)).or_else(|| p.word(|word| !Word::Vague.has(word)))?;
    p.eat(Word::Column);
    let _ = p.eat(Word::Comma) || p.eat(Word::Colon);
    Some(vec![PageAction::Sort { by, order: p.choose(ORDERS) }])
}

fn switch(p: &mut Parser) -> Option<Target> {
    let target = control(p)?;
    if is_record(&target) {
        return Some(checkbox_in(target));
    }
    matches!(target.role, None | Some(Role::Checkbox | Role::Switch)).then_some(target)
}

fn checkbox_in(record: Target) -> Target {
    Target { role: Some(Role::Checkbox), scope: Some(Box::new(record)), ..Target::default() }
}

fn toggle(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Toggle)?;
    let target = switch(p).filter(|target| !names::ends_in(target, Word::Switched))?;
    Some(vec![match p.either(Word::SwitchedOn, Word::SwitchedOff) {
        Some(checked) => PageAction::SetChecked { target: Some(target).filter(is_identified)?, checked },
        None => PageAction::Toggle(target),
    }])
}

fn turn(p: &mut Parser) -> Option<Vec<PageAction>> {
    let checked = p.either(Word::TurnOn, Word::TurnOff)?;
    Some(vec![PageAction::SetChecked { target: switch(p).filter(is_identified)?, checked }])
}

/// `Mark "Tea" as done`.
fn mark(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Mark)?;
    let target = checkbox_in(record(p)?);
    p.eat(Word::As);
    Some(vec![PageAction::SetChecked { target, checked: p.either(Word::Done, Word::NotDone)? }])
}

fn search(p: &mut Parser) -> Option<Vec<PageAction>> {
    p.expect(Word::Search)?;
    let text = text(p)?;
    let field = p.attempt(|p| scope(p).filter(|field| field.role == Some(Role::Field))).unwrap_or_else(|| Target {
        name: Some(Name::Bare("search".into())),
        role: Some(Role::Field),
        ..Target::default()
    });
    let enter = Keys::plain("Enter");
    Some(vec![PageAction::Type { text, target: Some(field) }, PageAction::Press { keys: enter, target: None }])
}

/// `Go to the Settings page`, `Open the "Account" menu`: a click on what has that name.
fn open(p: &mut Parser) -> Option<Vec<PageAction>> {
    ((p.eat(Word::GoTo) || p.eat(Word::Switch)) && !p.holds(Word::DeveloperTools)).then_some(())?;
    let mut target = target(p).filter(|it| !names::ends_in(it, Word::Whole))?;
    let is_page = match &mut target.name {
        Some(Name::Bare(name)) if target.role.is_none() => {
            let shorter =
                name.rsplit_once(' ').filter(|(_, last)| Word::View.has(last)).map(|(rest, _)| rest.to_owned());
            shorter.map(|shorter| *name = shorter).is_some()
        }
        _ => p.eat(Word::View),
    };
    let is_named = match &target.name {
        Some(Name::Bare(name)) if Word::New.has(name) || Word::Unseen.has(name) || name.ends_with(" home") => {
            return None;
        }
        Some(Name::Bare(name)) => is_page || target.role.is_some() || name.starts_with(char::is_uppercase),
        name => name.is_some() || target.containing.is_some() || target.position.is_some(),
    };
    match target.role {
        None | Some(Role::Tab | Role::Link | Role::Dropdown | Role::Item | Role::Row | Role::Card) => {}
        // What is clicked is the menu's button, since the menu is not there yet.
        Some(Role::Menu) if target.name.is_some() => target.role = None,
        Some(_) => return None,
    }
    (is_named && !(is_page && target.position.is_some())).then(|| vec![PageAction::Click(ClickKind::Single, target)])
}
