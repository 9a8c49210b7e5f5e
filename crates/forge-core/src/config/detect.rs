//! Works out a project's build, type, lint and test commands from its files.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use forge_gates::report::{self, Scripts};
use serde::Deserialize;

use super::Check;

/// What detection may look at.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    /// The project's files.
    pub files: &'a [Utf8PathBuf],
    /// The text of a file, which may be one that git ignores.
    pub read: &'a dyn Fn(&str) -> Option<String>,
    /// Whether a program is installed.
    pub has_tool: &'a dyn Fn(&str) -> bool,
}

/// The parts of `package.json` that say how a project is checked.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    /// Its scripts, by name.
    pub scripts: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, String>,
}

impl Package {
    /// Reads the file's text. A broken one has no scripts.
    pub fn read(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}

/// The checks for each toolchain that the project uses, in the order in which they run.
pub fn checks(survey: Survey<'_>) -> Vec<Check> {
    let mut found = vec![
        ("rust", rust(survey)),
        ("js", javascript(survey)),
        ("go", go(survey)),
        ("jvm", jvm(survey)),
    ];
    let alone = found.iter().all(|(_, checks)| checks.is_empty());
    let declared = PYTHON_FILES.iter().any(|file| survey.has(file));
    found.push(("python", if alone || declared { python(survey) } else { Vec::new() }));
    found.retain(|(_, checks)| !checks.is_empty());
    let several = found.len() > 1;
    let named = |(toolchain, checks): (&'static str, Vec<Check>)| {
        checks.into_iter().map(move |check| {
            if several {
                Check { name: format!("{}-{toolchain}", check.name), ..check }
            } else {
                check
            }
        })
    };
    let mut checks: Vec<_> = found.into_iter().flat_map(named).collect();
    let makefile = (survey.read)("Makefile").unwrap_or_default();
    if checks.iter().all(|check| !check.name.starts_with("test"))
        && makefile.lines().any(|line| line.starts_with("test:"))
    {
        checks.push(Check::new("test", "make test"));
    }
    checks.sort_by_key(|check| check.kind);
    checks
}

impl Survey<'_> {
    fn has(&self, file: &str) -> bool {
        (self.read)(file).is_some()
    }
}

fn rust(survey: Survey<'_>) -> Vec<Check> {
    let Some(manifest) = (survey.read)("Cargo.toml") else { return Vec::new() };
    let scope = if manifest.contains("[workspace]") { " --workspace" } else { "" };
    let lint = (survey.has_tool)("cargo-clippy")
        .then(|| Check::new("lint", format!("cargo clippy{scope} --all-targets")));
    let build = Check::new("build", format!("cargo build{scope}"));
    [Some(build), lint, Some(Check::new("test", format!("cargo test{scope}")))]
        .into_iter()
        .flatten()
        .collect()
}

fn javascript(survey: Survey<'_>) -> Vec<Check> {
    let is_test = |file: &Utf8PathBuf| {
        [".test.js", ".test.mjs", ".test.cjs"].iter().any(|end| file.as_str().ends_with(end))
    };
    let package = (survey.read)("package.json").map(|text| Package::read(&text));
    let managers = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
    let manager =
        managers.iter().find(|(lock, _)| survey.has(lock)).map_or("npm", |(_, manager)| manager);
    let script = |names: &[&str]| {
        let scripts = &package.as_ref()?.scripts;
        // A script that rewrites files is no check, and npm's own placeholder is no test.
        let checks = |body: &String| {
            !["--fix", "--write", "no test specified"].iter().any(|part| body.contains(part))
        };
        let name = names.iter().find(|name| scripts.get(**name).is_some_and(checks))?;
        Some(if *name == "test" && manager != "bun" {
            format!("{manager} test")
        } else {
            format!("{manager} run {name}")
        })
    };
    let uses = |tool: &str| {
        package.as_ref().is_some_and(|package| package.dev_dependencies.contains_key(tool))
    };
    let local =
        |tool: &str, arguments: &str| uses(tool).then(|| format!("npx --no-install {arguments}"));
    let types = script(&["typecheck", "type-check", "check-types", "types"])
        .or_else(|| local("typescript", "tsc --noEmit").filter(|_| survey.has("tsconfig.json")));
    let plain = || {
        (package.is_some()
            || !survey.files.iter().any(|file| file == "Cargo.toml" || file == "go.mod"))
            && survey.files.iter().any(is_test)
    };
    let runner = || local("vitest", "vitest run").or_else(|| local("jest", "jest"));
    // A wrapper such as `turbo run test` cannot be made to name the tests, so its runner is run too.
    let is_wrapped = |line: &String| {
        let package = package.as_ref().map(|it| it.scripts.clone()).unwrap_or_default();
        let wraps =
            package.get("test").is_some_and(|it| it.contains("test") && !it.starts_with("echo"));
        let scripts = Scripts { package, ..Scripts::default() };
        let run = report::instrument(line, &scripts, "/".into());
        wraps && run.command == *line && !run.env.is_empty() && runner().is_some()
    };
    let wrapper = script(&["test"]).filter(is_wrapped);
    let test = (script(&["test"]).filter(|_| wrapper.is_none()).or_else(runner))
        .or_else(|| plain().then(|| "node --test".to_owned()));
    let all = [
        ("build", script(&["build"])),
        ("types", types),
        ("lint", script(&["lint"])),
        ("test", test),
        ("script", wrapper),
    ];
    all.into_iter().filter_map(|(name, run)| Some(Check::new(name, run?))).collect()
}

const PYTHON_FILES: [&str; 7] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "requirements-dev.txt",
];

fn python(survey: Survey<'_>) -> Vec<Check> {
    let is_test = |file: &&Utf8PathBuf| {
        let name = file.file_name().unwrap_or_default();
        !file.starts_with("spikes")
            && name.ends_with(".py")
            && (name.starts_with("test") || name.ends_with("_test.py"))
    };
    let tests: Vec<_> = survey.files.iter().filter(is_test).collect();
    let settings: String = PYTHON_FILES.iter().filter_map(|file| (survey.read)(file)).collect();
    if tests.is_empty() && !survey.has("pyproject.toml") && !settings.contains("pytest") {
        return Vec::new();
    }
    let launchers =
        [("uv.lock", "uv", "uv run python"), ("poetry.lock", "poetry", "poetry run python")];
    let managed =
        launchers.iter().find(|(lock, tool, _)| survey.has(lock) && (survey.has_tool)(tool));
    let own = survey.has(".venv/pyvenv.cfg").then_some(".venv/bin/python");
    let python = managed.map(|(.., launcher)| *launcher).or(own).unwrap_or("python3");

    let texts: Vec<_> =
        tests.iter().take(20).filter_map(|file| (survey.read)(file.as_str())).collect();
    let is_unittest = |text: &String| {
        text.contains("TestCase") && !text.contains("pytest") && !text.contains("\ndef test")
    };
    let unittest =
        !texts.is_empty() && texts.iter().all(is_unittest) && !settings.contains("pytest");
    let folder = ["tests", "test"]
        .into_iter()
        .find(|folder| tests.iter().any(|file| file.starts_with(folder)));
    let test = match folder.filter(|folder| !survey.has(&format!("{folder}/__init__.py"))) {
        _ if !unittest => "pytest".to_owned(),
        Some(folder) => format!("unittest discover -s {folder}"),
        None => "unittest discover".to_owned(),
    };
    let mut checks = vec![Check::new("test", format!("{python} -m {test}"))];
    for (name, tool, arguments, file) in
        [("types", "mypy", ".", "mypy.ini"), ("lint", "ruff", "check .", "ruff.toml")]
    {
        if !settings.contains(&format!("[tool.{tool}")) && !survey.has(file) {
            continue;
        }
        if survey.has(&format!(".venv/bin/{tool}")) {
            checks.push(Check::new(name, format!(".venv/bin/{tool} {arguments}")));
        } else if (survey.has_tool)(tool) {
            checks.push(Check::new(name, format!("{tool} {arguments}")));
        }
    }
    checks
}

fn go(survey: Survey<'_>) -> Vec<Check> {
    let all = [
        ("build", "go build -o /dev/null ./..."),
        ("lint", "go vet ./..."),
        ("test", "go test ./..."),
    ];
    all.into_iter()
        .filter(|_| survey.has("go.mod"))
        .map(|(name, run)| Check::new(name, run))
        .collect()
}

fn jvm(survey: Survey<'_>) -> Vec<Check> {
    let builds = [
        ("pom.xml", "mvn -B test", "target/surefire-reports"),
        ("gradlew", "./gradlew cleanTest test", "build/test-results/test"),
    ];
    let found = builds.into_iter().find(|(file, ..)| survey.has(file));
    found
        .map(|(_, run, report)| Check { report: Some(report.into()), ..Check::new("test", run) })
        .into_iter()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)]) -> String {
        let paths: Vec<_> = files.iter().map(|(path, _)| Utf8PathBuf::from(path)).collect();
        let read = |name: &str| {
            files.iter().find(|(path, _)| *path == name).map(|(_, text)| text.to_string())
        };
        let found = checks(Survey { files: &paths, read: &read, has_tool: &|tool| tool != "mypy" });
        found.iter().map(|check| format!("{}: {}\n", check.name, check.run)).collect()
    }

    #[test]
    fn each_toolchain_has_its_commands() {
        let package = r#"{"scripts": {"build": "vite build", "lint": "eslint --fix .", "test": "vitest"}, "devDependencies": {"typescript": "5"}}"#;
        insta::assert_snapshot!(check(&[("Cargo.toml", "[workspace]"), ("package.json", package), ("pnpm-lock.yaml", ""), ("tsconfig.json", ""), ("go.mod", "")]), @"
        build-rust: cargo build --workspace
        build-js: pnpm run build
        build-go: go build -o /dev/null ./...
        types-js: npx --no-install tsc --noEmit
        lint-rust: cargo clippy --workspace --all-targets
        lint-go: go vet ./...
        test-rust: cargo test --workspace
        test-js: pnpm test
        test-go: go test ./...
        ");
    }

    #[test]
    fn python_follows_its_tests_and_only_installed_tools() {
        insta::assert_snapshot!(check(&[("pyproject.toml", "[tool.ruff]\n[tool.mypy]"), ("uv.lock", "")]), @"
        lint: ruff check .
        test: uv run python -m pytest
        ");
        insta::assert_snapshot!(check(&[("tests/test_a.py", "class A(unittest.TestCase): ...")]), @"test: python3 -m unittest discover -s tests");
    }

    #[test]
    fn a_runner_behind_a_wrapper_is_run_by_itself_too() {
        let package =
            r#"{"scripts": {"test": "turbo run test"}, "devDependencies": {"jest": "30"}}"#;
        assert_eq!(
            check(&[("package.json", package)]),
            "test: npx --no-install jest\nscript: npm test\n"
        );
        let direct = package.replace("turbo run test", "jest test/");
        assert_eq!(check(&[("package.json", &direct)]), "test: npm test\n");
    }

    #[test]
    fn a_makefile_is_the_last_resort() {
        let package = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        assert_eq!(
            check(&[("package.json", package), ("Makefile", "test:\n\t./run")]),
            "test: make test\n"
        );
        assert_eq!(check(&[("README.md", "")]), "");
    }
}
