//! Forge's decisions. Files, time and command results arrive as arguments.

pub mod shell;
