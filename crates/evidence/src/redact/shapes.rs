//! Secrets that nobody declared, known by their shape.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// Where a shape has a group, only that is the secret.
const SHAPES: &[&str] = &[
    r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|whsec_|AIza)[\w-]{20,}",
    r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*-----|\z)",
    r"\b(?i:bearer) ([\w.~+/=-]{16,})",
    r#"(?i:authorization)["']?: ?["']?(?i:basic|bearer|token) ([\w.~+/=-]{6,})"#,
    r#"://[^\s/:@"']*:([^\s/@"']+)@"#,
    r#";\s*(?i:pwd)=["']?([^\s;"'{\[][^\n;"']{3,})"#,
    r"\b(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    r#"(?i:password|passwd|secret|token|api[_-]?key|access[_-]?key)=["']?([^\s&"',;{\[][^\s&"',;]{5,})"#,
    r#"(?i:password|passwd|secret|token|api[_-]?key|access[_-]?key)": ?"([^\s"{\[][^"\n]{5,})""#,
];

static ANY_SHAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| RegexBuilder::new(&SHAPES.join("|")).unicode(false).build().ok());

pub(super) fn find(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let found = ANY_SHAPE.iter().flat_map(|shapes| shapes.captures_iter(text));
    found.filter_map(|groups| Some(groups.iter().flatten().last()?.range()))
}
