//! Comparisons: their statistics, the rivals, and the report.

#[path = "../common/mod.rs"]
mod common;
mod comparing;
mod learners;
mod report;
mod statistics;
