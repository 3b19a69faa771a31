//! What a session may look at. A scope is granted once, and asked again at every use.

mod endpoints;
mod paths;
mod resolver;

pub use endpoints::{Endpoints, Move, Route};
pub use paths::PathScope;
pub use resolver::{Resolver, SystemResolver};
