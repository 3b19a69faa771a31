//! Reads the current tab and its frames into one view.

use std::collections::BTreeMap;

use elenchos_contract::matching::Notation;
use elenchos_evidence::{Happening, Outcome};
use serde::Deserialize;
use serde_json::json;

use super::devtools::BROWSER;
use super::devtools::commands::{DescribeNode, GetCookies};
use super::state::Tab;
use super::tabs::{Tabs, Trouble};
use crate::surface::ReadRequest;
use crate::view::{Chore, Flash, Handle, Kind, Node, Page, Rect, Sight, View};

const WHITE: [f64; 4] = [255.0, 255.0, 255.0, 1.0];
pub(super) const DEEPEST_FRAME: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Page(Box<Reported>),
    Loading(()),
    BadSelector(String),
}

/// One document, as `watch.js` reports it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Reported {
    url: String,
    title: String,
    http_status: u16,
    error_overlay: Option<String>,
    nodes: Vec<Node>,
    lightness: Vec<Option<f64>>,
    language: String,
    window: Option<Rect>,
    chores: Vec<Chore>,
    flashes: Vec<Flash>,
    focus_takes_text: bool,
    possible_hosts: Vec<Handle>,
    local_storage: Option<Vec<(String, String)>>,
    session_storage: Option<Vec<(String, String)>>,
}

pub(super) struct Frame {
    pub id: String,
    pub session: String,
    pub owner: Option<Handle>,
    backdrop: Option<[f64; 4]>,
    pub depth: usize,
}

impl Frame {
    pub fn top(tab: Tab) -> Self {
        Self { id: tab.target, session: tab.session, owner: None, backdrop: Some(WHITE), depth: 0 }
    }
}

impl Tabs {
    pub(super) async fn read_view(&self, request: &ReadRequest) -> Result<View, Trouble> {
        let tab = self.tab()?;
        // A socket may answer between the reading and the question whether it has.
        let talk = self.watcher.state().network.chores(&tab.target);
        let reported = self.read_frame(Frame::top(tab.clone()), request).await?;
        let later_talk = self.watcher.state().network.chores(&tab.target);
        let error = match reported.http_status {
            status @ 400.. => Some(format!("status {status}")),
            _ => reported.url.starts_with("chrome-error:").then(|| "it could not be loaded".to_owned()),
        };
        let clipboard = Some(self.watcher.state().clipboard.clone()).filter(|_| request.stores);
        let page = Page {
            cookies: if request.stores { Some(self.cookies(&reported.url).await?) } else { None },
            url: reported.url,
            title: reported.title,
            error,
            lightness: reported.lightness,
            local_storage: reported.local_storage.map(BTreeMap::from_iter),
            session_storage: reported.session_storage.map(BTreeMap::from_iter),
            notation: Notation::of_language(&reported.language),
            window: reported.window,
            chores: [reported.chores, talk, later_talk].concat(),
            flashes: reported.flashes,
            clipboard,
            download: request.download.then(|| self.last_download()).flatten(),
            focus_takes_text: reported.focus_takes_text,
            popups: Vec::new(),
            awaits_release: self.watcher.state().network.holds_a_request(),
        };
        Ok(View::new(page, reported.nodes))
    }

    /// A document with the nodes of its visible frames set in under their frame elements.
    async fn read_frame(&self, frame: Frame, request: &ReadRequest) -> Result<Reported, Trouble> {
        let is_top = frame.owner.is_none();
        let refresh = self.watcher.state().network.refresh_of(&frame.id);
        let values = json!([{
            "isThorough": request.is_thorough,
            "refresh": refresh,
            "selectors": request.selectors,
            "attributes": request.attributes,
            "storage": request.stores && is_top,
            "backdrop": frame.backdrop,
            "sought": request.sought,
            "interests": request.interests,
            "patienceMs": if is_top { request.patience.as_secs_f64() * 1000.0 } else { 0.0 },
        }]);
        let (document, answer) = self.run_in_frame(&frame.id, &frame.session, frame.owner, "read", values).await?;
        let mut reported = match answer {
            Answer::Page(reported) => *reported,
            Answer::Loading(()) => return Err(Trouble::Changed("it is loading".to_owned())),
            Answer::BadSelector(selector) => {
                return Err(Trouble::Stop(Outcome::undecided(format!("\"{selector}\" is not a CSS selector"))));
            }
        };
        if self.adopt_roots(&document, &reported.possible_hosts).await? {
            return Err(Trouble::Changed("it has more to read".to_owned()));
        }
        self.inscribe_pictures(&frame, &mut reported.nodes).await;
        let of_flashes = reported.flashes.iter_mut().flat_map(|flash| flash.within.iter_mut().chain([&mut flash.id]));
        for handle in of_flashes.chain(reported.chores.iter_mut().map(|chore| &mut chore.id)) {
            *handle = document.handle(*handle);
        }
        if let Some(overlay) = reported.error_overlay.take().map(|text| Happening::ErrorOverlay { text }) {
            let mut state = self.watcher.state();
            if !state.happenings.contains(&overlay) {
                state.note(overlay);
            }
        }
        let mut places = Vec::with_capacity(reported.nodes.len());
        for mut node in std::mem::take(&mut reported.nodes) {
            let index = reported.nodes.len();
            node.parent = node.parent.and_then(|parent| places.get(parent).copied());
            for handle in node.labels.iter_mut().chain(&mut node.controls).chain([&mut node.handle]) {
                *handle = document.handle(*handle);
            }
            let is_shown_frame = node.kind == Kind::Frame && node.sight >= Sight::Obscured;
            let mut inner =
                if is_shown_frame { self.frame_in(node.handle, node.backdrop, frame.depth + 1).await? } else { None };
            node.unread = inner.take_if(|inner| inner.depth > DEEPEST_FRAME).is_some();
            let (origin, sight) = (node.rect, node.sight);
            places.push(index);
            reported.nodes.push(node);
            let Some(inner) = inner else { continue };
            let inner = Box::pin(self.read_frame(inner, request)).await?;
            reported.chores.extend(inner.chores);
            reported.flashes.extend(inner.flashes);
            reported.nodes.extend(inner.nodes.into_iter().map(|mut node| {
                node.parent = Some(node.parent.map_or(index, |parent| index + 1 + parent));
                (node.rect.x, node.rect.y) = (node.rect.x + origin.x, node.rect.y + origin.y);
                node.sight = node.sight.min(sight);
                node
            }));
        }
        Ok(reported)
    }

    pub(super) async fn frame_in(
        &self,
        element: Handle,
        backdrop: Option<[f64; 4]>,
        depth: usize,
    ) -> Result<Option<Frame>, Trouble> {
        let (session, object) = self.remote_object(element).await?;
        let described = self.call(&session, DescribeNode { object_id: object }).await?;
        Ok(described.node.frame_id.map(|id| Frame {
            session: self.watcher.state().session_of(&id).map_or(session, str::to_owned),
            id,
            owner: Some(element),
            backdrop,
            depth,
        }))
    }

    /// Every cookie of the context, those of the page's own host winning over others of the same name.
    async fn cookies(&self, url: &str) -> Result<BTreeMap<String, String>, Trouble> {
        let mut cookies = self.call(BROWSER, GetCookies { browser_context_id: self.context.clone() }).await?.cookies;
        cookies.sort_by_key(|cookie| url.contains(cookie.domain.trim_start_matches('.')));
        Ok(cookies.into_iter().map(|cookie| (cookie.name, cookie.value)).collect())
    }
}
