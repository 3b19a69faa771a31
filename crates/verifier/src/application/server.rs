//! One server: the application itself, or one of its services.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use elenchos_evidence::ServiceRecord;
use elenchos_host::{Child, Command, Locked, Outcome};
use elenchos_project::{APPLICATION_NAME, AppUrl, Environment, Service};
use elenchos_ui::desktop::Display;

use super::endpoint::{self, Endpoint};
use super::log::Log;
use super::ports::Ports;
use super::{ApplicationSpec, StartError};

pub(super) struct Server {
    spec: Arc<ApplicationSpec>,
    name: String,
    is_external: bool,
    /// Without one, it counts as ready once it has started.
    endpoint: Option<Endpoint>,
    /// `None` for a server that the user runs.
    program: Option<Program>,
    child: Mutex<Option<Arc<Child>>>,
    /// What puts its windows on the right display. `None` removes a variable.
    display_env: Vec<(OsString, Option<OsString>)>,
}

struct Program {
    words: Vec<String>,
    folder: std::path::PathBuf,
    env: Environment,
    log: Arc<Log>,
}

impl Server {
    pub(super) fn new(spec: &Arc<ApplicationSpec>, service: &Service, ports: &Ports) -> Result<Self, StartError> {
        let name = service.name.clone();
        let fill = |text: &String| ports.fill(&name, text);
        let free_port = ports.of(&name).filter(|_| service.url.as_ref().is_some_and(AppUrl::wants_free_port));
        let url = service.url.as_ref().map(|url| free_port.map_or_else(|| url.clone(), |port| url.with_port(port)));
        let program = service.start.as_ref().map(|command| {
            let configured = service.env.iter().map(|(name, value)| (name.clone(), fill(value)));
            let folder: PathBuf = spec.folder.join(&service.cwd).components().collect();
            let port = free_port.map(|port| ("PORT".into(), port.to_string()));
            Ok(Program {
                words: command.words().iter().map(fill).collect(),
                env: port.into_iter().chain(for_next(&folder)).chain(configured).collect(),
                folder,
                log: Arc::new(Log::create(&spec.log_folder, &name, spec.journal.redactor()).map_err(StartError::Log)?),
            })
        });
        Ok(Self {
            spec: Arc::clone(spec),
            is_external: service.is_external() || service.start.is_none(),
            endpoint: url.map(Endpoint::new).transpose()?,
            program: program.transpose()?,
            child: Mutex::new(None),
            display_env: Vec::new(),
            name,
        })
    }

    pub(super) fn on(self, display: Option<&Display>) -> Self {
        Self { display_env: display.map(Display::env).unwrap_or_default(), ..self }
    }

    pub(super) fn readiness(&self) -> Duration {
        self.spec.settings.readiness_timeout
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// What messages call it.
    pub(super) fn title(&self) -> String {
        if self.name == APPLICATION_NAME { "the application".into() } else { format!("the service `{}`", self.name) }
    }

    pub(super) fn url(&self) -> Option<&AppUrl> {
        self.endpoint.as_ref().map(Endpoint::url)
    }

    pub(super) fn is_confined(&self) -> bool {
        self.spec.launcher.confinement().is_some()
    }

    pub(super) fn is_external(&self) -> bool {
        self.is_external
    }

    pub(super) fn log(&self) -> Option<&Log> {
        self.program.as_ref().map(|program| &*program.log)
    }

    pub(super) fn record(&self) -> ServiceRecord {
        let (pid, url) = (self.child().map(|child| child.pid()), self.url().map(ToString::to_string));
        ServiceRecord { name: self.name.clone(), pid, url, external: self.is_external }
    }

    /// The root of its processes, while there are any.
    pub(super) fn tree(&self) -> Option<u32> {
        self.child().filter(|child| child.ended().is_none()).map(|child| child.tree_root())
    }

    pub(super) fn ending(&self) -> Option<Outcome> {
        self.child()?.ended()
    }

    /// How it ended, if it should not have.
    pub(super) fn crash(&self) -> Option<Outcome> {
        self.ending().filter(|ending| !self.may_end(*ending))
    }

    pub(super) async fn is_silent_for(&self, limit: Duration) -> bool {
        let Some(endpoint) = &self.endpoint else { return false };
        tokio::time::timeout(limit, endpoint.ask(2 * limit)).await.is_err()
    }

    /// A program with no address may simply have finished, and so may one that only starts a container.
    fn may_end(&self, ending: Outcome) -> bool {
        ending.is_success() && self.guarded_url().is_none()
    }

    /// The address at which only its own processes may listen.
    fn guarded_url(&self) -> Option<&AppUrl> {
        self.url().filter(|_| !self.is_external)
    }

    /// Fails if a process that is not its own is now listening at its address.
    pub(super) fn confirm_listener(&self) -> Result<(), StartError> {
        self.guarded_url().map_or(Ok(()), |url| endpoint::refuse_strangers(url, self.tree().as_slice()))
    }

    /// Starts it and waits until it answers. The `log` of an error is left for the caller to fill.
    pub(super) async fn launch(&self) -> Result<(), StartError> {
        let Some(program) = &self.program else { return self.reach().await };
        if let Some(url) = self.guarded_url() {
            endpoint::require_vacant(url).await?;
        }
        let spawned = self.spec.launcher.spawn(self.command(program)).await;
        let child = Arc::new(spawned.map_err(|cause| StartError::Launch { who: self.title(), cause })?);
        *self.slot() = Some(Arc::clone(&child));
        let Some(endpoint) = &self.endpoint else { return Ok(()) };

        let (url, waited) = (endpoint.url().to_string(), self.spec.settings.readiness_timeout);
        tracing::debug!("waiting up to {waited:?} for {url} to answer");
        let crash = async { Some(child.wait().await).filter(|ending| !self.may_end(*ending)) };
        let result = tokio::select! {
            biased;
            () = self.spec.cancel.cancelled() => return Err(StartError::Cancelled),
            Some(outcome) = crash => Err(StartError::Exited { who: self.title(), url, outcome, log: String::new() }),
            answer = endpoint.wait(waited) => {
                answer.map_err(|cause| StartError::NotReady { url, waited, cause, log: String::new() })
            }
        };
        // Losing a race for the port is the likeliest reason for a failure that is not the server's fault.
        self.confirm_listener().and(result)
    }

    async fn reach(&self) -> Result<(), StartError> {
        let Some(endpoint) = &self.endpoint else { return Ok(()) };
        let answer = self.spec.cancel.run_until_cancelled(endpoint.ask(self.spec.settings.readiness_timeout)).await;
        let unreachable = |cause| StartError::Unreachable { url: endpoint.url().to_string(), cause };
        answer.ok_or(StartError::Cancelled)?.map_err(unreachable)
    }

    fn command(&self, program: &Program) -> Command {
        let log = Arc::clone(&program.log);
        let on_display = |command: Command, (name, value): &(OsString, Option<OsString>)| match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
        (self.display_env.iter().fold(Command::new(&program.words), on_display))
            .cwd(&program.folder)
            // Development servers open a tab in the user's own browser unless told not to, and Python holds back its log.
            .envs([("BROWSER", "none"), ("PYTHONUNBUFFERED", "1")])
            .envs(&program.env)
            // Some watchers quit when their input ends.
            .piped_stdin()
            .capture(0)
            .sink(Arc::new(move |stream, bytes| log.push(stream, bytes)))
            .cancel_on(self.spec.cancel.clone())
            .may_daemonize()
    }

    pub(super) async fn end(&self) {
        if let Some(child) = self.child() {
            child.stop().await;
        }
        self.log().into_iter().for_each(Log::flush);
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<Child>>> {
        self.child.locked()
    }

    fn child(&self) -> Option<Arc<Child>> {
        self.slot().clone()
    }
}

/// Next.js saves what it has compiled only after some idle seconds, which a test does not leave it.
fn for_next(folder: &Path) -> Option<(String, String)> {
    let is_next = folder.ancestors().any(|it| it.join("node_modules/next").exists());
    is_next.then(|| ("TURBO_ENGINE_SNAPSHOT_IDLE_TIMEOUT_MILLIS".into(), "200".into()))
}
