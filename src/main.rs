//! The `evolve` command.

fn main() -> std::process::ExitCode {
    strategy_evolver::command_line()
}
