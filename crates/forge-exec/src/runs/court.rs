//! Gathers what gates need, once, and has them judged.

use std::collections::BTreeMap;

use forge_core::config::{Check, Config};
use forge_core::evidence::stop::Proof;
use forge_core::pipeline::{self, Gate, Pipeline, Stage};
use forge_gates::check::{CheckKind, CheckRun, Verdict};
use forge_gates::drift::History;
use forge_gates::gate::{self, Artifact, Criterion, Finding, Need, Subject};
use forge_gates::inspect::{Baseline, Inspection};
use forge_gates::markdown::Document;
use forge_gates::plan::Plan;
use forge_gates::spec::Spec;
use forge_gates::trace::{Sources, Trace};

use crate::Result;
use crate::effects::tree;
use crate::project::{Inspector, Project, Running, Scope};

/// A project's pipeline with the facts that have been gathered about it so far.
pub(super) struct Court<'a> {
    project: &'a Project,
    running: Running,
    pub config: Config,
    pub pipeline: Pipeline,
    pub history: History,
    pub spec: Spec,
    pub plan: Plan,
    pub checks: Vec<CheckRun>,
    pub trace: Option<Trace>,
    artifacts: BTreeMap<String, Artifact>,
    commands: Vec<CheckRun>,
    inspector: Inspector<'a>,
    inspections: BTreeMap<Inspection, Vec<Finding>>,
}

/// The requirements and tasks in these documents.
pub(super) fn read_work(
    spec: Option<&Document>,
    plan: Option<&Document>,
    progress: Option<&Document>,
) -> (Spec, Plan) {
    let mut spec = Spec::read(spec.unwrap_or(&Document::default()));
    let mut plan = plan.map(|plan| Plan::read(plan, &spec)).unwrap_or_default();
    progress.into_iter().for_each(|progress| plan.track(progress));
    for task in &plan.tasks {
        task.files.iter().for_each(|file| spec.catalog.claim(task.id.feature(), file));
    }
    (spec, plan)
}

/// The results of the test checks, if any ran to its end.
pub(super) fn test_results(runs: &[CheckRun]) -> Option<Vec<forge_gates::report::TestResult>> {
    let mut tested =
        runs.iter().filter(|run| run.kind == CheckKind::Test && run.is_evidence()).peekable();
    tested.peek()?;
    Some(tested.flat_map(|run| run.tests.iter().cloned()).collect())
}

impl<'a> Court<'a> {
    pub fn open(project: &'a Project, running: Running) -> Result<Self> {
        Self::with(project, project.pipeline()?, running)
    }

    pub fn with(project: &'a Project, pipeline: Pipeline, running: Running) -> Result<Self> {
        let config = Config { profile: pipeline.state.profile(), ..project.config()? };
        let history = project.history(Some(&pipeline))?;
        let load =
            |name: &str| Ok((name.to_owned(), project.artifact(name, pipeline.state.cycle)?));
        let mut artifacts = [pipeline::SPEC, pipeline::PLAN, pipeline::PROGRESS]
            .into_iter()
            .map(load)
            .collect::<Result<BTreeMap<_, _>>>()?;
        // Adopted task lists carry their own marks, so the lack of a log is no fault.
        if let Some(log) =
            artifacts.get_mut(pipeline::PROGRESS).filter(|_| !config.tasks.is_empty())
        {
            log.document.get_or_insert_default();
        }
        let document = |name: &str| artifacts[name].document.as_ref();
        let (spec, plan) = read_work(
            document(pipeline::SPEC),
            document(pipeline::PLAN),
            document(pipeline::PROGRESS),
        );
        Ok(Self {
            project,
            running,
            config,
            pipeline,
            history,
            spec,
            plan,
            checks: Vec::new(),
            trace: None,
            artifacts,
            commands: Vec::new(),
            inspector: Inspector::new(project, running),
            inspections: BTreeMap::new(),
        })
    }

    /// Judges each stage's gate.
    pub fn judge(&mut self, stages: impl IntoIterator<Item = Stage>) -> Result<Vec<Gate>> {
        stages.into_iter().map(|stage| self.judge_by(stage, |_| true)).collect()
    }

    /// Judges a stage by those of its criteria that `applies` picks.
    pub fn judge_by(&mut self, stage: Stage, applies: impl Fn(&Criterion) -> bool) -> Result<Gate> {
        let criteria: Vec<_> = self
            .config
            .criteria_of(stage)
            .filter(|criterion| applies(criterion))
            .cloned()
            .collect();
        let own = stage.artifacts().iter().map(|kind| kind.name.as_str());
        for name in own.clone().chain(criteria.iter().flat_map(|criterion| criterion.rule.files()))
        {
            if !self.artifacts.contains_key(name) {
                self.artifacts.insert(
                    name.to_owned(),
                    self.project.artifact(name, self.pipeline.state.cycle)?,
                );
            }
        }
        for criterion in &criteria {
            match criterion.rule.need() {
                Some(Need::Checks) => _ = self.traced()?,
                Some(Need::Command(run))
                    if self.commands.iter().all(|done| done.command != run) =>
                {
                    let check = Check { kind: CheckKind::Other, ..Check::new(&criterion.id, run) };
                    // Evidence does not cover papers that git ignores.
                    let is_blind = self.running == Running::UnlessPassed && self.project.is_local();
                    self.commands.extend(self.project.run_checks(
                        &[check],
                        Scope::WithPapers,
                        if is_blind { Running::Always } else { self.running },
                    )?);
                }
                Some(Need::Inspection(inspection))
                    if !self.inspections.contains_key(&inspection) =>
                {
                    // Work after a release owes a new version only to the next one.
                    let is_due = |baseline: &Baseline| {
                        *baseline == Baseline::Contract || self.pipeline.standing(stage).is_none()
                    };
                    let spec = (&self.spec, self.artifacts[pipeline::SPEC].document.as_ref());
                    let found = self.inspector.inspect(
                        inspection,
                        inspection.baseline().filter(is_due),
                        &self.config,
                        spec,
                    )?;
                    self.inspections.insert(inspection, found);
                }
                _ => {}
            }
        }
        let subject = Subject {
            artifacts: &self.artifacts,
            spec: &self.spec,
            plan: &self.plan,
            history: &self.history,
            last_seen: self.pipeline.last_seen(stage),
            checks: &self.checks,
            commands: &self.commands,
            inspections: &self.inspections,
            trace: self.trace.as_ref(),
        };
        let digest = |name: &str| {
            Some((
                self.artifacts[name].path.clone(),
                self.artifacts[name].document.as_ref()?.digest(),
            ))
        };
        Ok(Gate {
            stage,
            judgement: gate::judge(&criteria, subject),
            artifacts: own.filter_map(digest).collect(),
        })
    }

    /// The trace, with the checks run first if they may be.
    pub fn traced(&mut self) -> Result<&Trace> {
        let trace = match self.trace.take() {
            Some(trace) => trace,
            None => {
                let project = self.project;
                self.checks = project.run_checks(
                    &project.checks(&self.config)?,
                    Scope::Tree,
                    self.running,
                )?;
                let has_passed = self.checks.iter().all(|run| run.verdict() == Verdict::Pass)
                    && test_results(&self.checks).is_some();
                if let Some(worktree) =
                    project.worktree().ok().filter(|_| has_passed && self.running != Running::Never)
                {
                    project.keep_proof(Proof::of_gate(worktree.status()?.state))?;
                }
                let paths = tree::list(&project.root)?;
                let trace = Trace::new(Sources {
                    paths: &paths,
                    spec: &self.spec,
                    plan: &self.plan,
                    documents: &[],
                    files: &project.scan(&paths, &self.spec.catalog),
                    commits: &project.commits(&self.spec, &self.plan)?,
                    results: test_results(&self.checks).as_deref(),
                    history: &self.history,
                });
                project.remember(trace.proofs(&self.spec))?;
                trace
            }
        };
        Ok(self.trace.insert(trace))
    }
}
