//! Tier A: what each toolkit needs to be asked, so that a control does what a click would make it do.

use std::time::Duration;

use super::super::backend::{Request, Trouble};
use super::Atspi;
use super::bus::{Object, State, Toolkit, if_offered};
use super::nodes::Control;
use super::role::Role;
use crate::view::Handle;

const CLICKS: [&str; 9] = ["click", "press", "toggle", "showmenu", "check", "uncheck", "jump", "activate", "dodefault"];
/// Qt answers only when the action is over, which a dialog puts off until it closes.
const ANSWER_PATIENCE: Duration = Duration::from_millis(500);

impl Atspi {
    pub(super) async fn request(&self, handle: Handle, request: Request<'_>) -> Result<(), Trouble> {
        let control = self.control(handle)?;
        let (is_done, lack) = match request {
            Request::Invoke => (self.invoke(control).await?, "it offers no action for a click"),
            Request::ContextMenu => (
                self.act(&control.object, &["showcontextmenu", "menu.popup"]).await?,
                "it offers no action for its menu",
            ),
            Request::SetText(text) => (self.set_text(&control, text).await?, "it does not take text"),
            Request::Choose(option) => {
                let index = self.control(option)?.index;
                (self.agrees(&control.object, "Selection", "SelectChild", index).await?, "it does not take a choice")
            }
            Request::Reveal => {
                const ANYWHERE: u32 = 6;
                let scrolled = if_offered(self.bus.call(&control.object, "Component", "ScrollTo", &ANYWHERE).await)?;
                (scrolled == Some(true) || control.states.has(State::Showing), "it cannot be scrolled to")
            }
        };
        if is_done { Ok(()) } else { Err(Trouble::Unable(lack.into())) }
    }

    async fn invoke(&self, mut control: Control) -> Result<bool, Trouble> {
        // A caption stands for the control that it is in.
        if matches!(control.role, Role::Label | Role::Image | Role::Other | Role::Group) {
            let takes_clicks = |it: &Control| {
                it.role.is_pressed()
                    || matches!(it.role, Role::MenuItem | Role::CheckMenuItem | Role::ListItem | Role::Cell)
            };
            let Some(holder) = self.ancestors(&control).into_iter().find(takes_clicks) else { return Ok(false) };
            control = holder;
        }
        match control.role {
            // Its own action is that of the Enter key.
            Role::Field | Role::Password | Role::SpinButton => self.focus(&control.object).await,
            Role::Cell | Role::ListItem | Role::Row | Role::Tab => self.select(&control).await,
            Role::MenuItem | Role::CheckMenuItem if control.toolkit == Toolkit::Qt && !control.opens_menu => {
                self.trigger_in_qt_menu(&control).await
            }
            // Asking again would close it.
            Role::Menu if control.toolkit == Toolkit::Qt => Ok(true),
            _ => {
                let is_done = self.act(control.delegate.as_ref().unwrap_or(&control.object), &CLICKS).await?;
                tokio::time::sleep(if is_done { press_time(control.toolkit) } else { Duration::ZERO }).await;
                Ok(is_done)
            }
        }
    }

    /// Qt leaves the menus open, where they would take all further input.
    async fn trigger_in_qt_menu(&self, item: &Control) -> Result<bool, Trouble> {
        let above = self.ancestors(item);
        if above.last().is_some_and(|window| window.role == Role::Menu) {
            return Ok(false);
        }
        for opener in above.iter().filter(|it| it.role == Role::MenuItem) {
            self.act(&opener.object, &["showmenu"]).await?;
        }
        self.act(&item.object, &CLICKS).await
    }

    async fn select(&self, control: &Control) -> Result<bool, Trouble> {
        let above = self.ancestors(control);
        // To select in an open dropdown is only to point at an option.
        if above.iter().any(|it| it.role == Role::ComboBox) {
            return Ok(false);
        }
        if control.toolkit == Toolkit::Atk
            && control.role == Role::Cell
            && self.act(&control.object, &["toggle"]).await?
        {
            return Ok(true);
        }
        if control.states.has(State::Selected) {
            return Ok(true);
        }
        let row = std::iter::once(control).chain(&above).find_map(|it| it.row);
        if let Some((row, table)) = row.zip(above.iter().find(|it| it.role == Role::Table)) {
            self.agrees_to(&table.object, "Selection", "ClearSelection").await?;
            return self.agrees(&table.object, "Table", "AddRowSelection", row).await;
        }
        if let Some(parent) = above.first()
            && self.agrees(&parent.object, "Selection", "SelectChild", control.index).await?
        {
            return Ok(true);
        }
        self.act(&control.object, &CLICKS).await
    }

    async fn set_text(&self, control: &Control, text: &str) -> Result<bool, Trouble> {
        // A spin button takes up a text only when the focus leaves it.
        if matches!(control.role, Role::SpinButton | Role::Slider)
            && let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite())
        {
            return Ok(if_offered(self.bus.set_number(&control.object, number).await)?.is_some());
        }
        let field = control.delegate.as_ref().unwrap_or(&control.object);
        Ok(!text.contains('\0')
            && if_offered(self.bus.call(field, "EditableText", "SetTextContents", &text).await)? == Some(true))
    }

    pub(super) async fn focus(&self, object: &Object) -> Result<bool, Trouble> {
        self.agrees_to(object, "Component", "GrabFocus").await
    }

    /// Performs the first of these actions that the object has.
    pub(super) async fn act(&self, object: &Object, wanted: &[&str]) -> Result<bool, Trouble> {
        let offered = self.bus.actions(object).await?;
        let Some(index) = wanted.iter().find_map(|name| offered.iter().position(|it| it == name)) else {
            return Ok(false);
        };
        let (side_line, index) = (self.bus.side_line(object).await, index as i32);
        let action = side_line.as_ref().unwrap_or(&self.bus).call(object, "Action", "DoAction", &index);
        Ok(match tokio::time::timeout(ANSWER_PATIENCE, action).await.map(if_offered) {
            Ok(Ok(answer)) => answer == Some(true),
            // It was sent. The program is busy with it, or has ended because of it.
            Ok(Err(_)) | Err(_) => true,
        })
    }

    async fn agrees(&self, object: &Object, interface: &str, method: &str, index: i32) -> Result<bool, Trouble> {
        Ok(if_offered(self.bus.call(object, interface, method, &index).await)? == Some(true))
    }

    async fn agrees_to(&self, object: &Object, interface: &str, method: &str) -> Result<bool, Trouble> {
        Ok(if_offered(self.bus.call(object, interface, method, &()).await)? == Some(true))
    }
}

/// These toolkits show a button held down for a moment, and only then click it. The next input must not overtake that.
fn press_time(toolkit: Toolkit) -> Duration {
    Duration::from_millis(match toolkit {
        Toolkit::Atk => 0,
        Toolkit::Qt => 150,
        Toolkit::Gtk4 => 300,
    })
}
