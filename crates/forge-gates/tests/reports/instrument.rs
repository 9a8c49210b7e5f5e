//! How `instrument` rewrites test commands.

use forge_gates::report::{Scripts, instrument};
use insta::assert_snapshot;

/// Each line of `commands`, above what it becomes.
fn check(commands: &str, scripts: &[(&str, &str)]) -> String {
    let package = scripts.iter().map(|&(name, script)| (name.into(), script.into())).collect();
    let scripts = Scripts { package, ..Scripts::default() };
    let rewrite = |command: &str| {
        let run = instrument(command, &scripts, "/r".into());
        let env = if run.env.is_empty() { "" } else { "  (and environment)" };
        format!("$ {command}\n> {}{env}\n", run.command)
    };
    commands.lines().map(str::trim).map(rewrite).collect()
}

#[test]
fn runners() {
    assert_snapshot!(check(
        "cargo test
        cargo +nightly -q test --workspace --no-fail-fast -- --format terse
        cargo nextest run --max-fail 2 --status-level=fail
        python3.12 -m pytest -q --junitxml=own.xml -- tests
        uv run --with pytest pytest
        coverage run -m unittest discover -f -s tests
        go test -C api -failfast ./...
        go test -count=3 ./... | go-junit-report
        npx jest@29 --watchAll --bail 1
        jest --json --outputFile out/own.json
        node --experimental-vm-modules node_modules/jest/bin/jest.js
        vitest watch
        npx vitest run --reporter=junit --outputFile=own.xml
        vitest --reporter json
        node --import tsx --test test/*.ts
        node --test --test-reporter dot
        yarn mocha",
        &[],
    ));
}

#[test]
fn make_reads_a_copy_whose_runners_name_their_tests() {
    let makefile = "PY = python3\ntest:\n\t@$(PY) -m unittest\n\tcargo test $(ARGS)\n\tjest && vitest\n\techo \\\n\tjest\n";
    let scripts = Scripts { makefile: makefile.into(), ..Scripts::default() };
    let run = instrument("make test", &scripts, "/r".into());
    assert_eq!(run.command, "make -f /r/Makefile test");
    let copy = run.file.unwrap().1;
    let lines: Vec<_> = copy.lines().collect();
    assert_eq!(lines[2..4], ["\t@$(PY) -m unittest -v", "\tcargo test --no-fail-fast $(ARGS)"]);
    assert!(lines[4].ends_with("exit $$forge_status )"), "{copy}");
    assert_eq!(lines[6], "\tjest");
    assert_eq!(instrument("make -C api test", &scripts, "/r".into()).file, None);
}

#[test]
fn shell_syntax() {
    assert_snapshot!(check(
        r#"cd 'my api' && CI=1 timeout 5m go test $(go list ./... | grep -v "a b") 2>&1 # all
        cargo fmt --check && cargo test && jest && echo done
        true || cargo test && jest
        (cd web; jest); jest >log
        if pytest; then echo 'cargo test'; fi
        cargo test && make e2e"#,
        &[],
    ));
}

#[test]
fn package_scripts() {
    let scripts = [
        ("test", "tsc && jest"),
        ("all", "npm run unit && eslint ."),
        ("preall", "tsc"),
        ("unit", "node --test test/*.js"),
        ("loop", "npm run loop"),
    ];
    assert_snapshot!(check(
        "npm test
        npm t --silent -- --coverage
        pnpm test
        yarn test cart
        pnpm run unit
        npm run all
        npm run loop
        npm test --workspace web
        cd web && npm test",
        &scripts,
    ));
}

#[test]
fn unknown_commands_are_left_alone() {
    let commands = [
        "make test",
        "./test.sh",
        "python -m pip install pytest",
        "yarn add jest",
        "go vet ./...",
        "echo pytest",
        "pytest 'open",
        "sh <<END\npytest\nEND",
        "",
    ];
    for command in commands {
        assert_eq!(instrument(command, &Scripts::default(), "/r".into()).command, command);
    }
}

#[test]
fn the_report_folder_is_quoted() {
    let run = instrument("jest; make", &Scripts::default(), "/it's $here".into());
    let env = run.env.iter().map(|setting| format!("\n{} += {}", setting.name, setting.value));
    assert_snapshot!(run.command + &env.collect::<String>(), @"
    jest --bail=0 --json --outputFile='/it'\\''s $here/1-jest.json'; make
    GOFLAGS += -test.v -test.count=1
    PYTEST_ADDOPTS += --junitxml='/it'\\''s $here/2-pytest.xml'
    ");
}
