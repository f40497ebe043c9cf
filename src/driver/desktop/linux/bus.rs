//! Single questions to applications, over the accessibility bus.

use std::path::Path;

use atspi::{CoordType, RelationType, Role, State, StateSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type};

use super::blueprint::USER_ID;
use super::geometry::{Area, Point};
use crate::error::{Error, Result};

const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const COMPONENT: &str = "org.a11y.atspi.Component";
const ROOT: &str = "/org/a11y/atspi/accessible/root";

/// The address of an application, or of one of its widgets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Type)]
#[zvariant(crate = "zbus::zvariant")]
pub struct Object {
    application: String,
    path: OwnedObjectPath,
}

impl Object {
    fn new(application: &str, path: &str) -> Option<Self> {
        Some(Self { application: application.to_owned(), path: path.try_into().ok()? })
    }

    fn is_null(&self) -> bool {
        self.path.ends_with("/null")
    }
}

/// How an application's toolkit tells where its widgets are, and which of them show.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Places on the screen, and the state "showing".
    Usual,
    /// Places in the window, whose corner is at this point, and the state "visible".
    Gtk4(Point),
}

impl Dialect {
    pub fn shows(self, states: StateSet) -> bool {
        states.contains(if self == Self::Usual { State::Showing } else { State::Visible })
    }

    fn coordinates(self) -> (CoordType, Point) {
        match self {
            Self::Usual => (CoordType::Screen, (0, 0)),
            Self::Gtk4(corner) => (CoordType::Window, corner),
        }
    }
}

/// A connection to the bus. Any answer may be missing, since widgets come and go, and may never
/// come: the caller sets the deadline.
pub struct Bus(zbus::Connection);

impl Bus {
    pub async fn connect(socket: &Path) -> Result<Self> {
        let connect = async {
            let stream = tokio::net::UnixStream::connect(socket).await?;
            zbus::connection::Builder::unix_stream(stream).user_id(USER_ID).build().await
        };
        connect.await.map(Self).map_err(|error| {
            Error::tester(format!("cannot reach the sandbox's accessibility bus: {error}"))
        })
    }

    async fn call<T: DeserializeOwned + Type>(
        &self,
        object: &Object,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> Option<T> {
        let application = Some(object.application.as_str());
        let reply =
            self.0.call_method(application, &object.path, Some(interface), method, arguments);
        reply.await.ok()?.body().deserialize().ok()
    }

    async fn property<T: TryFrom<OwnedValue>>(
        &self,
        object: &Object,
        interface: &str,
        name: &str,
    ) -> Option<T> {
        let value: OwnedValue =
            self.call(object, "org.freedesktop.DBus.Properties", "Get", &(interface, name)).await?;
        value.try_into().ok()
    }

    /// The applications that `process` has registered: one for each toolkit that it has loaded.
    pub async fn applications(&self, process: u32) -> Option<Vec<(Object, Dialect)>> {
        const DAEMON: &str = "org.freedesktop.DBus";
        let daemon = Object::new(DAEMON, "/org/freedesktop/DBus")?;
        let mut found = Vec::new();
        for root in self.children(&Object::new("org.a11y.atspi.Registry", ROOT)?).await {
            let owner = self.call(&daemon, DAEMON, "GetConnectionUnixProcessID", &root.application);
            if owner.await == Some(process) {
                let dialect = self.dialect(&root).await;
                found.push((root, dialect));
            }
        }
        Some(found).filter(|found| !found.is_empty())
    }

    async fn dialect(&self, application: &Object) -> Dialect {
        let toolkit: Option<String> =
            self.property(application, "org.a11y.atspi.Application", "ToolkitName").await;
        // GTK 3 spells its name in lower case.
        if toolkit.as_deref() == Some("GTK") { Dialect::Gtk4((0, 0)) } else { Dialect::Usual }
    }

    pub async fn children(&self, object: &Object) -> Vec<Object> {
        self.call(object, ACCESSIBLE, "GetChildren", &()).await.unwrap_or_default()
    }

    pub async fn child_at(
        &self,
        object: &Object,
        (x, y): Point,
        dialect: Dialect,
    ) -> Option<Object> {
        let (coordinates, corner) = dialect.coordinates();
        let place = (x - corner.0, y - corner.1, coordinates);
        let child: Object = self.call(object, COMPONENT, "GetAccessibleAtPoint", &place).await?;
        (!child.is_null() && child != *object).then_some(child)
    }

    pub async fn role(&self, object: &Object) -> Option<Role> {
        let number: u32 = self.call(object, ACCESSIBLE, "GetRole", &()).await?;
        Some(number.try_into().unwrap_or(Role::Unknown))
    }

    pub async fn states(&self, object: &Object) -> Option<StateSet> {
        self.call(object, ACCESSIBLE, "GetState", &()).await
    }

    pub async fn area(&self, object: &Object, dialect: Dialect) -> Option<Area> {
        let (coordinates, corner) = dialect.coordinates();
        let (left, top, width, height): (i32, i32, _, _) =
            self.call(object, COMPONENT, "GetExtents", &coordinates).await?;
        Some(Area::new(left.saturating_add(corner.0), top.saturating_add(corner.1), width, height))
    }

    /// The `Name` or `Description`, unless it is blank.
    pub async fn text(&self, object: &Object, property: &str) -> Option<String> {
        let text: String = self.property(object, ACCESSIBLE, property).await?;
        Some(text).filter(|text| !text.trim().is_empty())
    }

    /// The text of the label that stands beside the widget.
    pub async fn label(&self, object: &Object) -> Option<String> {
        let relations: Vec<(u32, Vec<Object>)> =
            self.call(object, ACCESSIBLE, "GetRelationSet", &()).await?;
        let (_, labels) =
            relations.iter().find(|(kind, _)| *kind == RelationType::LabelledBy as u32)?;
        self.text(labels.first()?, "Name").await
    }

    pub async fn holds_text(&self, object: &Object) -> bool {
        self.property::<i32>(object, "org.a11y.atspi.Text", "CharacterCount").await > Some(0)
    }
}
