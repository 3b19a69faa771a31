//! Holds the colours that styles give a text against the pixels, which have the last word.

use super::hue::Rgb;
use crate::surface::{Paint, Style};

/// In the step of one channel, which rounding and blending may cause.
const ROUNDING: u8 = 8;
/// The cosine from which two colours lie in one direction from their background.
const SAME_DIRECTION: f64 = 0.97;

/// A sibling, a `::before` or a `::first-line` may have drawn what the element's own styles do not tell.
pub fn as_drawn(mut style: Style, paint: &Paint) -> Style {
    let is_near = |colour: &Rgb| colour.iter().zip(paint.ground).all(|(a, b)| a.abs_diff(b) <= ROUNDING);
    if !style.background.iter().any(is_near) {
        (style.background, style.is_boxed) = (vec![paint.ground], paint.is_boxed);
    }
    if let [ink] = style.ink[..] {
        let agreeing = paint.strokes.iter().filter(|stroke| is_blend_of(**stroke, ink, paint.ground)).count();
        if 5 * agreeing < paint.strokes.len() {
            let sum = |channel: usize| paint.strokes.iter().map(|it| usize::from(it[channel])).sum::<usize>();
            style.ink = vec![[0, 1, 2].map(|channel| (sum(channel) / paint.strokes.len()) as u8)];
        }
    }
    style
}

/// The background of an element is that of its words, if their styles say so and the pixels agree among themselves.
pub fn behind_all(mut whole: Style, by_styles: &[Style], drawn: &[Style]) -> Style {
    if let Some(first) = drawn.first()
        && by_styles.iter().all(|it| it.background == whole.background)
        && drawn.iter().all(|it| it.background == first.background)
        && first.background != whole.background
    {
        (whole.background, whole.is_boxed) = (first.background.clone(), first.is_boxed);
    }
    whole
}

/// Thin letters are drawn in a mix of their ink and what is behind them.
fn is_blend_of(pixel: Rgb, ink: Rgb, ground: Rgb) -> bool {
    let [one, other] = [pixel, ink].map(|it| [0, 1, 2].map(|at| f64::from(it[at]) - f64::from(ground[at])));
    let product = |a: [f64; 3], b: [f64; 3]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    product(one, other) >= SAME_DIRECTION * (product(one, one) * product(other, other)).sqrt()
}
