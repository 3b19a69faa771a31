//! Pointing children at other addresses than their commands and variables name.

use std::ffi::{OsStr, OsString};
use std::fmt::Debug;

use super::Command;

/// Rewrites what a child is told, such as the address of a database that it gets a copy of.
pub trait Redirect: Debug + Send + Sync {
    /// An argument or a path, with every whole address in it rewritten.
    fn text(&self, text: &str) -> String;

    /// A variable's value. Its name may show that it is a part of an address.
    fn variable(&self, name: &str, value: &str) -> String;

    /// Variables for a child that would otherwise not have them.
    fn additions(&self) -> Vec<(String, String)>;
}

/// Rewrites the words and variables of `command`, and the `inherited` variables that it does not set.
pub(super) fn apply(redirect: &dyn Redirect, command: &mut Command, inherited: Vec<(OsString, OsString)>) {
    for word in &mut command.argv {
        *word = word.to_str().map_or_else(|| word.clone(), |text| redirect.text(text).into());
    }
    let rewritten = |name: &OsStr, value: &OsStr| {
        let new = redirect.variable(name.to_str()?, value.to_str()?);
        (*new != *value).then(|| OsString::from(new))
    };
    for (name, value) in &mut command.env {
        *value = value.take().map(|value| rewritten(name, &value).unwrap_or(value));
    }
    let additions = redirect.additions().into_iter().map(|(name, value)| (OsString::from(name), value.into()));
    let missing = additions.filter(|(name, _)| inherited.iter().all(|(known, _)| known != name));
    let changed = inherited.iter().filter_map(|(name, value)| Some((name.clone(), rewritten(name, value)?)));
    command.env.splice(..0, missing.chain(changed).map(|(name, value)| (name, Some(value))));
}
