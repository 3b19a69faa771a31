//! `elenchos telemetry`: switches the local counts on or off, and shows them.

use elenchos_base::Problem;
use elenchos_project::telemetry::{self, Telemetry};
use elenchos_report::style::{STRONG, duration, paint, plain};
use serde_json::json;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "show")]
    action: Action,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Count commands and tool calls, and time them, in a local file
    On,
    /// Stop counting
    Off,
    /// Print what has been counted
    Show,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    if args.action != Action::Show {
        telemetry::set_enabled(args.action == Action::On)?;
    }
    let (Telemetry { enabled, usage }, path) = (telemetry::read()?, telemetry::path()?);
    let document = json!({ "enabled": enabled, "path": path.to_string_lossy(), "usage": usage });
    context.console.result(&document, || {
        let mut lines = vec![format!("Telemetry is {}. Nothing is ever sent.", if enabled { "on" } else { "off" })];
        if enabled || !usage.is_empty() {
            lines.push(format!("Counts and timings are kept in {}", plain(path.display())));
        }
        if args.action == Action::Show && !usage.is_empty() {
            let width = usage.keys().map(String::len).max().unwrap_or_default();
            let row = |name: &str, count: &str, mean: &str, longest: &str| {
                format!("{name:width$}  {count:>6}  {mean:>12}  {longest:>12}")
            };
            lines.extend([String::new(), paint(STRONG, row("", "Count", "Mean", "Longest"))]);
            lines.extend(usage.iter().map(|(name, tally)| {
                let mean = duration(tally.total_ms / tally.count.max(1));
                row(&plain(name), &tally.count.to_string(), &mean, &duration(tally.longest_ms))
            }));
        }
        lines.join("\n")
    });
    Ok(Exit::Success)
}
