//! What has to be so before a test can say anything about the product.

use std::time::Duration;

use elenchos_evidence::{Outcome, clip};
use elenchos_host::Command;
use elenchos_project::{AppUrl, CommandLine};
use tokio::net::TcpStream;

use crate::TestEnvironment;
use crate::application::local_addresses;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const OUTPUT_SHOWN: usize = 600;

pub async fn prepare(env: &TestEnvironment) -> Result<(), Outcome> {
    // An earlier test has been failed for the crash; this one gets its own chance.
    if let Some(application) = env.application() {
        application.revive().await.map_err(|error| Outcome::fault(format!("the application is down: {error}")))?;
    }
    let Some(command) = &env.verifier.options.application.reset else { return Ok(()) };
    reset(env, command).await.map_err(|why| Outcome::fault(format!("`application.reset` {why}")))
}

async fn reset(env: &TestEnvironment, command: &CommandLine) -> Result<(), String> {
    let options = &env.verifier.options;
    let command = Command::new(command.words().iter().map(|word| env.fill(word)))
        .cwd(&env.folder)
        .envs(env.fill_env(&options.command_env()))
        .timeout(options.verification.timeout);
    let finished = env.launcher.run(command).await.map_err(|error| format!("cannot be run: {error}"))?;
    if finished.outcome.is_success() {
        return Ok(());
    }
    let output = env.journal.redactor().scrub(&(finished.stdout.text() + &finished.stderr.text()));
    Err(format!("{}\n{}", finished.outcome, clip(output.trim(), OUTPUT_SHOWN)).trim_end().to_owned())
}

/// Only connects: a request of our own could change what the test is about to see.
pub async fn require_listener(url: &AppUrl) -> Result<(), Outcome> {
    let is_proxy = |name: &str| ["http_proxy", "https_proxy", "all_proxy"].contains(&name.to_lowercase().as_str());
    let has_proxy = || std::env::vars_os().any(|(name, _)| name.to_str().is_some_and(is_proxy));
    let connecting = async {
        if url.is_loopback() {
            TcpStream::connect(&local_addresses(url)[..]).await.map(drop)
        } else if has_proxy() {
            // The browser may get where we cannot.
            Ok(())
        } else {
            let (host, port) = (url.url().host_str().unwrap_or_default(), url.url().port_or_known_default());
            TcpStream::connect(format!("{host}:{}", port.unwrap_or_default())).await.map(drop)
        }
    };
    let connected = tokio::time::timeout(CONNECT_LIMIT, connecting).await.unwrap_or_else(|late| Err(late.into()));
    connected.map_err(|cause| {
        let origin = url.url().origin().ascii_serialization();
        Outcome::fault(format!("nothing answers at {origin} ({cause}); start the application first, or pass --start"))
    })
}
