//! Where a project stands and what to do next, from what is recorded.

use std::collections::{BTreeMap, BTreeSet};

use forge_dag::Dag;
use forge_gates::plan::{Plan, Task};
use serde::{Deserialize, Serialize};

use super::{Position, Review, Stage, State};
use crate::stored::Version;

/// How many rows of history a status shows.
const RECENT: usize = 5;

/// Where a project stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Status {
    /// The stage being worked, or `None` with no pipeline.
    pub stage: Option<Stage>,
    /// From 1.
    pub cycle: Option<u32>,
    /// Whether every stage has passed.
    pub released: bool,
    /// The task to work on.
    pub task: Option<TaskStatus>,
    /// What stood in the way when the gate was last judged, and what people have noted.
    pub blockers: Vec<Blocker>,
    /// The latest rows of the history, oldest first.
    pub history: Vec<Event>,
    /// The command to run next.
    pub next: String,
}

/// How far the building of a plan has come.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    /// This task is next.
    Next(TaskStatus),
    /// No task is left.
    AllDone,
}

/// The task to work on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskStatus {
    /// Its ID.
    pub id: String,
    /// Its title.
    pub title: String,
    /// How many of the plan's tasks are done.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// One thing in the way.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    /// The criterion that found it.
    pub criterion: Option<String>,
    /// What it is.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
    /// How many more findings the criterion had.
    pub more: usize,
}

/// One row of the history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Event {
    /// The stage concerned.
    pub stage: String,
    /// The day.
    pub date: String,
    /// What happened.
    pub result: String,
    /// By whom, and why.
    pub notes: String,
}

/// How the gate of the stage being worked has fared so far.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempts {
    version: Version,
    cycle: u32,
    stage: Stage,
    failures: u32,
    ever_failed: BTreeSet<String>,
    blockers: Vec<Blocker>,
}

impl Progress {
    /// The progress of a plan, if it has tasks.
    pub fn of(plan: &Plan) -> Option<Self> {
        let (total, done) =
            (plan.live().count(), plan.live().filter(|task| task.is_done()).count());
        let next = |task: &Task| {
            Self::Next(TaskStatus {
                id: task.id.to_string(),
                title: task.title.clone(),
                done,
                total,
            })
        };
        (total > 0).then(|| next_task(plan).map_or(Self::AllDone, next))
    }
}

impl Attempts {
    /// Adds an attempt to those made at this position.
    pub fn after(earlier: Option<Self>, position: Position, reviews: &[Review]) -> Self {
        let Position { cycle, stage, .. } = position;
        let fresh = Self {
            version: Version,
            cycle,
            stage,
            failures: 0,
            ever_failed: BTreeSet::new(),
            blockers: Vec::new(),
        };
        let mut attempts = earlier.filter(|earlier| earlier.is_at(position)).unwrap_or(fresh);
        attempts.blockers = (reviews.iter().flat_map(|review| &review.failures))
            .map(|judged| Blocker {
                criterion: Some(judged.id.clone()),
                message: judged.findings[0].to_string(),
                fix: Some(judged.findings[0].fix.clone()),
                more: judged.findings.len() - 1,
            })
            .collect();
        attempts.failures += u32::from(!attempts.blockers.is_empty());
        attempts
            .ever_failed
            .extend(attempts.blockers.iter().filter_map(|blocker| blocker.criterion.clone()));
        attempts
    }

    /// Whether they were made at this position.
    pub fn is_at(&self, position: Position) -> bool {
        (self.cycle, self.stage) == (position.cycle, position.stage)
    }

    /// What there is to learn from them, once the gate has passed.
    pub fn reflection(&self) -> Option<String> {
        let criteria = Vec::from_iter(self.ever_failed.iter().map(String::as_str)).join(", ");
        let times =
            if self.failures == 1 { "once".into() } else { format!("{} times", self.failures) };
        (self.failures > 0).then(|| format!("The gate failed {times} first, on {criteria}."))
    }
}

impl Status {
    /// The status of a project that has no pipeline.
    pub fn without_pipeline() -> Self {
        Self {
            stage: None,
            cycle: None,
            released: false,
            task: None,
            blockers: Vec::new(),
            history: Vec::new(),
            next: "forge verify".into(),
        }
    }

    /// The status of a pipeline. The plan matters only while it is being built.
    pub fn new(
        state: &State,
        position: Position,
        attempts: Option<Attempts>,
        progress: Option<Progress>,
    ) -> Self {
        let attempts = attempts.filter(|attempts| attempts.is_at(position) && !position.released);
        let all_done = progress == Some(Progress::AllDone);
        let task = if let Some(Progress::Next(task)) = progress { Some(task) } else { None };
        let next = match &attempts {
            _ if position.claimed > position.stage => "forge repair",
            _ if position.released => "forge cycle start",
            Some(attempts) if attempts.blockers.is_empty() => "forge advance",
            Some(_) => "forge gate",
            None if all_done => "forge gate",
            None => "forge brief",
        };
        let unproven = (position.claimed > position.stage).then(|| {
            format!(
                "the state says stage {}, and stage {} has no receipt",
                position.claimed, position.stage
            )
        });
        let noted = unproven.into_iter().chain(state.blockers.iter().cloned());
        let noted = noted.map(|message| Blocker { criterion: None, message, fix: None, more: 0 });
        let history = state.history();
        let recent = history[history.len().saturating_sub(RECENT)..].iter().cloned();
        Self {
            stage: Some(position.stage),
            cycle: Some(position.cycle),
            released: position.released,
            task,
            blockers: noted
                .chain(attempts.into_iter().flat_map(|attempts| attempts.blockers))
                .collect(),
            history: recent
                .map(|[stage, _, date, result, notes]| Event { stage, date, result, notes })
                .collect(),
            next: next.into(),
        }
    }

    /// The stage in a few words.
    pub fn headline(&self) -> String {
        match (self.stage, self.cycle) {
            (Some(_), Some(cycle)) if self.released => {
                format!("Released: all 12 stages of cycle {cycle} have passed")
            }
            (Some(stage), Some(cycle)) => {
                format!("Stage {stage} of 12: {} (cycle {cycle})", stage.title())
            }
            _ => "No pipeline: code is open, and a change needs evidence".into(),
        }
    }
}

impl std::fmt::Display for TaskStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} {} ({} of {} done)",
            self.id,
            forge_gates::prose::excerpt(&self.title),
            self.done,
            self.total
        )
    }
}

impl std::fmt::Display for Blocker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.criterion.iter().try_for_each(|criterion| write!(f, "{criterion} "))?;
        f.write_str(&self.message)?;
        if self.more > 0 { write!(f, " (and {} more)", self.more) } else { Ok(()) }
    }
}

/// The first unfinished task, in an order in which each comes after what it depends on.
pub fn next_task(plan: &Plan) -> Option<&Task> {
    let open: Vec<_> = plan.live().filter(|task| !task.is_done()).collect();
    let mut waits: BTreeMap<_, Vec<_>> =
        open.iter().map(|task| (task.id.as_str(), Vec::new())).collect();
    let names: BTreeMap<_, _> = open.iter().map(|task| (&task.id, task.id.as_str())).collect();
    for dependency in &plan.dependencies {
        if let (Some(task), Some(on)) = (names.get(&dependency.task), names.get(&dependency.on)) {
            waits.entry(task).or_default().push(*on);
        }
    }
    let dag = Dag::new(open.iter().map(|task| (task.id.as_str(), waits[task.id.as_str()].clone())));
    // A cycle is the gate's to report; meanwhile the plan's own order will do.
    open.get(dag.ok().and_then(|dag| dag.order().next()).map_or(0, |node| node.index())).copied()
}
