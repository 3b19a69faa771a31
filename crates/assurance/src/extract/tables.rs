//! The promises of a table: one for each row, or for each cell where the columns are roles or plans.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, cells, cells_as_written};
use super::promises::hint;
use super::reasons::{self, Reason};
use super::wording::{self, Column, patterns};
use crate::graph::{Document, Hint};

patterns! {
    YES = r"^(?:(?:yes|y|allowed|can|true)\b|[✓✔✅☑]\x{fe0f}?)[\s,:;-]*(?<rest>.*)$";
    NO = r"^(?:(?:no|n|denied|cannot|false)\b|[✗✘❌✖⛔🚫—–-]\x{fe0f}?|$)[\s,:;]*(?<rest>\(.*\)|)$";
    DEEDS = r"^(actions?|permissions?|capabilit(y|ies)|operations?|can .*|what)$";
    FEATURES = r"^(features?|limits?|)$";
    REMARKS = r"^(notes?|description|details?|comments?|remarks?|why|priority|status|id)$";
}

pub struct Table<'a> {
    document: &'a Document,
    header: &'a Block,
    names: Vec<String>,
    columns: Vec<Column>,
    /// Each column after the first is a case of its own.
    is_matrix: bool,
    reason: Option<Reason>,
}

/// Whether a cell says yes or no, and what it adds to that.
fn mark(cell: &str) -> Option<(bool, String)> {
    let found = NO.captures(cell).map(|it| (false, it)).or_else(|| YES.captures(cell).map(|it| (true, it)));
    found.map(|(is_yes, parts)| (is_yes, parts["rest"].to_owned()))
}

impl<'a> Table<'a> {
    pub fn of(document: &'a Document, header: &'a Block, rows: &[Block]) -> Self {
        let names = cells(&document.text[header.range.clone()]);
        let columns: Vec<Column> = names.iter().map(|name| wording::column(name)).collect();
        let rows: Vec<Vec<String>> = rows.iter().map(|row| cells(&document.text[row.range.clone()])).collect();
        let values = || rows.iter().flat_map(|row| row.iter().skip(1)).filter(|cell| !cell.is_empty());
        let has_marks = 2 * values().filter(|cell| mark(cell).is_some()).count() > values().count();
        let compares = (DEEDS.is_match(&names[0]) || FEATURES.is_match(&names[0]))
            && names.iter().skip(1).filter(|name| !REMARKS.is_match(name)).count() > 1;
        let states_promises = columns.contains(&Column::Promise);
        let is_matrix = !states_promises && (has_marks || compares);
        let first_cells: Vec<String> = rows.iter().map(|row| row[0].clone()).collect();
        let reason = reasons::of_table(&names, &first_cells).filter(|_| !states_promises && !has_marks);
        let is_of_roles = is_matrix && reason == Some(Reason::AboutDocument);
        Self { document, header, names, columns, is_matrix, reason: reason.filter(|_| !is_of_roles) }
    }

    pub fn reason_against(&self, row: &Block) -> Option<Reason> {
        let written = cells_as_written(&self.document.text[row.range.clone()]);
        let mut telling =
            written.iter().zip(&self.columns).enumerate().filter(|(at, (_, it))| *at == 0 || **it == Column::Promise);
        telling.any(|(_, (cell, _))| wording::is_struck(cell)).then_some(Reason::Struck).or(self.reason)
    }

    pub fn hints(&self, row: &Block) -> Vec<Hint> {
        let cells = cells(&self.document.text[row.range.clone()]);
        let hint = |text| hint(self.document, text, row.range.clone(), std::slice::from_ref(&self.header.range));
        if self.is_matrix && !cells[0].is_empty() && cells.iter().skip(1).any(|cell| !cell.is_empty()) {
            let cases = cells.iter().zip(&self.names).skip(1);
            return cases.filter_map(|(cell, name)| self.case(&cells[0], name, cell)).filter_map(hint).collect();
        }
        let filled = || cells.iter().zip(&self.names).zip(&self.columns).filter(|((cell, _), _)| !cell.is_empty());
        let under = |wanted| filled().filter(move |(_, column)| **column == wanted).map(|((cell, _), _)| cell.clone());
        let is_stated = |cell: &&String| wording::is_promise(cell) || wording::inline_scenario(cell).is_some();
        let promised: Vec<String> = match self.columns.contains(&Column::Promise) {
            true => under(Column::Promise).collect(),
            false => cells.iter().filter(is_stated).cloned().collect(),
        };
        let text = match promised[..] {
            [] => filled().map(|((cell, name), _)| format!("{name}: {cell}")).collect::<Vec<_>>().join("; "),
            _ => promised.join("; "),
        };
        let (steps, text) = wording::inline_scenario(&text).unwrap_or_else(|| (under(Column::Step).collect(), text));
        let whole = hint(text).filter(|hint| !hint.text.is_empty());
        Vec::from_iter(whole.map(|hint| Hint { steps, scenario: under(Column::Name).next(), ..hint }))
    }

    fn case(&self, row: &str, column: &str, cell: &str) -> Option<String> {
        let parties = match &self.names[0] {
            _ if REMARKS.is_match(column) => return (!cell.is_empty()).then(|| format!("{row}: {cell}")),
            first if DEEDS.is_match(first) => Some((column, row)),
            first => wording::is_role_column(first).then_some((row, column)),
        };
        Some(match (parties, mark(cell)) {
            (Some((who, deed)), Some((is_yes, rest))) => {
                let deed = deed.strip_prefix("Can ").unwrap_or(deed);
                let deed: String =
                    deed.chars().take(1).flat_map(char::to_lowercase).chain(deed.chars().skip(1)).collect();
                format!("{who} {} {deed} {rest}", if is_yes { "can" } else { "cannot" }).trim_end().to_owned()
            }
            _ => format!("{row}, for {column}: {}", if cell.is_empty() { "no" } else { cell }),
        })
    }
}
