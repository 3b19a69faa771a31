//! What `author` and `resolve` share: the model, and the application to look at.

use std::path::PathBuf;

use elenchos_authoring::Authoring;
use elenchos_base::Problem;
use elenchos_contract::LoadOptions;
use elenchos_project::{AppUrl, Project};
use elenchos_report::style::plain;
use elenchos_report::warning_text;

use crate::commands::init::Need;
use crate::context::Context;

#[derive(Default, clap::Args)]
pub struct DraftingArgs {
    /// The address of an application that is running already [default: start the configured one]
    #[arg(long)]
    url: Option<String>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl DraftingArgs {
    pub async fn project(&self, context: &Context) -> Result<Project, Problem> {
        match self.url {
            Some(_) => context.project(self.config.as_deref()),
            None => context.set_up_project(self.config.as_deref(), Need::Agent).await,
        }
    }

    /// Does `work`, with its progress on the console.
    pub async fn authoring<T>(
        &self,
        context: &Context,
        project: &Project,
        variables: &LoadOptions,
        work: impl AsyncFnOnce(Authoring<'_>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let Context { launcher, cancel, console, .. } = context;
        let allow_remote = project.settings.application.allow_remote_url;
        let url = self.url.as_deref().map(|url| AppUrl::parse(url, allow_remote)).transpose()?;
        let progress = &|line: &str| console.progress(&plain(line));
        let warn = &|line: &str| console.progress(&warning_text(line));
        work(Authoring { launcher, cancel, project, url: url.as_ref(), variables, progress, warn }).await
    }
}
