//! A test file as a verifier is given it.

use std::path::{Path, PathBuf};

use elenchos_base::{Problem, sha256_hex};
use elenchos_contract::{LoadOptions, TestFile};

/// A file that cannot be read still has its place in the results.
#[derive(Debug, Clone)]
pub enum TestInput {
    Read(TestFile),
    /// One that no agent may see.
    Hidden(TestFile),
    Unreadable {
        path: PathBuf,
        problems: Vec<Problem>,
    },
}

impl TestInput {
    pub fn load(path: &Path, options: &LoadOptions) -> Self {
        Self::of(path, TestFile::load(path, options))
    }

    pub fn load_all(paths: &[impl AsRef<Path>], options: &LoadOptions) -> Vec<Self> {
        paths.iter().zip(TestFile::load_all(paths, options)).map(|(path, it)| Self::of(path.as_ref(), it)).collect()
    }

    fn of(path: &Path, loaded: Result<TestFile, Vec<Problem>>) -> Self {
        loaded.map_or_else(|problems| Self::Unreadable { path: path.into(), problems }, Self::Read)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Read(TestFile { path, .. }) | Self::Hidden(TestFile { path, .. }) | Self::Unreadable { path, .. } => {
                path
            }
        }
    }

    /// The same wherever the command was given. It is a digest because masking a secret can alter a stored path.
    pub fn id(&self) -> String {
        let real = elenchos_base::paths::resolve(self.path()).unwrap_or_else(|_| self.path().into());
        sha256_hex(real.as_os_str().as_encoded_bytes())
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self, Self::Hidden(_))
    }

    pub fn file(&self) -> Option<&TestFile> {
        match self {
            Self::Read(test) | Self::Hidden(test) => Some(test),
            Self::Unreadable { .. } => None,
        }
    }
}
