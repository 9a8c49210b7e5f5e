//! The twelve gated stages: where a project stands, and how it may move.

pub mod acceptance;
mod adoption;
pub mod brief;
mod receipt;
pub mod repair;
mod review;
mod stage;
mod state;
pub mod status;
mod transition;

use std::collections::BTreeMap;

use forge_gates::drift::{History, Witnesses};
use jiff::Timestamp;

pub use self::receipt::{Outcome, Receipt, ReceiptHead};
pub use self::review::{Audit, Extent, Gate, Overrides, Review};
pub use self::stage::{ArtifactKind, Stage, UnknownStage};
pub use self::state::State;
pub use self::transition::{Change, Force, Refusal};

/// The artifacts that hold the requirements, the tasks and the marks on the tasks.
pub const SPEC: &str = "srs.md";
/// See [`SPEC`].
pub const PLAN: &str = "task-dag.md";
/// See [`SPEC`].
pub const PROGRESS: &str = "progress.md";

/// All that a project records of its pipeline.
#[derive(Debug, Clone, PartialEq)]
pub struct Pipeline {
    /// What `state.md` says.
    pub state: State,
    /// Each stage's latest receipt, which may be from an earlier cycle.
    pub receipts: BTreeMap<Stage, Receipt>,
}

/// Where a project stands, going by its receipts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub cycle: u32,
    /// The stage being worked; the last one once it is released.
    pub stage: Stage,
    /// Whether every stage has passed.
    pub released: bool,
    /// The stage that `state.md` names. If that is a later one, a receipt is missing.
    pub claimed: Stage,
}

/// Who did something, and when.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp {
    /// When.
    pub at: Timestamp,
    /// A person's name, or "agent".
    pub by: String,
}

impl Position {
    /// The first stage that has no receipt in force, or the one that the state names if that is earlier.
    pub fn of<E>(
        state: &State,
        mut head: impl FnMut(Stage) -> Result<Option<ReceiptHead>, E>,
    ) -> Result<Self, E> {
        let at =
            |stage, released| Self { cycle: state.cycle, stage, released, claimed: state.stage };
        for stage in
            Stage::all().take_while(|&stage| stage < state.stage || state.stage == Stage::LAST)
        {
            if !head(stage)?.is_some_and(|head| head.stands(state.cycle, stage)) {
                return Ok(at(stage, false));
            }
        }
        Ok(at(state.stage, state.stage == Stage::LAST))
    }

    /// Whether an agent may write code and tests.
    pub fn is_code_open(self) -> bool {
        self.stage >= Stage::BUILD
    }
}

impl Pipeline {
    /// Where the project stands.
    pub fn position(&self) -> Position {
        let head =
            |stage| Ok::<_, std::convert::Infallible>(self.receipts.get(&stage).map(Receipt::head));
        let Ok(position) = Position::of(&self.state, head);
        position
    }

    /// A stage's receipt, if it is in force.
    pub fn standing(&self, stage: Stage) -> Option<&Receipt> {
        self.receipts.get(&stage).filter(|receipt| receipt.head().stands(self.state.cycle, stage))
    }

    /// The requirements as a stage's gate last judged them, in this cycle or an earlier one.
    pub fn last_seen(&self, stage: Stage) -> &Witnesses {
        static NONE: Witnesses = Witnesses::new();
        self.receipts.get(&stage).map_or(&NONE, |receipt| &receipt.requirements)
    }

    /// Adds what the receipts know of the requirements' past.
    pub fn recall(&self, history: &mut History) {
        for (id, approved) in self.last_seen(Stage::FIRST) {
            let known = history.approved.entry(id.clone()).or_insert_with(|| approved.clone());
            known.class = known.class.min(approved.class);
        }
        history.add_proofs(self.last_seen(Stage::BUILD).clone());
    }
}

impl Stamp {
    /// The day, in UTC.
    pub fn date(&self) -> String {
        self.at.strftime("%Y-%m-%d").to_string()
    }
}

#[cfg(test)]
mod tests;
