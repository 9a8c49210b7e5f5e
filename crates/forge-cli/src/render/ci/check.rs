//! A case for each criterion that `check` judged.

use forge_core::layout;
use forge_core::pipeline::{Gate, Overrides, Review};
use forge_core::report::discretion::Discretion;
use forge_exec::runs::check::Checked;
use forge_gates::check::Verdict;
use forge_gates::gate::{self, Judged};
use forge_gates::location::Location;

use super::{Case, Finding, Weight};

pub fn cases(checked: &Checked, overrides: Overrides, discretion: &Discretion) -> Vec<Case> {
    let gates = checked.gates.iter().zip(&checked.audit.reviews);
    gates.flat_map(|(gate, review)| of_gate(gate, review, overrides, discretion)).collect()
}

/// The name under which a stage's cases are listed.
pub fn suite(review: &Review) -> String {
    format!("Stage {}: {}", review.stage, review.stage.title())
}

fn of_gate(
    gate: &Gate,
    review: &Review,
    overrides: Overrides,
    discretion: &Discretion,
) -> Vec<Case> {
    let excuse = review.receipt.as_ref().map(|it| {
        let reason = discretion.message(it.reason.as_deref().unwrap_or_default());
        let (outcome, day) = (it.outcome.as_str(), it.at.strftime("%Y-%m-%d"));
        format!("{outcome} by {} on {day}: {reason}", discretion.text(&it.by))
    });
    let excused = match overrides {
        Overrides::Refused if review.leans_on_override() => Weight::Failure,
        _ => Weight::Excused(excuse.unwrap_or_default()),
    };
    let weighed = [
        (&review.failures, Weight::Failure),
        (&review.excused, excused),
        (&review.inherited, Weight::Inherited),
        (&review.warnings, Weight::Warning),
    ];
    let finding = |found: &gate::Finding, weight: &Weight| Finding {
        weight: match weight {
            Weight::Failure if found.verdict == Verdict::Unknown => Weight::Unknown,
            weight => weight.clone(),
        },
        location: (found.location.as_ref())
            .map(|it| Location { file: discretion.text(it.file.as_str()).into(), line: it.line }),
        message: discretion.message(&found.message),
        fix: discretion.message(&found.fix),
        output: discretion.output(&found.output),
    };
    let home =
        review.receipt.as_ref().map_or(layout::STATE.into(), |_| gate.stage.path(layout::RECEIPT));
    let case = |asked: &Judged| {
        let findings = weighed.iter().flat_map(|(criteria, weight)| {
            let same = criteria.iter().filter(|judged| judged.id == asked.id);
            same.flat_map(|judged| &judged.findings).map(|found| finding(found, weight))
        });
        Case {
            suite: suite(review),
            id: discretion.text(&asked.id),
            description: discretion.text(&asked.description),
            home: Location::top(&home),
            findings: findings.collect(),
        }
    };
    // A missing receipt is a failure that is none of the gate's own criteria.
    let criteria = &gate.judgement.criteria;
    let added = review.failures.iter().chain(&review.inherited);
    let added = added.filter(|found| criteria.iter().all(|it| it.id != found.id));
    added.chain(criteria).map(case).collect()
}
