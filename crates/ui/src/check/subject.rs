//! What a sentence is about, and where that is in a view.

use std::ops::Range;

use elenchos_contract::matching::{Claim, fold_case};
use elenchos_contract::sentence::{Action, Check, Name, PageCheck, Presence, Quantity, Sentence, Target};
use elenchos_evidence::Located;

use super::read_quantity;
use crate::find::{find_all, find_scope};
use crate::view::View;

pub enum Subject<'a> {
    Element(&'a Target, Claim),
    Texts(Vec<&'a str>, Option<&'a Target>, Claim),
    NextTo(&'a Quantity, &'a str, Option<&'a Target>),
}

impl<'a> Subject<'a> {
    pub fn of(sentence: &'a Sentence) -> Option<Self> {
        match sentence {
            Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check), _)) => {
                Self::of_check(check)
            }
            Sentence::Action(Action::Store { quantity, .. }) => Self::of_quantity(quantity),
            Sentence::Action(Action::Page(action)) => Some(Self::Element(action.target()?, Claim::Present)),
            _ => None,
        }
    }

    pub fn of_check(check: &'a PageCheck) -> Option<Self> {
        let claim = |it: &Presence| if it.polarity().rests_on_absence() { Claim::Absent } else { Claim::Present };
        Some(match check.plain() {
            PageCheck::Text { text, scope, presence } => Self::Texts(vec![text], scope.as_ref(), claim(presence)),
            PageCheck::Order { first, second, scope } => {
                Self::Texts(vec![first, second], scope.as_ref(), Claim::Present)
            }
            PageCheck::Element { target, presence } => Self::Element(target, claim(presence)),
            PageCheck::State { target, .. }
            | PageCheck::Every { target, .. }
            | PageCheck::Looks { target, .. }
            | PageCheck::Position { target, .. }
            | PageCheck::Uncovered(target) => Self::Element(target, Claim::Present),
            PageCheck::Compare { quantity, .. }
            | PageCheck::Exists { quantity, .. }
            | PageCheck::Calculated { quantity, .. } => Self::of_quantity(quantity)?,
            _ => return None,
        })
    }

    fn of_quantity(quantity: &'a Quantity) -> Option<Self> {
        match quantity {
            Quantity::Text(target)
            | Quantity::Value(target)
            | Quantity::Count(target)
            | Quantity::Attribute { target, .. } => Some(Self::Element(target, Claim::Present)),
            Quantity::NextTo { label, scope } => Some(Self::NextTo(quantity, label, scope.as_ref())),
            Quantity::Sum { .. }
            | Quantity::Things { .. }
            | Quantity::Url
            | Quantity::Title
            | Quantity::Cookie(_)
            | Quantity::Storage(..)
            | Quantity::Download
            | Quantity::Clipboard => None,
        }
    }

    pub fn target(&self) -> Option<&'a Target> {
        match self {
            Self::Element(target, _) => Some(target),
            Self::Texts(_, scope, _) | Self::NextTo(_, _, scope) => *scope,
        }
    }

    pub fn scope(&self) -> Option<&'a Target> {
        match self {
            Self::Element(target, _) => target.scope.as_deref(),
            Self::Texts(_, scope, _) | Self::NextTo(_, _, scope) => *scope,
        }
    }

    pub fn scope_in(&self, view: &View) -> Option<Range<usize>> {
        find_scope(view, Some(self.scope()?)).ok()
    }

    /// The texts and the name by which the sentence knows it.
    pub fn words(&self) -> Vec<&'a str> {
        match self {
            Self::Element(target, _) => {
                let name = match &target.name {
                    Some(Name::Quoted(name) | Name::Bare(name) | Name::TestId(name) | Name::Selector(name)) => {
                        Some(name)
                    }
                    None => None,
                };
                name.into_iter().chain(&target.containing).map(String::as_str).collect()
            }
            Self::Texts(texts, ..) => texts.clone(),
            Self::NextTo(_, label, _) => vec![label],
        }
    }

    /// Whether the two may be one thing, or one may be in the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_in = |a: &Self, b: &Self| {
            let is_its_scope = matches!(a, Self::Element(target, _) if b.target() == Some(*target));
            is_its_scope || a.words().iter().any(|word| b.words().iter().any(|it| fold_case(it) == fold_case(word)))
        };
        is_in(self, other) || is_in(other, self)
    }

    pub fn places(&self, view: &View) -> Vec<Range<usize>> {
        let (found, places) = self.locate(view);
        if found == Located::Target { places } else { Vec::new() }
    }

    pub fn locate(&self, view: &View) -> (Located, Vec<Range<usize>>) {
        let (places, scope): (Vec<_>, _) = match self {
            Self::Element(target, claim) => {
                let found = find_all(view, target, *claim).unwrap_or_default();
                (found.into_iter().map(|it| it.nodes).collect(), target.scope.as_deref())
            }
            Self::Texts(texts, scope, claim) => {
                (texts.iter().flat_map(|text| places_of(view, text, *scope, *claim)).collect(), *scope)
            }
            Self::NextTo(quantity, label, scope) => {
                let value = read_quantity(view, quantity).ok().filter(|value| !value.trim().is_empty());
                let values = value.map(|it| places_of(view, &it, *scope, Claim::Present)).unwrap_or_default();
                let labels = places_of(view, label, *scope, Claim::Absent);
                // The same value may stand in other places too.
                let distance =
                    |value: &Range<usize>| labels.iter().filter_map(|it| value.start.checked_sub(it.start)).min();
                let nearest = values.into_iter().min_by_key(|value| distance(value).unwrap_or(usize::MAX));
                (nearest.map_or(labels, |value| vec![value]), *scope)
            }
        };
        if !places.is_empty() {
            return (Located::Target, places);
        }
        match scope.and_then(|scope| find_scope(view, Some(scope)).ok()) {
            Some(nodes) => (Located::Scope, vec![nodes]),
            None => (Located::Nothing, Vec::new()),
        }
    }
}

fn places_of(view: &View, text: &str, scope: Option<&Target>, claim: Claim) -> Vec<Range<usize>> {
    let found = find_scope(view, scope).map(|nodes| view.search(text, &nodes, claim)).unwrap_or_default();
    found.iter().filter_map(|it| Some(*it.nodes.first()?..it.nodes.last()? + 1)).collect()
}
