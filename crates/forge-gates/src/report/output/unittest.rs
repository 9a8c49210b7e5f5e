//! Reads `python -m unittest -v`. A test with subtests has one result, which fails if any does.

use std::collections::BTreeMap;

use super::{Format, number};
use crate::report::tally::Tally;
use crate::report::{Outcome, TestResult, naming};

#[derive(Default)]
pub struct Unittest {
    run: Option<Run>,
}

#[derive(Default)]
struct Run {
    start: usize,
    by_label: BTreeMap<String, usize>,
    phase: Phase,
    /// From Python 3.11 every test's line ends in a verdict, even if a subtest failed.
    always_concludes: bool,
}

#[derive(Default, Clone, Copy)]
enum Phase {
    #[default]
    BetweenTests,
    /// The test's docstring and dots are on the next line.
    Named(usize),
    Awaiting(usize),
    /// The test's verdict came after output of its own, so a later one overrules it.
    Doubtful(usize),
    /// The rule above a failure's heading.
    Rule,
    /// The traceback, of this test if any.
    Traceback(Option<usize>),
}

/// `test_adds (module.Class)`, or from Python 3.11 `test_adds (module.Class.test_adds)`.
struct Label<'a> {
    text: &'a str,
    name: &'a str,
    owner: &'a str,
    repeats_name: bool,
    /// The rest of the line.
    rest: &'a str,
}

impl Format for Unittest {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        if self.run.is_none() && Label::opening(line).is_some_and(|label| label.starts_a_run()) {
            self.run = Some(Run { start: tally.len(), ..Run::default() });
        }
        let Some(run) = &mut self.run else { return };
        if matches!(run.phase, Phase::Named(index) if index == run.start) && !line.contains(" ...")
        {
            // Not a docstring, so the line before only looked like a test.
            tally.discard_since(run.start);
            self.run = None;
        } else if let Some(found) = regex!(r"^Ran (\d+) tests? in [\d.]+s$").captures(line) {
            let (ran, named) = (number(&found[1]), tally.len() - run.start);
            // Python 3.12.1 leaves skipped tests out of its count.
            let unskipped = named - tally.count_since(run.start, Outcome::Skipped);
            if !run.always_concludes || ran != unskipped {
                tally.expect_count("unittest", "tests", ran, named);
            }
            self.run = None;
        } else if line.len() == 70 && line.bytes().all(|byte| byte == b'=') {
            run.phase = Phase::Rule;
        } else {
            run.line(line, tally);
        }
    }

    fn holds_floor(&self) -> bool {
        self.run.is_some()
    }

    fn finish(&mut self, tally: &mut Tally) {
        let Some(run) = &self.run else { return };
        if let Phase::Named(index) | Phase::Awaiting(index) | Phase::Doubtful(index) = run.phase {
            tally[index].never_finished();
        }
        tally.problem("unittest ended before its summary");
    }
}

impl Run {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        match self.phase {
            Phase::Rule => self.phase = Phase::Traceback(self.failure(line, tally)),
            Phase::Traceback(Some(index)) if !regex!("^(?: |-{70}|Traceback)").is_match(line) => {
                tally[index].note(line);
            }
            Phase::Traceback(_) => {}
            Phase::Named(index) => {
                self.phase = Phase::Awaiting(index);
                // The docstring may hold dots of its own.
                let mut tails = line.match_indices(" ... ").map(|(at, _)| &line[at + 5..]);
                let next_test = tails.clone().find(|tail| Label::opening(tail).is_some());
                let last = tails.by_ref().last().filter(|_| !line.ends_with(" ..."));
                self.progress(next_test.or(last).unwrap_or(""), tally);
            }
            _ => self.progress(line, tally),
        }
    }

    fn progress(&mut self, mut text: &str, tally: &mut Tally) {
        // Before Python 3.11, a failed subtest leaves its line open for the next test.
        while let Some(label) = Label::opening(text) {
            if self.always_concludes && matches!(self.phase, Phase::Awaiting(_)) {
                return;
            }
            if label.is_fixture() {
                self.phase = Phase::BetweenTests;
                return;
            }
            let index = tally.add(label.test());
            self.by_label.insert(label.text.to_owned(), index);
            self.always_concludes = label.repeats_name;
            self.phase =
                if label.rest.is_empty() { Phase::Named(index) } else { Phase::Awaiting(index) };
            text = label.rest.strip_prefix(" ... ").unwrap_or("");
        }
        let (Phase::Awaiting(index) | Phase::Doubtful(index)) = self.phase else { return };
        let verdict = regex!(
            r#"(?:ok|FAIL|ERROR|expected failure|unexpected success|skipped ['"](.*)['"])$"#
        );
        let Some(found) = verdict.captures(text) else { return };
        let outcome = match (&found[0], found.get(1)) {
            ("ok", _) => Outcome::Passed,
            ("expected failure", _) => Outcome::ExpectedFailure,
            (_, Some(reason)) => {
                tally[index].note(reason.as_str());
                Outcome::Skipped
            }
            // Before Python 3.11 this may be about a class fixture. The tracebacks will tell.
            ("ERROR", _) if matches!(self.phase, Phase::Doubtful(_)) => return,
            _ => Outcome::Failed,
        };
        tally[index].outcome = outcome;
        self.phase = if &found[0] == text { Phase::BetweenTests } else { Phase::Doubtful(index) };
    }

    /// Reads a traceback's heading, which overrules whatever the test's own line seemed to say.
    fn failure(&self, heading: &str, tally: &mut Tally) -> Option<usize> {
        let ("FAIL" | "ERROR" | "UNEXPECTED SUCCESS", rest) = heading.split_once(": ")? else {
            return None;
        };
        let label = Label::parse(rest)?;
        if label.is_fixture() {
            tally.problem(format!("unittest: `{}` of `{}` failed", label.name, label.owner));
        } else if label.is_import_failure() {
            tally.problem(format!("unittest could not load `{}`", label.name));
        }
        let index = *self.by_label.get(label.text)?;
        tally[index].outcome = Outcome::Failed;
        Some(index)
    }
}

impl<'a> Label<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        memchr::memchr(b'(', text.as_bytes())?;
        let pattern = regex!(r"^([\w.]+) \(([\pL_][\w.<>-]*)\)");
        let (label, [name, id]) = pattern.captures(text)?.extract();
        let owner = id.strip_suffix(name).and_then(|owner| owner.strip_suffix('.'));
        let (repeats_name, rest) = (owner.is_some(), &text[label.len()..]);
        Some(Self { text: label, name, owner: owner.unwrap_or(id), repeats_name, rest })
    }

    /// The label at the start of a test's own line.
    fn opening(text: &'a str) -> Option<Self> {
        Self::parse(text).filter(|label| label.rest.is_empty() || label.rest.starts_with(" ..."))
    }

    fn starts_a_run(&self) -> bool {
        let is_test = self.name.starts_with("test") || self.name == "runTest";
        self.owner.contains('.') && (is_test || self.repeats_name || self.is_import_failure())
    }

    fn is_fixture(&self) -> bool {
        matches!(self.name, "setUpClass" | "tearDownClass" | "setUpModule" | "tearDownModule")
    }

    fn is_import_failure(&self) -> bool {
        self.owner == "unittest.loader._FailedTest"
    }

    fn test(&self) -> TestResult {
        let mut test = naming::python(self.owner, self.name);
        // unittest's tests are always in a class, even one without a capital.
        if let ([_], Some((module, class))) = (&test.path[..], self.owner.rsplit_once('.')) {
            test.suite = module.to_owned();
            test.path.insert(0, class.to_owned());
        }
        test
    }
}
