//! What a task's run leaves in memory: votes, gate results, findings, skills and lessons.

use camino::Utf8Path;
use forge_core::layout;
use forge_core::task::report::Outcome;
use forge_gates::risk::Size;

use super::work::Work;
use crate::Result;

impl Work<'_> {
    /// Is due once: before the commit, so that new lessons are in it, or when the task has failed.
    pub(super) fn remember(&mut self, outcome: Outcome) -> Result<()> {
        if std::mem::replace(&mut self.has_remembered, true) {
            return Ok(());
        }
        let (crew, id, passed) = (self.crew, self.task.id.as_str(), outcome != Outcome::Failed);
        // What the person has changed in the lessons stays theirs.
        self.survey("memory/before", |work| {
            Ok(((), work.ground.absorb(&work.worktree, |_| false)?))
        })?;
        crew.run.step("memory/record", || {
            crew.weigh(
                &self.recalled,
                &self.setbacks,
                &crew.project.memory().take_dispatched(),
                passed,
            );
            let reviews = self
                .report
                .plan_reviews
                .iter()
                .map(|(_, role, review)| (role.to_string(), review.passes()));
            let mut gates: Vec<_> = reviews.collect();
            gates.push(("build".into(), passed && self.report.fix_rounds == 0));
            crew.project.memory().record_gates(id, &self.ground.files(&self.worktree)?, &gates);
            crew.remember_findings(
                id,
                self.report.reviews.iter().flat_map(|(.., findings)| findings),
            );
            Ok(())
        })?;
        if self.report.size >= Size::Medium {
            crew.learn(
                "memory",
                &self.wanted,
                &self.setbacks,
                if passed { "It was proven in the end." } else { "It failed." },
            )?;
        }
        let is_lessons = |path: &Utf8Path| {
            passed && (path == layout::LESSONS || path == ".forge/.gitattributes")
        };
        self.survey("memory/after", |work| {
            Ok(((), work.ground.absorb(&work.worktree, is_lessons)?))
        })
    }
}
