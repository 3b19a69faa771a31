//! Keeps a picture of each action with its target, and what came of it.

use std::time::{Duration, Instant};

use elenchos_contract::sentence::Sentence;
use elenchos_evidence::{Effects, Frame, Happening, ImageHeader, Journal, Located, Outcome, Redactor, Spot, clip};

use super::Driver;
use crate::explore::Screen;
use crate::surface::{Delivery, History, Input, Shot};

/// The latest are kept, since a test fails at its end.
const MOST_TAKES: usize = 200;
/// Of requests, and of errors, for one action.
const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;
const BETWEEN_HURRIED_PICTURES: Duration = Duration::from_secs(1);

/// A frame whose picture has not been saved yet.
#[derive(Default)]
pub struct Take {
    pub frame: Frame,
    picture: Option<Vec<u8>>,
}

/// How far the page had come at some moment.
struct Bookmark {
    screen: Option<Screen>,
    last_request: Option<u64>,
    happenings: usize,
}

pub(super) struct Tracer {
    redactor: Redactor,
    takes: Vec<Take>,
    place: Option<[usize; 2]>,
    /// The last action's take, and the moment of its input.
    open: Option<(usize, Bookmark)>,
    /// The action that is under way, until its first input has been delivered.
    awaited: Option<Take>,
    /// When a page that was about to change was last pictured.
    hurried_at: Option<Instant>,
}

impl Take {
    pub fn saved(&self, journal: &Journal) -> Frame {
        Frame { picture: self.picture.as_ref().and_then(|it| journal.save_picture(it)), ..self.frame.clone() }
    }
}

impl Driver {
    /// From now on actions are traced, as parts of the sentence at `place`.
    pub fn trace(&mut self, redactor: &Redactor, place: Option<[usize; 2]>) {
        let (redactor, takes) = (redactor.clone(), Vec::new());
        self.tracer
            .get_or_insert(Tracer { redactor, takes, place, open: None, awaited: None, hurried_at: None })
            .place = place;
    }

    pub(super) fn begin_take(&mut self, sentence: &impl ToString) {
        self.keep_awaited();
        if let Some(tracer) = &mut self.tracer {
            tracer.awaited = Some(tracer.take_of(sentence.to_string()));
        }
    }

    /// As [`crate::Surface::deliver`], with a picture if the input is the first of its action.
    pub(super) async fn deliver_traced(&mut self, input: Input<'_>) -> Result<Delivery, Outcome> {
        let Some(tracer) = self.tracer.as_ref().filter(|tracer| tracer.awaited.is_some()) else {
            return self.surface.deliver(input).await;
        };
        let (bookmark, format) = (self.bookmark(), self.fitting_format());
        let (delivery, shot) = match self.may_take_time() {
            true => self.surface.deliver_pictured(input, format, &tracer.redactor).await,
            false => (self.surface.deliver(input).await, None),
        };
        if matches!(delivery, Ok(Delivery::Done | Delivery::Noted(_))) {
            shot.iter().for_each(|_| self.note_picture());
            let spot = shot.as_ref().and_then(|shot| self.spot_in(shot, input));
            if let Some(take) = self.tracer.as_mut().and_then(|tracer| tracer.awaited.as_mut()) {
                (take.frame.is_before, take.frame.spot) = (shot.is_some(), spot);
                take.picture = shot.map(|shot| shot.picture);
            }
            self.open_take(bookmark);
        }
        delivery
    }

    /// While a timer is about to fire, such as a toast's, many pictures could cost the test what it is about to check.
    fn may_take_time(&self) -> bool {
        let is_rested = |tracer: &Tracer| tracer.hurried_at.is_none_or(|at| at.elapsed() > BETWEEN_HURRIED_PICTURES);
        !self.is_hurried() || self.tracer.as_ref().is_some_and(is_rested)
    }

    fn is_hurried(&self) -> bool {
        self.timeline.latest().is_some_and(|view| !view.page.is_calm())
    }

    fn note_picture(&mut self) {
        let now = self.is_hurried().then(Instant::now);
        self.tracer.iter_mut().for_each(|tracer| tracer.hurried_at = now.or(tracer.hurried_at));
    }

    fn spot_in(&self, shot: &Shot, input: Input<'_>) -> Option<Spot> {
        let area = self.area_in(ImageHeader::of(&shot.picture)?, input.target(), shot.target)?;
        Some(Spot { found: Located::Target, areas: vec![area] })
    }

    /// Pictures the page after a check.
    pub async fn trace_check(&mut self, sentence: &Sentence) {
        let Some(tracer) = self.tracer.as_ref().filter(|_| !self.surface.has_dialog() && self.may_take_time()) else {
            return;
        };
        let Some(picture) = self.screenshot(self.fitting_format(), &tracer.redactor).await else { return };
        let Some(header) = ImageHeader::of(&picture) else { return };
        self.note_picture();
        let spot = self.spot(sentence, header).await;
        self.trace_picture(sentence.to_string(), picture, spot);
    }

    /// Adds a picture that was taken for another reason. An action that delivered nothing gets it as its own.
    pub fn trace_picture(&mut self, text: String, picture: Vec<u8>, spot: Option<Spot>) {
        if let Some(tracer) = &mut self.tracer {
            tracer.awaited.take_if(|take| take.frame.place == tracer.place);
        }
        self.keep_awaited();
        if let Some(tracer) = &mut self.tracer {
            let frame = Frame { spot, ..tracer.take_of(text).frame };
            tracer.push(Take { frame, picture: Some(picture) });
        }
    }

    /// An action with no picture of its own, such as a navigation, is shown by the next picture.
    pub fn end_trace(&mut self) -> Vec<Take> {
        self.keep_awaited();
        self.close_take(&self.bookmark());
        let mut takes = self.tracer.take().map(|tracer| tracer.takes).unwrap_or_default();
        for at in (1..takes.len()).rev() {
            if takes[at - 1].picture.is_none() {
                takes[at - 1].picture = takes[at].picture.clone();
            }
        }
        takes
    }

    /// An action that found nothing to do has a frame too.
    fn keep_awaited(&mut self) {
        if self.tracer.as_ref().is_some_and(|tracer| tracer.awaited.is_some()) {
            self.open_take(self.bookmark());
        }
    }

    fn open_take(&mut self, bookmark: Bookmark) {
        self.close_take(&bookmark);
        let Some(tracer) = &mut self.tracer else { return };
        if let Some(take) = tracer.awaited.take() {
            tracer.push(take);
            tracer.open = Some((tracer.takes.len() - 1, bookmark));
        }
    }

    fn close_take(&mut self, end: &Bookmark) {
        let Some(tracer) = &mut self.tracer else { return };
        if let Some((at, start)) = tracer.open.take() {
            tracer.takes[at].frame.effects = effects_between(&start, end, &self.surface.history(), &tracer.redactor);
        }
    }

    fn bookmark(&self) -> Bookmark {
        let history = self.surface.history();
        let last_request = history.exchanges.last().map(|it| it.number);
        Bookmark { screen: self.last_screen(), last_request, happenings: history.happenings.len() }
    }
}

impl Tracer {
    fn take_of(&self, text: String) -> Take {
        Take { frame: Frame { text, place: self.place, ..Frame::default() }, picture: None }
    }

    fn push(&mut self, take: Take) {
        if self.takes.len() == MOST_TAKES {
            self.takes.remove(0);
            self.open = self.open.take().and_then(|(at, bookmark)| Some((at.checked_sub(1)?, bookmark)));
        }
        self.takes.push(take);
    }
}

fn effects_between(start: &Bookmark, end: &Bookmark, history: &History, redactor: &Redactor) -> Effects {
    let changes = start.screen.as_ref().zip(end.screen.as_ref()).map(|(before, after)| after.change_lines(before));
    let requests = history.exchanges.iter().filter(|it| Some(it.number) > start.last_request);
    let requests = requests.filter(|it| Some(it.number) <= end.last_request).map(ToString::to_string);
    let errors = history.happenings.iter().take(end.happenings).skip(start.happenings).filter(|it| it.is_error());
    let safe = |line: String| clip(&redactor.scrub(&line), LONGEST_LINE);
    Effects {
        changes: changes.into_iter().flatten().map(safe).collect(),
        requests: requests.take(MOST_LINES).map(safe).collect(),
        errors: errors.take(MOST_LINES).map(Happening::summary).map(safe).collect(),
    }
}
