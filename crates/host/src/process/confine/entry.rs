//! The script that starts a confined program. The words and variables travel in it, so that the isolator sees none.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::view::{Rule, Source};
use super::{Command, LaunchError};

/// Where a confined process sees the script's folder.
const INSIDE: &str = "/tmp/.elenchos";

pub(super) struct Entry {
    folder: PathBuf,
}

impl Entry {
    /// `env` comes before the command's own. `is_init` is for a script that will be the process with the number 1.
    pub fn write(
        folder: PathBuf,
        command: &Command,
        env: &[(OsString, Option<OsString>)],
        is_init: bool,
    ) -> io::Result<Self> {
        let mut script = Vec::new();
        let mut unspeakable = Vec::new();
        for (name, value) in env.iter().chain(&command.env) {
            let assignment = value.as_ref().map(|value| [name.as_os_str(), value].join(OsStr::new("=")));
            match (assignment, is_shell_name(name)) {
                (Some(assignment), true) => line(&mut script, "export ", [&assignment])?,
                (Some(assignment), false) => unspeakable.push(assignment),
                (None, true) => line(&mut script, "unset ", [name])?,
                (None, false) => {}
            }
        }
        if !unspeakable.is_empty() {
            unspeakable.insert(0, "/usr/bin/env".into());
        }
        line(&mut script, "set -- ", unspeakable.iter().chain(&command.argv))?;
        line(&mut script, "elenchos_program=", command.argv.first())?;
        let daemon = command.may_daemonize;
        script.extend(format!("elenchos_news={INSIDE} elenchos_init={is_init} elenchos_daemon={daemon}\n").bytes());
        script.extend(format!("elenchos_linger={}\n", command.linger.as_secs()).bytes());
        script.extend(include_bytes!("entry.sh"));
        let entry = Self { folder };
        fs::write(entry.folder.join(entry.name()), script)?;
        Ok(entry)
    }

    /// Of this launch alone.
    pub fn name(&self) -> &OsStr {
        self.folder.file_name().unwrap_or_default()
    }

    pub fn rule(&self) -> Rule {
        Rule { path: INSIDE.into(), source: Source::Private(self.folder.clone()) }
    }

    /// As the confined process sees it.
    pub fn script(&self) -> PathBuf {
        Path::new(INSIDE).join(self.name())
    }

    /// `None` until the script has come as far as the program.
    pub fn result(&self, program: &str) -> Option<Result<(), LaunchError>> {
        let (says, program) = (|news| self.folder.join(news).symlink_metadata().is_ok(), program.to_owned());
        if says("started") {
            Some(Ok(()))
        } else if says("denied") {
            Some(Err(LaunchError::Failed { program, source: io::ErrorKind::PermissionDenied.into() }))
        } else {
            says("missing").then_some(Err(LaunchError::NotFound { program }))
        }
    }
}

/// The script may hold secrets, and the shell has it open by now.
impl Drop for Entry {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(self.name()));
    }
}

fn is_shell_name(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

/// Quotes each word, so that the shell reads nothing into it.
fn line<'a>(script: &mut Vec<u8>, start: &str, words: impl IntoIterator<Item = &'a OsString>) -> io::Result<()> {
    script.extend(start.bytes());
    for word in words {
        script.push(b'\'');
        for byte in word.as_encoded_bytes() {
            match byte {
                0 => return Err(io::Error::other("an argument or variable holds a NUL")),
                b'\'' => script.extend(br"'\''"),
                _ => script.push(*byte),
            }
        }
        script.extend(b"' ");
    }
    script.push(b'\n');
    Ok(())
}
