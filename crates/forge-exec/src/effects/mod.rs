//! Files, processes, git and the environment. Nothing here knows of stages or gates.

pub mod branches;
pub mod claim;
pub mod client;
pub mod executor;
pub mod files;
pub mod git;
pub mod history;
pub mod host;
pub mod interrupts;
pub mod lines;
pub mod log;
pub mod marker;
pub mod objects;
pub(crate) mod platform;
pub mod process;
pub mod store;
pub mod tree;
pub mod watcher;
pub mod worktree;
