//! The windows of the launched program, as Win32 knows them.

use std::time::Duration;

use super::model::canvas::compose;
use super::model::names::{forces_accessibility, is_chromium_class};
use super::on_own_thread;
use super::win32::{Window, command_line};
use crate::desktop::backend::Trouble;

/// The open list of a dropdown.
pub const DROPDOWN_LIST: &str = "ComboLBox";
const SHADOW: &str = "SysShadow";
/// A ping that has been given up leaves its thread waiting no longer than this.
const PING_SLICE: Duration = Duration::from_millis(500);

/// The program's processes at one moment.
#[derive(Clone)]
pub struct Processes(Vec<u32>);

impl Processes {
    pub fn under(root: u32) -> Self {
        Self(elenchos_host::tree::members(root))
    }

    pub fn own(&self, window: Window) -> bool {
        window.process().is_some_and(|process| self.0.contains(&process))
    }

    /// Lists the program's windows, dialogs and popup menus included, topmost first.
    pub fn windows(&self) -> Vec<Window> {
        let is_shown = |window: &Window| window.is_visible() && !window.is_cloaked() && window.class() != SHADOW;
        Window::all().into_iter().filter(|window| self.own(*window) && is_shown(window)).collect()
    }

    /// The window that a person would say is in front: no menu or tooltip, and none that a dialog blocks.
    pub fn front(&self) -> Option<Window> {
        let rank = |window: &Window| (!window.is_enabled(), !window.has_title_bar(), window.title().is_empty());
        self.windows().into_iter().min_by_key(rank)
    }

    pub fn have_focus(&self) -> bool {
        Window::foreground().is_some_and(|window| self.own(window))
    }

    pub async fn ping(&self) {
        for window in Window::all().into_iter().filter(|window| self.own(*window) && window.is_visible()) {
            while on_own_thread(move || window.answers(PING_SLICE)).await == Ok(false) {
                // Windows may give up at once on a window that it knows has hung.
                tokio::time::sleep(PING_SLICE / 10).await;
            }
        }
    }

    pub async fn screenshot(&self) -> Option<Vec<u8>> {
        let shown = self.windows().into_iter().filter(|window| !window.is_minimized());
        on_own_thread(|| compose(&shown.filter_map(Window::picture).collect::<Vec<_>>())).await.ok()?
    }

    pub fn have_lazy_tree(&self) -> bool {
        let mut windows = self.windows().into_iter().flat_map(|window| [vec![window], window.descendants()].concat());
        windows.any(|window| is_chromium_class(&window.class()))
            && !self.0.iter().filter_map(|process| command_line(*process)).any(|line| forces_accessibility(&line))
    }
}

/// A modal dialog disables its owner. Calls and posted keys would still reach that, though no person could.
pub fn require_usable(top_level: Window) -> Result<(), Trouble> {
    if !top_level.is_visible() {
        return Err(Trouble::Blocked("its window has gone".to_owned()));
    }
    if top_level.is_enabled() {
        return Ok(());
    }
    let is_its_dialog =
        |it: &Window| it.owner() == Some(top_level) && it.is_visible() && it.process() == top_level.process();
    Err(Trouble::Blocked(match Window::all().into_iter().find(is_its_dialog) {
        Some(dialog) => format!("the \"{}\" dialog is in the way", dialog.title()),
        None => "its window is disabled, as it is behind a dialog".to_owned(),
    }))
}

pub fn no_window() -> Trouble {
    Trouble::Blocked("the program has no window".to_owned())
}
