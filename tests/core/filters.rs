//! What each node of the full language picks after a known history.

use std::collections::BTreeSet;
use std::sync::Arc;

use strategy_evolver::RunSetup;
use strategy_evolver::internals::{Interpreter, Model, Walk, World, seed};

use crate::strategy;

const MODEL: &str = r#"(version: 1, start: "home", states: [
    (id: "home", actions: [
        (id: "red", type: click, role: "swatch", to: "home"),
        (id: "blue", type: click, role: "swatch", to: "home"),
        (id: "edit", type: click, role: "link", to: "form"),
        (id: "about", type: click, role: "link", to: "menu"),
        (id: "key-escape", type: "key", to: "home")]),
    (id: "form", actions: [
        (id: "name", type: type, role: "textbox", form: "f", to: "form"),
        (id: "mail", type: type, role: "textbox", form: "f", to: "form"),
        (id: "save", type: click, role: "submit", form: "f", to: "home"),
        (id: "red", type: click, role: "swatch", to: "form"),
        (id: "key-escape", type: "key", to: "home")]),
    (id: "menu", actions: [
        (id: "close", type: click, role: "menuitem", to: "home"),
        (id: "key-escape", type: "key", to: "home")]),
])"#;

/// The ids that `text` chooses, without falling back, once the actions in `history` have been done.
fn choices(model: &str, history: &str, text: &str) -> String {
    let mut world = Walk::new(Arc::new(Model::parse(model).unwrap()));
    let mut interpreter = Interpreter::new(&strategy(text));
    world.start(&RunSetup::default()).unwrap();
    for id in history.split_whitespace() {
        let view = world.view().unwrap();
        let index = (0..view.actions.len()).find(|&index| world.describe(index).id == id).unwrap();
        interpreter.arrive(&view);
        interpreter.commit(&view, index);
        world.act(index, None).unwrap();
    }
    let (view, mut rng) = (world.view().unwrap(), seed::rng(1));
    interpreter.arrive(&view);
    let decisions = (0..300)
        .map(|_| interpreter.consider(&view, &mut rng))
        .filter(|decision| decision.branch.is_some());
    let ids: BTreeSet<_> = decisions.map(|decision| world.describe(decision.index).id).collect();
    Vec::from_iter(ids).join(" ")
}

#[test]
fn filters_and_ranks_pick_what_the_manual_says() {
    let cases = [
        ("red edit", "untried and of-type click-action", "save"),
        ("red edit", "untried-here and of-type click-action", "red save"),
        ("edit name", "just-appeared", "mail name save"),
        ("red edit save", "changed-nothing", "red"),
        ("about", "in-dialog", "close"),
        ("edit name", "empty-field", "mail"),
        ("edit name save edit", "empty-field", "mail name"),
        ("edit", "submit or widget \"red\"", "red save"),
        ("", "not (role \"swatch\" or role \"link\")", "key-escape"),
        ("", "leads-back", ""),
        ("edit", "leads-back", "key-escape"),
        ("edit save edit", "leads-back", "save"),
        ("edit save about close about", "nearest submit", "close"),
        ("edit save", "nearest submit", "edit"),
        ("edit", "nearest submit", "save"),
        ("edit save", "nearest in-dialog", ""),
        ("red edit save", "kind-yield above 50", "about edit"),
        ("red edit save", "anything by group-yield", "about edit"),
        ("red edit save", "anything by own-yield", "edit"),
        (
            "red edit save edit save",
            "role \"link\" or role \"swatch\" by group-effect",
            "about edit",
        ),
        ("red red blue edit save", "of-type click-action by rarity", "about"),
        ("edit", "anything by newness", "mail name save"),
        ("red", "anything by rarity times prefer role \"swatch\"", "blue"),
    ];
    for (history, filter, expected) in cases {
        let text = format!("pick {filter} else random-action-of-type drag-action");
        assert_eq!(choices(MODEL, history, &text), expected, "`{filter}` after `{history}`");
    }
}

#[test]
fn conditions_see_the_previous_action_and_the_last_discovery() {
    let cases = [
        ("", "previous-was anything", false),
        ("edit save", "previous-was submit", true),
        ("edit save red", "previous-was submit", false),
        ("red", "previous-was changed-nothing", true),
        ("red edit save red", "steps-since-discovery equals 2", true),
    ];
    for (history, condition, holds) in cases {
        let text = format!("if ({condition}) then escape else random-action-of-type drag-action");
        assert_eq!(
            !choices(MODEL, history, &text).is_empty(),
            holds,
            "`{condition}` after `{history}`"
        );
    }
    assert_eq!(
        choices(MODEL, "", "chance 50 then escape else pick widget \"red\" else escape"),
        "key-escape red"
    );
}

#[test]
fn offers_wider_than_a_word_work_alike() {
    let actions: Vec<_> = (0..200)
        .map(|number| format!(r#"{{"id": "a{number}", "type": "click", "to": "s"}}"#))
        .collect();
    let model = format!(
        r#"{{"version": 1, "start": "s", "states": [{{"id": "s", "actions": [{}]}}]}}"#,
        actions.join(",")
    );
    let all_but_three: String = (0..200)
        .filter(|number| ![3, 64, 199].contains(number))
        .map(|number| format!("a{number} "))
        .collect();
    for text in [
        "random-unexecuted-action",
        "pick untried else escape",
        "pick anything by rarity else escape",
    ] {
        assert_eq!(choices(&model, &all_but_three, text), "a199 a3 a64", "{text}");
    }
    assert_eq!(choices(&model, "a1 a70 a70 a130 a130", "random-most-executed-action"), "a130 a70");
}
