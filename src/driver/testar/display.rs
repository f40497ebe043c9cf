//! An X display for one worker: TESTAR moves the real mouse, so workers cannot share a screen.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{AtPath, Error, Result};
use crate::process::ProcessTree;

/// The size of the screen, in pixels.
pub const SIZE: (u32, u32) = (1280, 1024);

/// Starts Xvfb, which admits only those who can read `folder`, and points `client` at it.
pub fn start(folder: &Path, client: &mut Command) -> Result<ProcessTree> {
    let xvfb = which::which("Xvfb").map_err(|_| {
        Error::tester("Xvfb is not installed; install it, or use this screen with --headed")
    })?;
    let authority = folder.join("Xauthority");
    std::fs::write(&authority, authority_entry()).at(&authority)?;
    let mut server = ProcessTree::spawn(
        Command::new(xvfb)
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"])
            .arg(format!("{}x{}x24", SIZE.0, SIZE.1))
            .arg("-auth")
            .arg(&authority)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null()),
    )?;
    let mut number = String::new();
    let output = server.child().stdout.as_mut().expect("stdout is piped");
    if BufReader::new(output).read_line(&mut number).unwrap_or(0) == 0 {
        return Err(Error::tester("Xvfb did not start"));
    }
    client.env("DISPLAY", format!(":{}", number.trim())).env("XAUTHORITY", authority);
    client.env_remove("WAYLAND_DISPLAY").env("XDG_SESSION_TYPE", "x11");
    Ok(server)
}

/// A random cookie for any host and display, in the format of `Xau(3)`.
fn authority_entry() -> Vec<u8> {
    const ANY_HOST: u16 = 0xffff;
    let cookie: [u8; 16] = rand::random();
    let mut entry = ANY_HOST.to_be_bytes().to_vec();
    for field in [b"".as_slice(), b"", b"MIT-MAGIC-COOKIE-1", &cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    entry
}
