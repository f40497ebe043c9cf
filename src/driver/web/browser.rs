//! Finding and starting the browser.

use std::io::{PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use super::BrowserOptions;
use super::cdp::{BROWSER, Connection};
use super::site::Site;
use crate::error::{Error, Result};
use crate::files::last_lines;
use crate::process::{ProcessTree, ScratchDir};

/// Chromium without its user interface, which needs a third less CPU.
const HEADLESS_PROGRAMS: &[&str] = &["chromium-headless-shell", "chrome-headless-shell"];

const PROGRAMS: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--hide-scrollbars",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--disable-gpu",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-smooth-scrolling",
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Keeps a page's frames in one process and so in one session. Only the application's own
    // documents are ever loaded, so there are no other sites to isolate it from.
    "--disable-site-isolation-trials",
];

const DISABLED_FEATURES: &[&str] = &[
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "IsolateSandboxedIframes",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
    // Holds timers back until the frame after a click, so that settling would take two.
    "DeferRendererTasksAfterInput",
    // Drops input while the previous page is still shown.
    "PaintHolding",
    // These cost a new process or compositor for each run or each page.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "RenderDocument",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "SpareRendererForSitePerProcess",
];

/// A running browser with a profile of its own.
pub struct Browser {
    pub connection: Connection,
    _process: ProcessTree,
    _profile: ScratchDir,
}

impl Browser {
    pub fn launch(site: &Site, options: BrowserOptions) -> Result<Self> {
        let profile = ScratchDir::new()?;
        let mut command = Command::new(program(site, options.headed)?);
        command.args(FLAGS).args(flags(site, options));
        command.arg(format!("--user-data-dir={}", profile.path().join("profile").display()));
        // Its temporary files then go with the profile, even when it is killed.
        command.env("TMPDIR", profile.path());
        for variable in site.config.login.variables() {
            command.env_remove(variable);
        }
        let no_pipe = |error| Error::tester(format!("cannot open a pipe to the browser: {error}"));
        let (its_input, commands) = std::io::pipe().map_err(no_pipe)?;
        let (output, its_output) = std::io::pipe().map_err(no_pipe)?;
        let log = profile.path().join("browser.log");
        let process = spawn(command, its_input, its_output, &log)?;

        let mut connection = Connection::new(commands, output);
        connection.send(BROWSER, "Browser.getVersion", json!({}));
        match connection.receive(Instant::now() + Duration::from_secs(60)) {
            Ok(Some(_)) => Ok(Self { connection, _process: process, _profile: profile }),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            _ => Err(Error::tester(
                [vec!["the browser did not start".to_owned()], last_lines(&log)]
                    .concat()
                    .join("\n  "),
            )),
        }
    }
}

/// The first of the usual browsers that is installed.
pub fn find_browser(headed: bool) -> Option<PathBuf> {
    HEADLESS_PROGRAMS
        .iter()
        .filter(|_| !headed)
        .chain(PROGRAMS)
        .find_map(|name| which::which(name).ok())
}

fn program(site: &Site, headed: bool) -> Result<PathBuf> {
    site.config.browser.clone().or_else(|| find_browser(headed)).ok_or_else(|| {
        Error::tester(
            "found no browser; install Chromium (`apt install chromium`), or set `browser` in the config",
        )
    })
}

fn flags(site: &Site, options: BrowserOptions) -> Vec<String> {
    let (width, height) = site.config.viewport;
    let mut flags = vec![
        format!("--disable-features={}", DISABLED_FEATURES.join(",")),
        format!("--window-size={width},{height}"),
    ];
    if !options.headed {
        flags.push("--headless".to_owned());
    }
    if site.config.trust_certificate {
        flags.push("--ignore-certificate-errors".to_owned());
    }
    flags.extend(isolation_flags(options.offline.then(|| site.hosts().collect())));
    flags
}

/// The flags that let Chromium reach only some `hosts`, if any are given, and start at all as root.
pub fn isolation_flags(hosts: Option<Vec<String>>) -> Vec<String> {
    let mut flags = Vec::new();
    if let Some(hosts) = hosts {
        let bare = hosts.iter().map(|host| host.trim_matches(['[', ']']));
        let allowed: String = bare.map(|host| format!(", EXCLUDE {host}")).collect();
        flags.push(format!("--host-resolver-rules=MAP * ~NOTFOUND{allowed}"));
        // A proxy would look names up for the browser, and WebRTC needs no names.
        flags.push("--no-proxy-server".to_owned());
        flags.push("--force-webrtc-ip-handling-policy=disable_non_proxied_udp".to_owned());
    }
    // Chromium refuses to sandbox itself as root.
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        flags.push("--no-sandbox".to_owned());
    }
    flags
}

/// Starts the browser with its ends of the pipes, and closes ours, so that its exit is seen.
#[cfg(unix)]
fn spawn(
    mut command: Command,
    input: PipeReader,
    output: PipeWriter,
    log: &Path,
) -> Result<ProcessTree> {
    use command_fds::{CommandFdExt, FdMapping};

    let mappings = vec![
        FdMapping { parent_fd: input.into(), child_fd: 3 },
        FdMapping { parent_fd: output.into(), child_fd: 4 },
    ];
    ProcessTree::spawn_logged(command.fd_mappings(mappings).expect("3 and 4 differ"), log)
}

/// Starts the browser with its ends of the pipes, and closes ours, so that its exit is seen.
#[cfg(windows)]
fn spawn(
    mut command: Command,
    input: PipeReader,
    output: PipeWriter,
    log: &Path,
) -> Result<ProcessTree> {
    use std::os::windows::io::AsRawHandle;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: *mut std::ffi::c_void, mask: u32, flags: u32) -> i32;
    }
    const INHERIT: u32 = 1;
    let [input, output] = [input.as_raw_handle(), output.as_raw_handle()].map(|handle| {
        // SAFETY: both handles are open until this function returns.
        unsafe { SetHandleInformation(handle, INHERIT, INHERIT) };
        handle as usize
    });
    ProcessTree::spawn_logged(
        command.arg(format!("--remote-debugging-io-pipes={input},{output}")),
        log,
    )
}
