//! Walks the texts and targets of a sentence.

use super::{
    Action, Check, DialogAnswer, EffectCheck, FileTest, HttpCall, Name, PageAction, PageCheck, Quantity, Sentence,
    Target,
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
        texts
    }

    /// The variable that running this sentence defines.
    pub fn defines(&self) -> Option<&str> {
        match self {
            Self::Action(Action::Store { name, .. } | Action::Call(HttpCall { save_as: Some(name), .. })) => Some(name),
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
            Self::Action(Action::Call(HttpCall { url, body, .. })) => {
                std::iter::once(url).chain(body).map(Part::Text).collect()
            }
            Self::Action(Action::Run { command }) => vec![Part::Text(command)],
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
        Drag { from, to, .. } => vec![Part::Target(from), Part::Target(to)],
        Reload
        | Back
        | Forward
        | ScrollToEdge(_, None)
        | Submit(None)
        | Press { target: None, .. }
        | Dialog(_)
        | SwitchTab(_) => Vec::new(),
    }
}

fn check_parts(check: &mut Check) -> Vec<Part<'_>> {
    match check {
        Check::Page(check) => page_check_parts(check),
        Check::Value { value, comparison } => vec![Part::Text(value), Part::Text(&mut comparison.value)],
        Check::Effect(check) => effect_texts(check).into_iter().map(Part::Text).collect(),
    }
}

fn page_check_parts(check: &mut PageCheck) -> Vec<Part<'_>> {
    use PageCheck::*;
    match check {
        Text { text, scope, .. } => vec![Part::Text(text), Part::Scope(scope)],
        Element { target, .. } | State { target, .. } => vec![Part::Target(target)],
        Compare { quantity, comparison } => {
            quantity_parts(quantity).into_iter().chain([Part::Text(&mut comparison.value)]).collect()
        }
        Exists { quantity, .. } => quantity_parts(quantity),
        Order { first, second, scope } => vec![Part::Text(first), Part::Text(second), Part::Scope(scope)],
        Request { url: text, .. } | Downloaded { name: text } => vec![Part::Text(text)],
        Every { target, text } => vec![Part::Target(target), Part::Text(text)],
        Qualified(_, check) => page_check_parts(check),
        Loaded | Background(_) | NoConsoleErrors | NoFailedRequests => Vec::new(),
    }
}

fn effect_texts(check: &mut EffectCheck) -> Vec<&mut String> {
    use EffectCheck::*;
    match check {
        File { path, test: FileTest::Content(comparison) } => vec![path, &mut comparison.value],
        File { path, .. } => vec![path],
        QueryValue { sql, database, comparison } | QueryRows { sql, database, comparison } => {
            vec![sql, database, &mut comparison.value]
        }
        Log(comparison) | ExitCode(comparison) | Output(comparison) => vec![&mut comparison.value],
    }
}

fn quantity_parts(quantity: &mut Quantity) -> Vec<Part<'_>> {
    use Quantity::*;
    match quantity {
        Text(target) | Value(target) | Count(target) => vec![Part::Target(target)],
        NextTo { label, scope } => vec![Part::Text(label), Part::Scope(scope)],
        Attribute { name, target } => vec![Part::Text(name), Part::Target(target)],
        Cookie(name) | Storage(_, name) => vec![Part::Text(name)],
        Url | Title | Clipboard => Vec::new(),
    }
}
