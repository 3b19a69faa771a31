//! Starting and ending a session's target.

use std::sync::Arc;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, PageAction, Sentence};
use elenchos_contract::{DEFAULT_WAIT, TestTarget};
use elenchos_evidence::{Event, Outcome, SentenceResult, SessionEvent, interrupted};
use elenchos_project::{AppUrl, ApplicationSettings, CommandLine, Project};
use tokio_util::sync::CancellationToken;

use super::pool::Obtained;
use super::reading::Said;
use super::{ActionStatus, Live, agent_verifier, begin_session};
use crate::session::SessionPlan;
use crate::{StartError, TestEnvironment, TestInput, Visibility};

/// An application that is silent for this long has hung.
const HANG_LIMIT: Duration = Duration::from_secs(10);

const JOINED: &str = "a server was running at that address and was joined, with no reset and no set-up test";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Web,
    Desktop,
    /// No page is opened.
    Process,
}

/// What the agent asked for.
#[derive(Debug, Default)]
pub struct Launch {
    pub command: Option<CommandLine>,
    pub url: Option<String>,
    pub kind: Option<TargetKind>,
}

/// What that comes to with the user's settings.
#[derive(Debug)]
pub struct LaunchPlan {
    project: Project,
    settings: ApplicationSettings,
    kind: TargetKind,
    /// The first page, from the application's address.
    page: Option<String>,
    /// The agent gave the whole address of the configured application, and so may mean a server that is running.
    names_own_server: bool,
    /// The command is not the configured one.
    pub is_foreign: bool,
}

pub struct Receipt {
    pub status: ActionStatus,
    pub reason: Option<String>,
    pub kind: TargetKind,
    pub pid: Option<u32>,
    pub url: Option<String>,
    pub is_configured: bool,
    pub notes: Vec<String>,
}

impl LaunchPlan {
    pub fn new(project: Project, Launch { command, url, kind }: Launch) -> Result<Self, Problem> {
        let configured = &project.settings.application;
        let command = command.filter(|command| Some(command) != configured.start.as_ref());
        let own = configured.url.as_ref();
        let is_path = |url: &&str| url.is_empty() || url.starts_with(['/', '?', '#']);
        let whole = url.as_deref().filter(|url| !is_path(url)).map(|url| AppUrl::parse(url, true)).transpose()?;
        let elsewhere = whole.clone().filter(|url| own.is_none_or(|own| own.url().origin() != url.url().origin()));
        let names_own_server = whole.is_some() && elsewhere.is_none() && command.is_none();
        let page = whole.map(|whole| whole.url()[url::Position::BeforePath..].to_owned()).or(url.clone());
        let is_foreign = command.is_some();
        let settings = if is_foreign || elsewhere.is_some() {
            let keeps_address = url.is_some() || matches!(kind, None | Some(TargetKind::Web));
            ApplicationSettings {
                external: command.is_none(),
                start: command,
                url: elsewhere.or_else(|| own.filter(|_| keeps_address).cloned()),
                env: configured.env.clone(),
                readiness_timeout: configured.readiness_timeout,
                ..ApplicationSettings::default()
            }
        } else {
            configured.require_server()?;
            configured.clone()
        };
        let page = match (kind, &settings.url) {
            (Some(TargetKind::Process), _) | (None, None) => None,
            (Some(TargetKind::Desktop), _) if url.is_none() && settings.start.is_some() => Some(String::new()),
            (Some(TargetKind::Desktop), _) => {
                return Err(Problem::new(
                    Code::InvalidArguments,
                    "a desktop target needs a command, and takes no `url`",
                    "pass `command`",
                ));
            }
            (_, Some(_)) => Some(page.unwrap_or_default()),
            (Some(TargetKind::Web), None) => {
                return Err(Problem::new(
                    Code::NoUrl,
                    "a web target needs an address, and none is configured",
                    "pass `url`",
                ));
            }
        };
        let kind = kind.unwrap_or(if page.is_some() { TargetKind::Web } else { TargetKind::Process });
        Ok(Self { project, settings, kind, page, names_own_server, is_foreign })
    }

    pub fn is_configured(&self) -> bool {
        self.settings == self.project.settings.application
    }

    /// An address that the agent chose and that has to be a declared endpoint.
    fn address_to_admit(&self) -> Option<&AppUrl> {
        let own = self.project.settings.application.url.as_ref();
        // With no application configured, a local server that the agent names is the application.
        let is_local_target = |url: &AppUrl| url.is_loopback() && (self.is_foreign || own.is_none());
        self.settings.url.as_ref().filter(|url| Some(*url) != own && !is_local_target(url))
    }
}

impl Live {
    /// Ends the last target, if there is one, and starts this one. `setup` is the project's set-up test.
    pub async fn launch(
        &mut self,
        mut plan: LaunchPlan,
        setup: Option<&TestInput>,
        cancel: &CancellationToken,
    ) -> Result<Receipt, Problem> {
        self.require_same_isolation(&plan.project)?;
        if let Some(url) = plan.address_to_admit() {
            self.bounds.route(url.url(), self.journal()).await?;
        }
        // Or a second launch would wipe out a hang.
        cancel.run_until_cancelled(self.take_last_look()).await.ok_or_else(interrupted)?;
        self.end_target().await;
        let joins = plan.names_own_server && self.is_run_by_user(&plan.settings).await;
        if joins {
            plan.settings = ApplicationSettings { external: true, url: plan.settings.url.take(), ..Default::default() };
        }
        let is_configured = plan.is_configured();
        let LaunchPlan { project, settings, kind, page, is_foreign, .. } = plan;
        let mut receipt = Receipt {
            status: ActionStatus::Executed,
            reason: None,
            kind,
            pid: None,
            url: None,
            is_configured,
            notes: Vec::from_iter(joins.then(|| JOINED.to_owned())),
        };
        let command = settings.start.as_ref().map(|start| start.words().to_vec()).unwrap_or_default();
        let reset = settings.reset.clone();
        let artifacts = self.next_folder("target");
        let folder = if is_foreign { &self.session.env.folder } else { &project.root }.clone();
        let target = if kind == TargetKind::Desktop { TestTarget::Desktop } else { TestTarget::Web };
        let desktop = (kind == TargetKind::Desktop).then(|| Visibility::of(project.settings.verification.headless));
        let spec =
            TestEnvironment { folder, artifacts, ..self.session.env.clone() }.application_spec(settings, desktop);
        let obtained = cancel.run_until_cancelled(self.pool.obtain(spec)).await.ok_or_else(interrupted)?;
        let (application, reset) = match obtained {
            Ok(Obtained::Started(application)) => (application, reset),
            Ok(Obtained::Shared(application)) => {
                receipt.notes.push("another session started this application and still uses it; the tab is new".into());
                (application, None)
            }
            Err(error) => {
                let outcome = self.record_failed_launch(&command, error)?;
                return Ok(Receipt { status: ActionStatus::of(&outcome), reason: Some(outcome.summary()), ..receipt });
            }
        };
        let record = application.record();
        self.record(SessionEvent::Launched {
            command,
            url: record.url.clone(),
            pid: record.pid,
            configured: is_configured,
        })?;
        (receipt.pid, receipt.url) = (record.pid, record.url);

        let env = &mut self.session.env;
        env.verifier = agent_verifier(&env.verifier.launcher, &project, reset);
        env.application = Some(Arc::clone(&application));
        (self.project, self.is_configured) = (project, is_configured);
        self.script.clear();
        (self.longest_wait, self.log) = Default::default();
        if let Some(setup) = setup.filter(|_| is_configured && kind == TargetKind::Web) {
            receipt.notes.extend(cancel.run_until_cancelled(self.sign_in(setup)).await.and_then(Result::err));
        }
        let session = begin_session(self.session.env.clone(), target, &self.bounds).await;
        self.watch.follow_application(application);
        self.session = session?;
        if let Some(page) = page {
            let opened = self
                .perform_actions(Said::core(Sentence::Action(Action::Page(PageAction::GoTo(page)))), cancel)
                .await?;
            (receipt.status, receipt.reason) = (opened.status, opened.reason);
            receipt.notes.extend(self.session.driver().and_then(|driver| driver.blind_spot()));
        }
        Ok(receipt)
    }

    async fn is_run_by_user(&self, settings: &ApplicationSettings) -> bool {
        let url = settings.url.as_ref().filter(|url| settings.start.is_some() && url.is_loopback());
        let addresses = url.and_then(|url| url.url().socket_addrs(|| None).ok()).unwrap_or_default();
        self.pool.require_vacant(settings).await.is_ok() && tokio::net::TcpStream::connect(&addresses[..]).await.is_ok()
    }

    fn record_failed_launch(&self, command: &[String], error: StartError) -> Result<Outcome, Problem> {
        let is_crash = matches!(error, StartError::Exited { .. });
        let is_silent = matches!(error, StartError::NotReady { .. } | StartError::Unreachable { .. });
        let Problem { message, hint, .. } = error.into();
        let outcome = match is_crash || is_silent {
            true => Outcome::violated("the application to start", format!("that {message}")),
            false => Outcome::fault(format!("{message}; {hint}")),
        };
        let result = SentenceResult::from(outcome.clone());
        self.record(SessionEvent::Acted { text: format!("Launch {}", command.join(" ")), result })?;
        if is_crash {
            self.watch.server_broke(outcome.clone());
        }
        Ok(outcome)
    }

    /// Leaves the session signed in, as every test is. The set-up test is the user's, so no bounds hold it.
    async fn sign_in(&mut self, setup: &TestInput) -> Result<(), String> {
        let (artifacts, folder) = (self.next_folder("setup"), self.project.root.clone());
        let mut env = TestEnvironment { folder, artifacts, bounds: None, ..self.session.env.clone() };
        let signed_in = env.sign_in(setup).await;
        self.session.env.sign_in = env.sign_in;
        signed_in
    }

    /// Makes sure that the target still answers. No check may follow, since this sends it a request.
    pub async fn take_last_look(&mut self) {
        if !self.defects().is_empty() {
            return;
        }
        if let Some(driver) = self.session.driver()
            && let Err(outcome) = driver.settle(DEFAULT_WAIT).await
        {
            self.note_unreadable(&outcome);
        }
        if let Some(application) = self.application()
            && let Some(hang) = application.hang(HANG_LIMIT).await
        {
            self.watch.server_broke(hang);
        }
    }

    /// Closes the browser, and stops the application unless another session uses it.
    pub async fn end_target(&mut self) {
        self.catch_up();
        self.defects();
        self.watch.stop().await;
        self.session.close().await;
        let env = &mut self.session.env;
        env.verifier.cool_down().await;
        let application = env.application.take();
        (env.sign_in, self.is_configured) = (Arc::default(), true);
        if let Ok(plan) = SessionPlan::of(None, env) {
            self.session.plan = plan;
        }
        let Some(application) = application else { return };
        if let Err(stranger) = application.vouch() {
            self.journal().record(Event::Session(SessionEvent::Doubted { reason: stranger.to_string() }));
        }
        if let Some(application) = Arc::into_inner(application) {
            let _ = application.finish().await;
        }
    }
}
