//! A program's windows as a [`Surface`]. A program announces no work, so it has settled when two reads agree.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use elenchos_evidence::{ImageFormat, ImageHeader, Outcome, Redactor, Tier};
use elenchos_host::Locked;
use tokio::time::{sleep, timeout};

use super::Program;
use super::backend::{Backend, PicturedWindow, Trouble, Windows};
use super::secrets::secret_areas;
use crate::cover;
use crate::surface::{Delivery, History, Input, Pulse, ReadRequest, Reading, Surface, Traffic, Vitals, Work};
use crate::view::{Chore, ChoreKind, Node, Page, Rect, Series, Sight, View};

pub(super) const POLL: Duration = Duration::from_millis(50);
/// A window that goes on changing for this long after an input is taken as it is.
const LONGEST_SETTLING: Duration = Duration::from_millis(1500);
/// What has to last must still hold this long after an input, since a program may answer from a timer or a thread.
const AFTERMATH: Duration = Duration::from_millis(600);
/// How long a program may be without a window between two, as after a splash screen.
const BETWEEN_WINDOWS: Duration = Duration::from_secs(3);
const PULSE_PERIOD: Duration = Duration::from_millis(500);

const LAZY_TREE: &str = "the program is built on Chromium and was started without --force-renderer-accessibility, so its tree may lack what the window shows";

pub(super) struct Desktop {
    pub backend: Arc<dyn Backend>,
    pub program: Program,
    pub may_inject: bool,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// The start of the program whose window was last seen.
    seen_under: Option<u32>,
    pub last_input: Option<Instant>,
    /// No two reads have agreed since the last input.
    pub is_unsettled: bool,
    is_lazy: bool,
    /// A hang, once found, is not waited for again.
    hung_under: Option<u32>,
    pub wanted_tier: Option<Tier>,
    pub used_tier: Option<Tier>,
}

impl Desktop {
    pub fn new(backend: Arc<dyn Backend>, program: Program, may_inject: bool) -> Self {
        Self { backend, program, may_inject, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.locked()
    }

    /// A large window may be slow to read, so it has hung only if it answers nothing else either.
    pub async fn unless_hung<T>(&self, root: u32, work: impl Future<Output = T>) -> Result<T, Outcome> {
        if self.state().hung_under == Some(root) && timeout(PULSE_PERIOD, self.backend.ping(root)).await.is_err() {
            return Err(hang(&self.program));
        }
        let silence = async {
            loop {
                sleep(PULSE_PERIOD).await;
                if timeout(self.program.hang_limit, self.backend.ping(root)).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            done = work => Ok(done),
            () = silence => {
                self.state().hung_under = Some(root);
                Err(hang(&self.program))
            }
        }
    }

    /// One read, once there is a window. A program that has closed its last gives a view that says so.
    pub async fn view(&self) -> Result<View, Outcome> {
        let began = Instant::now();
        loop {
            let seen_under = self.state().seen_under;
            let Some(root) = (self.program.tree_root)() else {
                return match seen_under {
                    Some(_) => Ok(windowless("the program has ended")),
                    None => Err(Outcome::undecided(
                        "the program ended without showing a window; if it hands over to a running copy, start it so that it does not",
                    )),
                };
            };
            let is_starting = seen_under != Some(root);
            let is_late = began.elapsed() >= if is_starting { self.program.readiness } else { BETWEEN_WINDOWS };
            // A program that is still loading answers nothing, and has not hung.
            let read = match is_starting {
                true => timeout(self.program.readiness, self.backend.read(root)).await.unwrap_or(Ok(None)),
                false => self.unless_hung(root, self.backend.read(root)).await?,
            };
            match read {
                Ok(Some(Windows { title, nodes })) => {
                    if is_starting {
                        let is_lazy = self.backend.has_lazy_tree(root);
                        let mut state = self.state();
                        (state.seen_under, state.is_lazy, state.is_unsettled) = (Some(root), is_lazy, true);
                    }
                    let aftermath = self.state().last_input.and_then(|at| AFTERMATH.checked_sub(at.elapsed()));
                    let chores = Vec::from_iter(aftermath.map(|left| Chore::new(ChoreKind::Animation, left)));
                    return Ok(View::new(Page { title, chores, ..Page::default() }, nodes));
                }
                // A program that is dying fails a read before its end is known.
                Err(Trouble::Fault(why)) if began.elapsed() >= BETWEEN_WINDOWS => return Err(Outcome::fault(why)),
                _ if is_late && is_starting => return Err(self.no_window(root)),
                _ if is_late => return Ok(windowless("the program has no window")),
                _ => sleep(POLL).await,
            }
        }
    }

    /// A view that agrees with the one before it, if the program has been stirred.
    pub async fn steady_view(&self) -> Result<View, Outcome> {
        let mut view = self.view().await?;
        let began = Instant::now();
        while self.state().is_unsettled && view.page.error.is_none() && began.elapsed() < LONGEST_SETTLING {
            sleep(POLL).await;
            let earlier = std::mem::replace(&mut view, self.view().await?);
            if look_alike(&earlier, &view) {
                break;
            }
        }
        self.state().is_unsettled = false;
        Ok(view)
    }

    fn no_window(&self, root: u32) -> Outcome {
        let why =
            if self.backend.has_lazy_tree(root) { LAZY_TREE } else { "its toolkit may have no accessibility support" };
        Outcome::undecided(format!(
            "the program showed no window that can be read in {} s; {why}",
            self.program.readiness.as_secs()
        ))
    }
}

pub(super) fn look_alike(a: &View, b: &View) -> bool {
    let shape = |view: &View| view.lines(Series::Whole).into_iter().map(|line| line.text);
    a.page.title == b.page.title && shape(a).eq(shape(b))
}

fn windowless(why: &str) -> View {
    View::new(
        Page { error: Some(why.to_owned()), ..Page::default() },
        vec![Node { sight: Sight::Visible, ..Node::default() }],
    )
}

fn hang(program: &Program) -> Outcome {
    Outcome::violated("the window to keep answering", format!("that it hung for {} s", program.hang_limit.as_secs()))
}

#[async_trait]
impl Surface for Desktop {
    async fn read(&self, request: &ReadRequest) -> Result<Reading, Outcome> {
        sleep(request.patience).await;
        Ok(Reading::View(Box::new(self.steady_view().await?)))
    }

    async fn deliver(&self, input: Input<'_>) -> Result<Delivery, Outcome> {
        self.deliver_by_tier(input).await
    }

    fn traffic(&self) -> Traffic {
        Traffic::default()
    }

    async fn traffic_change(&self, _: u64, limit: Duration) {
        sleep(limit).await;
    }

    fn dialog(&self) -> Option<String> {
        None
    }

    fn abandon(&self, _: &Work) {}

    fn history(&self) -> History {
        History::default()
    }

    async fn screenshot(&self, _: ImageFormat, redactor: &Redactor) -> Option<Vec<u8>> {
        let root = (self.program.tree_root)()?;
        // A program that has hung cannot say where it shows a secret, and so is not pictured.
        let read = || async { self.unless_hung(root, self.backend.read(root)).await.ok()?.ok()? };
        let (before, placed_before) = (read().await?, self.backend.pictured_windows(root));
        let picture = timeout(BETWEEN_WINDOWS, self.backend.screenshot(root)).await.ok()??;
        let (placed_after, after) = (self.backend.pictured_windows(root), read().await?);
        let whole = Rect::of_picture(ImageHeader::of(&picture)?);
        let is_known = !placed_after.is_empty() && placed_before == placed_after;
        let pictured = if is_known { placed_after } else { vec![PicturedWindow { frame: whole, content: whole }] };
        let [before, after] = [before, after].map(|windows| secret_areas(&windows.nodes, &pictured, redactor));
        let areas = cover::between(before, after);
        if areas.is_empty() { Some(picture) } else { cover::paint(&picture, &areas) }
    }

    fn window_in_picture(&self) -> Option<Rect> {
        match self.backend.pictured_windows((self.program.tree_root)()?)[..] {
            [only] => Some(only.content),
            _ => None,
        }
    }

    fn pulse(&self) -> Pulse {
        Pulse::new(HangDetector { backend: Arc::clone(&self.backend), program: self.program.clone() })
    }

    fn blind_spot(&self) -> Option<Outcome> {
        let mute = || Some(format!("the toolkit does not tell what its {} shows", self.backend.mute_widget()?));
        self.state().is_lazy.then(|| LAZY_TREE.to_owned()).or_else(mute).map(Outcome::undecided)
    }

    fn keep_to_tier(&self, tier: Option<Tier>) {
        self.state().wanted_tier = tier;
    }

    fn take_tier(&self) -> Option<Tier> {
        self.state().used_tier.take()
    }

    async fn close(&self) {}
}

/// Finds hangs. A program's death is seen by whoever started it.
struct HangDetector {
    backend: Arc<dyn Backend>,
    program: Program,
}

#[async_trait]
impl Vitals for HangDetector {
    async fn until_defect(&self) -> Outcome {
        let first = (self.program.tree_root)();
        loop {
            sleep(PULSE_PERIOD).await;
            let Some(root) = (self.program.tree_root)() else { continue };
            // After a restart it may be loading.
            let limit = if Some(root) == first {
                self.program.hang_limit
            } else {
                self.program.hang_limit.max(self.program.readiness)
            };
            if timeout(limit, self.backend.ping(root)).await.is_err() && (self.program.tree_root)() == Some(root) {
                return hang(&self.program);
            }
        }
    }
}
