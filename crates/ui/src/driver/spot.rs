//! Where a sentence's target is in a screenshot.

use std::ops::Range;
use std::time::Duration;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{Action, Check, PageAction, PageCheck, Presence, Quantity, Sentence, Target};
use elenchos_evidence::{Area, ImageHeader, Located, Spot};

use super::{Driver, needs};
use crate::check::read_quantity;
use crate::find::{find_all, find_scope};
use crate::view::{Kind, Rect, Sight, View};

const MOST_AREAS: usize = 20;
const READ_LIMIT: Duration = Duration::from_secs(2);

impl Driver {
    /// Finds the target of the last sentence in a `picture` that has just been taken. `None` if the sentence names
    /// nothing on the screen, or if there is no telling where it is.
    pub async fn spot(&mut self, sentence: &Sentence, picture: ImageHeader) -> Option<Spot> {
        let subject = Subject::of(sentence)?;
        let mut view = self.latest.clone()?;
        // A message may have gone, or a panel moved, since the sentence was decided.
        if !(view.page.timers.is_empty() && view.page.animations.is_empty()) {
            let request = needs::of_targets(subject.target());
            view = tokio::time::timeout(READ_LIMIT, self.peek(&request)).await.ok()?.ok()??;
        }
        let frame = pictured_part(&view, picture, self.surface.window_in_picture())?;
        let (found, places) = subject.locate(&view);
        let areas = places.iter().filter_map(|nodes| area_of(&view, nodes, frame));
        Some(Spot { found, areas: areas.take(MOST_AREAS).collect() })
    }
}

enum Subject<'a> {
    Element(&'a Target, Claim),
    Texts(Vec<&'a str>, Option<&'a Target>, Claim),
    NextTo(&'a Quantity, &'a str, Option<&'a Target>),
}

impl<'a> Subject<'a> {
    fn of(sentence: &'a Sentence) -> Option<Self> {
        match sentence {
            Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check))) => {
                Self::of_check(check)
            }
            Sentence::Action(Action::Store { quantity, .. }) => Self::of_quantity(quantity),
            Sentence::Action(Action::Page(action)) => Self::of_action(action),
            _ => None,
        }
    }

    fn of_check(check: &'a PageCheck) -> Option<Self> {
        let claim = |presence: &Presence| match presence {
            Presence::Visible | Presence::StillVisible => Claim::Present,
            Presence::NotVisible | Presence::NoLongerVisible => Claim::Absent,
        };
        Some(match check {
            PageCheck::Text { text, scope, presence } => Self::Texts(vec![text], scope.as_ref(), claim(presence)),
            PageCheck::Order { first, second, scope } => {
                Self::Texts(vec![first, second], scope.as_ref(), Claim::Present)
            }
            PageCheck::Element { target, presence } => Self::Element(target, claim(presence)),
            PageCheck::State { target, .. } | PageCheck::Every { target, .. } => Self::Element(target, Claim::Present),
            PageCheck::Compare { quantity, .. } | PageCheck::Exists { quantity, .. } => Self::of_quantity(quantity)?,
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
            Quantity::Url | Quantity::Title | Quantity::Cookie(_) | Quantity::Storage(..) => None,
        }
    }

    fn of_action(action: &'a PageAction) -> Option<Self> {
        match action {
            PageAction::Click(_, target)
            | PageAction::Hover(target)
            | PageAction::Clear(target)
            | PageAction::ScrollTo(target)
            | PageAction::Remove(target)
            | PageAction::Toggle(target)
            | PageAction::Submit(Some(target))
            | PageAction::Type { target: Some(target), .. }
            | PageAction::Press { target: Some(target), .. }
            | PageAction::Select { target, .. }
            | PageAction::SetChecked { target, .. }
            | PageAction::Upload { target, .. }
            | PageAction::Drag { from: target, .. } => Some(Self::Element(target, Claim::Present)),
            _ => None,
        }
    }

    fn target(&self) -> Option<&'a Target> {
        match self {
            Self::Element(target, _) => Some(target),
            Self::Texts(_, scope, _) | Self::NextTo(_, _, scope) => *scope,
        }
    }

    fn locate(&self, view: &View) -> (Located, Vec<Range<usize>>) {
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

/// What the picture covers, in the view's coordinates. That of a desktop program is only known if it is one window.
fn pictured_part(view: &View, picture: ImageHeader, unframed: Option<Rect>) -> Option<Rect> {
    let picture = Rect::of_picture(picture);
    if !view.page.url.is_empty() {
        return Some(picture);
    }
    let has_size = |index: &usize| view.node(*index).rect.width > 0.0;
    let mut windows =
        view.all().filter(|index| has_size(index) && !view.lineage(*index).skip(1).any(|it| has_size(&it)));
    let window = view.node(windows.next()?).rect;
    // Some toolkits count the frame as part of their window, and some do not.
    let is_as_large = |it: &Rect| (it.width, it.height) == (window.width, window.height);
    let place = [picture].into_iter().chain(unframed).find(is_as_large).filter(|_| windows.next().is_none())?;
    Some(Rect { x: window.x - place.x, y: window.y - place.y, ..picture })
}

/// The part of the picture in which these nodes can be seen.
fn area_of(view: &View, nodes: &Range<usize>, frame: Rect) -> Option<Area> {
    let outermost = nodes.clone().filter(|it| view.node(*it).parent.is_none_or(|parent| parent < nodes.start));
    let drawn = outermost.filter(|it| view.node(*it).sight > Sight::Offered).filter_map(|index| {
        let holders = view.lineage(index).skip(1).map(|it| view.node(it));
        let clips = holders.filter(|it| it.scrolls || it.kind == Kind::Frame).map(|it| it.rect);
        clips.chain([frame]).try_fold(view.node(index).rect, Rect::overlap)
    });
    let Rect { x, y, width, height } = drawn.reduce(Rect::hull)?;
    let [x, y, width, height] = [x - frame.x, y - frame.y, width, height].map(|it| it.round() as u32);
    Some(Area { x, y, width, height })
}
