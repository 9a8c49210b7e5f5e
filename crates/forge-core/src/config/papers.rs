//! The specs and task lists that a project keeps outside `pipeline/`.

use camino::Utf8Path;
use serde::{Deserialize, Deserializer};

use crate::glob::Globs;

/// Paths from the project's root, in which `*` and `**` may stand for parts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Papers(Vec<String>);

impl Papers {
    /// Whether it names nothing, so that the pipeline's own file is meant.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its patterns, in order.
    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    /// The file or folder at or under which all that a pattern matches lies.
    pub fn stem(pattern: &str) -> &Utf8Path {
        let Some(open) = pattern.find(['*', '?', '[', '{', '\\']) else { return pattern.into() };
        pattern[..pattern[..open].rfind('/').unwrap_or(0)].into()
    }

    /// Whether a pattern names a file, itself or as Markdown in a folder that it names.
    pub fn matches(pattern: &str, file: &Utf8Path) -> bool {
        fast_glob::glob_match(pattern, file.as_str())
            || (file.starts_with(pattern) && file.extension() == Some("md"))
    }
}

impl<'de> Deserialize<'de> for Papers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let globs = Option::<Globs>::deserialize(deserializer)?.unwrap_or_default();
        let from_root =
            |pattern: &String| pattern.trim_start_matches("./").trim_start_matches('/').to_owned();
        Ok(Self(globs.patterns().iter().map(from_root).collect()))
    }
}
