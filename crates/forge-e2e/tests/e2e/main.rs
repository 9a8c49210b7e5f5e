//! Each promise to users, end to end.

mod check;
mod drift;
mod faults;
mod gates;
mod guard;
mod install;
mod rules;
mod runners;
mod slash;
mod stages;
mod stop;
mod unjudged;
