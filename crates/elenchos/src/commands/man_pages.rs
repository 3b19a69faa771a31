//! `elenchos man-pages`, a hidden command for packagers: writes a page for every command and subcommand.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use elenchos_base::Problem;
use elenchos_evidence::storage_problem;

use crate::cli::Cli;
use crate::context::Context;
use crate::exit::Exit;
use crate::help;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them, such as /usr/local/share/man/man1
    folder: PathBuf,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit, Problem> {
    let folder = context.cwd.join(&args.folder);
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let written = fs::create_dir_all(&folder).and_then(|()| write_pages(&root, "elenchos", &folder));
    written.map(|()| Exit::Success).map_err(|error| storage_problem(&folder, error))
}

/// `path` is the command as it is typed.
fn write_pages(command: &Command, path: &str, folder: &Path) -> io::Result<()> {
    fs::write(folder.join(format!("{}.1", page_name(path))), page(command, path)?)?;
    let mut visible = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    visible.try_for_each(|inner| write_pages(inner, &format!("{path} {}", inner.get_name()), folder))
}

fn page_name(path: &str) -> String {
    path.replace(' ', "-")
}

fn page(command: &Command, path: &str) -> io::Result<Vec<u8>> {
    let source = concat!("elenchos ", env!("CARGO_PKG_VERSION"));
    let man = Man::new(command.clone()).title(page_name(path).to_uppercase()).source(source);
    // An empty argument would vanish from the title's line, and those after it would move up.
    let man = man.date(" ").manual("Elenchos Manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(&mut page)?;
    }
    let mut ending = Roff::new();
    if let Some(notes) = command.get_after_help() {
        ending.control("SH", ["NOTES"]).text([roman(notes.to_string())]);
    }
    ending.control("SH", ["EXAMPLES"]).control("nf", []);
    for example in help::examples(path) {
        ending.text([roman(example)]);
    }
    ending.control("fi", []);
    if let Some((parent, _)) = path.rsplit_once(' ') {
        ending.control("SH", ["SEE ALSO"]).text([bold(page_name(parent)), roman("(1)")]);
    }
    ending.to_writer(&mut page)?;
    Ok(page)
}
