//! `test --shard`, merging packs, and the steps of the GitHub Action.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Done, Sandbox};

/// A checkout of its own, with a key of its own. The test of each name looks for the file `NAME.txt`.
fn machine(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(
            format!("{name}_test.md"),
            format!("## There\n```yaml\nwait: 1\n```\nVerify the file \"{name}.txt\" exists.\n"),
        );
        sandbox.write(format!("{name}.txt"), "");
    }
    sandbox
}

fn run_shard(names: &[&str], shard: &str, pack: &Path) -> Value {
    let machine = machine(names);
    let result = machine.run(&["test", "--shard", shard, "--json"]).expect_code(0).json();
    machine.run(&["report", "latest", "--format", "pack", "--output", pack.to_str().unwrap()]).expect_code(0);
    result
}

#[test]
fn shards_add_up_to_a_pass_only_when_all_are_there() {
    let merger = Sandbox::new();
    let [one, two, three] =
        [1, 2, 3].map(|k| run_shard(&["a", "b"], &format!("{k}/3"), &merger.root.join(format!("{k}.zip"))));
    assert_eq!([&one["tests"][0]["path"], &two["tests"][0]["path"]], ["a_test.md", "b_test.md"]);
    assert_eq!((&three["status"], &three["tests"]), (&json!("EMPTY"), &json!([])));
    run_shard(&["a", "c"], "2/3", &merger.root.join("other.zip"));

    let merge = |packs: &[&str], format| merger.run(&[&["report", "--check", "--format", format], packs].concat());
    merge(&["1.zip", "2.zip", "3.zip", "2.zip"], "markdown").expect_code(0);
    for format in ["markdown", "html", "junit", "json"] {
        let merged = merge(&["1.zip", "1.zip", "3.zip"], format).expect_code(2);
        assert!(merged.stdout.contains("shard 2/3 is missing") && merged.stderr.contains("2/3"), "{merged}");
    }
    merger.run(&["report", "1.zip", "2.zip", "--format", "badge"]).expect_code(2);
    assert!(merge(&["1.zip", "other.zip", "3.zip"], "json").expect_code(2).stdout.contains("different lists"));

    merger.run(&["report", "1.zip", "2.zip", "3.zip", "--format", "pack", "--output", "all.zip"]).expect_code(0);
    merge(&["all.zip"], "json").expect_code(0);
    let signer = merger.run(&["audit", "1.zip", "--json"]).json()["runs"][0]["signer"].clone();
    let refused = merge(&["all.zip", "--key", signer.as_str().unwrap()], "markdown").expect_code(2);
    assert!(refused.stderr.contains("not a key that you trust"), "{refused}");
    merger.run(&["test", "--shard", "4/3"]).expect_code(2);
}

/// One job of a workflow: `prepare`, whatever comes between, and one more step. Returns how that ended, the outputs
/// and the summary.
#[cfg(unix)]
fn job(machine: &Sandbox, inputs: &[(&str, &str)], packs: &[String]) -> (Done, HashMap<String, String>, String) {
    let temporary = tempfile::tempdir_in(machine.root.parent().unwrap()).unwrap().keep();
    let outputs = || {
        let text = fs::read_to_string(temporary.join("output")).unwrap_or_default();
        text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.into(), value.into())).collect()
    };
    let step = |name: &str, work: &str| {
        let mut step = machine.program(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/action"));
        step.arg(name).env("RUNNER_TEMP", &temporary).env("WORK_FOLDER", work).env("INPUT_BINARY", BINARY);
        step.env("GITHUB_OUTPUT", temporary.join("output")).env("GITHUB_STEP_SUMMARY", temporary.join("summary"));
        Done::from(step.env("INPUT_NAME", "elenchos").envs(inputs.iter().copied()).output().unwrap())
    };
    step("prepare", "").expect_code(0);
    let prepared: HashMap<String, String> = outputs();
    for pack in packs.iter().map(Path::new) {
        fs::copy(pack, Path::new(&prepared["work"]).join("packs").join(pack.file_name().unwrap())).unwrap();
    }
    let done = step(if inputs.contains(&("INPUT_COMMAND", "merge")) { "merge" } else { "run" }, &prepared["work"]);
    (done, outputs(), fs::read_to_string(temporary.join("summary")).unwrap_or_default())
}

#[test]
#[cfg(unix)]
fn the_action_runs_shards_and_merges_them_into_the_summary() {
    let machine = machine(&["a", "b $(touch ran)"]);
    let (done, _, summary) = job(&machine, &[("INPUT_COMMAND", "test")], &[]);
    done.expect_code(0);
    assert!(summary.contains("PASS"), "{summary}");
    let [private, public] = ["pem", "pub"].map(|end| machine.read(machine.home.join(format!("signing-key.{end}"))));
    fs::remove_dir_all(&machine.home).unwrap();

    let shard = |k: u8, code: i32| {
        let arguments = ("INPUT_ARGUMENTS", "a_test.md\r\n\n  b $(touch ran)_test.md\n");
        let inputs =
            [("INPUT_COMMAND", "test"), ("INPUT_SHARD", &format!("{k}/2")), ("INPUT_SIGNING_KEY", &private), arguments];
        let (done, outputs, _) = job(&machine, &inputs, &[]);
        done.expect_code(code);
        assert_eq!(outputs["artifact"], format!("elenchos--pack-{k}-of-2"));
        format!("{}/pack-{k}-of-2.zip", outputs["results"])
    };
    let merge = |packs: &[String], code: i32| {
        let (done, outputs, summary) =
            job(&machine, &[("INPUT_COMMAND", "merge"), ("INPUT_PUBLIC_KEY", &public)], packs);
        done.expect_code(code);
        assert_eq!(outputs["exit-code"], code.to_string());
        assert_eq!(Path::new(&outputs["results"]).join("report.html").exists(), !packs.is_empty());
        summary
    };
    let mut packs = [shard(1, 0), shard(2, 0)];
    assert!(merge(&packs, 0).contains("PASS"));
    assert!(merge(&packs[..1], 2).contains("shard 2/2 is missing"));
    assert!(merge(&[], 2).contains("no job left a pack"));
    fs::remove_file(machine.root.join("a.txt")).unwrap();
    packs[0] = shard(1, 1);
    assert!(merge(&packs, 1).contains("FAIL"));
    assert!(!machine.root.join("ran").exists());
}

#[test]
#[cfg(unix)]
fn the_action_checks_a_commit_against_its_base() {
    let project = crate::support::task::TaskProject::new("");
    project.git(&["rm", "--quiet", "task.json", "shop_test.md"]);
    project.commit();
    project.write("index.html", "<h1>Shop</h1><script>lost()</script>");
    project.commit();
    let (done, outputs, summary) =
        job(&project, &[("INPUT_COMMAND", "check"), ("INPUT_ARGUMENTS", "--base\nHEAD~1")], &[]);
    done.expect_code(1);
    assert!(summary.contains("lost is not defined") && outputs["exit-code"] == "1", "{summary}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_action_downloads_the_release_of_its_own_version_and_checks_it() {
    let version = env!("CARGO_PKG_VERSION");
    let machine = machine(&["a"]);
    let name = format!("elenchos-{version}-linux-aarch64");
    let release = format!("owner/elenchos/releases/download/v{version}");
    let server = Sandbox::new();
    server.write(format!("{release}/{name}/elenchos"), format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    let pack = r#"cd "$0" && chmod +x "$1/elenchos" && tar -czf "$1.tar.gz" "$1" &&
        sha256sum "$1.tar.gz" >"$1.tar.gz.sha256""#;
    Done::from(server.program("sh").args(["-c", pack, &release, &name]).output().unwrap()).expect_code(0);
    let files = axum::Router::new().fallback_service(tower_http::services::ServeDir::new(&server.root));
    let (url, _runtime) = crate::support::serve_in_background(files);

    let step = |step: &str, job: &str, repository: &str| {
        let work = server.root.join(job);
        fs::create_dir_all(work.join("results")).unwrap();
        let mut action = machine.program(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/action"));
        action.arg(step).env("WORK_FOLDER", &work).env("INPUT_COMMAND", "test").env("no_proxy", "127.0.0.1");
        action.env("GITHUB_OUTPUT", work.join("output")).env("GITHUB_STEP_SUMMARY", work.join("summary"));
        action.env("GITHUB_SERVER_URL", &url).env("GITHUB_REPOSITORY", "owner/shop");
        action.env("ACTION_REPOSITORY", repository).env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "ARM64");
        Done::from(action.output().unwrap())
    };
    step("install", "first", "owner/elenchos").expect_code(0);
    step("run", "first", "owner/elenchos").expect_code(0);
    assert!(server.read("first/summary").contains("PASS"));

    let missing = step("install", "second", "").expect_code(2);
    assert!(missing.stdout.contains(&format!("no public release with {url}/owner/shop/releases/")), "{missing}");
    assert!(missing.stdout.contains("the input `binary`"), "{missing}");

    server.write(format!("{release}/{name}.tar.gz.sha256"), format!("{}  {name}.tar.gz\n", "0".repeat(64)));
    let damaged = step("install", "third", "owner/elenchos").expect_code(2);
    assert!(damaged.stdout.contains("does not match its checksum"), "{damaged}");
    assert!(!server.root.join("third/release").exists());
}
