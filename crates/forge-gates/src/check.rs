//! What came of running one of a project's commands, and the verdict that follows from it.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::diagnostics::Diagnostics;
use crate::report::{Outcome, TestResult};

/// The answer of a check, a criterion or a gate. The greater of two is the worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It holds.
    Pass,
    /// It could not be judged, which is never a pass.
    Unknown,
    /// It does not hold.
    Fail,
}

/// What a command is for. Checks run in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub enum CheckKind {
    /// Parses the changed files.
    Syntax,
    /// Compiles or bundles.
    Build,
    /// Checks types.
    Types,
    /// Lints, or checks formatting.
    Lint,
    /// Runs tests, and reports a result for each.
    Test,
    /// Starts the product and tries it.
    Smoke,
    /// Anything else, judged by its exit status.
    Other,
}

/// One run of a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckRun {
    /// The check's name.
    pub name: String,
    /// What it is for.
    pub kind: CheckKind,
    /// The command, as configured.
    pub command: String,
    /// How it ended.
    pub ending: Ending,
    /// A result for each test that it reported.
    pub tests: Vec<TestResult>,
    /// Why those results may be incomplete.
    pub problems: Vec<String>,
    /// The errors and warnings that it printed.
    pub diagnostics: Diagnostics,
    /// The end of what it printed.
    pub output: String,
    /// How long it took.
    pub millis: u64,
}

/// How a run ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// By itself, with this status.
    Exited(i32),
    /// By a signal.
    Killed,
    /// It was stopped after this many seconds.
    TimedOut(u64),
    /// It was stopped after printing this many megabytes.
    Flooded(u64),
    /// It was stopped because it was waiting for files to change.
    Watching,
    /// These files changed while it ran, so its result is about no one tree.
    TreeChanged(Vec<Utf8PathBuf>),
    /// It has not been run on these files.
    NotRun,
}

/// Why a run is not a pass, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shortfall {
    /// Failed or unknown.
    pub verdict: Verdict,
    /// What happened.
    pub cause: String,
    /// What to do.
    pub fix: String,
}

impl Ending {
    /// Whether output ends as that of a tool in watch mode does.
    pub fn announces_watching(output: &str) -> bool {
        const PHRASES: [&str; 7] = [
            "watching for",
            "waiting for file changes",
            "waiting for changes",
            "watch usage",
            "to quit",
            "press w to show",
            "[finished running",
        ];
        let last = output.lines().rev().filter(|line| !line.trim().is_empty()).take(3);
        last.map(str::to_lowercase).any(|line| PHRASES.iter().any(|phrase| line.contains(phrase)))
    }
}

impl CheckRun {
    /// A check that has no result.
    pub fn not_run(name: &str, kind: CheckKind, command: &str) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            command: command.to_owned(),
            ending: Ending::NotRun,
            tests: Vec::new(),
            problems: Vec::new(),
            diagnostics: Diagnostics::default(),
            output: String::new(),
            millis: 0,
        }
    }

    /// Whether it passed.
    pub fn verdict(&self) -> Verdict {
        self.shortfall().map_or(Verdict::Pass, |shortfall| shortfall.verdict)
    }

    /// How many of its tests ended this way.
    pub fn count(&self, outcome: Outcome) -> usize {
        self.tests.iter().filter(|test| test.outcome == outcome).count()
    }

    /// Whether it ran to its end on one tree, so that its test results can be believed.
    pub fn is_evidence(&self) -> bool {
        matches!(self.ending, Ending::Exited(_))
    }

    /// Why it is not a pass. A test check needs more than exit status 0: no test failed, and one passed.
    pub fn shortfall(&self) -> Option<Shortfall> {
        let unknown = |cause: String, fix: &str| (Verdict::Unknown, cause, fix.to_owned());
        let fail = |cause: String| {
            (Verdict::Fail, cause, format!("run `{}` and fix what it reports", self.command))
        };
        let failed = self.count(Outcome::Failed);
        let (verdict, cause, fix) = match &self.ending {
            Ending::NotRun => {
                unknown("has not run on these files".into(), "run `forge gate`, which runs it")
            }
            Ending::Killed => unknown(
                "was killed by a signal".into(),
                "see whether it ran out of memory, and run it again",
            ),
            Ending::TimedOut(seconds) => unknown(
                format!("timed out after {seconds} s"),
                "make it end by itself (no watch mode, no prompt), or raise its `timeout`",
            ),
            Ending::Watching => {
                unknown("waits for changes and never ends".into(), "take it out of watch mode")
            }
            Ending::Flooded(megabytes) => {
                unknown(format!("was stopped after printing {megabytes} MB"), "make it print less")
            }
            Ending::TreeChanged(files) => {
                let names: Vec<_> = files.iter().take(3).map(|file| file.as_str()).collect();
                unknown(
                    format!("has no result, because {} changed while it ran", names.join(", ")),
                    "add what it writes to .gitignore, and edit nothing while it runs",
                )
            }
            Ending::Exited(_) if failed > 0 => {
                fail(format!("has {failed} failing of {} tests", self.tests.len()))
            }
            Ending::Exited(status) if self.lacks_tool(*status) => unknown(
                "could not start".into(),
                "install the tool that it names, or correct the command",
            ),
            Ending::Exited(0) if self.kind != CheckKind::Test => return None,
            Ending::Exited(0) if !self.problems.is_empty() => unknown(
                format!("gave an incomplete report: {}", self.problems[0]),
                "make every test run to its end",
            ),
            Ending::Exited(0) if self.count(Outcome::Passed) == 0 => unknown(
                "reported no test that passed".into(),
                "add a test; if there are some, have the runner print TAP, or write JUnit XML and name that file under `report`",
            ),
            Ending::Exited(0) => return None,
            Ending::Exited(_) if self.kind == CheckKind::Syntax => fail("is broken".into()),
            Ending::Exited(status) => fail(format!("exited with status {status}")),
        };
        Some(Shortfall { verdict, cause, fix })
    }

    /// Launchers report a missing tool in their own words and with an ordinary status.
    fn lacks_tool(&self, status: i32) -> bool {
        let launcher = |line: &str| {
            line.contains("error: no such command")
                || line.contains("could not determine executable to run")
                || line
                    .split_once(": No module named ")
                    .is_some_and(|(program, _)| program.contains("python"))
        };
        status != 0
            && self.tests.is_empty()
            && (matches!(status, 126 | 127) || self.output.lines().any(launcher))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Runner;

    fn check(kind: CheckKind, ending: Ending, outcomes: &[Outcome]) -> Verdict {
        let result = |&outcome| TestResult {
            runner: Runner::Other,
            suite: String::new(),
            file: None,
            path: vec!["a".into()],
            outcome,
            message: None,
        };
        let tests = outcomes.iter().map(result).collect();
        CheckRun { ending, tests, ..CheckRun::not_run("name", kind, "command") }.verdict()
    }

    #[test]
    fn exit_status_zero_is_not_enough_for_tests() {
        let test = |outcomes| check(CheckKind::Test, Ending::Exited(0), outcomes);
        assert_eq!(test(&[Outcome::Passed, Outcome::Skipped]), Verdict::Pass);
        assert_eq!(test(&[Outcome::Passed, Outcome::Failed]), Verdict::Fail);
        assert_eq!(test(&[Outcome::Skipped]), Verdict::Unknown);
        assert_eq!(check(CheckKind::Lint, Ending::Exited(0), &[]), Verdict::Pass);
    }

    #[test]
    fn a_run_that_did_not_end_by_itself_is_unknown() {
        let endings = [
            Ending::Killed,
            Ending::TimedOut(1),
            Ending::Flooded(1),
            Ending::TreeChanged(vec![]),
            Ending::NotRun,
        ];
        for ending in endings {
            assert_eq!(check(CheckKind::Test, ending, &[Outcome::Passed]), Verdict::Unknown);
        }
        assert_eq!(check(CheckKind::Build, Ending::Exited(127), &[]), Verdict::Unknown);
    }
}
