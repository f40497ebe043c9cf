//! The command line: a file for each subcommand, and all terminal output.

mod app;
mod compare;
mod console;
mod evolve;
mod export;
mod faults;
mod init;
mod inspect;
mod manual;
mod reduce;
mod replay;
mod report;
mod run;
mod spy;
mod testers;
#[cfg(feature = "queue")]
mod worker;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};
use crate::interrupt;

/// Evolves a small, readable strategy that explores a GUI far better than random clicking.
///
/// With no subcommand, searches for a strategy. With no application, uses ./evolve.ron, or else a
/// built-in simulated text editor.
#[derive(Parser)]
#[command(name = "evolve", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    evolve: evolve::Evolve,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented config, evolve.ron
    Init(init::Init),
    /// List and picture what would be clicked, and what is filtered
    #[command(mut_args = app::without_queue)]
    Spy(Box<spy::Spy>),
    /// Continue an interrupted search or comparison, or extend a finished search
    Resume(evolve::Resume),
    /// Show a strategy, or the best ones of a search, in any form
    Inspect(inspect::Inspect),
    /// Test an application with a strategy
    Run(Box<run::Test>),
    /// Do the runs of searches that are led from other machines
    #[cfg(feature = "queue")]
    Worker(Box<worker::Work>),
    /// Measure strategies against each other and against random
    Compare(Box<compare::Compare>),
    /// Write report.html for a search or a comparison
    Report(report::Report),
    /// Follow a trace again, to confirm its fault or to see what has changed
    #[command(mut_args = app::without_queue)]
    Replay(Box<replay::Replay>),
    /// Shrink a faulty trace to a minimal one, or a run's traces to a small suite
    #[command(mut_args = app::without_queue)]
    Reduce(Box<reduce::Reduce>),
    /// Write a run's reduced web traces as Playwright tests
    #[command(mut_args = app::without_queue)]
    Export(Box<export::Export>),
    /// Print a script with which a shell completes these commands
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

/// How a command that did its work ends.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Done = 0,
    MetFault = 1,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    // Work stops at the next safe point. A second Ctrl-C does not wait for that.
    let _ = ctrlc::set_handler(|| {
        if interrupt::request() {
            std::process::exit(Error::Interrupted.exit_status().into());
        }
    });
    match execute(cli) {
        Ok(ending) => ExitCode::from(ending as u8),
        Err(error) => {
            if !matches!(error, Error::Interrupted) {
                console::say(format_args!("error: {error}"));
            }
            ExitCode::from(error.exit_status())
        }
    }
}

fn execute(cli: Cli) -> Result<Ending> {
    match cli.command {
        None => cli.evolve.execute(),
        Some(Command::Init(init)) => init.execute(),
        Some(Command::Spy(spy)) => spy.execute(),
        Some(Command::Resume(resume)) => resume.execute(),
        Some(Command::Inspect(inspect)) => inspect.execute(),
        Some(Command::Run(test)) => test.execute(),
        #[cfg(feature = "queue")]
        Some(Command::Worker(work)) => work.execute(),
        Some(Command::Compare(compare)) => compare.execute(),
        Some(Command::Report(report)) => report.execute(),
        Some(Command::Replay(replay)) => replay.execute(),
        Some(Command::Reduce(reduce)) => reduce.execute(),
        Some(Command::Export(export)) => export.execute(),
        Some(Command::Completions(completions)) => completions.execute(),
        Some(Command::Man(man)) => man.execute(),
    }
}
