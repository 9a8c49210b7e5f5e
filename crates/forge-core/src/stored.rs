//! What every stored format shares: a version, and the ways in which a file can be unreadable.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of a stored format. Every format is at its first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Version;

/// Why a file could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// Git left both sides of a merge in it.
    #[error("line {0} starts an unresolved merge conflict")]
    Conflict(usize),
    /// A later Forge wrote it.
    #[error("its format is version {0}, and this Forge reads version 1")]
    Newer(u32),
    /// It is not what it should be.
    #[error("{0}")]
    Invalid(String),
}

impl Version {
    /// Refuses a later format.
    pub fn check(number: u32) -> Result<Self, FormatError> {
        if number > 1 { Err(FormatError::Newer(number)) } else { Ok(Self) }
    }
}

impl TryFrom<u32> for Version {
    type Error = FormatError;

    fn try_from(number: u32) -> Result<Self, FormatError> {
        Self::check(number)
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

/// Reads a JSON record that has a `version`.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    serde_json::from_str(text).or_else(|error| {
        refuse_conflict(text)?;
        serde_json::from_str(text)
            .map_or(Ok(Version), |head: Versioned| Version::check(head.version))?;
        Err(FormatError::Invalid(error.to_string()))
    })
}

/// Reads JSON records, one to a line.
pub fn from_json_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, FormatError> {
    refuse_conflict(text)?;
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    lines
        .map(|(at, line)| match from_json(line) {
            Err(FormatError::Invalid(cause)) => {
                Err(FormatError::Invalid(format!("record {}: {cause}", at + 1)))
            }
            other => other,
        })
        .collect()
}

/// Fails if git left conflict markers in a text.
pub fn refuse_conflict(text: &str) -> Result<(), FormatError> {
    match text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        Some(at) => Err(FormatError::Conflict(at + 1)),
        None => Ok(()),
    }
}

/// The two texts that a conflicted one was merged from. Without conflicts, both are the text itself.
pub fn sides(text: &str) -> [String; 2] {
    let mut sides = [String::new(), String::new()];
    let mut keep = [true, true];
    for line in text.split_inclusive('\n') {
        let inside = keep != [true, true];
        match line.get(..7) {
            Some("<<<<<<<") => keep = [true, false],
            Some("|||||||") if inside => keep = [false, false],
            Some("=======") if inside => keep = [false, true],
            Some(">>>>>>>") if inside => keep = [true, true],
            _ => sides
                .iter_mut()
                .zip(keep)
                .filter(|(_, keep)| *keep)
                .for_each(|(side, _)| side.push_str(line)),
        }
    }
    sides
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conflict_splits_into_its_sides_in_either_style() {
        let text = "a\n<<<<<<< ours\nb\n||||||| base\nc\n=======\nd\n>>>>>>> theirs\n=======\n";
        assert_eq!(sides(text), ["a\nb\n=======\n", "a\nd\n=======\n"]);
        assert_eq!(refuse_conflict(text), Err(FormatError::Conflict(2)));
    }

    #[test]
    fn a_newer_format_is_named_as_such_whatever_its_shape() {
        assert_eq!(from_json::<Vec<u8>>(r#"{"version": 2}"#), Err(FormatError::Newer(2)));
    }
}
