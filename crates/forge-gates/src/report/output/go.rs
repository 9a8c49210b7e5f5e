//! Reads `go test -json` and `go test -v`. A test with subtests has a result of its own as well.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::Format;
use crate::report::tally::Tally;
use crate::report::{Outcome, naming};

/// `go test -json`, in which the events of several packages interleave.
#[derive(Default)]
pub struct Events {
    packages: BTreeMap<String, Package>,
}

/// `go test -v`, which prints a package at a time and names it last.
#[derive(Default)]
pub struct Verbose {
    package: Package,
    start: usize,
    /// The test that is printing.
    speaker: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'a> {
    action: &'a str,
    #[serde(default)]
    package: &'a str,
    #[serde(default, borrow)]
    test: Cow<'a, str>,
    #[serde(default, borrow)]
    output: Cow<'a, str>,
}

/// The tests of one test binary.
#[derive(Default)]
struct Package {
    tests: BTreeMap<String, Test>,
    /// Whether the binary printed its closing `PASS` or `FAIL`, which a crash prevents.
    concluded: bool,
}

struct Test {
    index: usize,
    /// The worst outcome of earlier rounds under `-count`.
    earlier: Outcome,
    /// The last verdict of this round: any before it was printed by the test.
    verdict: Option<Outcome>,
}

impl Format for Events {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        if !line.starts_with("{\"Time\":") && !line.starts_with("{\"Action\":") {
            return;
        }
        let Ok(event) = serde_json::from_str::<Event>(line) else { return };
        let (name, output) = (event.package, event.output.trim_end());
        match (event.action, &*event.test) {
            // Benchmarks start like tests, but get no verdict.
            ("run", test) if !test.starts_with("Benchmark") => {
                self.packages.entry(name.to_owned()).or_default().begin(name, test, tally);
            }
            ("pass" | "fail" | "skip", "") => {
                if let Some(package) = self.packages.remove(name) {
                    package.close(name, event.action == "fail", tally);
                } else if event.action == "fail" {
                    tally.problem(failed_early(name));
                }
            }
            ("output", "") if is_cached(output) => tally.problem(cached(name)),
            (action, test) => match self.packages.get_mut(name) {
                Some(package) if action == "output" => package.output(test, output, tally),
                Some(package) => package.conclude(test, action),
                None => {}
            },
        }
    }

    fn holds_floor(&self) -> bool {
        false
    }

    fn finish(&mut self, tally: &mut Tally) {
        for (name, package) in std::mem::take(&mut self.packages) {
            package.close(&name, true, tally);
        }
    }
}

impl Format for Verbose {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        if let Some(rest) = line.strip_prefix("=== ") {
            let Some((verb, test)) = rest.split_once(' ') else { return };
            test.trim_start().clone_into(&mut self.speaker);
            if verb == "RUN" && regex!("^(?:Test|Example|Fuzz)").is_match(&self.speaker) {
                self.package.begin("", &self.speaker, tally);
            }
        } else if let Some(rest) = line.strip_prefix("ok  \t").or(line.strip_prefix("FAIL\t")) {
            let name = rest.split(['\t', ' ']).next().unwrap_or(rest);
            if is_cached(line) && self.holds_floor() {
                tally.problem(cached(name));
            } else if line.ends_with(" failed]") {
                tally.problem(failed_early(name));
            }
            self.close(name, line.starts_with("FAIL"), tally);
        } else if self.holds_floor() {
            // Output with no final line break runs into the verdict.
            match regex!(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$").captures(line) {
                Some(found) => self.package.conclude(&found[2], &found[1].to_lowercase()),
                None => self.package.output(&self.speaker, line, tally),
            }
        }
    }

    fn holds_floor(&self) -> bool {
        !self.package.tests.is_empty()
    }

    fn finish(&mut self, tally: &mut Tally) {
        self.close("", true, tally);
    }
}

impl Verbose {
    fn close(&mut self, name: &str, failed: bool, tally: &mut Tally) {
        if self.holds_floor() {
            std::mem::take(&mut self.package).close(name, failed, tally);
            tally.name_since(self.start, name, |test, name| test.suite = name);
            self.start = tally.len();
        }
    }
}

impl Package {
    fn begin(&mut self, package: &str, name: &str, tally: &mut Tally) {
        self.concluded = false;
        let test = self.tests.entry(name.to_owned()).or_insert_with(|| Test {
            index: tally.add(naming::go(package, name)),
            earlier: Outcome::Passed,
            verdict: None,
        });
        test.earlier = test.verdict.take().map_or(test.earlier, |last| last.max(test.earlier));
    }

    fn conclude(&mut self, name: &str, action: &str) {
        let verdict = match action {
            "pass" => Outcome::Passed,
            "skip" => Outcome::Skipped,
            "fail" => Outcome::Failed,
            _ => return,
        };
        if let Some(test) = self.tests.get_mut(name) {
            test.verdict = Some(verdict);
        }
    }

    fn output(&mut self, name: &str, line: &str, tally: &mut Tally) {
        if matches!(line, "PASS" | "FAIL") {
            self.concluded = true;
        } else if let Some(test) = self.tests.get(name)
            && !self.concluded
            && !regex!(r"^(?:=== | *--- |FAIL\t)").is_match(line)
        {
            tally[test.index].note(line);
        }
    }

    fn close(self, name: &str, failed: bool, tally: &mut Tally) {
        for test in self.tests.values() {
            match test.verdict {
                Some(verdict) => tally[test.index].outcome = verdict.max(test.earlier),
                None => tally[test.index].never_finished(),
            }
        }
        let package =
            if name.is_empty() { "a go package" } else { &format!("go package `{name}`") };
        let explained =
            self.tests.values().any(|test| tally[test.index].outcome == Outcome::Failed);
        if !self.concluded {
            tally.problem(format!("{package} ended before its summary"));
        } else if failed && !explained && !name.is_empty() {
            tally.problem(format!("{package} failed outside its tests"));
        }
    }
}

fn is_cached(line: &str) -> bool {
    line.starts_with("ok  \t") && line.contains("\t(cached)")
}

fn cached(package: &str) -> String {
    format!("go package `{package}` was not run: its results are from the cache")
}

fn failed_early(package: &str) -> String {
    format!("go package `{package}` failed to build or start")
}
