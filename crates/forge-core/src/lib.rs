//! Forge's decisions: stages and their gates, state, config and the write guard.
//! Files, time and command results arrive as arguments.

pub mod adoption;
pub mod autopilot;
pub mod backlog;
pub mod config;
pub mod crew;
pub mod dispatch;
pub mod docs_refresh;
pub mod evidence;
pub mod flow;
pub mod glob;
pub mod guard;
pub mod health;
pub mod hook;
pub mod hygiene;
pub mod journal;
pub mod layout;
pub mod markup;
pub mod memory;
pub mod observer;
pub mod pipeline;
pub mod profile;
pub mod report;
pub mod review;
pub mod rules;
pub mod schema;
pub mod shell;
pub mod spend;
pub mod stored;
pub mod task;
pub mod yaml;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
