//! The variables of a test, and how they fill its placeholders.

use std::collections::BTreeMap;

use elenchos_base::{Code, Problem, text};

use crate::matching::{Notation, calculate};
use crate::placeholders::{self, RANDOM};
use crate::sentence::{HttpCall, Operation};

/// Limits on variables that refer to variables.
const MAX_NESTING: usize = 16;
const MAX_EXPANDED_BYTES: usize = 4 * text::MAX_BYTES as usize;

pub type Variables = BTreeMap<String, Variable>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    pub value: String,
    pub secret: bool,
}

type AtRunTime<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

/// Fills the placeholders in `text`. `at_run_time` gives stored and random values, which win over `variables` and are
/// never expanded again. A variable's own value may refer to any of them.
pub fn expand_variables(variables: &Variables, text: &str, at_run_time: AtRunTime) -> Result<String, Problem> {
    expand_nested(variables, text, at_run_time, 0, &mut 0)
}

fn expand_nested(
    variables: &Variables,
    text: &str,
    at_run_time: AtRunTime,
    depth: usize,
    size: &mut usize,
) -> Result<String, Problem> {
    placeholders::try_expand(text, |name| {
        if let Some(value) = at_run_time(name).or_else(|| placeholders::literal(name)) {
            return Ok(value);
        }
        if let Some(terms) = placeholders::terms(name).filter(|_| !variables.contains_key(name)) {
            let fill = |(operation, term): (Operation, String)| {
                Ok((operation, expand_nested(variables, &term, at_run_time, depth + 1, size)?))
            };
            let terms: Vec<_> = terms.into_iter().map(fill).collect::<Result<_, Problem>>()?;
            return calculate(&terms, Notation::Unstated).map_err(|why| {
                Problem::new(
                    Code::VariableUndefined,
                    format!("{{{{{name}}}}} cannot be worked out: {why}"),
                    "store plain numbers",
                )
            });
        }
        let variable = variables.get(name).ok_or_else(|| undefined(variables, name))?;
        *size += variable.value.len() + 1;
        if depth > MAX_NESTING || *size > MAX_EXPANDED_BYTES {
            let message = format!("the variable {{{{{name}}}}} refers to itself, or grows too large");
            return Err(Problem::new(
                Code::VariableUndefined,
                message,
                "give it a value that does not use the variable",
            ));
        }
        expand_nested(variables, &variable.value, at_run_time, depth + 1, size)
    })
}

fn undefined(variables: &Variables, name: &str) -> Problem {
    let problem = placeholders::undefined(name);
    if name.starts_with(HttpCall::LAST_RESPONSE) {
        let hint = "make a `Call` first; for a request of the page, write `Verify POST /api/orders returned 201`";
        return Problem::new(problem.code, "no call has been made, so there is no response to check", hint);
    }
    match text::nearest(name, variables.keys().map(String::as_str).chain(RANDOM)) {
        Some(meant) => Problem { hint: format!("did you mean {{{{{meant}}}}}?"), ..problem },
        None => problem,
    }
}
