//! Reading and driving a user interface.
//!
//! A [`Surface`] only reads a tree and delivers input. Finding what a sentence names, deciding a check and waiting for
//! the interface to settle are the same for every surface, and the [`Driver`] does them.
//!
//! Internal to Elenchos: this API may change in any release.

mod check;
mod cover;
pub mod desktop;
mod driver;
mod explore;
mod find;
mod surface;
mod view;
pub mod web;
mod widget;

pub use driver::{Driver, Interests, Layout, Look, Pace, Retraction, Take};
pub use explore::{
    Changes, Covered, Gesture, Match, Move, MoveKind, Recording, Refs, Screen, Sketch, SketchLine, Tree,
};
pub use surface::{Pulse, Reloads, Sent, Surface};
