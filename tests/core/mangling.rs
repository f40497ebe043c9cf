//! Fuzzing: every sort of file that we read is mangled at random, and must be read or refused.
//!
//! `EVOLVE_FUZZ=100 cargo test --test core mangling` makes a hundred times as many tries.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use rand::RngExt;
use rand::seq::IndexedRandom;
use regex::bytes::Regex;
use strategy_evolver::gui::Trace;
use strategy_evolver::internals::seed::{self, Rng};
use strategy_evolver::internals::{Config, Language, Parameters, read_metrics};
use strategy_evolver::{Evolver, Result, Strategy};

use crate::common::{EVOLVE, Ended, Workspace};
use crate::{random_strategies, stored};

/// What tends to break a reader, between bars.
const TRAPS: &str = r#"0|1|-1|99|4294967295|18446744073709551615|1e308|1e-320|NaN|null|None|true|""|"|[]|{}|()|[|(|)|,|;|:|=|\|#|//|é|🙂|\u0000|"#;

fn tries(usual: u64) -> u64 {
    usual * std::env::var("EVOLVE_FUZZ").map_or(1, |factor| factor.parse().unwrap())
}

/// `sample` with a few of its numbers, words, lists or bytes changed.
fn mangled(sample: &[u8], rng: &mut Rng) -> Vec<u8> {
    static PARTS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [r"\b[0-9][0-9.]*\b", r"[\w.-]+", r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}", r"(?s-u).|$"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let traps: Vec<_> = TRAPS.split('|').chain(["\r", "\n", "\0", "\u{feff}"]).collect();
    let mut text = sample.to_vec();
    for _ in 0..rng.random_range(1..=2) {
        let parts: Vec<_> = PARTS.choose(rng).unwrap().find_iter(&text).collect();
        let (Some(part), Some(other)) = (parts.choose(rng), parts.choose(rng)) else { continue };
        let (range, new) = match rng.random_range(0..12) {
            0 => (part.start()..text.len(), Vec::new()),
            1 => (part.range(), vec![rng.random()]),
            2..=4 => (part.range(), other.as_bytes().to_vec()),
            5..=7 => (part.range(), traps[rng.random_range(0..6)].into()),
            _ => (part.range(), traps.choose(rng).unwrap().as_bytes().to_vec()),
        };
        text.splice(range, new);
    }
    text
}

/// Has `read` take mangled copies of the samples, as the file `name`. Some must get past its checks,
/// or the tries would only be scratching the surface.
fn fuzz(name: &str, samples: &[String], read: impl Fn(&Path) -> Result<()>) {
    let (workspace, mut rng) = (Workspace::new(), seed::rng(1));
    let mut accepted = 0;
    for sample in samples.iter().cycle().take(tries(500) as usize) {
        let text = mangled(sample.as_bytes(), &mut rng);
        let path = workspace.write(name, &text);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&path)));
        let outcome = outcome.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&text)));
        accepted += u64::from(outcome.is_ok());
    }
    assert!((1..tries(500)).contains(&accepted), "{accepted} of the copies of {name} were read");
}

fn own_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn strategies_in_each_form_and_in_lists() {
    let trees = [Language::Classic, Language::Full].map(|language| random_strategies(language, 12));
    let forms =
        |tree: &Strategy| [format!("{tree:#}"), tree.to_ron()].into_iter().chain(tree.to_testar());
    let mut samples: Vec<_> = trees.iter().flatten().flat_map(forms).collect();
    samples.push(trees[0].iter().map(|tree| tree.to_testar().unwrap() + "\n").collect());
    samples.push("Fitness: Standardized=0.5\nTree 0:\n (if-then-else (not\n type-actions-available) escape random-action)\n".into());
    fuzz("strategy.txt", &samples, |path| {
        let strategy = Strategy::named(path.to_str().unwrap())?;
        assert_eq!(strategy.to_string().parse::<Strategy>().unwrap(), strategy);
        assert!(strategy.simplified().size() <= strategy.size());
        Ok(())
    });
}

#[test]
fn models() {
    let json = crate::input::MODEL;
    let ron = r#"(version: 1, start: "a", states: [(id: "a", actions: [(id: "x", type: click, form: "f", to: {"a": 1.5})])])"#;
    fuzz("model", &[json.into(), ron.into()], |path| {
        Evolver::model(path).jobs(1).actions(9).run(&Strategy::named("general")?, 1).map(drop)
    });
}

#[test]
fn configs() {
    let samples = ["examples/django.ron", "examples/vlc.ron", "tests/stored/1/koza/config.ron"];
    fuzz("evolve.ron", &samples.map(own_file), |path| {
        let mut config = Config::load(path)?;
        let abilities = config.target()?.abilities;
        config.settle_search(&abilities).map(drop)
    });
}

#[test]
fn traces() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1/guided/traces");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let samples: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    fuzz("trace.json", &samples, |path| {
        let trace = Trace::load(path)?;
        assert_eq!(trace.discoveries().count(), trace.actions());
        Ok(())
    });
}

#[test]
fn ecj_parameters() {
    let sample = "parent.0 = koza.params\ngenerations = 3\njobs = 2\nseed.0 = 7\nbreed.elite-fraction.0 = 0.1\n\
        gp.koza.half.max-depth = 4\nselect.tournament.size = 2.5\ngp.koza.xover.tries = 2\n\
        pop.subpop.0.species.pipe.num-sources = 1\ngp.fs.0.size = 1\ngp.fs.0.func.0 = my.RandomAction\n\
        gp.fs.0.func.0.nc = leaf\ngp.nc.size = 1\ngp.nc.0.name = leaf\ngp.nc.0.size = 0\ngp.nc.0.returns = action\n";
    fuzz("test.params", &[sample.into()], |path| {
        Parameters::load(Some(path), &[])?.breeding.validate()
    });
}

#[test]
fn metrics() {
    let both = "Actions,UniqueStates,Severity,ActionsExecuted,AbstractStates\n3,1,9.0E-8,1,2\n3,1,0,2,2\n3,2,0,3,2\n";
    fuzz("ecj_sequence_1.csv", &[both.into(), both.replace(',', ";")], |path| {
        std::fs::copy(path, path.with_file_name("actions_sequence_1.csv")).unwrap();
        read_metrics(path.parent().unwrap(), 1, true).map(drop)
    });
}

/// `evolve` with a gibibyte of address space, which must end in order.
fn capped(workspace: &Workspace, arguments: &str) -> Ended {
    let mut command = Command::new("sh");
    command.args(["-c", &format!(r#"ulimit -v 1048576; exec "$0" {arguments}"#), EVOLVE]);
    // Each thread reserves address space that it never uses.
    command.env("MALLOC_ARENA_MAX", "1").env("RAYON_NUM_THREADS", "2");
    Ended::of(command.current_dir(workspace.path("")))
}

#[test]
fn the_files_of_a_run_directory() {
    let mut rng = seed::rng(1);
    let cases = [
        ("koza", "checkpoint.json", "resume run --generations 3 --jobs 1"),
        ("koza", "top.json", "inspect run"),
        ("koza", "result.json", "report run"),
        ("koza", "generations.csv", "report run"),
        ("guided", "checkpoint.json", "resume run --max-runs 21 --jobs 1"),
        ("guided", "journal.jsonl", "report run"),
        ("guided", "result.json", "resume run"),
        ("comparison", "plan.json", "report run"),
        ("comparison", "comparison.json", "report run"),
        ("comparison", "comparison.json", "resume run --jobs 1"),
    ];
    for (fixture, file, arguments) in cases.into_iter().cycle().take(tries(60) as usize) {
        let workspace = stored::copy_of(fixture);
        let config = workspace.read("run/config.ron");
        workspace.write("run/config.ron", config.replace(r#"Custom("a ladder")"#, "Editor"));
        let text = mangled(workspace.read(&format!("run/{file}")).as_bytes(), &mut rng);
        workspace.write(&format!("run/{file}"), &text);
        let ended = capped(&workspace, arguments);
        assert!(
            matches!(ended.status, 0 | 2),
            "{file}: {}\n{ended:?}",
            String::from_utf8_lossy(&text)
        );
    }
}

#[test]
fn what_is_past_a_limit_is_refused_under_a_cap_on_memory() {
    let workspace = Workspace::new();
    workspace.write("words.ron", r#"(app: Web(url: "http://127.0.0.1:1/"), words: "file")"#);
    let deep = |open: &str| open.repeat(100_000);
    for (arguments, text) in [
        ("inspect file", deep("(")),
        ("inspect file", deep("chance 5 then ")),
        ("inspect file", deep("Pick(Untried, ")),
        ("inspect file", format!("if-then-else:{}", deep("not:"))),
        ("inspect file", format!("pick {} untried else escape", deep("not "))),
        ("--config file", deep("(app: Several([")),
        ("--model file", format!(r#"{{"states": [{{"actions": [{{"to": {}"#, deep("["))),
        ("--model file", format!("(states: [(actions: [(to: {}", deep("("))),
    ] {
        workspace.write("file", text);
        capped(&workspace, arguments).expect_error(2, "limit");
    }
    // It takes no room on the disk.
    std::fs::File::create(workspace.path("file")).unwrap().set_len(8 << 30).unwrap();
    for reader in ["inspect", "--config", "--model", "--params", "--properties", "replay"] {
        capped(&workspace, &format!("{reader} file"))
            .expect_error(2, "file: larger than the limit");
    }
    capped(&workspace, "--config words.ron").expect_error(2, "file: larger than the limit");
    capped(&workspace, "inspect /dev/zero").expect_error(2, "larger than the limit");
}
