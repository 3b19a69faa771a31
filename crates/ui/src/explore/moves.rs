//! What a person could try on a screen, and the sentences that do it.

use std::collections::HashSet;

use elenchos_contract::sentence::{ClickKind, Keys, PageAction};
use url::Url;

use super::{Screen, is_in_shared_part, target_of};
use crate::view::{Kind, Node, Sight, View, Widget, words_of};

/// Outside a form or a dialog, how many levels above a button its fields may be.
const LEVELS_TO_FIELDS: usize = 3;
const MOST_FIELDS: usize = 25;
const MOST_UNNAMED: usize = 6;

/// Words in a field's type or name, and what is typed into it. The first that fits counts.
const SAMPLES: [(&str, &str); 9] = [
    ("password", "Sample-pass-1"),
    ("email", "sample@example.test"),
    ("datetime", "2031-03-04 09:30"),
    ("date", "2031-03-04"),
    ("time", "09:30"),
    ("url website", "http://example.test/"),
    ("tel phone", "5550123456"),
    ("zip postcode postal", "12345"),
    ("number quantity qty amount price age count", "2"),
];

/// It is named in words, so that the same one can be found in another version of the page.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Move {
    /// Such as `the "Save" button`. Of several with one name, it is the first.
    pub control: String,
    pub kind: MoveKind,
    /// It is in a part that most pages have, such as the header.
    pub is_shared: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MoveKind {
    Use,
    /// Fills in a form, and sends it.
    Send,
    /// Clicks a link to another page.
    Follow,
}

impl Screen {
    pub fn moves(&self) -> Vec<Move> {
        let view = &*self.0;
        let describe = |(index, control): (usize, String)| {
            let kind = match () {
                () if view.node(index).href.as_ref().is_some_and(|href| !is_within_page(view, href)) => {
                    MoveKind::Follow
                }
                () if fields_of(view, index).is_empty() => MoveKind::Use,
                () => MoveKind::Send,
            };
            Move { control, kind, is_shared: is_in_shared_part(view, index) }
        };
        let (controls, mut sent) = (controls(view), HashSet::new());
        let is_button = |index: usize| view.node(index).kind == Kind::Button;
        sent.extend(controls.iter().filter(|it| is_button(it.0)).flat_map(|it| fields_of(view, it.0)));
        let is_worth_trying = |(index, _): &(usize, String)| match view.node(*index) {
            // It might start a mail program, or another site.
            Node { href: Some(href), .. } if !is_of_same_site(view, href) => false,
            node if node.kind == Kind::TextField => !sent.contains(index) && is_open(node),
            node if node.kind.is_field() => is_open(node),
            // A form's button is often disabled until the form is filled in.
            node => is_open(node) || !fields_of(view, *index).is_empty(),
        };
        let mut worthwhile: Vec<_> = controls.into_iter().filter(is_worth_trying).collect();
        // The choices of a long form must not crowd out its button.
        worthwhile.sort_by_key(|(index, _)| sent.contains(index));
        worthwhile.into_iter().map(describe).collect()
    }

    /// What fills in the fields that go with a move's control, and then what uses it. `None` if it is not there.
    pub fn actions_of(&self, control: &str) -> Option<(Vec<PageAction>, PageAction)> {
        let view = &*self.0;
        let (index, _) = controls(view).into_iter().find(|(_, name)| name == control)?;
        let (node, target) = (view.node(index), target_of(view, index)?);
        let last = match node.kind {
            Kind::TextField => PageAction::Press { keys: Keys::plain("Enter"), target: Some(target) },
            Kind::Dropdown if node.tag == "select" => {
                PageAction::Select { options: vec![other_option(view, index)?], target }
            }
            _ => PageAction::Click(ClickKind::Single, target),
        };
        Some((fields_of(view, index).into_iter().filter_map(|field| filling(view, field)).collect(), last))
    }
}

/// The first control of each name. Those with no name are told apart by their number.
pub(crate) fn controls(view: &View) -> Vec<(usize, String)> {
    let modal = view.all().rfind(|it| view.node(*it).modal && view.node(*it).sight == Sight::Visible);
    let is_control = |it: &usize| {
        let node = view.node(*it);
        node.kind.is_control() && node.kind != Kind::FileField && node.tag != "option" && node.sight >= Sight::Obscured
    };
    let all = modal.map_or(view.all(), |modal| view.subtree(modal)).filter(is_control);
    let (unnamed, named): (Vec<usize>, Vec<usize>) = all.partition(|it| view.name(*it).is_empty());
    let mut seen = HashSet::new();
    let named = named.into_iter().map(|it| (it, view.describe(it))).filter(|(_, name)| seen.insert(name.clone()));
    let numbered =
        |(at, it): (usize, &usize)| (*it, format!("{} ({} of {})", view.describe(*it), at + 1, unnamed.len()));
    named.chain(unnamed.iter().enumerate().take(MOST_UNNAMED).map(numbered)).collect()
}

fn is_of_same_site(view: &View, href: &str) -> bool {
    Url::parse(href)
        .ok()
        .zip(Url::parse(&view.page.url).ok())
        .is_some_and(|(there, here)| there.origin() == here.origin())
}

/// Such a link is mostly a button in disguise. A fragment that begins with a slash is a route.
fn is_within_page(view: &View, href: &str) -> bool {
    let here = view.page.url.split('#').next();
    href.split_once('#').is_some_and(|(page, fragment)| Some(page) == here && !fragment.starts_with(['/', '!']))
}

fn is_open(node: &Node) -> bool {
    !node.disabled && !node.read_only && node.deadness.is_none()
}

/// The fields that a button sends, or that are sent by Enter in one of them.
fn fields_of(view: &View, control: usize) -> Vec<usize> {
    let node = view.node(control);
    let fields_in = |holder: usize| {
        let is_field = |it: &usize| view.node(*it).kind.is_field() && view.node(*it).sight >= Sight::Transparent;
        view.subtree(holder).filter(is_field).take(MOST_FIELDS).collect::<Vec<usize>>()
    };
    let is_submit = |it: usize| view.node(it).input_type.as_deref() == Some("submit");
    match (node.kind, view.closest(control, |kind| matches!(kind, Kind::Form | Kind::Dialog))) {
        (Kind::Button, Some(form)) if !is_submit(control) && view.subtree(form).any(is_submit) => Vec::new(),
        (Kind::Button | Kind::TextField, Some(form)) => fields_in(form),
        (Kind::TextField, None) => vec![control],
        (Kind::Button, None) if !node.has_popup => {
            let is_small = |it: &usize| !view.node(*it).kind.is_record() && view.subtree(*it).len() <= 8 * MOST_FIELDS;
            let takes_text = |fields: &Vec<usize>| fields.iter().any(|it| view.node(*it).kind == Kind::TextField);
            let holders = view.lineage(control).skip(1).take(LEVELS_TO_FIELDS).take_while(is_small);
            let mut fields = holders.map(fields_in).find(takes_text).unwrap_or_default();
            fields.retain(|it| view.closest(*it, |kind| kind == Kind::Form).is_none());
            fields
        }
        _ => Vec::new(),
    }
}

/// Nothing for a field that has a value, or needs none.
fn filling(view: &View, field: usize) -> Option<PageAction> {
    let node = Some(view.node(field)).filter(|node| is_open(node))?;
    let is_empty = node.value.as_deref().is_none_or(str::is_empty);
    match node.kind {
        Kind::TextField if is_empty && !node.is(Widget::Segments) => {
            Some(PageAction::Type { text: sample_for(view, field).to_owned(), target: Some(target_of(view, field)?) })
        }
        Kind::Dropdown if node.tag == "select" && (is_empty || node.invalid == Some(true)) => {
            Some(PageAction::Select { options: vec![other_option(view, field)?], target: target_of(view, field)? })
        }
        Kind::Checkbox | Kind::Radio if node.required && node.checked == Some(false) => {
            Some(PageAction::SetChecked { target: target_of(view, field)?, checked: true })
        }
        _ => None,
    }
}

fn sample_for(view: &View, field: usize) -> &'static str {
    let node = view.node(field);
    let by = |text: &str| {
        let words = words_of(text);
        SAMPLES.iter().find(|(names, _)| names.split(' ').any(|name| words.iter().any(|word| word == name)))
    };
    let named = format!("{} {}", view.name(field), node.field_name.as_deref().unwrap_or_default());
    node.input_type.as_deref().and_then(by).or_else(|| by(&named)).map_or("Sample", |(_, sample)| sample)
}

fn other_option(view: &View, dropdown: usize) -> Option<String> {
    let is_other = |it: &usize| view.node(*it).selected != Some(true) && !view.node(*it).disabled;
    let options: Vec<usize> = view.of_kind(view.subtree(dropdown), Kind::Option).collect();
    // The first is often only a prompt.
    options.iter().skip(1).chain(options.first()).copied().find(is_other).map(|it| view.name(it))
}
