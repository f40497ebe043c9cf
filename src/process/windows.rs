//! Each tree of processes is a job object. Windows ends a job's processes when the last handle to
//! the job closes, whether we closed it or died.

use std::io;
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use win32job::{ExtendedLimitInfo, Job};

pub use super::split_at_spaces as split;

/// The child must not start others before it is in the job.
const CREATE_SUSPENDED: u32 = 0x4;
/// Ctrl-C is for us, and we stop the children.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// `ResumeThread` needs the main thread's handle, which `Child` does not give.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

#[link(name = "kernel32")]
unsafe extern "system" {
    fn TerminateJobObject(job: isize, exit_status: u32) -> i32;
}

/// Dropping it ends the job's processes and waits for that. A folder has no job.
pub struct Guard(Option<Job>);

impl Drop for Guard {
    fn drop(&mut self) {
        let Some(job) = &self.0 else { return };
        // SAFETY: the handle stays open for as long as `job` lives.
        unsafe { TerminateJobObject(job.handle(), 1) };
        // Until they are gone, their files cannot be removed.
        let deadline = Instant::now() + Duration::from_secs(10);
        while job.query_process_id_list().is_ok_and(|ids| !ids.is_empty())
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

pub fn spawn(command: &mut Command) -> io::Result<(Child, Guard)> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
    if let Err(error) = enter(&job, &child) {
        let _ = child.kill();
        return Err(error);
    }
    Ok((child, Guard(Some(job))))
}

fn enter(job: &Job, child: &Child) -> io::Result<()> {
    job.assign_process(child.as_raw_handle() as isize)?;
    // SAFETY: the handle stays open for as long as `child` lives.
    match unsafe { NtResumeProcess(child.as_raw_handle()) } {
        0.. => Ok(()),
        status => Err(io::Error::other(format!("it could not be resumed (status {status:#x})"))),
    }
}

/// The temporary directory is the user's own already.
pub fn scratch(builder: &mut tempfile::Builder) -> io::Result<(tempfile::TempDir, Guard)> {
    Ok((builder.tempdir()?, Guard(None)))
}

pub fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('"', "\"\""))
}
