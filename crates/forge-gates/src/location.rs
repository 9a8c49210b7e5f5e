//! Places in files.

use std::fmt;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

/// A line of a file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the project's root.
    pub file: Utf8PathBuf,
    /// From 1.
    pub line: u32,
}

impl Location {
    /// The first line of a file, for what concerns all of it.
    pub fn top(file: impl Into<Utf8PathBuf>) -> Self {
        Self { file: file.into(), line: 1 }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Turns byte offsets into line numbers, cheaply when they come in order.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub(crate) fn at(&mut self, offset: usize) -> u32 {
        let between = &self.text[self.offset.min(offset)..self.offset.max(offset)];
        let count = memchr::memchr_iter(b'\n', between).count() as u32;
        self.line = if offset < self.offset { self.line - count } else { self.line + count };
        self.offset = offset;
        self.line
    }
}
