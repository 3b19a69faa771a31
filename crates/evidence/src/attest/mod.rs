//! What vouches for a finished run: the digests of its files, and a signed statement of its verdict.

mod envelope;
pub(crate) mod files;
mod key;
mod statement;

pub(crate) use envelope::Envelope;
pub use files::FileDigest;
pub(crate) use key::Signer;
pub use key::{PublicKey, signing_key_file};
pub(crate) use statement::Statement;

pub(crate) const ATTESTATION_FILE: &str = "attestation.dsse.json";

/// How the warning of a run that could not be signed begins. Stored in journals, so it stays as it is.
pub(crate) const UNSIGNED: &str = "the run is not signed";
