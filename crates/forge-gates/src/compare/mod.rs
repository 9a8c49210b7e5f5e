//! Compares a change with its baseline: check by check, test by test and assertion by assertion.

mod assertions;
mod checks;
pub mod definition;
mod edit;
mod pairing;
mod results;
mod settings;
mod strength;

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

pub use self::edit::{Edit, Version};
pub use self::results::{NewTest, OnOldCode, TestKey};
use crate::check::CheckRun;
use crate::digest::Digest;
use crate::location::Location;
use crate::source;

/// One check on both sides.
#[derive(Debug, Clone, Default)]
pub struct CheckPair {
    /// On the baseline, if the comparison needed it.
    pub before: Option<CheckRun>,
    /// On the change, unless it is no longer a check.
    pub after: Option<CheckRun>,
    /// The simple commands that it came to on the baseline and comes to now, from [`definition::expand`].
    pub definitions: Option<[Vec<String>; 2]>,
}

/// All that a comparison is made from.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    /// The changed files.
    pub edits: &'a [Edit],
    /// Every file of the project, before and after.
    pub paths: [&'a [Utf8PathBuf]; 2],
    /// The checks.
    pub checks: &'a [CheckPair],
    /// The tests that failed and then passed on the same files.
    pub flaky: &'a BTreeSet<TestKey>,
    /// The [`Regression::key`]s that a person has accepted.
    pub accepted: &'a BTreeSet<Digest>,
    /// Whether the runs were narrowed to the changed files, so that a missing result means nothing.
    pub partial: bool,
}

/// How a change compares with its baseline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    /// Nothing got worse, and something was fixed or is newly tested.
    Improved,
    /// Nothing got worse.
    Held,
    /// Something got worse.
    Regressed,
    /// It could not be told, which is never a pass.
    Unknown,
}

/// What a comparison found.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// What got worse.
    pub regressions: Vec<Regression>,
    /// What would have, but for a person's acceptance.
    pub accepted: Vec<Regression>,
    /// Why something could not be judged.
    pub unknowns: Vec<String>,
    /// What a person should look at: changed expectations and the like.
    pub review: Vec<Note>,
    /// The tests and checks that failed before and pass now.
    pub fixed: Vec<String>,
    /// Those that failed before and still do.
    pub still_failing: Vec<String>,
    /// The tests that failed and then passed.
    pub flaky: Vec<String>,
    /// The new and changed tests that pass.
    pub new_tests: Vec<NewTest>,
}

/// One thing that got worse.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regression {
    /// Which sort.
    pub kind: RegressionKind,
    /// The test or check.
    pub name: String,
    /// Where the test is written, or was.
    pub location: Option<Location>,
    /// What happened to it.
    pub message: String,
    /// Tells it from others, for acceptance.
    pub key: Digest,
}

/// The ways of getting worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RegressionKind {
    /// A check fails, or has errors that it did not have.
    CheckFails,
    /// A test fails that passed, or is new.
    NewFailure,
    /// A test, or some of its cases, is gone.
    Deleted,
    /// A test is still written and no longer runs.
    NotRun,
    /// A test is skipped.
    Skipped,
    /// A test is expected to fail.
    ExpectedToFail,
    /// A test asserts less.
    Weakened,
    /// A check is gone, or its command runs less.
    RunsLess,
}

/// Something to look at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Where.
    pub location: Option<Location>,
    /// What.
    pub message: String,
}

/// Compares the two sides.
pub fn compare(sides: Sides<'_>) -> Comparison {
    let mut found = Comparison::default();
    let written = pairing::Written::new(sides.edits, source::read_tests);
    checks::compare(sides, &mut found);
    let ran = results::compare(sides, &written, &mut found);
    assertions::compare(&written, &ran, &mut found);
    let helpers = pairing::Written::new(sides.edits, source::read_helpers);
    assertions::compare_helpers(&helpers, &mut found);
    settings::compare(sides, &mut found);
    found
        .regressions
        .sort_by(|a, b| (a.kind, &a.location, &a.name).cmp(&(b.kind, &b.location, &b.name)));
    found.regressions.dedup();
    found.accepted = found
        .regressions
        .extract_if(.., |it| it.kind.is_removal() && sides.accepted.contains(&it.key))
        .collect();
    found
}

impl Comparison {
    /// The verdict. What is known to be worse outweighs what is not known.
    pub fn trend(&self) -> Trend {
        match () {
            () if !self.regressions.is_empty() => Trend::Regressed,
            () if !self.unknowns.is_empty() => Trend::Unknown,
            () if !self.fixed.is_empty() || self.new_tests.iter().any(|test| test.is_new) => {
                Trend::Improved
            }
            () => Trend::Held,
        }
    }

    /// Whether all that got worse could be deliberate, so that a person should be asked before
    /// anything is put back.
    pub fn only_removes(&self) -> bool {
        !self.regressions.is_empty()
            && self.regressions.iter().all(|regression| regression.kind.is_removal())
    }

    /// `state` is what the test or check has become, so that accepting one loss accepts no later one.
    fn regress(
        &mut self,
        kind: RegressionKind,
        name: String,
        location: Option<Location>,
        message: String,
        state: &str,
    ) {
        let file = location.as_ref().map_or("", |location| location.file.as_str());
        let key = Digest::of_parts([&format!("{kind:?}"), file, &name, state]);
        self.regressions.push(Regression { kind, name, location, message, key });
    }
}

impl Trend {
    /// Whether the change may stand.
    pub fn passes(self) -> bool {
        matches!(self, Self::Improved | Self::Held)
    }
}

impl RegressionKind {
    /// Whether it takes checking away, which a person may accept. A failure cannot be accepted.
    pub fn is_removal(self) -> bool {
        self > Self::NewFailure
    }
}

impl std::fmt::Display for Regression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.location.iter().try_for_each(|location| write!(f, "{location}: "))?;
        write!(f, "`{}` {}", self.name, self.message)
    }
}

#[cfg(test)]
mod tests;
