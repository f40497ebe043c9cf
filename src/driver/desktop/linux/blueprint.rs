//! Turns a config into the bubblewrap command that makes a sandbox.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use crate::driver::desktop::DesktopConfig;
use crate::error::{AtPath, Error, Result};

/// Whoever runs `evolve` is this ordinary user inside: some applications refuse to run as root.
pub const USER_ID: u32 = 1000;
const HOME: &str = "/home/tester";
const PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// The size in bytes of each writable folder. They are held in memory.
const WRITABLE_SIZE: &str = "1073741824";

/// What must be installed, and the Debian package that has it.
const NEEDED: [(&str, &str); 5] = [
    ("bwrap", "bubblewrap"),
    ("Xvfb", "xvfb"),
    ("dbus-daemon", "dbus"),
    ("dbus-send", "dbus"),
    ("openbox", "openbox"),
];
const ACCESSIBILITY_SERVICE: &str = "/usr/share/dbus-1/services/org.a11y.Bus.service";

/// The system, as far as it exists. All of `/etc` would show its secrets when root runs `evolve`.
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /opt /var/cache/fontconfig \
    /etc/alternatives /etc/ld.so.cache /etc/fonts /etc/xdg /etc/X11 /etc/gtk-3.0 /etc/mime.types \
    /etc/os-release /etc/ssl/certs";
const NETWORK_FILES: &str = "/etc/resolv.conf /etc/hosts /etc/nsswitch.conf";

const ENVIRONMENT: [(&str, &str); 16] = [
    ("HOME", HOME),
    ("USER", "tester"),
    ("PATH", PATH),
    ("LANG", "C.UTF-8"),
    ("XDG_RUNTIME_DIR", "/tmp/.runtime"),
    ("XDG_CONFIG_DIRS", "/etc/xdg:/run/xdg"),
    ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/tmp/.runtime/bus"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ("QT_DBL_CLICK_DIST", "0"),
    // No helper daemons, whichever of them the system has.
    ("GSETTINGS_BACKEND", "keyfile"),
    ("GIO_USE_VFS", "local"),
    ("GIO_USE_VOLUME_MONITOR", "unix"),
    ("GTK_USE_PORTAL", "0"),
    ("GTK_IM_MODULE", "gtk-im-context-simple"),
    // OpenGL without a graphics card is slow.
    ("GSK_RENDERER", "cairo"),
    ("PYTHONUNBUFFERED", "1"),
];

/// Everything needed to make one application's sandboxes, checked once.
pub struct Blueprint {
    bubblewrap: PathBuf,
    arguments: Vec<OsString>,
    /// The number of the sandbox's X display.
    pub display: u16,
}

impl Blueprint {
    pub fn new(config: &DesktopConfig) -> Result<Self> {
        check_installed()?;
        let mut shown = Vec::new();
        let command = application_command(config, &mut shown)?;
        for path in &config.read_only {
            shown.push(existing(config, path)?);
        }
        // With a shared network, clients look for a display among the user's own first.
        let display = rand::random_range(20_000..50_000);
        let bubblewrap = which::which("bwrap").map_err(Error::tester)?;
        let mut blueprint = Self { bubblewrap, arguments: Vec::new(), display };
        blueprint.isolate(config);
        blueprint.mount(config, &shown)?;
        blueprint.set_environment();
        blueprint.add(["--", "/bin/sh", "-c", include_str!("session.sh"), "evolve-desktop"]);
        // The application alone gets these: the desktop around it must keep its own.
        blueprint.add(["env"]);
        for (name, value) in &config.environment {
            if name.is_empty() || name.contains('=') || name.starts_with('-') {
                return Err(Error::input(format!("environment: `{name}` is no variable's name")));
            }
            blueprint.add([format!("{name}={value}")]);
        }
        blueprint.arguments.extend(command);
        Ok(blueprint)
    }

    /// The command. It reads `/etc/passwd` from descriptor 4, and reports its process on 3.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.bubblewrap);
        command.env_clear().args(&self.arguments);
        command
    }

    /// The contents of the sandbox's `/etc/passwd`.
    pub fn passwd() -> String {
        format!("tester:x:{USER_ID}:{USER_ID}::{HOME}:/bin/sh\n")
    }

    fn add<T: Into<OsString>>(&mut self, arguments: impl IntoIterator<Item = T>) {
        self.arguments.extend(arguments.into_iter().map(Into::into));
    }

    fn isolate(&mut self, config: &DesktopConfig) {
        let user = USER_ID.to_string();
        self.add(["--unshare-all", "--unshare-user", "--uid", &user, "--gid", &user]);
        self.add(["--cap-drop", "ALL", "--new-session", "--hostname", "localhost"]);
        self.add(["--info-fd", "3"]);
        self.add(config.network.then_some("--share-net"));
    }

    fn mount(&mut self, config: &DesktopConfig, shown: &[PathBuf]) -> Result<()> {
        let network_files = NETWORK_FILES.split_whitespace().filter(|_| config.network);
        for path in SYSTEM.split_whitespace().chain(network_files) {
            self.add(["--ro-bind-try", path, path]);
        }
        self.add(["--ro-bind-data", "4", "/etc/passwd", "--proc", "/proc", "--dev", "/dev"]);
        for folder in [HOME, "/tmp", "/run/xdg"] {
            self.add(["--size", WRITABLE_SIZE, "--tmpfs", folder]);
        }
        for path in shown {
            self.add([Path::new("--ro-bind"), path, path]);
        }
        self.add(["--dir", "/run/seed"]);
        for (target, source) in &config.home {
            if !target.components().all(|part| matches!(part, Component::Normal(_))) {
                let target = target.display();
                return Err(Error::input(format!("home: `{target}` is no path inside the home")));
            }
            let seed = Path::new("/run/seed").join(target);
            self.add(["--ro-bind".into(), existing(config, source)?, seed]);
        }
        self.add(["--remount-ro", "/", "--chdir", HOME]);
        Ok(())
    }

    fn set_environment(&mut self) {
        self.add(["--setenv", "DISPLAY", &format!(":{}", self.display)]);
        for (name, value) in ENVIRONMENT {
            self.add(["--setenv", name, value]);
        }
    }
}

fn check_installed() -> Result<()> {
    let mut missing: Vec<_> =
        NEEDED.into_iter().filter(|(program, _)| which::which(program).is_err()).collect();
    if !Path::new(ACCESSIBILITY_SERVICE).exists() {
        missing.push(("the accessibility bus", "at-spi2-core"));
    }
    if missing.is_empty() {
        return Ok(());
    }
    let (programs, mut packages): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
    packages.dedup();
    Err(Error::tester(format!(
        "a desktop sandbox needs {}; on Debian or Ubuntu: sudo apt install {}",
        programs.join(", "),
        packages.join(" ")
    )))
}

fn existing(config: &DesktopConfig, path: &Path) -> Result<PathBuf> {
    let path = config.folder.join(path);
    path.canonicalize().at(&path)
}

/// The command's words as the sandbox must get them. Adds the files that they name to `shown`.
fn application_command(config: &DesktopConfig, shown: &mut Vec<PathBuf>) -> Result<Vec<OsString>> {
    let line = config.command.as_ref();
    let command = line.ok_or_else(|| Error::input("the desktop application needs a `command`"))?;
    let command = command.command(&[]);
    let name = command.get_program();
    let mut show = |path: &Path| -> Result<OsString> {
        let path = existing(config, path)?;
        shown.push(path.clone());
        Ok(path.into_os_string())
    };
    let folder = &config.folder;
    // The system's programs come first: the user's own often need more of the user's files.
    let program = which::which_in(name, Some(PATH), folder)
        .or_else(|_| which::which_in(name, std::env::var_os("PATH"), folder))
        .map_err(|_| Error::tester(format!("cannot find the program `{}`", name.display())))?;
    let in_system = SYSTEM.split_whitespace().any(|system| program.starts_with(system));
    let mut words = vec![if in_system { program.into() } else { show(&program)? }];
    for word in command.get_args() {
        let path = Path::new(word);
        let in_home = config.home.keys().any(|target| path.starts_with(target));
        let is_users_file = !in_home && folder.join(path).is_file();
        words.push(if is_users_file { show(path)? } else { word.to_owned() });
    }
    Ok(words)
}
