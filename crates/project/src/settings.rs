//! The user's settings after validation, with their defaults. `docs/configuration.md` describes each key.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use elenchos_contract::Problem;

use crate::{APPLICATION_NAME, AgentSettings, AppUrl, CommandLine, Globs, Service};

pub(crate) const MAX_OUTPUT_BYTES: usize = 4 * 1024 * 1024;

/// Variables added to a child's environment.
pub type Environment = BTreeMap<String, String>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// Moves the project root. [`crate::Project::root`] has it applied already.
    pub repository: Option<PathBuf>,
    pub agent: Option<AgentSettings>,
    /// Others that `--agent` can choose.
    pub agents: BTreeMap<String, AgentSettings>,
    pub model: Option<ModelSettings>,
    pub application: ApplicationSettings,
    pub verification: VerificationSettings,
    pub workspace: WorkspaceSettings,
    pub isolation: crate::IsolationSettings,
    pub mcp: McpSettings,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ApplicationSettings {
    pub start: Option<CommandLine>,
    /// Run before each test.
    pub reset: Option<CommandLine>,
    pub url: Option<AppUrl>,
    pub allow_remote_url: bool,
    pub external: bool,
    /// Started in this order, before the application.
    pub services: Vec<Service>,
    pub readiness_timeout: Duration,
    /// Tracked files that it may change while it is verified.
    pub writes: Globs,
    pub env: Environment,
}

impl Default for ApplicationSettings {
    fn default() -> Self {
        let readiness_timeout = Duration::from_secs(60);
        Self {
            start: None,
            reset: None,
            url: None,
            allow_remote_url: false,
            external: false,
            services: Vec::new(),
            readiness_timeout,
            writes: Globs::default(),
            env: Environment::new(),
        }
    }
}

impl ApplicationSettings {
    pub fn main_server(&self) -> Service {
        let Self { start, url, env, external, .. } = self.clone();
        Service { name: APPLICATION_NAME.into(), start, url, env, cwd: PathBuf::new(), external }
    }

    /// The services, then the application itself.
    pub fn servers(&self) -> Vec<Service> {
        self.services.iter().cloned().chain([self.main_server()]).collect()
    }

    /// Whether a process that Elenchos did not start may serve the application.
    pub fn is_external(&self) -> bool {
        self.main_server().is_external()
    }

    /// Fails unless the application can be started, or is known to be run by the user.
    pub fn require_server(&self) -> Result<(), Problem> {
        let is_running = self.is_external() && !self.url.as_ref().is_some_and(AppUrl::wants_free_port);
        if self.start.is_some() || is_running {
            return Ok(());
        }
        Err(not_set("application.start", "--start \"npm run dev\""))
    }

    pub fn required_url(&self) -> Result<&AppUrl, Problem> {
        self.url.as_ref().ok_or_else(|| not_set("application.url", "--url http://localhost:3000"))
    }
}

/// An OpenAI-compatible endpoint, for `author` and `resolve`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelSettings {
    pub url: url::Url,
    pub name: String,
    /// The name of the variable that holds the key. The key itself is never in the settings.
    pub key_env: Option<String>,
}

impl Settings {
    /// Every set of variables that some child is given.
    pub fn environments(&self) -> impl Iterator<Item = &Environment> {
        let services = self.application.services.iter().map(|service| &service.env);
        let agents = self.agent.iter().chain(self.agents.values());
        agents.map(|agent| &agent.env).chain(services).chain([&self.application.env, &self.verification.env])
    }

    /// Every command that an attempt runs around its test, with its folder from the project root.
    pub fn commands(&self) -> impl Iterator<Item = (PathBuf, CommandLine)> {
        let servers = self.application.servers().into_iter().filter_map(|server| Some((server.cwd, server.start?)));
        servers.chain(self.application.reset.clone().map(|reset| (PathBuf::new(), reset)))
    }

    pub fn required_agent(&self) -> Result<&AgentSettings, Problem> {
        self.agent.as_ref().ok_or_else(|| not_set("agent", "--agent claude"))
    }
}

fn not_set(key: &str, flag: &str) -> Problem {
    let hint = format!("set it in .elenchos/config.json; `elenchos init --force {flag}` writes that file afresh");
    Problem::new("CONFIG_INCOMPLETE", format!("the settings have no `{key}`"), hint)
}

#[derive(Debug, Clone, PartialEq)]
pub struct VerificationSettings {
    pub verifier: VerifierKind,
    /// A path, or a name on the PATH.
    pub browser: Option<PathBuf>,
    /// Kane's path.
    pub command: Option<String>,
    pub max_repair_attempts: u32,
    pub verify_before_implement: bool,
    /// Whether an application that the agent's change keeps from starting goes back to the agent.
    pub repair_startup_failures: bool,
    /// A limit on one run of a test.
    pub timeout: Duration,
    pub headless: bool,
    pub allow_unsandboxed_browser: bool,
    pub retain_workspace: bool,
    /// Files that may not change during a run.
    pub protect: Globs,
    /// For tasks that name none; from the project root.
    pub test_file: Option<PathBuf>,
    /// Runs first, and leaves its cookies and storage to every other test; from the project root.
    pub setup_test: Option<PathBuf>,
    /// Files or folders of tests that every task must pass too, unseen by its agent; from the project root.
    pub hidden_tests: Vec<PathBuf>,
    /// How long `run --prove` may spend on reverting hunks.
    pub prove_budget: Duration,
    pub env: Environment,
    pub max_output_bytes: usize,
    pub authoring_timeout: Duration,
}

impl Default for VerificationSettings {
    fn default() -> Self {
        Self {
            verifier: VerifierKind::Auto,
            browser: None,
            command: None,
            max_repair_attempts: 2,
            verify_before_implement: false,
            repair_startup_failures: false,
            timeout: Duration::from_secs(150),
            headless: true,
            allow_unsandboxed_browser: false,
            retain_workspace: false,
            protect: Globs::default(),
            test_file: None,
            setup_test: None,
            hidden_tests: Vec::new(),
            prove_budget: Duration::from_secs(180),
            env: Environment::new(),
            max_output_bytes: MAX_OUTPUT_BYTES,
            authoring_timeout: Duration::from_secs(180),
        }
    }
}

/// In `workspace.databases`: runs may use the user's own.
pub const SHARE_DATABASE: &str = "share";

#[derive(Debug, Clone, PartialEq)]
pub struct WorkspaceSettings {
    /// Ignored files and folders that are copied into the worktree.
    pub carry: Globs,
    /// Install dependencies in the worktree, when the carried ones will not do.
    pub setup: Vec<CommandLine>,
    /// Make what the application needs and git does not hold, such as a database, before every attempt.
    pub prepare: Vec<CommandLine>,
    /// A limit on each of those.
    pub setup_timeout: Duration,
    /// Keep the files of a large worktree for the next run.
    pub reuse: bool,
    /// What a run uses instead of a copy of a database, by the name of its variable or its own. `*` is every other.
    pub databases: BTreeMap<String, String>,
}

impl Default for WorkspaceSettings {
    fn default() -> Self {
        let carry = Globs::lenient([".env*", "node_modules", ".venv", "venv"]);
        Self {
            carry,
            setup: Vec::new(),
            prepare: Vec::new(),
            setup_timeout: Duration::from_secs(600),
            reuse: true,
            databases: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerifierKind {
    Builtin,
    Kane,
    /// Built in for a test that it can read, else Kane if that is installed.
    Auto,
}

/// What the user lets an agent do over MCP. Act only on what [`crate::Project::mcp_grants`] returns.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct McpSettings {
    pub allow_verify: bool,
    pub allow_launch: bool,
    /// As a URL spells its host: in lower case, with no port, and an IPv6 address in brackets.
    pub allow_hosts: Vec<String>,
    pub capabilities: Vec<String>,
}
