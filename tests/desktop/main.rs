//! Desktop applications in their sandboxes: a misbehaving one of our own, Mousepad and VLC.
#![cfg(all(feature = "desktop", target_os = "linux"))]

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod containment;
mod session;
mod verdicts;
mod widgets;
