//! Reads `ruff check --output-format json`.

use camino::Utf8Path;
use serde::Deserialize;

use super::Place;
use crate::hygiene::{Analyser, Category, Codebase, Finding, Priority};
use crate::source::is_test_file;

/// The rules for a project with no settings, by the starts of their codes: those that are nearly
/// always faults, in any version of Python.
pub const FAULTS: &str = "F401,F50,F52,F60,F62,F63,F70,F811,F82,F841,F901,B002,B012,B016,B025,\
                          B030,B032,PLE0101,PLE0302,PLE1142,PLE1205,PLE1206,PLE1307,W605";
const SETTINGS: [&str; 3] = ["ruff.toml", ".ruff.toml", "pyproject.toml"];

#[derive(Deserialize)]
pub(super) struct Violation {
    /// In a notebook, from 1. The row is then within it.
    cell: Option<usize>,
    code: Option<String>,
    filename: String,
    location: Position,
    message: String,
}

#[derive(Deserialize)]
struct Position {
    row: u32,
}

pub(super) fn read(place: Place<'_>, violations: Vec<Violation>) -> Vec<Finding> {
    let finding = |it: Violation| {
        let rule = it.code.as_deref().unwrap_or("invalid-syntax");
        let (codebase, row) = (place.codebase, it.location.row);
        let mut location = place.at(&it.filename, row)?;
        let mut settings =
            location.file.ancestors().flat_map(|folder| SETTINGS.map(|it| folder.join(it)));
        let is_wanted = kind(rule).0 == Priority::P0
            || FAULTS.split(',').any(|it| rule.starts_with(it))
            || settings.any(|it| is_settings(codebase, &it));
        let mut message = it.message.clone();
        if let Some(cell) = it.cell {
            location.line = line_in_notebook(codebase.text(&location.file), cell, row).unwrap_or(1);
            message = format!("cell {cell}, line {row}: {message}");
        }
        let is_idiom = match rule {
            // A test reads a property for its effect, often to see it raise.
            "B018" => is_test_file(&location.file),
            // A package imports what it offers.
            "F401" => location.file.ends_with("__init__.py") && it.message.contains("`__all__`"),
            _ => false,
        };
        (is_wanted && !is_idiom)
            .then(|| Finding::new(Analyser::Ruff, kind(rule), location, rule, &message))
    };
    violations.into_iter().filter_map(finding).collect()
}

/// Whether the project has this file, and ruff takes settings from it.
pub fn is_settings(codebase: &Codebase, file: &Utf8Path) -> bool {
    let is_ruffs = |line: &str| line.trim_start_matches(['[', ' ']).starts_with("tool.ruff");
    file.file_name().is_some_and(|it| SETTINGS.contains(&it))
        && codebase.files.contains(file)
        && (!file.ends_with("pyproject.toml") || codebase.text(file).lines().any(is_ruffs))
}

/// Jupyter writes each line of a cell on a line of the file.
fn line_in_notebook(text: &str, cell: usize, row: u32) -> Option<u32> {
    let mut sources =
        text.lines().zip(1..).filter(|it| it.0.trim_start().starts_with("\"source\":"));
    let (opening, line) = sources.nth(cell.checked_sub(1)?)?;
    Some(if opening.trim_end().ends_with('[') { line + row } else { line })
}

fn kind(rule: &str) -> (Priority, Category) {
    let (family, number) =
        rule.split_at(rule.find(|c: char| c.is_ascii_digit()).unwrap_or(rule.len()));
    match (family, number.parse().unwrap_or(0)) {
        ("invalid-syntax", _) | ("E", 999) | ("F", 701..=707 | 821..=823) => {
            (Priority::P0, Category::Correctness)
        }
        // A helper may raise again what its caller has caught.
        ("PLE", 704) => (Priority::P3, Category::Lint),
        ("F", 501..=525 | 601..=634) | ("PLE", _) => (Priority::P1, Category::Correctness),
        ("F", 811) => (Priority::P2, Category::DeadCode),
        ("F", 401 | 841 | 842) | ("ARG" | "ERA", _) => (Priority::P3, Category::DeadCode),
        ("B" | "S" | "ASYNC", _) | ("E", 722) => (Priority::P2, Category::Lint),
        _ => (Priority::P3, Category::Lint),
    }
}
