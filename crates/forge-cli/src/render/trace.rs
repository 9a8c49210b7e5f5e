//! Requirements with what answers them.

use std::collections::BTreeMap;
use std::fmt::Write;

use forge_gates::prose::excerpt;
use forge_gates::spec::Class;
use forge_gates::trace::{Problem, ProblemKind, Status, Trace, Traced};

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
            let name = if id.feature() == traced.id.feature() { id.local() } else { id.as_str() };
            format!("{name}{}", if traced.open_tasks.contains(id) { " (open)" } else { "" })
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
pub fn counts<'a>(requirements: impl IntoIterator<Item = &'a Traced>) -> BTreeMap<Status, usize> {
    let mut counts = BTreeMap::new();
    requirements.into_iter().for_each(|traced| *counts.entry(traced.status).or_default() += 1);
    counts
}

/// The same in words, with the tasks.
pub fn summary(trace: &Trace) -> String {
    let counts = counts(&trace.requirements);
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

/// Which files were read, unless they are the pipeline's own.
pub fn sources(trace: &Trace) -> String {
    let foreign: Vec<_> = trace.files.iter().filter(|file| !file.starts_with("pipeline")).collect();
    let names: Vec<_> = foreign.iter().take(LINKS).map(|file| file.as_str()).collect();
    match foreign.len() {
        0 => String::new(),
        1..=LINKS => format!("Read {}.\n", names.join(", ")),
        total => format!("Read {} and {} more.\n", names.join(", "), total - LINKS),
    }
}

/// One line for each, but only a file's first few of the kinds that a long task list or test file has by the dozen.
pub fn problems(problems: &[Problem]) -> String {
    let alike = |a: &Problem, b: &Problem| a.kind == b.kind && a.location.file == b.location.file;
    let mut text = String::new();
    for run in problems.chunk_by(alike) {
        let shown = match run[0].kind {
            ProblemKind::Unlinked => 1,
            ProblemKind::Ambiguous
            | ProblemKind::NoEvidence
            | ProblemKind::NoTask
            | ProblemKind::NoTest => LINKS,
            _ => run.len(),
        };
        run.iter()
            .take(shown)
            .for_each(|problem| _ = writeln!(text, "  {}: {}", problem.location, problem.message));
        if run.len() > shown {
            _ = writeln!(text, "    and {} more like that in this file", run.len() - shown);
        }
    }
    text
}
