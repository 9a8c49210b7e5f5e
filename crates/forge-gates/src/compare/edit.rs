//! A changed file, on both sides of the change.

use camino::{Utf8Path, Utf8PathBuf};

use crate::source;

/// One file that differs from the baseline.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// As it was, unless it is new.
    pub before: Option<Version>,
    /// As it is, unless it is deleted.
    pub after: Option<Version>,
}

/// A file on one side of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    /// Its path there.
    pub path: Utf8PathBuf,
    /// Its text there.
    pub text: String,
}

impl Edit {
    /// A change to one path.
    pub fn new(path: &str, before: Option<&str>, after: Option<&str>) -> Self {
        let version = |text: &str| Version { path: path.into(), text: text.to_owned() };
        Self { before: before.map(version), after: after.map(version) }
    }

    /// Where the file is, or was if it is deleted.
    pub fn path(&self) -> &Utf8Path {
        self.after.as_ref().or(self.before.as_ref()).map_or("".into(), |version| &version.path)
    }

    /// Its old text, empty if it is new.
    pub fn text_before(&self) -> &str {
        self.before.as_ref().map_or("", |version| &version.text)
    }

    /// Its new text, empty if it is deleted.
    pub fn text_after(&self) -> &str {
        self.after.as_ref().map_or("", |version| &version.text)
    }

    /// Whether its path or text had these words, and no longer has.
    pub(super) fn loses(&self, words: &str) -> bool {
        has(&self.before, words) && !has(&self.after, words)
    }

    /// The opposite of [`Edit::loses`].
    pub(super) fn gains(&self, words: &str) -> bool {
        has(&self.after, words) && !has(&self.before, words)
    }

    /// Its paths: two if it was renamed.
    pub fn paths(&self) -> impl Iterator<Item = &Utf8Path> {
        let old = self.before.as_ref().map(|version| version.path.as_path());
        std::iter::once(self.path()).chain(old.filter(|old| *old != self.path()))
    }

    /// How many lines it adds and removes. A line that only moved is neither.
    pub fn lines(&self) -> usize {
        let mut balance = std::collections::HashMap::<&str, isize>::new();
        self.text_before().lines().for_each(|line| *balance.entry(line).or_default() -= 1);
        self.text_after().lines().for_each(|line| *balance.entry(line).or_default() += 1);
        balance.values().map(|count| count.unsigned_abs()).sum()
    }

    /// Whether it has tests on either side, or is part of what tests stand on.
    pub fn concerns_tests(&self) -> bool {
        self.before.iter().chain(&self.after).any(|Version { path, text }| {
            source::is_test_file(path) || !source::read_tests(path, text).is_empty()
        })
    }

    /// The file with its old code and its new tests, where they can be told apart.
    pub fn with_new_tests(&self) -> Option<String> {
        fn split(text: &str) -> (&str, &str) {
            let opens = |at: &usize| {
                let header = text[*at..].lines().skip(1).find(|line| !line.starts_with("#["));
                header.is_some_and(|line| line.contains("mod ") && line.trim_end().ends_with('{'))
            };
            let start = text.match_indices("\n#[cfg(test)]").map(|(at, _)| at + 1).find(opens);
            text.split_at(start.unwrap_or(text.len()))
        }
        let (path, after) = (self.path(), self.after.as_ref()?);
        if source::is_test_file(path) {
            return Some(after.text.clone());
        }
        let (code, tests) = split(&after.text);
        // Code that follows the test module would come along with it.
        let ends_file = tests.lines().filter(|line| line.starts_with('}')).count()
            == tests.matches("#[cfg(test)]").count()
            && tests.trim_end().ends_with('}');
        let old = self.before.as_ref().filter(|old| old.path == path)?;
        (path.extension() == Some("rs") && ends_file && source::read_tests(path, code).is_empty())
            .then(|| format!("{}\n{tests}", split(&old.text).0.trim_end()))
    }
}

fn has(version: &Option<Version>, words: &str) -> bool {
    version.as_ref().is_some_and(|version| {
        version.path.as_str().contains(words) || version.text.contains(words)
    })
}
