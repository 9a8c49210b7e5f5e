//! Whether the pipeline can move.

use forge_core::health::{Chart, Condition};
use forge_gates::check::Verdict;

use super::Sounding;
use crate::project::{Project, Running};
use crate::runs::court::Court;

/// What cannot be read is on the chart already, so it ends this in silence.
pub(super) fn examine(chart: &mut Chart, project: &Project) -> Option<()> {
    let (pipeline, _, _) =
        (project.pipeline().ok()?, project.config().ok()?, project.acceptances().ok()?);
    let position = pipeline.position();
    let court = Court::with(project, pipeline, Running::Never);
    let mut court = chart.sound("records", Condition::Broken, court)?;
    if position.claimed > position.stage {
        let message = format!(
            "the state says stage {}, and stage {} has no receipt",
            position.claimed, position.stage
        );
        chart.ill("state", Condition::Wedged, message, "run `forge repair`");
    }
    // A gate that nobody has tried yet is work in progress, not a wedge.
    let tried = project.attempts().is_some_and(|attempts| attempts.is_at(position));
    let found = chart.0.len();
    for gate in
        chart.sound("gates", Condition::Broken, court.judge(position.stage.and_earlier()))?
    {
        let review = court.pipeline.review(&gate);
        let working = gate.stage == position.stage && !position.released;
        let mut findings = review
            .failures
            .iter()
            .flat_map(|judged| judged.findings.iter().map(move |finding| (judged, finding)));
        if let Some((judged, finding)) =
            findings.find(|(_, finding)| finding.verdict == Verdict::Fail)
        {
            let condition = if working && !tried { Condition::Note } else { Condition::Wedged };
            chart.ill(
                "gates",
                condition,
                format!("stage {}, {} {finding}", gate.stage, judged.id),
                format!("{}; `forge gate {}` shows all", finding.fix, gate.stage),
            );
        }
    }
    if chart.0.len() == found {
        chart.well("gates", format!("nothing is known to fail up to stage {}", position.stage));
    }
    Some(())
}
