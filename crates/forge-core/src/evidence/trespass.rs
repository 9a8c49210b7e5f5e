//! What an agent changed through a command that the guard could not read.

use super::conversation::{Blame, Deed, Ledger};
use super::state::Former;
use crate::layout::{self, Zone};
use crate::pipeline::{Position, Stage};

/// Why a deed was not the agent's to do, if it was not. `is_vouched` says whether Forge itself left the
/// file so.
pub fn judge(
    deed: &Deed,
    ledger: &Ledger,
    position: Option<Position>,
    is_vouched: impl FnOnce() -> bool,
) -> Option<String> {
    let path = &deed.path;
    // Putting something back is no offence.
    let stands = ledger.pending.contains_key(path);
    match layout::zone(path) {
        Zone::Record => {
            let is_restored = !ledger.seen.dirty.contains_key(path) && !matches!(deed.former, Former::Committed(_));
            (path != layout::EVENTS && !is_restored && !is_vouched()).then(|| {
                format!("{path} is Forge's own record, and a command of the agent's changed it; `forge repair` judges the gates again.")
            })
        }
        Zone::Setting if stands && deed.blame == Blame::Unseen && !is_vouched() => {
            Some(format!("{path} decides what Forge checks and enforces, and a command of the agent's changed it unasked."))
        }
        Zone::Code if stands && deed.is_source() => position.filter(|at| !at.is_code_open()).map(|at| {
            format!("{path} is code, which waits for stage {}, and the agent changed it at stage {}.", Stage::BUILD, at.stage)
        }),
        _ => None,
    }
}
