//! The checks that a view cannot decide, since the surface has to measure something.

use std::time::Duration;

use elenchos_contract::sentence::{Look, PageCheck, Painted, Target};
use elenchos_evidence::{Outcome, Redactor};

use super::timeline::SHORT_WORK;
use super::{Driver, needs};
use crate::check::looks::{area, has_look, roots, seen, worded};
use crate::check::paint::{as_drawn, behind_all};
use crate::check::require_working_page;
use crate::cover::secrets_in;
use crate::find::find_one;
use crate::surface::{Gauge, Input};
use crate::view::{Sight, View};

const MOST_MEASURED: usize = 40;
/// Each takes two screenshots.
const MOST_PICTURED: usize = 3;

impl Driver {
    pub(super) fn gauge(&self) -> Result<&dyn Gauge, Outcome> {
        self.surface.gauge().ok_or_else(|| Outcome::undecided("how a window is drawn cannot be measured"))
    }

    pub(super) async fn measure(&self, check: &PageCheck, view: &View) -> Result<String, Outcome> {
        let (gauge, handle) = (self.gauge()?, |index| view.node(index).handle);
        let outcome = match check {
            PageCheck::Looks { target, look, holds } => {
                let (found, mut by_styles, mut drawn) = (seen(view, target)?, Vec::new(), Vec::new());
                let needs_pixels = matches!(look, Look::Colour(_, part) if *part != Some(Painted::Border));
                for text in worded(view, &found).into_iter().take(MOST_MEASURED) {
                    let style = gauge.style_of(handle(text)).await?;
                    let is_pictured = needs_pixels && drawn.len() < MOST_PICTURED;
                    let paint = if is_pictured { gauge.paint_of(handle(text)).await } else { None };
                    drawn.push(paint.iter().fold(style.clone(), as_drawn));
                    by_styles.push(style);
                }
                let pictured = drawn.len().min(MOST_PICTURED);
                let whole = behind_all(gauge.style_of(handle(found.node)).await?, &by_styles, &drawn[..pictured]);
                has_look(target, *look, *holds, &whole, &drawn)
            }
            PageCheck::Uncovered(target) => {
                let (found, expected) = (find_one(view, target)?, format!("nothing to cover {target}"));
                for root in roots(view, &found).take(MOST_MEASURED) {
                    if let Some(cover) = gauge.cover_of(handle(root)).await? {
                        return Err(Outcome::violated(expected, cover));
                    }
                }
                let is_clear = found.nodes.clone().any(|it| view.node(it).sight == Sight::Visible);
                Outcome::decided(
                    is_clear,
                    expected,
                    if is_clear { "nothing over it" } else { "that it cannot be seen" },
                )
            }
            PageCheck::NoBrokenImages => {
                require_working_page(view, "no broken images")?;
                let pictures = gauge.pictures(&Vec::from_iter(view.all().map(handle))).await?;
                match (&pictures.broken[..], pictures.late.first()) {
                    ([], None) => Outcome::held("no broken images"),
                    ([], Some(late)) => Outcome::undecided(format!("{late} is still loading")),
                    (broken, _) => Outcome::violated(
                        "no broken images",
                        format!("that {} did not load", broken[..broken.len().min(3)].join(", ")),
                    ),
                }
            }
            PageCheck::ScrollsSideways(wanted) => {
                let expected = format!("the page {}to scroll sideways", if *wanted { "" } else { "not " });
                require_working_page(view, &expected)?;
                let overflow = gauge.sideways_overflow().await?;
                Outcome::decided(
                    (overflow > 1.0) == *wanted,
                    expected,
                    format!("that it is {overflow} px wider than the window"),
                )
            }
            _ => Outcome::undecided("a picture is compared only by a check of its own"),
        };
        outcome.into_result()
    }

    /// A PNG of the page at rest, or of a part of it.
    pub async fn portrait(
        &mut self,
        target: Option<&Target>,
        redactor: &Redactor,
        wait: Duration,
    ) -> Result<Vec<u8>, Outcome> {
        let request = needs::of_targets(target);
        let mut view = self.at_rest(&request, wait, SHORT_WORK).await?;
        if let Some(target) = target {
            self.surface.deliver(Input::Reveal(view.node(seen(&view, target)?.node).handle)).await?;
            view = self.at_rest(&request, wait, SHORT_WORK).await?;
        }
        let found = target.map(|target| seen(&view, target)).transpose()?;
        let nodes = found.as_ref().map_or_else(|| view.all(), |it| it.nodes.clone());
        let values = nodes
            .clone()
            .map(|it| view.node(it))
            .filter(|it| it.input_type.as_deref() != Some("password"))
            .filter_map(|it| it.value.as_deref());
        if values.chain([view.text_in(&nodes)]).any(|text| !secrets_in(text, redactor).is_empty()) {
            return Err(Outcome::undecided("it shows a secret, so no picture of it is kept; name a part without one"));
        }
        self.gauge()?.portrait(found.map(|found| area(&view, &found))).await
    }
}
