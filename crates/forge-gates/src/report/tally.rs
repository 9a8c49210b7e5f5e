//! Collects results and problems within a fixed allowance of memory, however much a run says.

use std::ops::{Index, IndexMut};

use super::{Outcome, Report, TestResult};

/// Room for about half a million tests with ordinary names.
const MAX_BYTES: usize = 128 << 20;
const MAX_PROBLEMS: usize = 50;
const MAX_MESSAGE_LINES: usize = 5;
const MAX_MESSAGE_BYTES: usize = 500;

/// A report in the making. Tests are addressed by the order in which they were added.
#[derive(Default)]
pub struct Tally {
    report: Report,
    bytes: usize,
}

impl Tally {
    pub fn add(&mut self, test: TestResult) -> usize {
        let file = test.file.as_ref().map_or(0, |file| file.as_str().len());
        self.bytes += size_of::<TestResult>() + test.suite.len() + file;
        self.bytes += test.path.iter().map(|part| weight(part)).sum::<usize>();
        self.report.tests.push(test);
        self.len() - 1
    }

    pub fn len(&self) -> usize {
        self.report.tests.len()
    }

    /// Whether the allowance is spent, so that reading must stop.
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn since(&mut self, start: usize) -> &mut [TestResult] {
        &mut self.report.tests[start..]
    }

    pub fn count_since(&self, start: usize, outcome: Outcome) -> usize {
        self.report.tests[start..].iter().filter(|test| test.outcome == outcome).count()
    }

    pub fn discard_since(&mut self, start: usize) {
        self.report.tests.truncate(start);
    }

    /// Edits the tests from `start` on with a `name` that was announced only after them.
    pub fn name_since(&mut self, start: usize, name: &str, edit: fn(&mut TestResult, String)) {
        self.bytes += (self.len() - start) * weight(name);
        if self.is_full() {
            return self.discard_since(start);
        }
        self.since(start).iter_mut().for_each(|test| edit(test, name.to_owned()));
    }

    pub fn problem(&mut self, problem: impl AsRef<str>) {
        if self.report.problems.len() < MAX_PROBLEMS {
            self.report.problems.push(clip(problem.as_ref(), MAX_MESSAGE_BYTES).to_owned());
        }
    }

    /// Notes a problem unless a runner's own count of `what` is the number that was read.
    pub fn expect_count(&mut self, runner: &str, what: &str, claimed: usize, read: usize) {
        if claimed != read {
            self.problem(format!("{runner} counted {claimed} {what}, but named {read}"));
        }
    }

    pub fn into_report(mut self) -> Report {
        if self.is_full() {
            self.report.problems.push("there were too many results to keep them all".to_owned());
        }
        for test in self.report.tests.iter_mut().filter(|test| test.outcome == Outcome::Passed) {
            test.message = None;
        }
        self.report.sort();
        self.report
    }
}

impl Index<usize> for Tally {
    type Output = TestResult;

    fn index(&self, index: usize) -> &TestResult {
        &self.report.tests[index]
    }
}

impl IndexMut<usize> for Tally {
    fn index_mut(&mut self, index: usize) -> &mut TestResult {
        &mut self.report.tests[index]
    }
}

impl TestResult {
    /// Extends the message with the lines of `text`, while it is still short.
    pub(super) fn note(&mut self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let message = self.message.get_or_insert_default();
            // The margin leaves room for a line break and one character.
            let room = MAX_MESSAGE_BYTES.saturating_sub(message.len());
            if room < 8 || message.lines().count() >= MAX_MESSAGE_LINES {
                return;
            }
            if !message.is_empty() {
                message.push('\n');
            }
            message.push_str(clip(&without_colour(line), room - 1));
        }
    }

    pub(super) fn never_finished(&mut self) {
        self.outcome = Outcome::Failed;
        self.message = Some("started but never finished".to_owned());
    }
}

/// Drops ANSI styles, cursor movements, character set switches and hyperlinks.
pub fn without_colour(text: &str) -> std::borrow::Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    regex!(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B|\][^\x07\x1b]*(?:\x07|\x1b\\))").replace_all(text, "")
}

fn weight(text: &str) -> usize {
    size_of::<String>() + text.len()
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
