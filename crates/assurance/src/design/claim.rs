//! What kind of thing a check claims.

use elenchos_contract::sentence::{
    Check, Comparison, EffectCheck, FileTest, Operator, PageCheck, Presence, Quantity, Sentence,
};

use crate::graph::Expectation;

#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub kind: &'static str,
    pub expectation: Expectation,
    /// What it is about, as far as two claims can be told to be about one thing.
    subject: String,
}

impl Claim {
    pub fn of(sentence: &Sentence) -> Option<Self> {
        let Sentence::Check(check) = sentence else { return None };
        let whole = sentence.to_string();
        Some(match check {
            Check::Page(PageCheck::Text { text, scope, presence }) => {
                Self { subject: format!("{text} {scope:?}"), ..Self::presence(text, is_present(*presence)) }
            }
            Check::Page(PageCheck::Element { target, presence }) => {
                Self::presence(&target.to_string(), is_present(*presence))
            }
            Check::Effect(EffectCheck::File { path, test: FileTest::Exists(exists) }) => Self::presence(path, *exists),
            Check::Page(PageCheck::Compare { quantity, comparison }) => {
                Self::compared(matches!(quantity, Quantity::Count(_)), comparison, format!("{quantity:?}"))
            }
            Check::Effect(EffectCheck::QueryRows(_, comparison)) => Self::compared(true, comparison, whole),
            Check::Value { comparison, .. } | Check::Effect(EffectCheck::QueryValue(_, comparison)) => {
                Self::compared(false, comparison, whole)
            }
            Check::Page(PageCheck::Every { text, .. }) => Self::new("presence", "forall", text, whole),
            Check::Page(PageCheck::State { target, state, holds }) => {
                Self::new("state-transition", "equals", state.adjective(*holds), format!("{target} {state:?}"))
            }
            _ => Self::new("absolute", "equals", whole.trim_start_matches("Verify "), whole.clone()),
        })
    }

    fn new(kind: &'static str, operator: &str, operand: &str, subject: String) -> Self {
        Self { kind, expectation: Expectation { operator: operator.into(), operand: operand.into() }, subject }
    }

    fn presence(what: &str, is_present: bool) -> Self {
        Self::new(if is_present { "presence" } else { "forbidden-presence" }, "exists", what, what.into())
    }

    fn compared(is_count: bool, comparison: &Comparison, subject: String) -> Self {
        let (kind, operator) = match comparison.operator {
            Operator::Equals => (if is_count { "count" } else { "absolute" }, "equals"),
            Operator::Differs => ("absolute", "differs"),
            Operator::Contains | Operator::StartsWith | Operator::EndsWith | Operator::Matches => {
                ("presence", "contains")
            }
            Operator::Lacks | Operator::Mismatches => ("forbidden-presence", "contains"),
            Operator::Greater => ("bound", "gt"),
            Operator::Less => ("bound", "lt"),
            Operator::AtLeast => ("bound", "gte"),
            Operator::AtMost => ("bound", "lte"),
        };
        Self::new(kind, operator, &comparison.value, subject)
    }

    /// Whether the two claims are about one thing and cannot both hold.
    pub fn contradicts(&self, other: &Self) -> bool {
        let (one, another) = (&self.expectation, &other.expectation);
        self.subject == other.subject
            && one.operator == another.operator
            && match &*one.operator {
                "equals" => one.operand != another.operand,
                _ => one.operand == another.operand && self.kind != other.kind,
            }
    }
}

fn is_present(presence: Presence) -> bool {
    !presence.polarity().rests_on_absence()
}
