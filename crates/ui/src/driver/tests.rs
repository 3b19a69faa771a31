//! The driver on a scripted surface, with the clock paused.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use elenchos_contract::Clause;
use elenchos_contract::sentence::{Action, Check, Sentence};
use elenchos_evidence::{Happening, ImageFormat, Outcome, Redactor};
use elenchos_host::Locked;
use tokio::time::{Instant, sleep};

use super::{Driver, Pace};
use crate::surface::{Delivery, History, Input, Pulse, ReadRequest, Reading, Surface, Traffic, Vitals, Work};
use crate::view::{Chore, ChoreKind, Flash, Handle, Join, Kind, Node, Page, Sight, View};

const WAIT: Duration = Duration::from_secs(5);
const READING_TIME: Duration = Duration::from_millis(10);

/// What carries a page from one message to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum By {
    Timer,
    Socket,
    Write,
    FailingWrite,
    Get,
}

/// After a click on "Save", the page shows `first`, and then each later message so many milliseconds after the last.
#[derive(Debug, Clone)]
struct Script {
    first: &'static str,
    later: Vec<(By, u64, &'static str)>,
}

struct Scripted {
    script: Script,
    /// When "Save" was clicked, less the time that has been skipped.
    clicked: Arc<Mutex<Option<Instant>>>,
}

impl Scripted {
    /// How many stages have passed, and for how long the next has been under way.
    fn progress(&self) -> Option<(usize, Duration)> {
        let mut time = (*self.clicked.locked())?.elapsed();
        let spans = self.script.later.iter().map(|stage| Duration::from_millis(stage.1));
        let passed = spans.take_while(|span| time.checked_sub(*span).map(|left| time = left).is_some()).count();
        Some((passed, time))
    }

    fn current(&self) -> Option<(usize, By, Duration, Duration)> {
        let (passed, time) = self.progress()?;
        let (by, span, _) = *self.script.later.get(passed)?;
        Some((passed, by, Duration::from_millis(span), time))
    }

    fn message(&self, stage: usize) -> &'static str {
        stage.checked_sub(1).map_or(self.script.first, |it| self.script.later[it].2)
    }

    fn flash(&self, stage: usize, passed: usize) -> Flash {
        let next = self.script.later.get(stage);
        let met_request = next.is_some_and(|it| matches!(it.0, By::Write | By::FailingWrite | By::Get));
        Flash {
            id: Handle(stage as u64),
            text: self.message(stage).into(),
            is_gone: stage < passed,
            calm: Duration::from_millis(next.filter(|_| !met_request).map_or(0, |it| it.1)),
            met_request,
            follows_input: true,
            follows_failure: self.script.later[..stage].iter().any(|it| it.0 == By::FailingWrite),
            ..Flash::default()
        }
    }
}

#[async_trait]
impl Surface for Scripted {
    async fn read(&self, request: &ReadRequest) -> Result<Reading, Outcome> {
        sleep(request.patience + READING_TIME).await;
        let passed = self.progress().map(|(passed, _)| passed);
        let chore = self.current().and_then(|(stage, by, delay, time)| match by {
            By::Timer => Some(Chore { kind: ChoreKind::Timer, id: Handle(stage as u64), delay, due_in: delay - time }),
            By::Socket => Some(Chore::new(ChoreKind::Answer, Duration::ZERO)),
            By::Write | By::FailingWrite | By::Get => None,
        });
        let flashes = passed.iter().flat_map(|passed| (0..=*passed).map(|stage| self.flash(stage, *passed))).collect();
        let mut nodes = vec![Node { sight: Sight::Visible, ..Node::default() }];
        let message = passed.map_or("", |stage| self.message(stage));
        for (kind, text) in [(Kind::Button, "Save"), (Kind::Button, "Help"), (Kind::Generic, message)] {
            let (at, seen) = (nodes.len(), Node { sight: Sight::Visible, join: Join::Break, ..Node::default() });
            nodes.push(Node { parent: Some(0), kind, handle: Handle(at as u64), ..seen.clone() });
            nodes.push(Node {
                parent: Some(at),
                kind: Kind::Text,
                text: text.into(),
                handle: Handle(at as u64 + 1),
                ..seen
            });
        }
        let page = Page { url: "http://localhost/".into(), chores: Vec::from_iter(chore), flashes, ..Page::default() };
        Ok(Reading::View(Box::new(View::new(page, nodes))))
    }

    async fn skip(&self, span: Duration) {
        // A skip ends with the timer that it runs, since that may start a request.
        let left = self.current().map_or(span, |(_, _, delay, time)| span.min(delay - time));
        self.clicked.locked().iter_mut().for_each(|at| *at -= left);
    }

    async fn deliver(&self, _: Input<'_>) -> Result<Delivery, Outcome> {
        self.clicked.locked().get_or_insert_with(Instant::now);
        Ok(Delivery::Done)
    }

    fn traffic(&self) -> Traffic {
        let is_request = |by| matches!(by, By::Write | By::FailingWrite | By::Get);
        let work = self.current().filter(|it| is_request(it.1)).map(|(stage, by, _, time)| Work {
            id: stage.to_string(),
            label: "a request".into(),
            since: Instant::now() - time,
            delay: Duration::ZERO,
            only_reads: by == By::Get,
            brings_content: true,
            is_navigation: false,
            is_own_code: false,
        });
        let ended = self.script.later.iter().take(self.progress().map_or(0, |it| it.0)).filter(|it| is_request(it.0));
        Traffic {
            generation: 2 * ended.count() as u64 + u64::from(work.is_some()),
            pending: Vec::from_iter(work),
            has_delays: false,
        }
    }

    async fn traffic_change(&self, _: u64, limit: Duration) {
        sleep(self.current().map_or(limit, |(_, _, delay, time)| limit.min(delay - time))).await;
    }

    fn dialog(&self) -> Option<String> {
        None
    }

    fn abandon(&self, _: &Work) {}

    fn history(&self) -> History {
        let passed = self.script.later.iter().take(self.progress().map_or(0, |it| it.0));
        let failures = passed.filter(|it| it.0 == By::FailingWrite);
        History {
            happenings: failures.map(|_| Happening::reply("POST", "http://localhost/", 500)).collect(),
            ..History::default()
        }
    }

    async fn screenshot(&self, _: ImageFormat, _: &Redactor) -> Option<Vec<u8>> {
        None
    }

    fn pulse(&self) -> Pulse {
        Pulse::new(Healthy)
    }

    async fn close(&self) {}
}

struct Healthy;

#[async_trait]
impl Vitals for Healthy {
    async fn until_defect(&self) -> Outcome {
        std::future::pending().await
    }
}

/// Clicks "Save", and goes on as a test does. Returns whether all held, and how long it took.
async fn passes(script: &Script, sentences: &str) -> (bool, Duration) {
    // The paused clock has to have a past to skip into.
    sleep(Duration::from_secs(100)).await;
    let (began, clicked) = (Instant::now(), Arc::default());
    let mut driver = Driver::new(Box::new(Scripted { script: script.clone(), clicked }));
    let mut has_held = true;
    for clause in Clause::read(&format!("Click \"Save\". {sentences}")) {
        has_held &= match &clause.sentences()[0] {
            Sentence::Check(Check::Page(check)) => driver.check(check, WAIT).await.is_held(),
            Sentence::Action(Action::WaitUntil(Check::Page(check), _)) => {
                driver.wait_until(check, WAIT).await.is_held()
            }
            Sentence::Action(Action::Page(action)) => {
                driver.follow_up(Pace::Real).await.unwrap().is_empty() && driver.act(action, WAIT).await.is_held()
            }
            other => panic!("`{other}` is not about a page"),
        };
    }
    (has_held && driver.follow_up(Pace::Skipping).await.unwrap().is_empty(), began.elapsed())
}

fn script(first: &'static str, later: &[(By, u64, &'static str)]) -> Script {
    Script { first, later: later.to_vec() }
}

const SAVED: &str = "Verify \"Saved\" is visible.";

#[tokio::test(start_paused = true)]
async fn a_toast_that_leaves_by_itself_passes_and_is_not_waited_for() {
    let (has_passed, time) = passes(&script("", &[(By::Write, 100, "Saved"), (By::Timer, 4000, "")]), SAVED).await;
    assert!(has_passed && time < Duration::from_millis(300), "{time:?}");
}

#[tokio::test(start_paused = true)]
async fn a_check_is_watched_past_a_later_action() {
    let debounced = script("Saved", &[(By::Timer, 3000, "Saved"), (By::FailingWrite, 50, "")]);
    assert!(!passes(&debounced, &format!("{SAVED} Click \"Help\". Verify \"Help\" is visible.")).await.0);
}

#[tokio::test(start_paused = true)]
async fn a_test_may_follow_a_page_through_its_stages() {
    let stages = script("Queued", &[(By::Timer, 1000, "Done")]);
    for (sentences, expected) in [
        ("Verify \"Queued\" is visible.", false),
        ("Verify \"Queued\" is visible. Verify \"Done\" is visible.", true),
        ("Verify \"Done\" is not visible. Verify \"Done\" is visible.", true),
        ("Verify \"Queued\" is visible. Verify \"Queued\" is not visible.", true),
        ("Verify \"Queued\" is not visible.", false),
        ("Verify \"Queued\" disappears.", true),
        ("Wait until \"Done\" is visible. Verify \"Queued\" is visible.", false),
    ] {
        assert_eq!(passes(&stages, sentences).await.0, expected, "{sentences}");
    }
}

#[tokio::test(start_paused = true)]
async fn absence_waits_for_a_slow_get_and_presence_does_not() {
    let slow = script("Ready", &[(By::Get, 20_000, "Ready for admins")]);
    assert!(!passes(&slow, "Verify \"admins\" is not visible.").await.0);
    let (has_passed, time) = passes(&slow, "Verify \"Ready\" is visible.").await;
    assert!(has_passed && time < 2 * WAIT);
}

/// Up to four stages, which together take less than `wait`.
fn any_script(random: &mut fastrand::Rng, messages: &[&'static str]) -> Script {
    let ways = [By::Timer, By::Timer, By::Socket, By::Write, By::FailingWrite, By::Get];
    let first = messages[random.usize(..messages.len())];
    let stages = random.usize(..=4);
    let stage = |_| (ways[random.usize(..ways.len())], random.u64(300..1200), messages[random.usize(..messages.len())]);
    Script { first, later: (0..stages).map(stage).collect() }
}

impl Script {
    /// Each message, with what ends it.
    fn shown(&self) -> impl Iterator<Item = (&'static str, Option<By>)> {
        let messages = std::iter::once(self.first).chain(self.later.iter().map(|it| it.2));
        messages.zip(self.later.iter().map(|it| Some(it.0)).chain([None]))
    }
}

#[tokio::test(start_paused = true)]
async fn absence_holds_just_if_the_text_is_never_there_while_nothing_is_asked() {
    let mut random = fastrand::Rng::with_seed(19);
    for _ in 0..300 {
        let script = any_script(&mut random, &["", "Saved", "Declined"]);
        let showings = || script.shown().filter(|(message, _)| *message == "Declined").map(|(_, by)| by);
        let has_passed = passes(&script, "Verify \"Declined\" is not visible.").await.0;
        // While a socket is being asked, either answer can be defended.
        if !showings().any(|by| by == Some(By::Socket)) {
            assert_eq!(has_passed, !showings().any(|by| matches!(by, None | Some(By::Timer))), "{script:?}");
        }
        assert_eq!(
            passes(&script, "Verify \"Declined\" is never shown.").await.0,
            showings().next().is_none(),
            "{script:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn presence_fails_if_the_page_ends_in_an_error_and_passes_if_it_ends_as_claimed() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..300 {
        let script = any_script(&mut random, &["", "Saved", "Could not save"]);
        let has_passed = passes(&script, SAVED).await.0;
        let is_smooth = script.shown().all(|(message, by)| message != "Could not save" && by != Some(By::FailingWrite));
        match script.shown().last() {
            Some(("Could not save", _)) => assert!(!has_passed, "{script:?}"),
            Some(("Saved", _)) if is_smooth => assert!(has_passed, "{script:?}"),
            _ if script.shown().all(|(message, _)| message != "Saved") => assert!(!has_passed, "{script:?}"),
            _ => {}
        }
    }
}

#[tokio::test(start_paused = true)]
async fn neither_a_word_that_sounds_like_work_nor_a_button_of_a_like_name_excuses_a_message() {
    for (page, sentences) in [
        (script("Booking confirmed", &[(By::Timer, 2000, "Sold out")]), "Verify \"Booking confirmed\" is visible."),
        (script("Saving failed", &[(By::Timer, 2000, "")]), "Verify \"Saving failed\" is not visible."),
        (
            script("Could not save", &[(By::Timer, 2000, "")]),
            "Verify the \"Save\" button is enabled. Verify \"Could not save\" is not visible.",
        ),
    ] {
        assert!(!passes(&page, sentences).await.0, "{sentences}");
    }
}
