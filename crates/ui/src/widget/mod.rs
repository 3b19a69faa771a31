//! The kinds of widget that take more than one click or one reading. Each module says how its kind is found, driven and
//! read, by its roles and its behaviour and in terms of a view, so that it serves any surface.

pub mod dropdown;
pub mod editor;
pub mod native_dialog;
pub mod notice;
pub mod popup;
mod segments;
mod sign_in;
pub mod slider;
mod sorting;
mod toggle;
pub mod tree;
pub mod upload;

use elenchos_evidence::Outcome;

use crate::view::{Handle, View};

/// A control that an earlier input of the same sentence went to.
fn still_there(view: &View, control: Handle, what: &str) -> Result<usize, Outcome> {
    view.index_of(control).ok_or_else(|| Outcome::violated(format!("{what} to stay on the page"), "that it went"))
}
