//! Waits until a sandbox has nothing left to do.
//!
//! Silence proves nothing on a busy machine, where an application may just be waiting for its
//! turn. So this asks the kernel: the sandbox is idle when every thread in it sleeps, none has run
//! since the previous look, and no event loop is about to be woken by a timer.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::interrupt;

/// A timer this short is taken as part of the reaction to an action: the next frame, a search field's
/// delay. Longer ones blink cursors and show tooltips.
const SHORT_TIMER: Duration = Duration::from_millis(160);
/// How many short timers one wait sits out, since an animation has no last one.
const TIMERS_PER_WAIT: u32 = 2;
/// How long one wait may last, since background work may have no end.
const WORK_PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(1);

/// How a wait ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Rest {
    /// Nothing is left to do, or no end of it is in sight.
    Final,
    /// Only an animation goes on. It may or may not be moving widgets.
    Animated,
}

/// Watches all threads of a sandbox.
pub struct IdleWatch {
    /// The sandbox's own `/proc`.
    processes: PathBuf,
    /// The processes around the application. Their timers are no reaction to anything.
    desktop: Vec<PathBuf>,
}

impl IdleWatch {
    /// Watches a sandbox in which the application has not yet started, once that is idle.
    pub fn new(processes: PathBuf) -> Result<Self> {
        let watch = Self { desktop: numbered_entries(&processes).collect(), processes };
        watch.wait()?;
        Ok(watch)
    }

    /// Returns when the sandbox is idle, or has been given long enough.
    pub fn wait(&self) -> Result<Rest> {
        let deadline = Instant::now() + WORK_PATIENCE;
        let mut timers = 0;
        while Instant::now() < deadline {
            interrupt::check()?;
            let threads = self.threads();
            let turns_before: Vec<_> = threads.iter().map(Thread::turns).collect();
            if let Some(busy) = threads.iter().find(|thread| thread.is_busy()) {
                pause_while(deadline, || busy.is_busy());
            } else if let Some(index) = self.first_with_timer(&threads) {
                if timers == TIMERS_PER_WAIT {
                    return Ok(Rest::Animated);
                }
                timers += 1;
                let is_asleep = || threads[index].turns() == turns_before[index];
                pause_while(Instant::now() + SHORT_TIMER, is_asleep);
            } else if threads.iter().map(Thread::turns).eq(turns_before) {
                // Otherwise a thread may have woken one that had been looked at already.
                break;
            }
        }
        Ok(Rest::Final)
    }

    /// Whether any process has come since the desktop was set up, and is still there.
    pub fn has_newcomers(&self) -> bool {
        numbered_entries(&self.processes).any(|process| !self.desktop.contains(&process))
    }

    fn first_with_timer(&self, threads: &[Thread]) -> Option<usize> {
        threads.iter().position(|thread| {
            !self.desktop.iter().any(|process| thread.0.starts_with(process))
                && thread.awaits_short_timer()
        })
    }

    fn threads(&self) -> Vec<Thread> {
        let tasks = numbered_entries(&self.processes).map(|process| process.join("task"));
        tasks.flat_map(|tasks| numbered_entries(&tasks)).map(Thread).collect()
    }
}

fn pause_while(deadline: Instant, condition: impl Fn() -> bool) {
    while condition() && Instant::now() < deadline {
        std::thread::sleep(PAUSE);
    }
}

fn numbered_entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit())
        .map(|entry| entry.path())
}

/// A thread's folder in `/proc`. The thread may end at any moment.
struct Thread(PathBuf);

impl Thread {
    fn read(&self, name: &str) -> Option<String> {
        let mut start = [0; 256];
        let length = File::open(self.0.join(name)).ok()?.read(&mut start).ok()?;
        Some(String::from_utf8_lossy(&start[..length]).into_owned())
    }

    /// Changes whenever the thread gets a turn on a processor.
    fn turns(&self) -> Option<String> {
        self.read("schedstat")
    }

    /// Whether it runs, waits for a processor, or waits for the disk.
    fn is_busy(&self) -> bool {
        let stat = self.read("stat").unwrap_or_default();
        stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with(['R', 'D']))
    }

    fn awaits_short_timer(&self) -> bool {
        // A hardened kernel does not tell, and then there may be one.
        self.read("syscall").is_none_or(|call| {
            self.poll_timeout(&call).is_some_and(|timeout| timeout <= SHORT_TIMER)
        })
    }

    /// The event loops of GLib and Qt sleep in `poll` or `ppoll`, until their next timer.
    fn poll_timeout(&self, call: &str) -> Option<Duration> {
        let mut words = call.split(' ');
        let number: libc::c_long = words.next()?.parse().ok()?;
        let timeout = u64::from_str_radix(words.nth(2)?.strip_prefix("0x")?, 16).ok()?;
        match number {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => Some(Duration::from_millis(timeout)),
            libc::SYS_ppoll if timeout != 0 => {
                let memory = File::open(self.0.join("mem")).ok()?;
                let field = |offset| {
                    let mut bytes = [0; 8];
                    memory.read_exact_at(&mut bytes, timeout + offset).ok()?;
                    Some(u64::from_ne_bytes(bytes))
                };
                Duration::from_secs(field(0)?).checked_add(Duration::from_nanos(field(8)?))
            }
            _ => None,
        }
    }
}
