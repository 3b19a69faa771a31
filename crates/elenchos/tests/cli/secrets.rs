//! No secret reaches what a run stores, prints or tells the agent.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::support::Done;
use crate::support::task::{FIX, TaskProject, attempts};

/// Prints each secret in full, split across two writes, and encoded.
const BLURT: &str = r#"for value in "$SHOP_API_KEY" "$FROM_SETTINGS_TOKEN" $(cat .env api/.env | cut -d= -f2); do
    echo "plain $value"; printf 'split %.5s' "$value"; sleep 0.02; echo "${value#?????}"
    printf %s "$value" | base64; echo "$value" | sed 's/+/%2B/' >&2
done; echo "undeclared ghp_$(printf Q%.0s $(seq 30))""#;

fn all_text(folder: &Path) -> String {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(
            |path| {
                if path.is_dir() { all_text(&path) } else { String::from_utf8_lossy(&fs::read(path).unwrap()).into() }
            },
        )
        .collect()
}

#[test]
fn secrets_from_every_source_are_masked_in_every_form() {
    let project = TaskProject::new(&format!("{BLURT}\necho $CALL > try.txt")).before_serving(BLURT);
    let environment = json!({ "NOTES": project.home, "FROM_SETTINGS_TOKEN": "bravo+settings" });
    let project = project.set("application", "env", environment.clone()).set("agent", "env", environment);
    project.write("api/server.txt", "").write("index.html", "<h1>Shop</h1><p>ALPHA+INHERITED</p>");
    project.commit();
    project.write(".env", "DB_PASSWORD=charlie+dotenv\n").write("api/.env", "JWT_SECRET=delta+nested\n");

    let mut command = project.command(&["run", "task.json", "--json"]);
    let done = Done::from(command.env("SHOP_API_KEY", "alpha+inherited").output().unwrap()).expect_code(1);
    let runs = project.root.join(".elenchos/runs");
    let prompt = project.note("prompt-2");
    assert!(prompt.contains("split [REDACTED]") && prompt.contains("undeclared [REDACTED]"), "{prompt}");
    let everything = [done.to_string(), all_text(&runs), prompt].concat().to_lowercase();
    let plain = ["+inherited", "+settings", "+dotenv", "+nested", "%2b", "qqqqqqqq"];
    let in_base64 = ["ywxwagera", "ynjhdm8rc2", "y2hhcmxpzs", "zgvsdgerbm"];
    for piece in plain.iter().chain(&in_base64) {
        assert!(!everything.contains(piece), "{piece} got out");
    }
    let folder = runs.join(done.json()["id"].as_str().unwrap());
    assert!(folder.is_dir());
    #[cfg(unix)]
    assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o077, 0);
}

const DOTENV: &str = "APP_NAME=Corner-Shop\nSTRIPE_SK=zq81kd02mx73\nALERTS=https://chat.test/services/zq/room\n\
                      REPORTS=\"Driver={Sheets};Uid=shop;Pwd=zq two words\"\nGREETING=committed-already\n";

fn with_secrets(project: TaskProject) -> TaskProject {
    project.write("README.md", "It says committed-already.\n");
    project.commit();
    project.write(".env", DOTENV);
    project
}

/// The run's folder, its reports, and its pack unpacked.
fn all_evidence(project: &TaskProject) -> String {
    project.run(&["report", "latest", "--output", "../out/report.html"]).expect_code(0);
    let formats = ["markdown", "junit", "json"].map(|it| project.run(&["report", "--format", it, "--output", "-"]));
    project.run(&["report", "latest", "--format", "pack", "--output", "../out/pack.zip"]).expect_code(0);
    project.run(&["audit", "../out/pack.zip"]).expect_code(0);
    let out = project.root.join("../out");
    zip::ZipArchive::new(fs::File::open(out.join("pack.zip")).unwrap()).unwrap().extract(out.join("pack")).unwrap();
    let printed = formats.map(|done| done.expect_code(0).stdout).concat();
    [all_text(&project.root.join(".elenchos/runs")), all_text(&out), printed].concat()
}

#[test]
fn a_change_that_holds_a_secret_fails_and_no_evidence_holds_the_value() {
    let project = TaskProject::new(&format!("{FIX}; cat .env; cp .env .env.example; base64 .env > copy.txt"));
    let project = with_secrets(project.set("verification", "maxRepairAttempts", json!(0)));
    let done = project.run(&["run", "task.json"]).expect_code(1);
    assert!(done.stdout.contains(".env.example has the value of ALERTS and REPORTS and STRIPE_SK"), "{done}");
    assert!(done.stdout.contains("copy.txt has the value of"), "{done}");
    let evidence = all_evidence(&project) + &done.to_string();
    assert!(evidence.contains("+STRIPE_SK=[REDACTED]") && evidence.contains("+GREETING=committed-already"));
    assert!(evidence.contains("+APP_NAME=Corner-Shop") && evidence.contains("<failure"));
    for piece in ["zq81kd", "zq/room", "zq two"] {
        assert!(!evidence.contains(piece), "{piece} got out");
    }
    project.run(&["apply", "latest"]).expect_code(2);
}

#[test]
fn a_repair_takes_a_secret_out_of_the_delivered_history_too() {
    let project = with_secrets(TaskProject::new(&format!(
        "case $CALL in\n\
         1) {FIX}; cp .env .env.example; git add .; git commit -qm Example;;\n\
         2) grep -e APP_NAME -e GREETING .env > .env.example;;\n\
         esac"
    )));
    let record = project.run_task(0);
    assert_eq!(attempts(&record), ["FAIL", "PASS"]);
    assert!(project.note("prompt-2").contains(".env.example has the value of"));
    let history = project.git(&["log", "--patch", record["snapshot"]["commit"].as_str().unwrap()]);
    assert!(history.contains("+APP_NAME") && !history.contains("zq81kd"), "{history}");
    project.run(&["audit", "latest"]).expect_code(0);
}

#[test]
fn verify_fails_uncommitted_files_that_hold_a_secret() {
    let project = with_secrets(TaskProject::new(""));
    project.write("index.html", "<h1>Shop</h1><p>Open today</p><!-- zq81kd02mx73 -->");
    for command in [&["verify", "task.json"][..], &["verify", "task.json", "--in-place"]] {
        assert!(project.run(command).expect_code(1).stdout.contains("index.html has the value of STRIPE_SK"));
    }
    assert!(!all_evidence(&project).contains("zq81kd"));
    project.commit();
    project.run(&["verify", "task.json"]).expect_code(0);
}

#[test]
fn a_change_that_stops_ignoring_a_file_of_secrets_goes_back() {
    let agent = format!("case $CALL in 1) {FIX}; echo dist > .gitignore;; 2) echo .env >> .gitignore;; esac");
    let project = with_secrets(TaskProject::new(&agent));
    assert_eq!(attempts(&project.run_task(0)), ["FAIL", "PASS"]);
    assert!(project.note("prompt-2").contains("stops git from ignoring your secrets in .env"));
}
