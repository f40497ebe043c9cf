//! Puts the page together. `maud` escapes all text; only the style and our own figures go in raw.

mod application;
mod figures;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Evidence, PLOTS, Subject, svg, tree};
use crate::explore::Usage;
use crate::gui::Trace;
use crate::strategy::Strategy;
use crate::words::counted;

/// Whatever text gets onto the page, it can neither run nor fetch anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub struct Page {
    pub html: String,
    /// Each with the name of its file.
    pub figures: Vec<(String, String)>,
}

struct Writer<'a> {
    dir: &'a Path,
    evidence: &'a Evidence,
    figures: Vec<(String, String)>,
}

pub fn render(dir: &Path, subject: &Subject, evidence: &Evidence) -> Page {
    let mut writer = Writer { dir, evidence, figures: Vec::new() };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (evidence.title) " on " (subject.app) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (evidence.title) }
                    p.quiet {
                        "On " (subject.app) " · seed " (subject.seed)
                        @if let Some(totals) = evidence.totals {
                            " · " (counted(totals.runs, "run"))
                        }
                    }
                }
                (writer.verdict())
                (writer.generations(subject))
                @for (section, number) in evidence.sections.iter().zip(1..) {
                    (writer.measurements(section, number))
                }
                (writer.strategies())
                (writer.states().unwrap_or_default())
                (writer.faults())
                (writer.commands())
            }
        }
    };
    Page { html: svg::legal(&page.into_string()), figures: writer.figures }
}

impl Writer<'_> {
    fn figure(&mut self, name: &str, drawing: &str, caption: &str) -> Markup {
        self.figures.push((name.to_owned(), svg::legal(drawing)));
        html! {
            figure {
                div.scroll role="img" aria-label=(caption) { (PreEscaped(drawing)) }
                figcaption { (caption) " " code { (PLOTS) "/" (name) ".svg" } }
            }
        }
    }

    fn verdict(&self) -> Markup {
        let Evidence { finished, sections, .. } = self.evidence;
        html! {
            section #verdict {
                @if !finished { p.lead { "This work is not finished." } }
                @if sections.is_empty() {
                    p { "There is no verdict until fresh runs have been measured against random." }
                }
                @for section in sections {
                    h2 { "Verdict on " (section.title()) }
                    @for (at, sentence) in section.verdict.iter().enumerate() {
                        p.lead[at == 0] { (sentence) }
                    }
                }
            }
        }
    }

    fn strategies(&mut self) -> Markup {
        let Evidence { unconfirmed, sections, traces, .. } = self.evidence;
        let mut shown: Vec<Markup> = Vec::new();
        shown.extend(unconfirmed.iter().map(|best| self.strategy("Best so far", best, &[], 1)));
        for section in sections.iter().take(1) {
            for (at, group) in
                section.groups.iter().enumerate().filter(|(at, _)| *at != section.random)
            {
                shown.push(match group.strategy.parse() {
                    Ok(strategy) => self.strategy(&group.name, &strategy, &traces[at], at + 1),
                    Err(_) => {
                        html! { h3 { (group.name) } p { "The rival " code { (group.strategy) } } }
                    }
                });
            }
        }
        html! {
            @if !shown.is_empty() {
                section #strategies {
                    h2 { @if shown.len() == 1 { "The strategy" } @else { "The strategies" } }
                    @for strategy in shown { (strategy) }
                }
            }
        }
    }

    fn strategy(
        &mut self,
        name: &str,
        strategy: &Strategy,
        traces: &[Trace],
        number: usize,
    ) -> Markup {
        let usage = (!traces.is_empty()).then(|| Usage::of(traces));
        let caption = match usage {
            Some(_) => {
                "Each branch's share of the actions, and the new states that it finds in a run."
            }
            None => "The same, as a tree.",
        };
        html! {
            h3 { (name) " " span.quiet { (counted(strategy.size(), "node")) } }
            pre { (format!("{strategy:#}")) }
            @if let Some(tree) = tree::draw(strategy, usage.as_ref()) {
                (self.figure(&format!("strategy-{number}"), &tree, caption))
            }
        }
    }

    fn commands(&self) -> Markup {
        html! {
            section #reproduce {
                h2 { "Reproduce it" }
                @for (purpose, command) in &self.evidence.commands {
                    p { (purpose) ":" }
                    pre { (command) }
                }
                p.quiet {
                    "The config holds the seed. On a model, and without a time budget, the results "
                    "are the same every time. Report by evolve " (env!("CARGO_PKG_VERSION")) "."
                }
            }
        }
    }
}
