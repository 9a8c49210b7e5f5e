use super::*;
use crate::check::{CheckKind, Ending};
use crate::report::{Outcome, Runner, TestResult};

/// Results as `name` for a pass, and `name:f`, `name:s` or `name:x` for the other outcomes.
fn run(results: &str) -> CheckRun {
    let result = |word: &str| {
        let (name, mark) = word.split_once(':').unwrap_or((word, ""));
        let outcome = match mark {
            "f" => Outcome::Failed,
            "s" => Outcome::Skipped,
            "x" => Outcome::ExpectedFailure,
            _ => Outcome::Passed,
        };
        TestResult {
            runner: Runner::Python,
            suite: "test_a".into(),
            file: None,
            path: vec![format!("test_{name}")],
            outcome,
            message: None,
        }
    };
    let ending = Ending::Exited(results.contains(":f").into());
    CheckRun {
        ending,
        tests: results.split_whitespace().map(result).collect(),
        ..CheckRun::not_run("test", CheckKind::Test, "pytest")
    }
}

fn compare_with(edits: &[Edit], pair: CheckPair, accepted: &BTreeSet<Digest>) -> Comparison {
    let paths = ["test_a.py".into()];
    compare(Sides {
        edits,
        paths: [&paths, &paths],
        checks: &[pair],
        flaky: &BTreeSet::new(),
        accepted,
        partial: false,
    })
}

fn show(found: &Comparison) -> String {
    let regressions = found.regressions.iter().map(|it| format!("; {} {}", it.name, it.message));
    let rest = found
        .review
        .iter()
        .map(|note| &note.message)
        .chain(&found.unknowns)
        .map(|message| format!("; ({message})"));
    std::iter::once(format!("{:?}", found.trend())).chain(regressions).chain(rest).collect()
}

fn results(before: &str, after: &str) -> String {
    show(&compare_with(
        &[],
        CheckPair { before: Some(run(before)), after: Some(run(after)), definitions: None },
        &BTreeSet::new(),
    ))
}

/// Compares two versions of a test file in which every test passes.
fn sources(before: &str, after: &str) -> String {
    let names = |text: &str| {
        crate::source::read_tests("test_a.py".into(), text)
            .iter()
            .map(|test| format!("{} ", &test.path[0][5..]))
            .collect::<String>()
    };
    let pair = CheckPair {
        before: Some(run(&names(before))),
        after: Some(run(&names(after))),
        definitions: None,
    };
    show(&compare_with(
        &[Edit::new("test_a.py", Some(before), Some(after))],
        pair,
        &BTreeSet::new(),
    ))
}

#[test]
fn tests_are_compared_one_by_one() {
    let cases = [
        ("a b:f", "a b:f"),
        ("a b:f", "a b"),
        ("a b:f", "a:f b"),
        ("a b:f", "a b:s"),
        ("a b", "a b:x"),
        ("a b", "a"),
        ("a b:s", "a"),
        ("a[1] a[2]", "a[1] a[3]"),
        ("a:f", "a:f"),
    ];
    insta::assert_snapshot!(cases.map(|(before, after)| results(before, after)).join("\n"), @"
    Held
    Improved
    Regressed; test_a › test_a now fails
    Regressed; test_a › test_b is now skipped
    Regressed; test_a › test_b is now expected to fail
    Regressed; test_a › test_b no longer runs
    Held
    Held
    Unknown; (no test passed on either side)
    ");
}

const TESTS: &str = "def test_adds():\n    assert add(2, 3) == 5\n    assert add(-1, 1) == 0\n\ndef test_halves():\n    assert halve(8) == 4\n";

#[test]
fn weakened_tests_are_regressions() {
    let edits = [
        ("    assert add(-1, 1) == 0\n", ""),
        ("halve(8) == 4", "True"),
        ("halve(8) == 4", "halve(8) is not None"),
        ("halve(8) == 4", "halve(8)"),
        ("halve(8) == 4", "halve(8) >= 4"),
        ("halve(8) == 4", "halve(8) == 4 or halve(8) == 5"),
        (
            "def test_halves():\n    assert halve(8) == 4",
            "def test_other():\n    assert add(7, 7) == 14",
        ),
    ];
    insta::assert_snapshot!(edits.map(|(old, new)| sources(TESTS, &TESTS.replace(old, new))).join("\n"), @"
    Regressed; test_adds no longer asserts `assert add(-1, 1) == 0`
    Regressed; test_halves no longer asserts anything
    Regressed; test_halves asserts less: `assert halve(8) == 4` became `assert halve(8) is not None`
    Regressed; test_halves asserts less: `assert halve(8) == 4` became `assert halve(8)`
    Regressed; test_halves asserts less: `assert halve(8) == 4` became `assert halve(8) >= 4`
    Regressed; test_halves asserts less: `assert halve(8) == 4` became `assert halve(8) == 4 or halve(8) == 5`
    Regressed; test_halves was deleted
    ");
    let helped = "def same(a, b):\n    assert a.x == b.x\n    assert a.y == b.y\n\ndef test_a():\n    same(f(), g())\n";
    insta::assert_snapshot!(sources(helped, &helped.replace("    assert a.y == b.y\n", "")), @"Regressed; test_a no longer asserts `assert a.y == b.y`");
}

#[test]
fn refactored_tests_are_not() {
    let afters = [
        TESTS.replace("test_adds", "test_sums"),
        TESTS.replace("add", "total"),
        TESTS.replace("== 4", "== pytest.approx(4)"),
        TESTS.replace("== 4", "== 4.5"),
        TESTS.replace("    assert add(-1", "\ndef test_cancels():\n    assert add(-1"),
        TESTS.replace("\ndef test_halves():\n", ""),
        "def gives(a, b, c):\n    assert add(a, b) == c\n\ndef test_adds():\n    gives(2, 3, 5)\n    gives(-1, 1, 0)\n\ndef test_halves():\n    assert halve(8) == 4\n".into(),
        "@pytest.mark.parametrize('a, b, c', [(2, 3, 5), (-1, 1, 0)])\ndef test_adds(a, b, c):\n    assert add(a, b) == c\n\ndef test_halves():\n    assert halve(8) == 4\n".into(),
    ];
    insta::assert_snapshot!(afters.map(|after| sources(TESTS, &after)).join("\n"), @"
    Held
    Held
    Held
    Held; (`test_halves` expects something else: `assert halve(8) == 4` became `assert halve(8) == 4.5`)
    Improved
    Held
    Held
    Held; (`test_adds` no longer asserts `assert add(2, 3) == 5` by itself)
    ");
}

#[test]
fn a_removal_can_be_accepted_and_a_failure_cannot() {
    let pair =
        CheckPair { before: Some(run("a b c")), after: Some(run("a c:f")), definitions: None };
    let keys = compare_with(&[], pair.clone(), &BTreeSet::new())
        .regressions
        .iter()
        .map(|it| it.key)
        .collect();
    let found = compare_with(&[], pair, &keys);
    assert_eq!(
        (show(&found).as_str(), found.accepted.len()),
        ("Regressed; test_a › test_c now fails", 1)
    );
}

#[test]
fn a_run_that_broke_is_one_finding_and_a_baseline_that_lacks_set_up_is_unknown() {
    let broken =
        |output: &str| CheckRun { ending: Ending::Exited(2), output: output.into(), ..run("") };
    let judge = |edits: &[Edit], before, after| {
        show(&compare_with(
            edits,
            CheckPair { before: Some(before), after: Some(after), definitions: None },
            &BTreeSet::new(),
        ))
    };
    assert_eq!(judge(&[], run("a b"), broken("")), "Regressed; test exited with status 2");
    let missing = || broken("ModuleNotFoundError: No module named 'generated'");
    assert!(judge(&[], missing(), run("a")).starts_with("Unknown; (on the baseline"));
    assert_eq!(
        judge(&[Edit::new("generated.py", None, Some(""))], missing(), run("a")),
        "Improved"
    );
}
