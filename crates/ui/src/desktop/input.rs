//! Which tier delivers an input, and reading back whether it had its effect.

use std::time::{Duration, Instant};

use elenchos_contract::sentence::ClickKind;
use elenchos_evidence::{Outcome, Tier};

use super::INJECTION_IS_OFF;
use super::backend::{Gesture, Request, Strokes, Trouble};
use super::surface::{Desktop, POLL, look_alike};
use crate::surface::{Delivery, Input};
use crate::view::{Handle, Kind, View};

/// How long an effect is waited for.
const READ_BACK: Duration = Duration::from_millis(1500);

/// One input as one tier delivers it.
#[derive(Debug, Clone, Copy)]
enum Means<'a> {
    Ask(Handle, Request<'a>),
    Post(Option<Handle>, Strokes<'a>),
    Inject(Gesture<'a>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Effect {
    Seen,
    /// It did something, though not just what was asked.
    Partial(String),
    Missing,
    Unknowable,
}

fn means(input: Input<'_>, tier: Tier) -> Option<Means<'_>> {
    let strokes = match input {
        Input::Type(text, field) => Some((Some(field), Strokes::Type(text))),
        Input::Press(keys, control) => Some((control, Strokes::Press(keys))),
        _ => None,
    };
    Some(match (tier, input, strokes) {
        (Tier::A, Input::Click(ClickKind::Single, control), _) => Means::Ask(control, Request::Invoke),
        (Tier::A, Input::Click(ClickKind::Right, control), _) => Means::Ask(control, Request::ContextMenu),
        (Tier::A, Input::Type(text, field), _) => Means::Ask(field, Request::SetText(text)),
        (Tier::A, Input::Choose { dropdown, option, is_added: false }, _) => {
            Means::Ask(dropdown, Request::Choose(option))
        }
        (Tier::A, Input::Reveal(control), _) => Means::Ask(control, Request::Reveal),
        (Tier::B, _, Some((control, strokes))) => Means::Post(control, strokes),
        (Tier::C, _, Some((control, strokes))) => Means::Inject(Gesture::Strokes(control, strokes)),
        (Tier::C, Input::Click(kind, control), _) => Means::Inject(Gesture::Click(kind, control)),
        (Tier::C, Input::Choose { option, is_added: false, .. }, _) => {
            Means::Inject(Gesture::Click(ClickKind::Single, option))
        }
        (Tier::C, Input::Hover(control), _) => Means::Inject(Gesture::Hover(control)),
        (Tier::C, Input::Drag { from, to, side: None }, _) => Means::Inject(Gesture::Drag { from, to }),
        _ => return None,
    })
}

/// Judges an input's effect by comparing the views before and after it.
fn effect(input: Input<'_>, tier: Tier, before: &View, after: &View) -> Effect {
    let seen_if = |is_seen: bool| if is_seen { Effect::Seen } else { Effect::Missing };
    let both = |control| before.by_handle(control).zip(after.by_handle(control));
    match input {
        Input::Type(text, field) => match both(field) {
            Some((_, now)) if now.input_type.as_deref() == Some("password") => Effect::Unknowable,
            Some((then, now)) => match now.value.as_deref().map(|value| value.replace("\r\n", "\n")) {
                None => Effect::Unknowable,
                Some(value) if value == text => Effect::Seen,
                Some(_) if now.value == then.value => Effect::Missing,
                Some(value) => Effect::Partial(format!("the field holds \"{value}\", not all that was typed")),
            },
            None => Effect::Unknowable,
        },
        Input::Choose { dropdown, option, .. } => match (both(dropdown), after.by_handle(option)) {
            (Some((then, now)), option) => {
                seen_if(option.and_then(|it| it.selected).unwrap_or(now.value != then.value))
            }
            (None, _) => Effect::Unknowable,
        },
        Input::Click(ClickKind::Single, control) => match both(control) {
            Some((then, now)) if then.kind == Kind::Checkbox => {
                seen_if(now.checked != then.checked || !look_alike(before, after))
            }
            Some((then, now))
                if matches!(then.kind, Kind::Radio | Kind::Tab | Kind::Row | Kind::Cell | Kind::Item)
                    && now.checked.or(now.selected).is_some() =>
            {
                seen_if(now.checked == Some(true) || now.selected == Some(true) || !look_alike(before, after))
            }
            Some((then, _)) if then.expanded == Some(false) => seen_if(!look_alike(before, after)),
            _ => Effect::Unknowable,
        },
        // Most windows ignore posted keys, so only a change shows that these arrived.
        Input::Press(..) if tier == Tier::B => seen_if(!look_alike(before, after)),
        _ => Effect::Unknowable,
    }
}

impl Desktop {
    /// With no tier asked for, the control itself is asked, and keys or the pointer are used only where it is unable.
    pub(super) async fn deliver_by_tier(&self, input: Input<'_>) -> Result<Delivery, Outcome> {
        let before = self.steady_view().await?;
        let Some(root) = (self.program.tree_root)().filter(|_| before.page.error.is_none()) else {
            return Ok(Delivery::Blocked(before.page.error.unwrap_or_else(|| "the program has ended".into())));
        };
        if matches!(input, Input::GoTo(_)) {
            return Ok(Delivery::Done);
        }
        // A control takes a text only whole, and does not tell where its caret is.
        let whole;
        let input = match input {
            Input::Insert { text, field: Some(field), is_pasted: false, .. } => {
                whole = before.by_handle(field).and_then(|it| it.value.clone()).unwrap_or_default() + text;
                Input::Type(&whole, field)
            }
            other => other,
        };
        let fallback = if self.may_inject { Tier::C } else { Tier::B };
        let tiers = self.state().wanted_tier.map_or_else(|| vec![Tier::A, fallback], |tier| vec![tier]);
        let mut obstacles = Vec::new();
        for (tier, means) in tiers.iter().filter_map(|tier| Some((*tier, means(input, *tier)?))) {
            if tier == Tier::C && !self.may_inject {
                break;
            }
            let sent = self.unless_hung(root, self.send(root, means)).await?;
            match sent {
                Ok(()) => {}
                Err(Trouble::Unable(why)) => {
                    obstacles.push(format!("tier {tier}: {why}"));
                    continue;
                }
                Err(Trouble::Blocked(why)) => return Ok(Delivery::Blocked(why)),
                Err(Trouble::FocusLost) => {
                    return Err(Outcome::undecided("another window has the focus, so the input was stopped"));
                }
                Err(Trouble::Fault(why)) => return Err(Outcome::fault(why)),
            }
            {
                let mut state = self.state();
                (state.last_input, state.is_unsettled, state.used_tier) = (Some(Instant::now()), true, Some(tier));
            }
            match self.read_back(input, tier, &before).await? {
                Effect::Seen | Effect::Unknowable => return Ok(Delivery::Done),
                Effect::Partial(note) => return Ok(Delivery::Noted(note)),
                // That is what a person would have done, so the program is at fault.
                Effect::Missing if tier == Tier::C => {
                    return Err(Outcome::violated("the input to have an effect", "none"));
                }
                Effect::Missing => {
                    obstacles.push(format!("tier {tier} delivered it, and it had no effect that can be seen"))
                }
            }
        }
        if obstacles.is_empty() {
            let tiers: Vec<String> = tiers.iter().map(Tier::to_string).collect();
            obstacles.push(format!("it cannot be done by tier {}", tiers.join(" or ")));
        }
        obstacles.extend((!self.may_inject && means(input, Tier::C).is_some()).then(|| INJECTION_IS_OFF.to_owned()));
        Err(Outcome::undecided(obstacles.join("; ")))
    }

    async fn send(&self, root: u32, means: Means<'_>) -> Result<(), Trouble> {
        match means {
            Means::Ask(control, request) => self.backend.ask(control, request).await,
            Means::Post(control, strokes) => self.backend.post(root, control, strokes).await,
            Means::Inject(gesture) => self.backend.inject(root, gesture).await,
        }
    }

    async fn read_back(&self, input: Input<'_>, tier: Tier, before: &View) -> Result<Effect, Outcome> {
        if effect(input, tier, before, before) == Effect::Unknowable {
            return Ok(Effect::Unknowable);
        }
        let began = Instant::now();
        loop {
            let is_last = began.elapsed() >= READ_BACK;
            match effect(input, tier, before, &self.view().await?) {
                Effect::Missing | Effect::Partial(_) if !is_last => tokio::time::sleep(POLL).await,
                effect => return Ok(effect),
            }
        }
    }
}
