//! One task, from a sentence to a proven commit: its size, its plan, its place among other tasks, and
//! the account that is given of it.

pub mod board;
pub mod building;
pub mod plan;
pub mod report;
pub mod sizing;
pub mod statusline;
