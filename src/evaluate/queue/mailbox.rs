//! What one search keeps on the server: a work queue of jobs, one of results, and an object store
//! for whatever is too large for a message.

use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::object_store::{self, GetErrorKind, ObjectMetadata, ObjectStore};
use async_nats::jetstream::stream::{self, RetentionPolicy};
use async_nats::jetstream::{self, Context, Message};
use futures_util::TryStreamExt;
use tokio::io::AsyncReadExt;

use super::link::{Exchange, TICK};

/// How long the server keeps what a killed coordinator left, for it to resume.
const KEPT: Duration = Duration::from_secs(7 * 24 * 3600);
/// The most workers' seats that can wait for a job of one search.
const MOST_SEATS: i64 = 65_536;
/// The name of each queue's one consumer.
const TAKERS: &str = "takers";
/// The header that names the object which holds a message's contents.
const OBJECT: &str = "Evolve-Object";

/// One of a search's two queues.
#[derive(Clone, Copy, Debug)]
pub enum Tray {
    Jobs,
    Results,
}

#[derive(Clone)]
pub struct Mailbox {
    jetstream: Context,
    name: String,
}

impl Mailbox {
    /// It starts a task, so it must be called within the runtime.
    pub fn new(client: &Client, search: u64) -> Self {
        Self { jetstream: jetstream::new(client.clone()), name: format!("evolve-{search:016x}") }
    }

    /// A stream's name, which also begins its subjects.
    fn stream(&self, tray: Tray) -> String {
        format!("{}-{tray:?}", self.name).to_lowercase()
    }

    /// Makes whatever is not on the server yet. A job goes to another worker after `timeout`
    /// without a sign of life.
    pub async fn set_up(&self, timeout: Duration) -> Exchange<()> {
        let bucket = self.name.clone();
        let objects = object_store::Config { bucket, max_age: KEPT, ..Default::default() };
        self.jetstream.create_object_store(objects).await?;
        for tray in [Tray::Results, Tray::Jobs] {
            let name = self.stream(tray);
            let config = stream::Config {
                subjects: vec![format!("{name}.*")],
                name,
                retention: RetentionPolicy::WorkQueue,
                max_age: KEPT,
                ..Default::default()
            };
            let stream = self.jetstream.create_stream(config).await?;
            if let Tray::Results = tray {
                // A new consumer is given at once what an earlier one took and never acknowledged.
                let _ = stream.delete_consumer(TAKERS).await;
            }
            let takers = pull::Config {
                durable_name: Some(TAKERS.to_owned()),
                ack_wait: timeout,
                max_waiting: MOST_SEATS,
                max_ack_pending: MOST_SEATS,
                ..Default::default()
            };
            stream.create_consumer(takers).await?;
        }
        Ok(())
    }

    /// Takes all of it off the server.
    pub async fn remove(&self) -> Exchange<()> {
        let jobs = self.discard(Tray::Jobs).await;
        let results = self.discard(Tray::Results).await;
        self.jetstream.delete_object_store(&self.name).await?;
        jobs.and(results)
    }

    /// Takes one queue off the server.
    pub async fn discard(&self, tray: Tray) -> Exchange<()> {
        self.jetstream.delete_stream(self.stream(tray)).await?;
        Ok(())
    }

    /// The queue's consumer, with its figures as they are now.
    pub async fn takers(&self, tray: Tray) -> Exchange<PullConsumer> {
        Ok(self.jetstream.get_consumer_from_stream(TAKERS, self.stream(tray)).await?)
    }

    /// Whether nothing in the queue is waiting or being worked on.
    pub async fn is_empty(&self, tray: Tray) -> Exchange<bool> {
        let takers = self.takers(tray).await?;
        Ok(takers.cached_info().num_pending == 0 && takers.cached_info().num_ack_pending == 0)
    }

    /// Removes the jobs that no worker has been given. They are taken as a worker would take them,
    /// since deleting them could hit one that a worker has just begun.
    pub async fn withdraw_jobs(&self) -> Exchange<()> {
        let takers = self.takers(Tray::Jobs).await?;
        let waiting = takers.cached_info().num_pending as usize;
        if waiting > 0 {
            let mut jobs = takers.batch().max_messages(waiting).expires(TICK).messages().await?;
            while let Some(job) = jobs.try_next().await? {
                self.finish(&job).await?;
            }
        }
        Ok(())
    }

    /// Stores `contents` under `key`, unless something under that key is in the queue already.
    pub async fn send(&self, tray: Tray, key: u64, contents: &[u8]) -> Exchange<()> {
        let message = PublishMessage::build().expected_last_subject_sequence(0);
        // The other half is ample for the headers.
        let room = self.jetstream.client().max_payload() / 2;
        let message = if contents.len() <= room {
            message.payload(contents.to_vec().into())
        } else {
            let name = format!("{:016x}", rand::random::<u64>());
            let object =
                ObjectMetadata { name: name.clone(), chunk_size: Some(room), ..Default::default() };
            self.objects().await?.put(object, &mut &*contents).await?;
            message.header(OBJECT, name)
        };
        let subject = format!("{}.{key}", self.stream(tray));
        match self.jetstream.send_publish(subject, message).await?.await {
            Err(error) if error.kind() != PublishErrorKind::WrongLastSequence => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// A message's key and contents. None if it was delivered twice, and has been dealt with.
    pub async fn open(&self, message: &Message) -> Exchange<Option<(u64, Vec<u8>)>> {
        let Some(key) = message.subject.rsplit('.').next().and_then(|key| key.parse().ok()) else {
            return Ok(None);
        };
        let Some(name) = object_of(message) else {
            return Ok(Some((key, message.payload.to_vec())));
        };
        let mut object = match self.objects().await?.get(name).await {
            Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(None),
            object => object?,
        };
        let mut contents = Vec::new();
        object.read_to_end(&mut contents).await?;
        Ok(Some((key, contents)))
    }

    /// Takes a message that has been dealt with out of its queue.
    pub async fn finish(&self, message: &Message) -> Exchange<()> {
        message.ack().await?;
        if let Some(name) = object_of(message) {
            self.objects().await?.delete(name).await?;
        }
        Ok(())
    }

    /// Puts a job back as a new one, so that a worker which leaves is not taken for one that died.
    pub async fn hand_back(&self, job: &Message) -> Exchange<()> {
        let mut copy = PublishMessage::build().payload(job.payload.clone());
        if let Some(name) = object_of(job) {
            copy = copy.header(OBJECT, name);
        }
        self.jetstream.send_publish(job.subject.clone(), copy).await?.await?;
        job.double_ack().await
    }

    async fn objects(&self) -> Exchange<ObjectStore> {
        Ok(self.jetstream.get_object_store(&self.name).await?)
    }
}

fn object_of(message: &Message) -> Option<&str> {
    Some(message.headers.as_ref()?.get(OBJECT)?.as_str())
}

/// What is sent, as JSON.
pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("messages are plain data")
}
