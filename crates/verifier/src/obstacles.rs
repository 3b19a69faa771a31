//! What keeps a test from running, as far as that is known from its sentences.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::{Action, Check, HttpCall, PageAction, PageCheck, Sentence};
use elenchos_contract::{TestFile, TestTarget, expand_variables, placeholders};
use elenchos_project::CommandLine;
use elenchos_ui::desktop::unservable;

use crate::browsers::Choice;
use crate::plan::all_sentences;
use crate::{Needs, TestOptions};

/// All that is wrong with a test wherever it is run, and the pictures and uploads that it lacks.
pub fn lint(test: &TestFile) -> Vec<Problem> {
    let mut problems = in_sentences(test);
    let sentences = test
        .steps
        .iter()
        .flat_map(|step| &step.clauses)
        .flat_map(|clause| clause.sentences().iter().map(move |it| (clause, it)));
    // A command may make a file.
    for (clause, sentence) in sentences.take_while(|(_, it)| !matches!(it, Sentence::Action(Action::Run(_)))) {
        let is_picture = matches!(sentence.check(), Some(Check::Page(PageCheck::LooksLike { .. })));
        let hint = if is_picture {
            "take it with `elenchos test --update-pictures`"
        } else {
            "check the path, which starts at the test's folder"
        };
        let is_missing = |name: &&str| {
            placeholders::names(name).next().is_none() && !clause.place.file.with_file_name(name).exists()
        };
        let missing = sentence.companions().into_iter().filter(is_missing);
        problems.extend(missing.map(|name| {
            Problem::new(Code::FileNotFound, format!("there is no file \"{name}\""), hint).at(clause.place.clone())
        }));
    }
    problems
}

fn in_sentences(test: &TestFile) -> Vec<Problem> {
    let (mut problems, mut has_run) = (test.obstacles(), false);
    // A clause with no reading may be the command.
    let is_all_read = problems.is_empty();
    for clause in test.steps.iter().flat_map(|step| &step.clauses) {
        for sentence in clause.sentences() {
            let problem = match (sentence, sentence.check()) {
                (Sentence::Action(Action::Run(run)), _) => {
                    has_run = true;
                    placeholders::expand(&run.command, |_| Some("value".into()))
                        .and_then(|line| CommandLine::parse(&line))
                        .err()
                }
                (_, Some(Check::Effect(check))) if check.is_about_a_command() && !has_run && is_all_read => {
                    Some(Problem::new(
                        Code::TestInvalid,
                        format!("`{sentence}` is about a command, and none has been run"),
                        "put a `Run` sentence before it",
                    ))
                }
                _ => require_servable(sentence).err().filter(|_| test.settings.target == TestTarget::Desktop),
            };
            problems.extend(problem.map(|problem| problem.at(clause.place.clone())));
        }
    }
    problems
}

pub(crate) fn builtin_obstacles(test: &TestFile, options: &TestOptions) -> Vec<Problem> {
    let mut problems = in_sentences(test);
    if test.settings.target == TestTarget::Desktop {
        return problems;
    }
    problems.extend(Choice::of(Some(test), options).err());
    let start = match options.start_address(test, options.application.url.as_ref()) {
        Ok(start) => start,
        Err(problem) => return [problems, vec![problem]].concat(),
    };
    let mut is_on_a_page = false;
    for (step, sentence) in all_sentences(test) {
        let address = match sentence {
            Sentence::Action(Action::Page(PageAction::GoTo(url)) | Action::Call(HttpCall { url, .. })) => url.as_str(),
            Sentence::Action(Action::Simulate(_)) => continue,
            // A test that does not begin by going somewhere begins at the start address.
            _ if !is_on_a_page && Needs::of_sentence(sentence).browser => "",
            _ => continue,
        };
        is_on_a_page |= Needs::of_sentence(sentence).browser;
        // An address with a value that is only known later is checked then.
        if let Ok(address) = expand_variables(&step.variables, address, &mut |_| None)
            && let Err(problem) = options.resolve(start.as_ref(), &address)
            && !problems.iter().any(|known| known.message == problem.message)
        {
            problems.push(problem.at(step.place.clone()));
        }
    }
    problems
}

/// Fails for a sentence that only a browser can serve.
pub(crate) fn require_servable(sentence: &Sentence) -> Result<(), Problem> {
    let Some(why) = unservable(sentence) else { return Ok(()) };
    let message = format!("`{sentence}` does not work on a desktop program: {why}");
    Err(Problem::new(Code::NeedsBrowser, message, "take the sentence out, or test a web page"))
}
