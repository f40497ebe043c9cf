//! The parts of the page that show the application: its states and its faults.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::Writer;
use crate::compare::Section;
use crate::picture::Thumbnail;
use crate::report::Evidence;
use crate::report::graph::Graph;
use crate::store;
use crate::suite::Sighting;
use crate::words::{counted, quoted, shortened};

const MAX_PICTURES: usize = 24;
const MAX_FAULTS: usize = 50;

impl Writer<'_> {
    /// Of the first section's highest scorer, and random.
    pub(super) fn states(&mut self) -> Option<Markup> {
        let Section { groups, random, .. } = self.evidence.sections.first()?;
        let rivals = (0..groups.len()).filter(|at| at != random);
        let sides = [
            rivals.max_by(|&a, &b| groups[a].mean_score.total_cmp(&groups[b].mean_score))?,
            *random,
        ];
        let traces = sides.map(|side| self.evidence.traces[side].as_slice());
        let names = sides.map(|side| groups[side].name.as_str());
        let graph = Some(Graph::of(traces)).filter(|graph| !graph.0.is_empty())?;

        let pictures = graph.0.keys().enumerate().filter_map(|(index, name)| {
            Some((index, std::fs::read(store::state_picture(self.dir, name)).ok()?))
        });
        let (numbered, pictures): (Vec<usize>, Vec<_>) = pictures.take(MAX_PICTURES).unzip();
        let (drawing, drawn) = graph.draw(names, &numbered);
        let which = match drawn < graph.0.len() {
            true => format!("The {drawn} most reached of {} states", graph.0.len()),
            false => format!("The {}", counted(drawn, "state")),
        };
        let runs = counted(traces[0].len() + traces[1].len(), "run");
        let caption = format!("{which} in {runs}. Each ring is one action further from the start.");
        let states = numbered.iter().filter_map(|&index| graph.0.get_index(index));
        Some(html! {
            section #states {
                h2 { "The states" }
                (self.figure("states", &drawing, &caption))
                div.gallery {
                    @for (((name, state), png), number) in states.zip(&pictures).zip(1..) {
                        figure {
                            (image(png, &state.title(name)))
                            figcaption {
                                b { (number) } " " (state.title(name)) br; (state.reached(names))
                            }
                        }
                    }
                }
            }
        })
    }

    pub(super) fn faults(&self) -> Markup {
        let Evidence { faults, fault_runs, .. } = self.evidence;
        let all: Vec<&Sighting> = faults.faults.iter().chain(&faults.known_faults).collect();
        html! {
            section #faults {
                h2 { "Faults" }
                p {
                    (counted(all.len(), "distinct fault"))
                    " in " (counted(fault_runs, "recorded run")) "."
                    @if all.len() > MAX_FAULTS { " These are the first " (MAX_FAULTS) "." }
                }
                @for sighting in all.into_iter().take(MAX_FAULTS) { (self.fault(sighting)) }
            }
        }
    }

    fn fault(&self, Sighting { id, fault, runs, trace, .. }: &Sighting) -> Markup {
        let screenshot = std::fs::read(store::fault_screenshot(self.dir, fault)).ok();
        // The run directory may have moved since the trace's path was written down.
        let trace = trace.file_stem().map(|key| store::trace_name(&key.to_string_lossy()));
        let trace = trace.map(|name| self.dir.join(name)).filter(|path| path.is_file());
        html! {
            article.fault {
                div {
                    h3 { (shortened(&fault.message, 400)) }
                    p.quiet {
                        (format!("{:?}", fault.kind)) " " (id) ", in " (counted(runs, "run"))
                        @if fault.known { "; listed as known" }
                    }
                    @for (heading, lines) in [("Stack", &fault.stack), ("Console", &fault.console)] {
                        @if !lines.is_empty() {
                            details { summary { (heading) } pre { (lines.join("\n")) } }
                        }
                    }
                    @if let Some(trace) = trace { pre { "evolve replay " (quoted(trace)) } }
                }
                @if let Some(small) = screenshot.and_then(|png| Thumbnail::of(&png)) {
                    (image(&small.to_png(), "The screen just after the fault"))
                }
            }
        }
    }
}

fn image(png: &[u8], description: &str) -> Markup {
    html! { img src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } alt=(description); }
}
