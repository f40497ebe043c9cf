//! Help for shells and `man`.

use crate::common::Workspace;

#[test]
fn completions_and_man_pages_know_the_subcommands_and_their_options() {
    let workspace = Workspace::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        let script = workspace.evolve(&format!("completions {shell}")).expect(0).stdout;
        assert!(script.contains("compare") && script.contains("max-runs"), "{shell}");
    }
    assert!(workspace.evolve("man").expect(0).stdout.contains(".TH evolve 1"));
    workspace.evolve("man --out pages").expect(0);
    assert!(workspace.read("pages/evolve-run.1").contains("junit"));
}
