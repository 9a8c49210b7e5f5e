//! Loads fixtures, and prints a report as one line for each test.

use std::fmt::Write;

use forge_gates::report::{OutputReader, Report};

macro_rules! fixtures {
    ($($name:literal)*) => {
        /// Every fixture's file name and text.
        pub const FIXTURES: &[(&str, &str)] = &[$(($name, include_str!(concat!("fixtures/", $name)))),*];
    };
}

fixtures! {
    "bats.txt" "cargo.txt" "cargo_nocapture.txt" "cargo_quiet.txt" "nextest.txt" "nextest.xml"
    "go_json_1_19.txt" "go_json_1_26.txt" "go_verbose.txt"
    "jest.json" "jest.xml" "mocha.xml" "vitest.json" "vitest.xml"
    "node.xml" "node_spec_20.txt" "node_spec_26.txt" "node_tap.txt"
    "pytest.txt" "pytest.xml" "pytest_crash.txt" "pytest_twice.txt" "pytest_uncaptured.txt"
    "pytest_xdist.txt" "unittest_3_9.txt" "unittest_3_13.txt" "unittest_crash.txt"
}

pub fn fixture(name: &str) -> &'static str {
    FIXTURES.iter().find(|(file, _)| *file == name).expect("a listed fixture").1
}

pub fn read_output(text: &str) -> Report {
    let mut reader = OutputReader::default();
    text.split_inclusive('\n').for_each(|line| reader.line(line));
    reader.finish()
}

pub fn render(report: &Report) -> String {
    let mut text = String::new();
    for test in &report.tests {
        let file = test.file.as_ref().map(|file| format!(" in {file}")).unwrap_or_default();
        let message = test.message.as_ref().map(|it| format!(": {it:?}")).unwrap_or_default();
        let (outcome, runner, path) = (test.outcome, test.runner, test.path.join(" | "));
        writeln!(text, "{outcome:?} {runner:?} [{}{file}] {path}{message}", test.suite).unwrap();
    }
    report.problems.iter().for_each(|problem| writeln!(text, "problem: {problem}").unwrap());
    text
}
