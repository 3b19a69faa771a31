//! Removing a child's scratch folder, even if Elenchos is killed: this same program, run again, waits to do it.

use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use elenchos_base::paths::remove_tree;
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

use crate::process::SUPERVISE;

const FOLDER: &str = "ELENCHOS_SUPERVISED_SCRATCH";
/// A process that has just ended keeps its files locked for a moment.
const TRIES: usize = 100;
const PAUSE: Duration = Duration::from_millis(50);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

pub(super) struct Scratch {
    folder: PathBuf,
    /// It acts when its input closes.
    _sweeper: Option<Child>,
}

impl Scratch {
    pub(super) fn guard(folder: &Path) -> Self {
        let sweeper = PROGRAM.get().and_then(|program| {
            let mut sweeper = Command::new(program);
            sweeper.arg(SUPERVISE).env(FOLDER, folder).creation_flags(DETACHED_PROCESS);
            sweeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
        });
        Self { folder: folder.to_owned(), _sweeper: sweeper }
    }

    pub(super) async fn remove(&self) {
        let folder = self.folder.clone();
        let _ = tokio::task::spawn_blocking(move || remove_patiently(&folder)).await;
    }
}

pub(in crate::process) fn supervise_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == SUPERVISE) {
        let Some(folder) = std::env::var_os(FOLDER) else { std::process::exit(2) };
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        remove_patiently(folder.as_ref());
        std::process::exit(0);
    }
    if let Ok(program) = std::env::current_exe() {
        let _ = PROGRAM.set(program);
    }
}

fn remove_patiently(folder: &Path) {
    for _ in 0..TRIES {
        if remove_tree(folder).is_ok() {
            return;
        }
        std::thread::sleep(PAUSE);
    }
}
