use proptest::prelude::*;
use strategy_evolver::internals::{Amount, Op, Parameters, Params, Rates};

use crate::common::{Workspace, reference};

const KOZA: &str = "parent.0 = ../../gp/koza/koza.params\n";
const PIPE: &str = "pop.subpop.0.species.pipe";
const SMALL: &str = "--actions 10 --runs 1 --seed 3";

fn load(text: &str, overrides: &[&str]) -> Result<Parameters, String> {
    let workspace = Workspace::new();
    let overrides: Vec<_> = overrides.iter().map(|pair| pair.to_string()).collect();
    Parameters::load(Some(&workspace.write("test.params", text)), &overrides)
        .map_err(|error| error.to_string())
}

#[test]
fn the_thesis_file_is_the_preset_in_any_order_of_functions() {
    let Some(file) = reference("ecj/test.params") else { return };
    let workspace = Workspace::new();
    let result = |options: &str, out: &str| {
        let json = workspace.json(&format!("{options} --actions 10 --seed 7 --out {out}"));
        let files = ["config.ron", "top.json"].map(|name| workspace.read(&format!("{out}/{name}")));
        (json["best"].clone(), json["runs"].clone(), files)
    };
    let preset = result("--preset thesis", "preset");
    assert_eq!(result(&format!("--params {}", file.display()), "params"), preset);

    let text = std::fs::read_to_string(file).unwrap();
    let reversed =
        regex::Regex::new(r"func\.(\d+)").unwrap().replace_all(&text, |found: &regex::Captures| {
            format!("func.{}", 33 - found[1].parse::<u32>().unwrap())
        });
    workspace.write("reversed.params", reversed.as_bytes());
    assert_eq!(result("--params reversed.params", "reversed"), preset);
}

#[test]
fn the_stock_parents_give_the_same_as_ecj_flattens_them_to() {
    let Some(file) = reference("ecj/test.params") else { return };
    let Some(flattened) = reference("ecj/ecj-effective.params") else { return };
    let load = |file: &std::path::Path| Parameters::load(Some(file), &[]).unwrap();
    assert_eq!(load(&file), load(&flattened));
    assert_eq!(load(&file).breeding, Params::thesis());
}

#[test]
fn an_absent_stock_parent_gives_kozas_values() {
    for parent in [KOZA, "parent.0 = @ec.gp.GPDefaults koza/koza.params"] {
        let Parameters { breeding, population, generations, .. } = load(parent, &[]).unwrap();
        assert_eq!((population, generations), (Some(1024), Some(51)));
        assert_eq!(
            (breeding.tournament, breeding.elites),
            (Amount::Count(7.0), Amount::Count(0.0))
        );
        assert_eq!(breeding.rates, Rates { crossover: 0.9, reproduction: 0.1, ..Rates::default() });
        assert_eq!((breeding.initial_depth, breeding.node_choice.terminals), ((2, 6), 0.1));
    }
    assert_eq!(load("jobs = 1", &[]).unwrap().breeding, Params::thesis());
    assert!(load("", &[]).unwrap_err().contains("sets nothing"));
}

#[test]
fn keys_are_looked_up_in_ecjs_order() {
    let workspace = Workspace::new();
    workspace.write("base/first.params", "parent.0 = deep.params\ngenerations = 2\njobs =");
    workspace
        .write("base/deep.params", "pop.subpop.0.size = x1F\njobs = 9\ngp.tc.0.init.growp = 0.25");
    workspace.write("second.params", "generations = 3\npop.subpop.0.size = 5\nseed.0 = 1");
    let file = workspace.write(
        "test.params",
        b"# caf\xe9\r\nparent.0 : base/first.params\r\nparent.1 second.params\r\nseed.0 = \\\r\n  2.0 \r\n",
    );
    let load = |pairs: &[String]| Parameters::load(Some(&file), pairs).unwrap();
    let read = load(&["gp.koza.half.growp=0.9".into()]);
    assert_eq!(
        (read.generations, read.population, read.seed, read.jobs),
        (Some(2), Some(31), Some(2), 1)
    );
    assert_eq!(read.breeding.grow_probability, 0.25, "a full key beats a class's, even from -p");
    assert_eq!(load(&["generations=4".into(), "generations=5".into()]).generations, Some(5));
}

#[test]
fn builders_and_pipelines_can_be_swapped() {
    let text = format!(
        "{KOZA}{PIPE} = ec.gp.koza.MutationPipeline
        {PIPE}.source.0 = ec.select.TournamentSelection
        gp.tc.0.init = ec.gp.koza.FullBuilder
        gp.koza.full.max-depth = 3
        breed.elite-fraction.0 = 0.25"
    );
    let read = load(&text, &[]).unwrap().breeding;
    assert_eq!(read.rates, Rates { subtree: 1.0, ..Rates::default() });
    assert_eq!(
        (read.grow_probability, read.initial_depth.1, read.mutation_depth),
        (0.0, 3, (5, 5))
    );
    assert_eq!(read.elites, Amount::Percent(25.0));
}

const FUNCTIONS: &str = "gp.fs.0.size = 3
    gp.fs.0.func.0 = my.app.RandomActionOfType
    gp.fs.0.func.0.nc = unary
    gp.fs.0.func.1 = my.app.ClickAction
    gp.fs.0.func.2 = my.app.RandomAction
    gp.fs.0.func.3 = my.app.NumOfLeftClicks
    gp.tc.0.returns = act
    gp.nc.size = 1
    gp.nc.0.name = unary
    gp.nc.0.returns = act
    gp.nc.0.size = 1
    gp.nc.0.child.0 = kind
";

#[test]
fn only_the_function_set_is_bred() {
    let nodes = load(FUNCTIONS, &[]).unwrap().nodes.unwrap();
    assert_eq!(nodes, [Op::RandomActionOfType, Op::ClickAction, Op::RandomAction]);
    let workspace = Workspace::new();
    workspace.write("test.params", FUNCTIONS);
    workspace
        .json(&format!("--params test.params --population 20 --generations 2 {SMALL} --out run"));
    let bred = workspace.evolve("inspect run --top 10 --format testar").expect(0).stdout;
    let mut bred: Vec<_> = bred.lines().collect();
    bred.sort();
    assert_eq!(bred, ["random-action-of-type:click-action:", "random-action:"]);
}

#[test]
fn what_would_change_the_search_is_refused_by_name() {
    for (pair, words) in [
        ("generation=5", "did you mean `generations`"),
        ("select.tournament.sise=5", "did you mean `select.tournament.size`"),
        ("gp.koza.xover.maxsize=50", "does not support this key"),
        ("pop.subpops=2", "supports only 1"),
        ("breed.reevaluate-elites.0=true", "supports only false"),
        ("breed.elite.0=5 # five", "not a whole number"),
        ("gp.koza.xover.source.0=ec.select.FitProportionateSelection", "only ec.select.Tournament"),
        ("gp.tc.0.init=ec.gp.build.PTC2", "supports only ec.gp.koza.HalfBuilder"),
        (&format!("{PIPE}.source.1.source.0.size=2"), "one such value for all pipelines"),
        (&format!("{PIPE}.num-sources=3"), "source.2 is not set"),
        ("gp.fs.0.func.1=my.app.KlickAction", "did you mean `click-action`"),
        ("gp.fs.0.func.1=my.app.RandomAction", "listed twice"),
        ("gp.nc.0.child.0=act", "takes (an action type) and gives an action"),
        ("jobs=0", "from 1 to"),
        ("generations", "-p takes key=value"),
    ] {
        let error = load(&format!("{KOZA}{FUNCTIONS}"), &[pair]).unwrap_err();
        assert!(error.contains(words), "{pair}: {error}");
    }
    assert!(load("parent.0 = test.params", &[]).unwrap_err().contains("cycle"));
    assert!(
        load("parent.0 = mine.params", &[]).unwrap_err().contains("`mine.params` is not there")
    );
    load("checkpoint = true\nstat.file = $x\nevalthreads = 4\nown = 1", &["own="]).unwrap();
}

#[test]
fn jobs_are_searches_with_consecutive_seeds() {
    let workspace = Workspace::new();
    let size = "-p pop.subpop.0.size=12 -p generations=2 --actions 10 --runs 1";
    let both = workspace.json(&format!("{size} -p jobs=2 -p seed.0=40 --out both"));
    let second = workspace.json(&format!("{size} -p seed.0=1 --seed 41 --out second"));
    assert_eq!(both["jobs"][1]["best"], second["best"]);
    assert_ne!(both["jobs"][0]["best"], second["best"]);
    assert!(both["runs"].as_u64() > second["runs"].as_u64());
    workspace.evolve("inspect both/job.1").expect(0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        cases: 64,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_number_is_read_however_the_line_is_written(
        count in 1..100_000u32,
        indent in "[ \t]{0,3}",
        separator in "( |\t| ?= ?| ?: ?|=\\\\\n  )",
        ending in "[ \t]{0,2}(\n|\r\n|\r|)",
    ) {
        let read = load(&format!("! note\n{indent}generations{separator}{count}{ending}"), &[]);
        prop_assert_eq!(read.unwrap().generations, Some(count));
    }

    #[test]
    fn no_value_panics(
        key in prop::sample::select(vec![
            "jobs", "seed.0", "gp.fs.0.size", "gp.nc.size", "gp.nc.0.size", "gp.fs.0.func.0", "parent.0",
            "breed.elite.0", "pop.subpop.0.species.pipe.num-sources", "gp.koza.half.growp",
        ]),
        value in r"-?x?[0-9]{0,22}|\\u?\PC{0,6}|\PC{0,8}",
    ) {
        let _ = load(&format!("{KOZA}{FUNCTIONS}{key} = {value}"), &[]);
    }
}
