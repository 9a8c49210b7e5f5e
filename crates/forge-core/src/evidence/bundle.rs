//! The Evidence Bundle: what changed, what Forge saw before and after, and how far that can be trusted.

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::check::{CheckKind, CheckRun, Verdict};
use forge_gates::compare::{Comparison, Edit, OnOldCode, Trend};
use forge_gates::report::Outcome;
use forge_gates::risk::{Risk, Size};
use forge_gates::source;
use serde::{Deserialize, Serialize};

use super::state::ObjectId;
use crate::config::Ratings;

/// The report on one change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    /// How it compares with its baseline.
    pub verdict: Trend,
    /// The risk of its riskiest file.
    pub risk: Risk,
    /// How large it is.
    pub size: Size,
    /// How far the verdict can be trusted.
    pub confidence: Confidence,
    /// What would raise that.
    pub raise: Vec<String>,
    /// Whether quick forms stood in for checks, or slow ones were left out.
    pub partial: bool,
    /// What it is compared with.
    pub baseline: Baseline,
    /// The files that differ from that.
    pub files: Vec<ChangedFile>,
    /// Each check, on both sides.
    pub checks: Vec<Row>,
    /// What the comparison found.
    pub comparison: Comparison,
    /// A command that undoes the change in the working tree.
    pub rollback: Option<String>,
}

/// How far a verdict can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confidence {
    /// Something is worse, or could not be judged.
    Low,
    /// Nothing is worse, and something needs a look.
    Medium,
    /// Every check passed, and tests reach the change.
    High,
}

/// What a change is compared with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    /// Why it is this one.
    pub origin: Origin,
    /// The commit that it is, or is nearest to.
    pub commit: ObjectId,
    /// Its files: that commit, or a tree that is in no commit.
    pub tree: ObjectId,
}

/// Why a baseline was chosen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// It was asked for by this name.
    Named(String),
    /// A task began there.
    Task,
    /// A conversation's unverified work began there.
    Conversation,
    /// This branch left that one there.
    MergeBase(String),
    /// There is no other branch to have left.
    Head,
}

/// One changed file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// Where it is, or was if it is deleted.
    pub path: Utf8PathBuf,
    /// Where it was, if it moved.
    pub from: Option<Utf8PathBuf>,
    /// How many lines were added and removed.
    pub lines: usize,
    /// How much harm the change could do.
    pub risk: Risk,
    /// Why.
    pub reason: String,
}

/// One check on both sides.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub kind: CheckKind,
    /// On the baseline, unless the comparison did without.
    pub before: Option<Tally>,
    /// On the change, unless it did not run there.
    pub after: Option<Tally>,
    /// Why it did not.
    pub omitted: Option<String>,
}

/// What one run came to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the counts are of tests, and of what a tool printed")]
pub struct Tally {
    pub command: String,
    pub verdict: Verdict,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    pub millis: u64,
    /// Why it is not a pass.
    pub cause: Option<String>,
    /// The end of what it printed, if it is not a pass.
    pub output: String,
}

/// What a bundle is made from.
#[derive(Debug)]
pub struct Findings<'a> {
    /// What the change is compared with.
    pub baseline: Baseline,
    /// The changed files.
    pub edits: &'a [Edit],
    /// The project's own ratings of risk.
    pub ratings: &'a Ratings,
    /// Each check.
    pub checks: Vec<Row>,
    /// What the comparison found.
    pub comparison: Comparison,
    /// The changed source files that no test names.
    pub unnamed: Vec<&'a Utf8Path>,
    /// Whether the checks were narrowed.
    pub partial: bool,
    /// A command that undoes the change.
    pub rollback: Option<String>,
}

impl Bundle {
    /// Judges what was found.
    pub fn new(findings: Findings<'_>) -> Self {
        let Findings { baseline, edits, ratings, checks, comparison, unnamed, partial, rollback } =
            findings;
        let files: Vec<_> = edits.iter().map(|edit| ChangedFile::new(edit, ratings)).collect();
        let risk = files.iter().map(|file| file.risk).max().unwrap_or(Risk::Green);
        let size = Size::of(files.len(), files.iter().map(|file| file.lines).sum(), risk);
        let verdict = comparison.trend();
        let (confidence, raise) = if verdict.passes() {
            let doubts = doubts(&comparison, &files, &unnamed, partial);
            (if doubts.is_empty() { Confidence::High } else { Confidence::Medium }, doubts)
        } else {
            (Confidence::Low, remedies(&comparison))
        };
        Self {
            verdict,
            risk,
            size,
            confidence,
            raise,
            partial,
            baseline,
            files,
            checks,
            comparison,
            rollback,
        }
    }

    /// Adds a reason for which it cannot be a pass.
    pub fn doubt(&mut self, unknown: String) {
        self.comparison.unknowns.push(unknown);
        (self.verdict, self.confidence, self.raise) =
            (self.comparison.trend(), Confidence::Low, remedies(&self.comparison));
    }

    /// Whether the same files would give the same bundle. A failure may have had a cause outside them.
    pub fn lasts(&self) -> bool {
        self.comparison.unknowns.is_empty()
            && (self.verdict.passes() || self.comparison.only_removes())
    }

    /// What stands against the change, a line each.
    pub fn objections(&self) -> Vec<String> {
        let regressions = self.comparison.regressions.iter().map(ToString::to_string);
        regressions.chain(self.comparison.unknowns.iter().cloned()).collect()
    }
}

fn remedies(comparison: &Comparison) -> Vec<String> {
    let has = |removal| comparison.regressions.iter().any(|it| it.kind.is_removal() == removal);
    let remedies = [
        (has(false), "Fix what fails."),
        (
            has(true),
            "Put back what was taken from the tests and checks. If it was meant to go, a person says so with \
             `/forge:accept tests <reason>` or `forge accept tests --reason \"…\"`.",
        ),
        (
            !comparison.unknowns.is_empty(),
            "Make the checks give a result, as said under \"Not judged\".",
        ),
    ];
    remedies.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
}

fn doubts(
    comparison: &Comparison,
    files: &[ChangedFile],
    unnamed: &[&Utf8Path],
    partial: bool,
) -> Vec<String> {
    let is_exercised = !comparison.fixed.is_empty() || !comparison.new_tests.is_empty();
    let is_proven = !comparison.fixed.is_empty()
        || comparison.new_tests.iter().any(|test| test.on_old_code != OnOldCode::Passes);
    let red = files
        .iter()
        .filter(|file| file.risk == Risk::Red && !is_proven)
        .map(|file| file.path.as_path());
    let mut untested: Vec<_> = red
        .chain(unnamed.iter().copied().filter(|_| !is_exercised))
        .map(Utf8Path::as_str)
        .collect();
    untested.sort();
    untested.dedup();
    let doubts = [
        (
            !comparison.review.is_empty(),
            "Have a person confirm what is under \"For review\".".to_owned(),
        ),
        (!comparison.flaky.is_empty(), "Make the flaky tests pass every time.".into()),
        (!comparison.still_failing.is_empty(), "Fix what was failing already.".into()),
        (
            !untested.is_empty(),
            format!(
                "Add a test that fails without the change to {}.",
                super::markdown::some_of(&untested)
            ),
        ),
        (partial, "Run all the checks: `forge verify`.".into()),
    ];
    doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
}

/// The word by which tests would name a changed source file, unless it needs no test or has its own.
pub fn name_in_tests(edit: &Edit) -> Option<&str> {
    let path = &edit.after.as_ref()?.path;
    let stem = path.file_stem().filter(|_| source::is_program(path) && !edit.concerns_tests())?;
    let is_folders = path.extension() == Some("go")
        || matches!(stem, "__init__" | "index" | "mod" | "lib" | "main");
    // An entry point is reached by any test at all.
    if is_folders { path.parent()?.file_name().filter(|name| *name != "src") } else { Some(stem) }
}

impl ChangedFile {
    pub(crate) fn new(edit: &Edit, ratings: &Ratings) -> Self {
        let rated = edit.paths().filter_map(|path| ratings.of(path)).max();
        let (risk, reason) =
            rated.map_or_else(|| Risk::of(edit), |risk| (risk, "the config rates it so".into()));
        Self {
            path: edit.path().to_owned(),
            from: edit.paths().nth(1).map(ToOwned::to_owned),
            lines: edit.lines(),
            risk,
            reason,
        }
    }
}

impl From<&CheckRun> for Tally {
    fn from(run: &CheckRun) -> Self {
        const LINES: usize = 30;
        let cause = run.shortfall().map(|shortfall| shortfall.cause);
        let lines: Vec<_> = run.output.trim_end().lines().filter(|_| cause.is_some()).collect();
        Self {
            command: run.command.clone(),
            verdict: run.verdict(),
            passed: run.count(Outcome::Passed),
            failed: run.count(Outcome::Failed),
            skipped: run.count(Outcome::Skipped) + run.count(Outcome::ExpectedFailure),
            errors: run.diagnostics.errors,
            warnings: run.diagnostics.warnings,
            millis: run.millis,
            cause,
            output: lines[lines.len().saturating_sub(LINES)..]
                .iter()
                .map(|line| format!("{line:.200}\n"))
                .collect(),
        }
    }
}
