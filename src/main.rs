//! The `evolve` command.

fn main() -> std::process::ExitCode {
    strategy_evolver::cli::main()
}
