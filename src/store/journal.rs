//! A line for each finished run on a real application, written at once, so that none is run twice.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{keep_picture, keep_screenshots, state_picture, trace_name};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::gui::{Run, Trace};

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

/// The runs in the journal of `dir`, each with the name of its trace. It only reads, so another
/// process may be at work there.
pub fn journalled_runs(dir: &Path) -> Result<impl Iterator<Item = (Run, String)> + use<>> {
    let path = dir.join(FILE);
    let file = path.exists().then(|| File::open(&path)).transpose().at(&path)?;
    let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    let entries = lines.map_while(Result::ok).flat_map(|line| serde_json::from_slice(&line));
    Ok(entries.map(|Entry { run, key, .. }| (run, trace_name(&key))))
}

impl Journal {
    /// Opens the journal in `dir`, or begins it. A line that is not whole is a run to make again.
    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(FILE);
        let file = File::options().create(true).read(true).append(true).open(&path).at(&path)?;
        let mut reader =
            BufReader::new(file.try_clone().at(&path)?.take(file.metadata().at(&path)?.len()));
        let mut journal = Self {
            dir: dir.to_owned(),
            file,
            runs: FxHashMap::default(),
            totals: Totals::default(),
        };
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).at(&path)? > 0 {
            if let Ok(files::Versioned { version }) = serde_json::from_slice(&line) {
                files::check_version(version, VERSION)
                    .map_err(|error| Error::in_file(&path, error))?;
            }
            if let Ok(entry) = serde_json::from_slice(&line) {
                journal.remember(entry);
            }
            if !line.ends_with(b"\n") {
                journal.file.write_all(b"\n").at(&path)?;
                break;
            }
            line.clear();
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
