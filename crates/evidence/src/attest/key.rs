//! The user's Ed25519 key, which is made on first use, and the public keys of others.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes};
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use elenchos_base::paths::{create_private_folder, data_folder, write_atomically};
use elenchos_base::{Code, Place, Problem};

const PRIVATE_FILE: &str = "signing-key.pem";
const PUBLIC_FILE: &str = "signing-key.pub";
const ID_PREFIX: &str = "ed25519:";

/// Where the user's key is. It is made now if there is none, since only what exists can be hidden from an agent.
pub fn signing_key_file() -> Option<PathBuf> {
    let folder = data_folder()?;
    // If this fails, so will signing, and the run then says why.
    let _ = Signer::load_or_create(&folder);
    Some(folder.join(PRIVATE_FILE))
}

pub(crate) struct Signer(SigningKey);

impl Signer {
    /// A key that cannot be read is never replaced, since earlier runs were signed with it.
    pub fn load_or_create(folder: &Path) -> io::Result<Self> {
        let path = folder.join(PRIVATE_FILE);
        if !path.exists() {
            create(folder, &path)?;
        }
        let damaged = || io::Error::other(format!("{PRIVATE_FILE} is no Ed25519 private key"));
        let signer = Self(SigningKey::from_pkcs8_pem(&read_pem(&path)?).map_err(|_| damaged())?);
        let public = signer.0.verifying_key().to_public_key_pem(LineEnding::LF).map_err(|_| damaged())?;
        let public_path = folder.join(PUBLIC_FILE);
        if !fs::read_to_string(&public_path).is_ok_and(|stored| stored == public) {
            // A key in a read-only folder can sign all the same.
            let _ = write_atomically(&public_path, public);
        }
        Ok(signer)
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

/// Of several processes that get here at once, one wins, and all go on to read its key.
fn create(folder: &Path, path: &Path) -> io::Result<()> {
    // With no public part, this is the version of PKCS#8 that OpenSSL reads.
    let mut key = KeypairBytes { secret_key: [0; 32], public_key: None };
    getrandom::fill(&mut key.secret_key).map_err(|error| io::Error::other(error.to_string()))?;
    let pem = key.to_pkcs8_pem(LineEnding::LF).map_err(|error| io::Error::other(error.to_string()))?;
    create_private_folder(folder)?;
    // Only its owner can read a temporary file, from its first moment.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(pem.as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// Without the byte order mark, indentation and blank lines that an editor or a CI setting may have added.
fn read_pem(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    // PEM is ASCII, so this also reads the UTF-16 that PowerShell's `>` writes.
    let text: String = bytes.iter().filter(|byte| (1..128).contains(*byte)).map(|byte| char::from(*byte)).collect();
    Ok(text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect())
}

/// It prints as its id, which is the key itself: `ed25519:` and 32 bytes in base64.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PublicKey {
    /// The user's own, if they have signed anything.
    pub fn own() -> Option<Self> {
        Self::in_folder(&data_folder()?)
    }

    pub(crate) fn in_folder(folder: &Path) -> Option<Self> {
        [PRIVATE_FILE, PUBLIC_FILE].iter().find_map(|name| Self::read(&folder.join(name)).ok())
    }

    /// From a PEM file with either half of the key.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let invalid = |why: String| {
            let hint = format!("give the signer's {PUBLIC_FILE}, which is in their data folder");
            Problem::new(Code::KeyInvalid, why, hint).at(Place::file(path))
        };
        let pem = read_pem(path).map_err(|error| invalid(format!("the key cannot be read: {error}")))?;
        let of_private = || SigningKey::from_pkcs8_pem(&pem).ok().map(|key| key.verifying_key());
        let key = VerifyingKey::from_public_key_pem(&pem).ok().or_else(of_private);
        key.map(Self).ok_or_else(|| invalid("this is not an Ed25519 key in PEM form".to_owned()))
    }

    pub fn from_id(id: &str) -> Option<Self> {
        let bytes = STANDARD.decode(id.strip_prefix(ID_PREFIX)?).ok()?;
        VerifyingKey::from_bytes(&bytes.try_into().ok()?).ok().map(Self)
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{ID_PREFIX}{}", STANDARD.encode(self.0.as_bytes()))
    }
}
