//! Files of several strategies: ECJ's `out.stat`, and lists with one on each line.

use std::path::Path;

use indexmap::IndexSet;

use super::MAX_BYTES;
use crate::error::{Error, Result};
use crate::files;
use crate::strategy::Strategy;

const TREE: &str = "Tree 0:";

/// A line's number, and its text without the space around it.
type Line<'a> = (usize, &'a str);

impl Strategy {
    /// The distinct strategies of a file, at least one: an `out.stat`'s with the fittest first, a
    /// list's in order, or the only one.
    pub(crate) fn load_all(path: &Path) -> Result<Vec<Self>> {
        let text = files::read_text(path, MAX_BYTES)?;
        read(&text).map_err(|error| Error::in_file(path, error))
    }
}

fn read(text: &str) -> Result<Vec<Strategy>> {
    let is_content = |(_, line): &Line| !(line.is_empty() || line.starts_with(['#', '/']));
    let lines: Vec<Line> = (1..).zip(text.lines().map(str::trim)).filter(is_content).collect();
    let stands_alone = |(_, line): &Line| line.parse::<Strategy>().is_ok();
    let strategies = if lines.iter().any(|(_, line)| *line == TREE) {
        statistics(&lines)?
    } else if lines.len() > 1 && lines[..2].iter().all(stands_alone) {
        lines.chunks(1).map(tree).collect::<Result<_>>()?
    } else {
        vec![text.parse()?]
    };
    Ok(strategies.into_iter().collect::<IndexSet<_>>().into_iter().collect())
}

fn statistics(lines: &[Line]) -> Result<Vec<Strategy>> {
    let mut found = Vec::new();
    let mut fitness = f64::INFINITY;
    for (index, (_, line)) in lines.iter().enumerate() {
        if let Some((_, rest)) = line.split_once("Standardized=") {
            let number = rest.split_whitespace().next().and_then(|number| number.parse().ok());
            fitness = number.unwrap_or(f64::INFINITY);
        } else if *line == TREE {
            // Each of ECJ's headings starts with a capital and has a colon after a word or two.
            let is_tree = |(_, line): &&Line| !line.starts_with(char::is_uppercase);
            let length = lines[index + 1..].iter().take_while(is_tree).count();
            if length == 0 {
                return Err(Error::input(format!("line {}: no tree follows", lines[index].0)));
            }
            found.push((fitness, tree(&lines[index + 1..][..length])?));
        }
    }
    // The best of the run comes last in the file, and wins ties.
    found.reverse();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(found.into_iter().map(|(_, strategy)| strategy).collect())
}

fn tree(lines: &[Line]) -> Result<Strategy> {
    let text = lines.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    text.parse()
        .map_err(|error| Error::input(format!("in the strategy from line {}: {error}", lines[0].0)))
}
