//! Pointing children at other addresses than their commands and variables name.

use std::fmt::Debug;

/// Rewrites what a child is told, such as the address of a database that it gets a copy of.
pub trait Redirect: Debug + Send + Sync {
    /// An argument or a path, with every whole address in it rewritten.
    fn text(&self, text: &str) -> String;

    /// A variable's value. Its name may show that it is a part of an address.
    fn variable(&self, name: &str, value: &str) -> String;

    /// Variables for a child that would otherwise not have them.
    fn additions(&self) -> Vec<(String, String)>;
}
