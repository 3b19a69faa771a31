//! From the elements of a program's windows to the nodes of a view.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::element::{Control, Element, Toggle, Tree};
use super::names::{shown_name, with_line_feeds};
use crate::view::{Handle, Join, Kind, Node, Sight};

const DIALOG_CLASS: &str = "#32770";

pub struct Mapped {
    pub nodes: Vec<Node>,
    /// For each handle, the index of its window and of its element there.
    pub sources: HashMap<Handle, (usize, usize)>,
}

/// What an element hands down to those in it.
#[derive(Clone, Copy, Default)]
struct Context {
    node: usize,
    /// The node of the dropdown around it.
    dropdown: Option<usize>,
    is_closed: bool,
    is_scrollable: bool,
    /// Out of the viewport, and within the reach of scrolling.
    is_scrolled_away: bool,
}

/// The windows come topmost first.
pub fn map(trees: &[Tree]) -> Mapped {
    let mut mapped = Mapped { nodes: vec![Node { sight: Sight::Visible, ..Node::default() }], sources: HashMap::new() };
    // A popup's elements may also stand under the control that opened it.
    let mut in_higher_windows = HashSet::new();
    for (window, tree) in trees.iter().enumerate() {
        let mut contexts: Vec<Option<Context>> = Vec::with_capacity(tree.elements.len());
        let inner_names = inner_names(tree);
        for (index, element) in tree.elements.iter().enumerate() {
            let above = element.parent.map_or(Some(Context::default()), |it| contexts.get(it).copied().flatten());
            let is_repeated = !element.runtime_id.is_empty() && in_higher_windows.contains(&identity(element));
            let above = above.filter(|_| !is_repeated && !is_left_out(element));
            contexts.push(above.map(|above| mapped.add(tree, (window, index), above, &inner_names[index])));
        }
        in_higher_windows.extend(tree.elements.iter().map(identity));
    }
    mapped
}

fn identity(element: &Element) -> (&[i32], Control, &str) {
    (&element.runtime_id, element.control, &element.name)
}

/// The frame's `Close` would compete with the program's own. An owned window is read by itself, if it is the program's.
fn is_left_out(element: &Element) -> bool {
    let is_owned_window =
        element.parent.is_some() && element.is_top_level && matches!(element.control, Control::Window | Control::Menu);
    is_owned_window || matches!(element.control, Control::TitleBar | Control::Trim)
}

/// For each element, the names of the texts and cells in it, joined.
fn inner_names(tree: &Tree) -> Vec<String> {
    let mut inner = vec![String::new(); tree.elements.len()];
    for (index, element) in tree.elements.iter().enumerate() {
        if matches!(element.control, Control::Text | Control::DataItem | Control::Hyperlink) && !element.is_offscreen {
            let parent_of = |child: &usize| tree.elements[*child].parent.filter(|parent| parent < child);
            // Toolkits wrap a caption in a few panels at most.
            for above in std::iter::successors(parent_of(&index), parent_of).take(3) {
                inner[above].push_str(&element.name);
            }
        }
    }
    inner
}

impl Mapped {
    fn add(&mut self, tree: &Tree, source: (usize, usize), above: Context, inner_name: &str) -> Context {
        let element = &tree.elements[source.1];
        let kind = kind_of(element, tree, self.nodes[above.node].kind, above.dropdown.is_some());
        let is_item = matches!(element.control, Control::ListItem | Control::TreeItem | Control::DataItem);
        let is_scrolled_away = element.is_offscreen
            && (above.is_scrolled_away || (above.is_scrollable && (is_item || element.rect.width > 0.0)));
        let sight = match above.dropdown {
            Some(_) if kind == Kind::Option && (above.is_closed || element.is_offscreen) => Sight::Offered,
            // Its list, arrow and edit box are parts of the dropdown, not controls beside it.
            Some(_) if kind != Kind::Option => Sight::Hidden,
            _ if above.is_closed => Sight::Hidden,
            _ if tree.is_minimized => Sight::Obscured,
            _ if element.is_offscreen && !is_scrolled_away => Sight::Hidden,
            _ => Sight::Visible,
        };
        if let Some(dropdown) = above.dropdown.map(|index| &mut self.nodes[index]) {
            take_from_part(dropdown, element, kind);
        }

        let (index, handle) = (self.nodes.len(), self.handle_for(element, self.nodes[above.node].handle));
        self.sources.insert(handle, source);
        self.nodes.push(Node { parent: Some(above.node), handle, sight, ..described(element, kind) });
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let caption = caption(element, kind).filter(|text| !squeezed(inner_name).contains(&squeezed(text)));
        for line in caption.iter().flat_map(|text| text.lines()) {
            self.nodes.push(Node {
                parent: Some(index),
                handle,
                kind: Kind::Text,
                sight: if sight == Sight::Offered { Sight::Hidden } else { sight },
                rect: element.rect,
                text: line.to_owned(),
                join: Join::Break,
                ..Node::default()
            });
        }
        let folds = matches!(element.control, Control::MenuItem | Control::ComboBox | Control::TreeItem);
        Context {
            node: index,
            dropdown: above.dropdown.or((kind == Kind::Dropdown).then_some(index)),
            is_closed: above.is_closed || (folds && element.is_expanded == Some(false)),
            is_scrollable: above.is_scrollable || (element.scrolls && sight == Sight::Visible),
            is_scrolled_away,
        }
    }

    /// The same in every read. Without a runtime id it rests on the element's parent, type, name and turn.
    fn handle_for(&self, element: &Element, parent: Handle) -> Handle {
        let mut hasher = DefaultHasher::new();
        match element.runtime_id.is_empty() {
            true => (parent, identity(element)).hash(&mut hasher),
            false => element.runtime_id.hash(&mut hasher),
        }
        while self.sources.contains_key(&Handle(hasher.finish())) {
            hasher.write_u8(1);
        }
        Handle(hasher.finish())
    }
}

fn kind_of(element: &Element, tree: &Tree, parent: Kind, is_in_dropdown: bool) -> Kind {
    match element.control {
        _ if element.is_text_field() => Kind::TextField,
        _ if element.heading_level.is_some() => Kind::Heading,
        _ if element.is_dialog || (element.parent.is_none() && element.class == DIALOG_CLASS) => Kind::Dialog,
        Control::Window if tree.has_owner || element.parent.is_some() => Kind::Dialog,
        Control::Button => Kind::Button,
        Control::CheckBox => Kind::Checkbox,
        Control::RadioButton => Kind::Radio,
        Control::ComboBox => Kind::Dropdown,
        Control::Hyperlink => Kind::Link,
        Control::Image => Kind::Image,
        Control::ListItem if is_in_dropdown => Kind::Option,
        Control::ListItem | Control::DataItem if parent == Kind::Table => Kind::Row,
        Control::DataItem | Control::Text if parent == Kind::Row => Kind::Cell,
        Control::ListItem | Control::TreeItem | Control::DataItem => Kind::Item,
        Control::List | Control::Tree => Kind::List,
        Control::Menu => Kind::Menu,
        Control::MenuItem => Kind::MenuItem,
        Control::TabItem => Kind::Tab,
        Control::Table => Kind::Table,
        Control::Header | Control::Other if parent == Kind::Table => Kind::Row,
        Control::HeaderItem => Kind::ColumnHeader,
        Control::StatusBar => Kind::Footer,
        Control::Group if !element.name.is_empty() => Kind::Section,
        _ => Kind::Generic,
    }
}

fn described(element: &Element, kind: Kind) -> Node {
    let some = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let is_plain_text = element.control == Control::Text;
    let names = [shown_name(element), element.label.trim().to_owned()];
    let mut names: Vec<String> = names.into_iter().filter(|name| !name.is_empty() && !is_plain_text).collect();
    names.dedup();
    if names.is_empty() && kind.is_control() {
        names.extend(some(&element.help));
    }
    let is_on = element.toggle.filter(|it| *it != Toggle::Mixed).map(|it| it == Toggle::On);
    let has_value = matches!(kind, Kind::TextField | Kind::Dropdown) || element.control == Control::Gauge;
    Node {
        kind,
        rect: element.rect,
        names,
        placeholder: some(&element.help).filter(|_| kind == Kind::TextField),
        test_id: some(&element.automation_id).filter(|id| id.contains(char::is_alphabetic)),
        // The driver tells kinds of field apart by the tags that they would have on a page.
        tag: match kind {
            Kind::TextField => "input",
            Kind::Dropdown => "select",
            Kind::Option => "option",
            _ => "",
        }
        .to_owned(),
        input_type: element.is_password.then(|| "password".to_owned()),
        level: element.heading_level,
        furniture: element.control == Control::Header,
        value: element.value.as_deref().filter(|_| has_value && !element.is_password).map(with_line_feeds),
        disabled: element.is_disabled,
        read_only: kind == Kind::TextField && element.is_read_only == Some(true),
        focused: element.is_focused,
        checked: if kind == Kind::Radio { element.is_selected.or(is_on) } else { is_on },
        mixed: element.toggle == Some(Toggle::Mixed),
        selected: element.is_selected.filter(|_| kind != Kind::Radio),
        expanded: element.is_expanded,
        ..Node::default()
    }
}

/// A dropdown can be typed into if it has an edit box, and shows its selected option if it has no value.
fn take_from_part(dropdown: &mut Node, part: &Element, kind: Kind) {
    if kind == Kind::TextField && part.is_read_only != Some(true) {
        dropdown.tag = "input".to_owned();
        dropdown.focused |= part.is_focused;
    }
    if kind == Kind::Option && part.is_selected == Some(true) {
        dropdown.value.get_or_insert_with(|| shown_name(part));
    }
}

/// The text that the element draws. The name of a field, pane or image is not drawn, and what was typed is no caption.
fn caption(element: &Element, kind: Kind) -> Option<String> {
    use Control::*;
    let text = match element.control {
        _ if element.is_password => return None,
        _ if kind == Kind::TextField => element.value.clone().filter(|_| element.is_read_only == Some(true))?,
        // A grid names a cell by its column and row.
        DataItem if kind == Kind::Cell && element.value.is_some() => element.value.clone()?,
        Button | CheckBox | RadioButton | Hyperlink | MenuItem | TabItem | Text | HeaderItem | ListItem | TreeItem
        | DataItem => shown_name(element),
        Group if element.window.is_some() => shown_name(element),
        Window if kind == Kind::Dialog => shown_name(element),
        _ => return None,
    };
    Some(with_line_feeds(&text))
}
