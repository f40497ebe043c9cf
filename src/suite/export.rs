//! Reduced web traces as a Playwright project.

mod checks;
pub mod common;
mod setup;
mod sharing;
mod statement;
mod steps;

use std::fmt::Write;

use indexmap::IndexSet;

use super::reduced::Purpose;
use crate::driver::web::WebConfig;
use crate::error::Result;
use crate::gui::{Fault, FaultKind, KnownFaults, Trace};
use sharing::Function;
pub use statement::Level;
use statement::quote;

/// The files that are the same in every project.
const FIXED_FILES: [(&str, &str); 4] = [
    ("package.json", include_str!("export/project/package.json")),
    ("playwright.config.js", include_str!("export/project/playwright.config.js")),
    ("support/fixtures.js", include_str!("export/project/support/fixtures.js")),
    ("support/actions.js", include_str!("export/project/support/actions.js")),
];
/// What `support/actions.js` exports.
const HELPERS: [&str; 5] = ["answering", "at", "drag", "popup", "typeInto"];
/// A test is named after this many of its last steps.
const STEPS_IN_TITLE: usize = 3;

/// What to export for.
pub struct Export<'a> {
    /// The application.
    pub web: &'a WebConfig,
    /// Whether its pages may reach only its own hosts.
    pub offline: bool,
    /// The faults that fail no test.
    pub known_faults: KnownFaults,
    /// How alike steps must be to share a function.
    pub level: Level,
}

/// A Playwright project.
pub struct Project {
    /// Each file's name and text.
    pub files: Vec<(&'static str, String)>,
    /// How many shared functions the tests call.
    pub functions: usize,
}

impl Export<'_> {
    /// A project with a test for each trace.
    pub fn project(&self, traces: &[Trace]) -> Result<Project> {
        let tests: Vec<_> = traces.iter().map(steps::of_trace).collect::<Result<_>>()?;
        let (functions, bodies) = sharing::share(&tests, self.level);
        let mut spec = String::new();
        for (number, ((trace, steps), body)) in traces.iter().zip(&tests).zip(bodies).enumerate() {
            spec += &self.test(number + 1, trace, steps, body);
        }
        let shared = String::from_iter(functions.iter().map(Function::source));
        let names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        let spec = imports(&spec, &["expect", "test"], &names) + &spec;

        let mut files = FIXED_FILES.map(|(name, text)| (name, text.to_owned())).to_vec();
        files.push(("support/application.js", setup::source(self.web, self.offline)));
        files.push(("regression.spec.js", spec));
        if !functions.is_empty() {
            files.push(("steps.js", imports(&shared, &["expect"], &[]) + &shared));
        }
        Ok(Project { files, functions: functions.len() })
    }

    fn test(
        &self,
        number: usize,
        trace: &Trace,
        steps: &[steps::Step],
        body: Vec<String>,
    ) -> String {
        let mut faults = trace.faults();
        // A reproduction's own fault is the last that it meets.
        let guarded = faults.pop_if(|_| Purpose::of(trace) == Some(Purpose::Reproduction));
        let heard = faults
            .iter()
            .filter(|it| matches!(it.kind, FaultKind::Exception | FaultKind::ServerError));
        let mut tolerated: IndexSet<_> = heard.map(as_reported).collect();
        tolerated.retain(|message| guarded.as_ref().is_none_or(|it| as_reported(it) != *message));

        let is_known = guarded.as_ref().is_some_and(|fault| self.known_faults.lists(fault));
        let mut lines =
            Vec::from_iter(is_known.then(|| r#"test.fail(true, "a known fault");"#.to_owned()));
        lines.extend(
            tolerated.iter().map(|message| format!("faults.tolerate({});", quote(message))),
        );
        lines.extend(checks::at_start(trace).filter(|_| steps.is_empty()).map(|it| it.to_string()));
        lines.extend(body);
        lines.extend(guarded.iter().flat_map(guard_against));

        let fixtures =
            if guarded.is_none() && tolerated.is_empty() { "page" } else { "page, faults" };
        let title = guarded
            .map_or_else(|| title(steps), |it| format!("does not meet: {}", as_reported(&it)));
        let title = quote(&format!("{number}. {title:.120}"));
        format!("\ntest({title}, async ({{ {fixtures} }}) => {{\n{}}});\n", indented(&lines))
    }
}

/// The lines that fail if `fault` has been met.
fn guard_against(fault: &Fault) -> impl Iterator<Item = String> {
    let shown = fault.message.split_once(": ").filter(|_| fault.kind == FaultKind::SuspiciousText);
    let absent = shown
        .map(|(_, text)| format!("await expect(page.getByText({})).toHaveCount(0);", quote(text)));
    ["await faults.expectNone();".to_owned()].into_iter().chain(absent)
}

/// A fault's message as `support/fixtures.js` words it, with a `#` for each number and id. A test
/// has no stack to go by, so quoted names stay.
fn as_reported(fault: &Fault) -> String {
    let gist = Fault::new(fault.kind, &fault.message).gist();
    gist.trim_start_matches("Uncaught ").trim_start_matches("(in promise) ").to_owned()
}

fn title(steps: &[steps::Step]) -> String {
    let last = &steps[steps.len().saturating_sub(STEPS_IN_TITLE)..];
    match last.iter().map(|step| format!("{:.36}", step.words)).collect::<Vec<_>>().join(", ") {
        words if words.is_empty() => "shows the start screen".to_owned(),
        words => words,
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().flat_map(|line| ["  ", line, "\n"]).collect()
}

/// The imports of those fixtures, helpers and shared functions that `source` calls.
fn imports(source: &str, fixtures: &[&str], shared: &[&str]) -> String {
    let is_called = |name: &&str| {
        [" ", "(", "\n"].iter().any(|before| source.contains(&format!("{before}{name}(")))
    };
    let mut imports = String::new();
    for (names, file) in
        [(&HELPERS[..], "support/actions"), (fixtures, "support/fixtures"), (shared, "steps")]
    {
        let called: Vec<_> = names.iter().copied().filter(is_called).collect();
        let _ = match called.len() {
            0 => Ok(()),
            1..=3 => writeln!(imports, "import {{ {} }} from \"./{file}.js\";", called.join(", ")),
            _ => writeln!(
                imports,
                "import {{\n  {},\n}} from \"./{file}.js\";",
                called.join(",\n  ")
            ),
        };
    }
    imports
}
