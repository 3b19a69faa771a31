//! Tells the requests that a page keeps making by itself from those that an action causes.

use std::time::Duration;

use tokio::time::Instant;

use super::devtools::types::{Initiator, StackTrace};

/// How often the same code may ask the same path after one action before it is taken for a poll.
pub const MOST_REPEATS: u32 = 8;
/// The same for writes that an input began, which are more likely a batch.
const MOST_WRITES: u32 = 200;

/// A GET that takes this long, and is then asked again at once, may be a long poll.
const HELD_BACK: Duration = Duration::from_secs(1);
const AT_ONCE: Duration = Duration::from_millis(300);

/// One piece of the page's code asking one path.
#[derive(Default)]
pub struct Habit {
    times: u32,
    /// Times since the last action that it asked again after the reply to the time before.
    rounds: u32,
    /// Rounds in a row in which the server held a GET back, as it does for a long poll.
    held_rounds: u32,
    open: u32,
    ended_at: Option<Instant>,
    is_repeating: bool,
    pub last_failed: bool,
    pub is_poll: bool,
    pub is_of_input: bool,
}

impl Habit {
    pub fn new(origin: &Origin, is_of_input: bool) -> Self {
        Self { is_of_input, is_repeating: origin.is_repeating, ..Self::default() }
    }

    pub fn open_round(&mut self, method: &str, kind: &str) {
        let most_repeats = if self.is_of_input && method != "GET" { MOST_WRITES } else { MOST_REPEATS };
        self.rounds += u32::from(self.open == 0);
        // Asking again after a failure is a retry, and what comes of it matters.
        let keeps_asking = self.is_repeating && self.times > 0 && !self.last_failed;
        let is_listening = self.held_rounds >= 2 && self.ended_at.is_some_and(|ended_at| ended_at.elapsed() < AT_ONCE);
        self.is_poll |=
            matches!(kind, "XHR" | "Fetch" | "Image") && (keeps_asking || self.rounds > most_repeats || is_listening);
        self.times += 1;
        self.open += 1;
    }

    pub fn close_round(&mut self, method: &str, status: Option<u16>, since: Instant) {
        self.open = self.open.saturating_sub(1);
        self.ended_at = Some(Instant::now());
        let was_held = method == "GET" && status.is_some_and(|status| status < 400) && since.elapsed() >= HELD_BACK;
        self.held_rounds = if was_held { self.held_rounds + 1 } else { 0 };
    }

    /// Whatever the next action asks for is news, however often earlier actions asked for it.
    pub fn begin_action(&mut self) {
        (self.rounds, self.ended_at) = (0, None);
        self.is_poll &= !self.is_of_input || self.is_repeating || self.held_rounds > 0;
    }
}

/// Which code made a request, from its stack and the stacks of what scheduled it.
pub struct Origin {
    pub code: String,
    /// It runs on an interval, or on a timer that sets itself again.
    is_repeating: bool,
}

impl Origin {
    pub fn of(initiator: &Initiator) -> Self {
        let places = |stack: &StackTrace| -> String {
            stack
                .call_frames
                .iter()
                .map(|it| format!("{}:{}:{} ", it.script_id, it.line_number, it.column_number))
                .collect()
        };
        let stacks: Vec<_> = std::iter::successors(initiator.stack.as_ref(), |stack| stack.parent.as_deref()).collect();
        let timers: Vec<String> =
            stacks.iter().filter(|it| it.description == "setTimeout").map(|it| places(it)).collect();
        let is_repeating = stacks.iter().any(|stack| stack.description == "setInterval")
            || timers.iter().enumerate().any(|(index, timer)| timers[..index].contains(timer));
        // The same function may serve a poll and a button, so how it was reached is part of the code.
        let code = stacks.iter().take(2).map(|stack| places(stack)).collect::<String>()
            + if is_repeating { "repeating" } else { "" };
        Self { code, is_repeating }
    }
}
