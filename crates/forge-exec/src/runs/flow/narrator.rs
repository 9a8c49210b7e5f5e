//! Tells a run's progress on stderr, and times its nodes for the next run's scheduler.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use camino::Utf8Path;
use forge_core::flow::Orchestration;
use forge_dag::flow::{Job, UnitId};

use crate::effects::{executor, host};

pub(super) struct Narrator {
    is_quiet: bool,
    worked: Mutex<BTreeMap<UnitId, Duration>>,
}

impl Narrator {
    pub fn new(settings: &Orchestration) -> Self {
        let is_hushed = host::variable("FORGE_WF_QUIET").is_some_and(|value| value != "0");
        Self { is_quiet: is_hushed || !settings.narrate, worked: Mutex::default() }
    }

    /// A reason may quote a model or a command, which must not drive the terminal.
    pub fn tell(&self, news: impl Display) {
        if !self.is_quiet {
            host::narrate(&news.to_string().replace(char::is_control, " "));
        }
    }

    /// Says who will be billed. If the client cannot be asked, the dispatch that follows says why.
    pub fn payer(&self, folder: &Utf8Path) {
        if !self.is_quiet
            && let Ok(payer) = executor::payer(folder)
        {
            self.tell(payer);
        }
    }

    pub fn timing<T>(&self, job: &Job, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        let mut worked = self.worked.lock().unwrap_or_else(PoisonError::into_inner);
        *worked.entry(job.key.unit.clone()).or_default() += started.elapsed();
        result
    }

    /// How long each node that ran took. Its items and children run side by side.
    pub fn durations(&self) -> BTreeMap<String, Duration> {
        let mut longest = BTreeMap::<_, Duration>::new();
        for (unit, time) in self.worked.lock().unwrap_or_else(PoisonError::into_inner).iter() {
            let known = longest.entry(unit.node.clone()).or_default();
            *known = (*known).max(*time);
        }
        longest
    }
}
