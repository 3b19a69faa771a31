//! An in-toto Statement with the test-result predicate: <https://in-toto.io/attestation/test-result/v0.1>.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::FileDigest;
use crate::{CriterionStatus, RunId, RunKind, RunRecord, RunState, Status};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "https://in-toto.io/attestation/test-result/v0.1";
const FORMAT_VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A stored format: add to it, and rename nothing.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Resource>,
    predicate_type: String,
    predicate: TestResult,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Resource {
    name: String,
    digest: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TestResult {
    result: String,
    configuration: Vec<Resource>,
    passed_tests: Vec<String>,
    failed_tests: Vec<String>,
    elenchos: Extension,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    format_version: u32,
    release: String,
    #[serde(flatten)]
    claim: Claim,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Claim {
    run_id: RunId,
    kind: RunKind,
    verdict: RunState,
    contract_digest: Option<String>,
    verified_tree: Option<String>,
    journal_head: String,
}

impl Resource {
    fn new(name: &str, algorithm: &str, digest: &str) -> Self {
        Self { name: name.to_owned(), digest: [(algorithm.to_owned(), digest.to_owned())].into() }
    }
}

impl Statement {
    /// `files` are those that the journal cannot list: the record, and the journal itself.
    pub fn of(record: &RunRecord, files: &[FileDigest]) -> Self {
        let last = record.attempts.last();
        let tried = || last?.implementation_ref.as_ref().map(|revision| &revision.tree);
        let tree = record.verified_tree.as_ref().or_else(tried).map(|tree| Resource::new("tree", "gitTree", tree));
        let files = files.iter().map(|file| Resource::new(&file.path, "sha256", &file.sha256));

        let (tests, criteria) =
            last.map_or((&[][..], &[][..]), |it| (&it.verification.tests, &it.verification.criteria));
        let contract_digest = record.contract.as_ref().map(|contract| contract.contract_digest.clone());
        let configuration = match &contract_digest {
            Some(digest) => vec![Resource::new("contract", "sha256", digest)],
            None => tests
                .iter()
                .filter_map(|test| Some(Resource::new(&test.path.to_string_lossy(), "sha256", test.digest.as_ref()?)))
                .collect(),
        };
        let results: Vec<(String, bool)> = if criteria.is_empty() {
            tests.iter().map(|it| (it.path.to_string_lossy().into_owned(), it.status == Status::Pass)).collect()
        } else {
            criteria.iter().map(|it| (it.id.clone(), it.status == CriterionStatus::Pass)).collect()
        };
        let names = |passed| results.iter().filter(|it| it.1 == passed).map(|it| it.0.clone()).collect();

        let claim = Claim {
            run_id: record.id.clone(),
            kind: record.kind,
            verdict: record.status,
            contract_digest,
            verified_tree: record.verified_tree.clone(),
            journal_head: record.journal_head.clone(),
        };
        let predicate = TestResult {
            // The predicate has no word for "no result", and WARNED counts as a pass.
            result: if record.status.is_success() { "PASSED" } else { "FAILED" }.to_owned(),
            configuration,
            passed_tests: names(true),
            failed_tests: names(false),
            elenchos: Extension { format_version: FORMAT_VERSION, release: RELEASE.to_owned(), claim },
        };
        let subject = tree.into_iter().chain(files).collect();
        Self { kind: STATEMENT_TYPE.to_owned(), subject, predicate_type: PREDICATE_TYPE.to_owned(), predicate }
    }

    /// `None` for a kind or version that this release does not know.
    pub fn read(payload: &[u8]) -> Option<Self> {
        serde_json::from_slice(payload).ok().filter(|it: &Self| {
            (&*it.kind, &*it.predicate_type) == (STATEMENT_TYPE, PREDICATE_TYPE)
                && it.predicate.elenchos.format_version <= FORMAT_VERSION
        })
    }

    pub fn files(&self) -> Vec<FileDigest> {
        let file = |it: &Resource| Some(FileDigest { path: it.name.clone(), sha256: it.digest.get("sha256")?.clone() });
        self.subject.iter().filter_map(file).collect()
    }

    pub fn is_about(&self, record: &RunRecord) -> bool {
        let due = Self::of(record, &self.files());
        let (ours, theirs) = (&self.predicate, &due.predicate);
        self.subject == due.subject && ours.result == theirs.result && ours.elenchos.claim == theirs.elenchos.claim
    }

    pub fn is_of_this_release(&self) -> bool {
        self.predicate.elenchos.release == RELEASE
    }
}
