//! A strategy as a tree that grows to the right, with the work of each branch beside it.

use maud::{Markup, html};

use super::svg::{self, BASELINE, GRID, INK, PAPER, SERIES};
use crate::explore::{BranchUsage, Usage};
use crate::strategy::Strategy;
use crate::words::{percent, shortened};

/// A larger tree is of no use to the eye.
const MAX_NODES: usize = 300;
const LABEL_WIDTH: usize = 48;
const ROW: usize = 32;
const GAP: usize = 18;
const BAR: usize = 70;
/// The bar and its figures.
const USAGE_WIDTH: usize = 214;

struct Placed {
    label: String,
    x: usize,
    row: usize,
    /// Where the line from its parent starts.
    from: Option<(usize, usize)>,
}

impl Placed {
    fn width(&self) -> usize {
        16 + self.label.chars().count() * 73 / 10
    }
}

/// None if the strategy is too large to draw.
pub fn draw(strategy: &Strategy, usage: Option<&Usage>) -> Option<String> {
    if strategy.size() > MAX_NODES {
        return None;
    }
    let mut nodes = Vec::new();
    let left = if usage.is_some() { USAGE_WIDTH } else { 4 };
    let mut rows = place(strategy, left, 0, None, &mut nodes);
    let deciding: Vec<usize> = strategy.branches().iter().filter_map(|line| line.node).collect();
    let fallback = usage.map(|usage| usage.branch(None)).filter(|branch| branch.share > 0.0);
    let contents = html! {
        @for (index, node) in nodes.iter().enumerate() {
            (draw_node(node, deciding.contains(&index)))
            @if let Some(usage) = usage.filter(|_| deciding.contains(&index)) {
                (draw_usage(usage.branch(Some(index)), node.row))
            }
        }
        @if let Some(fallback) = fallback {
            (draw_usage(fallback, rows))
            text x=(left) y=(middle(rows) + 4) fill=(INK) font-style="italic" {
                "nothing on offer, so a random action"
            }
        }
    };
    rows += usize::from(fallback.is_some());
    let width = nodes.iter().map(|node| node.x + node.width()).fold(left + 260, usize::max);
    Some(svg::canvas(width + 4, rows * ROW, contents))
}

/// Places the next node in prefix order, and its operands: the first in its own row, and the others
/// below. Returns the first row that is still free.
fn place(
    strategy: &Strategy,
    x: usize,
    row: usize,
    from: Option<(usize, usize)>,
    nodes: &mut Vec<Placed>,
) -> usize {
    let node = strategy.nodes()[nodes.len()];
    let placed = Placed { label: shortened(&node.to_string(), LABEL_WIDTH), x, row, from };
    let right = x + placed.width();
    nodes.push(placed);
    let operand = |free, _| place(strategy, right + GAP, free, Some((right, row)), nodes);
    (0..node.op.arity()).fold(row, operand).max(row + 1)
}

fn middle(row: usize) -> usize {
    row * ROW + ROW / 2
}

fn draw_node(node: &Placed, decides: bool) -> Markup {
    let y = middle(node.row);
    html! {
        @if let Some((x, row)) = node.from {
            path d={ "M" (x) " " (middle(row)) "h" (GAP / 2) "V" (y) "H" (node.x) }
                fill="none" stroke=(BASELINE) {}
        }
        rect x=(node.x) y=(y - 12) width=(node.width()) height="24" rx="6" fill=(PAPER)
            stroke=(if decides { SERIES[0] } else { BASELINE })
            stroke-width=(if decides { 2 } else { 1 }) {}
        text x=(node.x + 8) y=(y + 4) fill=(INK) font-family="monospace" font-size="12" {
            (node.label)
        }
    }
}

fn draw_usage(branch: BranchUsage, row: usize) -> Markup {
    let (y, filled) = (middle(row), (branch.share * BAR as f64).round());
    html! {
        rect x="4" y=(y - 5) width=(BAR) height="10" fill=(GRID) {}
        rect x="4" y=(y - 5) width=(filled) height="10" fill=(SERIES[0]) {}
        text x=(BAR + 44) y=(y + 4) fill=(INK) text-anchor="end" { (percent(branch.share)) }
        text x=(USAGE_WIDTH - 14) y=(y + 4) fill=(INK) text-anchor="end" {
            (format!("{:.1} states", branch.discoveries_per_run))
        }
    }
}
