//! The logic checker's tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use elenchos_base::{Code, Problem};
use elenchos_logic::{Binding, ErrorCaps, Files, HumanOptions, Input, Limits, Situations, Source, check_in, fold_path};
use elenchos_runner::logic::{Disk, cancellably};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tool::NoArgs;
use crate::{Call, Effect, Reply, Server, Tool};

/// The most entries of each list in a reply.
const MOST_ENTRIES: usize = 50;

const ABOUT: &str = include_str!("logic_about.txt");

pub(crate) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "elenchus_check",
            "Check facts and principles in the .vrf language: CONSISTENT, WARNING, UNDERDETERMINED or CONFLICT, with reasons. Iterate until CONSISTENT.",
            Effect::ReadOnly,
            check_program,
        ),
        Tool::new("elenchus_about", "The .vrf language on one page.", Effect::ReadOnly, about),
        Tool::new("elenchus_version", "The checker's version.", Effect::ReadOnly, version),
    ]
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Json,
    Human,
}

#[derive(Deserialize, JsonSchema)]
struct CheckArgs {
    /// The text, or else give `path`
    program: Option<String>,
    path: Option<String>,
    format: Option<Format>,
    /// Also find situations in which rules clash
    #[serde(default)]
    scenarios: bool,
    /// Path to text, for IMPORT
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Port or atom to its value
    #[serde(default)]
    values: BTreeMap<String, bool>,
    /// Name to PROVIDE lines
    #[serde(default)]
    data: BTreeMap<String, String>,
    #[serde(default)]
    data_paths: Vec<String>,
    /// Of syntax errors; 0 is all
    max_classes: Option<usize>,
    max_per_class: Option<usize>,
    /// Of the SAT solver
    max_conflicts: Option<u64>,
}

async fn check_program(server: Arc<Server>, args: CheckArgs, call: Call) -> Result<Reply, Problem> {
    let disk = Disk::new(server.root(), Some(server.repository()));
    let program = match (args.program, args.path) {
        (Some(text), None) => Source::new("<mcp>", text),
        (None, Some(path)) => disk.open(&path)?,
        _ => {
            return Err(Problem::new(
                Code::InvalidArguments,
                "elenchus_check takes exactly one of `program` and `path`",
                "pass one",
            ));
        }
    };
    let given: BTreeMap<String, String> = args.files.into_iter().map(|(path, text)| (fold_path(&path), text)).collect();
    let files = |path: &str| given.get(path).map_or_else(|| disk.read(path), |text| Ok(Source::new(path, text)));
    let inline = args.data.into_iter().map(|(name, text)| Ok(Source::new(name, text)));
    let data = inline.chain(args.data_paths.iter().map(|path| disk.open(path))).collect::<Result<_, _>>()?;
    let bindings =
        args.values.into_iter().map(|(key, value)| Binding { key, value: Some(value), origin: "api".into() });
    let input = Input { program, files: &files, bindings: bindings.collect(), data };

    let limits = Limits { max_conflicts: args.max_conflicts, ..Limits::default() };
    let situations = if args.scenarios { Situations::All } else { Situations::Stated };
    match cancellably(limits, &call.cancel, |limits| check_in(situations, input, limits)) {
        Ok(mut report) => {
            report.cap(MOST_ENTRIES);
            let structured = serde_json::json!(report);
            let text = match args.format.unwrap_or_default() {
                Format::Json => structured.to_string(),
                Format::Human => report.human(HumanOptions::default()),
            };
            Ok(Reply::Text { text, structured: Some(structured) })
        }
        Err(failure) => {
            let caps = ErrorCaps {
                classes: args.max_classes.unwrap_or(0),
                per_class: args.max_per_class.unwrap_or(MOST_ENTRIES),
            };
            Ok(Reply::Error { text: failure.text(caps), structured: failure.json(caps) })
        }
    }
}

async fn about(_: Arc<Server>, _: NoArgs, _: Call) -> Result<Reply, Problem> {
    Ok(Reply::Text { text: ABOUT.to_owned(), structured: None })
}

async fn version(_: Arc<Server>, _: NoArgs, _: Call) -> Result<Reply, Problem> {
    Ok(Reply::Text { text: format!("elenchos {}", env!("CARGO_PKG_VERSION")), structured: None })
}
