//! Reads JUnit XML. It has no standard, so this accepts any layout and knows the common writers.

use roxmltree::{Document, Node, ParsingOptions};

use super::ReportError;
use crate::report::tally::{Tally, without_colour};
use crate::report::{Outcome, Report, Runner, TestResult, naming};

/// Which tool wrote the file, and so what `classname` and `name` mean.
#[derive(Clone, Copy, PartialEq)]
enum Writer {
    Pytest,
    Nextest,
    Jest,
    Vitest,
    Node,
    Go,
    Other,
}

pub fn read(text: &str) -> Result<Report, ReportError> {
    // Writers copy what tests print, including characters that XML forbids.
    let text = without_colour(text);
    let text = regex!(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:27|x1[bB]);(?:\[[\d;]*m)?")
        .replace_all(&text, "");
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options)?;
    let root = document.root_element();
    if !root.descendants().any(|node| is(node, "testsuite") || is(node, "testsuites")) {
        return Err(ReportError::Unrecognised);
    }
    let writer = Writer::of(root);
    let mut tally = Tally::default();
    for case in root.descendants().filter(|&node| is(node, "testcase")) {
        if !tally.is_full() {
            add(case, writer, &mut tally);
        }
    }
    for suite in root.descendants().filter(|&node| is(node, "testsuite")) {
        check_suite(suite, &mut tally);
    }
    Ok(tally.into_report())
}

fn add(case: Node, writer: Writer, tally: &mut Tally) {
    let mut test = writer.name(case);
    let detail;
    (test.outcome, detail) = outcome(case);
    if let Some(detail) = detail {
        let message = detail.attribute("message").filter(|text| !matches!(*text, "" | "true"));
        test.note(message.or(detail.text()).unwrap_or(""));
    }
    test.file = test.file.or(case.ancestors().find_map(|it| it.attribute("file")).map(Into::into));
    let previous = tally.len().checked_sub(1);
    match (writer, test.message.as_deref(), previous) {
        (Writer::Pytest, Some("collection failure"), _) => {
            let module = attribute(case, "name");
            tally.problem(format!("pytest did not run every test: collecting {module}"));
        }
        (Writer::Pytest, Some("collection skipped"), _) => {}
        // An interrupted pytest leaves an empty element for the test that it was running.
        (Writer::Pytest, ..) if !case.has_attribute("name") => {
            tally.problem("pytest did not run every test: it was interrupted");
        }
        // pytest writes a test twice if its teardown fails as well.
        (Writer::Pytest, _, Some(index))
            if (&tally[index].suite, &tally[index].path) == (&test.suite, &test.path) =>
        {
            tally[index].absorb(test);
        }
        _ => drop(tally.add(test)),
    }
}

/// The outcome, and the element that explains it. Surefire's `flakyFailure` marks an earlier try
/// of a test that then passed, and its `rerunFailure` stands beside a `failure`.
fn outcome<'a>(case: Node<'a, 'a>) -> (Outcome, Option<Node<'a, 'a>>) {
    let child = |name| case.children().find(|&node| is(node, name));
    let (failure, skipped) = (child("failure").or(child("error")), child("skipped"));
    let states = ["status", "result"].map(|name| attribute(case, name).to_lowercase());
    let state_in = |words: &[&str]| states.iter().any(|state| words.contains(&state.as_str()));
    match (failure, skipped.map(|skipped| attribute(skipped, "type"))) {
        (None, Some("pytest.xfail")) | (Some(_), Some("todo")) => {
            (Outcome::ExpectedFailure, skipped)
        }
        (Some(_), _) => (Outcome::Failed, failure),
        _ if state_in(&["fail", "failed", "failure", "error"]) => (Outcome::Failed, None),
        (None, Some(_)) => (Outcome::Skipped, skipped),
        _ if state_in(&["notrun", "disabled", "skipped", "ignored", "suppressed", "pending"]) => {
            (Outcome::Skipped, None)
        }
        _ => (Outcome::Passed, None),
    }
}

/// Writers count reruns and subtests in different ways, so only a flat contradiction is a problem.
fn check_suite(suite: Node, tally: &mut Tally) {
    let name = attribute(suite, "name");
    let claims = |what| attribute(suite, what).parse::<usize>().is_ok_and(|count| count > 0);
    let is_failure = |node: Node| {
        is(node, "failure")
            || is(node, "flakyFailure")
            || is(node, "flakyError")
            || (is(node, "testcase") && outcome(node).0 == Outcome::Failed)
    };
    if suite.children().any(|node| is(node, "error") || is(node, "failure"))
        || ((claims("failures") || claims("errors")) && !suite.descendants().any(is_failure))
    {
        tally.problem(format!("suite `{name}` failed outside its tests"));
    } else if claims("tests") && !suite.descendants().any(|node| is(node, "testcase")) {
        tally.problem(format!("suite `{name}` counted tests, but named none"));
    }
}

impl Writer {
    fn of(root: Node) -> Self {
        let writer = |node: Node| match (node.tag_name().name(), attribute(node, "name")) {
            ("testsuites", "pytest tests") | ("testsuite", "pytest") => Some(Self::Pytest),
            ("testsuites", "nextest-run") => Some(Self::Nextest),
            ("testsuites", "jest tests") => Some(Self::Jest),
            ("testsuites", "vitest tests") => Some(Self::Vitest),
            ("property", "go.version") => Some(Self::Go),
            _ if node.is_comment() && node.text()?.starts_with(" duration_ms ") => Some(Self::Node),
            _ => None,
        };
        root.descendants().find_map(writer).unwrap_or(Self::Other)
    }

    fn name(self, case: Node) -> TestResult {
        let name = attribute(case, "name");
        let suites = case.ancestors().filter(|&node| is(node, "testsuite"));
        let mut suites: Vec<&str> = suites.map(|suite| attribute(suite, "name")).collect();
        let suite = suites.first().copied().unwrap_or("");
        let class = case.attribute("classname").filter(|class| !class.is_empty()).unwrap_or(suite);
        let script = |path: Vec<&str>| naming::test(Runner::JavaScript, "", path);
        match self {
            Self::Pytest => naming::python(class, name),
            Self::Nextest => naming::cargo(class, name),
            Self::Go => naming::go(class, name),
            Self::Vitest => {
                TestResult { file: Some(class.into()), ..script(name.split(" > ").collect()) }
            }
            // jest-junit joins the titles with spaces, and names the suite after the outermost.
            Self::Jest => match name.strip_prefix(suite).and_then(|it| it.strip_prefix(' ')) {
                Some(title) if !suite.is_empty() => script(vec![suite, title]),
                _ => script(vec![name.trim_start()]),
            },
            Self::Node => {
                suites.reverse();
                suites.push(name);
                script(suites)
            }
            Self::Other => naming::test(Runner::Other, class, [name]),
        }
    }
}

fn is(node: Node, tag: &str) -> bool {
    node.tag_name().name() == tag
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    node.attribute(name).unwrap_or("")
}
