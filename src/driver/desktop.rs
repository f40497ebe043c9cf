//! Linux desktop applications: read through AT-SPI, operated through XTEST, in a sandbox per run.

mod config;
mod keys;

pub use config::DesktopConfig;
pub use keys::KeyChord;

#[cfg(all(feature = "desktop", target_os = "linux"))]
mod linux;
#[cfg(all(feature = "desktop", target_os = "linux"))]
pub use linux::open;

#[cfg(not(all(feature = "desktop", target_os = "linux")))]
mod unsupported;
#[cfg(not(all(feature = "desktop", target_os = "linux")))]
pub use unsupported::open;
