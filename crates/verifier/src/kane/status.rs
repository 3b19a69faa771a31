//! Whether Kane is installed and signed in, as `doctor` reports it.

use elenchos_base::{Code, Problem};
use elenchos_host::Launcher;
use elenchos_kane::Readiness;
use elenchos_project::Project;
use serde_json::{Value, json};

use super::find_kane;

pub struct KaneStatus {
    /// The program, the profile and the credits. `None` if Kane is not installed.
    pub summary: Option<String>,
    pub problem: Option<Problem>,
    pub details: Value,
}

impl KaneStatus {
    pub async fn examine(launcher: &Launcher, project: &Project) -> Self {
        let kane = find_kane(launcher, project, &project.root);
        let readiness = match &kane {
            Ok(kane) => kane.readiness().await,
            Err(_) => Readiness::default(),
        };
        let unknown = || {
            let hint = "run `kane-cli whoami`, and `kane-cli login` if it asks for that";
            (!readiness.is_ready()).then(|| Problem::new(Code::KaneNotReady, "Kane did not say who is signed in", hint))
        };
        let problem = kane.as_ref().err().cloned().or_else(|| readiness.obstacle()).or_else(unknown);
        let details = json!({
            "ready": problem.is_none(),
            "installed": kane.is_ok(),
            "source": kane.as_ref().ok().map(|kane| kane.source),
            "identity": readiness.identity,
            "balance": readiness.balance,
            "action": problem.as_ref().map(|problem| &problem.hint),
        });
        let summary = kane.ok().map(|kane| {
            let profile = readiness.identity.profile.map(|profile| format!(", profile {profile}"));
            let credits = readiness.balance.available.map(|credits| format!(", {credits} credits"));
            format!("{}{}{}", kane.program.display(), profile.unwrap_or_default(), credits.unwrap_or_default())
        });
        Self { summary, problem, details }
    }
}
