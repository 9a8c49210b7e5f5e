//! Real analysers judge small projects, and leave them as they were.

use std::os::unix::fs::symlink;

use forge_e2e::{Model, Ran, Sandbox, bash, program, reply, say, tools};
use serde_json::{Value, json};

/// Gives the project the analysers as its own, as an install would.
fn install(sandbox: &Sandbox, folder: &str) {
    let source = tools().join("analysers").join(folder.trim_start_matches('.'));
    assert!(source.exists(), "the analysers are not installed for the tests: run scripts/tools");
    symlink(source, sandbox.root.join(folder)).unwrap();
    sandbox.write(".git/info/exclude", "node_modules\n.venv\n");
}

/// Runs `forge hygiene` with no analyser on PATH, whatever this machine has.
fn bare(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.sh("mkdir -p ~/bin; for p in sh git; do ln -sf \"$(command -v $p)\" ~/bin; done");
    let mut command = sandbox.command(program("forge"));
    command.env("PATH", sandbox.home.join("bin")).arg("hygiene").args(arguments);
    command.output().unwrap().into()
}

/// Every file, ignored or not, with its checksum.
fn files(sandbox: &Sandbox) -> String {
    sandbox.sh("find . -name .git -prune -o -type f -exec cksum {} + | sort").stdout
}

fn found(scan: &Value, analyser: &str) -> Vec<String> {
    let all = scan["findings"].as_array().unwrap().iter().filter(|it| it["analyser"] == analyser);
    let line =
        |it: &Value| format!("{} {}:{} {}", it["priority"], it["file"], it["line"], it["rule"]);
    all.map(|it| line(it).replace('"', "")).collect()
}

fn tangled() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("shop/cart.py", "import tax\n").write("shop/tax.py", "import cart\n");
    sandbox.write("tests/test_cart.py", "def test_total():\n    total([])\n");
    sandbox
}

#[test]
fn with_no_analyser_it_draws_cycles_judges_tests_and_says_what_to_install() {
    let sandbox = tangled();
    let ran = bare(&sandbox, &[]).exits(0).omits("Since the last scan");
    let ran = ran.says("**Score 94 of 100**, from 2 of 8 categories").says("none: no ruff");
    let ran = ran.says("`pipx install ruff`").says("m0 ==>|cycle| m1").says("25×P0");
    let ran = ran.says("`test_total` has no assertion that can fail");
    assert!(ran.stdout.lines().all(|line| line.chars().count() <= 80), "{}", ran.stdout);

    sandbox.write("shop/tax.py", "rate = 1\n");
    bare(&sandbox, &[]).says("94 then, 98 now").says("findings: 0 new, 1 fixed");
    let module = bare(&sandbox, &["--module", "shop", "--json"]).exits(0).json();
    assert_eq!((&module["findings"], &module["change"]), (&json!([]), &Value::Null));
    bare(&sandbox, &["--module", "shpo"]).exits(2).says("is not a folder");
    bare(&sandbox, &["--module", ".."]).exits(2).says("is outside");
    bare(&Sandbox::empty(), &[]).exits(2).says("no code to judge");
    assert!(!sandbox.has(".forge"));
}

#[test]
fn clippy_leaves_no_lockfile_or_build_and_a_broken_build_scores_no_lint() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "Cargo.toml",
        "[package]\nname = \"age\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    sandbox.write("src/lib.rs", "").commit();
    sandbox.write("src/lib.rs", "fn spare() {}\npub fn same(a: u8) -> bool {\n    a == a\n}\n");
    let before = files(&sandbox);
    let scan = sandbox.forge(&["hygiene", "--json"]).exits(0).json();
    assert_eq!(
        found(&scan, "clippy"),
        ["P1 src/lib.rs:3 clippy::eq_op", "P2 src/lib.rs:1 dead_code"]
    );
    assert_eq!(files(&sandbox), before);

    sandbox.sh("cargo generate-lockfile --offline");
    sandbox.write("src/lib.rs", "pub fn age() -> u8 {\n    \"old\"\n}\n");
    let before = files(&sandbox);
    let ran = sandbox.forge(&["hygiene"]).exits(1).says("P0 `src/lib.rs:2` (clippy: E0308)");
    ran.says("none: clippy stopped").says("dead code: not compared");
    assert_eq!(files(&sandbox), before);

    sandbox.sh("printf '[dependencies]\\nage-never-fetched = \"1\"\\n' >> Cargo.toml");
    sandbox.forge(&["hygiene"]).exits(0).says("none: clippy failed").says("`cargo fetch`");
}

#[test]
fn a_typescript_projects_own_tools_are_found_and_write_nothing() {
    let sandbox = Sandbox::empty();
    let copied = |name| {
        format!(
            "export function {name}(a: number[]) {{\n{}  return a;\n}}\n",
            "  a.push(a[0] + a[1] * 2);\n".repeat(6)
        )
    };
    let options = r#""strict": true, "incremental": true, "types": [], "lib": ["es5"], "baseUrl": ".", "paths": {"@/*": ["source/*"]}"#;
    sandbox
        .write("package.json", r#"{"main": "dist/index.js", "dependencies": {"left-pad": "1"}}"#)
        .write(
            "tsconfig.json",
            &format!(r#"{{"compilerOptions": {{{options}}}, "include": ["source"]}}"#),
        )
        .write(
            "source/index.ts",
            "import { total } from '@/cart';\nexport const sum: string = total([]);\n",
        )
        .write("source/cart.ts", &format!("import '@/index';\n{}", copied("total")))
        .write("source/old.ts", &copied("old"));
    install(&sandbox, "node_modules");
    let before = files(&sandbox);
    let scan = sandbox.forge(&["hygiene", "--json"]).exits(1).json();
    assert_eq!(found(&scan, "tsc"), ["P0 source/index.ts:2 TS2322"], "{scan}");
    let unused = ["P1 package.json:1 unused-dependency", "P2 source/old.ts:1 unused-file"];
    assert_eq!(found(&scan, "knip"), unused, "{scan}");
    assert_eq!(found(&scan, "jscpd"), ["P3 source/cart.ts:2 clone"], "{scan}");
    // Only dependency-cruiser follows the alias.
    assert_eq!(found(&scan, "built-in"), ["P1 source/cart.ts:1 import-cycle"], "{scan}");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn an_example_that_is_not_installed_is_named_and_the_rest_is_scored() {
    let sandbox = Sandbox::empty();
    let config = r#"{"compilerOptions": {"types": [], "lib": ["es5"]}, "include": ["index.ts"]}"#;
    sandbox
        .write("package.json", "{}")
        .write("tsconfig.json", config)
        .write("index.ts", "export {};\n");
    sandbox
        .write("examples/a/package.json", r#"{"dependencies": {"left-pad": "1"}}"#)
        .write("examples/a/tsconfig.json", config)
        .write("examples/a/index.ts", "import pad from 'left-pad';\npad();\n");
    install(&sandbox, "node_modules");
    let ran = sandbox.forge(&["hygiene"]).exits(0).omits("none: tsc").omits("left-pad");
    ran.says("`examples/a` is left out by tsc, knip").says("`cd examples/a && npm install`");
    sandbox.sh("mv examples apps");
    sandbox.forge(&["hygiene"]).says("none: tsc not set up").says("apps/a/package.json");
}

#[test]
fn ruff_with_no_settings_reports_faults_and_no_opinions() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "a.py",
        "from typing import List\n\n\ndef again(a: List[int]):\n    print(b)\n    raise\n",
    );
    let cell = |kind, source| json!({ "cell_type": kind, "metadata": {}, "source": source, "outputs": [], "execution_count": null });
    let cells =
        [cell("code", ["a = 1\n", "print(a)"]), cell("code", ["print(a)\n", "print(lost)"])];
    let notebook = format!(
        "{:#}",
        json!({ "cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4 })
    );
    sandbox.write("b.ipynb", &notebook).write("tests/data/c.py", "def (\n");
    install(&sandbox, ".venv");
    let line = notebook.lines().position(|it| it.contains("lost")).unwrap() + 1;
    let scan = sandbox.forge(&["hygiene", "--json"]).exits(1).json();
    assert_eq!(
        found(&scan, "ruff"),
        ["P0 a.py:5 F821", &format!("P0 b.ipynb:{line} F821")],
        "{scan}"
    );
}

#[test]
fn ruff_fixes_nothing_and_mutants_are_made_in_a_copy() {
    let sandbox = Sandbox::empty();
    sandbox.write("pyproject.toml", "[tool.ruff]\nfix = true\nlint.select = [\"F\"]\n").commit();
    sandbox.write("src/age.py", "import os\n\n\ndef is_adult(age):\n    return age >= 18\n");
    let test = "from age import is_adult\ndef test_adult():\n    assert is_adult(18)\n";
    sandbox.write("tests/test_age.py", test);
    sandbox.write("src/fee.py", "def fee():\n    return 1\n");
    install(&sandbox, ".venv");
    let before = files(&sandbox);
    let scan = sandbox.forge(&["hygiene", "--deep", "--json"]).exits(0).json();
    assert_eq!(found(&scan, "ruff"), ["P3 src/age.py:1 F401"], "{scan}");
    assert_eq!(found(&scan, "mutmut"), ["P2 src/fee.py:2 missed-mutant"], "{scan}");
    assert_eq!(scan["mutants"], json!({ "caught": 2, "missed": 1 }));
    assert_eq!(files(&sandbox), before);

    sandbox.write("pyproject.toml", "[tool.ruff]\nnonsense = 1\n");
    sandbox.forge(&["hygiene"]).exits(0).says("none: ruff failed").says("ruff.log");
}

#[test]
fn urgent_findings_are_parked_once() {
    let sandbox = tangled();
    let tasks =
        |key: &str| bare(&sandbox, &["--park", "--json"]).exits(0).json()["tasks"][key].clone();
    bare(&sandbox, &[]);
    sandbox.forge(&["task", "list"]).omits("cart.py");
    let added = tasks("added");
    assert_eq!(added.as_array().unwrap().len(), 1);
    sandbox.write("shop/cart.py", "\n\nimport tax\n");
    assert_eq!((tasks("added"), tasks("known")), (json!([]), added.clone()));
    sandbox.forge(&["task", "list"]).says("parked").says(added[0].as_str().unwrap());
    sandbox.forge(&["task", "abandon"]).exits(0);
    assert_eq!(tasks("added"), json!([]));
}

#[test]
fn an_agent_parks_nothing_before_the_build_stage() {
    let sandbox = Sandbox::initialised();
    sandbox.write("a.py", "import b\n").write("b.py", "import a\n");
    let ran = sandbox
        .converse("Go.", vec![bash("forge hygiene --park"), say("Done.")])
        .results()
        .remove(0);
    assert!(ran.is_error && ran.text.contains("person"), "{ran:?}");
    sandbox.forge(&["task", "list"]).omits("a.py");
}

#[test]
fn many_findings_fan_out_to_readers_that_cannot_write_or_change_the_score() {
    let sandbox = Sandbox::empty();
    let idle = |name: &str| {
        String::from_iter((0..15).map(|at| format!("test('{name} {{{{x}}}} {at}', () => {{}})\n")))
    };
    sandbox.write("a.test.js", &idle("first")).write("b.test.js", &idle("second")).commit();
    let notes = json!([
        { "finding": 1, "verdict": "mistaken", "advice": "See <b>.\n# So." },
        { "finding": 99, "verdict": "real", "advice": "Invented." },
    ]);
    let answer = || vec![reply(json!({ "summary": "All are empty.", "notes": notes }))];
    let model =
        Model::by_marker(vec![("first {{x}}", answer()), ("second {{x}}", vec![say(""); 9])]);
    let plain = sandbox.forge_against(&model, &["hygiene", "--json"]).exits(0).json();
    assert!(model.requests().is_empty());

    let ran = sandbox.forge_against(&model, &["hygiene", "--read"]).exits(1).omits("Invented");
    ran.says("mistaken: See \\<b>. # So.").says("**Not read.** reader-2");
    let request = &model.requests()[0];
    let tools = request.tools();
    assert!(
        tools.contains(&"Read") && !["Write", "Edit", "Bash"].iter().any(|it| tools.contains(it))
    );

    let willing = Model::scripted(answer());
    let read = sandbox.forge_against(&willing, &["hygiene", "--read", "--json"]).exits(0).json();
    assert_eq!((willing.requests().len(), &read["score"]), (1, &plain["score"]));
    assert_eq!(read["reading"]["notes"][1]["finding"]["file"], "b.test.js");
}

#[test]
fn a_spend_cap_pauses_the_reading_and_keeps_the_scan() {
    let sandbox = tangled();
    sandbox.write(".forge/config.yaml", "cost_cap:\n  daily_usd: 0\n");
    let model = Model::scripted(Vec::new());
    sandbox
        .forge_against(&model, &["hygiene", "--read"])
        .exits(3)
        .says("import-cycle")
        .says("paused");
    assert!(model.requests().is_empty());
}

#[test]
fn the_slash_command_has_the_model_run_the_scan_in_any_repository() {
    let sandbox = tangled().with_plugin();
    sandbox.sh("mv shop 'the shop'");
    let model = Model::new(|request| match request.text().split_once("Run `") {
        Some((_, rest)) if request.results().is_empty() => bash(rest.split('`').next().unwrap()),
        _ => say("There."),
    });
    let (typed, options) =
        ("/forge:code-hygiene --module 'the shop'", ["--permission-mode", "dontAsk"]);
    let ran = sandbox.converse_with(&model, typed, &options).results().remove(0);
    assert!(!ran.is_error && ran.text.contains("P1 `the shop/cart.py:1`"), "{ran:?}");
}
