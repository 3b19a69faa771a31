//! The variables that tests get from outside their files.

use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_contract::{LoadOptions, VariableSources};
use elenchos_report::warning_text;

use crate::context::Context;

#[derive(clap::Args, Default)]
pub struct VariableArgs {
    /// Values for {{placeholders}}, as in '{"user": "ada", "password": {"value": "…", "secret": true}}'
    #[arg(long, value_name = "JSON")]
    variables: Option<String>,
    /// The same, from a file. --variables wins over it
    #[arg(long, value_name = "FILE")]
    variables_file: Option<PathBuf>,
}

impl VariableArgs {
    /// Those of the home folder, of `folder`, and of the command line.
    pub fn load(&self, context: &Context, folder: &Path) -> Result<LoadOptions, Problem> {
        let (home, file) = (std::env::home_dir(), self.variables_file.as_ref().map(|file| context.path(file)));
        let sources = VariableSources {
            home: home.as_deref(),
            working_directory: Some(folder),
            file: file.as_deref(),
            json: self.variables.as_deref(),
        };
        let mut options = LoadOptions::default();
        options.add_variables(&sources)?.iter().for_each(|warning| context.console.progress(&warning_text(warning)));
        Ok(options)
    }

    pub fn are_given(&self) -> bool {
        self.variables.is_some() || self.variables_file.is_some()
    }
}
