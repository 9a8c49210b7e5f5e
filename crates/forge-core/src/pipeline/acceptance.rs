//! `.forge/accepted.jsonl`: changes to requirements and losses of tests that a person has agreed to.

use std::collections::{BTreeMap, BTreeSet};

use forge_gates::compare::Regression;
use forge_gates::digest::Digest;
use forge_gates::drift::{Consent, History, Retreat, Witness};
use forge_gates::id::Id;
use forge_gates::spec::Spec;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Refusal, Stamp};
use crate::stored::Version;

/// One line of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    version: Version,
    /// What was accepted.
    pub what: Accepted,
    /// Why.
    pub reason: String,
    /// Who accepted it.
    pub by: String,
    /// When.
    pub at: Timestamp,
}

/// What a person can accept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Accepted {
    /// A requirement as it then stood.
    Requirement {
        /// Its ID.
        id: Id,
        /// Its wording and class, or `None` if it was dropped.
        to: Option<Witness>,
    },
    /// Tests and checks that were removed or weakened, each by its key and in words.
    Removals(BTreeMap<Digest, String>),
}

impl Acceptance {
    /// What it means for the requirements' history.
    pub fn consent(&self) -> Option<Consent> {
        let Accepted::Requirement { id, to } = &self.what else { return None };
        Some(Consent { id: id.clone(), to: to.clone() })
    }

    /// The keys of the regressions that it excuses.
    pub fn removals(&self) -> Vec<Digest> {
        let Accepted::Removals(removals) = &self.what else { return Vec::new() };
        removals.keys().copied().collect()
    }

    /// Accepts these removals, as one batch.
    pub fn of_removals(
        removals: &[&Regression],
        reason: &str,
        stamp: &Stamp,
    ) -> Result<Self, Refusal> {
        Refusal::check_reason(reason)?;
        Ok(Self::new(
            Accepted::Removals(removals.iter().map(|it| (it.key, it.to_string())).collect()),
            reason,
            stamp,
        ))
    }

    fn new(what: Accepted, reason: &str, stamp: &Stamp) -> Self {
        Self {
            version: Version,
            what,
            reason: reason.trim().to_owned(),
            by: stamp.by.clone(),
            at: stamp.at,
        }
    }
}

/// The word for all the removals that a comparison found.
pub const TESTS: &str = "tests";

/// The removals that these words name, by test or by file, and the words that name none.
pub fn choose<'a>(
    words: &'a [String],
    found: &'a [Regression],
) -> (Vec<&'a Regression>, Vec<&'a str>) {
    let names = |word: &str, it: &Regression| {
        it.kind.is_removal()
            && (word == TESTS
                || word == it.name
                || it.location.as_ref().is_some_and(|at| at.file == word))
    };
    let chosen = found.iter().filter(|it| words.iter().any(|word| names(word, it)));
    (
        chosen.collect(),
        words
            .iter()
            .map(String::as_str)
            .filter(|word| !found.iter().any(|it| names(word, it)))
            .collect(),
    )
}

/// Accepts the named requirements as they now stand. Each comes with what had happened to it.
/// `earlier` is each wording that a gate has judged.
pub fn accept<'a>(
    ids: &[Id],
    reason: &str,
    spec: &Spec,
    history: &History,
    earlier: impl Iterator<Item = (&'a Id, &'a Witness)> + Clone,
    stamp: &Stamp,
) -> Result<Vec<(Acceptance, String)>, Refusal> {
    Refusal::check_reason(reason)?;
    let retreats = history.retreats(spec);
    let one = |id: &Id| {
        let now = spec.get(id);
        let retreat = retreats
            .iter()
            .find(|(Retreat::Dropped(other) | Retreat::Demoted(other, _))| *other == id);
        let reworded = now.filter(|now| {
            let mut judged = earlier.clone().filter(|(other, _)| *other == id);
            history.has_changed(now, &BTreeSet::new())
                || judged.any(|(_, then)| history.is_reworded(now, then))
        });
        let summary = match (retreat, reworded) {
            (Some(retreat @ (Retreat::Dropped(id) | Retreat::Demoted(id, _))), _) => {
                format!("{id} was {retreat}")
            }
            (None, Some(now)) => format!("{} was reworded", now.id),
            (None, None) => return Err(Refusal::NothingToAccept(id.to_string())),
        };
        let what = Accepted::Requirement {
            id: id.clone(),
            to: now.map(|now| Witness::of(now, BTreeSet::new())),
        };
        Ok((Acceptance::new(what, reason, stamp), summary))
    };
    ids.iter().collect::<BTreeSet<_>>().into_iter().map(one).collect()
}
