//! Reads specs, task lists, tests and test reports, and judges them.

pub mod digest;
pub mod report;
pub mod source;
