//! Each fixture is what the real tool wrote about a tiny project, with its paths shortened: tsc 5.9,
//! knip 5.88 and 6.57, dependency-cruiser 16.10, jscpd 4.3 and 5.4, semgrep 1.190, scc 4.1,
//! clippy 1.95, ruff 0.17, cargo-mutants 27.1, Stryker 9.6 and mutmut 3.10.

use insta::assert_snapshot;

use super::Analyser::*;
use super::*;

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("fixtures/", $name))
    };
}

fn project() -> Codebase {
    codebase(&[
        ("package.json", fixture!("shop/package.json")),
        ("src/cart.ts", fixture!("shop/cart.ts")),
        ("src/index.ts", fixture!("shop/index.ts")),
        ("src/old.ts", fixture!("shop/old.ts")),
        ("src/tax.ts", fixture!("shop/tax.ts")),
        ("src/lib.rs", ""),
        ("benches/speed.rs", ""),
        ("src/age.js", ""),
        ("src/age/__init__.py", ""),
        ("src/age/cut.py", ""),
        ("src/grade.py", ""),
        ("src/small.py", ""),
    ])
}

fn read_in(
    codebase: &Codebase,
    analyser: Analyser,
    status: i32,
    text: &str,
) -> Result<Yield, String> {
    let place = Place { codebase, root: "/project".into(), folder: "".into() };
    analyser.read(place, status, &[("src/age/__init__.py.meta".into(), text.into())])
}

fn check(analyser: Analyser, status: i32, text: &str) -> String {
    let codebase = project();
    match read_in(&codebase, analyser, status, text) {
        Err(cause) => format!("no result: {cause}"),
        found => {
            let scan = Scan::of(&codebase, vec![(analyser, Ok(found.unwrap()))]);
            let own: Vec<_> =
                scan.findings.into_iter().filter(|it| it.analyser == analyser).collect();
            let mutants = scan.mutants.map(|it| format!(" {it:?}")).unwrap_or_default();
            format!("{:?}{mutants}\n{}", scan.analysers[1].standing, render(&own))
        }
    }
}

#[test]
fn tsc() {
    assert_snapshot!(check(Tsc, 2, fixture!("tsc.txt")), @"
    Ran
    P0 correctness src/index.ts:2 TS2307: Cannot find module './gone.js' or its corresponding type declarations.
    P0 correctness src/index.ts:3 TS2322: Type 'number' is not assignable to type 'string'.
    P0 correctness src/index.ts:4 TS2322: Type '{ b: string; }' is not assignable to type '{ b: number; }'.
    P0 correctness src/tax.ts:2 TS2307: Cannot find module 'chalky' or its corresponding type declarations.
    ");
    let lost = "error TS5058: The specified path does not exist: 'nope.json'.";
    assert_snapshot!(check(Tsc, 1, lost), @"no result: TS5058: The specified path does not exist: 'nope.json'.");
}

#[test]
fn knip() {
    assert_snapshot!(check(Knip, 0, fixture!("knip_5.json")), @"
    Ran
    P1 dependencies package.json:1 unused-dependency: `left-pad` is listed and never used
    P1 dependencies src/index.ts:2 unresolved-import: `./gone.js` is imported, and there is no such module
    P1 dependencies src/tax.ts:2 unlisted: `chalky` is used and not in package.json
    P2 dead code src/cart.ts:15 unused-export: `spare` is exported and never imported
    P2 dead code src/old.ts:1 unused-file: nothing imports this file, and it is no entry point
    P3 dead code src/cart.ts:16 unused-type: `Spare` is exported and never imported
    ");
    let chatty = format!("[dotenv] loaded\n{}", fixture!("knip_6.json"));
    assert_eq!(check(Knip, 0, &chatty), check(Knip, 0, fixture!("knip_5.json")));
}

#[test]
fn dependency_cruiser() {
    assert_snapshot!(check(DependencyCruiser, 0, fixture!("depcruise.json")), @"
    Ran
    P1 dependencies src/index.ts:2 unresolved-import: `./gone.js` is imported, and there is no such module
    P1 dependencies src/tax.ts:1 tax-stands-alone: the project's rules forbid importing `./cart.js` here
    ");
}

#[test]
fn jscpd() {
    assert_snapshot!(check(Jscpd, 0, fixture!("jscpd_4.json")), @"
    Ran
    P3 duplication src/cart.ts:2 clone: 13 lines are the same as at `src/old.ts:1`
    ");
    assert_snapshot!(check(Jscpd, 0, fixture!("jscpd_5.json")), @"
    Ran
    P3 duplication src/cart.ts:2 clone: 13 lines are the same as at `src/old.ts:1`
    ");
}

#[test]
fn semgrep() {
    assert_snapshot!(check(Semgrep, 0, fixture!("semgrep.json")), @"
    Ran
    P0 security src/tax.ts:3 no-eval: Do not evaluate text.
    P2 security src/cart.ts:13 no-round: Round money in one place.
    P2 security src/old.ts:12 no-round: Round money in one place.
    ");
    assert_snapshot!(check(Semgrep, 7, fixture!("semgrep_bad_rules.json")), @"no result: One of these properties is missing: 'message'");
}

#[test]
fn scc() {
    assert_snapshot!(check(Scc, 0, fixture!("scc.json")), @"
    Ran
    P2 complexity src/grade.py:1 complex-file: 130 branches and comparisons in 261 lines of code
    ");
}

#[test]
fn clippy() {
    assert_snapshot!(check(Clippy, 0, fixture!("clippy.jsonl")), @"
    Ran
    P1 correctness src/lib.rs:8 clippy::eq_op: equal expressions as operands to `==`
    P2 dead code src/lib.rs:5 dead_code: function `spare` is never used
    P3 lint src/lib.rs:2 clippy::needless_return: unneeded `return` statement
    ");
    assert_snapshot!(check(Clippy, 101, fixture!("clippy_broken.jsonl")), @"
    Stopped
    P0 correctness src/lib.rs:1 E0308: mismatched types
    ");
    let with_benchmark = check(Clippy, 101, fixture!("clippy_nightly.jsonl"));
    assert_eq!(with_benchmark, check(Clippy, 0, fixture!("clippy.jsonl")));
}

#[test]
fn ruff() {
    assert_snapshot!(check(Ruff, 0, fixture!("ruff.json")), @"
    Ran
    P0 correctness src/age/__init__.py:15 F821: Undefined name `missing`
    P0 correctness src/age/cut.py:1 invalid-syntax: Expected an identifier
    P0 correctness src/age/cut.py:2 invalid-syntax: unexpected EOF while parsing
    P3 dead code src/age/__init__.py:1 F401: `os` imported but unused
    P3 dead code src/age/__init__.py:14 F841: Local variable `unused` is assigned to but never used
    ");
}

#[test]
fn mutation_testers() {
    assert_snapshot!(check(CargoMutants, 2, fixture!("cargo_mutants.json")), @"
    Ran Mutants { caught: 3, missed: 3 }
    P2 mutation src/lib.rs:8 missed-mutant: no test notices: putting `!=` at column 9 in `is_same`
    P2 mutation src/lib.rs:8 missed-mutant: no test notices: putting `false` at column 5 in `is_same`
    P2 mutation src/lib.rs:8 missed-mutant: no test notices: putting `true` at column 5 in `is_same`
    ");
    assert_snapshot!(check(CargoMutants, 4, fixture!("cargo_mutants_red.json")), @"no result: the tests fail before any change");
    assert_snapshot!(check(Stryker, 0, fixture!("stryker.json")), @"
    Ran Mutants { caught: 4, missed: 1 }
    P2 mutation src/age.js:1 missed-mutant: no test notices: putting `age > 18` at column 33
    ");
    assert_snapshot!(check(Mutmut, 0, fixture!("mutmut.meta")), @"
    Ran Mutants { caught: 2, missed: 4 }
    P2 mutation src/age/__init__.py:10 missed-mutant: no test notices: the change `age.xǁDoorǁfee__mutmut_1` at column 16
    P2 mutation src/age/__init__.py:10 missed-mutant: no test notices: the change `age.xǁDoorǁfee__mutmut_2` at column 22
    P2 mutation src/age/__init__.py:14 missed-mutant: no test notices: the change `age.x_broken__mutmut_1` at column 5
    P2 mutation src/age/__init__.py:14 missed-mutant: no test notices: the change `age.x_broken__mutmut_2` at column 14
    ");
}

#[test]
fn a_crash_is_never_a_clean_result() {
    for analyser in Analyser::programs(Depth::Deep) {
        for text in ["", "Segmentation fault", "{}", "{\"issues\": ["] {
            assert!(read_in(&project(), analyser, 1, text).is_err(), "{analyser}: {text}");
            let is_clean = read_in(&project(), analyser, 0, text).is_ok();
            // A clean tsc prints nothing that need be understood.
            assert_eq!(is_clean, analyser == Tsc, "{analyser}: {text}");
        }
    }
}

#[test]
fn a_lost_import_and_a_cycle_are_told_once_however_many_see_them() {
    let (codebase, reports) = (
        project(),
        [
            (Tsc, fixture!("tsc.txt")),
            (Knip, fixture!("knip_5.json")),
            (DependencyCruiser, fixture!("depcruise.json")),
        ],
    );
    let outcomes = reports.map(|(it, text)| (it, Ok(read_in(&codebase, it, 0, text).unwrap())));
    let told = render(&Scan::of(&codebase, outcomes.into()).findings);
    assert_eq!((told.matches("gone.js").count(), told.matches("cycle:").count()), (1, 1));
}

#[test]
fn what_is_idiom_in_tests_examples_and_signatures_is_no_finding() {
    let findings = |analyser, report: &str, from: &str, to: &str, text: &str| {
        let codebase = codebase(&[(to, text), ("src/cart.ts", text), ("ruff.toml", "")]);
        read_in(&codebase, analyser, 0, &report.replace(from, to)).unwrap().findings
    };
    let is_unused = |file| {
        let found = findings(Knip, fixture!("knip_5.json"), "src/old.ts", file, "");
        found.iter().any(|it| it.rule == "unused-file")
    };
    let files = ["src/a.ts", "examples/a.ts", "test/a.ts", "perf-runs/a.ts"];
    assert_eq!(files.map(is_unused), [true, false, false, false]);
    let built = fixture!("depcruise.json").replace("./gone.js", "../dist/gone.js");
    assert!(!check(DependencyCruiser, 0, &built).contains("gone.js"));
    let offered =
        fixture!("ruff.json").replace("but unused", "but unused; consider adding to `__all__`");
    assert!(!check(Ruff, 0, &offered).contains("F401"));

    let bare = fixture!("ruff.json").replace("F821", "B018");
    let is_useless = |file| {
        findings(Ruff, &bare, "src/age/__init__.py", file, "").iter().any(|it| it.rule == "B018")
    };
    assert_eq!(["a.py", "test_a.py"].map(is_useless), [true, false]);

    let is_clone = |(head, line, tail): (&str, &str, &str)| {
        let text = format!("{head}\n{}{tail}", line.repeat(13));
        !findings(Jscpd, fixture!("jscpd_5.json"), "src/old.ts", "src/old.ts", &text).is_empty()
    };
    let texts = [
        ("", "go();\n", ""),
        ("function f<A>(", "a: A,\n", ");"),
        ("", "import a from 'a';\n", ""),
        ("`", "prose\n", "`"),
    ];
    assert_eq!(texts.map(is_clone), [true, false, false, false]);
}

#[test]
fn a_file_is_held_only_to_its_own_tsconfig() {
    let errors = fixture!("tsc.txt").replace("src/", "../src/");
    let count = |own| {
        let codebase = codebase(&[("src/tax.ts", ""), ("test/tsconfig.json", "{}"), (own, "{}")]);
        let place = Place { codebase: &codebase, root: "/project".into(), folder: "test".into() };
        Tsc.read(place, 2, &[("".into(), errors.clone())]).unwrap().findings.len()
    };
    assert_eq!(["tsconfig.json", "other/tsconfig.json"].map(count), [0, 1]);
}

/// What a scan makes of ruff's violations, each a file, a cell, a row, a code and a message.
fn violations(files: &[(&str, &str)], found: &[(&str, Option<u32>, u32, &str, &str)]) -> String {
    let report = Vec::from_iter(found.iter().map(|(file, cell, row, code, message)| {
        serde_json::json!({ "filename": file, "cell": cell, "location": { "row": row }, "code": code, "message": message })
    }));
    let codebase = codebase(files);
    let found = read_in(&codebase, Ruff, 0, &serde_json::to_string(&report).unwrap()).unwrap();
    render(&Scan::of(&codebase, vec![(Ruff, Ok(found))]).findings)
}

#[test]
fn test_data_is_not_judged_and_a_notebook_is_by_its_cells() {
    let notebook = "{\n\"cells\": [{\n\"source\": [\n\"# A\"\n]}, {\n\"source\": [\n\"a = 1\\n\",\n\"b\"\n]}]}";
    let paths = [
        "a.ipynb",
        "tests/data/a.ipynb",
        "test/x/samples/a.py",
        "test_data/a.py",
        "tests/data/test_a.py",
        "src/data/a.py",
    ];
    let found = paths.map(|it| (it, it.ends_with("nb").then_some(2), 2, "F821", "No `b`"));
    assert_snapshot!(violations(&paths.map(|it| (it, notebook)), &found), @"
    P0 correctness a.ipynb:8 F821: cell 2, line 2: No `b`
    P0 correctness src/data/a.py:2 F821: No `b`
    P0 correctness tests/data/test_a.py:2 F821: No `b`
    ");
}

#[test]
fn ruffs_opinions_count_only_under_its_settings_and_once_a_line() {
    let files = [
        ("a.py", ""),
        ("pyproject.toml", "[project]"),
        ("b/b.py", ""),
        ("b/pyproject.toml", "[tool.ruff.lint]"),
    ];
    let found = ["a.py", "b/b.py"].map(|it| {
        [
            (it, None, 1, "B020", "One"),
            (it, None, 1, "B020", "Two"),
            (it, None, 2, "PLE0704", "Bare"),
            (it, None, 3, "F632", "Is"),
        ]
    });
    assert_snapshot!(violations(&files, &found.concat()), @"
    P1 correctness a.py:3 F632: Is
    P1 correctness b/b.py:3 F632: Is
    P2 lint b/b.py:1 B020: One; Two
    P3 lint b/b.py:2 PLE0704: Bare
    ");
}

#[test]
fn copies_in_stubs_and_short_ones_in_inline_tests_are_no_finding() {
    let is_clone = |(file, head): (&str, &str)| {
        let text = format!("{head} mod a {{\n{}}}", "go();\n".repeat(20));
        let part = |start| serde_json::json!({ "name": file, "start": start });
        let report = serde_json::json!({ "duplicates": [{ "firstFile": part(2), "secondFile": part(12), "lines": 8 }] });
        !read_in(&codebase(&[(file, &text)]), Jscpd, 0, &report.to_string())
            .unwrap()
            .findings
            .is_empty()
    };
    let kept = [
        ("a.rs", ""),
        ("a.rs", "#[cfg(not(test))]"),
        ("a.rs", "#[cfg(test)] mod t;"),
        ("a.ts", ""),
    ];
    let dropped = [
        ("a.rs", "#[cfg(test)]"),
        ("a.rs", "#[cfg(all(test, unix))]"),
        ("a.rs", "#[test]"),
        ("a.rs", "#[tokio::test]"),
        ("a.pyi", ""),
        ("a.d.mts", ""),
    ];
    assert_eq!((kept.map(is_clone), dropped.map(is_clone)), ([true; 4], [false; 6]));
}

#[test]
fn knip_speaks_only_of_its_own_workspace_and_scripts_use_packages() {
    let manifest =
        r#"{"workspaces": ["libs/*"], "scripts": {"a": "node -e \"require('shelljs/x')\""}}"#;
    let own = r#"{"dependencies": {"a": "1"}}"#;
    let files = [
        ("package.json", manifest),
        ("libs/a/package.json", own),
        ("libs/a/a.js", ""),
        ("demo/package.json", own),
        ("demo/a.js", ""),
    ];
    let report = r#"{"issues": [{"file": "package.json", "devDependencies": [{"name": "shelljs"}, {"name": "shell"}]},
        {"file": "libs/a/a.js", "unlisted": [{"name": "b"}]}, {"file": "demo/a.js", "unlisted": [{"name": "a"}]}]}"#;
    assert_snapshot!(render(&read_in(&codebase(&files), Knip, 0, report).unwrap().findings), @"
    P3 dependencies package.json:1 unused-dev-dependency: `shell` is listed and never used
    P1 dependencies libs/a/a.js:1 unlisted: `b` is used and not in package.json
    ");
}

#[test]
fn a_package_of_the_project_need_not_be_built() {
    let codebase = codebase(&[
        ("package.json", r#"{"name": "shop", "workspaces": ["*"]}"#),
        ("playground/package.json", "{}"),
        ("playground/a.ts", "import { on } from 'shop';"),
        ("idle/package.json", "{}"),
        ("idle/b.ts", ""),
    ]);
    let errors = "playground/a.ts(1,1): error TS2307: Cannot find module 'shop' or its types.\n\
        playground/a.ts(2,1): error TS7006: Implicit.\nplayground/a.ts(3,1): error TS2322: Wrong.\n\
        idle/b.ts(1,1): error TS2307: Cannot find module 'other'.\nidle/b.ts(2,1): error TS7006: Implicit.";
    let unused = r#"{"files": ["playground/a.ts"], "issues": [{"file": "idle/package.json", "dependencies": [{"name": "shop"}]},
        {"file": "playground/package.json", "dependencies": [{"name": "shop"}]}]}"#;
    let found = [(Tsc, errors), (Knip, unused)]
        .map(|(it, text)| read_in(&codebase, it, 0, text).unwrap().findings);
    assert_snapshot!(render(&found.concat()), @"
    P0 correctness playground/a.ts:3 TS2322: Wrong.
    P0 correctness idle/b.ts:1 TS2307: Cannot find module 'other'.
    P0 correctness idle/b.ts:2 TS7006: Implicit.
    P1 dependencies idle/package.json:1 unused-dependency: `shop` is listed and never used
    ");
}
