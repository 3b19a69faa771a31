//! The ways in which sharing fails, each with its code and exit code.

use elenchos_base::{Code, Problem};

use crate::stream::Stop;

/// Ends a command with one of the `Sync` codes, and with the hint and exit code that belong to it.
pub fn fault(code: Code, detail: impl Into<String>) -> Stop {
    let hint = match code {
        Code::SyncBehind => "pull first",
        Code::SyncDiverged => "rebase: `elenchos context pull --rebase --yes`",
        Code::SyncPositionTaken => "pull, then push again",
        Code::SyncResetImported => "choose one location, and `context sync remove` the other",
        Code::SyncReadOnly => "pull from it, and push to a location that you can write to",
        Code::SyncLocationUnreachable => "check the address and the connection",
        Code::SyncLocationDenied => "check the credentials and their rights",
        Code::SyncLocationEmpty => "check the address, or push a store to it first",
        Code::SyncLocationRefusedWrite => "check the location's rules and its free space",
        Code::SyncGitRequired => "install git",
        Code::SyncPublicationUnknown => "`elenchos context sync status` shows what arrived",
        Code::SyncCopiedStoreUnresolved => "if you trust the address, `context sync add` it again",
        Code::SyncForeignLineage => "clone it into another folder, or use an empty location",
        Code::SyncClientTooOld => "upgrade Elenchos",
        Code::SyncStoreBusy => "try again when it has ended",
        Code::SyncLocalBlobCorrupt => "ingest its source again, or pull",
        Code::SyncRemoteRolledBack => "if that was meant, `context sync remove` the location and add it again",
        Code::SyncLocalRecordCorrupt => "`elenchos context fsck` lists all damage",
        // The other codes all mean that the location is damaged.
        _ => "restore the location from a backup, or push a whole store to a new one",
    };
    let exit_code = match code {
        Code::SyncBehind | Code::SyncDiverged | Code::SyncPositionTaken => 3,
        Code::SyncLocalRecordCorrupt | Code::SyncRemoteChainBroken | Code::SyncObjectCorrupt => 1,
        _ => 2,
    };
    Stop::of_sync(Problem::new(code, detail, hint), exit_code)
}

/// The store's own failures have other codes here.
pub fn in_sync_terms(stop: Stop) -> Stop {
    let Some(problem) = &stop.problem else { return stop };
    let code = match problem.code {
        Code::ExtractLocked => Code::SyncStoreBusy,
        Code::StoreCorrupt => Code::SyncLocalRecordCorrupt,
        Code::StoreTooNew => Code::SyncClientTooOld,
        Code::BlobMissing => Code::SyncLocalBlobCorrupt,
        _ => return stop,
    };
    fault(code, &problem.message)
}
