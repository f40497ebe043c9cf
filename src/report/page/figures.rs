//! The parts of the page that show scores.

use maud::{Markup, html};

use super::Writer;
use crate::compare::{Group, Section, Table};
use crate::report::Subject;
use crate::report::plots::{self, Series};
use crate::report::svg::{BASELINE, SERIES};
use crate::search::Generation;

/// A longer history is thinned out to about this many generations.
const MAX_GENERATIONS: usize = 500;

impl Writer<'_> {
    pub(super) fn generations(&mut self, subject: &Subject) -> Markup {
        let history = &self.evidence.history;
        let Some(last) = history.last() else { return html! {} };
        let rows = history.iter().step_by(history.len().div_ceil(MAX_GENERATIONS)).chain([last]);
        let line = |name, colour, score: fn(&Generation) -> Option<f64>| {
            let point = |row: &Generation| Some((f64::from(row.generation) + 1.0, score(row)?));
            Series { name, colour, values: rows.clone().filter_map(point).collect() }
        };
        let lines = [
            line("best", SERIES[0], |row| Some(row.best)),
            line("elite mean", SERIES[1], |row| Some(row.elite_mean)),
            line("random", BASELINE, |row| row.random),
        ];
        let drawing = plots::lines(&lines, "generation", &subject.scoring.fitness.to_string());
        let caption =
            "Scores as the search saw them. These runs chose the winner, so they flatter it.";
        html! {
            section #search { h2 { "The search" } (self.figure("generations", &drawing, caption)) }
        }
    }

    pub(super) fn measurements(&mut self, section: &Section, number: usize) -> Markup {
        let suffix =
            if self.evidence.sections.len() > 1 { format!("-{number}") } else { String::new() };
        let mut figure = |name, drawing: String, caption| {
            self.figure(&format!("{name}{suffix}"), &drawing, caption)
        };
        let scores = series(section, |group| group.scores.clone());
        let discovery =
            series(section, |group| group.discovery.iter().map(|&(x, y)| (x.into(), y)).collect());
        let cumulative = series(section, |group| {
            group.cumulative.iter().map(|reach| (reach.runs.into(), reach.states as f64)).collect()
        });
        html! {
            section {
                h2 { "Fresh runs: " (section.title()) }
                (table(&section.score_table()))
                (figure("scores", plots::boxes(&scores, &section.fitness),
                    "A box holds the middle half of the samples. The bar is the median, the dot the mean."))
                (table(&section.test_table()))
                p.quiet {
                    "A12 is the chance that a sample of the first beats one of the second; "
                    "0.5 is no difference."
                }
                @if discovery.iter().any(|line| !line.values.is_empty()) {
                    h3 { "Within a run" }
                    (figure("discovery", plots::lines(&discovery, "actions", "states seen"),
                        "The states that the mean run has seen after each action."))
                }
                @if let Some(coverage) = section.coverage_table() {
                    h3 { "Over many runs" }
                    (figure("coverage", plots::lines(&cumulative, "runs", "states covered"),
                        "The states that all runs so far have seen together."))
                    (table(&coverage))
                }
            }
        }
    }
}

fn series<T>(section: &Section, values: impl Fn(&Group) -> Vec<T>) -> Vec<Series<'_, T>> {
    let colour =
        |at: usize| if at == section.random { BASELINE } else { SERIES[at % SERIES.len()] };
    let groups = section.groups.iter().enumerate();
    groups
        .map(|(at, group)| Series { name: &group.name, colour: colour(at), values: values(group) })
        .collect()
}

fn table(table: &Table) -> Markup {
    html! {
        div.scroll {
            table {
                caption { (table.caption) }
                tr { @for heading in &table.head { th scope="col" { (heading) } } }
                @for row in &table.rows {
                    tr { th scope="row" { (row[0]) } @for cell in &row[1..] { td { (cell) } } }
                }
            }
        }
    }
}
