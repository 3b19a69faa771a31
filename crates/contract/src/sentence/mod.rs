//! What a sentence of the step language means: an [`Action`] or a [`Check`].
//!
//! Every `String` in these types may hold `{{name}}` placeholders. They are filled after parsing, so a variable's
//! value is always text and can never change what a sentence means.

mod action;
mod check;
mod parts;
mod polarity;
mod print;
mod target;

pub use action::{Action, ClickKind, DialogAnswer, Edge, Edit, HttpCall, Keys, Modifier, PageAction, Side, TabChoice};
pub use check::{
    Check, Comparison, EffectCheck, FileTest, Operator, PageCheck, Presence, Qualifier, Quantity, Shade, State,
    StorageArea,
};
pub use polarity::Polarity;
pub use target::{Name, Position, Role, Target};

#[derive(Debug, Clone, PartialEq)]
pub enum Sentence {
    Action(Action),
    Check(Check),
}
