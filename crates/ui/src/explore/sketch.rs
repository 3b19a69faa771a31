//! A screen without its markup, so that two versions of a page can be compared by what a person gets from them.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Screen, is_in_shared_part};
use crate::check::{require_working_page, wording};
use crate::view::{Join, Kind, Node, Rect, Sight, View, Widget};

const MOST_LINES: usize = 2000;

#[derive(Debug, Clone, Default)]
pub struct Sketch {
    pub url: String,
    pub title: String,
    pub heading: Option<String>,
    /// Its text and its controls, in the order of the document.
    pub lines: Vec<SketchLine>,
    /// The name of each link, and where it leads.
    pub links: Vec<(String, String)>,
    /// Nothing is drawn on it, or in its main part.
    pub is_blank: bool,
    pub has_main_part: bool,
    /// All that is drawn is in its header, navigation, sidebar or footer.
    pub is_only_frame: bool,
    /// A line such as `Loading…`.
    pub sign_of_work: Option<String>,
    pub asks_for_password: bool,
    pub says_not_found: bool,
    pub has_dialog: bool,
    /// No timer or animation is about to change it.
    pub is_calm: bool,
    /// A digest of what an input may change besides the lines: storage, the clipboard and the colour scheme.
    pub rest: u64,
    /// The messages that came after the last input, be they gone or not.
    pub flashes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SketchLine {
    pub text: String,
    pub is_control: bool,
    /// It is shown as code, in which any word may stand.
    pub is_code: bool,
    /// Its top and bottom in the window, in pixels.
    pub band: [f64; 2],
}

impl Screen {
    pub fn sketch(&self) -> Sketch {
        let view = &*self.0;
        let shown = || view.all().filter(|it| view.node(*it).sight >= Sight::Obscured);
        let unfitness = require_working_page(view, "").err().map(|it| it.summary().to_lowercase()).unwrap_or_default();
        let main = view.of_kind(view.all(), Kind::Main).next();
        let lines = lines(view);
        let is_content = |it: usize| view.node(it).sight >= Sight::Obscured && is_content(view.node(it));
        let heading = shown().find(|it| view.node(*it).kind == Kind::Heading).map(|it| view.name(it));
        Sketch {
            url: view.page.url.clone(),
            title: view.page.title.clone(),
            heading: heading.filter(|heading| !heading.is_empty()),
            sign_of_work: lines.iter().map(|it| &it.text).find(|it| wording::is_working(it)).cloned(),
            lines,
            links: view
                .all()
                .filter_map(|it| view.node(it).href.clone().map(|href| (view.describe(it), href)))
                .collect(),
            is_blank: view.all().is_empty() || !view.subtree(main.unwrap_or_default()).any(is_content),
            has_main_part: main.is_some(),
            is_only_frame: view.all().filter(|it| is_content(*it)).all(|it| is_in_shared_part(view, it)),
            asks_for_password: shown().any(|it| view.node(it).input_type.as_deref() == Some("password")),
            says_not_found: unfitness.contains("not found") || unfitness.contains("404"),
            has_dialog: shown().any(|it| view.node(it).kind == Kind::Dialog),
            is_calm: view.page.is_calm(),
            rest: rest(view),
            flashes: view.page.flashes.iter().filter(|it| it.follows_input).map(|it| it.text.clone()).collect(),
        }
    }
}

fn is_content(node: &Node) -> bool {
    let is_drawing = ["canvas", "svg", "video"].contains(&node.tag.as_str());
    matches!(node.kind, Kind::Text | Kind::Image | Kind::Frame) || node.kind.is_control() || is_drawing
}

fn lines(view: &View) -> Vec<SketchLine> {
    let mut lines: Vec<SketchLine> = Vec::new();
    // The first text of the line that is still being read, and the end of the last control whose name says it all.
    let (mut open, mut named_until) = (None, 0);
    for index in view.all().filter(|it| view.node(*it).sight >= Sight::Obscured) {
        let node = view.node(index);
        let line = |text, is_control| {
            let is_code = |it| ["code", "pre"].contains(&&*view.node(it).tag) || view.node(it).is(Widget::Editor);
            SketchLine { text, is_control, is_code: view.lineage(index).any(is_code), band: band(node.rect) }
        };
        if lines.len() == MOST_LINES {
            break;
        } else if node.kind.is_control() || node.is(Widget::Meter) || node.kind == Kind::Image && !node.names.is_empty()
        {
            let leads_to = node.href.as_ref().map(|href| format!(" to {href}")).unwrap_or_default();
            lines.push(line(view.describe_state(index) + &leads_to, true));
            let says_it_all = view.name(index) == view.text(index) && view.text(index).len() <= 200;
            (open, named_until) = (None, if says_it_all { view.subtree(index).end } else { named_until });
        } else if node.kind == Kind::Text && index >= named_until {
            match open.filter(|_| node.join < Join::Break).zip(lines.last_mut()) {
                Some((first, last)) => {
                    last.text = view.text_in(&(first..index + 1)).trim().to_owned();
                    last.band = [last.band[0].min(node.rect.y), last.band[1].max(node.rect.bottom())];
                }
                None => {
                    lines.push(line(view.text(index).trim().to_owned(), false));
                    open = Some(index);
                }
            }
        }
    }
    lines.retain(|line| !line.text.is_empty());
    lines
}

fn band(rect: Rect) -> [f64; 2] {
    [rect.y, rect.bottom()]
}

fn rest(view: &View) -> u64 {
    let (page, mut hasher) = (&view.page, DefaultHasher::new());
    (&page.local_storage, &page.session_storage, &page.cookies, &page.clipboard).hash(&mut hasher);
    // Aiming may scroll, so single points of the background say nothing.
    let known = page.lightness.iter().flatten();
    (2.0 * known.clone().sum::<f64>() > known.count() as f64).hash(&mut hasher);
    hasher.finish()
}
