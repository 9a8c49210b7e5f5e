//! Tells a file's language from its name, and whether it is worth reading for tests.

use camino::Utf8Path;
use memchr::memmem;

use super::{javascript, rust};

/// A family of languages that are read alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Rust,
    Python,
    JavaScript,
    Go,
    /// Any other with `//` comments.
    Braced,
    /// Any other with `#` comments.
    Scripted,
}

impl Language {
    pub fn of(path: &Utf8Path) -> Option<Self> {
        Some(match path.extension()? {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            "go" => Self::Go,
            "java" | "kt" | "kts" | "scala" | "groovy" | "cs" | "php" | "swift" | "dart" | "c"
            | "cc" | "cpp" | "cxx" | "m" | "mm" | "zig" | "sol" => Self::Braced,
            "rb" | "cr" | "ex" | "exs" | "sh" | "bash" | "zsh" | "bats" => Self::Scripted,
            _ => return None,
        })
    }

    /// Rules out most files that hold no test, at the speed of a substring search.
    pub fn may_hold_tests(self, path: &Utf8Path, text: &str) -> bool {
        let has = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).is_some();
        // Production code has functions such as `test_connection`, so a name alone is not enough.
        let is_test_code = |signs: &[&str]| is_test_file(path) || signs.iter().any(|it| has(it));
        match self {
            Self::Rust => rust::may_hold_tests(text),
            Self::JavaScript => javascript::may_hold_tests(text),
            Self::Go => path.as_str().ends_with("_test.go"),
            Self::Python => has("def test") && is_test_code(&["pytest", "TestCase", "assert "]),
            Self::Braced => {
                is_test_code(&["@Test", "[Test", "[Fact", "[Theory", "TEST", "TestCase", "test \""])
            }
            Self::Scripted => is_test_code(&["@test", "Minitest", "RSpec", "ExUnit"]),
        }
    }
}

/// Whether a file is written in a programming language that this crate knows.
pub fn is_program(path: &Utf8Path) -> bool {
    Language::of(path).is_some()
}

/// Whether a path, relative to the project's root, names test code or its fixtures by the
/// conventions of any common language.
pub fn is_test_file(path: &Utf8Path) -> bool {
    let mut parts = path.as_str().rsplit(['/', '\\']);
    let name = parts.next().unwrap_or_default();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_source = Language::of(path).is_some()
        || matches!(extension, "h" | "hpp" | "lua" | "pl" | "hs" | "clj" | "erl" | "fs" | "R");
    // A `spec` folder holds RSpec's tests in one project and prose requirements in the next.
    let in_test_folder = parts.any(|folder| {
        matches!(folder, "test" | "tests" | "Tests" | "__tests__" | "__mocks__" | "__snapshots__")
            || matches!(folder, "testdata" | "androidTest")
            || is_source && (matches!(folder, "spec" | "e2e") || ends_with_test_word(folder))
    });
    let is_named_so = ends_with_test_word(stem)
        || matches!(stem, "conftest" | "test" | "tests")
        || ["test_", "test-", "tests_"].iter().any(|prefix| stem.starts_with(prefix))
        || [".spec", "_spec", "-spec", "Spec", ".cy", ".e2e"].iter().any(|it| stem.ends_with(it))
        || stem.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    in_test_folder || extension == "bats" || is_source && is_named_so
}

fn ends_with_test_word(name: &str) -> bool {
    let name = name.strip_suffix('s').unwrap_or(name);
    name.ends_with("Test")
        || name.ends_with("_unittest")
        || name.strip_suffix("test").is_some_and(|rest| rest.ends_with(['_', '-', '.']))
}
