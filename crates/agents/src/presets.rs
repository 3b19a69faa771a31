//! The arguments with which each known agent runs unattended.

use std::time::Duration;

use elenchos_project::AgentKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// It edits files and runs commands without asking, since nobody is there to answer.
    Edit,
    ReadOnly,
}

pub(crate) struct PresetOptions<'a> {
    pub access: Access,
    /// The conversation to go on with. Permissions are not remembered with it, so every call states them.
    pub resume: Option<&'a str>,
    /// Elenchos itself confines the agent.
    pub is_isolated: bool,
    pub timeout: Duration,
    pub max_cost: Option<f64>,
    pub extra: &'a [String],
}

/// Arguments without `{{prompt}}` mean that the prompt goes by stdin.
pub(crate) fn arguments(kind: AgentKind, options: &PresetOptions) -> Vec<String> {
    let by_access = |edit, read_only| if options.access == Access::Edit { edit } else { read_only };
    let resume = |flag: &str| options.resume.map(|id| format!("{flag} {id}")).unwrap_or_default();
    let (head, tail) = match kind {
        AgentKind::Claude => {
            let access = by_access(
                "--permission-mode acceptEdits --allowedTools Bash",
                "--tools Read,Grep,Glob --strict-mcp-config",
            );
            let budget = options.max_cost.map(|cost| format!("--max-budget-usd {cost}")).unwrap_or_default();
            (format!("-p {access} --output-format stream-json --verbose {budget}"), resume("--resume"))
        }
        AgentKind::Codex => {
            // Its own sandbox cannot start inside another, and then no command runs.
            let sandbox =
                by_access(if options.is_isolated { "danger-full-access" } else { "workspace-write" }, "read-only");
            (format!("exec --sandbox {sandbox}"), format!("{} --json -", resume("resume")))
        }
        AgentKind::Gemini => {
            let mode = by_access("yolo", "default");
            (format!("--skip-trust --approval-mode {mode} -o stream-json"), resume("--resume"))
        }
        // Without `--dir` it may write into the user's checkout. Only the log shows its retries.
        AgentKind::OpenCode => {
            ("run --format json --dir {{cwd}} --print-logs --log-level ERROR".into(), resume("--session"))
        }
        AgentKind::Agy => (
            "--agent gemini --add-dir {{cwd}} --print {{prompt}} --output-format json".into(),
            format!("{} --print-timeout {}s", by_access("--mode accept-edits", ""), options.timeout.as_secs().max(1)),
        ),
    };
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    [words(&head), options.extra.to_vec(), words(&tail)].concat()
}

/// A variable that takes the place of a flag which the agent lacks.
pub(crate) fn variable(kind: AgentKind, access: Access) -> Option<(&'static str, &'static str)> {
    let denial = ("OPENCODE_PERMISSION", r#"{"edit":"deny","bash":"deny"}"#);
    (kind == AgentKind::OpenCode && access == Access::ReadOnly).then_some(denial)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codex_gives_up_its_sandbox_only_to_edit_inside_ours() {
        let sandbox = |access, is_isolated| {
            let options = PresetOptions {
                access,
                is_isolated,
                resume: None,
                timeout: Duration::ZERO,
                max_cost: None,
                extra: &[],
            };
            arguments(AgentKind::Codex, &options).swap_remove(2)
        };
        assert_eq!(sandbox(Access::Edit, false), "workspace-write");
        assert_eq!(sandbox(Access::Edit, true), "danger-full-access");
        assert_eq!(sandbox(Access::ReadOnly, true), "read-only");
    }
}
