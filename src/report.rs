//! `report.html`: one page that shows what a search or a comparison found. It has no scripts and
//! needs no network. Its figures are also saved under `plots/`.

mod evidence;
mod graph;
mod page;
mod plots;
mod svg;
mod tree;

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files;
use crate::fitness::Scoring;
use crate::progress::Progress;
use crate::words::quoted;
use evidence::Evidence;

/// The page, in its run directory.
pub const FILE: &str = "report.html";
const PLOTS: &str = "plots";

/// What the run directory's config says of the work.
pub struct Subject {
    /// The application, in words.
    pub app: String,
    /// How runs were scored.
    pub scoring: Scoring,
    /// Where every other seed came from.
    pub seed: u64,
    /// Whether it describes a search.
    pub is_search: bool,
}

/// Writes the report on the run directory `dir`, as far as its work has come. Returns the page's path.
pub fn write(dir: &Path, subject: &Subject, progress: &dyn Progress) -> Result<PathBuf> {
    let page = page::render(dir, subject, &Evidence::load(dir, subject, progress)?);
    for (name, svg) in &page.figures {
        let path = dir.join(PLOTS).join(format!("{name}.svg"));
        files::create_parent(&path)?;
        files::write_atomic(&path, svg)?;
    }
    let path = dir.join(FILE);
    files::write_atomic(&path, page.html).map(|()| path)
}

/// Writes the report of finished work, whose results stand even if that fails.
pub fn after_work(dir: &Path, subject: &Subject, progress: &dyn Progress) {
    progress.status("writing the report");
    if let Err(error) = write(dir, subject, progress) {
        progress.note(&format!(
            "the results are saved, but the report is not: {error}; try `evolve report {}`",
            quoted(dir)
        ));
    }
}
