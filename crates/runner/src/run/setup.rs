//! `workspace.setup` installs what the snapshot needs when the user's copies will not do. `workspace.prepare` follows
//! it in every attempt.

use std::path::{Path, PathBuf};

use elenchos_base::paths::create_private_folder;
use elenchos_base::{Code, Problem};
use elenchos_evidence::{Event, Revision, RunEvent, clip, interrupted, storage_problem};
use elenchos_host::{Command, Outcome};
use elenchos_project::{CommandLine, Environment, Globs, fill_ports};
use elenchos_verifier::TestEnvironment;

use super::Runner;
use crate::workspace::{Worktree, name_some};

const OUTPUT_KEPT: usize = 4 * 1024 * 1024;
const OUTPUT_QUOTED: usize = 1500;

/// Files that say which dependencies a project has.
const MANIFESTS: [&str; 9] = [
    "{package.json,package-lock.json,npm-shrinkwrap.json,.npmrc,.yarnrc,.yarnrc.yml}",
    "{pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb,deno.json,deno.jsonc,*.patch}",
    "{pyproject.toml,setup.py,setup.cfg,Pipfile,environment.yml,pylock.toml}",
    "{*requirements*.txt,*requirements*.in,constraints*.txt}",
    "**/requirements/*.txt",
    "{Gemfile,*.gemspec,composer.json,mix.exs,pubspec.yaml}",
    "{go.mod,go.sum,go.work,Cargo.toml}",
    "{pom.xml,*.gradle,*.gradle.kts,*.csproj,packages.lock.json}",
    "*.lock",
];

/// The worktree has just been restored to `revision`, of whose files only the `outputs` may change.
pub(super) async fn run_if_needed(
    runner: Runner<'_>,
    env: &TestEnvironment,
    worktree: &mut Worktree,
    revision: &Revision,
    outputs: &[PathBuf],
) -> Result<(), Problem> {
    let settings = &runner.project.settings.workspace;
    worktree.borrow_build_caches();
    let manifests = Globs::lenient(MANIFESTS);
    let is_stale = revision.changed_files.iter().any(|file| manifests.matches(Path::new(""), Path::new(file)));
    let has_dependencies = worktree.carried().iter().any(|path| worktree.top().join(path).is_dir());
    let setup = settings.setup.iter().filter(|_| is_stale || !has_dependencies).map(|line| ("workspace.setup", line));
    let commands: Vec<_> = setup.chain(settings.prepare.iter().map(|line| ("workspace.prepare", line))).collect();
    if commands.is_empty() {
        return Ok(());
    }
    execute(runner, env, &commands).await?;

    // By content, since installers write a lock file back as it was.
    worktree.forget_touched()?;
    let files = worktree.files();
    let mut changed = files.differing_from(&files.listing_of(&revision.tree).await?).await?;
    changed.extend(worktree.touched_in_submodules());
    changed.retain(|path| !outputs.contains(path));
    if changed.is_empty() {
        return Ok(());
    }
    Err(Problem::new(
        Code::TreeChanged,
        format!("a set-up command changed files of the snapshot: {}", name_some(&changed)),
        "`workspace.setup` and `workspace.prepare` must leave tracked files alone, as `npm ci` does",
    ))
}

/// For a command that runs when no port has been chosen.
pub(super) fn variables_without_ports(variables: &Environment) -> Environment {
    variables.clone().into_iter().filter(|(_, value)| fill_ports(value, |_| Some(0)) == *value).collect()
}

/// Each command comes with the key that it has in the settings.
async fn execute(runner: Runner<'_>, env: &TestEnvironment, commands: &[(&str, &CommandLine)]) -> Result<(), Problem> {
    let TestEnvironment { launcher, journal, folder, artifacts, .. } = env;
    let (settings, redactor) = (&runner.project.settings.workspace, journal.redactor());
    let (log_path, mut log) = (artifacts.join("setup.log"), String::new());
    let env = variables_without_ports(&runner.project.settings.application.env);
    for (key, line) in commands {
        runner.go_on()?;
        journal.record(Event::Run(RunEvent::SetupStarted { command: line.to_string() }));
        let command = Command::new(line.words()).cwd(folder).envs(&env).capture(OUTPUT_KEPT);
        let running = launcher.run(command.timeout(settings.setup_timeout).cancel_on(runner.cancel.clone()));
        let (ending, output) = match running.await {
            Ok(done) if done.outcome == Outcome::Cancelled => return Err(interrupted()),
            Ok(done) => {
                let output = [&done.stdout, &done.stderr].map(|it| redactor.scrub(&it.text())).concat();
                ((!done.outcome.is_success()).then(|| done.outcome.to_string()), output)
            }
            Err(error) => (Some(format!("could not be started: {error}")), String::new()),
        };
        log += &format!("$ {}\n{output}", redactor.scrub(&line.to_string()));
        let written = create_private_folder(artifacts).and_then(|()| std::fs::write(&log_path, &log));
        written.map_err(|error| storage_problem(&log_path, error))?;
        if let Some(ending) = ending {
            let message =
                format!("the set-up command `{line}` ({key}) {ending}\n{}", clip(output.trim(), OUTPUT_QUOTED));
            let hint = format!("its output is in {}", log_path.display());
            return Err(Problem::new(Code::SetupFailed, message.trim_end(), hint));
        }
    }
    Ok(())
}
