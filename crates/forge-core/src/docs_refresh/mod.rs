//! The decisions of `docs-refresh`: what a model is asked to rewrite, when its rewrite will do, and what a
//! person is shown.

pub mod memory;
mod outcome;
pub mod rewrite;
pub mod setup;

pub use self::outcome::{Outcome, Private};
