//! Linux: trees and tier A through AT-SPI; windows, keys and pictures through X11.

mod ask;
mod bus;
mod display;
mod gestures;
mod keyboard;
mod nodes;
mod role;
mod screen;
mod walk;

use std::fs;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bus::{Bus, Object, State, Toolkit};
pub use display::Display;
use elenchos_host::Locked;
use futures_util::future::join_all;
use nodes::{Control, Controls, Window};
use screen::{Pane, Screen};
use walk::{Walk, Widget};

use super::backend::{Backend, Gesture, PicturedWindow, Request, Strokes, Trouble, Windows};
use crate::view::Handle;

const MUTE_IN_GTK4: [&str; 3] = ["GtkCellView", "GtkIconView", "GtkTreeView"];

struct Atspi {
    bus: Bus,
    screen: Screen,
    controls: Mutex<Controls>,
    /// The field that the last input filled. Tier A moves no focus, yet a key that follows is meant for it.
    filled: Mutex<Option<Handle>>,
    mute_widget: Mutex<Option<String>>,
}

pub(super) async fn connect(display: &Display) -> Result<Arc<dyn Backend>, String> {
    let bus = Bus::connect(&display.accessibility).await;
    Ok(Arc::new(Atspi {
        bus: bus.map_err(|error| format!("the accessibility bus cannot be reached: {error}"))?,
        screen: Screen::connect(&display.server)?,
        controls: Mutex::default(),
        filled: Mutex::default(),
        mute_widget: Mutex::default(),
    }))
}

impl From<zbus::Error> for Trouble {
    fn from(error: zbus::Error) -> Self {
        if bus::is_refusal(&error) { gone() } else { Self::Fault(format!("the window cannot be read: {error}")) }
    }
}

fn gone() -> Trouble {
    Trouble::Blocked("it has gone".into())
}

fn processes(root: u32) -> Vec<u32> {
    elenchos_host::tree::members(root)
}

impl Atspi {
    async fn applications(&self, processes: &[u32]) -> zbus::Result<Vec<Object>> {
        let all = self.bus.applications().await?;
        let owners = join_all(all.iter().map(|it| self.bus.process_of(it))).await;
        let ours =
            all.into_iter().zip(owners).filter(|(_, owner)| owner.as_ref().is_ok_and(|it| processes.contains(it)));
        Ok(ours.map(|(application, _)| application).collect())
    }

    /// Toolkits answer from their main loop, so an answer shows that it turns.
    async fn answer_of(&self, processes: &[u32]) {
        let applications = self.applications(processes).await.unwrap_or_default();
        join_all(applications.iter().map(|it| self.bus.children(it))).await;
    }

    fn panes_of(&self, processes: &[u32]) -> Vec<Pane> {
        self.screen.panes().into_iter().filter(|pane| pane.process.is_some_and(|it| processes.contains(&it))).collect()
    }

    /// Finds the control of a handle, provided that it can take input.
    fn control(&self, handle: Handle) -> Result<Control, Trouble> {
        match self.controls.locked().get(handle) {
            Some(control) if control.is_behind_modal => Err(Trouble::Blocked("a modal dialog is in the way".into())),
            control => control.cloned().ok_or_else(gone),
        }
    }

    /// Lists a control's ancestors, the nearest first.
    fn ancestors(&self, control: &Control) -> Vec<Control> {
        let controls = self.controls.locked();
        std::iter::successors(Some(control), |it| controls.get(it.parent?)).skip(1).cloned().collect()
    }
}

#[async_trait]
impl Backend for Atspi {
    async fn read(&self, root: u32) -> Result<Option<Windows>, Trouble> {
        let processes = processes(root);
        let (mut windows, panes) = (Vec::new(), self.panes_of(&processes));
        // Qt tells only the window manager.
        let is_modal = |widget: &Widget| {
            widget.states.has(State::Modal) || panes.iter().any(|pane| pane.is_modal && pane.title == widget.name)
        };
        for application in self.applications(&processes).await? {
            let toolkit = self.bus.toolkit(&application).await?;
            let widgets = Walk::new(&self.bus, toolkit).windows(&application).await?;
            windows.extend(widgets.into_iter().map(|widget| Window { toolkit, is_modal: is_modal(&widget), widget }));
        }
        let of_gtk4 = windows.iter().filter(|it| it.toolkit == Toolkit::Gtk4).flat_map(|it| it.widget.all());
        *self.mute_widget.locked() =
            of_gtk4.map(|it| &it.name).find(|name| MUTE_IN_GTK4.contains(&name.as_str())).cloned();
        // One that the server does not know by its title is a popup, or a dialog with none.
        let height =
            |window: &Window| panes.iter().rposition(|pane| pane.title == window.widget.name && !pane.is_popup);
        windows.sort_by_key(|window| (height(window).unwrap_or(usize::MAX), window.widget.states.has(State::Active)));
        Ok((!windows.is_empty()).then(|| self.controls.locked().describe(&windows)))
    }

    async fn ask(&self, control: Handle, request: Request<'_>) -> Result<(), Trouble> {
        self.request(control, request).await?;
        *self.filled.locked() = matches!(request, Request::SetText(_)).then_some(control);
        Ok(())
    }

    async fn post(&self, root: u32, control: Option<Handle>, strokes: Strokes<'_>) -> Result<(), Trouble> {
        self.post_keys(&processes(root), control.map(|it| self.control(it)).transpose()?, strokes)
    }

    async fn inject(&self, root: u32, gesture: Gesture<'_>) -> Result<(), Trouble> {
        let filled = self.filled.locked().take().filter(|field| self.control(*field).is_ok());
        let gesture = match gesture {
            Gesture::Strokes(None, strokes) => Gesture::Strokes(filled, strokes),
            aimed => aimed,
        };
        self.perform(&processes(root), gesture).await
    }

    async fn ping(&self, root: u32) {
        self.answer_of(&processes(root)).await;
    }

    async fn screenshot(&self, root: u32) -> Option<Vec<u8>> {
        self.screen.picture(&processes(root))
    }

    fn pictured_windows(&self, root: u32) -> Vec<PicturedWindow> {
        self.screen.pictured_windows(&processes(root))
    }

    fn mute_widget(&self) -> Option<String> {
        self.mute_widget.locked().clone()
    }

    fn has_lazy_tree(&self, root: u32) -> bool {
        let is_chromium = |process: &u32| {
            let program = fs::read_link(format!("/proc/{process}/exe"));
            program.is_ok_and(|it| {
                ["resources.pak", "chrome_100_percent.pak"].iter().any(|name| it.with_file_name(name).exists())
            })
        };
        let has_flag = |process: u32| {
            let words = fs::read(format!("/proc/{process}/cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&words).contains("--force-renderer-accessibility")
        };
        let chromiums: Vec<u32> = processes(root).into_iter().filter(is_chromium).collect();
        !chromiums.is_empty() && !chromiums.into_iter().any(has_flag)
    }
}
