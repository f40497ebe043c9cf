//! `evolve report`: writes the report again, or of work that is still going on.

use std::path::{Path, PathBuf};

use super::Ending;
use super::console::{self, Console};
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
        let subject = Config::of_run(&self.run)?.subject();
        let page = report::write(&self.run, &subject, Console::shared().as_ref())?;
        match self.json {
            true => console::print_json(&serde_json::json!({ "report": page.to_string_lossy() })),
            false => console::print(page.display()),
        }?;
        Ok(Ending::Done)
    }
}

/// A line that says where the report is, if there is one.
pub fn mention(dir: &Path) -> Option<String> {
    let page = dir.join(report::FILE);
    page.is_file().then(|| format!("Report:        {}", page.display()))
}
