//! The web driver in a real browser, against pages that each test serves itself.

mod faults;
mod fixture;
mod login;
mod server;
mod settling;
mod states;
mod widgets;
mod windows;
