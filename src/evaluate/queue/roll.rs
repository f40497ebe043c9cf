//! The roll call, by which coordinators and workers find each other. The server stores none of it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_nats::Client;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};

use super::Identity;
use super::link::Exchange;
use super::mailbox::encode;
use crate::evaluate::Abilities;
use crate::progress::Progress;

/// Where calls go. The number is the version of everything that is sent.
pub const SUBJECT: &str = "evolve.1.roll";
const INTERVAL: Duration = Duration::from_millis(500);

/// What a coordinator says.
#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    /// Tells coordinators apart.
    pub caller: u64,
    /// What it tests.
    pub identity: Identity,
    /// Its mailbox, once it has one.
    pub search: Option<u64>,
    /// How long either side may be silent before it is taken to be gone.
    pub timeout: Duration,
}

/// What a worker says.
#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// Tells workers apart.
    pub worker: u64,
    /// Its machine and process, for people.
    pub name: String,
    /// What it can do, or else the settings in which it differs from the caller.
    pub offer: Result<Abilities, String>,
}

/// The call that a coordinator makes, and who has answered it.
#[derive(Clone)]
pub struct Roll(Arc<Mutex<Roster>>);

struct Roster {
    call: Call,
    /// Each with the time of the last answer.
    present: HashMap<u64, (Abilities, Instant)>,
    turned_away: HashSet<String>,
    /// The count of workers that the user last heard.
    told: Option<usize>,
    progress: Arc<dyn Progress>,
}

impl Roll {
    pub fn new(call: Call, progress: Arc<dyn Progress>) -> Self {
        let (present, turned_away) = Default::default();
        Self(Arc::new(Mutex::new(Roster { call, present, turned_away, told: None, progress })))
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.0.lock().expect("no holder panics")
    }

    /// Calls for as long as the runtime lasts.
    pub async fn keep_calling(self, client: Client) -> Exchange<()> {
        let inbox = client.new_inbox();
        let mut answers = client.subscribe(inbox.clone()).await?;
        loop {
            let call = encode(&self.roster().call);
            client.publish_with_reply(SUBJECT, inbox.clone(), call.into()).await?;
            let end = tokio::time::Instant::now() + INTERVAL;
            while let Ok(Some(message)) = tokio::time::timeout_at(end, answers.next()).await {
                if let Ok(answer) = serde_json::from_slice(&message.payload) {
                    self.roster().hear(answer);
                }
            }
            self.roster().take_stock();
        }
    }

    /// From now on, tells the workers to take the jobs of `search`.
    pub fn announce(&self, search: u64) {
        self.roster().call.search = Some(search);
    }

    /// What the workers can do together, if there are any.
    pub fn abilities(&self) -> Option<Abilities> {
        self.roster().abilities()
    }
}

impl Roster {
    fn hear(&mut self, Answer { worker, name, offer }: Answer) {
        match offer {
            Ok(abilities) => drop(self.present.insert(worker, (abilities, Instant::now()))),
            Err(differences) if self.turned_away.insert(differences.clone()) => {
                self.progress.note(&format!(
                    "the worker {name}, like any other set up as it is, is turned away: it \
                     differs in {differences}"
                ));
            }
            Err(_) => {}
        }
    }

    fn abilities(&self) -> Option<Abilities> {
        let each = self.present.values().map(|(abilities, _)| *abilities);
        each.reduce(|all, one| Abilities { workers: all.workers + one.workers, ..all })
    }

    fn take_stock(&mut self) {
        self.present.retain(|_, (_, heard)| heard.elapsed() < self.call.timeout);
        let count = self.present.len();
        if self.told.replace(count) != Some(count) {
            self.progress.workers(count, self.abilities().map_or(0, |all| all.workers));
        }
    }
}
