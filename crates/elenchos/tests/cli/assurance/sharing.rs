//! Push, pull and clone, over each kind of location.

use std::fs;
use std::net::TcpStream;
use std::process::{Child, Stdio};

use elenchos_assurance::store::Store;
use serde_json::{Value, json};

use super::stocked::{TEST, context, files, put_page, stocked};
use super::{event, events};
use crate::support::shop::in_repository;
use crate::support::task::{eventually, unused_port};
use crate::support::{Done, Sandbox};

const SECRET: &str = "wJalr-not-a-real-secret";

#[track_caller]
pub fn agent(sandbox: &Sandbox, words: &str, exit_code: i32) -> Vec<Value> {
    let args: Vec<_> = ["context"].into_iter().chain(words.split(' ')).chain(["--mode", "agent"]).collect();
    let done: Done = sandbox.command(&args).env("BUCKET_KEYS", format!("key:{SECRET}")).output().unwrap().into();
    events(&done.expect_code(exit_code))
}

#[track_caller]
pub fn refused(sandbox: &Sandbox, words: &str, exit_code: i32, code: &str) {
    assert_eq!(event(&agent(sandbox, words, exit_code), "sync_error")["code"], code);
}

pub fn relation(sandbox: &Sandbox) -> Value {
    event(&agent(sandbox, "sync status", 0), "sync_status")["relation"]["kind"].clone()
}

pub fn store(sandbox: &Sandbox) -> Store {
    Store::open(&sandbox.root).unwrap()
}

/// A stocked store, which has pushed to the folder `shared` in its project, and a clone of it.
pub fn pair() -> (Sandbox, Sandbox) {
    let (ann, bob) = (stocked(), Sandbox::new());
    agent(&ann, "sync add origin shared", 0);
    agent(&ann, "push", 0);
    agent(&bob, &format!("clone {}", ann.root.join("shared").display()), 0);
    (ann, bob)
}

fn goes_round(ann: &Sandbox, location: &str, kind: &str) -> Sandbox {
    let bob = Sandbox::new();
    let added = agent(ann, &format!("sync add origin {location}"), 0);
    assert_eq!([&event(&added, "sync_probe")["kind"], &event(&added, "sync_probe")["tier"]], [&json!(kind), &json!(1)]);
    assert_eq!(relation(ann), "empty-storage");
    refused(&bob, &format!("clone {location}"), 2, "SYNC_LOCATION_EMPTY");
    assert_eq!(event(&agent(ann, "push", 0), "sync_push_done")["pushed"], 2);
    assert_eq!(event(&agent(&bob, &format!("clone {location}"), 0), "sync_pull_done")["blobs"], 2);
    assert_eq!(bob.read("shop_test.md"), TEST);

    put_page(ann, "Tea is free.");
    assert_eq!(relation(ann), "ahead");
    agent(ann, "sync", 0);
    refused(&bob, "push", 3, "SYNC_BEHIND");
    assert_eq!(relation(&bob), "behind");
    context(&bob, "name uc-1 shopping").expect_code(0);
    refused(&bob, "sync", 3, "SYNC_DIVERGED");
    assert_eq!(event(&agent(&bob, "pull --rebase --yes", 0), "sync_rebase_done")["reapplied"], 1);
    assert_eq!(relation(ann), "up-to-date");
    agent(&bob, "push", 0);
    assert_eq!(event(&agent(ann, "pull", 0), "sync_pull_done")["imported"], 1);
    assert_eq!((store(ann).head(), store(ann).head().seq), (store(&bob).head(), 4));
    context(&bob, "fsck").expect_code(0);

    let stranger = Sandbox::new();
    put_page(&stranger, "Coffee is sold.");
    refused(&stranger, &format!("sync add origin {location}"), 2, "SYNC_FOREIGN_LINEAGE");
    bob
}

#[test]
fn a_store_goes_round_through_a_folder() {
    let ann = stocked();
    goes_round(&ann, &ann.root.join("shared").display().to_string(), "dir");
    assert_eq!(event(&agent(&ann, "sync list", 0), "sync_locations")["locations"][0]["name"], "origin");
    agent(&ann, "sync remove origin", 0);
    assert_eq!(event(&agent(&ann, "push", 2), "error")["code"], "USAGE");
}

#[test]
fn a_store_goes_round_through_a_branch_of_its_own() {
    let ann = stocked();
    let git = |args: &[&str]| Done::from(ann.program("git").args(args).output().unwrap()).expect_code(0).stdout;
    git(&["init", "--bare", "remote"]);
    let bob = goes_round(&ann, &ann.root.join("remote").display().to_string(), "git");
    assert_eq!(git(&["-C", "remote", "for-each-ref", "--format=%(refname)"]), "refs/heads/elenchos-context\n");
    git(&["-C", "remote", "fsck", "--strict"]);

    git(&["-C", "remote", "config", "receive.hideRefs", "refs/heads"]);
    put_page(&bob, "Tea is dear.");
    refused(&bob, "push", 2, "SYNC_LOCATION_REFUSED_WRITE");
    git(&["-C", "remote", "update-ref", "refs/heads/elenchos-context", "elenchos-context~"]);
    refused(&bob, "pull", 2, "SYNC_REMOTE_ROLLED_BACK");
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
#[cfg(unix)]
fn a_store_goes_round_through_s3_and_keeps_no_secret() {
    let (ann, port, python) = (stocked(), unused_port(), in_repository("target/python/bin/python"));
    let python = || ann.program(python.to_str().unwrap());
    let mut moto = python();
    moto.args(["-m", "moto.server", "-H", "127.0.0.1", "-p", &port.to_string()]);
    let server = Server(moto.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("moto listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let make_bucket = format!(
        "import http.client as h; c = h.HTTPConnection('127.0.0.1', {port}); c.request('PUT', '/team'); \
         assert c.getresponse().status == 200"
    );
    assert!(python().args(["-c", &make_bucket]).status().unwrap().success());

    let location = format!("s3://team/shop?endpoint=http://127.0.0.1:{port}");
    let unset = agent(&ann, &format!("sync add origin {location} --credential-env NO_SUCH_KEYS"), 2);
    assert_eq!(event(&unset, "error")["code"], "CREDENTIALS_MISSING");
    let bob = goes_round(&ann, &format!("{location} --credential-env BUCKET_KEYS"), "s3");
    let stored = files(&bob.root.join(".context"));
    assert!(stored.values().all(|bytes| !String::from_utf8_lossy(bytes).contains(SECRET)));

    ann.write("keys", "\u{feff}[other]\r\naws_access_key_id = a\r\n[default]\r\naws_access_key_id = b\r\naws_secret_access_key = c0ffee\r\n");
    agent(&ann, &format!("clone {location} copy --credential-file keys"), 0);
    fs::rename(ann.root.join("copy"), ann.root.join("moved")).unwrap();
    refused(&ann, "pull --repo moved", 2, "SYNC_COPIED_STORE_UNRESOLVED");
    drop(server);
    refused(&bob, "pull", 2, "SYNC_LOCATION_UNREACHABLE");
}

#[test]
fn nothing_lands_from_a_damaged_location() {
    let (ann, bob) = pair();
    put_page(&ann, "Tea is free.");
    put_page(&ann, "Tea is dear.");
    agent(&ann, "push", 0);
    let (shared, before) = (ann.root.join("shared"), files(&bob.root));
    let blob = files(&shared.join("blobs")).into_values().find(|it| String::from_utf8_lossy(it).contains("dear"));
    let blob = format!("blobs/{}", elenchos_base::sha256_hex(blob.unwrap()));
    let third = "records/00000003.json";
    let altered = fs::read_to_string(shared.join(third)).unwrap().replace("page.md", "else.md");
    let misplaced = fs::read_to_string(shared.join("records/00000004.json")).unwrap();
    for (key, content, exit_code, code) in [
        (third, None, 2, "SYNC_REMOTE_HOLE"),
        (third, Some(altered), 1, "SYNC_OBJECT_CORRUPT"),
        (third, Some(misplaced), 1, "SYNC_REMOTE_CHAIN_BROKEN"),
        (&blob, None, 2, "SYNC_REMOTE_HOLE"),
        (&blob, Some("other".into()), 1, "SYNC_OBJECT_CORRUPT"),
    ] {
        let (path, whole) = (shared.join(key), fs::read(shared.join(key)).unwrap());
        content.map_or_else(|| fs::remove_file(&path), |content| fs::write(&path, content)).unwrap();
        refused(&bob, "pull", exit_code, code);
        assert!(files(&bob.root) == before, "{code} changed the store");
        fs::write(path, whole).unwrap();
    }
    agent(&bob, "pull", 0);
}

#[test]
fn of_two_pushes_at_once_only_one_takes_the_place() {
    let (ann, bob) = pair();
    put_page(&ann, "Tea is free.");
    put_page(&bob, "Tea is dear.");
    let pushes =
        [&ann, &bob].map(|it| it.command(&["context", "push"]).stderr(Stdio::null()).stdout(Stdio::null()).spawn());
    let codes = pushes.map(|push| push.unwrap().wait().unwrap().code().unwrap());
    let winner = if codes == [0, 3] { &ann } else { &bob };
    assert_eq!((codes[0] + codes[1], relation(winner)), (3, json!("up-to-date")));
}

#[test]
fn locations_that_cannot_be_used_are_refused() {
    let (ann, bob) = pair();
    for location in ["https://me:hunter22@127.0.0.1:1/a.git", "ftp://127.0.0.1/a", "s3://team?secret=hunter22"] {
        let refusal = agent(&bob, &format!("sync add other {location}"), 2);
        assert_eq!(event(&refusal, "error")["code"], "USAGE");
        assert!(!json!(refusal).to_string().contains("hunter22"));
    }
    refused(&bob, "sync add other no/such/drive", 2, "SYNC_LOCATION_UNREACHABLE");
    assert_eq!(event(&agent(&bob, "clone .", 2), "error")["code"], "STORE_EXISTS");
    agent(&bob, &format!("sync add ann {}", ann.root.join(".context").display()), 0);
    put_page(&bob, "Tea is free.");
    refused(&bob, "push ann", 2, "SYNC_READ_ONLY");
    let _writer = super::stocked::writer(&bob);
    assert_eq!(context(&bob, "push --json").expect_code(2).json()["error"]["code"], "SYNC_STORE_BUSY");
}

#[test]
fn extract_says_that_the_store_is_behind_and_nothing_if_it_cannot_tell() {
    let (ann, bob) = pair();
    put_page(&ann, "Tea is free.");
    agent(&ann, "push", 0);
    assert_eq!(event(&agent(&bob, "extract --plan", 0), "sync_behind")["storage_seq"], 3);
    fs::remove_dir_all(ann.root.join("shared")).unwrap();
    assert!(agent(&bob, "extract --plan", 0).iter().all(|it| !it["type"].as_str().unwrap().starts_with("sync")));
}
