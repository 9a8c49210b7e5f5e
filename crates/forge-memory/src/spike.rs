//! Assumptions that were put to the test.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::lesson::{Draft, tidy};
use crate::{terms, votes};

/// What a spike showed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Showing {
    /// The assumption held, which is trusted for 30 days.
    Confirmed,
    /// It did not, which is kept for good.
    Refuted,
}

/// One test of an assumption.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spike {
    /// What was assumed.
    pub assumption: String,
    /// Whether it held.
    pub showing: Showing,
    /// What was seen.
    pub seen: String,
    /// The outside tool or library that it is about, which makes it true in any project.
    pub tool: Option<String>,
    /// When.
    pub at: Timestamp,
}

impl Showing {
    /// As it is written.
    pub fn word(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Refuted => "refuted",
        }
    }
}

impl Spike {
    /// A spike, fit to be stored.
    pub fn new(
        assumption: &str,
        showing: Showing,
        seen: &str,
        tool: Option<&str>,
        at: Timestamp,
    ) -> Self {
        let tool = tool.map(tidy).filter(|tool| !tool.is_empty());
        Self { assumption: tidy(assumption), showing, seen: tidy(seen), tool, at }
    }

    /// The lesson of a refuted one.
    pub fn draft(&self) -> Option<Draft> {
        (self.showing == Showing::Refuted).then(|| Draft {
            rule: format!("Do not assume this: {}", self.assumption),
            why: self.seen.clone(),
            tags: self.tool.iter().cloned().collect(),
            ..Draft::default()
        })
    }

    /// Of spikes that are given oldest first, the last word on each assumption, if it still holds.
    pub fn live(spikes: impl DoubleEndedIterator<Item = Self>, now: Timestamp) -> Vec<Self> {
        let mut tried = std::collections::BTreeSet::new();
        let latest = spikes.rev().filter(|spike| tried.insert(terms::terms(&spike.assumption)));
        latest
            .filter(|it| it.showing == Showing::Refuted || !votes::has_expired(it.at, now))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::day;

    #[test]
    fn a_confirmation_lapses_and_a_refutation_does_not() {
        let spikes =
            [("a1", Showing::Confirmed), ("b1", Showing::Confirmed), ("B1.", Showing::Refuted)];
        let live = |days| {
            let spikes =
                spikes.iter().map(|(text, showing)| Spike::new(text, *showing, "", None, day(0)));
            Vec::from_iter(Spike::live(spikes, day(days)).into_iter().map(|spike| spike.assumption))
        };
        assert_eq!(live(30), ["B1.", "a1"]);
        assert_eq!(live(31), ["B1."]);
    }
}
