//! Looks at what an application has done outside its screen: files, SQLite databases, HTTP replies and output.
//!
//! No probe of a file or a database changes what it looks at. Internal to Elenchos: this API may change in any release.

pub mod auth;
mod excerpt;
pub mod files;
pub mod http;
pub mod output;
pub mod results;
pub mod scope;
pub mod sqlite;
