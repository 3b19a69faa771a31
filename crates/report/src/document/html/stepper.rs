//! A trace, frame by frame. Its radio buttons let a page with no script be stepped through by keyboard.

use std::collections::BTreeMap;

use askama::Template;
use elenchos_evidence::{FileDigest, Frame, ImageHeader, Located};

use super::picture::{Image, outlines, whereabouts};
use crate::document::{ReportedRun, Tone};

#[derive(Template)]
#[template(path = "stepper.html")]
pub struct Stepper<'a> {
    name: String,
    stills: Vec<Still<'a>>,
}

struct Still<'a> {
    frame: &'a Frame,
    tone: Tone,
    /// The id of the picture in the page's [`Pool`].
    picture: Option<(String, ImageHeader)>,
    outlines: Vec<[i64; 4]>,
    is_scope: bool,
    caption: &'static str,
}

/// The pictures of all frames, each once.
#[derive(Template)]
#[template(path = "pool.html")]
pub struct Pool {
    images: BTreeMap<String, Image>,
}

fn id_of(file: &FileDigest) -> String {
    format!("p{:.16}", file.sha256)
}

impl<'a> Stepper<'a> {
    pub fn of(run: &ReportedRun, frames: &'a [Frame], tone_of: impl Fn(&Frame) -> Tone) -> Option<Self> {
        let still = |frame: &'a Frame| {
            let picture = frame.picture.as_ref().map(id_of).zip(run.picture(frame).and_then(|it| ImageHeader::of(&it)));
            let caption = match (&frame.spot, &picture) {
                (_, None) if frame.picture.is_some() => "Its picture is missing, or is not the one that was recorded.",
                (_, None) => "No picture could be taken.",
                (Some(_), _) if frame.is_before => "Just before it. Its target is marked.",
                (None, _) if frame.is_before => "Just before it.",
                (Some(spot), _) => whereabouts(spot),
                (None, _) => "",
            };
            let is_scope = frame.spot.as_ref().is_some_and(|spot| spot.found == Located::Scope);
            Still { frame, tone: tone_of(frame), picture, outlines: outlines(frame.spot.as_ref()), is_scope, caption }
        };
        (!frames.is_empty()).then(|| Self { name: run.new_name(), stills: frames.iter().map(still).collect() })
    }

    /// The id and the number of the last frame that shows the sentence at this place in its test.
    pub fn frame_at(&self, place: [usize; 2]) -> Option<(String, usize)> {
        let number = 1 + self.stills.iter().rposition(|still| still.frame.place == Some(place))?;
        Some((format!("{}-{number}", self.name), number))
    }

    fn class_of(&self, change: &str) -> &'static str {
        match change.chars().next() {
            Some('+') => "added",
            Some('-') => "removed",
            _ => "",
        }
    }
}

impl Pool {
    pub fn of(runs: &[ReportedRun]) -> Self {
        let mut images = BTreeMap::new();
        for run in runs {
            let of_tests = run.record.attempts.iter().flat_map(|it| &it.verification.tests).flat_map(|it| &it.trace);
            for frame in of_tests.chain(run.traces_of_gates().into_iter().flatten()) {
                if let Some(id) = frame.picture.as_ref().map(id_of).filter(|id| !images.contains_key(id)) {
                    images.extend(run.picture(frame).and_then(Image::of).map(|image| (id, image)));
                }
            }
        }
        Self { images }
    }
}
