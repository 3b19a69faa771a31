//! Prints the core sentence for a meaning. What is printed reads back as the same meaning.

use std::fmt::{Display, Formatter, Result};
use std::time::Duration;

use super::{
    Action, Check, ClickKind, Comparison, DialogAnswer, Edge, Edit, Formula, Keys, Look, Name, Operation, Operator,
    PageAction, PageCheck, Position, Qualifier, Quantity, Role, Sentence, Shade, Side, State, StorageArea, TabChoice,
    Target, Term,
};
use crate::grammar::json_length;
use crate::placeholders;

/// Quotes a text, in whichever quotes it does not hold itself.
pub(super) fn quote(text: &str) -> String {
    let text = &text.replace('\n', "\\n");
    // Only backticks keep what looks like Markdown.
    if (text.contains("\\_") || text.contains("](")) && !text.contains('`') {
        format!("`{text}`")
    } else if !text.contains(['"', '“', '”']) && !text.ends_with('\\') {
        format!("\"{text}\"")
    } else if !text.contains(['\'', '’']) {
        format!("'{text}'")
    } else if !text.contains('`') {
        format!("`{text}`")
    } else {
        format!("\"{}\"", text.replace('"', "\\\""))
    }
}

/// Writes an address, without quotes where it would be read as one word.
pub(super) fn address(text: &str) -> String {
    let breaks = |c: char| c.is_whitespace() || "\"'`“”‘’„«»*".contains(c);
    let is_word = !text.contains(breaks) && !text.ends_with(['.', ',', ';', ':', '!', '?']) && !text.starts_with('[');
    if is_word { text.to_owned() } else { quote(text) }
}

/// The body of a request or a reply. JSON needs no quotes.
pub(super) fn body(text: &str) -> String {
    let is_json = json_length(text) == Some(text.len()) && !text.starts_with("{{");
    if is_json { text.replace('\n', " ") } else { quote(text) }
}

fn quotes(texts: &[String]) -> String {
    texts.iter().map(|text| quote(text)).collect::<Vec<_>>().join(" and ")
}

pub(super) fn seconds(time: Duration) -> String {
    match time.as_millis() {
        1000 => "1 second".to_owned(),
        milliseconds => format!("{} seconds", milliseconds as f64 / 1000.0),
    }
}

/// A target that may be left out, with the word before it.
fn after(joint: &str, target: Option<&Target>) -> String {
    target.map(|target| format!(" {joint} {target}")).unwrap_or_default()
}

fn within(scope: Option<&Target>) -> String {
    let phrase = match scope.map(|scope| (scope.to_string(), &scope.name)) {
        Some((phrase, Some(Name::Bare(_)))) if !phrase.starts_with("the ") => format!("the {phrase}"),
        Some((phrase, _)) => phrase,
        None => return String::new(),
    };
    // `in the page counter` would be read as `in the page`, and a word too many.
    let starts_as_page = ["the page ", "the ui "].iter().any(|start| phrase.to_lowercase().starts_with(start));
    format!(" {} {phrase}", if starts_as_page { "inside" } else { "in" })
}

impl Display for Sentence {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Action(action) => action.fmt(f),
            Self::Check(check) => write!(f, "Verify {check}"),
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Page(action) => action.fmt(f),
            Self::Wait(time) => write!(f, "Wait {}", seconds(*time)),
            Self::WaitUntil(check, None) => write!(f, "Wait until {check}"),
            Self::WaitUntil(check, Some(limit)) => write!(f, "Wait up to {} until {check}", seconds(*limit)),
            Self::Keep { value, name } => write!(f, "Store {value} as {name}"),
            Self::Store { quantity, name } => write!(f, "Store {quantity} as {name}"),
            Self::Call(call) => call.fmt(f),
            Self::Run(run) => run.fmt(f),
            Self::Simulate(simulation) => simulation.fmt(f),
            Self::Restart => f.write_str("Restart the application"),
            Self::StartAfresh => f.write_str("Start afresh"),
            Self::If { condition, then } => {
                write!(f, "If {condition}, {}", then.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and "))
            }
        }
    }
}

impl Display for PageAction {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::GoTo(url) if url.is_empty() => f.write_str("Go to the start page"),
            Self::GoTo(url) => write!(f, "Go to {}", address(url)),
            Self::Confirm => f.write_str("Confirm in the dialog"),
            Self::Reload => f.write_str("Reload the page"),
            Self::Back => f.write_str("Go back"),
            Self::Forward => f.write_str("Go forward"),
            Self::Click(ClickKind::Single, target) => write!(f, "Click {target}"),
            Self::Click(ClickKind::Double, target) => write!(f, "Double-click {target}"),
            Self::Click(ClickKind::Right, target) => write!(f, "Right-click {target}"),
            Self::Click(ClickKind::Holding(modifier), target) => write!(f, "{modifier:?}-click {target}"),
            Self::ClickOutside(target) => write!(f, "Click outside {target}"),
            Self::Close(target) => write!(f, "Close {target}"),
            Self::Hover(target) => write!(f, "Hover over {target}"),
            Self::Type { text, target: Some(target) } if target.role == Some(Role::Slider) => {
                write!(f, "Set {target} to {}", quote(text))
            }
            Self::Type { text, target } => write!(f, "Type {}{}", quote(text), after("into", target.as_ref())),
            Self::Edit { edit, text, target } => match (edit, quote(text), target.as_ref()) {
                (Edit::Append, text, target) => write!(f, "Append {text}{}", after("to", target)),
                (Edit::Paste, text, target) => write!(f, "Paste {text}{}", after("into", target)),
                (Edit::Replace, text, target) => write!(f, "Replace the text{} with {text}", after("in", target)),
            },
            Self::SelectText { text, scope } => write!(f, "Select the text {}{}", quote(text), within(scope.as_ref())),
            Self::Clear(target) => write!(f, "Clear {target}"),
            Self::Press { keys, target } if keys.key.chars().all(char::is_alphanumeric) => {
                write!(f, "Press {keys}{}", within(target.as_ref()))
            }
            Self::Press { keys, target } => {
                write!(f, "Press the {} key{}", quote(&keys.to_string()), within(target.as_ref()))
            }
            Self::Select { options, target } => write!(f, "Select {} from {target}", quotes(options)),
            Self::SetChecked { target, checked } => {
                write!(f, "{} {target}", if *checked { "Check" } else { "Uncheck" })
            }
            Self::SetExpanded { target, expanded } => {
                write!(f, "{} {target}", if *expanded { "Expand" } else { "Collapse" })
            }
            Self::Upload { paths, target } => write!(f, "Upload {}{}", quotes(paths), after("to", target.as_ref())),
            Self::Drag { from, to, side: None } => write!(f, "Drag {from} to {to}"),
            Self::Drag { from, to, side: Some(Side::Before) } => write!(f, "Drag {from} above {to}"),
            Self::Drag { from, to, side: Some(Side::After) } => write!(f, "Drag {from} below {to}"),
            Self::ScrollTo(target) => write!(f, "Scroll to {target}"),
            Self::ScrollToEdge(edge, part) => {
                let part = part.as_ref().map_or_else(|| "the page".to_owned(), ToString::to_string);
                write!(f, "Scroll to the {} of {part}", if *edge == Edge::Top { "top" } else { "bottom" })
            }
            Self::Add { noun, text } => write!(f, "Add a {noun} named {}", quote(text)),
            Self::Submit(None) => f.write_str("Submit the form"),
            Self::Submit(Some(form)) => write!(f, "Submit {form}"),
            Self::Remove(target) => write!(f, "Delete {target}"),
            Self::Toggle(target) => write!(f, "Toggle {target}"),
            Self::SignIn { user, password } => write!(f, "Log in as {} with password {}", quote(user), quote(password)),
            Self::Sort { by, order: None } => write!(f, "Sort by {}", quote(by)),
            Self::Sort { by, order: Some(order) } => write!(f, "Sort by {} in {order} order", quote(by)),
            Self::Dialog(DialogAnswer::Accept) => f.write_str("Accept the dialog"),
            Self::Dialog(DialogAnswer::Dismiss) => f.write_str("Dismiss the dialog"),
            Self::Dialog(DialogAnswer::Text(text)) => write!(f, "Answer the dialog with {}", quote(text)),
            Self::SwitchTab(TabChoice::New) => f.write_str("Switch to the new tab"),
            Self::SwitchTab(TabChoice::Previous) => f.write_str("Switch to the previous tab"),
        }
    }
}

impl Display for Keys {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.modifiers.iter().try_for_each(|modifier| write!(f, "{modifier:?}+"))?;
        f.write_str(&if self.key.len() == 1 { self.key.to_ascii_uppercase() } else { self.key.clone() })
    }
}

/// The claim alone, without "Verify".
impl Display for Check {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Page(check) => check.fmt(f),
            Self::Value { value, comparison } if placeholders::is_one(value) => write!(f, "{value} {comparison}"),
            Self::Value { value, comparison } => write!(f, "{} {comparison}", quote(value)),
            Self::Json { name, test } => write!(f, "{{{{{name}}}}} {test}"),
            Self::Effect(check) => check.fmt(f),
        }
    }
}

impl Display for PageCheck {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Text { text, scope, presence } => {
                write!(f, "{} is {presence}{}", quote(text), within(scope.as_ref()))
            }
            Self::Element { target, presence } => write!(f, "{target} is {presence}"),
            Self::State { target, state, holds } => write!(f, "{target} is {}", state.adjective(*holds)),
            Self::Compare { quantity, comparison } => compare(f, quantity, comparison),
            Self::Exists { quantity, exists } => write!(f, "{quantity} {}", existence(*exists)),
            Self::Order { first, second, scope } => {
                write!(f, "{} appears before {}{}", quote(first), quote(second), within(scope.as_ref()))
            }
            Self::Every { target, text } => write!(f, "every {} shows {}", target.noun(false), quote(text)),
            Self::Named(name) => write!(f, "this is the {} page", quote(name)),
            Self::Loaded => f.write_str("the page has loaded"),
            Self::Background(Shade::Dark) => f.write_str("the page background is dark"),
            Self::Background(Shade::Light) => f.write_str("the page background is light"),
            Self::NoConsoleErrors => f.write_str("there are no console errors"),
            Self::NoFailedRequests => f.write_str("no requests failed"),
            Self::Request { method, url, status } => write!(f, "{method} {} returned {status}", address(url)),
            Self::Downloaded { name } => write!(f, "{} was downloaded", quote(name)),
            Self::Calculated { quantity, operator, formula } => {
                write!(f, "{quantity} {}", Comparison { operator: *operator, value: formula.to_string(), bare: true })
            }
            Self::Sorted { column: Some(column), scope, order } => {
                write!(f, "the {} column{} is in {order} order", quote(column), within(scope.as_ref()))
            }
            Self::Sorted { scope, order, .. } => {
                write!(
                    f,
                    "{} is in {order} order",
                    scope.as_ref().map_or_else(|| "the list".to_owned(), Target::to_string)
                )
            }
            Self::Looks { target, look: look @ Look::Colour(_, Some(_)), holds } => {
                write!(f, "{target} {} {look}", if *holds { "has" } else { "does not have" })
            }
            Self::Looks { target, look, holds } => write!(f, "{target} is {}{look}", if *holds { "" } else { "not " }),
            Self::Position { target, direction, other } => write!(f, "{target} is {direction} {other}"),
            Self::Uncovered(target) => write!(f, "nothing covers {target}"),
            Self::NoBrokenImages => f.write_str("no images are broken"),
            Self::ScrollsSideways(true) => f.write_str("the page scrolls sideways"),
            Self::ScrollsSideways(false) => f.write_str("the page does not scroll sideways"),
            Self::LooksLike { target: None, picture } => write!(f, "the page looks like {}", quote(picture)),
            Self::LooksLike { target: Some(target), picture } => write!(f, "{target} looks like {}", quote(picture)),
            Self::Qualified(..) => qualified(f, self),
        }
    }
}

fn qualified(f: &mut Formatter<'_>, check: &PageCheck) -> Result {
    let word = |qualifier, word| if check.has(qualifier) { word } else { "" };
    let presence = |presence: &super::Presence| {
        let presence = if check.has(Qualifier::Never) { "never visible".to_owned() } else { presence.to_string() };
        presence + word(Qualifier::OnScreen, " on the screen")
    };
    match check.plain() {
        PageCheck::Text { text, scope, presence: it } => {
            let caption = word(Qualifier::Exact, "the exact text ");
            match scope {
                Some(_) if check.has(Qualifier::OnScreen) => {
                    write!(f, "{caption}{}{} is {}", quote(text), within(scope.as_ref()), presence(it))
                }
                _ => write!(f, "{caption}{} is {}{}", quote(text), presence(it), within(scope.as_ref())),
            }
        }
        PageCheck::Element { target, presence: it } => write!(f, "{target} is {}", presence(it)),
        PageCheck::State { target, state, holds } => write!(f, "{target} is never {}", state.adjective(!holds)),
        PageCheck::Compare { quantity, comparison } => write!(f, "{quantity} is never {}", comparison.written_value()),
        PageCheck::Order { first, second, scope } => {
            write!(f, "{} is above {}{}", quote(first), quote(second), within(scope.as_ref()))
        }
        plain => plain.fmt(f),
    }
}

pub(super) fn existence(exists: bool) -> &'static str {
    if exists { "exists" } else { "does not exist" }
}

fn compare(f: &mut Formatter<'_>, quantity: &Quantity, comparison: &Comparison) -> Result {
    let is_equality = comparison.operator == Operator::Equals;
    match quantity {
        Quantity::Count(items) => {
            let (amount, plural) = (comparison.amount(), comparison.value != "1");
            let unscoped = Target { scope: None, ..items.clone() }.noun(plural);
            match &items.scope {
                Some(container) => write!(f, "{container} has {amount} {unscoped}"),
                None => write!(f, "there {} {amount} {unscoped}", if plural { "are" } else { "is" }),
            }
        }
        Quantity::Value(target) if is_equality && comparison.value.is_empty() && target.role == Some(Role::Field) => {
            write!(f, "{target} is empty")
        }
        Quantity::Value(target) if is_equality => write!(f, "{target} has value {}", comparison.amount()),
        Quantity::Text(target) if is_equality && target.role.is_some_and(|role| !role.holds_a_value()) => {
            write!(f, "{target} reads exactly {}", comparison.amount())
        }
        _ => write!(f, "{quantity} {comparison}"),
    }
}

impl State {
    /// The word for the state, or for its opposite.
    pub fn adjective(self, holds: bool) -> &'static str {
        let (yes, no) = match self {
            Self::Enabled => ("enabled", "disabled"),
            Self::Checked => ("checked", "unchecked"),
            Self::Selected => ("selected", "not selected"),
            Self::Focused => ("focused", "not focused"),
            Self::Expanded => ("expanded", "collapsed"),
            Self::Pressed => ("pressed", "not pressed"),
            Self::PartlyChecked => ("partly checked", "not partly checked"),
            Self::Invalid => ("invalid", "valid"),
            Self::Required => ("required", "optional"),
            Self::ReadOnly => ("read-only", "editable"),
        };
        if holds { yes } else { no }
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Text(target) => write!(f, "the text of {target}"),
            Self::Value(target) => write!(f, "the value of {target}"),
            Self::NextTo { label, scope } => write!(f, "the value next to {}{}", quote(label), within(scope.as_ref())),
            Self::Attribute { name, target } => write!(f, "the {} attribute of {target}", quote(name)),
            Self::Count(target) => write!(f, "the number of {}", target.noun(true)),
            Self::Things { noun, scope } => write!(f, "the number of {noun}{}", within(scope.as_ref())),
            Self::Sum { column, scope } => {
                write!(f, "the sum of the {} column{}", quote(column), within(scope.as_ref()))
            }
            Self::Url => f.write_str("the URL"),
            Self::Title => f.write_str("the title"),
            Self::Download => f.write_str("the downloaded file"),
            Self::Clipboard => f.write_str("the clipboard"),
            Self::Cookie(name) => write!(f, "the cookie {}", quote(name)),
            Self::Storage(StorageArea::Local, key) => write!(f, "localStorage {}", quote(key)),
            Self::Storage(StorageArea::Session, key) => write!(f, "sessionStorage {}", quote(key)),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (at, (operation, term)) in self.0.iter().enumerate() {
            f.write_str(match operation {
                _ if at == 0 => "",
                Operation::Plus => " plus ",
                Operation::Minus => " minus ",
                Operation::Times => " times ",
                Operation::DividedBy => " divided by ",
            })?;
            match term {
                Term::Number(number) => f.write_str(number)?,
                Term::Read(quantity) => quantity.fmt(f)?,
            }
        }
        Ok(())
    }
}

impl Comparison {
    /// As a number of things: `1 row`, `at least 2 rows`.
    pub(super) fn of(&self, thing: &str) -> String {
        format!("{} {thing}{}", self.amount(), if self.value == "1" { "" } else { "s" })
    }

    fn written_value(&self) -> String {
        if self.bare { self.value.clone() } else { quote(&self.value) }
    }

    /// Writes the comparison without a verb, as it stands after "has" or "returns": `3`, `at least 1`.
    pub(super) fn amount(&self) -> String {
        match self.operator {
            Operator::Equals => self.written_value(),
            Operator::Differs => format!("other than {}", self.written_value()),
            _ => self.to_string().trim_start_matches("is ").to_owned(),
        }
    }
}

/// With its verb: `is "Shop"`, `contains "/done"`, `is at least 3`.
impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let verb = match self.operator {
            Operator::Equals => "is",
            Operator::Differs => "is not",
            Operator::Contains => "contains",
            Operator::Lacks => "does not contain",
            Operator::StartsWith => "starts with",
            Operator::EndsWith => "ends with",
            Operator::Matches => "matches",
            Operator::Mismatches => "does not match",
            Operator::Greater => "is greater than",
            Operator::Less => "is less than",
            Operator::AtLeast => "is at least",
            Operator::AtMost => "is at most",
        };
        write!(f, "{verb} {}", self.written_value())
    }
}

impl Target {
    /// Writes the target without article and position, and always with a word for the kind of element.
    fn noun(&self, plural: bool) -> String {
        let kind = self.role.map_or_else(|| "element".to_owned(), |role| role.to_string());
        let kind = match plural {
            true if kind.ends_with('x') => kind + "es",
            true => kind + "s",
            false => kind,
        };
        self.phrase(&kind)
    }

    /// Whether the target is written with an article: `the cart`, but `Save`.
    fn needs_article(&self) -> bool {
        matches!(&self.name, Some(Name::Bare(name)) if !name.starts_with(char::is_uppercase))
    }

    fn phrase(&self, kind: &str) -> String {
        let head = match &self.name {
            Some(Name::Quoted(name)) => format!("{} {kind}", quote(name)),
            Some(Name::Bare(name)) => format!("{name} {kind}"),
            Some(Name::TestId(id)) => format!("{kind} with test id {}", quote(id)),
            Some(Name::Selector(selector)) => format!("{kind} matching {}", quote(selector)),
            None => kind.to_owned(),
        };
        let containing = self.containing.as_ref().map(|text| format!(" containing {}", quote(text)));
        format!("{}{}{}", head.trim_end(), containing.unwrap_or_default(), within(self.scope.as_deref()))
    }
}

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let only_named = self.role.is_none() && matches!(self.name, Some(Name::Quoted(_) | Name::Bare(_)));
        let phrase = if only_named { self.phrase("") } else { self.noun(false) };
        match self.position {
            Some(position) => write!(f, "the {position} {phrase}"),
            None if only_named && !self.needs_article() => f.write_str(&phrase),
            None => write!(f, "the {phrase}"),
        }
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            Self::Last => f.write_str("last"),
            Self::Nth(1) => f.write_str("first"),
            Self::Nth(number) => match (number % 10, number % 100) {
                (_, 11..=13) | (0 | 4.., _) => write!(f, "{number}th"),
                (1, _) => write!(f, "{number}st"),
                (2, _) => write!(f, "{number}nd"),
                (3, _) => write!(f, "{number}rd"),
            },
        }
    }
}
