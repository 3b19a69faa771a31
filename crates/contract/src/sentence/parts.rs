//! Walks the texts and targets of a sentence.

use super::{
    Action, Check, DialogAnswer, EffectCheck, FileTest, HttpCall, JsonTest, Name, OutputTest, PageAction, PageCheck,
    Quantity, Query, Run, Sentence, Simulation, Target, Term, Treatment,
};

enum Part<'a> {
    Text(&'a mut String),
    Target(&'a mut Target),
    /// Where a text is looked for; the whole page if empty.
    Scope(&'a mut Option<Target>),
}

impl Sentence {
    /// Visits every text that may hold placeholders.
    pub fn fill(&mut self, visit: &mut dyn FnMut(&mut String)) {
        for part in self.parts() {
            match part {
                Part::Text(text) => visit(text),
                Part::Target(target) | Part::Scope(Some(target)) => target.fill(visit),
                Part::Scope(None) => {}
            }
        }
    }

    /// Every text that may hold placeholders.
    pub fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        self.clone().fill(&mut |text| texts.push(std::mem::take(text)));
        if let Some(Check::Json { name, .. }) = self.check() {
            texts.push(format!("{{{{{name}}}}}"));
        }
        texts
    }

    /// The check that it makes or waits for.
    pub fn check(&self) -> Option<&Check> {
        if let Self::Check(check) | Self::Action(Action::WaitUntil(check, _)) = self { Some(check) } else { None }
    }

    /// The files beside the test that it reads: uploads, pictures and expected output.
    pub fn companions(&self) -> Vec<&str> {
        let actions = match self {
            Self::Action(Action::Page(action)) => std::slice::from_ref(action),
            Self::Action(Action::If { then, .. }) => then,
            _ => &[],
        };
        let uploads =
            actions.iter().flat_map(|it| if let PageAction::Upload { paths, .. } = it { &paths[..] } else { &[] });
        let expected = match self.check() {
            Some(
                Check::Page(PageCheck::LooksLike { picture: path, .. })
                | Check::Effect(EffectCheck::Output(_, OutputTest::SameAs(path))),
            ) => Some(path),
            _ => None,
        };
        uploads.chain(expected).map(String::as_str).collect()
    }

    /// The variable that running this sentence defines.
    pub fn defines(&self) -> Option<&str> {
        match self {
            Self::Action(
                Action::Store { name, .. }
                | Action::Keep { name, .. }
                | Action::Call(HttpCall { save_as: Some(name), .. }),
            ) => Some(name),
            _ => None,
        }
    }

    /// What the sentence looks for, and where it looks for a text.
    pub fn targets(&self) -> Vec<Target> {
        let target = |part| match part {
            Part::Target(target) | Part::Scope(Some(target)) => Some(target.clone()),
            Part::Text(_) | Part::Scope(None) => None,
        };
        self.clone().parts().into_iter().filter_map(target).collect()
    }

    /// Confines everything that the sentence looks for to `scope`, and says whether there was anything.
    pub(crate) fn narrow_to(&mut self, scope: &Target) -> bool {
        let mut narrowed = false;
        for part in self.parts() {
            match part {
                Part::Text(_) => continue,
                Part::Target(target) | Part::Scope(Some(target)) => target.narrow_to(scope),
                Part::Scope(unscoped) => *unscoped = Some(scope.clone()),
            }
            narrowed = true;
        }
        narrowed
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        match self {
            Self::Check(check) | Self::Action(Action::WaitUntil(check, _)) => check_parts(check),
            Self::Action(Action::Page(action)) => page_action_parts(action),
            Self::Action(Action::Store { quantity, .. }) => quantity_parts(quantity),
            Self::Action(Action::Keep { value, .. }) => vec![Part::Text(value)],
            Self::Action(Action::Call(HttpCall { url, headers, body, .. })) => {
                let values = headers.iter_mut().map(|(_, value)| value);
                std::iter::once(url).chain(values).chain(body).map(Part::Text).collect()
            }
            Self::Action(Action::Run(Run { command, input, variables })) => {
                let values = variables.iter_mut().map(|(_, value)| value);
                std::iter::once(command).chain(values).chain(input).map(Part::Text).collect()
            }
            Self::Action(Action::Simulate(simulation)) => {
                simulation_texts(simulation).into_iter().map(Part::Text).collect()
            }
            Self::Action(Action::If { condition, then }) => {
                page_check_parts(condition).into_iter().chain(then.iter_mut().flat_map(page_action_parts)).collect()
            }
            Self::Action(Action::Wait(_) | Action::Restart | Action::StartAfresh) => Vec::new(),
        }
    }
}

impl PageAction {
    /// The same action on something else.
    #[must_use]
    pub fn aimed_at(mut self, other: Target) -> Self {
        let own = |part| if let Part::Target(target) = part { Some(target) } else { None };
        if let Some(target) = page_action_parts(&mut self).into_iter().find_map(own) {
            *target = other;
        }
        self
    }
}

impl Target {
    fn fill(&mut self, visit: &mut dyn FnMut(&mut String)) {
        if let Some(Name::Quoted(name) | Name::Bare(name) | Name::TestId(name) | Name::Selector(name)) = &mut self.name
        {
            visit(name);
        }
        if let Some(text) = &mut self.containing {
            visit(text);
        }
        if let Some(scope) = &mut self.scope {
            scope.fill(visit);
        }
    }

    /// Adds `outer` round the scopes that the target has.
    pub(crate) fn narrow_to(&mut self, outer: &Self) {
        match &mut self.scope {
            Some(scope) => scope.narrow_to(outer),
            None => self.scope = Some(Box::new(outer.clone())),
        }
    }
}

fn page_action_parts(action: &mut PageAction) -> Vec<Part<'_>> {
    use PageAction::*;
    match action {
        GoTo(text) | Add { text, .. } | Dialog(DialogAnswer::Text(text)) => vec![Part::Text(text)],
        Click(_, target)
        | ClickOutside(target)
        | Close(target)
        | SetExpanded { target, .. }
        | ScrollToEdge(_, Some(target))
        | Hover(target)
        | Clear(target)
        | ScrollTo(target)
        | Submit(Some(target))
        | Remove(target)
        | Toggle(target)
        | SetChecked { target, .. }
        | Press { target: Some(target), .. } => vec![Part::Target(target)],
        Type { text, target } | Edit { text, target, .. } => {
            std::iter::once(Part::Text(text)).chain(target.as_mut().map(Part::Target)).collect()
        }
        SelectText { text, scope } => vec![Part::Text(text), Part::Scope(scope)],
        Select { options, target } => options.iter_mut().map(Part::Text).chain([Part::Target(target)]).collect(),
        Upload { paths, target } => paths.iter_mut().map(Part::Text).chain(target.as_mut().map(Part::Target)).collect(),
        SignIn { user, password } => vec![Part::Text(user), Part::Text(password)],
        Sort { by, .. } => vec![Part::Text(by)],
        Drag { from, to, .. } => vec![Part::Target(from), Part::Target(to)],
        Reload
        | Back
        | Forward
        | ScrollToEdge(_, None)
        | Submit(None)
        | Press { target: None, .. }
        | Confirm
        | Dialog(_)
        | SwitchTab(_) => Vec::new(),
    }
}

fn simulation_texts(simulation: &mut Simulation) -> Vec<&mut String> {
    use Simulation::*;
    match simulation {
        Answer(requests, Treatment::Reply { body: Some(body), .. }) => vec![&mut requests.url, body],
        Answer(requests, _) | Release(requests) => vec![&mut requests.url],
        SetClock(time) => vec![time],
        Offline(_) | AdvanceClock(_) | Resize(_) | ColorScheme(_) => Vec::new(),
    }
}

fn check_parts(check: &mut Check) -> Vec<Part<'_>> {
    match check {
        Check::Page(check) => page_check_parts(check),
        Check::Value { value, comparison } => vec![Part::Text(value), Part::Text(&mut comparison.value)],
        Check::Json { test: JsonTest::Length(comparison), .. } => vec![Part::Text(&mut comparison.value)],
        Check::Json { .. } => Vec::new(),
        Check::Effect(check) => effect_texts(check).into_iter().map(Part::Text).collect(),
    }
}

fn page_check_parts(check: &mut PageCheck) -> Vec<Part<'_>> {
    use PageCheck::*;
    match check {
        Text { text, scope, .. } => vec![Part::Text(text), Part::Scope(scope)],
        Element { target, .. } | State { target, .. } | Looks { target, .. } | Uncovered(target) => {
            vec![Part::Target(target)]
        }
        Compare { quantity, comparison } => {
            quantity_parts(quantity).into_iter().chain([Part::Text(&mut comparison.value)]).collect()
        }
        Exists { quantity, .. } => quantity_parts(quantity),
        Order { first, second, scope } => vec![Part::Text(first), Part::Text(second), Part::Scope(scope)],
        Request { url: text, .. } | Downloaded { name: text } | Named(text) => vec![Part::Text(text)],
        Every { target, text } => vec![Part::Target(target), Part::Text(text)],
        Qualified(_, check) => page_check_parts(check),
        Calculated { quantity, formula, .. } => {
            let terms = formula.0.iter_mut().flat_map(|(_, term)| match term {
                Term::Number(number) => vec![Part::Text(number)],
                Term::Read(quantity) => quantity_parts(quantity),
            });
            quantity_parts(quantity).into_iter().chain(terms).collect()
        }
        Sorted { column, scope, .. } => {
            column.as_mut().map(Part::Text).into_iter().chain([Part::Scope(scope)]).collect()
        }
        Position { target, other, .. } => vec![Part::Target(target), Part::Target(other)],
        LooksLike { target, picture } => {
            target.as_mut().map(Part::Target).into_iter().chain([Part::Text(picture)]).collect()
        }
        Loaded | Background(_) | NoConsoleErrors | NoFailedRequests | NoBrokenImages | ScrollsSideways(_) => Vec::new(),
    }
}

fn effect_texts(check: &mut EffectCheck) -> Vec<&mut String> {
    use EffectCheck::*;
    match check {
        File { path, test: FileTest::Content(comparison) } => vec![path, &mut comparison.value],
        File { path, .. } => vec![path],
        QueryValue(Query { sql, database, .. }, comparison) | QueryRows(Query { sql, database, .. }, comparison) => {
            [sql, &mut comparison.value].into_iter().chain(database).collect()
        }
        Output(_, OutputTest::SameAs(path)) => vec![path],
        Log(comparison)
        | ExitCode(comparison)
        | Output(_, OutputTest::Text(comparison) | OutputTest::Lines(comparison)) => {
            vec![&mut comparison.value]
        }
    }
}

fn quantity_parts(quantity: &mut Quantity) -> Vec<Part<'_>> {
    use Quantity::*;
    match quantity {
        Text(target) | Value(target) | Count(target) => vec![Part::Target(target)],
        NextTo { label, scope } | Sum { column: label, scope } => vec![Part::Text(label), Part::Scope(scope)],
        Things { scope, .. } => vec![Part::Scope(scope)],
        Attribute { name, target } => vec![Part::Text(name), Part::Target(target)],
        Cookie(name) | Storage(_, name) => vec![Part::Text(name)],
        Url | Title | Clipboard | Download => Vec::new(),
    }
}
