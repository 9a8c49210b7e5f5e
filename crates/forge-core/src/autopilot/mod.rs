//! Autopilot's decisions: how far it goes, what its agents are told, and the account that it gives.

pub mod account;
pub mod briefing;
pub mod graph;
pub mod remarks;
mod settings;
pub mod sprint;

pub use self::settings::{Autopilot, Checkpoint, NoRoute, Thread};
