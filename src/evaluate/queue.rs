//! Evaluates on other machines, through work queues on a NATS JetStream server.
//!
//! A coordinator calls the roll twice a second, saying which application it tests and where its
//! jobs are. Workers that are set up for the same application take those jobs. Keeping jobs and
//! results, and handing a silent worker's job to another, is the server's work. It delivers at
//! least once, so the coordinator takes the first result for each job and drops any other.

mod address;
mod coordinator;
mod identity;
mod link;
mod mailbox;
mod roll;
mod round;
mod serve;

pub use address::Address;
pub use coordinator::Crew;
pub use identity::Identity;
pub use serve::{Post, serve};
