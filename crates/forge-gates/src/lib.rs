#![doc = include_str!("../README.md")]

pub mod catalog;
pub mod check;
pub mod compare;
mod cycles;
pub mod diagnostics;
pub mod digest;
pub mod discovery;
pub mod docs;
pub mod drift;
mod entry;
pub mod gate;
pub mod hygiene;
pub mod id;
pub mod inspect;
pub mod links;
pub mod location;
mod makefile;
pub mod markdown;
pub mod plan;
pub mod prose;
pub mod report;
pub mod risk;
pub mod source;
pub mod spec;
pub mod standing;
pub mod trace;

/// The paths in this crate's API.
pub use camino;

/// Property tests run the same cases everywhere.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
