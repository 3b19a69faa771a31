//! Task projects whose application is `fixtures/server.py`, and processes that run beside a test.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Child;

use serde_json::json;

use super::task::{TaskProject, eventually};
use super::{Done, Sandbox};

impl TaskProject {
    /// `start` may use `server.py`.
    pub fn serving(self, start: &str, url: &str) -> Self {
        self.write("server.py", include_str!("../fixtures/server.py")).write("good/index.html", "Shop. Open today");
        self.commit();
        self.set("application", "start", json!(["sh", "-c", start])).set("application", "url", json!(url))
    }

    pub fn on_a_free_port(self) -> Self {
        self.serving("exec python3 server.py 127.0.0.1 {{port}}", "http://127.0.0.1:{{port}}")
    }

    /// Replaces the task's test with one step.
    pub fn testing(self, sentences: &str) -> Self {
        self.write("shop_test.md", format!("---\nwait: 2\n---\n## All (AC-1, AC-2)\n{sentences}\n"));
        self.commit();
        self
    }

    /// A server that Elenchos did not start, whose page would pass the test.
    pub fn stranger(&self, port: u16) -> Background {
        let stranger = self.background("stranger", &["serve", "good", "--port", &port.to_string()]);
        eventually("the stranger listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        stranger
    }
}

pub fn has_ipv6() -> bool {
    TcpListener::bind("[::1]:0").is_ok()
}

/// The binary, running. It is killed if the test ends first.
pub struct Background {
    pub child: Child,
    output: [PathBuf; 2],
}

impl Sandbox {
    pub fn background(&self, name: &str, args: &[&str]) -> Background {
        self.in_background(name, &mut self.command(args))
    }

    pub fn in_background(&self, name: &str, command: &mut std::process::Command) -> Background {
        let output = ["stdout", "stderr"].map(|stream| self.home.join(format!("{name}.{stream}")));
        let [stdout, stderr] = output.each_ref().map(|path| File::create(path).unwrap());
        Background { child: command.stdout(stdout).stderr(stderr).spawn().unwrap(), output }
    }
}

impl Background {
    #[track_caller]
    pub fn await_progress(&self, text: &str) {
        eventually(text, || self.progress().contains(text));
    }

    pub fn progress(&self) -> String {
        fs::read_to_string(&self.output[1]).unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn finish(mut self) -> Done {
        let code = self.child.wait().unwrap().code();
        let [stdout, stderr] = self.output.each_ref().map(|path| fs::read_to_string(path).unwrap());
        Done { code, stdout, stderr }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
