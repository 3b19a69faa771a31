//! An alert, a confirmation, a prompt or the warning on leaving, as checks see it.

use elenchos_contract::sentence::{PageCheck, Role};

use crate::check::Subject;
use crate::view::{Handle, Join, Kind, Node, Page, Sight, View};

/// A screen that has nothing but the dialog.
pub fn view_of(message: &str) -> View {
    let node = |parent, kind| Node { parent, kind, sight: Sight::Visible, ..Node::default() };
    let line = |text: &str| Node { text: text.to_owned(), join: Join::Break, ..node(Some(2), Kind::Text) };
    let dialog = Node { handle: Handle(1), ..node(Some(0), Kind::Dialog) };
    let frame = [node(None, Kind::Generic), dialog, Node { handle: Handle(2), ..node(Some(1), Kind::Alert) }];
    View::new(Page::default(), frame.into_iter().chain(message.lines().map(line)).collect())
}

/// Whether the check is about "the dialog", so that the native one decides it either way.
pub fn is_subject_of(check: &PageCheck) -> bool {
    let target = Subject::of_check(check).and_then(|subject| subject.target());
    target.is_some_and(|it| it.role == Some(Role::Dialog) && it.name.is_none() && it.containing.is_none())
}
