//! Each promise to users, end to end.

mod backlog;
mod catalogue;
mod check;
mod discovery;
mod dispatch;
mod drift;
mod durable;
mod faults;
mod flow;
mod gates;
mod guard;
mod install;
mod proposal;
mod review;
mod memory;
mod rules;
mod runners;
mod slash;
mod spend;
mod stages;
mod steps;
mod stop;
mod task;
mod unjudged;
mod verify;
