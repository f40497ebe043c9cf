//! A section's figures as tables of text, for the terminal and the report alike.

use std::fmt;

use super::verdict::p_value;
use super::{Group, Pair, Section};
use crate::words::{counted, percent};

/// Rows of cells, of which the first is a name and the others are figures.
pub struct Table {
    /// What it shows.
    pub caption: String,
    /// The headings of the columns.
    pub head: Vec<String>,
    /// The rows.
    pub rows: Vec<Vec<String>>,
}

impl Section {
    /// A row for each group.
    pub fn score_table(&self) -> Table {
        let has_coverage = self.groups.iter().any(|group| group.code_coverage.is_some());
        let head =
            ["", "samples", "mean", "95% interval", "x random", "runs with a fault", "code run"];
        let columns = head.len() - usize::from(!has_coverage);
        let row = |group: &Group| {
            let Group { runs, runs_with_fault, .. } = *group;
            let fault_rate = percent(f64::from(runs_with_fault) / f64::from(runs));
            let cells = [
                Some(group.name.clone()),
                Some(group.scores.len().to_string()),
                group.scores.first().map(|_| format!("{:.1}", group.mean_score)),
                group.ci95.map(|[low, high]| format!("{low:.1} to {high:.1}")),
                group.ratio_to_random.map(|ratio| format!("{ratio:.2}")),
                (runs > 0).then(|| format!("{runs_with_fault} of {runs} ({fault_rate})")),
                group.code_coverage.map(|amount| format!("{amount:.1}")),
            ];
            cells.into_iter().take(columns).map(or_dash).collect()
        };
        let sample = match self.campaign {
            1 => "one run".to_owned(),
            runs => format!("the mean of a campaign of {runs} runs"),
        };
        Table {
            caption: format!("Scores for {}; a sample is {sample}", self.title()),
            head: head[..columns].iter().map(|&heading| heading.to_owned()).collect(),
            rows: self.groups.iter().map(row).collect(),
        }
    }

    /// A row for every two groups.
    pub fn test_table(&self) -> Table {
        let row = |&Pair { groups: [a, b], test, p_holm }: &Pair| {
            let names = format!("{} against {}", self.groups[a].name, self.groups[b].name);
            vec![names, format!("{:.2}", test.a12), p_value(test.p), p_value(p_holm)]
        };
        let overall = self.kruskal_wallis;
        Table {
            caption: format!("Kruskal-Wallis: H = {:.2}, {}", overall.h, p_value(overall.p)),
            head: ["", "A12", "Mann-Whitney", "after Holm"].map(str::to_owned).into(),
            rows: self.pairs.iter().map(row).collect(),
        }
    }

    /// The states that each group's runs cover together, after each fifth of them. None without traces.
    pub fn coverage_table(&self) -> Option<Table> {
        let longest = self.groups.iter().max_by_key(|group| group.runs)?.cumulative.last()?.runs;
        let mut marks: Vec<u32> = (1..=5).map(|fifth| (longest * fifth).div_ceil(5)).collect();
        marks.dedup();
        let row = |group: &Group| {
            let cell = |&runs: &u32| {
                let reach = group.cumulative.iter().rfind(|reach| reach.runs <= runs);
                or_dash(reach.filter(|_| runs <= group.runs).map(|reach| {
                    let share = reach.states as f64 / self.states.max(1) as f64;
                    format!("{} ({})", reach.states, percent(share))
                }))
            };
            let transitions =
                or_dash(group.cumulative.last().map(|all| all.transitions.to_string()));
            [group.name.clone()]
                .into_iter()
                .chain(marks.iter().map(cell))
                .chain([transitions])
                .collect()
        };
        let runs = marks.iter().map(|runs| counted(runs, "run"));
        Some(Table {
            caption: format!("States covered so far, of the {} that any run saw", self.states),
            head: [String::new()]
                .into_iter()
                .chain(runs)
                .chain(["transitions".to_owned()])
                .collect(),
            rows: self.groups.iter().map(row).collect(),
        })
    }
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".to_owned())
}

/// In columns, for a terminal.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = || [&self.head].into_iter().chain(&self.rows);
        let width =
            |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.head.len()).map(width).collect();
        f.write_str(&self.caption)?;
        for row in rows() {
            write!(f, "\n  {:<1$}", row[0], widths[0])?;
            row.iter()
                .zip(&widths)
                .skip(1)
                .try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
        }
        Ok(())
    }
}
