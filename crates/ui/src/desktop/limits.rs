//! The sentences that only a browser can serve.

use elenchos_contract::sentence::{
    Action, Check, ClickKind, Edit, Name, PageAction, PageCheck, Quantity, Sentence, Target,
};

/// Why no desktop program can serve the sentence, if none can.
pub fn unservable(sentence: &Sentence) -> Option<&'static str> {
    let own = match sentence {
        Sentence::Check(Check::Page(check)) | Sentence::Action(Action::WaitUntil(Check::Page(check), _)) => {
            of_check(check)
        }
        Sentence::Action(Action::Page(action)) => of_action(action),
        Sentence::Action(Action::Simulate(_)) => {
            Some("Elenchos cannot change a desktop program's requests, clock or window size")
        }
        Sentence::Action(Action::Store { quantity, .. }) => of_quantity(quantity),
        Sentence::Action(Action::If { condition, then }) => {
            of_check(condition).or_else(|| then.iter().find_map(of_action))
        }
        _ => None,
    };
    own.or_else(|| sentence.targets().iter().any(has_selector).then_some("a window has no CSS selectors"))
}

fn has_selector(target: &Target) -> bool {
    matches!(target.name, Some(Name::Selector(_))) || target.scope.as_deref().is_some_and(has_selector)
}

fn of_action(action: &PageAction) -> Option<&'static str> {
    match action {
        // "Open the application".
        PageAction::GoTo(address) if address.is_empty() => None,
        PageAction::GoTo(_) | PageAction::Reload | PageAction::Back | PageAction::Forward => {
            Some("a window has no address")
        }
        PageAction::SwitchTab(_) => Some("a window has no browser tabs; click the tab by its name"),
        PageAction::Dialog(_) => Some("a program's dialog is a window like any other; click one of its buttons"),
        PageAction::Upload { .. } => Some("a window takes no upload; type the path into its file dialog"),
        PageAction::Click(ClickKind::Holding(_), _) => Some("no key can be held during a click in a window"),
        PageAction::Drag { side: Some(_), .. } => Some("in a window, drag it to something"),
        PageAction::ClickOutside(_) => Some("only a program's own controls are clicked; close the dialog instead"),
        PageAction::SelectText { .. } | PageAction::Edit { edit: Edit::Paste, .. } => {
            Some("text in a window is not selected or pasted; press the keys for that")
        }
        PageAction::ScrollToEdge(..) => Some("a window has no page to scroll; scroll to something by its name"),
        _ => None,
    }
}

fn of_check(check: &PageCheck) -> Option<&'static str> {
    match check.plain() {
        PageCheck::Compare { quantity, .. } | PageCheck::Exists { quantity, .. } => of_quantity(quantity),
        PageCheck::Background(_)
        | PageCheck::Looks { .. }
        | PageCheck::Uncovered(_)
        | PageCheck::NoBrokenImages
        | PageCheck::ScrollsSideways(_)
        | PageCheck::LooksLike { .. } => Some("how a window is drawn cannot be measured"),
        PageCheck::NoConsoleErrors => Some("a window has no console; check the application log"),
        PageCheck::NoFailedRequests | PageCheck::Request { .. } => Some("a program's requests cannot be seen"),
        PageCheck::Downloaded { .. } => Some("a window has no downloads; check the file"),
        _ => None,
    }
}

fn of_quantity(quantity: &Quantity) -> Option<&'static str> {
    match quantity {
        Quantity::Url => Some("a window has no address"),
        Quantity::Cookie(_) | Quantity::Storage(..) => Some("a window has no cookies or storage"),
        Quantity::Download => Some("a window has no downloads; check the file"),
        Quantity::Clipboard => Some("the system's clipboard is the user's own, and is not read"),
        Quantity::Attribute { .. } => Some("a control has no HTML attributes"),
        _ => None,
    }
}
