//! Reads the widgets that show in the front window. All siblings are asked at once, and no more is
//! asked than the offer needs: these questions are most of a step's cost.

use std::cell::{Cell, RefCell};

use atspi::{Role, State, StateSet};
use futures_util::future::{OptionFuture, join_all};
use futures_util::join;
use rustc_hash::FxHashMap;

use super::bus::{Bus, Dialect, Object};
use super::display::FrontWindow;
use super::geometry::Area;
use super::roles;
use crate::gui::ActionType;

const MAX_DEPTH: usize = 64;
const MAX_WIDGETS: usize = 5000;
/// No row is lower than this many pixels.
const ROW_HEIGHT: usize = 16;

/// A widget that shows and is enabled.
#[derive(Debug, PartialEq)]
pub struct Widget {
    pub role: Role,
    pub states: StateSet,
    /// Empty for most widgets that only hold others.
    pub name: String,
    pub area: Area,
    pub holds_text: bool,
    pub children: Vec<Widget>,
}

impl Widget {
    pub fn holds_control(&self) -> bool {
        roles::action_type(self.role).is_some() || self.children.iter().any(Self::holds_control)
    }

    pub fn holds_pressed_button(&self) -> bool {
        self.role == Role::Button && self.states.contains(State::Armed)
            || self.children.iter().any(Self::holds_pressed_button)
    }
}

/// Reads widgets, and remembers what does not change about them.
pub struct TreeReader {
    bus: Bus,
    applications: RefCell<FxHashMap<u32, Vec<(Object, Dialect)>>>,
    /// By parent and widget, because Qt may give a new widget the address of a deleted one.
    roles: RefCell<FxHashMap<(Object, Object), Role>>,
    /// For widgets without a name of their own.
    labels: RefCell<FxHashMap<Object, String>>,
    widgets_read: Cell<usize>,
}

/// A showing window of an application.
#[derive(PartialEq)]
struct Window {
    application: Object,
    object: Object,
    dialect: Dialect,
    area: Area,
    is_active: bool,
}

/// Where in the tree a widget is.
#[derive(Clone, Copy)]
struct Position<'a> {
    front: &'a FrontWindow,
    dialect: Dialect,
    parent: &'a Object,
    parent_role: Role,
    depth: usize,
    /// Whether a popup is open that the widget cannot be in.
    beside_popup: bool,
}

impl Position<'_> {
    /// GTK 4 gives a popover the size of the popup, but the place of its button. This moves such
    /// an `area`, and all that is read below it, to where they show.
    fn enter_popover(&mut self, area: &mut Area) {
        if let (Dialect::Gtk4(corner), Some(popup)) = (&mut self.dialect, self.front.popup)
            && (area.width(), area.height()) == (popup.width(), popup.height())
        {
            *corner = (corner.0 + popup.left - area.left, corner.1 + popup.top - area.top);
            *area = popup;
        }
    }

    /// Whether a widget of this role, here, can neither be used nor hold one that can.
    fn rules_out(&self, role: Role) -> bool {
        let is_closed_list = self.parent_role == Role::ComboBox
            && self.front.popup.is_none()
            && matches!(role, Role::List | Role::Menu);
        is_closed_list
            || self.beside_popup && roles::never_holds_popup(role)
            || roles::is_decoration(role, self.parent_role)
            || self.depth > MAX_DEPTH
    }
}

impl TreeReader {
    pub fn new(bus: Bus) -> Self {
        Self {
            bus,
            applications: RefCell::default(),
            roles: RefCell::default(),
            labels: RefCell::default(),
            widgets_read: Cell::new(0),
        }
    }

    /// The front window, and its popup if that is a window of its own. Only their process is
    /// asked, as its parent may be blocked until it ends.
    pub async fn read(&self, front: &FrontWindow) -> Vec<Widget> {
        self.widgets_read.set(0);
        let mut windows = Vec::new();
        for (application, dialect) in self.applications(front).await.unwrap_or_default() {
            let children = self.bus.children(&application).await.into_iter();
            let placed = children.map(|object| self.window(&application, object, dialect, front));
            windows.extend(join_all(placed).await.into_iter().flatten());
        }
        let nearest = |target: Area| {
            windows.iter().min_by_key(|window| (window.area.distance(target), !window.is_active))
        };
        let mut chosen: Vec<_> =
            [Some(front.area), front.popup].into_iter().filter_map(|area| nearest(area?)).collect();
        chosen.dedup();
        let read = chosen.into_iter().map(|window| {
            let position = Position {
                front,
                dialect: window.dialect,
                parent: &window.application,
                parent_role: Role::Application,
                depth: 0,
                // Any widget of GTK 4 may have a popover.
                beside_popup: front.popup.is_some() && window.dialect == Dialect::Usual,
            };
            self.widget(&window.object, position)
        });
        join_all(read).await.into_iter().flatten().collect()
    }

    async fn window(
        &self,
        application: &Object,
        object: Object,
        mut dialect: Dialect,
        front: &FrontWindow,
    ) -> Option<Window> {
        let (states, area) = join!(self.bus.states(&object), self.bus.area(&object, dialect));
        let (states, mut area) = (states.filter(|states| dialect.shows(*states))?, area?);
        if let Dialect::Gtk4(corner) = &mut dialect {
            // If it is the front window, it lies in the middle of that one's border.
            let (front_centre, centre) = (front.area.at(50, 50), area.at(50, 50));
            *corner = (front_centre.0 - centre.0, front_centre.1 - centre.1);
            area = Area::new(corner.0, corner.1, area.width(), area.height());
        }
        let (application, is_active) = (application.clone(), states.contains(State::Active));
        Some(Window { application, object, dialect, area, is_active })
    }

    /// How far the current read has come.
    pub fn widgets_read(&self) -> usize {
        self.widgets_read.get()
    }

    async fn applications(&self, front: &FrontWindow) -> Option<Vec<(Object, Dialect)>> {
        let process = front.process?;
        if let Some(known) = self.applications.borrow().get(&process) {
            return Some(known.clone());
        }
        let found = self.bus.applications(process).await?;
        self.applications.borrow_mut().insert(process, found.clone());
        Some(found)
    }

    async fn widget(&self, object: &Object, mut position: Position<'_>) -> Option<Widget> {
        let role = self.role(object, position.parent).await?;
        let count = self.widgets_read.replace(self.widgets_read.get() + 1);
        if position.rules_out(role) || count > MAX_WIDGETS {
            return None;
        }
        let states = self.bus.states(object).await?;
        // GTK's tabs are only "enabled", and its half-ticked boxes only "sensitive".
        let is_enabled = states.contains(State::Enabled) || states.contains(State::Sensitive);
        if !position.dialect.shows(states) || !is_enabled {
            return None;
        }
        let action_type = roles::action_type(role);
        let is_named = action_type.is_some() || roles::is_dialog(role);
        let is_field = action_type == Some(ActionType::Type);
        let (area, name, holds_text) = join!(
            self.bus.area(object, position.dialect),
            OptionFuture::from(is_named.then(|| self.name(object, role))),
            OptionFuture::from(is_field.then(|| self.bus.holds_text(object))),
        );
        let mut widget = Widget {
            role,
            states,
            name: name.unwrap_or_default(),
            area: area.unwrap_or_default(),
            holds_text: holds_text.unwrap_or_default(),
            children: Vec::new(),
        };
        position.enter_popover(&mut widget.area);
        let children = self.children(object, &widget, position).await;
        let below = Position {
            parent: object,
            parent_role: role,
            depth: position.depth + 1,
            beside_popup: position.beside_popup && !roles::may_be_popup(role),
            ..position
        };
        let read = children.iter().map(|child| Box::pin(self.widget(child, below)));
        widget.children = join_all(read).await.into_iter().flatten().collect();
        Some(widget)
    }

    /// The children that are worth a look.
    async fn children(&self, object: &Object, widget: &Widget, at: Position<'_>) -> Vec<Object> {
        if roles::has_rows(widget.role) {
            let visible = widget.area.within(at.front.popup.unwrap_or(at.front.area));
            return self.rows(object, visible, at.dialect).await;
        }
        let in_menu = matches!(at.parent_role, Role::MenuBar | Role::Menu);
        let may_hold_more = match widget.role {
            // GTK keeps the items of a closed menu in the tree.
            Role::Menu if in_menu => widget.states.contains(State::Selected),
            // A combo box may also hold a text field.
            Role::ComboBox | Role::PageTab | Role::ListItem => !roles::has_rows(at.parent_role),
            role => roles::action_type(role).is_none() || at.front.popup.is_some(),
        };
        if may_hold_more { self.bus.children(object).await } else { Vec::new() }
    }

    /// One cell of each row in view. Listing a table's children would create every cell of it.
    async fn rows(&self, table: &Object, visible: Area, dialect: Dialect) -> Vec<Object> {
        if !visible.is_clickable() {
            return Vec::new();
        }
        let across = visible.left + (visible.width() / 2).min(80);
        let heights = (visible.top + 4..visible.bottom).step_by(ROW_HEIGHT);
        let hits =
            join_all(heights.map(|down| self.bus.child_at(table, (across, down), dialect))).await;
        let mut rows: Vec<_> = hits.into_iter().flatten().collect();
        rows.dedup();
        rows
    }

    async fn role(&self, object: &Object, parent: &Object) -> Option<Role> {
        let key = (parent.clone(), object.clone());
        if let Some(role) = self.roles.borrow().get(&key) {
            return Some(*role);
        }
        let role = self.bus.role(object).await?;
        self.roles.borrow_mut().insert(key, role);
        Some(role)
    }

    /// The widget's own name, or else its label or its tooltip.
    async fn name(&self, object: &Object, role: Role) -> String {
        if !roles::is_named_by_content(role)
            && let Some(name) = self.bus.text(object, "Name").await
        {
            return name;
        }
        if let Some(label) = self.labels.borrow().get(object) {
            return label.clone();
        }
        let (label, tooltip) = join!(self.bus.label(object), self.bus.text(object, "Description"));
        // GTK describes a slider by its value.
        let label = label.or(tooltip.filter(|_| role != Role::Slider)).unwrap_or_default();
        self.labels.borrow_mut().insert(object.clone(), label.clone());
        label
    }
}
