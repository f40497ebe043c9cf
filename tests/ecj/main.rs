//! ECJ's files, and the set-up in which ECJ drove the 2020 TESTAR.

#[path = "../common/mod.rs"]
mod common;
mod lists;
mod params;
#[cfg(target_os = "linux")]
mod setup_2020;
