//! Windows. The tree and tier A come from UI Automation; windows, tiers B and C, hangs and pictures from Win32.

mod automation;
mod controls;
mod inject;
mod model;
mod post;
mod program;
#[cfg(test)]
mod tests;
mod uia;
mod win32;

use std::ffi::OsString;
use std::sync::Arc;

use elenchos_base::Problem;
use elenchos_host::Launcher;

use super::backend::{Backend, Trouble};

/// The user's own desktop. There is no private one, so a headless run shows its windows too.
pub struct Display(());

impl Display {
    pub fn require(_headless: bool) -> Result<(), Problem> {
        Ok(())
    }

    pub async fn open(_: &Launcher, _headless: bool) -> Result<Self, Problem> {
        Ok(Self(()))
    }

    pub fn env(&self) -> Vec<(OsString, Option<OsString>)> {
        Vec::new()
    }

    pub fn is_private(&self) -> bool {
        false
    }

    pub async fn close(&self) {}
}

pub(super) async fn connect(_: &Display) -> Result<Arc<dyn Backend>, String> {
    win32::use_physical_pixels();
    match on_own_thread(uia::Automation::new).await {
        Ok(Ok(automation)) => Ok(Arc::new(automation::Automated::new(automation))),
        Ok(Err(error)) => Err(format!("UI Automation cannot be started: {error}")),
        Err(_) => Err("UI Automation cannot be started: there is no thread for it".to_owned()),
    }
}

/// For calls that wait for the program. One that never returns holds up neither later calls nor our exit, as it would
/// in a pool.
async fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Trouble> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let started = std::thread::Builder::new().spawn(move || uia::in_apartment(|| _ = sender.send(work())));
    started.map_err(|error| Trouble::Fault(format!("a thread cannot be started: {error}")))?;
    receiver.await.map_err(|_| Trouble::Fault("a call to Windows ended without an answer".to_owned()))
}
