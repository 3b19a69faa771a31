//! A committed project with a task, whose agent is a shell script.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{BINARY, Done, Sandbox};

pub const BROKEN_PAGE: &str = "<!doctype html><title>Shop</title><h1>Shop</h1><p>Closed</p>";
/// An agent's command that makes the test pass.
pub const FIX: &str = "echo '<!doctype html><h1>Shop</h1><p>Open today</p>' > index.html";

/// The page never changes by itself, so the step that fails before a repair does not wait long.
const TEST: &str = "# Shop

## The shop has a name (AC-1)
Go to \"/\". Verify \"Shop\" is visible.

## The shop is open (AC-2)
```yaml
wait: 1
```
Verify \"Open today\" is visible.
";

/// An agent's command that returns only once two agents have reached it.
pub const MEET: &str = "mkdir -p \"$NOTES/met\"; touch \"$NOTES/met/$$\"; WAITED=0
    until [ $(ls \"$NOTES/met\" | wc -l) -ge 2 ]; do [ $((WAITED += 1)) -lt 1200 ]; sleep 0.05; done";

pub struct TaskProject {
    pub sandbox: Sandbox,
    pub port: u16,
    settings: Value,
}

impl std::ops::Deref for TaskProject {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl TaskProject {
    /// `agent` finds its prompt in `$1`, the number of this call in `$CALL`, and a folder for notes in `$NOTES`.
    pub fn new(agent: &str) -> Self {
        let sandbox = Sandbox::new();
        std::fs::create_dir_all(&sandbox.home).unwrap();
        let port = unused_port();
        let task = json!({
            "id": "open-shop",
            "title": "Open the shop",
            "setup": { "account": "clerk" },
            "preconditions": ["The till is empty"],
            "acceptanceCriteria": [{ "id": "AC-1", "description": "It has a name" }, { "id": "AC-2", "description": "It is open" }],
            "verification": { "testFile": "shop_test.md" },
        });
        sandbox.write("task.json", task.to_string()).write("shop_test.md", TEST).write("index.html", BROKEN_PAGE);
        sandbox.write(".gitignore", "*.log\nnode_modules/\n.env\n").write("old.txt", "one\ntwo\nthree\n");
        let script = format!(
            "set -e; echo >> \"$NOTES/calls\"; CALL=$(($(wc -l < \"$NOTES/calls\")))\n\
             printf %s \"$1\" > \"$NOTES/prompt-$CALL\"\n{agent}"
        );
        let settings = json!({
            "agent": { "provider": "script", "command": "sh", "args": ["-c", script, "sh", "{{prompt}}"], "env": { "NOTES": sandbox.home } },
            "application": { "url": format!("http://127.0.0.1:{port}"), "env": { "NOTES": sandbox.home } },
            // Exploring starts the application twice more, which only the tests of that gate are about.
            "verification": { "explore": false },
        });
        let project = Self { sandbox, port, settings }.before_serving("");
        project.git(&["init"]);
        project.commit();
        project
    }

    pub fn set(mut self, section: &str, key: &str, value: Value) -> Self {
        self.settings[section][key] = value;
        self.write(".elenchos/config.json", self.settings.to_string());
        self
    }

    /// Makes the application a shell script that ends by serving its folder.
    pub fn before_serving(self, script: &str) -> Self {
        let script = format!("{script}\nexec \"$0\" serve . --port {}", self.port);
        self.set("application", "start", json!(["sh", "-c", script, BINARY]))
    }

    pub fn without(mut self, section: &str) -> Self {
        self.settings.as_object_mut().unwrap().remove(section);
        self.write(".elenchos/config.json", self.settings.to_string());
        self
    }

    /// For a test of what Elenchos notices where it cannot prevent it.
    pub fn unguarded(self) -> Self {
        self.set("isolation", "mode", json!("none"))
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
        let done: Done = self.program("git").args(identity).args(args).output().unwrap().into();
        done.expect_code(0).stdout.trim_end().to_owned()
    }

    /// Commits everything but Elenchos's own folder.
    pub fn commit(&self) {
        self.git(&["add", "--all", "--", ".", ":!.elenchos"]);
        self.git(&["commit", "--message", "Change"]);
    }

    /// The record of `elenchos run`.
    #[track_caller]
    pub fn run_task(&self, exit_code: i32) -> Value {
        self.run(&["run", "task.json", "--json"]).expect_code(exit_code).json()
    }

    pub fn note(&self, name: &str) -> String {
        std::fs::read_to_string(self.home.join(name)).unwrap_or_default()
    }

    pub fn agent_calls(&self) -> usize {
        self.note("calls").lines().count()
    }

    pub fn worktrees(&self) -> Vec<PathBuf> {
        std::fs::read_dir(self.home.join("workspaces")).into_iter().flatten().map(|it| it.unwrap().path()).collect()
    }
}

/// The results of a record's attempts.
pub fn attempts(record: &Value) -> Vec<&str> {
    record["attempts"].as_array().unwrap().iter().map(|it| it["verification"]["status"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A port below the range that the system hands out, so that no connection can take it before the application does.
pub fn unused_port() -> u16 {
    static TAKEN: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    loop {
        let offset = std::process::id() % 100 * 200 + TAKEN.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let port = 10_000 + (offset % 20_000) as u16;
        if std::net::TcpStream::connect(("127.0.0.1", port)).is_err() {
            return port;
        }
    }
}
