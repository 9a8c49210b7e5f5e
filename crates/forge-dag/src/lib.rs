#![doc = include_str!("../README.md")]

mod admission;
#[cfg(feature = "flow")]
pub mod flow;
mod graph;
mod money;
mod pool;
mod repair;
mod runner;
mod scheduler;

pub use admission::{Admission, Allowance, Limit, Refusal};
pub use graph::{Dag, GraphError, NodeId};
pub use money::Money;
pub use pool::ThreadError;
pub use repair::{Judgement, Repaired, repair};
pub use runner::{Fate, Runner, Task};
pub use scheduler::{Outcome, Scheduler, Step};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        ..Default::default()
    }
}
