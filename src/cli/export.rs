//! `evolve export`: writes reduced web traces as Playwright tests.

use std::path::PathBuf;

use serde_json::json;

use super::Ending;
use super::app::{AppFlags, OutputFlags};
use super::console;
use super::reduce::ReduceFlags;
use super::replay::holder;
use crate::config::App;
use crate::error::{Error, Result};
use crate::files;
use crate::gui::Trace;
use crate::suite::export::{self, Level};
use crate::suite::{self, Purpose};
use crate::words::{counted, quoted};

#[derive(clap::Args)]
pub struct Export {
    /// A run directory, which is reduced first unless it has been; a reduction; or one trace
    source: PathBuf,
    /// How alike steps must be to become a shared function
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// The folder to make [default: playwright/ in the run directory]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    app: AppFlags,
}

impl Export {
    pub fn execute(self) -> Result<Ending> {
        let holder = holder(&self.source);
        let mut traces = match self.source.is_dir() {
            true => suite::reductions_of(&self.source)?,
            false => vec![Trace::load(&self.source)?],
        };
        let config = self.app.config(holder.as_deref())?;
        let App::Web(web) = &config.app else {
            return Err(Error::input(format!(
                "Playwright tests need one web application, not {}",
                config.app
            )));
        };
        let out = self.out.unwrap_or_else(|| holder.unwrap_or_default().join("playwright"));
        // People edit their tests.
        if out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::in_file(
                &out,
                "already exists and is never overwritten; choose another --out",
            ));
        }
        if traces.is_empty() {
            let report = ReduceFlags::default().reduce_run(
                &self.source,
                config.clone(),
                &OutputFlags::default(),
            )?;
            traces = suite::reductions_of(&report.output)?;
        }

        let known_faults = config.known_faults()?;
        let project =
            export::Export { web, offline: config.offline, known_faults, level: self.level }
                .project(&traces)?;
        for (name, text) in &project.files {
            files::create_parent(&out.join(name))?;
            files::write_atomic(&out.join(name), text)?;
        }
        let reproductions =
            traces.iter().filter(|it| Purpose::of(it) == Some(Purpose::Reproduction)).count();
        if self.json {
            let (tests, output) = (traces.len(), out.to_string_lossy());
            console::print_json(
                &json!({"tests": tests, "reproductions": reproductions, "functions": project.functions, "output": output}),
            )?;
            return Ok(Ending::Done);
        }
        let mut lines = vec![format!(
            "Wrote {} and {}.",
            counted(traces.len(), "test"),
            counted(project.functions, "shared function")
        )];
        if reproductions > 0 {
            lines.push(format!(
                "{} will fail until the fault is fixed.",
                counted(reproductions, "reproduction")
            ));
        }
        lines.push(format!("Next: cd {} && npm install && npm test", quoted(&out)));
        console::print(lines.join("\n")).map(|()| Ending::Done)
    }
}
