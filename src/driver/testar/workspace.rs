//! A worker's own copy of TESTAR's working folder. TESTAR writes to that folder as it starts, so
//! workers cannot share one, and the user's stays as it was.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use super::setup::{MARKER, SETTINGS_FILE, Setup};
use super::{browser, display};
use crate::driver::server::Server;
use crate::error::{AtPath, Error, Result};
use crate::files::{self, Properties};
use crate::process::{ProcessTree, ScratchDir};

const PROTOCOL: [(&str, &str); 4] = [
    ("EvolveProtocol.java", include_str!("../../../integrations/testar/EvolveProtocol.java")),
    ("EvolveKeyboard.java", include_str!("../../../integrations/testar/EvolveKeyboard.java")),
    ("EvolveLink.java", include_str!("../../../integrations/testar/EvolveLink.java")),
    ("EvolveScreen.java", include_str!("../../../integrations/testar/EvolveScreen.java")),
];

/// Settings without which TESTAR would wait for a person, end runs itself, or write elsewhere.
const ALWAYS: [(&str, &str); 9] = [
    ("Mode", "Generate"),
    ("ShowVisualSettingsDialogOnStartup", "false"),
    ("FlashFeedback", "false"),
    ("StopGenerationOnFault", "false"),
    ("MaxTime", "1e12"),
    ("AlwaysCompile", "true"),
    ("ProtocolCompileDirectory", "./settings"),
    ("TempDir", "./output/temp"),
    ("OutputDir", "./output"),
];

/// Switched off unless reports are wanted: they cost time, or carry one run over into the next.
const RECORDS: [&str; 5] = [
    "ReportInHTML",
    "ReportInPlainText",
    "GenerateReplayableSequence",
    "StateModelEnabled",
    "IgnoreDuplicatedVerdicts",
];

const LEAST_STARTUP_SECONDS: f64 = 20.0;

/// The folder and display of one JVM.
pub struct Workspace {
    _display: Option<ProcessTree>,
    _scratch: ScratchDir,
}

impl Workspace {
    /// Lays out the folder, and gives the command that starts TESTAR in it.
    pub fn new(setup: &Setup, server: &Server) -> Result<(Self, Command)> {
        let scratch = ScratchDir::new()?;
        let root = scratch.path();
        copy_installation(&setup.home, root)?;
        let mut java = java(setup, root);
        let mut settings = settings(setup)?;
        if let Some(parts) = &setup.web {
            let mut parts: Vec<_> = parts.iter().map(|part| server.fill(part)).collect();
            if setup.has_own_browser() {
                browser::use_installed(setup, root, &mut parts, &mut java)?;
            }
            settings.insert("SUTConnectorValue".into(), format!("\"{}\"", parts.join("\" \"")));
        }
        write_settings(setup, &settings, &root.join("bin").join("settings"))?;
        let display =
            setup.has_own_display().then(|| display::start(root, &mut java)).transpose()?;
        java.arg("org.testar.monkey.Main");
        Ok((Self { _display: display, _scratch: scratch }, java))
    }
}

/// Copies what TESTAR looks for beside and below its working folder, but for old output.
fn copy_installation(home: &Path, root: &Path) -> Result<()> {
    let temp = root.join("bin").join("output").join("temp");
    std::fs::create_dir_all(&temp).at(&temp)?;
    let wanted = |folder: &str, name: &str| match folder {
        "bin" => name != "output",
        _ => name.starts_with("web-extension"),
    };
    for folder in ["", "bin"] {
        for entry in std::fs::read_dir(home.join(folder)).at(home)? {
            let entry = entry.at(home)?;
            if wanted(folder, &entry.file_name().to_string_lossy()) {
                files::copy(&entry.path(), &root.join(folder).join(entry.file_name()))?;
            }
        }
    }
    Ok(())
}

/// Not TESTAR's start script, which opens a debugger on a fixed port.
fn java(setup: &Setup, root: &Path) -> Command {
    static STARTED: AtomicU32 = AtomicU32::new(0);
    let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let mut java =
        Command::new(home.map_or("java".into(), |home| Path::new(&home).join("bin").join("java")));
    java.current_dir(root.join("bin"))
        // TESTAR puts it in the name of its output folder, which else tells only the second.
        .env("HOSTNAME", format!("worker-{}", STARTED.fetch_add(1, Ordering::Relaxed) + 1))
        .env("TMPDIR", root)
        .arg("-cp")
        .arg(setup.home.join("lib").join("*"))
        // TESTAR mostly waits, so a quick start counts for more than optimised code.
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"])
        .arg("-Dlog4j.configurationFile=log4j2.xml")
        .arg(format!("-Djava.io.tmpdir={}", root.display()))
        // By default it unpacks its native library into the installation.
        .arg(format!("-Djnativehook.lib.path={}", root.display()))
        .arg(format!("-Devolve.reports={}", setup.config.reports.is_some()));
    java
}

fn settings(setup: &Setup) -> Result<Properties> {
    let mut settings = setup.settings.clone();
    let mut set = |key: &str, value: &str| drop(settings.insert(key.into(), value.into()));
    ALWAYS.iter().for_each(|(key, value)| set(key, value));
    set("ProtocolClass", &format!("{}/EvolveProtocol", setup.protocol.0));
    if setup.web.is_some() {
        // It is a limit and no wait, and the shipped two seconds are too few beside other workers.
        let given = setup.settings.get("StartupTime").and_then(|seconds| seconds.parse().ok());
        set("StartupTime", &LEAST_STARTUP_SECONDS.max(given.unwrap_or(0.0)).to_string());
    }
    match &setup.config.reports {
        Some(dir) => set("OutputDir", &std::path::absolute(dir).at(dir)?.to_string_lossy()),
        None => RECORDS.iter().for_each(|key| set(key, "false")),
    }
    Ok(settings)
}

fn write_settings(setup: &Setup, settings: &Properties, folder: &Path) -> Result<()> {
    for entry in std::fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        if path.extension().is_some_and(|extension| extension == MARKER) {
            std::fs::remove_file(&path).at(&path)?;
        }
    }
    files::write_atomic(&folder.join(format!("{}.{MARKER}", setup.name)), "")?;

    let mut text = Vec::new();
    let mut writer =
        java_properties::PropertiesWriter::new_with_encoding(&mut text, encoding_rs::UTF_8);
    (settings.iter().try_for_each(|(key, value)| writer.write(key, value)))
        .and_then(|()| writer.finish())
        .map_err(Error::input)?;
    files::write_atomic(&folder.join(&setup.name).join(SETTINGS_FILE), text)?;

    // TESTAR compiles every source in the protocol's folder.
    let (sources, class) = &setup.protocol;
    let base = format!("public class EvolveBase extends {class} {{}}\n");
    (PROTOCOL.into_iter().chain([("EvolveBase.java", base.as_str())])).try_for_each(
        |(name, source)| files::write_atomic(&folder.join(sources).join(name), source),
    )
}
