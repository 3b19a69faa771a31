//! The locations that a store knows by name.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use elenchos_base::Code;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::fault::fault;
use super::location::{Address, CredentialSource, Location};
use crate::CommandEnv;
use crate::store::{FORMAT_VERSION, Head, Store, unwritable, write_durably};
use crate::stream::Stop;

pub const ORIGIN: &str = "origin";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Binding {
    #[serde(flatten)]
    pub address: Address,
    pub credential: CredentialSource,
    /// The store in which it was added.
    pub store: PathBuf,
    /// The last record that the location is known to have held.
    pub seen: Head,
}

pub struct Bindings {
    path: PathBuf,
    pub by_name: BTreeMap<String, Binding>,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format_version: u32,
    content: T,
}

pub fn save(path: &Path, content: &impl Serialize) -> Result<(), Stop> {
    let json = serde_json::to_string_pretty(&Stored { format_version: FORMAT_VERSION, content });
    write_durably(path, json.map_err(|error| unwritable(path, error))? + "\n")
}

/// The inner error says why a file that is there cannot be used.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<Result<T, String>>, Stop> {
    let stored = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Ok(Some(Err(error.to_string()))),
        Ok(bytes) => serde_json::from_slice::<Stored<serde_json::Value>>(&bytes),
    };
    if stored.as_ref().is_ok_and(|stored| stored.format_version > FORMAT_VERSION) {
        return Err(fault(Code::SyncClientTooOld, format!("a later release wrote {}", path.display())));
    }
    Ok(Some(stored.and_then(|stored| serde_json::from_value(stored.content)).map_err(|error| error.to_string())))
}

impl Bindings {
    pub fn of(store: &Store) -> Result<Self, Stop> {
        let path = store.folder().join("sync").join("locations.json");
        let by_name = load(&path)?.transpose().map_err(|why| {
            let message = format!("{} cannot be read: {why}", path.display());
            Stop::failure(Code::LocationsUnreadable, message, "delete it, and add the locations again")
        })?;
        Ok(Self { path, by_name: by_name.unwrap_or_default() })
    }

    pub fn save(&self) -> Result<(), Stop> {
        save(&self.path, &self.by_name)
    }

    /// Finds a location by name. With no name, it takes the only one, or else `origin`.
    pub fn pick(&self, name: Option<&str>) -> Result<(String, Binding), Stop> {
        let only = self.by_name.keys().next().filter(|_| self.by_name.len() == 1);
        let name = name.or(only.map(String::as_str)).unwrap_or(ORIGIN);
        let binding = self.by_name.get(name).ok_or_else(|| {
            let hint =
                "`elenchos context sync list` shows them, and `elenchos context sync add NAME LOCATION` adds one";
            Stop::refusal(Code::Usage, format!("there is no location named {name}"), hint)
        })?;
        Ok((name.into(), binding.clone()))
    }

    pub fn note_seen(store: &Store, name: &str, head: &Head) -> Result<(), Stop> {
        let mut bindings = Self::of(store)?;
        let Some(binding) = bindings.by_name.get_mut(name).filter(|it| it.seen != *head) else { return Ok(()) };
        binding.seen = head.clone();
        bindings.save()
    }
}

impl Binding {
    /// A store that came with someone's repository must not choose a secret of ours, and where to send it.
    pub async fn open(&self, env: &CommandEnv<'_>, store: &Store) -> Result<Box<dyn Location>, Stop> {
        if self.store != store.folder() && self.credential != CredentialSource::Usual {
            let location = &self.address.location;
            return Err(fault(
                Code::SyncCopiedStoreUnresolved,
                format!("this store was moved or copied since {location} was added"),
            ));
        }
        self.address.open(env, &self.credential).await
    }
}
