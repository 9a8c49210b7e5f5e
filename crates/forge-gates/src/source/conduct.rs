//! What each test of a file really does, beyond what it asserts.

use camino::Utf8Path;

use super::code::Code;
use super::language::Language;
use super::{Marker, Naming, TestCase, mocks, outline, skips};

/// A test, and how it conducts itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conduct {
    /// The test.
    pub test: TestCase,
    /// Whether it is skipped wherever it is run.
    pub never_runs: bool,
    /// Whether it makes a mock and touches nothing else.
    pub is_all_mock: bool,
}

/// The tests in a file, in source order.
pub fn read_conduct(path: &Utf8Path, text: &str) -> Vec<Conduct> {
    let language = Language::of(path).filter(|it| it.may_hold_tests(path, text));
    let Some(code) = language.and_then(|it| Code::new(it, text)) else { return Vec::new() };
    let mut outline = outline(&code, path);
    outline.tests.sort_by_key(|test| test.item.tokens.start);
    let items: Vec<_> = outline.tests.iter().map(|test| test.item.clone()).collect();
    let skipped = skips::unconditional(&code);
    let tests = outline.finish(|_, _| true).into_iter().zip(items);
    let conduct = tests.map(|(test, item)| {
        let own = code.bytes(&item.tokens);
        let is_covered = || skipped.iter().any(|it| it.start < own.end && own.start < it.end);
        Conduct {
            never_runs: test.naming == Naming::Shadowed
                || test.marker == Some(Marker::Skip) && is_covered(),
            is_all_mock: mocks::is_all_mock(&code, item.body),
            test,
        }
    });
    conduct.collect()
}
