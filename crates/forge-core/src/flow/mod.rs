//! Flow files, and the settings that they run under. [`forge_dag::flow`] does the rest.

mod file;
mod orchestration;

pub use file::{FlowError, Mistake, read};
pub use orchestration::Orchestration;
