//! `evolve report`, and the report that ends every search and comparison.

use std::path::{Path, PathBuf};

use super::Ending;
use super::console::{self, quoted};
use crate::config::Config;
use crate::error::Result;
use crate::report;
use crate::store::RunDir;

#[derive(clap::Args)]
pub struct Report {
    /// The run directory of a search or a comparison, finished or not
    run: PathBuf,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Report {
    pub fn execute(self) -> Result<Ending> {
        // It takes no lock, so that it can show work that is still going on.
        RunDir::require(&self.run)?;
        let page = write(&self.run)?;
        match self.json {
            true => console::print_json(&serde_json::json!({ "report": page.to_string_lossy() })),
            false => console::print(page.display()),
        }?;
        Ok(Ending::Done)
    }
}

fn write(dir: &Path) -> Result<PathBuf> {
    let config = Config::of_run(dir)?;
    let (app, seed) = (config.app.to_string(), config.seed.unwrap_or_default());
    let is_search = config.search.method.is_some();
    report::write(dir, &report::Subject { app, scoring: config.scoring(), seed, is_search })
}

/// Writes the report of finished work, whose results stand even if that fails.
pub fn after_work(dir: &Path) {
    if let Err(error) = write(dir) {
        console::say(format_args!(
            "note: the results are saved, but the report is not: {error}; try `evolve report {}`",
            quoted(dir)
        ));
    }
}

/// A line that says where the report is, if there is one.
pub fn mention(dir: &Path) -> Option<String> {
    let page = dir.join(report::FILE);
    page.is_file().then(|| format!("Report:        {}", page.display()))
}
