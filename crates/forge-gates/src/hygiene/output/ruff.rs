//! Reads `ruff check --output-format json`.

use serde::Deserialize;

use super::Place;
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::source::is_test_file;

#[derive(Deserialize)]
pub(super) struct Violation {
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
        let location = place.at(&it.filename, it.location.row)?;
        let is_idiom = match rule {
            // A test reads a property for its effect, often to see it raise.
            "B018" => is_test_file(&location.file),
            // A package imports what it offers.
            "F401" => location.file.ends_with("__init__.py") && it.message.contains("`__all__`"),
            _ => false,
        };
        (!is_idiom).then(|| Finding::new(Analyser::Ruff, kind(rule), location, rule, &it.message))
    };
    violations.into_iter().filter_map(finding).collect()
}

fn kind(rule: &str) -> (Priority, Category) {
    let (family, number) =
        rule.split_at(rule.find(|c: char| c.is_ascii_digit()).unwrap_or(rule.len()));
    match (family, number.parse().unwrap_or(0)) {
        ("invalid-syntax", _) | ("E", 999) | ("F", 701..=707 | 821..=823) => {
            (Priority::P0, Category::Correctness)
        }
        ("F", 501..=525 | 601..=634) | ("PLE", _) => (Priority::P1, Category::Correctness),
        ("F", 811) => (Priority::P2, Category::DeadCode),
        ("F", 401 | 841 | 842) | ("ARG" | "ERA", _) => (Priority::P3, Category::DeadCode),
        ("B" | "S" | "ASYNC", _) | ("E", 722) => (Priority::P2, Category::Lint),
        _ => (Priority::P3, Category::Lint),
    }
}
