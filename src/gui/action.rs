//! Something a tester can do to a widget.

use serde::{Deserialize, Serialize};

use super::is_default;

/// The id of the action that presses Escape.
pub const ESCAPE_KEY: &str = "key-escape";
/// The id of the action that goes back in the application's history.
pub const BACK_KEY: &str = "key-back";
/// The role of a form's submit button.
pub const SUBMIT_ROLE: &str = "submit";

/// The four types of action that strategies tell apart.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum ActionType {
    /// A click, the choice of an option, or the answer to a native dialog.
    #[default]
    Click,
    /// Replacing a field's text.
    Type,
    /// A drag or a scroll.
    Drag,
    /// A key press.
    Key,
}

impl ActionType {
    /// As models and traces spell it.
    pub fn name(self) -> &'static str {
        ["click", "type", "drag", "key"][self as usize]
    }
}

/// One action on offer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Action {
    /// Names the widget, the same on every screen and in every run. With `kind` it is the action's
    /// identity. Strategies quote it, so it should be short and readable.
    pub id: String,
    /// What is done to the widget.
    #[serde(rename = "type")]
    pub kind: ActionType,
    /// The widget's role, such as `button`, `link`, `tab` or [`SUBMIT_ROLE`].
    #[serde(skip_serializing_if = "is_default")]
    pub role: String,
    /// The widget's label, for people.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Equal for look-alike widgets, such as the swatches of one palette. Empty means the role.
    #[serde(skip_serializing_if = "is_default")]
    pub group: String,
    /// The form that the widget belongs to.
    #[serde(skip_serializing_if = "is_default")]
    pub form: Option<String>,
    /// Whether the widget is in the open dialog or menu.
    #[serde(skip_serializing_if = "is_default")]
    pub in_dialog: bool,
    /// Whether the field already holds a value.
    #[serde(skip_serializing_if = "is_default")]
    pub filled: bool,
    /// What the field accepts, for an action that types.
    #[serde(skip_serializing_if = "is_default")]
    pub field: Option<Box<Field>>,
    /// How a web test script would do this.
    #[serde(skip_serializing_if = "is_default")]
    pub locator: Option<Box<Locator>>,
}

impl Action {
    /// What holds for it on this screen only.
    pub(crate) fn marks(&self) -> super::Marks {
        super::Marks { in_dialog: self.in_dialog, filled: self.filled }
    }
}

/// What a text field accepts. The limits are spelt as in HTML.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    /// The sort of value.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: FieldKind,
    /// Whether the form is refused while this field is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// A regular expression that the whole value must match.
    #[serde(skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// The lowest number or date.
    #[serde(skip_serializing_if = "is_default")]
    pub min: Option<String>,
    /// The highest number or date.
    #[serde(skip_serializing_if = "is_default")]
    pub max: Option<String>,
    /// The fewest characters.
    #[serde(skip_serializing_if = "is_default")]
    pub min_length: Option<u32>,
    /// The most characters.
    #[serde(skip_serializing_if = "is_default")]
    pub max_length: Option<u32>,
}

/// The sort of value that a field takes, named after HTML's input types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum FieldKind {
    #[default]
    Text,
    Email,
    Url,
    Tel,
    Password,
    Number,
    Date,
    Time,
    DatetimeLocal,
    Month,
    Week,
    Color,
}

/// How a web test script finds a widget and acts on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Locator {
    /// The window: 0 is the first, and each pop-up that is still open counts one more.
    #[serde(skip_serializing_if = "is_default")]
    pub window: u32,
    /// CSS selectors of the frames to enter, outermost first.
    #[serde(skip_serializing_if = "is_default")]
    pub frames: Vec<String>,
    /// The ARIA role, if the widget has one.
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// The accessible name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Which of the visible widgets with this role and name it is, if there are several.
    #[serde(skip_serializing_if = "is_default")]
    pub nth: Option<u32>,
    /// A CSS selector, which may cross open shadow roots, for a widget without a role and name.
    #[serde(skip_serializing_if = "is_default")]
    pub css: String,
    /// What is done.
    #[serde(skip_serializing_if = "is_default")]
    pub gesture: Gesture,
}

/// The input behind an action on a web page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gesture {
    /// A left click.
    #[default]
    Click,
    /// A double click.
    DoubleClick,
    /// A right click.
    RightClick,
    /// Replaces the text.
    Fill,
    /// Chooses the option with this label.
    Select(String),
    /// Gives a file input a generated file.
    Upload,
    /// Drags from the widget's centre, 80 pixels to the right and 60 down. A `draggable` widget
    /// goes to the page's next drop target, if there is one.
    Drag,
    /// Presses the key of this name, in the widget if the locator names one.
    Press(String),
    /// Goes back in history.
    Back,
    /// Closes the pop-up window.
    Close,
    /// Accepts the native dialog, with the typed text if it is a prompt.
    Accept,
    /// Dismisses the native dialog.
    Dismiss,
}
