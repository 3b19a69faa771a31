//! Reads a window's widgets, all siblings at once, and leaves out what is not shown.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use zbus::{Error, Result};

use super::bus::{Bus, Object, State, States, Toolkit, if_offered};
use super::role::Role;
use crate::view::{Rect, Sight};

/// A part of a tree could prove an absence falsely, so a larger one is not read at all.
const MOST_WIDGETS: usize = 20_000;
/// More siblings than this are rows, not pages.
const MOST_PAGES: usize = 200;
const DEEPEST: usize = 200;

#[derive(Debug)]
pub struct Widget {
    pub object: Object,
    pub role: Role,
    pub states: States,
    pub sight: Sight,
    /// Among all of its parent's children.
    pub index: i32,
    pub name: String,
    pub description: String,
    pub placeholder: Option<String>,
    pub text: Option<String>,
    pub amount: Option<f64>,
    pub rect: Rect,
    pub labels: Vec<Object>,
    /// For a table's cell.
    pub row: Option<i32>,
    /// It has children, shown or not.
    pub is_parent: bool,
    pub children: Vec<Widget>,
}

impl Widget {
    fn obscure(&mut self) {
        self.sight = self.sight.min(Sight::Obscured);
        self.children.iter_mut().for_each(Self::obscure);
    }

    /// The widget and all its descendants.
    pub fn all(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self).chain(self.children.iter().flat_map(Self::all)))
    }
}

/// What a widget's surroundings say about it.
#[derive(Debug, Clone, Copy, Default)]
struct Place {
    depth: usize,
    is_scrolled: bool,
    is_in_table: bool,
    is_in_dropdown: bool,
}

fn sight(toolkit: Toolkit, place: Place, role: Role, states: States) -> Sight {
    // GTK 4 calls only its windows showing.
    let is_shown = states.has(if toolkit == Toolkit::Gtk4 { State::Visible } else { State::Showing });
    let is_listed = matches!(role, Role::Cell | Role::ListItem);
    match toolkit {
        _ if states.has(State::Defunct) || states.has(State::Iconified) || role == Role::Ignored => Sight::Hidden,
        Toolkit::Atk | Toolkit::Qt
            if place.is_in_dropdown && (is_listed || role == Role::List || role.is_in_menus()) =>
        {
            Sight::Offered
        }
        _ if is_shown => Sight::Visible,
        Toolkit::Atk if is_listed && place.is_in_table && states.has(State::Visible) => Sight::Visible,
        // Scrolled away, or filtered out: the toolkits do not say which.
        Toolkit::Qt if is_listed => Sight::Obscured,
        Toolkit::Atk if place.is_scrolled && states.has(State::Visible) && !role.is_in_menus() => Sight::Obscured,
        _ => Sight::Hidden,
    }
}

pub struct Walk<'a> {
    bus: &'a Bus,
    toolkit: Toolkit,
    count: AtomicUsize,
}

impl<'a> Walk<'a> {
    pub fn new(bus: &'a Bus, toolkit: Toolkit) -> Self {
        Self { bus, toolkit, count: AtomicUsize::new(0) }
    }

    pub async fn windows(&self, application: &Object) -> Result<Vec<Widget>> {
        self.each(self.bus.children(application).await?, Place::default()).await
    }

    async fn each(&self, objects: Vec<Object>, place: Place) -> Result<Vec<Widget>> {
        if self.count.fetch_add(objects.len(), Ordering::Relaxed) + objects.len() > MOST_WIDGETS
            || place.depth > DEEPEST
        {
            return Err(Error::Failure(format!("it has more than {MOST_WIDGETS} widgets, or {DEEPEST} levels")));
        }
        // A widget that has gone in the meantime refuses everything.
        let read = |(object, index)| self.widget(object, index, place).map(if_offered);
        Ok(try_join_all(objects.into_iter().zip(0..).map(read)).await?.into_iter().flatten().flatten().collect())
    }

    fn widget(&self, object: Object, index: i32, place: Place) -> BoxFuture<'_, Result<Option<Widget>>> {
        async move {
            let (states, role) =
                tokio::try_join!(self.bus.states(&object), self.bus.call(&object, "Accessible", "GetRole", &()))?;
            let role = Role::from_number(role);
            let sight = sight(self.toolkit, place, role, states);
            if sight == Sight::Hidden {
                return Ok(None);
            }
            let is_field = role.takes_text() || role == Role::ComboBox;
            let has_text = role.takes_text() || matches!(role, Role::Label | Role::Paragraph | Role::Cell);
            let (name, description, attributes, text, amount, rect, labels, (is_parent, children)) = tokio::try_join!(
                when(true, self.bus.property(&object, "Accessible", "Name")),
                when(is_field || role.is_pressed(), self.bus.property(&object, "Accessible", "Description")),
                when(role.takes_text(), self.bus.call(&object, "Accessible", "GetAttributes", &())),
                when(has_text, self.bus.text(&object)),
                when(role.has_amount(), self.bus.property(&object, "Value", "CurrentValue")),
                when(sight != Sight::Offered, self.bus.extents(&object, self.toolkit)),
                when(
                    is_field || role.is_pressed() || role.has_amount() || matches!(role, Role::Table | Role::List),
                    self.bus.labels(&object)
                ),
                self.children(&object, role, states, place),
            )?;
            // GTK 4 calls a page that is not on top visible, and gives it no room.
            if self.toolkit == Toolkit::Gtk4
                && place.depth > 0
                && rect.is_some_and(|it| it.width == 0.0 && it.height == 0.0)
            {
                return Ok(None);
            }
            Ok(Some(Widget {
                placeholder: attributes.and_then(|mut it: HashMap<String, String>| it.remove("placeholder-text")),
                name: name.unwrap_or_default(),
                description: description.unwrap_or_default(),
                rect: rect.unwrap_or_default(),
                labels: labels.unwrap_or_default(),
                row: None,
                object,
                role,
                states,
                sight,
                index,
                text,
                amount,
                is_parent,
                children,
            }))
        }
        .boxed()
    }

    async fn children(&self, object: &Object, role: Role, states: States, place: Place) -> Result<(bool, Vec<Widget>)> {
        // In GTK 4 a tab holds its label, and elsewhere its page.
        if role == Role::Tab && self.toolkit != Toolkit::Gtk4 && !states.has(State::Selected) {
            return Ok((false, Vec::new()));
        }
        let objects = if_offered(self.bus.children(object).await)?.unwrap_or_default();
        let is_parent = !objects.is_empty();
        let inside = Place {
            depth: place.depth + 1,
            is_scrolled: place.is_scrolled || role == Role::Viewport,
            is_in_table: place.is_in_table || role == Role::Table,
            is_in_dropdown: place.is_in_dropdown || role == Role::ComboBox,
        };
        let mut children = self.each(objects, inside).await?;
        if self.toolkit == Toolkit::Gtk4 {
            children = self.without_pages_below(children).await?;
        }
        if role == Role::Table {
            let cells = children.iter_mut().filter(|child| child.role == Role::Cell);
            try_join_all(cells.map(|cell| self.find_row(object, cell))).await?;
        }
        Ok((is_parent, children))
    }

    /// In GTK 4 a page that was on top before keeps its states and its place. It only no longer takes the pointer.
    async fn without_pages_below(&self, siblings: Vec<Widget>) -> Result<Vec<Widget>> {
        let rects: Vec<Rect> = siblings.iter().map(|it| it.rect).filter(|_| siblings.len() <= MOST_PAGES).collect();
        let mut kept = Vec::new();
        for mut widget in siblings {
            let rect = widget.rect;
            let overlapping = rects.iter().filter(|it| it.shares_line(rect) && it.shares_column(rect)).count();
            if overlapping > 1 && !self.bus.takes_pointer(&widget.object, rect).await? {
                if widget.states.has(State::Sensitive) && rects.iter().filter(|it| **it == rect).count() > 1 {
                    continue;
                }
                widget.obscure();
            }
            kept.push(widget);
        }
        Ok(kept)
    }

    async fn find_row(&self, table: &Object, cell: &mut Widget) -> Result<()> {
        cell.row = if_offered(self.bus.call(table, "Table", "GetRowAtIndex", &cell.index).await)?;
        Ok(())
    }
}

async fn when<T>(is_wanted: bool, call: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    if is_wanted { if_offered(call.await) } else { Ok(None) }
}
