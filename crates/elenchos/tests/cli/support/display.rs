//! An X server that stands for the user's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub struct UsersDisplay {
    server: Child,
    pub name: String,
}

impl UsersDisplay {
    pub fn start() -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x1024x24"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, name: format!(":{number}") }
    }
}

impl Drop for UsersDisplay {
    fn drop(&mut self) {
        // Politely, so that it removes its socket.
        let _ = Command::new("kill").arg(self.server.id().to_string()).status();
        let _ = self.server.wait();
    }
}
