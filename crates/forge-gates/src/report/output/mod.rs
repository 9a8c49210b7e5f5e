//! Reads results from a run's output as it streams by, recognising each runner by itself.

mod go;
mod libtest;
mod nextest;
mod node;
mod pytest;
mod tap;
mod unittest;

use super::Report;
use super::tally::{Tally, without_colour};

/// How deeply groups of tests may nest. Each open one keeps its title in memory.
const MAX_DEPTH: usize = 64;

/// Reads the merged stdout and stderr of a test command, a line at a time, in bounded memory.
///
/// ```
/// use forge_gates::report::{Outcome, OutputReader};
///
/// let mut reader = OutputReader::default();
/// for line in ["1..2", "ok 1 - adds", "not ok 2 - subtracts"] {
///     reader.line(line);
/// }
/// let outcomes: Vec<_> = reader.finish().tests.iter().map(|test| test.outcome).collect();
/// assert_eq!(outcomes, [Outcome::Passed, Outcome::Failed]);
/// ```
pub struct OutputReader {
    formats: [(Box<dyn Format>, Tally); 8],
    /// The format that alone is shown the next line.
    floor: Option<usize>,
}

/// One runner's way of printing results.
trait Format: Send {
    fn line(&mut self, line: &str, tally: &mut Tally);

    /// Whether this runner is in mid-run, so that anything which looks like another runner's
    /// results is only what a test printed.
    fn holds_floor(&self) -> bool;

    /// Settles whatever was still open when the output ended.
    fn finish(&mut self, tally: &mut Tally);
}

impl Default for OutputReader {
    fn default() -> Self {
        let formats: [Box<dyn Format>; 8] = [
            Box::<libtest::Libtest>::default(),
            Box::<nextest::Nextest>::default(),
            Box::<pytest::Pytest>::default(),
            Box::<unittest::Unittest>::default(),
            Box::<go::Events>::default(),
            Box::<go::Verbose>::default(),
            Box::<node::Spec>::default(),
            Box::<tap::Tap>::default(),
        ];
        Self { formats: formats.map(|format| (format, Tally::default())), floor: None }
    }
}

impl OutputReader {
    /// Takes the next line, with or without its line ending.
    pub fn line(&mut self, line: &str) {
        let line = without_colour(line);
        let line = line.trim_end();
        let listeners = self.floor.take().map_or(0..self.formats.len(), |only| only..only + 1);
        for index in listeners {
            let (format, tally) = &mut self.formats[index];
            if !tally.is_full() {
                format.line(line, tally);
                if format.holds_floor() {
                    self.floor = Some(index);
                    break;
                }
            }
        }
    }

    /// Ends the output. A test that started and never finished has failed.
    pub fn finish(self) -> Report {
        let mut report = Report::default();
        for (mut format, mut tally) in self.formats {
            format.finish(&mut tally);
            report.merge(tally.into_report());
        }
        report
    }
}

/// Digits that a pattern matched. A count too large to hold is taken as none.
fn number(digits: &str) -> usize {
    digits.parse().unwrap_or(0)
}

/// The number before `label` in a summary such as `3 passed; 1 failed`.
fn count(summary: &str, label: &str) -> usize {
    let mut counts = regex!(r"(\d+) ([a-z]+)").captures_iter(summary);
    counts.find(|found| &found[2] == label).map_or(0, |found| number(&found[1]))
}

/// A line's depth in spaces, and its text.
fn indentation(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches(' ');
    (line.len() - text.len(), text)
}
