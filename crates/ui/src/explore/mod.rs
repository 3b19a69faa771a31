//! A screen for an agent to explore: its tree, a search of it, and what an action changed, all with short refs.

mod moves;
mod naming;
mod recording;
mod search;
mod sketch;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use elenchos_contract::sentence::Target;
pub(crate) use moves::controls;
pub use moves::{Move, MoveKind};
pub(crate) use recording::Deed;
pub use recording::{Gesture, Recording};
pub use search::Match;
use serde::Serialize;
pub use sketch::{Sketch, SketchLine};

use crate::view::{Handle, Kind, Line, Series, Sight, View};
pub(crate) use naming::target_of;

/// In bytes. With JSON's escapes and the rest of a reply, a default view stays under 12 KB.
const DEFAULT_BUDGET: usize = 9_000;
const CHANGES_SHOWN: usize = 20;

/// What was on the screen at one moment.
#[derive(Debug, Clone)]
pub struct Screen(pub(crate) Arc<View>);

/// The refs that have been given out. One stands for the same element for as long as that exists, and never for another.
#[derive(Default)]
pub struct Refs(HashMap<Handle, usize>);

/// The controls that lie under something else.
#[derive(Default)]
pub struct Covered(pub(crate) HashSet<Handle>);

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tree {
    /// A window has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    pub title: String,
    pub tree: String,
    pub truncated_nodes: usize,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_lines: Option<usize>,
}

impl Refs {
    /// A piece of text has no handle of its own, and so no ref.
    fn of(&mut self, view: &View, index: usize) -> Option<String> {
        let node = Some(view.node(index)).filter(|node| node.kind != Kind::Text)?;
        let next = self.0.len() + 1;
        Some(format!("e{}", self.0.entry(node.handle).or_insert(next)))
    }

    fn handle(&self, reference: &str) -> Option<Handle> {
        let number: usize = reference.trim().trim_matches(['[', ']']).strip_prefix('e')?.parse().ok()?;
        self.0.iter().find(|(_, given)| **given == number).map(|(handle, _)| *handle)
    }

    fn label(&mut self, view: &View, line: &Line) -> String {
        match line.node.and_then(|index| self.of(view, index)) {
            Some(reference) => format!("{} [{reference}]", line.indented()),
            None => line.indented(),
        }
    }
}

impl Screen {
    /// With no cap on its nodes, long series are folded and the tree keeps to a size that is cheap to read.
    pub fn tree(&self, max_nodes: Option<usize>, covered: &Covered, refs: &mut Refs) -> Tree {
        let view = &*self.0;
        let whole = view.lines(Series::Whole);
        let all = whole.len();
        let (lines, mut room) = match max_nodes {
            Some(_) => (whole, usize::MAX),
            None => (view.lines(Series::Folded), DEFAULT_BUDGET),
        };
        let (mut texts, mut shown) = (Vec::new(), 0);
        for line in lines.iter().take(max_nodes.unwrap_or(usize::MAX)) {
            let mark = line.node.map_or("", |index| mark_of(view, index, covered));
            let text = refs.label(view, &Line { text: format!("{}{mark}", line.text), ..line.clone() });
            let Some(left) = room.checked_sub(text.len() + text.matches(['"', '\\']).count() / 2 + 1) else { break };
            room = left;
            shown += usize::from(line.node.is_some());
            texts.push(text);
        }
        let (url, title) = (view.page.url.clone(), view.page.title.clone());
        Tree { url, title, tree: texts.join("\n"), truncated_nodes: all - shown }
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        let shape = |screen: &Self| screen.0.lines(Series::Whole).into_iter().map(|line| (line.depth, line.text));
        self.0.page.url == other.0.page.url && shape(self).eq(shape(other))
    }

    pub fn changes_since(&self, before: &Self, refs: &mut Refs) -> Changes {
        self.changes(before, |view, line| refs.label(view, line))
    }

    /// The same for a person, a line each.
    pub fn change_lines(&self, before: &Self) -> Vec<String> {
        let Changes { url, added, removed, more_lines, .. } = self.changes(before, |_, line| line.indented());
        (url.map(|url| format!("→ {url}")).into_iter())
            .chain(added.iter().map(|line| format!("+ {line}")))
            .chain(removed.iter().map(|line| format!("- {line}")))
            .chain(more_lines.map(|more| format!("and {more} more")))
            .collect()
    }

    fn changes(&self, before: &Self, mut label: impl FnMut(&View, &Line) -> String) -> Changes {
        let (now, then) = (&*self.0, &*before.0);
        let (lines, earlier) = (now.lines(Series::Whole), then.lines(Series::Whole));
        let (added, removed) = (surplus((now, &lines), (then, &earlier)), surplus((then, &earlier), (now, &lines)));
        let flat = |line: &Line| Line { depth: 0, ..line.clone() };
        let more = added.len().saturating_sub(CHANGES_SHOWN) + removed.len().saturating_sub(CHANGES_SHOWN);
        Changes {
            url: Some(now.page.url.clone()).filter(|url| *url != then.page.url),
            title: Some(now.page.title.clone()).filter(|title| *title != then.page.title),
            added: added.iter().take(CHANGES_SHOWN).map(|line| label(now, &flat(line))).collect(),
            removed: removed.iter().take(CHANGES_SHOWN).map(|line| flat(line).indented()).collect(),
            more_lines: (more > 0).then_some(more),
        }
    }

    /// How a sentence names the element of a ref. `Err` says why none can.
    pub fn target_of(&self, reference: &str, refs: &Refs) -> Result<Target, &'static str> {
        target_of(&self.0, self.index_of(reference, refs)?).ok_or("no sentence can tell its element from the others")
    }

    pub(crate) fn index_of(&self, reference: &str, refs: &Refs) -> Result<usize, &'static str> {
        let (view, handle) = (&*self.0, refs.handle(reference).ok_or("no view has given that ref")?);
        let index = view.all().find(|it| view.node(*it).handle == handle && view.node(*it).kind != Kind::Text);
        index.ok_or("its element is no longer on the screen")
    }
}

impl View {
    pub(crate) fn is_drawn_in_window(&self, index: usize) -> bool {
        let node = self.node(index);
        node.sight >= Sight::Obscured && self.page.window.is_none_or(|window| window.overlap(node.rect).is_some())
    }
}

/// Whether it is in a part that most pages of a site have.
fn is_in_shared_part(view: &View, index: usize) -> bool {
    view.closest(index, |kind| matches!(kind, Kind::Header | Kind::Navigation | Kind::Footer | Kind::Sidebar)).is_some()
}

fn mark_of(view: &View, index: usize, covered: &Covered) -> &'static str {
    match view.node(index) {
        node if !node.kind.is_control() || node.sight < Sight::Obscured => "",
        node if covered.0.contains(&node.handle) => " (covered)",
        _ if !view.is_drawn_in_window(index) => " (off screen)",
        _ => "",
    }
}

/// The lines of one view that the other lacks. Of several that read alike, those whose element is new come first.
fn surplus<'a>((view, lines): (&View, &'a [Line]), (other, others): (&View, &[Line])) -> Vec<&'a Line> {
    let handle = |view: &View, line: &Line| line.node.map(|index| view.node(index).handle);
    let kept: HashSet<_> = others.iter().map(|line| (handle(other, line), &line.text)).collect();
    let mut excess: HashMap<&str, isize> = HashMap::new();
    for (line, count) in lines.iter().map(|line| (line, 1)).chain(others.iter().map(|line| (line, -1))) {
        *excess.entry(&line.text).or_default() += count;
    }
    let (old, new): (Vec<_>, Vec<_>) = lines.iter().partition(|line| kept.contains(&(handle(view, line), &line.text)));
    let is_extra = |line: &&Line| {
        excess.get_mut(line.text.as_str()).is_some_and(|count| {
            *count -= 1;
            *count >= 0
        })
    };
    new.into_iter().chain(old).filter(is_extra).collect()
}
