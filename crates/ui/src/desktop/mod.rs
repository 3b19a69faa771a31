//! Native programs. A [`Backend`] reads a tree and delivers input; when to read, which tier to use and whether the
//! input had its effect are decided here, the same on every platform.

mod backend;
mod input;
mod limits;
mod secrets;
mod surface;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod platform;
#[cfg(all(test, not(windows)))]
#[allow(dead_code, reason = "only its tests run here")]
#[path = "windows/model/mod.rs"]
mod windows_model;

use std::sync::Arc;
use std::time::Duration;

use elenchos_evidence::Outcome;
pub use limits::unservable;
pub use platform::Display;

use crate::Surface;

/// The launched program, across restarts.
#[derive(Clone)]
pub struct Program {
    /// The root of its processes, while there are any.
    pub tree_root: Arc<dyn Fn() -> Option<u32> + Send + Sync>,
    /// How long it may take to show its first window.
    pub readiness: Duration,
    /// A window that answers nothing for this long has hung.
    pub hang_limit: Duration,
}

/// Whether system-wide input may be used. On a display that is ours alone it can disturb nobody.
pub fn may_inject(display: &Display) -> bool {
    display.is_private() || elenchos_host::env::switch("ALLOW_INPUT_INJECTION")
}

/// The reason that is given when system-wide input is not allowed.
pub const INJECTION_IS_OFF: &str = "tier C takes the focus and can mix with the user's typing, so it is off until they set ELENCHOS_ALLOW_INPUT_INJECTION=1";

/// The windows of `program` on `display`. None needs to be open yet.
pub async fn open(display: &Display, program: Program) -> Result<Box<dyn Surface>, Outcome> {
    let backend = platform::connect(display).await.map_err(Outcome::fault)?;
    Ok(Box::new(surface::Desktop::new(backend, program, may_inject(display))))
}
