//! What gates found.

use std::fmt::Write;

use forge_core::pipeline::{Outcome, Review};
use forge_exec::runs::check::Checked;
use forge_gates::check::Verdict;
use forge_gates::gate::{Judged, Severity};
use forge_gates::report;
use serde_json::{Value, json};

use super::count;

/// How many findings of one criterion, and lines of a command's output, are shown. JSON has all.
const FINDINGS: usize = 12;
const OUTPUT_LINES: usize = 20;

fn heading(judged: &Judged) -> String {
    let mark = match (judged.verdict(), judged.severity) {
        (Verdict::Pass, _) => "pass",
        (_, Severity::Warning) => "warn",
        (Verdict::Fail, _) => "FAIL",
        (Verdict::Unknown, _) => "UNKNOWN",
    };
    format!("  {mark}  {} {}\n", judged.id, judged.description)
}

/// A criterion's result, then each finding with its fix.
pub fn criterion(judged: &Judged) -> String {
    let mut text = heading(judged);
    let shown = &judged.findings[..judged.findings.len().min(FINDINGS)];
    for (at, finding) in shown.iter().enumerate() {
        _ = writeln!(text, "        {finding}");
        let output: Vec<_> = finding.output.trim_end().lines().collect();
        output[output.len().saturating_sub(OUTPUT_LINES)..]
            .iter()
            .for_each(|line| _ = writeln!(text, "          | {line:.200}"));
        if shown.get(at + 1).is_none_or(|next| next.fix != finding.fix) {
            _ = writeln!(text, "          fix: {}", finding.fix);
        }
    }
    if judged.findings.len() > FINDINGS {
        _ = writeln!(text, "        and {} more", judged.findings.len() - FINDINGS);
    }
    text
}

pub fn criterion_json(judged: &Judged) -> Value {
    let messages: Vec<_> = judged.findings.iter().map(ToString::to_string).collect();
    json!({
        "id": judged.id,
        "description": judged.description,
        "severity": judged.severity,
        "passed": judged.findings.is_empty(),
        "verdict": judged.verdict(),
        "message": if messages.is_empty() { judged.description.clone() } else { messages.join("; ") },
        "findings": judged.findings,
    })
}

/// A line for each stage, then whatever stands against it. Several gates ask for the same checks,
/// and what those found is spelled out once.
pub fn reviews<'a>(reviews: impl IntoIterator<Item = &'a Review>) -> String {
    let mut shown = Vec::new();
    reviews.into_iter().map(|found| review(found, &mut shown)).collect()
}

/// How a stage stands, in a few words.
pub fn result(review: &Review) -> &'static str {
    match review.verdict() {
        Verdict::Fail => "FAILED",
        Verdict::Unknown => "UNKNOWN",
        Verdict::Pass if review.leans_on_override() => "overridden, and still failing",
        Verdict::Pass if review.outcome() == Some(Outcome::Adopted) => "adopted",
        Verdict::Pass if review.outcome() == Some(Outcome::Skipped) => "skipped",
        Verdict::Pass if !review.inherited.is_empty() => "no worse than the base",
        Verdict::Pass if review.receipt.is_none() => "holds, and has yet to pass",
        Verdict::Pass => "passed",
    }
}

fn review<'a>(review: &'a Review, shown: &mut Vec<&'a Judged>) -> String {
    let result = result(review);
    let mut text = format!("Stage {:<2}  {:<15} {result}\n", review.stage, review.stage.title());
    if let Some(receipt) = review
        .receipt
        .as_ref()
        .filter(|receipt| receipt.outcome == Outcome::Overridden && review.leans_on_override())
    {
        let reason = receipt.reason.as_deref().unwrap_or_default();
        _ = writeln!(
            text,
            "  Overridden by {} on {}: {reason}",
            receipt.by,
            receipt.at.strftime("%Y-%m-%d")
        );
    }
    let overridden = if review.leans_on_override() { &review.excused[..] } else { &[] };
    for (label, criteria) in [("overridden", overridden), ("as at the base", &review.inherited)] {
        criteria.iter().for_each(|judged| {
            _ = writeln!(text, "  {label}: {} {}", judged.id, judged.findings[0])
        });
    }
    // What an overridden stage lacks has been said, and an adopted one is not asked for it.
    let warnings = review.warnings.iter().filter(|_| review.excused.is_empty());
    for judged in review.failures.iter().chain(warnings) {
        match shown.iter().find(|earlier| earlier.findings == judged.findings) {
            Some(earlier) => {
                _ = writeln!(text, "{}        as under {}", heading(judged), earlier.id)
            }
            None => text.push_str(&criterion(judged)),
        }
        shown.push(judged);
    }
    text
}

/// The reviews that hold the project back.
pub fn failing(all: &[Review]) -> String {
    reviews(all.iter().filter(|found| !found.failures.is_empty()))
}

pub fn reviews_json(reviews: &[Review]) -> Vec<Value> {
    let list = |criteria: &[Judged]| criteria.iter().map(criterion_json).collect::<Vec<_>>();
    let one = |review: &Review| {
        let overridden = review.receipt.as_ref().filter(|_| review.leans_on_override());
        json!({
            "stage": review.stage,
            "title": review.stage.title(),
            "passed": review.failures.is_empty(),
            "verdict": review.verdict(),
            "outcome": review.outcome(),
            "failures": list(&review.failures),
            "warnings": list(&review.warnings),
            "inherited": list(&review.inherited),
            "override": overridden.map(|receipt| json!({ "by": receipt.by, "at": receipt.at, "reason": receipt.reason, "failures": list(&review.excused) })),
        })
    };
    reviews.iter().map(one).collect()
}

/// What `check` came to, in a line.
pub fn conclusion(checked: &Checked, passed: bool) -> String {
    let reviews = &checked.audit.reviews;
    let tests: usize = checked.checks.iter().map(|run| run.count(report::Outcome::Passed)).sum();
    let ran = if checked.checks.is_empty() {
        String::new()
    } else {
        format!(" {} passed.", count(tests, "test"))
    };
    let since = checked
        .base
        .as_ref()
        .map(|commit| format!(", compared with {commit:.10}"))
        .unwrap_or_default();
    let failing = reviews.iter().filter(|review| !review.failures.is_empty()).count();
    let overridden = reviews.iter().filter(|review| review.leans_on_override()).count();
    let overrides =
        if overridden > 0 { format!(", {overridden} overridden") } else { String::new() };
    match reviews.len() {
        0 => "No stage has passed yet, so there is nothing to check.".into(),
        total => format!(
            "{}: {} judged, {failing} failing{overrides}{since}.{ran}",
            if passed { "Passed" } else { "FAILED" },
            count(total, "gate")
        ),
    }
}
