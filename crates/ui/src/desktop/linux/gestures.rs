//! Tiers B and C: keys sent to one window, and keys and pointer faked for the whole server.

use std::time::{Duration, Instant};

use elenchos_contract::sentence::ClickKind;
use tokio::time::sleep;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, EventMask, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
    KeyPressEvent, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::super::backend::{Gesture, Strokes, Trouble};
use super::Atspi;
use super::bus::{State, Toolkit};
use super::keyboard::{Chord, Keyboard};
use super::nodes::Control;
use super::role::Role;
use super::screen::Pane;
use crate::view::Handle;

const FOCUS_LIMIT: Duration = Duration::from_secs(2);
const KEY_GAP: Duration = Duration::from_millis(8);
/// How long a program is given to notice a move of the pointer or the focus.
const NOTICE: Duration = Duration::from_millis(60);
const DRAG_STEPS: u8 = 8;

type Point = (f64, f64);

impl Atspi {
    pub(super) fn post_keys(
        &self,
        processes: &[u32],
        control: Option<Control>,
        strokes: Strokes<'_>,
    ) -> Result<(), Trouble> {
        if control.as_ref().is_some_and(|it| !it.states.has(State::Focused)) {
            return Err(Trouble::Unable(
                "posted keys go to the control that has the focus, and this one has not".into(),
            ));
        }
        let window = self.pane(processes, control.as_ref())?.client;
        let keyboard = Keyboard::new(&self.screen)?;
        let strokes: Option<Vec<_>> = Chord::all_of(strokes).iter().map(|chord| keyboard.find(chord)).collect();
        for stroke in
            strokes.ok_or_else(|| Trouble::Unable("the keyboard layout lacks one of the characters".into()))?
        {
            for (response_type, mask) in
                [(KEY_PRESS_EVENT, EventMask::KEY_PRESS), (KEY_RELEASE_EVENT, EventMask::KEY_RELEASE)]
            {
                let event = KeyPressEvent {
                    response_type,
                    detail: stroke.code,
                    root: self.screen.root,
                    event: window,
                    state: stroke.mask,
                    same_screen: true,
                    ..KeyPressEvent::default()
                };
                self.screen.x.send_event(false, window, mask, event)?;
            }
        }
        self.screen.sync()
    }

    pub(super) async fn perform(&self, processes: &[u32], gesture: Gesture<'_>) -> Result<(), Trouble> {
        match gesture {
            Gesture::Strokes(handle, strokes) => {
                let control = handle.map(|handle| self.control(handle)).transpose()?;
                self.take_focus(processes, control.as_ref()).await?;
                if let Some(control) = control {
                    self.focus_control(processes, &control).await?;
                }
                self.press(processes, &Chord::all_of(strokes)).await
            }
            Gesture::Click(kind, handle) => {
                let control = self.control(handle)?;
                if let Some((rank, dropdown)) = control.rank.zip(control.parent) {
                    return self.choose(processes, dropdown, rank).await;
                }
                let above = self.ancestors(&control);
                let item = [&control].into_iter().chain(&above).find(|it| it.role == Role::ListItem);
                if let Some(item) = item.filter(|_| above.iter().any(|it| it.role == Role::ComboBox)) {
                    return self.pick(processes, item.index as usize).await;
                }
                self.point_at(processes, &control).await?;
                self.click(kind)
            }
            Gesture::Hover(handle) => self.point_at(processes, &self.control(handle)?).await.map(drop),
            Gesture::Drag { from, to } => {
                let end = self.centre(processes, &self.control(to)?).await?;
                let start = self.point_at(processes, &self.control(from)?).await?;
                let _held = HeldButton::press(self)?;
                for step in 1..=DRAG_STEPS {
                    let part = f64::from(step) / f64::from(DRAG_STEPS);
                    self.require_focus(processes)?;
                    self.move_to((start.0 + (end.0 - start.0) * part, start.1 + (end.1 - start.1) * part)).await?;
                }
                Ok(())
            }
        }
    }

    /// Chooses a dropdown's option by keys, since the option may be scrolled out of the open list.
    async fn choose(&self, processes: &[u32], dropdown: Handle, rank: usize) -> Result<(), Trouble> {
        let dropdown = self.control(dropdown)?;
        self.take_focus(processes, Some(&dropdown)).await?;
        if !self.act(&dropdown.object, &["showmenu", "press"]).await? {
            return Err(Trouble::Unable("the dropdown cannot be opened".into()));
        }
        let began = Instant::now();
        while !self.panes_of(processes).iter().any(|pane| pane.is_popup) {
            if began.elapsed() > FOCUS_LIMIT {
                return Err(Trouble::Unable("the dropdown did not open".into()));
            }
            sleep(NOTICE).await;
        }
        self.pick(processes, rank).await
    }

    /// Picks an option in a dropdown that is open.
    async fn pick(&self, processes: &[u32], rank: usize) -> Result<(), Trouble> {
        let keys = ["Home"].into_iter().chain(std::iter::repeat_n("ArrowDown", rank)).chain(["Enter"]);
        let chords: Vec<Chord> = keys.map(Chord::key).collect();
        self.press(processes, &chords).await
    }

    async fn focus_control(&self, processes: &[u32], control: &Control) -> Result<(), Trouble> {
        let object = control.delegate.as_ref().unwrap_or(&control.object);
        if self.bus.states(object).await?.has(State::Focused) {
            return Ok(());
        }
        if !self.focus(object).await? {
            // GTK 4 cannot be asked, and a click would do more than focus anything but a field.
            if !control.role.takes_text() {
                return Err(Trouble::Unable("it cannot be given the focus".into()));
            }
            self.point_at(processes, control).await?;
            self.click(ClickKind::Single)?;
        }
        sleep(NOTICE).await;
        Ok(())
    }

    async fn press(&self, processes: &[u32], chords: &[Chord]) -> Result<(), Trouble> {
        let mut keyboard = Keyboard::new(&self.screen)?;
        for chord in chords {
            let stroke = keyboard.find_or_lend(chord).await?;
            self.require_focus(processes)?;
            // With no pause between down and up, a cancelled input leaves no key held.
            let keys = || stroke.held.iter().chain([&stroke.code]);
            keys().try_for_each(|code| self.fake(KEY_PRESS_EVENT, *code, (0.0, 0.0)))?;
            keys().rev().try_for_each(|code| self.fake(KEY_RELEASE_EVENT, *code, (0.0, 0.0)))?;
            self.screen.sync()?;
            sleep(KEY_GAP).await;
            if keyboard.has_lent() {
                self.answer_of(processes).await;
            }
        }
        keyboard.let_program_read().await;
        Ok(())
    }

    async fn take_focus(&self, processes: &[u32], control: Option<&Control>) -> Result<(), Trouble> {
        let pane = self.pane(processes, control)?;
        let panes = self.panes_of(processes);
        // A change of focus would close an open menu.
        let is_in_front = panes.last().is_some_and(|top| top.is_popup || top.client == pane.client);
        if is_in_front && self.require_focus(processes).is_ok() {
            return Ok(());
        }
        self.screen.activate(pane.client)?;
        let began = Instant::now();
        loop {
            sleep(NOTICE).await;
            let focus = self.require_focus(processes);
            if focus.is_ok() || began.elapsed() > FOCUS_LIMIT {
                return focus;
            }
        }
    }

    fn require_focus(&self, processes: &[u32]) -> Result<(), Trouble> {
        self.screen.focused_process().filter(|it| processes.contains(it)).map(drop).ok_or(Trouble::FocusLost)
    }

    async fn point_at(&self, processes: &[u32], control: &Control) -> Result<Point, Trouble> {
        self.take_focus(processes, Some(control)).await?;
        let centre = self.centre(processes, control).await?;
        self.move_to(centre).await?;
        self.require_focus(processes)?;
        self.screen.pointed_process().filter(|it| processes.contains(it)).map(|_| centre).ok_or(Trouble::FocusLost)
    }

    async fn centre(&self, processes: &[u32], control: &Control) -> Result<Point, Trouble> {
        if self.ancestors(control).iter().any(|it| it.is_popover) {
            return Err(Trouble::Unable("the toolkit does not tell where it is".into()));
        }
        let rect = self.bus.extents(&control.object, control.toolkit).await?;
        let (mut x, mut y) = (rect.x + rect.width / 2.0, rect.y + rect.height / 2.0);
        // Whatever is drawn where a scrolled-away control would be must not get its click.
        let mut is_drawn = rect.width > 0.0 && rect.height > 0.0;
        let holders = self.ancestors(control).into_iter().take_while(|it| !it.role.is_in_menus());
        for holder in holders.filter(|it| it.role.scrolls() && !control.role.is_in_menus()) {
            let frame = self.bus.extents(&holder.object, holder.toolkit).await?;
            is_drawn &= (frame.x..frame.right()).contains(&x) && (frame.y..frame.bottom()).contains(&y);
        }
        if !is_drawn || control.toolkit != Toolkit::Gtk4 && !control.states.has(State::Showing) {
            return Err(Trouble::Unable("it is not on the screen; scroll to it first".into()));
        }
        if control.toolkit == Toolkit::Gtk4 {
            let window = self.screen.rect(self.pane(processes, Some(control))?.client).ok_or_else(super::gone)?;
            // The window's own border lies around what GTK measures from.
            x += window.x + (window.width - control.window_rect.width) / 2.0;
            y += window.y + (window.height - control.window_rect.height) / 2.0;
        }
        Ok((x, y))
    }

    async fn move_to(&self, point: Point) -> Result<(), Trouble> {
        self.fake(MOTION_NOTIFY_EVENT, 0, point)?;
        self.screen.sync()?;
        sleep(NOTICE).await;
        Ok(())
    }

    fn click(&self, kind: ClickKind) -> Result<(), Trouble> {
        let buttons: &[u8] = match kind {
            ClickKind::Single => &[1],
            ClickKind::Double => &[1, 1],
            ClickKind::Right => &[3],
            ClickKind::Holding(_) => return Err(Trouble::Unable("no key can be held during a click".into())),
        };
        for button in buttons {
            self.fake(BUTTON_PRESS_EVENT, *button, (0.0, 0.0))?;
            self.fake(BUTTON_RELEASE_EVENT, *button, (0.0, 0.0))?;
        }
        self.screen.sync()
    }

    fn fake(&self, event: u8, detail: u8, (x, y): Point) -> Result<(), Trouble> {
        self.screen.x.xtest_fake_input(event, detail, x11rb::CURRENT_TIME, self.screen.root, x as i16, y as i16, 0)?;
        Ok(())
    }

    /// The window of the control, or else the topmost.
    fn pane(&self, processes: &[u32], control: Option<&Control>) -> Result<Pane, Trouble> {
        let panes = self.panes_of(processes).into_iter().filter(|pane| !pane.is_popup);
        let best = panes.max_by_key(|pane| control.is_some_and(|it| it.window_title == pane.title));
        best.ok_or_else(|| Trouble::Unable("the program has no window on the X server".into()))
    }
}

/// A pressed mouse button, which is released when this is dropped.
struct HeldButton<'a>(&'a Atspi);

impl<'a> HeldButton<'a> {
    fn press(backend: &'a Atspi) -> Result<Self, Trouble> {
        backend.fake(BUTTON_PRESS_EVENT, 1, (0.0, 0.0)).map(|()| Self(backend))
    }
}

impl Drop for HeldButton<'_> {
    fn drop(&mut self) {
        let _ = self.0.fake(BUTTON_RELEASE_EVENT, 1, (0.0, 0.0)).and_then(|()| self.0.screen.sync());
    }
}
