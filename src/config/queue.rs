//! The flags that send runs to other machines.

use std::time::Duration;

#[cfg(feature = "queue")]
use crate::error::{Error, Result};

/// Which queue takes the runs, if one does.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct QueueOptions {
    /// The NATS server through which workers get the runs, such as nats://127.0.0.1:4222
    #[arg(id = "queue", long, value_name = "URL")]
    pub url: Option<String>,
    /// How long a worker may be silent before its runs go to another [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, requires = "queue")]
    queue_timeout: Option<Duration>,
}

#[cfg(feature = "queue")]
impl QueueOptions {
    /// How long a worker may be silent.
    pub fn timeout(&self) -> Result<Duration> {
        let sensible = Duration::from_secs(1)..=Duration::from_secs(3600);
        Some(self.queue_timeout.unwrap_or(Duration::from_secs(15)))
            .filter(|timeout| sensible.contains(timeout))
            .ok_or_else(|| Error::input("--queue-timeout must be from 1s to 1h"))
    }
}
