//! What was on the screen at one moment. Everything that is decided about an interface is a pure function of this.

mod inspect;
mod node;
mod outline;
mod page;
mod prose;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use elenchos_contract::matching::{Claim, fold, fold_case, is_currency, occurrences};
pub use inspect::{Line, Series};
pub use node::{Deadness, Handle, Join, Kind, Node, Rect, Sight, Widget, words_of};
pub use page::{Chore, ChoreKind, Flash, Page};
use prose::Prose;

#[derive(Debug)]
pub struct View {
    pub page: Page,
    nodes: Vec<Node>,
    /// For each node, the index after its last descendant.
    ends: Vec<usize>,
    source: Prose,
    /// Only where styling changes some text.
    shown: Option<Prose>,
    caseless: OnceLock<Prose>,
}

/// One place where a text stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Occurrence {
    /// The text nodes that it runs over. Never empty.
    pub nodes: Vec<usize>,
    /// How far into its line it starts, in bytes.
    pub column: usize,
    /// Nothing else is on its line.
    pub is_whole_line: bool,
}

impl View {
    pub fn new(page: Page, reported: Vec<Node>) -> Self {
        let mut nodes = without_hidden(with_sight_spread(reported));
        point_raised_cents(&mut nodes);
        let mut ends: Vec<usize> = (1..=nodes.len()).collect();
        for index in (0..nodes.len()).rev() {
            if let Some(parent) = nodes[index].parent {
                ends[parent] = ends[parent].max(ends[index]);
            }
        }
        for name in nodes.iter_mut().flat_map(|node| node.names.iter_mut().chain(&mut node.placeholder)) {
            *name = fold(name);
        }
        let source = Prose::new(&nodes, |node| node.text.clone());
        let is_styled = nodes.iter().any(|node| node.kind == Kind::Text && node.shown.is_some());
        let shown = is_styled.then(|| Prose::new(&nodes, |node| node.shown.as_ref().unwrap_or(&node.text).clone()));
        Self { page, nodes, ends, source, shown, caseless: OnceLock::new() }
    }

    /// The same view, in which no node is better seen than `most` says.
    pub fn dimmed(&self, most: impl Fn(usize, &Node) -> Sight) -> Self {
        let dim = |(index, node): (usize, &Node)| Node { sight: node.sight.min(most(index, node)), ..node.clone() };
        Self::new(self.page.clone(), self.nodes.iter().enumerate().map(dim).collect())
    }

    /// The part of a node that lies within `frame` and is not scrolled out of what holds it.
    pub fn shown_part(&self, index: usize, frame: Rect) -> Option<Rect> {
        let holders = self.lineage(index).skip(1).map(|it| &self.nodes[it]);
        let clips = holders.filter(|it| it.scrolls || it.kind == Kind::Frame).map(|it| it.rect);
        clips.chain([frame]).try_fold(self.nodes[index].rect, Rect::overlap)
    }

    /// Whether the innermost element round both is read from right to left.
    pub fn is_right_to_left(&self, a: usize, b: usize) -> bool {
        let mut holders = self.lineage(a).filter(|it| self.nodes[*it].kind != Kind::Text);
        holders.find(|it| self.subtree(*it).contains(&b)).is_some_and(|it| self.nodes[it].rtl)
    }

    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    /// A node and its descendants.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.ends[index]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let end = self.ends[index];
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |child| within(self.ends[*child]))
    }

    /// The node itself, then its parent, and so on.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.nodes[*index].parent)
    }

    /// The nearest of the node and its ancestors whose kind passes.
    pub fn closest(&self, index: usize, passes: impl Fn(Kind) -> bool) -> Option<usize> {
        self.lineage(index).find(|index| passes(self.nodes[*index].kind))
    }

    /// The siblings after a node.
    pub fn following(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.nodes[index].parent.map_or(0, |parent| self.ends[parent]);
        let within = move |sibling: usize| (sibling < end).then_some(sibling);
        std::iter::successors(within(self.ends[index]), move |sibling| within(self.ends[*sibling]))
    }

    pub fn of_kind(&self, nodes: Range<usize>, kind: Kind) -> impl DoubleEndedIterator<Item = usize> {
        nodes.filter(move |index| self.nodes[*index].kind == kind)
    }

    /// Why a person may see more among these nodes than the view holds, if they may.
    pub fn blind_spot(&self, nodes: Range<usize>) -> Option<&'static str> {
        self.nodes[nodes].iter().any(|node| node.unread).then_some("a frame is nested too deeply to be read")
    }

    pub fn by_handle(&self, handle: Handle) -> Option<&Node> {
        self.index_of(handle).map(|index| &self.nodes[index])
    }

    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        self.nodes.iter().position(|node| node.handle == handle && node.kind != Kind::Text)
    }

    /// The folded text of these nodes, as in the source, with a line feed at each break.
    pub fn text_in(&self, nodes: &Range<usize>) -> &str {
        &self.source.text[self.source.span(nodes)]
    }

    pub fn text(&self, index: usize) -> &str {
        self.text_in(&self.subtree(index))
    }

    /// The text as in the source, and as styling shows it.
    pub fn spellings(&self, nodes: &Range<usize>) -> impl Iterator<Item = &str> {
        std::iter::once(&self.source).chain(&self.shown).map(|prose| &prose.text[prose.span(nodes)])
    }

    /// Where `needle` stands among these nodes. For a claim of absence, in any case and across breaks too.
    pub fn search(&self, needle: &str, nodes: &Range<usize>, claim: Claim) -> Vec<Occurrence> {
        let (needle, layers) = match claim {
            Claim::Present => (fold(needle), [Some(&self.source), self.shown.as_ref()]),
            Claim::Absent => {
                let caseless = self.caseless.get_or_init(|| Prose::new(&self.nodes, |node| fold_case(&node.text)));
                (fold_case(&fold(needle)), [Some(caseless), None])
            }
        };
        let mut found = Vec::new();
        for prose in layers.into_iter().flatten() {
            let span = prose.span(nodes);
            // Whole lines are searched, so that the edge of a scope cannot make a boundary inside a word.
            let start = prose.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let end = prose.text[span.end..].find('\n').map_or(prose.text.len(), |at| span.end + at);
            let lines = &prose.text[start..end];
            let text = if claim == Claim::Absent { &lines.replace('\n', " ") } else { lines };
            for place in occurrences(text, &needle, claim) {
                let column = lines[..place.start].rfind('\n').map_or(place.start, |at| place.start - at - 1);
                let is_whole_line = column == 0 && lines[place.end..].chars().next().is_none_or(|next| next == '\n');
                let place = start + place.start..start + place.end;
                if span.start <= place.start && place.end <= span.end {
                    found.push(Occurrence { nodes: prose.nodes_at(&place).collect(), column, is_whole_line });
                }
            }
        }
        found.sort_by_key(|occurrence| (occurrence.nodes.first().copied(), occurrence.column));
        found.dedup();
        found
    }

    /// Whether a person can see the element now. One whose text is all obscured they cannot.
    pub fn is_in_sight(&self, index: usize) -> bool {
        let mut texts = self.of_kind(self.subtree(index), Kind::Text).peekable();
        self.nodes[index].sight == Sight::Visible
            && (texts.peek().is_none() || texts.any(|text| self.nodes[text].sight == Sight::Visible))
    }
}

/// Whatever holds something visible is visible, and so is a hidden control whose label stands in for it.
fn with_sight_spread(mut nodes: Vec<Node>) -> Vec<Node> {
    for index in (0..nodes.len()).rev() {
        nodes[index].parent = nodes[index].parent.filter(|parent| *parent < index);
        if let Some(parent) = nodes[index].parent.filter(|_| nodes[index].sight >= Sight::Obscured) {
            nodes[parent].sight = nodes[parent].sight.max(nodes[index].sight);
        }
    }
    let labels = nodes.iter().filter(|node| node.kind == Kind::Label && node.sight >= Sight::Obscured);
    let labels: HashMap<Handle, (Sight, Rect)> =
        labels.map(|label| (label.handle, (label.sight, label.rect))).collect();
    for node in &mut nodes {
        if matches!(node.kind, Kind::Checkbox | Kind::Radio | Kind::FileField)
            && node.sight < Sight::Visible
            && let Some(label) = node.labels.iter().find_map(|label| labels.get(label))
        {
            (node.sight, node.rect) = *label;
        }
    }
    nodes
}

/// Writes the point that a price leaves out when it sets its cents small and high.
fn point_raised_cents(nodes: &mut [Node]) {
    let texts: Vec<usize> = (0..nodes.len()).filter(|it| nodes[*it].kind == Kind::Text).collect();
    for (at, pair) in texts.windows(2).enumerate() {
        let (whole, cents) = (&nodes[pair[0]], &nodes[pair[1]]);
        let digits = cents.text.trim_end_matches(|it: char| it.is_whitespace() || is_currency(it)).trim_start();
        let is_raised = cents.join < Join::Break
            && (whole.rect.y - cents.rect.height..whole.rect.bottom()).contains(&cents.rect.y)
            && cents.rect.bottom() < whole.rect.bottom() - 0.15 * whole.rect.height;
        if is_raised
            && digits.len() == 2
            && digits.bytes().all(|it| it.is_ascii_digit())
            && whole.text.trim_end().ends_with(|it: char| it.is_ascii_digit())
            && texts[at.saturating_sub(1)..].iter().take(4).any(|it| nodes[*it].text.contains(is_currency))
        {
            let text = format!(".{}", cents.text.trim_start());
            nodes[pair[0]].text = whole.text.trim_end().to_owned();
            (nodes[pair[1]].text, nodes[pair[1]].join) = (text, Join::Glued);
        }
    }
}

fn without_hidden(nodes: Vec<Node>) -> Vec<Node> {
    let mut kept: Vec<Node> = Vec::with_capacity(nodes.len());
    // For each reported node, the kept node that its children belong to.
    let mut stand_ins: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    let mut owed = Join::Glued;
    for mut node in nodes {
        node.parent = node.parent.and_then(|parent| stand_ins[parent]);
        let has_no_dropdown =
            node.sight == Sight::Offered && node.parent.is_none_or(|it| kept[it].kind != Kind::Dropdown);
        if node.sight == Sight::Hidden || has_no_dropdown {
            if node.kind == Kind::Text {
                owed = owed.max(node.join).max(Join::Space);
            }
            stand_ins.push(node.parent);
            continue;
        }
        if node.kind == Kind::Text {
            node.join = node.join.max(std::mem::take(&mut owed));
        }
        stand_ins.push(Some(kept.len()));
        kept.push(node);
    }
    kept
}
