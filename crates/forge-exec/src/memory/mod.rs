//! What a project has learned, and what it shares with the others on this machine.
//!
//! The methods in this file are for runs, and fail soft: a run goes on without its memory, and the
//! person is told why.

mod graduation;
mod lessons;
pub(crate) mod merging;
mod precedent;
mod promoted;
mod shelf;
mod skills;
mod traces;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::pipeline::Stage;
use forge_memory::learning::Fate;
pub use forge_memory::lesson::{Draft, Drafts, LEARNER_BRIEF};
use forge_memory::lesson::{Id, PER_RUN, Source};
use forge_memory::recall::Situation;
pub use forge_memory::recall::{Brief, Shown};
pub use forge_memory::sources::Finding;
pub use forge_memory::spike::Showing;
use forge_memory::spike::Spike;
use forge_memory::{precedent::Round, sources};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::graduation::{Graduate, Kind, Pass};
pub use self::lessons::{Imported, Recalled, Typed, budget};
pub use self::merging::merge_lessons;
pub use self::shelf::GLOBAL_LESSONS;
pub use self::skills::Revision;
use crate::Result;
use crate::effects::host;
use crate::effects::log::Log;
use crate::project::Project;

/// A project's memory.
#[derive(Debug, Clone, Copy)]
pub struct Memory<'a> {
    project: &'a Project,
}

impl Project {
    /// Its memory.
    pub fn memory(&self) -> Memory<'_> {
        Memory { project: self }
    }
}

impl Memory<'_> {
    /// The lessons and the precedent that bear on a task. `paths` are from the project's root.
    pub fn brief(self, situation: &str, paths: &[impl AsRef<Utf8Path>]) -> Brief {
        let paths = Vec::from_iter(paths.iter().map(|path| path.as_ref().as_str()));
        let opening = Situation { text: situation, paths: &paths, is_opening: true, error: "" };
        let mut brief = budget().brief(self.recall(opening, None).narrated());
        brief.text += &self.precedent_for(situation, &paths, &brief.text);
        brief
    }

    /// The precedent that bears on a task, less what is in `told` already.
    pub fn precedent_for(self, situation: &str, paths: &[&str], told: &str) -> String {
        self.precedent().brief(situation, paths, told, host::now())
    }

    /// Lets a run's outcome vote on the lessons that it was shown. `failures` is what its failing
    /// checks printed, in any round.
    pub fn outcome(self, shown: &[Shown], failures: &[impl AsRef<str>], passed: bool) {
        soft(self.cast(shown.iter().filter_map(|it| Some((it, it.vote(failures, passed)?)))));
    }

    /// Takes in the learner's first three drafts, and gives the lessons that were added or upvoted.
    pub fn learn(self, drafts: &[Draft]) -> Vec<Id> {
        let drafts = drafts.iter().take(PER_RUN).map(|draft| (draft.clone(), Source::Learner));
        let counted = |fate| match fate {
            Fate::Added(id) | Fate::Upvoted(id) => Some(id),
            Fate::Known(_) | Fate::Noted => None,
        };
        soft(self.take_in(drafts, None)).into_iter().filter_map(counted).collect()
    }

    /// Takes in the note that a task was completed with.
    pub fn task_note(self, text: &str) {
        soft(self.take_in([(sources::sentence(text), Source::Note)], None));
    }

    /// Records one round of a task's gates. The same round again is recorded once.
    pub fn record_gates(
        self,
        task: &str,
        paths: &[impl AsRef<Utf8Path>],
        gates: &[(impl AsRef<str>, bool)],
    ) {
        let systems =
            paths.iter().map(|path| forge_memory::precedent::system(path.as_ref().as_str()));
        let gates = gates.iter().map(|(name, passed)| (name.as_ref().to_owned(), *passed));
        let round = Round { task: task.into(), systems: systems.collect(), gates: gates.collect() };
        soft(
            self.rounds().update(|known| {
                Ok((Vec::from_iter((!known.contains(&round)).then_some(round)), ()))
            }),
        );
    }

    /// Records a spike. A refuted one becomes a lesson, and one about an outside tool is promoted.
    pub fn record_spike(self, assumption: &str, showing: Showing, seen: &str, tool: Option<&str>) {
        soft(self.keep_spike(Spike::new(assumption, showing, seen, tool, host::now())));
    }

    /// Records a review's findings. One that is seen in a third task becomes a lesson, and the line
    /// that is proposed for CLAUDE.md is given.
    pub fn record_findings(self, task: &str, findings: &[Finding]) -> Vec<String> {
        let drafts = Vec::from_iter(findings.iter().map(|it| (it.draft(), Source::Review)));
        let fates = soft(self.take_in(drafts, Some(task)));
        let is_news = fates.iter().any(|fate| matches!(fate, Fate::Added(_)));
        let lines = if is_news { soft(self.proposals()) } else { Vec::new() };
        for line in &lines {
            host::narrate(&format!(
                "reviewers have found this in three tasks, so consider it for CLAUDE.md: {line}"
            ));
        }
        lines
    }

    /// Records that a workflow ran with no node failed or dropped.
    pub fn clean_run(self, file: &Utf8Path) {
        soft(self.keep_run(&self.project.root.join(file)));
    }

    /// The files of the workflows that graduated and have since expired.
    pub fn expired_workflows(self) -> Vec<Utf8PathBuf> {
        soft(graduation::expired_workflows())
    }

    /// The lessons that go at the end of a stage's brief.
    pub fn for_stage(self, stage: Stage, task: &str) -> String {
        let opening = Situation { text: task, is_opening: true, ..Situation::default() };
        let (_, text) = budget().fit(self.recall(opening, Some(stage)).narrated());
        if text.is_empty() { text } else { format!("\n{text}") }
    }

    /// Reads all that is stored, and fails at the first file that is damaged.
    pub fn examine(self) -> Result<()> {
        self.lessons()?;
        self.skills()?;
        self.sightings().read()?;
        self.rounds().read()?;
        self.spikes().read()?;
        self.graduates().map(drop)
    }

    /// A log that the repository's worktrees share.
    fn log<T: Serialize + DeserializeOwned>(self, name: &str) -> Log<T> {
        Log::at(self.folder().join(name).with_extension("jsonl"))
    }

    /// Where the store keeps it.
    pub fn folder(self) -> Utf8PathBuf {
        self.project.store().shared.join("memory")
    }
}

/// A log that every project on this machine shares.
fn global_log<T: Serialize + DeserializeOwned>(name: &str) -> Log<T> {
    Log::at(host::forge_home().join("memory").join(name).with_extension("jsonl"))
}

fn soft<T: Default>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        narrate(&error.explained());
        T::default()
    })
}

fn narrate(problem: &str) {
    host::narrate(&format!("going on without some of the memory: {problem}"));
}
