//! Makes an unchanged TESTAR on Linux use the installed Chromium and ChromeDriver. Left alone, it
//! downloads both, and would do so again in each worker's folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::display::SIZE;
use super::setup::{Setup, is_address};
use crate::driver::web::isolation_flags;
use crate::error::{AtPath, Error, Result};

/// Puts our launcher in the connector's `parts`, and tells `java` where ChromeDriver is.
pub fn use_installed(
    setup: &Setup,
    root: &Path,
    parts: &mut Vec<String>,
    java: &mut Command,
) -> Result<()> {
    let is_program = |part: &String| !part.ends_with(".html") && Path::new(part).is_file();
    let browser = match parts.iter().find(|part| is_program(part)) {
        Some(part) => std::path::absolute(part).at(Path::new(part))?,
        None => installed(&["chromium", "chromium-browser"])?,
    };
    let mut words = vec![browser.display().to_string()];
    words.extend(flags(setup, parts));
    let command = shlex::try_join(words.iter().map(String::as_str)).map_err(Error::input)?;

    // TESTAR takes a browser's path only if it ends in `.exe`.
    let launcher = root.join("chromium.exe");
    std::fs::write(&launcher, format!("#!/bin/sh\nexec {command} \"$@\"\n")).at(&launcher)?;
    #[cfg(unix)]
    std::fs::set_permissions(&launcher, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .at(&launcher)?;
    parts.retain(|part| !is_program(part) && !part.ends_with(".exe"));
    parts.push(launcher.display().to_string());

    java.arg(format!("-Dwebdriver.chrome.driver={}", installed(&["chromedriver"])?.display()))
        // With any remote address, WebDriverManager fetches nothing. Nothing connects to it.
        .arg("-Dwdm.remoteAddress=unused")
        .env("SE_OFFLINE", "true");
    Ok(())
}

fn installed(names: &[&str]) -> Result<PathBuf> {
    names.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Error::tester(format!(
            "{} is not installed; on Debian, install chromium and chromium-driver",
            names[0]
        ))
    })
}

fn flags(setup: &Setup, parts: &[String]) -> Vec<String> {
    let url = parts.iter().filter(|part| is_address(part)).find_map(|url| url.parse().ok());
    let host = url.as_ref().and_then(url::Url::host_str).unwrap_or("localhost");
    let mut flags = isolation_flags(setup.options.offline.then(|| vec![host.to_owned()]));
    if setup.has_own_display() {
        // No window manager is there to maximise it.
        flags.push(format!("--window-size={},{}", SIZE.0, SIZE.1));
        flags.push("--window-position=0,0".to_owned());
    }
    flags
}
