//! From what a person does in a window to the sentences that would do the same.

use std::sync::Arc;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{
    Action, Check, ClickKind, Comparison, Keys, Modifier, Operator, PageAction, PageCheck, Presence, Quantity,
    Sentence, State, Target,
};
use serde::Deserialize;

use super::naming::{record_targets, target_of};
use crate::find::find_one;
use crate::view::{Handle, Kind, View};

/// How far up from an element that has no name one that has is looked for.
const LEVELS_TRIED: usize = 4;

/// What `record.js` reports of an element.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Deed {
    Click {
        is_right: bool,
        modifier: Option<String>,
    },
    DoubleClick,
    Type {
        text: String,
        is_secret: bool,
    },
    Select {
        options: Vec<String>,
    },
    Tick {
        checked: bool,
    },
    Upload {
        paths: Vec<String>,
    },
    Drag {
        to: Handle,
    },
    Press {
        key: String,
        modifiers: Vec<String>,
    },
    Travel {
        is_back: bool,
    },
    /// With no text, the check is about a field's content or state.
    Check {
        text: Option<String>,
        value: Option<String>,
        checked: Option<bool>,
    },
    Done,
}

pub struct Gesture(Source);

enum Source {
    /// With the screen as it was just before.
    Page(Deed, Option<Handle>, Arc<View>),
    Browser(PageAction),
}

impl Gesture {
    pub(crate) fn on_page(deed: Deed, element: Option<Handle>, view: Arc<View>) -> Self {
        Self(Source::Page(deed, element, view))
    }

    pub fn of_browser(action: PageAction) -> Self {
        Self(Source::Browser(action))
    }
}

struct Step {
    sentence: Sentence,
    element: Option<Handle>,
    is_secret: bool,
}

#[derive(Default)]
pub struct Recording {
    steps: Vec<Step>,
}

impl Recording {
    /// Fails with a description of an element that no sentence can name.
    pub fn add(&mut self, Gesture(source): Gesture) -> Result<(), String> {
        let step = match source {
            Source::Browser(action) => Step { sentence: acting(action), element: None, is_secret: false },
            Source::Page(deed, element, view) => {
                let is_secret = matches!(deed, Deed::Type { is_secret: true, .. });
                let earlier = self.take_back(&deed, element);
                let index = element.and_then(|element| index_of(&view, element));
                let unnamed = || index.map_or_else(|| "an element".to_owned(), |it| view.describe(it));
                Step { sentence: sentence_of(deed, &view, index, earlier).ok_or_else(unnamed)?, element, is_secret }
            }
        };
        self.steps.push(step);
        Ok(())
    }

    /// Removes the steps that a deed makes needless, and returns what the first of them called the element.
    fn take_back(&mut self, deed: &Deed, element: Option<Handle>) -> Option<Target> {
        let is_part = |step: &mut Step| match (deed, &step.sentence) {
            (Deed::Type { .. }, Sentence::Action(Action::Page(PageAction::Type { .. })))
            | (
                Deed::Type { .. } | Deed::DoubleClick,
                Sentence::Action(Action::Page(PageAction::Click(ClickKind::Single, _))),
            )
            | (Deed::Select { .. }, Sentence::Action(Action::Page(PageAction::Select { .. }))) => {
                step.element == element
            }
            (
                Deed::Type { .. } | Deed::Select { .. },
                Sentence::Action(Action::Page(PageAction::Press { keys, .. })),
            ) => keys.key == "Tab",
            _ => false,
        };
        let most = if matches!(deed, Deed::DoubleClick) { 2 } else { usize::MAX };
        let taken = std::iter::from_fn(|| self.steps.pop_if(is_part)).take(most);
        taken.filter_map(|step| step.sentence.targets().into_iter().next()).last()
    }

    /// With each password replaced by the placeholder of the variable that `name` gives for it.
    pub fn sentences(&self, mut name: impl FnMut(&str) -> String) -> Vec<Sentence> {
        let sentence = |step: &Step| match &step.sentence {
            Sentence::Action(Action::Page(PageAction::Type { text, target })) if step.is_secret => {
                acting(PageAction::Type { text: format!("{{{{{}}}}}", name(text)), target: target.clone() })
            }
            other => other.clone(),
        };
        self.steps.iter().map(sentence).collect()
    }
}

fn acting(action: PageAction) -> Sentence {
    Sentence::Action(Action::Page(action))
}

fn index_of(view: &View, element: Handle) -> Option<usize> {
    view.all().find(|it| view.node(*it).handle == element && view.node(*it).kind != Kind::Text)
}

fn name_of(view: &View, index: usize) -> Option<Target> {
    view.lineage(index).take(LEVELS_TRIED).find_map(|it| target_of(view, it))
}

fn modifier_of(name: &str) -> Option<Modifier> {
    let all =
        [("Control", Modifier::Control), ("Shift", Modifier::Shift), ("Alt", Modifier::Alt), ("Meta", Modifier::Meta)];
    all.into_iter().find(|(own, _)| *own == name).map(|(_, modifier)| modifier)
}

fn sentence_of(deed: Deed, view: &View, index: Option<usize>, earlier: Option<Target>) -> Option<Sentence> {
    let target = || earlier.or_else(|| name_of(view, index?));
    Some(acting(match deed {
        Deed::Click { is_right: true, .. } => PageAction::Click(ClickKind::Right, target()?),
        Deed::Click { modifier, .. } => {
            let kind = modifier.as_deref().and_then(modifier_of).map_or(ClickKind::Single, ClickKind::Holding);
            PageAction::Click(kind, target()?)
        }
        Deed::DoubleClick => PageAction::Click(ClickKind::Double, target()?),
        Deed::Type { text, .. } => PageAction::Type { text, target: Some(target()?) },
        Deed::Select { options } => PageAction::Select { options, target: target()? },
        Deed::Tick { checked } => PageAction::SetChecked { target: target()?, checked },
        Deed::Upload { paths } => PageAction::Upload { paths, target: target() },
        Deed::Drag { to } => PageAction::Drag { from: target()?, to: name_of(view, index_of(view, to)?)?, side: None },
        Deed::Press { key, modifiers } => {
            let modifiers = modifiers.iter().filter_map(|name| modifier_of(name)).collect();
            PageAction::Press { keys: Keys { modifiers, key }, target: None }
        }
        Deed::Travel { is_back: true } => PageAction::Back,
        Deed::Travel { is_back: false } => PageAction::Forward,
        Deed::Check { text, value, checked } => {
            let check = match (text, checked) {
                (Some(text), _) => {
                    PageCheck::Text { scope: scope_for(view, index?, &text), text, presence: Presence::Visible }
                }
                (None, Some(holds)) => PageCheck::State { target: target()?, state: State::Checked, holds },
                (None, None) => {
                    let comparison = Comparison { operator: Operator::Equals, value: value?, bare: false };
                    PageCheck::Compare { quantity: Quantity::Value(target()?), comparison }
                }
            };
            return Some(Sentence::Check(Check::Page(check)));
        }
        Deed::Done => return None,
    }))
}

/// A text in a row is checked in that row, so that the same text elsewhere proves nothing.
fn scope_for(view: &View, index: usize, text: &str) -> Option<Target> {
    let record = view.closest(index, Kind::is_record)?;
    let is_other_text = |it: &Target| it.containing.as_ref().is_some_and(|own| !text.contains(own.as_str()));
    let first = record_targets(view, record).find(|it| find_one(view, it).is_ok_and(|found| found.node == record));
    first.filter(|it| is_other_text(it) && !view.search(text, &view.subtree(record), Claim::Present).is_empty())
}
