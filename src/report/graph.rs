//! The states that a strategy and random reached, in rings by their distance from the start.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::f64::consts::TAU;

use indexmap::IndexMap;
use maud::{Markup, html};
use rustc_hash::FxBuildHasher;

use super::svg::{self, BASELINE, GRID, INK, PAPER, SERIES};
use crate::gui::Trace;
use crate::words::{counted, shortened};

/// More would be unreadable, and would make the page slow.
const MAX_STATES: usize = 300;
const MAX_SIDE_PATHS: usize = 600;
const WIDTH: usize = 880;
const HEIGHT: usize = 660;
const LEGEND: usize = 30;
const MARGIN: f64 = 24.0;

type Point = (i32, i32);

#[derive(Default)]
pub struct State<'a> {
    /// Where it is, for people.
    place: &'a str,
    /// The label of the action that first led to it.
    opened_by: Option<&'a str>,
    /// The strategy's runs that reached it, and random's.
    runs: [u32; 2],
    last_run: Option<usize>,
    next: BTreeSet<usize>,
}

/// The states by name, the first run's start first.
pub struct Graph<'a>(pub IndexMap<&'a str, State<'a>, FxBuildHasher>);

/// A state that is drawn.
struct Spot {
    state: usize,
    /// Among the spots.
    parent: usize,
    depth: usize,
    /// The part of the circle that it shares out among its children: where that starts, and its size.
    arc: (f64, f64),
}

impl<'a> Graph<'a> {
    /// From the strategy's traces and random's.
    pub fn of(sides: [&'a [Trace]; 2]) -> Self {
        let mut states = IndexMap::<_, State, _>::default();
        let runs = (0..2).flat_map(|side| sides[side].iter().map(move |trace| (side, trace)));
        for (run, (side, trace)) in runs.enumerate() {
            let actions =
                [None].into_iter().chain(trace.steps.iter().map(|step| Some(&step.action)));
            // Every run hangs from the first start, should an application have several.
            let mut previous = 0;
            for (arrival, action) in trace.arrivals().zip(actions) {
                let Some(screen) = trace.screen(arrival) else { break };
                let opened_by =
                    action.map(|it| if it.name.is_empty() { &*it.id } else { &*it.name });
                let entry = states.entry(screen.state.as_str());
                let index = entry.index();
                let state =
                    entry.or_insert(State { place: &screen.place, opened_by, ..State::default() });
                state.runs[side] += u32::from(state.last_run.replace(run) != Some(run));
                states[previous].next.extend((index != previous).then_some(index));
                previous = index;
            }
        }
        Self(states)
    }

    /// The figure, and how many states it shows. Those in `numbered` get their number, from 1.
    pub fn draw(&self, names: [&str; 2], numbered: &[usize]) -> (String, usize) {
        let spots = self.lay_out(self.most_reached(numbered));
        let deepest = spots.iter().map(|spot| spot.depth).fold(1, usize::max);
        let points: IndexMap<usize, _> =
            spots.iter().map(|spot| (spot.state, spot.point(deepest))).collect();
        let ways = spots.iter().map(|spot| line(points[spot.parent], points[&spot.state]));
        let side_paths = points.iter().flat_map(|(&state, &from)| {
            let ends = self.0[state].next.iter().filter_map(|next| points.get(next));
            ends.map(move |&to| line(from, to))
        });
        let side_paths: String = side_paths.take(MAX_SIDE_PATHS).collect();
        let contents = html! {
            path d=(side_paths) stroke=(GRID) stroke-width="0.6" fill="none" {}
            path d=(ways.collect::<String>()) stroke=(BASELINE) fill="none" {}
            @for (&state, &at) in &points {
                (self.draw_state(state, at, names, numbered.iter().position(|&it| it == state)))
            }
            (self.legend(names))
        };
        (svg::canvas(WIDTH, HEIGHT, contents), spots.len())
    }

    /// Grows out from the start, by the states that have a number and then those that most runs reached.
    fn most_reached(&self, numbered: &[usize]) -> BTreeSet<usize> {
        let rank = |state: usize| {
            (numbered.contains(&state), self.0[state].runs.iter().sum::<u32>(), Reverse(state))
        };
        let (mut chosen, mut frontier) = (BTreeSet::new(), BinaryHeap::from([rank(0)]));
        while let Some((.., Reverse(state))) = frontier.pop().filter(|_| chosen.len() < MAX_STATES)
        {
            if chosen.insert(state) {
                frontier.extend(self.0[state].next.iter().map(|&next| rank(next)));
            }
        }
        chosen
    }

    /// A tree of shortest ways, in which each state gets a part of the circle to suit its leaves.
    fn lay_out(&self, mut open: BTreeSet<usize>) -> Vec<Spot> {
        open.remove(&0);
        let mut spots = vec![Spot { state: 0, parent: 0, depth: 0, arc: (0.0, 1.0) }];
        let mut parent = 0;
        while let Some(&Spot { state, depth, .. }) = spots.get(parent) {
            let children = self.0[state].next.iter().filter(|next| open.remove(next));
            spots.extend(children.map(|&state| Spot {
                state,
                parent,
                depth: depth + 1,
                arc: (0.0, 0.0),
            }));
            parent += 1;
        }
        let mut leaves = vec![0.0_f64; spots.len()];
        for at in (1..spots.len()).rev() {
            leaves[at] = leaves[at].max(1.0);
            leaves[spots[at].parent] += leaves[at];
        }
        let mut given = vec![0.0; spots.len()];
        for at in 1..spots.len() {
            let (parent, size) = (spots[at].parent, leaves[at] / leaves[0]);
            spots[at].arc = (spots[parent].arc.0 + given[parent], size);
            given[parent] += size;
        }
        spots
    }

    fn draw_state(
        &self,
        index: usize,
        (x, y): Point,
        names: [&str; 2],
        number: Option<usize>,
    ) -> Markup {
        let (name, state) = self.0.get_index(index).expect("it is one of ours");
        let label = number.map(|number| (number + 1).to_string());
        let label = if index == 0 { Some("start".to_owned()) } else { label };
        html! {
            g {
                title { (state.title(name)) "\n" (state.reached(names)) }
                (marker(state.reached_by(), x, y))
                @if let Some(label) = label {
                    text x=(x + 7) y=(y - 6) fill=(INK) font-weight="bold" stroke=(PAPER)
                        stroke-width="3" paint-order="stroke" { (label) }
                }
            }
        }
    }

    fn legend(&self, names: [&str; 2]) -> Markup {
        let only = |name: &str| format!("only {}", shortened(name, 26));
        let kinds = [
            ([true, false], only(names[0])),
            ([true, true], "both".into()),
            ([false, true], only(names[1])),
        ];
        let count = |kind| self.0.values().filter(|state| state.reached_by() == kind).count();
        html! {
            @for ((kind, label), x) in kinds.into_iter().zip([16, 340, 600]) {
                (marker(kind, x, 14))
                text x=(x + 12) y="18" fill=(INK) { (label) ": " (counted(count(kind), "state")) }
            }
        }
    }
}

impl Spot {
    fn point(&self, deepest: usize) -> Point {
        let (sine, cosine) = (TAU * (self.arc.0 + self.arc.1 / 2.0)).sin_cos();
        // The inner rings hold most states, so they get most room.
        let out = (self.depth as f64 / deepest as f64).powf(0.7);
        let along =
            |size: usize, part: f64| size as f64 / 2.0 + (size as f64 / 2.0 - MARGIN) * out * part;
        (along(WIDTH, cosine) as i32, along(HEIGHT - LEGEND, sine) as i32 + LEGEND as i32)
    }
}

impl State<'_> {
    /// For people, who can make nothing of the name of a real application's state.
    pub fn title(&self, name: &str) -> String {
        let place = shortened(if self.place.is_empty() { name } else { self.place }, 80);
        match self.opened_by {
            Some(action) => format!("{place}, after “{}”", shortened(action, 60)),
            None => place,
        }
    }

    /// Whose runs reached it.
    pub fn reached(&self, names: [&str; 2]) -> String {
        format!("{}: {}; {}: {}", names[0], counted(self.runs[0], "run"), names[1], self.runs[1])
    }

    fn reached_by(&self) -> [bool; 2] {
        self.runs.map(|runs| runs > 0)
    }
}

fn line(from: Point, to: Point) -> String {
    format!("M{} {}L{} {}", from.0, from.1, to.0, to.1)
}

/// Its shape, as well as its colour, tells who reached a state.
fn marker(reached: [bool; 2], x: i32, y: i32) -> Markup {
    match reached {
        [true, false] => html! {
            path d={ "M" (x) " " (y - 7) "l7 7-7 7-7-7z" } fill=(SERIES[0]) stroke=(PAPER) {}
        },
        [false, true] => html! {
            rect x=(x - 5) y=(y - 5) width="10" height="10" fill=(SERIES[1]) stroke=(PAPER) {}
        },
        _ => {
            html! { circle cx=(x) cy=(y) r="4" fill=(PAPER) stroke=(BASELINE) stroke-width="2" {} }
        }
    }
}
