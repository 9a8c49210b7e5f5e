//! Reads specs, task lists, tests and test reports, traces requirements to tests that passed, and
//! judges gates. Nothing here touches a file, a process or a clock: text goes in, verdicts come out.
//!
//! ```
//! use forge_gates::{markdown::Document, spec::Spec};
//!
//! let spec = Spec::read(&Document::new("srs.md", "- **FR-1**: Counts the words in a file."));
//! assert_eq!(spec.requirements[0].id.as_str(), "FR-1");
//! ```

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

/// Property tests run the same cases everywhere.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
