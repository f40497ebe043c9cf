//! What each role means to a tester.

use atspi::Role;

use crate::gui::ActionType;

/// What can be done to a widget of this role.
pub fn action_type(role: Role) -> Option<ActionType> {
    use Role::*;
    match role {
        Button | ToggleButton | PushButtonMenu | CheckBox | RadioButton | ComboBox | Link
        | PageTab | Menu | MenuItem | CheckMenuItem | RadioMenuItem | ListItem | TreeItem
        | TableCell | TableRow | TableColumnHeader | ColumnHeader | Icon => Some(ActionType::Click),
        Text | Entry | PasswordText | SpinButton => Some(ActionType::Type),
        Slider | ScrollBar | Dial | DrawingArea | Canvas => Some(ActionType::Drag),
        _ => None,
    }
}

/// Whether it is only there to be looked at.
pub fn is_decoration(role: Role, parent: Role) -> bool {
    use Role::*;
    match role {
        // To GTK every picture is an icon. Those of an icon view can be chosen.
        Icon => parent != LayeredPane,
        Label | Separator | Image | Animation | ProgressBar | LevelBar | ToolTip => true,
        _ => false,
    }
}

/// Whether it may hold any number of rows.
pub fn has_rows(role: Role) -> bool {
    matches!(role, Role::Table | Role::TreeTable | Role::Tree | Role::List)
}

/// Whether its children may be the contents of a popup.
pub fn may_be_popup(role: Role) -> bool {
    use Role::*;
    matches!(role, Menu | MenuItem | PopupMenu | ComboBox | Window)
}

/// Whether no popup is ever found below it.
pub fn never_holds_popup(role: Role) -> bool {
    use Role::*;
    has_rows(role)
        || matches!(role, CheckBox | RadioButton)
        || action_type(role).is_some_and(|kind| kind != ActionType::Click)
}

/// Whether its name is the data that it shows, such as a file's name, and so names no widget.
pub fn is_named_by_content(role: Role) -> bool {
    use Role::*;
    matches!(role, ComboBox | TableCell | TableRow | ListItem | TreeItem | Slider | SpinButton)
}

pub fn is_dialog(role: Role) -> bool {
    use Role::*;
    matches!(role, Dialog | Alert | FileChooser | ColorChooser | FontChooser)
}

/// The role as strategies spell it.
pub fn spelling(role: Role) -> String {
    role.name().replace(' ', "-")
}
