//! What a test needs in order to run, known from its sentences alone.

use elenchos_contract::sentence::{Action, Check, EffectCheck, Sentence};
use elenchos_contract::{TestFile, TestTarget};

use crate::plan::all_sentences;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Needs {
    pub browser: bool,
    /// A display, on which the application shows its own windows.
    pub desktop: bool,
    /// A running application, for its pages, its replies or its log.
    pub application: bool,
    /// An address at which the application answers.
    pub address: bool,
    /// It restarts the application, runs a command, or reads files or the log, so another test would disturb it.
    pub solitude: bool,
}

impl Needs {
    pub fn of(test: &TestFile) -> Self {
        let window = Self { desktop: true, application: true, solitude: true, ..Self::default() };
        let needs = all_sentences(test).map(|(_, sentence)| Self::of_sentence(sentence));
        if test.settings.target == TestTarget::Desktop {
            return needs.filter(|needs| !needs.browser).fold(window, Self::and);
        }
        needs.fold(Self::default(), Self::and)
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            browser: self.browser || other.browser,
            desktop: self.desktop || other.desktop,
            application: self.application || other.application,
            address: self.address || other.address,
            solitude: self.solitude || other.solitude,
        }
    }

    pub(crate) fn of_sentence(sentence: &Sentence) -> Self {
        let nothing = Self::default();
        match sentence {
            Sentence::Check(check) | Sentence::Action(Action::WaitUntil(check, _)) => Self::of_check(check),
            Sentence::Action(Action::Page(_) | Action::Store { .. } | Action::If { .. } | Action::Simulate(_)) => {
                Self { browser: true, application: true, address: true, ..nothing }
            }
            Sentence::Action(Action::Call(_)) => Self { application: true, address: true, ..nothing },
            Sentence::Action(Action::Restart) => Self { application: true, solitude: true, ..nothing },
            Sentence::Action(Action::Run(_)) => Self { solitude: true, ..nothing },
            Sentence::Action(Action::Wait(_) | Action::Keep { .. } | Action::StartAfresh) => nothing,
        }
    }

    fn of_check(check: &Check) -> Self {
        let nothing = Self::default();
        match check {
            Check::Page(_) => Self { browser: true, application: true, address: true, ..nothing },
            Check::Effect(effect) => {
                Self { solitude: true, application: matches!(effect, EffectCheck::Log(_)), ..nothing }
            }
            Check::Value { .. } | Check::Json { .. } => nothing,
        }
    }
}
