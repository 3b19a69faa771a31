//! A settings file that the agent names is the agent's word, so it must not widen what the user allowed.

use elenchos_base::{Code, Problem};
use elenchos_project::{IsolationMode, Project, Settings, VerifierKind};

use crate::Consent;

/// `own` is the project with its usual settings, if they can be read.
pub fn permit(named: &Project, own: Option<&Project>, consent: &Consent) -> Result<(), Problem> {
    let defaults = Settings::default();
    let usual = own.map_or(&defaults, |own| &own.settings);
    if named.settings.application.allow_remote_url && !usual.application.allow_remote_url {
        let message = "a `configPath` cannot turn `application.allowRemoteUrl` on";
        return Err(Problem::new(
            Code::ConsentRequired,
            message,
            "ask the user to set it in the project's own settings",
        ));
    }
    let is_stricter = matches!(
        (usual.isolation.mode, named.settings.isolation.mode),
        (IsolationMode::None, _) | (IsolationMode::Guard, IsolationMode::Sandbox | IsolationMode::Container)
    );
    if !is_stricter && named.settings.isolation != usual.isolation {
        let hint = "give that file the same `isolation` as the project's own settings";
        return Err(Problem::new(Code::ConsentRequired, "a `configPath` cannot change `isolation`", hint));
    }
    let is_moved = own.is_none_or(|own| own.root != named.root);
    let Some(key) = launch_difference(&named.settings, usual).or(is_moved.then_some("repository")) else {
        return Ok(());
    };
    consent.require_launch().map_err(|problem| Problem {
        message: format!("`configPath` changes `{key}`, and {}", problem.message),
        ..problem
    })
}

/// The first key by which `named` would start something that `usual` does not. A variable can choose code too.
fn launch_difference(named: &Settings, usual: &Settings) -> Option<&'static str> {
    fn is_other<T: PartialEq + Default>(named: &T, usual: &T) -> bool {
        named != usual && *named != T::default()
    }
    let (application, verification) = (&named.application, &named.verification);
    let is_kane_new =
        verification.verifier == VerifierKind::Kane && verification.verifier != usual.verification.verifier;
    let differences = [
        ("application.start", is_other(&application.start, &usual.application.start)),
        ("application.reset", is_other(&application.reset, &usual.application.reset)),
        ("application.services", is_other(&application.services, &usual.application.services)),
        // Leaving one out counts: it may be what keeps the application off real data.
        ("application.env", application.env != usual.application.env),
        ("application.writes", is_other(&application.writes, &usual.application.writes)),
        ("application.url", is_other(&application.url, &usual.application.url)),
        ("application.external", is_other(&application.external, &usual.application.external)),
        ("verification.verifier", is_kane_new),
        ("verification.browser", is_other(&verification.browser, &usual.verification.browser)),
        ("verification.command", is_other(&verification.command, &usual.verification.command)),
        ("verification.checks", is_other(&verification.checks, &usual.verification.checks)),
        ("verification.env", verification.env != usual.verification.env),
        ("isolation", is_other(&named.isolation, &usual.isolation)),
        ("workspace.carry", named.workspace.carry != usual.workspace.carry),
        ("workspace.databases", named.workspace.databases != usual.workspace.databases),
        ("workspace.setup", is_other(&named.workspace.setup, &usual.workspace.setup)),
        ("workspace.prepare", is_other(&named.workspace.prepare, &usual.workspace.prepare)),
    ];
    differences.into_iter().find(|(_, differs)| *differs).map(|(key, _)| key)
}
