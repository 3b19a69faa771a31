//! Counts and timings of commands and tools, kept in one local file once the user asks for them. Nothing sends them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::Problem;
use serde::{Deserialize, Serialize};

use crate::StoredFile;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Telemetry {
    pub enabled: bool,
    /// By the name of the command or tool.
    pub usage: BTreeMap<String, Tally>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub count: u64,
    pub total_ms: u64,
    pub longest_ms: u64,
}

/// Counts one use, if telemetry is on. `name` must be one of Elenchos's own, never text that someone sent. It cannot
/// fail: a lost count is no reason to disturb the work.
pub fn record(name: &str, elapsed: Duration) {
    if !read().is_ok_and(|telemetry| telemetry.enabled) {
        return;
    }
    let milliseconds = u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX);
    let _ = update(|telemetry| {
        if telemetry.enabled {
            let tally = telemetry.usage.entry(name.to_owned()).or_default();
            tally.count = tally.count.saturating_add(1);
            tally.total_ms = tally.total_ms.saturating_add(milliseconds);
            tally.longest_ms = tally.longest_ms.max(milliseconds);
        }
    });
}

pub fn read() -> Result<Telemetry, Problem> {
    Ok(file()?.read()?.unwrap_or_default())
}

/// What has been counted stays.
pub fn set_enabled(enabled: bool) -> Result<(), Problem> {
    if read()?.enabled == enabled { Ok(()) } else { update(|telemetry| telemetry.enabled = enabled) }
}

pub fn path() -> Result<PathBuf, Problem> {
    Ok(file()?.path().to_owned())
}

fn update(change: impl FnOnce(&mut Telemetry)) -> Result<(), Problem> {
    let file = file()?;
    let _lock = file.lock()?;
    let mut telemetry = file.read()?.unwrap_or_default();
    change(&mut telemetry);
    file.write(&telemetry)
}

fn file() -> Result<StoredFile, Problem> {
    StoredFile::in_data_folder("telemetry.json")
}
