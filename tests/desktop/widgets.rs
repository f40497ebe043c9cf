//! What is on offer, and that acting on it has its effect.

use regex::Regex;
use strategy_evolver::gui::{ActionType, ESCAPE_KEY};
use strategy_evolver::internals::{DesktopConfig, KeyChord};

use crate::session::{Session, config, unruly};

#[test]
fn every_type_of_action_reaches_the_application() {
    let config = DesktopConfig { keys: vec!["Ctrl+K".parse().unwrap()], ..unruly() };
    let Some(mut app) = Session::start(&config, &[]) else { return };
    let start = app.screen().state.clone();
    assert!(!app.ids().contains(&"button:Disabled"));
    assert!(!app.action("text:Name").filled);

    for text in ["first", "O'Neil <&> \"Žluť\" 漢字 🙂"] {
        assert_eq!(app.type_into("text:Name", text).title(), format!("typed {text}"));
    }
    assert!(app.action("text:Name").filled);
    assert_eq!(app.act("key-enter").title(), "entered");
    assert!(!app.type_into("text:Name", "").action("text:Name").filled);
    assert_eq!(app.action("slider").kind, ActionType::Drag);
    assert_eq!(app.act("slider").title(), "slid True");
    assert_eq!(app.act("key-ctrl+k").title(), "shortcut");
    assert_eq!(
        app.act("combo-box").ids(),
        ["menu-item:Red", "menu-item:Green", ESCAPE_KEY, "key-ctrl+k"]
    );
    assert_eq!(app.act("menu-item:Green").title(), "chose Green");
    assert_eq!(app.screen().state, start, "text and titles make no new state");
}

#[test]
fn a_dialog_is_all_that_is_offered_even_if_a_child_process_shows_it() {
    let Some(mut app) = Session::start(&unruly(), &[]) else { return };
    for (opener, title) in [("button:Ask", "answer 7"), ("button:Ask child", "child said 7")] {
        assert_eq!(app.act(opener).ids(), ["button:Agree", "window-close", ESCAPE_KEY]);
        assert!(app.action("button:Agree").in_dialog);
        assert_eq!(app.act("button:Agree").title(), title);
    }
    assert_eq!(app.act("button:Ask").act("window-close").title(), "answer -4");
}

#[test]
fn the_screen_is_read_after_silent_work_and_short_timers() {
    let Some(mut app) = Session::start(&unruly(), &[]) else { return };
    assert!(app.act("button:Work").ids().contains(&"button:Result"));
}

#[test]
fn one_more_button_is_a_new_state_only_if_names_count() {
    for names in [false, true] {
        let mut config = unruly();
        config.state.names = names;
        let Some(mut app) = Session::start(&config, &[]) else { return };
        let before = app.screen().state.clone();
        assert_eq!(app.act("button:Work").screen().state != before, names);
    }
}

#[test]
fn filtered_widgets_are_withheld_and_the_survey_says_why() {
    let Some(mut app) = Session::start(&unruly(), &[Regex::new("^Quit$").unwrap()]) else { return };
    assert!(!app.ids().contains(&"button:Quit"));
    let survey = app.driver.survey();
    assert_eq!(survey.withheld, [("button:Quit".into(), "matches the filter `^Quit$`".into())]);
    assert!(survey.picture.as_ref().unwrap().starts_with(b"\x89PNG"));
    assert_ne!(survey.picture, app.driver.screenshot(), "the survey draws boxes");
}

#[test]
fn a_filter_on_an_id_takes_all_actions_of_its_widget() {
    let filters = [Regex::new("^text$").unwrap()];
    let Some(app) = Session::start(&config("mousepad"), &filters) else { return };
    assert!(!app.ids().iter().any(|id| id.starts_with("text")), "{:?}", app.ids());
}

#[test]
fn gtk_menus_and_file_dialogs_work() {
    let Some(mut app) = Session::start(&config("mousepad"), &[]) else { return };
    app.type_into("text", "words").act("menu:Edit").act("menu:Convert");
    assert!(app.action("menu-item:To Uppercase").in_dialog);
    app.act(ESCAPE_KEY).act("menu:File").act("menu-item:Save As...");
    app.type_into("text:Name:", "saved.txt").act("button:Save");
    assert!(app.title().ends_with("saved.txt - Mousepad"), "{}", app.title());
    assert!(app.act("text/context-menu").ids().contains(&"menu-item:Select All"));
}

#[test]
fn qt_menus_lists_and_scrolling_work() {
    let Some(mut app) = Session::start(&config("vlc --no-qt-privacy-ask"), &[]) else { return };
    assert_eq!(
        app.act("menu-item:Tools").act("menu-item:Preferences").title(),
        "Simple Preferences"
    );
    let (state, last) = (app.screen().state.clone(), "check-box:Allow metadata network access");
    assert!(!app.ids().contains(&last));
    assert!(app.act("scroll-bar@Simple Preferences").ids().contains(&last));
    assert_eq!(app.screen().state, state, "scrolling makes no new state");
    let list =
        app.screen().actions.iter().find(|action| action.role == "combo-box").unwrap().id.clone();
    assert_eq!(app.act(&list).screen().actions[0].role, "list-item");
    assert_eq!(app.act(ESCAPE_KEY).act("button:Cancel").title(), "VLC media player");
}

#[test]
fn an_unknown_key_is_named() {
    let error = "ctrl+zet".parse::<KeyChord>().unwrap_err().to_string();
    assert!(error.starts_with("`zet` in `ctrl+zet` is no key"), "{error}");
}
