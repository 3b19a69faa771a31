//! Where a picture of a program's windows shows secrets. A toolkit tells where a widget is, so all of it is covered.

use elenchos_evidence::Redactor;

use super::backend::PicturedWindow;
use crate::cover::secrets_in;
use crate::view::{Node, Rect, Sight};

/// The areas that show secrets, in pixels of the picture. `nodes` are those of [`Windows`](super::backend::Windows).
pub fn secret_areas(nodes: &[Node], pictured: &[PicturedWindow], redactor: &Redactor) -> Vec<Rect> {
    let holders = holders_of_secrets(nodes, redactor);
    if holders.is_empty() {
        return Vec::new();
    }
    let lineage = |index: usize| std::iter::successors(Some(index), |it| nodes[*it].parent).filter(|it| *it > 0);
    let mut areas = Vec::new();
    for pane in pictured {
        // Toolkits differ in where they count from, and in whether the frame is part of their window.
        let place_of = |window: &Node| {
            let is_as_large = |it: &Rect| (it.width, it.height) == (window.rect.width, window.rect.height);
            [pane.content, pane.frame].into_iter().find(is_as_large)
        };
        // Such as a menu, or a window that is scaled: there is no telling what lies where in it.
        if !nodes.iter().any(|node| node.parent == Some(0) && place_of(node).is_some()) {
            areas.push(pane.frame);
        }
        for holder in holders.iter().filter(|it| nodes[**it].sight != Sight::Offered) {
            let Some(window) = lineage(*holder).last().map(|it| &nodes[it]) else { continue };
            let Some(place) = place_of(window) else { continue };
            let rect = lineage(*holder).map(|it| nodes[it].rect).find(|it| it.width > 0.0 && it.height > 0.0);
            areas.extend(match rect.filter(|rect| *rect != window.rect) {
                Some(rect) => {
                    let (x, y) = (rect.x - window.rect.x + place.x, rect.y - window.rect.y + place.y);
                    Rect { x, y, ..rect }.overlap(pane.frame)
                }
                // The window's own name is its title, which the frame shows.
                None => Some(pane.frame),
            });
        }
    }
    areas
}

/// The indexes of the nodes that show a secret, or a part of one.
fn holders_of_secrets(nodes: &[Node], redactor: &Redactor) -> Vec<usize> {
    // Each by itself, so that a label's name does not come between the halves of a secret.
    let parts: [fn(&Node) -> String; 2] = [
        |node| [&node.text].into_iter().chain(&node.value).chain(&node.placeholder).cloned().collect(),
        |node| node.names.join("\n"),
    ];
    let mut holders = Vec::new();
    for part in parts {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.sight != Sight::Hidden) {
            let start = text.len();
            text += &part(node);
            pieces.extend((text.len() > start).then_some((index, start..text.len())));
            text.push('\n');
        }
        for secret in secrets_in(&text, redactor) {
            let rest = &pieces[pieces.partition_point(|(_, piece)| piece.end <= secret.start)..];
            holders.extend(rest.iter().take_while(|(_, piece)| piece.start < secret.end).map(|(index, _)| *index));
        }
    }
    holders
}
