//! Reads a result for each test from what test runners print and write.
//!
//! [`instrument`] makes a test command name its tests. [`OutputReader`] reads what the run prints,
//! [`read_file`] reads each file that it leaves, and [`Report::merge`] joins them.

/// A pattern that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}

mod file;
mod instrument;
mod merge;
mod naming;
mod output;
mod tally;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

pub use file::{ReportError, read_file};
pub use instrument::{Invocation, Scripts, Setting, instrument};
pub use output::OutputReader;

/// What one run said of its tests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The results, sorted by runner, suite, file and path. Two tests may share a name.
    pub tests: Vec<TestResult>,
    /// Reasons that `tests` is incomplete or cannot be trusted, sorted. A failed test is not one,
    /// and neither is a runner that was too quiet to name any test.
    pub problems: Vec<String>,
}

/// What a runner said of one test, or of one case of a parameterised test.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    /// Whose naming conventions the other fields follow.
    pub runner: Runner,
    /// What the runner ran it in: a Cargo test target, a Go package, a Python module, a JUnit class.
    pub suite: String,
    /// The source file, where the runner names one: as printed, so possibly absolute or relative
    /// to a package. For Cargo this is the root file of the test target.
    pub file: Option<Utf8PathBuf>,
    /// Enclosing modules, classes or groups within the suite, outermost first, then the test's name.
    pub path: Vec<String>,
    /// How it ended.
    pub outcome: Outcome,
    /// The first lines of the failure or of the reason for skipping.
    pub message: Option<String>,
}

/// A family of test runners that name their tests alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runner {
    /// `cargo test` and nextest.
    Cargo,
    /// pytest and unittest.
    Python,
    /// Jest, Vitest and `node --test`.
    JavaScript,
    /// `go test`.
    Go,
    /// Any other source of JUnit XML or TAP.
    Other,
}

/// How a test ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It ran and passed.
    Passed,
    /// It did not run: skipped, ignored, pending or to do.
    Skipped,
    /// It is marked as expected to fail.
    ExpectedFailure,
    /// It failed, or could not be set up.
    Failed,
}
