//! Starting, resetting and asking a server, through commands. These need no browser.
#![cfg(unix)]

use std::path::Path;

use strategy_evolver::gui::FaultKind;
use strategy_evolver::internals::{Server, ServerConfig};

use crate::common::wait_until;
use crate::fixture::Site;

const ADDRESS: &str = "http://127.0.0.1:{port}/";

fn config(folder: &Path, text: &str) -> ServerConfig {
    let mut config: ServerConfig =
        strategy_evolver::internals::ron_options().from_str(text).unwrap();
    config.resolve_paths(folder);
    config
}

#[test]
fn each_worker_has_its_own_folder_restored_and_reset_before_each_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("seed")).unwrap();
    std::fs::write(folder.path().join("seed/data"), "1").unwrap();
    let config = config(
        folder.path(),
        r#"(seed_dir: "seed", restore: [(from: "seed/data", to: "{dir}/data")],
            reset: "sh -c 'printf 2 >>\"$0\"' {dir}/data", coverage: Command("cat {dir}/data"))"#,
    );
    let [mut first, second] = [(); 2].map(|()| Server::new(&config, ADDRESS).unwrap());
    first.prepare().unwrap();
    first.prepare().unwrap();
    let figures = [first, second].map(|server| server.coverage().unwrap().unwrap().amount);
    assert_eq!(figures, [12.0, 1.0]);
}

#[test]
fn coverage_comes_from_a_url() {
    let site = Site::serve(|_| tiny_http::Response::from_data("81.5%\n"));
    let server = Server::new(&config(".".as_ref(), r#"(coverage: Url("/covered"))"#), &site.url);
    assert_eq!(server.unwrap().coverage().unwrap().unwrap().amount, 81.5);
    assert_eq!(site.requests(), ["/covered"]);
}

#[test]
fn a_command_that_fails_or_hangs_says_so() {
    let site = Site::page("");
    for (text, address, complaint) in [
        (r#"(start: "sh -c 'echo no database; exit 1'")"#, ADDRESS, "\n  no database"),
        (r#"(start: "sleep 600", timeout: "100ms")"#, ADDRESS, "nothing listens"),
        (r#"(start: "true")"#, &site.url, "another program already listens"),
        (r#"(reset: "sleep 600", timeout: "100ms")"#, ADDRESS, "no end after 100ms"),
    ] {
        let error =
            Server::new(&config(".".as_ref(), text), address).unwrap().prepare().unwrap_err();
        assert!(error.exit_status() == 3 && error.to_string().contains(complaint), "{error}");
    }
}

#[test]
fn a_server_that_dies_is_a_crash() {
    let text = r#"(start: "sh -c 'touch \"$0/up\"; until [ -e \"$0/down\" ]; do sleep 0.02; done; echo oops; exit 9' {dir}")"#;
    let mut server = Server::new(&config(".".as_ref(), text), ADDRESS).unwrap();
    let (up, port) = (server.fill("{dir}/up"), server.fill("127.0.0.1:{port}"));
    // The shell cannot listen, so the test does that for it.
    let listener = std::thread::spawn(move || {
        wait_until("the server starts", || Path::new(&up).exists());
        std::net::TcpListener::bind(port).unwrap()
    });
    server.prepare().unwrap();
    assert_eq!(server.crash(), None);
    std::fs::write(server.fill("{dir}/down"), "").unwrap();
    wait_until("the server ends", || server.crash().is_some());
    let crash = server.crash().unwrap();
    assert_eq!((crash.kind, crash.console), (FaultKind::Crash, vec!["oops".to_owned()]));
    drop(listener);
}
