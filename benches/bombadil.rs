//! Steps per second of our browser driver and of Bombadil, both at random, in the same browser.
//!
//! ```sh
//! scripts/install-apps.sh
//! npm install --prefix DIR @antithesishq/bombadil@0.7.0
//! BOMBADIL=DIR/node_modules/.bin/bombadil DJANGO_PASSWORD=monkey-business cargo bench --bench bombadil
//! ```

#[path = "../tests/common/mod.rs"]
mod common;
mod stepping;

use std::process::Command;

use serde_json::Value;
use strategy_evolver::Result;
use strategy_evolver::internals::{App, Server, find_browser};

use common::{Ended, Workspace};
use stepping::{Tester, example};

const ROUNDS: u64 = 3;
const ACTIONS: u32 = 100;
/// Bombadil cannot log in, so it is handed a session.
const DJANGO_SESSION: &str = "from django.test import Client; client = Client(); \
    client.force_login(User.objects.get(username='admin')); print(client.session.session_key)";

/// Bombadil's actions in 20 seconds, and the seconds from its first screen to its last.
fn bombadil(program: &str, name: &str) -> Result<(usize, f64)> {
    let App::Web(web) = example(name)?.app else { panic!("{name} is no web application") };
    let mut server = Server::new(&web.server, &web.url)?;
    server.prepare()?;
    let workspace = Workspace::new();
    let browser = find_browser(false).expect("a browser is installed");
    let offline = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --no-proxy-server";
    workspace
        .write("browser", format!("#!/bin/sh\nexec '{}' {offline} \"$@\"\n", browser.display()));
    Ended::of(Command::new("chmod").arg("+x").arg(workspace.path("browser"))).expect(0);

    let mut command = Command::new(program);
    command.args(["browser", "test", server.url()?.as_str(), "--headless", "--no-sandbox"]);
    command.args("--width 1280 --height 900 --time-limit 20s --output-path out".split(' '));
    // We measure no coverage here, so it is spared that too.
    command.args(["--instrument-javascript", "inline"]);
    if name == "django" {
        let mut shell = Command::new(web.server.working_dir.join("apps/django/venv/bin/python"));
        shell.args([&server.fill("{dir}/manage.py"), "shell", "-v", "0", "-c", DJANGO_SESSION]);
        command
            .arg(format!("--cookie=sessionid={}", Ended::of(&mut shell).expect(0).stdout.trim()));
    }
    let ended =
        Ended::of(command.env("CHROME", workspace.path("browser")).current_dir(workspace.path("")));
    let time =
        |line: &str| serde_json::from_str::<Value>(line).unwrap()["timestamp"].as_f64().unwrap();
    let times: Vec<_> = workspace.read("out/trace.jsonl").lines().map(time).collect();
    assert!(times.len() > 1, "{ended:?}");
    Ok((times.len() - 1, (times[times.len() - 1] - times[0]) / 1e6))
}

fn main() -> Result<()> {
    let Ok(program) = std::env::var("BOMBADIL") else {
        common::say_skipped("BOMBADIL is not set");
        return Ok(());
    };
    let head = ["Bombadil, steps/s", "evolve, steps/s", "Ratio", "Steps of each"];
    stepping::table(&["jsoneditor", "svgedit", "django"], &head, |name| {
        let (mut own, mut steps, mut seconds) = (Tester::new(&example(name)?)?, 0, 0.0);
        // They take turns, so that other load on the machine falls on both.
        for seed in 0..ROUNDS {
            let (more, longer) = bombadil(&program, name)?;
            (steps, seconds) = (steps + more, seconds + longer);
            own.timed(seed, ACTIONS)?;
        }
        Ok(([steps as f64 / seconds, own.steps_per_second()], format!("{steps}, {}", own.steps)))
    })
}
