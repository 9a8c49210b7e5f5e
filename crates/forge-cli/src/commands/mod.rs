//! One module for each command.

pub mod accept;
pub mod advance;
pub mod brief;
pub mod check;
pub mod cost;
pub mod cycle;
pub mod doctor;
pub mod force_advance;
pub mod gate;
pub mod init;
pub mod install;
pub mod job;
pub mod note;
pub mod proceed;
pub mod reopen;
pub mod repair;
pub mod rules;
pub mod status;
pub mod statusline;
pub mod task;
pub mod trace;
pub mod typed;
pub mod uninstall;
pub mod verify;
pub mod why;
pub mod work;
