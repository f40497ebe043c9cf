//! Reading, printing and simplifying.

use std::sync::Arc;

use proptest::prelude::{ProptestConfig, prop, proptest};
use proptest::test_runner::RngSeed;
use strategy_evolver::internals::{
    Individual, Interpreter, Language, MAX_DEPTH, Model, Op, Walk, World, seed, shipped,
};
use strategy_evolver::{RunSetup, Strategy};

use crate::{random_strategies, strategy};

#[test]
fn every_form_reads_back_as_it_was() {
    for language in [Language::Classic, Language::Full] {
        for tree in random_strategies(language, 400) {
            let forms = [tree.to_string(), format!("{tree:#}"), tree.to_ron()];
            let stored = serde_json::to_string(&Individual::from(tree.clone())).unwrap();
            assert_eq!(
                serde_json::from_str::<Individual>(&stored).unwrap().strategy,
                tree,
                "{stored}"
            );
            for form in forms.into_iter().chain(tree.to_testar()) {
                assert_eq!(strategy(&form), tree, "{form}");
                assert_eq!(strategy(&form.replace('\n', "\r\n")), tree, "{form}");
            }
        }
    }
}

#[test]
fn other_spellings_mean_the_same() {
    let pairs = [
        (
            "IF (Number-Of-Action > number_of_left_click): then: escape; else: random-action;",
            "if-then-else:greater-than:number-of-actions:number-of-left-clicks:escape:random-action:",
        ),
        (
            "(if-then-else (and (not type-actions-available) (equalstype click-action drag-action))\n escape random-action)",
            "if (not type-actions-available and click-action equals-type drag-action) then escape else random-action",
        ),
        (
            "if random-type == click-action then escape else random-action",
            "if ((type-of-action-of random-action) equalstype click-action) then escape else random-action",
        ),
        (
            "random-action-of-type previous-action",
            "RandomActionOfType(TypeOfActionOf(PreviousAction))",
        ),
        (
            "pick untried or submit and not in-dialog else escape # why",
            "Pick(Or(Untried, And(Submit, Not(InDialog))), Escape)",
        ),
    ];
    for (one, other) in pairs {
        assert_eq!(strategy(one), strategy(other));
    }
}

#[test]
fn mistakes_name_the_place_and_what_was_expected() {
    let cases = [
        ("pick untried\nelse random-acton", "line 2, column 6", "did you mean `random-action`?"),
        ("random-action-of-type:clik-action:", "line 1, column 23", "did you mean `click-action`?"),
        (
            "if (random-number) then escape else escape",
            "column 5",
            "expected a condition, but `random-number` is a number",
        ),
        ("if (left-clicks-available) then escape", "column 39", "expected `else`"),
        ("random-action-of-type", "column 22", "expected an action type"),
        ("escape escape", "column 8", "one operand too many"),
        ("pick role tab else escape", "column 11", "expected a name in double quotes"),
        ("(version: 1,\n strategy: Pick(Untried))", "line 2", "expected an action"),
        ("(version: 2, strategy: Escape)", "line 1", "format version 2"),
        ("chance 99999999999 then escape else escape", "column 8", "at most"),
        ("", "line 1", "the strategy ends here"),
    ];
    for (text, place, cause) in cases {
        let message = text.parse::<Strategy>().unwrap_err().to_string();
        assert!(message.contains(place) && message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let forms: [fn(usize) -> String; 4] = [
        |depth| format!("{}escape", "pick untried else ".repeat(depth - 1)),
        |depth| {
            format!(
                "{}escape{}",
                "chance 5 then ".repeat(depth - 1),
                " else escape".repeat(depth - 1)
            )
        },
        |depth| format!("{}Escape{}", "Pick(Untried, ".repeat(depth - 1), ")".repeat(depth - 1)),
        |depth| {
            format!("if-then-else:{}left-clicks-available:escape:escape:", "not:".repeat(depth - 2))
        },
    ];
    // As much stack as a program's main thread has.
    let check = move || {
        for form in forms {
            let deepest = strategy(&form(MAX_DEPTH));
            assert_eq!((deepest.depth(), &strategy(&deepest.to_string())), (MAX_DEPTH, &deepest));
            for depth in [MAX_DEPTH + 1, 100_000] {
                let message = form(depth).parse::<Strategy>().unwrap_err().to_string();
                assert!(message.contains("limit"), "{message}");
            }
        }
        assert!("(".repeat(100_000).parse::<Strategy>().unwrap_err().to_string().contains("limit"));
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_jumble_of_words_is_refused_or_reads_back(words in prop::collection::vec(prop::sample::select(&[
        "if ", "then ", "else ", "pick ", "by ", "chance ", "and ", "not ", "== ", "times ", "above ", "(", ")", ":", ",", "\"é", "\"", "\n", "7 ",
        "escape ", "untried ", "role ", "rarity ", "random-type ", "random-action-of-type ", "Pick(", "Role(", "(version: 1, strategy: ", "//",
    ][..]), 0..9)) {
        if let Ok(tree) = words.concat().parse::<Strategy>() {
            assert_eq!(strategy(&tree.to_string()), tree);
        }
    }
}

#[test]
fn the_simplifier_removes_what_makes_no_difference() {
    let pairs = [
        ("if (random-number > 5) then escape else escape", "escape"),
        (
            "if (not left-clicks-available) then escape else random-action",
            "if (left-clicks-available) then random-action else escape",
        ),
        (
            "if (left-clicks-available and not left-clicks-available) then escape else previous-action",
            "previous-action",
        ),
        ("random-action-of-type random-type", "random-action"),
        (
            "pick submit and (untried and anything and submit) else pick untried and submit else escape",
            "pick untried and submit else escape",
        ),
    ];
    for (long, short) in pairs {
        assert_eq!(strategy(long).simplified(), strategy(short));
    }
}

/// The rewrites that ECJ made, although two evaluations of a random subtree can differ.
#[test]
fn the_simplifier_leaves_random_subtrees_alone() {
    let conditions = [
        "X and X",
        "X or X",
        "X and not X",
        "X or not X",
        "N equals N",
        "N greater-than N",
        "T equalstype T",
    ];
    for condition in conditions {
        let condition = condition
            .replace('X', "(random-number > number-of-actions)")
            .replace('N', "(number-of-actions-of-type T)");
        let condition = condition.replace('T', "(type-of-action-of random-unexecuted-action)");
        let tree = strategy(&format!("if ({condition}) then escape else random-action"));
        assert_eq!(tree.simplified().size(), tree.size(), "{tree}");
    }
    let may_be_none =
        strategy("random-action-of-type-other-than (random-action-of-type drag-action)");
    assert_eq!(may_be_none.simplified(), may_be_none);
}

#[test]
fn the_simplifier_keeps_the_distribution_of_choices() {
    const TRIALS: u32 = 600;
    let mut world = Walk::new(Arc::new(Model::editor()));
    let mut rng = seed::rng(1);
    let trees = [Language::Classic, Language::Full]
        .map(|language| random_strategies(language, 400))
        .concat();
    let changed: Vec<_> = trees
        .iter()
        .map(|tree| (tree, tree.simplified()))
        .filter(|(tree, simple)| *tree != simple)
        .collect();
    assert!(changed.len() > 200);
    for (tree, simple) in changed {
        assert!(simple.size() <= tree.size() && simple.simplified() == simple, "{tree}\n{simple}");
        let mut both = [tree, &simple].map(Interpreter::new);
        world.start(&RunSetup::default()).unwrap();
        for step in 0..25 {
            let Some(view) = world.view() else { break };
            both.iter_mut().for_each(|interpreter| interpreter.arrive(&view));
            let mut counts = vec![[0.0_f64; 2]; view.actions.len()];
            for side in (0..2 * TRIALS as usize).map(|trial| trial % 2).filter(|_| step % 8 == 0) {
                counts[both[side].consider(&view, &mut rng).index][side] += 1.0;
            }
            let is_close = |[a, b]: &[f64; 2]| (a - b).abs() <= 5.5 * (a + b).sqrt();
            assert!(counts.iter().all(is_close), "{tree}\n{simple}\n{counts:?}");
            let index = seed::below(&mut rng, view.actions.len());
            both.iter_mut().for_each(|interpreter| interpreter.commit(&view, index));
            world.act(index, None).unwrap();
        }
    }
}

#[test]
fn pruning_offers_each_single_cut() {
    let cuts = strategy("pick untried and submit by rarity else escape").prunings();
    let mut expected = [
        "escape",
        "pick untried and submit else escape",
        "pick untried by rarity else escape",
        "pick submit by rarity else escape",
    ]
    .map(strategy);
    expected.sort();
    assert_eq!(cuts, expected);
}

#[test]
fn every_file_in_strategies_is_shipped() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/strategies")).unwrap();
    let files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), shipped::all().count());
    for file in files {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert_eq!(
            shipped::named(name),
            Some(strategy(&std::fs::read_to_string(&file).unwrap())),
            "{name}"
        );
    }
}

#[test]
fn the_manual_follows_the_table_of_nodes() {
    assert_eq!(Op::of(Language::Classic).count(), 35);
    let manual = include_str!("../../docs/language.md");
    for row in Op::ALL.iter().map(|op| op.row()) {
        let operands: Vec<_> = row.operands.iter().map(|of| format!("{of:?}")).collect();
        let line =
            format!("| `{}` | {} | {:?} | {} |", row.name, operands.join(", "), row.gives, row.doc);
        assert!(manual.contains(&line), "docs/language.md lacks:\n{line}");
    }
}
