//! Sliders, and the spin buttons that a page draws itself. They are moved with the arrow keys, as ARIA has it.

use std::time::Duration;

use elenchos_contract::sentence::Keys;
use elenchos_evidence::Outcome;

use super::still_there;
use crate::driver::Driver;
use crate::surface::Input;
use crate::view::{Handle, Node, Widget};

const MOST_ROUNDS: usize = 60;
const MOST_PRESSES_A_ROUND: f64 = 100.0;
/// Further than this, the keys for a large step are tried.
const MANY_STEPS: f64 = 30.0;

/// Each pair raises and lowers the value. A slider may know only one of them.
const SMALL_STEPS: [[&str; 2]; 2] = [["ArrowUp", "ArrowDown"], ["ArrowRight", "ArrowLeft"]];
const LARGE_STEP: [&str; 2] = ["PageUp", "PageDown"];

/// A native spin button is typed into.
pub fn is_stepped(node: &Node) -> bool {
    (node.is(Widget::Slider) || (node.is(Widget::SpinButton) && node.tag != "input")) && node.amount.is_some()
}

/// What has been found out about the keys.
#[derive(Default)]
struct Steps {
    /// How many pairs of arrow keys have done nothing.
    dead_pairs: usize,
    small: Option<f64>,
    /// Zero if there is none.
    large: Option<f64>,
}

#[derive(Debug, PartialEq)]
struct Presses {
    key: &'static str,
    times: usize,
}

impl Steps {
    /// `None` once no key can bring the value nearer. A key whose step is not known is pressed once.
    fn towards(&self, distance: f64) -> Option<Presses> {
        let presses = |keys: [&'static str; 2], times: f64| {
            let times = times.min(MOST_PRESSES_A_ROUND) as usize;
            (times > 0).then_some(Presses { key: keys[usize::from(distance < 0.0)], times })
        };
        let arrows = *SMALL_STEPS.get(self.dead_pairs)?;
        let Some(small) = self.small else { return presses(arrows, 1.0) };
        let is_far = distance.abs() / small > MANY_STEPS;
        match self.large {
            None if is_far => presses(LARGE_STEP, 1.0),
            Some(large) if large > small && distance.abs() >= large => presses(LARGE_STEP, distance.abs() / large),
            _ => presses(arrows, (distance.abs() / small - 0.01).round()),
        }
    }

    fn learn(&mut self, presses: &Presses, moved: f64) {
        let step = moved.abs() / presses.times as f64;
        if LARGE_STEP.contains(&presses.key) {
            self.large = Some(step);
        } else if step == 0.0 {
            (self.dead_pairs, self.small) = (self.dead_pairs + 1, None);
        } else {
            self.small = Some(step);
        }
    }
}

/// `70`, `70%`, `$1,200` or `18 px`.
fn number_in(text: &str) -> Option<f64> {
    let number = text.trim_matches(|it: char| !it.is_ascii_digit() && it != '-' && it != '.');
    number.replace(',', "").parse().ok().filter(|it: &f64| it.is_finite())
}

impl Driver {
    pub(crate) async fn step_to(
        &mut self,
        control: Handle,
        wanted: &str,
        what: &str,
        wait: Duration,
    ) -> Result<(), Outcome> {
        let (mut steps, mut last) = (Steps::default(), None::<(Presses, f64)>);
        let mut shown = String::new();
        for round in 0..MOST_ROUNDS {
            let view = self.rested(wait).await?;
            let node = view.node(still_there(&view, control, what)?);
            let amount = node.amount.unwrap_or_default();
            shown = node.value.clone().unwrap_or_default();
            // What it says of itself, such as "70%" for 0.7, is the scale that a person goes by.
            let now = number_in(&shown).filter(|_| number_in(wanted).is_some()).unwrap_or(amount);
            if shown.eq_ignore_ascii_case(wanted) || number_in(wanted).is_some_and(|it| (it - now).abs() < 1e-9) {
                return Ok(());
            }
            if let Some((presses, before)) = last.take().filter(|(presses, _)| presses.key != "Home") {
                steps.learn(&presses, now - before);
            }
            let presses = match number_in(wanted) {
                Some(wanted) => steps.towards(wanted - now),
                // A value that is a word is looked for from the lowest up.
                None if round == 0 => Some(Presses { key: "Home", times: 1 }),
                None => SMALL_STEPS.get(steps.dead_pairs).map(|keys| Presses { key: keys[0], times: 1 }),
            };
            let Some(presses) = presses else { break };
            let key = Keys::plain(presses.key);
            for _ in 0..presses.times {
                self.deliver_now(Input::Press(&key, Some(control)), what).await?;
            }
            last = Some((presses, now));
        }
        Err(Outcome::violated(
            format!("{what} to go to {wanted}"),
            format!("that its keys take it no nearer than {shown}"),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a slider from 0 to `most` ends up, and after how many presses.
    fn slide(mut value: f64, wanted: f64, step: f64, most: f64, keys: &[&str]) -> (f64, usize) {
        let (mut steps, mut count) = (Steps::default(), 0);
        for _ in 0..MOST_ROUNDS {
            let Some(presses) = steps.towards(wanted - value).filter(|_| value != wanted) else {
                return (value, count);
            };
            let size = if presses.key.starts_with("Page") { 10.0 * step } else { step };
            let sign = if presses.key.ends_with("Up") || presses.key.ends_with("Right") { 1.0 } else { -1.0 };
            let works = f64::from(keys.iter().any(|it| presses.key.ends_with(it)));
            let next = (value + works * sign * size * presses.times as f64).clamp(0.0, most);
            steps.learn(&presses, next - value);
            (value, count) = (next, count + presses.times);
        }
        panic!("it never stops");
    }

    #[test]
    fn any_value_on_a_step_is_reached_with_the_keys_that_work() {
        for keys in [&["Up", "Down"][..], &["Right", "Left"], &["ArrowUp", "ArrowDown"]] {
            for (from, to) in [(0.0, 1000.0), (995.0, 5.0), (30.0, 35.0), (500.0, 0.0)] {
                assert_eq!(slide(from, to, 5.0, 1000.0, keys).0, to, "{from} to {to} with {keys:?}");
            }
        }
        assert!(slide(0.0, 997.0, 1.0, 1000.0, &["Up", "Down"]).1 < 120);
    }

    #[test]
    fn a_value_between_steps_or_past_the_end_is_given_up_at_the_nearest() {
        assert_eq!(slide(0.0, 72.0, 10.0, 100.0, &["Up", "Down"]).0, 70.0);
        assert_eq!(slide(0.0, 75.0, 10.0, 100.0, &["Up", "Down"]).0, 70.0);
        assert_eq!(slide(0.0, 500.0, 10.0, 100.0, &["Up", "Down"]).0, 100.0);
        assert_eq!(slide(30.0, 70.0, 10.0, 100.0, &[]).0, 30.0);
    }
}
