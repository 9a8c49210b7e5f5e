//! What each command does: gather facts, ask the pure crates, and carry out the answer.

pub mod accept;
pub mod activity;
pub mod adopt;
mod adopt_inference;
pub mod advance;
pub mod backlog;
pub mod check;
pub mod cost;
mod court;
pub mod crew;
pub mod doctor;
pub mod dream;
pub mod flow;
pub mod init;
pub mod install;
pub mod profile;
pub mod repair;
pub mod retro;
pub mod review;
pub mod rewind;
pub mod rules;
pub mod status;
pub mod statusline;
pub mod task;
pub mod trace;
pub mod verify;
pub mod why;
