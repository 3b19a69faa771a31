//! Where a store is shared. Every kind holds `records/00000001.json` and `blobs/<digest>`, as the store does.

mod credentials;
mod folder;
mod git;
mod s3;

use std::collections::BTreeSet;
use std::path::Path;

use async_trait::async_trait;
pub use credentials::CredentialSource;
use elenchos_base::Code;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::CommandEnv;
use crate::graph::Cid;
use crate::stream::Stop;

pub const RECORDS: &str = "records";
pub const BLOBS: &str = "blobs";

/// The most bytes that are read of one object. It is far more than any source or record has.
const LARGEST_OBJECT: usize = 256 << 20;

pub fn record_key(seq: u64) -> String {
    format!("{RECORDS}/{seq:08}.json")
}

pub fn blob_key(cid: &Cid) -> String {
    format!("{BLOBS}/{}", cid.hex())
}

pub struct Object {
    pub key: String,
    pub bytes: Vec<u8>,
}

impl Object {
    /// A blob that is there already is the same blob, but a record may be someone else's.
    fn is_record(&self) -> bool {
        self.key.starts_with(RECORDS)
    }
}

/// Whether a location can be written to, and if not, why.
pub enum Access {
    Writable,
    ReadOnly(String),
    /// It takes writes, but would let one overwrite another.
    Unguarded(String),
}

#[async_trait]
pub trait Location: Send + Sync {
    /// The names in [`RECORDS`] or [`BLOBS`].
    async fn names(&self, folder: &str) -> Result<BTreeSet<String>, Stop>;

    /// Reads the object of each key, with `None` for one that is not there.
    async fn read(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, Stop>;

    /// Writes the objects in order and overwrites none. It stops at a record whose place is taken.
    async fn create(&self, objects: Vec<Object>) -> Result<(), Stop>;

    async fn access(&self) -> Result<Access, Stop>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Dir,
    Git,
    S3,
}

/// Where a location is. An address holds no secret, and means the same from any folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub kind: Kind,
    pub location: String,
}

impl Address {
    pub fn parse(text: &str, cwd: &Path) -> Result<Self, Stop> {
        let unusable = |why: &str| {
            let hint = "name a folder, a git remote or s3://BUCKET/PREFIX";
            Stop::refusal(Code::Usage, format!("this location cannot be used: {why}"), hint)
        };
        let remote = |kind, location: &str| Ok(Self { kind, location: location.into() });
        let (plain, is_git) = text.strip_prefix("git+").map_or((text, false), |rest| (rest, true));
        if plain.trim().is_empty() || plain.starts_with('-') {
            return Err(unusable("it is empty, or starts with a dash"));
        }
        let path = if plain.contains("://") {
            let url = Url::parse(plain).map_err(|error| unusable(&error.to_string()))?;
            match url.scheme() {
                _ if url.password().is_some() || (url.scheme() != "ssh" && !url.username().is_empty()) => {
                    return Err(unusable("it holds credentials, which would be stored; pass --credential-env"));
                }
                "s3" => return s3::Bucket::parse(plain).map_err(|why| unusable(&why)).and(remote(Kind::S3, plain)),
                "https" | "http" | "ssh" | "git" => return remote(Kind::Git, plain),
                "file" => url.to_file_path().map_err(|()| unusable("it names no path on this machine"))?,
                other => return Err(unusable(&format!("{other}:// is not known"))),
            }
        } else if plain.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains(['/', '\\'])) {
            return remote(Kind::Git, plain);
        } else {
            cwd.join(plain)
        };
        let path = elenchos_base::paths::resolve(&path).map_err(|error| unusable(&error.to_string()))?;
        let is_bare = path.join("HEAD").is_file() && path.join("objects").is_dir();
        let is_git = is_git || is_bare || path.extension().is_some_and(|it| it == "git");
        remote(if is_git { Kind::Git } else { Kind::Dir }, path.to_str().ok_or_else(|| unusable("it is not UTF-8"))?)
    }

    pub async fn open(&self, env: &CommandEnv<'_>, source: &CredentialSource) -> Result<Box<dyn Location>, Stop> {
        let redactor = env.stream.redactor();
        Ok(match self.kind {
            Kind::Dir => Box::new(folder::Folder::open(&self.location)?),
            Kind::Git => Box::new(git::Remote::open(env.launcher, &self.location, source.token(redactor)?).await?),
            Kind::S3 => Box::new(s3::S3::open(&self.location, source.keys(redactor)?)?),
        })
    }
}
