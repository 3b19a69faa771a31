//! How a clause changes what later clauses can refer to, and how they refer to stored values.

use super::lookup::longest;
use super::memory::{It, LastAction, Memory};
use super::names::{is_record, named};
use super::tokens::{Kind, Token};
use super::words::Word;
use crate::sentence::{Action, Check, ClickKind, Name, PageAction, PageCheck, Quantity, Sentence, Target};

impl Memory {
    /// A clause that runs nothing leaves nothing for a pronoun.
    pub(super) fn learn(&mut self, sentences: &[Sentence]) {
        self.stored.extend(sentences.iter().filter_map(Sentence::defines).map(str::to_owned));
        for sentence in sentences {
            self.last_action = match sentence {
                Sentence::Action(Action::Page(PageAction::Click(ClickKind::Single, _))) => Some(LastAction::Click),
                Sentence::Action(Action::Call(call)) => {
                    Some(LastAction::Call { method: call.method.clone(), url: call.url.clone() })
                }
                Sentence::Action(Action::Page(PageAction::Type { .. } | PageAction::SetChecked { .. })) => {
                    Some(LastAction::Filling)
                }
                Sentence::Action(Action::Run(_)) => Some(LastAction::Command),
                Sentence::Action(Action::Page(_) | Action::If { .. } | Action::StartAfresh) => None,
                _ => self.last_action.take().filter(|last| *last != LastAction::Click),
            };
            if let Sentence::Action(action) = sentence {
                self.visited = if let Action::Page(PageAction::GoTo(to)) = action { Some(to.clone()) } else { None };
            }
        }
        self.it = the_same(sentences.iter().map(topic)).flatten();
        let earlier = self.entered.take();
        self.entered = match sentences {
            [Sentence::Action(Action::Page(PageAction::Type { text, .. }))] if earlier.is_none() => Some(text.clone()),
            [Sentence::Action(Action::Page(action))] if submits(action) => earlier,
            _ => None,
        };
        let mut records: Vec<Target> = sentences.iter().flat_map(Sentence::targets).filter_map(record_of).collect();
        records.dedup();
        if sentences.is_empty() || !records.is_empty() {
            // A position may belong to another record by now.
            self.record = the_same(records.into_iter()).filter(|it| it.name.is_some() || it.containing.is_some());
        }
    }

    /// Puts `{{name}}` for `the stored total`, and for a stored name that is no English word, such as `order_id`.
    pub(super) fn with_placeholders(&self, tokens: &[Token]) -> Vec<Token> {
        let (mut rewritten, mut at) = (Vec::<Token>::new(), 0);
        while let Some(token) = tokens.get(at) {
            let marker = longest(&tokens[at..], Word::Stored).unwrap_or(0);
            let is_being_named = rewritten.last().is_some_and(|last| {
                matches!(&*last.folded, "id" | "testid" | "data-testid" | "cookie" | "localstorage" | "sessionstorage")
            });
            let is_reference = |name: &&Token| {
                let is_coined = name.text.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
                self.stored.contains(&name.text) && !is_being_named && (marker > 0 || is_coined)
            };
            match tokens.get(at + marker).filter(is_reference) {
                Some(name) => {
                    rewritten.pop_if(|last| last.is_article);
                    rewritten.push(Token::new(Kind::Word, &format!("{{{{{}}}}}", name.text), name.span.clone()));
                    at += marker + 1;
                    at += usize::from(marker > 0 && tokens.get(at).is_some_and(|next| next.folded == "value"));
                }
                None => {
                    rewritten.extend((token.kind != Kind::CriterionTag).then(|| token.clone()));
                    at += 1;
                }
            }
        }
        rewritten
    }
}

fn the_same<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

fn record_of(target: Target) -> Option<Target> {
    if is_record(&target) { Some(target) } else { record_of(*target.scope?) }
}

fn submits(action: &PageAction) -> bool {
    match action {
        PageAction::Press { keys, .. } => keys.key == "Enter",
        PageAction::Click(_, Target { name: Some(Name::Quoted(name) | Name::Bare(name)), scope: None, .. }) => {
            longest(&super::tokenizer::tokenize(name), Word::Submitting).is_some()
        }
        action => matches!(action, PageAction::Submit(_)),
    }
}

fn topic(sentence: &Sentence) -> Option<It> {
    use PageAction::*;
    match sentence {
        Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check), _)) => {
            subject(check).map(It::Seen)
        }
        Sentence::Action(Action::Store { quantity, name }) => {
            Some(It::Value { name: name.clone(), quantity: quantity.clone() })
        }
        Sentence::Action(Action::Page(action)) => match action {
            Add { text, .. } => Some(It::Seen(named(text.clone()))),
            Remove(target) if target.position.is_none() => Some(It::Seen(target.clone())),
            ScrollTo(target) => Some(It::Seen(target.clone())),
            Click(_, target)
            | Hover(target)
            | Clear(target)
            | Toggle(target)
            | SetChecked { target, .. }
            | Select { target, .. }
            | SetExpanded { target, .. }
            | Edit { target: Some(target), .. }
            | Type { target: Some(target), .. } => target.scope.is_none().then(|| It::Used(target.clone())),
            _ => None,
        },
        _ => None,
    }
}

/// What "it" means after a check. After a text in a scope it could be either, so it means nothing.
pub(super) fn subject(check: &PageCheck) -> Option<Target> {
    match check.plain() {
        PageCheck::Text { text, scope: None, .. } => Some(named(text.clone())),
        PageCheck::Element { target, .. }
        | PageCheck::State { target, .. }
        | PageCheck::Compare { quantity: Quantity::Text(target) | Quantity::Value(target), .. } => Some(target.clone()),
        PageCheck::Compare { quantity: Quantity::NextTo { label, scope: None }, .. } => Some(named(label.clone())),
        _ => None,
    }
}
