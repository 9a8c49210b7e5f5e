//! `gate`, `advance` and `force-advance`.

use camino::Utf8PathBuf;
use forge_core::guard::Act;
use forge_core::pipeline::status::{Attempts, next_task};
use forge_core::pipeline::{Force, Gate, Outcome, Position, Review, Stage};
use forge_memory::journal::Journal;

use super::court::Court;
use crate::Result;
use crate::effects::host::Caller;
use crate::project::{Project, Running};

/// One gate, judged.
#[derive(Debug)]
pub struct Judged {
    /// Each criterion's result.
    pub gate: Gate,
    /// Where the project stands.
    pub position: Position,
}

/// What came of asking to advance.
#[derive(Debug)]
pub enum Advance {
    /// Gates fail, and nothing moved.
    Blocked(Vec<Review>),
    /// Another command moved the pipeline while this one waited for it.
    Overtaken(Position),
    /// The pipeline moved, or was confirmed as released.
    Moved {
        /// Where it stood.
        from: Position,
        /// Where it stands.
        to: Position,
        /// The gates as they were judged.
        reviews: Vec<Review>,
        /// The stages that this overrode.
        overridden: Vec<Stage>,
        /// The templates laid out for the new stage.
        templates: Vec<Utf8PathBuf>,
    },
}

/// Judges one gate: by default, that of the stage being worked.
pub fn gate(project: &Project, stage: Option<Stage>) -> Result<Judged> {
    let mut court = Court::open(project, Running::UnlessPassed)?;
    let position = court.pipeline.position();
    let gate = court.judge_by(stage.unwrap_or(position.stage), |_| true)?;
    if gate.stage == position.stage {
        project.set_attempts(Some(&Attempts::after(
            project.attempts(),
            position,
            &[court.pipeline.review(&gate)],
        )))?;
    }
    Ok(Judged { gate, position })
}

/// Passes the stage being worked, if its gate and all earlier ones hold or a person overrides them.
pub fn advance(
    project: &Project,
    caller: Caller,
    force: Option<&Force>,
    reflection: Option<&str>,
) -> Result<Advance> {
    force.map_or(Ok(()), |_| caller.permit(Act::ForceAdvance))?;
    let from = project.pipeline()?.position();
    let _lock = project.lock()?;
    // The hook never runs a project's commands.
    let mut court = Court::open(
        project,
        if caller == Caller::Typed { Running::Never } else { Running::UnlessPassed },
    )?;
    if court.pipeline.position() != from {
        return Ok(Advance::Overtaken(court.pipeline.position()));
    }
    let reach = court.pipeline.reach(force)?;
    let skipped = std::iter::successors(reach.next(), |stage| stage.next())
        .take_while(|&stage| court.config.skips(stage));
    let gates = court.judge(skipped.last().unwrap_or(reach).and_earlier())?;
    let stamp = project.stamp(caller);
    let mut change = match court.pipeline.advance(&gates, force, &stamp) {
        Ok(change) => change,
        Err(reviews) => {
            project.set_attempts(Some(&Attempts::after(project.attempts(), from, &reviews)))?;
            return Ok(Advance::Blocked(reviews));
        }
    };
    let record = project
        .attempts()
        .filter(|attempts| attempts.is_at(from) && !from.released)
        .and_then(|attempts| attempts.reflection());
    let said: Vec<_> = reflection.map(str::to_owned).into_iter().chain(record).collect();
    if !said.is_empty() {
        change.note(Journal::Reflections, from.stage, said.join(" "), &stamp);
    }
    let to = court.pipeline.after(&change).position();
    change.state.task =
        next_task(&court.plan).filter(|_| to.stage == Stage::BUILD).map(|task| task.id.to_string());
    if to.stage >= Stage::BUILD {
        change.state.set_total_tasks(court.plan.live().count());
    }
    project.apply(&change)?;
    project.set_attempts(None)?;
    let mut reviews: Vec<_> = gates.iter().map(|gate| court.pipeline.review(gate)).collect();
    for receipt in change.receipts.iter().filter(|receipt| receipt.outcome == Outcome::Skipped) {
        reviews
            .iter_mut()
            .filter(|review| review.stage == receipt.stage)
            .for_each(|review| review.receipt = Some(receipt.clone()));
    }
    let failed =
        |stage| reviews.iter().any(|review| review.stage == stage && !review.failures.is_empty());
    let overrides = change
        .receipts
        .iter()
        .filter(|receipt| receipt.outcome == Outcome::Overridden && failed(receipt.stage));
    let overridden: Vec<_> = overrides.map(|receipt| receipt.stage).collect();
    let reason = force.map(|force| &force.reason);
    project.audit("advance", serde_json::json!({ "from": from.stage, "to": to.stage, "by": stamp.by, "overridden": overridden, "reason": reason }));
    let templates = if to.released { Vec::new() } else { project.lay_out(to.stage)? };
    Ok(Advance::Moved { from, to, reviews, overridden, templates })
}
