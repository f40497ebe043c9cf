//! Real mouse and key events. Those of one gesture are sent together, and only the last is awaited.

use serde::Deserialize;
use serde_json::{Value, json};

use super::cdp::{items, text};
use super::session::{Attempt, Session};
use crate::error::{Error, Result};
use crate::gui::Gesture;

/// The names of keys, as in `KeyboardEvent.code`, with their key codes and the text they type.
const KEYS: &[(&str, u32, &str)] = &[
    ("Backspace", 8, ""),
    ("Tab", 9, ""),
    ("Enter", 13, "\r"),
    ("Escape", 27, ""),
    ("Space", 32, " "),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("End", 35, ""),
    ("Home", 36, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Delete", 46, ""),
];

/// Events by method and parameters.
type Events = Vec<(&'static str, Value)>;

/// A key, as the protocol describes it.
pub struct Key(Value);

impl Key {
    /// One of [`KEYS`], or the key that types a single character.
    pub fn named(name: &str) -> Result<Self> {
        if let Some(&(code, number, text)) = KEYS.iter().find(|(known, ..)| *known == name) {
            let key = if text == " " { text } else { code };
            return Ok(Self(
                json!({"key": key, "code": code, "windowsVirtualKeyCode": number, "text": text}),
            ));
        }
        name.parse().map(Self::typing).map_err(|_| {
            let names: Vec<_> = KEYS.iter().map(|(name, ..)| *name).collect();
            Error::input(format!("`{name}` is no key; use one character, or {}", names.join(", ")))
        })
    }

    fn typing(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let (code, number) = match upper {
            'A'..='Z' => (format!("Key{upper}"), upper as u32),
            '0'..='9' => (format!("Digit{upper}"), upper as u32),
            _ => (String::new(), 0),
        };
        Self(
            json!({"key": character, "code": code, "windowsVirtualKeyCode": number, "text": character}),
        )
    }

    fn stroke(self) -> Events {
        let event = |kind: &str| {
            let mut params = self.0.clone();
            params["type"] = kind.into();
            ("Input.dispatchKeyEvent", params)
        };
        vec![event("keyDown"), event("keyUp")]
    }
}

/// An element to act on.
pub struct Target {
    /// The script context of its frame.
    pub context: Option<i64>,
    /// Its position among the frame's widgets, or a CSS selector.
    pub element: Value,
    /// The frame elements around it, each as a script context and a position.
    pub holders: Vec<(Option<i64>, usize)>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

impl Point {
    fn mouse(self, kind: &str, button: &str, clicks: u32) -> (&'static str, Value) {
        let params =
            json!({"type": kind, "x": self.x, "y": self.y, "button": button, "clickCount": clicks});
        ("Input.dispatchMouseEvent", params)
    }

    fn clicks(self, button: &str, count: u32) -> Events {
        let click = |nth| {
            [self.mouse("mousePressed", button, nth), self.mouse("mouseReleased", button, nth)]
        };
        [self.mouse("mouseMoved", "none", 0)]
            .into_iter()
            .chain((1..=count).flat_map(click))
            .collect()
    }

    fn towards(self, to: Self, share: f64) -> Self {
        Self { x: self.x + (to.x - self.x) * share, y: self.y + (to.y - self.y) * share }
    }
}

impl Session {
    /// Does `gesture` to an element. If it has gone or is covered, nothing is touched.
    pub fn operate(&mut self, target: &Target, gesture: &Gesture, text: &str) -> Attempt<()> {
        match gesture {
            Gesture::Fill => return self.fill(target, text),
            Gesture::Select(label) => {
                return self
                    .ask(target.context, "choose", json!([target.element, label]))
                    .map(drop);
            }
            _ => {}
        }
        let Some([from, to]) = self.aim(target, *gesture == Gesture::Drag)? else { return Ok(()) };
        match gesture {
            Gesture::Drag => self.drag(from, to),
            Gesture::DoubleClick => self.dispatch(from.clicks("left", 2)),
            Gesture::RightClick => self.dispatch(from.clicks("right", 1)),
            _ => self.dispatch(from.clicks("left", 1)),
        }
    }

    pub fn press(&mut self, key: &str) -> Attempt<()> {
        self.dispatch(Key::named(key)?.stroke())
    }

    /// Answers the open native dialog.
    pub fn answer_dialog(&mut self, accept: bool, text: &str) {
        if let Some(dialog) = self.run.dialog.take() {
            let answer = json!({"accept": accept, "promptText": text});
            self.send(&dialog.session, "Page.handleJavaScriptDialog", answer);
        }
    }

    /// The id of the previous entry in the window's history, if it is in the application.
    pub fn previous_entry(&mut self) -> Attempt<Option<Value>> {
        let history = self.call_page("Page.getNavigationHistory", json!({}))?;
        let current = history["currentIndex"].as_u64().unwrap_or_default() as usize;
        let previous = current.checked_sub(1).and_then(|at| items(&history["entries"]).get(at));
        Ok(previous
            .filter(|entry| self.site.owns(text(entry, "/url")))
            .map(|entry| entry["id"].clone()))
    }

    pub fn go_back(&mut self) -> Attempt<()> {
        let Some(entry) = self.previous_entry()? else { return Ok(()) };
        self.call_page("Page.navigateToHistoryEntry", json!({"entryId": entry})).map(drop)
    }

    fn fill(&mut self, target: &Target, text: &str) -> Attempt<()> {
        if self.ask(target.context, "beginTyping", json!([target.element, text]))? != true {
            return Ok(());
        }
        // The last character is a key stroke, for pages that listen to keys and not to input.
        let mut rest = text.chars();
        let Some(last) = rest.next_back() else { return self.press("Delete") };
        let insert = ("Input.insertText", json!({"text": rest.as_str()}));
        if !rest.as_str().is_empty() {
            self.dispatch(vec![insert])?;
        }
        self.dispatch(Key::typing(last).stroke())
    }

    /// Where in the window a gesture begins and ends.
    fn aim(&mut self, target: &Target, drag: bool) -> Attempt<Option<[Point; 2]>> {
        let answer = self.ask(target.context, "aim", json!([target.element, drag]))?;
        let Ok(mut points) = <[Point; 2]>::deserialize(answer) else { return Ok(None) };
        for &(context, holder) in &target.holders {
            let answer =
                self.ask(context, "throughFrame", json!([holder, points.map(|at| [at.x, at.y])]))?;
            let Ok(outer) = <[Point; 2]>::deserialize(answer) else { return Ok(None) };
            points = outer;
        }
        Ok(Some(points))
    }

    fn drag(&mut self, from: Point, to: Point) -> Attempt<()> {
        self.run.dragged = None;
        self.dispatch(vec![
            from.mouse("mouseMoved", "none", 0),
            from.mouse("mousePressed", "left", 1),
        ])?;
        // Moves that are sent together would be merged into one.
        for share in [0.5, 1.0] {
            self.dispatch(vec![from.towards(to, share).mouse("mouseMoved", "left", 0)])?;
        }
        // The browser hands a drag of the `draggable` sort back to us, to carry to the drop.
        let carry = |data: Value| {
            ["dragEnter", "dragOver", "drop"].map(|kind| {
                (
                    "Input.dispatchDragEvent",
                    json!({"type": kind, "x": to.x, "y": to.y, "data": data}),
                )
            })
        };
        for event in self.run.dragged.take().into_iter().flat_map(carry) {
            self.dispatch(vec![event])?;
        }
        self.dispatch(vec![to.mouse("mouseReleased", "left", 1)])
    }

    fn dispatch(&mut self, mut events: Events) -> Attempt<()> {
        let session = self.window()?.session.clone();
        let (last_method, last_params) = events.pop().expect("a gesture has events");
        for (method, params) in events {
            self.send(&session, method, params);
        }
        self.call(&session, last_method, last_params).map(drop)
    }
}
