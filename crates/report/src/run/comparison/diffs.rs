//! The candidates' changes, file by file, in a column each.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use elenchos_base::text::count;

use super::Candidate;
use crate::columns::{Cell, side_by_side};
use crate::document::diff::{FileDiff, Line};
use crate::style::{FAINT, STRONG, paint};

const FILES_SHOWN: usize = 12;
const LINES_SHOWN: usize = 40;
/// How many rows one long line may take.
const ROWS_A_LINE: usize = 4;

/// A block for each file that any of them changed. `width` is that of a column.
pub(super) fn blocks(candidates: &[&Candidate], width: usize) -> Vec<String> {
    let paths: BTreeSet<&str> = candidates.iter().flat_map(|it| &it.files).map(|file| file.path.as_str()).collect();
    let block = |path: &&str| {
        let columns: Vec<_> = candidates.iter().map(|candidate| (width, column(candidate, path, width))).collect();
        format!("{}\n{}", paint(STRONG, path), side_by_side(&columns).join("\n"))
    };
    let more = (paths.len() > FILES_SHOWN).then(|| format!("… and {}", count(paths.len() - FILES_SHOWN, "more file")));
    paths.iter().take(FILES_SHOWN).map(block).chain(more).collect()
}

fn column(candidate: &Candidate, path: &str, width: usize) -> Vec<Cell> {
    let heading = |text: &str| Cell::new(STRONG, format!("{}: {text}", candidate.agent));
    // A file that became a link is there twice.
    let mut cells: Vec<Cell> = Vec::new();
    for FileDiff { added, removed, remarks, lines, omitted, .. } in candidate.files.iter().filter(|it| it.path == path)
    {
        let remarks: String = remarks.iter().flat_map(|remark| [", ", remark]).collect();
        cells.push(heading(&format!("+{added} -{removed}{remarks}")));
        cells.extend(lines.iter().take(LINES_SHOWN).map(cell));
        let more = lines.len().saturating_sub(LINES_SHOWN) + omitted;
        cells.extend((more > 0).then(|| Cell::new(FAINT, format!("… and {}", count(more, "more line")))));
    }
    if cells.is_empty() {
        cells.push(heading("unchanged"));
    }
    cells.iter().flat_map(|cell| cell.wrap(width, ROWS_A_LINE)).collect()
}

fn cell(line: &Line) -> Cell {
    let style = match line.kind {
        "added" => AnsiColor::Green.on_default(),
        "removed" => AnsiColor::Red.on_default(),
        "kept" => Style::new(),
        _ => FAINT,
    };
    Cell::new(style, &line.text)
}
