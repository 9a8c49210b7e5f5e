//! Reads `semgrep scan --json`.

use serde::Deserialize;

use super::Place;
use crate::hygiene::{Analyser, Category, Finding, Priority};

#[derive(Deserialize)]
pub(super) struct Report {
    results: Vec<Match>,
    errors: Vec<Trouble>,
}

#[derive(Deserialize)]
struct Match {
    check_id: String,
    path: String,
    start: Position,
    extra: Extra,
}

#[derive(Deserialize)]
struct Position {
    line: u32,
}

#[derive(Deserialize)]
struct Extra {
    message: String,
    severity: String,
}

#[derive(Deserialize)]
struct Trouble {
    level: String,
    message: Option<String>,
    long_msg: Option<String>,
}

pub(super) fn read(place: Place<'_>, status: i32, report: Report) -> Result<Vec<Finding>, String> {
    if status != 0 {
        let errors = report.errors.into_iter().filter(|it| it.level == "error");
        let said = errors.filter_map(|it| it.long_msg.or(it.message)).next();
        return Err(said.unwrap_or_else(|| format!("it exited with status {status}")));
    }
    let finding = |it: Match| {
        let priority = match it.extra.severity.as_str() {
            "ERROR" | "CRITICAL" | "HIGH" => Priority::P0,
            "WARNING" | "MEDIUM" => Priority::P1,
            _ => Priority::P2,
        };
        let (kind, location) = ((priority, Category::Security), place.at(&it.path, it.start.line)?);
        Some(Finding::new(Analyser::Semgrep, kind, location, &it.check_id, &it.extra.message))
    };
    Ok(report.results.into_iter().filter_map(finding).collect())
}
