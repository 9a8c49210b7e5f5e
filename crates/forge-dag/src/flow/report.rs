//! What a run yields, and what it tells on the way.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::job::{Change, Job, Purpose, StepKey, UnitId};

/// How a run ended. Unless it paused, the same replies give the same report, in whatever order they
/// came and whatever was reused. Every list is in ID order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Report {
    /// The result of each node that has one.
    pub results: BTreeMap<String, Value>,
    /// Every node, item and child that failed or was refused, and all that depended on one.
    pub dropped: Vec<Omission>,
    /// The nodes that a `when` ruled out, and those that went with them. They are not failures.
    pub skipped: Vec<Omission>,
    /// The changes proposed by the nodes in `results`.
    pub changes: Vec<Change>,
    /// Why the run paused, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<String>,
    /// The nodes that the pause left unfinished.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
}

/// Something that has no result.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Omission {
    /// What.
    pub id: UnitId,
    /// Why.
    pub reason: String,
}

/// A run's end in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Every node has a result or was skipped.
    Passed,
    /// Something was dropped.
    Failed,
    /// There is more to do.
    Paused,
}

/// Progress, in the order in which it happens. Each displays as one line of narration.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A job is about to be done.
    Started(&'a Job),
    /// A job failed, or its reply would not do, for this reason.
    Setback(&'a StepKey, &'a str),
    /// The verifiers passed a result, or did not.
    Verified(&'a UnitId, bool),
    /// A kept result stands in for the work.
    Reused(&'a UnitId),
    /// A node was admitted with so many items or children.
    Expanded(&'a UnitId, usize),
    /// It has its result.
    Done(&'a UnitId),
    /// It is in [`Report::dropped`].
    Dropped(&'a Omission),
    /// It is in [`Report::skipped`].
    Skipped(&'a Omission),
    /// No more jobs will start, for this reason.
    Paused(&'a str),
}

impl Report {
    /// Its end in a word.
    pub fn status(&self) -> Status {
        match self {
            Self { paused: Some(_), .. } => Status::Paused,
            Self { dropped, .. } if dropped.is_empty() => Status::Passed,
            _ => Status::Failed,
        }
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Started(Job { key: StepKey { unit, purpose, attempt, .. }, .. }) => {
                match purpose {
                    Purpose::Work => write!(f, "{unit}: started")?,
                    Purpose::Decompose => write!(f, "{unit}: decomposing")?,
                    Purpose::Verify { skeptic, .. } => {
                        write!(f, "{unit}: asking verifier {skeptic}")?
                    }
                    Purpose::Heal => write!(f, "{unit}: healing")?,
                }
                if *attempt > 1 { write!(f, " (attempt {attempt})") } else { Ok(()) }
            }
            Self::Setback(key, reason) => write!(f, "{}: {reason}", key.unit),
            Self::Verified(unit, true) => write!(f, "{unit}: verified"),
            Self::Verified(unit, false) => write!(f, "{unit}: not verified"),
            Self::Reused(unit) => write!(f, "{unit}: reused"),
            Self::Expanded(unit, parts) => write!(f, "{unit}: split into {parts}"),
            Self::Done(unit) => write!(f, "{unit}: done"),
            Self::Dropped(Omission { id, reason }) => write!(f, "{id}: dropped: {reason}"),
            Self::Skipped(Omission { id, reason }) => write!(f, "{id}: skipped: {reason}"),
            Self::Paused(reason) => write!(f, "paused: {reason}"),
        }
    }
}
