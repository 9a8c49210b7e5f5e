//! Finds the tests in a source file: their names, their comments and what they assert.

use std::ops::Range;

use crate::digest::Digest;

/// One test as it is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestCase {
    /// Enclosing modules, classes or groups within the file, outermost first, then its own name.
    pub path: Vec<String>,
    /// The line of its name, from 1.
    pub line: u32,
    /// Its bytes in the file, from the first comment or attribute on it to the end of its body.
    pub span: Range<usize>,
    /// The bytes in which a mention speaks for this test: comments and attributes on it or on what
    /// encloses it, its docstring, and comments in it. Never strings or code in its body, and never
    /// a comment on the file as a whole.
    pub notes: Vec<Range<usize>>,
    /// What it asserts.
    pub assertions: Assertions,
    /// A marker on it, or on what encloses it, that changes whether or how it runs.
    pub marker: Option<Marker>,
    /// The digest of its code without its name, comments and layout.
    pub digest: Digest,
}

/// What a test asserts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Assertions {
    /// The assertions that can fail, in order. Those such as `assert!(true)` are left out.
    Read(Vec<Assertion>),
    /// The language's assertions are not understood.
    Unread,
}

/// One assertion that can fail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assertion {
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// The digest of its code without comments, layout and failure message.
    pub digest: Digest,
    /// The same with literal values blanked, so that a changed expectation keeps its shape.
    pub shape: Digest,
}

/// A marker that changes whether or how a test runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// Skipped or ignored, always or under a condition.
    Skip,
    /// Expected to fail.
    ExpectedFailure,
    /// Runs to the exclusion of its neighbours.
    Only,
}
