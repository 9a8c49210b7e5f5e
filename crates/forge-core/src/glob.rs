//! Patterns for a project's paths, read much as `.gitignore` reads them.

use std::fmt;

use camino::Utf8Path;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A set of paths, given by patterns.
///
/// A pattern with no slash matches a name at any depth, and any other is read from the project's
/// root. What matches a folder matches all under it. A leading `!` takes paths out again, and the
/// last pattern that matches decides.
///
/// ```
/// use forge_core::glob::Globs;
///
/// let globs = Globs::new(["*.{sql,csv}", "vendor/", "!vendor/README.md"]).unwrap();
/// assert!(globs.matches("db/seed.sql".into()) && globs.matches("vendor/a/b.c".into()));
/// assert!(!globs.matches("vendor/README.md".into()));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Globs(Vec<String>);

/// Why a pattern could match nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{pattern}` is not a usable glob: {cause}")]
pub struct GlobError {
    /// The pattern as it was written.
    pub pattern: String,
    /// What is wrong with it.
    pub cause: String,
}

impl Globs {
    /// Checks and keeps these patterns. Each may be several, with commas between.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, GlobError> {
        let mut kept = Vec::new();
        for text in patterns {
            for pattern in split(text.as_ref()) {
                check(pattern).map_err(|cause| GlobError { pattern: pattern.into(), cause })?;
                kept.push(pattern.to_owned());
            }
        }
        Ok(Self(kept))
    }

    /// Whether a file, given from the project's root, is in the set. With no patterns, none is.
    pub fn matches(&self, path: &Utf8Path) -> bool {
        let verdict = |pattern: &String| match pattern.strip_prefix('!') {
            Some(excluded) => covers(excluded, path).then_some(false),
            None => covers(pattern, path).then_some(true),
        };
        // Exclusions alone are taken from everything.
        let otherwise = || !self.is_empty() && self.0.iter().all(|each| each.starts_with('!'));
        self.0.iter().rev().find_map(verdict).unwrap_or_else(otherwise)
    }

    /// Whether there are no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns as they were written.
    pub fn patterns(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Globs;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a glob or a list of globs")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Globs, E> {
                Globs::new([text]).map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Globs, A::Error> {
                let list = Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
                Globs::new(list).map_err(de::Error::custom)
            }
        }
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Either)
        } else {
            Vec::deserialize(deserializer).map(Self)
        }
    }
}

/// Splits at the commas that stand outside braces and brackets.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let is_separator = move |c| {
        match c {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|pattern| !pattern.is_empty())
}

fn check(pattern: &str) -> Result<(), String> {
    if pattern.split('/').any(|part| part == "..") {
        return Err("it leaves the project; write it from the project's root".into());
    }
    if pattern.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric)) {
        return Err("folders are divided by `/` on every system".into());
    }
    fast_glob::validate(pattern).map_err(|error| error.to_string())
}

/// Whether a pattern matches a file or a folder above it.
fn covers(pattern: &str, path: &Utf8Path) -> bool {
    let folder = pattern.strip_suffix('/');
    let pattern = folder.unwrap_or(pattern);
    if matches!(pattern, "" | ".") {
        return true;
    }
    let rooted =
        pattern.contains('/').then(|| pattern.trim_start_matches("./").trim_start_matches('/'));
    let mut candidates = path.ancestors().skip(usize::from(folder.is_some()));
    candidates.any(|candidate| match (rooted, candidate.file_name()) {
        (_, None) => false,
        (Some(rooted), _) => fast_glob::glob_match(rooted, candidate.as_str()),
        (None, Some(name)) => fast_glob::glob_match(pattern, name),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(patterns: &str, inside: &str, outside: &str) {
        let globs = Globs::new([patterns]).unwrap();
        for (paths, expected) in [(inside, true), (outside, false)] {
            for path in paths.split_whitespace() {
                assert_eq!(globs.matches(path.into()), expected, "{patterns} on {path}");
            }
        }
    }

    #[test]
    fn patterns_read_as_in_gitignore() {
        check("*.rs", "a.rs src/deep/a.rs .hidden.rs", "a.rs.bak ars");
        check("src/*.rs", "src/a.rs", "src/deep/a.rs app/src/a.rs");
        check("secrets", "secrets secrets/key app/secrets/a/b", "secrets.md my-secrets/key");
        check("build/", "build/a app/build/a", "build");
        check("/Makefile, ./db/old", "Makefile db/old/1.sql", "app/Makefile db/older/1.sql");
        check("src/**, **/*.{ts,tsx}", "src/a src/a/b a.ts web/a.tsx", "srcs/a a.js");
        check("gen/, !gen/README.md", "gen/a.rs", "gen/README.md other");
        check("!docs/", "src/a.rs", "docs/a.md");
        check("./", "a src/a.rs", "");
        check("", "", "a");
    }

    #[test]
    fn yaml_gives_a_string_or_a_list() {
        let read = |text| crate::yaml::read::<Globs>(text).map_err(|error| error.to_string());
        assert_eq!(read("src/, *.{a,b}"), read("[src/, '*.{a,b}']"));
        assert_eq!(read("src/, *.{a,b}").unwrap().patterns(), ["src/", "*.{a,b}"]);
        for (text, cause) in [("a/{b", "unclosed brace"), ("../a", "leaves"), (r"a\b", "`/`")] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
