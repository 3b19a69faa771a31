//! `sync add`, `list` and `remove`, and `clone`.

use std::path::Path;

use elenchos_base::Code;

use serde_json::json;

use super::bindings::{Binding, Bindings, ORIGIN};
use super::fault::fault;
use super::location::{Access, Address, CredentialSource, Kind, Location};
use super::survey::{self, RelationKind};
use super::transfer::{Chain, Incoming, PullDone};
use crate::CommandEnv;
use crate::store::{FOLDER, Head, Store};
use crate::stream::{Done, Next, Stop};

/// Opens a location, and returns it with the number of its records.
async fn probe(
    env: &CommandEnv<'_>,
    name: &str,
    address: &Address,
    credential: &CredentialSource,
) -> Result<(Box<dyn Location>, u64), Stop> {
    env.stream.progress("sync_probe_started", json!({ "name": name, "kind": address.kind }), format!("trying {name}"));
    let location = address.open(env, credential).await?;
    let length = survey::length(&*location).await?;
    let (tier, detail) = match location.access().await? {
        Access::Writable => (1, "writable".into()),
        Access::Unguarded(why) => (2, format!("read-only: {why}")),
        Access::ReadOnly(why) => (3, format!("read-only: {why}")),
    };
    let payload = json!({ "name": name, "kind": address.kind, "tier": tier, "detail": detail });
    env.stream.result("sync_probe", payload, format!("{name} is {detail}"));
    Ok((location, length))
}

fn bind(store: &Store, name: &str, address: Address, credential: CredentialSource, seen: Head) -> Result<(), Stop> {
    let mut bindings = Bindings::of(store)?;
    bindings.by_name.insert(name.into(), Binding { address, credential, store: store.folder().into(), seen });
    bindings.save()
}

pub async fn add(env: &CommandEnv<'_>, name: &str, location: &str, credential: CredentialSource) -> Result<Done, Stop> {
    let is_word =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
    if !is_word || ["add", "list", "remove", "status", "doctor", "help"].contains(&name) {
        return Err(Stop::refusal(
            Code::Usage,
            format!("`{name}` cannot name a location"),
            "use a word such as origin",
        ));
    }
    let writer = env.store()?.into_rebasing_writer(env.stream)?;
    let (address, earlier) = (Address::parse(location, env.cwd)?, Bindings::of(&writer)?.by_name.remove(name));
    if earlier.as_ref().is_some_and(|it| it.address != address) {
        return Err(Stop::refusal(Code::Usage, format!("{name} is another location's name"), "remove that one first"));
    }
    if address.kind == Kind::Dir {
        // Not its parents: they are missing when a drive is not mounted. The probe reports a failure.
        let _ = std::fs::create_dir(&address.location);
    }
    let (location, _) = probe(env, name, &address, &credential).await?;
    let seen = earlier.map(|it| it.seen).unwrap_or_default();
    let relation = survey::survey(&writer, &*location, &seen).await?;
    if relation.kind == RelationKind::ForeignLineage {
        return Err(fault(Code::SyncForeignLineage, relation.describe(name)));
    }
    bind(&writer, name, address, credential, seen)?;
    Ok(Done::complete().then([Next::new(["context", "sync", name], "pull and push")]))
}

pub fn list(env: &CommandEnv<'_>) -> Result<Done, Stop> {
    let bindings = Bindings::of(&env.store()?)?;
    let (mut rows, mut lines) = (Vec::new(), Vec::new());
    for (name, Binding { address: Address { kind, location }, .. }) in &bindings.by_name {
        rows.push(json!({ "name": name, "kind": kind, "location": location }));
        lines.push(format!("{name}  {location}"));
    }
    let text = if lines.is_empty() { "there are no locations".into() } else { lines.join("\n") };
    env.stream.result("sync_locations", json!({ "locations": rows }), text);
    Ok(Done::complete())
}

pub fn remove(env: &CommandEnv<'_>, name: &str) -> Result<Done, Stop> {
    let writer = env.writer()?;
    let mut bindings = Bindings::of(&writer)?;
    bindings.pick(Some(name))?;
    bindings.by_name.remove(name);
    bindings.save()?;
    env.stream.result("sync_removed", json!({ "name": name }), format!("removed {name}; what it holds is untouched"));
    Ok(Done::complete())
}

/// Refuses a folder whose store has records, or is not ours.
pub(super) fn require_unused(root: &Path) -> Result<(), Stop> {
    match Store::unread(root) {
        Ok(store) if store.last_seq() > 0 => {
            let message = format!("{} holds a store already", root.join(FOLDER).display());
            Err(Stop::refusal(Code::StoreExists, message, "name another folder, or `context sync add` the location"))
        }
        Err(stop) if stop.problem.as_ref().is_none_or(|problem| problem.code != Code::NoStore) => Err(stop),
        _ => Ok(()),
    }
}

pub async fn clone(
    env: &CommandEnv<'_>,
    location: &str,
    dir: Option<&Path>,
    credential: CredentialSource,
) -> Result<Done, Stop> {
    let root = dir.map_or_else(|| env.project.root.clone(), |dir| env.cwd.join(dir));
    let root = elenchos_base::paths::resolve(&root).unwrap_or(root);
    require_unused(&root)?;
    let address = Address::parse(location, env.cwd)?;
    let (location, length) = probe(env, ORIGIN, &address, &credential).await?;
    if length == 0 {
        return Err(fault(Code::SyncLocationEmpty, format!("{} holds no store", address.location)));
    }
    let incoming = Incoming::fetch(&*location, Chain::default(), length, None).await?;
    let mut writer = Store::create(&root)?.into_writer(env.stream)?;
    require_unused(&root)?;
    // First, so that a pull can finish a clone that was killed.
    bind(&writer, ORIGIN, address, credential, incoming.links.last().map(|it| it.head()).unwrap_or_default())?;
    let done = incoming.land(&mut writer, ORIGIN, env.stream)?;
    env.stream.emit(&PullDone { dir: Some(root.display().to_string()), ..done });
    Ok(Done::complete())
}
