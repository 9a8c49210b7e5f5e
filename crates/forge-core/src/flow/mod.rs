//! Flow files, the settings that they run under, and what their jobs mean to an agent and to a
//! project. [`forge_dag::flow`] does the rest.

mod asking;
mod file;
mod orchestration;
mod outcome;
pub mod patch;

pub use asking::{Briefing, Question};
pub use file::{FlowError, Mistake, read};
pub use orchestration::Orchestration;
pub use outcome::{Absence, Outcome, Proposal};
