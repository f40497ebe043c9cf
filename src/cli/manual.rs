//! `evolve completions` and `evolve man`: what clap knows of the command line, for shells and `man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Ending, console};
use crate::error::{AtPath, Result};

#[derive(clap::Args)]
pub struct Completions {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Ending> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "evolve", &mut script);
        print(&script)
    }
}

#[derive(clap::Args)]
pub struct Man {
    /// Write a page for each subcommand too, into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn execute(self) -> Result<Ending> {
        let Some(folder) = self.out else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page).expect("memory takes it");
            return print(&page);
        };
        std::fs::create_dir_all(&folder).at(&folder)?;
        clap_mangen::generate_to(Cli::command(), &folder).at(&folder)?;
        console::print(format!("Wrote the pages into {}", folder.display())).map(|()| Ending::Done)
    }
}

fn print(text: &[u8]) -> Result<Ending> {
    console::print(String::from_utf8_lossy(text).trim_end()).map(|()| Ending::Done)
}
