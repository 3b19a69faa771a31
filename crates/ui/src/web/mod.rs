//! The surface of a web page: Chromium, over our own DevTools client.
//!
//! The client is our own because it has to speak over a pipe, which opens no port and ends the browser with us, and
//! has to follow cross-site frames and answer dialogs while a command is pending.

mod browser;
mod devtools;
mod documents;
mod emulation;
mod faults;
mod fence;
mod files;
mod habits;
mod input;
mod intercept;
mod keys;
mod locate;
mod looks;
mod navigation;
mod network;
mod obtaining;
mod picture;
mod pixels;
mod pointer;
mod read;
mod recorder;
mod reloads;
mod restraint;
mod sandbox;
mod secrets;
mod simulation;
mod socket;
mod socket_gate;
mod state;
mod storage;
mod tabs;
mod talk;
mod typing;
mod unseen;
mod vitals;
mod waking;
mod writes;

pub use browser::{Browser, BrowserError};
pub use devtools::Connection;
pub use emulation::{BasicAuth, Emulation};
pub use fence::Fence;
pub use locate::{locate_browser, locate_browsers};
pub use obtaining::{System, browsers_folder};
pub use restraint::{Restraint, names_a_write, names_signing_out};
pub use sandbox::Sandbox;
pub use storage::{Storage, Stores};
pub use tabs::TabOptions;
pub use writes::WriteWatch;
