//! The way from one `elenchos try` to the process that keeps its session open.
//!
//! That process listens on loopback, and keeps its port and a random key in a folder that only this user can read. It
//! holds a lock while it lives, so that no caller trusts a port which a stranger has taken since.

use std::fs::File;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths::create_private_folder;
use elenchos_base::{Code, Problem, sha256_hex};
use elenchos_evidence::storage_problem;
use elenchos_host::Launcher;
use elenchos_project::StoredFile;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::sessions::shell::Shell;
pub use crate::sessions::shell::{Answer, Opening, Request};
use crate::{Call, Server};

const LONGEST_REQUEST: u64 = 1 << 20;
/// For a caller to say what it wants, and for a new process to begin to listen.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(10);
/// A caller that looks whether the lock is held holds it for a moment itself.
const TRIES_FOR_LOCK: usize = 30;

/// There is one for each project.
pub struct Door {
    root: PathBuf,
    address: StoredFile,
    lock: File,
}

#[derive(Serialize, Deserialize)]
struct Address {
    port: u16,
    key: String,
}

impl Door {
    pub fn of(root: &Path) -> Result<Self, Problem> {
        let name = sha256_hex(root.as_os_str().as_encoded_bytes());
        let address = StoredFile::in_data_folder(format!("sessions/{name}.json"))?;
        let path = address.path().with_extension("alive");
        let open = || path.parent().map_or(Ok(()), create_private_folder).and_then(|()| File::create(&path));
        Ok(Self { root: root.to_owned(), lock: open().map_err(|error| storage_problem(&path, error))?, address })
    }

    /// Whether a process is behind it.
    pub fn is_kept(&self) -> bool {
        if self.lock.try_lock().is_err() {
            return true;
        }
        let _ = self.address.remove();
        let _ = self.lock.unlock();
        false
    }

    /// Waits for a process that is only just starting.
    pub async fn ask(&self, request: &Request) -> Result<Answer, Problem> {
        let connecting = async {
            loop {
                if let Some(Address { port, key }) = self.address.read().ok().flatten().filter(|_| self.is_kept())
                    && let Ok(stream) = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await
                {
                    return (stream, key);
                }
                sleep(PAUSE).await;
            }
        };
        let exchange = async {
            let (mut stream, key) = timeout(PATIENCE, connecting).await?;
            stream.write_all(&[serde_json::to_vec(&(key, request))?, b"\n".into()].concat()).await?;
            let mut reply = Vec::new();
            stream.read_to_end(&mut reply).await?;
            Ok::<_, io::Error>(serde_json::from_slice(&reply)?)
        };
        exchange.await.map_err(|error| unusable("the session does not answer", &error))?
    }

    /// Serves one caller at a time, until the session ends or has been idle for so long.
    pub async fn keep(&self, launcher: Launcher, idle: Duration, stop: &CancellationToken) -> Result<(), Problem> {
        if !self.take_lock().await {
            return Ok(());
        }
        let (listener, address) = listen().await.map_err(|error| unusable("no port can be opened", &error))?;
        self.address.write(&address)?;
        let (admit, mut callers) = mpsc::unbounded_channel();
        let doorman = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (key, admit) = (address.key.clone(), admit.clone());
                tokio::spawn(async move { admit.send(timeout(PATIENCE, hear(stream, &key)).await.ok()??).ok() });
            }
        });
        let mut shell = Shell::new(Server::for_shell(launcher, self.root.clone()));
        let mut last = None;
        while let Some(Ok(Some((mut stream, request)))) = stop.run_until_cancelled(timeout(idle, callers.recv())).await
        {
            let reply = serve(&mut shell, &mut stream, &request, stop).await;
            if !shell.is_open() {
                last = Some((stream, reply));
                break;
            }
            let _ = timeout(PATIENCE, stream.write_all(&reply)).await;
        }
        doorman.abort();
        shell.close().await;
        // The last caller hears only now, so that its next command finds the application's port free.
        let _ = self.address.remove();
        let _ = self.lock.unlock();
        if let Some((mut stream, reply)) = last {
            let _ = timeout(PATIENCE, stream.write_all(&reply)).await;
        }
        Ok(())
    }

    async fn take_lock(&self) -> bool {
        for _ in 0..TRIES_FOR_LOCK {
            if self.lock.try_lock().is_ok() {
                return true;
            }
            sleep(PAUSE).await;
        }
        false
    }
}

async fn listen() -> io::Result<(TcpListener, Address)> {
    let (listener, mut random) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, [0; 32]);
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    let address = Address { port: listener.local_addr()?.port(), key: sha256_hex(random.as_slice()) };
    Ok((listener, address))
}

/// `None` for whoever does not have the key.
async fn hear(mut stream: TcpStream, key: &str) -> Option<(TcpStream, Request)> {
    let mut line = String::new();
    BufReader::new((&mut stream).take(LONGEST_REQUEST)).read_line(&mut line).await.ok()?;
    let (given, request): (String, Request) = serde_json::from_str(&line).ok()?;
    // The time that comparing digests takes says nothing of the key.
    (sha256_hex(given.as_bytes()) == sha256_hex(key.as_bytes())).then_some((stream, request))
}

/// A caller that hangs up cancels its call.
async fn serve(shell: &mut Shell, stream: &mut TcpStream, request: &Request, stop: &CancellationToken) -> Vec<u8> {
    let call = Call { cancel: stop.child_token(), progress: mpsc::unbounded_channel().0 };
    let mut answering = Box::pin(shell.answer(request, &call));
    let answer = tokio::select! {
        answer = &mut answering => answer,
        _ = stream.read_u8() => {
            call.cancel.cancel();
            answering.await
        }
    };
    serde_json::to_vec(&answer).unwrap_or_default()
}

fn unusable(what: &str, error: &io::Error) -> Problem {
    Problem::new(Code::System, format!("{what}: {error}"), "try again; `elenchos try` needs to listen on loopback")
}
