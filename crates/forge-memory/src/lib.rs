//! What a Forge project remembers. Text and time arrive as arguments.

pub mod clause;
pub mod command;
pub mod dream;
pub mod failure;
pub mod gist;
pub mod graduation;
pub mod index;
pub mod journal;
pub mod learning;
pub mod lesson;
pub mod mining;
pub mod precedent;
pub mod recall;
pub mod secrets;
pub mod skill;
pub mod sources;
pub mod spike;
pub mod table;
pub mod terms;
pub mod trace;
pub mod votes;

/// Eight hex digits that stand for a text.
pub fn short_digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..8].to_owned()
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    let usual = proptest::test_runner::Config::default();
    proptest::test_runner::Config { rng_seed, failure_persistence: None, cases: 64, ..usual }
}

/// So many days after the start of 1970.
#[cfg(test)]
fn day(number: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(number * 86_400).unwrap()
}
