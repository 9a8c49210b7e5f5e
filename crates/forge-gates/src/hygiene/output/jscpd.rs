//! Reads jscpd's JSON report.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Place;
use crate::hygiene::codebase::is_program;
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::location::Location;
use crate::source::{is_test_file, test_only_lines, working_lines};

/// A copy of this many lines is worth mending.
const LONG: u32 = 30;
/// With fewer lines that do something, it is a signature, a docstring or a list of imports.
const LEAST_WORK: usize = 5;
const STUBS: [&str; 4] = [".pyi", ".d.ts", ".d.mts", ".d.cts"];

#[derive(Deserialize)]
pub(super) struct Report {
    duplicates: Vec<Duplicate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Duplicate {
    first_file: Part,
    second_file: Part,
    lines: u32,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    start: u32,
}

pub(super) fn read(place: Place<'_>, report: Report) -> Vec<Finding> {
    let (codebase, mut working, mut inline) = (place.codebase, BTreeMap::new(), BTreeMap::new());
    let finding = |Duplicate { first_file, second_file, lines }| {
        let [first, second] = [first_file, second_file].map(|part| {
            let location = place.at(&part.name, part.start)?;
            let is_code =
                codebase.sources.contains_key(&location.file) && is_program(&location.file);
            // A stub must repeat what it declares.
            let is_stub = STUBS.iter().any(|it| location.file.as_str().ends_with(it));
            (is_code && !is_stub).then_some(location)
        });
        let mut pair = [first?, second?];
        pair.sort_by_key(|it| (!codebase.is_judged(&it.file), it.clone()));
        // Tests repeat their set-up so that each can be read alone.
        let is_test = pair.iter().all(|Location { file, line }| {
            let inline = inline
                .entry(file.clone())
                .or_insert_with(|| test_only_lines(file, codebase.text(file)));
            is_test_file(file)
                || inline.iter().any(|it| it.contains(&line.saturating_add(lines / 2)))
        });
        let [here, there] = pair;
        let working = working
            .entry(here.file.clone())
            .or_insert_with(|| working_lines(&here.file, codebase.text(&here.file)));
        let span = here.line..here.line.saturating_add(lines);
        if working
            .as_ref()
            .is_some_and(|all| all.iter().filter(|it| span.contains(it)).count() < LEAST_WORK)
        {
            return None;
        }
        let priority = if lines >= LONG && !is_test { Priority::P2 } else { Priority::P3 };
        let message = format!("{lines} lines are the same as at `{there}`");
        let kind = (priority, Category::Duplication);
        (lines >= LONG || !is_test)
            .then(|| Finding::new(Analyser::Jscpd, kind, here, "clone", &message))
    };
    report.duplicates.into_iter().filter_map(finding).collect()
}
