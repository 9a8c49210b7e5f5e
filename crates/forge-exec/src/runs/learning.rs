//! What a run takes from memory and gives back to it, each as a step so that a replay counts nothing twice.

use camino::Utf8PathBuf;
use forge_core::crew::{Role, findings};
use forge_core::dispatch::{Request, Schema};
use forge_core::hook::context::clip;
use forge_memory::trace::Step;

use super::crew::Crew;
use crate::Result;
use crate::effects::host;
use crate::memory::{Brief, Drafts, Finding};

/// How much of a run's story the learner is told.
const STORY_BYTES: usize = 12_000;

impl Crew<'_> {
    /// The lessons and the precedent that bear on some work. Usually there are none.
    pub(super) fn recall(&self, key: &str, work: &str, paths: &[Utf8PathBuf]) -> Result<Brief> {
        self.run.step(&format!("{key}/recall"), || {
            // What an abandoned run left is no part of this work.
            self.project.memory().take_dispatched();
            Ok(self.project.memory().brief(work, paths))
        })
    }

    /// Weighs the work of the latest builders, and records how it went for the files that they changed.
    pub(super) fn vote(
        &self,
        key: &str,
        brief: &Brief,
        setbacks: &[String],
        passed: bool,
    ) -> Result<()> {
        self.run.step(&format!("{key}/votes"), || {
            let steps = self.site().memory().take_dispatched();
            self.weigh(brief, setbacks, &steps, passed);
            let edited = steps
                .iter()
                .filter_map(|step| if let Step::Edited(path) = step { Some(path) } else { None });
            let (task, gates) = (
                format!("{} {key}", self.run.head().id),
                [("build", passed && setbacks.is_empty())],
            );
            self.project.memory().record_gates(&task, &Vec::from_iter(edited), &gates);
            Ok(())
        })
    }

    /// Lets what went wrong, and how it ended, vote on the lessons that were shown, and learns from
    /// the steps that were taken. It must be part of a step of the run.
    pub(super) fn weigh(&self, brief: &Brief, setbacks: &[String], steps: &[Step], passed: bool) {
        let (memory, mut failures) = (self.project.memory(), setbacks.to_vec());
        failures.extend(steps.iter().flat_map(Step::failures).map(|(_, line)| line.to_owned()));
        memory.outcome(&brief.shown, &failures, passed);
        memory.learn_from(steps, &brief.shown, passed);
    }

    /// Notes what reviewers insisted on. What they keep finding is proposed for CLAUDE.md.
    pub(super) fn remember_findings<'f>(
        &self,
        task: &str,
        found: impl IntoIterator<Item = &'f findings::Finding>,
    ) {
        let found = found
            .into_iter()
            .filter(|it| it.blocks())
            .map(|it| Finding { title: it.title.clone(), detail: it.detail.clone() });
        self.project.memory().record_findings(task, &Vec::from_iter(found));
    }

    /// Has the learner draw up to three lessons from what went wrong. Where nothing did there is nothing
    /// to learn, and a learner that gives no answer holds nothing up.
    pub(super) fn learn(
        &self,
        key: &str,
        work: &str,
        setbacks: &[String],
        ending: &str,
    ) -> Result<()> {
        if setbacks.is_empty() {
            return Ok(());
        }
        let share = (STORY_BYTES / setbacks.len()).max(400);
        let story = clip(
            &setbacks.iter().map(|setback| clip(setback, share) + "\n\n").collect::<String>(),
            STORY_BYTES,
        );
        let request = self.request(
            Role::Learner,
            [("task", work), ("what-went-wrong", &story), ("how-it-ended", ending)],
        );
        let schema = Schema::new(Drafts::schema()).expect("the learner's reply is an object");
        let answer =
            self.dispatch(&format!("{key}/learner"), &Request { schema: Some(schema), ..request })?;
        self.run.step(&format!("{key}/lessons"), || {
            let learned = answer
                .data()
                .map_or(0, |Drafts { lessons }| self.project.memory().learn(&lessons).len());
            if learned > 0 {
                host::narrate(&format!(
                    "lessons added or confirmed: {learned}; `forge lessons list` shows them"
                ));
            }
            Ok(())
        })
    }
}
