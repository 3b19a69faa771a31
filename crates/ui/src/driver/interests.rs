//! What a whole test asks about, so that the rest of a very long table or list need not be read.
//!
//! Every view of the test then holds the same records, which a check that compares one view with another relies on.

use std::collections::BTreeSet;

use elenchos_contract::sentence::{Action, Check, Name, PageAction, PageCheck, Quantity, Role, Sentence, Target};
use serde::Serialize;

/// Texts, each as its words in capitals. A record that lacks a word of every text bears on none of the sentences.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Interests(BTreeSet<Vec<String>>);

impl Interests {
    /// `None` if some sentence may be about any record, as a count is.
    pub fn of<'a>(sentences: impl IntoIterator<Item = &'a Sentence>) -> Option<Self> {
        let mut interests = Self::default();
        sentences.into_iter().try_for_each(|sentence| interests.add_sentence(sentence)).map(|()| interests)
    }

    fn add_sentence(&mut self, sentence: &Sentence) -> Option<()> {
        match sentence {
            Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check), _)) => {
                self.add_check(check)
            }
            Sentence::Action(Action::Page(action)) => self.add_action(action),
            Sentence::Action(Action::Store { quantity, .. }) => self.add_quantity(quantity),
            Sentence::Action(Action::If { condition, then }) => {
                self.add_check(condition)?;
                then.iter().try_for_each(|action| self.add_action(action))
            }
            Sentence::Check(_) | Sentence::Action(_) => Some(()),
        }
    }

    fn add_action(&mut self, action: &PageAction) -> Option<()> {
        use PageAction::*;
        match action {
            GoTo(_) | Reload | Back | Forward | Dialog(_) | SwitchTab(_) | Press { target: None, .. } => Some(()),
            Click(_, target) | Hover(target) | Clear(target) | Toggle(target) | ScrollTo(target) | Remove(target) => {
                self.add_target(target)
            }
            SetChecked { target, .. } | Type { target: Some(target), .. } | Press { target: Some(target), .. } => {
                self.add_target(target)
            }
            Select { options, target } => {
                options.iter().try_for_each(|option| self.add_text(option))?;
                self.add_target(target)
            }
            _ => None,
        }
    }

    fn add_check(&mut self, check: &PageCheck) -> Option<()> {
        use PageCheck::*;
        match check {
            Qualified(_, check) => self.add_check(check),
            Text { text, scope, .. } => self.add_within(scope.as_ref(), text),
            Element { target, .. } | State { target, .. } => self.add_target(target),
            Compare { quantity, .. } | Exists { quantity, .. } => self.add_quantity(quantity),
            Named(_) | Loaded | NoConsoleErrors | NoFailedRequests | Request { .. } | Downloaded { .. } => Some(()),
            _ => None,
        }
    }

    fn add_quantity(&mut self, quantity: &Quantity) -> Option<()> {
        match quantity {
            Quantity::Value(target) | Quantity::Attribute { target, .. } => self.add_target(target),
            Quantity::Text(target) | Quantity::NextTo { scope: Some(target), .. } => {
                is_in_one_record(target).then(|| self.add_target(target))?
            }
            other => (!super::needs::is_content(other)).then_some(()),
        }
    }

    fn add_target(&mut self, target: &Target) -> Option<()> {
        let scope = target.scope.as_deref();
        let is_a_whole = matches!(target.role, Some(Role::Dialog | Role::Table | Role::List));
        match (&target.name, &target.containing) {
            _ if scope.is_some_and(is_in_one_record) => self.add_target(scope?),
            (Some(Name::Quoted(text) | Name::TestId(text)), None) | (None, Some(text)) => self.add_within(scope, text),
            (None, None) if is_a_whole && scope.is_none() && target.position.is_none() => Some(()),
            _ => None,
        }
    }

    fn add_within(&mut self, scope: Option<&Target>, text: &str) -> Option<()> {
        scope.map_or(Some(()), |scope| self.add_target(scope))?;
        if scope.is_some_and(is_in_one_record) { Some(()) } else { self.add_text(text) }
    }

    /// A placeholder may stand for anything, and letters beyond ASCII have several spellings.
    fn add_text(&mut self, text: &str) -> Option<()> {
        let known = text.split("}}").filter_map(|piece| piece.split("{{").next());
        let words = known.flat_map(|piece| piece.split(|it: char| !it.is_ascii_alphanumeric()));
        let words: Vec<String> = words.filter(|word| !word.is_empty()).map(str::to_ascii_uppercase).collect();
        (!words.is_empty()).then(|| _ = self.0.insert(words))
    }
}

/// Whether it is, or lies in, a row or item that is told by its text.
fn is_in_one_record(target: &Target) -> bool {
    let is_record = matches!(target.role, Some(Role::Row | Role::Item)) && target.containing.is_some();
    is_record || target.scope.as_deref().is_some_and(is_in_one_record)
}
