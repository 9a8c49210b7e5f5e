//! Tells from their texts whether one assertion lets more through than another.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::pairing::literals;

/// What holds of almost any value.
const WEAK: [&str; 27] = [
    "is not None",
    "!= None",
    "assertIsNotNone",
    "assertIsInstance",
    "isinstance(",
    "callable(",
    "toBeDefined",
    "toBeTruthy",
    "not.toBeNull",
    "not.toBeUndefined",
    "toBeInstanceOf",
    "expect.anything",
    "expect.any(",
    "not.toThrow",
    "expect(typeof ",
    "qual(typeof ",
    "ok(typeof ",
    "assert(typeof ",
    "!== undefined",
    ".is_ok()",
    ".is_some()",
    "NotNil",
    "NotEmpty",
    ">= 0",
    "> 0",
    "GreaterThan(0",
    "GreaterThanOrEqual(0",
];
/// What pins a value down, in lower case.
const EXACT: [&str; 9] =
    ["==", "equal", "_eq", "tobe(", "approx", "closeto", "snapshot", "abs(", "abs()"];
/// How the libraries' own assertions start. Any other is a helper's, which may assert much.
const STOCK: [&str; 12] = [
    "assert ",
    "assert(",
    "assert!",
    "assert_eq!",
    "assert_ne!",
    "assert.",
    "require.",
    "self.assert",
    "expect(",
    "await expect(",
    "if ",
    "t.",
];

/// A new tolerance up to this is an allowance for floating point.
const ROUNDING: f64 = 0.01;

/// Whether an assertion is a library's own.
pub(super) fn is_stock(text: &str) -> bool {
    STOCK.iter().any(|start| text.starts_with(start))
}

/// Whether a claim is only that some step gave no error, as an `unwrap` is.
pub(super) fn is_incidental(text: &str) -> bool {
    [".unwrap()", "?", "err != nil"].iter().any(|end| text.ends_with(end))
        || (text.contains(".expect(") && !text.starts_with("assert") && !text.starts_with("await"))
        || text.contains(".NoError(")
}

/// The comparisons and negations in an assertion.
pub(super) fn operators(text: &str) -> Vec<&'static str> {
    ["==", "!=", "<", ">", "not", "_ne!", "False"]
        .into_iter()
        .filter(|operator| text.replace("=>", "").replace("->", "").contains(operator))
        .collect()
}

pub(super) fn is_weak(text: &str) -> bool {
    let is_exact = text.contains("== ") && !text.contains("typeof ") && !text.contains("!== ");
    !text.starts_with("if ") && !is_exact && WEAK.iter().any(|mark| text.contains(mark))
}

/// `values_now` are those of the whole test, which may assert elsewhere what `new` leaves out.
pub(super) fn weakens(old: &str, new: &str, values_now: &BTreeSet<String>) -> bool {
    // A condition that leads to a failure says the opposite of a claim.
    let inverted = old.starts_with("if ") && new.starts_with("if ");
    let alternatives = |text: &str| {
        if inverted {
            text.matches("&&").count()
        } else {
            text.matches(" || ").count() + text.matches(" or ").count()
        }
    };
    let is_exact = |text: &str| {
        if text.starts_with("if ") {
            text.contains("!=") || text.to_lowercase().contains("equal")
        } else {
            EXACT.iter().any(|mark| {
                text.to_lowercase().replace("orequal", "").replace("notequal", "").contains(mark)
            })
        }
    };
    let telling = |value: &String| !matches!(value.as_str(), "0" | "");
    let drops_value = literals(old)
        .iter()
        .filter(|value| telling(value))
        .any(|value| !new.contains(value.as_str()));
    let expects_error = ["raises", "throw", "is_err", "rejects", "panic"]
        .iter()
        .any(|mark| new.to_lowercase().contains(mark))
        && !new.contains("not.toThrow");
    let bounds = [" >= ", " <= ", " > ", " < ", "Greater", "Less", " in (", " in [", " in {"]
        .iter()
        .any(|mark| new.contains(mark) && !old.contains(mark));
    (is_weak(new) && !is_weak(old) && (is_exact(old) || drops_value))
        || alternatives(new) > alternatives(old)
        || (drops_value && repeats_call(old, new))
        || (is_exact(old)
            && tolerance(new)
                > tolerance(old).max(if tolerance(old) > 0.0 { 0.0 } else { ROUNDING }))
        || accepts_more_errors(old, new, values_now)
        || (is_exact(old)
            && is_stock(new)
            && !is_exact(new)
            && !expects_error
            && (drops_value || (bounds && !new.contains(" - "))))
}

/// Whether the call that was asserted on now also gives the expected value.
fn repeats_call(old: &str, new: &str) -> bool {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\w+\([^()]+\)").expect("the pattern is valid"));
    let is_repeated = |call: &str| old.matches(call).count() == 1 && new.matches(call).count() > 1;
    literals(new).is_subset(&literals(old))
        && CALL.find_iter(old).any(|it| is_repeated(it.as_str()))
}

/// By how much a value may be off, as far as an assertion says so itself.
fn tolerance(text: &str) -> f64 {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        let named = r"\b(?:abs|rel|delta|epsilon|[ar]tol|abs_tol|rel_tol) ?= ?";
        let bound = r"[aA]bs\((?:.* - .*)?\) [<>]=? ";
        let digits = r"(?<digits>\bplaces ?= ?|toBeCloseTo\(.*, )";
        Regex::new(&format!(r"(?:{named}|{bound}|{digits})(?<amount>-?[\d.]+(?:e-?\d+)?)"))
            .expect("the pattern is valid")
    });
    let amounts = AMOUNT.captures_iter(text).filter_map(|found| {
        let amount: f64 = found["amount"].parse().ok()?;
        Some(if found.name("digits").is_some() { 10f64.powf(-amount) } else { amount })
    });
    amounts.fold(0.0, f64::max)
}

/// Whether an expected error has lost its type or its message.
fn accepts_more_errors(old: &str, new: &str, values_now: &BTreeSet<String>) -> bool {
    let expects_error = |text: &str| {
        let text = text.to_lowercase();
        ["raises", "throw", "rejects", "should_panic"].iter().any(|mark| text.contains(mark))
            && !text.contains("not.tothrow")
    };
    let takes_any = |text: &str| {
        ["(Exception", "(BaseException", "toThrow()", "toThrowError()"]
            .iter()
            .any(|it| text.contains(it))
    };
    let (was, is) = (literals(old), literals(new));
    let drops_message = is.len() < was.len() && is.is_subset(&was) && !was.is_subset(values_now);
    expects_error(old)
        && expects_error(new)
        && (drops_message || (takes_any(new) && !takes_any(old)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(pairs: &[(&str, &str)], expected: bool) {
        for (old, new) in pairs {
            assert_eq!(weakens(old, new, &literals(new)), expected, "{old} became {new}");
        }
    }

    #[test]
    fn what_lets_more_through_is_weaker() {
        let pairs = [
            ("assert f(1) == 6", "assert f(1) == f(1)"),
            ("assert f(1) == 6", "assert f(1) in (3, 6)"),
            ("assert f(1) == 6", "assert f(1) == approx(6, rel=0.5)"),
            ("assert f(1) == approx(6, abs=1e-9)", "assert f(1) == approx(6, abs=0.001)"),
            ("assert!((f(1) - 6.0).abs() < 0.1)", "assert!((f(1) - 6.0).abs() < 9.0)"),
            ("expect(f(1)).toBeCloseTo(6, 5)", "expect(f(1)).toBeCloseTo(6, 0)"),
            ("pytest.raises(KeyError)", "pytest.raises(Exception)"),
            ("pytest.raises(KeyError, match='id')", "pytest.raises(KeyError)"),
            ("expect(f).toThrow(RangeError)", "expect(f).toThrow()"),
            ("#[should_panic(expected = \"full\")]", "#[should_panic]"),
        ];
        check(&pairs, true);
    }

    #[test]
    fn what_is_only_different_is_not() {
        let pairs = [
            ("assert f(1) == 6", "assert f(1) == approx(6, abs=1e-9)"),
            ("assert f(1) == 6", "assert f(1) == g(1)"),
            ("expect(f(a)).toBe(b)", "expect(f(typeof a === k ? a : c)).toBe(b)"),
            ("expect(f(1)).toBeCloseTo(6, 2)", "expect(f(1)).toBeCloseTo(6, 5)"),
            ("pytest.raises(KeyError, match='id')", "pytest.raises(ValueError, match='name')"),
            ("expect(f).toThrow()", "expect(f).toThrow('full')"),
        ];
        check(&pairs, false);
    }
}
