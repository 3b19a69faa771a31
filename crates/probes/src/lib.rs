//! Looks at what an application has done outside its screen: files, databases, HTTP replies, output and pictures.
//!
//! No probe of a file or a database changes what it looks at. Internal to Elenchos: this API may change in any release.

pub mod auth;
mod excerpt;
pub mod files;
pub mod http;
pub mod output;
pub mod pictures;
pub mod results;
pub mod scope;
pub mod sql;
pub mod sqlite;
