//! "Appears before", in reading order on the screen.

use elenchos_contract::sentence::Target;
use elenchos_evidence::Outcome;

use super::presence::readable;
use crate::find::find_scope;
use crate::view::{Occurrence, View};

/// More places than this are not compared pair by pair.
const MOST_PLACES: usize = 500;

pub fn appears_before(
    view: &View,
    [first, second]: [&str; 2],
    scope: Option<&Target>,
    is_vertical: bool,
) -> Result<String, Outcome> {
    let nodes = find_scope(view, scope)?;
    let expected = format!("\"{first}\" {} \"{second}\"", if is_vertical { "above" } else { "before" });
    let places = |text: &str| {
        let mut places = readable(view, text, &nodes, false);
        // An entry of its own says more than a mention, as in a message about it.
        if places.iter().any(|place| place.is_whole_line) {
            places.retain(|place| place.is_whole_line);
        }
        match places.len() {
            0 => Err(Outcome::violated(&expected, format!("no \"{text}\" in {}", view.excerpt(&nodes)))),
            1..=MOST_PLACES => Ok(places),
            count => Err(Outcome::undecided(format!("\"{text}\" is in {count} places; add a scope"))),
        }
    };
    let (firsts, seconds) = (places(first)?, places(second)?);
    let precedes = |a: &Occurrence, b: &Occurrence| {
        let [one, other] = [a, b].map(|it| view.node(it.nodes[0]).rect);
        match () {
            () if is_vertical => one.y < other.y && !one.shares_line(other),
            () if a.nodes[0] == b.nodes[0] => a.column < b.column,
            () => one.precedes(other, view.is_right_to_left(a.nodes[0], b.nodes[0])),
        }
    };
    let in_order = firsts.iter().flat_map(|a| seconds.iter().filter(move |b| precedes(a, b))).count();
    match in_order {
        0 if is_vertical && firsts.iter().any(|a| seconds.iter().any(|b| a.nodes[0] == b.nodes[0])) => {
            Err(Outcome::undecided("both are in one piece of text, whose lines cannot be told apart; write `before`"))
        }
        0 if is_vertical => Err(Outcome::violated(expected, format!("\"{second}\" level with it or higher up"))),
        0 => Err(Outcome::violated(expected, format!("\"{second}\" first"))),
        all if all == firsts.len() * seconds.len() => Ok(expected),
        _ => Err(Outcome::undecided(format!("\"{first}\" appears both before and after \"{second}\"; add a scope"))),
    }
}
