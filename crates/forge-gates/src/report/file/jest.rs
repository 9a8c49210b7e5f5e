//! Reads the JSON report that Jest writes and Vitest imitates.

use camino::Utf8PathBuf;
use serde::Deserialize;

use super::ReportError;
use crate::report::tally::{Tally, without_colour};
use crate::report::{Outcome, Report, Runner, TestResult, naming};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
    num_total_tests: Option<usize>,
    #[serde(default)]
    was_interrupted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: Utf8PathBuf,
    status: Option<String>,
    message: Option<String>,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    #[serde(default)]
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    /// Marked `test.failing`. Only Jest 30 and later say so.
    #[serde(default)]
    failing: bool,
    failure_messages: Option<Vec<String>>,
}

pub fn read(text: &str) -> Result<Report, ReportError> {
    let run: Run = serde_json::from_str(text)?;
    let mut tally = Tally::default();
    for file in &run.test_results {
        let start = tally.len();
        for test in &file.assertion_results {
            if !tally.is_full() {
                tally.add(TestResult { file: Some(file.name.clone()), ..test.result() });
            }
        }
        if file.status.as_deref() == Some("failed")
            && tally.count_since(start, Outcome::Failed) == 0
        {
            let message = without_colour(file.message.as_deref().unwrap_or(""));
            let mut lines = message.lines().map(str::trim);
            let reason = lines.find(|line| !line.is_empty() && !line.starts_with('●'));
            let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            tally.problem(format!("`{}` failed outside its tests{reason}", file.name));
        }
    }
    if let Some(total) = run.num_total_tests {
        tally.expect_count("the JSON report", "tests", total, tally.len());
    }
    if run.was_interrupted {
        tally.problem("jest was interrupted");
    }
    Ok(tally.into_report())
}

impl Test {
    fn result(&self) -> TestResult {
        // Vitest before 2 lists the file as a group with no title.
        let groups = self.ancestor_titles.iter().filter(|title| !title.is_empty());
        let path = groups.chain([&self.title]).map(String::as_str);
        let mut test = naming::test(Runner::JavaScript, "", path);
        test.outcome = match self.status.as_str() {
            "passed" if self.failing => Outcome::ExpectedFailure,
            "passed" => Outcome::Passed,
            "pending" | "skipped" | "todo" | "disabled" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        for message in self.failure_messages.iter().flatten() {
            test.note(message.split("\n    at ").next().unwrap_or(message));
        }
        test
    }
}
