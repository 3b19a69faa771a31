//! The seam between deciding what to do and doing it on a page or in a window.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use elenchos_contract::sentence::{ClickKind, DialogAnswer, Edge, Keys, Side, Simulation, TabChoice};
use elenchos_evidence::{Happening, ImageFormat, Outcome, Redactor, Tier};
use serde::Deserialize;
use tokio::time::Instant;

use crate::explore::Gesture;
use crate::view::{Handle, Rect, View};

/// An error is the outcome of whatever sentence was being performed: a crash, a hang, or a fault of our own.
#[async_trait]
pub trait Surface: Send + Sync {
    /// Reads the screen once what has happened so far is drawn.
    async fn read(&self, request: &ReadRequest) -> Result<Reading, Outcome>;

    /// Does what has to come before a read, and may take long enough for new work to begin.
    async fn prepare_to_read(&self) {}

    /// Whether the screen is known to be as it was last read, with nothing about to change it.
    async fn is_still(&self) -> bool {
        false
    }

    /// Lets this much of the screen's time pass, at once if it can.
    async fn skip(&self, span: Duration) {
        tokio::time::sleep(span).await;
    }

    /// Whether a text shows in the pixels, here or, if it `may_scroll`, anywhere. `None` if there is no telling.
    async fn is_legible(&self, _text: Handle, _may_scroll: bool) -> Option<bool> {
        None
    }

    /// Whether nothing has happened for `quiet`, and nothing is left that could change the screen within `span`.
    async fn is_inert(&self, _quiet: Duration, _span: Duration) -> bool {
        false
    }

    /// Scrolls to the next place at which there may be more to read, and says whether there was one.
    async fn sweep_on(&self, _within: Option<Handle>) -> bool {
        false
    }

    /// Scrolls back to where the sweep began, unless it `stays`.
    async fn end_sweep(&self, _within: Option<Handle>, _stays: bool) {}

    async fn deliver(&self, input: Input<'_>) -> Result<Delivery, Outcome>;

    /// The same, with a picture from just before an input that has a target.
    async fn deliver_pictured(
        &self,
        input: Input<'_>,
        format: ImageFormat,
        redactor: &Redactor,
    ) -> (Result<Delivery, Outcome>, Option<Shot>) {
        let picture = if input.target().is_some() { self.screenshot(format, redactor).await } else { None };
        (self.deliver(input).await, picture.map(|picture| Shot { picture, target: None }))
    }

    /// Waits a moment for what a person does on it. `None` once they have finished, or if that cannot be watched.
    async fn gestures(&self) -> Option<Vec<Gesture>> {
        None
    }

    /// The work that has to end before the screen counts as settled.
    fn traffic(&self) -> Traffic;

    /// Returns when the traffic is no longer that of `generation`, or a dialog opens, or after `limit`.
    async fn traffic_change(&self, generation: u64, limit: Duration);

    /// The message of the native dialog that is open.
    fn dialog(&self) -> Option<String>;

    fn has_dialog(&self) -> bool {
        self.dialog().is_some()
    }

    /// Stops waiting for a piece of work, for good.
    fn abandon(&self, work: &Work);

    fn history(&self) -> History;

    fn reloads(&self) -> Reloads {
        Reloads::default()
    }

    /// The origins of the servers that it has sent anything to.
    fn servers(&self) -> Vec<String> {
        Vec::new()
    }

    /// The requests for pages and data that it has made under a restraint.
    fn sent(&self) -> Vec<Sent> {
        Vec::new()
    }

    /// What is on the screen with its secrets covered, if both can be had. A surface may give a PNG whatever is `wanted`.
    async fn screenshot(&self, wanted: ImageFormat, redactor: &Redactor) -> Option<Vec<u8>>;

    /// Says that a screenshot will be wanted after the next read, so that the two can overlap.
    async fn expect_screenshot(&self, _wanted: ImageFormat) {}

    /// Where a program's only window lies in a screenshot, if the picture has a window manager's frame round it.
    fn window_in_picture(&self) -> Option<Rect> {
        None
    }

    fn pulse(&self) -> Pulse;

    fn gauge(&self) -> Option<&dyn Gauge> {
        None
    }

    /// Fails, once, if the surface was kept from leaving its scope. It first waits to see where the last input leads.
    async fn stayed_in_scope(&self) -> Result<(), Outcome> {
        Ok(())
    }

    /// Why a view may lack something that a user would see, if it may. The outcome is always undecided.
    fn blind_spot(&self) -> Option<Outcome> {
        None
    }

    /// Uses only this tier from now on, or with `None` whichever serves. A browser has but one.
    fn keep_to_tier(&self, _tier: Option<Tier>) {}

    /// The tier of the input since the last call, where there is a choice.
    fn take_tier(&self) -> Option<Tier> {
        None
    }

    /// Ends whatever this surface started.
    async fn close(&self);
}

/// Measures how a surface draws things.
#[async_trait]
pub trait Gauge: Send + Sync {
    async fn style_of(&self, node: Handle) -> Result<Style, Outcome>;

    /// `None` where pixels cannot tell, as in a frame or on a picture.
    async fn paint_of(&self, text: Handle) -> Option<Paint>;

    /// What lies over a part of it, wherever it is scrolled to.
    async fn cover_of(&self, node: Handle) -> Result<Option<String>, Outcome>;

    /// What a click on it would hit instead, unless that is a dialog.
    async fn obstacle_to(&self, control: Handle) -> Result<Option<String>, Outcome>;

    /// Whether a click on its middle would hit something else, without scrolling.
    async fn is_covered_now(&self, control: Handle) -> Result<bool, Outcome>;

    /// Of the documents that these nodes are in.
    async fn pictures(&self, nodes: &[Handle]) -> Result<Pictures, Outcome>;

    /// In pixels.
    async fn sideways_overflow(&self) -> Result<f64, Outcome>;

    /// Hides the caret, and takes endless animations back to their start.
    async fn hold_still(&self);

    /// A PNG of the whole page or a part, with nothing covered.
    async fn portrait(&self, part: Option<Rect>) -> Result<Vec<u8>, Outcome>;
}

/// Colours are as they are drawn. A gradient has several, and a picture none.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Style {
    pub ink: Vec<[u8; 3]>,
    pub background: Vec<[u8; 3]>,
    /// The background is its own, or that of a box which holds little else.
    pub is_boxed: bool,
    pub border: Vec<[u8; 3]>,
    pub weight: f64,
    pub is_italic: bool,
    pub is_underlined: bool,
    pub is_struck: bool,
}

/// The pixels of a text's first line.
pub struct Paint {
    /// Those that its ink changes most.
    pub strokes: Vec<[u8; 3]>,
    /// The plain colour behind it.
    pub ground: [u8; 3],
    /// That colour ends close above and below the line.
    pub is_boxed: bool,
}

/// The addresses of those that have not loaded.
#[derive(Debug, Default, Deserialize)]
pub struct Pictures {
    pub broken: Vec<String>,
    pub late: Vec<String>,
}

/// How a surface finds out that its application has crashed or hung. See [`Pulse::until_defect`].
#[async_trait]
pub trait Vitals: Send + Sync {
    async fn until_defect(&self) -> Outcome;
}

/// Watches a surface while someone else drives it, or nobody does.
#[derive(Clone)]
pub struct Pulse(Arc<dyn Vitals>);

impl Pulse {
    pub(crate) fn new(vitals: impl Vitals + 'static) -> Self {
        Self(Arc::new(vitals))
    }

    /// `Violated` for a crash or a hang, and `VerifierFault` if the means of watching is lost, as when the browser
    /// ends. It never returns once the surface has been closed, and may be cancelled at any time.
    pub async fn until_defect(&self) -> Outcome {
        self.0.until_defect().await
    }
}

/// What to read besides the tree, and when.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadRequest {
    pub selectors: Vec<String>,
    pub attributes: Vec<String>,
    /// Cookies, storage and the clipboard.
    pub stores: bool,
    /// The file that was downloaded last.
    pub download: bool,
    /// Text in pictures and in closed parts too, which can only count against absence.
    pub is_thorough: bool,
    /// A text to scroll to, in case the page shows it only then.
    pub sought: Option<String>,
    /// If nothing has changed since the last read, how long to wait for that first.
    pub patience: Duration,
    /// If set, the records of a very long table or list that bear on none of these may be left out.
    pub interests: Option<crate::Interests>,
}

pub enum Reading {
    View(Box<View>),
    /// A document is on its way; ask again.
    Loading,
    /// A native dialog holds everything up.
    Dialog,
}

#[derive(Debug, Clone, Copy)]
pub enum Input<'a> {
    GoTo(&'a str),
    Reload,
    Back,
    Forward,
    Click(ClickKind, Handle),
    ClickOutside(Handle),
    Hover(Handle),
    /// Replaces the content of a field.
    Type(&'a str, Handle),
    /// With no field, into whatever has the focus.
    Insert {
        text: &'a str,
        field: Option<Handle>,
        place: Place,
        is_pasted: bool,
    },
    /// Marks a text in the element that holds it.
    SelectText(&'a str, Handle),
    Press(&'a Keys, Option<Handle>),
    /// Picks an option that a dropdown offers.
    Choose {
        dropdown: Handle,
        option: Handle,
        /// The options that are chosen already stay so.
        is_added: bool,
    },
    Upload(&'a [String], Handle),
    Drag {
        from: Handle,
        to: Handle,
        side: Option<Side>,
    },
    Reveal(Handle),
    ScrollToEdge(Edge, Option<Handle>),
    Answer(&'a DialogAnswer),
    /// Dismisses a dialog that no sentence answers, and records that.
    DismissUnanswered,
    SwitchTab(TabChoice),
    Simulate(&'a Simulation),
}

/// Where in a field a text goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In place of all that it holds.
    All,
    Caret,
    End,
}

/// How often the page has loaded itself again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reloads {
    pub by_dev_server: usize,
    pub by_page: usize,
}

impl Input<'_> {
    /// The control that has to react to it.
    pub fn target(&self) -> Option<Handle> {
        match *self {
            Self::Click(_, node) | Self::Type(_, node) | Self::Upload(_, node) => Some(node),
            Self::Choose { dropdown: node, .. } | Self::Drag { from: node, .. } => Some(node),
            Self::Insert { field: node, .. } | Self::Press(_, node) => node,
            _ => None,
        }
    }

    pub fn is_navigation(&self) -> bool {
        matches!(self, Self::GoTo(_) | Self::Reload | Self::Back | Self::Forward)
    }
}

pub struct Shot {
    pub picture: Vec<u8>,
    /// Where the target is in the window, if it may have been scrolled since it was read.
    pub target: Option<Rect>,
}

pub enum Delivery {
    Done,
    /// Done, with a caveat for the record.
    Noted(String),
    /// Nothing was done, for this reason, and it may be tried again.
    Blocked(String),
}

#[derive(Debug, Clone, Default)]
pub struct Traffic {
    /// Changes whenever a piece of work starts or ends.
    pub generation: u64,
    pub pending: Vec<Work>,
    /// The test has said to delay some requests.
    pub has_delays: bool,
}

#[derive(Debug, Clone)]
pub struct Work {
    pub id: String,
    /// Such as `POST /api/orders`.
    pub label: String,
    pub since: Instant,
    /// How long the test keeps it from the server.
    pub delay: Duration,
    /// It changes nothing, so if it stays open it may be a long poll.
    pub only_reads: bool,
    /// It may well bring what the page is to show, and does not look like a long poll.
    pub brings_content: bool,
    pub is_navigation: bool,
    /// A script from this machine, which a development server may have to compile first.
    pub is_own_code: bool,
}

/// What has happened since the surface was opened.
#[derive(Debug, Clone, Default)]
pub struct History {
    pub happenings: Vec<Happening>,
    pub exchanges: Vec<Exchange>,
    /// There were more requests than are kept, and the first are gone.
    pub has_forgotten: bool,
    /// The requests that the test has said something of, and that were not made.
    pub unmet: Vec<elenchos_contract::sentence::Requests>,
}

/// A request, or a socket's message, as the page meant to send it.
#[derive(Debug, Clone, Default)]
pub struct Sent {
    pub method: String,
    pub url: String,
    pub body: String,
    /// It is for the tab's next document.
    pub is_navigation: bool,
    /// It may write, so no server got it.
    pub is_held: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exchange {
    /// Counts up through a test.
    pub number: u64,
    pub method: String,
    pub url: String,
    pub status: Option<u16>,
    /// The test gave the reply, and the server never saw the request.
    pub is_made_up: bool,
}

/// The method, the status or `-`, and the address.
impl fmt::Display for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.map_or_else(|| "-".to_owned(), |code| code.to_string());
        write!(f, "{} {status} {}{}", self.method, self.url, if self.is_made_up { " (made up)" } else { "" })
    }
}
