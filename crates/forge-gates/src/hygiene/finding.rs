//! One thing that is wrong, how much it matters, and what it counts against.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Analyser;
use crate::location::Location;

/// The most of an analyser's message that is kept, in bytes.
pub(super) const LONGEST_MESSAGE: usize = 400;

/// One thing that is wrong. The order is that of a report.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    /// How much it matters.
    pub priority: Priority,
    /// What it counts against.
    pub category: Category,
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// What found it.
    pub analyser: Analyser,
    /// The analyser's name for its kind.
    pub rule: String,
    /// What is wrong, on one line.
    pub message: String,
}

/// How much a finding matters, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Priority {
    /// Broken now.
    P0,
    /// Likely to do harm.
    P1,
    /// Worth mending.
    P2,
    /// Style and small things.
    P3,
}

/// A part of the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    /// Code that does not compile, or cannot do what it says.
    Correctness,
    /// What the project's semgrep rules forbid.
    Security,
    /// Tests that show nothing.
    Tests,
    /// Modules that import one another.
    Cycles,
    /// Imports and packages that are missing, unused or forbidden.
    Dependencies,
    /// What nothing uses.
    DeadCode,
    /// What is written twice.
    Duplication,
    /// Files with very many branches.
    Complexity,
    /// The linters' other warnings.
    Lint,
    /// Changes to the code that no test notices.
    Mutation,
}

impl Finding {
    pub(super) fn new(
        analyser: Analyser,
        (priority, category): (Priority, Category),
        location: Location,
        rule: &str,
        message: &str,
    ) -> Self {
        let mut message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        if message.len() > LONGEST_MESSAGE {
            message.replace_range(message.floor_char_boundary(LONGEST_MESSAGE).., "…");
            message.extend((message.matches('`').count() % 2 == 1).then_some('`'));
        }
        Self { priority, category, location, analyser, rule: rule.to_owned(), message }
    }

    /// What it is known by again after lines have moved and counts have changed.
    pub(super) fn identity(&self) -> (&str, &str, String) {
        let words = self.message.chars().filter(|c| !c.is_ascii_digit());
        (self.location.file.as_str(), &self.rule, words.collect())
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeadCode => f.write_str("dead code"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
