//! Hears what a person does in the browser's window: on the page from `record.js`, and round it from events.

use std::sync::Arc;
use std::time::Duration;

use elenchos_contract::sentence::{DialogAnswer, PageAction, TabChoice};
use serde::Deserialize;
use serde_json::Value;

use super::devtools::commands::{SetInterceptDrags, SetInterceptFileChooser};
use super::devtools::{Event, without_lone_surrogates};
use super::state::State;
use super::tabs::Tabs;
use crate::explore::{Deed, Gesture};
use crate::surface::{ReadRequest, Surface};
use crate::view::{Handle, Node, Page, View};

/// How soon a new document or frame gets the recorder.
const PACE: Duration = Duration::from_millis(50);
/// Frames are found by reading the page, which is dearer.
const ROUNDS_BETWEEN_READS: u32 = 20;

#[derive(Deserialize)]
struct Message {
    deed: Deed,
    element: Option<Handle>,
    /// Missing if the screen is that of the message before.
    nodes: Option<Vec<Node>>,
}

#[derive(Default)]
pub struct Recorder {
    gestures: Vec<Gesture>,
    view: Option<Arc<View>>,
    is_done: bool,
    rounds: u32,
    /// The address of the tab's document.
    url: String,
    /// The page has asked for the next document, so no sentence has to.
    expects_document: bool,
    tab: String,
}

impl Recorder {
    fn add(&mut self, action: PageAction) {
        self.gestures.push(Gesture::of_browser(action));
    }

    fn hear_page(&mut self, text: &str) {
        let Ok(Message { deed, element, nodes }) = serde_json::from_str(&without_lone_surrogates(text)) else { return };
        let is_tree = |nodes: &Vec<Node>| nodes.iter().enumerate().all(|(at, it)| it.parent.is_none_or(|up| up < at));
        if let Some(nodes) = nodes.filter(is_tree) {
            self.view = Some(Arc::new(View::new(Page::default(), nodes)));
        }
        self.expects_document |= matches!(deed, Deed::Travel { .. });
        match (deed, &self.view) {
            (Deed::Done, _) => self.is_done = true,
            (deed, Some(view)) => self.gestures.push(Gesture::on_page(deed, element, Arc::clone(view))),
            (_, None) => {}
        }
    }
}

/// Must come before the state has taken in the event.
pub(super) fn hear(state: &mut State, event: &Event) {
    let has_field = state.dialog.as_ref().is_some_and(|dialog| dialog.default_answer.is_some());
    let Some(recorder) = &mut state.recorder else { return };
    match event {
        Event::ConsoleCalled { args, .. } if args.first().is_some_and(|it| it.value == "elenchos:did") => {
            recorder.hear_page(args.get(1).and_then(|it| it.value.as_str()).unwrap_or_default());
        }
        Event::DialogClosed { result, user_input } => recorder.add(PageAction::Dialog(match result {
            true if has_field => DialogAnswer::Text(user_input.clone()),
            true => DialogAnswer::Accept,
            false => DialogAnswer::Dismiss,
        })),
        Event::FrameRequestedNavigation { frame_id, disposition, .. } if *frame_id == recorder.tab => {
            recorder.expects_document |= disposition == "currentTab";
        }
        Event::NavigatedWithinDocument { frame_id, url } if *frame_id == recorder.tab => {
            (recorder.url, recorder.expects_document) = (url.clone(), false);
        }
        Event::FrameNavigated { frame } if frame.id == recorder.tab => {
            let (is_same, is_first) = (recorder.url.split('#').next() == Some(&frame.url), recorder.url.is_empty());
            if !std::mem::take(&mut recorder.expects_document) && !is_first && frame.url.starts_with("http") {
                recorder.add(if is_same { PageAction::Reload } else { PageAction::GoTo(frame.url.clone()) });
            }
            recorder.url.clone_from(&frame.url);
        }
        _ => {}
    }
}

impl Tabs {
    pub(super) async fn next_gestures(&self) -> Option<Vec<Gesture>> {
        let last_words = || {
            let gestures = std::mem::take(&mut self.watcher.state().recorder.as_mut()?.gestures);
            (!gestures.is_empty()).then_some(gestures)
        };
        let is_done = self.watcher.state().recorder.as_ref().is_some_and(|it| it.is_done);
        if is_done || self.connection.is_closed() || self.follow_tab().is_none() {
            return last_words();
        }
        if !self.has_dialog() {
            self.enter_new_document().await;
            let rounds = self.watcher.state().recorder.as_mut().map(|it| std::mem::replace(&mut it.rounds, 0))?;
            let read = if rounds == 0 { self.read_view(&ReadRequest::default()).await.ok() } else { None };
            if let Some(recorder) = &mut self.watcher.state().recorder {
                recorder.rounds = (rounds + 1) % ROUNDS_BETWEEN_READS;
                if let Some(view) = read.filter(|_| recorder.url.is_empty()) {
                    recorder.url = view.page.url;
                }
            }
            self.run_in_every_document("beginRecording", Value::Null).await;
        }
        tokio::time::sleep(PACE).await;
        Some(last_words().unwrap_or_default())
    }

    /// Goes where the person is taken: to a tab that opens, and back when it closes. `None` if all are closed.
    fn follow_tab(&self) -> Option<()> {
        let choice = if self.switch_tab(TabChoice::New).is_ok() { TabChoice::New } else { TabChoice::Previous };
        let tab = self.tab().ok()?;
        let mut state = self.watcher.state();
        let recorder = state.recorder.get_or_insert_default();
        if recorder.tab != tab.target {
            if !recorder.tab.is_empty() {
                recorder.add(PageAction::SwitchTab(choice));
            }
            (recorder.tab, recorder.url, recorder.rounds) = (tab.target, String::new(), 0);
            // These are the person's to operate now.
            self.connection.tell(&tab.session, SetInterceptDrags { enabled: false });
            self.connection.tell(&tab.session, SetInterceptFileChooser { enabled: false });
        }
        Some(())
    }
}
