//! A browser that says anything. Each line is a DevTools message, or after `=` an answer of the page reader.
//!
//! The messages arrive in an open tab, whose target is `T` and whose session is `S`. Then sentences are judged on what
//! the reader answers, for the page and for each frame in turn. No check holds together with its opposite, and none
//! holds after a message that is no JSON.

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use elenchos_contract::sentence::{Action, Check, Sentence};
use elenchos_contract::{Clause, Viewport};
use elenchos_host::UrlPrefix;
use elenchos_ui::web::{Browser, Connection, Fence, Storage, TabOptions};
use elenchos_ui::{Driver, Refs};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::Reach;

/// The first two are opposites.
const SENTENCES: &str = r#"Verify "Tea" is visible
Verify "Tea" is not visible
Verify the row containing "Tea" shows "Paid"
Verify the value next to "Total" is 3
Verify the "Name" field has value "Ada"
Verify the "Save" button is enabled
Verify "Tea" appears before "Total"
Verify there are no console errors
Click "Save""#;

/// The driver asks again for as long as the answers give it cause to.
const MOST_COMMANDS: usize = 60;

static READINGS: LazyLock<Vec<Sentence>> =
    LazyLock::new(|| Clause::read(SENTENCES).iter().map(|clause| clause.sentences()[0].clone()).collect());

/// Nothing drives it, so no timer ever fires, and no input takes longer than its computing.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().expect("a runtime"));

pub fn run(input: &[u8]) -> Reach {
    let _runtime = RUNTIME.enter();
    let lines = input.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
    let (answers, messages): (Vec<&[u8]>, Vec<&[u8]>) = lines.partition(|line| line.starts_with(b"="));
    let (connection, commands) = Connection::new();
    let answers = answers.iter().map(|line| String::from_utf8_lossy(&line[1..]).into_owned()).collect();
    let mut player = Player { connection, commands, answers };

    let mut driver = player.open_tab();
    messages.iter().for_each(|message| player.connection.receive(message));
    let held: Vec<bool> = READINGS.iter().map(|sentence| player.holds(&mut driver, sentence)).collect();
    let _ = (driver.take_happenings(), driver.requests(), driver.outline(), driver.blind_spot());
    let _ =
        driver.last_screen().map(|screen| screen.tree(None, &elenchos_ui::Covered::default(), &mut Refs::default()));

    assert!(!(held[0] && held[1]));
    let is_garbled = messages.iter().any(|message| !message.trim_ascii().starts_with(b"{") && !message.contains(&b'['));
    assert!(!(is_garbled && held.contains(&true)));
    Reach::of(held[0])
}

/// Plays the browser.
struct Player {
    connection: Arc<Connection>,
    commands: UnboundedReceiver<String>,
    answers: Vec<String>,
}

impl Player {
    fn open_tab(&mut self) -> Driver {
        let browser = Browser::over(Arc::clone(&self.connection));
        let fence = Fence::new(UrlPrefix::origin_of(&"http://localhost".parse().expect("an address")));
        let viewport = Viewport { width: 800, height: 600 };
        let options = TabOptions {
            viewport,
            hang_limit: Duration::from_secs(60),
            emulation: Default::default(),
            fence: Some(fence),
        };
        let (surface, _) = self.play(browser.open(options, &Storage::default())).and_then(Result::ok).expect("a tab");
        Driver::new(surface)
    }

    fn holds(&mut self, driver: &mut Driver, sentence: &Sentence) -> bool {
        let outcome = match sentence {
            Sentence::Check(Check::Page(check)) => self.play(driver.check(check, Duration::ZERO)),
            Sentence::Action(Action::Page(action)) => self.play(driver.act(action, Duration::ZERO)),
            other => panic!("`{other}` is not about a page"),
        };
        outcome.is_some_and(|outcome| outcome.is_held())
    }

    /// Answers the commands of `work`. `None` if it waits for anything else, or does not stop asking.
    fn play<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        while self.commands.try_recv().is_ok() {}
        let mut work = pin!(work);
        let mut reads = 0;
        for _ in 0..MOST_COMMANDS {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return Some(result);
            }
            let command: Value = serde_json::from_str(&self.commands.try_recv().ok()?).expect("a command in JSON");
            let result = self.result_of(&command, &mut reads);
            self.send(&json!({ "id": command["id"], "result": result }));
        }
        None
    }

    fn result_of(&self, command: &Value, reads: &mut usize) -> Value {
        match command["method"].as_str().unwrap_or_default() {
            "Target.createBrowserContext" => json!({ "browserContextId": "C" }),
            "Target.createTarget" => {
                let target = json!({ "targetId": "T", "type": "page", "browserContextId": "C" });
                let params = json!({ "sessionId": "S", "targetInfo": target });
                self.send(&json!({ "method": "Target.attachedToTarget", "params": params }));
                json!({})
            }
            "Page.createIsolatedWorld" => json!({ "executionContextId": command["params"]["frameId"] }),
            // The reader in a frame is called by the frame's name.
            "Runtime.evaluate" => json!({ "result": { "objectId": command["params"]["contextId"] } }),
            "DOM.describeNode" => json!({ "node": { "frameId": format!("F{reads}") } }),
            "Runtime.callFunctionOn" if command["params"]["arguments"][0]["value"] == "read" => {
                let is_top = command["params"]["objectId"].as_str().is_none_or(|name| !name.starts_with('F'));
                *reads = if is_top { 1 } else { *reads + 1 };
                json!({ "result": { "value": self.answers.get(*reads - 1) } })
            }
            _ => json!({}),
        }
    }

    fn send(&self, message: &Value) {
        self.connection.receive(message.to_string().as_bytes());
    }
}
