//! The programs that verification uses, each tried by running it.

use elenchos_base::{Code, Problem};
use elenchos_host::git::Git;
use elenchos_project::Project;
use elenchos_runner::git_problem;
use elenchos_ui::desktop::Display;
use elenchos_ui::web::{Browser, Sandbox, locate_browsers};
use elenchos_verifier::KaneStatus;
use serde_json::json;

use super::finding::Finding;
use crate::context::Context;

pub async fn git(context: &Context, project: &Project) -> Finding {
    let git = Git::new(&context.launcher, &project.root);
    let version = git.call(["version"]).text().await.ok();
    let problem = repository(&git).await.err();
    let details = json!({ "version": version, "root": project.git_root.as_ref().map(|root| root.to_string_lossy()) });
    Finding::new("git", version.unwrap_or_default(), problem.into_iter().collect(), details)
}

async fn repository(git: &Git) -> Result<(), Problem> {
    git.top_level().await.map_err(git_problem)?.ok_or_else(|| {
        Problem::new(Code::NotARepository, "the project is not in a git repository", "run `git init` and commit")
    })?;
    let head = git.call(["rev-parse", "--verify", "--quiet", "HEAD"]).optional_text().await.map_err(git_problem)?;
    head.map(drop).ok_or_else(|| Problem::new(Code::NoCommits, "the repository has no commit", "commit the project"))
}

pub async fn browser(context: &Context, project: &Project, is_required: bool) -> Finding {
    let settings = &project.settings.verification;
    let sandbox = Sandbox::chosen(settings.allow_unsandboxed_browser);
    let (program, problem) = match locate_browsers(settings.browser.as_deref(), settings.headless) {
        Err(problem) => (None, Some(problem)),
        Ok(programs) => match Browser::launch_any(&context.launcher, &programs, settings.headless, sandbox).await {
            Ok((browser, program)) => {
                browser.close().await;
                (Some(program.to_owned()), None)
            }
            Err(error) => {
                let hint = "fix what it reports, or name another browser in `verification.browser`";
                (programs.into_iter().next(), Some(Problem::new(Code::NoBrowser, error.to_string(), hint)))
            }
        },
    };
    let path = program.map(|program| program.display().to_string());
    let summary = path.as_ref().map(|path| if problem.is_none() { format!("{path} starts") } else { path.clone() });
    Finding::new("browser", summary.unwrap_or_default(), problem.into_iter().collect(), json!({ "path": path }))
        .required(is_required)
}

pub fn desktop(project: &Project, is_required: bool) -> Finding {
    let problem = Display::require(project.settings.verification.headless).err();
    let details = json!({ "status": super::status_word(problem.is_none()), "required": is_required });
    match problem {
        None => Finding::new("desktop", "programs can be driven", Vec::new(), details),
        Some(problem) if is_required => Finding::new("desktop", "", vec![problem], details),
        Some(Problem { message, hint, .. }) => {
            let mut details = details;
            details["action"] = format!("{message}: {hint}").into();
            Finding::new("desktop", format!("only for `target: desktop`: {message}; {hint}"), Vec::new(), details)
        }
    }
}

pub async fn kane(context: &Context, project: &Project, is_required: bool) -> Finding {
    let KaneStatus { summary, problem, mut details } = KaneStatus::examine(&context.launcher, project).await;
    details["status"] = super::status_word(problem.is_none()).into();
    details["required"] = is_required.into();
    if summary.is_none() && !is_required {
        return Finding::new("kane", "not found, and not needed", Vec::new(), details);
    }
    Finding::new("kane", summary.unwrap_or_default(), problem.into_iter().collect(), details).required(is_required)
}
