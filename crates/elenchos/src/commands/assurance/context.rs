//! `elenchos context`: the requirements store.

use clap::Subcommand;
use elenchos_base::Problem;

use super::{Common, intake, sharing, upkeep};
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
    #[command(flatten)]
    Intake(intake::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
    #[command(flatten)]
    Sharing(sharing::Command),
}

pub async fn run(Args { command, common }: Args, context: &Context) -> Result<Exit, Problem> {
    match command {
        Command::Intake(command) => intake::run(command, &common, context).await,
        Command::Upkeep(command) => upkeep::run(command, &common, context).await,
        Command::Sharing(command) => sharing::run(command, &common, context).await,
    }
}
