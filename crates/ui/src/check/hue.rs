//! What people call a colour. Between two names, either may be meant, and neither is known.

use elenchos_base::Truth;
use elenchos_contract::sentence::Hue;
use strum::IntoEnumIterator;

pub type Rgb = [u8; 3];

pub const BETWEEN: Truth = Truth::Unknown("it is in between");

/// For each name, the angles that are surely it, and those that may be.
const ANGLES: &[(Hue, [f64; 2], [f64; 2])] = &[
    (Hue::Red, [343.0, 374.0], [333.0, 381.0]),
    (Hue::Orange, [16.0, 41.0], [10.0, 48.0]),
    (Hue::Yellow, [43.0, 63.0], [37.0, 72.0]),
    (Hue::Green, [78.0, 165.0], [66.0, 178.0]),
    (Hue::Teal, [167.0, 193.0], [157.0, 199.0]),
    (Hue::Blue, [196.0, 247.0], [185.0, 258.0]),
    (Hue::Purple, [254.0, 302.0], [241.0, 318.0]),
    (Hue::Pink, [313.0, 341.0], [298.0, 348.0]),
];

fn truth(is_sure: bool, is_possible: bool) -> Truth {
    if is_sure || !is_possible { is_sure.into() } else { BETWEEN }
}

pub fn is(colour: Rgb, name: Hue) -> Truth {
    let [red, green, blue] = colour.map(|it| f64::from(it) / 255.0);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let (chroma, lightness) = (most - least, f64::midpoint(most, least));
    let saturation = chroma / (1.0 - (2.0 * lightness - 1.0).abs()).max(0.01);
    let angle = (3_f64.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees().rem_euclid(360.0);
    let is_within = |[from, to]: [f64; 2]| (from..=to).contains(&angle) || (from..=to).contains(&(angle + 360.0));
    // The greys of most designs have a little blue in them.
    let least_chroma = if lightness < 0.3 {
        0.14
    } else if is_within([195.0, 240.0]) {
        0.055
    } else {
        0.035
    };
    let is_coloured =
        truth(saturation >= 0.27 && chroma >= least_chroma, saturation >= 0.22 && chroma >= least_chroma * 0.85);
    let shade = |sure: [f64; 2], possible: [f64; 2]| {
        (!is_coloured)
            .and(truth((sure[0]..=sure[1]).contains(&lightness), (possible[0]..=possible[1]).contains(&lightness)))
    };
    is_coloured.and(match name {
        Hue::Black => return shade([0.0, 0.17], [0.0, 0.28]),
        Hue::Grey => return shade([0.22, 0.93], [0.14, 0.975]),
        Hue::White => return shade([0.96, 1.0], [0.92, 1.0]),
        Hue::Brown => truth(
            is_within([15.0, 45.0]) && lightness < 0.36,
            is_within([0.0, 50.0]) && lightness < 0.45 && saturation < 0.65,
        ),
        Hue::Pink if lightness > 0.8 && is_within([333.0, 365.0]) => truth(is_within([333.0, 355.0]), true),
        _ => {
            let row = ANGLES.iter().find(|row| row.0 == name);
            row.map_or(Truth::False, |(_, sure, possible)| {
                truth(is_within(*sure) && (name != Hue::Orange || lightness >= 0.33), is_within(*possible))
            })
        }
    })
}

/// Such as `red (#dc2626)`.
pub fn describe(colour: Rgb) -> String {
    let named = |wanted: Truth| {
        Hue::iter().filter(|name| is(colour, *name) == wanted).map(|it| it.to_string()).collect::<Vec<_>>()
    };
    let names = Some(named(Truth::True)).filter(|it| !it.is_empty()).unwrap_or_else(|| named(BETWEEN));
    format!("{} (#{:02x}{:02x}{:02x})", names.join(" or "), colour[0], colour[1], colour[2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_of_common_designs_have_their_one_name() {
        let cases = [
            (Hue::Red, [0xdc2626, 0xdc3545, 0x7f1d1d, 0xfef2f2]),
            (Hue::Orange, [0xf97316, 0xffa500, 0xfd7e14, 0xed6c02]),
            (Hue::Yellow, [0xffc107, 0xffff00, 0xeab308, 0xfff3cd]),
            (Hue::Green, [0x16a34a, 0x198754, 0x10b981, 0xdcfce7]),
            (Hue::Blue, [0x0d6efd, 0x0000ee, 0x0ea5e9, 0xdbeafe]),
            (Hue::Purple, [0x800080, 0x9333ea, 0x6f42c1, 0x8b5cf6]),
            (Hue::Grey, [0x64748b, 0x6c757d, 0xcccccc, 0x9ca3af]),
            (Hue::Black, [0x000000, 0x222222, 0x0f172a, 0x111827]),
            (Hue::White, [0xffffff, 0xf8fafc, 0xfafafa, 0xf8f9fa]),
        ];
        for (name, colours) in cases {
            for [_, colour @ ..] in colours.map(u32::to_be_bytes) {
                assert_eq!(
                    Vec::from_iter(Hue::iter().filter(|it| is(colour, *it) == Truth::True)),
                    [name],
                    "{colour:x?}"
                );
            }
        }
        assert_eq!(is([0xff, 0x55, 0x00], Hue::Red), BETWEEN);
    }
}
