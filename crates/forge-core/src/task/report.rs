//! The account of a task: its Evidence Bundle, its record in the project, and its commit message.

use std::fmt::Write;

use camino::Utf8PathBuf;
use forge_dag::Money;
use forge_gates::risk::Size;
use serde::{Deserialize, Serialize};

use super::board::TaskId;
use super::plan::{Plan, Review};
use crate::crew::Role;
use crate::crew::findings::Finding;
use crate::crew::trials::{Standing, Trials};
use crate::evidence::bundle::{Bundle, Confidence};
use crate::evidence::state::ObjectId;
use crate::markup::{code, inline, table, word};

/// The trailer by which a task's commit is known.
pub const TRAILER: &str = "Forge-Task";

/// All that is known of a task's run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The task.
    pub id: TaskId,
    /// What was asked.
    pub task: String,
    /// The greatest size that it was judged to have.
    pub size: Size,
    /// How it ended.
    pub outcome: Outcome,
    /// Why it ended so, if that needs saying.
    pub reason: Option<String>,
    /// The plan, if it had one.
    pub plan: Option<Plan>,
    /// Each review of that, with its round.
    pub plan_reviews: Vec<(u32, Role, Review)>,
    /// The steps that were not built, because one that they need failed.
    pub not_run: Vec<String>,
    /// How often a builder was sent back.
    pub fix_rounds: u32,
    /// The last comparison with the baseline.
    pub bundle: Option<Bundle>,
    /// Each review of the diff: its round, its model and its findings.
    pub reviews: Vec<(u32, String, Vec<Finding>)>,
    /// What testers, the collector and the auditor last tried, under a title each.
    pub trials: Vec<(String, Trials)>,
    /// The commit subject that its builder proposed.
    pub subject: Option<String>,
    /// The commit that it was built on.
    pub rollback: Option<ObjectId>,
    /// Whether an earlier commit holds some of its change, so that reverting its own would not undo it.
    #[serde(default)]
    pub is_split: bool,
    /// Its commit.
    pub commit: Option<ObjectId>,
    /// The docs that its change made stale, and what is proposed for them.
    pub docs: Option<crate::docs_refresh::Outcome>,
    /// What its dispatches cost.
    pub cost: Money,
}

/// How a task's run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Its change is proven and committed.
    Committed,
    /// Its change is proven, and left in the working tree.
    Uncommitted,
    /// It stopped at the reviewed plan.
    Planned,
    /// It is not proven.
    Failed,
}

/// Where a task's record lies in the project.
pub fn record_file(id: &TaskId) -> Utf8PathBuf {
    format!("implementations/{id}.md").into()
}

/// Where one of a task's papers lies: its plan, a handoff or a report.
pub fn paper(id: &TaskId, name: &str) -> Utf8PathBuf {
    format!("{}/{id}/{name}", crate::layout::WORK).into()
}

impl Report {
    /// That of a run which has done nothing yet.
    pub fn new(id: TaskId, task: String, size: Size) -> Self {
        Self {
            id,
            task,
            size,
            outcome: Outcome::Failed,
            reason: None,
            plan: None,
            plan_reviews: Vec::new(),
            not_run: Vec::new(),
            fix_rounds: 0,
            bundle: None,
            reviews: Vec::new(),
            trials: Vec::new(),
            subject: None,
            rollback: None,
            is_split: false,
            commit: None,
            docs: None,
            cost: Money::ZERO,
        }
    }

    /// Keeps what was tried under a title, in place of what was there.
    pub fn tried(&mut self, title: &str, trials: Trials) {
        self.trials.retain(|(other, _)| other != title);
        self.trials.push((title.to_owned(), trials));
    }

    /// How far the change can be trusted, and what would raise that.
    pub fn confidence(&self) -> (Confidence, Vec<String>) {
        let (confidence, mut raise) =
            self.bundle.as_ref().map_or((Confidence::Low, Vec::new()), |bundle| {
                (bundle.confidence, bundle.raise.clone())
            });
        let last = self.reviews.last().map(|(round, ..)| *round);
        let mut open = self
            .reviews
            .iter()
            .filter(|(round, ..)| Some(*round) == last)
            .flat_map(|(.., findings)| findings);
        let has = |result| self.trials.iter().any(|(_, trials)| trials.count(result) > 0);
        let doubts = [
            (open.any(Finding::is_notable), "Have a person look at the last review's findings."),
            (has(Standing::Skipped) || has(Standing::Unseen), "Try what was skipped or not seen."),
        ];
        let known = raise.len();
        raise.extend(
            doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()),
        );
        let rules = self.trials.iter().flat_map(|(_, trials)| trials.missing_rules());
        let rules = std::collections::BTreeSet::from_iter(rules);
        raise.extend(rules.iter().map(|rule| format!("Allow {} with `--allow`.", code(rule))));
        match self.reason.as_ref().filter(|_| self.outcome == Outcome::Failed) {
            Some(reason) if confidence != Confidence::Low => {
                (Confidence::Low, vec![format!("Settle this: {reason}.")])
            }
            _ if raise.len() > known => (confidence.min(Confidence::Medium), raise),
            _ => (confidence, raise),
        }
    }

    /// How it ended, in a line.
    pub fn headline(&self) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let ending = match (self.outcome, &self.commit) {
            (Outcome::Committed, Some(commit)) => {
                format!("is proven and committed as {commit:.10}")
            }
            (Outcome::Committed | Outcome::Uncommitted, _) => "is proven, and not committed".into(),
            (Outcome::Planned, _) => "has a reviewed plan".into(),
            (Outcome::Failed, _) => "is not proven, and not committed".into(),
        };
        format!("`{}` {ending}{reason}", self.id)
    }

    /// Which docs its change made stale and what to do about them, or else nothing.
    pub fn stale_docs(&self) -> String {
        let Some(docs) = &self.docs else { return String::new() };
        let files = docs.files.iter().map(|it| format!("  {}: {}\n", it.file, it.reason));
        let diff = docs.private.as_ref().map_or("", |it| &it.diff);
        format!("Its change made docs stale:\n{}{diff}{}", String::from_iter(files), docs.next())
    }

    /// The Evidence Bundle, with the reviews and what was tried.
    pub fn markdown(&self) -> String {
        let mut text = format!("## Forge Evidence Bundle\n\n**Task**: {}\n\n", inline(&self.task));
        let bundle = self.bundle.clone().map(|bundle| Bundle { size: self.size, ..bundle });
        text.extend(bundle.as_ref().map(Bundle::findings));
        if !self.plan_reviews.is_empty() {
            let row = |(round, role, review): &(u32, Role, Review)| {
                let result = if review.passes() {
                    "passed".into()
                } else {
                    format!("rejected: {}", inline(&review.objections.join(" ")))
                };
                [round.to_string(), role.to_string(), result]
            };
            _ = write!(
                text,
                "\n### Plan reviews\n\n{}",
                table(["Round", "Reviewer", "Result"], self.plan_reviews.iter().map(row))
            );
        }
        if !self.not_run.is_empty() {
            _ = write!(
                text,
                "\nNot built, because an earlier step failed: {}.\n",
                inline(&self.not_run.join(", "))
            );
        }
        if !self.reviews.is_empty() {
            let row = |(round, model, findings): &(u32, String, Vec<Finding>)| {
                let was_sent_back = self.reviews.iter().any(|(later, ..)| later > round);
                let one = |finding: &Finding| {
                    inline(&finding.to_string())
                        + if finding.blocks() && was_sent_back { ", sent back" } else { "" }
                };
                let found = if findings.is_empty() {
                    "none".into()
                } else {
                    findings.iter().map(one).collect::<Vec<_>>().join("; ")
                };
                [round.to_string(), inline(model), found]
            };
            _ = write!(
                text,
                "\n### Adversarial review\n\n{}",
                table(["Round", "Reviewer", "Findings"], self.reviews.iter().map(row))
            );
        }
        for (title, Trials { trials, .. }) in &self.trials {
            let rows = trials.iter().map(|trial| {
                let seen =
                    if trial.result == Standing::Passed { &trial.observed } else { &trial.note };
                let command =
                    if trial.command.is_empty() { String::new() } else { code(&trial.command) };
                [inline(&trial.subject), word(&trial.result), command, inline(seen)]
            });
            _ = write!(
                text,
                "\n### {title}\n\n{}",
                table(["What", "Result", "Command", "Seen"], rows)
            );
        }
        let Some(bundle) = bundle else { return text };
        let (confidence, raise) = self.confidence();
        let rollback = self
            .commit
            .as_ref()
            .filter(|_| !self.is_split)
            .map(|commit| format!("git revert {commit:.10}"))
            .or(bundle.rollback.clone());
        text + &Bundle { confidence, raise, rollback, ..bundle }.conclusion()
    }

    /// The text of its record. The way back is a commit, since the record is for other machines too.
    pub fn record(&self, date: &str) -> String {
        let portable = Self {
            bundle: self.bundle.clone().map(|bundle| Bundle { rollback: None, ..bundle }),
            ..self.clone()
        };
        let mut text = format!("# {}\n\n`{}`, {date}", inline(&self.subject()), self.id);
        let undo = if self.is_split {
            "Some of it was in earlier commits, up to"
        } else {
            "To undo it, revert its commit; the one before is"
        };
        self.rollback.iter().for_each(|commit| _ = write!(text, ". {undo} `{commit}`"));
        text += ".\n\n";
        if let Some(plan) = &self.plan {
            let criteria = super::plan::numbered(&plan.criteria)
                .into_iter()
                .map(|(id, text)| format!("- {id}: {}\n", inline(text)));
            _ = write!(
                text,
                "## Plan\n\n{}\n\n{}\n",
                inline(&plan.summary),
                criteria.collect::<String>()
            );
        }
        text + &portable.markdown()
    }

    fn subject(&self) -> String {
        let line = self.subject.as_deref().unwrap_or(&self.task).lines().next().unwrap_or_default();
        crate::hook::context::clip(line.trim().trim_end_matches('.'), 72)
    }

    /// Its commit's message.
    pub fn message(&self) -> String {
        let subject = self.subject();
        let body = if self.task.trim_end_matches('.') == subject {
            String::new()
        } else {
            format!("{}\n\n", self.task)
        };
        let mut text = format!(
            "{subject}\n\n{body}{TRAILER}: {}\nForge-Size: {}\n",
            self.id,
            word(&self.size)
        );
        self.bundle.iter().for_each(|bundle| {
            _ = write!(
                text,
                "Forge-Risk: {}\nForge-Verdict: {}\n",
                word(&bundle.risk),
                word(&bundle.verdict)
            )
        });
        _ = writeln!(text, "Forge-Confidence: {}", word(&self.confidence().0));
        self.rollback
            .iter()
            .filter(|_| !self.is_split)
            .for_each(|commit| _ = writeln!(text, "Forge-Rollback: {commit}"));
        text
    }
}
