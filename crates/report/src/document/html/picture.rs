//! A screenshot, with the mark drawn over it. The picture itself stays as it was taken.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use elenchos_evidence::{Area, Artifact, ArtifactKind, FileDigest, ImageHeader, Located, Spot, Status, TestVerdict};

use crate::document::{ReportedRun, Tone, Verdict};

/// Between the target and its outline, in pixels of the picture.
const MARGIN: i64 = 5;

#[derive(Template)]
#[template(path = "picture.html")]
pub struct Picture<'a> {
    /// Missing if the file is, or is not the one that was recorded.
    image: Option<Image>,
    /// The reading of the sentence whose target is marked.
    reading: Option<&'a str>,
    caption: &'static str,
    tone: Tone,
    is_scope: bool,
    outlines: Vec<[i64; 4]>,
}

pub struct Image {
    pub base64: String,
    pub header: ImageHeader,
}

impl Image {
    pub fn of(bytes: Vec<u8>) -> Option<Self> {
        ImageHeader::of(&bytes).map(|header| Self { base64: BASE64_STANDARD.encode(&bytes), header })
    }
}

impl<'a> Picture<'a> {
    pub fn unmarked(run: &ReportedRun, file: &FileDigest, caption: &'static str) -> Self {
        let image = run.read_as_recorded(file.path.as_ref(), &file.sha256).and_then(Image::of);
        Self { image, reading: None, caption, tone: Tone::Quiet, is_scope: false, outlines: Vec::new() }
    }

    pub fn of(run: &ReportedRun, test: &'a TestVerdict, artifact: &Artifact) -> Self {
        let image = run.artifact(artifact).and_then(Image::of);
        let mark = artifact.mark.as_ref();
        let sentence = mark.and_then(|mark| test.steps.get(mark.step)?.sentences.get(mark.sentence));
        let spot = mark.map(|mark| &mark.spot);
        let caption = match spot {
            None if artifact.kind == ArtifactKind::Difference => {
                "From the left: the expected picture, the page, and what differs, in red."
            }
            None => "Nothing is marked.",
            Some(spot) => whereabouts(spot),
        };
        Self {
            image,
            reading: sentence.map(|it| it.plan.reading.as_str()),
            caption,
            tone: sentence.and_then(|it| it.outcome()).map_or(Tone::Quiet, |it| Verdict::from(Status::of(it)).tone),
            is_scope: spot.is_some_and(|spot| spot.found == Located::Scope),
            outlines: outlines(spot),
        }
    }
}

pub fn whereabouts(spot: &Spot) -> &'static str {
    match (spot.found, spot.areas.is_empty()) {
        (Located::Target, false) => "Its target is marked.",
        (Located::Target, true) => "Its target is outside this picture.",
        (Located::Scope, false) => "Its target was not found. The area that was searched is marked.",
        (Located::Scope | Located::Nothing, _) => "Its target was not on the screen, so nothing is marked.",
    }
}

/// The left, top, width and height of each.
pub fn outlines(spot: Option<&Spot>) -> Vec<[i64; 4]> {
    let outline = |&Area { x, y, width, height }: &Area| {
        let [x, y, width, height] = [x, y, width, height].map(i64::from);
        [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN]
    };
    spot.iter().flat_map(|spot| &spot.areas).map(outline).collect()
}
