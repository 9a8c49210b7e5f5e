//! Matches tests to JUnit XML and TAP from runners whose conventions are not known.

use camino::Utf8Path;

use super::layout::{Fit, Layout, module, shared_end};
use crate::report::TestResult;
use crate::source::{Naming, TestCase};

/// The forms of a result's name under which a test may know it.
pub(super) fn reported_names(result: &TestResult) -> Vec<String> {
    let name = result.path.last().map_or("", String::as_str);
    let mut names =
        vec![squashed(name), squashed(&result.path.concat()), squashed(qualified(name).1)];
    // Minitest numbers the examples of a spec, as in `test_0001_adds`.
    let numbered = name.strip_prefix("test_").and_then(|it| it.split_once('_'));
    names.extend(
        numbered.filter(|(number, _)| number.parse::<u32>().is_ok()).map(|it| squashed(it.1)),
    );
    names.dedup();
    names
}

/// The forms of a test's name under which it may be reported.
pub(super) fn written_names(test: &TestCase) -> Vec<String> {
    let joined = (0..test.path.len()).map(|start| squashed(&test.path[start..].concat()));
    // ExUnit puts `test` before each name.
    let mut names: Vec<_> = joined.flat_map(|name| [format!("test{name}"), name]).collect();
    if let Naming::Displayed(name) = &test.naming {
        names.push(squashed(name));
    }
    names
}

/// The class with which a name is qualified, if any, and the name without that or its parameters.
fn qualified(name: &str) -> (&str, &str) {
    let name = name.split(" with data set").next().unwrap_or(name);
    let plain = name.split(['(', '[', '/']).next().filter(|it| !it.contains(' ')).unwrap_or(name);
    plain.rsplit_once(['.', ':', '#']).filter(|_| !plain.contains(' ')).unwrap_or(("", plain))
}

pub(super) fn fit(
    result: &TestResult,
    file: &Utf8Path,
    test: &TestCase,
    layout: &Layout,
) -> Option<Fit> {
    let written = module(file);
    if let Some(ran) = result.file.as_deref().map(module) {
        let shared = shared_end(&ran, &written);
        if shared < ran.len().min(written.len()) {
            return None;
        }
    }
    let qualifier = qualified(result.path.last()?).0;
    let suite = [&result.suite, qualifier].into_iter().flat_map(words).collect::<Vec<_>>();
    let (stem, folders) = written.split_last()?;
    let group = test.path.iter().rev().nth(1);
    let outermost = group.and(test.path.first()).and_then(|name| words(name).last());
    let in_class =
        group.and_then(|name| words(name).last()).is_some_and(|class| suite.contains(&class));
    let package = outermost
        .and_then(|class| suite.iter().position(|it| *it == class))
        .map_or(&[][..], |at| &suite[..at]);
    let in_package = shared_end(package, folders);
    let in_file = words(stem).all(|word| suite.contains(&word)) || result.file.is_some();
    let in_group = group.is_some_and(|group| squashed(&result.suite).ends_with(&squashed(group)));
    let is_anothers = match file.extension()? {
        _ if suite.is_empty() => false,
        // Only Java holds a package to its folder.
        "java" => !in_class || in_package < package.len().min(folders.len()),
        "kt" | "cs" | "swift" | "php" | "scala" | "groovy" | "cc" | "cpp" | "exs"
            if group.is_some() =>
        {
            !in_class
                && !suite.iter().any(|it| Some(*it) == outermost && file.extension() == Some("exs"))
        }
        _ => {
            !in_class
                && !in_file
                && !in_group
                && suite.iter().any(|it| layout.has_file_with_stem(it))
        }
    };
    let is_whole = result.path.concat().len() >= test.path.concat().len();
    (!is_anothers).then_some((
        usize::from(in_class || in_group || is_whole) + usize::from(in_file),
        in_package as isize,
    ))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '$', '+', '/', '\\', ':']).filter(|word| !word.is_empty())
}

/// A name without the case, spaces and punctuation that reporters change.
fn squashed(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
