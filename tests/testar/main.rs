//! The TESTAR driver: its link against a scripted stand-in, and the whole against a real TESTAR.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;
mod link;
mod real;
mod wizard;
