//! A killed process cannot clean up, so a small shell does it: the shell blocks on a pipe from us,
//! and sets to work when the pipe closes, whether we closed it or died.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

const KILL_TREE: &str = include_str!("kill-tree.sh");

/// The folder's users are being killed at the same moment, and may still be writing to it.
const REMOVE_FOLDER: &str = r#"read -r _; [ -e "$1" ] || exit; sleep 1; rm -rf "$1""#;

/// The waiting shell. Dropping it sets it to work and waits for the end.
pub struct Guard(Child);

impl Guard {
    fn new(script: &str, argument: &OsStr) -> io::Result<Self> {
        Command::new("/bin/sh")
            .args(["-c", script, "evolve-guard"])
            .arg(argument)
            // An `evolve` that is itself a spawned tester carries a mark, and its guards must
            // survive the sweep for that mark.
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Signals for our process group must not reach it.
            .process_group(0)
            .spawn()
            .map(Self)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.0.wait();
    }
}

pub fn spawn(command: &mut Command) -> io::Result<(Child, Guard)> {
    // A process that leaves the group, as daemons do, still inherits this variable.
    let mark = format!("EVOLVE_TREE_{:016x}", rand::random::<u64>());
    let mut guard = Guard::new(KILL_TREE, mark.as_ref())?;
    let child = command.env(&mark, "1").process_group(0).spawn()?;
    writeln!(guard.0.stdin.as_mut().expect("stdin is piped"), "{}", child.id())?;
    Ok((child, guard))
}

pub fn scratch(builder: &mut tempfile::Builder) -> io::Result<(tempfile::TempDir, Guard)> {
    let dir = builder.permissions(std::fs::Permissions::from_mode(0o700)).tempdir()?;
    let guard = Guard::new(REMOVE_FOLDER, dir.path().as_os_str())?;
    Ok((dir, guard))
}

pub fn split(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

pub fn quote(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only NUL is ever refused").into_owned()
}
