//! `elenchos record`: writes what a person does in the application as a test.

mod passwords;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::sentence::Sentence;
use elenchos_contract::{LoadOptions, is_test};
use elenchos_evidence::Status;
use elenchos_project::{AppUrl, CommandLine, Project};
use elenchos_report::style::{plain, short_path};
use elenchos_report::{tests_text, warning_text};
use elenchos_verifier::{Progress, Rehearsal, Suite, TestInput, TestOptions, Verifier, redactor_for, test_text};
use passwords::Passwords;
use serde_json::json;

use super::init::Need;
use crate::context::Context;
use crate::exit::Exit;
use crate::variables::VariableArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The test to write
    #[arg(default_value = "recorded_test.md")]
    file: PathBuf,
    /// The application's address. Without --start, it must be running already
    #[arg(long)]
    url: Option<String>,
    /// The command that starts the application [default: that of the settings, unless --url is given]
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// Read the settings from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let file = context.start_folder().join(&args.file);
    require_new_test(&file)?;
    let project = match (&args.url, &args.start) {
        (None, None) => context.set_up_project(args.config.as_deref(), Need::Application).await?,
        _ => context.project(args.config.as_deref())?,
    };
    let allow_remote = project.settings.application.allow_remote_url;
    let options = TestOptions {
        url: args.url.as_deref().map(|url| AppUrl::parse(url, allow_remote)).transpose()?,
        start: args.start.as_deref().map(CommandLine::parse).transpose()?,
        ..(&project.settings).into()
    };
    let variables = VariableArgs::default().load(context, &project.root)?;
    let mut passwords = Passwords::beside(&variables.variables);
    let sentences = watch(&options, &project, &variables, &mut passwords, context).await?;
    if sentences.is_empty() {
        let hint = "use the application in the window that opens, and then click Done";
        return Err(Problem::new(Code::ExportRefused, "nothing was done, so nothing was written", hint));
    }
    let fixed_url = options.url.as_ref().filter(|_| options.start.is_none());
    let settings = fixed_url.map(|url| format!("url: {}\n", json!(url.to_string()))).unwrap_or_default();
    let text = test_text(&settings, &title_of(&file), &sentences);
    let draft = write_draft(&file, &text)?;
    let shown = |path: &Path| plain(short_path(path, &context.cwd).display());
    context.console.progress(&format!("kept the recording as {} until it has been replayed", shown(&draft)));
    if let Some(path) = passwords.save(&project.root)? {
        context.console.progress(&format!("kept the password in {}, which git ignores", shown(&path)));
    }

    let variables = VariableArgs::default().load(context, &project.root)?;
    // Only a file with a test's name can be run, and `test` passes over a hidden one.
    let copy = tempfile::Builder::new().prefix(".").suffix("_test.md").tempfile_in(draft.parent().unwrap_or(&draft));
    let copy = copy.and_then(|mut copy| copy.write_all(text.as_bytes()).map(|()| copy));
    let copy = copy.map_err(|error| unwritable(&draft, &error))?;
    let suite = Suite {
        project: &project,
        verifier: Verifier::builtin(&context.launcher, TestOptions { trace: true, ..options }),
        setup: setup_test(&project, &variables),
        tests: vec![TestInput::load(short_path(copy.path(), &context.cwd), &variables)],
        criteria: &[],
        shard: None,
        cancel: &context.cancel,
    };
    let replay = suite.run(|_, _| {}).await?;
    replay.problem.map_or(Ok(()), Err)?;
    let status = replay.judgement.status;
    let is_saved = status == Status::Pass && require_new_test(&file).is_ok() && std::fs::rename(&draft, &file).is_ok();
    let path = if is_saved { &file } else { &draft };
    let document = json!({ "status": status, "saved": is_saved, "path": path, "runId": replay.record.id });
    context.console.result(&document, || match is_saved {
        true => format!("Wrote {}. It passed when it was replayed.", shown(&file)),
        false => format!(
            "{}\n\nThe recording is in {}. Fix it, and then rename it to {}.",
            tests_text(&replay.judgement, &replay.record.directory, &context.cwd)
                .replace(&shown(copy.path()), &shown(&draft)),
            shown(&draft),
            shown(&file)
        ),
    });
    Ok(if status == Status::Pass && !is_saved { Exit::NoResult } else { status.into() })
}

fn require_new_test(file: &Path) -> Result<(), Problem> {
    let refuse = |code, message, hint| Err(Problem::new(code, message, hint).at(Place::file(file)));
    if !is_test(file) {
        refuse(Code::Usage, "a test's name ends in _test.md", "give a name such as checkout_test.md")
    } else if file.symlink_metadata().is_ok() {
        refuse(Code::TestExists, "the test is there already", "give another name")
    } else {
        Ok(())
    }
}

fn setup_test(project: &Project, variables: &LoadOptions) -> Option<TestInput> {
    project.settings.verification.setup_test.as_ref().map(|path| TestInput::load(&project.root.join(path), variables))
}

/// Shows each sentence once the next has begun, since typing may still add to the last.
async fn watch(
    options: &TestOptions,
    project: &Project,
    variables: &LoadOptions,
    passwords: &mut Passwords,
    context: &Context,
) -> Result<Vec<Sentence>, Problem> {
    let Context { console, launcher, cancel, .. } = context;
    let verifier = Verifier::builtin(launcher, TestOptions { headed: true, ..options.clone() });
    let setup = setup_test(project, variables);
    let redactor = redactor_for(setup.iter().filter_map(TestInput::file), project);
    let mut rehearsal = Rehearsal::open(&verifier, project, None, setup.as_ref(), redactor, cancel).await?;
    let mut shown = None;
    let recording = rehearsal.record(|progress| match progress {
        Progress::Unnamed(element) => {
            console.progress(&warning_text(&format!("no sentence can name {element}, so that was left out")));
        }
        Progress::SoFar(recording) => {
            let shown = shown.get_or_insert_with(|| {
                console.progress("Recording. To add a check, click Check and then a text. Click Done to finish.");
                0
            });
            let sentences = recording.sentences(|_| "password".to_owned());
            let settled = sentences.len().saturating_sub(1);
            sentences.iter().take(settled).skip(*shown).for_each(|it| console.progress(&format!("  {}", plain(it))));
            *shown = settled;
        }
    });
    let sentences = recording.await.map(|recording| recording.sentences(|value| passwords.name_of(value)));
    let sentences = sentences.map(|all| all.into_iter().map(|it| rehearsal.portable(it)).collect::<Vec<_>>());
    rehearsal.close().await;
    sentences
        .inspect(|all| all.iter().skip(shown.unwrap_or(0)).for_each(|it| console.progress(&format!("  {}", plain(it)))))
}

fn stem_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().trim_end_matches("_test").to_owned()
}

fn title_of(file: &Path) -> String {
    stem_of(file).replace(['_', '-'], " ")
}

/// Under a name that `test` does not look for, and that no earlier draft has.
fn write_draft(file: &Path, text: &str) -> Result<PathBuf, Problem> {
    let name = |number: usize| {
        format!("{}.draft{}.md", stem_of(file), if number == 1 { String::new() } else { number.to_string() })
    };
    let draft = (1..).map(|number| file.with_file_name(name(number))).find(|it| it.symlink_metadata().is_err());
    let draft = draft.unwrap_or_default();
    let folder = file.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| File::create_new(&draft)?.write_all(text.as_bytes())).map_err(|it| unwritable(&draft, &it))?;
    Ok(draft)
}

fn unwritable(draft: &Path, error: &std::io::Error) -> Problem {
    let message = format!("cannot write at {}: {error}", draft.display());
    Problem::new(Code::FileUnwritable, message, "copy the sentences above into a test")
}
