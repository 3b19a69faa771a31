//! What sorts a table or a list: a column's header, an option of a dropdown, or a button.

use std::time::Duration;

use elenchos_contract::sentence::Order;
use elenchos_evidence::Outcome;

use super::dropdown;
use crate::Driver;
use crate::check::columns;
use crate::driver::plan::Plan;
use crate::find::goals::sole;
use crate::view::{Kind, Sight, View, words_of};

/// The way that words such as `Price: low to high` sort, if they say.
fn direction(words: &[String]) -> Option<Order> {
    words.iter().find_map(|word| match &**word {
        "low" | "lowest" | "asc" | "ascending" | "a" | "oldest" | "cheapest" | "increasing" => Some(Order::Ascending),
        "high" | "highest" | "desc" | "descending" | "z" | "newest" | "decreasing" => Some(Order::Descending),
        _ => None,
    })
}

fn plan_sort<'a>(view: &View, by: &str, order: Option<Order>) -> Result<Plan<'a>, Outcome> {
    let wanted = words_of(by);
    let fits = |it: &usize| {
        let (node, words) = (view.node(*it), words_of(&view.name(*it)));
        let is_offered = node.kind == Kind::Option && node.sight >= Sight::Offered;
        let is_for_sorting = node.kind.is_control()
            && node.sight == Sight::Visible
            && (words == wanted || words.iter().any(|it| it == "sort") || direction(&words).is_some());
        (is_offered || is_for_sorting)
            && wanted.iter().all(|word| words.contains(word))
            && order.zip(direction(&words)).is_none_or(|(a, b)| a == b)
    };
    let controls: Vec<usize> = view.all().filter(fits).collect();
    let header = columns::header(view, by, None);
    let in_header = header
        .as_ref()
        .ok()
        .and_then(|header| view.subtree(*header).find(|it| matches!(view.node(*it).kind, Kind::Button | Kind::Link)));
    let control = match in_header {
        Some(control) => control,
        None => sole(view, &controls, &format!("control that sorts by \"{by}\""))?.map_or(header, Ok)?,
    };
    match view.node(control).parent.filter(|_| view.node(control).tag == "option") {
        Some(list) => Ok(dropdown::choose(view, list, control, false)),
        None => Plan::click(view, view.of_kind(view.subtree(control), Kind::Text).next().unwrap_or(control)),
    }
}

impl Driver {
    /// A header sorts one way and then the other, so it gets a second click if the first gave the opposite order.
    pub(crate) async fn sort(&mut self, by: &str, order: Option<Order>, wait: Duration) -> Result<String, Outcome> {
        let used = self.attempt([], wait, |view| plan_sort(view, by, order)).await?;
        let Some(order) = order else { return Ok(used) };
        let view = self.rested(wait).await?;
        let opposite = if order == Order::Ascending { Order::Descending } else { Order::Ascending };
        let is_in = |order| columns::is_sorted(&view, Some(by), None, order).is_ok();
        if is_in(opposite) && !is_in(order) {
            return Ok(format!("{}, twice", self.attempt([], wait, |view| plan_sort(view, by, Some(order))).await?));
        }
        Ok(used)
    }
}
