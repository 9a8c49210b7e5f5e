//! Weighs what gates find against the receipts, for `advance` and `check`.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use forge_gates::check::Verdict;
use forge_gates::digest::Digest;
use forge_gates::gate::{Criterion, Finding, Judged, Judgement, Rule, Severity};
use forge_gates::id::Id;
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
    /// What would, but for a person's override, or that it was so when the project was adopted.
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

/// How much of a gate an audit judges.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Every criterion.
    Whole,
    /// Those that [`Pipeline::lasts`] picks.
    Lasting,
}

/// Whether an override whose gate still fails counts against an audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overrides {
    /// It is only listed.
    Allowed,
    /// It fails the audit.
    Refused,
}

impl Gate {
    /// Whether nothing is asked of its stage.
    pub fn is_skipped(&self) -> bool {
        self.judgement.criteria.is_empty()
    }
}

impl Review {
    /// How its receipt says that the stage ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.receipt.as_ref().map(|receipt| receipt.outcome)
    }

    /// The worst verdict among its failures.
    pub fn verdict(&self) -> Verdict {
        self.failures.iter().map(Judged::verdict).max().unwrap_or(Verdict::Pass)
    }

    /// Whether a person overrode the stage and its gate still fails.
    pub fn leans_on_override(&self) -> bool {
        !self.excused.is_empty() && self.outcome() != Some(Outcome::Adopted)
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

    /// What an audit judges. A gate is judged whole if it has a receipt, or the state or a later
    /// receipt implies one. Going back or starting a cycle does not release the project from the
    /// requirements that were approved, or from the proofs that were made.
    pub fn audited(&self) -> Vec<(Stage, Extent)> {
        let furthest = Stage::all().rfind(|&stage| self.standing(stage).is_some());
        let extent = |stage| match stage {
            _ if stage < self.state.stage || Some(stage) <= furthest => Some(Extent::Whole),
            Stage::FIRST | Stage::BUILD if self.receipts.contains_key(&stage) => {
                Some(Extent::Lasting)
            }
            _ => None,
        };
        Stage::all().filter_map(|stage| Some((stage, extent(stage)?))).collect()
    }

    /// Whether a criterion goes on holding once its stage must be passed again. A reworded
    /// requirement's tests cannot change while code is shut.
    pub fn lasts(&self, criterion: &Criterion) -> bool {
        matches!(criterion.rule, Rule::Kept | Rule::Checks | Rule::Proven)
            || (criterion.rule == Rule::Unchanged && self.position().is_code_open())
    }

    /// Reviews gates as an audit does: a stage that the state has left needs a receipt too.
    pub fn audit(&self, gates: &[Gate]) -> Audit {
        let review = |gate: &Gate| {
            let mut review = self.review(gate);
            if let Some(lapsed) = self
                .receipts
                .get(&gate.stage)
                .filter(|_| self.audited().contains(&(gate.stage, Extent::Lasting)))
            {
                // What has never been proven is work still to do.
                let proving =
                    gate.stage.criteria().iter().find(|criterion| criterion.rule == Rule::Proven);
                let was_proven = |finding: &Finding| {
                    finding
                        .subject
                        .as_ref()
                        .is_some_and(|id| lapsed.requirements.contains_key(&Id::new(id)))
                };
                let is_new = |id: &str, finding: &Finding| {
                    proving.is_some_and(|criterion| criterion.id == id) && !was_proven(finding)
                };
                split_off(&mut review.failures, &mut Vec::new(), |id, finding| {
                    is_new(id, finding) || lapsed.excuses(id, finding)
                });
            }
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
