//! Text and JSON that several commands share.

pub mod findings;
pub mod trace;

use forge_core::pipeline::Position;
use forge_core::profile::Detected;

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The profile that a project is given, and why.
pub fn profile(found: &Detected) -> String {
    format!("Profile: {} ({}). `forge set-profile` lists the others.\n", found.profile, found.sign)
}

/// Where the project stands and what to do there.
pub fn position(position: Position) -> String {
    let Position { cycle, stage, .. } = position;
    if position.released {
        format!(
            "Cycle {cycle} is released, and its code stays open.\nNext: a person starts the next with `forge cycle start`.\n"
        )
    } else {
        format!(
            "Now at stage {stage} of 12: {}.\nNext: `/forge:{}` in Claude Code, or `forge brief`.\n",
            stage.title(),
            stage.command()
        )
    }
}
