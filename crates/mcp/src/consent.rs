//! What the user allows. It comes from their local settings and environment, never from an argument.

use elenchos_base::{Code, Problem};
use elenchos_project::{LOCAL_SETTINGS, McpSettings};

#[derive(Debug, Clone)]
pub struct Consent {
    /// Whether the agent may start the configured application and run contracts.
    pub may_verify: bool,
    /// Whether the agent may start other commands too. It is never true without `may_verify`.
    pub may_launch: bool,
    /// The hosts that sessions may reach, as `Url::host_str` spells them.
    pub allow_hosts: Vec<String>,
    pub capabilities: Vec<String>,
    /// Why the local settings do not count, if they do not.
    pub obstacle: Option<Problem>,
}

impl Consent {
    pub(crate) fn new(grants: Result<McpSettings, Problem>, is_enabled_by_variable: bool) -> Self {
        let obstacle = grants.as_ref().err().cloned();
        let McpSettings { allow_verify, allow_launch, allow_hosts, capabilities } = grants.unwrap_or_default();
        let may_verify = allow_verify || is_enabled_by_variable;
        Self { may_verify, may_launch: may_verify && allow_launch, allow_hosts, capabilities, obstacle }
    }

    pub fn require_verify(&self) -> Result<(), Problem> {
        let other_way = ", or to start the server with ELENCHOS_MCP_VERIFY_ENABLED=1";
        self.require(self.may_verify, "verification over MCP is disabled", "allowVerify", other_way)
    }

    pub fn require_launch(&self) -> Result<(), Problem> {
        self.require_verify()?;
        self.require(self.may_launch, "only the configured application may be launched", "allowLaunch", "")
    }

    fn require(&self, is_allowed: bool, refusal: &str, key: &str, other_way: &str) -> Result<(), Problem> {
        if is_allowed {
            return Ok(());
        }
        let hint = format!("ask the user to set `mcp.{key}` to true in {LOCAL_SETTINGS}{other_way}");
        Err(match &self.obstacle {
            None => Problem::new(Code::ConsentRequired, refusal, hint),
            Some(obstacle) => Problem {
                message: format!("{refusal}: {}", obstacle.message),
                hint: format!("{}; {hint}", obstacle.hint),
                ..obstacle.clone()
            },
        })
    }
}
