//! TLS and credentials.

use std::process::Command;

use crate::cluster::{Cluster, TESTER};
use crate::common::{Ended, Workspace, skip_for_lack_of};

/// The usual two seconds for a handshake are too few on a loaded machine.
const SERVER: &str = r#"
    tls { cert_file: "server.pem", key_file: "server.key", timeout: 60 }
    authorization { user: "evolve", password: "open-sesame", timeout: 60 }
"#;

#[test]
fn a_guarded_server_is_used_over_tls_and_the_password_is_stored_nowhere() {
    if which::which("openssl").is_err() {
        return skip_for_lack_of("OpenSSL");
    }
    let workspace = Workspace::new();
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=queue \
        -keyout server.key -out server.pem -addext subjectAltName=IP:127.0.0.1 \
        -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = Command::new("openssl");
    Ended::of(openssl.args(certificate.split(' ')).current_dir(workspace.path(""))).expect(0);
    let Some(cluster) = Cluster::within(workspace, SERVER) else { return };
    let (trust, user) = (("EVOLVE_QUEUE_CA", "server.pem"), ("EVOLVE_QUEUE_USER", "evolve"));
    let password = ("EVOLVE_QUEUE_PASSWORD", "open-sesame");

    cluster.worker("unknown", "", &[trust]).end().expect_error(3, "EVOLVE_QUEUE_USER");
    cluster.worker("wary", "", &[user, password]).end().expect_error(3, "certificate");

    cluster.workspace.write("secret", "open-sesame\r\n");
    let _worker = cluster.worker("worker", TESTER, &[trust, user, password]);
    let from_file = [trust, user, ("EVOLVE_QUEUE_PASSWORD_FILE", "secret")];
    let lead = cluster.start("lead", &format!("run random {TESTER} --json"), &from_file);
    assert_eq!(lead.result()["runs"], 1);

    let mut grep = Command::new("grep");
    grep.args(["-r", "open-sesame", "runs", "lead.err", "worker.err"]);
    Ended::of(grep.current_dir(cluster.workspace.path(""))).expect(1);
}
