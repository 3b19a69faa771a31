//! The ways in which sharing fails, each with its code and exit code.

use elenchos_base::{Code, Problem};

use crate::stream::Stop;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Behind,
    Diverged,
    PositionTaken,
    ResetImported,
    ReadOnly,
    Unreachable,
    Denied,
    Empty,
    RefusedWrite,
    GitRequired,
    PublicationUnknown,
    CopiedStore,
    ForeignLineage,
    ClientTooOld,
    StoreBusy,
    LocalBlobCorrupt,
    RemoteHole,
    RolledBack,
    LocalRecordCorrupt,
    ChainBroken,
    ObjectCorrupt,
}

impl Fault {
    /// Its code, exit code and remedy.
    fn facts(self) -> (Code, u8, &'static str) {
        let restore = "restore the location from a backup, or push a whole store to a new one";
        match self {
            Self::Behind => (Code::SyncBehind, 3, "pull first"),
            Self::Diverged => (Code::SyncDiverged, 3, "rebase: `elenchos context pull --rebase --yes`"),
            Self::PositionTaken => (Code::SyncPositionTaken, 3, "pull, then push again"),
            Self::ResetImported => {
                (Code::SyncResetImported, 2, "choose one location, and `context sync remove` the other")
            }
            Self::ReadOnly => (Code::SyncReadOnly, 2, "pull from it, and push to a location that you can write to"),
            Self::Unreachable => (Code::SyncLocationUnreachable, 2, "check the address and the connection"),
            Self::Denied => (Code::SyncLocationDenied, 2, "check the credentials and their rights"),
            Self::Empty => (Code::SyncLocationEmpty, 2, "check the address, or push a store to it first"),
            Self::RefusedWrite => (Code::SyncLocationRefusedWrite, 2, "check the location's rules and its free space"),
            Self::GitRequired => (Code::SyncGitRequired, 2, "install git"),
            Self::PublicationUnknown => {
                (Code::SyncPublicationUnknown, 2, "`elenchos context sync status` shows what arrived")
            }
            Self::CopiedStore => {
                (Code::SyncCopiedStoreUnresolved, 2, "if you trust the address, `context sync add` it again")
            }
            Self::ForeignLineage => {
                (Code::SyncForeignLineage, 2, "clone it into another folder, or use an empty location")
            }
            Self::ClientTooOld => (Code::SyncClientTooOld, 2, "upgrade Elenchos"),
            Self::StoreBusy => (Code::SyncStoreBusy, 2, "try again when it has ended"),
            Self::LocalBlobCorrupt => (Code::SyncLocalBlobCorrupt, 2, "ingest its source again, or pull"),
            Self::RemoteHole => (Code::SyncRemoteHole, 2, restore),
            Self::RolledBack => (
                Code::SyncRemoteRolledBack,
                2,
                "if that was meant, `context sync remove` the location and add it again",
            ),
            Self::LocalRecordCorrupt => (Code::SyncLocalRecordCorrupt, 1, "`elenchos context fsck` lists all damage"),
            Self::ChainBroken => (Code::SyncRemoteChainBroken, 1, restore),
            Self::ObjectCorrupt => (Code::SyncObjectCorrupt, 1, restore),
        }
    }

    pub fn stop(self, detail: impl Into<String>) -> Stop {
        let (code, exit_code, remedy) = self.facts();
        Stop::of_sync(Problem::new(code, detail, remedy), exit_code)
    }
}

/// The store's own failures have other codes here.
pub fn in_sync_terms(stop: Stop) -> Stop {
    let Some(problem) = &stop.problem else { return stop };
    let fault = match problem.code {
        Code::ExtractLocked => Fault::StoreBusy,
        Code::StoreCorrupt => Fault::LocalRecordCorrupt,
        Code::StoreTooNew => Fault::ClientTooOld,
        Code::BlobMissing => Fault::LocalBlobCorrupt,
        _ => return stop,
    };
    fault.stop(&problem.message)
}
