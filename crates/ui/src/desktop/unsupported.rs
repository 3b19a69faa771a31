//! A platform with no back end.

use std::ffi::OsString;
use std::sync::Arc;

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;

use super::backend::Backend;

const UNSUPPORTED: &str = "desktop programs can be driven only on Linux and Windows";

/// Where a program's windows appear.
pub enum Display {}

impl Display {
    /// Fails if [`Self::open`] would, for want of a program or a platform.
    pub fn require(_headless: bool) -> Result<(), Problem> {
        Err(unsupported())
    }

    /// The user's own display, or a private one if there is none or `headless` is set.
    pub async fn open(_: &Launcher, _headless: bool) -> Result<Self, Problem> {
        Err(unsupported())
    }

    /// The variables to set, and with `None` to remove, for a program that is to appear here.
    pub fn env(&self) -> Vec<(OsString, Option<OsString>)> {
        match *self {}
    }

    pub fn is_private(&self) -> bool {
        match *self {}
    }

    /// Ends whatever was started for it. Dropping it does so too, without waiting.
    pub async fn close(&self) {
        match *self {}
    }
}

pub(super) async fn connect(display: &Display) -> Result<Arc<dyn Backend>, String> {
    match *display {}
}

fn unsupported() -> Problem {
    Problem::new(Code::NoDesktop, UNSUPPORTED, "run this test on one of those")
}
