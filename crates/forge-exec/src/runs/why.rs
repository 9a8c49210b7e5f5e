//! `why`: explains a criterion, a stage, a requirement or the blockers, from the record.

use forge_core::pipeline::{Position, Receipt, Review, Stage};
use forge_gates::gate::{Criterion, Judged};
use forge_gates::id::Id;
use forge_gates::prose;
use forge_gates::trace::{Problem, Traced};

use super::court::Court;
use crate::project::{Project, Running};
use crate::{Error, Result};

/// An answer to `why`. No command is run for it: checks speak through their stored evidence.
#[derive(Debug)]
pub enum Explanation {
    /// What keeps the project from advancing.
    Blockers(Position, Vec<Review>),
    /// A criterion of a stage, as it now stands.
    Criterion(Criterion, Stage, Judged),
    /// A stage: its receipt, if in force, and its criteria as they now stand.
    Stage(Stage, Option<Receipt>, Vec<Judged>),
    /// A requirement, with the problems that concern it.
    Requirement(Traced, Vec<Problem>),
}

/// Explains a topic, or with none the blockers.
pub fn why(project: &Project, topic: Option<&str>) -> Result<Explanation> {
    let mut court = Court::open(project, Running::Never)?;
    let position = court.pipeline.position();
    let Some(topic) = topic else {
        let gates = court.judge(position.stage.and_earlier())?;
        return Ok(Explanation::Blockers(
            position,
            gates.iter().map(|gate| court.pipeline.review(gate)).collect(),
        ));
    };
    let criteria: Vec<_> = Stage::all()
        .flat_map(|stage| court.config.criteria_of(stage).map(move |c| (stage, c.clone())))
        .collect();
    if let Some((stage, asked)) = criteria.iter().find(|(_, c)| c.id.eq_ignore_ascii_case(topic)) {
        let mut gate = court.judge_by(*stage, |criterion| criterion == asked)?;
        return Ok(Explanation::Criterion(
            asked.clone(),
            *stage,
            gate.judgement.criteria.remove(0),
        ));
    }
    if let Ok(stage) = topic.parse() {
        let gate = court.judge_by(stage, |_| true)?;
        return Ok(Explanation::Stage(
            stage,
            court.pipeline.standing(stage).cloned(),
            gate.judgement.criteria,
        ));
    }
    if let Some(at) = court.spec.catalog.position(&Id::new(topic)) {
        let mut trace = super::trace::trace(project, &Default::default())?;
        let traced = trace.requirements.swap_remove(at);
        trace.problems.retain(|problem| problem.id == traced.id);
        return Ok(Explanation::Requirement(traced, trace.problems));
    }
    let known = criteria
        .iter()
        .map(|(_, c)| c.id.as_str())
        .chain(court.spec.requirements.iter().map(|r| r.id.as_str()));
    let hint = prose::nearest(topic, known)
        .map_or("name one such as G1-003, 6 or REQ-001".into(), |name| {
            format!("did you mean `{name}`?")
        });
    Err(Error::usage(format!("`{topic}` is not a criterion, a stage or a requirement"), hint))
}
