//! Words a cycle's retrospective from what was recorded in it.

use std::fmt::Write;

use forge_memory::lesson::Lesson;
use forge_memory::skill::{Skill, Status};
use jiff::Timestamp;

use crate::pipeline::acceptance::{Acceptance, Accepted};
use crate::pipeline::{Outcome, Pipeline, Receipt};

/// Its name in the last stage's folder.
pub const FILE: &str = "retrospective.md";

/// What is known of a cycle.
#[derive(Debug)]
pub struct Record<'a> {
    /// The state and the receipts.
    pub pipeline: &'a Pipeline,
    /// When the cycle before it was released, if there was one.
    pub since: Option<Timestamp>,
    /// The lines of the reflections' journal.
    pub reflections: Vec<String>,
    /// What people have accepted, in any cycle.
    pub acceptances: Vec<Acceptance>,
    /// The project's lessons that are in use.
    pub lessons: Vec<Lesson>,
    /// Its skills.
    pub skills: Vec<Skill>,
    /// Where gates often fail.
    pub risks: Vec<String>,
    /// Lines for CLAUDE.md.
    pub proposals: Vec<String>,
}

impl Record<'_> {
    /// The retrospective. It states what happened, and gives no cause that was not recorded.
    pub fn markdown(&self) -> String {
        let cycle = self.pipeline.state.cycle;
        let is_recent = |at: Timestamp| self.since.is_none_or(|since| at >= since);
        let receipts =
            Vec::from_iter(self.pipeline.receipts.values().filter(|it| it.cycle == cycle));
        let ended = |outcome| receipts.iter().copied().filter(move |it| it.outcome == outcome);
        let stage = |it: &Receipt| format!("Stage {} ({})", it.stage, it.stage.title());
        let passed = ended(Outcome::Passed)
            .map(|it| format!("{} passed its gate on {}.", stage(it), it.at.strftime("%F")));
        let overridden = ended(Outcome::Overridden).map(|it| {
            format!(
                "{} was overridden by {}: {}",
                stage(it),
                it.by,
                it.reason.as_deref().unwrap_or_default()
            )
        });
        let reopened = ended(Outcome::Reopened).map(|it| format!("{} was reopened.", stage(it)));
        let accepted =
            self.acceptances.iter().filter(|it| is_recent(it.at)).map(|it| match &it.what {
                Accepted::Requirement { to: Some(_), .. } => {
                    format!("A requirement was changed late: {}", it.reason)
                }
                Accepted::Requirement { to: None, .. } => {
                    format!("A requirement was dropped: {}", it.reason)
                }
                Accepted::Removals(tests) => {
                    format!("Tests or checks were removed ({}): {}", tests.len(), it.reason)
                }
            });
        let first_day =
            self.since.map(|since| since.strftime("%F").to_string()).unwrap_or_default();
        let reflections = self.reflections.iter().filter(|line| **line >= first_day).cloned();
        let lessons = self.lessons.iter().filter(|it| it.date.is_some_and(is_recent));
        let waiting = self.skills.iter().filter(|skill| skill.status == Status::Proposed);
        let actions = ended(Outcome::Overridden)
            .map(|it| format!("{} needs a real pass in the next cycle.", stage(it)))
            .chain(waiting.map(|skill| format!("Approve or reject the skill `{}`.", skill.name)))
            .chain(
                self.proposals.iter().map(|line| {
                    format!("Consider for CLAUDE.md: {}", line.trim_start_matches("- "))
                }),
            );

        let sections: [(&str, Vec<String>); 5] = [
            ("What went well", passed.collect()),
            (
                "What did not go well",
                overridden
                    .chain(reopened)
                    .chain(accepted)
                    .chain(self.risks.iter().cloned())
                    .collect(),
            ),
            ("Reflections", reflections.collect()),
            ("What was learned", lessons.map(Lesson::advice).collect()),
            ("Actions", actions.collect()),
        ];
        let mut text = format!("# Retrospective of cycle {cycle}\n");
        for (heading, lines) in sections {
            _ = writeln!(text, "\n## {heading}\n");
            text.extend(lines.is_empty().then_some("None\n"));
            lines.iter().for_each(|line| _ = writeln!(text, "- {}", line.replace('\n', " ")));
        }
        text
    }
}
