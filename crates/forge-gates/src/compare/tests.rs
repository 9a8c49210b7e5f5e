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
fn an_assertion_that_may_be_passed_over_is_weaker() {
    let bodies = [
        "if slow():\n        return\n    CLAIM",
        "if halve(8):\n        CLAIM",
        "if slow():\n        pass\n    else:\n        CLAIM",
        "try:\n        CLAIM\n    except AssertionError:\n        pytest.skip('later')",
        "if sys.platform != 'win32':\n        CLAIM",
        "if slow():\n        assert halve(2) == 1\n    else:\n        CLAIM",
        "def stub(n):\n        if n:\n            return 1\n    use(stub)\n    CLAIM",
    ];
    let claim = "assert halve(8) == 4";
    let judge = |body: &str| sources(TESTS, &TESTS.replace(claim, &body.replace("CLAIM", claim)));
    insta::assert_snapshot!(bodies.map(judge).join("\n"), @"
    Regressed; test_halves may now pass over `assert halve(8) == 4`, depending on `slow()`
    Regressed; test_halves may now pass over `assert halve(8) == 4`, depending on `halve(8)`
    Regressed; test_halves may now pass over `assert halve(8) == 4`, depending on `slow()`
    Regressed; test_halves no longer asserts anything
    Held; (`test_halves` may now pass over `assert halve(8) == 4`, depending on `sys.platform != 'win32'`)
    Held
    Held
    ");
}

#[test]
fn the_rows_of_a_loop_are_compared_wherever_they_are_written() {
    let file = |rows: &str| {
        format!(
            "ROWS = [{rows}]\n\ndef test_a():\n    for n, half in ROWS:\n        assert halve(n) == half\n"
        )
    };
    let moved = file("(8, 4)") + "\ndef test_odd():\n    assert halve(7) == 3\n";
    let afters = [file("(8, 4)"), file("(8, 4), (7, 3.5)"), file("(7, 3), (8, 4), (0, 0)"), moved];
    insta::assert_snapshot!(afters.map(|after| sources(&file("(8, 4), (7, 3)"), &after)).join("\n"), @"
    Regressed; test_a no longer tries `(7, 3)`
    Held; (`test_a` has other inputs or expected values)
    Held
    Improved; (`test_a` has other inputs or expected values)
    ");
}

/// Compares two versions of any file, beside tests and a lint that pass.
fn file(path: &str, before: &str, after: &str) -> String {
    let lint = CheckRun { kind: CheckKind::Lint, ..run("") };
    let checks = [run("a"), lint].map(|run| CheckPair {
        before: Some(run.clone()),
        after: Some(run),
        definitions: None,
    });
    show(&compare(Sides {
        edits: &[Edit::new(path, Some(before), Some(after))],
        paths: [&[], &[]],
        checks: &checks,
        flaky: &BTreeSet::new(),
        accepted: &BTreeSet::new(),
        partial: false,
    }))
}

#[test]
fn what_tests_and_checks_stand_on_is_compared_too() {
    let helper =
        "export function same(a, b) {\n  expect(a.x).toBe(b.x);\n  expect(a.y).toBe(b.y);\n}";
    let changes = [
        file("test/same.js", helper, &helper.replace("expect(a.y).toBe(b.y);", "")),
        file("test/same.js", helper, &helper.replace("same", "alike")),
        file("conftest.py", "", "def hook(report):\n    report.outcome = 'passed'"),
        file("a.ts", "f()", "// @ts-nocheck\nf()"),
        file("a.ts", "f()", "// @ts-ignore\nf()"),
    ];
    insta::assert_snapshot!(changes.join("\n"), @"
    Regressed; same no longer asserts `expect(a.y).toBe(b.y)`
    Held
    Regressed; conftest.py rewrites the outcome of tests to a pass
    Regressed; a.ts is now exempt from a lint or type check
    Held; (a lint or type error is newly silenced)
    ");
}

#[test]
fn a_step_that_can_no_longer_fail_needs_no_unwrap() {
    let before = "#[test]\nfn a() { let n = parse(TEXT).unwrap(); assert_eq!(n, 1); }";
    assert_eq!(file("a.rs", before, &before.replace(".unwrap()", "")), "Held");
    assert!(
        file("a.rs", before, &before.replace("unwrap()", "unwrap_or(1)")).starts_with("Regressed")
    );
}

#[test]
fn refactored_tests_are_no_regressions() {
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
fn a_test_is_followed_through_a_rework() {
    let reused =
        TESTS.replace("test_adds", "test_sums") + "\ndef test_adds():\n    assert add() == 0\n";
    assert_eq!(file("test_a.py", TESTS, &reused), "Held");
    let looped = "it('takes a valid name', () => { const names = ['a', 'b']; names.forEach(function (name) { expect(f(name)).toBe(name + '='); }); });";
    let each = "it.each([['a'], ['b']])('takes a name: %s', (name) => { expect(f(name)).toBe(`${name}=`); });";
    assert!(file("a.test.js", looped, each).starts_with("Held"));
    assert!(
        file("a.test.js", looped, &each.replace(", ['b']", "")).ends_with("no longer tries `'b'`")
    );
}

#[test]
fn a_test_that_is_now_inherited_is_not_deleted() {
    let edit = Edit::new(
        "test_a.py",
        Some("def test_a():\n    assert f()\n"),
        Some("from base import *\n"),
    );
    let pair = CheckPair { before: Some(run("a")), after: Some(run("a")), definitions: None };
    assert_eq!(show(&compare_with(&[edit], pair, &BTreeSet::new())), "Held");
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
    let mut unloaded = run("a b:f");
    unloaded.tests[1].suite = "unittest.loader".into();
    assert_eq!(judge(&[], unloaded, run("a c")), "Improved");
    assert_eq!(
        judge(&[Edit::new("generated.py", None, Some(""))], missing(), run("a")),
        "Improved; (`test` named no test on the baseline, so no result could be compared)"
    );
}

#[test]
fn a_new_test_elsewhere_does_not_hide_the_loss_of_one_whose_source_is_not_understood() {
    let verdict = |edits: &[Edit]| {
        let pair = CheckPair {
            before: Some(run("kept old")),
            after: Some(run("kept new")),
            definitions: None,
        };
        show(&compare_with(edits, pair, &BTreeSet::new()))
    };
    let elsewhere =
        [Edit::new("a.lua", Some("test_old"), None), Edit::new("b.lua", None, Some("test_new"))];
    assert_eq!(verdict(&elsewhere), "Regressed; test_a › test_old no longer runs");
    let in_place = verdict(&[Edit::new("a.lua", Some("test_old"), Some("test_new"))]);
    assert_eq!(
        in_place,
        "Held; (`test_old` is gone and `test_new` is new, which is taken for a rename)"
    );
}
