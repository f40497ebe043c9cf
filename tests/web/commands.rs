//! The `evolve` command on web applications.

use std::path::{Path, PathBuf};

use strategy_evolver::internals::Config;

use crate::common::{Ended, Workspace, skip_for_lack_of};
use crate::fixture::{Site, needs_browser};

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")
}

#[test]
fn a_search_on_jsoneditor_runs_to_the_end() {
    needs_browser!();
    if !examples().join("apps/jsoneditor").exists() {
        return skip_for_lack_of("JSONEditor");
    }
    let result = Workspace::new().json(&format!(
        "--config {:?} --fitness curve-steepness --max-runs 20 --actions 15 --jobs 2 --seed 1",
        examples().join("jsoneditor.ron")
    ));
    let runs = result["runs"].as_u64().unwrap();
    assert!(
        (5..=20).contains(&runs) && result["actions"].as_u64().unwrap() > 10 * runs,
        "{result}"
    );
    assert!(result["best"]["mean_score"].is_number() && result["random"]["mean_score"].is_number());
}

#[test]
fn every_example_is_a_config() {
    let files = examples().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let configs = files.filter(|path| path.extension().is_some_and(|it| it == "ron"));
    assert!(configs.map(|path| Config::load(&path).unwrap().validate().unwrap()).count() >= 5);
}

#[test]
fn init_writes_a_config_that_spy_uses() {
    needs_browser!();
    let (workspace, site) =
        (Workspace::new(), Site::page("<button>Save</button><a href=/bye>Log out</a>"));
    workspace.evolve(&format!("init --url {}", site.url)).expect(0);
    workspace.evolve("init").expect_error(2, "exists already");
    let listed = workspace.evolve("spy --offline").expect(0).stdout;
    assert!(listed.contains("click button:Save"), "{listed}");
    assert!(listed.contains("link:Log out  (a filter matches \"Log out\")"), "{listed}");
    assert!(std::fs::read(workspace.path("runs/spy.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn an_address_beyond_loopback_needs_leave() {
    let (workspace, site) = (Workspace::new(), Site::page(""));
    // This reaches the test's own server, under a name that is not loopback.
    let url = site.url.replace("127.0.0.1", "0.0.0.0");
    workspace.evolve(&format!("--url {url}")).expect_error(2, "--allow-remote");
    workspace.write("evolve.ron", format!("(app: Web(url: {:?}, origins: [{url:?}]))", site.url));
    workspace.evolve("spy").expect_error(2, "--allow-remote");
    assert!(site.requests().is_empty() && !workspace.path("runs").exists());
    let config = Config::load(&workspace.path("evolve.ron")).unwrap();
    assert!(Config { allow_remote: true, ..config }.target().is_ok());
}

#[test]
fn workers_that_would_share_a_reset_server_are_cut_to_one() {
    let workspace = Workspace::new();
    let file = workspace
        .write("evolve.ron", r#"(app: Web(url: "http://localhost/", server: (reset: "true")))"#);
    let workers =
        |jobs| Config { jobs, ..Config::load(&file).unwrap() }.target().unwrap().abilities.workers;
    assert_eq!((workers(None), workers(Some(3))), (1, 3));
}

#[test]
fn a_password_reaches_no_file_and_no_output() {
    needs_browser!();
    const PASSWORD: &str = "zebra&quartz";
    let site = Site::pages(&[
        ("/", "<form action=/in><input name=word type=password><button>In</button></form>
            <script>if (sessionStorage.word) location = `/in?word=${encodeURIComponent(sessionStorage.word)}`</script>"),
        ("/in", "<script>
              const word = sessionStorage.word = new URLSearchParams(location.search).get('word');
              document.write(`<select><option>-<option>${word}</select>`);
              document.write(`<button onclick='console.log(location.href); throw Error(word)'>${word}</button>`);
            </script>"),
    ]);
    let workspace = Workspace::new();
    let steps = r#"[Secret(into: "input", env: "WORD"), Click("button")]"#;
    workspace
        .write("evolve.ron", format!("(app: Web(url: {:?}, login: (steps: {steps})))", site.url));
    let arguments = "run unexecuted --actions 8 --offline --out out";
    workspace.evolve("spy").expect_error(2, "WORD, which is not set");
    let ended = Ended::of(workspace.command(arguments).env("WORD", PASSWORD)).expect(1);
    assert!(ended.stdout.contains("Uncaught Error: ***"), "{ended:?}");

    let mut texts = vec![ended.stdout, ended.stderr];
    let mut paths = vec![workspace.path("out")];
    while let Some(path) = paths.pop() {
        match path.read_dir() {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                texts.push(String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned())
            }
        }
    }
    assert!(texts.len() > 4 && texts.iter().all(|text| !text.contains("quartz")), "{texts:?}");
}
