//! Checks of how things are drawn, and where.

use elenchos_base::Truth;
use elenchos_contract::sentence::{Direction, Hue, Look, Painted, Target};
use elenchos_evidence::Outcome;

use super::hue::{self, BETWEEN, Rgb};
use crate::find::{Found, find_one};
use crate::surface::Style;
use crate::view::{Kind, Rect, Sight, View};

const BOLD: f64 = 600.0;
/// Edges may meet, or share a border.
const LEEWAY: f64 = 2.0;

/// What a target names, if a person can see it.
pub fn seen(view: &View, target: &Target) -> Result<Found, Outcome> {
    let found = find_one(view, target)?;
    if found.nodes.clone().all(|it| view.node(it).sight < Sight::Visible) {
        return Err(Outcome::violated(format!("{target} to be visible"), "that it is covered or out of reach"));
    }
    Ok(found)
}

/// The outermost of the nodes that were found.
pub fn roots(view: &View, found: &Found) -> impl Iterator<Item = usize> {
    found.nodes.clone().filter(|it| {
        view.node(*it).parent.is_none_or(|parent| parent < found.nodes.start) && view.node(*it).sight > Sight::Offered
    })
}

pub fn area(view: &View, found: &Found) -> Rect {
    roots(view, found).map(|it| view.node(it).rect).reduce(Rect::hull).unwrap_or_default()
}

/// The texts whose style stands for that of what was found. An icon beside the words has no say.
pub fn worded(view: &View, found: &Found) -> Vec<usize> {
    let has_words =
        |it: &usize| view.node(*it).sight == Sight::Visible && view.text(*it).contains(char::is_alphanumeric);
    view.of_kind(found.nodes.clone(), Kind::Text).filter(has_words).collect()
}

/// What holds of some and not of others is unknown.
fn of_all(truths: impl Iterator<Item = Truth>) -> Truth {
    truths.reduce(|one, other| if one == other { one } else { BETWEEN }).unwrap_or(BETWEEN)
}

/// `whole` is the style of the element, and `texts` are those of the words in it.
pub fn has_look(target: &Target, look: Look, wanted: bool, whole: &Style, texts: &[Style]) -> Outcome {
    let has_words = !texts.is_empty();
    let texts = if has_words { texts } else { std::slice::from_ref(whole) };
    let inks: Vec<Rgb> = texts.iter().flat_map(|it| it.ink.clone()).collect();
    let are = |colours: &[Rgb], name| of_all(colours.iter().map(|it| hue::is(*it, name)));
    let named = |colours: &[Rgb]| {
        let mut names = Vec::from_iter(colours.iter().map(|it| hue::describe(*it)));
        names.dedup();
        names.truncate(3);
        if names.is_empty() { "none".to_owned() } else { names.join(" and ") }
    };
    let styled = |has: fn(&Style) -> bool| {
        let truth = of_all(texts.iter().map(|it| has(it).into()));
        let how = match truth {
            Truth::True => "",
            Truth::False => "not ",
            Truth::Unknown(_) => "only in part ",
        };
        (truth, format!("that it is {how}{look}"))
    };
    let border = || if whole.border.is_empty() { Truth::False } else { BETWEEN };
    let (truth, seen) = match look {
        Look::Bold => styled(|it| it.weight >= BOLD),
        Look::Italic => styled(|it| it.is_italic),
        Look::Underlined => styled(|it| it.is_underlined),
        Look::StruckThrough => styled(|it| it.is_struck),
        Look::Colour(name, Some(Painted::Text)) => (are(&inks, name), format!("text in {}", named(&inks))),
        Look::Colour(name, Some(Painted::Background)) => {
            (are(&whole.background, name), format!("a background of {}", named(&whole.background)))
        }
        Look::Colour(name, Some(Painted::Border)) => {
            let truth = whole.border.iter().map(|it| hue::is(*it, name)).reduce(Truth::or).unwrap_or_else(border);
            (truth, format!("a border of {}", named(&whole.border)))
        }
        Look::Colour(name, None) => {
            let neutrals = [Hue::Black, Hue::Grey, Hue::White];
            let is_neutral = |colours: &[Rgb]| {
                colours.iter().all(|it| neutrals.iter().any(|name| hue::is(*it, *name) != Truth::False))
            };
            let is_filled = whole.is_boxed
                && (!is_neutral(&whole.background) || (target.role.is_some() && neutrals.contains(&name)));
            let truth = match () {
                () if is_filled && is_neutral(&inks) => are(&whole.background, name),
                () if is_filled => are(&inks, name).or(are(&whole.background, name)),
                () if !has_words && !is_neutral(&whole.border) => are(&whole.border, name),
                () => are(&inks, name),
            };
            (truth, format!("{} on {}", named(&inks), named(&whole.background)))
        }
    };
    let verb = if matches!(look, Look::Colour(_, Some(_))) { "have" } else { "be" };
    let expected = format!("{target} {}to {verb} {look}", if wanted { "" } else { "not " });
    match truth {
        Truth::Unknown(_) => {
            Outcome::undecided(format!("expected {expected}, and saw {seen}, which may or may not be called so"))
        }
        truth => Outcome::decided((truth == Truth::True) == wanted, expected, seen),
    }
}

pub fn is_placed(view: &View, target: &Target, direction: Direction, other: &Target) -> Result<String, Outcome> {
    let [one, two] = [seen(view, target)?, seen(view, other)?].map(|found| area(view, &found));
    let lies = |direction| match direction {
        Direction::Above => one.bottom() <= two.y + LEEWAY,
        Direction::Below => one.y + LEEWAY >= two.bottom(),
        Direction::Left => one.right() <= two.x + LEEWAY,
        Direction::Right => one.x + LEEWAY >= two.right(),
    };
    let all = [Direction::Above, Direction::Below, Direction::Left, Direction::Right];
    let sides: Vec<String> = all.into_iter().filter(|it| lies(*it)).map(|it| it.to_string()).collect();
    let place = if sides.is_empty() { "on top of".to_owned() } else { sides.join(" and ") };
    if lies(direction) && sides.len() > 1 && matches!(direction, Direction::Left | Direction::Right) {
        return Err(Outcome::undecided(format!("{target} is {place} {other}, and not beside it")));
    }
    Outcome::decided(lies(direction), format!("{target} to be {direction} {other}"), format!("it {place} that"))
        .into_result()
}
