//! Text and JSON that several commands share, and the formats that they write for other tools.

pub mod ci;
pub mod csv;
pub mod export;
pub mod findings;
pub mod mermaid;
pub mod page;
pub mod trace;

use forge_core::pipeline::Position;
use forge_core::profile::Detected;
use forge_core::spend::Money;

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

/// To the cent, unless that would hide most of the amount.
pub fn rounded(amount: Money) -> Money {
    let unit = if amount.micros() < 100_000 { 100 } else { 10_000 };
    Money::from_micros(amount.micros().saturating_add(unit / 2) / unit * unit)
}
