//! Reads one report file, telling its format from its content.

mod jest;
mod junit;

use super::{OutputReader, Report};

/// Why a file yields no report.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// It starts as XML, but is cut short or malformed.
    #[error("the report is not well-formed XML: {0}")]
    Xml(#[from] roxmltree::Error),
    /// It starts as JSON, but is cut short or is not what Jest or Vitest writes.
    #[error("the report is not Jest or Vitest JSON: {0}")]
    Json(#[from] serde_json::Error),
    /// It is empty, or in no known format.
    #[error("the report is not JUnit XML, Jest JSON, TAP or go test JSON")]
    Unrecognised,
}

/// Reads JUnit XML, Jest or Vitest JSON, or saved output such as TAP and `go test -json`.
///
/// # Errors
///
/// If the text is in none of these formats, or is XML or JSON that does not parse.
pub fn read_file(text: &str) -> Result<Report, ReportError> {
    let text = text.trim_start_matches('\u{feff}');
    let start = text.trim_start();
    if start.starts_with('<') {
        return junit::read(start);
    }
    let is_go = regex!(r#"^\{.*"Action":""#).is_match(start);
    if start.starts_with('{') && !is_go {
        return jest::read(start);
    }
    let mut reader = OutputReader::default();
    text.lines().for_each(|line| reader.line(line));
    let report = reader.finish();
    let has_no_tests = is_go || regex!(r"(?m)^1\.\.0\b").is_match(text);
    if report == Report::default() && !has_no_tests {
        return Err(ReportError::Unrecognised);
    }
    Ok(report)
}
