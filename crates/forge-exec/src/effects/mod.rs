//! Files, processes, git and the environment. Nothing here knows of stages or gates.

pub mod files;
pub mod git;
pub mod host;
pub mod objects;
pub(crate) mod platform;
pub mod process;
pub mod store;
pub mod tree;
pub mod worktree;
