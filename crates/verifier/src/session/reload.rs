//! A development server may reload the page in the middle of a test, as Vite does once it has bundled a dependency that
//! it had not met. What the test had done to the page is lost, through no fault of the application.

use std::path::PathBuf;
use std::time::Duration;

use elenchos_contract::Variables;
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_evidence::Outcome;
use elenchos_ui::{Driver, Reloads};

use super::{Origin, SentenceContext, Session, pace_before};

/// Each part of an application that is loaded late can cost one more reload.
const MOST_RESTARTS: usize = 3;

const RESTARTED: &str = "the development server reloaded the page, so the test was begun again";

/// A sentence, with all that it takes to perform it again.
#[derive(Clone)]
pub(super) struct Done {
    sentence: Sentence,
    variables: Variables,
    folder: PathBuf,
    wait: Duration,
    origin: Option<Origin>,
}

impl Done {
    fn context(&self) -> SentenceContext<'_> {
        SentenceContext { variables: &self.variables, folder: &self.folder, wait: self.wait }
    }
}

impl Session {
    /// Performs a sentence of a test. If it fails after such a reload, the test is performed again up to it.
    pub(super) async fn carry_out_in_test(
        &mut self,
        sentence: &Sentence,
        context: SentenceContext<'_>,
        origin: Option<Origin>,
    ) -> Outcome {
        let mut outcome = self.carry_out(sentence, context, origin.clone()).await;
        let SentenceContext { variables, folder, wait } = context;
        self.done.push(Done {
            sentence: sentence.clone(),
            variables: variables.clone(),
            folder: folder.into(),
            wait,
            origin,
        });
        let mut restarts = 0;
        while !outcome.is_held() && self.reloads().by_dev_server > 0 && restarts < MOST_RESTARTS {
            outcome = Box::pin(self.repeat()).await.into();
            restarts += 1;
        }
        self.state.notes.extend((restarts > 0).then(|| RESTARTED.to_owned()));
        if !outcome.is_held() {
            self.done.pop();
        } else if *sentence == Sentence::Action(Action::StartAfresh) {
            self.done.clear();
        }
        match outcome {
            Outcome::Violated { expected, seen } if restarts > 0 && self.reloads() == Reloads::default() => {
                Outcome::violated(expected, format!("{seen}; {RESTARTED}, and this is the result of that"))
            }
            other => self.naming_reload(other),
        }
    }

    async fn repeat(&mut self) -> Result<String, Outcome> {
        self.start_afresh().await?;
        let mut seen = String::new();
        for done in self.done.clone() {
            if let Some(pace) = pace_before(&done.sentence).filter(|_| self.has_open_checks())
                && let Some(taken_back) = self.follow_up(pace).await?.pop()
            {
                return Err(taken_back.outcome);
            }
            seen = self.carry_out(&done.sentence, done.context(), done.origin.clone()).await.into_result()?;
        }
        Ok(seen)
    }

    fn reloads(&self) -> Reloads {
        self.state.driver.as_ref().map(Driver::reloads).unwrap_or_default()
    }

    /// Adds to a failure that the page was reloaded, which may be its cause.
    pub(super) fn naming_reload(&self, outcome: Outcome) -> Outcome {
        let reload = match self.reloads() {
            Reloads { by_dev_server: 1.., .. } => "the development server had reloaded the page",
            Reloads { by_page: 1.., .. } => "the page had reloaded itself",
            _ => return outcome,
        };
        match outcome {
            Outcome::Violated { expected, seen } => Outcome::violated(expected, format!("{seen}; {reload}")),
            other => other,
        }
    }
}
