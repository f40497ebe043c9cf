//! A trace's steps as Playwright statements.

use super::checks;
use super::statement::{Level, Statement, quote};
use crate::error::{Error, Result};
use crate::gui::{self, FieldKind, Gesture, Locator, Trace};
use crate::suite::reduced::Purpose;

/// An action, with the answers to any native dialogs that it opens, and what follows from it.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Statement,
    /// Assertions that hold on arrival, the most telling first.
    pub checks: Vec<Statement>,
    /// What is done, such as "click Save".
    pub words: String,
}

pub fn of_trace(trace: &Trace) -> Result<Vec<Step>> {
    let located =
        trace.steps.iter().map(|step| step.action.locator.as_deref().map(|it| (step, it)));
    let located: Vec<_> = located.collect::<Option<_>>().ok_or_else(|| {
        Error::input("only a trace that was recorded in evolve's own browser can be exported")
    })?;
    let (mut steps, mut done) = (Vec::new(), 0);
    for group in located.chunk_by(|_, (_, next)| is_answer(next)) {
        let (step, locator) = group[0];
        let mut action = act(step, locator);
        let answers =
            group.iter().filter(|(_, locator)| is_answer(locator)).map(|it| answer(it.0, it.1));
        let answers = answers.collect::<Vec<_>>().join(", ");
        if !answers.is_empty() {
            action.template =
                format!("answering(page, {{answers}}, async () => {})", action.template);
            action = action.with("answers", format!("[{answers}]"), Level::Role);
        }
        let from = done;
        done += group.len();
        // The screen that a fault leaves behind is nothing to hold the application to.
        let is_faulty = done == located.len() && Purpose::of(trace) == Some(Purpose::Reproduction);
        let checks = if is_faulty { Vec::new() } else { checks::between(trace, from, done) };
        steps.push(Step { action, checks, words: words(step, locator) });
    }
    Ok(steps)
}

pub fn is_answer(locator: &Locator) -> bool {
    matches!(locator.gesture, Gesture::Accept | Gesture::Dismiss)
}

fn answer(step: &gui::Step, locator: &Locator) -> String {
    step.text.as_deref().map_or_else(|| (locator.gesture == Gesture::Accept).to_string(), quote)
}

fn act(step: &gui::Step, locator: &Locator) -> Statement {
    use FieldKind::{Color, Date, DatetimeLocal, Month, Time, Week};
    let statement = |template| Statement::new(template, locator);
    let with_text =
        |template, text: &str| statement(template).with("text", quote(text), Level::Input);
    let typed = step.text.as_deref().unwrap_or_default();
    match &locator.gesture {
        // As in a run, the file chooser is opened and left unanswered.
        Gesture::Click | Gesture::Upload => statement("{widget}.click()"),
        Gesture::DoubleClick => statement("{widget}.dblclick()"),
        Gesture::RightClick => statement(r#"{widget}.click({ button: "right" })"#),
        Gesture::Fill => match step.action.field.as_ref().map(|field| field.kind) {
            Some(Color | Date | DatetimeLocal | Month | Time | Week) => {
                with_text("{widget}.fill({text})", typed)
            }
            _ => with_text("typeInto({widget}, {text})", typed),
        },
        Gesture::Select(label) => with_text("{widget}.selectOption({ label: {text} })", label),
        Gesture::Drag => statement("drag({widget})"),
        Gesture::Press(key) => {
            let in_widget = locator.role.is_some() || !locator.css.is_empty();
            let template =
                if in_widget { "{widget}.press({key})" } else { "{window}.keyboard.press({key})" };
            statement(template).with("key", quote(key), Level::Role)
        }
        Gesture::Back => statement("{window}.goBack()"),
        Gesture::Close => statement("{window}.close()"),
        // A dialog that opens as the page loads has come and gone before the test begins.
        Gesture::Accept | Gesture::Dismiss => statement("{window}.reload()"),
    }
}

fn words(step: &gui::Step, locator: &Locator) -> String {
    let verb = match locator.gesture {
        Gesture::Click | Gesture::Upload => "click",
        Gesture::DoubleClick => "double-click",
        Gesture::RightClick => "right-click",
        Gesture::Fill => "fill",
        Gesture::Select(_) => "select",
        Gesture::Drag => "drag",
        Gesture::Press(_) => "press",
        Gesture::Back | Gesture::Close => "go",
        Gesture::Accept | Gesture::Dismiss => "answer",
    };
    format!("{verb} {}", step.action.name).trim_end().to_owned()
}
