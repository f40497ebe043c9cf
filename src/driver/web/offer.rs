//! From widgets to the actions on offer, with their ids, and to those that are withheld.

use std::sync::LazyLock;

use regex::Regex;

use super::session::Dialog;
use super::site::Site;
use super::snapshot::{Frame, Widget, holders};
use crate::gui::{Action, ActionType, BACK_KEY, Gesture, Locator, SUBMIT_ROLE};
use crate::seed;
use crate::words::Namesakes;

/// Counters and clocks in a name, which would make one widget look like many.
static CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\s*(\([0-9]+\)|\b[0-9]{1,2}(:[0-9]{2})+\b)").expect("it is valid")
});

/// An action, and what the driver needs to perform it.
#[derive(Clone)]
pub struct Choice {
    pub action: Action,
    pub gesture: Gesture,
    /// The position of the frame, and of the widget in it. `None` for keys and dialogs.
    pub widget: Option<(usize, usize)>,
    /// Why it is not on offer, if it is not.
    pub withheld: Option<String>,
}

impl Choice {
    /// A choice that needs no widget.
    fn new(id: String, role: &str, name: &str, gesture: Gesture) -> Self {
        let action = Action {
            id,
            kind: action_type(&gesture),
            role: role.to_owned(),
            name: name.to_owned(),
            locator: Some(Box::new(Locator { gesture: gesture.clone(), ..Locator::default() })),
            ..Action::default()
        };
        Self { action, gesture, widget: None, withheld: None }
    }

    fn key(id: String, name: &str, gesture: Gesture) -> Self {
        let mut choice = Self::new(id.clone(), "key", name, gesture);
        choice.action.group = id;
        choice
    }
}

fn action_type(gesture: &Gesture) -> ActionType {
    match gesture {
        Gesture::Fill => ActionType::Type,
        Gesture::Drag => ActionType::Drag,
        Gesture::Press(_) | Gesture::Back | Gesture::Close => ActionType::Key,
        _ => ActionType::Click,
    }
}

/// The choices on a page. `way_back` is [`Gesture::Back`] or [`Gesture::Close`], if either will do.
pub fn on_page(site: &Site, frames: &[Frame], way_back: Option<Gesture>) -> Vec<Choice> {
    let mut choices = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        for position in 0..frame.snapshot.widgets.len() {
            choices.extend(on_widget(site, frames, (index, position)));
        }
    }
    // Applications build parts of a page in whatever order their scripts happen to load.
    choices.sort_by(|a, b| (&a.action.id, &a.action.group).cmp(&(&b.action.id, &b.action.group)));
    let press = |key: &String| {
        Choice::key(format!("key-{}", key.to_lowercase()), key, Gesture::Press(key.clone()))
    };
    let keys = site.config.keys.iter().map(press);
    let back = way_back.map(|gesture| Choice::key(BACK_KEY.to_owned(), "Back", gesture));
    choices.extend(keys.chain(back));
    let mut ids = Namesakes::default();
    for Choice { action, .. } in &mut choices {
        action.id = ids.distinct(std::mem::take(&mut action.id));
    }
    choices.into_iter().map(|choice| filtered(site, choice)).collect()
}

/// The answers to a native dialog.
pub fn on_dialog(site: &Site, Dialog { kind, message, .. }: &Dialog) -> Vec<Choice> {
    let message = format!("{:.200}", site.scrub(message));
    let answer = |label, gesture| {
        let mut choice = Choice::new(format!("{kind}:{label}"), "button", label, gesture);
        choice.action.group = choice.action.id.clone();
        choice.action.in_dialog = true;
        choice
    };
    let mut accept = answer("OK", Gesture::Accept);
    if kind == "alert" {
        return vec![accept];
    }
    if kind == "prompt" {
        accept.action.kind = ActionType::Type;
        accept.action.field = Some(Box::default());
    }
    accept.withheld = matching_filter(site, [&accept.action.id, &message]);
    vec![accept, answer("Cancel", Gesture::Dismiss)]
}

fn on_widget(site: &Site, frames: &[Frame], at: (usize, usize)) -> Vec<Choice> {
    let widgets = &frames[at.0].snapshot.widgets;
    let widget = &widgets[at.1];
    if let Some(source) = &widget.frame {
        let foreign = source.starts_with("http") && !site.owns(source);
        let mut choice =
            Choice::new(format!("frame:{}", site.scrub(source)), "", "", Gesture::Click);
        choice.withheld = Some("its origin is not among `origins`".to_owned());
        return Vec::from_iter(foreign.then_some(Choice { widget: Some(at), ..choice }));
    }
    let outer: Vec<_> =
        holders(frames, at.0).map(|(frame, at)| &frames[frame].snapshot.widgets[at]).collect();
    let objection = outer.iter().chain([&widget]).find_map(|part| objection_to(site, part));
    let choose = |gesture: &Gesture| {
        let mut choice = describe(site, widget, gesture, &outer);
        choice.widget = Some(at);
        choice.withheld = objection.clone();
        if matches!(gesture, Gesture::Press(_)) && choice.withheld.is_none() {
            // Enter presses the form's first submit button.
            let submit = widgets.iter().find(|it| it.role == SUBMIT_ROLE && it.form == widget.form);
            choice.withheld = submit.and_then(|submit| objection_to(site, submit));
        }
        choice
    };
    widget.gestures.iter().map(choose).collect()
}

fn describe(site: &Site, widget: &Widget, gesture: &Gesture, outer: &[&Widget]) -> Choice {
    let name = site.scrub(if widget.name.is_empty() { &widget.nickname } else { &widget.name });
    let (role, label) = (widget.role.as_str(), shorten(&name));
    let mut gesture = gesture.clone();
    let (id, role, name) = match &gesture {
        Gesture::Select(option) => {
            let option = site.scrub(option);
            (format!("option:{label}={}", shorten(&option)), "option", format!("{name}: {option}"))
        }
        Gesture::Press(key) => {
            (format!("key-{}", key.to_lowercase()), "key", format!("{key} in {name}"))
        }
        Gesture::Drag => (format!("drag:{label}"), role, name),
        Gesture::DoubleClick => (format!("double-click:{label}"), role, name),
        Gesture::RightClick => (format!("right-click:{label}"), role, name),
        Gesture::Upload => (format!("file:{label}"), "file", name),
        Gesture::Click if widget.field.is_some() => (format!("open:{label}"), role, name),
        _ => (format!("{role}:{label}"), role, name),
    };
    let mut choice = Choice::new(id, role, &format!("{name:.200}"), gesture.clone());
    if let Gesture::Select(option) = &mut gesture {
        *option = site.scrub(option);
    }
    let verb = choice.action.id.split(':').next().unwrap_or_default();
    choice.action = Action {
        group: format!("{verb}~{:06x}", seed::hash(&widget.look) >> 40),
        form: widget.form.as_deref().map(|form| site.scrub(form)),
        in_dialog: widget.in_dialog || outer.iter().any(|frame| frame.in_dialog),
        filled: widget.filled,
        field: widget.field.clone().filter(|_| gesture == Gesture::Fill),
        locator: Some(Box::new(Locator {
            frames: outer.iter().rev().map(|frame| frame.locator.css.clone()).collect(),
            name: site.scrub(&widget.locator.name),
            gesture,
            ..widget.locator.clone()
        })),
        ..choice.action
    };
    choice
}

/// A name as a part of an id, without what would need quoting or would not show.
fn shorten(name: &str) -> String {
    let is_icon = |c: char| ('\u{e000}'..='\u{f8ff}').contains(&c);
    let plain = name.replace(|c: char| c.is_control() || is_icon(c) || "\"\\#".contains(c), "");
    format!("{:.40}", CHANGING.replace_all(&plain, "").trim().trim_end_matches(':'))
        .trim_end()
        .to_owned()
}

/// Why a widget must not be touched, if it must not.
fn objection_to(site: &Site, widget: &Widget) -> Option<String> {
    let destination = widget.destination.as_ref();
    if let Some(address) = destination.filter(|to| !site.owns(to) && !to.starts_with("data:")) {
        return Some(format!("it leads out of the application, to {:.100}", site.scrub(address)));
    }
    let path = destination.map(|address| site.scrub(address));
    matching_filter(site, widget.clues.iter().chain([&widget.name]).chain(destination).chain(&path))
}

fn filtered(site: &Site, choice: Choice) -> Choice {
    let Action { id, name, .. } = &choice.action;
    let withheld = choice.withheld.clone().or_else(|| matching_filter(site, [id, name]));
    Choice { withheld, ..choice }
}

fn matching_filter<'a>(site: &Site, texts: impl IntoIterator<Item = &'a String>) -> Option<String> {
    texts.into_iter().find_map(|text| {
        let found = site.filters.iter().find_map(|filter| filter.find(text))?;
        Some(format!("a filter matches \"{}\"", site.scrub(found.as_str())))
    })
}
