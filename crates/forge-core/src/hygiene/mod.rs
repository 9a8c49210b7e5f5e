//! What is made of a hygiene scan: its page, a model's reading of it, and tasks.

mod page;
mod reading;
mod tasks;

use forge_gates::hygiene::{Change, FORMULA, Finding, Scan};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::page::Extent;
pub use self::reading::{Readers, Reading};
pub use self::tasks::{Parked, park};

/// A scan, as it is kept for the next one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// When it was made.
    pub at: Timestamp,
    /// What it found.
    pub scan: Scan,
}

/// All that `forge hygiene` reports.
#[derive(Debug, Clone, Serialize)]
pub struct Hygiene {
    /// The scan.
    #[serde(flatten)]
    pub scan: Scan,
    /// How its score is reckoned.
    formula: &'static str,
    /// What changed since the last scan of the same folder, if there was one.
    pub change: Option<Since>,
    /// What a model made of it, if one was asked.
    pub reading: Option<Reading>,
    /// Its tasks, if they were asked for.
    pub tasks: Option<Parked>,
}

/// The change since an earlier scan.
#[derive(Debug, Clone, Serialize)]
pub struct Since {
    /// When that was.
    pub since: Timestamp,
    /// What changed.
    #[serde(flatten)]
    pub change: Change,
}

impl Hygiene {
    /// A scan, set against the one before it.
    pub fn new(scan: Scan, last: Option<&Record>) -> Self {
        let change =
            last.map(|it| Since { since: it.at, change: Change::between(&it.scan, &scan) });
        Self { scan, formula: FORMULA, change, reading: None, tasks: None }
    }

    /// Whether there is no P0 finding, and every reader that was asked has answered.
    pub fn passes(&self) -> bool {
        self.scan.passes() && self.reading.as_ref().is_none_or(|it| it.gaps.is_empty())
    }
}

/// A finding as plain text, for an agent.
fn plain(finding: &Finding) -> String {
    let Finding { priority, location, analyser, rule, message, .. } = finding;
    format!("{priority} {location} [{analyser} {rule}] {message}")
}
