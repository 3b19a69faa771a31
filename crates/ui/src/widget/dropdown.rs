//! Dropdowns of every kind: native ones, list boxes, searchable fields, and buttons that open a list or a menu.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{ClickKind, Keys, Modifier, Name, Role, Target};
use elenchos_evidence::Outcome;

use super::editor::focused_field;
use super::popup;
use crate::driver::Driver;
use crate::driver::plan::{Plan, enabled, usable};
use crate::find::{Tier, Wanted, find_among};
use crate::surface::Input;
use crate::view::{Handle, Kind, Node, Sight, View, Widget};

const MOST_LISTED: usize = 20;

fn is_choice(node: &Node) -> bool {
    matches!(node.kind, Kind::Option | Kind::Radio | Kind::MenuItem | Kind::Checkbox)
}

/// The choices among these nodes that go by a name. One may have a description in a second line.
fn choices_named(view: &View, nodes: Range<usize>, name: &str) -> Vec<usize> {
    let wanted = Wanted::new(name, true);
    let choices = || nodes.clone().filter(|it| is_choice(view.node(*it)) && view.node(*it).sight != Sight::Empty);
    let by_tier =
        wanted.tiers().iter().map(|tier| Vec::from_iter(choices().filter(|it| wanted.names(view, *it, *tier))));
    let leads_with_it = |it: &usize| view.text(*it).lines().next().is_some_and(|line| wanted.is(line, Tier::Plain));
    let mut named =
        by_tier.chain([choices().filter(leads_with_it).collect()]).find(|it| !it.is_empty()).unwrap_or_default();
    named.dedup_by(|inner, outer| view.subtree(*outer).contains(inner));
    named
}

fn the_one(view: &View, named: &[usize], name: &str, place: &str, offered: &Range<usize>) -> Result<usize, Outcome> {
    match named {
        [only] => enabled(view, *only),
        [] => {
            let marked: Vec<String> =
                offered.clone().filter(|it| is_choice(view.node(*it))).map(|it| view.name(it)).collect();
            let names =
                if marked.is_empty() { view.text_in(offered).lines().map(str::to_owned).collect() } else { marked };
            let names: Vec<String> = names.iter().take(MOST_LISTED).map(|name| format!("\"{name}\"")).collect();
            let seen = if names.is_empty() { "no options".to_owned() } else { format!("only {}", names.join(", ")) };
            Err(Outcome::violated(format!("\"{name}\" in {place}"), seen))
        }
        _ => Err(Outcome::undecided(format!("{place} offers \"{name}\" {} times", named.len()))),
    }
}

/// Picks from the options, radio buttons or checkboxes that `holder` has in it.
pub fn plan_choice<'a>(view: &View, holder: usize, name: &str, is_added: bool) -> Result<Plan<'a>, Outcome> {
    let (node, nodes, place) = (view.node(holder), view.subtree(holder), view.describe(holder));
    let choice = the_one(view, &choices_named(view, nodes.clone(), name), name, &place, &nodes)?;
    if is_added && ((node.tag == "select" && !node.multiple) || view.node(choice).kind == Kind::Radio) {
        return Err(Outcome::violated(format!("{place} to take several options"), "that it takes one"));
    }
    match view.node(choice) {
        option if option.tag == "option" => Ok(choose(view, holder, choice, is_added)),
        _ if is_chosen(view, choice) => Ok(Plan::nothing(view, choice)),
        // In some lists a plain click would drop the options that are chosen.
        _ if is_added && node.is(Widget::Listbox) => {
            let modifier = if cfg!(target_os = "macos") { Modifier::Meta } else { Modifier::Control };
            Ok(Plan::on(view, choice, |it| Input::Click(ClickKind::Holding(modifier), it)))
        }
        _ => Plan::click(view, choice),
    }
}

pub fn choose<'a>(view: &View, dropdown: usize, option: usize, is_added: bool) -> Plan<'a> {
    let holder = view.node(dropdown);
    let plan = Plan::on(view, option, |option| Input::Choose { dropdown: holder.handle, option, is_added });
    let is_so = view.node(option).selected == Some(true) && (is_added || !holder.multiple);
    if is_so { Plan { input: None, ..plan } } else { plan }
}

/// Whether another click would take the choice back. In a list of single choices, "selected" may only be the highlight.
fn is_chosen(view: &View, option: usize) -> bool {
    let node = view.node(option);
    let is_one_of_several = view.lineage(option).any(|it| view.node(it).multiple);
    (node.kind == Kind::Checkbox && node.checked == Some(true))
        || (is_one_of_several && node.checked.or(node.selected) == Some(true))
}

/// Where the options of an open dropdown are drawn, the likeliest place first.
fn lists_of(view: &View, dropdown: Option<usize>) -> Vec<usize> {
    let controlled = dropdown.iter().flat_map(|it| &view.node(*it).controls).filter_map(|it| view.index_of(*it));
    let is_apart = |list: &usize| dropdown.is_none_or(|dropdown| !view.subtree(*list).contains(&dropdown));
    // A list may be there for screen readers only, beside the one that is drawn.
    let is_drawn = |list: &usize| view.node(*list).sight == Sight::Visible;
    controlled.chain(popup::all(view).rev()).filter(is_apart).filter(is_drawn).collect()
}

/// An option of an open dropdown. Where no list can be made out, it is one of the things that have come since `closed`.
fn shown_option(
    view: &View,
    dropdown: Handle,
    closed: &HashSet<Handle>,
    name: &str,
    place: &str,
) -> Result<usize, Outcome> {
    let lists: Vec<Range<usize>> =
        lists_of(view, view.index_of(dropdown)).into_iter().map(|it| view.subtree(it)).collect();
    let as_text = Target { name: Some(Name::Quoted(name.to_owned())), ..Target::default() };
    let named_in = |nodes: &Range<usize>| {
        let mut named = choices_named(view, nodes.clone(), name);
        named.retain(|it| view.node(*it).tag != "option");
        if !named.is_empty() {
            return named;
        }
        // A search may set what was typed in bold, as a part of a longer option.
        let is_whole = |node: &usize| {
            let is_inline_part =
                view.search(name, &view.subtree(*node), Claim::Absent).iter().all(|it| !it.is_whole_line);
            view.node(*node).kind.is_control() || !is_inline_part
        };
        let found = find_among(view, &as_text, nodes.clone(), Claim::Present).unwrap_or_default();
        found.iter().map(|it| it.node).filter(|it| !view.node(*it).kind.is_field()).filter(is_whole).collect()
    };
    let named = lists.iter().map(named_in).find(|named| !named.is_empty()).unwrap_or_else(|| {
        let names_its_list = view.by_handle(dropdown).is_some_and(|it| !it.controls.is_empty());
        let is_new = |it: &usize| {
            !closed.contains(&view.node(*it).handle) || (view.node(*it).kind == Kind::Option && !names_its_list)
        };
        named_in(&view.all()).into_iter().filter(is_new).collect()
    });
    the_one(view, &named, name, place, lists.first().unwrap_or(&(0..0)))
}

/// Its own input, or the one in its list that has been given the focus.
fn search_field(view: &View, dropdown: Handle) -> Option<usize> {
    let index = view.index_of(dropdown);
    let is_typed_into = |it: &usize| view.node(*it).tag == "input" && !view.node(*it).read_only;
    let holders = || lists_of(view, index).into_iter().chain(index);
    let inner = || focused_field(view).filter(|field| holders().any(|it| view.subtree(it).contains(field)));
    inner().filter(is_typed_into).or(index.filter(is_typed_into))
}

/// What a dropdown shows as chosen, where that is not its value.
pub fn shown_choice(view: &View, index: usize) -> Option<String> {
    let field = view.node(index);
    if field.is(Widget::Listbox) && field.value.is_none() {
        let chosen = view.of_kind(view.subtree(index), Kind::Option).filter(|it| view.node(*it).selected == Some(true));
        return Some(Vec::from_iter(chosen.map(|it| view.name(it))).join(", "))
            .filter(|_| view.subtree(index).any(|it| view.node(it).kind == Kind::Option));
    }
    field.value.as_deref().filter(|value| value.is_empty())?;
    chips_of(view, index).or_else(|| {
        // A dropdown that the page draws keeps its input for searching, and shows the choice under or just before it.
        let holder =
            view.lineage(index).take(4).last().filter(|_| field.kind == Kind::Dropdown && field.tag == "input")?;
        let is_under = |text: &usize| {
            let rect = view.node(*text).rect;
            rect.shares_line(field.rect)
                && rect.shares_column(field.rect)
                && view.closest(*text, |it| it == Kind::Label).is_none()
        };
        Some(view.of_kind(view.subtree(holder), Kind::Text).filter(is_under).map(|text| view.text(text)).collect())
    })
}

/// The choices that a field shows as chips before its own input.
fn chips_of(view: &View, field: usize) -> Option<String> {
    const CHIPS: &[&str] = &["chip", "tag", "token", "pill", "multivalue", "value", "choice"];
    let has_one_field = |it: &usize| {
        let is_other_field = |it: &usize| {
            matches!(view.node(*it).kind, Kind::TextField | Kind::Dropdown) && !view.node(*it).is(Widget::Listbox)
        };
        view.subtree(*it).filter(is_other_field).count() == 1
    };
    let frame = view.lineage(field).skip(1).take(5).take_while(has_one_field).find(|it| view.node(*it).boxed)?;
    let is_snug = view.node(frame).rect.height < 5.0 * view.node(field).rect.height;
    let is_chip = |it: usize| {
        let node = view.node(it);
        let can_be_removed = node.boxed && view.subtree(it).any(|it| view.node(it).kind == Kind::Button);
        !view.subtree(it).contains(&field)
            && node.kind != Kind::Label
            && (node.is_called(CHIPS) || can_be_removed || (node.kind == Kind::Option && node.selected == Some(true)))
    };
    let is_in_chip = |text: &usize| view.lineage(*text).take_while(|it| *it > frame).any(is_chip);
    let texts = view.of_kind(frame..field, Kind::Text).filter(is_in_chip).map(|text| view.text(text));
    let chips: Vec<&str> = texts.filter(|text| text.contains(char::is_alphanumeric)).collect();
    (is_snug && !chips.is_empty()).then(|| chips.join(", "))
}

impl Driver {
    pub(crate) async fn select(
        &mut self,
        options: &[String],
        target: &Target,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let (mut chosen, mut opened) = (Vec::new(), None);
        for option in options {
            chosen.push(self.select_one(option, target, !chosen.is_empty(), &mut opened, wait).await?);
        }
        let Some(dropdown) = opened else { return Ok(chosen.join(", ")) };
        // A list of several choices stays open over the page. One with a button may be waiting for that.
        if let Some(view) = self.rested_unless_asked(wait).await?
            && let Some(index) = view.index_of(dropdown).filter(|it| view.node(*it).expanded == Some(true))
            && let lists = lists_of(&view, Some(index))
            && !lists.is_empty()
            && !lists
                .iter()
                .any(|list| view.of_kind(view.subtree(*list), Kind::Button).any(|it| !view.text(it).is_empty()))
        {
            self.deliver_now(Input::Press(&Keys::plain("Escape"), None), "the list").await?;
        }
        Ok(chosen.join(", "))
    }

    async fn select_one(
        &mut self,
        option: &str,
        target: &Target,
        is_added: bool,
        opened: &mut Option<Handle>,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let mut closed = None;
        let plan = |view: &View| {
            // With a choice in it, a field may have lost the placeholder that named it.
            let known = opened.and_then(|it| view.index_of(it));
            let index = known.map_or_else(|| usable(view, target, &[Role::Dropdown, Role::Section]), Ok)?;
            let node = view.node(index);
            let holds_choices = view.subtree(index).skip(1).any(|it| is_choice(view.node(it)));
            // In a window, a dropdown may have options only while it is open.
            let is_native = node.tag == "select" && (holds_choices || !view.page.url.is_empty());
            if is_native || (holds_choices && node.expanded.is_none() && known.is_none()) {
                return plan_choice(view, index, option, is_added);
            }
            if chips_of(view, index).is_some_and(|chips| chips.split(", ").any(|chip| chip == option)) {
                return Ok(Plan::nothing(view, index));
            }
            let is_open = node.expanded.unwrap_or_else(|| known.is_some() && !lists_of(view, known).is_empty());
            let shown = view.all().filter(|it| !(is_open && view.subtree(index).contains(it)));
            closed = Some((node.handle, HashSet::from_iter(shown.map(|it| view.node(it).handle))));
            Ok(if is_open {
                Plan::nothing(view, index)
            } else {
                Plan::on(view, index, |it| Input::Click(ClickKind::Single, it))
            })
        };
        let subject = self.attempt([target], wait, plan).await?;
        let Some((dropdown, closed)) = closed else { return Ok(subject) };
        *opened = Some(dropdown);
        let place = target.to_string();
        let search =
            |view: &View| match (shown_option(view, dropdown, &closed, option, &place), search_field(view, dropdown)) {
                (Err(Outcome::Violated { .. }), Some(field)) => Ok(Plan::on(view, field, |it| Input::Type(option, it))),
                _ => Ok(Plan { input: None, subject: String::new() }),
            };
        self.attempt([], wait, search).await?;
        let pick = |view: &View| {
            let choice = shown_option(view, dropdown, &closed, option, &place)?;
            if is_chosen(view, choice) { Ok(Plan::nothing(view, choice)) } else { Plan::click(view, choice) }
        };
        self.attempt([], wait, pick).await
    }
}
