//! What `OutputReader` makes of a run's output.

use forge_gates::report::{OutputReader, Report};
use insta::assert_snapshot;

use super::support::{FIXTURES, fixture, read_output, render};

fn check(text: &str) -> String {
    render(&read_output(text))
}

#[test]
fn real_runners() {
    for (name, text) in FIXTURES.iter().filter(|(name, _)| name.ends_with(".txt")) {
        assert_snapshot!(*name, check(text));
    }
}

#[test]
fn colour_and_line_ends_do_not_matter() {
    for (name, text) in FIXTURES {
        let painted: String =
            text.lines().flat_map(|it| ["\x1b[1;32m", it, "\x1b(B\x1b[m\r\n"]).collect();
        assert_eq!(read_output(&painted), read_output(text), "{name}");
    }
}

#[test]
fn runners_in_a_row_read_as_they_do_alone() {
    let names = [
        "cargo.txt",
        "pytest.txt",
        "go_verbose.txt",
        "node_tap.txt",
        "unittest_3_13.txt",
        "bats.txt",
        "nextest.txt",
    ];
    let mut apart = Report::default();
    names.iter().for_each(|name| apart.merge(read_output(fixture(name))));
    assert_eq!(check(&names.map(fixture).concat()), render(&apart));
}

#[test]
fn lookalikes_outside_a_run_are_not_results() {
    let text = "test a ... ok\nok 1 - a\nok\n--- PASS: TestA (0.00s)\n✔ built (12ms)\n\
        tests (a.b)\ndone\na.py::test_a PASSED\n        PASS [   0.001s] shop a\n";
    assert_eq!(check(text), "");
}

#[test]
fn a_run_cut_short_says_so() {
    assert_snapshot!(check("running 2 tests\ntest a ... okay so far\n"), @r#"
    Failed Cargo [] a: "started but never finished"
    problem: a test binary ended before its summary
    "#);
    assert_snapshot!(check("=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n"), @r#"
    Passed Go [] TestA
    Failed Go [] TestB: "started but never finished"
    problem: a go package ended before its summary
    "#);
    assert_snapshot!(check("TAP version 13\n# Subtest: a\n    ok 1 - b\n    # Subtest: c\n"), @r#"
    Failed Other [] a: "started but never finished"
    Passed Other [] a | b
    Failed Other [] a | c: "started but never finished"
    problem: TAP ended without a plan
    "#);
    assert_snapshot!(check("    Starting 2 tests across 1 binary\n        SLOW [> 60.000s] shop a\n"), @"
    Failed Cargo [shop] a
    problem: nextest ended before its summary
    ");
}

#[test]
fn results_that_cannot_be_trusted_are_problems() {
    assert_snapshot!(check("error: could not compile `shop` (lib test) due to 1 previous error"), @"
    problem: could not compile `shop` (lib test) due to 1 previous error
    ");
    assert_snapshot!(check("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tshop\t(cached)"), @"
    Passed Go [shop] TestA
    problem: go package `shop` was not run: its results are from the cache
    ");
    assert_snapshot!(check("=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nFAIL\tshop\t0.1s"), @"
    Passed Go [shop] TestA
    problem: go package `shop` failed outside its tests
    ");
    assert_snapshot!(check("running 1 test\ntest a ... ok\ntest b ... ok\ntest result: ok. 1 passed;"), @"
    Passed Cargo [] a
    Passed Cargo [] b
    problem: a test binary counted 1 passes, but named 2
    problem: a test binary counted 1 tests, but named 2
    ");
}

#[test]
fn tap_directives_and_plans() {
    assert_snapshot!(check("ok 1\nnot ok 2 b # todo soon\nok 3 - c \\# SKIP\nok 4 d # Skipped: no\n1..4"), @r#"
    Passed Other [] 1
    ExpectedFailure Other [] b: "soon"
    Passed Other [] c # SKIP
    Skipped Other [] d: "no"
    "#);
    assert_snapshot!(check("1..3\nok - a\nnot ok - b # SKIP\nBail out! no database"), @"
    Passed Other [] a
    Failed Other [] b
    problem: TAP stopped early: Bail out! no database
    problem: the TAP plan counted 3 tests, but named 2
    ");
    assert_snapshot!(check("TAP version 14\n1..1\n    1..2\n    ok 1 - b\nok 1 - a\n1..1\nok 1 - c"), @"
    Passed Other [] a
    Passed Other [] a | b
    Passed Other [] c
    problem: the TAP plan counted 2 tests, but named 1
    ");
}

#[test]
fn endless_results_stop_at_a_limit() {
    let mut reader = OutputReader::default();
    let package = "p".repeat(60_000);
    (0..5_000).for_each(|test| reader.line(&format!("=== RUN   Test{test}")));
    reader.line(&format!("ok  \t{package}\t0.1s"));
    let report = reader.finish();
    assert!(report.tests.is_empty());
    assert!(report.problems.contains(&"there were too many results to keep them all".to_owned()));
}
