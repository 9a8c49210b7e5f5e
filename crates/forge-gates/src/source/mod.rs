//! Finds the tests in a source file: their names, their comments and what they assert.

mod assertions;
mod code;
mod conditions;
mod conduct;
mod fingerprint;
mod flow;
mod go;
mod imports;
mod javascript;
mod language;
mod lexer;
mod matching;
mod mocks;
mod other;
mod outline;
mod python;
mod rust;
mod sight;
mod skips;
mod substance;
mod tables;
#[cfg(test)]
mod tests;
mod truth;

use std::ops::Range;

use camino::Utf8Path;

use self::code::Code;
pub use self::conduct::{Conduct, asserting_helpers, read_conduct};
pub use self::imports::{Import, Target, read_imports};
use self::language::Language;
pub use self::language::{is_program, is_test_file};
pub use self::matching::ResultIndex;
use self::outline::Outline;
pub use self::substance::{test_only_lines, working_lines};
use crate::digest::Digest;

/// One test as it is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestCase {
    /// Enclosing modules, classes or groups within the file, outermost first, then its own name.
    pub path: Vec<String>,
    /// The line of its name, from 1.
    pub line: u32,
    /// Its bytes in the file, from the first comment or attribute on it to the end of its body.
    pub span: Range<usize>,
    /// The bytes in which a mention speaks for this test: comments and attributes on it or on what
    /// encloses it, its docstring, and comments in it. Never strings or code in its body, and never
    /// a comment on the file as a whole.
    pub notes: Vec<Range<usize>>,
    /// What it asserts.
    pub assertions: Assertions,
    /// The rows of the tables that it loops over, which may be written outside it.
    pub rows: Vec<Range<usize>>,
    /// A marker on it, or on what encloses it, that changes whether or how it runs.
    pub marker: Option<Marker>,
    /// The digest of its code without its name, comments and layout.
    pub digest: Digest,
    /// How the names that a runner reports for it follow from `path`.
    pub naming: Naming,
}

/// How the names that a runner reports for a test follow from its path.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Naming {
    /// It is reported as it is written.
    #[default]
    Written,
    /// Each of its cases or subtests is reported under a further name.
    Cases,
    /// Its path holds placeholders, such as `%s` or `${name}`, that are filled in when it runs.
    Template,
    /// A template that a function declares, so it runs inside the groups of whoever calls that.
    Shared,
    /// It is also reported under these classes of the same file, which inherit it.
    Inherited(Vec<String>),
    /// It may be reported under this display name.
    Displayed(String),
    /// A later test of the same name replaces it, so no result is its own.
    Shadowed,
}

/// What a test asserts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Assertions {
    /// The assertions that can fail, in order. Those such as `assert!(true)` are left out.
    Read(Vec<Assertion>),
    /// The language's assertions are not understood.
    Unread,
}

/// One assertion that can fail.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Assertion {
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// The bytes that say what must hold, without the failure message.
    pub claim: Range<usize>,
    /// The bytes of a condition under which the test passes over it and checks nothing instead.
    pub condition: Option<Range<usize>>,
    /// If it is a call to a helper in the same file, the assertions that the helper makes.
    pub inner: Vec<Assertion>,
    /// The digest of its code without comments, layout and failure message.
    pub digest: Digest,
    /// The same with literal values blanked, so that a changed expectation keeps its shape.
    pub shape: Digest,
}

/// A marker that changes whether or how a test runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// Skipped or ignored, always or under a condition.
    Skip,
    /// Expected to fail.
    ExpectedFailure,
    /// Runs to the exclusion of its neighbours.
    Only,
}

/// The tests in a file, in source order. The path only tells the language and is not opened.
///
/// ```
/// use forge_gates::source::{Assertions, read_tests};
///
/// let tests = read_tests("test_sum.py".into(), "def test_sum():\n    assert 1 + 1 == 2\n");
/// assert_eq!(tests[0].path, ["test_sum"]);
/// assert_eq!(tests[0].assertions, Assertions::Read(vec![]));
/// ```
pub fn read_tests(path: &Utf8Path, text: &str) -> Vec<TestCase> {
    read_tests_where(path, text, |_, _| true)
}

/// The tests in a file whose `path` and `notes` satisfy `keep`. The others cost no search for
/// assertions and no digests.
pub fn read_tests_where(
    path: &Utf8Path,
    text: &str,
    keep: impl FnMut(&[String], &[Range<usize>]) -> bool,
) -> Vec<TestCase> {
    let Some(language) = Language::of(path).filter(|it| it.may_hold_tests(path, text)) else {
        return Vec::new();
    };
    let Some(code) = Code::new(language, text) else { return Vec::new() };
    outline(&code, path).finish(keep)
}

/// Whether two texts of a file differ at most in comments and layout. In a language that has no
/// reader, they must be equal.
pub fn is_same_code(path: &Utf8Path, texts: [&str; 2]) -> bool {
    let digest = |text| {
        let code = Code::new(Language::of(path)?, text)?;
        Some(fingerprint::Fingerprinter::new(&code).digest(code.all()))
    };
    texts[0] == texts[1] || digest(texts[0]).is_some_and(|it| Some(it) == digest(texts[1]))
}

/// The functions of a file of test code that holds no test, read as if they were tests.
pub fn read_helpers(path: &Utf8Path, text: &str) -> Vec<TestCase> {
    let language = Language::of(path).filter(|_| is_test_file(path));
    let Some(code) = language.and_then(|it| Code::new(it, text)) else { return Vec::new() };
    let outline = outline(&code, path);
    if outline.tests.is_empty() { outline.finish_helpers() } else { Vec::new() }
}

fn outline<'a>(code: &'a Code<'a>, path: &Utf8Path) -> Outline<'a> {
    let mut outline = Outline::new(code);
    match code.language {
        Language::Rust => rust::find(&mut outline, path),
        Language::Python => python::find(&mut outline),
        Language::JavaScript => javascript::find(&mut outline),
        Language::Go => go::find(&mut outline),
        Language::Braced | Language::Scripted => other::find(&mut outline),
    }
    outline
}
