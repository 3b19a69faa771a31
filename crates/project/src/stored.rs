//! Small versioned JSON files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use elenchos_base::paths::{create_private_folder, data_folder, write_atomically};
use elenchos_base::{Code, Place, Problem};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

#[derive(Debug, Clone)]
pub struct StoredFile(PathBuf);

impl StoredFile {
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    /// That folder lies outside every repository.
    pub fn in_data_folder(name: impl AsRef<Path>) -> Result<Self, Problem> {
        let folder = data_folder().ok_or_else(|| {
            Problem::new(
                Code::StorageFailed,
                "this user has no home folder",
                "set ELENCHOS_HOME to a folder for Elenchos's data",
            )
        })?;
        Ok(Self(folder.join(name)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// `None` if there is no file.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Option<T>, Problem> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| self.problem(&error))?,
        };
        let unreadable =
            |why: String, hint: &str| Problem::new(Code::StorageFailed, why, hint).at(Place::file(&self.0));
        let damaged = |error| unreadable(format!("the file is damaged: {error}"), "delete it");
        let stored: Versioned<serde_json::Value> = serde_json::from_slice(&bytes).map_err(damaged)?;
        if stored.format_version > FORMAT_VERSION {
            return Err(unreadable("a newer Elenchos wrote this file".into(), "upgrade Elenchos"));
        }
        serde_json::from_value(stored.content).map(Some).map_err(damaged)
    }

    pub fn write(&self, content: &impl Serialize) -> Result<(), Problem> {
        let write = || {
            self.0.parent().map_or(Ok(()), create_private_folder)?;
            let text = serde_json::to_string_pretty(&Versioned { format_version: FORMAT_VERSION, content })?;
            write_atomically(&self.0, text + "\n")
        };
        write().map_err(|error| self.problem(&error))
    }

    /// Says whether there was a file.
    pub fn remove(&self) -> Result<bool, Problem> {
        match fs::remove_file(&self.0) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(self.problem(&error)),
        }
    }

    /// Keeps other processes that ask for it waiting, until the result is dropped.
    pub fn lock(&self) -> Result<fs::File, Problem> {
        let lock = || {
            self.0.parent().map_or(Ok(()), create_private_folder)?;
            // The file itself is replaced by each write, so it cannot hold the lock.
            let file = fs::File::create(self.0.with_extension("lock"))?;
            file.lock()?;
            Ok(file)
        };
        lock().map_err(|error| self.problem(&error))
    }

    fn problem(&self, error: &io::Error) -> Problem {
        let hint = "check the folder's permissions and free space, or set ELENCHOS_HOME to another folder";
        Problem::new(Code::StorageFailed, format!("the file cannot be used: {error}"), hint).at(Place::file(&self.0))
    }
}
