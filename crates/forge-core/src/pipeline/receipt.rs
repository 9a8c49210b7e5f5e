//! `gate.json`: what a stage's gate judged, or who overrode it and why.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use forge_gates::digest::Digest;
use forge_gates::drift::Witnesses;
use forge_gates::gate::{Finding, Judged};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Stage;
use crate::stored::{self, FormatError, Version};

/// A stage's receipt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub(super) version: Version,
    /// The cycle that it belongs to.
    pub cycle: u32,
    /// The stage that it belongs to.
    pub stage: Stage,
    /// How the stage ended.
    pub outcome: Outcome,
    /// When.
    pub at: Timestamp,
    /// Who advanced or overrode it.
    pub by: String,
    /// Why it was overridden, skipped or adopted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What an override covers: for each criterion, the subjects of its findings, or all of it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub excused: BTreeMap<String, Option<BTreeSet<String>>>,
    /// The digest of each artifact's prose.
    pub artifacts: BTreeMap<Utf8PathBuf, Digest>,
    /// The requirements as they were judged.
    pub requirements: Witnesses,
}

/// How a stage ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Its gate passed.
    Passed,
    /// A person let it go although its gate failed.
    Overridden,
    /// It does not apply to the project's profile.
    Skipped,
    /// The project was past it when Forge came.
    Adopted,
    /// It must be passed again. The receipt stays for what it knows of the requirements.
    Reopened,
}

/// The part of a receipt that says whether it is in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct ReceiptHead {
    version: Version,
    cycle: u32,
    stage: Stage,
    outcome: Outcome,
}

impl Outcome {
    /// Its word in the history and in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Overridden => "overridden",
            Self::Skipped => "skipped",
            Self::Adopted => "adopted",
            Self::Reopened => "reopened",
        }
    }
}

impl Receipt {
    pub(super) fn passed(gate: &super::Gate, cycle: u32, stamp: &super::Stamp) -> Self {
        let is_skipped = gate.is_skipped();
        Self {
            version: Version,
            cycle,
            stage: gate.stage,
            outcome: if is_skipped { Outcome::Skipped } else { Outcome::Passed },
            at: stamp.at,
            by: stamp.by.clone(),
            reason: is_skipped.then(|| "it does not apply to the project's profile".into()),
            excused: BTreeMap::new(),
            artifacts: gate.artifacts.clone(),
            requirements: gate.judgement.seen.clone(),
        }
    }

    /// The file's text.
    pub fn write(&self) -> String {
        serde_json::to_string_pretty(self).expect("a receipt is valid JSON") + "\n"
    }

    /// The part that says whether it is in force.
    pub fn head(&self) -> ReceiptHead {
        ReceiptHead {
            version: self.version,
            cycle: self.cycle,
            stage: self.stage,
            outcome: self.outcome,
        }
    }

    /// Widens the override to cover what a criterion found.
    pub(super) fn excuse(&mut self, judged: &Judged) {
        let found: Option<BTreeSet<_>> =
            judged.findings.iter().map(|finding| finding.subject.clone()).collect();
        let covered = self.excused.entry(judged.id.clone()).or_insert(Some(BTreeSet::new()));
        *covered = covered.take().zip(found).map(|(before, found)| &before | &found);
    }

    /// Whether the override covers a finding. What broke later is not excused.
    pub(super) fn excuses(&self, criterion: &str, finding: &Finding) -> bool {
        let covers = |subjects: &BTreeSet<String>| {
            finding.subject.as_ref().is_some_and(|subject| subjects.contains(subject))
        };
        self.outcome != Outcome::Passed
            && self
                .excused
                .get(criterion)
                .is_some_and(|subjects| subjects.as_ref().is_none_or(covers))
    }
}

impl ReceiptHead {
    /// How much of a receipt holds its head, as Forge writes it.
    pub const BYTES: usize = 256;

    /// Reads the head from the start of a receipt, which may be long. Gives `None` if the fields
    /// are not where Forge puts them, and the whole file must be read.
    pub fn from_start(start: &str) -> Option<Self> {
        let (head, _) = start.split_once("\"at\"")?;
        serde_json::from_str(&format!("{}}}", head.trim_end().strip_suffix(',')?)).ok()
    }

    /// Reads the head from a whole receipt.
    pub fn read(text: &str) -> Result<Self, FormatError> {
        stored::from_json(text)
    }

    /// Whether it lets this stage count as passed in this cycle.
    pub fn stands(self, cycle: u32, stage: Stage) -> bool {
        self.cycle == cycle && self.stage == stage && self.outcome != Outcome::Reopened
    }
}
