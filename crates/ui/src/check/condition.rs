//! Whether a page is fit to prove that something is not on it.

use elenchos_contract::sentence::Target;
use elenchos_evidence::Outcome;

use super::wording::{is_loading, is_working};
use crate::find::find_scope;
use crate::view::{Handle, Kind, Sight, View};

/// What servers and frameworks put in place of a page that they could not make.
const ERROR_PHRASES: &[&str] = &[
    "404 not found",
    "page not found",
    "internal server error",
    "bad gateway",
    "service unavailable",
    "something went wrong",
    "application error",
    "cannot get /",
    "traceback (most recent call last)",
];

/// A page with more text than this is more than an error message.
const LONGEST_ERROR_PAGE: usize = 300;

/// Anything is absent from a blank, broken or loading page, so there absence fails.
pub fn require_working_page(view: &View, expected: &str) -> Result<(), Outcome> {
    unfitness(view).map_or(Ok(()), |seen| Err(Outcome::violated(format!("{expected}, on a working page"), seen)))
}

/// A line in the scope that says that its content is still to come.
pub fn loading_notice(view: &View, scope: Option<&Target>) -> Option<String> {
    let nodes = find_scope(view, scope).ok().filter(|_| !view.page.awaits_release)?;
    view.text_in(&nodes).lines().find(|line| is_loading(line)).map(|line| format!("\"{line}\""))
}

/// The spinners, and the lines such as `Saving…`.
pub fn signs_of_work(view: &View) -> impl Iterator<Item = usize> {
    view.all().filter(|_| !view.page.awaits_release).filter(|index| {
        let node = view.node(*index);
        let says_so = || node.kind == Kind::Text && node.text.len() < 60 && is_working(view.text(*index));
        (node.busy && node.sight >= Sight::Empty) || says_so()
    })
}

pub fn has_sign(view: &View, handle: Handle) -> bool {
    signs_of_work(view).any(|sign| view.node(sign).handle == handle)
}

fn unfitness(view: &View) -> Option<String> {
    if let Some(error) = &view.page.error {
        return Some(format!("an error page ({error})"));
    }
    let text = view.text_in(&view.all()).to_lowercase();
    let controls =
        view.all().filter(|it| view.node(*it).kind.is_control() && view.node(*it).sight == Sight::Visible).count();
    let is_readable = view.of_kind(view.all(), Kind::Text).any(|it| view.node(it).sight == Sight::Visible);
    if !is_readable && (controls == 0 || !text.is_empty()) {
        return Some("a blank page".to_owned());
    }
    if view
        .all()
        .any(|it| matches!(view.node(it).tag.as_str(), "vite-error-overlay") && view.node(it).sight == Sight::Visible)
    {
        return Some("the development server's error overlay".to_owned());
    }
    if text.lines().all(is_loading) && controls == 0 && !view.page.awaits_release {
        return Some("a page that is still loading".to_owned());
    }
    let is_error = |line: &str| {
        ERROR_PHRASES.iter().any(|phrase| line.contains(phrase)) || matches!(line, "not found" | "404" | "500")
    };
    let headline = view.of_kind(view.all(), Kind::Heading).next().map(|heading| view.text(heading).to_lowercase());
    let leads_with_error = headline.as_deref().or(text.lines().next()).is_some_and(is_error);
    (leads_with_error && text.len() < LONGEST_ERROR_PAGE)
        .then(|| format!("an error page: {}", view.excerpt(&view.all())))
}
