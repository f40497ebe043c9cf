//! From TESTAR's states, actions and verdicts to our vocabulary.

use regex::Regex;
use serde::Deserialize;

use crate::driver::Observation;
use crate::gui::{Action, ActionType, BACK_KEY, ESCAPE_KEY, Fault, FaultKind, SUBMIT_ROLE, Screen};
use crate::words::Namesakes;

/// Severities that say that a test goal was reached, or that are about TESTAR's own replay.
const NO_FAULTS: [&str; 4] = ["OK", "LLM_COMPLETE", "CONDITION_COMPLETE", "UNREPLAYABLE"];

/// The first type with a word in one of the action's roles wins. The order matters, because
/// `ClickTypeInto` descends from clicks and key presses, and `DropDown` from `KeyDown`.
const TYPES: [(ActionType, &[&str]); 4] = [
    (ActionType::Type, &["Type", "Paste", "FormFilling", "SetAttribute"]),
    (ActionType::Click, &["Click"]),
    (ActionType::Drag, &["Drag", "Scroll", "Pinch"]),
    (ActionType::Key, &["Key", "Back"]),
];

const LONGEST_NAME: usize = 40;

/// The link's `screen` message.
#[derive(Deserialize)]
pub struct Report {
    state: String,
    place: String,
    running: bool,
    responding: bool,
    actions: Vec<Offered>,
    verdicts: Vec<Verdict>,
}

#[derive(Deserialize)]
struct Verdict {
    severity: String,
    info: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Offered {
    roles: Vec<String>,
    description: String,
    widget: String,
    id: String,
    label: String,
    text: String,
    field: String,
    href: String,
    input: String,
    typed: String,
    filled: bool,
    form: Option<String>,
    dialog: bool,
}

/// An action of the offer, as TESTAR knows it.
pub struct Handle {
    pub index: usize,
    /// What the user's protocol would type. A password is not told.
    pub typed: String,
}

impl Report {
    /// The observation, and a handle for each action in it.
    pub fn interpret(self, filters: &[Regex]) -> (Observation, Vec<Handle>) {
        let mut faults: Vec<_> = self.verdicts.iter().filter_map(Verdict::fault).collect();
        if !(self.running && self.responding) {
            // A protocol with its own oracles may have left this verdict out.
            let (kind, message) = match self.responding {
                true => (FaultKind::Crash, "the application closed unexpectedly"),
                false => (FaultKind::Freeze, "the application stopped responding"),
            };
            faults.push(Fault::new(kind, message));
            return (Observation { screen: None, faults }, Vec::new());
        }
        let mut ids = Namesakes::default();
        let (handles, actions) = (self.actions.iter().enumerate())
            .filter(|(_, offered)| !filters.iter().any(|filter| offered.matches(filter)))
            .map(|(index, offered)| {
                (Handle { index, typed: offered.typed.clone() }, offered.action(&mut ids))
            })
            .unzip();
        let place = url::Url::parse(&self.place)
            .ok()
            .filter(url::Url::has_host)
            .map_or(self.place, |url| url.path().to_owned());
        let screen = Screen { state: self.state, place, actions };
        (Observation { screen: Some(screen), faults }, handles)
    }
}

impl Verdict {
    fn fault(&self) -> Option<Fault> {
        let kind = match self.severity.as_str() {
            // The state's own flags report these two.
            "UNEXPECTEDCLOSE" | "NOT_RESPONDING" => return None,
            severity if NO_FAULTS.contains(&severity) => return None,
            "SUSPICIOUS_TAG" => FaultKind::SuspiciousText,
            _ => FaultKind::Verdict,
        };
        Some(Fault::new(kind, one_line(&self.info, 500)))
    }
}

impl Offered {
    fn matches(&self, filter: &Regex) -> bool {
        [&self.id, &self.label, &self.text, &self.field, &self.href]
            .iter()
            .any(|text| !text.is_empty() && filter.is_match(text))
    }

    fn has_role(&self, word: &str) -> bool {
        self.roles.iter().any(|role| role.contains(word))
    }

    /// TESTAR's own action ids hash the state, so they cannot tell a widget from screen to screen.
    fn action(&self, ids: &mut Namesakes) -> Action {
        let kind = (TYPES.iter())
            .find(|(_, words)| words.iter().any(|word| self.has_role(word)))
            .map_or(ActionType::Click, |(kind, _)| *kind);
        let types = kind == ActionType::Type;
        // The text of a field, or of an area that scrolls, changes while the widget stays the same.
        let text = if kind == ActionType::Click { self.text.as_str() } else { "" };
        let name = one_line(first_given([&self.label, text, &self.field]), LONGEST_NAME);
        let role = self.role();
        let id = if self.has_role("HitESC") || self.description == "Hit Key VK_ESCAPE" {
            ESCAPE_KEY.to_owned()
        } else if self.has_role("Back") {
            BACK_KEY.to_owned()
        } else if self.widget.is_empty() || kind == ActionType::Key {
            one_line(&self.description, LONGEST_NAME)
        } else {
            let gesture = ["Right", "Double", "Long"].into_iter().find(|word| self.has_role(word));
            let suffix = gesture.map(|word| format!(":{}", word.to_lowercase()));
            format!("{role}:{}{}", first_given([&self.id, &name]), suffix.unwrap_or_default())
        };
        Action {
            id: ids.distinct(id),
            kind,
            role,
            name,
            form: self.form.clone(),
            in_dialog: self.dialog,
            filled: types && self.filled,
            ..Action::default()
        }
    }

    /// The ARIA role for the common widgets, so that a strategy reads alike on every driver.
    fn role(&self) -> String {
        let widget = ["Wd", "UIA", "Android", "IOS"]
            .iter()
            .find_map(|platform| self.widget.strip_prefix(platform))
            .unwrap_or(&self.widget)
            .to_lowercase();
        match (widget.as_str(), self.input.as_str()) {
            ("button" | "input", "submit" | "")
                if self.form.is_some() && !self.has_role("Type") =>
            {
                SUBMIT_ROLE
            }
            ("input", "button" | "reset" | "submit") => "button",
            ("input", input @ ("checkbox" | "radio")) => input,
            ("input" | "textarea" | "edit", _) => "textbox",
            ("a" | "hyperlink", _) => "link",
            ("select", _) => "combobox",
            ("tabitem", _) => "tab",
            ("radiobutton", _) => "radio",
            (widget, _) => widget,
        }
        .to_owned()
    }
}

fn first_given<const N: usize>(texts: [&str; N]) -> &str {
    texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default()
}

fn one_line(text: &str, longest: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(longest)
        .collect()
}
