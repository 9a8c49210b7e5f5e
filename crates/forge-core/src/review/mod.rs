//! The review of a diff: a built-in flow in which each reviewer reads each part of it.

mod parts;
mod report;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use forge_dag::flow::{Flow, MAX_NODES, Report};
use serde::Deserialize;
use serde_json::{Value, json};

use self::parts::Part;
pub use self::report::{Finding, Gap, Review, Reviewer, Severity, Standing};
use crate::rules::{self, Rules};
use crate::{markup, yaml};

/// About 25,000 tokens, which leaves a reviewer room to read around the change.
const PART_BYTES: usize = 80_000;
/// The most of the changed files' rules that a reviewer is told.
const RULE_BYTES: usize = 8_000;

#[derive(Deserialize)]
struct Charter {
    brief: String,
    reviewers: BTreeMap<String, String>,
    schema: Value,
}

static CHARTER: LazyLock<Charter> =
    LazyLock::new(|| yaml::read(include_str!("panel.yaml")).expect("the panel's file is valid"));

/// The reviewers, set to read one diff.
#[derive(Debug)]
pub struct Panel {
    parts: Vec<Part>,
}

/// A diff that needs more nodes than a flow can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the diff comes to {parts} parts of {} KB, and one review can read {most}", PART_BYTES / 1000)]
pub struct TooLarge {
    parts: usize,
    most: usize,
}

impl Panel {
    /// For a diff, which may be empty.
    pub fn new(diff: &str) -> Result<Self, TooLarge> {
        let parts = if diff.trim().is_empty() { Vec::new() } else { parts::cut(diff, PART_BYTES) };
        let most = MAX_NODES / CHARTER.reviewers.len();
        if parts.len() > most {
            Err(TooLarge { parts: parts.len(), most })
        } else {
            Ok(Self { parts })
        }
    }

    /// Its flow, unless there is nothing to review.
    pub fn flow(&self, rules: &Rules) -> Option<Flow> {
        let mut nodes = Vec::new();
        for (at, part) in self.parts.iter().enumerate() {
            let material = self.material(part, rules);
            for (reviewer, subject) in &CHARTER.reviewers {
                let brief =
                    CHARTER.brief.replace("{reviewer}", reviewer).replace("{subject}", subject);
                let (id, prompt) = (self.node(at, reviewer), brief + &material);
                nodes.push(json!({ "id": id, "prompt": prompt, "schema": CHARTER.schema, "timeout": "20m" }));
            }
        }
        (!nodes.is_empty())
            .then(|| Flow::new(&json!({ "nodes": nodes })).expect("the panel's flow is valid"))
    }

    /// Merges what its flow yielded. Only a list of findings counts as an answer.
    pub fn review(&self, report: &Report) -> Review {
        let mut review = Review::of(self.parts.iter().flat_map(|part| part.files.iter().cloned()));
        for reviewer in CHARTER.reviewers.keys().filter(|_| !self.parts.is_empty()) {
            let answers = self.parts.iter().enumerate().map(|(at, part)| {
                answer(report, &self.node(at, reviewer))
                    .map_err(|reason| Gap { files: part.files.iter().cloned().collect(), reason })
            });
            review.hear(reviewer, answers);
        }
        review
    }

    /// The part comes first, so that a limit drops the last parts and not the last reviewers.
    fn node(&self, part: usize, reviewer: &str) -> String {
        if self.parts.len() == 1 { reviewer.into() } else { format!("{:03}-{reviewer}", part + 1) }
    }

    fn material(&self, part: &Part, rules: &Rules) -> String {
        let due = part.files.iter().flat_map(|file| rules.for_path(file.as_ref()));
        let due: BTreeMap<_, _> = due.map(|rule| (&rule.file, rule)).collect();
        let rules = rules::digest("The rules for these files:", due.into_values(), RULE_BYTES);
        let extent = match self.parts.len() {
            1 => "The change",
            _ => "One part of a larger change, the rest of which is reviewed apart",
        };
        format!("\n\n{rules}{extent}:\n{}", markup::block(&part.text))
    }
}

fn answer(report: &Report, node: &str) -> Result<Vec<Finding>, String> {
    let Some(result) = report.results.get(node) else {
        let dropped = report.dropped.iter().find(|it| it.id.node == node);
        return Err(dropped.map_or("the review is paused".into(), |it| it.reason.clone()));
    };
    Vec::deserialize(&result["findings"])
        .map_err(|error| format!("its reply is unreadable: {error}"))
}

#[cfg(test)]
mod tests {
    use forge_dag::flow::{JobResult, Limits};

    use super::*;

    fn check(diff: &str, reply: impl Fn(&str) -> Option<Value> + Sync) -> Review {
        let panel = Panel::new(diff).unwrap();
        let flow = panel.flow(&Rules::default()).unwrap();
        let report = flow.run(&flow.bind([]).unwrap(), Limits::default()).execute(|job| {
            let findings =
                reply(&job.key.unit.node).map(|it| json!({ "findings": it }).to_string());
            findings.map_or(JobResult::Retry("it said nothing".into()), JobResult::text)
        });
        panel.review(&report.unwrap())
    }

    fn diff(file: &str, lines: usize) -> String {
        format!("--- a/{file}\n+++ b/{file}\n@@ -0,0 +1 @@\n{}", "+{{x}} = 1\n".repeat(lines))
    }

    fn finding(file: &str, line: u32, severity: &str, title: &str) -> Value {
        json!({ "file": file, "line": line, "severity": severity, "title": title, "detail": "See <b>.\n# So." })
    }

    #[test]
    fn findings_are_merged_and_sorted_and_silence_is_not_approval() {
        let review = check(&diff("a.py", 1), |reviewer| match reviewer {
            "correctness" => Some(json!([
                finding("a.py", 10, "low", "Late"),
                finding("./a.py", 2, "low", "SQL  injection")
            ])),
            "security" => Some(json!([
                finding("b/a.py", 2, "critical", "sql injection."),
                finding("a.py", 9, "low", "Early")
            ])),
            "conventions" => Some(json!([])),
            _ => None,
        });
        assert!(!review.complete);
        insta::assert_snapshot!(review.markdown(), @r"
        # Review

        **Incomplete.** Run the command again to ask only what is missing.

        | Reviewer    | Findings |
        | ----------- | -------- |
        | conventions | 0        |
        | correctness | 2        |
        | performance | not run  |
        | security    | 2        |

        ## Not run

        - performance, on `a.py`: it said nothing

        ## Critical

        - `a.py:2` **sql injection.** (correctness, security)
          See \<b>. # So.

        ## Low

        - `a.py:9` **Early** (security)
          See \<b>. # So.
        - `a.py:10` **Late** (correctness)
          See \<b>. # So.
        ");
    }

    #[test]
    fn a_reviewer_that_missed_one_part_is_heard_on_the_others() {
        let review = check(&(diff("a.py", 5000) + &diff("b.py", 5000)), |node| match node {
            "002-security" => None,
            "001-security" => Some(json!([finding("a.py", 1, "high", "Open")])),
            _ => Some(json!([])),
        });
        let security = review.reviewers.iter().find(|it| it.name == "security").unwrap();
        assert_eq!(
            (security.status, review.complete, review.findings.len()),
            (Standing::Partial, false, 1)
        );
        assert_eq!(security.gaps[0].files, ["b.py"]);
    }

    #[test]
    fn no_findings_is_said_only_if_everyone_answered() {
        assert!(check(&diff("a.py", 1), |_| Some(json!([]))).markdown().contains("No findings"));
        assert!(
            !check(&diff("a.py", 1), |_| None).markdown().to_lowercase().contains("no findings")
        );
    }
}
