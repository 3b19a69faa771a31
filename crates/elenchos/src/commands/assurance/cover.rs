//! `elenchos cover` and `cover gaps`.

use clap::Subcommand;
use elenchos_assurance::cover::{CoverOptions, GapsOptions, Rollup, Stage, cover, gaps};
use elenchos_base::{Code, Problem};

use super::{About, Common};
use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Count only this run [default: the newest run of each test]
    #[arg(long, value_name = "RUN")]
    from: Option<String>,
    /// Exit with 1 if less than this percentage is proven
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    fail_under: Option<f64>,
    /// Whether a pass counts after its requirement has changed [default: strict; for gaps, lenient]
    #[arg(long, value_enum, global = true)]
    rollup: Option<Rollup>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// List what is still to be designed or proven, with the command for each
    Gaps {
        /// Only this use-case
        use_case: Option<String>,
        #[arg(long, value_enum, default_value = "all")]
        stage: Stage,
        /// List only this many use-cases
        #[arg(long, value_name = "N")]
        top: Option<usize>,
    },
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("it is not a number from 0 to 100")
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let about = |verb| About { verb, uses_model: false };
    let Some(Command::Gaps { use_case, stage, top }) = args.command else {
        let options = CoverOptions {
            from: args.from,
            rollup: args.rollup.unwrap_or(Rollup::Strict),
            fail_under: args.fail_under,
        };
        return args.common.run(about("cover"), context, async |env| cover(env, &options).await).await;
    };
    let options = GapsOptions { use_case, stage, top, rollup: args.rollup.unwrap_or(Rollup::Lenient) };
    let work = async |env: &elenchos_assurance::CommandEnv| {
        // A gate that was silently ignored would let anything through.
        if args.fail_under.is_some() || args.from.is_some() {
            return Err(Problem::new(
                Code::Usage,
                "--fail-under and --from are not for `cover gaps`",
                "leave out `gaps`",
            )
            .into());
        }
        gaps(env, &options).await
    };
    args.common.run(about("gaps"), context, work).await
}
