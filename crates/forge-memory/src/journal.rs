//! The decisions and reflections that accumulate as a project goes through its stages.
//!
//! An entry is one line, so that git can merge two branches' journals by keeping both.

use std::fmt;

/// Which journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Journal {
    /// What was chosen, and why.
    Decisions,
    /// How the work went.
    Reflections,
}

/// One line of a journal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Where it goes.
    pub journal: Journal,
    /// When, and at what point of the work.
    pub occasion: String,
    /// What there is to remember.
    pub text: String,
}

impl Journal {
    /// Its file, from the project's root.
    pub fn file(self) -> &'static str {
        match self {
            Self::Decisions => "pipeline/decisions.md",
            Self::Reflections => "pipeline/reflections.md",
        }
    }

    /// What a new file starts with.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Decisions => "# Decisions\n\n",
            Self::Reflections => "# Reflections\n\n",
        }
    }
}

/// The last entries of a journal's text, oldest first.
pub fn latest(text: &str, count: usize) -> Vec<String> {
    let entries = text.lines().rev().filter_map(|line| line.strip_prefix("- "));
    let mut latest: Vec<_> = entries.take(count).map(str::to_owned).collect();
    latest.reverse();
    latest
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<_> = self.text.split_whitespace().collect();
        write!(f, "- {}: {}", self.occasion, words.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_of_several_lines_stays_one_entry() {
        let entry = |text: &str| Entry {
            journal: Journal::Decisions,
            occasion: "today".into(),
            text: text.into(),
        };
        let journal = format!(
            "{}{}\n{}\n",
            Journal::Decisions.heading(),
            entry("first"),
            entry("second\n- third")
        );
        insta::assert_snapshot!(latest(&journal, 1).join("|"), @"today: second - third");
    }
}
