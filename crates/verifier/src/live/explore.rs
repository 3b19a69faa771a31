//! Looking at the screen, and acting on what a ref stands for.

use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, ClickKind, PageAction, Sentence, Target};
use elenchos_contract::{Clause, DEFAULT_WAIT};
use elenchos_evidence::{Outcome, clip, interrupted};
use elenchos_probes::pictures;
use elenchos_ui::{Covered, Driver, Look, Match, Screen, Tree};
use tokio_util::sync::CancellationToken;

use super::reading::Said;
use super::{Acted, ActionStatus, Live};

const MATCHES_SHOWN: usize = 20;
const LONGEST_MATCH: usize = 200;
/// In pixels. Models scale a larger picture down themselves, and charge for it all the same.
const LONGEST_SIDE: u32 = 1024;

/// What a look found. That there is nothing to see is no refusal.
pub enum Sight<T> {
    Seen(T),
    /// The message of a native dialog that is in the way.
    Dialog(String),
    Unreadable(String),
}

/// An action that lacks only its element.
pub struct RefAction {
    name: String,
    on: Box<dyn Fn(Target) -> PageAction + Send + Sync>,
}

impl RefAction {
    pub fn parse(name: &str, value: Option<String>) -> Result<Self, Problem> {
        let invalid = |message: String| {
            let hint = "actions are click, double_click, right_click, hover, clear, check, uncheck and scroll_to; \
                        type, select, press and upload take a `value`";
            Problem::new(Code::InvalidArguments, message, hint)
        };
        let value = || value.clone().ok_or_else(|| invalid(format!("`{name}` needs a `value`")));
        let on: Box<dyn Fn(Target) -> PageAction + Send + Sync> =
            match name.to_lowercase().replace(['-', ' '], "_").as_str() {
                "click" | "invoke" => Box::new(|target| PageAction::Click(ClickKind::Single, target)),
                "double_click" => Box::new(|target| PageAction::Click(ClickKind::Double, target)),
                "right_click" => Box::new(|target| PageAction::Click(ClickKind::Right, target)),
                "hover" => Box::new(PageAction::Hover),
                "clear" => Box::new(PageAction::Clear),
                "check" => Box::new(|target| PageAction::SetChecked { target, checked: true }),
                "uncheck" => Box::new(|target| PageAction::SetChecked { target, checked: false }),
                "toggle" => Box::new(PageAction::Toggle),
                "scroll_to" | "scroll" => Box::new(PageAction::ScrollTo),
                "type" | "fill" | "set_value" => {
                    let text = value()?;
                    Box::new(move |target| PageAction::Type { text: text.clone(), target: Some(target) })
                }
                "select" => {
                    let option = value()?;
                    Box::new(move |target| PageAction::Select { options: vec![option.clone()], target })
                }
                "upload" => {
                    let path = value()?;
                    Box::new(move |target| PageAction::Upload { paths: vec![path.clone()], target: Some(target) })
                }
                "press" => {
                    let written = value()?;
                    let clauses = Clause::read(&format!("Press {written}"));
                    let sentences: Vec<_> = clauses.iter().flat_map(Clause::sentences).cloned().collect();
                    let [Sentence::Action(Action::Page(PageAction::Press { keys, target: None }))] = &sentences[..]
                    else {
                        return Err(invalid(format!("`{written}` is not a key such as Enter or Control+A")));
                    };
                    let keys = keys.clone();
                    Box::new(move |target| PageAction::Press { keys: keys.clone(), target: Some(target) })
                }
                _ => return Err(invalid(format!("there is no action `{name}`"))),
            };
        Ok(Self { name: name.to_owned(), on })
    }
}

impl Live {
    /// The tree, and whether two reads `gap` apart matched.
    pub async fn inspect(
        &mut self,
        max_nodes: Option<usize>,
        gap: Duration,
        cancel: &CancellationToken,
    ) -> Result<Sight<(Tree, bool)>, Problem> {
        let looked = self.look_by(cancel, async |driver| driver.look_twice(gap, DEFAULT_WAIT).await).await?;
        let covered = match (&looked, self.session.driver()) {
            (Ok((Look::Screen(screen), _)), Some(driver)) => driver.covered_controls(screen).await,
            _ => Covered::default(),
        };
        let is_settled = matches!(looked, Ok((_, true)));
        Ok(self.sight(looked.map(|(look, _)| look), |live, screen| {
            (screen.tree(max_nodes, &covered, &mut live.refs), is_settled)
        }))
    }

    /// A PNG of the window or of a ref's element, of a size that suits a model.
    pub async fn screenshot(
        &mut self,
        reference: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Vec<u8>, Problem> {
        self.require_screen()?;
        let (redactor, element) = (self.journal().redactor().clone(), reference.map(|it| (it, &self.refs)));
        let session = &mut self.session;
        let taking = async { session.page(DEFAULT_WAIT).await?.glimpse(element, &redactor, DEFAULT_WAIT).await };
        let taken = cancel.run_until_cancelled(taking).await.ok_or_else(interrupted)?;
        self.catch_up();
        let picture = taken.inspect_err(|outcome| self.note_unreadable(outcome)).map_err(|it| it.summary());
        let scaled =
            picture.and_then(|it| pictures::excerpt(&it.png, it.part, LONGEST_SIDE).map_err(|it| it.to_string()));
        scaled.map_err(|why| Problem::new(Code::NoTarget, why, "look at the tree, and try again"))
    }

    /// The best matches, and how many there are in all.
    pub async fn search(
        &mut self,
        query: &str,
        role: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Sight<(Vec<Match>, usize)>, Problem> {
        let looked = self.look_by(cancel, async |driver| driver.look(DEFAULT_WAIT).await).await?;
        Ok(self.sight(looked, |live, screen| {
            let (mut matches, count) = screen.search(query, role, MATCHES_SHOWN, &mut live.refs);
            for found in &mut matches {
                for text in [&mut found.text].into_iter().chain(&mut found.within).chain(&mut found.controls) {
                    *text = clip(&live.journal().redactor().scrub(text), LONGEST_MATCH);
                }
            }
            (matches, count)
        }))
    }

    /// Acts through the sentence that names the element, so the journal and an exported test read like any other.
    pub async fn act_on(
        &mut self,
        reference: &str,
        action: RefAction,
        cancel: &CancellationToken,
    ) -> Result<Acted, Problem> {
        let looked = self.look_by(cancel, async |driver| driver.look(DEFAULT_WAIT).await).await?;
        let (status, why) = match self.sight(looked, |live, screen| screen.target_of(reference, &live.refs)) {
            Sight::Seen(Ok(target)) => {
                let sentence = Sentence::Action(Action::Page((action.on)(target)));
                return self.act_and_look(Said::core(sentence), cancel).await;
            }
            Sight::Seen(Err(why)) => (ActionStatus::StaleRef, format!("{why}; inspect again, or write a sentence")),
            Sight::Dialog(_) => (ActionStatus::Failed, "a dialog is open; accept or dismiss it first".to_owned()),
            Sight::Unreadable(why) => (ActionStatus::Failed, why),
        };
        let text = format!("{} {reference}", action.name);
        self.record_not_executed(&text, &why)?;
        Ok(Acted::new(status, Some(format!("{text}: {why}"))))
    }

    async fn look_by<T>(
        &mut self,
        cancel: &CancellationToken,
        look: impl AsyncFnOnce(&mut Driver) -> Result<T, Outcome>,
    ) -> Result<Result<T, Outcome>, Problem> {
        self.require_screen()?;
        let looking = async { look(self.session.page(DEFAULT_WAIT).await?).await };
        cancel.run_until_cancelled(looking).await.ok_or_else(interrupted)
    }

    fn sight<T>(&mut self, looked: Result<Look, Outcome>, read: impl FnOnce(&mut Self, Screen) -> T) -> Sight<T> {
        self.catch_up();
        match looked {
            Ok(Look::Screen(screen)) => Sight::Seen(read(self, screen)),
            Ok(Look::Dialog(message)) => Sight::Dialog(message),
            Err(outcome) => {
                self.note_unreadable(&outcome);
                Sight::Unreadable(outcome.summary())
            }
        }
    }
}
