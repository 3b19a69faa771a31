//! The `mcp` section.

use elenchos_base::schema::text;
use elenchos_base::{Json, Problem};
use serde_json::{Value, json};

use super::format::{Format, OneOrMore};

const CAPABILITIES: &[&str] = &["net_read"];

section! {
    /// What the user lets an agent do over MCP. Act only on what [`crate::Project::mcp_grants`] returns.
    pub struct McpSettings {
        /// Lets an agent start the configured application and run contracts.
        "allowVerify" free pub allow_verify: bool,
        /// With that, lets it launch any command.
        "allowLaunch" free pub allow_launch: bool,
        /// Hosts beyond loopback that it may declare, with no port or wildcard.
        "allowHosts" free pub allow_hosts: Vec<String> as OneOrMore<Host>,
        /// What it may ask for.
        "capabilities" free pub capabilities: Vec<String> as OneOrMore<Capability>,
    }
}

/// Kept as a URL spells its host: in lower case, and an IPv6 address in brackets.
struct Host;
struct Capability;

format_of!(String as Host, schema: text(), read: host, write: |it| json!(it));
format_of!(String as Capability, schema: json!({ "enum": CAPABILITIES }), read: capability, write: |it| json!(it));

fn host(json: &Json) -> Result<String, Problem> {
    let name = json.text()?;
    let host = url::Host::parse(&name).ok().or_else(|| name.parse().ok().map(url::Host::Ipv6));
    host.filter(|_| !name.contains('*')).map(|host| host.to_string()).ok_or_else(|| {
        let hint = "write one whole name or address, such as api.example.com, with no scheme, port or wildcard";
        json.problem(format!("`{name}` is not a host"), hint)
    })
}

fn capability(json: &Json) -> Result<String, Problem> {
    let name = json.text()?;
    if CAPABILITIES.contains(&name.as_str()) {
        return Ok(name);
    }
    Err(json.problem(format!("there is no capability `{name}`"), format!("choose from: {}", CAPABILITIES.join(", "))))
}
