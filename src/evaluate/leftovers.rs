//! Stops processes that an application leaves behind outside the tester's tree, as when a service
//! starts them on its behalf.

use std::ffi::OsStr;
use std::path::Path;

use sysinfo::{Process, ProcessRefreshKind, RefreshKind, System, UpdateKind};

use super::{Hire, Job, Worker};
use crate::error::Result;
use crate::gui::Run;

/// The workers of `hire`, each of which stops the processes with these `names` after every job.
pub fn stopping_leftovers(hire: Hire, names: Vec<String>) -> Hire {
    if names.is_empty() {
        return hire;
    }
    Box::new(move |number| Ok(Box::new(Tidy { worker: hire(number)?, names: names.clone() })))
}

struct Tidy {
    worker: Box<dyn Worker>,
    names: Vec<String>,
}

impl Worker for Tidy {
    fn work(&mut self, job: &Job) -> Result<Vec<Run>> {
        let worked = self.worker.work(job);
        stop(&self.names);
        worked
    }
}

/// Spares what is older than `evolve` or another user's, which no run can have left, and
/// `evolve`'s own children, such as a JVM that serves the next run too.
fn stop(names: &[String]) {
    let details = ProcessRefreshKind::nothing().without_tasks();
    let details = details.with_user(UpdateKind::Always).with_exe(UpdateKind::Always);
    let system = System::new_with_specifics(RefreshKind::nothing().with_processes(details));
    let Some(own) = system.process(sysinfo::Pid::from_u32(std::process::id())) else { return };
    for process in system.processes().values() {
        let is_ours = process.pid() == own.pid() || process.parent() == Some(own.pid());
        if !is_ours
            && process.start_time() >= own.start_time()
            && process.user_id() == own.user_id()
            && names.iter().any(|name| is_named(process, name))
        {
            process.kill();
        }
    }
}

fn is_named(process: &Process, name: &str) -> bool {
    let plain = |name: &OsStr| name.to_string_lossy().to_lowercase().replace(".exe", "");
    // Linux cuts a process's own name short.
    let mut known = process.exe().and_then(Path::file_name).into_iter().chain([process.name()]);
    known.any(|known| plain(known) == plain(name.as_ref()))
}
