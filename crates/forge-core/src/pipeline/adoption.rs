//! Gives receipts to the stages that a project was past when Forge came.

use forge_gates::check::Verdict;
use forge_gates::gate::{Judged, Rule};
use forge_memory::journal::Journal;

use super::{Change, Gate, Outcome, Pipeline, Receipt, Stage, Stamp};

impl Pipeline {
    /// Starts the project at a stage, given the gates before it as they stand.
    pub fn adopt(&self, at: Stage, gates: &[Gate], reason: &str, stamp: &Stamp) -> Change {
        let mut change = self.unchanged();
        for gate in gates {
            let mut receipt = Receipt::passed(gate, self.state.cycle, stamp);
            if !gate.is_skipped() {
                (receipt.outcome, receipt.reason) = (Outcome::Adopted, Some(reason.to_owned()));
                gate.judgement.blockers().for_each(|judged| tolerate(&mut receipt, judged));
            }
            let notes =
                format!("by {}: {}", stamp.by, receipt.reason.as_deref().unwrap_or_default());
            change.state.record(gate.stage, receipt.outcome.as_str(), &notes, stamp);
            change.receipts.push(receipt);
        }
        change.state.stage = at;
        change.note(
            Journal::Decisions,
            at,
            format!("The project was adopted at this stage by {}", stamp.by),
            stamp,
        );
        change
    }
}

/// A team that does not write its documents Forge's way will go on not doing so, and is excused that
/// criterion. Of mistakes only today's are excused, and a command that was never run excuses nothing.
fn tolerate(receipt: &mut Receipt, judged: &Judged) {
    let criterion = receipt.stage.criteria().iter().find(|criterion| criterion.id == judged.id);
    match criterion.map(|criterion| &criterion.rule) {
        Some(Rule::Checks) => {}
        // The profile's criteria and the project's own.
        None if judged.findings.iter().any(|finding| finding.verdict == Verdict::Unknown) => {}
        None => receipt.excuse(judged),
        Some(
            Rule::Stated { .. }
            | Rule::Defined { .. }
            | Rule::Acyclic { .. }
            | Rule::Kept
            | Rule::Proven
            | Rule::Unchanged
            | Rule::NothingUrgent { .. },
        ) => {
            receipt.excuse(judged);
        }
        Some(_) => _ = receipt.excused.insert(judged.id.clone(), None),
    }
}
