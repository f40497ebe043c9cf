//! The built-in simulated text editor: a menu bar, dialogs with tabs and lists, and a planted bug.

use super::Model;
use super::builder::Builder;
use super::file::{Edge, State, Target, Word};

const MAIN: &str = "main";
const TOOLS: [&str; 8] = ["bold", "italic", "underline", "cut", "copy", "paste", "undo", "redo"];

/// A dialog's name, its tabs, and the drop-down lists on each tab.
type Dialog = (&'static str, &'static [&'static str], &'static [&'static str]);

/// Each menu's name, its commands that only close it, and its dialogs.
const MENUS: [(&str, &[&str], &[Dialog]); 5] = [
    (
        "file",
        &["new", "save", "revert", "close"],
        &[
            ("open", &["recent", "browse"], &["filter", "encoding"]),
            ("save-as", &["file"], &["format", "encoding", "line-ending"]),
            ("print", &["printer", "pages", "layout", "quality"], &["preset", "range"]),
        ],
    ),
    (
        "edit",
        &["select-all", "delete", "duplicate-line", "join-lines"],
        &[
            ("find", &["find", "replace", "in-files"], &["history", "scope"]),
            ("go-to", &["line"], &["unit"]),
        ],
    ),
    (
        "format",
        &["word-wrap", "upper-case", "lower-case"],
        &[
            ("font", &["face", "effects", "spacing"], &["style", "size", "colour"]),
            ("paragraph", &["indents", "breaks", "borders"], &["preset", "unit"]),
        ],
    ),
    (
        "tools",
        &["sort-lines", "count-words"],
        &[
            ("spelling", &["check", "dictionaries"], &["language"]),
            (
                "options",
                &["general", "editor", "colours", "keys", "backup"],
                &["profile", "scheme", "level"],
            ),
        ],
    ),
    (
        "help",
        &["contents", "report-a-problem"],
        &[("about", &["version", "licence", "credits"], &[])],
    ),
];

impl Model {
    /// The simulated text editor. It crashes when Redo directly follows Paste.
    pub fn editor() -> Self {
        let mut states = vec![window(MAIN, None), window("pasted", None)];
        states.push(State {
            id: "crash".into(),
            bug: Some("Redo directly after Paste".into()),
            ..State::default()
        });
        for (menu, commands, dialogs) in MENUS {
            let mut open = window(&format!("menu-{menu}"), Some(menu));
            open.actions.extend(commands.iter().map(|command| click(command, "menuitem", MAIN)));
            for dialog in dialogs {
                open.actions.push(click(
                    dialog.0,
                    "menuitem",
                    &format!("{}/{}", dialog.0, dialog.1[0]),
                ));
                add_dialog(dialog, &mut states);
            }
            states.push(open);
        }
        let mut builder = Builder::new();
        let added = states.iter().try_for_each(|state| builder.add(state));
        added.and_then(|()| builder.finish(MAIN)).expect("the built-in model is sound")
    }
}

/// The main window, with or without an open menu.
fn window(id: &str, menu: Option<&str>) -> State<'static> {
    let tool = |name: &&str| match (*name, id) {
        ("paste", MAIN) => click(name, "button", "pasted"),
        ("redo", "pasted") => click(name, "button", "crash"),
        _ => click(name, "button", MAIN),
    };
    let mut actions: Vec<_> = TOOLS.iter().map(tool).collect();
    actions.extend(MENUS.iter().map(|(name, ..)| click(name, "menu", &format!("menu-{name}"))));
    actions
        .extend([edge("text", "type", "textbox", MAIN), edge("scroll", "drag", "scrollbar", MAIN)]);
    actions.extend(keys(if menu.is_some() { id } else { MAIN }, MAIN));
    State { id: id.into(), shows: menu.is_none().then(|| MAIN.into()), bug: None, actions }
}

fn add_dialog(&(dialog, tabs, lists): &Dialog, states: &mut Vec<State>) {
    for tab in tabs {
        let page = format!("{dialog}/{tab}");
        let mut actions: Vec<_> = keys(&page, MAIN).collect();
        actions.extend(
            ["ok", "cancel"].map(|button| click(&format!("{dialog}/{button}"), "button", MAIN)),
        );
        let pages = tabs.iter().map(|other| format!("{dialog}/{other}"));
        actions.extend(pages.map(|other| click(&format!("{other}/tab"), "tab", &other)));
        actions.extend(
            (1..=4).map(|number| click(&format!("{page}/check-{number}"), "checkbox", &page)),
        );
        actions.extend(
            (1..=2).map(|number| edge(&format!("{page}/field-{number}"), "type", "textbox", &page)),
        );
        actions.push(edge(&format!("{page}/slider"), "drag", "slider", &page));
        for list in lists.iter().map(|list| format!("{page}/{list}")) {
            actions.push(click(&list, "combobox", &list));
            let options = (1..=6).map(|number| click(&format!("{list}/{number}"), "option", &page));
            let actions = options.chain(keys(&list, &page)).collect();
            states.push(State { id: list, actions, ..State::default() });
        }
        states.push(State { id: page, actions, ..State::default() });
    }
}

fn keys(here: &str, on_escape: &str) -> impl Iterator<Item = Edge<'static>> + use<> {
    let keys = [("key-tab", here), ("key-space", here), (crate::gui::ESCAPE_KEY, on_escape)];
    keys.map(|(id, to)| edge(id, "key", "window", to)).into_iter()
}

fn click(id: &str, role: &'static str, to: &str) -> Edge<'static> {
    edge(id, "click", role, to)
}

fn edge(id: &str, kind: &'static str, role: &'static str, to: &str) -> Edge<'static> {
    Edge {
        id: id.to_owned().into(),
        kind: Word::Any(kind.into()),
        role: Some(Word::Any(role.into())),
        form: None,
        to: Target::One(to.to_owned().into()),
    }
}
