//! Reads the status lines of `cargo nextest run`.

use std::collections::BTreeMap;

use super::libtest::{is_backtrace, is_panic};
use super::{Format, count};
use crate::report::tally::Tally;
use crate::report::{Outcome, naming};

#[derive(Default)]
pub struct Nextest {
    run: Option<Run>,
}

#[derive(Default)]
struct Run {
    start: usize,
    by_name: BTreeMap<String, usize>,
    /// The failed test whose captured output is being shown.
    failed: Option<usize>,
    in_panic: bool,
}

impl Format for Nextest {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        let Some(run) = &mut self.run else {
            if line.starts_with("    Starting ") && regex!(r" \d+ tests? across ").is_match(line) {
                self.run = Some(Run { start: tally.len(), ..Run::default() });
            }
            return;
        };
        // Statuses end in column 12, and captured output is indented past it.
        let status = regex!(r"^([ \w+/-]{12}) \[[ >\d.s]+\] (?:\([ \d/─-]+\) )?(\S+ .+)$");
        let Some(found) = status.captures(line) else { return run.output(line.trim(), tally) };
        let (_, [status, subject]) = found.extract();
        if status.trim() != "Summary" {
            return run.status(status.rsplit(' ').next().unwrap_or(status), subject, tally);
        }
        let passed = tally.count_since(run.start, Outcome::Passed);
        if passed > 0 {
            tally.expect_count("nextest", "passes", count(subject, "passed"), passed);
        }
        if regex!(r"^\d+/\d+ ").is_match(subject) {
            tally.problem(format!("nextest stopped early: {subject}"));
        }
        self.run = None;
    }

    fn holds_floor(&self) -> bool {
        self.run.is_some()
    }

    fn finish(&mut self, tally: &mut Tally) {
        if self.run.is_some() {
            tally.problem("nextest ended before its summary");
        }
    }
}

impl Run {
    /// A test may have several lines (slow, retried), and the last one stands.
    fn status(&mut self, status: &str, subject: &str, tally: &mut Tally) {
        let Some((binary, name)) = subject.split_once(' ') else { return };
        if binary.ends_with(':') {
            // A set-up script: `SETUP PASS [ 0.1s] name: command`.
            return;
        }
        let index = *self
            .by_name
            .entry(subject.to_owned())
            .or_insert_with(|| tally.add(naming::cargo(binary, name.trim_start())));
        tally[index].message = None;
        tally[index].outcome = match status {
            "PASS" | "LEAK" | "TIMEOUT-PASS" => Outcome::Passed,
            "SKIP" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        self.failed = (tally[index].outcome == Outcome::Failed).then_some(index);
        self.in_panic = false;
    }

    fn output(&mut self, line: &str, tally: &mut Tally) {
        let Some(index) = self.failed else { return };
        if is_panic(line) || is_backtrace(line) || line.is_empty() {
            self.in_panic = is_panic(line);
        } else if self.in_panic || regex!(r"^(?:\(test |note: test |Error: )").is_match(line) {
            tally[index].note(line);
        }
    }
}
