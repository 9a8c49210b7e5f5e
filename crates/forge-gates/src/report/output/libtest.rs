//! Reads `cargo test`: Cargo's target headings, and what each libtest binary prints under them.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use super::{Format, count, number};
use crate::report::tally::Tally;
use crate::report::{Outcome, TestResult, naming};

#[derive(Default)]
pub struct Libtest {
    target: Target,
    run: Option<Run>,
}

/// What Cargo last said it was running. Empty under `cargo test -q`.
#[derive(Default)]
struct Target {
    name: String,
    root: Option<Utf8PathBuf>,
}

/// One binary's output, from `running 3 tests` to `test result:`.
#[derive(Default)]
struct Run {
    start: usize,
    announced: usize,
    by_name: BTreeMap<String, usize>,
    phase: Phase,
    /// The tests in the latest `failures:` list.
    listed: Vec<Option<usize>>,
    /// The `no_run` examples, which libtest counts as passes.
    only_compiled: Vec<usize>,
}

#[derive(Default, Clone, Copy)]
enum Phase {
    #[default]
    BetweenTests,
    /// The test is named, and uncaptured output stands where its verdict belongs.
    Awaiting(usize),
    /// The test's verdict was mixed with uncaptured output, so a later one overrules it.
    Doubtful(usize),
    /// Captured output, of this test if any, is being replayed.
    Replay(Option<usize>),
    FailureList,
}

impl Format for Libtest {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        let Some(run) = &mut self.run else { return self.between_runs(line, tally) };
        if line.starts_with("test result: ") && run.is_summed_up_by(line, tally) {
            run.close(line, tally);
            self.run = None;
            // Doctests run in several batches under one heading, which names no root file.
            if self.target.root.is_some() {
                self.target = Target::default();
            }
        } else if line == "failures:" {
            run.listed.clear();
            run.phase = Phase::FailureList;
        } else if line == "successes:" {
            run.phase = Phase::Replay(None);
        } else if matches!(run.phase, Phase::Replay(_) | Phase::FailureList) {
            run.replay(line, tally);
        } else {
            run.progress(line, &self.target, tally);
            // Cargo speaks only once the binary is gone, perhaps on a line that it left open.
            let cargo =
                regex!(r"error: (?:doc)?test failed, to rerun|     Running \S.*\)$|   Doc-tests ");
            if let Some(found) = cargo.find(line) {
                self.finish(tally);
                self.between_runs(&line[found.start()..], tally);
            }
        }
    }

    fn holds_floor(&self) -> bool {
        self.run.is_some()
    }

    fn finish(&mut self, tally: &mut Tally) {
        let Some(run) = self.run.take() else { return };
        if let Phase::Awaiting(index) | Phase::Doubtful(index) = run.phase {
            tally[index].never_finished();
        }
        let target = std::mem::take(&mut self.target);
        tally.problem(format!("{} ended before its summary", binary(&target.name)));
    }
}

impl Libtest {
    fn between_runs(&mut self, line: &str, tally: &mut Tally) {
        if let Some(rest) = line.strip_prefix("running ") {
            self.run = regex!(r"^(\d+) tests?$").captures(rest).map(|found| Run {
                start: tally.len(),
                announced: number(&found[1]),
                ..Run::default()
            });
        } else if let Some(rest) = line.strip_prefix("     Running ") {
            let heading = regex!(r"^(?:unittests )?(.+?) \(.*[/\\](.+)-[0-9a-f]+(?:\.\w+)?\)$");
            self.target = heading.captures(rest).map_or_else(Target::default, |found| Target {
                name: found[2].to_owned(),
                root: Some(found[1].into()),
            });
        } else if let Some(name) = line.strip_prefix("   Doc-tests ") {
            self.target = Target { name: name.to_owned(), root: None };
        } else if line.starts_with("error: could not compile ") {
            tally.problem(line.trim_start_matches("error: "));
        }
    }
}

impl Run {
    fn progress(&mut self, line: &str, target: &Target, tally: &mut Tally) {
        let mut rest = line;
        if !matches!(self.phase, Phase::Awaiting(_))
            && line.contains(" ...")
            && let Some(found) = regex!(
                r"(?:^test (.+?)|test ([\w:#]+))(?: - (?:should panic|compile fail|compile))? +\.\.\.(?: |$)"
            )
            .captures(line)
        {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            let test = naming::cargo(&target.name, name);
            let file = test.file.clone().or(target.root.clone());
            let index = tally.add(TestResult { file, ..test });
            self.by_name.insert(name.to_owned(), index);
            self.only_compiled.extend(found[0].contains(" - compile ...").then_some(index));
            self.phase = Phase::Awaiting(index);
            rest = &line[found.get_match().end()..];
        }
        let (Phase::Awaiting(index) | Phase::Doubtful(index)) = self.phase else { return };
        let (word, reason) = rest.split_once(", ").unwrap_or((rest, ""));
        let touches = |verdict| rest.starts_with(verdict) || rest.ends_with(verdict);
        (tally[index].outcome, self.phase) = match word {
            "ignored" => (Outcome::Skipped, Phase::BetweenTests),
            _ if word.starts_with("bench:") => (Outcome::Skipped, Phase::BetweenTests),
            _ if rest == "ok" => (Outcome::Passed, Phase::BetweenTests),
            _ if rest == "FAILED" => (Outcome::Failed, Phase::BetweenTests),
            _ if touches("FAILED") => (Outcome::Failed, Phase::Doubtful(index)),
            _ if touches("ok") => (Outcome::Passed, Phase::Doubtful(index)),
            _ => return,
        };
        if word == "ignored" {
            tally[index].note(reason);
        }
    }

    fn replay(&mut self, line: &str, tally: &mut Tally) {
        let heading = line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"));
        if let Some(name) = heading {
            self.listed.clear();
            self.phase = Phase::Replay(self.by_name.get(name).copied());
        } else if let Phase::Replay(Some(index)) = self.phase {
            if is_panic(line) {
                tally[index].message = None;
            } else if is_backtrace(line) {
                self.phase = Phase::Replay(None);
            } else {
                tally[index].note(line);
            }
        } else if let Phase::FailureList = self.phase
            && let Some(name) = line.strip_prefix("    ")
            && self.listed.len() <= self.by_name.len()
        {
            self.listed.push(self.by_name.get(name).copied());
        }
    }

    /// Tells this run's summary from one that a test printed.
    fn is_summed_up_by(&self, summary: &str, tally: &Tally) -> bool {
        let total = ["passed", "failed", "ignored", "measured"].map(|label| count(summary, label));
        let failed = total[1];
        let agrees = match self.phase {
            Phase::FailureList => failed > 0 || self.listed.is_empty(),
            Phase::Replay(_) => failed == 0 && tally.count_since(self.start, Outcome::Failed) == 0,
            _ => true,
        };
        agrees && total.into_iter().fold(0, usize::saturating_add) == self.announced
    }

    fn close(&self, summary: &str, tally: &mut Tally) {
        for &index in self.listed.iter().flatten() {
            tally[index].outcome = Outcome::Failed;
        }
        if !self.by_name.is_empty() {
            let runner = binary(&tally[self.start].suite);
            let passed = tally.count_since(self.start, Outcome::Passed);
            tally.expect_count(&runner, "tests", self.announced, tally.len() - self.start);
            tally.expect_count(&runner, "passes", count(summary, "passed"), passed);
        }
        for &index in &self.only_compiled {
            tally[index].outcome = tally[index].outcome.max(Outcome::Skipped);
        }
    }
}

fn binary(target: &str) -> String {
    if target.is_empty() { "a test binary".to_owned() } else { format!("test binary `{target}`") }
}

/// Whether a panic's message follows this line.
pub fn is_panic(line: &str) -> bool {
    line.starts_with("thread '") && line.contains(" panicked at ") && line.ends_with(':')
}

/// Whether a panic's message ended before this line.
pub fn is_backtrace(line: &str) -> bool {
    line == "stack backtrace:" || line.starts_with("note: run with `RUST_BACKTRACE")
}
