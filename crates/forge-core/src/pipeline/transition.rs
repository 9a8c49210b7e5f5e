//! The moves between stages. Each gives the files to write, and writes none.

use forge_gates::check::Verdict;
use forge_memory::journal::{Entry, Journal};

use super::{Gate, Outcome, Pipeline, Receipt, Review, Stage, Stamp, State};
use crate::profile::Profile;

/// What a move changes.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The state afterwards.
    pub state: State,
    /// The receipts that are new or differ.
    pub receipts: Vec<Receipt>,
    /// What to add to the journals.
    pub entries: Vec<Entry>,
}

/// A person's decision to go on although gates fail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Force {
    /// Why.
    pub reason: String,
    /// The stage to go to, if not the next.
    pub to: Option<Stage>,
}

/// Why a move is not made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// A reason that says nothing.
    #[error("the reason is too short to tell anyone why")]
    NoReason,
    /// `--to` names a stage that is not ahead.
    #[error("stage {to} is not after stage {current}, which is being worked")]
    NotAhead {
        /// The stage asked for.
        to: Stage,
        /// The stage being worked.
        current: Stage,
    },
    /// `reopen` names a stage that has not passed.
    #[error("stage {0} has not passed, so there is nothing to reopen")]
    NotPassed(Stage),
    /// A new cycle before the release.
    #[error("this cycle is at stage {0}, and the next starts after its release")]
    NotReleased(Stage),
    /// `accept` names something that needs no consent.
    #[error("nothing about `{0}` waits for a person's consent")]
    NothingToAccept(String),
}

impl Refusal {
    /// What to do instead.
    pub fn hint(&self) -> String {
        match self {
            Self::NoReason => "give `--reason` a few words, 10 characters or more".into(),
            Self::NotAhead { to, .. } => format!("to go back, run `forge reopen {to}`"),
            Self::NotPassed(_) => "`forge status` shows the stage being worked".into(),
            Self::NotReleased(_) => "to go back within this cycle, run `forge reopen 1`".into(),
            Self::NothingToAccept(_) => {
                "`forge trace` lists what was reworded, deferred or dropped".into()
            }
        }
    }

    /// Refuses a reason that says nothing.
    pub fn check_reason(reason: &str) -> Result<(), Self> {
        // Counted in bytes, since a few letters of some scripts are a sentence.
        if reason.trim().len() < 10 { Err(Self::NoReason) } else { Ok(()) }
    }
}

impl Pipeline {
    /// The last stage whose gate an advance must judge.
    pub fn reach(&self, force: Option<&Force>) -> Result<Stage, Refusal> {
        let current = self.position().stage;
        force.map_or(Ok(()), |force| Refusal::check_reason(&force.reason))?;
        match force.and_then(|force| force.to) {
            Some(to) => to
                .previous()
                .filter(|&last| last >= current)
                .ok_or(Refusal::NotAhead { to, current }),
            None => Ok(current),
        }
    }

    /// Passes the stage being worked, given its gate and those of all earlier stages. Without
    /// `force` nothing moves while any of them fails, and the reviews say why.
    pub fn advance(
        &self,
        gates: &[Gate],
        force: Option<&Force>,
        stamp: &Stamp,
    ) -> Result<Change, Vec<Review>> {
        let reviews: Vec<_> = gates.iter().map(|gate| self.review(gate)).collect();
        if force.is_none() && reviews.iter().any(|review| !review.failures.is_empty()) {
            return Err(reviews);
        }
        let mut change = self.unchanged();
        for (gate, review) in gates.iter().zip(&reviews) {
            let earlier = review
                .receipt
                .as_ref()
                .filter(|_| gate.stage < self.position().stage || self.position().released);
            let mut receipt = Receipt::passed(gate, self.state.cycle, stamp);
            let failed: Vec<_> = review.failures.iter().map(|judged| judged.id.as_str()).collect();
            match (earlier, force) {
                (Some(_), _) if gate.is_skipped() => continue,
                (None, _) if gate.is_skipped() => {
                    let notes = self
                        .state
                        .profile()
                        .map(|profile| format!("it does not apply to the {profile} profile"));
                    change.state.record(gate.stage, "skipped", &notes.unwrap_or_default(), stamp);
                }
                // That a check gave no result is no reason to mark a stage that passed as overridden.
                (Some(_), _) if review.verdict() == Verdict::Unknown => continue,
                (_, Some(Force { reason, .. })) if !failed.is_empty() => {
                    receipt.outcome = Outcome::Overridden;
                    receipt.reason = Some(reason.trim().to_owned());
                    review
                        .failures
                        .iter()
                        .chain(&review.excused)
                        .for_each(|judged| receipt.excuse(judged));
                    let notes = format!("by {}, past {}: {reason}", stamp.by, failed.join(", "));
                    change.state.record(gate.stage, "overridden", &notes, stamp);
                    change.note(
                        Journal::Decisions,
                        gate.stage,
                        format!("The gate was overridden {notes}"),
                        stamp,
                    );
                }
                (Some(old), _) if !review.excused.is_empty() || old.outcome == Outcome::Passed => {
                    receipt = Receipt {
                        artifacts: receipt.artifacts,
                        requirements: receipt.requirements,
                        ..old.clone()
                    };
                }
                (Some(old), _) if old.outcome != Outcome::Overridden => {
                    change.state.record(
                        gate.stage,
                        "passed",
                        &format!("it had been {}", old.outcome.as_str()),
                        stamp,
                    );
                }
                (Some(_), _) => change.state.record(
                    gate.stage,
                    "passed",
                    "the override is no longer needed",
                    stamp,
                ),
                (None, _) if !review.excused.is_empty() => continue,
                (None, _) => change.state.record(gate.stage, "passed", "", stamp),
            }
            if self.receipts.get(&gate.stage) != Some(&receipt) {
                change.receipts.push(receipt);
            }
        }
        let reached =
            gates.last().map_or(self.state.stage, |gate| gate.stage.next().unwrap_or(Stage::LAST));
        change.state.stage = self.state.stage.max(reached);
        change.state.stage = self.after(&change).position().stage;
        Ok(change)
    }

    /// Goes back to a stage. It and those after it must pass again; no artifact is touched.
    pub fn reopen(
        &self,
        stage: Stage,
        reason: Option<&str>,
        stamp: &Stamp,
    ) -> Result<Change, Refusal> {
        let position = self.position();
        if stage > position.stage || (stage == position.stage && !position.released) {
            return Err(Refusal::NotPassed(stage));
        }
        let mut change = self.unchanged();
        let later =
            Stage::all().filter(|&later| later >= stage).filter_map(|later| self.standing(later));
        change
            .receipts
            .extend(later.map(|receipt| Receipt { outcome: Outcome::Reopened, ..receipt.clone() }));
        let notes = format!(
            "by {}{}",
            stamp.by,
            reason.map(|reason| format!(": {reason}")).unwrap_or_default()
        );
        change.state.stage = stage;
        change.state.record(stage, "reopened", &notes, stamp);
        change.note(Journal::Decisions, stage, format!("The stage was reopened {notes}"), stamp);
        Ok(change)
    }

    /// Starts the next cycle at stage 1. The receipts stay for what they know, and are no longer in force.
    pub fn start_cycle(&self, stamp: &Stamp) -> Result<Change, Refusal> {
        let position = self.position();
        if !position.released {
            return Err(Refusal::NotReleased(position.stage));
        }
        let mut change = self.unchanged();
        (change.state.cycle, change.state.stage, change.state.task) =
            (position.cycle + 1, Stage::FIRST, None);
        let notes = format!("cycle {}, by {}", change.state.cycle, stamp.by);
        change.state.record(Stage::FIRST, "started", &notes, stamp);
        Ok(change)
    }

    /// Changes the profile. Stages that have passed are held to the new one when they are next judged.
    pub fn set_profile(&self, profile: Option<Profile>, stamp: &Stamp) -> Change {
        let mut change = self.unchanged();
        if profile != self.state.profile() {
            let [from, to] =
                [self.state.profile(), profile].map(|it| it.map_or("none", Profile::name));
            let text = format!("The profile was changed from {from} to {to} by {}", stamp.by);
            change.state.set_profile(profile);
            change.note(Journal::Decisions, self.position().stage, text, stamp);
        }
        change
    }

    /// The pipeline once a change is made.
    pub fn after(&self, change: &Change) -> Self {
        let mut receipts = self.receipts.clone();
        receipts.extend(change.receipts.iter().map(|receipt| (receipt.stage, receipt.clone())));
        Self { state: change.state.clone(), receipts }
    }

    /// A change that changes nothing yet.
    pub fn unchanged(&self) -> Change {
        Change { state: self.state.clone(), receipts: Vec::new(), entries: Vec::new() }
    }
}

impl Change {
    /// Adds a line to a journal.
    pub fn note(&mut self, journal: Journal, stage: Stage, text: String, stamp: &Stamp) {
        let occasion = format!("{}, cycle {}, stage {stage}", stamp.date(), self.state.cycle);
        self.entries.push(Entry { journal, occasion, text });
    }
}
