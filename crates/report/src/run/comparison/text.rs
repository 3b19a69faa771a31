//! A comparison on the terminal. The diffs come first, so that the figures and the winner stay on the screen.

use elenchos_base::text::count;
use elenchos_evidence::{CriterionStatus, RunId, clip};

use super::ranking::Standing;
use super::{Candidate, Comparison, Metrics, diffs};
use crate::columns::{Cell, GAP, side_by_side, table};
use crate::run::{criterion_style, dollars, short_hash, state_style};
use crate::style::{BAD, FAINT, GOOD, STRONG, duration, hanging, paint, plain};

const LABEL_WIDTH: usize = 10;
/// A run's id has to fit.
const NARROWEST: usize = 25;
/// In characters.
const REASON_SHOWN: usize = 400;

impl Comparison {
    /// Candidates that do not fit into `width` stand below the others. Of many runs, each agent's best has a column.
    pub fn text(&self, width: usize) -> String {
        let best_of = |standing: &Standing| self.candidates.iter().find(|run| run.agent == standing.agent);
        let shown: Vec<&Candidate> = self.agents.iter().filter_map(best_of).collect();
        let room = width.saturating_sub(LABEL_WIDTH);
        let bands = shown.len().div_ceil((room / (NARROWEST + GAP)).max(1)).max(1);
        let across = shown.len().div_ceil(bands).max(1);
        let diff_width = ((width + GAP) / across).saturating_sub(GAP).max(NARROWEST);
        let metrics_width = (room / across).saturating_sub(GAP).clamp(NARROWEST, NARROWEST + 5);

        let mut blocks: Vec<String> = shown.chunks(across).flat_map(|band| diffs::blocks(band, diff_width)).collect();
        blocks.push(format!(
            "{}\n{}",
            paint(STRONG, format!("{}: {}", self.task_id, self.title)),
            paint(FAINT, format!("contract {}, base {}", short_hash(&self.contract_digest), short_hash(&self.base)))
        ));
        if self.is_repeated() {
            blocks.extend([self.runs(), self.rates(), "The best run of each agent:".to_owned()]);
        }
        blocks.extend(shown.chunks(across).map(|band| metrics(band, metrics_width)));
        blocks.extend(shown.iter().copied().filter_map(explanation));
        blocks.push(self.conclusion(&shown));
        blocks.join("\n\n")
    }

    fn is_repeated(&self) -> bool {
        self.candidates.len() > self.agents.len()
    }

    fn runs(&self) -> String {
        let row = |run: &Candidate| {
            let code = run.error.as_ref().map(|error| error.code.to_string()).unwrap_or_default();
            [Cell::plain(run_id(run)), verdict(run), Cell::plain(&run.agent), Cell::new(FAINT, code)]
        };
        table(&self.candidates.iter().map(row).collect::<Vec<_>>()).join("\n")
    }

    fn rates(&self) -> String {
        let head = ["agent", "verified", "mean criteria", "repairs", "cost", "time", "lines"];
        let row = |Standing { agent, runs, verified, rate, mean, .. }: &Standing| {
            [
                Cell::new(STRONG, agent),
                Cell::plain(format!("{verified}/{runs} ({:.0}%)", rate * 100.0)),
                Cell::plain(format!("{:.1}", mean.criteria_passed)),
                Cell::plain(format!("{:.1}", mean.repairs)),
                cost(mean.cost_usd),
                Cell::plain(duration(mean.agent_duration_ms as u64)),
                Cell::plain(format!("{:.0}", mean.lines_changed)),
            ]
        };
        let rows = [head.map(|word| Cell::new(FAINT, word))].into_iter().chain(self.agents.iter().map(row));
        table(&rows.collect::<Vec<_>>()).join("\n")
    }

    fn conclusion(&self, shown: &[&Candidate]) -> String {
        let mut lines = Vec::new();
        match self.candidates.first().filter(|_| self.winner.is_some()) {
            Some(best) => {
                let margin = match &self.agents[..] {
                    [first, second, ..] => match first.ground_against(second) {
                        Some(ground) => format!(", ahead of {} on {ground}", second.agent),
                        None => format!(", level with {}", second.agent),
                    },
                    _ => String::new(),
                };
                lines.push(format!("Winner: {}{}", paint(GOOD, &best.agent), plain(margin)));
                lines.push(format!("Take its change: {}", paint(STRONG, format!("elenchos apply {}", run_id(best)))));
            }
            None => lines.push(format!("{} no run was verified", paint(BAD, "No winner:"))),
        }
        let ids: Vec<&str> = shown.iter().filter_map(|run| run.run_id.as_ref()).map(RunId::as_str).collect();
        lines.push(format!("In a browser: elenchos report {} --open", ids.join(" ")));
        lines.join("\n")
    }
}

fn metrics(candidates: &[&Candidate], width: usize) -> String {
    let row = |label: &str, cell: &dyn Fn(&Candidate) -> Cell| {
        let label = (LABEL_WIDTH, Cell::new(FAINT, label).wrap(LABEL_WIDTH, 3));
        let cells = candidates.iter().map(|run| (width, cell(run).wrap(width, 3)));
        side_by_side(&[label].into_iter().chain(cells).collect::<Vec<_>>())
    };
    let figure = |label, text: fn(&Metrics) -> String| row(label, &|run| Cell::plain(text(&run.metrics)));
    let mut rows = vec![
        row("agent", &|run| Cell::new(STRONG, &run.agent)),
        row("verdict", &verdict),
        figure("criteria", |it| format!("{} of {}", it.criteria_passed, it.criteria_total)),
    ];
    for (index, (id, _)) in candidates.iter().take(1).flat_map(|run| &run.criteria).enumerate() {
        if candidates.iter().any(|run| run.criteria[index].1 != CriterionStatus::Pass) {
            rows.push(row(&format!("  {id}"), &|run| criterion(run.criteria[index].1)));
        }
    }
    rows.extend([figure("repairs", |it| it.repairs.to_string()), row("cost", &|run| cost(run.metrics.cost_usd))]);
    if candidates.iter().any(|run| run.metrics.input_tokens.is_some()) {
        rows.push(figure("tokens", |it| {
            let both = it.input_tokens.zip(it.output_tokens);
            both.map_or_else(|| "unknown".to_owned(), |(input, output)| format!("{input} in, {output} out"))
        }));
    }
    rows.extend([
        figure("agent time", |it| duration(it.agent_duration_ms)),
        figure("total time", |it| duration(it.duration_ms)),
        figure("change", |it| {
            format!("{}, +{} -{}", count(it.files_changed, "file"), it.lines_added, it.lines_removed)
        }),
        row("run", &|run| Cell::plain(run_id(run))),
    ]);
    rows.concat().join("\n")
}

fn explanation(run: &Candidate) -> Option<String> {
    let error =
        run.error.as_ref().map(|it| format!("{} ({})\nhint: {}", clip(&it.message, REASON_SHOWN), it.code, it.hint));
    let text = error.or_else(|| Some(clip(run.reason.as_ref()?, REASON_SHOWN)))?;
    Some(format!("{}: {}", paint(STRONG, &run.agent), hanging(&plain(text), 2)))
}

fn verdict(run: &Candidate) -> Cell {
    Cell::new(state_style(run.status), run.status)
}

fn criterion(status: CriterionStatus) -> Cell {
    Cell::new(criterion_style(status), status)
}

fn cost(cost: Option<f64>) -> Cell {
    cost.map_or_else(|| Cell::new(FAINT, "unknown"), |cost| Cell::plain(dollars(cost)))
}

fn run_id(run: &Candidate) -> &str {
    run.run_id.as_ref().map_or("no run", RunId::as_str)
}
