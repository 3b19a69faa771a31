//! Compares a picture of the page with the one that a test expects.

use std::io::Cursor;

use image::{ImageFormat, ImageResult, Rgba, RgbaImage, imageops};

/// How far two pixels may be apart and look the same: a tenth of the greatest distance, squared.
const THRESHOLD: f32 = 35_215.0 * 0.1 * 0.1;
/// How much of the unchanged pixels shows behind the differences.
const BACKDROP: f32 = 0.25;
const GAP: u32 = 16;

pub struct Difference {
    /// To follow "saw".
    pub summary: String,
    /// A PNG: the expected picture, the actual one, and the differences in red.
    pub side_by_side: Vec<u8>,
}

/// `None` if the two PNGs look the same. The smoothing of edges does not count.
pub fn compare(expected: &[u8], actual: &[u8]) -> ImageResult<Option<Difference>> {
    let decode = |bytes| image::load_from_memory_with_format(bytes, ImageFormat::Png).map(|it| it.into_rgba8());
    let (expected, actual) = (decode(expected)?, decode(actual)?);
    let (width, height) = (expected.width().max(actual.width()), expected.height().max(actual.height()));
    let padded = |picture: &RgbaImage| {
        let mut canvas = RgbaImage::from_pixel(width, height, Rgba([255; 4]));
        imageops::overlay(&mut canvas, picture, 0, 0);
        canvas
    };
    let results =
        dify::diff::get_results(padded(&expected), padded(&actual), THRESHOLD, true, Some(BACKDROP), &None, &None);
    let (count, marked) = results.unwrap_or_else(|| (0, padded(&actual)));
    let summary = match (expected.dimensions(), actual.dimensions()) {
        (wanted, own) if wanted != own => {
            format!("a picture of {}x{} pixels, and not {}x{}", own.0, own.1, wanted.0, wanted.1)
        }
        _ if count == 0 => return Ok(None),
        _ => format!("that {count} of its {} pixels differ", u64::from(width) * u64::from(height)),
    };
    let mut sheet = RgbaImage::from_pixel(3 * width + 2 * GAP, height, Rgba([128, 128, 128, 255]));
    for (place, picture) in (0..).zip([&expected, &actual, &marked]) {
        imageops::overlay(&mut sheet, picture, place * i64::from(width + GAP), 0);
    }
    let mut side_by_side = Cursor::new(Vec::new());
    sheet.write_to(&mut side_by_side, ImageFormat::Png)?;
    Ok(Some(Difference { summary, side_by_side: side_by_side.into_inner() }))
}
