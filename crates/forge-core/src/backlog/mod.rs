//! The backlog loop: its tasks, its hats and their events, its limits, and its log.

pub mod course;
pub mod hats;
pub mod log;
pub mod metrics;
pub mod replies;
pub mod settings;
pub mod tasks;
