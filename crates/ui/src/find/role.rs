//! Which elements a role word fits.

use elenchos_contract::sentence::Role;

use super::{headed, records};
use crate::view::{Kind, View, Widget};
use crate::widget::{notice, popup};

/// Whether markup says that the element is that.
pub fn is_marked_as(view: &View, index: usize, role: Role) -> bool {
    let node = view.node(index);
    let is_pagewide = || {
        node.parent
            .is_none_or(|parent| view.closest(parent, |it| matches!(it, Kind::Article | Kind::Section)).is_none())
    };
    match (role, node.kind) {
        (Role::Field, Kind::TextField | Kind::FileField) => true,
        (Role::Field, Kind::Dropdown) => node.tag == "input",
        (Role::Editor, _) => node.is(Widget::Editor),
        (Role::Slider, _) => node.is(Widget::Slider),
        (Role::Switch, _) => node.is(Widget::Switch),
        (Role::Meter, _) => node.is(Widget::Meter),
        (Role::Tooltip, _) => node.is(Widget::Tooltip),
        (Role::Toast, kind) => kind != Kind::Text && notice::is_toast(view, index),
        (Role::Badge, _) => notice::is_badge(view, index),
        (Role::Row, Kind::Row) => !node.furniture,
        (Role::Cell, Kind::Cell | Kind::ColumnHeader) => true,
        (Role::Card, Kind::Article) => true,
        (Role::Card, kind) => kind != Kind::Text && node.is_called(&["card", "tile"]),
        (Role::Section, kind) => kind.is_region() && kind != Kind::Footer,
        (Role::Header, Kind::Header) | (Role::Footer, Kind::Footer) => is_pagewide(),
        (Role::Image, Kind::Image) => !node.broken,
        (Role::Button, Kind::Button)
        | (Role::Link, Kind::Link)
        | (Role::ColumnHeader, Kind::ColumnHeader)
        | (Role::Checkbox, Kind::Checkbox)
        | (Role::Radio, Kind::Radio)
        | (Role::Dropdown, Kind::Dropdown)
        | (Role::Option, Kind::Option)
        | (Role::Tab, Kind::Tab)
        | (Role::Heading, Kind::Heading)
        | (Role::Dialog, Kind::Dialog)
        | (Role::List, Kind::List)
        | (Role::Item, Kind::Item)
        | (Role::Table, Kind::Table)
        | (Role::Form, Kind::Form)
        | (Role::Menu, Kind::Menu)
        | (Role::MenuItem, Kind::MenuItem)
        | (Role::Alert, Kind::Alert)
        | (Role::Navigation, Kind::Navigation)
        | (Role::Sidebar, Kind::Sidebar) => true,
        _ => false,
    }
}

/// Whether a person would take the element for that, whatever markup says: a link that is drawn as a button.
pub fn passes_for(view: &View, index: usize, role: Role) -> bool {
    let node = view.node(index);
    let is_pressed = matches!(node.kind, Kind::Button | Kind::Link);
    let is_within = |kinds: &[Kind], called: &[&str]| {
        view.lineage(index)
            .skip(1)
            .any(|above| kinds.contains(&view.node(above).kind) || view.node(above).is_called(called))
    };
    let is_editable = |it: usize| view.node(it).is(Widget::Editor) || view.node(it).tag == "textarea";
    match role {
        _ if node.kind == Kind::Text => false,
        Role::Button => {
            matches!(node.kind, Kind::Tab | Kind::MenuItem)
                || (node.kind == Kind::Link && node.boxed)
                || node.is_called(&["btn", "button"])
        }
        Role::Link => node.tag == "a" || (node.kind == Kind::Button && node.is_called(&["link"])),
        Role::Field => node.kind == Kind::Dropdown,
        Role::Checkbox => node.kind == Kind::Button && node.checked.is_some(),
        Role::Switch => matches!(node.kind, Kind::Checkbox | Kind::Button) || node.is_called(&["switch", "toggle"]),
        Role::Editor => {
            node.tag == "textarea" || (node.is_called(&["editor"]) && !view.subtree(index).any(is_editable))
        }
        Role::Slider => node.is_called(&["slider"]) && !view.subtree(index).any(|it| view.node(it).is(Widget::Slider)),
        Role::Meter => node.is_called(&["progress", "progressbar", "meter", "bar"]),
        Role::Tooltip => notice::looks_like_tooltip(view, index),
        Role::Badge => notice::looks_like_badge(view, index),
        Role::Heading => headed::looks_like_heading(view, index),
        Role::ColumnHeader => node.kind == Kind::Cell && node.parent.is_some_and(|row| view.node(row).furniture),
        Role::Dropdown => {
            let opens = node.expanded.is_some() || node.has_popup;
            (opens && matches!(node.kind, Kind::Button | Kind::TextField))
                || (node.kind == Kind::TextField && !node.controls.is_empty())
        }
        Role::Option => {
            let is_listed = || node.parent.is_some_and(|it| popup::holds(view, it)) && records::repeats(view, index);
            matches!(node.kind, Kind::Radio | Kind::MenuItem) || node.is_called(&["option"]) || is_listed()
        }
        Role::Tab => {
            is_pressed && (node.is_called(&["tab"]) || is_within(&[Kind::Navigation], &["tabs", "tab", "filters"]))
        }
        Role::MenuItem => is_pressed && is_within(&[Kind::Menu, Kind::Navigation], &["menu", "dropdown"]),
        Role::Menu => {
            matches!(node.kind, Kind::Navigation | Kind::MenuItem)
                || (node.kind == Kind::Button && !node.names.is_empty())
                || node.is_called(&["menu"])
        }
        Role::Item => matches!(node.kind, Kind::Option | Kind::MenuItem),
        Role::List => {
            node.kind == Kind::Menu || (node.kind == Kind::Dropdown && node.tag != "input") || node.is_called(&["list"])
        }
        Role::Dialog => node.is_called(&["dialog", "modal", "popup"]),
        Role::Alert => node.is_called(&["alert", "toast", "snackbar", "notification", "notice", "flash", "error"]),
        Role::Section | Role::Lane => {
            matches!(node.kind, Kind::List | Kind::Table) || node.is_called(&["section", "panel"])
        }
        Role::Header => node.kind == Kind::Header || node.is_called(&["header", "navbar", "topbar"]),
        Role::Footer => node.kind == Kind::Footer || node.is_called(&["footer"]),
        Role::Navigation => node.is_called(&["nav", "navbar", "navigation"]),
        Role::Sidebar => node.is_called(&["sidebar"]),
        Role::Radio | Role::Toast | Role::Table | Role::Row | Role::Cell | Role::Card | Role::Form | Role::Image => {
            false
        }
    }
}

/// Whether a control is worked in the same way as those of the role.
pub fn is_akin_to(kind: Kind, role: Role) -> bool {
    match role {
        // Not a menu item, which a toolbar often repeats.
        Role::Button | Role::Link | Role::Tab => matches!(kind, Kind::Button | Kind::Link | Kind::Tab | Kind::MenuItem),
        Role::Field | Role::Dropdown | Role::Checkbox | Role::Radio | Role::Editor | Role::Slider | Role::Switch => {
            kind.is_field()
        }
        _ => false,
    }
}

/// Things that come in series, and are told apart by what they show.
pub fn is_record(role: Role) -> bool {
    matches!(role, Role::Row | Role::Item | Role::Card)
}

/// Things that a heading can name.
pub fn is_headed(role: Role) -> bool {
    use Role::*;
    matches!(role, Section | List | Table | Dialog | Form | Card | Menu | Navigation | Sidebar)
}
