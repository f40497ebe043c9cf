//! Exported tests, under real Playwright.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::common::{Ended, Workspace, skip_for_lack_of};
use crate::fixture::{Site, header, header_of, html, needs_browser, redirect};
use crate::record;

const PASSWORD: &str = "open-sesame-7";
/// A name that would break out of a string, a template or a comment.
const HOSTILE: &str = "*/ `${boom()}` {text} \\\" '";

/// A shop behind a login. Once `broken`, its help link leads elsewhere and removing throws.
fn shop(broken: Arc<AtomicBool>) -> Site {
    Site::serve(move |request| {
        let broken = broken.load(Ordering::Relaxed);
        let mut form = String::new();
        request.as_reader().read_to_string(&mut form).unwrap();
        if form.contains(PASSWORD) {
            return redirect("/").with_header(header("Set-Cookie: user=1"));
        }
        let help = if broken { "/gone" } else { "/help" };
        html(&match request.url() {
            _ if !header_of(request, "Cookie").contains("user") => {
                "<form method=post><input id=word name=word type=password><button>Enter</button></form>".to_owned()
            }
            "/" => format!("<a href=/item/7>Lamp</a> <a href={help}>Help</a> <button onclick=fail()>Export</button>"),
            "/item/7" => format!(
                "<input aria-label=Note> <select aria-label=Size><option>S<option>L</select>
                <button onclick=\"if (confirm('Sure?')) {{ this.remove(); if ({broken}) oops() }}\">Remove</button>
                <button onclick=cart.showModal()>Buy {HOSTILE}</button>
                <dialog id=cart><button onclick=cart.close()>Done</button></dialog>"
            ),
            _ => "<a href=/>Home</a>".to_owned(),
        })
    })
}

fn workspace_for(site: &Site) -> Workspace {
    let workspace = Workspace::new();
    let login = r##"(steps: [Secret(into: "#word", env: "SHOP_PASSWORD"), Click("button")])"##;
    let config =
        format!("(app: Web(url: \"{}/\", login: {login}), offline: true, jobs: 1)", site.url);
    workspace.write("evolve.ron", config);
    workspace.with_variable("SHOP_PASSWORD", PASSWORD)
}

/// The packages that `scripts/test.sh` installs for the exported project.
fn packages() -> Option<PathBuf> {
    let packages = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/suite/export/node_modules");
    if !packages.exists() {
        skip_for_lack_of("Playwright");
    }
    packages.exists().then_some(packages)
}

/// The titles of the tests in `project` that fail, and how many pass.
fn playwright(packages: &Path, project: &Path) -> (Vec<String>, usize) {
    let mut command = Command::new("node");
    command.arg(packages.join("@playwright/test/cli.js")).args(["test", "--reporter=json"]);
    let ended = Ended::of(command.current_dir(project).env("SHOP_PASSWORD", PASSWORD));
    let report = ended.json();
    let tests = report["suites"][0]["specs"].as_array().unwrap_or_else(|| panic!("{ended:?}"));
    let (passed, failed): (Vec<&Value>, Vec<_>) = tests.iter().partition(|test| test["ok"] == true);
    failed.iter().for_each(|test| println!("{:#}", test["tests"][0]["results"][0]["errors"]));
    (failed.iter().map(|test| test["title"].as_str().unwrap().to_owned()).collect(), passed.len())
}

#[test]
#[cfg(unix)]
fn exported_tests_pass_on_the_application_and_fail_on_its_broken_variant() {
    needs_browser!();
    let Some(packages) = packages() else { return };
    let broken = Arc::new(AtomicBool::new(false));
    let site = shop(broken.clone());
    let workspace = workspace_for(&site);
    let buy = format!("button:Buy {}", HOSTILE.replace(['"', '\\'], ""));
    let scripts: [&[&str]; 3] = [
        &["link:Lamp", "textbox:Note=gift", "option:Size=L", &buy, "button:Done"],
        &["link:Lamp", "textbox:Note=\"); boom(); //", "button:Remove", "confirm:OK", "key-back"],
        &["link:Help", "link:Home"],
    ];
    // A suite with just these tests, so that it is known what they share.
    workspace.write("suite/config.ron", workspace.read("evolve.ron"));
    for (number, script) in scripts.iter().enumerate() {
        let path = record(&workspace, "", script, &format!("run-{number}"));
        let mut trace: Value = serde_json::from_str(&workspace.read(&path)).unwrap();
        trace["policy"] = json!("reduced for coverage");
        workspace.write(&format!("suite/traces/{number}.json"), trace.to_string());
    }
    let report = workspace.json("export suite");
    assert_eq!((&report["tests"], &report["functions"]), (&json!(3), &json!(1)));
    let [spec, steps, setup] = ["regression.spec.js", "steps.js", "support/application.js"]
        .map(|name| workspace.read(&format!("suite/playwright/{name}")));
    println!("{spec}{steps}{setup}");
    assert!(spec.contains(r#"await clickLampThenFillNote(page, "gift");"#));
    assert!(
        steps.contains(
            r#"typeInto(page.getByRole("textbox", { name: "Note", exact: true }), text)"#
        )
    );
    assert!(setup.contains(r#"secret("SHOP_PASSWORD")"#) && !setup.contains(PASSWORD));
    workspace.evolve("export suite").expect_error(2, "never overwritten");
    assert_eq!(workspace.json("export suite --level 2 --out exact")["functions"], 0);

    std::os::unix::fs::symlink(&packages, workspace.path("node_modules")).unwrap();
    let project = workspace.path("suite/playwright");
    assert_eq!(playwright(&packages, &project), (Vec::new(), 3));
    broken.store(true, Ordering::Relaxed);
    let (failed, passed) = playwright(&packages, &project);
    assert!(
        passed == 1 && failed[0].starts_with("2.") && failed[1].starts_with("3."),
        "{failed:?}"
    );
}

#[test]
#[cfg(unix)]
fn a_run_becomes_tests_that_pass_and_its_fault_one_that_fails() {
    needs_browser!();
    let Some(packages) = packages() else { return };
    let site = shop(Arc::default());
    let workspace = workspace_for(&site);
    let script = [
        "link:Help",
        "link:Home",
        "button:Export",
        "link:Help",
        "key-back",
        "link:Lamp",
        "key-back",
    ];
    let trace = record(&workspace, "", &script, "run");
    workspace.json(&format!("reduce {trace}"));
    let suite = workspace.json("reduce run");
    assert!(
        suite["coverage_retained"] == 1.0 && suite["actions_after"].as_u64() <= Some(3),
        "{suite}"
    );
    assert_eq!(workspace.json("export run")["reproductions"], 1);

    std::os::unix::fs::symlink(&packages, workspace.path("node_modules")).unwrap();
    let failing = "1. does not meet: ReferenceError: fail is not defined".to_owned();
    let (failed, passed) = playwright(&packages, &workspace.path("run/playwright"));
    assert_eq!((failed, json!(passed)), (vec![failing], suite["tests"].clone()));
}
