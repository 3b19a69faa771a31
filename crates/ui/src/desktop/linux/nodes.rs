//! Turns widgets into the nodes of a view, and remembers what each handle stands for.

use std::collections::{HashMap, HashSet};

use super::super::backend::Windows;
use super::bus::{Object, State, States, Toolkit};
use super::role::Role;
use super::walk::Widget;
use crate::view::{self, Handle, Join, Kind, Node, Rect, Sight};

/// What input needs to know of a widget.
#[derive(Debug, Clone)]
pub struct Control {
    pub object: Object,
    pub toolkit: Toolkit,
    pub role: Role,
    pub states: States,
    pub index: i32,
    pub row: Option<i32>,
    pub parent: Option<Handle>,
    /// What takes its input: a dropdown's field, or the button within a button.
    pub delegate: Option<Object>,
    /// For an option, how many that can be chosen come before it.
    pub rank: Option<usize>,
    pub opens_menu: bool,
    /// GTK 4 reports the wrong place for all that is in one.
    pub is_popover: bool,
    pub window_title: String,
    pub window_rect: Rect,
    pub is_behind_modal: bool,
}

pub struct Window {
    pub toolkit: Toolkit,
    pub widget: Widget,
    pub is_modal: bool,
}

#[derive(Default)]
pub struct Controls {
    numbers: HashMap<Object, u64>,
    current: HashMap<Handle, Control>,
}

impl Controls {
    pub fn get(&self, handle: Handle) -> Option<&Control> {
        self.current.get(&Handle(handle.0 & !1))
    }

    /// Even. The odd one after it names a node that is made up around the widget, such as its row.
    fn handle(&mut self, object: &Object) -> Handle {
        let next = self.numbers.len() as u64 * 2 + 2;
        Handle(*self.numbers.entry(object.clone()).or_insert(next))
    }

    /// `windows` go from the bottom to the top.
    pub fn describe(&mut self, windows: &[Window]) -> Windows {
        self.current.clear();
        let modal = windows.iter().rposition(|it| it.is_modal && !is_popup(&it.widget));
        let widgets = windows.iter().flat_map(|window| window.widget.all());
        let captions = widgets.filter(|it| it.role == Role::Label).map(|it| (&it.object, caption(it))).collect();
        let mut nodes = vec![Node { sight: Sight::Visible, ..Node::default() }];
        let mut seen = HashSet::new();
        for (index, window) in windows.iter().enumerate() {
            let is_behind_modal = modal.is_some_and(|modal| index < modal) && !is_popup(&window.widget);
            let mut builder = Builder {
                controls: self,
                nodes: &mut nodes,
                seen: &mut seen,
                captions: &captions,
                window,
                is_behind_modal,
            };
            builder.add(&window.widget, 0, None);
        }
        let top = windows.iter().rfind(|it| !it.widget.name.is_empty() && !is_popup(&it.widget));
        Windows { title: top.map(|it| it.widget.name.clone()).unwrap_or_default(), nodes }
    }
}

fn is_popup(window: &Widget) -> bool {
    window.role == Role::Menu || window.name.is_empty() && window.children.iter().all(|it| it.role == Role::Menu)
}

struct Builder<'a> {
    controls: &'a mut Controls,
    nodes: &'a mut Vec<Node>,
    /// An open menu is reported both under its item and as a window.
    seen: &'a mut HashSet<Handle>,
    captions: &'a HashMap<&'a Object, &'a str>,
    window: &'a Window,
    is_behind_modal: bool,
}

impl Builder<'_> {
    fn add(&mut self, widget: &Widget, parent: usize, owner: Option<Handle>) {
        let Some(handle) = self.register(widget, owner, None) else { return };
        let node = self.node(widget, handle, parent, owner.is_none());
        let (kind, sight) = (node.kind, node.sight);
        let at = self.push(node);
        for line in shown_text(widget, kind, self.window.toolkit).lines().filter(|line| !line.trim().is_empty()) {
            let text = Node { kind: Kind::Text, text: line.to_owned(), join: Join::Break, ..Node::default() };
            self.push(Node { parent: Some(at), handle, sight, rect: widget.rect, ..text });
        }
        match kind {
            Kind::Dropdown => self.add_options(widget, at, handle),
            Kind::TextField => widget
                .children
                .iter()
                .filter(|it| !it.role.takes_text())
                .for_each(|it| self.add(it, parent, Some(handle))),
            // What these open is no part of their own text.
            Kind::MenuItem if opens_menu(widget) => self.add_beside(widget, parent, handle, Kind::Menu),
            Kind::Tab if self.window.toolkit != Toolkit::Gtk4 => self.add_beside(widget, parent, handle, Kind::Section),
            _ => self.add_children(&widget.children, at, handle),
        }
    }

    fn add_beside(&mut self, widget: &Widget, parent: usize, handle: Handle, kind: Kind) {
        let Some(first) = widget.children.first() else { return };
        if kind == Kind::Menu && first.role == Role::Menu && self.window.toolkit == Toolkit::Qt {
            return self.add_children(&widget.children, parent, handle);
        }
        let names = vec![plain_name(widget, self.window.toolkit)];
        let holder = Node { parent: Some(parent), handle: Handle(handle.0 + 1), kind, names, ..Node::default() };
        let at = self.push(Node { sight: self.sight(widget), rect: first.rect, ..holder });
        self.add_children(&widget.children, at, handle);
    }

    /// A table lists its cells with no rows around them.
    fn add_children(&mut self, children: &[Widget], parent: usize, owner: Handle) {
        for run in children.chunk_by(|a, b| a.row == b.row && a.role == b.role) {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            let is_header = first.role == Role::ColumnHeader && self.nodes[parent].kind == Kind::Table;
            let mut holder = parent;
            if first.row.is_some() || is_header {
                let row = Node {
                    parent: Some(parent),
                    handle: Handle(self.controls.handle(&first.object).0 + 1),
                    kind: Kind::Row,
                    sight: self.sight(first),
                    rect: Rect { width: last.rect.right() - first.rect.x, ..first.rect },
                    furniture: is_header,
                    selected: selected(first),
                    ..Node::default()
                };
                holder = self.push(row);
            }
            run.iter().for_each(|child| self.add(child, holder, Some(owner)));
        }
    }

    fn add_options(&mut self, dropdown: &Widget, at: usize, owner: Handle) {
        if self.window.toolkit == Toolkit::Gtk4 {
            let lists = dropdown.all().filter(|it| it.role == Role::List);
            return lists.for_each(|list| self.add(list, 0, Some(owner)));
        }
        let lists = dropdown.children.iter().filter(|it| it.sight == Sight::Offered);
        let mut rank = 0;
        for list in lists {
            self.seen.insert(self.controls.handle(&list.object));
            for option in list.children.iter().filter(|it| !it.name.is_empty()) {
                let Some(handle) = self.register(option, Some(owner), Some(rank)) else { continue };
                let disabled = !option.states.has(State::Sensitive);
                rank += usize::from(!disabled);
                self.push(Node {
                    parent: Some(at),
                    handle,
                    kind: Kind::Option,
                    sight: Sight::Offered,
                    tag: "option".into(),
                    names: vec![option.name.clone()],
                    selected: Some(self.nodes[at].value.as_ref() == Some(&option.name)),
                    disabled,
                    ..Node::default()
                });
            }
        }
    }

    fn node(&mut self, widget: &Widget, handle: Handle, parent: usize, is_window: bool) -> Node {
        let has = |state| widget.states.has(state);
        let kind = if is_window && self.window.is_modal && !is_popup(widget) {
            Kind::Dialog
        } else {
            kind(widget, is_window, self.window.toolkit)
        };
        let labels = widget.labels.iter().filter_map(|label| self.captions.get(label)).map(|it| (*it).to_owned());
        let mut names: Vec<String> = labels.collect();
        names.extend([plain_name(widget, self.window.toolkit), widget.description.clone()]);
        names.retain(|name| !name.trim().is_empty() && kind != Kind::Label);
        let can_be_checked = matches!(widget.role, Role::Checkbox | Role::CheckMenuItem | Role::Radio | Role::Toggle);
        let field = widget.all().find(|it| it.role.takes_text() && it.states.has(State::Editable));
        let (tag, value) = match kind {
            Kind::TextField if has(State::MultiLine) => ("textarea", widget.text.clone()),
            Kind::TextField => ("input", widget.text.clone()),
            Kind::Dropdown => match field {
                // Not `input`, so that `the text field` prefers a plain one.
                Some(field) => ("combobox", field.text.clone()),
                None => ("select", Some(chosen(widget).to_owned())),
            },
            // As on a page, an `input` is set and not moved with keys.
            _ if widget.role == Role::Slider => ("input", widget.amount.map(|amount| amount.to_string())),
            _ => ("", widget.amount.map(|amount| amount.to_string())),
        };
        let expanded = match kind {
            Kind::MenuItem if opens_menu(widget) => Some(!widget.children.is_empty()),
            Kind::Cell => None,
            _ => has(State::Expandable).then(|| has(State::Expanded)),
        };
        Node {
            parent: Some(parent),
            handle,
            kind,
            widget: match widget.role {
                Role::Slider => Some(view::Widget::Slider),
                Role::Meter => Some(view::Widget::Meter),
                Role::Tooltip => Some(view::Widget::Tooltip),
                _ => None,
            },
            sight: self.sight(widget),
            rect: widget.rect,
            names,
            placeholder: widget.placeholder.clone(),
            labels: widget.labels.iter().map(|label| self.controls.handle(label)).collect(),
            tag: tag.into(),
            id: (tag == "textarea").then(|| "editor".into()),
            input_type: (widget.role == Role::Password).then(|| "password".into()),
            value: value.filter(|_| widget.role != Role::Password),
            disabled: kind.is_control() && !has(State::Sensitive),
            read_only: kind == Kind::TextField && is_read_only(widget),
            focused: has(State::Focused),
            checked: (can_be_checked || has(State::Checkable) || has(State::Checked))
                .then(|| has(State::Checked) || widget.role == Role::Toggle && has(State::Pressed)),
            mixed: has(State::Indeterminate),
            selected: selected(widget),
            expanded,
            ..Node::default()
        }
    }

    fn sight(&self, widget: &Widget) -> Sight {
        if self.is_behind_modal { widget.sight.min(Sight::Obscured) } else { widget.sight }
    }

    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Registers a widget, or returns `None` if it has been met before.
    fn register(&mut self, widget: &Widget, parent: Option<Handle>, rank: Option<usize>) -> Option<Handle> {
        let handle = Some(self.controls.handle(&widget.object)).filter(|handle| self.seen.insert(*handle))?;
        let within = |fits: fn(Role) -> bool| widget.all().skip(1).find(|it| fits(it.role));
        let delegate = match widget.role {
            Role::ComboBox => within(Role::takes_text).or_else(|| within(Role::is_pressed)),
            Role::Button => within(Role::is_pressed),
            _ => None,
        };
        let control = Control {
            object: widget.object.clone(),
            toolkit: self.window.toolkit,
            role: widget.role,
            states: widget.states,
            index: widget.index,
            row: widget.row,
            parent,
            delegate: delegate.map(|it| it.object.clone()),
            rank,
            opens_menu: opens_menu(widget),
            is_popover: widget.name == "GtkPopoverContent",
            window_title: self.window.widget.name.clone(),
            window_rect: self.window.widget.rect,
            is_behind_modal: self.is_behind_modal,
        };
        self.controls.current.insert(handle, control);
        Some(handle)
    }
}

fn kind(widget: &Widget, is_window: bool, toolkit: Toolkit) -> Kind {
    match widget.role {
        Role::Dialog => Kind::Dialog,
        Role::Alert if is_window => Kind::Dialog,
        Role::Menu if toolkit == Toolkit::Atk && !widget.name.is_empty() => Kind::MenuItem,
        Role::Menu => Kind::Menu,
        _ if is_window && is_popup(widget) => Kind::Generic,
        _ if is_window => Kind::Main,
        Role::Alert | Role::Notice => Kind::Alert,
        Role::Button | Role::Toggle => Kind::Button,
        Role::Cell => Kind::Cell,
        Role::Checkbox => Kind::Checkbox,
        Role::CheckMenuItem | Role::MenuItem => Kind::MenuItem,
        Role::ColumnHeader => Kind::ColumnHeader,
        Role::ComboBox => Kind::Dropdown,
        Role::Field | Role::Password | Role::SpinButton => Kind::TextField,
        Role::Group if !plain_name(widget, toolkit).is_empty() => Kind::Section,
        Role::Heading => Kind::Heading,
        Role::Image => Kind::Image,
        Role::Label => Kind::Label,
        Role::Link => Kind::Link,
        Role::List => Kind::List,
        Role::ListItem => Kind::Item,
        Role::Radio => Kind::Radio,
        Role::Row => Kind::Row,
        Role::Tab => Kind::Tab,
        Role::Table => Kind::Table,
        Role::Group
        | Role::Ignored
        | Role::Meter
        | Role::Slider
        | Role::Tooltip
        | Role::Other
        | Role::Paragraph
        | Role::ScrollPane
        | Role::Viewport
        | Role::Window => Kind::Generic,
    }
}

fn opens_menu(widget: &Widget) -> bool {
    match widget.role {
        Role::Menu => true,
        // GTK 4 has an item's label below it.
        Role::MenuItem => widget.is_parent && widget.children.iter().all(|it| it.role == Role::Menu),
        _ => false,
    }
}

fn is_read_only(widget: &Widget) -> bool {
    widget.states.has(State::ReadOnly) || !widget.states.has(State::Editable) && widget.role != Role::SpinButton
}

fn selected(widget: &Widget) -> Option<bool> {
    let is_selected = widget.states.has(State::Selected);
    (!widget.role.is_in_menus() && (is_selected || widget.states.has(State::Selectable))).then_some(is_selected)
}

fn caption(widget: &Widget) -> &str {
    widget.text.as_deref().filter(|text| !text.is_empty()).unwrap_or(&widget.name)
}

fn chosen(dropdown: &Widget) -> &str {
    let marked = dropdown.all().find(|it| it.role == Role::Label);
    marked.map_or(&dropdown.name, caption)
}

/// What the widget itself draws. The content of a field is its value, and no text, as on a page.
fn shown_text(widget: &Widget, kind: Kind, toolkit: Toolkit) -> String {
    let has_caption_within = || widget.all().skip(1).any(|it| matches!(it.role, Role::Label | Role::Cell));
    match kind {
        Kind::TextField if is_read_only(widget) && widget.role == Role::Field => {
            widget.text.clone().unwrap_or_default()
        }
        Kind::TextField | Kind::Dropdown => String::new(),
        Kind::Tab if toolkit != Toolkit::Gtk4 => plain_name(widget, toolkit),
        Kind::MenuItem if opens_menu(widget) => plain_name(widget, toolkit),
        _ if has_caption_within() => String::new(),
        Kind::Label | Kind::Cell if toolkit == Toolkit::Gtk4 => widget.text.clone().unwrap_or_default(),
        Kind::Label | Kind::Cell => caption(widget).to_owned(),
        Kind::Item | Kind::ColumnHeader | Kind::Heading => plain_name(widget, toolkit),
        _ if kind.is_control() => plain_name(widget, toolkit),
        _ if widget.children.is_empty() => widget.text.clone().unwrap_or_default(),
        _ => String::new(),
    }
}

fn plain_name(widget: &Widget, toolkit: Toolkit) -> String {
    // GTK 4 calls every tab "Tab", and says a button's label twice.
    let label = widget.children.first().filter(|it| it.role == Role::Label && toolkit == Toolkit::Gtk4);
    if let Some(label) = label.filter(|it| widget.role == Role::Tab || widget.name.ends_with(&format!(" {}", it.name)))
    {
        return label.name.clone();
    }
    without_markup(
        &widget.name,
        toolkit,
        widget.role.is_pressed() || widget.role.is_in_menus() || widget.role == Role::Tab,
    )
}

/// Drops a shortcut, the mark of a mnemonic, and the class name that GTK 4 gives for want of another.
fn without_markup(name: &str, toolkit: Toolkit, may_have_mnemonic: bool) -> String {
    let is_class = name.starts_with("Gtk") || name.starts_with("Adw");
    match toolkit {
        Toolkit::Gtk4 if is_class && !name.contains(' ') => String::new(),
        Toolkit::Gtk4 if may_have_mnemonic => name.replacen('_', "", 1),
        Toolkit::Qt if may_have_mnemonic => name.split('\t').next().unwrap_or_default().to_owned(),
        _ => name.trim().to_owned(),
    }
}
