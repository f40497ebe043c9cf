//! `evolve worker`: does the runs of searches that are led from other machines.

use std::path::{Path, PathBuf};

use super::Ending;
use super::app::{self, AppFlags};
use super::console::{self, Console, counted};
use crate::error::{Error, Result};
use crate::evaluate::queue::{self, Address, Post};

#[derive(clap::Args)]
pub struct Work {
    /// Where a spawned tester's files go [default: a new folder under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    app: AppFlags,
}

impl Work {
    pub fn execute(self) -> Result<Ending> {
        let mut config = self.app.config(None)?;
        let url = config.queue.url.take().ok_or_else(|| {
            Error::input(
                "a worker needs a server to work for, such as --queue nats://127.0.0.1:4222",
            )
        })?;
        let (address, target) = (Address::new(&url)?, config.target()?);
        let own_folder = || Path::new(app::RUNS).join(format!("worker-{}", std::process::id()));
        let post = Post {
            identity: config.identity()?,
            abilities: target.abilities,
            retries: config.retries,
            hire: target.hire(&self.out.unwrap_or_else(own_folder))?,
        };
        console::say(format_args!(
            "Working on {} for the searches at {address}, {} at once. Ctrl-C leaves.",
            config.app,
            counted(post.abilities.workers, "run")
        ));
        queue::serve(&address, post, Console::shared()).map(|()| Ending::Done)
    }
}
