//! From the widgets that show to a screen: its state, and the actions on offer.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use atspi::{Role, State};
use regex::Regex;

use super::display::FrontWindow;
use super::geometry::Area;
use super::operation::Operation;
use super::roles;
use super::tree::Widget;
use crate::driver::desktop::KeyChord;
use crate::gui::{Action, ActionType, ESCAPE_KEY, Field, FieldKind, Screen};
use crate::seed;
use crate::words::Namesakes;

/// The most characters of a name that go into an id.
const NAME_LENGTH: usize = 40;

/// A screen, and how to perform its actions.
#[derive(Default)]
pub struct Offer {
    pub screen: Screen,
    /// One for each of the screen's actions.
    pub operations: Vec<Operation>,
    /// Where the widgets on offer are.
    pub areas: Vec<Area>,
    /// The id of each action that is not on offer, and the reason.
    pub withheld: Vec<(String, String)>,
}

/// What the user has asked of every screen.
pub struct Rules {
    pub names_in_state: bool,
    pub keys: Vec<KeyChord>,
    pub filters: Vec<Regex>,
}

/// What a widget takes from those around it.
#[derive(Clone)]
struct Surroundings<'a> {
    role_path: String,
    /// The name of the nearest dialog, tab or combo box, by which a nameless widget goes.
    owner: &'a str,
    /// The part of the screen in which the widget can show.
    view: Area,
    in_dialog: bool,
    /// Whether an open popup or popover keeps input from the widget.
    blocked: bool,
}

struct Builder<'a> {
    front: &'a FrontWindow,
    rules: &'a Rules,
    offer: Offer,
    role_paths: BTreeSet<String>,
    ids: Namesakes,
    field_has_focus: bool,
    found_popup: bool,
}

impl Offer {
    /// The offer of the `front` window, whose widgets and popup are `windows`.
    pub fn new(front: &FrontWindow, windows: &[Widget], rules: &Rules) -> Self {
        let mut builder = Builder {
            front,
            rules,
            offer: Self::default(),
            role_paths: BTreeSet::new(),
            ids: Namesakes::default(),
            field_has_focus: false,
            found_popup: false,
        };
        for window in windows {
            // GTK lists the popup of a combo box twice: under the box, and as a window.
            if builder.found_popup {
                break;
            }
            let around = Surroundings {
                role_path: String::new(),
                owner: "",
                view: front.area,
                in_dialog: false,
                blocked: front.popup.is_some() || holds_modal(window),
            };
            builder.visit(window, &around);
        }
        builder.add_window_actions();
        let role_paths = Vec::from_iter(builder.role_paths).join("\n");
        let mut offer = builder.offer;
        offer.screen.state = format!("{:016x}", seed::hash(&role_paths));
        offer.screen.place.clone_from(&front.title);
        offer
    }
}

impl Builder<'_> {
    fn visit(&mut self, widget: &Widget, around: &Surroundings) {
        let role_path = format!("{}/{}", around.role_path, roles::spelling(widget.role));
        let mut around = Surroundings { role_path, ..*around };
        let popup = self.front.popup.filter(|popup| fills(widget, *popup));
        if !around.blocked && popup.is_none() {
            self.add_widget(widget, &around);
        }
        let is_dialog = roles::is_dialog(widget.role);
        around.in_dialog |= is_dialog;
        // The tab of a document is named after its file, so only a dialog's tabs count.
        let is_owner = is_dialog
            || widget.role == Role::ComboBox
            || widget.role == Role::PageTab && around.in_dialog;
        if is_owner && !widget.name.is_empty() {
            around.owner = &widget.name;
        }
        if let Some(popup) = popup {
            self.found_popup = true;
            (around.view, around.in_dialog, around.blocked) = (popup, true, false);
        } else if self.front.popup.is_none() && widget.states.contains(State::Modal) {
            (around.in_dialog, around.blocked) = (true, holds_modal(widget));
        }
        // The children of a tab or a menu lie outside it.
        if roles::action_type(widget.role).is_none() && widget.role != Role::PageTabList {
            around.view = around.view.within(widget.area);
        }
        for child in &widget.children {
            self.visit(child, &around);
        }
    }

    fn add_widget(&mut self, widget: &Widget, around: &Surroundings) {
        let Some(kind) = roles::action_type(widget.role) else { return };
        let is_read_only =
            widget.role != Role::SpinButton && !widget.states.contains(State::Editable);
        if kind == ActionType::Type && is_read_only || !widget.area.is_clickable() {
            return;
        }
        let name = tidy(&widget.name);
        // Scroll bars come and go with the amount of text, which makes no new state.
        if widget.role != Role::ScrollBar {
            let name = if self.rules.names_in_state { &name } else { "" };
            self.role_paths.insert(format!("{}{name}", around.role_path));
        }
        let role = roles::spelling(widget.role);
        let id = self.ids.distinct(match (&*name, around.owner) {
            ("", "") => role.clone(),
            ("", owner) => format!("{role}@{}", short(owner)),
            (name, _) => format!("{role}:{}", short(name)),
        });
        let visible = widget.area.within(around.view);
        if !visible.is_clickable() {
            self.offer.withheld.push((id, "out of view".to_owned()));
            return;
        }
        let field = (kind == ActionType::Type).then(|| Box::new(field(widget.role)));
        let is_text_area = field.is_some() && widget.states.contains(State::MultiLine);
        self.field_has_focus |=
            field.is_some() && !is_text_area && widget.states.contains(State::Focused);
        let (group, in_dialog) = (around.role_path.clone(), around.in_dialog);
        let filled = widget.holds_text;
        let action =
            Action { id, kind, role, name, group, in_dialog, filled, field, ..Action::default() };
        let operation = Operation::on(widget.role, kind, visible);
        let second = match operation {
            Operation::Type(point) if is_text_area => {
                Some(("context-menu", ActionType::Click, Operation::RightClick(point)))
            }
            Operation::Drag(from, to) if widget.role == Role::ScrollBar => {
                Some(("back", kind, Operation::Drag(to, from)))
            }
            _ => None,
        };
        if self.add(action.clone(), operation) {
            self.offer.areas.push(visible);
        }
        if let Some((suffix, kind, operation)) = second {
            let id = self.ids.distinct(format!("{}/{suffix}", action.id));
            self.add(Action { id, kind, filled: false, field: None, ..action }, operation);
        }
    }

    /// The keys, and the close button that the window's frame would have.
    fn add_window_actions(&mut self) {
        if self.front.covers_others && self.front.popup.is_none() {
            let (id, name) = ("window-close".to_owned(), "Close window".to_owned());
            let action =
                Action { role: id.clone(), id, name, in_dialog: true, ..Action::default() };
            self.add(action, Operation::Close(self.front.id));
        }
        // Qt hides its context menus from AT-SPI, so they are worked blindly.
        let is_blind = self.front.popup.is_some() && !self.found_popup;
        let standard = [
            (ESCAPE_KEY.trim_start_matches("key-"), true),
            ("enter", self.field_has_focus || is_blind),
            ("down", is_blind),
        ];
        let standard = standard.into_iter().filter_map(|(key, applies)| applies.then_some(key));
        for chord in standard.flat_map(str::parse).chain(self.rules.keys.iter().cloned()) {
            let (id, name) = (format!("key-{}", chord.name()), chord.name().to_owned());
            if self.ids.distinct(id.clone()) == id {
                let (kind, role) = (ActionType::Key, "key".to_owned());
                let operation = Operation::Press(chord);
                self.add(Action { id, kind, role, name, ..Action::default() }, operation);
            }
        }
    }

    /// Returns whether the action passed the filters.
    fn add(&mut self, action: Action, operation: Operation) -> bool {
        static SUFFIX: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(#\d+)?(/context-menu|/back)?$").expect("valid"));
        let texts = [&*action.name, &action.id, &SUFFIX.replace(&action.id, "")];
        let matches = |filter: &&Regex| texts.iter().any(|text| filter.is_match(text));
        if let Some(filter) = self.rules.filters.iter().find(matches) {
            self.offer.withheld.push((action.id, format!("matches the filter `{filter}`")));
            return false;
        }
        self.offer.screen.actions.push(action);
        self.offer.operations.push(operation);
        true
    }
}

/// Whether a popover somewhere in `widget` takes all input.
fn holds_modal(widget: &Widget) -> bool {
    widget.children.iter().any(|child| child.states.contains(State::Modal) || holds_modal(child))
}

/// Whether the children of `widget` are the contents of the `popup`.
fn fills(widget: &Widget, popup: Area) -> bool {
    /// Popups have borders, shadows and scroll bars.
    const MARGIN: i32 = 40;
    let is_across = |child: &Widget| {
        (child.area.left - popup.left).abs() + (child.area.right - popup.right).abs() <= MARGIN
            && child.area.within(popup).is_clickable()
    };
    widget.area == popup
        || roles::may_be_popup(widget.role) && widget.children.iter().any(is_across)
}

fn field(role: Role) -> Field {
    let kind = match role {
        Role::PasswordText => FieldKind::Password,
        Role::SpinButton => FieldKind::Number,
        _ => FieldKind::Text,
    };
    Field { kind, ..Field::default() }
}

/// The first line of a name, with single spaces and without the markup of Qt's tooltips.
fn tidy(name: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("</?[a-z][^<>]*>").expect("valid"));
    let name = TAG.replace_all(name, " ");
    let words = name.trim().lines().next().unwrap_or_default().split_whitespace();
    words.collect::<Vec<_>>().join(" ").replace(char::is_control, "")
}

/// As many whole words of a name as fit into an id.
fn short(name: &str) -> String {
    let name = tidy(name);
    let Some((end, _)) = name.char_indices().nth(NAME_LENGTH) else { return name };
    let start = &name[..end];
    start.rsplit_once(' ').map_or(start, |(words, _)| words).trim_end_matches(',').to_owned()
}
