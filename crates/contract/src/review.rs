//! What can be said of a test without running it.

use std::collections::BTreeSet;

use elenchos_base::{Code, Place, Problem, sha256_hex};

use crate::placeholders::{self, RANDOM};
use crate::sentence::{Action, Check, HttpCall, Sentence};
use crate::{Clause, Meaning, Step, TestFile, TestTarget, expand_variables};

impl Meaning {
    /// What to write in place of a clause with no reading.
    pub fn advice(nearest: &[String]) -> String {
        match nearest {
            [] => "say it in the sentences of the step language, or define it in a *_phrases.md file".to_owned(),
            _ => format!("the nearest sentences are `{}`", nearest.join("` and `")),
        }
    }

    /// The core sentences that the clause was taken for.
    pub fn reading(&self) -> Option<String> {
        match self {
            Self::Read(sentences) => Some(sentences.iter().map(Sentence::to_string).collect::<Vec<_>>().join("; ")),
            Self::Note | Self::Unread { .. } => None,
        }
    }
}

impl Clause {
    /// Empty for a note, and for a clause with no reading.
    pub fn sentences(&self) -> &[Sentence] {
        match &self.meaning {
            Meaning::Read(sentences) => sentences,
            Meaning::Note | Meaning::Unread { .. } => &[],
        }
    }

    /// Why the clause cannot be run, if it has no reading.
    pub fn problem(&self) -> Option<Problem> {
        let Meaning::Unread { why, nearest } = &self.meaning else { return None };
        let shown: String = self.text.chars().take(200).collect();
        let hint = format!("{}; or pin a reading with `elenchos resolve`", Meaning::advice(nearest));
        Some(Problem::new(Code::ClauseUnread, format!("cannot read `{shown}`: {why}"), hint).at(self.place.clone()))
    }
}

impl Step {
    /// Whether the step names a criterion, as a whole token and in either letter case.
    pub fn names(&self, criterion_id: &str) -> bool {
        let id = criterion_id.to_lowercase();
        let mut texts = self.imported_by.iter().chain([&self.heading, &self.body]);
        let is_its_own = self.criterion.as_deref() == Some(criterion_id);
        is_its_own || (!id.is_empty() && texts.any(|text| holds_token(&text.to_lowercase(), &id)))
    }
}

/// `AC-1` is in `(AC-1).`, and not in `AC-10`, `AC-1.2`, `AC-1-b` or `X-AC-1`.
fn holds_token(text: &str, token: &str) -> bool {
    fn continues(mut beside: impl Iterator<Item = char>) -> bool {
        match beside.next() {
            Some('-' | '.' | '_') => beside.next().is_some_and(char::is_alphanumeric),
            next => next.is_some_and(char::is_alphanumeric),
        }
    }
    text.match_indices(token)
        .any(|(at, _)| !continues(text[..at].chars().rev()) && !continues(text[at + token.len()..].chars()))
}

/// The names that sentences have defined so far.
#[derive(Default)]
struct Stored<'a>(BTreeSet<&'a str>);

impl<'a> Stored<'a> {
    fn learn(&mut self, sentence: &'a Sentence) {
        if *sentence == Sentence::Action(Action::StartAfresh) {
            self.0.clear();
        }
        self.0.extend(sentence.defines());
        self.0.extend(matches!(sentence, Sentence::Action(Action::Call(_))).then_some(HttpCall::LAST_RESPONSE));
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains(name.split(['.', '[']).next().unwrap_or(name))
    }

    /// Expands `text` with stand-ins, and says whether it draws on something that was observed.
    fn rehearse(&self, step: &Step, text: &str) -> Result<bool, Problem> {
        let mut observed = false;
        expand_variables(&step.variables, text, &mut |name| {
            let is_stored = self.has(name) && placeholders::terms(name).is_none();
            observed |= is_stored;
            (is_stored || RANDOM.contains(&name)).then(|| "1".to_owned())
        })?;
        Ok(observed)
    }
}

impl TestFile {
    /// Everything that makes the test INCONCLUSIVE before a browser starts.
    pub fn obstacles(&self) -> Vec<Problem> {
        if let TestTarget::Mobile(problem) = &self.settings.target {
            return vec![Problem::clone(problem)];
        }
        let whole_file = |code, message, hint| Problem::new(code, message, hint).at(Place::file(&self.path));
        let Some(first) = self.steps.first() else {
            return vec![whole_file(
                Code::NoSteps,
                "the test has no steps",
                "write a sentence, such as `Verify \"Saved\" is visible`",
            )];
        };
        let mut stored = Stored::default();
        let in_url = self.settings.url.as_ref().and_then(|url| stored.rehearse(first, url).err());
        let mut problems: Vec<Problem> =
            in_url.map(|problem| problem.at(Place::file(&self.path))).into_iter().collect();
        let mut reported = BTreeSet::new();
        for (step, clause) in self.steps.iter().flat_map(|step| step.clauses.iter().map(move |clause| (step, clause))) {
            problems.extend(clause.problem());
            for sentence in clause.sentences() {
                let undefined = sentence.texts().into_iter().filter_map(|text| stored.rehearse(step, &text).err());
                let new = undefined.filter(|problem| reported.insert(problem.message.clone()));
                problems.extend(new.map(|problem| problem.at(clause.place.clone())));
                stored.learn(sentence);
            }
        }
        // A clause with no reading may well be the check.
        if problems.is_empty() && self.checking_steps().is_empty() {
            let hint = "add a sentence such as `Verify \"Saved\" is visible` to a step that is not optional";
            problems.push(whole_file(Code::NothingChecked, "the test checks nothing, so it cannot pass", hint));
        }
        problems
    }

    /// The required steps that check something. Comparing the test's own variables says nothing of the product.
    pub fn checking_steps(&self) -> Vec<&Step> {
        let mut stored = Stored::default();
        let mut checking = Vec::new();
        for step in &self.steps {
            let mut checks = false;
            for sentence in step.clauses.iter().flat_map(Clause::sentences) {
                checks |= match sentence {
                    Sentence::Check(Check::Value { .. } | Check::Json { .. }) => {
                        sentence.texts().iter().any(|text| stored.rehearse(step, text) == Ok(true))
                    }
                    Sentence::Check(_) => true,
                    Sentence::Action(_) => false,
                };
                stored.learn(sentence);
            }
            if checks && !step.optional {
                checking.push(step);
            }
        }
        checking
    }

    /// The digest of the contents of the file and all that it imports, wherever they lie.
    pub fn digest(&self) -> String {
        sha256_hex(self.sources.iter().map(|source| format!("{}\n", source.sha256)).collect::<String>())
    }
}
