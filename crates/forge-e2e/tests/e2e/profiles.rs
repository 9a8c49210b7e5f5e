//! Each profile is detected, and its gate passes one small project and fails another.

use forge_e2e::{Ran, Sandbox, program};

/// A committed project after `init`, which must detect this profile.
#[track_caller]
fn project(profile: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::empty();
    files.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
    assert_eq!(sandbox.forge(&["init", "--json"]).exits(0).json()["profile"], profile);
    // These tests are about the profile's own criteria.
    if profile != "fullstack" {
        sandbox.write(".forge/config.yaml", "checks: {lint: 'true'}\n");
    }
    sandbox.commit();
    sandbox
}

/// The verdict and message of each of the profile's criteria that does not pass.
fn against(sandbox: &Sandbox, stage: &str) -> String {
    let gate = sandbox.forge(&["gate", stage, "--json"]).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let own: Vec<_> = gate["criteria"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| text(&it["id"]).matches('-').count() == 2)
        .collect();
    assert!(!own.is_empty());
    let failing = own.into_iter().filter(|it| it["passed"] == false);
    failing
        .map(|it| {
            format!("{} {}: {}\n", text(&it["id"]), text(&it["verdict"]), text(&it["message"]))
        })
        .collect()
}

#[test]
fn api() {
    let contract = "openapi: 3.0.3\ninfo: {title: Kiln, version: 1.0.0}\npaths:\n  /pots:\n    get:\n      x-requirements: [REQ-001]\n      \
                    responses:\n        200: {description: The pots}\n";
    let sandbox = project("api", &[("requirements.txt", "fastapi\n"), ("openapi.yaml", contract)]);
    sandbox.write("pipeline/01-srs/srs.md", "- REQ-001: Lists the pots\n");
    assert_eq!(against(&sandbox, "7"), "");
    sandbox.sh("git switch --quiet --create rename");
    sandbox
        .edit("openapi.yaml", "/pots", "/jars/{id}")
        .edit("openapi.yaml", "[REQ-001]", "[]")
        .commit();
    insta::assert_snapshot!(against(&sandbox, "7"), @"
    G7-API-001 fail: openapi.yaml:4: GET /jars/{id} does not declare its parameter `id`
    G7-API-002 fail: openapi.yaml:4: GET /jars/{id} serves no requirement
    G7-API-003 fail: openapi.yaml:1: GET /pots breaks against main: it is gone
    ");
}

#[test]
fn fullstack() {
    let manifest = r#"{"private": true, "dependencies": {"vue": "3"}, "scripts": {"build": "mkdir -p dist && cp src/* dist"}}"#;
    let style = ":root { --ink: #222 }\np { color: var(--ink) }\n";
    let sandbox = project(
        "fullstack",
        &[
            ("package.json", manifest),
            (".gitignore", "dist\n"),
            ("src/app.css", style),
            ("src/app.js", "run()\n"),
        ],
    );
    assert_eq!(against(&sandbox, "6"), "");
    sandbox
        .edit("src/app.css", "var(--ink)", "#333")
        .write("src/app.js", &"run()\n".repeat(200_000));
    insta::assert_snapshot!(against(&sandbox, "6"), @"
    G6-FS-001 fail: no style or component uses a design token; src/app.css:2: #333 is a colour, and not a token
    G6-FS-002 fail: dist holds 1201 KB of scripts and styles, and the budget is 1000 KB; the largest is dist/app.js
    ");
}

#[test]
fn ml_pipeline() {
    let evaluate = "import json\nfrom train import is_hot\ncases = [(900, False), (1100, True), (1200, True), (1300, True)]\n\
                    json.dump({'accuracy': sum(is_hot(x) == y for x, y in cases) / 4}, open('metrics.json', 'w'))\n";
    let sandbox = project(
        "ml-pipeline",
        &[("train.py", "def is_hot(x): return x > 1000\n"), ("evaluate.py", evaluate)],
    );
    sandbox.write(
        "pipeline/01-srs/srs.md",
        "- NFR-001: Accuracy on held-out firings is at least 90%\n",
    );
    assert_eq!(against(&sandbox, "7"), "");
    sandbox.edit("train.py", "1000", "1150");
    let worse = against(&sandbox, "7");
    sandbox.write("evaluate.py", "").write("metrics.json", r#"{"accuracy": 1}"#);
    insta::assert_snapshot!(worse + &against(&sandbox, "7"), @"
    G7-ML-001 fail: accuracy is 0.75, and must be at least 90%
    G7-ML-001 unknown: `python3 evaluate.py` did not report accuracy
    ");
}

#[test]
fn cli() {
    let manifest = "[project]\nname = 'kiln'\nversion = '1.0'\nscripts = { kiln = 'kiln:main' }\n";
    let code = "import argparse\ndef main():\n    argparse.ArgumentParser().parse_args()\n";
    let sandbox = project("cli", &[("pyproject.toml", manifest), ("src/kiln.py", code)]);
    assert_eq!(against(&sandbox, "7"), "");
    sandbox.write("src/kiln.py", "def main():\n    print('the kiln is firing now')\n");
    insta::assert_snapshot!(against(&sandbox, "7"), @"
    G7-CLI-001 fail: `PYTHONPATH=src:. python3 -c 'import sys, kiln; sys.exit(kiln.main())' --help` prints no help
    G7-CLI-002 fail: `PYTHONPATH=src:. python3 -c 'import sys, kiln; sys.exit(kiln.main())' --no-such-option` exited with status 0
    ");
}

#[test]
fn library() {
    let files = [
        ("pyproject.toml", "[project]\nname = 'kiln'\nversion = '1.0.0'\n"),
        ("kiln.py", "def fire(): ...\ndef cool(): ...\n"),
    ];
    let sandbox = project("library", &files);
    sandbox.sh("git tag v1.0.0");
    sandbox
        .edit("kiln.py", "cool", "vent")
        .edit("pyproject.toml", "1.0.0", "1.1.0")
        .write("CHANGELOG.md", "## 1.1.0\n- Adds vent\n")
        .commit();
    insta::assert_snapshot!(against(&sandbox, "12"), @"
    G12-LIB-001 fail: CHANGELOG.md:1: cool is gone, and the entry for 1.1.0 does not say so
    G12-LIB-002 fail: pyproject.toml:3: the API has lost cool since 1.0.0 (v1.0.0), and the version is 1.1.0
    ");
    sandbox
        .edit("pyproject.toml", "1.1.0", "2.0.0")
        .write("CHANGELOG.md", "## 2.0.0\n- vent replaces cool\n");
    assert_eq!(against(&sandbox, "12"), "");
}

#[test]
#[ignore = "needs cargo-semver-checks on PATH, which takes minutes to build"]
fn library_in_rust() {
    let manifest = "[package]\nname = 'kiln'\nversion = '1.0.0'\nedition = '2021'\n";
    let code = "pub fn fire() {}\npub fn cool() {}\n";
    let sandbox = project(
        "library",
        &[("Cargo.toml", manifest), ("src/lib.rs", code), (".gitignore", "/target\nCargo.lock\n")],
    );
    sandbox.sh("git tag v1.0.0");
    let release = |version: &str, code: &str, entry: &str| {
        sandbox
            .write("Cargo.toml", &manifest.replace("1.0.0", version))
            .write("src/lib.rs", code)
            .write("CHANGELOG.md", &format!("## {version}\n- {entry}\n"));
        against(&sandbox, "12")
    };
    let shrunk = "pub fn fire() {}\n";
    assert_eq!(release("1.0.1", &format!("/// Heats.\n{code}"), "Better docs"), "");
    insta::assert_snapshot!(release("1.1.0", shrunk, "Less code") + &release("2.0.0", shrunk, "Less code"), @"
    G12-LIB-002 fail: Cargo.toml:3: cargo-semver-checks finds that the API has changed since 1.0.0 (v1.0.0), and the version is 1.1.0
    G12-LIB-001 fail: CHANGELOG.md:1: cool is gone, and the entry for 2.0.0 does not say so
    ");
    assert_eq!(release("2.0.0", shrunk, "Removes cool"), "");
}

#[test]
fn monorepo() {
    let sandbox = project(
        "monorepo",
        &[
            ("Cargo.toml", "[workspace]\nmembers = ['kiln', 'clay']\n"),
            (
                "kiln/Cargo.toml",
                "[package]\nname = 'kiln'\n[dependencies]\nclay.path = '../clay'\n",
            ),
            (
                "clay/Cargo.toml",
                "[package]\nname = 'clay'\n[dev-dependencies]\nkiln.path = '../kiln'\n",
            ),
        ],
    );
    assert_eq!(against(&sandbox, "7"), "");
    insta::assert_snapshot!(against(sandbox.edit("clay/Cargo.toml", "dev-", ""), "7"), @"G7-MONO-001 fail: clay/Cargo.toml:4: these packages depend on each other: clay → kiln → clay");
}

#[test]
fn mobile() {
    let gradle = "android {\n  defaultConfig {\n    applicationId 'dev.kiln'\n    versionCode 1\n    versionName '1.0'\n  }\n}\n";
    let sandbox = project("mobile", &[("app/build.gradle", gradle)]);
    sandbox.sh("git tag v1.0");
    sandbox.edit("app/build.gradle", "dev.kiln", "com.example.kiln");
    insta::assert_snapshot!(against(&sandbox, "12"), @"
    G12-MOBILE-001 fail: app/build.gradle:3: applicationId is the placeholder com.example.kiln
    G12-MOBILE-002 fail: app/build.gradle:4: versionCode is 1, and was 1 at v1.0
    ");
    sandbox.write("app/build.gradle", &gradle.replace("Code 1", "Code 2"));
    assert_eq!(against(&sandbox, "12"), "");
}

#[test]
fn data_contract() {
    let record =
        r#"{"type": "record", "name": "Pot", "fields": [{"name": "cone", "type": "int"}]}"#;
    let sandbox = project(
        "data-contract",
        &[
            ("pot.avsc", record),
            ("schemas/firing.json", r#"{"properties": {"peak": {"type": "integer"}}}"#),
        ],
    );
    sandbox.sh("git tag v1");
    sandbox.edit("pot.avsc", "\"int\"", "\"long\"").edit(
        "schemas/firing.json",
        "integer",
        "number",
    );
    assert_eq!(against(&sandbox, "7"), "");
    sandbox.edit("pot.avsc", "long", "boolean").sh("rm schemas/firing.json");
    insta::assert_snapshot!(against(&sandbox, "7"), @"G7-DC-001 fail: schemas/firing.json:1: it breaks against v1: the file is gone; pot.avsc:1: it breaks against v1: Pot.cone was int and is boolean");
}

#[test]
fn a_skipped_stage_says_so_and_is_owed_again_under_another_profile() {
    let sandbox = Sandbox::empty();
    let with = |name: &str, value: &str, arguments: &[&str]| {
        Ran::from(
            sandbox.command(program("forge")).env(name, value).args(arguments).output().unwrap(),
        )
    };
    with("FORGE_PROJECT_TYPE", "game", &["init"])
        .exits(2)
        .says("`game` is not a profile; there are api,");
    assert!(!sandbox.has(".forge"));
    with("FORGE_PROJECT_TYPE", "Data_Contract", &["init"]).exits(0).says("Profile: data-contract");
    sandbox.forge(&["brief"]).says("producers and consumers").says("`/forge:arch` is next");
    sandbox.write("pipeline/01-srs/srs.md", &Sandbox::example_text("pipeline/01-srs/srs.md"));
    sandbox
        .forge(&["advance"])
        .exits(0)
        .says("Stage 2 (Product and UX) is skipped")
        .says("Now at stage 3");
    assert!(sandbox.read("pipeline/02-product-ux/gate.json").contains(r#""outcome": "skipped""#));
    sandbox.forge(&["check", "--no-overrides"]).exits(0).says("skipped");

    with("CLAUDECODE", "1", &["set-profile", "api"])
        .exits(1)
        .says("only a person can change the profile");
    with("CLAUDECODE", "1", &["set-profile", "api", "--dry-run"]).exits(0).says("G7-API-003");
    sandbox.forge(&["set-profile"]).exits(0).says("* data-contract");
    sandbox.forge(&["set-profile", "api"]).exits(0);
    sandbox.forge(&["check"]).exits(1).says("prd.md");
}
