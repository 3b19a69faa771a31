//! Why there is no verdict.

use std::fmt::{self, Write};
use std::time::Duration;

use elenchos_base::Code;
use serde_json::{Value, json};

use crate::MOST_LITERALS;
use crate::syntax::{SyntaxError, form_of};

const WIDEST_LINE: usize = 160;

#[derive(Debug, Clone, PartialEq)]
pub enum Failure {
    /// All syntax errors of one file. There is at least one.
    Syntax {
        source: String,
        errors: Vec<SyntaxError>,
    },
    Invalid(Invalid),
    Exhausted(Exhausted),
}

/// A program that can be read, and means nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// The source and the line.
    pub place: Option<(String, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exhausted {
    Time(Duration),
    Conflicts(u64),
    Expansion,
    Cancelled,
}

/// How many syntax errors to show. Zero means all.
#[derive(Debug, Clone, Copy, Default)]
pub struct ErrorCaps {
    pub classes: usize,
    pub per_class: usize,
}

impl Invalid {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), place: None }
    }

    #[must_use]
    pub fn at(self, source: &str, line: u32) -> Self {
        Self { place: Some((source.to_owned(), line)), ..self }
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

impl From<Exhausted> for Failure {
    fn from(exhausted: Exhausted) -> Self {
        Self::Exhausted(exhausted)
    }
}

impl fmt::Display for Exhausted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no verdict: ")?;
        match self {
            Self::Time(limit) => write!(f, "the check passed its deadline of {} s", limit.as_secs_f64()),
            Self::Conflicts(most) => write!(f, "the search needs more than {most} conflicts"),
            Self::Expansion => write!(f, "the program expands to more than {MOST_LITERALS} literals and pairs"),
            Self::Cancelled => f.write_str("the check was interrupted"),
        }
    }
}

impl Failure {
    pub fn exit_code(&self) -> u8 {
        if matches!(self, Self::Exhausted(_)) { 3 } else { 2 }
    }

    /// Describes the failure as one problem. Of several syntax errors, the first stands for all.
    pub fn summary(&self) -> Invalid {
        match self {
            Self::Invalid(invalid) => invalid.clone(),
            Self::Exhausted(why) => {
                Invalid::new(Code::LogicLimit, why.to_string(), "split the program, or raise the limit")
            }
            Self::Syntax { source, errors } => {
                let first = errors.first().map(|error| format!("; the first: {}", error.message)).unwrap_or_default();
                let message = format!("{}{first}", count_of(errors.len()));
                Invalid::new(Code::LogicSyntax, message, "`elenchos logic` shows each, with its right form")
                    .at(source, errors.first().map_or(0, |error| error.line))
            }
        }
    }

    pub fn text(&self, caps: ErrorCaps) -> String {
        let Self::Syntax { source, errors } = self else {
            let Invalid { message, hint, place, .. } = self.summary();
            let place = place.map(|(source, line)| format!("\n  --> {source}:{line}")).unwrap_or_default();
            return format!("error: {message}{place}\nhint: {hint}");
        };
        let mut text = format!("RESULT: {} in {source}\n", count_of(errors.len()));
        let classes = by_class(errors);
        for (class, places) in capped(&classes, caps.classes) {
            let _ = writeln!(text, "\n{class} ({})", places.len());
            if let Some((form, example)) = form_of(class) {
                let _ = writeln!(text, "  form:    {}", form.replace('\n', "\n           "));
                let _ = writeln!(text, "  example: {}", example.replace('\n', "\n           "));
            }
            let shown = capped(places, caps.per_class);
            shown.iter().for_each(|error| text += &place_text(error));
            if shown.len() < places.len() {
                let _ = writeln!(text, "  … and {} more in this class", places.len() - shown.len());
            }
        }
        let hidden = &classes[capped(&classes, caps.classes).len()..];
        if !hidden.is_empty() {
            let errors = count_of(hidden.iter().map(|(_, places)| places.len()).sum());
            let _ = writeln!(text, "\n… and {} more class(es), with {errors}", hidden.len());
        }
        text + "\nEXIT_CODE: 2"
    }

    pub fn json(&self, caps: ErrorCaps) -> Value {
        let Invalid { code, message, hint, place } = self.summary();
        let (source, line) = place.unzip();
        let mut error = json!({ "code": code, "message": message, "hint": hint, "source": source, "line": line });
        if let Self::Syntax { errors, .. } = self {
            let classes = by_class(errors);
            let class = |(class, places): &(&str, Vec<&SyntaxError>)| {
                let (shown, (form, example)) = (capped(places, caps.per_class), form_of(class).unzip());
                let hidden = places.len() - shown.len();
                json!({ "class": class, "count": places.len(), "form": form, "example": example, "places": shown, "hidden": hidden })
            };
            let shown = capped(&classes, caps.classes);
            error["count"] = errors.len().into();
            error["classes"] = shown.iter().map(class).collect();
            error["hidden_classes"] = (classes.len() - shown.len()).into();
        }
        let status = if matches!(self, Self::Exhausted(_)) { "NO_VERDICT" } else { "ERROR" };
        json!({ "status": status, "exit_code": self.exit_code(), "error": error })
    }
}

fn count_of(errors: usize) -> String {
    elenchos_base::text::count(errors, "syntax error")
}

fn capped<T>(items: &[T], cap: usize) -> &[T] {
    if cap == 0 { items } else { &items[..cap.min(items.len())] }
}

/// Groups the errors by class, in order of first appearance.
fn by_class(errors: &[SyntaxError]) -> Vec<(&'static str, Vec<&SyntaxError>)> {
    let mut classes: Vec<(&str, Vec<_>)> = Vec::new();
    for error in errors {
        match classes.iter_mut().find(|(class, _)| *class == error.class) {
            Some((_, places)) => places.push(error),
            None => classes.push((error.class, vec![error])),
        }
    }
    classes
}

fn place_text(error: &SyntaxError) -> String {
    let skipped = (error.column - 1).saturating_sub(WIDEST_LINE / 2);
    let shown: String =
        error.text.chars().skip(skipped).take(WIDEST_LINE).map(|it| if it.is_control() { ' ' } else { it }).collect();
    let carets = " ".repeat(error.column - 1 - skipped) + &"^".repeat(error.width.clamp(1, WIDEST_LINE / 2));
    let corrected =
        error.corrected.as_ref().map(|line| format!("    write: {}\n", line.replace('\n', "\n           ")));
    let SyntaxError { line, column, message, .. } = error;
    format!(
        "  line {line}, column {column}: {message}\n    | {shown}\n    | {carets}\n{}",
        corrected.unwrap_or_default()
    )
}
