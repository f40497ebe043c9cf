//! The side that does the work: a thread for each seat, which takes one message at a time.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use indexmap::IndexMap;

use super::Address;
use super::Identity;
use super::link::{Exchange, Link, TICK};
use super::mailbox::{Mailbox, Tray, encode};
use super::roll::{self, Answer, Call};
use super::round::Reply;
use crate::error::{Error, Result};
use crate::evaluate::threads::Terms;
use crate::evaluate::{Abilities, Attempted, Hire, Job, Worker, tester_is_down};
use crate::interrupt;
use crate::progress::Progress;

/// A job is given up once this many workers have fallen silent over it.
const MOST_DELIVERIES: i64 = 3;
/// How often a server that is up may refuse a result. The job then goes to another worker.
const MOST_REFUSALS: u32 = 5;
/// How long a seat waits for a job before it looks around.
const LONG_WAIT: Duration = Duration::from_secs(1);

/// What a worker is set up for.
pub struct Post {
    /// Its application.
    pub identity: Identity,
    /// What runs on it can tell, and how many go on at once.
    pub abilities: Abilities,
    /// Makes the worker of each seat.
    pub hire: Hire,
    /// How often a run is tried again after the tester fails.
    pub retries: u32,
}

/// Works for every search on the queue that tests the same application, until the user interrupts
/// or the application no longer runs here.
pub fn serve(address: &Address, post: Post, progress: Arc<dyn Progress>) -> Result<()> {
    let Post { identity, abilities, hire, retries } = post;
    let link = Link::connect(address, &progress)?;
    let board = Board::default();
    link.runtime.spawn(answer_calls(
        link.client.clone(),
        board.clone(),
        (identity, abilities),
        progress.clone(),
    ));
    let (terms, leaving, runs) = (Terms { hire, retries, progress }, false.into(), 0.into());
    let shop = &Shop { link, board, terms, leaving, runs };
    std::thread::scope(|scope| {
        let seat = |number| {
            scope.spawn(move || {
                let ended = Seat { shop, number, worker: None, turn: number }.keep_working();
                shop.leaving.store(true, Ordering::Relaxed);
                ended
            })
        };
        let seats: Vec<_> = (0..abilities.workers).map(seat).collect();
        seats.into_iter().try_for_each(|seat| seat.join().expect("no seat panics"))
    })
}

/// A search that this worker may work for.
struct Search {
    mailbox: Mailbox,
    jobs: PullConsumer,
    timeout: Duration,
}

/// By number, each with the time of its last call.
type Searches = IndexMap<u64, (Arc<Search>, Instant)>;

#[derive(Clone, Default)]
struct Board(Arc<Mutex<Searches>>);

impl Board {
    /// Those whose coordinator is alive. A killed one's jobs wait until it is resumed.
    fn current(&self) -> MutexGuard<'_, Searches> {
        let mut searches = self.0.lock().expect("no holder panics");
        searches.retain(|_, (search, heard)| heard.elapsed() < search.timeout);
        searches
    }

    async fn post(&self, client: &Client, number: u64, timeout: Duration) -> Exchange<()> {
        let known = self.current().get_mut(&number).map(|(_, heard)| *heard = Instant::now());
        if known.is_none() {
            let mailbox = Mailbox::new(client, number);
            let search = Search { jobs: mailbox.takers(Tray::Jobs).await?, mailbox, timeout };
            self.current().insert(number, (Arc::new(search), Instant::now()));
        }
        Ok(())
    }
}

async fn answer_calls(
    client: Client,
    board: Board,
    (identity, abilities): (Identity, Abilities),
    progress: Arc<dyn Progress>,
) -> Exchange<()> {
    let name = format!("{}/{}", gethostname::gethostname().display(), std::process::id());
    let (worker, mut callers) = (rand::random(), HashSet::new());
    let mut calls = client.subscribe(roll::SUBJECT).await?;
    while let Some(message) = calls.next().await {
        let call = serde_json::from_slice::<Call>(&message.payload);
        let (Ok(call), Some(inbox)) = (call, message.reply) else { continue };
        let offer = identity.differences(&call.identity).map_or(Ok(abilities), Err);
        if callers.insert(call.caller) {
            progress.note(&match &offer {
                Ok(_) => "working for a new search".to_owned(),
                Err(differences) => {
                    format!("turned away by a search that differs in {differences}")
                }
            });
        }
        if let (Ok(_), Some(search)) = (&offer, call.search) {
            // If this fails, the next call is another chance.
            let _ = board.post(&client, search, call.timeout).await;
        }
        client.publish(inbox, encode(&Answer { worker, name: name.clone(), offer }).into()).await?;
    }
    Ok(())
}

/// What the seats share.
struct Shop {
    link: Link,
    board: Board,
    terms: Terms,
    /// Set when one seat has stopped. The others finish their jobs and follow.
    leaving: AtomicBool,
    runs: AtomicU64,
}

struct Seat<'a> {
    shop: &'a Shop,
    number: usize,
    worker: Option<Box<dyn Worker>>,
    /// Which search is asked first. It moves on each time, so that searches share the seat.
    turn: usize,
}

impl Seat<'_> {
    fn keep_working(&mut self) -> Result<()> {
        while !self.shop.leaving.load(Ordering::Relaxed) {
            interrupt::check()?;
            // Not cut short by an interruption, which could strand a job that is on its way.
            if let Some((search, message)) = self.shop.link.runtime.block_on(self.next_job()) {
                let marks = mark_progress(message.clone(), search.timeout);
                let marks = self.shop.link.runtime.spawn(marks);
                let handled = self.handle(&search.mailbox, &message);
                marks.abort();
                if handled.is_err() {
                    // If this fails, the job is passed on after the timeout.
                    let _ = self.shop.link.wind_up(search.mailbox.hand_back(&message));
                    return handled;
                }
            }
        }
        Ok(())
    }

    /// Asks for one message only, so that no job waits here while another worker is free.
    async fn next_job(&mut self) -> Option<(Arc<Search>, Message)> {
        let Shop { board, link, .. } = self.shop;
        let entry = |(&number, (search, _)): (_, &(Arc<Search>, _))| (number, search.clone());
        let searches: Vec<_> = board.current().iter().map(entry).collect();
        if searches.is_empty() || !link.is_up() {
            tokio::time::sleep(TICK / 4).await;
            return None;
        }
        // Several searches are first each asked without a wait.
        let waits = match searches.len() {
            1 => vec![Some(LONG_WAIT)],
            count => [vec![None; count], vec![Some(TICK / 4)]].concat(),
        };
        for wait in waits {
            self.turn += 1;
            let (number, search) = &searches[self.turn % searches.len()];
            match take(&search.jobs, wait).await {
                Ok(Some(message)) => return Some((search.clone(), message)),
                Ok(None) => {}
                // It has ended, or else its next call brings it back.
                Err(_) => drop(board.current().shift_remove(number)),
            }
        }
        None
    }

    /// An error means that this worker must leave, and that the job is still to be done.
    fn handle(&mut self, mailbox: &Mailbox, message: &Message) -> Result<()> {
        let Some(opened) = self.persist(|| mailbox.open(message))? else { return Ok(()) };
        if let Some((key, contents)) = opened {
            let reply = encode(&self.reply_to(message, &contents)?);
            if self.persist(|| mailbox.send(Tray::Results, key, &reply))?.is_none() {
                return Ok(());
            }
        }
        // If this fails the job is run once more, and its second result is dropped.
        let _ = self.shop.link.wind_up(mailbox.finish(message));
        Ok(())
    }

    /// Tries for as long as the server is away, so that its restart loses no finished run.
    fn persist<T, F: Future<Output = Exchange<T>>>(
        &self,
        exchange: impl Fn() -> F,
    ) -> Result<Option<T>> {
        let (link, mut refusals) = (&self.shop.link, 0);
        loop {
            let error = match link.wait(exchange())? {
                Ok(value) => return Ok(Some(value)),
                Err(error) => error,
            };
            refusals += u32::from(link.is_up());
            if refusals == MOST_REFUSALS {
                let note = format!("a job is dropped; its search may have ended: {error}");
                self.shop.terms.progress.note(&note);
                return Ok(None);
            }
            std::thread::sleep(TICK);
        }
    }

    fn reply_to(&mut self, message: &Message, contents: &[u8]) -> Result<Reply> {
        if message.info().is_ok_and(|info| info.delivered > MOST_DELIVERIES) {
            return Ok(Err(format!(
                "{MOST_DELIVERIES} workers in turn died or fell silent over it"
            )));
        }
        match serde_json::from_slice::<Vec<Job>>(contents) {
            Ok(jobs) => jobs.iter().map(|job| self.attempt(job)).collect::<Result<_>>().map(Ok),
            Err(error) => Ok(Err(format!("a worker cannot read it: {error}"))),
        }
    }

    /// A broken worker fails fast, and would use up every job in the queue. So a failure is laid
    /// to the job only if the simplest strategy still runs here.
    fn attempt(&mut self, job: &Job) -> Result<Attempted> {
        let attempted = self.try_out(job)?;
        if attempted.is_err() {
            self.try_out(&job.probe(0))?.map_err(tester_is_down)?;
        }
        Ok(attempted)
    }

    fn try_out(&mut self, job: &Job) -> Result<Attempted> {
        let Shop { terms, runs, .. } = self.shop;
        let attempted = match terms.attempt(self.number, &mut self.worker, job) {
            Err(Error::Input(reason)) => Err(reason),
            attempted => attempted?,
        };
        let made = attempted.as_ref().map_or(0, Vec::len) as u64;
        terms.progress.runs(runs.fetch_add(made, Ordering::Relaxed) + made);
        Ok(attempted)
    }
}

async fn take(jobs: &PullConsumer, wait: Option<Duration>) -> Exchange<Option<Message>> {
    let mut batch = match wait {
        Some(wait) => jobs.batch().max_messages(1).expires(wait).messages().await?,
        None => jobs.fetch().max_messages(1).messages().await?,
    };
    // The server may go away with the request, and never answer it.
    let patience = wait.unwrap_or_default() + 5 * LONG_WAIT;
    tokio::time::timeout(patience, batch.next()).await?.transpose()
}

/// Keeps telling the server that the job is being worked on.
async fn mark_progress(message: Message, timeout: Duration) {
    loop {
        tokio::time::sleep(timeout / 5).await;
        let _ = message.ack_with(AckKind::Progress).await;
    }
}
