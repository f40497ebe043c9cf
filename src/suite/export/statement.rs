//! One line of a test, with the slots that its signature and a function's parameters are made of.

use crate::gui::Locator;
use crate::{process, seed};

/// How much of a step its signature holds: Filipsky's three levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Level {
    /// The action and the widget's role; widgets and inputs become parameters
    #[value(name = "0")]
    Role,
    /// The widget too; inputs become parameters
    #[default]
    #[value(name = "1")]
    Widget,
    /// The input too
    #[value(name = "2")]
    Input,
}

/// A part of a statement that comes from a trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// What the template calls it.
    pub name: &'static str,
    /// A JavaScript expression.
    pub expression: String,
    /// The lowest level at which it is part of the signature.
    pub level: Level,
}

/// JavaScript in which nothing from a trace stands outside a slot.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// An expression that is awaited, with a `{name}` for each slot.
    pub template: String,
    pub slots: Vec<Slot>,
    /// The widget's role, if there is a widget.
    pub role: String,
}

impl Statement {
    /// A statement about the window of `locator` and, where the template has one, its widget.
    pub fn new(template: &str, locator: &Locator) -> Self {
        let window = match locator.window {
            0 => "page".to_owned(),
            number => format!("(await popup(page, {number}))"),
        };
        let role = locator.role.clone().unwrap_or_default();
        let statement = Self { template: template.to_owned(), slots: Vec::new(), role };
        match template.contains("{widget}") {
            true => statement.with("widget", window + &widget(locator), Level::Widget),
            false => statement.with("window", window, Level::Role),
        }
    }

    /// With one more slot.
    pub fn with(mut self, name: &'static str, expression: String, level: Level) -> Self {
        self.slots.push(Slot { name, expression, level });
        self
    }

    /// Equal for statements that count as the same at `level`.
    pub fn signature(&self, level: Level) -> u64 {
        let slots: Vec<_> = self.slots.iter().filter(|slot| slot.level <= level).collect();
        seed::hash(&format!("{:?}", (&self.template, &self.role, slots)))
    }
}

impl std::fmt::Display for Statement {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let values: Vec<_> =
            self.slots.iter().map(|it| (it.name, it.expression.as_str())).collect();
        write!(f, "await {};", process::fill(&self.template, &values))
    }
}

/// `text` as a JavaScript string.
pub fn quote(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// The calls that lead from a page to a widget.
fn widget(locator: &Locator) -> String {
    let frames = locator.frames.iter().map(|frame| format!(".frameLocator({})", quote(frame)));
    let own = match &locator.role {
        // Of a name with a masked secret in it, only the longest other part is known.
        Some(role) if locator.name.contains("***") => {
            let part = locator.name.split("***").max_by_key(|part| part.len()).unwrap_or_default();
            format!(".getByRole({}, {{ name: {} }})", quote(role), quote(part))
        }
        Some(role) => {
            format!(
                ".getByRole({}, {{ name: {}, exact: true }})",
                quote(role),
                quote(&locator.name)
            )
        }
        None => format!(".locator({})", quote(&locator.css)),
    };
    let nth = locator
        .nth
        .map(|nth| if nth == 0 { ".first()".to_owned() } else { format!(".nth({nth})") });
    frames.chain([own]).chain(nth).collect()
}
