//! The report as one page, which has no script and loads nothing.
//!
//! Each part is a template, and escapes its own text. Only a part is ever marked `safe` in another.

mod change;
mod gates;
mod picture;
mod run;
mod stepper;
mod test;
mod timeline;

use askama::Template;
use change::Change;
use run::RunPart;
use stepper::Pool;

use super::comparison::{Comparison, Overview};
use super::{Document, ReportedRun, Tone, Verdict};

const STYLE: &str = include_str!("../../../templates/report.css");
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    verdict: Verdict,
    title: String,
    missing: &'a [String],
    is_single: bool,
    labels: Vec<String>,
    listed: Vec<(&'a ReportedRun, Vec<String>)>,
    comparisons: Vec<ComparisonPart<'a>>,
    runs: Vec<RunPart<'a>>,
    pool: Pool,
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct ComparisonPart<'a> {
    table: Comparison<'a>,
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    name: String,
    run: &'a ReportedRun,
    change: Option<Change<'a>>,
}

/// Text that is folded away under a label.
#[derive(Template)]
#[template(path = "excerpt.html")]
struct Excerpt {
    label: String,
    text: String,
}

impl Excerpt {
    fn of(label: impl Into<String>, text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self { label: label.into(), text: text.trim_end().to_owned() })
    }
}

impl Verdict {
    fn tag(&self) -> Tag {
        Tag { tone: self.tone, word: self.word.clone() }
    }
}

#[derive(Template)]
#[template(source = r#"<span class="tag {{ tone }}">{{ word }}</span>"#, ext = "html")]
struct Tag {
    tone: Tone,
    word: String,
}

pub(super) fn page(document: &Document) -> askama::Result<String> {
    let is_single = document.only_run().is_some();
    let comparisons = document.comparisons().into_iter().map(|table| {
        let columns = table.runs.iter().map(|&run| Column { name: table.name_of(run), run, change: Change::of(run) });
        ComparisonPart { columns: columns.collect(), table }
    });
    let Overview { labels, rows: listed } = document.overview();
    let page = Page {
        verdict: document.verdict(),
        title: document.title(),
        missing: &document.missing,
        pool: Pool::of(&document.runs),
        is_single,
        labels,
        listed,
        comparisons: comparisons.collect(),
        runs: document.runs.iter().map(|run| RunPart::of(run, if is_single { 1 } else { 2 })).collect(),
    };
    page.render()
}
