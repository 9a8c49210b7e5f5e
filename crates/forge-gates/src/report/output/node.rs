//! Reads the `spec` reporter of `node --test`, its default from Node 23.
//!
//! It prints a `describe` block and a test with subtests alike, so neither has a result of its own
//! unless it failed where its children did not.

use super::{Format, MAX_DEPTH, indentation, number};
use crate::report::tally::Tally;
use crate::report::{Outcome, Runner, naming};

#[derive(Default)]
pub struct Spec {
    /// Where the results begin that no summary has confirmed: other tools print ticks too.
    start: usize,
    /// The open groups' titles, and where their results begin.
    groups: Vec<(String, usize)>,
    /// Results and groups read, which the summary counts as tests and suites.
    entries: usize,
    counted_tests: Option<usize>,
    /// Where the last confirmed run began, while its failures are being listed again.
    recap: Option<usize>,
    previous_start: usize,
    /// The failure whose error is being printed.
    failed: Option<usize>,
}

impl Format for Spec {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = indentation(line);
        if indent > 0 && self.recap.is_some() {
            return self.failed.into_iter().for_each(|index| tally[index].note(text));
        }
        if text.as_bytes().first().is_none_or(u8::is_ascii) {
            if line.starts_with("test at ") {
                // Node 20 and later put this above each failure that they list again.
                self.recap = self.recap.or(Some(self.previous_start));
            } else if !line.is_empty() {
                self.recap = None;
            }
            return;
        }
        if let Some(tests) = line.strip_prefix("ℹ tests ") {
            self.counted_tests = Some(number(tests));
        } else if let Some(suites) = line.strip_prefix("ℹ suites ")
            && let Some(tests) = self.counted_tests.take()
        {
            self.confirm(tests.saturating_add(number(suites)), tally);
        } else if let Some(found) =
            regex!(r"^([▶✔✖﹣⚠]) (.+?)(?: \([\d.]+ms\)(?: # (.*))?| # (SKIP|TODO))?$")
                .captures(text)
        {
            let directive = found.get(3).or(found.get(4)).map(|it| it.as_str());
            let is_verdict = found[0].len() > found[1].len() + 1 + found[2].len();
            match self.recap.take() {
                Some(start) if matches!(&found[1], "✖" | "⚠") => {
                    self.failed = self.find_failure(start, &found[2], tally);
                    self.recap = Some(self.failed.unwrap_or(start));
                }
                _ if is_verdict => self.verdict(indent / 2, &found[1], &found[2], directive, tally),
                _ if &found[1] == "▶" && indent / 2 <= self.groups.len().min(MAX_DEPTH) => {
                    self.groups.truncate(indent / 2);
                    self.groups.push((found[2].to_owned(), tally.len()));
                }
                _ => {}
            }
        }
    }

    fn holds_floor(&self) -> bool {
        false
    }

    fn finish(&mut self, tally: &mut Tally) {
        tally.discard_since(self.start);
    }
}

impl Spec {
    fn verdict(
        &mut self,
        depth: usize,
        mark: &str,
        title: &str,
        why: Option<&str>,
        tally: &mut Tally,
    ) {
        if depth > self.groups.len() {
            return;
        }
        self.entries += 1;
        let outcome = match (mark, why) {
            ("﹣", _) | ("✔", Some(_)) => Outcome::Skipped,
            (_, Some(_)) => Outcome::ExpectedFailure,
            ("✔" | "▶", None) => Outcome::Passed,
            _ => Outcome::Failed,
        };
        let group = self.groups.drain(depth..).next().filter(|(group, _)| group == title);
        let children_tell = |(_, first): (String, usize)| {
            outcome != Outcome::Failed || tally.count_since(first, Outcome::Failed) > 0
        };
        if !group.is_some_and(children_tell) {
            let path = self.groups.iter().map(|(group, _)| group.as_str()).chain([title]);
            let index = tally.add(naming::test(Runner::JavaScript, "", path));
            tally[index].outcome = outcome;
        }
    }

    fn confirm(&mut self, counted: usize, tally: &mut Tally) {
        // Node 20 lists a file that fails to load, and does not count it.
        let failed = tally.count_since(self.start, Outcome::Failed);
        if !(counted..=counted.saturating_add(failed)).contains(&self.entries) {
            tally.expect_count("node", "tests and suites", counted, self.entries);
        }
        note_broken_files(self.start, tally);
        *self = Self { start: tally.len(), previous_start: self.start, ..Self::default() };
    }

    /// Failures are listed again in the order in which they ran.
    fn find_failure(&self, from: usize, title: &str, tally: &Tally) -> Option<usize> {
        (from..self.start).find(|&index| {
            let test = &tally[index];
            test.outcome > Outcome::Skipped
                && test.message.is_none()
                && test.path.last().is_some_and(|last| last == title)
        })
    }
}

/// Node reports a file that crashed or failed to load as a failed test of that name.
pub fn note_broken_files(start: usize, tally: &mut Tally) {
    for index in start..tally.len() {
        if let (Outcome::Failed, [name]) = (tally[index].outcome, &tally[index].path[..])
            && regex!(r"^(?:/.*|\S+)\.[cm]?[jt]sx?$").is_match(name)
        {
            tally.problem(format!("`{name}` failed outside its tests"));
        }
    }
}
