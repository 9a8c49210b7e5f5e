//! Rebuilds state and receipts that a merge or an accident has damaged.

use std::collections::BTreeMap;

use super::{Change, Gate, Outcome, Pipeline, Receipt, Stage, Stamp, State};
use crate::stored::{self, FormatError};

/// What could be read of a damaged pipeline.
#[derive(Debug, Clone, PartialEq)]
pub struct Salvage {
    /// The state at its furthest claim, and each receipt. One that was in conflict is reopened,
    /// unless a person's override is on one side of it.
    pub pipeline: Pipeline,
    /// Whether the state was unreadable.
    pub state_damaged: bool,
    /// The stages whose receipts were unreadable.
    pub receipts_damaged: Vec<Stage>,
}

/// Each readable side of a text, and whether the text itself was unreadable. A newer format is refused.
fn readings<T>(
    text: &str,
    read: impl Fn(&str) -> Result<T, FormatError>,
) -> Result<(Vec<T>, bool), FormatError> {
    if let Ok(whole) = read(text) {
        return Ok((vec![whole], false));
    }
    let mut found = Vec::new();
    for side in stored::sides(text) {
        match read(&side) {
            Err(newer @ FormatError::Newer(_)) => return Err(newer),
            other => found.extend(other),
        }
    }
    Ok((found, true))
}

impl Salvage {
    /// Reads what it can from the files' texts.
    pub fn new(
        state: &str,
        receipts: &BTreeMap<Stage, String>,
        stamp: &Stamp,
    ) -> Result<Self, FormatError> {
        let mut receipts_damaged = Vec::new();
        let mut kept = BTreeMap::new();
        for (&stage, text) in receipts {
            let (mut sides, damaged) = readings(text, stored::from_json::<Receipt>)?;
            receipts_damaged.extend(damaged.then_some(stage));
            sides.sort_by_key(|side| (side.cycle, side.outcome == Outcome::Overridden));
            let Some(mut receipt) = sides.pop() else { continue };
            for other in sides {
                other
                    .requirements
                    .into_iter()
                    .for_each(|(id, seen)| _ = receipt.requirements.entry(id).or_insert(seen));
            }
            if damaged && receipt.outcome == Outcome::Passed {
                receipt.outcome = Outcome::Reopened;
            }
            kept.insert(stage, receipt);
        }
        let (mut sides, state_damaged) = readings(state, State::read)?;
        sides.sort_by_key(|side| (side.cycle, side.stage));
        let mut merged = sides.pop().unwrap_or_else(|| {
            let mut fresh = State::new(stamp);
            fresh.salvage(&stored::sides(state).concat());
            fresh.cycle = kept.values().map(|receipt| receipt.cycle).max().unwrap_or(1);
            let passed =
                kept.values().filter(|receipt| receipt.head().stands(fresh.cycle, receipt.stage));
            fresh.stage = passed
                .map(|receipt| receipt.stage.next().unwrap_or(Stage::LAST))
                .max()
                .unwrap_or(Stage::FIRST);
            fresh
        });
        sides.iter().for_each(|other| merged.absorb(other));
        Ok(Self {
            pipeline: Pipeline { state: merged, receipts: kept },
            state_damaged,
            receipts_damaged,
        })
    }

    /// The stages that are claimed as passed and have no receipt in force.
    pub fn in_doubt(&self) -> Vec<Stage> {
        let claimed = self.pipeline.state.stage;
        let is_claimed = |stage| {
            stage < claimed || (claimed == Stage::LAST && self.receipts_damaged.contains(&stage))
        };
        Stage::all()
            .filter(|&stage| is_claimed(stage) && self.pipeline.standing(stage).is_none())
            .collect()
    }

    /// Whether there is anything to repair.
    pub fn is_needed(&self) -> bool {
        self.state_damaged || !self.receipts_damaged.is_empty() || !self.in_doubt().is_empty()
    }

    /// Gives a receipt to each gate in doubt that passes, and goes back to the first that does not.
    pub fn settle(&self, gates: &[Gate], stamp: &Stamp) -> Change {
        let mut receipts: BTreeMap<_, _> = self
            .receipts_damaged
            .iter()
            .filter_map(|stage| Some((*stage, self.pipeline.receipts.get(stage)?.clone())))
            .collect();
        let passing = gates.iter().filter(|gate| gate.judgement.blockers().next().is_none());
        receipts.extend(
            passing
                .map(|gate| (gate.stage, Receipt::passed(gate, self.pipeline.state.cycle, stamp))),
        );
        let mut change =
            Change { receipts: receipts.into_values().collect(), ..self.pipeline.unchanged() };
        let stage = self.pipeline.after(&change).position().stage;
        change.state.stage = stage;
        change.state.record(stage, "repaired", &format!("by {}", stamp.by), stamp);
        change
    }
}
