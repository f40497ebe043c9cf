//! How faults are shown in the terminal.

use super::console::{self, counted};
use crate::gui::Fault;
use crate::suite::{Faults, Sighting};

/// A fault's id and message, and below them where in the code it was thrown.
pub fn headline(fault: &Fault) -> String {
    let frame = fault.stack.first().map(|frame| format!("\n    at {frame}"));
    format!("  [{}] {}{}", fault.id(), fault.message, frame.unwrap_or_default())
}

/// Each fault once, with where to look and what to do next.
pub fn listing(all: &Faults) -> String {
    let mut lines = vec![match all.faults.len() {
        0 if all.known_faults.is_empty() => "\nNo faults.".to_owned(),
        0 => "\nNo new faults.".to_owned(),
        count => format!("\n{}:", counted(count, "fault")),
    }];
    for Sighting { fault, id, runs, trace, screenshot } in &all.faults {
        lines.push(headline(fault));
        let first = match fault.step {
            0 => "before the first action".to_owned(),
            step => format!("first at action {step}"),
        };
        lines.push(format!("    in {}, {first}", counted(runs, "run")));
        lines.extend(screenshot.iter().map(|path| format!("    screenshot: {}", path.display())));
        if trace.is_file() && fault.step > 0 {
            lines.push(format!("    evolve reduce {} --fault {id}", console::quoted(trace)));
        }
    }
    if !all.known_faults.is_empty() {
        lines.push(format!("{}:", counted(all.known_faults.len(), "known fault")));
    }
    for Sighting { fault, runs, .. } in &all.known_faults {
        lines.push(format!("{}\n    in {}", headline(fault), counted(runs, "run")));
    }
    lines.join("\n")
}
