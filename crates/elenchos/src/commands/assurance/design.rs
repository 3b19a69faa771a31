//! `elenchos design`.

use clap::Subcommand;
use elenchos_assurance::design::{self, Flags, Options};
use elenchos_base::Problem;

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Turn a use-case into criteria, tests and a task, with a gap for what cannot be tested
    Tests {
        /// The use-case
        #[arg(long, value_name = "REF")]
        use_case: Option<String>,
        /// Ask for the steps of this criterion, which has no test
        #[arg(long, value_name = "REF")]
        criterion: Option<String>,
        /// At most this many scenarios, each with its test [default: ask]
        #[arg(long = "max", value_name = "N")]
        most: Option<std::num::NonZeroUsize>,
        /// How fully a model is to cover combinations of inputs
        #[arg(long, value_parser = ["pairwise", "3-wise"])]
        strength: Option<String>,
        /// Begin at grounding, acs, scenarios, wiring or tests
        #[arg(long)]
        phase: Option<String>,
        /// Design what is missing or stale in a use-case that has a design
        #[arg(long)]
        force: bool,
        /// Design a use-case that nobody has approved
        #[arg(long)]
        allow_unreviewed: bool,
        /// Show the design, and write nothing
        #[arg(long)]
        plan: bool,
        /// Go on with a paused session
        #[arg(long, value_name = "SID")]
        resume: Option<String>,
        /// Answer one of its questions, by an option's number or in words
        #[arg(long = "answer", value_name = "ID=REPLY")]
        answers: Vec<String>,
        /// Reply in words, in place of an answer
        #[arg(long, value_name = "WORDS")]
        message: Option<String>,
    },
    /// Explain where a criterion, scenario, test or gap came from
    Explain {
        #[arg(value_name = "REF")]
        reference: String,
    },
}

pub async fn run(Args { command, common }: Args, context: &Context) -> Result<Exit, Problem> {
    let about = |uses_model| About { verb: "design", uses_model };
    match command {
        Command::Tests {
            use_case,
            criterion,
            most,
            strength,
            phase,
            force,
            allow_unreviewed,
            plan,
            resume,
            answers,
            message,
        } => {
            let flags = Flags {
                use_case,
                criterion,
                most: most.map(Into::into),
                strength,
                phase,
                force,
                allow_unreviewed,
                plan,
            };
            let options = Options { flags, resume, answers, message };
            common.run(about(true), context, async |env| design::run(env, &options).await).await
        }
        Command::Explain { reference } => {
            common.run(about(false), context, async |env| design::explain(env, &reference)).await
        }
    }
}
