//! Isolation, with the real kernel, the real bubblewrap and the real Podman.
#![cfg(target_os = "linux")]

mod boundary;
mod endings;
mod guard;
mod refusals;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::task::TaskProject;
use crate::support::{BINARY, Done, symlink};

const IMAGE: &str = "localhost/elenchos-test";

/// A project with a home folder of its own, in which `$NOTES` may be written.
struct Isolated {
    project: TaskProject,
    /// Holds the project, and all else.
    outside: PathBuf,
}

impl std::ops::Deref for Isolated {
    type Target = TaskProject;

    fn deref(&self) -> &TaskProject {
        &self.project
    }
}

impl Isolated {
    fn new(mode: &str, agent: &str) -> Self {
        let project = TaskProject::new(agent);
        let outside = project.root.parent().unwrap().to_owned();
        ["notes", "user"].iter().for_each(|name| fs::create_dir(outside.join(name)).unwrap());
        let env = json!({ "NOTES": outside.join("notes"), "OUTSIDE": outside });
        let project = project.set("agent", "env", env.clone()).set("application", "env", env);
        let isolated = Self { project, outside }.set("isolation", "mode", json!(mode));
        let isolated = isolated.set("isolation", "writable", json!(["../notes"]));
        if mode == "container" { isolated.with_image() } else { isolated }
    }

    /// An empty image that borrows this machine's programs, in a store of its own.
    fn with_image(self) -> Self {
        let (store, files) = (self.outside.join("podman"), self.outside.join("image"));
        fs::create_dir(&files).unwrap();
        for name in ["bin", "lib", "lib64"] {
            symlink(format!("usr/{name}"), files.join(name)).unwrap();
        }
        let place = store.display();
        let storage = format!("[storage]\ndriver = 'vfs'\ngraphroot = '{place}/graph'\nrunroot = '{place}/run'\n");
        let engine =
            format!("[engine]\ntmp_dir = '{place}/tmp'\nevents_logger = 'none'\ncgroup_manager = 'cgroupfs'\n");
        self.write("../storage.conf", storage).write("../containers.conf", engine);
        self.output("tar", &["-C", "../image", "-cf", "../image.tar", "."]).expect_code(0);
        self.output("podman", &["import", "../image.tar", IMAGE]).expect_code(0);
        self.set("isolation", "image", json!(IMAGE)).set("isolation", "engineArgs", json!(["--runtime", "runc"])).set(
            "isolation",
            "readable",
            json!(["/usr", "/etc/alternatives", BINARY]),
        )
    }

    fn set(self, section: &str, key: &str, value: Value) -> Self {
        Self { project: self.project.set(section, key, value), ..self }
    }

    fn before_serving(self, script: &str) -> Self {
        Self { project: self.project.before_serving(script), ..self }
    }

    fn at_home(&self, program: &str, args: &[&str]) -> Command {
        let mut command = self.program(program);
        command.args(args).env("HOME", self.outside.join("user")).env_remove("CODEX_HOME");
        command.env("CONTAINERS_STORAGE_CONF", self.outside.join("storage.conf"));
        command.env("CONTAINERS_CONF", self.outside.join("containers.conf"));
        command
    }

    fn output(&self, program: &str, args: &[&str]) -> Done {
        self.at_home(program, args).output().unwrap().into()
    }

    #[track_caller]
    fn json(&self, args: &[&str], exit_code: i32) -> Value {
        self.output(BINARY, &[args, &["--json"]].concat()).expect_code(exit_code).json()
    }

    fn noted(&self, name: &str) -> String {
        fs::read_to_string(self.outside.join("notes").join(name)).unwrap_or_default()
    }
}
