//! What the report holds. `tests/web/report.rs` opens one in a browser.

use serde_json::json;

use crate::common::Workspace;

const SEARCH: &str = "--search koza --population 20 --generations 3 --seed 1 --out s";

#[test]
fn a_search_ends_with_a_report_whose_command_repeats_it() {
    let space = Workspace::new();
    let result = space.json(SEARCH);
    let page = space.read("s/report.html");
    let parts = ["verdict", "search", "strategies", "states", "faults", "reproduce"];
    assert!(parts.map(|id| page.find(&format!("id=\"{id}\"")).expect(id)).is_sorted());
    assert!(page.contains("Winner is better than random"));
    for plot in ["generations", "scores", "discovery", "coverage", "strategy-1", "states"] {
        assert!(page.contains(&space.read(&format!("s/plots/{plot}.svg"))), "{plot}");
    }
    assert_eq!(space.json(first_command(&page))["best"], result["best"]);
}

#[test]
fn the_command_in_a_comparisons_report_repeats_it() {
    let space = Workspace::new();
    let rivals = "q-learning:unvisited,epsilon=0.1 sequence-ga:runs=9";
    let result =
        space.json(&format!("compare unexecuted-click {rivals} --runs 4 --campaign 2 --out c"));
    let again = space.json(first_command(&space.read("c/report.html")));
    for group in 0..4 {
        assert_eq!(again["groups"][group]["scores"], result["groups"][group]["scores"]);
    }
}

/// The arguments of the first command under "Reproduce it".
fn first_command(page: &str) -> &str {
    let after = page.split_once("Reproduce it").unwrap().1.split_once("<pre>evolve ").unwrap().1;
    after.split_once("</pre>").unwrap().0
}

#[test]
fn a_report_shows_what_there_is_and_its_failure_spoils_no_result() {
    let space = Workspace::new();
    space.json(SEARCH);
    let report_without = |name: &str| {
        std::fs::rename(space.path("s").join(name), space.path(name)).unwrap();
        space.evolve("report s").expect(0);
        space.read("s/report.html")
    };
    assert!(report_without("traces").contains("Winner is better than random"));
    let unfinished = report_without("result.json");
    assert!(unfinished.contains("not finished") && unfinished.contains("Best so far"));
    assert!(report_without("top.json").contains("evolve resume s"));

    std::fs::remove_dir_all(space.path("s/plots")).unwrap();
    space.write("s/plots", "in the way");
    space.evolve("resume s").expect_error(0, "the results are saved, but the report is not");
    space.evolve("report s").expect_error(2, "plots");
}

#[test]
fn ten_thousand_states_make_a_small_page() {
    let space = Workspace::new();
    let state = |at: u32| {
        let to = |step: u32| ((at * 7 + step) % 10_000).to_string();
        let action = |step| json!({"id": format!("a{step}"), "type": "click", "to": to(step)});
        json!({"id": at.to_string(), "actions": (0..7).map(action).collect::<Vec<_>>()})
    };
    let states: Vec<_> = (0..10_000).map(state).collect();
    space.write("big.json", json!({"version": 1, "start": "1", "states": states}).to_string());
    let result =
        space.json("compare random --model big.json --runs 4 --actions 5000 --seed 1 --out c");
    assert!(result["sections"][0]["states"].as_u64().unwrap() > 9500);
    let page = space.read("c/report.html");
    assert!(page.contains("The 300 most reached of 9") && page.len() < 300_000, "{}", page.len());
}

#[test]
fn text_from_the_application_stays_text() {
    let space = Workspace::new();
    let text = "=1+2,\"<script>x</script>\"\u{1}\n]]>";
    let states = json!([
        {"id": "start", "actions": [{"id": text, "type": "click", "to": text}]},
        {"id": text, "actions": [{"id": "on", "type": "click", "to": "crash"}]},
        {"id": "crash", "bug": text, "actions": []}]);
    space.write("m.json", json!({"version": 1, "start": "start", "states": states}).to_string());
    space.write("=<b>", format!("pick widget {} else random-action", json!(text)));
    space.json("compare '=<b>' --model m.json --runs 2 --out c");

    for file in ["report.html", "plots/states.svg", "plots/strategy-1.svg", "plots/scores.svg"] {
        let contents = space.read(&format!("c/{file}"));
        assert!(contents.contains("&lt;") && !contents.contains('\u{1}'), "{file}");
        assert!(!contents.contains("<script") && !contents.contains("<b>"), "{file}");
    }
    let csv = space.read("c/scores.csv");
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().flatten().collect();
    assert_eq!(rows.iter().filter(|row| &row[2] == "'=<b>").count(), 2);
    assert!(rows.len() == 4 && rows.iter().all(|row| row[12] == format!("'{text}")), "{csv}");
}
