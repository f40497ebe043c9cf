use serde_json::{Value, json};

use crate::common::Workspace;

fn column<'a>(groups: &'a Value, field: &str) -> Vec<&'a Value> {
    groups.as_array().unwrap().iter().map(|group| &group[field]).collect()
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn random_is_added_and_the_verdict_fits_the_evidence() {
    let space = Workspace::new();
    let result =
        space.json("compare unexecuted-click --actions 100,50 --runs 30,2 --seed 1 --out c");
    assert_eq!(column(&result["groups"], "name"), ["unexecuted-click", "random"]);
    assert_eq!((count(&result["groups"][1]["scores"]), &result["runs"]), (30, &json!(64)));
    assert!(result["kruskal_wallis"]["p"].as_f64().unwrap() < 1e-4);
    let verdict = |section: usize| result["sections"][section]["verdict"][0].as_str().unwrap();
    assert!(verdict(0).starts_with("unexecuted-click is better than random"), "{}", verdict(0));
    assert!(verdict(1).contains("too few runs to tell"), "{}", verdict(1));

    let csv = space.read("c/scores.csv");
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().flatten().collect();
    let of_random = rows.iter().filter(|row| &row[1] == "100" && &row[2] == "random");
    let scores: Vec<f64> = of_random.map(|row| row[6].parse().unwrap()).collect();
    assert_eq!((rows.len(), &json!(scores)), (64, &result["groups"][1]["scores"]));
}

#[test]
fn coverage_adds_up_over_runs() {
    let space = Workspace::new();
    // Each run sees the start and one of two ends.
    space.write(
        "fork.json",
        r#"{"version": 1, "start": "s", "states": [{"id": "a", "actions": []}, {"id": "b", "actions": []},
            {"id": "s", "actions": [{"id": "go", "type": "click", "to": {"a": 1, "b": 1}}]}]}"#,
    );
    let result = space.json("compare random --model fork.json --runs 20 --actions 2 --seed 1");
    let group = &result["groups"][0];
    assert_eq!(group["cumulative"][0], json!({"runs": 1, "states": 2, "transitions": 1}));
    assert_eq!(group["cumulative"][19], json!({"runs": 20, "states": 3, "transitions": 2}));
    assert_eq!(group["discovery"], json!([[0, 1.0], [1, 2.0], [2, 2.0]]));
    assert!(result["sections"][0]["verdict"][0].as_str().unwrap().contains("about the same"));
}

#[test]
fn random_against_itself_raises_about_one_false_alarm_in_twenty() {
    let alarms = |seeds: std::ops::Range<u32>| {
        let is_alarm = |seed: &u32| {
            let result = Workspace::new()
                .json(&format!("compare random --runs 12 --actions 40 --seed {seed}"));
            let verdict = result["sections"][0]["verdict"][0].as_str().unwrap();
            verdict.contains("better") || verdict.contains("worse")
        };
        seeds.filter(is_alarm).count()
    };
    let halves = [0..100, 100..200].map(|seeds| std::thread::spawn(move || alarms(seeds)));
    let alarms: usize = halves.into_iter().map(|half| half.join().unwrap()).sum();
    println!("{alarms} false alarms in 200");
    // 99% of such counts lie here.
    assert!((3..=19).contains(&alarms), "{alarms} false alarms in 200");
}

#[test]
fn a_campaign_is_one_sample_on_any_number_of_workers() {
    let space = Workspace::new();
    // Longer than the pieces that other simulated jobs are cut into.
    let command = "compare qv-learning --runs 70 --campaign 40 --actions 30 --seed 1";
    let [one, three] = [1, 3].map(|jobs| space.json(&format!("{command} --jobs {jobs}")));
    assert_eq!(one["groups"], three["groups"]);
    assert_eq!(column(&one["groups"], "runs"), [80, 80]);
    assert_eq!(column(&one["groups"], "scores").into_iter().map(count).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn the_sequence_ga_improves_with_the_budget_that_a_search_had() {
    let space = Workspace::new();
    let result = space.json("compare sequence-ga:runs=8 sequence-ga:runs=200 --runs 10 --seed 1");
    let mean = |group: usize| result["groups"][group]["mean_score"].as_f64().unwrap();
    assert_eq!(result["runs"], 238);
    assert!(mean(1) > 2.0 * mean(0).max(mean(2)), "{} {} {}", mean(0), mean(1), mean(2));

    let search = space.json("--search koza --population 10 --generations 1 --seed 1 --out s");
    let result = space.json("compare s sequence-ga --runs 2");
    assert_eq!(result["groups"][1]["strategy"], format!("sequence-ga:runs={}", search["runs"]));
}

#[test]
fn bad_requests_are_refused_before_anything_is_written() {
    let space = Workspace::new();
    for (arguments, cause) in [
        ("compare random --runs 0", "--runs is 0"),
        ("compare random --actions 10,0", "--actions is 0"),
        ("compare random --actions 10,20 --runs 1,2,3", "one for each"),
        ("compare sequence-ga:lots", "sequence-ga:runs=N"),
        ("compare sequence-ga --spawn true", "only a strategy"),
        ("run random --actions 10 --actions 20", "only `evolve compare`"),
        ("report .", "not a run directory"),
    ] {
        space.evolve(arguments).expect_error(2, cause);
    }
    assert!(!space.path("runs").exists());
}

/// Logs each strategy that it is given, and hangs in its eleventh run.
#[cfg(unix)]
const TESTER: &str = r#"echo "$(cat "$1")" >>calls.log
[ "$(wc -l <calls.log)" -eq 11 ] && exec sleep 600
printf 'Sequence,Actions,UniqueStates,Severity\n1,1,%s,0.0\n' "$(wc -c <"$1" | tr -d ' ')" >"$2/ecj_sequence_$3.csv"
printf 'ActionsExecuted, UniqueStates\n1,1\n' >"$2/actions_sequence_$3.csv"
"#;

#[cfg(unix)]
#[test]
fn runs_take_turns_and_a_killed_comparison_repeats_none() {
    let space = Workspace::new();
    space.write("tester.sh", TESTER);
    space.write("calls.log", "");
    let tester = "'sh tester.sh {strategy_file} {metrics_dir} {counter}'";
    let command =
        format!("compare unexecuted --spawn {tester} --runs 10 --jobs 1 --seed 1 --out c");
    let mut first = space.command(&command).stderr(std::process::Stdio::null()).spawn().unwrap();
    crate::common::wait_until("it hangs", || space.read("calls.log").lines().count() == 11);
    space.evolve("report c").expect(0);
    assert!(space.read("c/report.html").contains("not finished"));
    first.kill().and_then(|()| first.wait()).unwrap();

    let result = space.json("resume c");
    assert_eq!((&result["runs"], count(&result["groups"][0]["scores"])), (&json!(20), 10));
    assert_eq!(space.json("resume c")["groups"], result["groups"]);
    assert!(!space.read("c/report.html").contains("not finished"));
    let log = space.read("calls.log");
    let mut calls: Vec<_> = log.lines().collect();
    assert_eq!(calls.len(), 21);
    calls.remove(10);
    assert!(calls.chunks(2).all(|turn| turn[0] != turn[1]), "{calls:?}");
    assert!(calls.chunks(2).any(|turn| turn[0] != calls[0]), "one always goes first");
}

#[cfg(unix)]
#[test]
fn the_thesis_experiment_runs_from_one_script() {
    let space = Workspace::new();
    let mut script = std::process::Command::new("bash");
    script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/thesis-experiment.sh"));
    script.args(["out", "--seed", "1"]).current_dir(space.path(""));
    script.envs([("EVOLVE", crate::common::EVOLVE), ("RUNS", "5,2"), ("POPULATION", "20")]);
    crate::common::Ended::of(&mut script).expect(0);
    let sections = &space.json("resume out/comparison")["sections"];
    assert_eq!(column(sections, "actions"), [100, 500]);
    let names = ["first", "second", "third", "best-random", "random"];
    assert_eq!(column(&sections[1]["groups"], "name"), names);
}
