//! What a stage's or a task's work leaves in memory: votes, gate results, skills and lessons.

use forge_core::crew::Role;
use forge_core::layout;
use forge_core::task::building::Setback;
use forge_memory::trace::Step;
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use crate::Result;

/// What a piece of work has been through.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Story {
    /// What its agent was sent back with.
    pub setbacks: Vec<String>,
    /// What was done in a workshop that is now gone.
    pub steps: Vec<Step>,
    is_told: bool,
}

impl Bench<'_> {
    /// Is due once: before the commit, so that new lessons are in it, or when the work has failed.
    pub(super) fn remember(&mut self, key: &str, failure: Option<&Setback>) -> Result<()> {
        if std::mem::replace(&mut self.story.is_told, true) {
            return Ok(());
        }
        let (crew, key, passed) = (self.pilot.crew, format!("{key}/memory"), failure.is_none());
        self.story.setbacks.extend(failure.map(|setback| setback.feedback.clone()));
        // What the person has changed in the lessons stays theirs.
        self.catch_up(&format!("{key}/before"))?;
        let (Story { setbacks, steps, .. }, hand) = (&self.story, &self.hand);
        crew.run.step(&format!("{key}/votes"), || {
            let memory = self.project.memory();
            crew.weigh(
                &hand.recalled,
                setbacks,
                &[steps.clone(), memory.take_dispatched()].concat(),
                passed,
            );
            if hand.role == Role::Builder {
                let task = format!("{} {}", crew.run.head().id, hand.name);
                memory.record_gates(&task, &self.files()?, &[("build", setbacks.is_empty())]);
            }
            Ok(())
        })?;
        let ending = if passed { "It was proven in the end." } else { "It failed." };
        crew.learn(&key, &hand.work, setbacks, ending)?;
        self.survey(&format!("{key}/after"), |bench| {
            Ok(((), bench.look(|path| passed && path == layout::LESSONS)?))
        })
    }
}
