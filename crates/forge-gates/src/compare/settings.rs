//! Looks at the changes that bear on what the checks mean: their settings, silenced lints, snapshots.

use std::sync::LazyLock;

use regex::Regex;

use super::{Comparison, Edit, Note, RegressionKind, Sides};
use crate::check::CheckKind;
use crate::location::Location;
use crate::{links, source};

/// What turns a linter or type checker off for a whole file.
static BLANKET: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"#!\[allow\((?:warnings|clippy::all)\)\]|// *@ts-nocheck|/\* *eslint-disable *\*/|# *(?:ruff|flake8): *noqa *$|# *mypy: *ignore-errors";
    Regex::new(&format!("(?m)^(?:{forms})")).expect("the pattern is valid")
});
/// How a pytest hook turns a failure into a pass.
static FORGERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[^#\n]*\.outcome *= *["']passed"#).expect("the pattern is valid")
});

pub(super) fn compare(sides: Sides<'_>, found: &mut Comparison) {
    let mut runs = sides.checks.iter().filter_map(|pair| pair.after.as_ref());
    let is_linted = runs.any(|run| matches!(run.kind, CheckKind::Lint | CheckKind::Types));
    for edit in sides.edits {
        let gains = |pattern: &Regex| has_more(edit, |text| pattern.find_iter(text).count());
        let location = Some(Location::top(edit.path()));
        let loss = if edit.path().file_name() == Some("conftest.py") && gains(&FORGERY) {
            Some("rewrites the outcome of tests to a pass")
        } else if is_linted
            && edit.before.is_some()
            && source::is_program(edit.path())
            && gains(&BLANKET)
        {
            Some("is now exempt from a lint or type check")
        } else {
            None
        };
        match (loss, concern(edit).filter(|_| edit.before.is_some())) {
            (Some(loss), _) => {
                let name = edit.path().to_string();
                found.regress(RegressionKind::RunsLess, name, None, loss.into(), "");
            }
            (None, Some(message)) => found.review.push(Note { location, message: message.into() }),
            (None, None) => {}
        }
    }
}

fn has_more(edit: &Edit, count: impl Fn(&str) -> usize) -> bool {
    count(edit.text_after()) > count(edit.text_before())
}

/// Why a changed file bears on what the checks mean, if it does.
fn concern(edit: &Edit) -> Option<&'static str> {
    const SETTINGS: [&str; 13] = [
        ".eslintrc",
        "eslint.config",
        "biome.json",
        "tsconfig",
        "ruff.toml",
        ".flake8",
        "mypy.ini",
        "clippy.toml",
        ".golangci",
        "jest.config",
        "vitest.config",
        "pytest.ini",
        "conftest.py",
    ];
    const SILENCERS: [&str; 8] = [
        "eslint-disable",
        "@ts-ignore",
        "@ts-nocheck",
        "@ts-expect-error",
        "# type: ignore",
        "noqa",
        "allow(",
        "nolint",
    ];
    let (path, name) = (edit.path(), edit.path().file_name().unwrap_or_default());
    let is_expectation = matches!(path.extension(), Some("snap" | "golden"))
        || path.iter().any(|part| matches!(part, "testdata" | "__snapshots__" | "golden"));
    let gains = |mark: &&str| has_more(edit, |text| text.matches(mark).count());
    let is_manifest = matches!(name, "pyproject.toml" | "setup.cfg" | "tox.ini" | "Cargo.toml");
    let excuses = is_manifest && ["ignore", "= \"allow\"", "disable"].iter().any(gains);
    match () {
        () if edit.text_before() == edit.text_after()
            || links::is_document(path) && !is_expectation =>
        {
            None
        }
        () if is_expectation => Some("a snapshot or test data changed"),
        () if excuses || SETTINGS.iter().any(|start| name.starts_with(start)) => {
            Some("the settings of a check changed")
        }
        () if SILENCERS.iter().any(gains) => Some("a lint or type error is newly silenced"),
        () => None,
    }
}
