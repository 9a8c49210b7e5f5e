//! Forge's decisions: stages and their gates, state, config and the write guard.
//! Files, time and command results arrive as arguments.

pub mod config;
pub mod evidence;
pub mod glob;
pub mod flow;
pub mod guard;
pub mod hook;
pub mod layout;
pub mod markup;
pub mod pipeline;
pub mod rules;
pub mod shell;
pub mod stored;
pub mod yaml;
