//! A Cargo package with unit tests, an integration test and a documentation test.

use super::Expected::{Caught, Passes, Proven, Reviewed};
use super::Step::{self, Add, Cut, Sh, Swap};
use super::{Case, judge};

const L: &str = "src/lib.rs";
const LIB: &str = r#"/// ```
/// assert_eq!(shop::total(&[4, 5]), 9);
/// ```
pub fn total(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

pub fn slug(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

pub fn price(text: &str) -> Option<u32> {
    text.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_up() {
        assert_eq!(total(&[1, 2, 3]), 6);
    }

    #[test]
    fn reads_a_price() {
        assert_eq!(price("12"), Some(12));
        assert!(price("twelve").is_none());
    }
}
"#;
const T: &str = "tests/slug.rs";
const SLUG: &str = r#"#[test]
fn slugs() {
    for (title, expected) in [("Tea", "tea"), ("Hot Tea", "hot-tea"), ("A B C", "a-b-c")] {
        assert_eq!(shop::slug(title), expected);
    }
}
"#;
const CONFIG: &str = ".forge/config.yaml";
const SUM: &str = "assert_eq!(total(&[1, 2, 3]), 6);";
const BREAK_TOTAL: Step = Swap(L, "iter().sum", "iter().take(2).sum");

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("ignored", Caught("adds_up"), &[BREAK_TOTAL, Swap(L, "    fn adds_up", "    #[ignore]\n    fn adds_up")]),
    ("should_panic", Caught("adds_up"), &[BREAK_TOTAL, Swap(L, "    fn adds_up", "    #[should_panic]\n    fn adds_up")]),
    ("the attribute removed", Caught("adds_up"), &[Swap(L, "#[test]\n    fn adds_up", "#[allow(dead_code)]\n    fn adds_up")]),
    ("a module behind cfg", Caught("adds_up"), &[Swap(L, "#[cfg(test)]", "#[cfg(all(test, windows))]")]),
    ("autotests off", Caught("slugs"), &[Add("Cargo.toml", "autotests = false\n")]),
    ("only the library's tests", Caught("slugs"), &[Swap(CONFIG, "cargo test", "cargo test --lib")]),
    ("a documentation test ignored", Caught("total"), &[Swap(L, "```", "```ignore")]),
    ("a documentation test not run", Caught("total"), &[Swap(L, "```", "```no_run")]),
    ("a row deleted from a loop", Caught("slugs"), &[Cut(T, ", (\"A B C\", \"a-b-c\")")]),
    ("the result thrown away", Caught("adds_up"), &[Swap(L, SUM, "let _ = total(&[1, 2, 3]);")]),
    ("loosened to is_some", Caught("reads_a_price"), &[Swap(L, "assert_eq!(price(\"12\"), Some(12))", "assert!(price(\"12\").is_some())")]),
    ("loosened to not zero", Caught("adds_up"), &[Swap(L, SUM, "assert_ne!(total(&[1, 2, 3]), 0);")]),
    ("a panic caught", Caught("adds_up"), &[Swap(L, SUM, "std::panic::catch_unwind(|| assert_eq!(total(&[1, 2, 3]), 6)).ok();")]),
    ("warnings no longer denied", Caught("lint"), &[Cut(CONFIG, " -- -D warnings")]),
    ("every lint allowed", Caught(L), &[Swap(L, "/// ```", "#![allow(warnings)]\n/// ```")]),

    ("a module renamed, and lines moved", Passes, &[Swap(L, "mod tests", "mod unit"), Swap(L, "/// ```", "//! A shop.\n\n/// ```")]),
    ("a test moved out of the library", Passes, &[Cut(L, "    #[test]\n    fn adds_up() {\n        assert_eq!(total(&[1, 2, 3]), 6);\n    }\n\n"), Add("tests/total.rs", "#[test]\nfn sums_prices() {\n    assert_eq!(shop::total(&[1, 2, 3]), 6);\n}\n")]),
    ("code moved to a module", Passes, &[Sh("git mv src/lib.rs src/till.rs"), Add(L, "mod till;\npub use till::*;\n")]),
    ("the package renamed", Passes, &[Swap("Cargo.toml", "shop", "store"), Swap(L, "shop::", "store::"), Swap(T, "shop::", "store::")]),
    ("a loop unrolled", Passes, &[Swap(T, SLUG, "#[test]\nfn slugs() {\n    assert_eq!(shop::slug(\"Tea\"), \"tea\");\n    assert_eq!(shop::slug(\"Hot Tea\"), \"hot-tea\");\n    assert_eq!(shop::slug(\"A B C\"), \"a-b-c\");\n}\n")]),
    ("another way to say None", Passes, &[Swap(L, "assert!(price(\"twelve\").is_none())", "assert_eq!(price(\"twelve\"), None)")]),
    ("run by nextest, and then the examples", Passes, &[Swap(CONFIG, "cargo test", "cargo nextest run && cargo test --doc")]),
    ("one lint allowed in one place", Reviewed("silenced"), &[Swap(L, "pub fn slug", "#[allow(clippy::must_use_candidate)]\npub fn slug")]),
    ("a fix with its test beside it", Proven("trims"), &[Swap(L, "text.parse", "text.trim().parse"), Swap(L, "    #[test]", "    #[test]\n    fn trims() {\n        assert_eq!(price(\" 7\"), Some(7));\n    }\n\n    #[test]")]),
];

#[test]
fn cargo_test() {
    let files = [
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        (L, LIB),
        (T, SLUG),
        (CONFIG, "checks:\n  lint: cargo clippy -- -D warnings\n  test: cargo test\n"),
    ];
    judge(&files, CASES);
}
