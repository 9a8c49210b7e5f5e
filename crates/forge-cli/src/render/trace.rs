//! Requirements with what answers them.

use std::collections::BTreeMap;
use std::fmt::Write;

use forge_gates::prose::excerpt;
use forge_gates::spec::Class;
use forge_gates::trace::{Problem, Status, Trace, Traced};

use super::count;

/// How many links of one sort a requirement's entry shows. JSON has all.
const LINKS: usize = 5;

/// One line for a requirement.
pub fn line(traced: &Traced, width: usize) -> String {
    let class = if traced.class == Class::NonFunctional { " (non-functional)" } else { "" };
    format!(
        "{:width$}  {:<11}  {}{class}\n",
        traced.id,
        traced.status.as_str(),
        excerpt(&traced.title)
    )
}

/// The line, then its tasks, code and tests.
pub fn entry(traced: &Traced, width: usize) -> String {
    let mut text = line(traced, width);
    let mut list = |label: &str, items: &mut dyn ExactSizeIterator<Item = String>| {
        let (total, shown) = (items.len(), items.take(LINKS).collect::<Vec<_>>());
        let more =
            if total > LINKS { format!(" and {} more", total - LINKS) } else { String::new() };
        if total > 0 {
            _ = writeln!(text, "  {label:<7} {}{more}", shown.join(", "));
        }
    };
    list(
        "tasks",
        &mut traced.tasks.iter().map(|id| {
            format!("{id}{}", if traced.open_tasks.contains(id) { " (open)" } else { "" })
        }),
    );
    list("code", &mut traced.code.iter().map(ToString::to_string));
    list("commits", &mut traced.commits.iter().map(|commit| commit.hash.clone()));
    let mut tests: Vec<_> = traced.tests.iter().collect();
    tests.sort_by_key(|test| test.status.proves());
    for test in tests.iter().take(LINKS) {
        let place =
            test.location.as_ref().map(|location| format!("{location} ")).unwrap_or_default();
        _ = writeln!(text, "  test    {place}`{}` {}", test.name, test.status.describe());
    }
    if tests.len() > LINKS {
        _ = writeln!(text, "          and {} more", tests.len() - LINKS);
    }
    text
}

pub fn id_width(trace: &Trace) -> usize {
    trace
        .requirements
        .iter()
        .map(|traced| traced.id.as_str().chars().count())
        .max()
        .unwrap_or_default()
}

/// How many requirements have each status.
pub fn summary(trace: &Trace) -> String {
    let mut counts: BTreeMap<Status, usize> = BTreeMap::new();
    trace.requirements.iter().for_each(|traced| *counts.entry(traced.status).or_default() += 1);
    let parts: Vec<_> = counts
        .iter()
        .rev()
        .map(|(status, number)| format!("{number} {}", status.as_str()))
        .collect();
    let done = trace.tasks.iter().filter(|task| task.done).count();
    let statuses = if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) };
    format!(
        "{}{statuses}. {done} of {} done.\n",
        count(trace.requirements.len(), "requirement"),
        count(trace.tasks.len(), "task")
    )
}

pub fn problems(problems: &[Problem]) -> String {
    problems
        .iter()
        .map(|problem| format!("  {}: {}\n", problem.location, problem.message))
        .collect()
}
