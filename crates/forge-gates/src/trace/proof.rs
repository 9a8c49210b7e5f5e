//! Decides what each test that cites a requirement shows about it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Sources;
use crate::catalog::Home;
use crate::digest::Digest;
use crate::location::Location;
use crate::report::{Outcome, TestResult};
use crate::source::{Assertions, ResultIndex};

/// A test may prove this many requirements, or one for each of its assertions if that is more.
const FREE_CITATIONS: usize = 3;

/// A test that cites a requirement.
#[derive(Debug, Clone, Serialize)]
pub struct TestLink {
    /// Its name, with those of what encloses it.
    pub name: String,
    /// Where it is written, if it was found.
    #[serde(flatten)]
    pub location: Option<Location>,
    /// What it shows.
    pub status: TestStatus,
    /// What the runner said of a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The digest of its code, or of its name where the code was not found.
    #[serde(skip)]
    pub digest: Digest,
}

/// What a test shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestStatus {
    /// It ran, passed and asserts something.
    Passed,
    /// It ran and passed, and its assertions could not be read.
    PassedUnread,
    /// It failed.
    Failed,
    /// It was skipped, or is expected to fail.
    Skipped,
    /// It has no assertion that can fail.
    AssertsNothing,
    /// It cites more requirements than it can have checked.
    CitesTooMany,
    /// No run on these files reported it.
    NotRun,
}

impl TestStatus {
    /// Whether it counts as proof.
    pub fn proves(self) -> bool {
        matches!(self, Self::Passed | Self::PassedUnread)
    }

    /// What happened, to follow the test's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::PassedUnread => "passed (its assertions were not read)",
            Self::Failed => "failed",
            Self::Skipped => "was skipped",
            Self::AssertsNothing => "asserts nothing",
            Self::CitesTooMany => "cites more requirements than it has assertions",
            Self::NotRun => "did not run",
        }
    }
}

/// The tests that cite each requirement, by its position.
pub(super) fn test_links(sources: Sources<'_>) -> Vec<Vec<TestLink>> {
    let catalog = &sources.spec.catalog;
    let results = sources.results.unwrap_or_default();
    let written =
        || sources.files.iter().flat_map(|links| links.tests.iter().map(move |test| (links, test)));
    let tests: Vec<_> = written().map(|(links, (test, _))| (links.file.as_path(), test)).collect();
    let assigned = match results {
        [] => vec![Vec::new(); tests.len()],
        _ => ResultIndex::new(results)
            .with_files(sources.paths.iter().map(|path| path.as_path()))
            .assign(&tests),
    };
    let named_by = |home, result: &TestResult| -> BTreeSet<_> {
        result.path.iter().flat_map(|name| catalog.named_by(home, name)).collect()
    };

    let mut links = vec![Vec::new(); sources.spec.requirements.len()];
    let mut claimed = vec![false; results.len()];
    for ((file, (test, cited)), runs) in written().zip(assigned) {
        runs.iter().for_each(|&run| claimed[run] = true);
        // One case of a parameterised test may cite a requirement that the others do not.
        let cases: Vec<_> =
            runs.iter().map(|&run| (&results[run], named_by(file.home, &results[run]))).collect();
        for &position in
            cited.iter().chain(cases.iter().flat_map(|(_, named)| named)).collect::<BTreeSet<_>>()
        {
            let own = cases
                .iter()
                .filter(|(_, named)| cited.contains(&position) || named.contains(&position));
            let own: Vec<_> = own.map(|(result, _)| *result).collect();
            links[position].push(TestLink {
                name: test.path.join(" › "),
                location: Some(Location { file: file.file.clone(), line: test.line }),
                status: status(&own, &test.assertions, cited.len()),
                message: own
                    .iter()
                    .find(|run| run.outcome == Outcome::Failed)
                    .and_then(|run| run.message.clone()),
                digest: test.digest,
            });
        }
    }
    for (result, _) in results.iter().zip(claimed).filter(|(_, claimed)| !claimed) {
        let cited = named_by(Home::NONE, result);
        for &position in &cited {
            links[position].push(TestLink {
                name: result.path.join(" › "),
                location: None,
                status: status(&[result], &Assertions::Unread, cited.len()),
                message: result.message.clone().filter(|_| result.outcome == Outcome::Failed),
                digest: Digest::of_parts(&result.path),
            });
        }
    }
    links
}

fn status(runs: &[&TestResult], assertions: &Assertions, citations: usize) -> TestStatus {
    let any = |outcome| runs.iter().any(|run| run.outcome == outcome);
    match assertions {
        _ if any(Outcome::Failed) => TestStatus::Failed,
        _ if !runs.is_empty() && !any(Outcome::Passed) => TestStatus::Skipped,
        Assertions::Read(found) if found.is_empty() => TestStatus::AssertsNothing,
        Assertions::Read(found) if citations > FREE_CITATIONS.max(found.len()).max(runs.len()) => {
            TestStatus::CitesTooMany
        }
        _ if runs.is_empty() => TestStatus::NotRun,
        Assertions::Read(_) => TestStatus::Passed,
        Assertions::Unread => TestStatus::PassedUnread,
    }
}
