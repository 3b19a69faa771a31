//! Fields and editors: which one a text goes into, where in it, and what in it is only the test's own typing.

use std::time::Duration;

use elenchos_contract::matching::{Claim, letters, occurrences};
use elenchos_contract::sentence::{ClickKind, Edit, Role, Target};
use elenchos_evidence::Outcome;

use super::{dropdown, slider};
use crate::check::Typed;
use crate::driver::Driver;
use crate::driver::plan::{Plan, blocked, usable};
use crate::find::find_scope;
use crate::surface::{Input, Place};
use crate::view::{Handle, Kind, Node, Sight, View, Widget};

fn takes_text(node: &Node) -> bool {
    matches!(node.kind, Kind::TextField | Kind::Dropdown) || node.is(Widget::Slider)
}

pub fn has_lines(node: &Node) -> bool {
    node.is(Widget::Editor) || node.tag == "textarea"
}

pub fn focused_field(view: &View) -> Option<usize> {
    // Each frame remembers a focus of its own, which counts only while the frame has the page's.
    let has_focus = |index: usize| {
        view.lineage(index).all(|it| view.node(it).focused || (it != index && view.node(it).kind != Kind::Frame))
    };
    view.all().find(|it| takes_text(view.node(*it)) && has_focus(*it))
}

/// The field in which typing with no target goes on at the caret after an input, given that it did in `earlier` before.
pub fn caret_after(input: &Input<'_>, view: &View, earlier: Option<Handle>) -> Option<Handle> {
    let with_lines = |field: Handle| view.by_handle(field).is_some_and(has_lines).then_some(field);
    match *input {
        Input::SelectText(_, holder) => Some(holder),
        Input::Type(_, field) | Input::Insert { field: Some(field), .. } | Input::Press(_, Some(field)) => {
            with_lines(field)
        }
        Input::Press(keys, None) if keys.key != "Tab" => with_lines(view.node(focused_field(view)?).handle),
        _ => earlier.and_then(with_lines),
    }
}

/// The field that has the focus, or else the only one. `None` if the focus is in one that is not shown.
fn implied_field(view: &View) -> Result<Option<usize>, Outcome> {
    match focused_field(view) {
        None if !view.page.focus_takes_text => {
            usable(view, &Target { role: Some(Role::Field), ..Target::default() }, &[]).map(Some)
        }
        focused => Ok(focused),
    }
}

/// The box round an editor that has its buttons too.
pub fn with_toolbar(view: &View, editor: usize) -> usize {
    let has_no_other_field = |it: &usize| view.of_kind(view.subtree(*it), Kind::TextField).count() <= 1;
    let around = view.lineage(editor).take(6).take_while(|it| has_no_other_field(it) && view.node(*it).tag != "body");
    around.filter(|it| view.node(*it).is_called(&["editor"]) || view.node(*it).boxed).last().unwrap_or(editor)
}

pub fn plan_type_into<'a>(view: &View, text: &'a str, index: usize) -> Result<Plan<'a>, Outcome> {
    let node = view.node(index);
    match node.kind {
        Kind::Dropdown if node.tag == "select" => dropdown::plan_choice(view, index, text, false),
        _ if !takes_text(node) => Err(Outcome::violated("a field to type into", view.describe(index))),
        _ if node.read_only => Err(blocked(&view.describe(index), "it is read-only")),
        _ => Ok(Plan::on(view, index, |handle| Input::Type(text, handle))),
    }
}

/// The view without the lines of editors that the test has typed itself, if it has any.
pub fn without_typing(view: &View, typed: &[Typed]) -> Option<View> {
    let is_used = |it: &usize| {
        view.node(*it).kind == Kind::TextField && typed.iter().any(|typed| typed.field == view.node(*it).handle)
    };
    let mut own = Vec::new();
    for field in view.all().filter(|it| view.subtree(*it).len() > 1).filter(is_used) {
        let texts = typed.iter().filter(|it| it.field == view.node(field).handle).map(|it| letters(&it.text));
        let texts: Vec<String> = texts.filter(|text| !text.is_empty()).collect();
        let is_own = |piece: &usize| {
            let piece = letters(view.text(*piece));
            texts.iter().any(|text| text.contains(&piece) || piece.contains(text))
        };
        own.extend(view.of_kind(view.subtree(field), Kind::Text).filter(is_own));
    }
    own.sort_unstable();
    let most = |index: usize, _: &Node| if own.binary_search(&index).is_ok() { Sight::Hidden } else { Sight::Visible };
    (!own.is_empty()).then(|| view.dimmed(most))
}

/// The field or the element in which a text is to be selected. Fields come first, and of them the one with the focus.
fn holder_of_passage(view: &View, text: &str, scope: Option<&Target>) -> Result<usize, Outcome> {
    let nodes = find_scope(view, scope)?;
    let times_in = |field: usize| {
        let value = view.node(field).value.as_deref().unwrap_or_default();
        occurrences(value, text, Claim::Present).count().max(usize::from(value.contains(text)))
    };
    let fields = nodes.clone().filter(|it| view.node(*it).kind == Kind::TextField && times_in(*it) > 0);
    let mut holders: Vec<usize> = match focused_field(view).filter(|it| nodes.contains(it) && times_in(*it) > 0) {
        Some(focused) => vec![focused; times_in(focused)],
        None => fields.flat_map(|field| vec![field; times_in(field)]).collect(),
    };
    if holders.is_empty() {
        let holder = |texts: &[usize]| {
            view.lineage(*texts.first()?).skip(1).find(|it| texts.iter().all(|text| view.subtree(*it).contains(text)))
        };
        holders.extend(view.search(text, &nodes, Claim::Present).iter().filter_map(|it| holder(&it.nodes)));
    }
    match holders[..] {
        [only] => Ok(only),
        [] => Err(Outcome::violated(format!("the text \"{text}\" to select"), view.excerpt(&nodes))),
        _ => Err(Outcome::undecided(format!(
            "\"{text}\" appears in {} places; select more of the words around it, or name the field",
            holders.len()
        ))),
    }
}

impl Driver {
    /// `Type`, or with an `edit` one of its relatives.
    pub(crate) async fn enter_text(
        &mut self,
        text: &str,
        target: Option<&Target>,
        edit: Option<Edit>,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let (caret, mut unfinished) = (self.caret(), None::<(Handle, Widget)>);
        let plan = |view: &View| {
            let index = match target {
                Some(target) => Some(usable(view, target, &[Role::Field])?),
                None => implied_field(view)?,
            };
            let insert = |field, place| Input::Insert { text, field, place, is_pasted: edit == Some(Edit::Paste) };
            let Some(index) = index else { return Plan::untargeted(insert(None, Place::Caret), "the focused field") };
            let (node, typing) = (view.node(index), plan_type_into(view, text, index)?);
            let goes_on = target.is_none() && (caret == Some(node.handle) || edit == Some(Edit::Paste));
            let place = match edit {
                Some(Edit::Append) => Place::End,
                Some(Edit::Paste) | None if goes_on => Place::Caret,
                Some(Edit::Paste) => Place::All,
                Some(Edit::Replace) | None if slider::is_stepped(node) || node.is(Widget::Segments) => {
                    unfinished = node.widget.map(|widget| (node.handle, widget));
                    let first = |it| {
                        if node.is(Widget::Segments) { Input::Click(ClickKind::Single, it) } else { Input::Hover(it) }
                    };
                    return Ok(Plan::on(view, index, first));
                }
                Some(Edit::Replace) | None => return Ok(typing),
            };
            Ok(Plan::on(view, index, |it| insert(Some(it), place)))
        };
        let subject = self.attempt(target, wait, plan).await?;
        match unfinished {
            None => {}
            Some((field, Widget::Segments)) => self.fill_segments(field, text, &subject, wait).await?,
            Some((control, _)) => self.step_to(control, text, &subject, wait).await?,
        }
        Ok(subject)
    }

    pub(crate) async fn select_text(
        &mut self,
        text: &str,
        scope: Option<&Target>,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let plan =
            |view: &View| Ok(Plan::on(view, holder_of_passage(view, text, scope)?, |it| Input::SelectText(text, it)));
        self.attempt(scope, wait, plan).await
    }
}
