//! The side that hands out jobs, and counts each result once.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::pull;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::Address;
use super::Identity;
use super::link::{Exchange, Link, TICK};
use super::mailbox::{Mailbox, Tray};
use super::roll::{Call, Roll};
use super::round::Round;
use crate::error::{AtPath, Error, Result};
use crate::evaluate::{Abilities, Done, Evaluator, Job};
use crate::progress::Progress;
use crate::{files, interrupt, process, seed};

/// The file in a run directory by which a resumed search finds its mailbox.
const TICKET: &str = "queue.json";
const TICKET_VERSION: u32 = 1;
/// Jobs that may be on their way to the server at once.
const SENT_AT_ONCE: usize = 256;

/// The workers on a queue that are set up for one application.
pub struct Crew {
    link: Link,
    roll: Roll,
    /// As they were when the first worker answered.
    first: Abilities,
    timeout: Duration,
    progress: Arc<dyn Progress>,
}

impl Crew {
    /// Waits until a worker with `identity` answers. A worker that is silent for `timeout` loses
    /// its jobs to the others.
    pub fn muster(
        address: &Address,
        identity: Identity,
        timeout: Duration,
        progress: Arc<dyn Progress>,
    ) -> Result<Self> {
        let link = Link::connect(address, &progress)?;
        let call = Call { caller: rand::random(), identity, search: None, timeout };
        let roll = Roll::new(call, progress.clone());
        link.runtime.spawn(roll.clone().keep_calling(link.client.clone()));
        let first = process::poll(Duration::MAX, || Ok(roll.abilities()))?;
        Ok(Self { link, roll, first: first.expect("the wait has no end"), timeout, progress })
    }

    /// What the workers can do together.
    pub fn abilities(&self) -> Abilities {
        self.roll.abilities().unwrap_or(self.first)
    }

    /// An evaluator for the work in the run directory `dir`. It takes up what a killed one left on
    /// the server, and leaves nothing there when it is dropped.
    pub fn evaluator(self, dir: &Path) -> Result<Box<dyn Evaluator>> {
        let search = search_of(dir)?;
        let mailbox = self.link.wait(async { Mailbox::new(&self.link.client, search) })?;
        self.link.wait(mailbox.set_up(self.timeout))?.map_err(|error| {
            Error::tester(format!("the queue's server does not take the search: {error}"))
        })?;
        self.roll.announce(search);
        Ok(Box::new(Coordinator { crew: self, mailbox, inbox: None, complaint: String::new() }))
    }
}

/// The number of the search in `dir`. A copy of the directory is another search.
fn search_of(dir: &Path) -> Result<u64> {
    #[derive(Serialize, Deserialize)]
    struct Ticket {
        version: u32,
        number: u64,
    }
    let path = dir.join(TICKET);
    if !path.exists() {
        files::write_json(&path, &Ticket { version: TICKET_VERSION, number: rand::random() })?;
    }
    let Ticket { number, .. } = files::read_versioned(&path, TICKET_VERSION)?;
    Ok(seed::derive(number, &dir.canonicalize().at(dir)?.to_string_lossy(), 0))
}

struct Coordinator {
    crew: Crew,
    mailbox: Mailbox,
    /// None at first, and after any trouble.
    inbox: Option<Inbox>,
    /// The last trouble that the user was told of.
    complaint: String,
}

struct Inbox {
    results: pull::Stream,
    /// Which of the link's connections it was opened on.
    connection: u64,
    /// Whether the results from before it was opened have been read. Until then, a job that seems
    /// open may be done.
    caught_up: bool,
}

impl Evaluator for Coordinator {
    fn abilities(&self) -> Abilities {
        self.crew.abilities()
    }

    fn evaluate(&mut self, jobs: &[Job], deadline: Option<Instant>, done: &mut Done) -> Result<()> {
        let mut round = Round::new(jobs, self.abilities(), deadline, done);
        while !round.is_over() {
            interrupt::check()?;
            let attended = self.crew.link.wait(attend(
                &self.crew,
                &self.mailbox,
                self.inbox.take(),
                &mut round,
            ))?;
            match attended {
                Ok(inbox) => {
                    self.inbox = Some(inbox);
                    break;
                }
                Err(_) if round.is_closing() && self.crew.roll.abilities().is_none() => break,
                Err(error) => self.complain(error.to_string()),
            }
            std::thread::sleep(TICK);
        }
        round.outcome
    }
}

impl Coordinator {
    fn complain(&mut self, trouble: String) {
        if self.crew.link.is_up() && trouble != self.complaint {
            self.crew.progress.note(&format!("the queue is tried again: {trouble}"));
            self.complaint = trouble;
        }
    }
}

impl Drop for Coordinator {
    fn drop(&mut self) {
        let removed = self.crew.link.wind_up(async {
            self.inbox = None;
            self.mailbox.remove().await
        });
        if let Err(error) = removed {
            self.crew.progress.note(&format!("the search stays on the queue's server: {error}"));
        }
    }
}

/// Sees a round to its end. Starting, resuming and recovering from any trouble are one path: read
/// the results that are there, then send the jobs that are neither done nor queued.
async fn attend(
    crew: &Crew,
    mailbox: &Mailbox,
    inbox: Option<Inbox>,
    round: &mut Round<'_, '_>,
) -> Exchange<Inbox> {
    let mut inbox = match inbox {
        Some(inbox) => inbox,
        None => open_inbox(crew, mailbox).await?,
    };
    let (mut sent, mut withdrawn) = (false, false);
    while !round.is_over() {
        if crew.link.connections() != inbox.connection {
            return Err("its server is back".into());
        }
        if round.is_closing() {
            mailbox.withdraw_jobs().await?;
            withdrawn = true;
        } else if inbox.caught_up && !sent && !withdrawn {
            let open = round.open.iter();
            let sends = open.map(|(&key, bundle)| mailbox.send(Tray::Jobs, key, &bundle.contents));
            stream::iter(sends).buffered(SENT_AT_ONCE).try_collect::<()>().await?;
            sent = true;
        }
        if let Ok(result) = tokio::time::timeout(TICK, inbox.results.next()).await {
            let result = result.ok_or("the results have stopped coming")??;
            if let Some((key, reply)) = mailbox.open(&result).await? {
                round.hear(key, &reply);
            }
            mailbox.finish(&result).await?;
            continue;
        }
        // A worker stores its result before it gives up its job, so jobs are looked at first.
        let no_jobs = mailbox.is_empty(Tray::Jobs).await?;
        if !mailbox.is_empty(Tray::Results).await? {
            continue;
        }
        inbox.caught_up = true;
        if withdrawn && (no_jobs || crew.roll.abilities().is_none()) {
            break;
        }
        if sent && no_jobs {
            mailbox.discard(Tray::Jobs).await?;
            return Err("some jobs were no longer on its server".into());
        }
    }
    Ok(inbox)
}

async fn open_inbox(crew: &Crew, mailbox: &Mailbox) -> Exchange<Inbox> {
    let connection = crew.link.connections();
    mailbox.set_up(crew.timeout).await?;
    let results = mailbox.takers(Tray::Results).await?.messages().await?;
    Ok(Inbox { results, connection, caught_up: false })
}
