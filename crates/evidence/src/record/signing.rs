//! The last writes of a run: the digests of its artifacts, the signed statement, and the record.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use elenchos_base::{Problem, sha256_hex, sha256_of_file};

use super::store::{RECORD_FILE, storage_problem};
use super::{OpenRun, RunRecord};
use crate::attest::{ATTESTATION_FILE, Envelope, FileDigest, Signer, Statement, UNSIGNED, files};
use crate::audit::listed_artifacts;
use crate::{JOURNAL_FILE, RunEvent};

/// A file that is made from the finished record and lies beside it: its name and text.
pub type Companion = (&'static str, String);

impl OpenRun {
    /// Saves an adopted run that has ended.
    pub fn save_signed(&mut self) -> Result<(), Problem> {
        let signer = self.prepare_signing();
        self.sign_and_save(signer, |_| Vec::new())
    }

    /// Lists the artifacts in the journal and gets the key. Trouble costs the signature, and never the verdict.
    pub(super) fn prepare_signing(&mut self) -> Option<Signer> {
        let prepared = self.list_artifacts().map_err(|error| format!("its files cannot be read: {error}"));
        let signer = prepared.and_then(|()| {
            let folder = self.key_folder.as_ref().map_err(|why| (*why).to_owned())?;
            Signer::load_or_create(folder).map_err(|error| {
                format!(
                    "no signing key can be read or made in {}: {error}; fix that, or set ELENCHOS_HOME",
                    folder.display()
                )
            })
        });
        signer.inspect_err(|why| self.warn_unsigned(why)).ok()
    }

    /// Writes all of the last files or none, and none unless the journal holds the whole run.
    pub(super) fn sign_and_save(
        &mut self,
        signer: Option<Signer>,
        companions: impl FnOnce(&RunRecord) -> Vec<Companion>,
    ) -> Result<(), Problem> {
        self.entries()?;
        self.record.journal_head = self.journal.head();
        let unwritten = |error: io::Error| storage_problem(self.folder(), error);
        let mut files = companions(&self.record);
        files.insert(0, (RECORD_FILE, self.record_text().map_err(|error| unwritten(error.into()))?));
        if let Some(signer) = signer {
            // First, so that a crash leaves no verdict without its signature.
            files.insert(0, (ATTESTATION_FILE, self.attestation(&signer, &files).map_err(unwritten)?));
        }
        write_together(self.folder(), &files).map_err(unwritten)
    }

    /// Says, as far as there is room to, why a run has no verdict and no signature. Recovery signs it later.
    pub(super) fn save_unsigned(&mut self) -> Result<(), Problem> {
        self.warn_unsigned("its end could not be written");
        self.save()
    }

    fn list_artifacts(&self) -> io::Result<()> {
        let files = files::artifacts(self.folder())?;
        if !self.entries().is_ok_and(|entries| listed_artifacts(&entries) == Some(&files)) {
            self.note(RunEvent::ArtifactsListed { files });
        }
        Ok(())
    }

    /// `files` begin with the record.
    fn attestation(&self, signer: &Signer, files: &[Companion]) -> io::Result<String> {
        let digest = |name: &str, sha256| FileDigest { path: name.to_owned(), sha256 };
        let mut digests: Vec<_> = files.iter().map(|(name, text)| digest(name, sha256_hex(text))).collect();
        digests.insert(1, digest(JOURNAL_FILE, sha256_of_file(&self.folder().join(JOURNAL_FILE))?));
        let envelope = Envelope::sign(&serde_json::to_vec(&Statement::of(&self.record, &digests))?, signer);
        Ok(serde_json::to_string(&envelope)? + "\n")
    }

    fn warn_unsigned(&mut self, why: &str) {
        if !self.record.warnings.iter().any(|warning| warning.starts_with(UNSIGNED)) {
            self.warn(&format!("{UNSIGNED}, since {why}"));
        }
    }
}

/// Puts no file in its place until there has been room for all of them.
fn write_together(folder: &Path, files: &[Companion]) -> io::Result<()> {
    let stage = |(name, text): &Companion| {
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(text.as_bytes())?;
        Ok((file, folder.join(name)))
    };
    for (file, path) in files.iter().map(stage).collect::<io::Result<Vec<_>>>()? {
        file.persist(path)?;
    }
    Ok(())
}
