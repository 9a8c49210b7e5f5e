//! What `read_file` makes of a report file, and how reports merge.

use forge_gates::report::{Outcome, read_file};
use insta::assert_snapshot;

use super::support::{FIXTURES, fixture, read_output, render};

fn check(text: &str) -> String {
    read_file(text).map_or_else(|error| format!("error: {error}"), |report| render(&report))
}

#[test]
fn real_runners() {
    for (name, text) in FIXTURES.iter().filter(|(name, _)| !name.ends_with(".txt")) {
        assert_snapshot!(*name, render(&read_file(text).unwrap()));
    }
}

#[test]
fn saved_output_reads_as_it_did_live() {
    for text in ["node_tap.txt", "bats.txt", "go_json_1_19.txt", "go_json_1_26.txt"].map(fixture) {
        assert_eq!(read_file(text).unwrap(), read_output(text));
    }
}

#[test]
fn junit_dialects() {
    let text = "\u{feff}<?xml version='1.0'?>
        <testsuite name='shop.CartTest' failures='1'>
          <testcase name='flaky' classname='shop.CartTest'><flakyFailure message='once'/></testcase>
          <testcase name='rerun'><failure>\x1b[31mboom\x1b[0m\0</failure><rerunFailure/></testcase>
          <testsuite name='Inner' file='cart.cc'>
            <testcase name='disabled' status='notrun' result='suppressed'/>
            <testcase name='ctest' status='fail'/>
            <testcase name='setup'><error message='no server'/></testcase>
          </testsuite>
          <testsuite name='Hook' errors='1'/>
          <testsuite name='Lost' tests='2'/>
        </testsuite>";
    assert_snapshot!(check(text), @r#"
    Failed Other [Inner in cart.cc] ctest
    Skipped Other [Inner in cart.cc] disabled
    Failed Other [Inner in cart.cc] setup: "no server"
    Passed Other [shop.CartTest] flaky
    Failed Other [shop.CartTest] rerun: "boom"
    problem: suite `Hook` failed outside its tests
    problem: suite `Lost` counted tests, but named none
    "#);
}

#[test]
fn other_files_are_errors() {
    let texts = ["", "all good", "<coverage/>", "<testsuite><testcase", "{}", "{\"testResults\":["];
    assert_snapshot!(texts.map(check).join("\n"), @"
    error: the report is not JUnit XML, Jest JSON, TAP or go test JSON
    error: the report is not JUnit XML, Jest JSON, TAP or go test JSON
    error: the report is not JUnit XML, Jest JSON, TAP or go test JSON
    error: the report is not well-formed XML: the root node was opened but never closed
    error: the report is not Jest or Vitest JSON: missing field `testResults` at line 1 column 2
    error: the report is not Jest or Vitest JSON: EOF while parsing a list at line 1 column 16
    ");
}

#[test]
fn a_test_in_both_output_and_file_counts_once() {
    for (output, file) in [
        ("pytest.txt", "pytest.xml"),
        ("nextest.txt", "nextest.xml"),
        ("node_spec_26.txt", "node.xml"),
    ] {
        let mut report = read_output(fixture(output));
        let before = report.tests.len();
        report.merge(read_file(fixture(file)).unwrap());
        assert_eq!(report.tests.len(), before, "{output}");
    }
}

#[test]
fn namesakes_in_different_files_both_stay() {
    let mut report = read_file(fixture("jest.json")).unwrap();
    let before = report.tests.len();
    report.merge(read_file(&fixture("jest.json").replace("cart.test", "till.test")).unwrap());
    assert_eq!(report.tests.len(), 2 * before);
}

#[test]
fn the_worse_account_of_a_test_stands() {
    let mut report = read_output("1..1\nok 1 - a");
    report.merge(read_output("1..1\nnot ok 1 - a"));
    assert_eq!(report.tests.iter().map(|test| test.outcome).collect::<Vec<_>>(), [Outcome::Failed]);
}
