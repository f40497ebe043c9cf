//! What the mouse or the keyboard does for an action.

use atspi::Role;

use super::geometry::{Area, Point};
use crate::driver::desktop::KeyChord;
use crate::gui::ActionType;

/// The input behind an action.
#[derive(Clone, Debug)]
pub enum Operation {
    Click(Point),
    RightClick(Point),
    Type(Point),
    Drag(Point, Point),
    Press(KeyChord),
    /// Closes the window with this X id.
    Close(u32),
}

impl Operation {
    /// The main thing to do to the `visible` part of a widget.
    pub fn on(role: Role, kind: ActionType, visible: Area) -> Self {
        // Qt's check boxes react only on their mark and label, and a field may end in buttons.
        let start = ((visible.left + 10).min(visible.at(50, 50).0), visible.at(50, 50).1);
        match (kind, role) {
            (ActionType::Type, _) => Self::Type(visible.at(30, 50)),
            (ActionType::Drag, Role::DrawingArea | Role::Canvas) => {
                Self::Drag(visible.at(30, 30), visible.at(70, 70))
            }
            (ActionType::Drag, _) if visible.width() > visible.height() => {
                Self::Drag(visible.at(25, 50), visible.at(75, 50))
            }
            (ActionType::Drag, _) => Self::Drag(visible.at(50, 25), visible.at(50, 75)),
            // A tall one is a tool button with a picture.
            (_, Role::CheckBox | Role::RadioButton) if visible.height() < 40 => Self::Click(start),
            // An editable one opens only at its arrow.
            (_, Role::ComboBox) => Self::Click(((visible.right - 10).max(start.0), start.1)),
            _ => Self::Click(visible.at(50, 50)),
        }
    }
}
