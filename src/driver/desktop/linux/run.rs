//! One run: a fresh sandbox, the application in it, and our connections to both.

use std::time::{Duration, Instant};

use tokio::runtime::Runtime;

use super::Setup;
use super::bus::Bus;
use super::display::{Display, FrontWindow};
use super::idle::{IdleWatch, Rest};
use super::input::{Input, Keymap, LEFT_BUTTON, RIGHT_BUTTON};
use super::offer::Offer;
use super::operation::Operation;
use super::sandbox::Sandbox;
use super::tree::{TreeReader, Widget};
use super::verdicts::{Judge, describe_exit};
use crate::driver::Observation;
use crate::error::{Error, Result};
use crate::gui::FaultKind;
use crate::interrupt;
use crate::process::poll;

/// How long an application may run without a window, as when minimised, before it is restarted.
const WINDOWLESS_PATIENCE: Duration = Duration::from_secs(2);
/// How often an animated window is read in the hope that its widgets have stopped moving.
const ANIMATED_READS: usize = 6;
/// GTK shows a button that a key or a dialog has triggered as pressed for this long, and only
/// then acts on it.
const BUTTON_FLASH: Duration = Duration::from_millis(250);
/// How often a read that gets no answer looks whether it is still wanted.
const READ_CHECK: Duration = Duration::from_millis(100);

/// What one look at the application finds.
#[derive(PartialEq)]
enum Sight {
    Window(FrontWindow, Vec<Widget>),
    /// No window, or one that went away while it was read.
    Nothing,
    Exited(i32),
    Frozen,
}

pub struct Run {
    pub display: Display,
    pub offer: Offer,
    keymap: Keymap,
    reader: TreeReader,
    runtime: Runtime,
    idle: IdleWatch,
    judge: Judge,
    sandbox: Sandbox,
    /// Clicks alternate between two neighbouring pixels, so that two never make a double click.
    click_shift: i32,
}

impl Run {
    /// Makes the sandbox, and starts the application in it.
    pub fn start(setup: &Setup) -> Result<Self> {
        let sandbox = Sandbox::new(&setup.blueprint, setup.config.start_timeout)?;
        let screen_socket = format!("/tmp/.X11-unix/X{}", setup.blueprint.display);
        let display = Display::connect(&sandbox.path(&screen_socket))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(Error::tester)?;
        let bus = runtime.block_on(Bus::connect(&sandbox.accessibility_socket()))?;
        let mut run = Self {
            keymap: Keymap::read(&display.connection)?,
            display,
            offer: Offer::default(),
            reader: TreeReader::new(bus),
            runtime,
            idle: IdleWatch::new(sandbox.path("/proc"))?,
            judge: Judge::new(setup.patterns.clone(), &sandbox.path("/tmp/.output"))?,
            sandbox,
            click_shift: 0,
        };
        run.input().wake_keyboard()?;
        match run.launch(setup, |windows| windows.iter().any(Widget::holds_control))? {
            Sight::Window(..) => Ok(run),
            sight => Err(run.start_failure(&sight, setup)),
        }
    }

    /// Starts the application, and waits for a window that `is_ready`, unlike a splash screen.
    fn launch(&mut self, setup: &Setup, is_ready: fn(&[Widget]) -> bool) -> Result<Sight> {
        self.sandbox.launch()?;
        let sight = poll(setup.config.start_timeout, || {
            self.idle.wait()?;
            Ok(match self.look(setup.config.start_timeout)? {
                // A launcher may end before the application that it started shows.
                Sight::Exited(0) if self.idle.has_newcomers() => None,
                Sight::Nothing => None,
                Sight::Window(_, windows) if !is_ready(&windows) => None,
                sight => Some(sight),
            })
        })?;
        Ok(sight.unwrap_or(Sight::Nothing))
    }

    fn start_failure(&mut self, sight: &Sight, setup: &Setup) -> Error {
        let timeout = humantime::format_duration(setup.config.start_timeout);
        let cause = match (sight, self.display.front_window()) {
            (Sight::Exited(status), _) => format!("{} at its start", describe_exit(*status)),
            (_, Ok(Some(window))) => format!(
                "the window \"{}\" showed no widgets through AT-SPI within {timeout}",
                window.title
            ),
            _ => format!("the application showed no window within {timeout}"),
        };
        self.judge.read_output();
        let fault = self.judge.fault(FaultKind::Crash, cause);
        let output: String = fault.console.iter().map(|line| format!("\n  | {line}")).collect();
        Error::tester(format!(
            "{}{output}\nIn its sandbox it sees only the system, the files that its command names, \
             and what `read_only` and `home` list in a config file.",
            fault.message
        ))
    }

    pub fn observe(&mut self, setup: &Setup) -> Result<Observation> {
        let sight = self.await_sight(setup)?;
        let mut faults = self.judge.read_output();
        let (kind, message) = match sight {
            Sight::Window(front, widgets) => {
                faults.extend(self.judge.check_title(&front.title));
                self.offer = Offer::new(&front, &widgets, &setup.rules);
                return Ok(Observation { screen: Some(self.offer.screen.clone()), faults });
            }
            // It did not come back, as when the run has set it to start hidden. Nothing is on offer.
            Sight::Nothing | Sight::Exited(0) => {
                self.offer.screen.actions.clear();
                return Ok(Observation { screen: Some(self.offer.screen.clone()), faults });
            }
            Sight::Exited(status) => (FaultKind::Crash, describe_exit(status)),
            Sight::Frozen => (FaultKind::Freeze, "the application stopped answering".to_owned()),
        };
        faults.push(self.judge.fault(kind, message));
        Ok(Observation { screen: None, faults })
    }

    /// Looks once the application is at rest. Starts it again if it has quit or hidden itself.
    fn await_sight(&mut self, setup: &Setup) -> Result<Sight> {
        let mut windowless_since = None;
        loop {
            let has_lingered = |since: Instant| since.elapsed() > WINDOWLESS_PATIENCE;
            match self.look_at_rest(setup)? {
                Sight::Nothing if !windowless_since.is_some_and(has_lingered) => {
                    windowless_since.get_or_insert_with(Instant::now);
                    std::thread::sleep(Duration::from_millis(5));
                }
                Sight::Nothing | Sight::Exited(0) => {
                    // The run may have saved settings that leave the window bare.
                    return match self.launch(setup, |windows| !windows.is_empty())? {
                        Sight::Window(..) => self.look_at_rest(setup),
                        failure => Ok(failure),
                    };
                }
                sight => return Ok(sight),
            }
        }
    }

    fn look_at_rest(&mut self, setup: &Setup) -> Result<Sight> {
        if let Some(wait) = setup.config.wait {
            std::thread::sleep(wait);
            return self.look(setup.config.freeze_after);
        }
        let mut previous = Sight::Nothing;
        for _ in 0..ANIMATED_READS {
            let rest = self.idle.wait()?;
            let sight = self.look(setup.config.freeze_after)?;
            let windows = if let Sight::Window(_, windows) = &sight { &windows[..] } else { &[] };
            if sight == previous || sight == Sight::Frozen {
                return Ok(sight);
            } else if windows.iter().any(Widget::holds_pressed_button) {
                std::thread::sleep(BUTTON_FLASH);
            } else if rest == Rest::Final && !windows.is_empty() {
                // Without widgets it takes a second look: the application may be ending.
                return Ok(sight);
            }
            previous = sight;
        }
        Ok(previous)
    }

    fn look(&mut self, timeout: Duration) -> Result<Sight> {
        match (self.sandbox.exit_status()?, self.display.front_window()?) {
            (None | Some(0), Some(front)) => self.read(front, timeout),
            (Some(status), _) => Ok(Sight::Exited(status)),
            (None, None) => Ok(Sight::Nothing),
        }
    }

    fn read(&self, front: FrontWindow, timeout: Duration) -> Result<Sight> {
        let mut progress = (0, Instant::now());
        let is_in_front = || -> Result<bool> {
            let now = self.display.front_window()?;
            Ok(now.is_some_and(|now| (now.id, now.popup) == (front.id, front.popup)))
        };
        let mut reading = std::pin::pin!(self.reader.read(&front));
        loop {
            let attempt = async { tokio::time::timeout(READ_CHECK, &mut reading).await };
            let widgets = self.runtime.block_on(attempt);
            interrupt::check()?;
            // The window may have closed, or be waiting for a dialog of another process.
            if !is_in_front()? {
                return Ok(Sight::Nothing);
            } else if let Ok(widgets) = widgets {
                return Ok(Sight::Window(front.clone(), widgets));
            } else if progress.0 != self.reader.widgets_read() {
                progress = (self.reader.widgets_read(), Instant::now());
            } else if progress.1.elapsed() > timeout {
                return Ok(Sight::Frozen);
            }
        }
    }

    fn input(&self) -> Input<'_> {
        Input { connection: &self.display.connection, keymap: &self.keymap, idle: &self.idle }
    }

    pub fn act(&mut self, index: usize, text: &str) -> Result<()> {
        self.click_shift ^= 1;
        let shifted = |(x, y)| (x + self.click_shift, y);
        let input = self.input();
        match &self.offer.operations[index] {
            Operation::Click(point) => input.click(shifted(*point), LEFT_BUTTON),
            Operation::RightClick(point) => input.click(shifted(*point), RIGHT_BUTTON),
            Operation::Type(point) => input.replace_text(shifted(*point), text),
            Operation::Drag(from, to) => input.drag(shifted(*from), *to),
            Operation::Press(chord) => input.press(chord.keysyms()),
            Operation::Close(window) => self.display.close(*window),
        }?;
        input.deliver()
    }
}
