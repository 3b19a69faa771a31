//! The assurance commands: `context`, `design`, `cover` and `maintain`. All of them run through [`Common::run`].

pub mod context;
pub mod cover;
pub mod design;
mod engine;
pub mod intake;
pub mod maintain;
mod output;
mod sharing;
mod upkeep;

use std::path::PathBuf;

use async_trait::async_trait;

use elenchos_assurance::stream::{Done, Stop, Stream};
use elenchos_assurance::{CommandEnv, Mode, Person};
use elenchos_authoring::configured_model;
use elenchos_base::{Code, Problem};
use elenchos_report::style::plain;
use elenchos_verifier::redactor_for;
use engine::Engine;
use output::Output;
use tokio_util::sync::CancellationToken;

use crate::context::Context;
use crate::exit::Exit;

/// The flags that every assurance command has.
#[derive(clap::Args)]
pub struct Common {
    /// How questions get answered [default: interactive, on a terminal]
    #[arg(long, value_enum, global = true)]
    mode: Option<Mode>,
    /// Who does the work
    #[arg(long, value_enum, global = true, default_value = "builtin")]
    engine: Engine,
    /// Work by rules alone, even if a model or an agent is configured
    #[arg(long, global = true)]
    no_model: bool,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
}

/// What a command is, for its stream.
#[derive(Clone, Copy)]
pub struct About {
    pub verb: &'static str,
    pub uses_model: bool,
}

impl Common {
    pub async fn run(
        &self,
        about: About,
        context: &Context,
        command: impl AsyncFnOnce(&CommandEnv) -> Result<Done, Stop>,
    ) -> Result<Exit, Problem> {
        let is_agent = self.mode == Some(Mode::Agent);
        if is_agent && context.console.is_json() {
            context.console.progress("error: --json cannot be used with --mode agent, which prints NDJSON already");
            return Ok(Exit::NoResult);
        }
        let stream = Stream::new(about.verb, Box::new(Output { console: context.console.clone(), is_agent }));
        let work = async {
            let mode = self.mode(context)?;
            let project = context.project(self.config.as_deref())?;
            stream.redactor().absorb(&redactor_for([], &project));
            let has_model = project.settings.model.is_some() || project.settings.agent.is_some();
            let model = match about.uses_model && has_model && !self.no_model {
                true => Some(configured_model(&context.launcher, &project)?),
                false => None,
            };
            let env = CommandEnv {
                project: &project,
                cwd: &context.cwd,
                launcher: &context.launcher,
                stream: &stream,
                mode,
                person: (mode == Some(Mode::Interactive)).then_some(context),
                model: model.as_deref(),
            };
            command(&env).await
        };
        let exit_code = match self.engine {
            Engine::Builtin => stream.run(&context.cancel, work).await,
            // Not dropped on Ctrl-C: Kane may still say how to resume.
            Engine::Kane => stream.run(&CancellationToken::new(), engine::through_kane(self, context, &stream)).await,
        };
        Ok(match exit_code {
            0 => Exit::Success,
            1 => Exit::Failed,
            3 => Exit::Unfinished,
            130 => Exit::Interrupted,
            _ => Exit::NoResult,
        })
    }

    fn mode(&self, context: &Context) -> Result<Option<Mode>, Stop> {
        Ok(match self.mode {
            Some(Mode::Interactive) if !context.can_ask() => {
                return Err(Stop::refusal(
                    Code::TtyRequired,
                    "--mode interactive needs a terminal",
                    "pass --mode agent",
                ));
            }
            None | Some(Mode::Interactive) => context.can_ask().then_some(Mode::Interactive),
            mode => mode,
        })
    }
}

#[async_trait]
impl Person for Context {
    async fn reply(&self, prompt: &str) -> Option<String> {
        self.console.progress(&plain(prompt));
        self.answer().await
    }
}
