//! Signed runs, packs, and what `audit` makes of each way of altering them.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use elenchos_base::sha256_hex;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::task::{FIX, TaskProject};
use crate::support::{Done, Sandbox};

const ATTESTATION: &str = "attestation.dsse.json";

fn folder_of(document: &Value) -> PathBuf {
    document["directory"].as_str().unwrap().into()
}

/// What the check of that name says against the run.
#[track_caller]
fn objection(audit: Done, code: i32, name: &str) -> String {
    let audit = audit.expect_code(code);
    let document = audit.json();
    let check = document["runs"][0]["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    assert_ne!(check["status"], "INTACT", "{audit}");
    check["detail"].as_str().unwrap().to_owned()
}

/// Audits with one file altered or, for `None`, removed, and then puts it back.
fn audit_with(sandbox: &Sandbox, file: &Path, content: Option<String>) -> Done {
    let original = fs::read(file).ok();
    content.map_or_else(|| fs::remove_file(file), |content| fs::write(file, content)).unwrap();
    let audit = sandbox.run(&["audit", "latest", "--json"]);
    original.map_or_else(|| fs::remove_file(file), |original| fs::write(file, original)).unwrap();
    audit
}

/// A journal whose every hash fits again.
fn rechained(journal: &str) -> String {
    let mut head = String::new();
    let line = |line: &str| {
        let mut entry = serde_json::from_str::<Value>(line).unwrap()["entry"].take();
        entry["previous"] = head.clone().into();
        head = sha256_hex(entry.to_string());
        format!("{}\n", json!({ "hash": head, "entry": entry }))
    };
    journal.lines().map(line).collect()
}

#[test]
fn a_repaired_run_is_signed_and_every_alteration_is_found() {
    let project = TaskProject::new(&format!("if [ $CALL = 1 ]; then echo 1 > new.txt; else {FIX}; fi"));
    let record = project.run_task(0);
    let folder = folder_of(&record);
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let intact = project.run(&["audit", "latest", "--json"]).expect_code(0).json();
    assert_eq!((&intact["status"], &intact["runs"][0]["verdict"]), (&json!("INTACT"), &json!("VERIFIED")));

    let envelope: Value = serde_json::from_str(&read(ATTESTATION)).unwrap();
    let payload = String::from_utf8(STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap()).unwrap();
    let statement: Value = serde_json::from_str(&payload).unwrap();
    assert_eq!(statement["subject"][0]["digest"]["gitTree"], record["verifiedTree"]);
    assert_eq!(statement["predicate"]["configuration"][0]["digest"]["sha256"], record["contractDigest"]);
    assert_eq!(statement["predicate"]["result"], "PASSED");
    assert_eq!(statement["predicate"]["passedTests"], json!(["AC-1", "AC-2"]));

    let (journal, stored) = (read("journal.ndjson"), read("run.json"));
    let shortened: String = journal.split_inclusive('\n').take(journal.lines().count() - 1).collect();
    let edited = |pointer: &str, value: Value| {
        let mut record: Value = serde_json::from_str(&stored).unwrap();
        *record.pointer_mut(pointer).unwrap() = value;
        Some(record.to_string())
    };
    let mut forged = envelope.clone();
    forged["payload"] = STANDARD.encode(payload.replace("AC-2", "AC-3")).into();
    let picture = record["attempts"][0]["verification"]["screenshotPath"].as_str().unwrap();
    let text = |text: &str| Some(text.to_owned());
    for (file, content, check, words) in [
        ("journal.ndjson", Some(journal.replace("Open today", "Open never")), "chain", "does not match its hash"),
        ("journal.ndjson", Some(shortened), "chain", "last entry"),
        (
            "journal.ndjson",
            Some(rechained(&journal.replace("today", "never"))),
            "signature",
            "journal.ndjson was changed",
        ),
        ("journal.ndjson", Some(journal.clone() + "{"), "signature", "journal.ndjson was changed"),
        ("journal.ndjson", None, "chain", "missing"),
        ("run.json", edited("/status", json!("FAILED")), "verdict", "the journal gives \"VERIFIED\""),
        ("run.json", edited("/verifiedTree", json!("0")), "verdict", "verifiedTree"),
        (
            "run.json",
            edited("/attempts/0/verification/criteria/1/status", json!("PASS")),
            "verdict",
            "criteria.1.status",
        ),
        ("run.json", edited("/attempts", json!([])), "verdict", "attempts.0"),
        ("run.json", edited("/agent", json!("another")), "signature", "run.json was changed"),
        ("run.json", text("{"), "signature", "run.json was changed"),
        (picture, text("another picture"), "artifacts", ".png was changed"),
        ("workspace-evidence/changes.patch", text(""), "artifacts", "changes.patch was changed"),
        ("workspace-evidence/files/new.txt", None, "artifacts", "new.txt is missing"),
        ("workspace-evidence/files/planted.txt", text(""), "artifacts", "planted.txt was added"),
        (ATTESTATION, None, "signature", "missing"),
        (ATTESTATION, Some(forged.to_string()), "signature", "no signature that fits"),
    ] {
        let said = objection(audit_with(&project, &folder.join(file), content), 1, check);
        assert!(said.contains(words), "{file}: {said}");
    }

    let against = |revision: &str| project.run(&["audit", "latest", "--json", "--against", revision]);
    assert!(objection(against("HEAD"), 1, "tree").contains(record["verifiedTree"].as_str().unwrap()));
    assert_eq!(against("nowhere").expect_code(2).json()["error"]["code"], "REVISION_UNKNOWN");
    project.run(&["apply", "latest"]).expect_code(0);
    project.commit();
    against("HEAD").expect_code(0);

    // A reviewer has no repository, and at first no key.
    let reviewer = Sandbox::new();
    let (pack, key) = (reviewer.root.join("run.zip"), project.home.join("signing-key.pub"));
    project.run(&["report", "latest", "--format", "pack", "--output", pack.to_str().unwrap()]).expect_code(0);
    fs::remove_dir_all(&folder).unwrap();
    assert!(objection(reviewer.run(&["audit", "run.zip", "--json"]), 2, "signature").contains("--key"));
    reviewer.run(&["audit", "run.zip", "--key", key.to_str().unwrap()]).expect_code(0);
    reviewer.run(&["audit", "run.zip", "--key", intact["runs"][0]["signer"].as_str().unwrap()]).expect_code(0);
    let page = reviewer.run(&["report", "run.zip", "--format", "html"]).expect_code(0).stdout;
    assert!(page.contains("data:image/png") && page.contains("new.txt"));
    passing_test(&reviewer);
    assert!(
        objection(reviewer.run(&["audit", "run.zip", "--json"]), 1, "signature").contains("not a key that you trust")
    );
}

fn passing_test(sandbox: &Sandbox) -> Value {
    sandbox.write("a_test.md", "## There\nVerify the file \"a_test.md\" exists.\n");
    sandbox.run(&["test", "--json"]).expect_code(0).json()
}

#[test]
fn runs_that_begin_at_once_share_one_private_key_and_a_run_without_one_keeps_its_verdict() {
    let sandbox = Sandbox::new();
    fs::write(&sandbox.home, "a file in the data folder's place").unwrap();
    assert_eq!(passing_test(&sandbox)["status"], "PASS");
    assert!(objection(sandbox.run(&["audit", "latest", "--json"]), 2, "signature").contains("not signed"));

    fs::remove_file(&sandbox.home).unwrap();
    let runs: Vec<Value> = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| sandbox.run(&["test", "--json"]).expect_code(0).json()));
        threads.map(|thread| thread.join().unwrap()).into()
    });
    for run in &runs {
        sandbox.run(&["audit", run["runId"].as_str().unwrap()]).expect_code(0);
    }
    #[cfg(unix)]
    {
        let key = fs::metadata(sandbox.home.join("signing-key.pem")).unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&key) & 0o777, 0o600);
    }

    // Neither another run's signature, nor a lock that invites recovery, gets an edit signed.
    let [first, second] = [&runs[0], &runs[1]].map(folder_of);
    fs::copy(first.join(ATTESTATION), second.join(ATTESTATION)).unwrap();
    fs::write(second.join("lock"), "").unwrap();
    objection(sandbox.run(&["audit", runs[1]["runId"].as_str().unwrap(), "--json"]), 1, "signature");
}

#[test]
fn a_pack_that_was_altered_or_is_hostile_is_refused() {
    let sandbox = Sandbox::new();
    let id = passing_test(&sandbox)["runId"].as_str().unwrap().to_owned();
    sandbox.run(&["report", "latest", "--format", "pack", "--output", "run.zip"]).expect_code(0);
    let pack = fs::read(sandbox.root.join("run.zip")).unwrap();
    let repacked = |edit: &dyn Fn(String) -> String, added: Option<&str>| {
        let mut old = zip::ZipArchive::new(Cursor::new(&pack)).unwrap();
        let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..old.len() {
            let (mut file, mut text) = (old.by_index(index).unwrap(), String::new());
            file.read_to_string(&mut text).unwrap();
            new.start_file(file.name(), SimpleFileOptions::default()).unwrap();
            new.write_all(edit(text).as_bytes()).unwrap();
        }
        added.into_iter().for_each(|name| new.start_file(name, SimpleFileOptions::default()).unwrap());
        new.finish().unwrap().into_inner()
    };
    // The size of the last file, in the zip's directory.
    let declaring = |size: u32| {
        let (mut bytes, header) = (pack.clone(), pack.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap());
        bytes[header + 24..header + 28].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    let escape = format!("{id}/../../project/escaped");
    for (bytes, code, words) in [
        (repacked(&|text| text, None), 0, "INTACT"),
        (repacked(&|text| text.replace("\"PASS\"", "\"FAIL\""), None), 1, "run.json was changed"),
        (repacked(&|text| text, Some(&escape)), 1, "not a file of its runs"),
        (pack[..pack.len() / 2].to_vec(), 1, "damaged"),
        (declaring(1), 1, "damaged"),
        (declaring(u32::MAX - 1), 2, "far more than its size"),
        (repacked(&|text| text.replace("\"formatVersion\": 1", "\"formatVersion\": 9"), None), 2, "newer release"),
        (b"Dear reviewer".to_vec(), 2, "not a zip file"),
    ] {
        sandbox.write("other.zip", bytes);
        let audit = sandbox.run(&["audit", "other.zip", "--json"]).expect_code(code);
        assert!(audit.stdout.contains(words), "{audit}");
        sandbox.run(&["report", "other.zip", "--format", "markdown"]).expect_code(if code == 0 { 0 } else { 2 });
    }
}
