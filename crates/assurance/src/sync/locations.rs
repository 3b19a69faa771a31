//! `sync add`, `list` and `remove`, and `clone`.

use std::path::Path;

use elenchos_base::Code;
use serde::Serialize;

use super::bindings::{Binding, Bindings, ORIGIN};
use super::fault::Fault;
use super::location::{Access, Address, CredentialSource, Kind, Location};
use super::survey::{self, Standing};
use super::transfer::{Chain, Incoming, PullDone};
use crate::Desk;
use crate::store::{FOLDER, Head, Store};
use crate::stream::{Done, Event, Next, Stop};

#[derive(Serialize)]
struct ProbeStarted<'a> {
    name: &'a str,
    kind: Kind,
}

impl Event for ProbeStarted<'_> {
    const TYPE: &'static str = "sync_probe_started";

    fn text(&self) -> Option<String> {
        Some(format!("trying {}", self.name))
    }
}

#[derive(Serialize)]
struct Probe<'a> {
    name: &'a str,
    kind: Kind,
    tier: u8,
    detail: String,
}

impl Event for Probe<'_> {
    const TYPE: &'static str = "sync_probe";

    fn text(&self) -> Option<String> {
        Some(format!("{} is {}", self.name, self.detail))
    }

    fn is_result(&self) -> bool {
        true
    }
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    #[serde(flatten)]
    address: &'a Address,
}

#[derive(Serialize)]
struct Locations<'a> {
    locations: Vec<Row<'a>>,
}

impl Event for Locations<'_> {
    const TYPE: &'static str = "sync_locations";

    fn text(&self) -> Option<String> {
        let lines: Vec<_> =
            self.locations.iter().map(|row| format!("{}  {}", row.name, row.address.location)).collect();
        Some(if lines.is_empty() { "there are no locations".into() } else { lines.join("\n") })
    }

    fn is_result(&self) -> bool {
        true
    }
}

#[derive(Serialize)]
struct Removed<'a> {
    name: &'a str,
}

impl Event for Removed<'_> {
    const TYPE: &'static str = "sync_removed";

    fn text(&self) -> Option<String> {
        Some(format!("removed {}; what it holds is untouched", self.name))
    }

    fn is_result(&self) -> bool {
        true
    }
}

/// Opens a location, and returns it with the number of its records.
async fn probe(
    desk: &Desk<'_>,
    name: &str,
    address: &Address,
    credential: &CredentialSource,
) -> Result<(Box<dyn Location>, u64), Stop> {
    desk.stream.emit(&ProbeStarted { name, kind: address.kind });
    let location = address.open(desk, credential).await?;
    let length = survey::length(&*location).await?;
    let (tier, detail) = match location.access().await? {
        Access::Writable => (1, "writable".into()),
        Access::Unguarded(why) => (2, format!("read-only: {why}")),
        Access::ReadOnly(why) => (3, format!("read-only: {why}")),
    };
    desk.stream.emit(&Probe { name, kind: address.kind, tier, detail });
    Ok((location, length))
}

fn bind(store: &Store, name: &str, address: Address, credential: CredentialSource, seen: Head) -> Result<(), Stop> {
    let mut bindings = Bindings::of(store)?;
    bindings.by_name.insert(name.into(), Binding { address, credential, store: store.folder().into(), seen });
    bindings.save()
}

pub async fn add(desk: &Desk<'_>, name: &str, location: &str, credential: CredentialSource) -> Result<Done, Stop> {
    let is_word =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
    if !is_word || ["add", "list", "remove", "status", "doctor", "help"].contains(&name) {
        return Err(Stop::refusal(
            Code::Usage,
            format!("`{name}` cannot name a location"),
            "use a word such as origin",
        ));
    }
    let writer = desk.store()?.into_rebasing_writer(desk.stream)?;
    let (address, earlier) = (Address::parse(location, desk.cwd)?, Bindings::of(&writer)?.by_name.remove(name));
    if earlier.as_ref().is_some_and(|it| it.address != address) {
        return Err(Stop::refusal(Code::Usage, format!("{name} is another location's name"), "remove that one first"));
    }
    if address.kind == Kind::Dir {
        // Not its parents: they are missing when a drive is not mounted. The probe reports a failure.
        let _ = std::fs::create_dir(&address.location);
    }
    let (location, _) = probe(desk, name, &address, &credential).await?;
    let seen = earlier.map(|it| it.seen).unwrap_or_default();
    let relation = survey::survey(&writer, &*location, &seen).await?;
    if relation.kind == Standing::ForeignLineage {
        return Err(Fault::ForeignLineage.stop(relation.describe(name)));
    }
    bind(&writer, name, address, credential, seen)?;
    Ok(Done::complete().then([Next::new(["context", "sync", name], "pull and push")]))
}

pub fn list(desk: &Desk<'_>) -> Result<Done, Stop> {
    let bindings = Bindings::of(&desk.store()?)?;
    let locations = bindings.by_name.iter().map(|(name, it)| Row { name, address: &it.address }).collect();
    desk.stream.emit(&Locations { locations });
    Ok(Done::complete())
}

pub fn remove(desk: &Desk<'_>, name: &str) -> Result<Done, Stop> {
    let writer = desk.writer()?;
    let mut bindings = Bindings::of(&writer)?;
    bindings.pick(Some(name))?;
    bindings.by_name.remove(name);
    bindings.save()?;
    desk.stream.emit(&Removed { name });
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
    desk: &Desk<'_>,
    location: &str,
    dir: Option<&Path>,
    credential: CredentialSource,
) -> Result<Done, Stop> {
    let root = dir.map_or_else(|| desk.project.root.clone(), |dir| desk.cwd.join(dir));
    let root = elenchos_base::paths::resolve(&root).unwrap_or(root);
    require_unused(&root)?;
    let address = Address::parse(location, desk.cwd)?;
    let (location, length) = probe(desk, ORIGIN, &address, &credential).await?;
    if length == 0 {
        return Err(Fault::Empty.stop(format!("{} holds no store", address.location)));
    }
    let incoming = Incoming::fetch(&*location, Chain::default(), length, None).await?;
    let mut writer = Store::create(&root)?.into_writer(desk.stream)?;
    require_unused(&root)?;
    // First, so that a pull can finish a clone that was killed.
    bind(&writer, ORIGIN, address, credential, incoming.links.last().map(|it| it.head()).unwrap_or_default())?;
    let done = incoming.land(&mut writer, ORIGIN, desk.stream)?;
    desk.stream.emit(&PullDone { dir: Some(root.display().to_string()), ..done });
    Ok(Done::complete())
}
