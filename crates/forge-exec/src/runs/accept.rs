//! `accept` and `note`: what people and agents put on the record.

use forge_core::guard::Act;
use forge_core::layout;
use forge_core::pipeline::acceptance::{self, Acceptance};
use forge_gates::id::Id;
use forge_memory::journal::Journal;

use super::court::Court;
use crate::effects::files;
use crate::effects::host::Caller;
use crate::project::{Project, Running};
use crate::{Error, Result};

/// Accepts what is named, and says what had happened to each: requirements as they now stand, or the
/// removals that `verify` last found, by their names or all as `tests`.
pub fn accept(
    project: &Project,
    caller: Caller,
    what: &[String],
    reason: &str,
) -> Result<Vec<String>> {
    caller.permit(Act::Accept)?;
    let _lock = project.lock()?;
    let found =
        project.last_bundle().map(|(_, bundle)| bundle.comparison.regressions).unwrap_or_default();
    let (removals, others) = acceptance::choose(what, &found);
    if others.contains(&acceptance::TESTS) || (!others.is_empty() && project.state()?.is_none()) {
        let problem = format!("`forge verify` last found no removal of {}", others.join(", "));
        return Err(Error::usage(
            problem,
            "run `forge verify` first; a test that fails cannot be accepted",
        ));
    }
    let ids: Vec<_> = others.into_iter().map(Id::new).collect();
    let mut summaries = if ids.is_empty() {
        Vec::new()
    } else {
        accept_requirements(project, caller, &ids, reason)?
    };
    if !removals.is_empty() {
        record(project, &Acceptance::of_removals(&removals, reason, &project.stamp(caller))?)?;
        summaries.extend(removals.iter().map(ToString::to_string));
    }
    Ok(summaries)
}

fn record(project: &Project, acceptance: &Acceptance) -> Result<()> {
    project.audit("accept", acceptance);
    files::append(
        &project.root.join(layout::ACCEPTED),
        &serde_json::to_string(acceptance).expect("an acceptance is valid JSON"),
    )?;
    project.vouch(layout::ACCEPTED.into());
    Ok(())
}

fn accept_requirements(
    project: &Project,
    caller: Caller,
    ids: &[Id],
    reason: &str,
) -> Result<Vec<String>> {
    let court = Court::open(project, Running::Never)?;
    let stamp = project.stamp(caller);
    let judged = court.pipeline.receipts.values().flat_map(|receipt| &receipt.requirements);
    // An ID that only one feature has needs no feature before it.
    let known =
        court.spec.requirements.iter().map(|now| &now.id).chain(court.history.approved.keys());
    let ids: Vec<_> = ids.iter().map(|id| id.among(known.clone()).clone()).collect();
    let accepted = acceptance::accept(&ids, reason, &court.spec, &court.history, judged, &stamp)?;
    let mut change = court.pipeline.unchanged();
    for (acceptance, summary) in &accepted {
        record(project, acceptance)?;
        change.note(
            Journal::Decisions,
            court.pipeline.position().stage,
            format!("{summary}, and {} accepted that: {reason}", stamp.by),
            &stamp,
        );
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
