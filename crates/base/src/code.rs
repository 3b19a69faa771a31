//! The codes of errors and warnings. `docs/errors.md` gives the cause of each, and a test holds it to this list.

use serde::{Deserialize, Serialize};

/// Users and their scripts see a code in upper snake case, and that spelling never changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[cfg_attr(test, derive(strum::VariantNames))]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(from = "String", into = "String")]
pub enum Code {
    // Any command.
    Usage,
    FileNotFound,
    FileUnreadable,
    FileNotText,
    FileTooLarge,
    FileUnwritable,
    FolderNotFound,
    NoFolder,
    ConfigInvalid,
    ConfigIncomplete,
    ConfigExists,
    CommandInvalid,
    UrlInvalid,
    RemoteUrl,
    NoUrl,
    GitNotFound,
    GitFailed,
    Interrupted,
    StorageFailed,
    System,
    Output,
    Internal,

    // Tasks and tests.
    TaskInvalid,
    TestInvalid,
    VariablesInvalid,
    OutsideRepository,
    NoTestFile,
    NoTests,
    NotATest,
    NoTasks,
    BatchInvalid,
    NoSteps,
    NothingChecked,
    ClauseUnread,
    VariableUndefined,
    CriterionUncovered,
    LockInvalid,
    HiddenTestInvalid,
    HiddenTestExposed,
    NeedsKane,
    NeedsBuiltin,
    NeedsBrowser,
    NoDesktop,

    // Verifying.
    NoBrowser,
    BrowserDownloadFailed,
    KaneNotFound,
    KaneNotReady,
    IsolationUnavailable,
    PortInUse,
    AppStartFailed,
    AppExited,
    AppNotReady,
    AppUnreachable,
    Inconclusive,
    VerifierError,
    WatchFailed,

    // The loop.
    NotARepository,
    NoCommits,
    DirtyTree,
    CannotProve,
    CannotContinue,
    SetupFailed,
    DatabaseNotCopied,
    DatabaseNotDropped,
    SubmoduleMissing,
    NoChange,
    ContractChanged,
    TreeChanged,
    LinkOutside,
    HiddenEdit,

    // Agents.
    AgentUnknown,
    AgentOutdated,
    AgentNotFound,
    AgentAuthFailed,
    AgentRateLimited,
    AgentTimedOut,
    AgentEditRefused,
    AgentCostExceeded,
    AgentFailed,

    // Having tests written.
    NoModel,
    ModelFailed,
    ModelAuthFailed,
    ModelRateLimited,
    ModelTimedOut,
    DraftRefused,
    AlreadyPasses,
    TestExists,
    RequestNotFound,
    KaneFailed,
    KaneTestCount,
    NotConfirmed,
    SetupTestFailed,

    // Stored runs.
    RunNotFound,
    RunAmbiguous,
    RunUnreadable,
    NotVerified,
    NothingToApply,
    ApplyConflict,
    BranchRefused,
    ApplyOutsideCheckout,
    ApplyFailed,
    ApplyUnfinished,
    RunAltered,
    RunUnfinished,
    PackUnreadable,
    KeyInvalid,
    RevisionUnknown,
    ShardEmpty,
    Incomplete,

    // Connected agents and MCP.
    ClientConfigInvalid,
    NotApproved,
    McpFailed,
    ConsentRequired,
    InvalidArguments,
    ScopeRefused,
    OutOfScope,
    EndpointUnresolved,
    EndpointMoved,
    SqlRefused,
    SqlFailed,
    MethodRefused,
    HttpFailed,
    AuthUnknown,
    AuthInvalid,
    AuthRefused,
    AuthCommandFailed,
    CapabilityMissing,
    TooManySessions,
    NoTarget,
    NoTask,
    CriterionUnknown,
    SentenceRefused,
    ExportRefused,
    Unattested,

    // Logic.
    LogicConflict,
    LogicDenied,
    LogicInvalid,
    LogicLimit,
    LogicSyntax,
    LogicEmpty,
    ImportUnreadable,
    ImportCircular,
    DomainMissing,
    DomainRepeated,
    PrefixUnknown,
    PrefixAmbiguous,
    LabelRedefined,
    SetRedefined,
    SetUnknown,
    RuleUnknown,
    ReferenceUnknown,
    RuleUndecided,
    RelationCircular,
    PreferenceCircular,
    ValueUnlisted,
    PortUnknown,
    AtomUnknown,
    BindingInvalid,
    BindingAmbiguous,
    BindingDisputed,
    DataInvalid,

    // Requirements.
    NoStore,
    ForeignStore,
    StoreTooNew,
    StoreCorrupt,
    BlobMissing,
    ExtractLocked,
    StaleBasis,
    SourceMissing,
    StructuredTargetUnknown,
    SessionMissing,
    WrongVerb,
    BindingMismatch,
    StructuredFlagsUsage,
    AnswerUsage,
    ModeUsage,
    AsSingleSource,
    HoldMultiSource,
    TrustUsage,
    TrustUnderCi,
    TtyRequired,
    HighRiskCi,
    IngestFailed,
    EncodingUnsupported,
    UnsupportedMedia,
    UnsupportedUrl,
    IngestUnauthorizedRef,
    PdfNoTextLayer,
    PdfEncrypted,
    PdfUnreadable,
    DocxNoText,
    DocxEncryptedOrLegacy,
    DocxUnreadable,
    PlanMissing,
    PlanInvalid,
    CiteUnverified,
    ProposalInvalid,
    UcUnreviewed,
    AlreadyDesigned,
    NoDesign,
    SourceChanged,
    NothingStale,
    UnknownPhase,
    PhaseOrder,
    SaveFailed,
    ZeroUseCases,
    AssumedDefault,
    CoverageUnder,
    KaneRefused,
    KaneCrashed,
    KaneMalformedLines,

    // Sharing.
    SyncBehind,
    SyncDiverged,
    SyncPositionTaken,
    SyncRebasePending,
    SyncStoreBusy,
    SyncResetImported,
    SyncLocationUnreachable,
    SyncLocationDenied,
    SyncLocationEmpty,
    SyncGitRequired,
    SyncReadOnly,
    SyncLocationRefusedWrite,
    SyncPublicationUnknown,
    SyncForeignLineage,
    SyncClientTooOld,
    SyncRemoteHole,
    SyncRemoteRolledBack,
    SyncCopiedStoreUnresolved,
    SyncLocalBlobCorrupt,
    SyncLocalRecordCorrupt,
    SyncRemoteChainBroken,
    SyncObjectCorrupt,
    CredentialsMissing,
    StoreExists,
    LocationsUnreadable,

    /// A code that another release stored, or that another program reported.
    #[strum(default)]
    Foreign(String),
}

impl From<String> for Code {
    fn from(spelling: String) -> Self {
        Self::from(spelling.as_str())
    }
}

impl From<Code> for String {
    fn from(code: Code) -> Self {
        code.to_string()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::VariantNames;

    use super::*;

    #[test]
    fn the_manual_lists_every_code_and_no_other() {
        let is_code = |word: &&str| word.len() > 4 && word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let quoted = include_str!("../../../docs/errors.md").split('`').skip(1).step_by(2);
        let known = Code::VARIANTS.iter().copied().filter(|name| *name != "FOREIGN");
        assert_eq!(BTreeSet::from_iter(quoted.filter(is_code)), BTreeSet::from_iter(known));
    }

    #[test]
    fn a_stored_code_comes_back_as_it_was_spelt() {
        for (stored, code) in [("\"NO_URL\"", Code::NoUrl), ("\"OF_LATER\"", Code::Foreign("OF_LATER".into()))] {
            assert_eq!(serde_json::from_str::<Code>(stored).unwrap(), code);
            assert_eq!(serde_json::to_string(&code).unwrap(), stored);
        }
    }
}
