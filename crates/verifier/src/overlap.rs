//! Runs tests side by side for as long as they only read from the server, with the result of running them in turn.
//!
//! Such a test is a trial: its writes are blocked and its record is a draft. If it tries to write, its draft and those
//! of all later tests are dropped, and it runs again by itself.

use elenchos_contract::sentence::{Action, Sentence};
use elenchos_ui::web::WriteWatch;
use futures_util::{StreamExt, stream};
use tokio::sync::Semaphore;

use crate::plan::{Turn, all_sentences};
use crate::test_run::run_test;
use crate::{Needs, TestEnvironment};

const MOST_AT_ONCE: usize = 6;

/// Whether all that a test does goes through its page, and a busy machine cannot make it late.
fn may_be_tried(turn: &Turn<'_>) -> bool {
    let is_of_its_own =
        |sentence: &Sentence| matches!(sentence, Sentence::Action(Action::Call(_) | Action::WaitUntil(_, Some(_))));
    turn.input.file().is_some_and(|test| {
        let needs = Needs::of(test);
        needs.browser && !needs.solitude && !all_sentences(test).any(|(_, sentence)| is_of_its_own(sentence))
    })
}

impl TestEnvironment {
    pub(crate) async fn run_overlapping(&self, mut turns: &[Turn<'_>]) {
        while let [first, later @ ..] = turns {
            let watch = WriteWatch::noticing();
            run_test(&Self { writes: Some(watch.clone()), ..self.clone() }, *first, None).await;
            // Where tests write, most do, and trials would only be wasted.
            let has_only_read = may_be_tried(first) && !watch.has_seen_one();
            let fits = |it: &&Turn| may_be_tried(it) && it.input.is_hidden() == first.input.is_hidden();
            let count = later.iter().take_while(fits).count();
            let done = if has_only_read && count > 1 { self.try_together(&later[..count], &watch).await } else { 0 };
            turns = &later[done..];
        }
    }

    /// Returns how many of the first tests are on record.
    async fn try_together(&self, turns: &[Turn<'_>], earlier: &WriteWatch) -> usize {
        // A test waits for frames for much of its time, so one more than there are cores pays off.
        let at_once = (std::thread::available_parallelism().map_or(1, usize::from) + 1).min(MOST_AT_ONCE);
        let watches: Vec<WriteWatch> = turns.iter().map(|_| earlier.blocking()).collect();
        let (slots, watches, mut done) = (&Semaphore::new(at_once), &watches, 0);
        let trial = |at: usize| async move {
            let slot = slots.acquire().await.ok();
            let env = Self { journal: self.journal.draft(), writes: Some(watches[at].clone()), ..self.clone() };
            if !watches[at].has_seen_one() {
                run_test(&env, turns[at], slot).await;
            }
            if watches[at].has_seen_one() {
                // They would have seen its write. Each ends at once, and closes its tab.
                watches[at..].iter().for_each(WriteWatch::note_one);
            }
            (at, env.journal)
        };
        let mut trials = stream::iter(0..turns.len()).map(trial).buffered(2 * at_once);
        while let Some((at, draft)) = trials.next().await {
            if done == at && !watches[at].has_seen_one() {
                draft.commit();
                done = at + 1;
            }
        }
        done
    }
}
