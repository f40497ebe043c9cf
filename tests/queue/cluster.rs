//! A server of the test's own, and processes around it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command};

use futures_util::TryStreamExt;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::common::{Ended, Workspace, skip_for_lack_of, wait_until};

/// The application of `tester.sh`.
pub const TESTER: &str = "--spawn 'sh tester.sh {metrics_dir} {counter} {seed}'";

pub struct Cluster {
    server: Option<Process>,
    program: PathBuf,
    port: String,
    pub workspace: Workspace,
}

/// Killed when it is dropped.
pub struct Process {
    child: Child,
    output: [PathBuf; 2],
}

impl Cluster {
    /// None, and the test is skipped, if there is no `nats-server`.
    pub fn new(server_config: &str) -> Option<Self> {
        Self::within(Workspace::new(), server_config)
    }

    pub fn within(workspace: Workspace, server_config: &str) -> Option<Self> {
        let Ok(program) = which::which("nats-server").or(which::which("/usr/sbin/nats-server"))
        else {
            skip_for_lack_of("nats-server");
            return None;
        };
        workspace.write("nats.conf", server_config);
        workspace.write("tester.sh", include_str!("tester.sh"));
        let mut cluster = Self { server: None, program, port: "-1".to_owned(), workspace };
        cluster.start_server();
        Some(cluster)
    }

    /// On the same port and files as before.
    pub fn start_server(&mut self) {
        let mut command = Command::new(&self.program);
        command.args(["-js", "-sd", "store", "-c", "nats.conf", "-a", "127.0.0.1", "-p"]);
        let server = self.launch("server", command.arg(&self.port));
        server.says("Server is ready");
        let log = server.stderr();
        let (_, rest) = log.split_once("client connections on 127.0.0.1:").unwrap();
        self.port = rest.lines().next().unwrap().to_owned();
        self.server = Some(server);
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// Any program, with its output in files named after `name`.
    pub fn launch(&self, name: &str, command: &mut Command) -> Process {
        let output = ["out", "err"].map(|end| self.workspace.path(&format!("{name}.{end}")));
        let [stdout, stderr] = output.each_ref().map(|path| File::create(path).unwrap());
        command.current_dir(self.workspace.path("")).stdout(stdout).stderr(stderr);
        Process { child: command.spawn().unwrap(), output }
    }

    /// `evolve` on this queue, in the background.
    pub fn start(&self, name: &str, arguments: &str, variables: &[(&str, &str)]) -> Process {
        let mut command = self.workspace.command(&format!("{arguments} --queue {}", self.url()));
        self.launch(name, command.env("NAME", name).envs(variables.iter().copied()))
    }

    /// A worker with one seat.
    pub fn worker(&self, name: &str, app: &str, variables: &[(&str, &str)]) -> Process {
        self.start(name, &format!("worker {app} --jobs 1"), variables)
    }

    /// A worker on `tester.sh`, once it is held in the run with this number.
    pub fn held_worker(&self, name: &str, run: usize) -> Process {
        let worker = self.worker(name, TESTER, &[("HOLD_AT", &run.to_string())]);
        self.await_lines(&format!("started-{name}"), run);
        worker
    }

    pub fn release(&self, name: &str) {
        self.workspace.write(&format!("release-{name}"), "");
    }

    pub fn lines(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.workspace.path(file)).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    pub fn await_lines(&self, file: &str, count: usize) {
        wait_until(&format!("{file} has {count} lines"), || self.lines(file).len() >= count);
    }

    /// For each stream on the server, how many messages it has ever stored.
    pub fn streams(&self) -> BTreeMap<String, u64> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let client = async_nats::connect(self.url()).await.unwrap();
            let streams = async_nats::jetstream::new(client).streams();
            let counts = streams.map_ok(|info| (info.config.name, info.state.last_sequence));
            counts.try_collect().await.unwrap()
        })
    }

    /// Waits until workers have stored this many results.
    pub fn await_results(&self, count: u64) {
        wait_until("the results are stored", || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            self.streams().iter().any(|(name, &all)| name.ends_with("results") && all >= count)
        });
    }
}

impl Process {
    pub fn stderr(&self) -> String {
        std::fs::read_to_string(&self.output[1]).unwrap()
    }

    pub fn says(&self, words: &str) {
        wait_until(&format!("it says `{words}`"), || self.stderr().contains(words));
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn end(mut self) -> Ended {
        let what = format!("{} is complete", self.output[1].display());
        wait_until(&what, || self.child.try_wait().unwrap().is_some());
        let status = self.child.wait().unwrap().code().unwrap_or(-1);
        let stdout = std::fs::read_to_string(&self.output[0]).unwrap();
        Ended { status, stdout, stderr: self.stderr() }
    }

    /// The result of a command that was given `--json`, and must succeed.
    pub fn result(self) -> Value {
        self.end().expect(0).json()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("{}:\n{}", self.output[1].display(), self.stderr());
        }
    }
}
