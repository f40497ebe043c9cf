//! A long search on a real web application, while its browsers, their pages, its servers and
//! `evolve` itself are killed at random. It fails if a finished run is lost, anything is left
//! behind, or memory or disk use grow. It needs Linux.
//!
//! ```sh
//! scripts/install-apps.sh jsoneditor
//! cargo bench --bench soak [-- TIME]
//! ```

#[path = "../tests/common/mod.rs"]
mod common;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;
use strategy_evolver::gui::Trace;
use strategy_evolver::internals::seed;
use sysinfo::{Process, ProcessRefreshKind, RefreshKind, System};

use common::{Workspace, wait_until};

const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/jsoneditor.ron");
/// Each with a part of its command line.
const VICTIMS: [(&str, &str); 4] = [
    ("browser", "--no-startup-window"),
    ("page", "--type=renderer"),
    ("server", "http.server"),
    ("evolve", common::EVOLVE),
];
/// The mean number of seconds from one kill to the next.
const CALM: u32 = 15;
/// The most that memory, or disk for a run, may be later on, against the first third.
const FLAT: f64 = 1.5;

/// What one third of the time saw.
#[derive(Default)]
struct Third {
    runs: usize,
    disk: u64,
    /// The most memory at once: of `evolve`, and of all its processes.
    own_memory: u64,
    all_memory: u64,
}

struct Soak {
    workspace: Workspace,
    /// The journal's whole lines when it was last read.
    journal: String,
    starts: u64,
}

impl Soak {
    /// Each start has new limits, so that a search which has stopped early goes on.
    fn start(&mut self) -> Child {
        self.starts += 1;
        let arguments = match self.starts {
            1 => format!(
                "--config {} --seed 1 --jobs 2 --out run --budget 1day",
                shlex::try_quote(CONFIG).unwrap()
            ),
            starts => format!("resume run --budget {}s", 86_400 + starts),
        };
        let mut command = self.workspace.command(&arguments);
        command.env("TMPDIR", self.workspace.path("tmp")).stdout(Stdio::null()).spawn().unwrap()
    }

    /// Visits all that we started. Chromium overwrites its environment, so the folder tells them.
    fn each_process(&self, mut visit: impl FnMut(&Process, &str)) {
        let details = ProcessRefreshKind::everything().without_tasks();
        let system = System::new_with_specifics(RefreshKind::nothing().with_processes(details));
        let folder = self.workspace.path("");
        let mark = folder.to_str().unwrap();
        for process in system.processes().values() {
            let [line, environment] = [process.cmd(), process.environ()]
                .map(|words| words.join(" ".as_ref()).to_string_lossy().into_owned());
            if process.cwd().is_some_and(|cwd| cwd.starts_with(&folder))
                || environment.contains(mark)
            {
                visit(process, &line);
            }
        }
    }

    fn expect_nothing_left(&self) {
        wait_until("no process and no temporary folder is left", || {
            let mut left = self.workspace.path("tmp").read_dir().unwrap().count();
            self.each_process(|_, _| left += 1);
            left == 0
        });
    }

    /// The finished runs, which must include all that had finished before.
    fn read_journal(&mut self) -> Vec<Value> {
        let mut now =
            std::fs::read_to_string(self.workspace.path("run/journal.jsonl")).unwrap_or_default();
        now.truncate(now.rfind('\n').map_or(0, |end| end + 1));
        assert!(now.starts_with(&self.journal), "the journal has lost a run");
        self.journal = now;
        self.journal.lines().flat_map(serde_json::from_str).collect()
    }

    /// Lets the search end in order, and checks that it counts each finished run once.
    fn finish(&mut self) -> usize {
        let runs = self.read_journal().len();
        let result = self.workspace.json(&format!("resume run --max-runs {}", runs + 80));
        let entries = self.read_journal();
        let keys: HashSet<_> = entries.iter().map(|entry| entry["key"].as_str().unwrap()).collect();
        assert_eq!((keys.len(), &result["runs"]), (entries.len(), &entries.len().into()));
        for key in &keys {
            Trace::load(&self.workspace.path(&format!("run/traces/{key}.json"))).unwrap();
        }
        keys.len()
    }
}

fn size_of(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| size_of(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

fn main() {
    let time = std::env::args().skip(1).find_map(|word| humantime::parse_duration(&word).ok());
    let time = time.unwrap_or(Duration::from_secs(30 * 60));
    let mut soak = Soak { workspace: Workspace::new(), journal: String::new(), starts: 0 };
    std::fs::create_dir(soak.workspace.path("tmp")).unwrap();
    let (mut rng, mut kills) = (seed::rng(1), BTreeMap::<&str, u32>::new());
    let mut evolve = soak.start();
    let (mut thirds, mut before) = (<[Third; 3]>::default(), (0, 0));
    for (number, third) in thirds.iter_mut().enumerate() {
        let end = Instant::now() + time / 3;
        while Instant::now() < end {
            std::thread::sleep(Duration::from_secs(1));
            // A restart would hide a leak, so `evolve` is spared in the middle third.
            let victims = &VICTIMS[..VICTIMS.len() - usize::from(number == 1)];
            let victim = victims.choose(&mut rng).filter(|_| rng.random_ratio(1, CALM));
            let (mut memory, mut is_done) = (0, false);
            soak.each_process(|process, line| {
                memory += process.memory();
                if process.pid().as_u32() == evolve.id() {
                    third.own_memory = third.own_memory.max(process.memory());
                }
                if let Some((name, _)) = victim.filter(|(_, sign)| !is_done && line.contains(sign))
                {
                    is_done = process.kill();
                    *kills.entry(name).or_default() += u32::from(is_done);
                }
            });
            third.all_memory = third.all_memory.max(memory);
            if let Some(status) = evolve.try_wait().unwrap() {
                assert!(status.code().is_none_or(|code| code == 0), "evolve gave up: {status}");
                soak.expect_nothing_left();
                soak.read_journal();
                evolve = soak.start();
            }
        }
        let now = (soak.read_journal().len(), size_of(&soak.workspace.path("run")));
        (third.runs, third.disk, before) = (now.0 - before.0, now.1 - before.1, now);
    }
    evolve.kill().and_then(|()| evolve.wait()).unwrap();
    soak.expect_nothing_left();
    let runs = soak.finish();

    println!("{runs} runs, each counted once. Kills: {kills:?}\n");
    println!(
        "| Third | Runs | KiB of disk a run | Peak MiB, evolve | With browsers and servers |\n|---|---|---|---|---|"
    );
    let costs = thirds.map(|Third { runs, disk, own_memory, all_memory }| {
        (runs, [(disk / runs as u64) >> 10, own_memory >> 20, all_memory >> 20])
    });
    for (number, (runs, [disk, own, all])) in (1..).zip(costs) {
        println!("| {number} | {runs} | {disk} | {own} | {all} |");
    }
    let is_flat =
        |at: usize| costs.iter().all(|(_, cost)| cost[at] as f64 <= FLAT * costs[0].1[at] as f64);
    assert!((0..3).all(is_flat), "something has grown");
}
