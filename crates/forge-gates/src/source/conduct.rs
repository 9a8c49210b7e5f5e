//! What each test of a file really does, beyond what it asserts.

use camino::Utf8Path;

use super::code::{Code, Tokens};
use super::language::Language;
use super::sight::call_bracket;
use super::{Assertions, Marker, Naming, TestCase, is_test_file, mocks, outline, skips};

/// A test, and how it conducts itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conduct {
    /// The test.
    pub test: TestCase,
    /// Whether it is skipped wherever it is run.
    pub never_runs: bool,
    /// Whether it makes a mock and touches nothing else.
    pub is_all_mock: bool,
    /// Whether it leaves its checks to code that cannot be followed from here.
    pub delegates: bool,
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
            delegates: delegates(&code, item.body.clone()),
            is_all_mock: mocks::is_all_mock(&code, item.body),
            test,
        }
    });
    conduct.collect()
}

/// A JavaScript test whose function is written elsewhere, that hands on the runner's `t`, or that
/// has the compiler check types, as in `equal<A, B>()`.
fn delegates(code: &Code, body: Tokens) -> bool {
    let hands_on = |at| {
        code.text(at) == "t"
            && matches!(code.before(at, 1), "(" | ",")
            && matches!(code.text(at + 1), ")" | ",")
    };
    let checks_types = |at| {
        let is_statement = || code.starts_line(code.name_start(at));
        code.sign(at + 1) == b'<'
            && is_statement()
            && call_bracket(code, at).is_some_and(|it| code.inside(it).is_empty())
    };
    code.language == Language::JavaScript
        && (!matches!(code.before(body.start, 1), "{" | "=>")
            || code.source[code.start(body.start.saturating_sub(1))..code.start(body.end)]
                .contains("@ts-expect-error")
            || body.clone().any(|at| hands_on(at) || checks_types(at)))
}

/// The names of a file's functions through which a test in another file may assert.
pub fn asserting_helpers(path: &Utf8Path, text: &str) -> Vec<String> {
    let language = Language::of(path).filter(|it| {
        is_test_file(path)
            || *it == Language::Rust
                && (text.contains("#[cfg(test)]") || text.contains("#[track_caller]"))
    });
    let Some(code) = language.and_then(|it| Code::new(it, text)) else { return Vec::new() };
    let mut outline = outline(&code, path);
    let tests: Vec<_> = outline.tests.drain(..).map(|test| test.item.body).collect();
    outline.helpers.definitions.retain(|(_, body)| !tests.contains(body));
    let helpers = outline.finish_helpers().into_iter();
    let asserting = helpers.filter(|it| it.assertions != Assertions::Read(Vec::new()));
    // This is how a function that panics on its caller's behalf is marked.
    let marked = code.all().filter(|&at| code.reads(at, &["[", "track_caller", "]"]));
    let marked =
        marked.filter_map(|at| code.top_level(at..usize::MAX).find(|&it| code.text(it) == "fn"));
    asserting.flat_map(|it| it.path).chain(marked.map(|at| code.text(at + 1).to_owned())).collect()
}
