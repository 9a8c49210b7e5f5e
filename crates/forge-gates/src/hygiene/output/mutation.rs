//! Reads the reports of cargo-mutants, Stryker and mutmut.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::Deserialize;

use super::{Place, Yield, json};
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::prose::excerpt;

/// One change to the code that the tests were run on, or do not reach.
struct Mutant {
    file: Utf8PathBuf,
    line: u32,
    is_caught: bool,
    change: String,
}

fn count(
    analyser: Analyser,
    place: Place<'_>,
    mutants: impl IntoIterator<Item = Mutant>,
) -> Result<Yield, String> {
    let mut found = Yield::default();
    for Mutant { file, line, is_caught, change } in mutants {
        let location = place.at(file, line).filter(|it| place.codebase.is_judged(&it.file));
        let Some(location) = location else { continue };
        if is_caught {
            found.mutants.caught += 1;
            continue;
        }
        found.mutants.missed += 1;
        let (kind, message) =
            ((Priority::P2, Category::Mutation), format!("no test notices: {change}"));
        found.findings.push(Finding::new(analyser, kind, location, "missed-mutant", &message));
    }
    (found != Yield::default()).then_some(found).ok_or("it tested no mutant".into())
}

#[derive(Deserialize)]
pub(super) struct Outcomes {
    outcomes: Vec<Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    scenario: Scenario,
    summary: String,
}

#[derive(Deserialize)]
enum Scenario {
    Baseline,
    Mutant { file: Utf8PathBuf, span: Span, replacement: String, function: Option<Function> },
}

#[derive(Deserialize)]
struct Function {
    function_name: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: u32,
    column: u32,
}

pub(super) fn cargo(place: Place<'_>, report: Outcomes) -> Result<Yield, String> {
    let mut mutants = Vec::new();
    for Outcome { scenario, summary } in report.outcomes {
        match (scenario, summary.as_str()) {
            (Scenario::Baseline, "Success") | (_, "Unviable") => {}
            (Scenario::Baseline, _) => return Err("the tests fail before any change".into()),
            (Scenario::Mutant { file, span, replacement, function }, _) => {
                let within = function.map(|it| format!(" in `{}`", it.function_name));
                let change = replacing(&span, &replacement) + &within.unwrap_or_default();
                let is_caught = matches!(&*summary, "CaughtMutant" | "Timeout");
                mutants.push(Mutant { file, line: span.start.line, is_caught, change });
            }
        }
    }
    count(Analyser::CargoMutants, place, mutants)
}

fn replacing(span: &Span, replacement: &str) -> String {
    match excerpt(replacement).as_str() {
        "" => format!("deleting the code at column {}", span.start.column),
        code => format!("putting `{code}` at column {}", span.start.column),
    }
}

#[derive(Deserialize)]
pub(super) struct StrykerReport {
    files: BTreeMap<Utf8PathBuf, StrykerFile>,
}

#[derive(Deserialize)]
struct StrykerFile {
    mutants: Vec<StrykerMutant>,
}

#[derive(Deserialize)]
struct StrykerMutant {
    status: String,
    #[serde(default)]
    replacement: String,
    location: Span,
}

pub(super) fn stryker(place: Place<'_>, report: StrykerReport) -> Result<Yield, String> {
    let mutants = report.files.iter().flat_map(|(file, found)| {
        found.mutants.iter().filter_map(|it| {
            let is_caught = match it.status.as_str() {
                "Killed" | "Timeout" => true,
                "Survived" | "NoCoverage" => false,
                _ => return None,
            };
            let (line, change) = (it.location.start.line, replacing(&it.location, &it.replacement));
            Some(Mutant { file: file.clone(), line, is_caught, change })
        })
    });
    count(Analyser::Stryker, place, mutants)
}

#[derive(Deserialize)]
struct Meta {
    exit_code_by_key: BTreeMap<String, Option<i32>>,
    /// The first line and column, then the last.
    #[serde(default)]
    source_span_by_key: BTreeMap<String, [u32; 4]>,
}

pub(super) fn mutmut(place: Place<'_>, reports: &[(Utf8PathBuf, String)]) -> Result<Yield, String> {
    let mut mutants = Vec::new();
    for (path, text) in reports {
        let meta: Meta = json(text)?;
        for (name, status) in &meta.exit_code_by_key {
            let is_caught = match status {
                // The tests passed, or there were none to run.
                Some(0 | 5 | 33) => false,
                // They failed, hung or crashed, or the type checker objected.
                Some(1 | 3 | 24 | 36 | 37 | 152 | 255 | ..0) => true,
                _ => continue,
            };
            let span = meta.source_span_by_key.get(name);
            let line = span.map_or(1, |it| it[0]);
            let column = span.map(|it| format!(" at column {}", it[1] + 1)).unwrap_or_default();
            let change = format!("the change `{name}`{column}");
            mutants.push(Mutant { file: path.with_extension(""), line, is_caught, change });
        }
    }
    count(Analyser::Mutmut, place, mutants)
}
