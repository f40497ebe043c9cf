//! Linux desktop applications: read through AT-SPI, operated through XTEST, in a sandbox per run.

mod config;
mod keys;

pub use config::{DesktopConfig, StateConfig};
pub use keys::KeyChord;

#[cfg(all(feature = "desktop", target_os = "linux"))]
mod linux;

use regex::Regex;

use super::Driver;
use crate::error::Result;

/// A driver for the configured application. It never touches a widget whose name or id matches
/// one of the `filters`.
#[cfg(all(feature = "desktop", target_os = "linux"))]
pub fn open(config: &DesktopConfig, filters: &[Regex]) -> Result<Box<dyn Driver>> {
    Ok(Box::new(linux::DesktopDriver::new(config, filters)?))
}

/// Refuses: this build cannot drive desktop applications.
#[cfg(not(all(feature = "desktop", target_os = "linux")))]
pub fn open(_: &DesktopConfig, _: &[Regex]) -> Result<Box<dyn Driver>> {
    Err(crate::Error::input(
        "--desktop needs Linux, and an evolve built with the `desktop` feature; \
         on Windows, test desktop applications through --testar",
    ))
}
