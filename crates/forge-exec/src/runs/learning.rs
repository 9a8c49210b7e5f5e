//! What a run takes from memory and gives back to it, each as a step so that a replay counts nothing twice.

use camino::Utf8PathBuf;
use forge_core::crew::{Role, findings};
use forge_core::dispatch::{Request, Schema};
use forge_core::hook::context::clip;

use super::crew::Crew;
use crate::Result;
use crate::effects::host;
use crate::memory::{Brief, Drafts, Finding};

/// How much of a run's story the learner is told.
const STORY_BYTES: usize = 12_000;

impl Crew<'_> {
    /// The lessons and the precedent that bear on some work. Usually there are none.
    pub(super) fn recall(&self, key: &str, work: &str, paths: &[Utf8PathBuf]) -> Result<Brief> {
        self.run.step(&format!("{key}/recall"), || Ok(self.project.memory().brief(work, paths)))
    }

    /// Lets what went wrong, and how it ended, vote on the lessons that were shown.
    pub(super) fn vote(
        &self,
        key: &str,
        brief: &Brief,
        setbacks: &[String],
        passed: bool,
    ) -> Result<()> {
        if brief.shown.is_empty() {
            return Ok(());
        }
        self.run.step(&format!("{key}/votes"), || {
            self.project.memory().outcome(&brief.shown, setbacks, passed);
            Ok(())
        })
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
        for line in self.project.memory().record_findings(task, &Vec::from_iter(found)) {
            host::narrate(&format!(
                "reviewers have found this in three tasks, so consider it for CLAUDE.md: {line}"
            ));
        }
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
