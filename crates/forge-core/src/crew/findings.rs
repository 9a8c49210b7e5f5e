//! What a reviewer finds in a change.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// From this score a finding must be fixed, and from the other it is worth a person's look.
const BLOCKING: u8 = 70;
const NOTABLE: u8 = 40;

/// A reviewer's reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    /// Empty if there are none.
    pub findings: Vec<Finding>,
}

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// From the project's root.
    pub file: String,
    /// In the new version.
    pub line: Option<u32>,
    /// How sure it is to be real and to matter.
    #[schemars(range(max = 100))]
    pub score: u8,
    /// What is wrong, in one line.
    pub title: String,
    /// When it goes wrong, and how to mend it.
    pub detail: String,
}

impl Finding {
    /// Whether it must be fixed.
    pub fn blocks(&self) -> bool {
        self.score >= BLOCKING
    }

    /// Whether a person should look at it.
    pub fn is_notable(&self) -> bool {
        self.score >= NOTABLE
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {} ({})", self.file, self.title, self.score)
    }
}

/// The findings that must be fixed, for their builder. Empty if there are none.
pub fn to_fix<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut blocking: Vec<_> = findings.into_iter().filter(|finding| finding.blocks()).collect();
    blocking.sort_by_key(|finding| (&finding.file, finding.line, std::cmp::Reverse(finding.score)));
    blocking.dedup_by_key(|finding| (&finding.file, finding.line, finding.title.to_lowercase()));
    blocking.iter().map(|finding| format!("- {finding}. {}\n", finding.detail)).collect()
}
