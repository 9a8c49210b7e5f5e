//! Runs a flow as a durable run, and accounts for it. `forge flow` and `forge review` share this.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use forge_core::config::Config;
use forge_core::flow::{Briefing, Outcome};
use forge_core::journal::Pause;
use forge_core::report::graph::{FLOW_GRAPH, flow_graph};
use forge_dag::flow::{Flow, Inputs, JobResult, Report};
use forge_gates::digest::Digest;
use serde_json::json;

use super::edits::Edits;
use super::jobs::Jobs;
use super::narrator::Narrator;
use super::reuse::Reuse;
use crate::effects::store;
use crate::engine::Run;
use crate::project::Project;
use crate::{Error, Result};

/// Whether results that were kept may stand in for work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// Where nothing that went into them has changed.
    Reuse,
    /// Never.
    Fresh,
}

/// What a run yielded, and why it has more to do if it has.
#[derive(Debug, serde::Serialize)]
pub struct Ran<T> {
    /// What it yielded so far.
    #[serde(flatten)]
    pub value: T,
    /// What it waits for.
    #[serde(rename = "paused", skip_serializing_if = "Option::is_none")]
    pub pause: Option<Pause>,
}

/// A flow that is to be run.
pub(in crate::runs) struct Driver<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub flow: &'a Flow,
    pub inputs: &'a Inputs,
    /// The command that runs it, and its agents' name in the ledger.
    pub kind: &'static str,
    /// Its name in the audit log and in refs.
    pub name: &'a str,
    /// What tells this run from others of its kind.
    pub key: String,
    pub freshness: Freshness,
}

impl Driver<'_> {
    /// Runs a flow that proposes no change.
    pub fn report(&self) -> Result<Ran<Report>> {
        self.drive(|_, _, _| Ok(())).map(|(_, ran)| ran)
    }

    /// Runs it. Unless it pauses, `conclude` completes the outcome while the run is still open.
    pub(super) fn drive(
        &self,
        conclude: impl FnOnce(&Edits<'_>, &Report, &mut Outcome) -> Result<()>,
    ) -> Result<(Outcome, Ran<Report>)> {
        let (project, settings, started) =
            (self.project, &self.config.orchestration, Instant::now());
        let fresh = if self.freshness == Freshness::Fresh { " --fresh" } else { "" };
        let run =
            Run::open(project, self.kind, &format!("{}{fresh}", self.key), self.config.cost_cap)?;
        let (narrator, spent_before) = (Narrator::new(settings), run.spent()?);
        if run.is_resumed() {
            narrator.tell(format!("going on with `{}`", run.head().title()));
        }
        let edits = Edits::new(project, &run, self.name, settings.worktree_isolation);
        run.graph(FLOW_GRAPH, flow_graph(self.flow, &Report::default()))?;
        let (report, halt) = self.execute(&run, &edits, &narrator)?;
        run.graph(FLOW_GRAPH, flow_graph(self.flow, &report))?;
        let mut outcome = Outcome::from(report.clone());
        let halt = halt.or_else(|| conclude(&edits, &report, &mut outcome).err());

        let cost = run.spent()? - spent_before;
        let summary = format!("{} done, {} dropped", outcome.results.len(), outcome.dropped.len());
        let seconds = started.elapsed().as_secs_f64();
        narrator.tell(format!("{}: {summary}; {cost} in {seconds:.1} s", self.name));
        // A review needs no set-up, and makes none.
        if project.root.join(".forge").exists() {
            let plan = self.flow.plan(&settings.limits());
            let line = json!({
                "name": self.name,
                "run": run.head().id,
                "nodes": self.flow.dag().len(),
                "waves": plan.waves.len(),
                "admitted": plan.admitted,
                "completed": Vec::from_iter(outcome.results.keys()),
                "dropped": outcome.dropped,
                "stopped": halt.as_ref().map(ToString::to_string),
                "total_cost_usd": cost,
                "millis": started.elapsed().as_millis(),
            });
            project.audit("workflow_run", line);
        }
        let pause = match halt {
            None => run.finish(summary).map(|()| None)?,
            Some(Error::Paused(pause)) => Some(pause),
            Some(error) => return Err(error),
        };
        Ok((outcome, Ran { value: report, pause }))
    }

    /// The report, and the first error that kept a job from being done.
    fn execute(
        &self,
        run: &Run,
        edits: &Edits<'_>,
        narrator: &Narrator,
    ) -> Result<(Report, Option<Error>)> {
        let Self { project, config, flow, .. } = *self;
        let rules = project.rules()?.standing(project.stage()?);
        let reuse = &Reuse::open(project, run, rules.clone())?;
        let checks = if flow.edits() { project.checks(config)? } else { Vec::new() };
        let briefing = Briefing { role: self.kind, rules, checks };
        let billed = OnceLock::new();
        let jobs = Jobs { project, config, run, reuse, edits, briefing, narrator, billed };

        let name = Digest::of_parts([self.kind, self.name]).to_string();
        let timings = project.store().shared.join("flow-times").join(name);
        let mut durations: BTreeMap<String, Duration> = store::load(&timings).unwrap_or_default();
        let mut prepared = flow
            .run(self.inputs, config.orchestration.limits())
            .past_durations(&durations)
            .cache(reuse)
            .observe(|event| match event {
                // The command's own last words say why it stopped.
                forge_dag::flow::Event::Paused(_) => {}
                event => narrator.tell(event),
            });
        if self.freshness == Freshness::Fresh {
            prepared = prepared.fresh();
        }
        let halt = OnceLock::new();
        let report = prepared.execute(|job| {
            jobs.perform(job)
                .unwrap_or_else(|error| JobResult::Pause(halt.get_or_init(|| error).to_string()))
        });
        let report = report.map_err(|error| {
            Error::usage(error.to_string(), "lower `orchestration.max_parallel` in the config")
        })?;
        let finished = narrator.durations().into_iter();
        durations.extend(finished.filter(|(node, _)| report.results.contains_key(node)));
        store::save(&timings, &durations).map(|()| (report, halt.into_inner()))
    }
}
