//! The web driver in a real browser, against pages that each test serves itself.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod fixture;
mod killing;
mod login;
mod report;
mod server;
mod settling;
mod states;
mod widgets;
mod windows;
