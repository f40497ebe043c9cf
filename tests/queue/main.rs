//! Coordinators and workers as real processes, on a real `nats-server` at 127.0.0.1.
#![cfg(all(unix, feature = "queue"))]

mod access;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod mishaps;
mod searches;
