//! From an element to a target that names it alone, so that an action by ref is a sentence like any other.

use elenchos_contract::matching::Claim;
use elenchos_contract::placeholders;
use elenchos_contract::sentence::{Name, Position, Role, Target};

use crate::find::{find_all, is_marked_as};
use crate::view::{Kind, View};
use crate::widget::popup::find_to_use;

const LONGEST_NAME: usize = 120;
const RECORD_TEXTS_TRIED: usize = 4;

#[rustfmt::skip]
const ROLES: [Role; 31] = {
    use Role::*;
    [
        Editor, Slider, Switch, Meter, Tooltip, Button, Link, Dropdown, Field, Checkbox, Radio, Option, Tab, MenuItem, Heading, Dialog, List, Item, Table, Row,
        Cell, Card, Form, Menu, Image, Alert, Header, Footer, Navigation, Sidebar, Section,
    ]
};

/// The ways that outlast a change of the page come first, and counting comes last.
pub fn target_of(view: &View, index: usize) -> Option<Target> {
    let node = view.node(index);
    let role = role_of(view, index);
    let name = Some(view.name(index)).filter(|name| is_sayable(name) && !node.kind.is_record()).map(Name::Quoted);
    let named = Target { name, role, ..Target::default() };
    let by = |name: Name| Target { name: Some(name), ..Target::default() };
    let record = view.closest(index, Kind::is_record).into_iter().flat_map(|record| {
        let own = move |target: Target| (record == index).then(|| target.clone());
        let named = named.clone();
        record_targets(view, record)
            .map(move |it| own(it.clone()).unwrap_or(Target { scope: Some(it.into()), ..named.clone() }))
    });
    let says_something = |target: &Target| target.name.is_some() || target.role.is_some();
    let lasting = (named.name.is_some().then(|| named.clone()).into_iter())
        .chain(node.test_id.clone().filter(|id| is_sayable(id)).map(Name::TestId).map(by))
        .chain(record)
        .chain([named.clone()]);
    let is_it = |target: &Target| find_to_use(view, target).is_ok_and(|found| is_same(view, found.node, index));
    let counted = |target: Target| {
        let count = find_all(view, &target, Claim::Present).ok()?;
        let guess = count.iter().position(|found| is_same(view, found.node, index))? + 1;
        // Reading order is nearly always that of the document.
        let places = std::iter::once(guess).chain(1..=count.len().min(50));
        places.map(|nth| Target { position: Some(Position::Nth(nth)), ..target.clone() }).find(is_it)
    };
    // A paragraph has no role to be counted by.
    let by_long_text =
        || Some(view.name(index)).filter(|text| is_literal(text)).map(Name::Quoted).map(by).filter(is_it);
    lasting
        .filter(says_something)
        .find(is_it)
        .or_else(|| {
            [named.clone(), Target { role, ..Target::default() }].into_iter().filter(says_something).find_map(counted)
        })
        .or_else(by_long_text)
}

fn role_of(view: &View, index: usize) -> Option<Role> {
    ROLES.into_iter().find(|role| is_marked_as(view, index, *role))
}

pub(super) fn record_targets(view: &View, record: usize) -> impl Iterator<Item = Target> {
    let role = role_of(view, record);
    let texts = view.of_kind(view.subtree(record), Kind::Text).map(|text| view.text(text).trim());
    // A bare symbol is mostly a control that shows only under the pointer.
    let texts = texts.filter(|text| is_sayable(text) && text.contains(char::is_alphanumeric)).take(RECORD_TEXTS_TRIED);
    texts.map(move |text| Target { role, containing: Some(text.to_owned()), ..Target::default() })
}

/// A text names the innermost element that holds it, which a click on a plain wrapper reaches too.
fn is_same(view: &View, found: usize, wanted: usize) -> bool {
    found == wanted
        || role_of(view, wanted).is_none()
            && view.subtree(wanted).contains(&found)
            && view.text(found) == view.text(wanted)
}

fn is_sayable(text: &str) -> bool {
    text.len() <= LONGEST_NAME && is_literal(text)
}

fn is_literal(text: &str) -> bool {
    !text.is_empty() && !text.contains('\n') && placeholders::names(text).next().is_none()
}
