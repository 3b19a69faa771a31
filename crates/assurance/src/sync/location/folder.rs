//! A folder, such as one on a network drive.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use elenchos_base::Code;

use super::{Access, LARGEST_OBJECT, Location, Object};
use crate::store::MARKER;
use crate::stream::Stop;
use crate::sync::fault::fault;

pub struct Folder(PathBuf);

fn unreadable(path: &Path, error: &io::Error) -> Stop {
    let code = if error.kind() == ErrorKind::PermissionDenied {
        Code::SyncLocationDenied
    } else {
        Code::SyncLocationUnreachable
    };
    fault(code, format!("{} cannot be read: {error}", path.display()))
}

fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes).and_then(|()| file.sync_data()).inspect_err(|_| _ = fs::remove_file(path))
}

impl Folder {
    pub fn open(path: &str) -> Result<Self, Stop> {
        fs::read_dir(path).map(|_| Self(path.into())).map_err(|error| unreadable(path.as_ref(), &error))
    }

    fn temporary(&self) -> PathBuf {
        self.0.join(format!(".tmp{:016x}", fastrand::u64(..)))
    }

    /// Writes an object through a hard link, which appears whole and, unlike a rename, replaces nothing.
    fn place(&self, object: &Object) -> io::Result<()> {
        let (path, temporary) = (self.0.join(&object.key), self.temporary());
        fs::create_dir_all(path.parent().unwrap_or(&self.0))?;
        write_new(&temporary, &object.bytes)?;
        let placed = match fs::hard_link(&temporary, &path) {
            // Some file systems have no links.
            Err(error) if error.kind() != ErrorKind::AlreadyExists => match object.is_record() {
                true => write_new(&path, &object.bytes),
                false => fs::rename(&temporary, &path),
            },
            linked => linked,
        };
        let _ = fs::remove_file(&temporary);
        placed
    }
}

#[async_trait]
impl Location for Folder {
    async fn names(&self, folder: &str) -> Result<BTreeSet<String>, Stop> {
        let path = self.0.join(folder);
        let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        match fs::read_dir(&path).and_then(|entries| entries.map(name).collect()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(BTreeSet::new()),
            names => names.map_err(|error| unreadable(&path, &error)),
        }
    }

    async fn read(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, Stop> {
        let read = |path: PathBuf| match elenchos_base::paths::read_up_to(LARGEST_OBJECT, &path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some).map_err(|error| unreadable(&path, &error)),
        };
        keys.iter().map(|key| read(self.0.join(key))).collect()
    }

    async fn create(&self, objects: Vec<Object>) -> Result<(), Stop> {
        objects.iter().try_for_each(|object| match self.place(object) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                Err(fault(Code::SyncLocationRefusedWrite, format!("{} cannot be written: {error}", object.key)))
            }
            Err(_) if object.is_record() => {
                Err(fault(Code::SyncPositionTaken, format!("someone else wrote {}", object.key)))
            }
            Err(_) => Ok(()),
        })
    }

    async fn access(&self) -> Result<Access, Stop> {
        if self.0.join(MARKER).exists() {
            return Ok(Access::ReadOnly("it is a project's own store, which has its own writer".into()));
        }
        let probe = self.temporary();
        Ok(match write_new(&probe, b"").and_then(|()| fs::remove_file(&probe)) {
            Ok(()) => Access::Writable,
            Err(error) => Access::ReadOnly(error.to_string()),
        })
    }
}
