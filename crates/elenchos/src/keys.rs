//! `--key`, for the commands that audit.

use std::path::PathBuf;

use elenchos_base::Problem;
use elenchos_evidence::PublicKey;

use crate::context::Context;

#[derive(clap::Args)]
pub struct KeyArgs {
    /// Trust only this signer: their signing-key.pub, or the `ed25519:…` that an audit prints. May be repeated
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<PathBuf>,
}

impl KeyArgs {
    /// `None` if no key was named.
    pub fn load(&self, context: &Context) -> Result<Option<Vec<PublicKey>>, Problem> {
        let load = |key: &PathBuf| {
            key.to_str().and_then(PublicKey::from_id).map_or_else(|| PublicKey::read(&context.path(key)), Ok)
        };
        (!self.keys.is_empty()).then(|| self.keys.iter().map(load).collect()).transpose()
    }
}
