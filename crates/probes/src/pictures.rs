//! Compares pictures of the page, and cuts them to size.

use std::io::Cursor;

use image::{ImageFormat, ImageResult, Rgba, RgbaImage, imageops};

/// How far two pixels may be apart and look the same: a fiftieth of the greatest distance, squared. A pale tint
/// or a hairline on white is further away.
const THRESHOLD: f32 = 35_215.0 * 0.02 * 0.02;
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

/// The `part` of a PNG, given as its left, top, right and bottom in shares, with no side over `longest` pixels.
pub fn excerpt(png: &[u8], part: [f64; 4], longest: u32) -> ImageResult<Vec<u8>> {
    let whole = image::load_from_memory_with_format(png, ImageFormat::Png)?;
    let at = |share: f64, length: u32| (share.clamp(0.0, 1.0) * f64::from(length)).round() as u32;
    let [left, right] = [part[0], part[2]].map(|share| at(share, whole.width()));
    let [top, bottom] = [part[1], part[3]].map(|share| at(share, whole.height()));
    let mut picture =
        if right > left && bottom > top { whole.crop_imm(left, top, right - left, bottom - top) } else { whole };
    if picture.width().max(picture.height()) > longest {
        picture = picture.resize(longest, longest, imageops::FilterType::Triangle);
    }
    let mut encoded = Cursor::new(Vec::new());
    picture.write_to(&mut encoded, ImageFormat::Png)?;
    Ok(encoded.into_inner())
}

/// A picture as the mean colours of its squares. It is cheap to keep, and to compare with many others.
#[derive(Debug, Clone)]
pub struct Mosaic(Vec<Vec<[u8; 3]>>);

impl Mosaic {
    /// In pixels.
    const SIDE: u32 = 16;
    /// Of 255. Less comes from the smoothing of an edge.
    const TOLERANCE: u8 = 5;

    pub fn of(png: &[u8]) -> ImageResult<Self> {
        let picture = image::load_from_memory_with_format(png, ImageFormat::Png)?.into_rgb8();
        let (side, width) = (Self::SIDE as usize, 3 * picture.width() as usize);
        let squares_of = |band: &[u8]| {
            let mut sums = vec![[0; 3]; width.div_ceil(3 * side)];
            for line in band.chunks(width) {
                line.iter().enumerate().for_each(|(at, value)| sums[at / (3 * side)][at % 3] += usize::from(*value));
            }
            sums.into_iter().map(|sum| sum.map(|it| (it / (side * side)) as u8)).collect()
        };
        Ok(Self(picture.as_raw().chunks(side * width.max(1)).map(squares_of).collect()))
    }

    /// The top and bottom of each row of squares that looks different.
    pub fn differing_bands(&self, other: &Self) -> Vec<[u32; 2]> {
        let differ = |(a, b): (&u8, &u8)| a.abs_diff(*b) > Self::TOLERANCE;
        let rows = (0..).zip(self.0.iter().zip(&other.0));
        let rows = rows.filter(|(_, (own, other))| own.as_flattened().iter().zip(other.as_flattened()).any(differ));
        rows.map(|(row, _)| [row * Self::SIDE, (row + 1) * Self::SIDE]).collect()
    }
}
