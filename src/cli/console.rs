//! The terminal: progress on standard error, results on standard output.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{
    FormattedDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState,
    ProgressStyle,
};

use crate::error::{AtPath, Result};
use crate::progress::Progress;
pub use crate::words::{counted, quoted};

const BAR_WIDTH: usize = 20;

/// Prints a result. A closed pipe is a reader who has seen enough.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", harmless(text)) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.at(Path::new("standard output")),
    }
}

/// Prints a result as one JSON object.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value).expect("results are plain data"))
}

/// Prints a line that is not the result.
pub fn say(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", harmless(text));
}

/// Text from the tested application must not be able to steer the terminal.
fn harmless(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}")
}

/// A progress bar, which is hidden unless standard error is a terminal.
pub struct Console {
    bar: ProgressBar,
    plan: Arc<Mutex<Plan>>,
}

#[derive(Default)]
struct Plan {
    runs: Option<u64>,
    deadline: Option<Instant>,
    /// The total when this process took over, which its own pace must not count.
    runs_before: Option<u64>,
}

impl Plan {
    fn time_left(&self, state: &ProgressState) -> Option<Duration> {
        let done_here = state.pos().saturating_sub(self.runs_before.unwrap_or(0));
        let by_runs = self.runs.and_then(|all| {
            let share_left = all.saturating_sub(state.pos()) as f64 / done_here as f64;
            Duration::try_from_secs_f64(state.elapsed().as_secs_f64() * share_left).ok()
        });
        by_runs
            .into_iter()
            .chain(self.deadline.map(|end| end.saturating_duration_since(Instant::now())))
            .min()
    }
}

impl Console {
    pub fn shared() -> Arc<dyn Progress> {
        let plan = Arc::<Mutex<Plan>>::default();
        let shared = plan.clone();
        let time = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            let Some(left) = shared.lock().expect("no holder panics").time_left(state) else {
                return;
            };
            let done = (state.elapsed().div_duration_f64(state.elapsed() + left) * BAR_WIDTH as f64)
                as usize;
            let _ =
                write!(out, "[{:<BAR_WIDTH$}] ETA {}  ", "=".repeat(done), FormattedDuration(left));
        };
        let style =
            ProgressStyle::with_template("{spinner} {time}{human_pos} runs  {prefix}{wide_msg}");
        let style = style.expect("the template is valid").with_key("time", time);
        let bar = ProgressBar::hidden().with_style(style).with_finish(ProgressFinish::AndClear);
        Arc::new(Self { bar, plan })
    }
}

impl Progress for Console {
    fn plan(&self, runs: Option<u64>, deadline: Option<Instant>) {
        let mut plan = self.plan.lock().expect("no holder panics");
        (plan.runs, plan.deadline) = (runs, deadline);
    }

    fn runs(&self, total: u64) {
        let is_first = {
            let mut plan = self.plan.lock().expect("no holder panics");
            let is_first = plan.runs_before.is_none();
            plan.runs_before.get_or_insert(total);
            is_first
        };
        // Not earlier, or the bar would be left standing above the line that announces the work.
        if is_first && std::io::stderr().is_terminal() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
        self.bar.set_position(total);
    }

    fn status(&self, line: &str) {
        self.bar.set_message(harmless(line));
    }

    fn workers(&self, count: usize, seats: usize) {
        let workers = counted(count, "worker");
        self.bar.set_prefix(format!("{workers}  "));
        match count {
            0 => self.note("no workers; start one with: evolve worker APP --queue URL"),
            _ => self.note(&format!("{workers}, for {} at once", counted(seats, "run"))),
        }
    }

    fn note(&self, message: &str) {
        self.bar.suspend(|| say(format_args!("note: {message}")));
    }
}
