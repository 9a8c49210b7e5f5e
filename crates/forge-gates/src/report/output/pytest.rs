//! Reads `pytest -v`, with or without xdist, and passes over what a quieter pytest prints.

use std::collections::BTreeMap;

use super::{Format, count};
use crate::report::tally::Tally;
use crate::report::{Outcome, naming};

#[derive(Default)]
pub struct Pytest {
    run: Option<Run>,
    /// Whether the last run left its results in its JUnit file alone.
    last_named_none: bool,
}

#[derive(Default)]
struct Run {
    /// Under `-q` there is no opening banner, and the summary is not one either.
    is_quiet: bool,
    /// How many runs of pytest that tests started are being shown.
    nested: usize,
    phase: Phase,
    by_id: BTreeMap<String, usize>,
    /// The latest test, with what has been said of it so far.
    current: Option<(usize, Option<Outcome>)>,
    passes: usize,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Serial,
    /// Under xdist, only the workers' lines carry verdicts.
    Distributed,
    /// Tracebacks and captured output.
    Details,
    ShortSummary,
}

impl Format for Pytest {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        // Under `-s`, a banner of a pytest that a test runs may follow that test's ID.
        let banner = line.strip_suffix('=').and_then(|line| line.split_once("= "));
        let banner = banner.map(|(_, title)| title.trim_end_matches(['=', ' ']));
        let is_quiet = self.run.as_ref().is_none_or(|run| run.is_quiet);
        let summary = banner.or(is_quiet.then_some(line)).filter(|text| is_summary(text));
        let Some(run) = &mut self.run else {
            match (banner, summary) {
                (Some("test session starts"), _) => self.run = Some(Run::default()),
                (Some("FAILURES" | "ERRORS"), _) => {
                    self.run =
                        Some(Run { is_quiet: true, phase: Phase::Details, ..Run::default() });
                }
                (_, Some(summary)) => self.close(summary, tally),
                _ => {}
            }
            return;
        };
        match (banner, summary) {
            (Some("test session starts"), _) => {
                if run.nested == 0 {
                    run.line(line, tally);
                }
                run.nested += 1;
            }
            (Some(_), Some(_)) if run.nested > 0 => run.nested -= 1,
            _ if run.nested > 0 => {}
            (_, Some(summary)) => self.close(summary, tally),
            (Some("short test summary info"), _) => run.phase = Phase::ShortSummary,
            (Some("FAILURES" | "ERRORS" | "PASSES" | "XFAILURES" | "warnings summary"), _) => {
                run.settle(tally);
                run.phase = Phase::Details;
            }
            _ => run.line(line, tally),
        }
    }

    fn holds_floor(&self) -> bool {
        self.run.is_some()
    }

    fn finish(&mut self, tally: &mut Tally) {
        if let Some(run) = self.run.as_mut().filter(|run| !run.is_quiet) {
            run.settle(tally);
            tally.problem("pytest ended before its summary");
        }
    }
}

impl Pytest {
    fn close(&mut self, summary: &str, tally: &mut Tally) {
        let mut run = self.run.take().unwrap_or_default();
        run.settle(tally);
        // Every pytest under one wrapper script is given the same `--junitxml`.
        if self.last_named_none {
            tally.problem("one pytest run overwrote another's report; make each one verbose");
        }
        let passed = count(summary, "passed");
        self.last_named_none = run.by_id.is_empty() && passed.max(count(summary, "failed")) > 0;
        if !run.by_id.is_empty() {
            tally.expect_count("pytest", "passes", passed, run.passes);
        }
    }
}

impl Run {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        if line.starts_with(['_', '!'])
            && let Some(found) = regex!(
                r"^(?:_+ ERROR (collecting .+?) _+|!+ ((?:\w*Interrupt|stopping|_pytest|xdist).*?) !+)$"
            )
            .captures(line)
        {
            let (_, [what]) = found.extract();
            return tally.problem(format!("pytest did not run every test: {what}"));
        }
        match self.phase {
            Phase::Serial if line.starts_with("scheduling tests via ") => {
                self.phase = Phase::Distributed;
            }
            Phase::Serial => self.serial(line, tally),
            Phase::Distributed => {
                let worker =
                    regex!(r"^\[gw\d+\](?: \[[ \d/%]+\])? ([A-Z]+) (.+?::.+?)(?: <- .+)?$");
                if let Some((_, [word, id])) = worker.captures(line).map(|found| found.extract())
                    && let Some(outcome) = outcome(word)
                {
                    self.begin(id, tally);
                    self.hear(outcome, "", tally);
                }
            }
            Phase::Details => {}
            Phase::ShortSummary => self.short_summary(line, tally),
        }
    }

    fn serial(&mut self, line: &str, tally: &mut Tally) {
        let verdict = regex!(
            r"(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \((.*)\))?(?: +\[[ \d/%]+\]| +[\d.]+[mu]?s)?$"
        )
        .captures(line);
        let before =
            &line[..verdict.as_ref().map_or(line.len(), |found| found.get_match().start())];
        // Parameters may hold anything, so the short reading is only for when output follows the ID.
        let id = regex!(
            r"^([^\s:][^:]*\.\w+::[^\s\[]+)(?:(\[.*\])(?: <- \S+)? ?$|(\[.*?\])?(?: <- \S+)?(?: |$))"
        );
        let mut rest = before;
        if line.contains("::")
            && let Some(found) = id.captures(before)
        {
            let parameters = found.get(2).or(found.get(3)).map_or("", |it| it.as_str());
            let id = format!("{}{parameters}", &found[1]);
            if matches!(self.current, Some((index, None)) if self.by_id.get(&id) != Some(&index)) {
                // Under `-s`, the running test printed this.
                return;
            }
            self.begin(&id, tally);
            rest = &before[found.get_match().end()..];
        }
        if let Some(verdict) = verdict.filter(|_| !rest.ends_with("SUB")) {
            let reason = verdict.get(2).map_or("", |reason| reason.as_str());
            self.hear(outcome(&verdict[1]).unwrap_or(Outcome::Failed), reason, tally);
        } else if let Some(word) = regex!("^(?:PASSED|FAILED)").find(rest) {
            // Under `-s`, what teardown prints follows the verdict.
            self.hear(outcome(word.as_str()).unwrap_or(Outcome::Failed), "", tally);
        }
    }

    /// A test is named again for each subtest, for each rerun, and if its teardown fails.
    fn begin(&mut self, id: &str, tally: &mut Tally) {
        let known = self.by_id.get(id).copied();
        if !matches!(self.current, Some((index, None)) if known == Some(index)) {
            self.settle(tally);
        }
        let index = known.unwrap_or_else(|| {
            let index = tally.add(naming::pytest(id));
            tally[index].outcome = Outcome::Passed;
            self.by_id.insert(id.to_owned(), index);
            index
        });
        self.current = Some((index, None));
    }

    /// Anything before the last verdict was printed by the test.
    fn hear(&mut self, outcome: Outcome, reason: &str, tally: &mut Tally) {
        if let Some((index, heard)) = &mut self.current {
            *heard = Some(outcome);
            tally[*index].note(reason);
        }
    }

    fn settle(&mut self, tally: &mut Tally) {
        match self.current.take() {
            Some((index, Some(outcome))) => {
                self.passes += usize::from(outcome == Outcome::Passed);
                tally[index].outcome = tally[index].outcome.max(outcome);
            }
            Some((index, None)) => tally[index].never_finished(),
            None => {}
        }
    }

    fn short_summary(&self, line: &str, tally: &mut Tally) {
        let Some(("FAILED" | "ERROR", rest)) = line.split_once(' ') else { return };
        let mut ends = rest.match_indices(" - ").map(|(end, _)| end).chain([rest.len()]);
        if let Some((&index, end)) = ends.find_map(|end| Some((self.by_id.get(&rest[..end])?, end)))
        {
            tally[index].outcome = Outcome::Failed;
            tally[index].note(rest.get(end + 3..).unwrap_or(""));
        } else if let Some(found) = regex!(r"^ERROR ([^:]+?)(?: - |$)").captures(line) {
            tally.problem(format!("pytest did not run every test: collecting {}", &found[1]));
        }
    }
}

fn is_summary(text: &str) -> bool {
    regex!(r"^(?:\d+ [a-z ,\d]+|no tests ran) in [\d.]+(?:s| seconds)").is_match(text)
}

fn outcome(word: &str) -> Option<Outcome> {
    match word {
        "PASSED" => Some(Outcome::Passed),
        "SKIPPED" => Some(Outcome::Skipped),
        "XFAIL" | "XPASS" => Some(Outcome::ExpectedFailure),
        "FAILED" | "ERROR" => Some(Outcome::Failed),
        _ => None,
    }
}
