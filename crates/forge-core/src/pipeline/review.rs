//! Weighs what gates find against the receipts, for `advance` and `check`.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use forge_gates::check::Verdict;
use forge_gates::digest::Digest;
use forge_gates::gate::{Finding, Judged, Judgement, Severity};
use forge_gates::location::Location;

use super::{Outcome, Pipeline, Receipt, Stage};
use crate::layout;

/// A stage's gate, judged from the files as they are.
#[derive(Debug, Clone)]
pub struct Gate {
    /// Whose gate.
    pub stage: Stage,
    /// What it found.
    pub judgement: Judgement,
    /// The digests of the stage's artifacts.
    pub artifacts: BTreeMap<Utf8PathBuf, Digest>,
}

/// A judged gate, sorted by what its findings mean.
#[derive(Debug, Clone)]
pub struct Review {
    /// Whose gate.
    pub stage: Stage,
    /// The stage's receipt, if it is in force.
    pub receipt: Option<Receipt>,
    /// What holds the gate shut.
    pub failures: Vec<Judged>,
    /// What would, but for a person's override.
    pub excused: Vec<Judged>,
    /// What would, but was there before this branch.
    pub inherited: Vec<Judged>,
    /// What is only reported.
    pub warnings: Vec<Judged>,
}

/// Every stage passed so far, judged again.
#[derive(Debug, Clone)]
pub struct Audit {
    /// In order.
    pub reviews: Vec<Review>,
}

/// Whether an override whose gate still fails counts against an audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overrides {
    /// It is only listed.
    Allowed,
    /// It fails the audit.
    Refused,
}

impl Review {
    /// The worst verdict among its failures.
    pub fn verdict(&self) -> Verdict {
        self.failures.iter().map(Judged::verdict).max().unwrap_or(Verdict::Pass)
    }

    /// Whether a person overrode the stage and its gate still fails.
    pub fn leans_on_override(&self) -> bool {
        !self.excused.is_empty()
    }
}

/// Moves the findings that `belongs` picks from one list of criteria to another.
fn split_off(
    from: &mut Vec<Judged>,
    to: &mut Vec<Judged>,
    mut belongs: impl FnMut(&str, &Finding) -> bool,
) {
    for judged in from.iter_mut() {
        let findings: Vec<_> =
            judged.findings.extract_if(.., |finding| belongs(&judged.id, finding)).collect();
        if !findings.is_empty() {
            to.push(Judged {
                findings,
                id: judged.id.clone(),
                description: judged.description.clone(),
                severity: judged.severity,
            });
        }
    }
    from.retain(|judged| !judged.findings.is_empty());
}

impl Pipeline {
    /// Sorts a gate's findings.
    pub fn review(&self, gate: &Gate) -> Review {
        let receipt = self.standing(gate.stage);
        let found = gate.judgement.criteria.iter().filter(|judged| !judged.findings.is_empty());
        let (mut failures, warnings): (Vec<_>, Vec<_>) = found.cloned().partition(Judged::blocks);
        let mut excused = Vec::new();
        split_off(&mut failures, &mut excused, |id, finding| {
            receipt.is_some_and(|receipt| receipt.excuses(id, finding))
        });
        Review {
            stage: gate.stage,
            receipt: receipt.cloned(),
            failures,
            excused,
            inherited: Vec::new(),
            warnings,
        }
    }

    /// The stages that an audit judges: those with a receipt, and those that the state claims.
    pub fn audited(&self) -> Vec<Stage> {
        Stage::all()
            .filter(|&stage| stage < self.state.stage || self.standing(stage).is_some())
            .collect()
    }

    /// Reviews gates as an audit does: a stage that the state has left needs a receipt too.
    pub fn audit(&self, gates: &[Gate]) -> Audit {
        let review = |gate: &Gate| {
            let mut review = self.review(gate);
            if review.receipt.is_none() && gate.stage < self.state.stage {
                let message = format!(
                    "{} says stage {}, and stage {} has no receipt",
                    layout::STATE,
                    self.state.stage,
                    gate.stage
                );
                review.failures.push(Judged {
                    id: format!("G{}-000", gate.stage),
                    description: "The stage has a receipt".into(),
                    severity: Severity::Blocker,
                    findings: vec![Finding::at(
                        Location::top(gate.stage.path(layout::RECEIPT)),
                        message,
                        "run `forge repair`",
                    )],
                });
            }
            review
        };
        Audit { reviews: gates.iter().map(review).collect() }
    }
}

impl Audit {
    /// Whether nothing counts against the project.
    pub fn passes(&self, overrides: Overrides) -> bool {
        let holds = |review: &Review| {
            review.failures.is_empty()
                && (overrides == Overrides::Allowed || !review.leans_on_override())
        };
        self.reviews.iter().all(holds)
    }

    /// Sets aside what the audit of an earlier commit found too. What could not be judged there
    /// excuses nothing here.
    pub fn subtract(&mut self, base: &Self) {
        let key = |id: &str, finding: &Finding| {
            let file = finding.location.as_ref().map(|location| location.file.clone());
            (
                id.to_owned(),
                finding.subject.clone(),
                file,
                finding.message.replace(|c: char| c.is_ascii_digit(), ""),
            )
        };
        let mut known: BTreeMap<_, usize> = BTreeMap::new();
        for judged in
            base.reviews.iter().flat_map(|review| review.failures.iter().chain(&review.excused))
        {
            for finding in judged.findings.iter().filter(|finding| finding.verdict == Verdict::Fail)
            {
                *known.entry(key(&judged.id, finding)).or_default() += 1;
            }
        }
        let mut was_there = |id: &str, finding: &Finding| {
            known
                .get_mut(&key(id, finding))
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_some()
        };
        for review in &mut self.reviews {
            split_off(&mut review.failures, &mut review.inherited, &mut was_there);
            let same_override = |old: &Review| {
                let [old, new] = [old, &*review]
                    .map(|r| r.receipt.as_ref().map(|r| (r.stage, r.outcome, &r.excused)));
                old == new && new.is_some_and(|(_, outcome, _)| outcome == Outcome::Overridden)
            };
            if base.reviews.iter().any(same_override) {
                review.inherited.append(&mut review.excused);
            }
        }
    }
}
