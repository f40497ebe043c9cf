//! What a test can assert about where a step led.

use super::statement::{Level, Statement, quote};
use super::steps::is_answer;
use crate::driver::web::without_data;
use crate::gui::{Action, Gesture, Locator, Trace};

const VISIBLE: &str = "expect({widget}).toBeVisible()";

/// That the start screen shows.
pub fn at_start(trace: &Trace) -> Option<Statement> {
    let shown = widgets(trace, 0);
    shown.first().map(|(_, locator)| Statement::new(VISIBLE, locator))
}

/// The assertions that hold after `to` actions, those first that did not hold after `from`.
pub fn between(trace: &Trace, from: usize, to: usize) -> Vec<Statement> {
    let (before, after) = (widgets(trace, from), widgets(trace, to));
    let step = &trace.steps[from];
    let is_in = |list: &[(&Action, &Locator)], one: &Locator| {
        list.iter().any(|(_, other)| {
            (&one.role, &one.name, &one.css, one.nth.unwrap_or(0))
                == (&other.role, &other.name, &other.css, other.nth.unwrap_or(0))
        })
    };
    let (kept, new): (Vec<_>, Vec<_>) = after.iter().partition(|(_, it)| is_in(&before, it));
    let visible = |(_, locator): &(&Action, &Locator)| Statement::new(VISIBLE, locator);

    let place = |at| screen_at(trace, at).map(|screen| without_data(&screen.place));
    let address = place(to).filter(|place| place.starts_with('/')).zip(after.first()).map(
        |(place, (_, in_window))| {
            let window = Locator { window: in_window.window, ..Locator::default() };
            Statement::new("expect({window}).toHaveURL(at({place}))", &window).with(
                "place",
                quote(&place),
                Level::Widget,
            )
        },
    );
    let has_moved = place(from) != place(to);
    let filled = after
        .iter()
        .filter(|(action, _)| action.id == step.action.id && action.filled && step.text.is_some());
    // Outside a dialog, a widget that is no longer on offer may only be covered or disabled.
    let in_dialog = |list: &[(&Action, &Locator)]| list.iter().any(|(action, _)| action.in_dialog);
    let same_window = before.first().map(|it| it.1.window) == after.first().map(|it| it.1.window);
    let closed = before.iter().filter(|(action, locator)| {
        let is_named_once = locator.role.is_some() && locator.nth.is_none();
        action.in_dialog
            && same_window
            && !in_dialog(&after)
            && is_named_once
            && !is_in(&after, locator)
    });

    let mut checks = Vec::from_iter(address.clone().filter(|_| has_moved));
    checks.extend(closed.map(|(_, it)| Statement::new("expect({widget}).toBeHidden()", it)));
    checks.extend(filled.map(|(_, it)| Statement::new("expect({widget}).not.toBeEmpty()", it)));
    checks.extend(new.iter().chain(&kept).map(visible));
    checks.extend(address.filter(|_| !has_moved));
    checks
}

fn screen_at(trace: &Trace, actions: usize) -> Option<&crate::gui::SeenScreen> {
    trace.screen(trace.arrivals().nth(actions)?)
}

/// The widgets on offer after some actions. First come those that are least likely to change for no
/// reason: with a role and a name, with no number in it, and with no twin.
fn widgets(trace: &Trace, actions: usize) -> Vec<(&Action, &Locator)> {
    let offer = screen_at(trace, actions).into_iter().flat_map(|screen| &screen.offer);
    let located = offer
        .map(|&at| &trace.offered[at as usize])
        .filter_map(|it| Some((it, it.locator.as_deref()?)));
    let is_widget = |it: &Locator| {
        (it.role.is_some() || !it.css.is_empty())
            && !is_answer(it)
            && !matches!(it.gesture, Gesture::Press(_))
    };
    let mut widgets: Vec<_> = located.filter(|(_, locator)| is_widget(locator)).collect();
    widgets.sort_by_key(|(_, it)| {
        let has_data = it.name.contains(|c: char| c.is_ascii_digit() || c == '*');
        (it.role.is_none(), has_data, it.nth.is_some(), it.css.len())
    });
    widgets
}
