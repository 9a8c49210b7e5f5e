//! Finds the tests that show nothing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::codebase::{JAVASCRIPT, PYTHON, RUST, has_ending};
use super::{Analyser, Category, Codebase, Finding, Priority};
use crate::location::Location;
use crate::source::{Assertions, Conduct, Marker, Naming, is_test_file};

/// How many tests there are, and how many have each fault. A test counts under its first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quality {
    /// All that were read.
    pub total: usize,
    /// Skipped wherever they are run, or hidden by a later test of the same name.
    pub skipped: usize,
    /// Marked to run alone, so that their neighbours do not.
    pub focused: usize,
    /// With no assertion that can fail.
    pub assert_nothing: usize,
    /// Touching nothing but their own mocks.
    pub only_mocks: usize,
}

pub(super) fn judge(codebase: &Codebase) -> (Quality, Vec<Finding>) {
    let helpers = codebase.sources.values().flat_map(|source| &source.asserting);
    let helpers: BTreeSet<_> = helpers.map(String::as_str).collect();
    let (mut quality, mut findings) = (Quality::default(), Vec::new());
    let files = codebase.programs().filter(|path| {
        has_ending(path, RUST)
            || has_ending(path, JAVASCRIPT)
            || has_ending(path, PYTHON) && is_test_file(path)
    });
    for path in files {
        let source = &codebase.sources[path];
        for Conduct { test, never_runs, is_all_mock, delegates } in &source.tests {
            quality.total += 1;
            let code = source.text.get(test.span.clone()).unwrap_or_default();
            let leans_on_helper = || {
                code.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|it| helpers.contains(it))
            };
            let (count, priority, rule, fault) = if test.naming == Naming::Shadowed {
                let fault = "never runs: a later test has the same name";
                (&mut quality.skipped, Priority::P1, "shadowed-test", fault)
            } else if *never_runs {
                (&mut quality.skipped, Priority::P2, "skipped-test", "is always skipped")
            } else if test.marker == Some(Marker::Only) {
                let fault = "is marked to run alone, which skips the others";
                (&mut quality.focused, Priority::P1, "focused-test", fault)
            } else if test.assertions == Assertions::Read(Vec::new())
                && test.marker != Some(Marker::ExpectedFailure)
                && !delegates
                && !leans_on_helper()
                && !passes_by_ending(&test.path, code)
            {
                let fault = "has no assertion that can fail";
                (&mut quality.assert_nothing, Priority::P2, "asserts-nothing", fault)
            } else if *is_all_mock {
                let fault = "touches nothing but its own mocks";
                (&mut quality.only_mocks, Priority::P2, "only-mocks", fault)
            } else {
                continue;
            };
            *count += 1;
            let location = Location { file: path.to_owned(), line: test.line };
            let message = format!("`{}` {fault}", test.path.join(" > "));
            let kind = (priority, Category::Tests);
            findings.push(Finding::new(Analyser::BuiltIn, kind, location, rule, &message));
        }
    }
    (quality, findings)
}

/// Whether getting to its end is all that a test is meant to show: its name says so, or it sets a
/// time limit that fails it.
fn passes_by_ending(path: &[String], code: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let not = "no|not|never|without|(does|do|did|should|must|wo|ca)nt";
        let harm =
            "panic|rais|throw|crash|fail|error|exception|reject|hang|block|deadlock|overflow";
        Regex::new(&format!("({not})(an?|any)?({harm})|smoke|compiles")).expect("it is valid")
    });
    static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
        let waits = r"\.(communicate|wait|result)\([^)]*timeout|\b(wait_for|recv_timeout)\(";
        Regex::new(&format!(r"{waits}|(mark\.|asyncio\.|[^.\w])timeout\(")).expect("it is valid")
    });
    let letters = |name: &String| name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    path.iter().any(|name| NAME.is_match(&letters(name))) || LIMIT.is_match(code)
}
