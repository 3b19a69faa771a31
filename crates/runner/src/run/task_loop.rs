//! `run`: the agent works, its snapshot is verified, and a failure goes back to it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use elenchos_agents::{Agent, Assignment, Conversation};
use elenchos_base::{Code, Problem};
use elenchos_evidence::{
    AgentWork, Attempt, Repair, Repository, Revision, RunEvent, RunState, Status, WorkspaceKind, clip, record_time,
};
use elenchos_host::Launcher;
use elenchos_project::Role;

use super::attempt::{self, Tried};
use super::is_start_failure;
use super::outset::Outset;
use super::prover::Prover;
use super::{Run, RunOptions, turn};
use crate::delivery::write_evidence;
use crate::prompt::{self, Brief, Setback};
use crate::workspace::{Change, Snapshot, Worktree, may_be_built, name_some, refuse_links_out};

/// How much of each of the agent's outputs a record keeps, in characters.
const OUTPUT_KEPT: usize = 12_000;

struct TaskLoop<'r, 'a> {
    run: &'r mut Run<'a>,
    agent: &'r dyn Agent,
    options: RunOptions<'r>,
    worktree: Worktree,
    base: Snapshot,
    /// The base with the contract.
    start: Snapshot,
    /// The last snapshot.
    revision: Revision,
    changes: Vec<Change>,
    /// Why it cannot be verified, if it holds a secret.
    leak: Option<String>,
    /// For each call of the agent, the source files that it wrote and git ignores.
    ignored: Vec<Vec<PathBuf>>,
    /// Whether the worktree holds work that is in no snapshot, and so must not be removed.
    unsaved: bool,
    conversation: Option<Conversation>,
}

/// What stands against a call of the agent, to be raised once its work is safe in a snapshot.
struct Objections {
    problem: Option<Problem>,
    refusal: Option<Problem>,
    /// The files that the agent was given.
    tree: String,
}

/// What follows an attempt.
enum Next {
    Stop(Status),
    /// `failed_start` is the run's error, should no repair be left.
    Repair {
        application_log: String,
        failed_start: Option<Problem>,
    },
}

pub(super) async fn run(
    run: &mut Run<'_>,
    agent: &dyn Agent,
    outset: Outset,
    options: RunOptions<'_>,
) -> Result<(), Problem> {
    let Outset { base, start, resumed } = outset;
    // Better to learn of these now than after the agent's work.
    run.require_possible_logic()?;
    run.require_coverage()?;
    turn::await_vacancy(run.runner).await?;
    let (baseline, _) = run.checkout.history().revision(run.checkout.top(), run.checkout.head.as_ref(), &base).await?;
    let worktree = seal_beside_new_worktree(run, &base).await?;
    let workspace = worktree.top().to_owned();
    let revision = Revision { root: workspace.clone(), ..baseline.clone() };
    run.open.record.repository =
        Some(Repository { kind: WorkspaceKind::GitWorktree, workspace, baseline, cleaned_up: None });

    let mut prover = None;
    let mut task_loop = TaskLoop {
        run,
        agent,
        options,
        worktree,
        base,
        start,
        revision,
        changes: Vec::new(),
        leak: None,
        ignored: Vec::new(),
        unsaved: false,
        conversation: None,
    };
    let result = task_loop.work(resumed, &mut prover).await;
    task_loop.warn_of_ignored();
    let delivered = task_loop.deliver().await;
    if let Some(mut prover) = prover {
        if options.prove && result.is_ok() && delivered.is_ok() {
            prover.revert_hunks(&task_loop.last_snapshot()).await;
        }
        prover.clean_up();
    }
    task_loop.clean_up(&result);
    result.and(delivered)
}

/// Each walks the whole checkout, and neither needs the other.
async fn seal_beside_new_worktree(run: &mut Run<'_>, base: &Snapshot) -> Result<Worktree, Problem> {
    let (checkout, id, settings) =
        (run.checkout.clone(), run.open.record.id.clone(), &run.runner.project.settings.workspace);
    let (sealed, worktree) = tokio::join!(run.widen_seal(), Worktree::create(&checkout, id.as_str(), base, settings));
    if let Err(problem) = sealed {
        // The seal's problem is the one to report.
        let _ = worktree.map(Worktree::remove);
        return Err(problem);
    }
    worktree
}

impl<'a> TaskLoop<'_, 'a> {
    async fn work(&mut self, resumed: Option<Snapshot>, prover: &mut Option<Prover<'a>>) -> Result<(), Problem> {
        self.run.move_into(&mut self.worktree, [&self.base, &self.start]).await?;
        if self.start != self.base {
            self.keep_contract().await?;
        }
        self.run.seed_databases(&self.worktree).await?;
        *prover = (self.options.prove || self.options.must_fail_first).then(|| Prover::new(self.run, &self.start));
        let allowed = match prover {
            Some(prover) if self.options.must_fail_first => {
                prover.require_failure().await?;
                self.begin(resumed).await?
            }
            Some(prover) => prover.check_baseline_during(self.begin(resumed)).await?,
            None => self.begin(resumed).await?,
        };
        let mut next = self.attempt().await?;
        for repair in 1..=allowed {
            let Next::Repair { application_log, .. } = &next else { break };
            self.repair(application_log, (repair, allowed)).await?;
            if self.repeats_a_failure()? {
                return Ok(());
            }
            next = self.attempt().await?;
        }
        match next {
            Next::Repair { failed_start: Some(problem), .. } => return Err(problem),
            Next::Stop(Status::Pass) if !self.has_work() => {
                self.run.open.warn("nothing was changed: the test passes on the code as it already was");
            }
            _ => {}
        }
        Ok(())
    }

    /// The contract becomes the first part of the change.
    async fn keep_contract(&mut self) -> Result<(), Problem> {
        let files: Vec<PathBuf> =
            self.run.checkout.contract.iter().map(|it| self.run.checkout.top().join(it)).collect();
        self.run.secrets.forget_declared(&files, &Vec::from_iter(files.iter().map(PathBuf::as_path)));
        self.keep(self.start.clone()).await?;
        self.leak
            .take()
            .map_or(Ok(()), |leak| Err(Problem::new(Code::TaskInvalid, leak, "use a variable in its place")))
    }

    fn has_work(&self) -> bool {
        self.revision.tree != self.start.tree
    }

    /// Makes the first snapshot. Returns how many repairs may follow.
    async fn begin(&mut self, resumed: Option<Snapshot>) -> Result<u32, Problem> {
        let settings = &self.run.runner.project.settings.verification;
        if let Some(resumed) = resumed {
            self.keep(resumed).await?;
            self.restore().await?;
        } else if settings.verify_before_implement {
            self.snapshot("").await?;
            // The baseline's failure is the agent's first piece of work, so it always gets that one.
            return Ok(settings.max_repair_attempts.max(1));
        }
        self.implement().await?;
        Ok(settings.max_repair_attempts)
    }

    async fn implement(&mut self) -> Result<(), Problem> {
        self.run.open.enter(RunState::Implementing, &format!("{} works on the task", self.agent.provider()))?;
        let folder = self.folder();
        let prompt = match self.options.earlier {
            Some(earlier) => prompt::continuation(&self.brief(&folder), Setback::last_of(earlier, "").as_ref()),
            None => prompt::implementation(&self.brief(&folder)),
        };
        let (work, objections) = self.call_agent(&prompt).await?;
        self.run.open.record.implementation = Some(work);
        self.snapshot("").await?;
        self.run.open.record.implementation_ref = Some(self.revision.clone());
        self.accept(objections).await
    }

    async fn repair(&mut self, application_log: &str, repair: (u32, u32)) -> Result<(), Problem> {
        let Some(setback) = Setback::last_of(&self.run.open.record, application_log) else { return Ok(()) };
        let prompt = prompt::repair(
            &self.brief(&self.folder()),
            &setback,
            self.ignored.last().map_or(&[], Vec::as_slice),
            repair,
        );
        let (attempt, failed_tree) = (setback.attempt.number, self.revision.tree.clone());

        let detail = format!("{} makes repair {} of at most {}", self.agent.provider(), repair.0, repair.1);
        self.run.open.enter(RunState::Repairing, &detail)?;
        // Otherwise what the application wrote would end up in the next snapshot.
        self.restore().await?;
        let (work, objections) = self.call_agent(&prompt).await?;
        let is_first_change = !self.has_work();
        let saved =
            self.snapshot(&if is_first_change { String::new() } else { format!(" (repair {})", repair.0) }).await;
        let implementation_ref = saved.is_ok().then(|| self.revision.clone());
        self.run.open.record.repairs.push(Repair { attempt, work, implementation_ref });
        saved?;
        self.accept(objections).await?;
        if self.revision.tree == failed_tree {
            let message = format!("the agent changed nothing when asked to repair attempt {attempt}");
            let hint = "see what it said under `repairs` in run.json; it may lack permission to edit files";
            return Err(Problem::new(Code::NoChange, message, hint));
        }
        Ok(())
    }

    async fn call_agent(&mut self, prompt: &str) -> Result<(AgentWork, Objections), Problem> {
        self.run.go_on()?;
        let role = Role::Agent(self.agent.kind());
        if let Some(caveat) = self.run.runner.isolation.caveat(role).filter(|_| self.ignored.is_empty()) {
            self.run.open.warn(caveat);
        }
        let lease = self.run.databases.lease(self.run.runner, &self.worktree, role).await?;
        let called = self.call_agent_with(&lease.launcher, &self.with_copy_of_screenshot(prompt)).await;
        self.run.warn_of(&lease.end().await);
        // They are only named, so a failure here must not keep the work from its snapshot.
        self.ignored.push(self.worktree.ignored_sources().await.unwrap_or_default());
        called
    }

    /// The agent cannot read records, so it gets a copy of the screenshot that its prompt names.
    fn with_copy_of_screenshot(&self, prompt: &str) -> String {
        let records = self.options.earlier.into_iter().chain([&self.run.open.record]);
        let mut latest = records.filter_map(|record| record.attempts.last()?.verification.screenshot_path.as_ref());
        let Some(original) = latest.find(|path| prompt.contains(&prompt::screenshot_line(path))) else {
            return prompt.to_owned();
        };
        let copy = self.worktree.private_folder().join(original.file_name().unwrap_or_default());
        let line = std::fs::copy(original, &copy).map(|_| prompt::screenshot_line(&copy));
        prompt.replace(&prompt::screenshot_line(original), &line.unwrap_or_default())
    }

    async fn call_agent_with(&mut self, launcher: &Launcher, prompt: &str) -> Result<(AgentWork, Objections), Problem> {
        self.run.open.hand_to_agent()?;
        let (redactor, open) = (self.run.redactor().clone(), &self.run.open);
        let (at, began, earlier) = (record_time(), Instant::now(), open.record.agent_total);
        let assignment = Assignment {
            launcher,
            prompt: &redactor.scrub(prompt),
            folder: &self.folder(),
            conversation: self.conversation.as_ref(),
            spent: earlier.unwrap_or_default().usage,
            redactor: &redactor,
            on_activity: &|text| open.note(RunEvent::AgentActed { text }),
            cancel: self.run.runner.cancel,
        };
        let _at_work = turn::AgentAtWork::begin();
        let work = self.agent.work(assignment).await?;
        (self.unsaved, self.conversation) = (true, work.conversation);
        let (provider, exit_code, usage) = (self.agent.provider().to_owned(), work.exit_code, work.usage);
        let duration_ms = began.elapsed().as_millis() as u64;
        self.run.open.note(RunEvent::AgentRan { provider: provider.clone(), exit_code, duration_ms, usage });
        if let Err(problem) = self.worktree.adopt_commits(launcher, &self.last_snapshot()).await {
            self.run.open.warn(&format!("the agent's files are kept, but not its commits: {}", problem.message));
        }
        if earlier.is_none() && work.problem.is_none() && usage.cost_usd.is_none() && self.agent.max_cost().is_some() {
            self.run.open.warn(&format!("{provider} reports no cost, so `agent.maxCost` cannot limit it"));
        }
        let [stdout, stderr] = [&work.stdout, &work.stderr].map(|text| clip(&redactor.scrub(text), OUTPUT_KEPT));
        let (session_id, resumed) = (self.conversation.as_ref().map(|it| redactor.scrub(&it.id)), work.resumed);
        let record = AgentWork { at, provider, exit_code, duration_ms, usage, session_id, resumed, stdout, stderr };
        self.run.open.record.count_agent_call(&record);
        Ok((record, Objections { problem: work.problem, refusal: work.refusal, tree: self.revision.tree.clone() }))
    }

    async fn snapshot(&mut self, remark: &str) -> Result<(), Problem> {
        let snapshot =
            self.worktree.snapshot(&self.base, &self.last_snapshot(), &self.run.commit_message(remark)).await?;
        self.keep(snapshot).await?;
        self.unsaved = false;
        if self.leak.is_none() && self.changes.iter().any(|change| change.path.ends_with(".gitignore")) {
            self.leak = self.exposure().await?;
        }
        if let lost @ [_, ..] = &self.worktree.touched_in_submodules()[..] {
            self.run.open.warn(&format!("changes inside submodules are discarded: {}", name_some(lost)));
        }
        Ok(())
    }

    /// Makes `snapshot` the last. If a secret is anywhere in its commits, they become one, so that a repair ends it.
    async fn keep(&mut self, mut snapshot: Snapshot) -> Result<(), Problem> {
        let history = self.run.checkout.history();
        let leaks = self.run.secrets.find(&history, Some(&self.base), &snapshot).await?;
        if !leaks.is_empty() {
            snapshot = history.commit(snapshot.tree, Some(&self.base), &self.run.commit_message("")).await?;
        }
        (self.revision, self.changes) = self.run.keep(self.worktree.top(), &snapshot).await?;
        self.leak = leaks.reason(&self.changes);
        Ok(())
    }

    /// The user's next `git add` would publish a file of secrets that the change has stopped ignoring.
    async fn exposure(&self) -> Result<Option<String>, Problem> {
        let mut files = self.worktree.carried_settings();
        files.retain(|file| self.run.secrets.are_in(&self.run.checkout.top().join(file)));
        let exposed = if files.is_empty() { files } else { self.worktree.files().not_ignored(files).await? };
        Ok((!exposed.is_empty())
            .then(|| format!("the change stops git from ignoring your secrets in {}", name_some(&exposed))))
    }

    /// After a pass, only what the agent's last call left can be missed, and not if a build made it.
    fn warn_of_ignored(&mut self) {
        let has_passed = self.run.open.record.attempts.last().is_some_and(|it| it.verification.status == Status::Pass);
        let calls = self.ignored.iter().rev().take(if has_passed { 1 } else { usize::MAX });
        let mut seen: HashSet<&PathBuf> = self.changes.iter().map(|change| &change.path).collect();
        let missed = calls.flatten().filter(|path| seen.insert(path) && !(has_passed && may_be_built(path)));
        self.run.warn_of_ignored(&missed.cloned().collect::<Vec<_>>());
    }

    /// Whether the agent's work may go on to be verified.
    async fn accept(&self, objections: Objections) -> Result<(), Problem> {
        self.run.seal.check()?;
        self.worktree.require_surroundings_unchanged().await?;
        let Objections { problem, refusal, tree } = objections;
        problem.or(refusal.filter(|_| tree == self.revision.tree)).map_or(Ok(()), Err)
    }

    /// Makes an attempt, and says whether the agent can do anything about its result.
    async fn attempt(&mut self) -> Result<Next, Problem> {
        let settings = &self.run.runner.project.settings.verification;
        match self.verify().await {
            Ok(Tried { status: Status::Fail, application_log }) => {
                Ok(Next::Repair { application_log, failed_start: None })
            }
            Ok(Tried { status, .. }) => Ok(Next::Stop(status)),
            Err(problem) if settings.repair_startup_failures && is_start_failure(&problem.code) && self.has_work() => {
                let reason = self.run.redactor().scrub(&problem.message);
                let attempt = self.run.open.add_attempt(None, Some(self.revision.clone()))?;
                attempt.verification.fail_to_start(&reason);
                let number = attempt.number;
                self.run.open.note(RunEvent::StartFailed { number, reason });
                Ok(Next::Repair { application_log: String::new(), failed_start: Some(problem) })
            }
            Err(problem) => Err(problem),
        }
    }

    /// Ends the run early if the last repair went back to files that have failed already.
    fn repeats_a_failure(&mut self) -> Result<bool, Problem> {
        let has_this_tree =
            |attempt: &&Attempt| attempt.implementation_ref.as_ref().is_some_and(|it| it.tree == self.revision.tree);
        let earlier = self.run.open.record.attempts.iter().find(has_this_tree).filter(|_| self.leak.is_none());
        let Some(earlier) = earlier else { return Ok(false) };
        let attempt = earlier.number;
        let message = format!("stopped early: the repair brought back the files that already failed attempt {attempt}");
        if earlier.verification.status != Status::Fail {
            return Err(Problem::new(
                Code::AppStartFailed,
                message + ", where they did not start",
                "continue the run with a hint",
            ));
        }
        self.run.open.warn(&message);
        self.run.open.note(RunEvent::FailureRepeated { attempt });
        Ok(true)
    }

    async fn verify(&mut self) -> Result<Tried, Problem> {
        let number = self.run.open.record.attempts.len() + 1;
        self.run.open.enter(RunState::StartingApp, &format!("attempt {number}"))?;
        if let Some(reason) = &self.leak {
            return attempt::fail_for_secret(self.run, &self.revision, reason);
        }
        self.run.runner.warm_up_during(self.restore()).await?;
        refuse_links_out(self.worktree.top(), &self.changes)?;
        self.run.seal.check()?;
        attempt::make_in(self.run, &mut self.worktree, &self.revision, Vec::new()).await
    }

    async fn restore(&mut self) -> Result<(), Problem> {
        self.worktree.restore(&self.run.checkout, &self.last_snapshot(), self.run.runner.cancel).await
    }

    async fn deliver(&mut self) -> Result<(), Problem> {
        if self.run.open.record.snapshot.is_some() {
            let index = self.worktree.index_for(&self.run.checkout, &self.revision.tree).await?;
            let Run { checkout, secrets, open, .. } = &self.run;
            let evidence = write_evidence(checkout, &self.base, &self.revision, index, secrets, open.folder()).await?;
            self.run.open.record.workspace_evidence = Some(evidence);
        }
        Ok(())
    }

    fn clean_up(self, result: &Result<(), Problem>) {
        if self.unsaved {
            let top = self.worktree.top().display();
            self.run.open.warn(&format!("the agent's last work is in no snapshot; it is in {top}"));
        }
        self.run.leave_worktree(self.worktree, result.as_ref().err(), self.unsaved);
    }

    fn last_snapshot(&self) -> Snapshot {
        Snapshot { commit: self.revision.commit.clone(), tree: self.revision.tree.clone() }
    }

    /// The twin of the project's root.
    fn folder(&self) -> PathBuf {
        self.run.checkout.project_in(self.worktree.top())
    }

    fn brief<'b>(&'b self, folder: &'b Path) -> Brief<'b> {
        let (contract, root) = (self.run.runner.contract, &self.run.runner.project.root);
        let test_file = contract.test.path.strip_prefix(root).unwrap_or(&contract.test.path);
        Brief {
            task: &contract.task,
            test_file,
            folder,
            hint: self.options.hint,
            protected: self.run.seal.protected(),
            checks: self.run.runner.checks,
            has_databases: self.run.databases.are_copied(),
        }
    }
}
