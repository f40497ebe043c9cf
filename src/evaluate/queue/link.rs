//! The connection to the server, and the thread that keeps it alive while ours are at work.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectErrorKind, Event};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use super::address::{Address, credentials_advice};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::progress::Progress;

/// How often a wait looks up, and how long a failure is left before the next try.
pub const TICK: Duration = Duration::from_millis(200);
/// How long connecting, or winding up, may take.
const PATIENCE: Duration = Duration::from_secs(15);

/// The outcome of an exchange with the server. A failure is usually mended by trying again.
pub type Exchange<T> = std::result::Result<T, async_nats::Error>;

/// A connection that is made again whenever it breaks.
pub struct Link {
    pub client: Client,
    pub runtime: Handle,
    /// Dropping it ends the runtime, with all its tasks.
    _running: oneshot::Sender<()>,
}

impl Link {
    pub fn connect(address: &Address, progress: &Arc<dyn Progress>) -> Result<Self> {
        let failure = |reason: &dyn std::fmt::Display| {
            Error::tester(format!("cannot use the queue at {address}: {reason}"))
        };
        let owned = Builder::new_current_thread().enable_all().build().map_err(|e| failure(&e))?;
        let (runtime, (_running, ended)) = (owned.handle().clone(), oneshot::channel::<()>());
        std::thread::spawn(move || owned.block_on(ended));

        let progress = progress.clone();
        let options = address.options().name("evolve").connection_timeout(PATIENCE);
        let options = options.event_callback(move |event| {
            if event == Event::Disconnected {
                progress.note("the queue's server is gone; the work goes on once it is back");
            }
            async {}
        });
        let client = runtime.block_on(options.connect(address.server.clone())).map_err(
            |error| match error.kind() {
                ConnectErrorKind::AuthorizationViolation => {
                    failure(&format!("{error}; {}", credentials_advice()))
                }
                _ => failure(&error),
            },
        )?;
        let server = client.server_info();
        if !server.jetstream {
            return Err(failure(&"it has no JetStream; start it as `nats-server -js`"));
        }
        if address.needs_login() && !server.auth_required {
            return Err(failure(&"it lets anybody in; give it a user and a password"));
        }
        Ok(Self { client, runtime, _running })
    }

    /// Waits for `work` on this thread, unless the user interrupts.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let interruption = async {
            while interrupt::check().is_ok() {
                tokio::time::sleep(TICK).await;
            }
        };
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                value = work => Ok(value),
                () = interruption => Err(Error::Interrupted),
            }
        })
    }

    /// Waits a while for `work`, also after an interruption.
    pub fn wind_up(&self, work: impl Future<Output = Exchange<()>>) -> Exchange<()> {
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, work).await? })
    }

    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// How often the connection has been made.
    pub fn connections(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }
}
