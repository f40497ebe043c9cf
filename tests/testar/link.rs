//! Our side of the link, which needs neither Java nor TESTAR.

use serde_json::{Value, json};

use crate::common::{Ended, Workspace};

const SETTINGS: &str = "testar/bin/settings/mine/test.settings";
const MINE: &str = "ProtocolClass = mine/Protocol_mine\r\nMode = Spy\r\nStateModelEnabled = true\r\n\
    SUTConnectorValue = C:\\\\Programme\\\\Zähler.exe\r\n";

/// An installation whose "JVM" shows `screens`.
fn installed(screens: &[Value]) -> Workspace {
    let workspace = Workspace::new();
    for file in ["bin/testar.bat", "lib/testar.jar", "bin/settings/mine.sse"] {
        workspace.write(&format!("testar/{file}"), "");
    }
    workspace.write(SETTINGS, MINE);
    let line = |screen: &Value| screen.as_str().map_or(screen.to_string(), str::to_owned) + "\n";
    workspace.write("screens", screens.iter().map(line).collect::<String>());
    std::fs::create_dir(workspace.path("bin")).unwrap();
    let java = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/testar/java.sh");
    std::os::unix::fs::symlink(java, workspace.path("bin/java")).unwrap();
    workspace
}

fn command(workspace: &Workspace, arguments: &str) -> std::process::Command {
    // With --headed, no Xvfb is needed.
    let mut command = workspace.command(&format!("{arguments} --testar testar --headed --json"));
    command.env("JAVA_HOME", workspace.path("")).env("SCRIPT", workspace.path(""));
    command
}

fn evolve(workspace: &Workspace, arguments: &str) -> Ended {
    Ended::of(&mut command(workspace, arguments))
}

fn screen(state: &str, actions: Value, verdicts: &[&str]) -> Value {
    let verdicts: Vec<_> =
        verdicts.iter().map(|name| json!({"severity": name, "info": name})).collect();
    json!({"type": "screen", "state": state, "place": "", "running": true, "responding": true,
        "actions": actions, "verdicts": verdicts})
}

fn button(text: &str) -> Value {
    json!({"roles": ["LeftClickAt", "Click"], "widget": "UIAButton", "text": text})
}

fn plain(state: &str) -> Value {
    screen(state, json!([button("OK")]), &[])
}

fn count(workspace: &Workspace, request: &str) -> usize {
    workspace.read("requests").matches(request).count()
}

#[test]
fn one_jvm_serves_all_runs_on_a_copy_of_the_users_settings() {
    let workspace = installed(&[plain("a"), plain("b"), plain("a")]);
    let result = evolve(&workspace, "run random --runs 3 --actions 2 --jobs 2").expect(0).json();
    assert_eq!(
        (&result["actions"], &result["mean_score"]["unique-states"]),
        (&6.into(), &2.0.into())
    );
    assert_eq!(
        ["launched", "start", "closed"].map(|request| count(&workspace, request)),
        [1, 3, 1]
    );

    let seen = workspace.path("settings-seen/mine/test.settings");
    let seen =
        strategy_evolver::internals::parse_properties(&std::fs::read_to_string(seen).unwrap())
            .unwrap();
    assert_eq!(seen["SUTConnectorValue"], r"C:\Programme\Zähler.exe");
    assert_eq!(
        [&seen["Mode"], &seen["ProtocolClass"], &seen["StateModelEnabled"]],
        ["Generate", "mine/EvolveProtocol", "true"]
    );
    assert!(seen["OutputDir"].ends_with("-run/testar"));
    assert!(
        workspace.read("settings-seen/mine/EvolveBase.java").contains("extends Protocol_mine ")
    );
    assert_eq!(workspace.read(SETTINGS), MINE);
    assert_eq!(std::fs::read_dir(workspace.path("testar/bin/settings/mine")).unwrap().count(), 1);
}

#[test]
fn actions_have_their_types_and_keep_their_ids_from_screen_to_screen() {
    let field = |typed: &str| {
        json!({"roles": ["ClickTypeInto", "ClickAt", "Type", "HitKey"], "widget": "WdINPUT", "input": "text",
            "field": "city", "text": typed, "typed": typed})
    };
    let offer = |typed| {
        json!([
            button("Delete all"),
            {"roles": ["LeftDrag", "Drag"], "widget": "UIAPane", "id": "list"},
            button("OK"),
            button("OK"),
            field(typed),
            {"roles": ["RemoteScrollClick", "RemoteClick"], "widget": "WdBUTTON", "text": "Send", "form": "f"},
            {"roles": ["AndroidBackAction"]},
        ])
    };
    let screens = ["Rome", "Oslo"].repeat(4).into_iter().enumerate();
    let workspace = installed(
        &screens.map(|(n, typed)| screen(&n.to_string(), offer(typed), &[])).collect::<Vec<_>>(),
    );
    evolve(&workspace, "run random-unexecuted-action --actions 6 --filter delete --out run")
        .expect(0);

    let trace = std::fs::read_dir(workspace.path("run/traces")).unwrap().next().unwrap().unwrap();
    let trace = strategy_evolver::gui::Trace::load(&trace.path()).unwrap();
    let mut taken: Vec<_> = trace
        .steps
        .iter()
        .map(|step| format!("{:?} {}", step.action.kind, step.action.id))
        .collect();
    taken.sort();
    let expected = [
        "Click button:OK",
        "Click button:OK#2",
        "Click submit:Send",
        "Drag pane:list",
        "Key key-back",
        "Type textbox:city",
    ];
    assert_eq!(taken, expected);
    assert!(trace.steps.iter().any(|step| matches!(step.text.as_deref(), Some("Rome" | "Oslo"))));
    // TESTAR is told its own indices, and keeps its own text.
    assert_eq!(
        [0, 1, 4, 6].map(|index| count(&workspace, &format!("\"index\":{index}}}"))),
        [0, 1, 1, 1]
    );
}

#[test]
fn only_faults_are_faults_and_a_crash_ends_the_run() {
    let mut crashed = screen("gone", json!([]), &["UNEXPECTEDCLOSE"]);
    crashed["running"] = false.into();
    let verdicts = ["CONDITION_COMPLETE", "LLM_COMPLETE", "SUSPICIOUS_LOG"];
    let workspace =
        installed(&[plain("a"), screen("b", json!([button("OK")]), &verdicts), crashed]);
    let result = evolve(&workspace, "run random").expect(1).json();
    let faults: Vec<_> =
        result["faults"].as_array().unwrap().iter().map(|fault| &fault["message"]).collect();
    assert_eq!(faults, ["SUSPICIOUS_LOG", "the application closed unexpectedly"]);
    assert_eq!(
        (&result["actions"], &result["mean_score"]["unique-states"]),
        (&2.into(), &2.0.into())
    );
}

#[test]
fn a_jvm_that_ends_with_status_0_costs_a_retry_and_says_why() {
    let workspace = installed(&[plain("a"), "die-once".into(), plain("b")]);
    let ended = evolve(&workspace, "run random --actions 1").expect(0);
    assert!(ended.stderr.contains("SystemStartException: no window"), "{}", ended.stderr);
    assert_eq!((&ended.json()["runs"], count(&workspace, "launched")), (&1.into(), 2));
}

#[test]
fn silence_garbage_and_other_versions_are_errors() {
    let once = "run random --retries 0";
    evolve(&installed(&["hang".into()]), &format!("{once} --timeout 300ms"))
        .expect_error(3, "did not answer in 300ms");
    evolve(&installed(&["{oops".into()]), once).expect_error(3, "cannot be read");
    Ended::of(command(&installed(&[]), once).env("LINK_VERSION", "2"))
        .expect_error(2, "version 2 of the link");
}

#[test]
fn a_bad_or_remote_set_up_is_refused_before_anything_starts() {
    let workspace = installed(&[]);
    workspace.evolve("--testar bin").expect_error(2, "not a TESTAR installation");
    evolve(&workspace, "--testar-settings nine").expect_error(2, "did you mean `mine`");
    evolve(&workspace, "--testar-settings mine --url http://127.0.0.1/")
        .expect_error(2, "WEB_DRIVER");
    workspace.write(
        SETTINGS,
        format!("{MINE}SUTConnector = WEB_DRIVER\nSUTConnectorValue = \"https://shop.invalid\""),
    );
    evolve(&workspace, "run").expect_error(2, "--allow-remote");
    workspace.write(SETTINGS, "ProtocolClass = ../Protocol {} class X");
    evolve(&workspace, "run").expect_error(2, "must be FOLDER/CLASS");
    assert!(!workspace.path("requests").exists());
}
