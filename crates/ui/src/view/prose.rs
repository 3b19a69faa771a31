//! All the text of a view as one string, in which a line feed stands for a break that no phrase crosses.

use std::ops::Range;

use elenchos_base::text::single_spaced;
use elenchos_contract::matching::{fold_characters, is_word_character};

use super::{Join, Kind, Node};

#[derive(Debug, Default)]
pub(super) struct Prose {
    pub text: String,
    /// Each text node with its place in the string, in order.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Prose {
    pub fn new(nodes: &[Node], spell: impl Fn(&Node) -> String) -> Self {
        let mut prose = Self::default();
        let mut owed = Join::Glued;
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.kind == Kind::Text) {
            let folded = fold_characters(&spell(node));
            let space_if = |is_there: bool| if is_there { Join::Space } else { Join::Glued };
            owed = owed.max(node.join).max(space_if(folded.starts_with(' ')));
            let words = single_spaced(&folded);
            if words.is_empty() {
                continue;
            }
            let parts_words = prose.text.ends_with(is_word_character) && words.starts_with(is_word_character);
            match owed {
                _ if prose.text.is_empty() => {}
                Join::Break => prose.text.push('\n'),
                Join::Space => prose.text.push(' '),
                Join::Edge if parts_words => prose.text.push(' '),
                Join::Edge | Join::Glued => {}
            }
            let start = prose.text.len();
            prose.text.push_str(&words);
            prose.pieces.push((index, start..prose.text.len()));
            owed = space_if(folded.ends_with(' '));
        }
        prose
    }

    /// Where the text of these nodes is.
    pub fn span(&self, nodes: &Range<usize>) -> Range<usize> {
        let [first, end] = [nodes.start, nodes.end].map(|bound| self.pieces.partition_point(|(node, _)| *node < bound));
        if first < end { self.pieces[first].1.start..self.pieces[end - 1].1.end } else { 0..0 }
    }

    /// The text nodes that a stretch of the string comes from.
    pub fn nodes_at(&self, span: &Range<usize>) -> impl Iterator<Item = usize> {
        let first = self.pieces.partition_point(|(_, place)| place.end <= span.start);
        self.pieces[first..].iter().take_while(|(_, place)| place.start < span.end).map(|(node, _)| *node)
    }
}
