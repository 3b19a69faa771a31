//! What a sentence of the step language means: an [`Action`] or a [`Check`].
//!
//! Every `String` in these types may hold `{{name}}` placeholders. They are filled after parsing, so a variable's
//! value is always text and can never change what a sentence means.

mod action;
mod check;
mod effect;
mod looks;
mod parts;
mod polarity;
mod print;
mod simulation;
mod target;

pub use action::{Action, ClickKind, DialogAnswer, Edge, Edit, Keys, Modifier, PageAction, Side, TabChoice};
pub use check::{
    Check, Comparison, Formula, Operation, Operator, Order, PageCheck, Presence, Qualifier, Quantity, Shade, State,
    StorageArea, Term,
};
pub use effect::{EffectCheck, FileTest, HttpCall, JsonTest, JsonType, OutputTest, Query, Run, Stream};
pub use looks::{Direction, Hue, Look, Painted};
pub use polarity::Polarity;
pub use simulation::{Requests, Simulation, Treatment};
pub use target::{Name, Position, Role, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Sentence {
    Action(Action),
    Check(Check),
}
