//! `check`: judges every passed gate again from the files.

use forge_core::evidence::state::ObjectId;
use forge_core::pipeline::{Audit, Extent, Gate, Overrides, Position, Stage};
use forge_gates::check::CheckRun;
use forge_gates::gate::Rule;
use forge_gates::trace::Trace;

use super::court::Court;
use crate::Result;
use crate::effects::{git, host};
use crate::project::{Project, Running};

/// What `check` found.
#[derive(Debug)]
pub struct Checked {
    /// Where the project stands.
    pub position: Position,
    /// Each gate, with every criterion that was judged.
    pub gates: Vec<Gate>,
    /// Each gate's review, in the same order.
    pub audit: Audit,
    /// The checks that ran.
    pub checks: Vec<CheckRun>,
    /// The requirements.
    pub trace: Trace,
    /// The commit that the branch was compared with.
    pub base: Option<ObjectId>,
}

/// Audits the project. With a base, what was already wrong there is set aside.
pub fn check(project: &Project, base: Option<&str>, overrides: Overrides) -> Result<Checked> {
    let mut court = Court::open(project, Running::Always)?;
    let base = base.map(|revision| git::fork_point(&project.root, revision)).transpose()?;
    let checkout = base.as_ref().map(|commit| project.check_out(commit, commit)).transpose()?;
    // A base whose own records cannot be read excuses nothing.
    let earlier =
        checkout.as_ref().and_then(|checkout| Court::open(&checkout.project, Running::Never).ok());
    let comparable = earlier.is_some();
    if let Some(mut earlier) = earlier {
        earlier.pipeline.recall(&mut court.history);
        // The receipt may be older than the base. The base's own tests are what the branch must change.
        earlier.traced()?;
        let tested = earlier.trace.iter().flat_map(|trace| trace.witnesses(&earlier.spec));
        court.history.restart_proofs(
            tested.filter(|(id, _)| earlier.history.proofs.contains_key(id)),
            &court.spec,
        );
    }
    let gates = judge(&mut court)?;
    let mut found = court.pipeline.audit(&gates);
    if let Some(mut checkout) = checkout.filter(|_| comparable && !found.passes(overrides)) {
        host::narrate("judging the base, to see what was there before");
        let failure = checkout.prepare(project, &court.config.workspace)?;
        failure.iter().for_each(|failure| host::narrate(failure));
        let running = if failure.is_some() { Running::Never } else { Running::UnlessPassed };
        found.subtract(&audit(&mut Court::open(&checkout.project, running)?)?);
    }
    let position = court.pipeline.position();
    let trace = match court.trace {
        None if court.spec.requirements.is_empty() => Trace::default(),
        None => super::trace::trace(project, &super::trace::Request::default())?,
        Some(trace) => trace,
    };
    Ok(Checked { position, gates, audit: found, checks: court.checks, trace, base })
}

pub(super) fn audit(court: &mut Court<'_>) -> Result<Audit> {
    judge(court).map(|gates| court.pipeline.audit(&gates))
}

fn judge(court: &mut Court<'_>) -> Result<Vec<Gate>> {
    let pipeline = court.pipeline.clone();
    let judge = |(stage, extent)| {
        court.judge_by(stage, |criterion| extent == Extent::Whole || pipeline.lasts(criterion))
    };
    let mut gates = pipeline.audited().into_iter().map(judge).collect::<Result<Vec<_>>>()?;
    // A proof that has gone stale counts from when code is open, before its gate has passed.
    let stale = court
        .spec
        .in_force()
        .any(|(_, requirement)| court.history.has_changed(requirement, &Default::default()));
    if stale
        && court.pipeline.position().stage == Stage::BUILD
        && gates.iter().all(|gate| gate.stage != Stage::BUILD)
    {
        gates.push(court.judge_by(Stage::BUILD, |criterion| criterion.rule == Rule::Unchanged)?);
    }
    Ok(gates)
}
