//! The prompt of `test --debug`. What is done there is no part of the test's result.

use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Clause, Meaning, Phrases, Step, TestFile};
use elenchos_evidence::{Outcome, Status, Tally};
use elenchos_ui::Look;
use tokio::sync::{mpsc, oneshot};

use crate::plan::sentences_of;
use crate::session::Session;

const HELP: &str = "The test is paused. Type sentences to try them, `look` for what is on the page, \
    `retry` for the sentence that failed, or `done`.";
/// In bytes.
const PAGE_BUDGET: usize = 6_000;

/// Something to show, and where to send the next line that the person types.
#[derive(Debug)]
pub struct Question {
    pub text: String,
    pub answer: oneshot::Sender<String>,
}

#[derive(Debug, Clone)]
pub struct Debugger(mpsc::Sender<Question>);

impl Debugger {
    pub fn new() -> (Self, mpsc::Receiver<Question>) {
        let (sender, receiver) = mpsc::channel(1);
        (Self(sender), receiver)
    }

    /// Returns when the person has finished with the test at `index`.
    pub(crate) async fn attend(&self, session: &mut Session, test: &TestFile, index: usize) {
        let tally = Tally::of(&session.env.journal.entries().unwrap_or_default());
        let Some(verdict) = tally.test(index) else { return };
        let failure = verdict.failure();
        let Some(step) = failure.and_then(|it| test.steps.get(it.step_index)).or(test.steps.last()) else { return };
        let held =
            failure.map(|it| it.step.sentences.iter().take_while(|it| it.outcome().is_some_and(|it| it.is_held())));
        let failed = Vec::from_iter(held.and_then(|held| sentences_of(step).nth(held.count())).cloned());
        let why = failure.map(|it| format!("{}: {}", it.sentence.text, it.outcome.summary()));
        let why = why.or_else(|| verdict.halt.as_ref().map(|it| it.summary())).unwrap_or_default();
        let mut text = format!("{} stopped at {why}\n{HELP}", verdict.path.display());
        let (phrases, _) = Phrases::load(test.path.parent().unwrap_or(&test.path), None).unwrap_or_default();
        while let Some(line) = self.ask(session.env.journal.redactor().scrub(&text)).await {
            text = match line.trim().to_lowercase().as_str() {
                "done" | "quit" | "exit" | "continue" => return,
                "" | "help" | "?" => HELP.to_owned(),
                "look" => look(session, step).await.unwrap_or_else(|outcome| outcome.summary()),
                "retry" => try_out(session, step, &failed).await,
                _ => match read(&line, &phrases) {
                    Ok(sentences) => try_out(session, step, &sentences).await,
                    Err(why) => why,
                },
            };
        }
    }

    async fn ask(&self, text: String) -> Option<String> {
        let (answer, answered) = oneshot::channel();
        self.0.send(Question { text, answer }).await.ok()?;
        answered.await.ok()
    }
}

fn read(line: &str, phrases: &Phrases) -> Result<Vec<Sentence>, String> {
    let mut sentences = Vec::new();
    for Clause { text, meaning, .. } in Clause::read_with(line, phrases) {
        match meaning {
            Meaning::Read(read) => sentences.extend(read),
            Meaning::Note => {}
            Meaning::Unread { why, nearest } => {
                return Err(format!("`{text}` cannot be read: {why}; {}", Meaning::advice(&nearest)));
            }
        }
    }
    Ok(sentences)
}

async fn look(session: &mut Session, step: &Step) -> Result<String, Outcome> {
    let driver = session.page(step.wait).await?;
    match driver.look(step.wait).await? {
        Look::Dialog(message) => Ok(asking(&message)),
        Look::Screen(_) => driver.inspect(PAGE_BUDGET, step.wait).await,
    }
}

fn asking(message: &str) -> String {
    format!("a dialog asks \"{message}\"; say `Accept the dialog` or `Dismiss the dialog`")
}

/// Stops at the first that does not hold, and says what has changed on the page.
async fn try_out(session: &mut Session, step: &Step, sentences: &[Sentence]) -> String {
    let (before, mut lines) = (session.driver().and_then(|driver| driver.last_screen()), Vec::new());
    for sentence in sentences {
        let outcome = Box::pin(session.carry_out(sentence, step.into(), None)).await;
        if !outcome.is_held() {
            lines.push(format!("{}  {sentence}: {}", Status::of(&outcome), outcome.summary()));
            break;
        }
        lines.push(format!("{}  {sentence}", if sentence.check().is_some() { "PASS" } else { "done" }));
    }
    if let (Some(driver), Some(before)) = (session.driver(), before) {
        match driver.look(step.wait).await {
            Ok(Look::Screen(after)) => lines.extend(after.change_lines(&before).iter().map(|it| format!("  {it}"))),
            Ok(Look::Dialog(message)) => lines.push(asking(&message)),
            Err(outcome) => lines.push(outcome.summary()),
        }
    }
    lines.join("\n")
}
