//! Splits each runner's test names into suite and path, the same way whatever format carried them.
//!
//! Every result starts out as failed, so a test that is never heard of again stays so.

use super::{Outcome, Runner, TestResult};

pub fn test<'a>(
    runner: Runner,
    suite: &str,
    path: impl IntoIterator<Item = &'a str>,
) -> TestResult {
    TestResult {
        runner,
        suite: suite.to_owned(),
        file: None,
        path: path.into_iter().map(str::to_owned).collect(),
        outcome: Outcome::Failed,
        message: None,
    }
}

/// A libtest name: `tests::adds`, or `src/lib.rs - Cart::add (line 7)` for a doctest.
pub fn cargo(target: &str, name: &str) -> TestResult {
    let Some(doctest) = regex!(r"^(.+?) - (.*?) ?\(line \d+\)$").captures(name) else {
        return test(Runner::Cargo, target, name.split("::"));
    };
    // With its line in its name, a doctest would seem to vanish whenever code above it moved.
    let item = format!("{} (doctest)", &doctest[2]);
    let file = Some(doctest[1].into());
    TestResult { file, ..test(Runner::Cargo, target, item.trim_start().split("::")) }
}

pub fn go(package: &str, name: &str) -> TestResult {
    test(Runner::Go, package, name.split('/'))
}

/// A pytest node ID: `tests/test_cart.py::TestCart::test_adds[a::b]`.
pub fn pytest(id: &str) -> TestResult {
    let (file, name) = id.split_once("::").unwrap_or(("", id));
    let module = file.strip_suffix(".py").unwrap_or(file).replace(['/', '\\'], ".");
    let separators = name.split('[').next().unwrap_or(name).matches("::").count();
    let path = name.splitn(separators + 1, "::");
    TestResult { file: Some(file.into()), ..test(Runner::Python, module.trim_matches('.'), path) }
}

/// A test in `package.module.Class.Inner`, where only a capital tells a class from a module.
pub fn python(owner: &str, name: &str) -> TestResult {
    let parts: Vec<&str> = owner.split('.').collect();
    let is_class = |part: &str| part.trim_start_matches('_').starts_with(char::is_uppercase);
    let classes = parts.iter().skip(1).rev().take_while(|part| is_class(part)).count();
    let (module, classes) = parts.split_at(parts.len() - classes);
    test(Runner::Python, &module.join("."), classes.iter().copied().chain([name]))
}
