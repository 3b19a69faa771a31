//! What folds: the items of a tree, the rows of a tree grid, and the parts of an accordion.

use std::time::Duration;

use elenchos_contract::sentence::{Keys, Target};
use elenchos_evidence::Outcome;

use super::still_there;
use crate::driver::Driver;
use crate::driver::plan::{Plan, usable};
use crate::surface::Input;
use crate::view::{Kind, Node, View};

/// The element whose state says whether the part at `index` is unfolded.
pub fn folding_part(view: &View, index: usize) -> Option<usize> {
    let folds = |it: &usize| view.node(*it).expanded.is_some();
    let own =
        view.closest(index, |kind| kind.is_control() || kind.is_record()).filter(|_| !folds(&index)).unwrap_or(index);
    let in_its_line = |it: &usize| view.closest(*it, Kind::is_record) == view.closest(own, Kind::is_record);
    Some(own).filter(folds).or_else(|| view.subtree(own).filter(in_its_line).find(folds))
}

/// Where an item is clicked. An open one has the items under it in its middle.
pub fn name_of(view: &View, item: usize) -> usize {
    view.of_kind(view.subtree(item), Kind::Text)
        .find(|it| view.text(*it).contains(char::is_alphanumeric))
        .unwrap_or(item)
}

/// The arrow before an item's name.
fn twisty(view: &View, item: usize) -> Option<usize> {
    let before_name = view.subtree(item).skip(1).take_while(|it| !view.node(*it).text.contains(char::is_alphanumeric));
    let is_small = |node: &Node| (4.0..40.0).contains(&node.rect.width) && node.rect.height >= 4.0;
    let candidates: Vec<usize> =
        before_name.filter(|it| is_small(view.node(*it)) && !view.node(*it).kind.is_field()).collect();
    candidates.iter().find(|it| view.node(**it).kind == Kind::Button).or(candidates.first()).copied()
}

impl Driver {
    /// Clicks it. Where that only selects an item, the arrow key and then the arrow beside the name are tried.
    pub(crate) async fn set_expanded(
        &mut self,
        target: &Target,
        wanted: bool,
        wait: Duration,
    ) -> Result<String, Outcome> {
        let mut folding = None;
        let plan = |view: &View| {
            let index = usable(view, target, &[])?;
            let Some(part) = folding_part(view, index) else { return Plan::click(view, index) };
            if view.node(part).expanded == Some(wanted) {
                return Ok(Plan::nothing(view, part));
            }
            let is_item = view.node(part).kind.is_record();
            folding = Some((view.node(part).handle, is_item));
            Plan::click(view, if is_item { name_of(view, part) } else { part })
        };
        let subject = self.attempt([target], wait, plan).await?;
        let Some((handle, is_item)) = folding else { return Ok(subject) };
        let is_done = |view: &View| view.by_handle(handle).is_none_or(|node| node.expanded == Some(wanted));
        let key = Keys::plain(if wanted { "ArrowRight" } else { "ArrowLeft" });
        if is_item && !is_done(&*self.rested(wait).await?) {
            // A window that cannot be sent keys may still have an arrow to click.
            let _ = self.deliver_now(Input::Press(&key, None), &subject).await;
            let view = self.rested(wait).await?;
            if !is_done(&view) && twisty(&view, still_there(&view, handle, &subject)?).is_some() {
                let click = |view: &View| {
                    let item = still_there(view, handle, &subject)?;
                    Plan::click(view, twisty(view, item).unwrap_or(item))
                };
                self.attempt([], wait, click).await?;
            }
        }
        if self.sees_change(handle, wait, |node| node.expanded == Some(wanted)).await? {
            return Ok(subject);
        }
        let state = if wanted { "expanded" } else { "collapsed" };
        Err(Outcome::violated(format!("{subject} to become {state}"), "that it stayed as it was"))
    }
}
