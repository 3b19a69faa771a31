//! Finds the secrets in what a screen shows, and paints over them in its picture.

use std::io::Cursor;
use std::ops::Range;

use elenchos_evidence::Redactor;

use crate::view::Rect;

/// Stands between two pieces of a text that may be drawn as one word.
const SEAM: char = '\u{2063}';
const PAINT: [u8; 3] = [0x33, 0x33, 0x33];
/// In pixels. A slanted or smoothed letter reaches out of its box.
const MARGIN: f64 = 2.0;

/// The ways in which a person may read a text that layout has taken apart.
#[derive(Clone, Copy)]
enum Reading {
    Written,
    /// Across seams, with any run of white space as one space.
    Words,
    /// With no white space, as when a key is set in groups or broken over lines.
    Unspaced,
}

impl Reading {
    /// Each character that is read, with its place in `text`.
    fn of(self, text: &str) -> impl Iterator<Item = (Range<usize>, char)> {
        let mut follows_space = false;
        text.char_indices().filter_map(move |(at, character)| {
            let read = match (self, character) {
                (Self::Written, _) => character,
                (_, SEAM | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}') => return None,
                (_, _) if !character.is_whitespace() => character,
                (Self::Words, _) if !follows_space => ' ',
                _ => return None,
            };
            follows_space = read == ' ';
            Some((at..at + character.len_utf8(), read))
        })
    }
}

/// The bytes of `text` that are part of a secret, in order and with no overlap.
pub fn secrets_in(text: &str, redactor: &Redactor) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for reading in [Reading::Written, Reading::Words, Reading::Unspaced] {
        let read: String = reading.of(text).map(|(_, character)| character).collect();
        let found = match reading {
            // With nothing to end it, a shape would run on through the rest of the text.
            Reading::Unspaced => redactor.find_known(&read),
            Reading::Written | Reading::Words => redactor.find(&read),
        };
        if !found.is_empty() {
            let sources: Vec<_> =
                reading.of(text).flat_map(|(at, it)| std::iter::repeat_n(at, it.len_utf8())).collect();
            let source =
                |it: &Range<usize>| Some(sources.get(it.start)?.start..sources.get(it.end.checked_sub(1)?)?.end);
            secrets.extend(found.iter().filter_map(source));
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets.dedup_by(|later, kept| {
        let overlaps = later.start < kept.end;
        kept.end = if overlaps { kept.end.max(later.end) } else { kept.end };
        overlaps
    });
    secrets
}

/// What to cover in a picture that was taken between two looks. A secret that moved may have gone further and come
/// back, so its whole track is covered.
pub fn between(before: Vec<Rect>, after: Vec<Rect>) -> Vec<Rect> {
    const FAR: f64 = 1e6;
    let track = |(from, to): (Rect, Rect)| {
        let hull = from.hull(to);
        let (x, width) = if from.x == to.x { (hull.x, hull.width) } else { (-FAR, 2.0 * FAR) };
        let (y, height) = if from.y == to.y { (hull.y, hull.height) } else { (-FAR, 2.0 * FAR) };
        Rect { x, y, width, height }
    };
    if before.len() == after.len() {
        before.into_iter().zip(after).map(track).collect()
    } else {
        before.into_iter().chain(after).reduce(Rect::hull).into_iter().collect()
    }
}

/// A PNG with `areas`, which are in its pixels, painted over. `None` if it is no PNG.
pub fn paint(picture: &[u8], areas: &[Rect]) -> Option<Vec<u8>> {
    let mut decoder = png::Decoder::new(Cursor::new(picture));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let samples = frame.color_type.samples();
    let span = |from: f64, to: f64, end: u32| {
        let within = |at: f64| at.clamp(0.0, end.into()) as usize;
        within((from - MARGIN).floor())..within((to + MARGIN).ceil())
    };
    for area in areas {
        for row in span(area.y, area.bottom(), frame.height) {
            for column in span(area.x, area.right(), frame.width) {
                let pixel = pixels.iter_mut().skip(row * frame.line_size + column * samples).take(samples);
                pixel.zip(PAINT.into_iter().chain([u8::MAX])).for_each(|(sample, paint)| *sample = paint);
            }
        }
    }
    let mut painted = Vec::new();
    let mut encoder = png::Encoder::new(&mut painted, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(&pixels).ok()?;
    writer.finish().ok()?;
    Some(painted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_however_layout_has_taken_it_apart() {
        let redactor = Redactor::default();
        redactor.add(["hünter2", "open sesame"]);
        let token = format!("ghp_{}", "a1".repeat(12));
        for (before, secret, after) in [
            ("é ", "hünter2", " é"),
            ("Key", "hün\u{2063}te\u{ad}r2", "."),
            ("", "hün\n ter\n2", "\nnext"),
            ("Say ", "open\n   sesame", ""),
            ("Key\u{2063}", &token, " and more"),
            ("Key ", &token.replace("p_", "\u{2063}p_"), "\nand more"),
        ] {
            let text = format!("{before}{secret}{after}");
            let found: Vec<&str> = secrets_in(&text, &redactor).into_iter().map(|it| &text[it]).collect();
            assert_eq!(found, [secret]);
        }
        assert!(secrets_in("The token = your own, hunter", &redactor).is_empty());
    }
}
