//! What a session has to know before its first sentence, and what each sentence takes from its surroundings.

use std::path::Path;
use std::time::Duration;

use elenchos_base::Problem;
use elenchos_contract::sentence::{Action, Check, Sentence};
use elenchos_contract::{Step, TestFile, TestTarget, Variables, Viewport};
use elenchos_project::AppUrl;
use elenchos_ui::Interests;
use elenchos_ui::web::Emulation;

use crate::browsers::{Choice, emulation_of, viewport_of};
use crate::health::Tolerance;
use crate::plan::all_sentences;
use crate::{Application, TestEnvironment};

/// A page that answers nothing for this long, or for the test's longest `wait` if that is more, has hung.
pub(crate) const HANG_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct SessionPlan {
    pub target: TestTarget,
    pub start: Option<AppUrl>,
    pub browser: Choice,
    pub(super) viewport: Viewport,
    pub emulation: Emulation,
    /// Set if all of its sentences are known.
    pub interests: Option<Interests>,
    pub(super) hang_limit: Duration,
    /// Whether the sentences come from a file, whose writer could not know which port the application would get.
    pub(super) is_from_file: bool,
    /// The checks of files, databases and the log that are known to be coming.
    pub(super) effect_checks: Vec<(Variables, Sentence)>,
    pub(super) tolerance: Tolerance,
}

impl SessionPlan {
    /// With no `test`, the plan is for a web page and has every default.
    pub fn of(test: Option<&TestFile>, env: &TestEnvironment) -> Result<Self, Problem> {
        let options = &env.verifier.options;
        let application = env.application().and_then(Application::url).or(options.application.url.as_ref());
        let start = match test {
            Some(test) => options.start_address(test, application)?,
            None => options.url.as_ref().or(application).cloned(),
        };
        let target = test.map(|test| test.settings.target.clone()).unwrap_or_default();
        let effect_checks = test.into_iter().flat_map(all_sentences).filter(|(_, sentence)| {
            matches!(
                sentence,
                Sentence::Check(Check::Effect(_)) | Sentence::Action(Action::WaitUntil(Check::Effect(_), _))
            )
        });
        let urls = env.application().into_iter().flat_map(Application::urls).chain(&start);
        Ok(Self {
            emulation: emulation_of(test, options, urls.map(|url| url.url().origin()).collect())?,
            start,
            interests: None,
            browser: Choice::of(test.filter(|_| target != TestTarget::Desktop), options)?,
            target,
            viewport: viewport_of(test),
            hang_limit: test.iter().flat_map(|test| &test.steps).map(|step| step.wait).fold(HANG_LIMIT, Duration::max),
            is_from_file: test.is_some(),
            tolerance: Tolerance::of(test, &options.verification.allowed_errors),
            effect_checks: effect_checks.map(|(step, sentence)| (step.variables.clone(), sentence.clone())).collect(),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SentenceContext<'a> {
    pub variables: &'a Variables,
    /// Where the path of a file to upload starts.
    pub folder: &'a Path,
    /// How long a check is retried.
    pub wait: Duration,
}

impl<'a> From<&'a Step> for SentenceContext<'a> {
    fn from(step: &'a Step) -> Self {
        Self { variables: &step.variables, folder: step.place.file.parent().unwrap_or(Path::new("")), wait: step.wait }
    }
}
