//! Where each coding agent looks for servers and skills.

use std::path::{Path, PathBuf};

use elenchos_base::{Code, Problem};
use serde_json::json;

use super::{Edit, NAME, Server, json_file, toml_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
    /// Gemini CLI
    Gemini,
    /// OpenCode
    Opencode,
}

/// How a client is told to call us when its agent wants to finish.
#[derive(Debug, Clone, Copy)]
pub(super) struct HookFormat {
    pub file: &'static str,
    pub event: &'static str,
    /// Each hook stands in a group of its own, and not straight in the event's list.
    pub is_grouped: bool,
    pub timeout_units_per_second: u64,
}

impl Client {
    pub(super) fn hook_format(self) -> Option<HookFormat> {
        let usual = HookFormat { file: "", event: "Stop", is_grouped: true, timeout_units_per_second: 1 };
        Some(match self {
            Self::Claude => HookFormat { file: ".claude/settings.json", ..usual },
            Self::Codex => HookFormat { file: ".codex/hooks.json", ..usual },
            Self::Cursor => HookFormat { file: ".cursor/hooks.json", event: "stop", is_grouped: false, ..usual },
            Self::Gemini => HookFormat {
                file: ".gemini/settings.json",
                event: "AfterAgent",
                timeout_units_per_second: 1000,
                ..usual
            },
            Self::Opencode => return None,
        })
    }

    pub fn can_have_stop_hook(self) -> bool {
        self.hook_format().is_some()
    }

    /// With no `server`, takes the registration out.
    pub(super) fn registration(self, folder: &Path, server: Option<&Server>) -> Result<Edit, Problem> {
        let entry = server.map(|Server { program, timeout_seconds }| {
            let timeout = u64::from(*timeout_seconds) * 1000;
            match self {
                Self::Opencode => json!({ "type": "local", "command": [program, "mcp"], "timeout": timeout }),
                Self::Gemini => json!({ "command": program, "args": ["mcp"], "timeout": timeout }),
                _ => json!({ "type": "stdio", "command": program, "args": ["mcp"] }),
            }
        });
        Edit::plan("MCP server", &self.settings_file(folder)?, |file| match self {
            Self::Codex => toml_file::set_server(file, server),
            Self::Opencode => json_file::set_server(file, "mcp", entry),
            _ => json_file::set_server(file, "mcpServers", entry),
        })
    }

    fn settings_file(self, folder: &Path) -> Result<PathBuf, Problem> {
        Ok(match self {
            Self::Claude => folder.join(".mcp.json"),
            Self::Codex => codex_home()?.join("config.toml"),
            Self::Cursor => folder.join(".cursor/mcp.json"),
            Self::Gemini => folder.join(".gemini/settings.json"),
            Self::Opencode if folder.join("opencode.jsonc").exists() => folder.join("opencode.jsonc"),
            Self::Opencode => folder.join("opencode.json"),
        })
    }

    pub(super) fn skill_file(self, folder: &Path) -> PathBuf {
        let own = match self {
            Self::Claude => ".claude",
            Self::Codex => ".agents",
            Self::Cursor => ".cursor",
            Self::Gemini => ".gemini",
            Self::Opencode => ".opencode",
        };
        folder.join(own).join("skills").join(NAME).join("SKILL.md")
    }

    pub fn first_start(self) -> &'static str {
        match self {
            Self::Claude => "Start Claude Code in the project's folder, and accept the server when it asks.",
            Self::Codex => "Start Codex in the project's folder.",
            Self::Cursor => "Open the project's folder in Cursor, and enable the server in its MCP settings.",
            Self::Gemini => "Start Gemini CLI in the project's folder, and trust the folder when it asks.",
            Self::Opencode => "Start OpenCode in the project's folder.",
        }
    }
}

/// Codex reads a project's own settings only once it trusts the project, so the server goes into the user's.
fn codex_home() -> Result<PathBuf, Problem> {
    let chosen = std::env::var_os("CODEX_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".codex"))).ok_or_else(|| {
        Problem::new(Code::FolderNotFound, "this user has no home folder", "set CODEX_HOME to Codex's folder")
    })
}
