//! A run as a short captioned GIF, for a pull request.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use elenchos_evidence::{Area, ArtifactKind, Frame, Status, TestVerdict};
use image::codecs::gif::{GifEncoder, Repeat};
use image::imageops::{self, FilterType};
use image::{Delay, Pixel, Rgba, RgbaImage};

use super::{ReportedRun, Tone, Verdict};

const MOST_SCENES: usize = 30;
/// In pixels: the picture, the bar under it, and the letters on that.
const WIDTH: u32 = 960;
const HEIGHT: u32 = 540;
const BAR: u32 = 52;
const LETTERS: f32 = 21.0;
const OUTLINE: u32 = 3;
const SCENE_MS: u32 = 1_400;
const LAST_SCENE_MS: u32 = 3_500;
/// From 1 to 30. A slower search for the palette shows no gain on a screenshot.
const SPEED: i32 = 20;

#[derive(Clone)]
pub(super) struct Scene {
    picture: Vec<u8>,
    marks: Vec<Area>,
    caption: String,
    tone: Tone,
}

/// The tests that did not pass, or else what the gates found, or else all tests. The verdict comes last.
pub(super) fn scenes(run: &ReportedRun, verdict: Verdict, title: String) -> Vec<Scene> {
    let scene = |frame: &Frame, tone| {
        let marks = frame.spot.iter().flat_map(|spot| spot.areas.clone()).collect();
        Some(Scene { picture: run.picture(frame)?, marks, caption: frame.text.clone(), tone })
    };
    let of_test = |test: &TestVerdict| -> Vec<Scene> {
        let last = test.artifacts.iter().rfind(|it| it.kind == ArtifactKind::Screenshot && test.trace.is_empty());
        let (caption, tone) = (run.short_path(&test.path).display().to_string(), Verdict::from(test.status).tone);
        let last =
            last.and_then(|it| run.artifact(it)).map(|picture| Scene { picture, marks: Vec::new(), caption, tone });
        test.trace.iter().filter_map(|frame| scene(frame, Tone::of_frame(test, frame))).chain(last).collect()
    };
    let tests = || run.tests().iter().filter(|test| !test.hidden);
    let failed: Vec<Scene> = tests().filter(|test| test.status != Status::Pass).take(1).flat_map(of_test).collect();
    let found = || {
        let traces = run.traces_of_gates().into_iter().flatten().filter_map(|frame| scene(frame, Tone::Quiet));
        let untraced = run.pages().into_iter().flat_map(|pages| &pages.findings).filter(|it| it.trace.is_empty());
        let pairs = untraced.flat_map(|it| [("Before", &it.before), ("After", &it.after)].map(|side| (it, side)));
        traces.chain(pairs.filter_map(|(finding, (when, picture))| {
            let text = format!("{when}: {} {}", finding.url, finding.message.lines().next().unwrap_or_default());
            scene(&Frame { text, picture: picture.clone(), ..Frame::default() }, Tone::Quiet)
        }))
    };
    let passed = || tests().filter(|test| !test.setup).flat_map(of_test);
    let mut scenes: Vec<Scene> = match failed.len() {
        0 if verdict.tone == Tone::Good => passed().chain(found()).take(MOST_SCENES).collect(),
        0 => found().chain(passed()).take(MOST_SCENES).collect(),
        length => failed.into_iter().skip(length.saturating_sub(MOST_SCENES)).collect(),
    };
    let count = scenes.len();
    (1..).zip(&mut scenes).for_each(|(number, it)| it.caption = format!("{number}/{count}   {}", it.caption));
    let caption = format!("{}   {title}", verdict.word);
    scenes.extend(scenes.last().cloned().map(|last| Scene { caption, tone: verdict.tone, ..last }));
    scenes
}

pub(super) fn gif(scenes: &[Scene]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (font, mut bytes) = (FontRef::try_from_slice(dejavu::sans::regular())?, Vec::new());
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, SPEED);
    encoder.set_repeat(Repeat::Infinite)?;
    for (number, scene) in (1..).zip(scenes) {
        let delay = Delay::from_numer_denom_ms(if number == scenes.len() { LAST_SCENE_MS } else { SCENE_MS }, 1);
        encoder.encode_frame(image::Frame::from_parts(drawn(scene, &font)?, 0, 0, delay))?;
    }
    drop(encoder);
    Ok(bytes)
}

fn colour_of(tone: Tone) -> Rgba<u8> {
    Rgba(match tone {
        Tone::Good => [20, 128, 64, 255],
        Tone::Bad => [200, 30, 45, 255],
        Tone::Unsure => [160, 105, 0, 255],
        Tone::Quiet => [31, 87, 201, 255],
    })
}

fn drawn(scene: &Scene, font: &FontRef) -> image::ImageResult<RgbaImage> {
    let (whole, colour) = (image::load_from_memory(&scene.picture)?, colour_of(scene.tone));
    let mut picture = whole.resize(WIDTH, HEIGHT, FilterType::Triangle).into_rgba8();
    let scale = f64::from(picture.width()) / f64::from(whole.width());
    let (width, height, gap) = (picture.width(), picture.height(), 2 * OUTLINE);
    for mark in &scene.marks {
        let [x, y, across, down] = [mark.x, mark.y, mark.width, mark.height].map(|it| (f64::from(it) * scale) as u32);
        let (left, right) = (x.saturating_sub(gap), x.saturating_add(across).saturating_add(gap).min(width));
        let (top, bottom) = (y.saturating_sub(gap), y.saturating_add(down).saturating_add(gap).min(height));
        for (x, y) in (left..right).flat_map(|x| (top..bottom).map(move |y| (x, y))) {
            if (x - left).min(y - top).min(right - 1 - x).min(bottom - 1 - y) < OUTLINE {
                picture.put_pixel(x, y, colour);
            }
        }
    }
    let mut canvas = RgbaImage::from_pixel(WIDTH, HEIGHT + BAR, Rgba([27, 32, 41, 255]));
    imageops::replace(&mut canvas, &picture, ((WIDTH - width) / 2).into(), ((HEIGHT - height) / 2).into());
    imageops::replace(&mut canvas, &captioned(&scene.caption, colour, font), 0, HEIGHT.into());
    Ok(canvas)
}

/// One line of white letters, cut short if it is too long.
fn captioned(text: &str, colour: Rgba<u8>, font: &FontRef) -> RgbaImage {
    let (mut bar, font) = (RgbaImage::from_pixel(WIDTH, BAR, colour), font.as_scaled(LETTERS));
    let (mut left, baseline) = (LETTERS, (BAR as f32 + font.ascent() + font.descent()) / 2.0);
    for letter in text.chars() {
        let is_last = left > WIDTH as f32 - 3.0 * LETTERS;
        let mut glyph = font.scaled_glyph(if is_last {
            '…'
        } else if letter.is_control() {
            ' '
        } else {
            letter
        });
        glyph.position = point(left, baseline);
        left += font.h_advance(glyph.id);
        if let Some(outline) = font.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                if let Some(pixel) = bar.get_pixel_mut_checked(corner.x as u32 + x, corner.y as u32 + y) {
                    pixel.blend(&Rgba([255, 255, 255, (coverage * 255.0) as u8]));
                }
            });
        }
        if is_last {
            break;
        }
    }
    bar
}
