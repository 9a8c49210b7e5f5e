//! `accept` and `note`: what people and agents put on the record.

use forge_core::guard::Act;
use forge_core::layout;
use forge_core::pipeline::acceptance;
use forge_gates::id::Id;
use forge_memory::journal::Journal;

use super::court::Court;
use crate::effects::files;
use crate::effects::host::Caller;
use crate::project::{Project, Running};
use crate::{Error, Result};

/// Accepts requirements as they now stand, and says what had happened to each.
pub fn accept(project: &Project, caller: Caller, ids: &[Id], reason: &str) -> Result<Vec<String>> {
    caller.permit(Act::Accept)?;
    let _lock = project.lock()?;
    let court = Court::open(project, Running::Never)?;
    let stamp = project.stamp(caller);
    let judged = court.pipeline.receipts.values().flat_map(|receipt| &receipt.requirements);
    let accepted = acceptance::accept(ids, reason, &court.spec, &court.history, judged, &stamp)?;
    project.prepare_shared()?;
    let mut change = court.pipeline.unchanged();
    for (acceptance, summary) in &accepted {
        files::append(
            &project.root.join(layout::ACCEPTED),
            &serde_json::to_string(acceptance).expect("an acceptance is valid JSON"),
        )?;
        change.note(
            Journal::Decisions,
            court.pipeline.position().stage,
            format!("{summary}, and {} accepted that: {reason}", stamp.by),
            &stamp,
        );
        project.audit("accept", acceptance);
    }
    project.apply(&change)?;
    project.set_attempts(None)?;
    Ok(accepted.into_iter().map(|(_, summary)| summary).collect())
}

/// Adds a line to a journal.
pub fn note(project: &Project, caller: Caller, journal: Journal, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::usage("the note is empty", "say what was decided or learned, and why"));
    }
    let _lock = project.lock()?;
    let pipeline = project.pipeline()?;
    let mut change = pipeline.unchanged();
    change.note(journal, pipeline.position().stage, text.to_owned(), &project.stamp(caller));
    project.apply(&change)
}
