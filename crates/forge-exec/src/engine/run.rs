//! An open run, and its steps.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::journal::{Change, Ending, Event, Head, Journal, Node, Pause, Record, State, Step};
use forge_core::spend::{CostCap, Money};
use forge_core::stored::Version;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::registry::Taken;
use super::{Ledger, Registry};
use crate::effects::claim::Claim;
use crate::effects::host;
use crate::effects::interrupts::Interrupts;
use crate::effects::lines::Lines;
use crate::project::Project;
use crate::{Error, Result};

/// A run that this process holds. Threads may share it, and steps may nest.
///
/// A step's key must be the same each time that the code runs, and differ from every other step's.
/// A step that has ended gives its recorded value, whatever it is now asked to do; one that failed
/// or was cut short is done again. Dropping the run leaves it to be resumed.
#[derive(Debug)]
pub struct Run {
    head: Head,
    is_resumed: bool,
    registry: Registry,
    claim: Option<Claim>,
    inner: Mutex<Inner>,
    pub(super) caps: CostCap,
    pub(super) ledger: Ledger,
}

#[derive(Debug)]
struct Inner {
    journal: Journal,
    lines: Lines,
    /// The keys of the steps being worked on.
    active: BTreeSet<String>,
    pause: Option<Pause>,
    boundaries: u64,
}

/// What came of a step that changed a working tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Changed<T> {
    /// The step's own value.
    pub value: T,
    /// The tree when the step first began, and when it ended.
    pub change: Change,
}

impl Run {
    /// Resumes this checkout's unfinished run of a kind and key, or starts one. Children that
    /// outlived a crashed run are ended first.
    pub fn open(project: &Project, kind: &str, key: &str, caps: CostCap) -> Result<Self> {
        let registry = Registry::of(project);
        let Taken { head, claim, journal, lines, is_resumed } = registry.take(kind, key)?;
        let inner = Inner { journal, lines, active: BTreeSet::new(), pause: None, boundaries: 0 };
        let ledger = Ledger::of(project, head.started);
        Ok(Self {
            head,
            is_resumed,
            registry,
            claim: Some(claim),
            inner: inner.into(),
            caps,
            ledger,
        })
    }

    /// Its ID, kind, key and start.
    pub fn head(&self) -> &Head {
        &self.head
    }

    /// Whether it had been opened before.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// A folder in the store for files of its own, which goes when the run is pruned.
    pub fn folder(&self) -> Utf8PathBuf {
        self.registry.folder_of(&self.head.id).join("files")
    }

    /// What the journal says of one step.
    pub fn recorded(&self, key: &str) -> Option<Step> {
        self.inner().journal.step(key).cloned()
    }

    /// Its steps so far.
    pub fn steps(&self) -> Vec<Step> {
        self.inner().journal.steps().to_vec()
    }

    /// What it has been charged, in every process that has held it.
    pub fn spent(&self) -> Result<Money> {
        self.ledger.read(|book| book.spent_by(&self.head.id))
    }

    /// Does some work once. After a crash in the middle of it, it is done again.
    pub fn step<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.once(key, || self.conclude(key, &work()?))
    }

    /// A step that changes the working tree around a folder, or commits there.
    ///
    /// If an earlier try was cut short, `work` is given the tree from before that try and the tree
    /// as it is now, and decides whether to go on, to undo, or that all was done.
    pub fn changing<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        folder: &Utf8Path,
        work: impl FnOnce(Option<&Change>) -> Result<T>,
    ) -> Result<Changed<T>> {
        self.step(key, || {
            let worktree = Project::at(folder).worktree()?;
            let now = worktree.snapshot()?;
            let earlier = self.recorded(key).and_then(|step| step.intent);
            let cut_short = earlier.map(|before| Change { before, after: now.clone() });
            if cut_short.is_none() {
                self.record(key, Event::Intends(now.clone()))?;
            }
            let value = work(cut_short.as_ref())?;
            self.boundary();
            let before = cut_short.map_or(now, |change| change.before);
            Ok(Changed { value, change: Change { before, after: worktree.snapshot()? } })
        })
    }

    /// A step that someone else carries out. It pauses the run until [`Run::supply`] gives its value.
    pub fn waiting<T: DeserializeOwned>(&self, key: &str, what: &str) -> Result<T> {
        if let Some(value) = self.replay(key)? {
            return Ok(value);
        }
        if self.recorded(key).is_none_or(|step| step.awaits.as_deref() != Some(what)) {
            self.record(key, Event::Awaits(what.to_owned()))?;
        }
        Err(self.pause(Pause::Waiting { key: key.to_owned(), what: what.to_owned() }))
    }

    /// The steps that await their values.
    pub fn awaited(&self) -> Vec<Step> {
        self.inner().journal.steps().iter().filter(|step| step.awaits.is_some()).cloned().collect()
    }

    /// Ends a waiting step, with a value of the type that it will be read as.
    pub fn supply(&self, key: &str, value: &impl Serialize) -> Result<()> {
        if self.recorded(key).is_none_or(|step| step.awaits.is_none()) {
            let problem = format!("`{}` is not waiting for `{key}`", self.head.title());
            return Err(Error::usage(problem, "run its command again to see what it needs"));
        }
        self.conclude(key, value)
    }

    /// Gives reports a title for a step, and for those whose keys go on from its key.
    pub fn title(&self, key: &str, title: impl Into<String>) -> Result<()> {
        self.remark(key, Event::Titled(title.into()))
    }

    /// Tells reports what sort of work a step was, and what it came to.
    pub fn tell(&self, key: &str, work: &str, ending: Ending) -> Result<()> {
        self.remark(key, Event::Came(work.into(), ending))
    }

    /// Tells reports of a graph that it works through.
    pub fn graph(&self, name: &str, nodes: Vec<Node>) -> Result<()> {
        self.remark(name, Event::Graphs(nodes))
    }

    pub(super) fn remark(&self, key: &str, event: Event) -> Result<()> {
        let mut inner = self.inner();
        if !inner.journal.has_remarked(key, &event) {
            let record =
                Record { version: Version, at: Timestamp::now(), key: key.to_owned(), event };
            inner.lines.append_lightly(&record)?;
            inner.journal.enter(record);
        }
        Ok(())
    }

    /// The error that pauses the run. Others then see the reason in its head.
    pub fn pause(&self, reason: Pause) -> Error {
        self.inner().pause = Some(reason.clone());
        reason.into()
    }

    /// Fails after Ctrl-C, or if another process has asked the run to stop. Every step starts with this.
    pub fn proceed(&self) -> Result<()> {
        Interrupts::check()?;
        if self.registry.is_asked_to_stop(&self.head.id) {
            return Err(self.pause(Pause::Stopped));
        }
        Ok(())
    }

    /// Ends it for good, done or abandoned. Opening the same key then starts a new run.
    pub fn finish(mut self, summary: impl Into<String>) -> Result<()> {
        self.leave(State::Finished(summary.into()))
    }

    /// Gives a step's value, after running `work` to record one if there is none.
    pub(super) fn once<T: DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<T> {
        let is_new = self.inner().active.insert(key.to_owned());
        assert!(is_new, "two steps that run at once have the key `{key}`");
        let attempt = || {
            if let Some(value) = self.replay(key)? {
                return Ok(value);
            }
            self.proceed()?;
            self.record(key, Event::Began)?;
            self.boundary();
            work()?;
            self.boundary();
            // The first run sees just what a replay would.
            Ok(self.replay(key)?.expect("the work recorded its value"))
        };
        let result = attempt();
        self.inner().active.remove(key);
        result.map_err(|error| match error {
            Error::Paused(reason) => self.pause(reason),
            other => other,
        })
    }

    pub(super) fn conclude(&self, key: &str, value: &impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value).map_err(|cause| self.misfit(key, &cause))?;
        self.record(key, Event::Done(value))
    }

    pub(super) fn record(&self, key: &str, event: Event) -> Result<()> {
        let record = Record { version: Version, at: Timestamp::now(), key: key.to_owned(), event };
        let mut inner = self.inner();
        inner.lines.append(&record)?;
        inner.journal.enter(record);
        Ok(())
    }

    fn replay<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let inner = self.inner();
        let done = inner.journal.step(key).and_then(|step| step.done.as_ref());
        done.map(|(_, value)| T::deserialize(value).map_err(|cause| self.misfit(key, &cause)))
            .transpose()
    }

    fn misfit(&self, key: &str, cause: &serde_json::Error) -> Error {
        let folder = self.registry.folder_of(&self.head.id);
        Error::Replay { key: key.to_owned(), folder, cause: cause.to_string() }
    }

    /// In a debug build, `FORGE_CRASH_AT=N` ends the process at its Nth boundary, with no clean-up.
    fn boundary(&self) {
        if cfg!(debug_assertions) {
            let mut inner = self.inner();
            inner.boundaries += 1;
            if host::variable("FORGE_CRASH_AT") == Some(inner.boundaries.to_string()) {
                std::process::exit(137);
            }
        }
    }

    fn leave(&mut self, state: State) -> Result<()> {
        self.claim.take().map_or(Ok(()), |claim| self.registry.release(&self.head, state, claim))
    }

    fn inner(&self) -> MutexGuard<'_, Inner> {
        // Each change under this lock is whole, and a panicking run must still be let go of.
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let pause = self.inner().pause.take();
        // If this cannot be written the run shows as crashed, and resumes all the same.
        _ = self.leave(pause.map_or(State::Interrupted, State::Paused));
    }
}
