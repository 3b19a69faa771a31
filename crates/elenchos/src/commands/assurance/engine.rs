//! `--engine kane`: hands this process's own command line to Kane.

use std::ffi::OsString;

use elenchos_assurance::Mode;
use elenchos_assurance::engine::Relay;
use elenchos_assurance::store::Store;
use elenchos_assurance::stream::{Done, Stop, Stream};
use elenchos_base::Code;
use elenchos_verifier::{find_kane, redactor_for};

use super::Common;
use crate::context::Context;

/// The flags that Kane is not given, each with whether it takes a value.
const OWN_FLAGS: [(&str, bool); 7] = [
    ("--engine", true),
    ("--mode", true),
    ("--config", true),
    ("--repo", true),
    ("--json", false),
    ("--verbose", false),
    ("--no-model", false),
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// Elenchos itself, locally
    Builtin,
    /// kane-cli, on its own store; it needs an account and may spend credits
    Kane,
}

pub async fn through_kane(common: &Common, context: &Context, stream: &Stream) -> Result<Done, Stop> {
    let words = without_own_flags(std::env::args_os().skip(1));
    // Agent mode would extract, spend and archive where these promise not to. Coverage only reads.
    let only_reads = words.first().is_some_and(|command| command == "cover");
    if common.no_model || matches!(common.mode, Some(Mode::Ci | Mode::Override)) && !only_reads {
        let message =
            "Kane runs in agent mode and with its model, so --mode ci, --mode override and --no-model cannot be kept";
        return Err(Stop::refusal(Code::ModeUsage, message, "leave that flag out, or run kane-cli yourself"));
    }
    let project = context.project(common.config.as_deref())?;
    stream.redactor().absorb(&redactor_for([], &project));
    let folder = context.start_folder();
    let kane = find_kane(&context.launcher, &project, &folder)?;
    if Store::unread(&folder).is_ok() {
        stream.warn(".context holds a store of Elenchos's, which Kane cannot read");
    }
    Relay { kane: &kane, stream, is_agent: common.mode == Some(Mode::Agent), cancel: &context.cancel }.run(words).await
}

fn without_own_flags(mut arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = Vec::new();
    while let Some(word) = arguments.next() {
        let text = word.to_string_lossy().into_owned();
        match OWN_FLAGS.iter().find(|(flag, _)| text.split('=').next() == Some(flag)) {
            Some((flag, true)) if text == *flag => _ = arguments.next(),
            Some(_) => {}
            None if text == "--" => words.extend([word].into_iter().chain(arguments.by_ref())),
            None => words.push(word),
        }
    }
    words
}
