//! `evolve inspect`: strategies in any form, and what each branch of a winner did.

use std::path::Path;

use super::Ending;
use super::console::{self, counted};
use crate::config::{self, strategies_named};
use crate::error::Result;
use crate::explore::Usage;
use crate::gui::Trace;
use crate::search::{self, Finding};
use crate::store::RunDir;
use crate::strategy::Strategy;

#[derive(clap::Args)]
pub struct Inspect {
    /// A run directory, a file, a shipped strategy's name, or a strategy's text
    #[arg(value_name = "RUN|STRATEGY")]
    source: String,
    /// The form to print
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// How many of the best strategies to show
    #[arg(long, value_name = "N", default_value_t = 1)]
    top: usize,
    /// Print the simplest form that makes the same choices
    #[arg(long)]
    simplify: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Readable text.
    Text,
    /// A nested tree.
    Ron,
    /// TESTAR's colon string.
    Testar,
    /// A Graphviz graph.
    Dot,
}

impl Inspect {
    pub fn execute(self) -> Result<Ending> {
        let mut strategies = strategies_named(&self.source)?;
        let top = config::within("top", self.top, 1, usize::MAX)?;
        if strategies.len() > top && Path::new(&self.source).is_file() {
            console::say(format_args!(
                "The file holds {0} strategies; --top {0} shows all.",
                strategies.len()
            ));
        }
        strategies.truncate(top);
        if self.simplify {
            strategies = strategies.iter().map(Strategy::simplified).collect();
        }
        let forms = strategies
            .iter()
            .map(|strategy| self.format.of(strategy))
            .collect::<Result<Vec<_>>>()?;
        let dir = Path::new(&self.source);
        if self.json {
            console::print_json(&serde_json::json!({ "strategies": forms }))?;
        } else if self.format == Format::Text && RunDir::exists(dir) {
            console::print(explained(dir, &strategies)?.join("\n\n"))?;
        } else {
            console::print(forms.join("\n"))?;
        }
        Ok(Ending::Done)
    }
}

impl Format {
    fn of(self, strategy: &Strategy) -> Result<String> {
        let form = match self {
            Self::Text => format!("{strategy:#}"),
            Self::Ron => strategy.to_ron(),
            Self::Testar => strategy.to_testar()?,
            Self::Dot => strategy.to_dot(),
        };
        Ok(form.trim_end().to_owned())
    }
}

/// The best strategies of a search with their figures, which are comments, so that each can be read back.
fn explained(dir: &Path, strategies: &[Strategy]) -> Result<Vec<String>> {
    let finding = Finding::load(dir)?;
    let mut blocks = Vec::new();
    for ((strategy, ranked), place) in strategies.iter().zip(search::load_ranking(dir)?).zip(1..) {
        let (nodes, runs) = (counted(strategy.size(), "node"), counted(ranked.runs, "run"));
        let mut lines = vec![format!(
            "# {place}: {nodes}; mean score {:.1} over {runs} in the search",
            ranked.mean_score
        )];
        let confirmed =
            finding.iter().map(|finding| &finding.best).find(|best| best.strategy == *strategy);
        lines.extend(confirmed.map(|best| {
            format!("# {:.1} over {}", best.mean_score, counted(best.scores.len(), "fresh run"))
        }));
        let traces = confirmed.iter().flat_map(|best| Trace::outlines(dir, &best.traces));
        let traces: Vec<_> = traces.map(|(_, trace)| trace).collect();
        match traces.is_empty() {
            true => lines.push(format!("{strategy:#}")),
            false => lines.extend(with_usage(strategy, &Usage::of(&traces))),
        }
        blocks.push(lines.join("\n"));
    }
    Ok(blocks)
}

fn with_usage(strategy: &Strategy, usage: &Usage) -> Vec<String> {
    let figures = |node: Option<usize>| {
        let branch = usage.branch(node);
        format!(
            "fired {:>3.0}%, found {:.1} states a run",
            100.0 * branch.share,
            branch.discoveries_per_run
        )
    };
    let mut lines = Vec::new();
    for branch in strategy.branches() {
        let indent = branch.text.len() - branch.text.trim_start().len();
        lines.push(branch.text);
        lines
            .extend(branch.node.map(|node| format!("{:indent$}    # {}", "", figures(Some(node)))));
    }
    lines.extend(
        (usage.branch(None).share > 0.0)
            .then(|| format!("# nothing on offer, so a random action: {}", figures(None))),
    );
    lines
}
