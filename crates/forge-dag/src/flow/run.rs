//! Sets up one run of a flow, and holds all that the run may do to the world.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use super::cache::Cache;
use super::definition::Flow;
use super::evaluation::Evaluation;
use super::inputs::Inputs;
use super::job::{Job, JobResult};
use super::plan::Limits;
use super::report::{Event, Report};
use super::unit::Paused;
use crate::{ThreadError, pool};

/// A run that is ready to start. [`Flow::run`] makes it.
#[must_use]
pub struct Run<'a> {
    pub(super) flow: &'a Flow,
    pub(super) inputs: &'a Inputs,
    pub(super) limits: Limits,
    pub(super) cache: Option<&'a dyn Cache>,
    pub(super) is_fresh: bool,
    /// Milliseconds, by node.
    pub(super) weights: Vec<u64>,
    observer: Box<dyn Fn(Event<'_>) + Sync + 'a>,
}

/// What the workers share.
pub(super) struct Effects<'a> {
    pub run: &'a Run<'a>,
    perform: &'a (dyn Fn(&Job) -> JobResult + Sync),
    paused: OnceLock<String>,
}

impl Flow {
    /// Prepares a run, with inputs that this flow has [bound](Self::bind).
    pub fn run<'a>(&'a self, inputs: &'a Inputs, limits: Limits) -> Run<'a> {
        let (weights, observer) = (vec![1; self.nodes.len()], Box::new(|_: Event<'_>| {}));
        Run { flow: self, inputs, limits, cache: None, is_fresh: false, weights, observer }
    }
}

impl<'a> Run<'a> {
    /// Says how long nodes took before, by ID, so that long paths start first. A node that is not
    /// listed is taken to be average. This changes when jobs start, and never the report.
    pub fn past_durations(self, durations: &BTreeMap<String, Duration>) -> Self {
        let millis = |time: &Duration| u32::try_from(time.as_millis()).unwrap_or(u32::MAX).into();
        let known = || self.flow.nodes.iter().map(|node| durations.get(&node.id).map(millis));
        let mean = known().flatten().sum::<u64>().checked_div(known().flatten().count() as u64);
        Self { weights: known().map(|time| time.or(mean).unwrap_or(1).max(1)).collect(), ..self }
    }

    /// Reuses results from a cache, and keeps new ones there.
    pub fn cache(self, cache: &'a dyn Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Reuses nothing, but still keeps results.
    pub fn fresh(self) -> Self {
        Self { is_fresh: true, ..self }
    }

    /// Tells an observer of progress. Any worker may call it, and the run waits while it does.
    pub fn observe(self, observer: impl Fn(Event<'_>) + Sync + 'a) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Runs the flow. `perform` does each job, on up to `max_parallel` threads, and may block.
    ///
    /// # Panics
    ///
    /// If `perform` panics, no other node starts, and the panic resumes here when those running end.
    pub fn execute(
        &self,
        perform: impl Fn(&Job) -> JobResult + Sync,
    ) -> Result<Report, ThreadError> {
        let effects = Effects::new(self, &perform);
        let Limits { max_parallel, max_total, .. } = self.limits;
        let expands = self.flow.nodes.iter().any(|node| self.limits.expands(node));
        let most = if expands { max_total } else { max_total.min(self.flow.nodes.len()) };
        let work =
            |(place, unit): <Evaluation<'_> as pool::Queue>::Work| (place, unit.perform(&effects));
        Ok(pool::drain(Evaluation::new(&effects), max_parallel.get().min(most), work)?.report())
    }
}

impl<'a> Effects<'a> {
    pub(super) fn new(run: &'a Run<'a>, perform: &'a (dyn Fn(&Job) -> JobResult + Sync)) -> Self {
        Self { run, perform, paused: OnceLock::new() }
    }

    pub(super) fn tell(&self, event: Event<'_>) {
        (self.run.observer)(event);
    }

    pub(super) fn perform(&self, job: &Job) -> Result<JobResult, Paused> {
        if self.paused().is_some() {
            return Err(Paused);
        }
        self.tell(Event::Started(job));
        Ok((self.perform)(job))
    }

    /// The first reason is the one that is reported.
    pub(super) fn pause(&self, reason: String) -> Paused {
        if self.paused.set(reason.clone()).is_ok() {
            self.tell(Event::Paused(&reason));
        }
        Paused
    }

    pub(super) fn paused(&self) -> Option<&String> {
        self.paused.get()
    }
}
