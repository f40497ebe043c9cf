//! A real TESTAR 2.8, found through `TESTAR_HOME`, with Xvfb, Chromium and ChromeDriver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard};

use crate::common::{Ended, Workspace, say_skipped, wait_until};
use crate::wizard::Wizard;

const CLICK: &str = "random-action-of-type:click-action:";

struct Bench {
    home: PathBuf,
    workspace: Workspace,
    wizard: Wizard,
    /// Each test takes all the processor that there is.
    _turn: MutexGuard<'static, ()>,
}

impl Bench {
    fn new() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        let Some(home) = std::env::var_os("TESTAR_HOME") else {
            say_skipped("TESTAR_HOME is not set");
            return None;
        };
        let workspace = Workspace::new();
        std::fs::create_dir(workspace.path("t")).unwrap();
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        Some(Self {
            home: std::path::absolute(home).unwrap(),
            workspace,
            wizard: Wizard::serve(),
            _turn,
        })
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.workspace.command(arguments);
        command
            .args(["--offline", "--json", "--url", &self.wizard.url, "--testar"])
            .arg(&self.home);
        command.env("TMPDIR", self.workspace.path("t"));
        command
    }

    /// The id and command line of each process of this test's workers, which all name their folder.
    fn processes(&self) -> Vec<(String, String)> {
        let folder = self.workspace.path("t/evolve-").display().to_string();
        let each = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
            let read = |name| std::fs::read(process.path().join(name)).ok();
            let [command, environment] = [read("cmdline")?, read("environ")?]
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            let id = process.file_name().into_string().ok()?;
            (command.contains(&folder) || environment.contains(&folder)).then_some((id, command))
        });
        each.collect()
    }

    fn assert_nothing_is_left(&self) {
        assert_eq!(self.processes(), []);
        assert_eq!(files_under(&self.workspace.path("t")), Vec::<PathBuf>::new());
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn a_search_with_two_workers_beats_random_and_leaves_the_installation_alone() {
    let Some(bench) = Bench::new() else { return };
    let installation = || {
        let dated = |file: PathBuf| (file.metadata().unwrap().modified().unwrap(), file);
        files_under(&bench.home).into_iter().map(dated).collect::<Vec<_>>()
    };
    let before = installation();
    let ended =
        Ended::of(&mut bench.command("--jobs 2 --actions 6 --max-runs 20 --seed 1")).expect(0);
    let found = ended.json();
    let mean = |of: &str| found[of]["mean_score"].as_f64().unwrap();
    println!("{}: {} against {}", found["best"]["strategy"], mean("best"), mean("random"));
    assert!(mean("best") >= 2.0 * mean("random"), "{found:#}");
    assert_eq!(installation(), before);
    bench.assert_nothing_is_left();
}

#[test]
fn killing_the_jvm_or_the_browser_costs_one_retry() {
    let is_jvm: fn(&str) -> bool = |command| command.contains("org.testar.monkey.Main");
    let is_browser =
        |command: &str| command.contains("--user-data-dir") && !command.contains("--type=");
    for is_victim in [is_jvm, is_browser] {
        let Some(bench) = Bench::new() else { return };
        let mut command = bench.command(&format!("run {CLICK} --actions 8"));
        let evolve = std::thread::spawn(move || Ended::of(&mut command));
        wait_until("the run is under way", || bench.wizard.visits("/step/3") > 0);
        let victims = bench.processes().into_iter().filter(|(_, command)| is_victim(command));
        assert!(
            Command::new("kill")
                .arg("-KILL")
                .args(victims.map(|(id, _)| id))
                .status()
                .unwrap()
                .success()
        );

        let ended = evolve.join().unwrap().expect(1);
        let result = ended.json();
        assert_eq!(ended.stderr.matches("is tried again").count(), 1, "{}", ended.stderr);
        assert_eq!(
            (bench.wizard.visits("/"), &result["mean_score"]["unique-states"]),
            (2, &9.0.into())
        );
        assert_eq!(
            result["faults"].as_array().unwrap().len(),
            1,
            "only the wizard's own: {result}"
        );
        bench.assert_nothing_is_left();
    }
}

#[test]
fn the_users_protocol_logs_in_filters_and_judges_and_testar_reports() {
    let Some(mut bench) = Bench::new() else { return };
    let workspace = &bench.workspace;
    workspace.write("testar/bin/testar.bat", "");
    for shared in ["lib", "web-extension"] {
        std::os::unix::fs::symlink(bench.home.join(shared), workspace.path("testar").join(shared))
            .unwrap();
    }
    workspace.write("testar/bin/settings/mine/Mine.java", include_str!("Mine.java"));
    workspace.write(
        "testar/bin/settings/mine/test.settings",
        "ProtocolClass = mine/Mine\nSUTConnector = WEB_DRIVER\nAbstractStateAttributes = WebWidgetId\n\
         ClickFilter = field.*\nSuspiciousTags = step[03]",
    );
    bench.home = workspace.path("testar");
    let run = "run random --testar-settings mine --actions 3 --out run";
    let result = Ended::of(&mut bench.command(run)).expect(1).json();

    // The login takes one step, and with the fields filtered even random takes one at each action.
    assert_eq!([4, 5].map(|step| bench.wizard.visits(&format!("/step/{step}"))), [1, 0]);
    assert_eq!(result["faults"].as_array().unwrap().len(), 2, "{result}");
    let reports = files_under(&bench.workspace.path("run/testar"));
    assert!(
        reports.iter().any(|file| file.to_string_lossy().ends_with("SUSPICIOUS_TAG.html")),
        "{reports:?}"
    );
    bench.assert_nothing_is_left();
}
