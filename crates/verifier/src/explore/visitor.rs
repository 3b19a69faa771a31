//! Makes visits to one start of the application.

use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{DialogAnswer, PageAction, Simulation};
use elenchos_contract::{Device, Viewport};
use elenchos_evidence::{FindingKind, Happening, ImageFormat, Outcome};
use elenchos_ui::web::{Emulation, Restraint, TabOptions};
use elenchos_ui::{Driver, Look, MoveKind, Screen, Sketch};
use url::{Origin, Url};

use super::addresses::page_address;
use super::reading::{Ending, NO_SUCH_ROUTE, Reading, Visit, without_incidentals};
use super::requests;
use crate::browsers::{UNSEEN, emulation_of};
use crate::health::Tolerance;
use crate::session::HANG_LIMIT;
use crate::{Application, TestEnvironment};

/// How long a page's reads are waited for.
const LOAD_WAIT: Duration = Duration::from_secs(3);
/// How long a control that is on the page may take to become usable.
const INPUT_WAIT: Duration = Duration::from_secs(1);
const VISIT_LIMIT: Duration = Duration::from_secs(45);
/// One question may lead to another.
const MOST_DIALOGS: usize = 3;
/// A cold development server reloads the page once it has bundled what that needs.
const MOST_TRIES: usize = 3;

pub(super) struct Visitor<'a> {
    env: &'a TestEnvironment,
    pub start: Url,
    origins: Vec<Origin>,
    emulation: Emulation,
    tolerance: Arc<Tolerance>,
}

/// A visit under way.
struct Walk<'a> {
    visitor: &'a Visitor<'a>,
    driver: Driver,
    reading: Reading,
    /// How many requests had been made before the last control was used.
    earlier_requests: usize,
}

impl<'a> Visitor<'a> {
    pub fn new(env: &'a TestEnvironment, may_write: bool, tolerance: &Arc<Tolerance>) -> Result<Self, String> {
        let start = env.application().and_then(Application::url).ok_or("the application has no address")?.url().clone();
        let origins: Vec<Origin> =
            env.application().into_iter().flat_map(Application::urls).map(|url| url.url().origin()).collect();
        let restraint = Some(Restraint::new(origins.clone(), may_write).map_err(|error| error.to_string())?);
        let emulation = emulation_of(None, &env.verifier.options, origins.clone()).map_err(|it| it.message)?;
        Ok(Self {
            env,
            start,
            origins,
            emulation: Emulation { restraint, ..emulation },
            tolerance: Arc::clone(tolerance),
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.env.cancel.is_cancelled()
    }

    /// Only a visit that opens a page is pictured, unless it `wants_picture`. An error is the browser's.
    pub async fn read(&self, visit: &Visit, wants_picture: bool) -> Result<Reading, String> {
        let mut tries_left = MOST_TRIES;
        loop {
            let mut walk = Walk {
                visitor: self,
                driver: self.open(visit).await?,
                reading: Reading::default(),
                earlier_requests: 0,
            };
            if wants_picture && self.env.traces && !visit.moves.is_empty() {
                walk.driver.trace(self.env.journal.redactor(), None);
            }
            let walking = tokio::time::timeout(VISIT_LIMIT, walk.make(visit, wants_picture || visit.moves.is_empty()));
            let ending = self.env.cancel.run_until_cancelled(walking).await.and_then(Result::ok).unwrap_or_default();
            let was_reloaded = walk.driver.reloads().by_dev_server > 0;
            let reading = walk.end(ending).await;
            tries_left -= 1;
            if !was_reloaded || tries_left == 0 {
                tracing::debug!("{:?}: {}", reading.ending, reading.steps.join(". "));
                return Ok(reading);
            }
        }
    }

    async fn open(&self, visit: &Visit) -> Result<Driver, String> {
        let TestEnvironment { verifier, sign_in, .. } = self.env;
        if let Some(application) = self.env.application() {
            application.revive().await.map_err(|error| error.to_string())?;
        }
        let browser = verifier.browsers.get(verifier, &UNSEEN).await.map_err(|fault| fault.summary())?;
        let options = TabOptions {
            viewport: viewport_of(visit),
            hang_limit: HANG_LIMIT,
            emulation: self.emulation.clone(),
            fence: None,
        };
        Ok(Driver::new(browser.open(options, sign_in).await.map_err(|error| error.to_string())?.0))
    }

    fn is_own(&self, url: &Url) -> bool {
        self.origins.contains(&url.origin())
    }

    /// Each start has other ports.
    fn without_origins(&self, text: &str) -> String {
        let without = |text: String, origin: &Origin| {
            let origin = origin.ascii_serialization();
            text.replace(&origin, "").replace(origin.rsplit('/').next().unwrap_or(&origin), "localhost")
        };
        self.origins.iter().fold(text.to_owned(), without)
    }

    fn sketch(&self, screen: &Screen) -> Sketch {
        let mut sketch = screen.sketch();
        let own_link = |(name, href): &(String, String)| Some((name.clone(), page_address(&self.start, href)?));
        sketch.links = sketch.links.iter().filter_map(own_link).collect();
        let texts = sketch.lines.iter_mut().map(|line| &mut line.text).chain([&mut sketch.url, &mut sketch.title]);
        texts.for_each(|text| *text = self.without_origins(text));
        // A place in a page is no other page.
        sketch.url = page_address(&self.start, &sketch.url).unwrap_or(sketch.url);
        sketch
    }
}

fn viewport_of(visit: &Visit) -> Viewport {
    if visit.is_on_phone { Device::Phone } else { Device::Desktop }.viewport()
}

impl Walk<'_> {
    async fn make(&mut self, visit: &Visit, wants_picture: bool) -> Ending {
        let walked = self.go(visit).await;
        if wants_picture {
            self.driver.hold_still().await;
            self.reading.picture = self.driver.screenshot(ImageFormat::Png, self.visitor.env.journal.redactor()).await;
            if let Some(picture) = self.reading.picture.clone() {
                self.driver.trace_picture("The end".to_owned(), picture, None);
            }
        }
        let Some(screen) = walked.as_ref().ok().cloned().or_else(|| self.driver.last_screen()) else {
            return walked.err().unwrap_or_default();
        };
        (self.reading.sketch, self.reading.moves) = (self.visitor.sketch(&screen), screen.moves());
        if walked.is_ok() {
            self.reading.layout = match visit.last_kind() {
                None => self.driver.layout(&screen).await.ok(),
                Some(MoveKind::Use) => self.driver.rough_layout(&screen).await.ok(),
                Some(MoveKind::Send | MoveKind::Follow) => None,
            };
            let pictures = self.reading.layout.iter_mut().flat_map(|layout| &mut layout.broken_pictures);
            pictures.for_each(|address| *address = self.visitor.without_origins(address));
        }
        walked.err().unwrap_or(Ending::Reached)
    }

    async fn go(&mut self, visit: &Visit) -> Result<Screen, Ending> {
        self.reading.steps.extend(visit.is_on_phone.then(|| Simulation::Resize(viewport_of(visit)).to_string()));
        self.reading.steps.push(PageAction::GoTo(visit.address.clone()).to_string());
        let url = self.visitor.start.join(&visit.address).map_err(|_| Ending::Unknown)?;
        self.driver.act(&PageAction::GoTo(url.into()), LOAD_WAIT).await.into_result().map_err(breakdown)?;
        let mut screen = self.rest().await?;
        for (number, next) in (1..).zip(&visit.moves) {
            let (fillings, last) = screen.actions_of(&next.control).ok_or(Ending::NoControl)?;
            for filling in &fillings {
                // The form then says for itself what it lacks.
                if self.driver.act(filling, INPUT_WAIT).await.is_held() {
                    self.reading.steps.push(filling.to_string());
                }
            }
            if !fillings.is_empty() {
                screen = self.rest().await?;
            }
            (self.reading.before, self.earlier_requests) =
                (Some(self.visitor.sketch(&screen)), self.driver.sent().len());
            self.note_happenings();
            (self.reading.notices, self.reading.requests, self.reading.unknown_requests) = Default::default();
            self.reading.steps.push(last.to_string());
            match self.driver.act(&last, INPUT_WAIT).await {
                Outcome::Held { .. } => screen = self.rest().await?,
                Outcome::Violated { expected, seen } if expected.starts_with("to be able to use") => {
                    return Err(if number == visit.moves.len() { Ending::Blocked(seen) } else { Ending::NoControl });
                }
                // A crash shows at the next look, and anything else is a matter of naming.
                _ => return self.rest().await.and(Err(Ending::Unknown)),
            }
        }
        Ok(screen)
    }

    /// Says yes to the browser's questions, since what follows cannot write either.
    async fn rest(&mut self) -> Result<Screen, Ending> {
        for _ in 0..=MOST_DIALOGS {
            match self.driver.survey(LOAD_WAIT).await.map_err(breakdown)? {
                Look::Screen(screen) => return Ok(screen),
                Look::Dialog(message) => self.reading.notices.push(format!("the question \"{message}\"")),
            }
            let accept = PageAction::Dialog(DialogAnswer::Accept);
            self.reading.steps.push(accept.to_string());
            self.driver.act(&accept, INPUT_WAIT).await.into_result().map_err(|_| Ending::Unknown)?;
        }
        Err(Ending::Unknown)
    }

    async fn end(mut self, ending: Ending) -> Reading {
        let (visitor, sent) = (self.visitor, self.driver.sent());
        let crash = visitor.env.application().and_then(Application::crash).map(breakdown);
        self.reading.ending = match crash.unwrap_or(ending) {
            Ending::Crashed(why) => Ending::Crashed(visitor.without_origins(&why)),
            other => other,
        };
        self.note_happenings();
        // Opening the page is no request of the page's.
        let recent = sent.get(self.earlier_requests..).unwrap_or_default().iter();
        let recent: Vec<_> = recent.filter(|it| self.reading.before.is_some() || !it.is_navigation).cloned().collect();
        self.reading.requests.extend(requests::lines_of(&recent, |url| visitor.is_own(url)));
        let held = recent.iter().filter(|it| it.is_held);
        self.reading.held = held.filter_map(|it| requests::label_of(it, |url| visitor.is_own(url))).collect();
        self.reading.takes = self.driver.end_trace();
        self.driver.close().await;
        self.reading
    }

    fn note_happenings(&mut self) {
        let document = self.driver.sent().into_iter().rfind(|it| it.is_navigation && !it.is_held).map(|it| it.url);
        for happening in self.driver.take_happenings() {
            self.note(&happening, document.as_deref());
        }
    }

    fn note(&mut self, happening: &Happening, document: Option<&str>) {
        let (visitor, reading) = (self.visitor, &mut self.reading);
        let folder = visitor.env.folder.to_string_lossy();
        if let Some(mut defect) = visitor.tolerance.symptom(happening, |url| visitor.is_own(url), &folder) {
            [&mut defect.name, &mut defect.detail].into_iter().for_each(|it| *it = visitor.without_origins(it));
            reading
                .errors
                .push((happening.status().map_or(FindingKind::Exception, |_| FindingKind::ServerError), defect));
        }
        match happening {
            Happening::Download { name } => {
                reading.notices.push(without_incidentals(&format!("the download \"{name}\"")))
            }
            Happening::FailedRequest { url, .. } if Some(url.as_str()) == document => {
                reading.status = happening.status()
            }
            Happening::FailedRequest { method, url, .. } => {
                let Some((url, status)) =
                    Url::parse(url).ok().filter(|url| visitor.is_own(url)).zip(happening.status())
                else {
                    return;
                };
                let has_extension = |all: &[&str]| url.path().rsplit_once('.').is_some_and(|(_, it)| all.contains(&it));
                if status == 404 && has_extension(&["js", "mjs", "jsx", "ts", "tsx", "css"]) {
                    reading.dead_files.push(url.path().to_owned());
                } else if status < 500 && (has_extension(&["json"]) || !url.path().contains('.')) {
                    let label = without_incidentals(&format!("{method} {}", url.path()));
                    reading.requests.push(format!("{label} returning {status}"));
                    reading.requests.sort();
                    reading.unknown_requests.extend(NO_SUCH_ROUTE.contains(&status).then_some((label, status)));
                }
            }
            _ => {}
        }
    }
}

fn breakdown(outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Violated { .. } => Ending::Crashed(outcome.summary()),
        _ => Ending::Unknown,
    }
}
