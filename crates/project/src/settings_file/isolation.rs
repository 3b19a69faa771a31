//! The `isolation` section.

use std::path::PathBuf;

use elenchos_contract::{Json, Problem};

use super::{Key, command_line, one_or_more, section, set, words};
use crate::{IsolationMode, IsolationSettings};

pub(super) const ISOLATION: &[Key<IsolationSettings>] = &[
    ("mode", |to, value| set(&mut to.mode, mode(value)?)),
    ("image", |to, value| set(&mut to.image, Some(value.text()?))),
    ("engine", |to, value| set(&mut to.engine, Some(command_line(value)?))),
    ("engineArgs", |to, value| set(&mut to.engine_args, words(value)?)),
    ("writable", |to, value| set(&mut to.writable, paths(value)?)),
    ("readable", |to, value| set(&mut to.readable, paths(value)?)),
    ("hidden", |to, value| paths(value).map(|paths| to.hidden.extend(paths))),
    ("agentState", |to, value| set(&mut to.agent_state, paths(value)?)),
    ("passEnv", |to, value| set(&mut to.pass_env, texts(value)?)),
];

/// A file that names the mode drops all that earlier ones opened, so that the team's cannot weaken the user's.
pub(super) fn read(to: &mut IsolationSettings, object: &Json) -> Result<(), Problem> {
    if object.members()?.iter().any(|(key, _)| key == "mode") {
        let IsolationSettings { image, hidden, .. } = std::mem::take(to);
        *to = IsolationSettings { image, hidden, ..IsolationSettings::default() };
    }
    section(to, object, ISOLATION)
}

fn mode(value: &Json) -> Result<IsolationMode, Problem> {
    let name = value.text()?;
    let found = IsolationMode::ALL.into_iter().find(|mode| mode.name() == name);
    found.ok_or_else(|| value.must_be("\"none\", \"guard\", \"sandbox\" or \"container\""))
}

fn texts(value: &Json) -> Result<Vec<String>, Problem> {
    one_or_more(value)?.iter().map(Json::text).collect()
}

fn paths(value: &Json) -> Result<Vec<PathBuf>, Problem> {
    Ok(texts(value)?.into_iter().map(PathBuf::from).collect())
}
