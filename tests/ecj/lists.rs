use crate::common::{Workspace, reference};

fn colon_strings(workspace: &Workspace, file: &str) -> Vec<String> {
    let shown = workspace.evolve(&format!("inspect {file} --top 99 --format testar")).expect(0);
    shown.stdout.lines().map(str::to_owned).collect()
}

fn block(heading: &str, fitness: &str, tree: &str) -> String {
    format!(
        "\r\n{heading}\r\nSubpopulation 0:\r\nEvaluated: true\r\n\
         Fitness: Standardized={fitness} Adjusted=0.5 Hits=0\r\nTree 0:\r\n {tree}\r\n"
    )
}

#[test]
fn an_out_stat_gives_its_distinct_trees_fittest_first() {
    // The 2020 node classes print a colon after each name.
    let best =
        "(if-then-else: (not: left-clicks-available:)\r\n     random-action: previous-action:)";
    let blocks = [
        block("Generation: 0\r\nBest Individual:", "0.5", "random-action:"),
        block("Generation: 1\r\nBest Individual:", "1.0E-4", best),
        block("Generation: 2\r\nBest Individual:", "0.25", "(random-action-of-type drag-action)"),
        block("Best Individual of Run:", "1.0E-4", best),
    ];
    let workspace = Workspace::new();
    workspace.write("out.stat", blocks.concat());
    let expected = [
        "if-then-else:not:left-clicks-available:random-action:previous-action:",
        "random-action-of-type:drag-action:",
        "random-action:",
    ];
    assert_eq!(colon_strings(&workspace, "out.stat"), expected);

    workspace.json("--preset thesis --start-from out.stat --population 3 --generations 1 --actions 5 --out run");
    assert!(colon_strings(&workspace, "run").contains(&expected[1].to_owned()));

    workspace.write("cut.stat", block("Generation: 0", "1.0", "(random-action-of-type"));
    workspace.evolve("inspect cut.stat").expect_error(2, "from line 7");
}

#[test]
fn a_list_keeps_its_order_and_names_a_bad_line() {
    let workspace = Workspace::new();
    let list = "\u{feff}previous-action:\r\n\r\n# mine\r\nrandom-action:\r\n";
    workspace.write("list.txt", list);
    assert_eq!(colon_strings(&workspace, "list.txt"), ["previous-action:", "random-action:"]);
    workspace.write("list.txt", format!("{list}random-akshun:"));
    workspace.evolve("inspect list.txt").expect_error(2, "from line 5");
}

#[test]
fn the_files_that_ecj_wrote_are_read() {
    for (name, at_least) in [
        ("ecj/ecj-out.stat", 1),
        ("ecj/ecj-out-wrapped.stat", 2),
        ("testar/real-strategies.txt", 5),
    ] {
        let Some(file) = reference(name) else { return };
        assert!(
            colon_strings(&Workspace::new(), file.to_str().unwrap()).len() >= at_least,
            "{name}"
        );
    }
}
