//! Reads `scc --by-file --format json`. Its complexity counts branches and comparisons in a whole file.

use serde::Deserialize;

use super::Place;
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::source::is_test_file;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Language {
    files: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct File {
    location: String,
    code: u32,
    complexity: u32,
}

pub(super) fn read(place: Place<'_>, languages: Vec<Language>) -> Vec<Finding> {
    let finding = |File { location, code, complexity }| {
        let priority = match complexity {
            0..=60 => return None,
            61..=120 => Priority::P3,
            121..=300 => Priority::P2,
            _ => Priority::P1,
        };
        let location = place.at(location, 1)?;
        let message = format!("{complexity} branches and comparisons in {code} lines of code");
        let kind = (priority, Category::Complexity);
        (place.codebase.sources.contains_key(&location.file) && !is_test_file(&location.file))
            .then(|| Finding::new(Analyser::Scc, kind, location, "complex-file", &message))
    };
    languages.into_iter().flat_map(|it| it.files).filter_map(finding).collect()
}
