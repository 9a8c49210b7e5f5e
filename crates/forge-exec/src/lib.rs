//! Every effect that Forge has, and the runs built from them. It gathers facts and carries out
//! what the pure crates decide.
//!
//! The layers depend downwards only: `hook` and `runs`, then `engine` and `memory`, then `project`, then `effects`.

pub mod effects;
pub mod engine;
mod error;
pub mod hook;
pub mod memory;
pub mod project;
pub mod runs;

pub use error::{Error, Result};
