//! A line for each finished run on a real application, written at once, so that none is run twice.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{keep_picture, keep_screenshots, state_picture, trace_name};
use crate::error::{AtPath, Error, Result};
use crate::gui::{Run, Trace};
use crate::progress::Progress;
use crate::{files, words};

const FILE: &str = "journal.jsonl";
const VERSION: u32 = 1;

/// What has been spent on the application.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Runs that finished.
    pub runs: u64,
    /// Their actions.
    pub actions: u64,
    /// The time spent working, without the time between an interruption and its resumption.
    pub seconds: f64,
}

impl Totals {
    /// Counts one more run.
    pub(crate) fn add(&mut self, run: &Run) {
        self.runs += 1;
        self.actions += u64::from(run.measures.actions);
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    key: String,
    seconds: f64,
    run: Run,
}

/// The finished runs of one run directory, by a key that names the job.
pub struct Journal {
    dir: PathBuf,
    file: File,
    /// Without their traces, which stay on disk.
    runs: FxHashMap<String, Run>,
    totals: Totals,
}

/// Hands `each` the runs in the journal of `dir`, with the names of their traces. It only reads, so
/// another process may be at work there.
pub fn journalled_runs(
    dir: &Path,
    progress: &dyn Progress,
    mut each: impl FnMut(Run, String),
) -> Result<()> {
    let path = dir.join(FILE);
    if path.exists() {
        read(&path, progress, |entry| each(entry.run, trace_name(&entry.key)))?;
    }
    Ok(())
}

/// Hands `each` the entries, and says whether the last line has its ending. A line that was cut
/// short is passed over. So is a damaged one, and `progress` hears of those.
fn read(path: &Path, progress: &dyn Progress, mut each: impl FnMut(Entry)) -> Result<bool> {
    let file = File::open(path).at(path)?;
    let size = file.metadata().at(path)?.len();
    let mut reader = BufReader::new(file.take(size));
    let (mut line, mut is_ended, mut damaged) = (Vec::new(), true, Vec::new());
    for number in 1.. {
        line.clear();
        if reader.read_until(b'\n', &mut line).at(path)? == 0 {
            break;
        }
        is_ended = line.ends_with(b"\n");
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if let Ok(files::Versioned { version }) = serde_json::from_slice(json) {
            files::check_version(version, VERSION).map_err(|error| Error::in_file(path, error))?;
        }
        for entry in serde_json::Deserializer::from_slice(json).into_iter() {
            match entry {
                Ok(entry) => each(entry),
                Err(error) if error.is_eof() => {}
                Err(_) => damaged.push(number),
            }
        }
    }
    if let Some(first) = damaged.first() {
        progress.note(&format!(
            "{}: left out {}, from line {first}: damaged, or not in UTF-8",
            path.display(),
            words::counted(damaged.len(), "line"),
        ));
    }
    Ok(is_ended)
}

impl Journal {
    /// Opens the journal in `dir`, or begins it. A line that is not whole is a run to make again.
    pub fn open(dir: &Path, progress: &dyn Progress) -> Result<Self> {
        let path = dir.join(FILE);
        let file = File::options().create(true).append(true).open(&path).at(&path)?;
        let (runs, totals) = Default::default();
        let mut journal = Self { dir: dir.to_owned(), file, runs, totals };
        if !read(&path, progress, |entry| journal.remember(entry))? {
            journal.file.write_all(b"\n").at(&path)?;
        }
        Ok(journal)
    }

    /// The run called `key`, if it finished. Its trace is read only if asked for, and is left out
    /// if its file has been lost.
    pub fn get(&self, key: &str, with_trace: bool) -> Option<Run> {
        let run = self.runs.get(key)?.clone();
        let trace = with_trace.then(|| Trace::load(&self.dir.join(trace_name(key))).ok()).flatten();
        Some(Run { trace: trace.map(Box::new), ..run })
    }

    /// Stores a run and its trace, `elapsed` into the work.
    pub fn record(&mut self, key: &str, run: &Run, elapsed: Duration) -> Result<()> {
        if let Some(trace) = &run.trace {
            trace.save(&self.dir.join(trace_name(key)))?;
        }
        for picture in &run.pictures {
            keep_picture(&state_picture(&self.dir, &picture.state), &picture.png)?;
        }
        let (measures, faults) = (run.measures.clone(), run.faults.clone());
        let mut run = Run { seed: run.seed, measures, faults, ..Run::default() };
        keep_screenshots(&self.dir, &mut run.faults)?;
        let entry =
            Entry { version: VERSION, key: key.to_owned(), seconds: elapsed.as_secs_f64(), run };
        let line = serde_json::to_string(&entry).expect("an entry is plain data") + "\n";
        self.file
            .write_all(line.as_bytes())
            .and_then(|()| self.file.sync_data())
            .at(&self.dir.join(FILE))?;
        self.remember(entry);
        Ok(())
    }

    /// Of every run in the journal.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    fn remember(&mut self, entry: Entry) {
        self.totals.seconds = self.totals.seconds.max(entry.seconds);
        self.runs.entry(entry.key).or_insert_with(|| {
            self.totals.add(&entry.run);
            entry.run
        });
    }
}
