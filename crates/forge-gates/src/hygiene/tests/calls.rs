use insta::assert_snapshot;

use super::*;

fn check(module: Option<&str>, analysers: &[Analyser], files: &[(&str, &str)]) -> String {
    let codebase = codebase_in(module, files);
    let exists = |path: &camino::Utf8Path| files.iter().any(|it| it.0.starts_with(path.as_str()));
    let mut text = String::new();
    for analyser in analysers {
        for call in analyser.calls(&codebase, "/s".into(), &exists) {
            let Call { folder, arguments, ground, settings, .. } = &call;
            text += &format!("{analyser} {ground:?} ./{folder}: {}\n", arguments.join(" "));
            text.extend(settings.iter().map(|it| format!("  {}\n", it.1)));
            text.extend(
                analyser.obstacle(&codebase, &call, &exists).map(|it| format!("  {it:?}\n")),
            );
        }
    }
    text
}

const MIXED: [(&str, &str); 12] = [
    ("Cargo.toml", ""),
    ("Cargo.lock", ""),
    ("core/Cargo.toml", ""),
    ("core/src/lib.rs", ""),
    ("web/package.json", r#"{"exports": {".": "./dist/esm/all.js"}, "dependencies": {"a": "1"}}"#),
    ("web/tsconfig.json", r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#),
    ("web/tsconfig.app.json", "{}"),
    ("web/source/all.ts", ""),
    ("src/tool/run.py", ""),
    ("vendor/x/package.json", "{}"),
    ("vendor/x/a.js", ""),
    (".semgrep/rules.yml", ""),
];

#[test]
fn each_analyser_runs_where_its_manifest_is() {
    assert_snapshot!(check(None, &Vec::from_iter(Analyser::programs(Depth::Deep)), &MIXED), @r#"
    tsc Original ./web: --noEmit --pretty false --incremental --tsBuildInfoFile /s/tsconfig.tsbuildinfo --project tsconfig.app.json
      Unready { cause: "the packages of web/package.json are not installed", fix: "run `cd web && npm install`" }
    tsc Original ./web: --noEmit --pretty false --incremental --tsBuildInfoFile /s/tsconfig.tsbuildinfo --project tsconfig.json
      Unready { cause: "the packages of web/package.json are not installed", fix: "run `cd web && npm install`" }
    knip Original ./web: --reporter json --no-progress --no-exit-code --config /s/knip.json
      {"workspaces":{".":{"entry":["source/all.ts","{,src/}{index,cli,main}.{js,mjs,cjs,jsx,ts,tsx,mts,cts}"]}}}
      Unready { cause: "the packages of web/package.json are not installed", fix: "run `cd web && npm install`" }
    dependency-cruiser Original ./web: --output-type json --no-cache --do-not-follow node_modules --no-config --ts-config tsconfig.json -- source
      Unready { cause: "the packages of web/package.json are not installed", fix: "run `cd web && npm install`" }
    clippy Original ./: clippy --offline --locked --workspace --all-targets --keep-going --message-format json -- --cap-lints warn
    ruff Original ./: check --no-fix --no-fix-only --no-cache --force-exclude --exit-zero --output-format json --select F401,F50,F52,F60,F62,F63,F70,F811,F82,F841,F901,B002,B012,B016,B025,B030,B032,PLE0101,PLE0302,PLE1142,PLE1205,PLE1206,PLE1307,W605 .
    semgrep Original ./: scan --metrics off --disable-version-check --json --quiet --no-rewrite-rule-ids --config .semgrep .
    jscpd Original ./: --silent --absolute --mode weak --max-lines 100000 --max-size 1mb --reporters json --output /s --ignore **/node_modules/**,**/target/**,**/.venv/**,**/venv/**,**/.git/** .
    scc Original ./: --by-file --format json .
    cargo-mutants Copy ./: mutants --workspace --in-place --output /s
    stryker Copy ./web: run --reporters json
      Unready { cause: "the packages of web/package.json are not installed", fix: "run `cd web && npm install`" }
    mutmut Copy ./: run --
    "#);
}

#[test]
fn a_module_gets_only_the_analysers_of_its_languages() {
    let all = Vec::from_iter(Analyser::programs(Depth::Deep));
    assert_snapshot!(check(Some("src/tool"), &all, &MIXED), @"
    ruff Original ./: check --no-fix --no-fix-only --no-cache --force-exclude --exit-zero --output-format json --select F401,F50,F52,F60,F62,F63,F70,F811,F82,F841,F901,B002,B012,B016,B025,B030,B032,PLE0101,PLE0302,PLE1142,PLE1205,PLE1206,PLE1307,W605 ./src/tool
    semgrep Original ./: scan --metrics off --disable-version-check --json --quiet --no-rewrite-rule-ids --config .semgrep ./src/tool
    jscpd Original ./: --silent --absolute --mode weak --max-lines 100000 --max-size 1mb --reporters json --output /s --ignore **/node_modules/**,**/target/**,**/.venv/**,**/venv/**,**/.git/** .
    scc Original ./: --by-file --format json ./src/tool
    mutmut Copy ./: run -- tool.*
    ");
    assert_snapshot!(check(Some("core"), &[Analyser::CargoMutants], &MIXED), @"cargo-mutants Copy ./: mutants --workspace --in-place --output /s --file=core/**");
}

#[test]
fn nothing_is_written_or_fetched_to_make_up_for_what_a_project_lacks() {
    let files = [("Cargo.toml", ""), ("src/lib.rs", "")];
    assert_snapshot!(check(None, &[Analyser::Clippy, Analyser::Semgrep], &files), @r#"
    clippy Copy ./: clippy --offline --workspace --all-targets --keep-going --message-format json -- --cap-lints warn
    semgrep Original ./: scan --metrics off --disable-version-check --json --quiet --no-rewrite-rule-ids .
      Unready { cause: "the project has no rules, and Forge fetches none", fix: "`forge docs-refresh --setup` writes starter rules to `.semgrep/`" }
    "#);
}

#[test]
fn a_projects_own_knip_settings_stand() {
    let files = [&MIXED[..], &[("web/knip.json", "{}"), ("web/node_modules/a/a.js", "")]].concat();
    assert_snapshot!(check(None, &[Analyser::Knip], &files), @"knip Original ./web: --reporter json --no-progress --no-exit-code");
}

#[test]
fn a_package_outside_the_workspace_is_installed_apart_and_by_its_own_manager() {
    let needy = r#"{"dependencies": {"a": "1"}}"#;
    let mut files = vec![
        (
            "pnpm-workspace.yaml",
            "packages:\n  - 'libs/**' # all\n  - \"!libs/out\"\nother:\n  - my demo\n",
        ),
        ("libs/out/pnpm-lock.yaml", ""),
        ("my demo/yarn.lock", ""),
        ("esm/package.json", "{}"),
    ];
    files.extend(
        ["package.json", "libs/x/in/package.json", "libs/out/package.json", "my demo/package.json"]
            .map(|it| (it, needy)),
    );
    files
        .extend(["libs/x/in/a.js", "libs/out/a.js", "my demo/a.js", "esm/a.js"].map(|it| (it, "")));
    let fixes = |files: &[_]| {
        let text = check(None, &[Analyser::Knip], files);
        Vec::from_iter(text.split('`').skip(1).step_by(2)).join("; ")
    };
    let apart = "cd libs/out && pnpm install --ignore-workspace; cd 'my demo' && yarn install";
    assert_eq!(fixes(&files), format!("pnpm install; {apart}"));
    files.push(("node_modules/b/b.js", ""));
    assert_eq!(fixes(&files), apart);
    let install = "pnpm add --save-dev --workspace-root knip".into();
    assert_eq!(Analyser::Knip.missing(&codebase(&files), "".into()), Standing::Missing { install });
    files.push(("node_modules/a/a.js", ""));
    assert_eq!(fixes(&files), "");
}
