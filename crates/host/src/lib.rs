//! Supervised processes, ports, git and HTTP clients.
//!
//! Internal to Elenchos: this API may change in any release.

pub mod env;
pub mod git;
pub mod http;
pub mod leftovers;
#[cfg(target_os = "macos")]
mod libproc;
mod locked;
mod memory;
mod opener;
mod own_program;
pub mod parallel;
pub mod ports;
mod process;
#[cfg(target_os = "linux")]
mod procfs;
pub mod scratch;
pub mod tree;
mod url_prefix;
pub mod watch;
#[cfg(windows)]
mod win32;

pub use locked::Locked;
pub use memory::return_large_blocks;
pub use own_program::own_command;
pub use process::{
    Access, Capture, Child, Command, Confinement, Container, Finished, Gap, Guard, GuardMeans, Isolator, LaunchError,
    Launcher, Outcome, Pipes, Reader, Redirect, Sink, Stream, Writer, supervise_if_asked,
};
pub use url_prefix::UrlPrefix;
#[cfg(windows)]
pub use win32::file::FileStatus;
